"""Forecasts as facts of applications: the rain to come, and the doubt that frost and snow cast on the ground."""

import datetime as dt
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from spreadable.facts.fact import ChoiceFact, Fact
from spreadable.facts.forecast import DAY, HOUR, SHELF_LIFE, WISCONSIN
from spreadable.facts.soil import field
from spreadable.facts.weather import frozen, rain_24h_in, runoff_forecast, snow_in, snowmelt_running
from spreadable.facts.work import date
from spreadable.farm.snapshot import FarmSnapshot, KeptForecast
from spreadable.judging.known import Known
from spreadable.logic.columns import Choices, Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows


@dataclass(frozen=True)
class Weather:
    """What is forecast for each of some rows."""

    rain: Numbers
    """Blank where the forecast has no say."""
    frost: Mask
    """Whether frost may have come since the ground was last seen."""
    snow: Mask

    def take(self, rows: Ints) -> "Weather":
        return Weather(self.rain.take(rows), self.frost[rows], self.snow[rows])


def with_weather(known: Known, weather: Weather, origin: str, farm: FarmSnapshot) -> Known:
    """Frost and snow only add to what the ground may be, so ground known to be frozen or white stays so."""
    rows = known.rows
    deeper = Numbers(np.nan_to_num(rows.given(snow_in).low), np.full(rows.size, np.inf))
    outdated = weather.rain.stated & _standing(known, runoff_forecast, farm)
    return (
        known.replaced(rain_24h_in, weather.rain, origin, weather.rain.stated)
        .replaced(runoff_forecast, runoff_forecast.blanks(rows.size), origin, outdated)
        .replaced(frozen, _or_yes(frozen, rows), f"frost in {origin}", weather.frost)
        .replaced(snow_in, deeper, f"snow in {origin}", weather.snow)
        .replaced(snowmelt_running, _or_yes(snowmelt_running, rows), f"snow in {origin}", weather.snow)
    )


def _or_yes(fact: ChoiceFact, rows: Rows) -> Choices:
    return Choices(rows[fact].bits | np.uint32(fact.bits("yes")))


def _standing(known: Known, fact: Fact[Any], farm: FarmSnapshot) -> Mask:
    """The rows that have a fact from the farm file or its fields, which speak of no day in particular."""
    sources = known.sources(fact, np.arange(known.rows.size))
    return np.array([each.endswith(("the farm file", farm.file)) for each in sources.labels])[sources.codes]


def unsaid(known: Known, fact: Fact[Any], farm: FarmSnapshot) -> Mask:
    """The rows in which nothing is stated of the day itself."""
    return ~known.rows.stated(fact) | _standing(known, fact, farm)


class _Finding(NamedTuple):
    origin: str
    rain: Range
    frost: bool
    snow: bool


def with_forecasts(known: Known, farm: FarmSnapshot) -> Known:
    """With the kept forecast that was in force at each application. What is stated of the day itself wins."""
    if not farm.forecasts:
        return known
    findings, place = _findings(known.rows, farm.forecasts)
    open_ = {fact: unsaid(known, fact, farm) for fact in (rain_24h_in, frozen, snow_in)}
    for origin in dict.fromkeys(each.origin for each in findings if each):
        own = [each if each and each.origin == origin else None for each in findings]
        rain = Numbers.of([each.rain if each else None for each in own]).take(place)
        frost, snow = np.array([(each.frost, each.snow) if each else (False, False) for each in own])[place].T
        telling = (rain.low > 0) | (rain.high < np.inf) | known.rows.stated(rain_24h_in)
        weather = Weather(
            rain.where(open_[rain_24h_in] & telling, rain_24h_in.blanks(len(place))),
            frost & open_[frozen],
            snow & open_[snow_in],
        )
        known = with_weather(known, weather, origin, farm)
    return known


def _findings(rows: Rows, kept: Sequence[KeptForecast]) -> tuple[list[_Finding | None], Ints]:
    """The distinct findings, and each row's place among them. Fields that share their forecasts share the work."""
    dates, names = rows[date], rows[field]
    first, last = kept[0].issued / DAY - 2, (kept[-1].issued + SHELF_LIFE) / DAY + 1
    near = np.flatnonzero((dates.low >= first) & (dates.high <= last))
    cases, case = np.unique(np.column_stack([names.codes, dates.low, dates.high])[near], axis=0, return_inverse=True)
    serving = cache(lambda name: tuple(each for each in kept if each.served(name)))
    find = cache(_finding)
    places: dict[_Finding | None, int] = defaultdict(lambda: len(places), {None: 0})
    found = [places[find(serving(names.labels[int(code)]), low, high)] for code, low, high in cases.tolist()]
    place = np.zeros(rows.size, np.int64)
    place[near] = np.array(found, np.int64)[case]
    return list(places), place


def _finding(kept: Sequence[KeptForecast], earliest: float, latest: float) -> _Finding | None:
    """All that the forecasts in force allow, over every hour at which an application may have started."""
    starts, issued = _starts(earliest, latest), [each.issued for each in kept]
    in_force: dict[KeptForecast, list[float]] = defaultdict(list)
    for start in starts.tolist():
        if (place := bisect_right(issued, start)) and start - issued[place - 1] <= SHELF_LIFE:
            in_force[kept[place - 1]].append(start)
    if not in_force:
        return None
    rains = [each.forecast.rain_24h_in(np.array(times)) for each, times in in_force.items()]
    rain = Range(min(each.low.min().item() for each in rains), max(each.high.max().item() for each in rains))
    return _Finding(
        " and ".join(f"{each.forecast}, kept from {each.source}" for each in in_force),
        rain if sum(map(len, in_force.values())) == len(starts) else Range(),
        any(each.forecast.first_frost() <= times[-1] for each, times in in_force.items()),
        any(each.forecast.first_snow() <= times[-1] for each, times in in_force.items()),
    )


def _starts(earliest: float, latest: float) -> Floats:
    """The two ends, and every whole hour between. A date with no time lasts until its last minute."""
    last = latest * DAY + (DAY - 60) * latest.is_integer()
    start, end = min(_moments(earliest * DAY)), max(_moments(last))
    return np.unique([start, *np.arange(start // HOUR + 1, end // HOUR + 1) * HOUR, end])


def _moments(clock: float) -> list[float]:
    """A reading of the local clock, in seconds since 1970, stands for two moments when the clocks go back."""
    time = dt.datetime(1970, 1, 1, tzinfo=WISCONSIN) + dt.timedelta(seconds=round(clock))
    return [time.replace(fold=fold).timestamp() for fold in (0, 1)]
