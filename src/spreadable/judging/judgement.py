"""A whole log, judged."""

from functools import cache, cached_property
from typing import Any

import numpy as np

from spreadable.facts import fertility
from spreadable.facts.glossary import OF_THE_GROUND
from spreadable.facts.soil import field_acres
from spreadable.facts.surroundings import DISTANCES, setbacks_kept
from spreadable.facts.work import acres, part, was_spread
from spreadable.judging.amounts import RATES, at_rate
from spreadable.judging.completion import completed
from spreadable.judging.doubtful_passes import LoosePasses
from spreadable.judging.doubts import Doubts
from spreadable.judging.known import Known
from spreadable.judging.overlap import SLACK
from spreadable.judging.runs import (
    Runs,
    for_a_driver,
    kept_off,
    on_trial,
    smallest_share,
    zone_acres,
)
from spreadable.judging.timeline import Timeline
from spreadable.judging.totals import Total, running_totals
from spreadable.judging.verdicts import Verdicts
from spreadable.law.books import Law
from spreadable.law.budget_terms import Budgeted
from spreadable.law.rule import Rule
from spreadable.law.running_totals import Earlier, side_by_side
from spreadable.logic.batch import row_set, union
from spreadable.logic.columns import Choices, Column, Floats, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows

_ON_OPEN_ACRES = "the same amount on the open acres"


class Judgement:
    """The facts of a log, completed with all that follows from them: rates, presumptions and running totals."""

    def __init__(self, law: Law, stated: Known, runs: Runs | None = None) -> None:
        self.law = law
        self.runs = runs or Runs.of_one(stated.rows.size)
        self._as_recorded, self.clashing_rates = completed(law, stated)

    @property
    def size(self) -> int:
        return self._as_recorded.rows.size

    @cached_property
    def known(self) -> Known:
        """The completed facts. The rate is raised where a pass kept off closed ground but logs too many acres."""
        known, rows = self._as_recorded, self._as_recorded.rows
        if acres not in rows.columns or not self.left_out.any():
            return known
        logged, open_ = rows.given(acres), self._acres(~self.left_out)
        thicker = (logged.high > open_ + (SLACK - 1) * rows[field_acres].low) & (open_ < rows[field_acres].low)
        factor = Numbers(*(np.maximum(end / open_, 1) for end in (logged.low, logged.high)))
        for rate in RATES:
            known = known.replaced(rate, rows.given(rate) * factor, _ON_OPEN_ACRES, thicker & rows.stated(rate))
        return known.replaced(acres, Numbers(np.minimum(logged.low, open_), open_), _ON_OPEN_ACRES, thicker)

    @cached_property
    def left_out(self) -> Mask:
        """The closed zones that a pass kept off: by the distances in its row, or by the farm's word and its acres."""
        rows = self._as_recorded.rows
        if zone_acres not in rows.columns:
            return np.zeros(self.size, np.bool_)
        near = rows[kept_off].may_be(kept_off.bits("yes"))
        vouched = rows.stated(acres) & rows.stated(zone_acres) & ~rows[setbacks_kept].may_be(setbacks_kept.bits("no"))
        if not (near.any() or vouched.any()):
            return near
        zones = self._with_no_manure
        closed = union(broken for rule, broken in zones.broken.items() if is_of_places(rule))
        left_out = near & ~zones.batch.mask(zones.allowed) | vouched & zones.batch.mask(closed)
        return np.asarray(left_out & self.runs.any(~left_out)[self.runs.owner] & ~rows.stated(for_a_driver))

    @cached_property
    def room(self) -> Numbers:
        """The acres available to each pass: the whole field, or on a map the zones that are open at a rate of 0."""
        rows = self._as_recorded.rows
        if zone_acres not in rows.columns:
            return rows.given(field_acres)
        zones = self._with_no_manure
        least, most = (
            self._acres(zones.batch.mask(each)) for each in (zones.allowed, zones.allowed | zones.cannot_tell)
        )
        return Numbers(np.where(least > 0, least, most), most).where(most > 0, rows.given(field_acres))

    @cached_property
    def totals(self) -> dict[Earlier, Total]:
        rows, room = self.known.rows, self.room
        if smallest_share in rows.columns:  # Far-apart pieces of one name may be two fields.
            room = Numbers(room.low * np.nan_to_num(rows.given(smallest_share).low, nan=1), room.high)
        timeline = Timeline(Rows(self.size, rows.columns).changed({field_acres: room}))
        totals = self._totals_on(timeline)
        if (crowded := timeline.crowded_parts).any():
            unnamed = rows[part].where(~crowded, part.blanks(self.size))
            overlapping = self._totals_on(Timeline(timeline.rows.changed({part: unnamed})))
            for term, total in totals.items():
                total.widen(overlapping[term], np.isin(timeline.field, timeline.field[crowded]))
        return totals

    @cached_property
    def doubts(self) -> dict[Earlier, Doubts]:
        shared = {total: Doubts(self.law, total) for total in self.totals.values()}
        return {term: shared[total] for term, total in self.totals.items()}

    @cached_property
    def _with_no_manure(self) -> Verdicts:
        rows = Rows(self.size, self._as_recorded.rows.columns)
        none: dict[Input[Any], Column] = dict.fromkeys(self.law.totals, Numbers.constant(Range.exactly(0), self.size))
        batch = self.law.batch(rows.changed(none | at_rate(rows, np.zeros(self.size))))
        return Verdicts([rule for rule in self.law.rules if not _reads_the_budget(rule)], batch)

    def _acres(self, zones: Mask) -> Floats:
        """Return, for each row, the total acres of its pass's zones that are marked in `zones`."""
        return self.runs.reduce(np.add, self._as_recorded.rows.given(zone_acres).low * zones)[self.runs.owner]

    def _totals_on(self, timeline: Timeline) -> dict[Earlier, Total]:
        return running_totals(timeline, LoosePasses(timeline, self.runs), self._counted)

    @cached_property
    def _counted(self) -> dict[Earlier, tuple[Mask, Mask]]:
        """The rows that surely count toward each total, and those that may."""
        batch = self.law.batch(Rows(self.size, self.known.rows.columns))
        spread, real = batch.rows[was_spread], ~batch.rows.stated(on_trial)
        surely = row_set(real & ~spread.may_be(was_spread.bits("no")))
        possibly, mask = row_set(real & spread.may_be(was_spread.bits("yes"))), cache(batch.mask)
        return {
            term: (mask(surely & batch.surely(term.counts)), mask(possibly & batch.possibly(term.counts)))
            for term in self.law.totals
        }

    @cached_property
    def rows(self) -> Rows:
        """Everything that the rules read."""
        beside = np.logical_or.reduce([total.beside for total in self.totals.values()])
        columns: dict[Input[Any], Column] = {term: total.earlier for term, total in self.totals.items()}
        columns[side_by_side] = Choices.flags(~beside, beside)
        return Rows(self.size, self.known.rows.columns).changed(columns)


@cache
def is_of_places(rule: Rule) -> bool:
    """Return whether a rule is met by keeping away from something, or asks only about the ground."""
    asked = {each for test in rule.requires.tests for each in test.term.inputs}
    return not rule.inputs.isdisjoint(DISTANCES) or asked <= OF_THE_GROUND


@cache
def _reads_the_budget(rule: Rule) -> bool:
    of_the_budget = (fertility.p_ppm, fertility.p_index, fertility.rotation_p_index, fertility.four_year_p_index)
    return any(isinstance(each, Budgeted) or each in of_the_budget for each in rule.inputs)
