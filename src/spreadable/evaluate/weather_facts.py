"""Adds forecasts and station observations to the facts of passes. Observed rain is never used as a forecast."""

import datetime as dt
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from spreadable.evaluate.layering import FARM_FIELDS, FARM_FILE
from spreadable.facts.fact import ChoiceFact, Fact, NumberFact
from spreadable.facts.forecast import DAY, HOUR, SHELF_LIFE, WISCONSIN
from spreadable.facts.records import high_f, low_f, precipitation_in, snow_depth_in, snowfall_in
from spreadable.facts.row import Row, each_row
from spreadable.facts.weather import (
    frozen,
    rain_24h_in,
    rain_fell_in,
    runoff_forecast,
    saturated,
    snow_in,
    snowmelt_running,
    weather_after,
    weather_before,
)
from spreadable.facts.weather import weather as days_weather
from spreadable.facts.whole_farm import runoff_rain_in
from spreadable.facts.work import date
from spreadable.farm.snapshot import FarmSnapshot, KeptForecast
from spreadable.judging.known import Known, Settings, Value, column_of
from spreadable.judging.runs import ground_numbers
from spreadable.law.books import Law
from spreadable.law.presumptions import SUMMER
from spreadable.logic.columns import Choices, Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import INCHES, date_of

_OF_NO_DAY = (FARM_FILE, FARM_FIELDS)
_STATION = "the weather station"
_ELEMENTS = (precipitation_in, snowfall_in, snow_depth_in, low_f, high_f)
SNOWLESS_F = 40
"""Our own figure: no snow lies after a day whose low is this warm."""
_TRACE_IN = 0.01


class Weather(Struct, frozen=True):
    """What is forecast for each of some rows."""

    rain: Numbers
    """Inches of rain in the next 24 hours. Blank where the forecast does not apply."""
    frost: Mask
    """Whether frost may have come since the ground was last seen."""
    snow: Mask
    soaked: Mask
    """Whether an inch of rain may have fallen since the ground was last seen."""

    def take(self, rows: Ints) -> "Weather":
        return Weather(self.rain.take(rows), self.frost[rows], self.snow[rows], self.soaked[rows])

    def only_in(self, rows: Mask) -> "Weather":
        rain = self.rain.where(rows, rain_24h_in.blanks(len(rows)))
        return Weather(rain, self.frost & rows, self.snow & rows, self.soaked & rows)


def rain_figures(law: Law, farm: FarmSnapshot, settings: Settings) -> Floats:
    """Return, in order, every amount of forecast rain at which some answer may change."""
    of_law = (edge for each in law.diagrams.variables if each.term is rain_24h_in for edge in each.edges)
    own = [each for given in (farm.settings, settings) if isinstance(each := given.get(runoff_rain_in), Range)]
    columns = [Numbers.of(own), farm.fields.given(runoff_rain_in), farm.answers.given(runoff_rain_in)]
    figures = np.concatenate([np.round(list(of_law), 4), *(end for each in columns for end in (each.low, each.high))])
    return np.unique(figures[np.isfinite(figures)])


def with_weather(known: Known, weather: Weather, origin: str) -> Known:
    """Return `known` with `weather` applied. It can add possible frost or snow, but never rules them out."""
    rows = known.rows
    deeper = Numbers(np.nan_to_num(rows.given(snow_in).low), np.full(rows.size, np.inf))
    outdated = weather.rain.stated & known.came_from(runoff_forecast, *_OF_NO_DAY)
    return (
        known.replaced(rain_24h_in, weather.rain, origin, weather.rain.stated)
        .replaced(runoff_forecast, runoff_forecast.blanks(rows.size), origin, outdated)
        .replaced(frozen, _or_yes(frozen, rows), f"frost in {origin}", weather.frost)
        .replaced(saturated, _or_yes(saturated, rows), f"rain in {origin}", weather.soaked)
        .replaced(snow_in, deeper, f"snow in {origin}", weather.snow)
        .replaced(snowmelt_running, _or_yes(snowmelt_running, rows), f"snow in {origin}", weather.snow)
    )


def _or_yes(fact: ChoiceFact, rows: Rows) -> Choices:
    return Choices(rows[fact].bits | np.uint32(fact.bits("yes")))


