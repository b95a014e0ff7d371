"""What leaves a running total uncertain, and in which rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from spreadable.facts.crop import crop_cover, crop_year
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.soil import field, field_acres
from spreadable.facts.work import acres, date, part
from spreadable.judging.amounts import RATES, missing_for
from spreadable.judging.runs import spread_out
from spreadable.judging.timeline import Lanes
from spreadable.judging.totals import Total
from spreadable.law.books import Law
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import Number, Rows

NAMED = 20
"""How many of the latest doubtful passes are named behind one uncertain total."""
STRAYS_NAMED = 5
"""Likewise of those with no date or no field, each of which bears on many rows."""

Gaps = list[tuple[Fact[Any], Mask]]
"""Facts, each with the rows in which it is open."""


@dataclass(frozen=True)
class _Runs:
    """For some rows, a run of `passes` from `first` up to `last`."""

    row: Ints
    first: Ints
    last: Ints
    passes: Ints
    named: int

    @classmethod
    def earlier_in(cls, lanes: Lanes, chosen: Mask, named: int = NAMED) -> Self:
        in_lanes = chosen[lanes.row]
        first, last = lanes.windows.span(in_lanes)
        some = np.flatnonzero(last > first)
        return cls(lanes.row[some], first[some], last[some], lanes.row[np.flatnonzero(in_lanes)], named)

    @classmethod
    def anywhere_in(cls, group: Ints, chosen: Mask) -> Self:
        passes = np.flatnonzero(chosen)
        passes = passes[np.argsort(group[passes], kind="stable")]
        row = np.flatnonzero(np.isin(group, group[passes]))
        groups = group[passes]
        first, last = np.searchsorted(groups, group[row]), np.searchsorted(groups, group[row], "right")
        return cls(row, first, last, passes, STRAYS_NAMED)

    def pairs(self, asked: Mask) -> tuple[Ints, Ints]:
        """Each row that is asked about, beside each of the latest passes of its run."""
        wanted = np.flatnonzero(asked[self.row])
        last = self.last[wanted]
        run, place = spread_out(np.maximum(self.first[wanted], last - self.named), last)
        return self.row[wanted][run], self.passes[place]


class Doubts:
    def __init__(self, law: Law, total: Total) -> None:
        self._law, self._total, self._line = law, total, total.timeline

    def behind(self, rows: Ints) -> Iterator[tuple[Fact[Any], Ints, Ints]]:
        """Each fact that leaves the total open: the rows in which it does, and for each the row that lacks it."""
        for fact, open_ in self._of_own_row:
            own = rows[open_[rows]]
            yield fact, own, own
        asked = np.zeros(self._line.rows.size, np.bool_)
        asked[rows] = True
        for runs in self._doubtful:
            later, earlier = runs.pairs(asked)
            for fact, open_ in self._of_passes:
                lacking = open_[earlier]
                yield fact, later[lacking], earlier[lacking]
        if (crowded := asked & self._crowded).any():
            yield part, *self._partial.pairs(crowded)

    @cached_property
    def _crowded(self) -> Mask:
        """Rows over passes that do not fit in the field. Only their parts can say where they lie."""
        return self._total.unplaced & ~self._line.ground.field_acres.uncertain

    @cached_property
    def _of_placing(self) -> Gaps:
        line, year_open = self._line, self._total.year_open
        stated_year = line.rows.stated(crop_year)
        return _found(
            (date, line.no_date),
            (field, line.no_field),
            (crop_cover, year_open & ~stated_year),
            (crop_year, year_open & stated_year),
            (acres, line.ground.partial & line.ground.acres.uncertain),
        )

    @cached_property
    def _of_own_row(self) -> Gaps:
        unnamed = self._crowded & ~self._line.rows.stated(part)
        return _found(*self._of_placing, (field_acres, self._total.unplaced & ~self._crowded), (part, unnamed))

    @cached_property
    def _of_passes(self) -> Gaps:
        """Why each pass's own share of the total is uncertain."""
        rows, total = self._line.rows, self._total
        amount = total.term.amount
        gaps = [*self._of_placing, *_behind(amount, rows, total.possibly & rows[amount].uncertain)]
        undecided = np.flatnonzero(total.possibly & ~total.surely)
        batch = self._law.batch(rows.take(undecided))
        for fact, needed in batch.needs([total.term.counts], batch.everyone).items():
            if isinstance(fact, Fact):
                open_ = np.zeros(rows.size, np.bool_)
                open_[undecided] = batch.mask(needed)
                gaps.append((fact, open_))
        return _found(*((fact, open_ & total.possibly) for fact, open_ in gaps))

    @cached_property
    def _doubtful(self) -> list[_Runs]:
        if not self._of_passes:
            return []
        line, period = self._line, self._total.term.period
        doubtful = np.logical_or.reduce([open_ for _, open_ in self._of_passes])
        runs = [_Runs.earlier_in(line.on_fields(period), doubtful)]
        if (doubtful & line.strays).any():
            runs.append(_Runs.earlier_in(line.on_farms(period), doubtful & line.no_field, STRAYS_NAMED))
            runs.append(_Runs.anywhere_in(line.field, doubtful & line.no_date))
            runs.append(_Runs.anywhere_in(line.farm, doubtful & line.no_date & line.no_field))
        return runs

    @cached_property
    def _partial(self) -> _Runs:
        line, total = self._line, self._total
        return _Runs.earlier_in(line.on_fields(total.term.period), line.ground.partial & total.possibly)


def _behind(amount: Number, rows: Rows, among: Mask) -> Iterator[tuple[Fact[Any], Mask]]:
    for each, open_ in amount.blame(rows, among):
        if isinstance(each, NumberFact) and each in RATES:
            yield from missing_for(each, rows, open_)
        elif isinstance(each, Fact):
            yield each, open_


def _found(*gaps: tuple[Fact[Any], Mask]) -> Gaps:
    return [(fact, open_) for fact, open_ in gaps if open_.any()]
