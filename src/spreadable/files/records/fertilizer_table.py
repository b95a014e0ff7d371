"""Reads the fertilizer table: lb of each nutrient, or a product and its rate."""

import re
from collections.abc import Sequence
from functools import partial
from typing import cast

from spreadable.actions import NameColumn
from spreadable.errors import InputError
from spreadable.facts import crop, records, work
from spreadable.facts.fact import NumberFact
from spreadable.files.cells.fertilizer_cells import (
    NUTRIENTS,
    is_one_product,
    nutrients_in,
    read_dressing,
    speaks_of_fertilizer,
)
from spreadable.files.cells.values import unknown
from spreadable.files.cells.words import Unreadable, key
from spreadable.files.records.record_sheet import (
    CROP_YEAR,
    FIELD,
    K2O,
    NOTE,
    NOTES,
    P2O5,
    K,
    N,
    P,
    RecordRow,
    RecordSheet,
    with_word,
)
from spreadable.files.tables.headers import HeaderPattern, stand_in
from spreadable.logic.ranges import Range

PRODUCT, _RATE, _UNITS = stand_in("product"), stand_in("rate"), stand_in("units")
_MORE = stand_in("further dressing")
_NAMES = {records.n_lb_ac: (N, N), records.p2o5_lb_ac: (P2O5, P), records.k2o_lb_ac: (K2O, K)}
"""The header patterns of each nutrient: in the form in which it is sold, and as the element."""
_POUNDS = r"(?:lbs?|pounds|units?|#)"
_PER_ACRE = r"(?:per )?(?:a|ac|acre)"
_TIMING = r"(?:side|top) ?dress(?:ed)?|starter|pre ?plant"
"""Header words for a timing. A nutrient's column with one holds a separate application, which is added on."""
_NAMED_PRODUCT = (
    rf"(?:{_TIMING}|urea|uan|anhydrous|nh 3|ams|dap|esn)(?: (?:\d+|%|rate|gal\w*|gpa|{_POUNDS}|{_PER_ACRE}))*"
)
SAYS_FERTILIZER = rf"(?:fert\w*|commercial|{_TIMING})"
_BESIDE_A_NUTRIENT = rf"(?:{SAYS_FERTILIZER}|{_POUNDS}|{_PER_ACRE}|applied|actual|total|rate|of)"
POUNDS_HEADERS = {
    fact: rf"(?:{_BESIDE_A_NUTRIENT} )*{sold}(?: {_BESIDE_A_NUTRIENT})*" for fact, (sold, _) in _NAMES.items()
}
PRODUCT_HEADER = rf"(?:(?:commercial|{_TIMING}) )?fert(?:ili[sz]ers?)?(?: {_BESIDE_A_NUTRIENT})*|{_NAMED_PRODUCT}"
"""With `POUNDS_HEADERS`, the headers that mean fertilizer in a table of another kind."""

PATTERNS = (
    *FIELD,
    HeaderPattern(work.date, r"(?:application |app )?date(?: applied| spread)?|applied"),
    HeaderPattern(crop.crop_year, CROP_YEAR),
    HeaderPattern(
        PRODUCT, r"(?:fertili[sz]er |product )?(?:product|fertili[sz]er|name|type|grade|analysis)|material|n p k|npk"
    ),
    *(HeaderPattern(fact, with_word("|".join(names), "cost|price|source")) for fact, names in _NAMES.items()),
    HeaderPattern(_UNITS, r"(?:rate )?units?|uom"),
    HeaderPattern(
        _RATE, rf"(?:app |application |product )?(?:rate|amount)(?: .*)?|(?:{_POUNDS}|gal(?:lon)?s?) {_PER_ACRE}|gpa"
    ),
    HeaderPattern(_MORE, _NAMED_PRODUCT),
    NOTES,
)


def entries(sheet: RecordSheet) -> list[RecordRow]:
    is_ordinary = bool(sheet.columns(PRODUCT, _RATE, *NUTRIENTS) or sheet.settings.keys() & {PRODUCT, *NUTRIENTS})
    prose = sheet.columns(PRODUCT) or sheet.columns(NOTE)
    if not is_ordinary and not prose:
        raise InputError(f"{sheet.feedback.file} gives no fertilizer. Add N, P2O5 and K2O, or Product and Rate.")
    for fact in NUTRIENTS:
        sheet.drop_doubtful(fact, partial(_doubt, fact, bool(sheet.columns(_RATE))))
    sheet.read_plain_columns(but=[PRODUCT, _RATE, _UNITS, _MORE, NOTE, *NUTRIENTS])
    kept = {row: is_ordinary or speaks_of_fertilizer(sheet.text(row, *prose)) for row in sheet.rows}
    other_work = [row for row in sheet.rows if not kept[row]]
    sheet.feedback.warn_of_rows(sheet.table.lines[other_work], "Left out of the diary as other work")
    found = [_dressing(sheet, row, prose) for row in sheet.rows if kept[row]]
    undated = [
        each.row for each in found if not sheet.value(each.row, work.date) and not sheet.value(each.row, crop.crop_year)
    ]
    sheet.feedback.warn_of_rows(sheet.table.lines[undated], "With no date or crop year, it may count in any year")
    return found


