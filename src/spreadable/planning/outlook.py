"""Each field's forecast, from a saved reply or from the Weather Service, and the weather of each start hour."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from spreadable.checking.forecasts import Weather
from spreadable.checking.options import SETTING
from spreadable.errors import InputError, Problem
from spreadable.facts.forecast import HOUR, Forecast, local
from spreadable.facts.weather import frozen, rain_24h_in, snow_in
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.logic.columns import Numbers
from spreadable.logic.ranges import Range
from spreadable.planning.calendar import HOURS, Calendar
from spreadable.planning.job import Job

SERVICE = "the National Weather Service"
FAR_MILES = 10
_EARTH_MILES = 3_959

Point = tuple[float, float]
"""Latitude and longitude."""


@dataclass(frozen=True, eq=False)
class Outlook:
    """The week's weather, for the fields that share a reply or have none."""

    reply: ForecastReply | None
    rain: Numbers
    """For each start hour."""
    frost: float = math.inf
    """The moment from which frost leaves the ground's state unknown."""
    snow: float = math.inf

    @classmethod
    def of(cls, reply: ForecastReply | None, calendar: Calendar, job: Job) -> "Outlook":
        """Ground seen today is not frozen by today's frost, but it is covered by the next snow."""
        said = job.stated.get(rain_24h_in)
        rain = Numbers.constant(said if isinstance(said, Range) else Range(), HOURS)
        if not reply:
            return cls(reply, rain)
        forecast = reply.forecast
        if said is None and not forecast.is_stale(calendar.now):
            rain = forecast.rain_24h_in(calendar.starts)
        frost = forecast.first_frost(calendar.midnight if job.says(frozen) else -math.inf)
        return cls(reply, rain, frost, forecast.first_snow(calendar.now + 1 if job.says(snow_in) else -math.inf))


def hourly(outlooks: Sequence[Outlook], calendar: Calendar) -> Weather:
    """A row for each hour of each outlook in turn."""
    return Weather(
        Numbers(*np.concatenate([(each.rain.low, each.rain.high) for each in outlooks], axis=1)),
        np.concatenate([calendar.starts >= each.frost for each in outlooks]),
        np.concatenate([calendar.starts >= each.snow for each in outlooks]),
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
            "Import the boundaries, or give a saved reply with --forecast FILE."
        )
    bodies = grid_forecasts(list(points.values()), services)
    replies = {body: ForecastReply(body, SERVICE) for body in bodies}
    return {place: replies[body] for place, body in zip(points, bodies, strict=True)}


def misgivings(
    replies: Mapping[int, ForecastReply], points: Mapping[int, Point], now: float, job: Job
) -> Iterator[Problem]:
    """Reasons to doubt that the replies are the forecast for these fields and this week."""
    if rain_24h_in in job.stated:
        yield Problem(f"{SETTING} rain_24h_in overrides the forecast, for every hour.", "Leave it out to use that.")
    if lacking := len(job.fields) - len(replies):
        message = f"With no boundary there is no forecast, so the rain is unknown for {lacking:,} of the fields."
        yield Problem(message, "Import their boundaries, or give a saved reply with --forecast FILE.")
    served: dict[ForecastReply, list[Point]] = defaultdict(list)
    for place, reply in replies.items():
        served[reply] += [points[place]] if place in points else []
    for reply, places in served.items():
        yield from _misgivings(reply.forecast, places, now, saved=reply.source != SERVICE)


def _misgivings(forecast: Forecast, places: Sequence[Point], now: float, *, saved: bool) -> Iterator[Problem]:
    it = f"The forecast for {forecast.cell}"
    if forecast.is_stale(now):
        replay = (
            f"Save a new one; or, to see the week as it looked then, add --now {local(forecast.issued):%Y-%m-%dT%H:%M}"
        )
        message = f"{it} is stale, at {(now - forecast.issued) / HOUR:,.0f} hours old, so the rain is unknown."
        yield Problem(message, replay if saved else "Try again later.")
    elif forecast.issued > now + HOUR:
        yield Problem(
            f"{it} was issued after the week's start, and is used all the same.", "Check --now and the clock."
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
    north, other, east = map(math.radians, (a[0], b[0], a[1] - b[1]))
    cosine = math.sin(north) * math.sin(other) + math.cos(north) * math.cos(other) * math.cos(east)
    return _EARTH_MILES * math.acos(max(-1, min(cosine, 1)))
