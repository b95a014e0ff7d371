"""Each field's budget under a plan, and the fertilizer that it still needs after its manure and every credit."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spreadable.evaluate.evaluation import evaluate
from spreadable.evaluate.jobs import Jobs, Relation
from spreadable.facts.soil import field_acres
from spreadable.farm.kept_plan import PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_rows
from spreadable.judging.known import Settings
from spreadable.nutrients.budget import Budget
from spreadable.planning.field_budgets import NO_RULES
from spreadable.planning.year.plan_terms import PlanTerms

PRODUCTS = {
    "N": ("urea (46-0-0)", 0.46),
    "P2O5": ("triple superphosphate (0-46-0)", 0.46),
    "K2O": ("potash (0-0-60)", 0.6),
}
"""A product for each nutrient, and the share of its weight that the nutrient is."""
_WORTH_A_PASS = 10
"""Fewer lb/ac than this are not bought."""


class Purchase(NamedTuple):
    """One product for one field and crop year. The figures are None where the budget cannot give them."""

    year: int
    field: str
    nutrient: str
    product: str
    lb_ac: float | None = None
    """Pounds of the nutrient per acre."""
    tons: float | None = None
    """Tons of the product."""
    cost: float | None = None


class PlannedBudget(NamedTuple):
    budget: Budget
    purchases: Sequence[Purchase]
    """What the crop surely lacks."""


def planned_budgets(
    farm: FarmSnapshot, lines: Sequence[PlanLine], years: Sequence[PlanTerms], settings: Settings
) -> list[PlannedBudget]:
    """Return the budget of each field with a crop in each year, once `lines` have been hauled."""
    places = range(farm.fields.size)
    rows = read_rows([*(each.facts for each in lines), *({"field": farm.field_names[place]} for place in places)])
    jobs = Jobs(rows, relation=Relation.ALONE, counted=len(lines), settings=settings)
    evaluation = evaluate(NO_RULES, farm, jobs)
    acres = evaluation.stated.known.rows[field_acres].low[evaluation.stated.runs.first[len(lines) :]].tolist()
    return [
        PlannedBudget(budget, list(_purchases(budget, farm.field_names[place], acres[place], terms)))
        for terms in years
        for place in places
        if (budget := evaluation.budget(len(lines) + place, terms.year)).crop
    ]


def _purchases(budget: Budget, field: str, acres: float, terms: PlanTerms) -> Iterator[Purchase]:
    """Yield the fertilizer to buy for one budget. P2O5 and K2O left over from the rotation's earlier years count."""
    n = budget.nitrogen.recommended_less_legume - budget.earlier_manure_n - budget.manure_n - budget.fertilizer_n
    needs = [
        (n, 0.0),
        *((budget.recommended(each) - budget.applied(each), _left_over(budget, each)) for each in ("p2o5", "k2o")),
    ]
    for (nutrient, (product, share)), (need, banked), price in zip(PRODUCTS.items(), needs, terms.prices, strict=True):
        if math.isinf(need.high) or (need.high - banked >= _WORTH_A_PASS and not acres):
            yield Purchase(terms.year, field, nutrient, product)
        elif (rate := round(max(need.low - banked, 0))) >= _WORTH_A_PASS:
            pounds = rate * acres
            yield Purchase(
                terms.year, field, nutrient, product, rate, round(pounds / share / 2_000, 2), round(pounds * price, 2)
            )


def _left_over(budget: Budget, nutrient: str) -> float:
    """Return the lb/ac that the rotation's earlier years surely got beyond both their need and their removal."""
    banked = 0.0
    for year in (each for each in budget.rotation() if each.year < budget.year):
        used = max(year.recommended(nutrient).high, year.removal(nutrient).high)
        banked = max(banked + year.applied(nutrient).low - used, 0)
    return banked
