"""What leaves a running total uncertain, and in which rows."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
from msgspec import Struct

from spreadable.facts.crop import crop_cover, crop_year
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.soil import field_acres
from spreadable.facts.work import acres, part, was_spread
from spreadable.judging.amounts import RATES, missing_for
from spreadable.judging.runs import spread_out
from spreadable.judging.totals import Total
from spreadable.law.books import Law
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import Number, Rows

NAMED = 20
"""How many of the latest doubtful passes are named behind one uncertain total."""
Gaps = list[tuple[Fact[Any], Mask]]
"""Facts, each with the rows in which it is open."""


class _Spans(Struct, frozen=True):
    """For each `row`, the earlier passes in its window: `passes[first:last]`."""

    row: Ints
    first: Ints
    last: Ints
    passes: Ints

    @classmethod
    def earlier_in(cls, total: Total, chosen: Mask) -> Self:
        lanes = total.whole.lanes(total.term.period)
        in_lanes = chosen[row := total.whole.rows[lanes.place]]
        first, last = lanes.windows.span(in_lanes)
        some = np.flatnonzero(last > first)
        return cls(row[some], first[some], last[some], row[np.flatnonzero(in_lanes)])

    def pairs(self, asked: Mask) -> tuple[Ints, Ints]:
        """Return parallel arrays that pair each `asked` row with each of the latest `NAMED` passes in its window."""
        wanted = np.flatnonzero(asked[self.row])
        last = self.last[wanted]
        run, place = spread_out(np.maximum(self.first[wanted], last - NAMED), last)
        return self.row[wanted][run], self.passes[place]


class Doubts:
    def __init__(self, law: Law, total: Total) -> None:
        self._law, self._total, self._line = law, total, total.timeline

    def behind(self, rows: Ints) -> Iterator[tuple[Fact[Any], Ints, Ints]]:
        """Yield (fact, rows, sources): a fact that leaves the total of `rows` uncertain, and the rows that lack it."""
        for fact, open_ in self._of_own_row:
            own = rows[open_[rows]]
            yield fact, own, own
        asked = np.zeros(self._line.rows.size, np.bool_)
        asked[rows] = True
        period, loose, counted = self._total.term.period, self._total.loose, self._total.possibly
        pairs = [self._doubtful.pairs(asked)] if self._of_passes else []
        for fact, later, earlier in loose.behind(period, counted, asked):
            pairs.append((later, earlier))
            yield fact, later, earlier
        for (later, earlier), (fact, open_) in product(pairs, self._of_passes):
            yield fact, later[open_[earlier]], earlier[open_[earlier]]
        if (crowded := asked & self._crowded).any():
            yield part, *self._partial.pairs(crowded)

    @cached_property
    def _crowded(self) -> Mask:
        """The rows whose earlier passes do not fit side by side in the field. Only named parts can place them."""
        return self._total.unplaced & ~self._line.ground.field_acres.uncertain

    @cached_property
    def _of_placing(self) -> Gaps:
        line, year_open = self._line, self._total.year_open
        stated_year = line.rows.stated(crop_year)
        return _found(
            (crop_cover, year_open & ~stated_year),
            (crop_year, year_open & stated_year),
            (acres, line.ground.partial & line.rows[acres].uncertain),
        )

    @cached_property
    def _of_own_row(self) -> Gaps:
        unnamed = self._crowded & ~self._line.rows.stated(part)
        loose = self._total.loose.in_doubt(self._total.term.period, self._total.possibly)
        return _found(*self._of_placing, *loose, (field_acres, self._total.unplaced & ~self._crowded), (part, unnamed))

    @cached_property
    def _of_passes(self) -> Gaps:
        """Why each pass's own share of the total is uncertain."""
        rows, total = self._line.rows, self._total
        amount = total.term.amount
        gaps = [*self._of_placing, *_behind(amount, rows, total.possibly & rows[amount].uncertain)]
        gaps.append((was_spread, rows[was_spread].uncertain))
        undecided = np.flatnonzero(total.possibly & ~total.surely)
        batch = self._law.batch(rows.take(undecided))
        for fact, needed in batch.needs([total.term.counts], batch.everyone).items():
            if isinstance(fact, Fact):
                open_ = np.zeros(rows.size, np.bool_)
                open_[undecided] = batch.mask(needed)
                gaps.append((fact, open_))
        return _found(*((fact, open_ & total.possibly) for fact, open_ in gaps))

    @cached_property
    def _doubtful(self) -> _Spans:
        doubtful = np.logical_or.reduce([open_ for _, open_ in self._of_passes])
        return _Spans.earlier_in(self._total, doubtful)

    @cached_property
    def _partial(self) -> _Spans:
        return _Spans.earlier_in(self._total, self._line.ground.partial & self._total.possibly)


def _behind(amount: Number, rows: Rows, among: Mask) -> Iterator[tuple[Fact[Any], Mask]]:
    for each, open_ in amount.blame(rows, among):
        if isinstance(each, NumberFact) and each in RATES:
            yield from missing_for(each, rows, open_)
        elif isinstance(each, Fact):
            yield each, open_


def _found(*gaps: tuple[Fact[Any], Mask]) -> Gaps:
    return [(fact, open_) for fact, open_ in gaps if open_.any()]
