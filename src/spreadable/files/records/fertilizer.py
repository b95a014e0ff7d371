"""The fertilizer table: lb of each nutrient, a product and its rate, or a diary."""

import re
from functools import partial

from spreadable.errors import InputError
from spreadable.facts import crop, records, work
from spreadable.facts.fact import NumberFact
from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.values import unknown
from spreadable.files.cells.words import key
from spreadable.files.records.products import NUTRIENTS, nutrients_in, read_dressing, speaks_of_fertilizer
from spreadable.files.records.sheet import Entry, Sheet
from spreadable.files.records.vocabulary import CROP_YEAR, FIELD, K2O, NOTE, NOTES, P2O5, K, N, P, Term, part

PRODUCT, _RATE, _UNITS = part("product"), part("rate"), part("units")
_NAMES = {records.n_lb_ac: (N, N), records.p2o5_lb_ac: (P2O5, P), records.k2o_lb_ac: (K2O, K)}
"""As the nutrient is sold, and as the element."""
_POUNDS = r"(?:lbs?|pounds|units?|#)"
_PER_ACRE = r"(?:per )?(?:a|ac|acre)"

TERMS = (
    *FIELD,
    Term(work.date, r"(?:application |app )?date(?: applied| spread)?|applied"),
    Term(crop.crop_year, CROP_YEAR),
    Term(PRODUCT, r"(?:fertili[sz]er |product )?(?:product|fertili[sz]er|name|type|grade|analysis)|material|n p k|npk"),
    *(Term(fact, rf"(?:.* )?(?:{'|'.join(names)})(?: .*)?") for fact, names in _NAMES.items()),
    Term(_UNITS, r"(?:rate )?units?|uom"),
    Term(_RATE, rf"(?:app |application |product )?(?:rate|amount)(?: .*)?|(?:{_POUNDS}|gal(?:lon)?s?) {_PER_ACRE}|gpa"),
    NOTES,
)


def entries(sheet: Sheet) -> list[Entry]:
    is_ordinary = bool(sheet.columns(PRODUCT, _RATE, *NUTRIENTS) or sheet.settings.keys() & {PRODUCT, *NUTRIENTS})
    prose = sheet.columns(PRODUCT) or sheet.columns(NOTE)
    if not is_ordinary and not prose:
        raise InputError(f"{sheet.account.file} gives no fertilizer. Add N, P2O5 and K2O, or Product and Rate.")
    for fact in NUTRIENTS:
        sheet.question(fact, partial(_doubt, fact, bool(sheet.columns(_RATE))))
    sheet.gather(but=[PRODUCT, _RATE, _UNITS, NOTE, *NUTRIENTS])
    kept = {row: is_ordinary or speaks_of_fertilizer(sheet.text(row, *prose)) for row in sheet.rows}
    other_work = [row for row in sheet.rows if not kept[row]]
    sheet.account.warn_of_rows(sheet.table.lines[other_work], "Left out of the diary as other work")
    found = [_dressing(sheet, row, prose) for row in sheet.rows if kept[row]]
    undated = [
        each.row for each in found if not sheet.value(each.row, work.date) and not sheet.value(each.row, crop.crop_year)
    ]
    sheet.account.warn_of_rows(sheet.table.lines[undated], "With no date or crop year, it may count in any year")
    return found


def _doubt(fact: NumberFact, beside_rate: bool, header: str) -> Unreadable | None:
    (sold, element), words = _NAMES[fact], key(header)
    cure = f'If it is {fact.label} in lb/ac, add --column "{header}={fact.name}".'
    harmless = rf"\b(?:{sold}|{element}|{_POUNDS}|{_PER_ACRE}|actual|applied|rate|fertilizer|of)\b|#"
    if re.sub(harmless, "", words).strip() or (beside_rate and not re.search(_POUNDS, words)):
        return Unreadable("This may be a grade or a total, rather than lb/ac.", cure)
    if not re.search(rf"\b{sold}\b", words):
        return Unreadable("This may be the element rather than the oxide.", cure)
    return None


def _dressing(sheet: Sheet, row: int, prose: list[str]) -> Entry:
    """A nutrient's own column overrules what the product and rate come to."""
    entry = Entry(row, {})
    for fact in NUTRIENTS:
        for name in (each for each in sheet.columns(fact) if sheet.text(row, each)):
            with sheet.reading(entry, name, fact):
                amount, unit = sheet.measure(sheet.text(row, name), fact)
                if unit and not re.fullmatch(rf"{_POUNDS}(?: {_NAMES[fact][0]})?(?: {_PER_ACRE})?", key(unit)):
                    raise Unreadable(f'"{unit}" is no unit for {fact.label}.', "Give it in lb/ac.")
                if entry.values.setdefault(fact, amount) != amount:
                    raise Unreadable(f"Two columns disagree on {fact.label}.", "Give each dressing a row of its own.")
    product, rate = sheet.text(row, *prose) or str(sheet.settings.get(PRODUCT, "")), _rate(sheet, row)
    reading = read_dressing(f"{product} at {rate}", sheet.gatherer.decimal)
    figures = entry.values.keys() | (sheet.settings.keys() & set(NUTRIENTS))
    if not reading.trouble or not figures:
        entry.values = {**reading.values, **entry.values}
    missing = [fact for fact in nutrients_in(product) if fact not in figures]
    if reading.trouble and (missing or not figures):
        sheet.complain(row, next(iter([*prose, *sheet.table.headings])), reading.trouble)
        entry.values |= unknown(missing)
    return entry


def _rate(sheet: Sheet, row: int) -> str:
    """With its unit: its own, or else that of the column of units, or of its header."""
    rates = []
    for name in sheet.columns(_RATE):
        if text := sheet.text(row, name):
            header = re.sub(r"^.*?\b(?:rate|amount)\b", "", key(name))
            unit = sheet.text(row, *sheet.columns(_UNITS)) or str(sheet.settings.get(_UNITS, header))
            rates.append(f"{text} {unit}" if text[-1].isdigit() else text)
    return "; ".join(rates) or str(sheet.settings.get(_RATE, ""))
