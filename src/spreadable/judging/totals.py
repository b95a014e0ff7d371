"""The running totals that the rules declare."""

import numpy as np

from spreadable.judging.overlap import overlap
from spreadable.judging.timeline import Timeline
from spreadable.law.running_totals import Earlier, Period
from spreadable.logic.columns import Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range

DECIMALS = 7
"""Totals keep this many, so that three passes of a third of the limit come to the limit and no more."""


class Total:
    """One running total over a whole log."""

    def __init__(self, timeline: Timeline, term: Earlier, surely: Mask, possibly: Mask) -> None:
        """`surely` and `possibly` are the rows that count toward it."""
        self.timeline, self.term, self.surely, self.possibly = timeline, term, surely, possibly
        size = timeline.rows.size
        self.year_open = timeline.crop_year.uncertain & (term.period is Period.CROP_YEAR)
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
        if not len(lanes.place) and not line.strays.any():
            return
        place, rate = lanes.place, line.in_order(self.term.amount)
        counted = (surely & ~year_open)[place], possibly[place]
        found = overlap(lanes.windows, rate.take(place), *counted, line.ground_in_order.take(place))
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
        if line.strays.any():
            high += self._from_strays(np.where(self.possibly, line.rows[self.term.amount].high, 0))
        self.earlier = Numbers(low.round(DECIMALS, out=low), high.round(DECIMALS, out=high))

    def _from_strays(self, most: Floats) -> Floats:
        """A pass with no date may have come just before any other, and one with no field may lie under any."""
        line = self.timeline
        fields = np.unique(line.field, return_inverse=True)[1]

        def others(group: Ints, counted: Mask) -> Floats:
            values = np.where(counted, most, 0)
            finite, endless = np.where(np.isinf(values), 0, values), np.isinf(values)
            rest = np.bincount(group, finite)[group] - finite
            return np.where(np.bincount(group, endless)[group] > endless, np.inf, rest)

        def in_period(counted: Mask) -> Floats:
            lanes, sums = line.on_farms(self.term.period), np.zeros(len(most))
            np.maximum.at(sums, lanes.row, lanes.windows.sum(most[lanes.row], counted[lanes.row]))
            return sums

        anyone = np.ones(len(most), np.bool_)
        return np.select(
            [line.no_date & line.no_field, line.no_date, line.no_field],
            [
                others(line.farm, anyone),
                others(fields, anyone) + others(line.farm, line.no_field),
                in_period(anyone) + others(line.farm, line.no_date),
            ],
            in_period(line.no_field) + others(fields, line.no_date) + others(line.farm, line.no_date & line.no_field),
        )
