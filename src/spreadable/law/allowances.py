"""Limits that only the nutrient budget can test."""

from functools import cache
from typing import Any

import numpy as np

from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac
from spreadable.facts.fertility import rotation_p_index
from spreadable.facts.work import form, solids_pct
from spreadable.law.approved_plan import by_budget, open_until, plan_allows_rate, recalled_limit
from spreadable.law.budget_terms import PhosphorusBalance, YearSpan, budgeted, n_advised, on_a_legume, p2o5_room
from spreadable.law.causes import Cause, Saying
from spreadable.law.common import A2809_LIQUID, CAFO_SOLID, THE_WHOLE, n_in_year, p2o5_in_year, within_budget
from spreadable.law.rule import CHECKED, Caution, Provision, Rule
from spreadable.logic.columns import Choices
from spreadable.logic.conditions import Condition, when
from spreadable.logic.terms import Choice, Number, Rows, Term, term_class
from spreadable.logic.units import Quantity

BUDGET_READING = (
    "It is tested in available nutrients, and whatever the budget lacks is asked for. With no nutrient tables, or "
    "no crop listed, `plan_followed` settles it. The plan's A2809 rate does not."
)
BALANCE_READING = (
    "The latest years that the crops allow are balanced. Where manure of earlier years would tip the balance, the "
    "plan may have begun its count sooner, so the answer waits on `plan_followed`."
)


@term_class
class _PlanRate(Choice):
    """Whether the plan's rate is stated for each form that the manure may have."""

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return a2809_gal_ac, a2809_ton_ac, form, solids_pct

    def evaluate(self, rows: Rows) -> Choices:
        analysed, solids, forms = rows.stated(solids_pct), rows[solids_pct], rows[form]
        liquid = np.where(analysed, solids.low < CAFO_SOLID.value, forms.may_be(form.bits("liquid")))
        solid = np.where(analysed, solids.high > A2809_LIQUID.value, forms.may_be(form.bits("solid")))
        given = (~liquid | rows.stated(a2809_gal_ac)) & (~solid | rows.stated(a2809_ton_ac))
        return Choices.flags(~given, given)


plan_rate = _PlanRate(label="the plan's own rate", phrases=("the plan's rate is not given", "the plan's rate is given"))


@cache
def _share_of_removal(span: YearSpan) -> Number:
    applied = p2o5_in_year + span.elsewhere
    return applied.percent_of(span.removal).called(f"the P2O5 of {span.name}, as a share of what the crops remove,")


def within_removal(balance: PhosphorusBalance, share: Quantity) -> Condition:
    """Return the test that the P2O5 of some years is at most a `share` of what their crops remove."""
    from_earlier = balance.leaves_out_manure.no | (_share_of_removal(balance.earliest) <= share) | plan_allows_rate
    return by_budget((_share_of_removal(balance.latest) <= share) & from_earlier)


within_p2o5_need = (
    p2o5_in_year.percent_of(p2o5_room).called("the crop year's manure P2O5, as a share of what the crop still needs,")
    <= THE_WHOLE
)

by_p_index = rotation_p_index.stated
STRATEGY_READING = "A plan that gives the rotation's P Index is taken to use it, and any other to use the soil test."

_within_advice = (
    n_in_year.percent_of(n_advised).called("the crop year's manure N, as a share of what is advised,") <= THE_WHOLE
)
_OWN_RATE = "the plan's own rate allows it", "the plan's own rate does not allow it"
_gallons_may_allow, _tons_may_allow = open_until(a2809_gal_ac, *_OWN_RATE), open_until(a2809_ton_ac, *_OWN_RATE)


def legume_cap(prefix: str, cite: str, in_scope: Condition, solid: Condition) -> Rule:
    """Return the cap on N ahead of a legume, for a paragraph that holds manure to the A2809 rate."""
    return recalled_limit(
        name=f"{prefix}-n-on-a-legume",
        cite=cite,
        summary="The crop year's manure may supply no more N than the legume is thought to remove.",
        applies=in_scope & on_a_legume.yes & plan_rate.no,
        requires=_within_advice,
        unless=when(solid, _tons_may_allow, _gallons_may_allow),
        says=(Saying(Cause.YEARS_N, "A legume may take no more N than it removes."),),
        reading="The plan's own rate settles it, and `plan_followed` does not.",
    )


def nitrogen_limits(prefix: str, cite: str, in_scope: Condition, solid: Condition) -> tuple[Provision, ...]:
    """Return the legume's cap and the cautions about N, for a paragraph that holds manure to the A2809 rate."""
    applies = in_scope & budgeted.yes
    return (
        Caution(
            name=f"{prefix}-n-over-recommended",
            cite=cite,
            summary="The crop year's N is within A2809's limit, but over the rate that it recommends.",
            evidence=CHECKED,
            applies=applies & on_a_legume.no & within_budget & ~_within_advice,
        ),
        legume_cap(prefix, cite, in_scope, solid),
        Caution(
            name=f"{prefix}-plan-rate-over-budget",
            cite=cite,
            summary="The plan's own rate decides, but by the nutrient budget the crop year's N is over A2809's limit.",
            evidence=CHECKED,
            applies=applies & plan_rate.yes & ~within_budget,
        ),
    )
