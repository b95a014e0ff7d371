"""Reads the sources table (what each pit or pack holds, in total lb as received) and the storage table (what left)."""

import re
from functools import partial
from typing import NamedTuple

from spreadable.actions import NameColumn
from spreadable.facts import records, work
from spreadable.facts.fact import NumberFact
from spreadable.files.cells.values import unknown
from spreadable.files.cells.words import Unreadable, key, tidy
from spreadable.files.records.record_sheet import K2O, P2O5, K, N, P, RecordRow, RecordSheet, with_word
from spreadable.files.tables.headers import HeaderPattern, stand_in
from spreadable.logic.ranges import Range

_AMMONIUM = r"(?:nh 4(?: n)?|ammoni(?:um|a)(?: n| nitrogen)?)"
_NAMES = {records.nh4_n: _AMMONIUM, records.n: f"(?:{N}|tn|tkn)", records.p2o5: P2O5, records.k2o: K2O}
_ELEMENTS = {records.p2o5: (P, "P2O5", 2.291), records.k2o: (K, "K2O", 1.205)}
_BASIS = stand_in("basis")
_STORED = r"(?:stored|in store|in storage|on hand|inventory|volume|amount)"
_TO_COME = {
    records.expected_gal: ("expected", "gal(?:lon)?s?"),
    records.expected_ton: ("expected", "tons?"),
    records.capacity_gal: ("capacity", "gal(?:lon)?s?"),
    records.capacity_ton: ("capacity", "tons?"),
    records.other_gal: ("(?:other|(?:wash )?water)", "gal(?:lon)?s?"),
}
_PLACE = (records.latitude, records.longitude)

PATTERNS = (
    HeaderPattern(work.source, r"(?:manure |nutrient )?source(?: name)?"),
    HeaderPattern(work.source, r"pit|storage|lagoon|name|manure"),
    HeaderPattern(work.date, r"(?:sampl(?:e|ed|ing) )?date|date sampled|sampled"),
    HeaderPattern(work.date, r"(?:analysis|test|report|lab) date|date (?:of analysis|analy[sz]ed|tested|received)"),
    HeaderPattern(records.species, r"species|animals?(?: type)?|livestock(?: type)?"),
    HeaderPattern(work.form, r"(?:manure )?(?:form|type)|liquid (?:or )?solid"),
    HeaderPattern(work.solids_pct, r"(?:% )?(?:(?:total )?solids|dry matter|dm)(?: %| pct| percent)*"),
    HeaderPattern(records.stored_gal, rf"{_STORED} gal(?:lon)?s?|gal(?:lon)?s?(?: {_STORED})?"),
    HeaderPattern(records.stored_ton, rf"{_STORED} tons?|tons?(?: {_STORED})?"),
    *(HeaderPattern(fact, rf"{name} {unit}|{unit} {name}") for fact, (name, unit) in _TO_COME.items()),
    HeaderPattern(records.latitude, "lat(?:itude)?"),
    HeaderPattern(records.longitude, "lon(?:g|gitude)?"),
    HeaderPattern(_BASIS, r"(?:analysis |reporting )?(?:basis|units?)|uom"),
    *(HeaderPattern(fact, with_word(name)) for fact, name in _NAMES.items()),
    *(HeaderPattern(fact, with_word(name)) for fact, (name, _, _) in _ELEMENTS.items()),
)

_POUNDS = r"(?:lbs?|pounds?|#)(?: per)?"
_UNITS = {"liquid": rf"{_POUNDS} (?:(?:1 ?000|thousand|k) ?gal(?:lon)?s?)", "solid": rf"{_POUNDS} (?:wet )?t(?:ons?)?"}
_AS_RECEIVED = rf"total|kjeldahl|as (?:is|received|sampled)|wet basis|as|in|of|or|{_POUNDS}"
_LIQUID_UP_TO_PCT, _SOLID_FROM_PCT = 11, 12
"""The percent of solids up to which manure is liquid (A2809), and from which it is solid (NR 243)."""
_LIKELY_PERCENT = 1
_CURE = "Give the total as received, in lb a ton of solid or lb in 1,000 gal of liquid."


class _Figure(NamedTuple):
    column: str
    amount: Range
    form: str | None
    """The form that its unit suits, if it has one."""


def entries(sheet: RecordSheet) -> list[RecordRow]:
    for fact in _NAMES:
        sheet.drop_doubtful(fact, partial(_doubt, fact))
    sheet.read_plain_columns(but=[*_NAMES, _BASIS, *_PLACE])
    return [_analysis(sheet, row) for row in sheet.rows]


def _doubt(fact: NumberFact, header: str) -> Unreadable | None:
    words, claim = key(header), NameColumn(header, fact.name)
    element, oxide, factor = _ELEMENTS.get(fact, (_NAMES[fact], "", 1))
    if re.sub(rf"\b(?:{'|'.join(_UNITS.values())}|{_NAMES[fact]}|{element}|{_AS_RECEIVED})\b|#", "", words).strip():
        message = f"This may not be {fact.label} in lb as received, but a percentage, a dry basis or what is available."
        return Unreadable(message, f"{_CURE} If it is just that, say so.", claim)
    if not re.search(rf"\b{_NAMES[fact]}\b", words):
        cure = f"If it is the element, multiply it by {factor} and head it {oxide}. If it is {oxide}, say so."
        return Unreadable(f"This may be the element rather than {oxide}.", cure, claim)
    return None


