"""A farm's nutrient budgets for one crop year."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import Import, SetFact
from spreadable.errors import InputError, Problem
from spreadable.evaluate.evaluation import evaluate
from spreadable.evaluate.jobs import Jobs
from spreadable.farm.field_pieces import FIRST_PIECE
from spreadable.farm.names import NOWHERE
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Settings
from spreadable.law.books import Law
from spreadable.law.rule import Edition
from spreadable.logic.terms import Rows
from spreadable.nutrients.budget import Budget
from spreadable.planning.year.plan_terms import require_crop_year

NO_RULES = Law(Edition.IN_FORCE, ())
"""A law with no rules, so that making a budget does not cut the map at any setback."""


class FarmBudget(Struct, frozen=True):
    farm: FarmSnapshot
    year: int
    fields: Sequence[Budget]
    """A budget for each of the farm's field names. Where a field's parts differ, it is that with least N left."""
    warnings: Sequence[Problem]
    facts: Rows
    """A row for each field, with all that is known of it."""
    parts: Mapping[int, Sequence[Budget]]
    """For each field whose parts differ, a budget for each of the other parts."""

    def of(self, places: Iterable[int] = ()) -> list[Budget]:
        """Return the budgets of some fields, or of all but the former ones, each followed by those of its parts."""
        former = range(self.farm.fields.size, len(self.farm.known_fields))
        chosen = list(places) or [place for place in range(len(self.fields)) if place not in former]
        return [each for place in chosen for each in (self.fields[place], *self.parts.get(place, ()))]


def farm_budget(farm: FarmSnapshot, year: int, settings: Settings, as_of: float = math.inf) -> FarmBudget:
    """Return the budget of every field that the farm or a table names. `settings` fills the log's blanks too.

    Each field has the boundary that it had on the day `as_of`, or else today's.
    """
    require_crop_year(year)
    if not (places := range(len(farm.field_names))):
        raise InputError("The farm has no fields. Import them first.", Import("fields"))
    evaluation = evaluate(
        NO_RULES, farm, replace(Jobs.on_fields(farm, places, settings), settings_fill_log=True, as_of=as_of)
    )
    warnings = []
    if unplaced := int((farm.log_fields == NOWHERE).sum()):
        message = f"{unplaced:,} of the logged applications name no field, so each may have gone on any."
        warnings.append(
            Problem(message, "Correct them, or import the log again with its field.", actions=(SetFact("field"),))
        )
    fields = [evaluation.budget(place, year) for place in places]
    parts = {place: list(_other_parts(farm, fields[place], evaluation.budgets(place, year))) for place in places}
    return FarmBudget(farm, year, fields, warnings, evaluation.facts, parts)


def _other_parts(farm: FarmSnapshot, tightest: Budget, pieces: Mapping[int, Budget]) -> Iterator[Budget]:
    """Yield the budgets of a field's `pieces` that differ from the `tightest`, each named by its history."""
    seen = [_figures(tightest)] if len(pieces) > 1 else []
    for number, budget in pieces.items():
        if budget is not tightest and (figures := _figures(budget)) not in seen:
            seen.append(figures)
            under = farm.pieces.under[number - FIRST_PIECE][:-1]
            was = f"was {farm.field_names[farm.pieces.boundaries[under[-1]].place]}" if under else "is new ground"
            name = f"{budget.field.name}, the part that {was}"
            yield Budget(replace(budget.field, name=name), budget.year, budget.practice)


def _figures(budget: Budget) -> object:
    amounts = (budget.n_limit, budget.n_remaining, budget.applied("p2o5"), budget.applied("k2o"))
    return budget.crop, budget.soil_test, [(round(each.low, 6), round(each.high, 6)) for each in amounts]
