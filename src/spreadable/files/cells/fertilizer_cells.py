"""Reads a dressing of fertilizer from words such as "9-23-30 at 100 lb". The grades are A2809's."""

import re
from functools import lru_cache

from msgspec import Struct

from spreadable.facts import records
from spreadable.facts.fact import AnyFact
from spreadable.files.cells.number_cells import TWO_WAYS, Decimal, read_numeral
from spreadable.files.cells.values import unknown
from spreadable.files.cells.words import Reading, Unreadable, tidy
from spreadable.logic.ranges import Range
from spreadable.logic.units import POUNDS_A_TON

NUTRIENTS = (records.n_lb_ac, records.p2o5_lb_ac, records.k2o_lb_ac)
Grade = tuple[float, ...]

_PRODUCTS: dict[str, Grade] = {
    r"(?:uan[- ]?)?28 ?%|uan[- ]?28|28 uan": (28, 0, 0),
    r"(?:uan[- ]?)?32 ?%|uan[- ]?32|32 uan": (32, 0, 0),
    r"urea(?![- ]ammonium)": (46, 0, 0),
    r"esn": (44, 0, 0),
    r"any?hydrous|nh3": (82, 0, 0),
    r"ammonium sul(?:f|ph)ate|ams": (21, 0, 0),
    r"(?<!urea.)(?<!calcium.)ammonium nitrate": (34, 0, 0),
    r"dap|diammonium phosphate": (18, 46, 0),
    r"map|monoammonium phosphate": (11, 52, 0),
    r"tsp|triple super ?phosphate": (0, 46, 0),
    r"(?<!sulfate of )potash": (0, 0, 60),
}
_LB_PER_GAL: dict[Grade, float] = {
    (28, 0, 0): 10.6,
    (32, 0, 0): 11.06,
    (10, 34, 0): 11.6,
    (9, 18, 9): 11.1,
    (82, 0, 0): 5.15,
}
"""From A2809, but for 32% UAN and anhydrous ammonia, which are their usual densities at 60 F."""
_AMENDMENT = re.compile(
    r"(?:(?:ag|pell\w*|dolomitic) ?)?(?:lime(?:stone)?|gypsum)(?:\W|\d|at|tons?|lbs?|per|ac(?:re)?)*"
)
"""Lime or gypsum and its rate. They hold none of the three nutrients."""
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
_FERTILIZER_WORDS = re.compile(r"fertili[sz]|starter|side-? ?dress|top-? ?dress|\buan\b")
_NUTRIENT_WORDS = re.compile(r"\bunits\b|\bnitrogen\b|\blbs? n\b")
_EXAMPLE = 'Write it as "9-23-30 at 100 lb/ac" or "40 lb N/ac".'


class _ProductRate(Struct, frozen=True):
    low: float
    high: float
    unit: str
    nutrient: str | None


def speaks_of_fertilizer(text: str) -> bool:
    """Return whether a diary's note is about fertilizer. Units of N in a note on manure are the manure's."""
    text = tidy(text)
    return bool(
        _FERTILIZER_WORDS.search(text) or _grades(text)[0] or (_NUTRIENT_WORDS.search(text) and "manure" not in text)
    )


def nutrients_in(text: str) -> list[AnyFact]:
    """Return the nutrients that the products in `text` are known to hold."""
    grades, _ = _grades(tidy(text))
    return [fact for at, fact in enumerate(NUTRIENTS) if any(grade[at] for grade in grades)]


def is_one_product(text: str) -> bool:
    return bool(nutrients_in(text)) and not _AND.search(tidy(text))


@lru_cache(maxsize=1024)
def read_dressing(text: str, decimal: Decimal) -> Reading:
    """Return the lb/ac of each nutrient. One that the grade lacks is 0 even where the rate cannot be read."""
    text = tidy(text)
    parts = _AND.split(text) if len(_RATE_TEXT.findall(text)) > 1 else [text]
    low, high, trouble = [0.0] * 3, [0.0] * 3, None
    lost: list[AnyFact] = []
    for piece in (each for each in parts if not _AMENDMENT.fullmatch(each.strip())):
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
    pounds = _LB_PER_GAL[grade] if rate.unit.startswith("g") else POUNDS_A_TON if rate.unit.startswith("t") else 1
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
