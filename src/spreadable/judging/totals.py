"""The running totals that the rules declare."""

import numpy as np
from msgspec.structs import replace

from spreadable.judging.loose_passes import LoosePasses
from spreadable.judging.overlap import SLACK, Ground, overlap, overlap_with_jobs
from spreadable.judging.runs import job_number, whole_numbers
from spreadable.judging.timeline import Lanes, Timeline
from spreadable.law.running_totals import Earlier, Period
from spreadable.logic.columns import Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range

DECIMALS = 7
"""Totals keep this many, so that three passes of a third of the limit come to the limit and no more."""


class Total:
    """One running total over a whole log."""

    def __init__(self, timeline: Timeline, loose: LoosePasses, term: Earlier, surely: Mask, possibly: Mask) -> None:
        """`surely` and `possibly` are the rows that count toward it."""
        self.timeline, self.term, self.surely, self.possibly = timeline, term, surely, possibly
        self.loose = loose
        size = timeline.rows.size
        self.year_open = timeline.year_open if term.period is Period.CROP_YEAR else np.zeros(size, np.bool_)
        self.earlier = Numbers.constant(Range.exactly(0), size)
        self.beside = np.zeros(size, np.bool_)
        self.unplaced = np.zeros(size, np.bool_)
        if possibly.any():
            self._add_up()

    def is_same(self, term: Earlier, surely: Mask, possibly: Mask) -> bool:
        """Whether another total adds up the same amounts here, so that this one can serve for both."""
        alike = (term.amount, term.period) == (self.term.amount, self.term.period)
        return alike and all(np.array_equal(rows, self.surely) for rows in (surely, possibly, self.possibly))

    def _add_up(self) -> None:
        line, size = self.timeline, len(self.surely)
        every = line.on_fields(self.term.period)
        lanes = every.around(self.possibly[line.order])
        if not len(lanes.place) and not self.loose:
            return
        row, rate = lanes.row, line.in_order(self.term.amount).take(lanes.place)
        on_lanes = lanes.windows, rate, (self.surely & ~self.year_open)[row], self.possibly[row], self._ground(lanes)
        if job_number in line.rows.columns:
            found = overlap_with_jobs(*on_lanes, whole_numbers(line.rows, job_number)[row])
        else:
            found = overlap(*on_lanes)
        low, high = (_greatest(end, row, size) for end in (found.earlier.low, found.earlier.high))
        if self.year_open.any() and low.any():
            either_year = self.year_open[row]
            np.minimum.at(low, row[either_year], found.earlier.low[either_year])
            low[self.year_open & (np.bincount(row, minlength=size) < np.bincount(every.row, minlength=size))] = 0
        self.beside[row[found.beside]] = True
        self.unplaced[row[found.unplaced]] = True
        if self.loose:
            more = self.loose.earlier(self.term.period, line.rows[self.term.amount], self.surely, self.possibly)
            low, high = low + more.low, high + more.high
        low, high = (end.round(DECIMALS, out=end) if end.any() else np.zeros(size) for end in (low, high))
        self.earlier = Numbers(low, high)

    def _ground(self, lanes: Lanes) -> Ground:
        """Return the passes' ground. A field is sure to hold side by side only what loose passes leave room for."""
        ground, every = self.timeline.ground_in_order.take(lanes.place), self.timeline.ground
        if not self.loose or not (partial := self.possibly & every.partial).any():
            return ground
        taken = self.loose.earlier(self.term.period, every.acres, np.zeros_like(partial), partial).high[lanes.row]
        room = np.maximum(ground.field_acres.low - taken / SLACK, 0)
        return replace(ground, field_acres=Numbers(room, ground.field_acres.high))

    def widen(self, other: "Total", rows: Mask) -> None:
        """Raise this total, in some `rows`, to one that lays the passes out in another way."""
        ours, theirs = self.earlier, other.earlier
        self.earlier = Numbers(np.maximum(ours.low, theirs.low), np.maximum(ours.high, theirs.high)).where(rows, ours)
        self.unplaced |= other.unplaced & rows


def _greatest(values: Floats, row: Ints, size: int) -> Floats:
    """Return, for each of so many rows, the greatest of its values, or 0. Most values are 0, and are passed over."""
    greatest, some = np.zeros(size), np.flatnonzero(values)
    np.maximum.at(greatest, row[some], values[some])
    return greatest
