"""One crop year of the kept plan beside the log: what is done, what is left, and what no longer holds."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.facts.forecast import today
from spreadable.farm.kept_plan import KeptPlan, PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.timeline import crop_year_of
from spreadable.law.books import Law
from spreadable.planning.kept_lines import (
    HauledAmount,
    JudgedLine,
    barred_windows,
    is_missed,
    judged,
    logged_amounts,
    require_plan,
    still_to_haul,
)
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.planning.year.supplies import supplies
from spreadable.planning.year.trial_passes import PassLimits, trial_passes


class FieldProgress(NamedTuple):
    """The gallons or tons of one source on one field."""

    field: str
    source: str
    unit: str
    planned: float
    applied: float
    left: float
    """In the lines that have not been hauled."""


class Opening(NamedTuple):
    """The most that a field could take of a source in one more pass, beyond the lines that still hold."""

    field: str
    source: str
    unit: str
    window: str
    rate: float
    amount: float


class PlanProgress(Struct, frozen=True):
    farm: FarmSnapshot
    law: Law
    plan: KeptPlan
    year: int
    amounts: Sequence[FieldProgress]
    to_haul: Sequence[PlanLine]
    """The year's lines that are left and still hold."""
    missed: Sequence[PlanLine]
    """The year's lines whose season passed before they were hauled."""
    broken: Sequence[JudgedLine]
    """The lines that no longer hold, of this year and later ones."""
    openings: Sequence[Opening]


def plan_progress(law: Law, farm: FarmSnapshot, year: int | None, fields: Sequence[str] = ()) -> PlanProgress:
    """Return the progress of a crop year, or with none, of the plan's year nearest today. `fields` chooses some."""
    plan, now = require_plan(farm), today()
    year = year or min(max(crop_year_of(now), plan.years[0]), plan.years[-1])
    if year not in plan.years:
        message = f"The kept plan covers {plan.years[0]} to {plan.years[-1]}, and not {year}."
        raise InputError(message, GiveOption("year", str(plan.years[0])))
    chosen, logged = set(farm.places_of(fields)), logged_amounts(law, farm, plan.years)

    def is_chosen(field: str) -> bool:
        return not fields or farm.field_names.place(field) in chosen

    left = still_to_haul(farm, plan.passes, logged)
    sums = defaultdict[tuple[str, str, str], list[float]](lambda: [0, 0, 0])
    columns: list[Sequence[PlanLine | HauledAmount]] = [plan.passes, logged, left]
    for column, passes in enumerate(columns):
        for each in (each for each in passes if each.year == year and is_chosen(each.field)):
            key = farm.field_names.spelling(each.field), farm.source_names.spelling(each.source), each.unit
            sums[key][column] += each.amount
    terms = PlanTerms.of(year, plan.terms)
    checked = judged(law, farm, [each for each in left if not is_missed(each, now)], terms)
    holding = [each.line for each in checked if each.holds]
    return PlanProgress(
        farm,
        law,
        plan,
        year,
        [FieldProgress(*key, *(round(each, 1) for each in own)) for key, own in sorted(sums.items())],
        [each for each in holding if each.year == year and is_chosen(each.field)],
        [each for each in left if each.year == year and is_chosen(each.field) and is_missed(each, now)],
        [each for each in checked if not each.holds and each.line.year >= year and is_chosen(each.line.field)],
        [each for each in _openings(law, farm, terms, holding) if is_chosen(each.field)],
    )


def _openings(law: Law, farm: FarmSnapshot, terms: PlanTerms, holding: Sequence[PlanLine]) -> list[Opening]:
    """Return the best opening of each field that has no line left in the year, largest first."""
    plan, sources = require_plan(farm), supplies(farm, terms)
    closed = [*plan.bars, *(each.field for each in holding if each.year == terms.year)]
    taken, barred = set(map(farm.field_names.place, closed)), barred_windows(farm, terms.year)
    passes = [
        each
        for each in trial_passes(farm, terms, sources, today())
        if each.field not in taken and each.method in terms.methods
        if (each.field, terms.windows[each.window].name) not in barred
    ]
    if not passes:
        return []
    limits = PassLimits(law, farm, terms, sources, passes, holding, shares_phosphorus=len(plan.years) > 1)
    best: dict[tuple[int, int], Opening] = {}
    for place, each in enumerate(passes):
        source, zones = sources[each.supply], limits.zones(place)
        step = terms.spreader(source.unit).step
        rates = np.floor(limits.advised[zones] / step + 1e-9) * step
        amounts = rates * ((rates >= rates[:, None]) @ limits.acres[zones])
        known = best.get((each.field, each.supply))
        if amounts.max() > (known.amount + 1 if known else 0):
            names = farm.field_names[each.field], source.name, source.unit, terms.windows[each.window].name
            best[each.field, each.supply] = Opening(*names, rates.item(amounts.argmax()), round(amounts.max()))
    return sorted(best.values(), key=lambda each: -each.amount)
