"""The start hours of the coming week, each field's forecast, and the weather that it gives for each hour."""

import datetime as dt
import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely
from msgspec import Struct

from spreadable.actions import GiveOption, Import
from spreadable.errors import InputError, Problem
from spreadable.evaluate.layering import SETTINGS, for_every_row
from spreadable.evaluate.weather_facts import Weather
from spreadable.facts.forecast import DAY, HOUR, SOAKING_IN, WISCONSIN, Forecast, local
from spreadable.facts.weather import frozen, rain_24h_in, snow_in
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.judging.known import Settings
from spreadable.logic.columns import Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range

SERVICE = "the National Weather Service"
HOURS = 7 * 24
FAR_MILES = 10
_METRES_IN_A_MILE = 1_609.344
_NO_BOUNDARY = (GiveOption("forecast", "FILE"), Import("fields"))

Point = tuple[float, float]
"""Latitude and longitude."""


class WeekClock(Struct, frozen=True, dict=True):
    now: float

    @classmethod
    def starting(cls, now: str | None) -> "WeekClock":
        """From a time in ISO 8601, which is local unless it has an offset; or else from the present."""
        if now is None:
            return cls(time.time())
        try:
            given = dt.datetime.fromisoformat(now.strip().upper())
        except ValueError:
            given = None
        if not given or not 2000 <= given.year < 3000:
            raise InputError(f'"{now}" is not a time. Write it as 2026-10-14T06:00, or with Z after it for UTC.')
        return cls(given.replace(tzinfo=given.tzinfo or WISCONSIN).timestamp())

    @cached_property
    def starts(self) -> Floats:
        return (math.ceil(self.now / HOUR) + np.arange(HOURS, dtype=float)) * HOUR

    @cached_property
    def times(self) -> list[dt.datetime]:
        """Each start on the local clock, and then the end of the last hour."""
        return [local(each) for each in (*self.starts.tolist(), self.starts[-1] + HOUR)]

    @cached_property
    def days(self) -> dict[dt.date, range]:
        """The hours of each day. A whole day has 23 or 25 when the clocks change."""
        dates = [each.date() for each in self.times[:HOURS]]
        return {day: range(dates.index(day), dates.index(day) + dates.count(day)) for day in dict.fromkeys(dates)}

    @cached_property
    def day_of(self) -> Ints:
        """Each hour's place among the days."""
        return np.repeat(np.arange(len(self.days)), [len(hours) for hours in self.days.values()])

    @property
    def midnight(self) -> float:
        """The end of today."""
        return dt.datetime.combine(local(self.now).date() + dt.timedelta(days=1), dt.time(), WISCONSIN).timestamp()


class Outlook(Struct, frozen=True, eq=False):
    """The week's weather, for the fields that share a reply or have none."""

    reply: ForecastReply | None
    rain: Numbers
    """For each start hour, the inches of rain in the next 24 hours."""
    ahead: Numbers
    """For each start hour, the inches of rain in the next two days."""
    soaked: Mask
    """The start hours by which an inch of rain may have come."""
    frost: float = math.inf
    """The moment from which frost leaves the ground's state unknown."""
    snow: float = math.inf

    @classmethod
    def of(cls, reply: ForecastReply | None, calendar: WeekClock, settings: Settings) -> "Outlook":
        """Build the outlook from `reply`. If `settings` states the ground, only later frost and snow count.

        Later means after midnight for frost, and after now for snow.
        """
        said, seen = settings.get(rain_24h_in), for_every_row(settings, 1, SETTINGS).rows
        rain = Numbers.constant(said if isinstance(said, Range) else Range(), HOURS)
        days = np.ceil((calendar.starts - calendar.now) / DAY)
        ahead, soaked = rain + rain, (rain * Numbers.exactly(days)).high >= SOAKING_IN
        if not reply:
            return cls(reply, rain, ahead, soaked)
        forecast = reply.forecast
        if said is None and not forecast.is_stale(calendar.now):
            rain, ahead = (forecast.rain_in(calendar.starts, calendar.starts + DAY * each) for each in (1, 2))
            soaked = forecast.soaked(calendar.now, calendar.starts)
        frost = forecast.first_frost(calendar.midnight if seen.stated(frozen)[0] else -math.inf)
        snow = forecast.first_snow(calendar.now + 1 if seen.stated(snow_in)[0] else -math.inf)
        return cls(reply, rain, ahead, soaked, frost, snow)


