"""The running totals that the rules declare."""

import numpy as np
from msgspec.structs import replace

from spreadable.judging.loose_passes import LoosePasses
from spreadable.judging.overlap import SLACK, Ground, overlap, overlap_with_jobs
from spreadable.judging.runs import job_number, whole_numbers
from spreadable.judging.timeline import Lanes, Timeline
from spreadable.law.running_totals import Earlier, Period
from spreadable.logic.columns import Mask, Numbers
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
        surely, possibly, year_open = (rows[line.order] for rows in (self.surely, self.possibly, self.year_open))
        every = line.on_fields(self.term.period)
        lanes = every.around(possibly)
        if not len(lanes.place) and not self.loose:
            return
        place, rate = lanes.place, line.in_order(self.term.amount)
        counted = (surely & ~year_open)[place], possibly[place]
        on_lanes = lanes.windows, rate.take(place), *counted, self._ground(lanes)
        if job_number in line.rows.columns:
            found = overlap_with_jobs(*on_lanes, whole_numbers(line.rows, job_number)[lanes.row])
        else:
            found = overlap(*on_lanes)
        low, high = np.zeros(size), np.zeros(size)
        np.maximum.at(low, place, found.earlier.low)
        np.maximum.at(high, place, found.earlier.high)
        if year_open.any() and low.any():
            either_year = year_open[place]
            np.minimum.at(low, place[either_year], found.earlier.low[either_year])
            low[year_open & (np.bincount(place, minlength=size) < np.bincount(every.place, minlength=size))] = 0
        low, high = (sums[line.place] if sums.any() else sums for sums in (low, high))
        self.beside[line.order[place[found.beside]]] = True
        self.unplaced[line.order[place[found.unplaced]]] = True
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