def _unsaid(known: Known, fact: Fact[Any]) -> Mask:
    """Return the rows in which a fact is blank, or is only a standing value from the farm file or its fields."""
    return ~known.rows.stated(fact) | known.came_from(fact, *_OF_NO_DAY)


class _InForce(NamedTuple):
    origin: str
    rain: Range
    frost: bool
    snow: bool
    soaked: bool


def with_forecasts(known: Known, farm: FarmSnapshot, among: Mask | bool = True) -> Known:
    """Return `known` with the saved forecast in force at each pass in `among`. Facts stated for that day win."""
    if not farm.forecasts:
        return known
    forecasts, place = _in_force(known.rows, farm)
    open_ = {fact: _unsaid(known, fact) & among for fact in (rain_24h_in, frozen, snow_in, saturated)}
    for origin in dict.fromkeys(each.origin for each in forecasts if each):
        own = [each if each and each.origin == origin else None for each in forecasts]
        rain = Numbers.of([each.rain if each else None for each in own]).take(place)
        frost, snow, soaked = np.array(
            [(each.frost, each.snow, each.soaked) if each else (False,) * 3 for each in own]
        )[place].T
        telling = (rain.low > 0) | (rain.high < np.inf) | known.rows.stated(rain_24h_in)
        weather = Weather(
            rain.where(open_[rain_24h_in] & telling, rain_24h_in.blanks(len(place))),
            frost & open_[frozen],
            snow & open_[snow_in],
            soaked & open_[saturated],
        )
        known = with_weather(known, weather, origin)
    return known


def _in_force(rows: Rows, farm: FarmSnapshot) -> tuple[list[_InForce | None], Ints]:
    """Return the distinct forecasts in force, and each row's index among them. Index 0 is None, for no forecast."""
    dates, kept, fields = rows[date], farm.forecasts, ground_numbers(rows)
    first, last = kept[0].issued / DAY - 2, (kept[-1].issued + SHELF_LIFE) / DAY + 1
    near = np.flatnonzero((dates.low >= first) & (dates.high <= last))
    cases, case = np.unique(np.column_stack([fields, dates.low, dates.high])[near], axis=0, return_inverse=True)
    serving = cache(lambda field: tuple(each for each in kept if field in farm.served_by[each]))
    find = cache(_forecast_at)
    places: dict[_InForce | None, int] = defaultdict(lambda: len(places), {None: 0})
    found = [places[find(serving(int(field)), low, high)] for field, low, high in cases.tolist()]
    place = np.zeros(rows.size, np.int64)
    place[near] = np.array(found, np.int64)[case]
    return list(places), place


def _forecast_at(kept: Sequence[KeptForecast], earliest: float, latest: float) -> _InForce | None:
    """Return the range of weather forecast for any start from `earliest` to `latest`, or None if none is in force."""
    starts, issued = _starts(earliest, latest), [each.issued for each in kept]
    in_force: dict[KeptForecast, list[float]] = defaultdict(list)
    for start in starts.tolist():
        if (place := bisect_right(issued, start)) and start - issued[place - 1] <= SHELF_LIFE:
            in_force[kept[place - 1]].append(start)
    if not in_force:
        return None
    rains = [each.forecast.rain_24h_in(np.array(times)) for each, times in in_force.items()]
    rain = Range(min(each.low.min().item() for each in rains), max(each.high.max().item() for each in rains))
    return _InForce(
        " and ".join(f"{each.forecast}, kept from {each.source}" for each in in_force),
        rain if sum(map(len, in_force.values())) == len(starts) else Range(),
        any(each.forecast.first_frost() <= times[-1] for each, times in in_force.items()),
        any(each.forecast.first_snow() <= times[-1] for each, times in in_force.items()),
        any(each.forecast.soaked(each.issued, np.array(times[-1:]))[0] for each, times in in_force.items()),
    )