def hourly(outlooks: Sequence[Outlook], calendar: WeekClock) -> Weather:
    """Return `Weather` with a row for each hour of each outlook in turn."""
    return Weather(
        Numbers(*np.concatenate([(each.rain.low, each.rain.high) for each in outlooks], axis=1)),
        np.concatenate([calendar.starts >= each.frost for each in outlooks]),
        np.concatenate([calendar.starts >= each.snow for each in outlooks]),
        np.concatenate([each.soaked for each in outlooks]),
    )


def points_of(farm: FarmSnapshot, fields: Sequence[int]) -> dict[int, Point]:
    """A point in each of these fields that has a boundary."""
    mapped = [place for place in fields if place < len(farm.site.fields)]
    if not mapped:
        return {}
    from spreadable.files.maps.projections import DEGREES, STATE, moved  # Loads PROJ.

    inside = moved(shapely.point_on_surface(farm.site.fields.shapes[mapped]), STATE, DEGREES)
    return {place: (y, x) for place, (x, y) in zip(mapped, shapely.get_coordinates(inside).tolist(), strict=True)}


def fetched(points: Mapping[int, Point], services: Path | None) -> dict[int, ForecastReply]:
    from spreadable.services.nws import grid_forecasts

    if not points:
        raise InputError(
            "A forecast is fetched for a field's boundary, and there is none. "
            "Import the boundaries, or give a saved reply.",
            *_NO_BOUNDARY,
        )
    bodies = grid_forecasts(list(points.values()), services)
    replies = {body: ForecastReply(body, SERVICE) for body in bodies}
    return {place: replies[body] for place, body in zip(points, bodies, strict=True)}


def forecast_warnings(
    replies: Mapping[int, ForecastReply], points: Mapping[int, Point], now: float, settings: Settings, fields: int
) -> Iterator[Problem]:
    """Yield warnings that the forecasts may not fit the fields or the week. `fields` is how many there are."""
    if rain_24h_in in settings:
        yield Problem("The rain that you set overrides the forecast, for every hour.", "Leave it out to use that.")
    if lacking := fields - len(replies):
        message = f"With no boundary there is no forecast, so the rain is unknown for {lacking:,} of the fields."
        yield Problem(message, "Import their boundaries, or give a saved reply.", actions=_NO_BOUNDARY)
    served: dict[ForecastReply, list[Point]] = defaultdict(list)
    for place, reply in replies.items():
        served[reply] += [points[place]] if place in points else []
    for reply, places in served.items():
        yield from _warnings_of(reply.forecast, places, now, saved=reply.source != SERVICE)


def _warnings_of(forecast: Forecast, places: Sequence[Point], now: float, *, saved: bool) -> Iterator[Problem]:
    it = f"The forecast for {forecast.cell}"
    if forecast.is_stale(now):
        then = GiveOption("now", f"{local(forecast.issued):%Y-%m-%dT%H:%M}")
        message = f"{it} is stale, at {(now - forecast.issued) / HOUR:,.0f} hours old, so the rain is unknown."
        cure = "Save a new one, or start the week when it was issued." if saved else "Try again later."
        yield Problem(message, cure, actions=(then,) * saved)
    elif forecast.issued > now + HOUR:
        yield Problem(
            f"{it} was issued after the week's start, and is used all the same.",
            "Check the week's start and the clock.",
        )
    centre = forecast.centre
    if centre and (miles := max((_miles(centre, place) for place in places), default=0)) > FAR_MILES:
        yield Problem(f"{it} is for a place up to {miles:,.0f} miles from the fields.", "Use the farm's own forecast.")
    layers = {"temperatures": forecast.air_c, "snowfall": forecast.snow_mm}
    if lacks := " or ".join(name for name, series in layers.items() if not len(series.value)):
        yield Problem(
            f"{it} has no {lacks}, so it may fail to warn of frost or snow.", "Look at the ground on the day."
        )


def _miles(a: Point, b: Point) -> float:
    from pyproj import Geod  # Loads PROJ.

    return Geod(ellps="WGS84").line_length([a[1], b[1]], [a[0], b[0]]) / _METRES_IN_A_MILE