def _form_of(unit: str) -> str | None:
    forms = [form for form, pattern in _UNITS.items() if re.search(rf"{pattern}\b", key(unit))]
    return forms[0] if len(forms) == 1 else None


def _figure(sheet: RecordSheet, row: int, column: str, fact: NumberFact) -> _Figure:
    amount, unit = sheet.measure(sheet.text(row, column), fact)
    basis = sheet.text(row, *sheet.columns(_BASIS))
    for text in (unit, basis):
        if re.sub(rf"{'|'.join(_UNITS.values())}|\b(?:{_AS_RECEIVED}|wet)\b", "", key(text)).strip():
            raise Unreadable(f'"{text}" is no unit for {fact.label}.', _CURE)
    form = _form_of(unit) or _form_of(column) or _form_of(basis)
    if not form and fact is records.n and 0 < amount.high < _LIKELY_PERCENT and not sheet.is_chosen(column):
        raise Unreadable("So little N may be a percentage.", f"{_CURE} If it is that, write the unit.")
    return _Figure(column, amount, form)


def _degrees(fact: NumberFact, text: str) -> Range:
    least, most = fact.plausible.low, fact.plausible.high
    if not re.fullmatch(r"-?\d+([.,]\d+)?", text) or not least <= (degrees := float(text.replace(",", "."))) <= most:
        raise Unreadable(f'"{text}" is no {fact.name} in Wisconsin.', f"Give degrees, from {least:g} to {most:g}.")
    return Range.exactly(degrees)


def _analysis(sheet: RecordSheet, row: int) -> RecordRow:
    entry = RecordRow(row, {})
    for fact in _PLACE:
        for name, text in sheet.filled(row, sheet.columns(fact)):
            with sheet.reading(entry, name, fact):
                entry.values[fact] = _degrees(fact, tidy(text).replace("- ", "-"))
    figures: dict[NumberFact, list[_Figure]] = {}
    for fact in _NAMES:
        for name, _ in sheet.filled(row, sheet.columns(fact)):
            with sheet.reading(entry, name, fact):
                figure = _figure(sheet, row, name, fact)
                figures.setdefault(fact, []).append(figure)
    form = _form(sheet, row, {each.form for given in figures.values() for each in given if each.form})
    if form:
        entry.values[work.form] = work.form.bits(form)
    for fact, given in figures.items():
        with sheet.reading(entry, given[0].column, fact):
            fitting = {each.amount for each in given if each.form in (form, None)}
            if not form:
                raise Unreadable("The unit is unclear, as the form is.", "Give the form: liquid or solid.")
            if not fitting:
                raise Unreadable(f"The unit does not suit {form} manure.", f"Correct the form, or the unit. {_CURE}")
            if len(fitting) > 1:
                ignore = NameColumn(given[-1].column, "ignore")
                raise Unreadable(f"Two columns disagree on {fact.label}.", "Ignore one of them.", ignore)
            entry.values.setdefault(fact, fitting.pop())
    return entry


def _form(sheet: RecordSheet, row: int, by_units: set[str]) -> str | None:
    """Return a row's form as it is stated, else as its units show, else as its solids do."""
    stated, solids = sheet.value(row, work.form), sheet.value(row, work.solids_pct)
    if isinstance(stated, int) and len(forms := list(work.form.named(stated))) == 1:
        return forms[0]
    if len(by_units) == 1:
        return by_units.pop()
    if not isinstance(solids, Range):
        return None
    return "liquid" if solids.high <= _LIQUID_UP_TO_PCT else "solid" if solids.low >= _SOLID_FROM_PCT else None


_REMOVED = r"(?:removed|pumped|hauled|withdrawn|emptied|out)"

STORAGE_PATTERNS = (
    HeaderPattern(work.source, r"(?:manure )?source|pit|storage|lagoon"),
    HeaderPattern(work.date, r"(?:start |first )?(?:date|day)|from|start"),
    HeaderPattern(records.end_date, r"(?:end|last) (?:date|day)|to|until|end"),
    HeaderPattern(records.removed_gal, rf"(?:{_REMOVED} )?gal(?:lon)?s?(?: {_REMOVED})?"),
    HeaderPattern(records.removed_ton, rf"(?:{_REMOVED} )?tons?(?: {_REMOVED})?"),
)


def storage_entries(sheet: RecordSheet) -> list[RecordRow]:
    """Return the rows of the storage table. A missing amount is marked unknown, so that a sum does not skip it."""
    sheet.read_plain_columns()
    amounts = [fact for fact in (records.removed_gal, records.removed_ton) if sheet.columns(fact)]
    return [
        RecordRow(row, {} if any(sheet.value(row, fact) for fact in amounts) else unknown(amounts))
        for row in sheet.rows
    ]