def _starts(earliest: float, latest: float) -> Floats:
    """Return timestamps for both ends and each whole hour between. A date with no time lasts until its last minute."""
    last = latest * DAY + (DAY - 60) * latest.is_integer()
    start, end = min(_timestamps(earliest * DAY)), max(_timestamps(last))
    return np.unique([start, *np.arange(start // HOUR + 1, end // HOUR + 1) * HOUR, end])


def _timestamps(clock: float) -> list[float]:
    """Return two timestamps for a local time in seconds since 1970. They differ only when the clocks change."""
    time = dt.datetime(1970, 1, 1, tzinfo=WISCONSIN) + dt.timedelta(seconds=round(clock))
    return [time.replace(fold=fold).timestamp() for fold in (0, 1)]


class Observed(Struct, frozen=True):
    """One day's observed weather. If several stations or files report a value, its range covers them all."""

    values: dict[NumberFact, Range]
    """With `snow_in`, all the snow that may have lain at some hour of the day."""

    def __str__(self) -> str:
        readable = {fact: value for fact, value in self.values.items() if value != fact.anything}
        rain, fall, depth, low, high = map(readable.get, _ELEMENTS)
        parts = (
            rain and (f"{rain.words(INCHES)} of precipitation" if rain.high else "no precipitation"),
            fall and fall.high and f"{fall.words(INCHES)} of new snow",
            depth and (f"{depth.words(INCHES)} of snow on the ground" if depth.high else "no snow on the ground"),
            low and high and f"{low.low:g} to {high.high:g} °F",
        )
        return ", ".join(str(each) for each in parts if each)


@lru_cache(maxsize=4)
def days_of(table: Rows) -> dict[int, Observed]:
    """Return each day's observations, by the day's number. A day that was not observed is empty."""
    days: dict[int, Observed] = defaultdict(lambda: Observed({}))
    for row in each_row(table):
        if (when := row.range(date)) and when.high - when.low < 1:
            values = days[math.floor(when.low)].values
            own = {fact: row.range(fact) for fact in _ELEMENTS} | {snow_in: _snow_lying(row, date_of(when.low))}
            for fact, value in own.items():
                if value:
                    other = values.get(fact, value)
                    values[fact] = Range(min(value.low, other.low), max(value.high, other.high))
    return days


def _snow_lying(row: Row, day: dt.date) -> Range | None:
    """Return the snow that may have lain during a day, or None if the row says nothing of it.

    Depth is read in the morning, so the day's new snow may have come before the manure or after it. Where the
    snowfall is blank, any may have fallen unless the day was dry or warm. A trace may be none on the field.
    """
    depth, fall, wet, low = map(row.range, (snow_depth_in, snowfall_in, precipitation_in, low_f))
    is_summer = SUMMER[0].value <= 100 * day.month + day.day <= SUMMER[1].value
    if not fall and (is_summer or (wet and not wet.high) or (low and low.low >= SNOWLESS_F)):
        fall = Range.exactly(0)
    if depth:
        return Range(depth.low if depth.high >= _TRACE_IN else 0, depth.high + (fall or Range()).high)
    return Range() if (fall.high if fall else wet and low) else None


def with_observations(known: Known, farm: FarmSnapshot) -> Known:
    """Return `known` with the weather station's observations. Facts stated for that day win."""
    if not farm.tables["weather"].size:
        return known
    days, dates = days_of(farm.tables["weather"]), known.rows[date]
    whole = np.floor(dates.low)
    numbers, place = np.unique(np.where(whole == np.floor(dates.high), whole, -1), return_inverse=True)
    found = [_observed_facts(*(days[int(number) + step] for step in (-1, 0, 1))) for number in numbers.tolist()]
    for fact in dict.fromkeys(fact for each in found for fact in each):
        column = column_of(fact, [each.get(fact) for each in found]).take(place)
        known = known.replaced(fact, column, _STATION, column.stated & _unsaid(known, fact))
    return known


def _observed_facts(before: Observed, day: Observed, after: Observed) -> dict[Fact[Any], Value]:
    facts: dict[Fact[Any], Value] = {weather_before: str(before), days_weather: str(day), weather_after: str(after)}
    if snow := day.values.get(snow_in):
        facts[snow_in] = snow
    if precipitation_in in day.values or precipitation_in in after.values:
        first, second = (each.values.get(precipitation_in, Range()) for each in (day, after))
        facts[rain_fell_in] = Range(round(first.low + second.low, 2), round(first.high + second.high, 2))
    return facts
