"""A forecast for one place, and what it says of the facts of a day. A moment is a count of seconds since 1970, UTC."""

import datetime as dt
import math
from zoneinfo import ZoneInfo

import numpy as np
from msgspec import Struct

from spreadable.logic.columns import Floats, Mask, Numbers

WISCONSIN = ZoneInfo("America/Chicago")
HOUR = 3_600
DAY = 24 * HOUR
AHEAD = 24 * HOUR
"""The period of `rain_24h_in`."""
SHELF_LIFE = 36 * HOUR
"""An older forecast is stale. It is long enough that a look at the forecast each day leaves no gap."""
MM_IN_AN_INCH = 25.4
SOAKING_IN = 1
"""After so much rain, what was seen of the ground no longer holds. The figure is ours, and is not law."""


class Series(Struct, frozen=True):
    """Blocks of time that do not overlap, each with a value. Time that no block covers is unknown."""

    start: Floats
    end: Floats
    value: Floats

    def total(self, start: Floats, end: Floats) -> Numbers:
        """Return the amount in each period, as a range: a block across either end may fall inside or outside."""
        shared = np.minimum(self.end, end[:, None]) - np.maximum(self.start, start[:, None])
        inside, touched = shared == self.end - self.start, shared > 0
        covered = (shared * touched).sum(axis=1) >= end - start
        return Numbers(inside @ self.value, np.where(covered, touched @ self.value, np.inf))

    def onset(self, among: Mask, after: float) -> float:
        """Return the first moment, from `after` on, in any block that `among` marks. Infinite if there is none."""
        return max(float(self.start[among & (self.end > after)].min(initial=math.inf)), after)


class Forecast(Struct, frozen=True):
    cell: str
    """The Weather Service's name for the place, such as "GRB 78,31"."""
    centre: tuple[float, float] | None
    """Latitude and longitude."""
    issued: float
    rain_mm: Series
    snow_mm: Series
    air_c: Series

    def __str__(self) -> str:
        return f"the forecast for {self.cell} issued {local(self.issued):%Y-%m-%d %H:%M}"

    def is_stale(self, at: float) -> bool:
        return at - self.issued > SHELF_LIFE

    def rain_24h_in(self, starts: Floats) -> Numbers:
        """Return the inches of rain in the 24 hours from each start, rounded: an inch arrives as 25.400001 mm."""
        return self.rain_in(starts, starts + AHEAD)

    def rain_in(self, starts: Floats, ends: Floats) -> Numbers:
        mm = self.rain_mm.total(starts, ends)
        return Numbers((mm.low / MM_IN_AN_INCH).round(4), (mm.high / MM_IN_AN_INCH).round(4))

    def soaked(self, since: float, starts: Floats) -> Mask:
        """Return which of `starts` may follow `SOAKING_IN` inches of rain, counted from the moment `since`."""
        first = max(since, self.rain_mm.start.min(initial=math.inf))
        return (starts > first) & (self.rain_in(np.minimum(first, starts), starts).high >= SOAKING_IN)

    def first_frost(self, after: float = -math.inf) -> float:
        return self.air_c.onset(self.air_c.value <= 0, after)

    def first_snow(self, after: float = -math.inf) -> float:
        return self.snow_mm.onset(self.snow_mm.value > 0, after)


def local(moment: float) -> dt.datetime:
    return dt.datetime.fromtimestamp(moment, WISCONSIN)


def today() -> dt.date:
    """Return the date in Wisconsin."""
    return dt.datetime.now(WISCONSIN).date()
