"""Reads the fertilizer table: lb of each nutrient, or words such as "9-23-30 at 100 lb". Grades are A2809's."""

import re
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import cast

from spreadable.actions import NameColumn
from spreadable.errors import InputError
from spreadable.facts import crop, records, work
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.files.cells.number_cells import TWO_WAYS, Decimal, read_numeral
from spreadable.files.cells.values import unknown
from spreadable.files.cells.words import Reading, Unreadable, key, tidy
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
)
from spreadable.files.tables.headers import HeaderPattern, part
from spreadable.logic.ranges import Range

NUTRIENTS = (records.n_lb_ac, records.p2o5_lb_ac, records.k2o_lb_ac)
Grade = tuple[float, ...]

_PRODUCTS: dict[str, Grade] = {
    r"(?:uan[- ]?)?28 ?%|uan[- ]?28|28 uan": (28, 0, 0),
    r"(?:uan[- ]?)?32 ?%|uan[- ]?32|32 uan": (32, 0, 0),
    r"urea(?![- ]ammonium)": (46, 0, 0),
    r"any?hydrous|nh3": (82, 0, 0),
    r"ammonium sul(?:f|ph)ate|ams": (21, 0, 0),
    r"(?<!urea.)(?<!calcium.)ammonium nitrate": (34, 0, 0),
    r"dap|diammonium phosphate": (18, 46, 0),
    r"map|monoammonium phosphate": (11, 52, 0),
    r"tsp|triple super ?phosphate": (0, 46, 0),
    r"(?<!sulfate of )potash": (0, 0, 60),
}
_LB_PER_GAL: dict[Grade, float] = {(28, 0, 0): 10.6, (10, 34, 0): 11.6, (9, 18, 9): 11.1, (82, 0, 0): 5.15}
"""From A2809, but for anhydrous ammonia, which is its density as a liquid at 60 F."""
_SHARE = r"(\d\d?(?:\.\d+)?)"
_GRADE = re.compile(rf"(?<![\d.-]){_SHARE}n? ?- ?{_SHARE}p? ?- ?{_SHARE}k?(?:-\d+[a-z]*)*(?!\d)")
_FIGURE = r"(?:[1-9] \d{3}|\d[\d,.]*(?:e[-+]?\d+)?|\.\d+)"
_RATE_TEXT = re.compile(
    rf"(?<![\w.,/-])(?P<low>{_FIGURE})(?:(?: ?- ?| to )(?P<high>{_FIGURE}))? ?"
    r"(?P<unit>(?:lb|pound|unit|gal|gallon|gpa|ton)s?\b|#)\.?(?: ?(?:/|per) ?a(?:c|cre)?\b)?"
    r"(?: (?:of )?(?:actual )?(?P<of>n|nitrogen|p2o5|k2o|p|k)\b)?"
)
_PLACES = {"n": 0, "nitrogen": 0, "p2o5": 1, "k2o": 2}
_AND = re.compile(r"[+&;]|, (?=\d)|\band\b|\bplus\b")
_NOT_PER_ACRE = re.compile(r"\btotal\b|\b(?:ha|hectare)\b|\b(?:on|over) [\d.]+ ac|(?:/|per) ?(?:field|1,?000|100)")
_SIGNS = re.compile(r"fertili[sz]|starter|side-? ?dress|top-? ?dress|\buan\b")
_NUTRIENT = re.compile(r"\bunits\b|\bnitrogen\b|\blbs? n\b")
_EXAMPLE = 'Write it as "9-23-30 at 100 lb/ac" or "40 lb N/ac".'


@dataclass(frozen=True)
class _ProductRate:
    low: float
    high: float
    unit: str
    nutrient: str | None


def speaks_of_fertilizer(text: str) -> bool:
    """Return whether a diary's note is about fertilizer. Units of N in a note on manure are the manure's."""
    text = tidy(text)
    return bool(_SIGNS.search(text) or _grades(text)[0] or (_NUTRIENT.search(text) and "manure" not in text))


def nutrients_in(text: str) -> list[AnyFact]:
    """Return the nutrients that the products in `text` are known to hold."""
    grades, _ = _grades(tidy(text))
    return [fact for at, fact in enumerate(NUTRIENTS) if any(grade[at] for grade in grades)]


