"""The running totals that the rules declare, and what leaves each one uncertain."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.facts.crop import crop_cover, crop_year
from spreadable.facts.fact import Fact
from spreadable.facts.soil import field, field_acres
from spreadable.facts.work import acres, date, part
from spreadable.judging.amounts import missing_for
from spreadable.judging.overlap import Ground, overlap
from spreadable.judging.timeline import Lanes, Timeline, spread_out
from spreadable.law.books import Law
from spreadable.law.totals import Earlier, Period
from spreadable.logic.columns import Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range

NAMED = 20
"""How many of the latest doubtful passes are named behind one uncertain total."""

Doubt = tuple[Fact[Any], Ints, Ints]
"""A fact, the rows whose total it leaves open, and for each the row in which it is unknown."""


class Total:
    """One running total over a whole log."""

    def __init__(self, law: Law, timeline: Timeline, term: Earlier, surely: Mask, possibly: Mask) -> None:
        self._law, self._timeline, self._term, self._possibly = law, timeline, term, possibly
        size = timeline.rows.size
        self._year_open = timeline.crop_year.uncertain & (term.period is Period.CROP_YEAR)
        self._strays = timeline.no_date | timeline.no_field
        self._surely = surely
        self.earlier = Numbers.constant(Range.exactly(0), size)
        self.beside = np.zeros(size, np.bool_)
        self._unplaced = np.zeros(size, np.bool_)
        if possibly.any():
            self._add_up(timeline.rows[term.amount])

    def is_same(self, term: Earlier, surely: Mask, possibly: Mask) -> bool:
        """Whether another total adds up the same amounts here, so that this one can serve for both."""
        alike = (term.amount, term.period) == (self._term.amount, self._term.period)
        return alike and all(np.array_equal(rows, self._surely) for rows in (surely, possibly, self._possibly))

    def _add_up(self, rate: Numbers) -> None:
        lanes, ground = self._timeline.on_fields(self._term.period), self._timeline.ground
        row = lanes.row
        found = overlap(
            lanes.windows,
            rate.take(row),
            (self._surely & ~self._year_open)[row],
            self._possibly[row],
            Ground(ground.acres.take(row), ground.field_acres.take(row), ground.partial[row], ground.named[row]),
        )
        low, high = np.zeros(len(rate.low)), np.zeros(len(rate.low))
        np.maximum.at(low, row, found.earlier.low)
        np.maximum.at(high, row, found.earlier.high)
        either_year = self._year_open[row]
        np.minimum.at(low, row[either_year], found.earlier.low[either_year])
        self.beside[row[found.beside]] = True
        self._unplaced[row[found.unplaced]] = True
        if self._strays.any():
            high += self._from_strays(np.where(self._possibly, rate.high, 0))
        self.earlier = Numbers(low, high)

    def _from_strays(self, most: Floats) -> Floats:
        """A pass with no date may have come just before any other, and one with no field may lie under any."""
        line = self._timeline
        fields = np.unique(line.field, return_inverse=True)[1]

        def others(group: Ints, counted: Mask) -> Floats:
            values = np.where(counted, most, 0)
            finite, endless = np.where(np.isinf(values), 0, values), np.isinf(values)
            rest = np.bincount(group, finite)[group] - finite
            return np.where(np.bincount(group, endless)[group] > endless, np.inf, rest)

        def in_period(counted: Mask) -> Floats:
            lanes, sums = line.on_farms(self._term.period), np.zeros(len(most))
            np.maximum.at(sums, lanes.row, lanes.windows.sum(np.where(counted, most, 0)[lanes.row]))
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

    def doubts(self, rows: Ints) -> Iterator[Doubt]:
        """What leaves the total uncertain in these rows: facts of their own, then facts of earlier rows."""
        for fact, open_ in self._own_doubts:
            own = rows[open_[rows]]
            yield fact, own, own
        later, earlier = self._doubtful_before(rows)
        for fact, open_ in self._pass_doubts:
            yield fact, later[open_[earlier]], earlier[open_[earlier]]

    @cached_property
    def _placing_doubts(self) -> list[tuple[Fact[Any], Mask]]:
        line = self._timeline
        stated_year = line.rows.stated(crop_year)
        return [
            (date, line.no_date),
            (field, line.no_field),
            (crop_cover, self._year_open & ~stated_year),
            (crop_year, self._year_open & stated_year),
            (acres, line.ground.partial & line.ground.acres.uncertain),
        ]

    @cached_property
    def _own_doubts(self) -> list[tuple[Fact[Any], Mask]]:
        size_open = self._timeline.ground.field_acres.uncertain
        return [*self._placing_doubts, (field_acres, self._unplaced & size_open), (part, self._unplaced & ~size_open)]

    @cached_property
    def _pass_doubts(self) -> list[tuple[Fact[Any], Mask]]:
        """Why each pass's own share of the total is uncertain."""
        rows, amount = self._timeline.rows, self._term.amount
        doubts = [*self._placing_doubts, *missing_for(amount, rows, rows[amount].uncertain)]
        undecided = np.flatnonzero(self._possibly & ~self._surely)
        batch = self._law.batch(rows.take(undecided))
        for fact, needed in batch.needs([self._term.counts], batch.everyone).items():
            if isinstance(fact, Fact):
                open_ = np.zeros(rows.size, np.bool_)
                open_[undecided] = batch.mask(needed)
                doubts.append((fact, open_))
        return [(fact, counted) for fact, open_ in doubts if (counted := open_ & self._possibly).any()]

    @cached_property
    def _doubtful_runs(self) -> list[tuple[Ints, Ints, Ints, Ints]]:
        """Runs of doubtful passes: the rows that have one, where each run starts and ends, and the passes."""
        line = self._timeline
        doubtful = np.logical_or.reduce(
            [np.zeros(line.rows.size, np.bool_), *(open_ for _, open_ in self._pass_doubts)]
        )

        def earlier_in(lanes: Lanes, chosen: Mask) -> tuple[Ints, Ints, Ints, Ints]:
            return lanes.row, *lanes.windows.span(chosen[lanes.row]), lanes.row[chosen[lanes.row]]

        def anywhere_in(group: Ints, chosen: Mask) -> tuple[Ints, Ints, Ints, Ints]:
            passes = np.flatnonzero(chosen)
            passes = passes[np.argsort(group[passes], kind="stable")]
            ends = (np.searchsorted(group[passes], group, side) for side in ("left", "right"))
            return np.arange(len(group)), next(ends), next(ends), passes

        runs = [earlier_in(line.on_fields(self._term.period), doubtful)]
        if (doubtful & self._strays).any():
            runs.append(earlier_in(line.on_farms(self._term.period), doubtful & line.no_field))
            runs.append(anywhere_in(line.field, doubtful & line.no_date))
            runs.append(anywhere_in(line.farm, doubtful & line.no_date & line.no_field))
        return [
            (row[some], first[some], last[some], passes)
            for row, first, last, passes in runs
            if (some := last > first).any()
        ]

    def _doubtful_before(self, rows: Ints) -> tuple[Ints, Ints]:
        asked = np.zeros(self._timeline.rows.size, np.bool_)
        asked[rows] = True
        later, earlier = [rows[:0]], [rows[:0]]
        for row, first, last, passes in self._doubtful_runs:
            wanted = asked[row]
            run, place = spread_out(np.maximum(first[wanted], last[wanted] - NAMED), last[wanted])
            later.append(row[wanted][run])
            earlier.append(passes[place])
        return np.concatenate(later), np.concatenate(earlier)
