"""The acres that a year's manure needs, beside those that may take it."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from spreadable.evaluate.assumptions import GOOD_DAY, USUAL_WAYS, Assumptions
from spreadable.evaluate.results import Result
from spreadable.facts import crop, soil, work
from spreadable.farm.herd import FORMS, ManureMade
from spreadable.judging.known import Settings
from spreadable.judging.limits import ENDLESS
from spreadable.judging.outcomes import Verdict
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number
from spreadable.planning.farm_maps import JobMap
from spreadable.planning.year.plan_terms import PlanFigures

MOST_RATE = {"gal": PlanFigures().most_gal_ac, "ton": PlanFigures().most_ton_ac}
_METHODS = {"gal": "injected", "ton": "incorporated"}
_PLAN_RATES = {"gal": crop.a2809_gal_ac, "ton": crop.a2809_ton_ac}


def spring_job(year: int, unit: str, source: str) -> tuple[Settings, Assumptions]:
    """Return the job by which acres are counted: a source's manure, worked in on a good day in spring."""
    job: Settings = {
        **({work.source: source} if source else {}),
        work.form: work.form.bits(FORMS[unit]),
        work.method: work.method.bits(_METHODS[unit]),
        work.date: Range.exactly(day_number(dt.date(year, 5, 1))),
    }
    facts = {**GOOD_DAY, **USUAL_WAYS[_METHODS[unit]], crop.crop_cover: crop.crop_cover.bits("none")}
    return job, Assumptions(facts, any_rate=True, within_plan=True)


def acres_with(verdict: Verdict, field: Result) -> float:
    """Return the acres of `field` that have `verdict`. A field with no boundary counts wholly or not at all."""
    if field.acres:
        return field.acres[verdict]
    size = field.row.range(soil.field_acres)
    return size.low if size and field.verdict is verdict else 0


class SourceAcres(Struct, frozen=True, dict=True):
    """The ground for one source, if it had the farm to itself."""

    source: str
    made: ManureMade
    job: JobMap

    @cached_property
    def spreadable(self) -> float:
        return sum(acres_with(Verdict.ALLOWED, each) for each in self.job.results)

    @cached_property
    def rate(self) -> float | None:
        """The mean of the highest rates, over the ground whose rate is known from a budget or the farm's own plan."""
        rated = [
            (min(each.max_rate.value, MOST_RATE[self.made.unit]), acres)
            for each in self.job.results
            if each.max_rate.value and (acres := acres_with(Verdict.ALLOWED, each)) and not self._is_assumed(each)
        ]
        return sum(rate * acres for rate, acres in rated) / sum(acres for _, acres in rated) if rated else None

    @property
    def needed(self) -> float | None:
        return self.made.amount / self.rate if self.rate else None if self.made.amount else 0

    def _is_assumed(self, field: Result) -> bool:
        return (field.row.number(_PLAN_RATES[self.made.unit]) or 0) >= ENDLESS


class Acreage(Struct, frozen=True, dict=True):
    sources: Sequence[SourceAcres]
    jobs: Sequence[JobMap]
    """The job of each of `sources`, or a single job for liquid manure if there are none."""
    is_whole: bool
    """Whether it is known what every source makes."""

    @cached_property
    def by_field(self) -> list[float]:
        """Each field's acres that may take some source's manure."""
        fields = zip(*(job.results for job in self.jobs), strict=True)
        return [max(acres_with(Verdict.ALLOWED, each) for each in own) for own in fields]

    @property
    def spreadable(self) -> float:
        return sum(self.by_field)

    @cached_property
    def undecided(self) -> float:
        """The acres that a fact might yet open."""
        by_job = (sum(acres_with(Verdict.CANNOT_TELL, each) for each in job.results) for job in self.jobs)
        return max(by_job, default=0)

    @property
    def needed(self) -> float | None:
        """The total acres that `sources` need, or None if there are no sources or one's rate is unknown."""
        each = [source.needed for source in self.sources]
        return None if None in each or not each else sum(filter(None, each))

    @property
    def is_enough(self) -> bool | None:
        """Whether the acres suffice, or None if in doubt. They do if each source's needed / spreadable sums to <= 1."""
        if self.needed is None:
            return None
        if self.needed > self.spreadable + self.undecided:
            return False
        shares = sum(each.needed / each.spreadable for each in self.sources if each.needed)
        return True if shares <= 1 and self.is_whole else None
