"""A farm's nutrient budgets for one crop year."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spreadable.actions import Import, SetFact
from spreadable.errors import InputError, Problem
from spreadable.evaluate.evaluation import evaluate
from spreadable.evaluate.jobs import Jobs
from spreadable.facts.crop import crop_year
from spreadable.facts.forecast import today
from spreadable.farm.names import NOWHERE
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Settings
from spreadable.law.books import Law
from spreadable.law.rule import Edition
from spreadable.logic.terms import Rows
from spreadable.nutrients.budget import Budget

_NO_RULES = Law(Edition.IN_FORCE, ())
"""A budget is no verdict, so the map need not be cut at any setback."""


@dataclass(frozen=True)
class FarmBudget:
    farm: FarmSnapshot
    year: int
    fields: Sequence[Budget]
    warnings: Sequence[Problem]
    facts: Rows
    """A row for each field, with all that is known of it."""


def farm_budget(farm: FarmSnapshot, year: int, settings: Settings) -> FarmBudget:
    """Return the budget of every field that the farm or a table names. `settings` fills the log's blanks too."""
    if not crop_year.plausible.low <= year <= crop_year.plausible.high:
        raise InputError(f"{year} is not a crop year. Give the year of the harvest, such as {today().year}.")
    if not (places := range(len(farm.field_names))):
        raise InputError("The farm has no fields. Import them first.", Import("fields"))
    evaluation = evaluate(_NO_RULES, farm, replace(Jobs.on_fields(farm, places, settings), settings_fill_log=True))
    warnings = []
    if unplaced := int((farm.log_fields == NOWHERE).sum()):
        message = f"{unplaced:,} of the logged applications name no field, so each may have gone on any."
        warnings.append(
            Problem(message, "Correct them, or import the log again with its field.", actions=(SetFact("field"),))
        )
    return FarmBudget(farm, year, [evaluation.budget(place, year) for place in places], warnings, evaluation.facts)