@lru_cache(maxsize=1024)
def read_dressing(text: str, decimal: Decimal) -> Reading:
    """Return the lb/ac of each nutrient. One that the grade lacks is 0 even where the rate cannot be read."""
    text = tidy(text)
    parts = _AND.split(text) if len(_RATE_TEXT.findall(text)) > 1 else [text]
    low, high, trouble = [0.0] * 3, [0.0] * 3, None
    lost: list[AnyFact] = []
    for piece in parts:
        grades, rest = _grades(piece)
        try:
            rate = _read_rate(rest, decimal)
            for place, pounds in enumerate(_pounds_for_each(rate, grades)):
                low[place] += rate.low * pounds
                high[place] += rate.high * pounds
        except Unreadable as why:
            trouble = why
            lost += nutrients_in(piece) or NUTRIENTS
    amounts = {fact: Range(round(low[at], 6), round(high[at], 6)) for at, fact in enumerate(NUTRIENTS)}
    if excess := [fact for fact, amount in amounts.items() if amount.low > fact.plausible.high]:
        trouble, lost = Unreadable(f"That is not plausible for {excess[0].label}.", _EXAMPLE), list(NUTRIENTS)
    return Reading(dict(amounts.items()) | unknown(lost), trouble=trouble)


def _grades(text: str) -> tuple[set[Grade], str]:
    """Return the grades named, and the text without them. A grade in figures overrules its product's usual one."""
    written = {tuple(map(float, match.groups())) for match in _GRADE.finditer(text)}
    text, named = _GRADE.sub(" @ ", text), set()
    for pattern, grade in _PRODUCTS.items():
        text, count = re.subn(rf"\b(?:{pattern})(?!\w)", " @ ", text)
        if count and not any(list(map(bool, each)) == list(map(bool, grade)) for each in written):
            named.add(grade)
    return written | named, text


def _read_rate(text: str, decimal: Decimal) -> _ProductRate:
    matches = list(_RATE_TEXT.finditer(text))
    if len(matches) != 1 or _NOT_PER_ACRE.search(text):
        raise Unreadable("No one rate for each acre, with its unit, can be read.", _EXAMPLE)
    (match,) = matches
    figures = match["low"], match["high"] or match["low"]
    low, high = (read_numeral(each, decimal) for each in figures)
    is_unclear = re.match(TWO_WAYS, figures[0]) and ("." in figures[0] or decimal is Decimal.EITHER)
    if low is None or high is None or low > high or is_unclear:
        raise Unreadable(f'"{match[0]}" cannot be read as a rate.', _EXAMPLE)
    return _ProductRate(low, high, match["unit"], match["of"])


def _pounds_for_each(rate: _ProductRate, grades: set[Grade]) -> list[float]:
    """Return the lb of each nutrient in one of the rate's units."""
    if len(grades) > 1:
        raise Unreadable("There are several products, but one rate.", "Give each a row of its own.")
    grade = next(iter(grades), None)
    if grade and not 0 < sum(grade) <= 100:
        raise Unreadable(f"{_written(grade)} is no grade.", _EXAMPLE)
    if rate.unit.startswith("unit") or (rate.nutrient and not rate.unit.startswith(("g", "t"))):
        return _by_nutrient(rate.nutrient, grade)
    if not grade:
        raise Unreadable("The product's grade is not known.", _EXAMPLE)
    if rate.unit.startswith("g") and grade not in _LB_PER_GAL:
        raise Unreadable(f"The weight of a gallon of {_written(grade)} is not known.", "Give the rate in lb/ac.")
    pounds = _LB_PER_GAL[grade] if rate.unit.startswith("g") else 2_000 if rate.unit.startswith("t") else 1
    return [pounds * share / 100 for share in grade]


def _by_nutrient(nutrient: str | None, grade: Grade | None) -> list[float]:
    """Return the lb of each nutrient that come with 1 lb, or one "unit", of `nutrient`."""
    if nutrient and nutrient not in _PLACES:
        raise Unreadable(f'"{nutrient.upper()}" may be the element or the oxide.', "Give it in lb of P2O5 or K2O.")
    held = [place for place, share in enumerate(grade or ()) if share]
    place = _PLACES[nutrient] if nutrient else held[0] if len(held) == 1 else None
    if place is None or (grade and place not in held):
        raise Unreadable("It is unclear which nutrient the rate counts.", _EXAMPLE)
    return [share / grade[place] for share in grade] if grade else [float(at == place) for at in range(3)]


def _written(grade: Grade) -> str:
    return "-".join(f"{share:g}" for share in grade)


