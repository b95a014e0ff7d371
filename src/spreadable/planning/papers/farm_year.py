"""A farm in one crop year: all that its papers rest on."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import SetRow
from spreadable.errors import Problem
from spreadable.evaluate.assumptions import Assumptions
from spreadable.evaluate.evaluation import Evaluation, evaluate
from spreadable.evaluate.jobs import Jobs
from spreadable.facts import crop
from spreadable.facts.forecast import today
from spreadable.facts.whole_farm import cafo
from spreadable.farm.herd import CAPACITY, herd_in, permit_doubts
from spreadable.farm.kept_plan import PlanLine
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Settings
from spreadable.law.books import Law
from spreadable.law.nr243.plan_figures import PLAN_YEARS, WINTER_QUANTITY
from spreadable.nutrients.livestock import DAYS_A_YEAR, AnimalGroup, animal_units
from spreadable.planning.farm_maps import FarmMap, JobMap
from spreadable.planning.fertilizer import PlannedBudget, planned_budgets
from spreadable.planning.field_budgets import FarmBudget, farm_budget
from spreadable.planning.kept_lines import as_hauls, is_missed, logged_amounts, open_lines
from spreadable.planning.papers.acreage import Acreage, SourceAcres, spring_job
from spreadable.planning.papers.storage_levels import Storage, storages
from spreadable.planning.papers.winter_fields import (
    WinterOption,
    joined,
    untilled_crops,
    winter_end,
    winter_jobs,
    with_passes,
)
from spreadable.planning.year.plan_terms import PlanTerms, require_crop_year
from spreadable.planning.year.supplies import Overflow, Supply, first_year, less_hauled, stocks, undated
from spreadable.progress import Progress


class FarmYear(Struct, frozen=True, eq=False, dict=True):
    """Each part is worked out when it is first read."""

    law: Law
    farm: FarmSnapshot
    year: int
    settings: Settings
    progress: Progress | None = None
    lost: Sequence[int] = ()
    """The indices of fields to leave out."""

    def __post_init__(self) -> None:
        require_crop_year(self.year)

    @property
    def has_permit(self) -> bool | None:
        stated = {**self.farm.settings, **self.settings}.get(cafo)
        return True if stated == cafo.bits("yes") else False if stated == cafo.bits("no") else None

    @cached_property
    def herd(self) -> list[AnimalGroup]:
        return herd_in(self.farm, self.year)

    @property
    def animal_units(self) -> float | None:
        return animal_units(self.herd) if self.herd else None

    @cached_property
    def log(self) -> Evaluation:
        """The farm's whole log."""
        jobs = Jobs.logged(self.farm, np.arange(self.farm.log.size), self.settings)
        return evaluate(self.law, self.farm, jobs, progress=self.progress)

    @property
    def is_planned(self) -> bool:
        return self.farm.plan is not None and self.year in self.farm.plan.years

    @cached_property
    def to_haul(self) -> list[PlanLine]:
        """The kept plan's passes of any year that the log does not show."""
        return open_lines(self.law, self.farm) if self.farm.plan else []

    @cached_property
    def coming(self) -> list[PlanLine]:
        """Those of `to_haul` whose season is not over."""
        return [each for each in self.to_haul if not is_missed(each, today())]

    @cached_property
    def storages(self) -> list[Storage]:
        return list(storages(self.farm, self.year, self.sources))

    @cached_property
    def terms(self) -> PlanTerms:
        return PlanTerms.of(self.year, self.farm.plan.terms if self.farm.plan else {})

    @cached_property
    def sources(self) -> list[Supply]:
        """The manure sources, less the logged and `coming` passes, with inflow through all of `years`."""
        found = stocks(self.farm, self.terms, self.years[-1])
        logged = logged_amounts(self.law, self.farm, range(first_year(found, self.year), self.years.stop + 1))
        return less_hauled(found, [*logged, *as_hauls(self.farm, self.coming)])

    @property
    def years(self) -> range:
        """The crop years that a plan starting in this year must cover."""
        return range(self.year, self.year + int(PLAN_YEARS.value))

    @cached_property
    def planned_budgets(self) -> list[PlannedBudget]:
        """The nutrient budgets for each of `years`, counting the logged and `coming` passes."""
        terms = list(map(self.terms.in_year, self.years))
        return planned_budgets(self.farm, self.coming, terms, {**self.terms.settings, **self.settings})

    @cached_property
    def budget(self) -> FarmBudget:
        return farm_budget(self.farm, self.year, self.settings)

    @cached_property
    def acreage(self) -> Acreage:
        """The acres needed and available for the whole year's manure, as if none had been spread yet that year."""
        if not self.farm.fields.size:
            return Acreage([], [], is_whole=False)
        earlier = np.flatnonzero(~(self.log.crop_years.low >= self.year))
        tables = {**self.farm.tables, TableKind.LOG: self.farm.log.take(earlier)}
        fresh = replace(self.farm, tables=tables, entries=self.farm.entries[earlier])

        def job(unit: str, source: str) -> JobMap:
            return self._on_every_field(fresh, "in spring", *spring_job(self.year, unit, source))

        sources = [
            SourceAcres(each.source, each.made, job(each.unit, each.source)) for each in self.storages if each.made
        ]
        jobs = [each.job for each in sources] or [job("gal", "")]
        return Acreage(sources, jobs, is_whole=len(sources) == len(self.storages))

    @cached_property
    def winter(self) -> list[WinterOption]:
        """The options for winter spreading, counting the log and the passes planned up to the winter's end."""
        farm = with_passes(self.farm, [each for each in self.coming if each.day <= winter_end(self.year)])
        monthly = (
            WinterOption(unit, self._on_every_field(farm, month, job, assumptions), (month,))
            for unit, month, job, assumptions in winter_jobs(farm, self.year)
        )
        return list(joined(monthly))

    def winter_quantity(self, unit: str) -> float | None:
        """Return the least that a winter plan must cover of the manure in one unit, or None if that is not known."""
        made = [each.made for each in self.storages if each.unit in (unit, "")]
        if None in made or not self.storages:
            return None
        return sum(each.amount for each in made if each) * WINTER_QUANTITY.value / DAYS_A_YEAR

    @property
    def later_overflows(self) -> dict[str, Overflow]:
        """How each source first overflows in the kept plan's later years, by its name."""
        planned = [year for year in self.years[1:] if self.farm.plan and year in self.farm.plan.years]
        later = (each.in_year(self.terms.in_year(year)) for year in reversed(planned) for each in self.sources)
        return {each.name: over for each in later if (over := each.overflow(today()))}

    @cached_property
    def warnings(self) -> list[Problem]:
        """What is doubtful or lacking in the herd and its storage."""
        found = [*permit_doubts(self.farm, self.year), *undated(self.sources)]
        for each in self.storages:
            name = f'"{each.source}"'
            if not each.unit:
                cure = SetRow(TableKind.SOURCES, {"source": each.source, "form": "liquid"})
                found.append(Problem(f"Is {name} liquid or solid?", "Give its form.", actions=(cure,)))
                continue
            if not each.made:
                cure_ = "Name it in the herd table, or import a whole crop year's storage records."
                found.append(Problem(f"Neither book values nor hauling records tell what comes into {name}.", cure_))
            elif each.made.doubt:
                found.append(Problem(each.made.doubt))
            if each.capacity is None:
                cure = SetRow(TableKind.SOURCES, {"source": each.source, CAPACITY[each.unit].name: "AMOUNT"})
                found.append(Problem(f"{name} has no capacity.", "Give what is usable.", actions=(cure,)))
            if each.overdrawn > (each.made.amount if each.made else 0) / 20:
                message = f"The passes take {each.overdrawn:,.0f} {each.unit} more from {name} than it can have held."
                found.append(Problem(message, "Check its level, the herd, and the rates and acres that are logged."))
        return found

    def drawn(self, jobs: Sequence[JobMap]) -> FarmMap | None:
        """Return `jobs` on the fields that have boundaries, or None if there is nothing to draw."""
        if not (jobs and (mapped := range(len(self.farm.site.fields)))):
            return None

        def on_mapped(job: JobMap) -> JobMap:
            old = job.evaluation
            return self._on(old.farm, mapped, job.season, old.jobs.settings, old.assumptions)

        return FarmMap(self.farm, self.law, list(map(on_mapped, jobs)) if self.farm.unbounded else jobs)

    def _on_every_field(self, farm: FarmSnapshot, season: str, job: Settings, assumptions: Assumptions) -> JobMap:
        places = [each for each in farm.places_of(()) if each not in self.lost]
        return self._on(farm, places, season, {**self.settings, **job}, assumptions)

    def _on(
        self, farm: FarmSnapshot, places: Sequence[int], season: str, job: Settings, assumptions: Assumptions
    ) -> JobMap:
        jobs = replace(Jobs.on_fields(farm, places, job), to_vary=True)
        if crop.fall_tillage in assumptions.facts:
            jobs = replace(jobs, rows=jobs.rows.changed({crop.fall_tillage: untilled_crops(farm, places, self.year)}))
        return JobMap(evaluate(self.law, farm, jobs, assumptions, self.progress), season)
