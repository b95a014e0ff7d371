"""A whole log, judged."""

from functools import cache, cached_property
from typing import Any

import numpy as np

from spreadable.facts import fertility
from spreadable.facts.soil import field_acres
from spreadable.facts.work import incorporation_hours, method
from spreadable.judging.amounts import at_rate, with_rates
from spreadable.judging.doubts import Doubts
from spreadable.judging.known import Known
from spreadable.judging.runs import Runs, on_trial, zone_acres
from spreadable.judging.timeline import Timeline
from spreadable.judging.totals import Total
from spreadable.judging.verdicts import Verdicts
from spreadable.law.books import Law
from spreadable.law.budget_terms import Budgeted
from spreadable.law.rule import Rule
from spreadable.law.running_totals import Earlier, side_by_side
from spreadable.logic.columns import Choices, Column, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows


class Judgement:
    """The facts of a log, completed with all that follows from them: rates, presumptions and running totals."""

    def __init__(self, law: Law, stated: Known, runs: Runs | None = None) -> None:
        self.law = law
        self.runs = runs or Runs.of_one(stated.rows.size)
        self.known, self.clashing_rates = completed(law, stated)

    @property
    def size(self) -> int:
        return self.known.rows.size

    @cached_property
    def room(self) -> Numbers:
        """The acres that passes can lie on. Of a mapped field, those that would take this manure if the crop could."""
        rows = Rows(self.size, self.known.rows.columns)
        if zone_acres not in rows.columns:
            return rows.given(field_acres)
        untouched: dict[Input[Any], Column] = dict.fromkeys(
            self.law.totals, Numbers.constant(Range.exactly(0), self.size)
        )
        batch = self.law.batch(rows.changed(untouched | at_rate(rows, np.zeros(self.size))))
        zones = Verdicts([rule for rule in self.law.rules if not _reads_the_budget(rule)], batch)
        least, most = (
            self.runs.reduce(np.add, rows.given(zone_acres).low * batch.mask(open_))[self.runs.owner]
            for open_ in (zones.allowed, zones.allowed | zones.cannot_tell)
        )
        return Numbers(np.where(least > 0, least, most), most).where(most > 0, rows.given(field_acres))

    @cached_property
    def totals(self) -> dict[Earlier, Total]:
        timeline = Timeline(Rows(self.size, {**self.known.rows.columns, field_acres: self.room}))
        totals: dict[Earlier, Total] = {}
        for term, (surely, possibly) in self._counted().items():
            twin = next((total for total in totals.values() if total.is_same(term, surely, possibly)), None)
            totals[term] = twin or Total(timeline, term, surely, possibly)
        return totals

    @cached_property
    def doubts(self) -> dict[Earlier, Doubts]:
        shared = {total: Doubts(self.law, total) for total in self.totals.values()}
        return {term: shared[total] for term, total in self.totals.items()}

    def _counted(self) -> dict[Earlier, tuple[Mask, Mask]]:
        """The rows that surely count toward each total, and those that may."""
        batch = self.law.batch(Rows(self.size, self.known.rows.columns))
        real = ~batch.rows.stated(on_trial)
        return {
            term: (real & batch.mask(batch.surely(term.counts)), real & batch.mask(batch.possibly(term.counts)))
            for term in self.law.totals
        }

    @cached_property
    def rows(self) -> Rows:
        """Everything that the rules read."""
        beside = np.logical_or.reduce([total.beside for total in self.totals.values()])
        columns: dict[Input[Any], Column] = {term: total.earlier for term, total in self.totals.items()}
        return Rows(self.size, {**self.known.rows.columns, **columns, side_by_side: Choices.flags(~beside, beside)})


def completed(law: Law, stated: Known) -> tuple[Known, Mask]:
    """With each row's rates and presumptions. Also the rows whose figures for the rate clash."""
    known, clashing_rates = with_rates(_tilled_in_later(stated))
    return presumed(law, known), clashing_rates


def presumed(law: Law, known: Known) -> Known:
    """Return `known` with what goes without saying, such as no snow in July."""
    for presumption in law.presumptions:
        batch = law.batch(Rows(known.rows.size, known.rows.columns))
        where = batch.mask(batch.surely(presumption.when))
        known = known.assuming(presumption.then, f"presumed, as {presumption.because}", where)
    return Known(Rows(known.rows.size, known.rows.columns), known.origins)


@cache
def _reads_the_budget(rule: Rule) -> bool:
    of_the_budget = (fertility.p_ppm, fertility.p_index, fertility.rotation_p_index, fertility.four_year_p_index)
    return any(isinstance(each, Budgeted) or each in of_the_budget for each in rule.inputs)


def _tilled_in_later(known: Known) -> Known:
    """A surface pass with a time to incorporation was incorporated. With none, it never was."""
    if incorporation_hours not in known.rows.columns:
        return known
    methods, surface = known.rows[method], method.bits("surface")
    hours = known.rows.given(incorporation_hours)
    kept = np.where(np.isfinite(hours.high), methods.bits & ~np.uint32(surface), methods.bits)
    tilled = Choices(kept | np.uint32(method.bits("incorporated")))
    return known.replaced(method, tilled, "the time to incorporation", methods.may_be(surface) & np.isfinite(hours.low))