PRODUCT, _RATE, _UNITS = part("product"), part("rate"), part("units")
_MORE = part("further dressing")
_NAMES = {records.n_lb_ac: (N, N), records.p2o5_lb_ac: (P2O5, P), records.k2o_lb_ac: (K2O, K)}
"""As the nutrient is sold, and as the element."""
_POUNDS = r"(?:lbs?|pounds|units?|#)"
_PER_ACRE = r"(?:per )?(?:a|ac|acre)"
_TIMING = r"(?:side|top) ?dress(?:ed)?|starter|pre ?plant"
"""A nutrient's column that is so headed holds a dressing of its own."""

PATTERNS = (
    *FIELD,
    HeaderPattern(work.date, r"(?:application |app )?date(?: applied| spread)?|applied"),
    HeaderPattern(crop.crop_year, CROP_YEAR),
    HeaderPattern(
        PRODUCT, r"(?:fertili[sz]er |product )?(?:product|fertili[sz]er|name|type|grade|analysis)|material|n p k|npk"
    ),
    *(HeaderPattern(fact, rf"(?:.* )?(?:{'|'.join(names)})(?: .*)?") for fact, names in _NAMES.items()),
    HeaderPattern(_UNITS, r"(?:rate )?units?|uom"),
    HeaderPattern(
        _RATE, rf"(?:app |application |product )?(?:rate|amount)(?: .*)?|(?:{_POUNDS}|gal(?:lon)?s?) {_PER_ACRE}|gpa"
    ),
    HeaderPattern(
        _MORE,
        rf"(?:{_TIMING}|urea|uan|anhydrous|nh 3|ams|dap|esn)(?: (?:\d+|%|rate|gal\w*|gpa|{_POUNDS}|{_PER_ACRE}))*",
    ),
    NOTES,
)


def entries(sheet: RecordSheet) -> list[RecordRow]:
    is_ordinary = bool(sheet.columns(PRODUCT, _RATE, *NUTRIENTS) or sheet.settings.keys() & {PRODUCT, *NUTRIENTS})
    prose = sheet.columns(PRODUCT) or sheet.columns(NOTE)
    if not is_ordinary and not prose:
        raise InputError(f"{sheet.feedback.file} gives no fertilizer. Add N, P2O5 and K2O, or Product and Rate.")
    for fact in NUTRIENTS:
        sheet.question(fact, partial(_doubt, fact, bool(sheet.columns(_RATE))))
    sheet.gather(but=[PRODUCT, _RATE, _UNITS, _MORE, NOTE, *NUTRIENTS])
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


def _dressing(sheet: RecordSheet, row: int, prose: list[str]) -> RecordRow:
    """Read one row. A nutrient's own column overrules what the product and rate come to."""
    entry = RecordRow(row, {})
    for fact in NUTRIENTS:
        timed: list[Range] = []
        for name in (each for each in sheet.columns(fact) if sheet.text(row, each)):
            with sheet.reading(entry, name, fact):
                amount, unit = sheet.measure(sheet.text(row, name), fact)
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
    product, rate = sheet.text(row, *prose) or str(sheet.settings.get(PRODUCT, "")), _rate(sheet, row)
    reading = read_dressing(f"{product} at {rate}", sheet.fact_reader.decimal)
    figures = entry.values.keys() | (sheet.settings.keys() & set(NUTRIENTS))
    if not reading.trouble or not figures:
        entry.values = {**reading.values, **entry.values}
    missing = [fact for fact in nutrients_in(product) if fact not in figures]
    if reading.trouble and (missing or not figures):
        sheet.complain(row, next(iter([*prose, *sheet.table.headings])), reading.trouble)
        entry.values |= unknown(missing)
    if nutrients_in(product) and not _AND.search(tidy(product)):  # One known grade tells what the product lacks.
        entry.values = dict.fromkeys(set(NUTRIENTS) - figures, Range.exactly(0)) | entry.values
    for name in (each for each in sheet.columns(_MORE) if re.search("[1-9]", sheet.text(row, each))):
        with sheet.reading(entry, name, records.n_lb_ac):
            cure = "Give it a row of its own, with its product and rate, or ignore the column."
            raise Unreadable("This seems to be more fertilizer.", cure, NameColumn(name, "ignore"))
    return entry


def _rate(sheet: RecordSheet, row: int) -> str:
    """Return a row's rate as text, with its own unit, or else that of the column of units or of its header."""
    rates = []
    for name in sheet.columns(_RATE):
        if text := sheet.text(row, name):
            header = re.sub(r"^.*?\b(?:rate|amount)\b", "", key(name))
            unit = sheet.text(row, *sheet.columns(_UNITS)) or str(sheet.settings.get(_UNITS, header))
            rates.append(f"{text} {unit}" if text[-1].isdigit() else text)
    return "; ".join(rates) or str(sheet.settings.get(_RATE, ""))
