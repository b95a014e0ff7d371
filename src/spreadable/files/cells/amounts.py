"""A number, or a range of them, with or without a unit."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from spreadable.facts.fact import NumberFact
from spreadable.files.cells.choices import yes_or_no
from spreadable.files.cells.measures import per_acre, unit_named
from spreadable.files.cells.numerals import Decimal, plain_numerals, read_numeral
from spreadable.files.cells.reading import Reading, Unreadable
from spreadable.files.cells.spans import OF_NUMBERS, Span
from spreadable.files.cells.words import key, listed, tidy
from spreadable.logic.columns import Floats, Mask
from spreadable.logic.ranges import Range
from spreadable.logic.units import INCHES, PERCENT, PLACES, Quantity, Unit

BY_SIZE = "No unit is given, so each number was read in the only unit that it fits. State the unit to be sure."

_NUMBER = re.compile(r"([-+]?(?:\d[\d.,/' ]*|\.)?\d(?:e[-+]?\d+)?)\.?( ?k\b)?[ -]?(.*)")
_FEET_AND_INCHES = re.compile(r"(\d{1,6}) ?(?:'|ft|feet) ?(\d\d?) ?(?:\"|in|inches)")
_ABOUT = re.compile(r"^(?:~|about|approx(?:imately|\.)?|around|est\.?) ?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def facts_in(unit: Unit, facts: Sequence[NumberFact]) -> list[tuple[NumberFact, Unit]]:
    """Those of the facts that the unit can measure, each with the unit as it is then meant."""
    for meant in (unit, per_acre(unit)):
        if found := [(fact, meant) for fact in facts if fact.unit.dimension == meant.dimension]:
            return found
    return []


@dataclass(frozen=True)
class AmountReader:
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
        """The facts that a cell may state, each with the unit that its number is then in."""
        if unit := unit or self.unit:
            return facts_in(unit, self.facts)
        return [(fact, fact.unit) for fact in self.facts if fact.unit.dimension.startswith(self.likely)]

    def read(self, text: str) -> Reading:
        if words := {fact: value for fact in self.facts if (value := _word(fact, text))}:
            return Reading(dict(words.items()))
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

    def read_plain(self, cells: pl.Series) -> dict[NumberFact, Floats]:
        """The bare numbers that fit one fact alone, for a whole column at once. NaN is left for `read`."""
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
        span = Span.of(_ABOUT.sub("", tidy(text)), OF_NUMBERS)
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


def _range(fact: NumberFact, span: Span, low: float | None, high: float | None, unit: Unit) -> Range:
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
