"""The side of its field on which some of a job's zones lie, as a driver would say it."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from spreadable.judging.applications import Applications
from spreadable.judging.runs import zone_number
from spreadable.land.site import Zones
from spreadable.logic.columns import Floats

_REACH = 0.6
"""Ground is on one side if none of it is further across the field than this."""


class FieldSides:
    def __init__(self, jobs: Applications, zones: Zones, *, done: bool) -> None:
        """Of jobs that are `done` no side is said: nobody will drive there, and outlines are slow to draw."""
        self._jobs, self._zones, self._done = jobs, zones, done

    def of(self, place: int, rows: Collection[int]) -> str:
        """Return "north" or "south-east" for some `rows` of a job; or nothing, if they are not all on one side."""
        first, length = self._jobs.runs.first.item(place), self._jobs.runs.lengths.item(place)
        if self._done or not 0 < len(rows) < length:
            return ""
        field, part = self._bounds[first : first + length], self._bounds[list(rows)]
        low, high = field[:, :2].min(axis=0), field[:, 2:].max(axis=0)
        reach = _REACH * (high - low)
        west, south = part[:, 2:].max(axis=0) <= low + reach
        east, north = part[:, :2].min(axis=0) >= high - reach
        sides = {"north": north > south, "south": south > north, "east": east > west, "west": west > east}
        return "-".join(name for name, holds in sides.items() if holds)

    @cached_property
    def _bounds(self) -> Floats:
        """The west, south, east and north of each row's zone. NaN for a row that is none."""
        import shapely  # Slow to import, and a plain log does without.

        numbers = self._jobs.page.rows.given(zone_number).low
        bounds, mapped = np.full((len(numbers), 4), np.nan), ~np.isnan(numbers)
        bounds[mapped] = shapely.bounds(self._zones.shapes[numbers[mapped].astype(np.int64)])
        return bounds
