"""What the law leaves room for in each possible pass, zone by zone. Every limit is read from the rule trees."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.checking.trials import Trials
from spreadable.facts import soil, work
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import at_rate
from spreadable.judging.applications import Applications
from spreadable.judging.known import constant
from spreadable.judging.limits import MaxRate
from spreadable.judging.runs import zone_acres
from spreadable.judging.verdicts import Verdicts
from spreadable.law.books import Law
from spreadable.law.running_totals import Period
from spreadable.logic.columns import Column, Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input
from spreadable.planning.year.passes import Pass, as_rows
from spreadable.planning.year.terms import Spreader
from spreadable.progress import Progress

_AS_IF_NONE = Range.exactly(-1e10)
"""An earlier total so low that its limit never binds."""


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
        self.trials = Trials(law, farm, as_rows(passes).changed(rates), {}, progress)
        self.page, self.runs = self.trials.applications.page, self.trials.applications.runs
        self.least, self.most = least[supply][self.runs.owner], most[supply][self.runs.owner]
        rows = self.page.rows
        self.acres: Floats = np.nan_to_num(
            np.where(rows.stated(zone_acres), rows.given(zone_acres).low, rows.given(soil.field_acres).low)
        )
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
        law, size = self.page.law, self.page.rows.size
        brief: dict[Input[Any], Column] = {
            total: constant(_AS_IF_NONE, size) for total in law.totals if total.period in (Period.DAY, Period.WEEK)
        }
        return np.maximum(MaxRate(Verdicts(law.rules, self.page.batch.changed(brief))).value, self.page.max_rate.value)

    def zones(self, place: int) -> slice:
        first = self.runs.first.item(place)
        return slice(first, first + self.runs.lengths.item(place))

    def at_best_rates(self, places: Ints) -> Applications:
        """Some passes, at the rates that the unknowns stand in the way of."""
        judgement = self.trials.case.judgement
        rates = np.pad(self.at_best, (0, judgement.size - len(self.at_best)))
        return self.trials.varied(places, at_rate(judgement.rows, rates))

    def _spreadable(self, rates: Floats) -> Floats:
        return np.where(rates >= self.least, np.minimum(rates, self.most), 0)
