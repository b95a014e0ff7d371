"""Groups a timeline's passes into lanes of shared ground, with each pass's window of earlier ones that count."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from msgspec import Struct

from spreadable.facts.work import part
from spreadable.judging.overlap import Ground, Windows
from spreadable.judging.runs import job_number, spread_out
from spreadable.judging.timeline import Timeline, run_numbers, stable_order
from spreadable.law.running_totals import NEW_WINTER, WEEK, Period
from spreadable.logic.columns import Ints, Mask, Numbers
from spreadable.logic.derived import calendar
from spreadable.logic.terms import Number

_AT_ONCE = 32_768
"""How many rows are added up at once. NumPy is quicker on arrays that the processor's cache can hold."""


class Lanes(Struct, frozen=True):
    """Applications in order within lanes, a lane being ground that they share. One row may stand in several."""

    place: Ints
    """Each one's place in its `Stretch`."""
    windows: Windows

    def around(self, counted: Mask) -> "Lanes":
        """Return only the passes that are `counted` in a window or have such a one in theirs; or all, if most do."""
        kept = counted[self.place]
        first, last = self.windows.span(kept)
        kept[:-1] &= self.windows.start[1:] < np.arange(1, len(kept))
        kept |= last > first
        is_most = 2 * np.count_nonzero(kept) >= len(kept)
        return self if is_most else Lanes(self.place[kept], self.windows.only(kept))


class Stretch:
    """Some whole fields: a `span` of a timeline's order, and the `rows` in it."""

    def __init__(self, timeline: Timeline, span: slice = slice(None)) -> None:
        self.timeline, self.span, self.rows = timeline, span, timeline.order[span]
        self._amounts: dict[Number, Numbers] = {}
        """A dict, since a cached method would make a reference cycle and keep the stretch in memory."""
        self._lanes: dict[Period, Lanes] = {}

    def apart(self) -> Iterator["Stretch"]:
        """Yield the timeline in short stretches, or whole if it has hauling jobs, which span zones."""
        if len(self.rows) <= _AT_ONCE or job_number in self.timeline.rows.columns:
            yield self
            return
        field_of = self.timeline.field.item
        starts = {bisect_left(self.rows, field_of(row), key=field_of) for row in self.rows[::_AT_ONCE]}
        for start, end in pairwise([*sorted(starts), len(self.rows)]):
            yield Stretch(self.timeline, slice(start, end))

    def amounts(self, amount: Number) -> Numbers:
        if amount not in self._amounts:
            self._amounts[amount] = self.timeline.rows[amount].take(self.rows)
        return self._amounts[amount]

    @cached_property
    def ground(self) -> Ground:
        return self.timeline.ground.take(self.rows)

    def lanes(self, period: Period) -> Lanes:
        """The applications with a date and a field, in a lane for each named part."""
        if period not in self._lanes:
            self._lanes[period] = self._arrange(*self._by_part, period)
        return self._lanes[period]

    @cached_property
    def _days(self) -> Ints:
        return self.timeline.day[self.rows]

    @cached_property
    def _by_part(self) -> tuple[Ints, Ints]:
        """The index and the lane of each pass. One that names no part is in the lane of every part of its field."""
        line = self.timeline
        place = np.flatnonzero(~line.strays[self.rows])
        row = self.rows[place]
        if part not in line.rows.columns:
            return place, run_numbers(line.field[row])
        parts = line.parts.take(row)
        lane = line.field[row] * len(parts.labels) + parts.codes
        if len(named := np.unique(lane[parts.stated])):
            first = np.searchsorted(named, lane)
            last = np.where(parts.stated, first, np.searchsorted(named, lane + len(parts.labels)))
            copy, at = spread_out(first, np.maximum(last, first + 1))
            place, lane = place[copy], np.where((last > first)[copy], named[np.minimum(at, len(named) - 1)], lane[copy])
        order = stable_order(lane)
        return place[order], run_numbers(lane[order])

    def _arrange(self, place: Ints, lane: Ints, period: Period) -> Lanes:
        """Return the `Lanes` with windows for `period`. `place` must be in order of time within each `lane`."""
        if period is Period.CROP_YEAR:
            years = self.timeline.crop_year.take(self.rows[place])
            copy, stamp = spread_out(years.low.astype(np.int64), years.high.astype(np.int64) + 1)
            place, lane = place[copy], lane[copy]
        elif period is Period.WINTER:
            year, month_day = calendar(self._days[place])
            stamp = year.astype(np.int64) + (month_day >= NEW_WINTER)
        else:
            stamp = self._days[place]
        key = (lane << 32) + stamp
        if (key[1:] < key[:-1]).any():
            order = np.argsort(key, kind="stable")
            key, place = key[order], place[order]
        if period is Period.WEEK:
            return Lanes(place, Windows(np.searchsorted(key, key - (WEEK - 1))))
        is_first = np.diff(key, prepend=key[:1]) != 0
        return Lanes(place, Windows(np.maximum.accumulate(np.arange(len(key)) * is_first)))
