"""Reads a number or a range from a cell: its digits, its decimal mark and its unit."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.facts import work
from spreadable.facts.fact import NumberFact
from spreadable.files.cells.words import Reading, Unreadable, key, listed, tidy, yes_or_no
from spreadable.files.cells.work_cells import PASS_WORDS, without_passes
from spreadable.logic import units
from spreadable.logic.columns import Floats, Mask
from spreadable.logic.ranges import HAIR, Range
from spreadable.logic.units import INCHES, PERCENT, PLACES, POUNDS_A_TON, Quantity, Unit

if TYPE_CHECKING:
    import polars as pl


class Decimal(Enum):
    """A table's decimal mark. It matters only to the likes of "13,500" and "1.234"."""

    POINT = auto()
    COMMA = auto()
    LIKELY_POINT = auto()
    """No cell proves that the mark is a point, but nothing suggests a comma."""
    EITHER = auto()


TWO_WAYS = r"^\s*[1-9]\d{0,2}[.,]\d{3}\s*$"
_WITH_POINT = r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?"
_WITH_COMMA = r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?"
_POINTED, _COMMAED = (re.compile(rf"[-+]?{digits}(?:e[-+]?\d+)?") for digits in (_WITH_POINT, _WITH_COMMA))
_SPACED = re.compile(r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?")
_FRACTION = re.compile(r"(?:(\d+) )?([1-7])/([248])")


def read_numeral(text: str, decimal: Decimal) -> float | None:
    """Return the number in `text`, or None. `decimal` settles the likes of "13,500"."""
    if fraction := _FRACTION.fullmatch(text):
        whole, above, below = map(float, fraction.groups("0"))
        return whole + above / below if above < below else None
    if _SPACED.fullmatch(text):
        text = text.replace(" ", "").replace("'", "")
    pointed, commaed = _POINTED.fullmatch(text), _COMMAED.fullmatch(text)
    if commaed and (decimal is Decimal.COMMA or not pointed):
        return float(text.replace(".", "").replace(",", "."))
    return float(text.replace(",", "")) if pointed else None


def plain_numerals(cells: "pl.Series", decimal: Decimal) -> "pl.Series":
    """Return a column's bare numbers, and null for every other cell."""
    if decimal is Decimal.COMMA:
        digits = cells.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        return digits.cast(float, strict=False).set(~cells.str.contains(f"^{_WITH_COMMA}$"), None)
    numbers = cells.cast(float, strict=False)
    if decimal is Decimal.EITHER:
        return numbers.set(cells.str.contains(TWO_WAYS), None)
    if numbers.null_count() == cells.null_count():
        return numbers
    grouped = cells.str.replace_all(",", "", literal=True).cast(float, strict=False)
    return grouped.set(~cells.str.contains(f"^{_WITH_POINT}$"), None)


def decimal_mark(cells: "pl.Series", separator: str) -> Decimal:
    """Return the decimal mark that a sample of cells shows. With no `separator`, true numbers arrive with points."""
    numerals = cells.str.extract(r"(\d[\d.,]*\d)").drop_nulls()
    pointed, commaed = (numerals.str.contains(f"^{digits}$") for digits in (_WITH_POINT, _WITH_COMMA))
    point, comma = (pointed & ~commaed).any(), (commaed & ~pointed).any()
    if comma:
        return Decimal.EITHER if point or separator in ("", ",") else Decimal.COMMA
    if point or not separator:
        return Decimal.POINT
    return Decimal.EITHER if separator == ";" else Decimal.LIKELY_POINT


_LITRE = 1 / 3.785411784
_KILOGRAM = 1 / 907.18474
_HECTARE = 1 / 0.40468564224

_SPELLINGS = {
    units.INCHES: "in, ins, inch, inches",
    units.FEET: "ft, foot, feet, ftus, usft, survey foot, survey feet",
    Unit("yd", "length", 36): "yd, yds, yard, yards",
    Unit("mi", "length", 63_360): "mi, mile, miles",
    Unit("mm", "length", 1 / 25.4): "mm, millimeters, millimetres",
    Unit("cm", "length", 1 / 2.54): "cm, centimeter, centimeters, centimetre, centimetres",
    Unit("m", "length", 100 / 2.54): "m, meter, meters, metre, metres",
    Unit("km", "length", 100_000 / 2.54): "km",
    Unit("min", "duration", 1 / 60): "min, mins, minute, minutes",
    units.HOURS: "h, hr, hrs, hour, hours",
    units.DAYS: "d, day, days",
    Unit("weeks", "duration", 168): "wk, wks, week, weeks",
    units.YEARS: "yr, yrs, year, years",
    units.ACRES: "a, ac, acs, acre, acres",
    Unit("ha", "area", _HECTARE): "ha, hectare, hectares",
    units.GALLONS: "gal, gals, gallon, gallons",
    Unit("1000 gal", "volume", 1_000): "kgal",
    Unit("L", "volume", _LITRE): "l, liter, liters, litre, litres",
    Unit("m3", "volume", 1_000 * _LITRE): "m 3, cubic meters, cubic metres",
    units.TONS: "t, tn, ton, tons, short tons",
    Unit("tonnes", "mass", 1_000 * _KILOGRAM): "tonne, tonnes, metric ton, metric tons",
    Unit("lb", "mass", 1 / POUNDS_A_TON): "lb, lbs, pounds",
    Unit("kg", "mass", _KILOGRAM): "kg",
    units.GAL_PER_ACRE: "gpa, g a, g ac",
    units.TON_PER_ACRE: "tpa",
    Unit("t/ha", "mass per area", 1_000 * _KILOGRAM / _HECTARE): "t ha, mg ha",
    units.PPM: "ppm, mg kg",
    units.PERCENT: "%, pct, percent",
    units.COUNT: "load, loads, cfu, mpn, cfu g, mpn g, cfu 100 ml, mpn 100 ml",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split(", ")}
_FILLER = re.compile(r"\b(?:per|us|wet|deep|an|of)\b")
_THOUSANDS = re.compile(r"(?:x )?(?:1 ?000(?: s)?|thousands?|k) (.+)|(.+) x 1 ?000")
_MORE_LIKELY_FERTILIZER = ("lb", "kg")


@lru_cache(maxsize=4096)
def unit_named(text: str) -> Unit | None:
    """Return the unit that the whole text names, such as "gal/acre", "1000 gal/ac" or an inch mark, or None."""
    marks = {'"': units.INCHES, "''": units.INCHES, "'": units.FEET}
    name = " ".join(_FILLER.sub("", key(text)).split())
    if not name:
        return marks.get(_FILLER.sub("", text).strip())
    if name in _UNITS:
        return _UNITS[name]
    if (thousands := _THOUSANDS.fullmatch(name)) and (unit := unit_named(thousands[1] or thousands[2])):
        return Unit(f"1000 {unit.symbol}", unit.dimension, unit.size * 1_000)
    above, _, below = name.rpartition(" ")
    amount, area = _UNITS.get(above), _UNITS.get(below)
    if not amount or not area or amount.dimension not in ("volume", "mass") or area.dimension != "area":
        return None
    if amount.symbol in _MORE_LIKELY_FERTILIZER:
        return None
    symbol = f"{amount.symbol}/{area.symbol}".replace("acres", "ac")
    return Unit(symbol, f"{amount.dimension} per area", amount.size / area.size)


def per_acre(unit: Unit) -> Unit:
    """Return gal/ac for gallons and ton/ac for tons. Other units stay as they are."""
    return {units.GALLONS: units.GAL_PER_ACRE, units.TONS: units.TON_PER_ACRE}.get(unit, unit)


_SAYS_OVER = r"(?:>|over |above |more than |greater than |deeper than |beyond |after )\s*"
_SAYS_UNDER = r"(?:<|under |below |less than |before )\s*"
_AT_LEAST = r"(?:>=|=>|at least |min\.? |minimum |on or after )\s*"
_AT_MOST = r"(?:<=|=<|at most |up to |within |no more than |max\.? |maximum |on or before |by )\s*"


def _range_shapes(to: str) -> list[str]:
    """Return the ways in which a range is written. `to` matches what stands between its ends."""
    return [
        r"(?P<over>between) (?P<low>.+) (?P<under>and) (?P<high>.+)",
        rf"{_AT_MOST}(?P<high>.+)",
        rf"(?:(?P<closed>{_AT_LEAST})|from |(?P<over>{_SAYS_OVER}))?(?P<low>.+?)(?:{to})"
        rf"(?:<=\s*|(?P<under>{_SAYS_UNDER}))?(?P<high>.+)",
        rf"(?:{_AT_LEAST}|(?P<over>{_SAYS_OVER}))(?P<low>.+)",
        rf"(?P<under>{_SAYS_UNDER})(?P<high>.+)",
        r"(?P<low>.+?) ?(?:\+|(?:or|and) (?:more|over|greater|deeper|later|up))",
        r"(?P<low>.+?) ?\+ ?(?P<unit>\D+)",
        r"(?P<high>.+) (?:or|and) (?:less|under|fewer|earlier|sooner)",
    ]


OF_NUMBERS = _range_shapes(r" to |(?<!\de) ?- ?(?=[\d.<])")
OF_DATES = _range_shapes(r" (?:to|through|thru|-) ")


class TextRange(Struct, frozen=True):
    """A range whose ends are still text. An empty end is unbounded."""

    low: str
    high: str
    open_low: bool = False
    open_high: bool = False
    closed: bool = False
    """Whether it says that its low end is included."""

    @classmethod
    def of(cls, text: str, shapes: list[str]) -> "TextRange":
        """Split `text` by the first of `shapes` that fits. If none does, it is one value, and so both ends."""
        for shape in shapes:
            if match := re.fullmatch(shape, text):
                part = match.groupdict("")
                low = part.get("low", "") + part.get("unit", "")
                return cls(low, part.get("high", ""), *(bool(part.get(end)) for end in ("over", "under", "closed")))
        return cls(text, text)

    @property
    def is_dashed(self) -> bool:
        """Whether it is a plain "2-5" or "2 to 5", which does not say if the ends are included."""
        return bool(self.low and self.high) and not (self.open_low or self.open_high or self.closed)

    def between(self, low: float | None, high: float | None) -> Range:
        """Return the range, given the values of its ends."""
        return Range(
            0 if low is None else low + HAIR * self.open_low,
            math.inf if high is None else high - HAIR * self.open_high,
        )


BY_SIZE = "No unit is given, so each number was read in the only unit that it fits. State the unit to be sure."

_NUMBER = re.compile(r"([-+]?(?:\d[\d.,/' ]*|\.)?\d(?:e[-+]?\d+)?)\.?( ?k\b)?(?: |-(?=.))?(.*)")
_FEET_AND_INCHES = re.compile(r"(\d{1,6}) ?(?:'|ft|feet) ?(\d\d?) ?(?:\"|in|inches)")
_ABOUT = re.compile(r"^(?:~|about|approx(?:imately|\.)?|around|est\.?) ?")
_REPEATABLE = (work.rate_gal_ac, work.rate_ton_ac, work.total_gal, work.total_ton, work.loads)
"""Amounts that may come with a count of passes, as in "9000 x2"."""
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def facts_in(unit: Unit, facts: Sequence[NumberFact]) -> list[tuple[NumberFact, Unit]]:
    """Return the facts that `unit` can measure, each with the unit as meant: under a rate, "gal" means gal/ac."""
    for meant in (unit, per_acre(unit)):
        if found := [(fact, meant) for fact in facts if fact.unit.dimension == meant.dimension]:
            return found
    return []


class AmountReader(Struct, frozen=True):
    """Reads cells that each state one of `facts`. The unit tells which; failing that, the size."""

    facts: Sequence[NumberFact]
    unit: Unit | None = None
    """The unit of a cell that names none."""
    decimal: Decimal = Decimal.POINT
    hides_percent: bool = False
    """Whether a cell shown as 8% may arrive as 0.08."""
    likely: str = ""
    """What a cell measures if no unit tells: "volume" where the manure is liquid."""

    def candidates(self, unit: Unit | None = None) -> list[tuple[NumberFact, Unit]]:
        """Return the facts that a cell may state, each with the unit that its number is then in."""
        if unit := unit or self.unit:
            return facts_in(unit, self.facts)
        return [(fact, fact.unit) for fact in self.facts if fact.unit.dimension.startswith(self.likely)]

    def read(self, text: str) -> Reading:
        if words := {fact: value for fact in self.facts if (value := _word(fact, text))}:
            return Reading(dict(words.items()))
        if self.facts[0] in _REPEATABLE and re.search(PASS_WORDS, text):
            once, passes = without_passes(text)
            if once and once != tidy(text):
                each = self.read(once)
                amounts = cast(dict[NumberFact, Range], each.values).items()
                return replace(each, values={fact: Range(one.low * passes, one.high * passes) for fact, one in amounts})
        if self.decimal is not Decimal.EITHER:
            return self._read(text)
        by_point, by_comma = (replace(self, decimal=mark) for mark in (Decimal.POINT, Decimal.COMMA))
        readings = []
        for reader in (by_point, by_comma):
            with suppress(Unreadable):
                readings.append(reader._read(text))
        if len(readings) == 1:
            return replace(readings[0], remark="The decimal mark is unclear, so the only plausible reading was taken.")
        if readings and readings[0] != readings[1]:
            raise Unreadable(
                f'The mark in "{text}" may set off thousands or decimals, and the file does not show which.',
                "Write it without a thousands mark, or with fewer than three decimals.",
            )
        return by_point._read(text)

    def read_plain(self, cells: "pl.Series") -> dict[NumberFact, Floats]:
        """Return a column's bare numbers, each under the one fact that it fits. Cells left as NaN need `read`."""
        numbers = plain_numerals(cells, self.decimal).to_numpy()
        values = {fact: _converted(numbers, unit, fact.unit) for fact, unit in self.candidates()}
        fits = {fact: _plausible(fact, each) for fact, each in values.items()}
        settled = sum(fit.view(np.int8) for fit in fits.values()) == 1
        if self._may_be_shares:
            settled &= numbers > 1
        return {fact: np.where(fits[fact] & settled, each, np.nan) for fact, each in values.items()}

    @property
    def _may_be_shares(self) -> bool:
        return self.hides_percent and self.facts[0].unit is PERCENT

    def _read(self, text: str) -> Reading:
        span = TextRange.of(_ABOUT.sub("", tidy(text)), OF_NUMBERS)
        (low, low_unit), (high, high_unit) = self._end(span.low, text), self._end(span.high, text)
        unit = high_unit or low_unit
        if low is not None and low_unit and high_unit and low_unit != high_unit:
            if low_unit.dimension != high_unit.dimension:
                raise Unreadable(f'"{text}" mixes units.', "Give both ends in one unit.")
            low = Quantity(low, low_unit).to(high_unit)
        candidates = self.candidates(unit)
        if not candidates:
            wanted = listed((fact.unit.symbol or "a bare number" for fact in self.facts), "or")
            named = (unit or self.unit or self.facts[0].unit).symbol
            raise Unreadable(f'"{named}" is no unit for {self.facts[0].label}.', f"Give it in {wanted}.")
        ranges = {fact: _range(fact, span, low, high, meant) for fact, meant in candidates}
        if any(each.low > each.high for each in ranges.values()):
            raise Unreadable(f'The range "{text}" runs backward.', "Put the lower end first.")
        if self._may_be_shares and not unit and high and high <= 1:
            raise Unreadable(f'"{text}" may mean {high:g}% or {high * 100:g}%.', "Save the workbook as .xlsx or CSV.")
        return _only_plausible(text, ranges)

    def _end(self, end: str, text: str) -> tuple[float | None, Unit | None]:
        if not end:
            return None, None
        if both := _FEET_AND_INCHES.fullmatch(end):
            return int(both[1]) * 12 + int(both[2]), INCHES
        match = _NUMBER.fullmatch(end)
        number = read_numeral(match[1], self.decimal) if match else None
        if not match or number is None or math.isinf(number):
            raise self._not_a_number(text)
        if number < 0:
            raise Unreadable(f'"{text}" is negative.', "Correct it, or leave it blank if it is not known.")
        unit = unit_named(match[3]) if match[3] else None
        if match[3] and not unit:
            raise self._not_a_number(text)
        return number * (1_000 if match[2] else 1), unit

    def _not_a_number(self, text: str) -> Unreadable:
        if _ISO_DATE.match(text):
            cure = 'A spreadsheet turns a range such as 2-5 into a date. Write "2 to 5".'
            return Unreadable(f'"{text}" is a date, not a number.', cure)
        fact = self.facts[0]
        number = f"a number of {fact.unit.symbol}" if fact.unit.symbol else "a number"
        ways = listed((number, 'a range such as "2 to 5"', *(f'"{word}"' for word in list(fact.words)[:3])), "or")
        return Unreadable(f'"{text}" cannot be read as {fact.label}.', f"Write {ways}.")


def _word(fact: NumberFact, text: str) -> Range | None:
    if text[0].isdigit():
        return None
    if key(text).startswith("endless") and Range.exactly(math.inf) in (fact.blank, *fact.words.values()):
        return Range.exactly(math.inf)
    return fact.words.get(key(text)) or fact.words.get(yes_or_no(text) or "")


def _converted(numbers: Floats, unit: Unit, to: Unit) -> Floats:
    return numbers if unit.size == to.size else (numbers * (unit.size / to.size)).round(PLACES)


def _plausible(fact: NumberFact, values: Floats) -> Mask:
    within = (values >= fact.plausible.low) & (values <= fact.plausible.high)
    return within | (values == 0) if fact.zero_is_plausible else within


def _range(fact: NumberFact, span: TextRange, low: float | None, high: float | None, unit: Unit) -> Range:
    low, high = (None if end is None else round(Quantity(end, unit).to(fact.unit), PLACES) for end in (low, high))
    if low and high and low < fact.plausible.low and high / 3 <= low * 1_000 <= high:
        low *= 1_000  # "14-15,000" writes its thousands once.
    if fact.classes and span.is_dashed and low != high:
        span = replace(span, open_low=True, open_high=True)
    return span.between(low, high)


def _only_plausible(text: str, ranges: dict[NumberFact, Range]) -> Reading:
    fits = {
        fact: each
        for fact, each in ranges.items()
        if (each.high >= fact.plausible.low and each.low <= fact.plausible.high)
        or (each.high == 0 and fact.zero_is_plausible)
    }
    if not fits:
        read = listed((each.words(fact.unit) for fact, each in ranges.items()), "or")
        usual = listed((fact.plausible.words(fact.unit) for fact in ranges), "or")
        label = next(iter(ranges)).label
        raise Unreadable(f"{read} is not plausible for {label} ({usual}).", "Correct it, or write its unit beside it.")
    if len(fits) > 1 and any(each.high for each in fits.values()):
        units = listed((fact.unit.symbol for fact in fits), "or")
        raise Unreadable(f'"{text}" may be in {units}.', "Put the unit in the header or the cell.")
    return Reading(dict(fits.items()), BY_SIZE if len(ranges) > len(fits) else "")
