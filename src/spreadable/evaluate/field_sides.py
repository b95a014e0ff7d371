"""Names the side of a field ("north", "south-east") on which some of a job's zones lie."""

from collections.abc import Collection
from functools import cached_property, reduce
from operator import and_

import numpy as np

from spreadable.judging.applications import Applications
from spreadable.judging.runs import zone_number
from spreadable.land.site import Zones
from spreadable.logic.columns import Ints

_REACH = 0.6
"""A zone is on a side if it all lies within this fraction of the field's width from that side."""


class FieldSides:
    def __init__(self, jobs: Applications, zones: Zones, *, done: bool) -> None:
        """With `done` (past jobs) no side is named: nobody will drive there, and outlines are slow to compute."""
        self._jobs, self._zones, self._done = jobs, zones, done

    def of(self, place: int, rows: Collection[int]) -> str:
        """Return "north" or "south-east" for some `rows` of a job; or nothing, if they are not all on one side."""
        if self._done or not 0 < len(rows) < self._jobs.runs.lengths.item(place):
            return ""
        shared = reduce(and_, map(self._sides.item, rows))
        return "-".join(filter(None, (("", "south", "north", "")[shared >> 2], ("", "west", "east", "")[shared & 3])))

    @cached_property
    def _sides(self) -> Ints:
        """For each row, a bit for each side that its zone is on: from the lowest, west, east, south and north."""
        import shapely  # Slow to import, and a plain log does without.

        runs, numbers = self._jobs.runs, self._jobs.page.rows.given(zone_number).low
        bounds, mapped = np.full((len(numbers), 4), np.nan), ~np.isnan(numbers)
        bounds[mapped] = shapely.bounds(self._zones.shapes[numbers[mapped].astype(np.int64)])
        start, end = bounds[:, :2], bounds[:, 2:]
        low, high = runs.reduce(np.minimum, start)[runs.owner], runs.reduce(np.maximum, end)[runs.owner]
        reach = _REACH * (high - low)
        return np.asarray((end <= low + reach) @ [1, 4] + (start >= high - reach) @ [2, 8])
