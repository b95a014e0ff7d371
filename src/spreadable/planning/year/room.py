"""What the law leaves room for in each possible pass, zone by zone. Every limit is read from the rule trees."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.evaluate.assumptions import Assumptions
from spreadable.evaluate.evaluation import evaluate
from spreadable.evaluate.jobs import Jobs, Relation
from spreadable.evaluate.results import Results
from spreadable.facts import soil, work
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.law.books import Law
from spreadable.law.running_totals import Period
from spreadable.logic.columns import Column, Floats, Ints, Mask, Numbers
from spreadable.logic.terms import Input
from spreadable.planning.year.passes import Pass, as_rows
from spreadable.planning.year.terms import Spreader
from spreadable.progress import Progress


class Room:
    """Each array has a value for each zone of each pass, unless it says otherwise."""

    def __init__(
        self,
        law: Law,
        farm: FarmSnapshot,
        passes: Sequence[Pass],
        spreaders: Sequence[Spreader],
        progress: Progress | None,
    ) -> None:
        """`spreaders` has one for each source."""
        self.passes = passes
        least, most, in_tons = np.array([(each.least, each.most, each.unit == "ton") for each in spreaders]).T
        supply = np.array([each.supply for each in passes])
        rates: dict[Input[Any], Column] = {
            fact: Numbers(*[np.where(in_tons[supply] == (fact is work.rate_ton_ac), least[supply], np.nan)] * 2)
            for fact in (work.rate_gal_ac, work.rate_ton_ac)
        }
        jobs = Jobs(as_rows(each.facts for each in passes).changed(rates), relation=Relation.ALONE)
        self.evaluation = evaluate(law, farm, jobs, Assumptions(proposed=True), progress)
        self.page, self.runs = self.evaluation.whole.page, self.evaluation.whole.runs
        self.least, self.most = least[supply][self.runs.owner], most[supply][self.runs.owner]
        self.acres, rows = self.evaluation.whole.row_acres, self.page.rows
        self.is_risky: Mask = self.runs.any(rows.given(soil.risk_rank).may_be(soil.risk_rank.bits("high")))
        """For each pass."""

    @cached_property
    def highest(self) -> Floats:
        return self._spreadable(self.page.max_rate.value)

    @cached_property
    def at_best(self) -> Floats:
        """The same, if every unknown turned out well."""
        return self._spreadable(self.page.rate_cap.value)

    @cached_property
    def in_the_year(self) -> Floats:
        """The highest rate under only those limits that every pass of the year shares."""
        yearly = self.evaluation.whole.ignoring((Period.DAY, Period.WEEK))
        return np.maximum(yearly.page.max_rate.value, self.page.max_rate.value)

    def zones(self, place: int) -> slice:
        first = self.runs.first.item(place)
        return slice(first, first + self.runs.lengths.item(place))

    def at_best_rates(self, places: Ints) -> Results:
        """Some passes, at the rates that the unknowns stand in the way of."""
        return self.evaluation.columns(places).at_rates(self.at_best[self.runs.rows(places)])

    def _spreadable(self, rates: Floats) -> Floats:
        return np.where(rates >= self.least, np.minimum(rates, self.most), 0)