def _doubt(fact: NumberFact, beside_rate: bool, header: str) -> Unreadable | None:
    (sold, element), words = _NAMES[fact], key(header)
    cure, claim = f"If it is {fact.label} in lb/ac, say so.", NameColumn(header, fact.name)
    harmless = rf"\b(?:{sold}|{element}|{_POUNDS}|{_PER_ACRE}|{_TIMING}|actual|applied|rate|fertilizer|of)\b|#"
    if re.sub(harmless, "", words).strip() or (beside_rate and not re.search(_POUNDS, words)):
        return Unreadable("This may be a grade or a total, rather than lb/ac.", cure, claim)
    if not re.search(rf"\b{sold}\b", words):
        return Unreadable("This may be the element rather than the oxide.", cure, claim)
    return None


def add_pounds(sheet: RecordSheet, entry: RecordRow, fact: NumberFact, columns: Sequence[str]) -> None:
    """Put in `entry` the lb/ac of a nutrient that its `columns` give. Those named for a timing add up."""
    timed: list[Range] = []
    for name, text in sheet.filled(entry.row, columns):
        with sheet.reading(entry, name, fact):
            amount, unit = sheet.measure(text, fact)
            if unit and not re.fullmatch(rf"{_POUNDS}(?: {_NAMES[fact][0]})?(?: {_PER_ACRE})?", key(unit)):
                raise Unreadable(f'"{unit}" is no unit for {fact.label}.', "Give it in lb/ac.")
            if re.search(_TIMING, key(name)):
                timed.append(amount)
            elif entry.values.setdefault(fact, amount) != amount:
                raise Unreadable(f"Two columns disagree on {fact.label}.", "Give each dressing a row of its own.")
    if timed:  # A plain column beside them may be their total, or one more dressing.
        plain = cast(Range, entry.values.get(fact, Range.exactly(0)))
        low, high = sum(each.low for each in timed), sum(each.high for each in timed)
        entry.values[fact] = Range(max(plain.low, low), plain.high + high)


def _dressing(sheet: RecordSheet, row: int, prose: list[str]) -> RecordRow:
    """Read one row. A nutrient's own column overrules what the product and rate come to."""
    entry = RecordRow(row, {})
    for fact in NUTRIENTS:
        add_pounds(sheet, entry, fact, sheet.columns(fact))
    product, rate = sheet.text(row, *prose) or str(sheet.settings.get(PRODUCT, "")), _rate(sheet, row)
    reading = read_dressing(f"{product} at {rate}", sheet.fact_reader.decimal)
    figures = entry.values.keys() | (sheet.settings.keys() & set(NUTRIENTS))
    if not reading.trouble or not figures:
        entry.values = {**reading.values, **entry.values}
    missing = [fact for fact in nutrients_in(product) if fact not in figures]
    if reading.trouble and (missing or not figures):
        sheet.complain(row, next(iter([*prose, *sheet.table.headings])), reading.trouble)
        entry.values |= unknown(missing)
    if is_one_product(product):  # One known grade tells what the product lacks.
        entry.values = dict.fromkeys(set(NUTRIENTS) - figures, Range.exactly(0)) | entry.values
    for name in (each for each in sheet.columns(_MORE) if re.search("[1-9]", sheet.text(row, each))):
        with sheet.reading(entry, name, records.n_lb_ac):
            cure = "Give it a row of its own, with its product and rate, or ignore the column."
            raise Unreadable("This seems to be more fertilizer.", cure, NameColumn(name, "ignore"))
    return entry


def _rate(sheet: RecordSheet, row: int) -> str:
    """Return a row's rate as text, with its own unit, or else that of the column of units or of its header."""
    rates = []
    for name, text in sheet.filled(row, sheet.columns(_RATE)):
        header = re.sub(r"^.*?\b(?:rate|amount)\b", "", key(name))
        unit = sheet.text(row, *sheet.columns(_UNITS)) or str(sheet.settings.get(_UNITS, header))
        rates.append(f"{text} {unit}" if text[-1].isdigit() else text)
    return "; ".join(rates) or str(sheet.settings.get(_RATE, ""))
