"""The running totals that the rules declare."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from spreadable.judging.doubtful_passes import LoosePasses
from spreadable.judging.overlap import SLACK, Ground, overlap, overlap_with_jobs
from spreadable.judging.runs import job_number, whole_numbers
from spreadable.judging.timeline import Timeline
from spreadable.judging.total_windows import Stretch
from spreadable.law.running_totals import Earlier, Period
from spreadable.logic.columns import Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range

DECIMALS = 7
"""The decimals kept in earlier totals. Adding the pass keeps one fewer, so three thirds never exceed a limit."""
_NONE = Range.exactly(0)


def running_totals(
    timeline: Timeline, loose: LoosePasses, counted: Mapping[Earlier, tuple[Mask, Mask]]
) -> dict[Earlier, "Total"]:
    """Return each total, given the rows that surely count toward it and those that may."""
    whole, totals = Stretch(timeline), dict[Earlier, Total]()
    for term, rows in counted.items():
        twin = next((total for total in totals.values() if total.is_same(term, *rows)), None)
        totals[term] = twin or Total(whole, loose, term, *rows)
    summed = {
        total: [timeline.in_order(rows) for rows in (total.surely, total.possibly, total.year_open)]
        for total in dict.fromkeys(totals.values())
        if total.possibly.any()
    }
    for stretch in whole.apart():
        for total, in_order in summed.items():
            total.add_up(stretch, *(rows[stretch.span] for rows in in_order))
    for total in summed if loose else ():
        total.add_loose_passes()
    return totals


class Total:
    """One running total over a whole log."""

    def __init__(self, whole: Stretch, loose: LoosePasses, term: Earlier, surely: Mask, possibly: Mask) -> None:
        self.whole, self.timeline, self.loose = whole, whole.timeline, loose
        self.term, self.surely, self.possibly = term, surely, possibly
        size = len(surely)
        self.year_open = self.timeline.year_open if term.period is Period.CROP_YEAR else np.zeros(size, np.bool_)
        self.earlier = Numbers(np.zeros(size), np.zeros(size)) if possibly.any() else Numbers.constant(_NONE, size)
        self.beside = np.zeros(size, np.bool_)
        self.unplaced = np.zeros(size, np.bool_)

    def is_same(self, term: Earlier, surely: Mask, possibly: Mask) -> bool:
        """Whether another total adds up the same amounts here, so that this one can serve for both."""
        alike = (term.amount, term.period) == (self.term.amount, self.term.period)
        return alike and all(np.array_equal(rows, self.surely) for rows in (surely, possibly, self.possibly))

    def add_up(self, stretch: Stretch, surely: Mask, possibly: Mask, year_open: Mask) -> None:
        """Fill in the total for the rows of one `stretch`. The masks have a value for each of those rows."""
        rows, size, every = stretch.rows, len(stretch.rows), stretch.lanes(self.term.period)
        lanes = every.around(possibly)
        if not len(place := lanes.place):
            return
        rate, ground = stretch.amounts(self.term.amount).take(place), self._ground(stretch).take(place)
        on_lanes = lanes.windows, rate, (surely & ~year_open)[place], possibly[place], ground
        if job_number in self.timeline.rows.columns:
            found = overlap_with_jobs(*on_lanes, whole_numbers(self.timeline.rows, job_number)[rows[place]])
        else:
            found = overlap(*on_lanes)
        low, high = (_greatest(end, place, size) for end in (found.earlier.low, found.earlier.high))
        if year_open.any() and low.any():
            either_year = year_open[place]
            np.minimum.at(low, place[either_year], found.earlier.low[either_year])
            low[year_open & (np.bincount(place, minlength=size) < np.bincount(every.place, minlength=size))] = 0
        for whole, own in ((self.earlier.low, low), (self.earlier.high, high)):
            if own.any():  # Zeros that were never written to take no memory.
                whole[rows] = own.round(DECIMALS)
        self.beside[rows[place.compress(found.beside)]] = True
        self.unplaced[rows[place.compress(found.unplaced)]] = True

    def add_loose_passes(self) -> None:
        more = self.loose.earlier(self.term.period, self.timeline.rows[self.term.amount], self.surely, self.possibly)
        for whole, own in ((self.earlier.low, more.low), (self.earlier.high, more.high)):
            if own.any():
                (whole + own).round(DECIMALS, out=whole)

    def _ground(self, stretch: Stretch) -> Ground:
        """Return the passes' `Ground`, with the field's least acres reduced by what loose passes may cover."""
        ground = stretch.ground
        if self._loose_acres is None:
            return ground
        room = np.maximum(ground.field_acres.low - self._loose_acres[stretch.rows] / SLACK, 0)
        return replace(ground, field_acres=Numbers(room, ground.field_acres.high))

    @cached_property
    def _loose_acres(self) -> Floats | None:
        ground = self.timeline.ground
        if not self.loose or not (partial := self.possibly & ground.partial).any():
            return None
        return self.loose.earlier(self.term.period, ground.acres, np.zeros_like(partial), partial).high

    def widen(self, other: "Total", rows: Mask) -> None:
        """Raise this total to at least `other` in `rows`. That is the same total with the passes placed otherwise."""
        ours, theirs = self.earlier, other.earlier
        self.earlier = Numbers(np.maximum(ours.low, theirs.low), np.maximum(ours.high, theirs.high)).where(rows, ours)
        self.unplaced |= other.unplaced & rows


def _greatest(values: Floats, row: Ints, size: int) -> Floats:
    """Return, for each of `size` rows, the greatest of the `values` that `row` assigns to it, or 0."""
    greatest = np.zeros(size)
    if values.any():
        np.maximum.at(greatest, row, values)
    return greatest
