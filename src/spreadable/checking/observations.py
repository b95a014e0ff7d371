"""A station's daily observations as facts of applications. What fell is never taken for what was forecast."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadable.checking.forecasts import unsaid
from spreadable.checking.plain import each_row
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.records import high_f, low_f, precipitation_in, snow_depth_in, snowfall_in
from spreadable.facts.weather import rain_fell_in, snow_in, weather, weather_after, weather_before
from spreadable.facts.work import date
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known, Value, column_of
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import INCHES

_ORIGIN = "the weather station"
_ELEMENTS = (precipitation_in, snowfall_in, snow_depth_in, low_f, high_f)


@dataclass(frozen=True)
class Day:
    """Where two stations or files speak of one day, each value spans them both."""

    values: dict[NumberFact, Range]

    def __str__(self) -> str:
        rain, fall, depth, low, high = map(self.values.get, _ELEMENTS)
        parts = (
            rain and (f"{rain.words(INCHES)} of precipitation" if rain.high else "no precipitation"),
            fall and fall.high and f"{fall.words(INCHES)} of new snow",
            depth and (f"{depth.words(INCHES)} of snow on the ground" if depth.high else "no snow on the ground"),
            low and high and f"{low.low:g} to {high.high:g} °F",
        )
        return ", ".join(str(each) for each in parts if each)


def days_of(table: Rows) -> dict[int, Day]:
    """By the day's number. A day that was not observed is empty."""
    days: dict[int, Day] = defaultdict(lambda: Day({}))
    for row in each_row(table):
        if (when := row.range(date)) and when.high - when.low < 1:
            values = days[math.floor(when.low)].values
            for fact in _ELEMENTS:
                if (value := row.range(fact)) and math.isfinite(value.high):
                    other = values.get(fact, value)
                    values[fact] = Range(min(value.low, other.low), max(value.high, other.high))
    return days


def with_observations(known: Known, farm: FarmSnapshot) -> Known:
    """What is stated of the day itself wins."""
    if not farm.tables["weather"].size:
        return known
    days, dates = days_of(farm.tables["weather"]), known.rows[date]
    whole = np.floor(dates.low)
    numbers, place = np.unique(np.where(whole == np.floor(dates.high), whole, -1), return_inverse=True)
    found = [_facts(*(days[int(number) + step] for step in (-1, 0, 1))) for number in numbers.tolist()]
    for fact in dict.fromkeys(fact for each in found for fact in each):
        column = column_of(fact, [each.get(fact) for each in found]).take(place)
        known = known.replaced(fact, column, _ORIGIN, column.stated & unsaid(known, fact, farm))
    return known


def _facts(before: Day, day: Day, after: Day) -> dict[Fact[Any], Value]:
    """Depth is read in the morning, so the day's new snow may have come before the manure or after it."""
    facts: dict[Fact[Any], Value] = {weather_before: str(before), weather: str(day), weather_after: str(after)}
    if depth := day.values.get(snow_depth_in):
        facts[snow_in] = Range(depth.low, depth.high + day.values.get(snowfall_in, Range.exactly(0)).high)
    if precipitation_in in day.values or precipitation_in in after.values:
        first, second = (each.values.get(precipitation_in, Range()) for each in (day, after))
        facts[rain_fell_in] = Range(round(first.low + second.low, 2), round(first.high + second.high, 2))
    return facts
