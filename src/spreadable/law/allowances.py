"""Limits that only the nutrient budget can test, and what becomes of them where the plan's own rate is given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac
from spreadable.facts.fertility import p_ppm, rotation_p_index
from spreadable.facts.work import form, rate_gal_ac, rate_ton_ac, solids_pct
from spreadable.law.budget_terms import YearSpan, budgeted, four_years, n_advised, on_a_legume, p2o5_room, rotation
from spreadable.law.common import A2809_LIQUID, CAFO_SOLID, THE_WHOLE, n_in_year, p2o5_in_year, within_budget
from spreadable.law.rule import CHECKED, RECALLED, Caution, Provision
from spreadable.logic.columns import Choices, Mask, Numbers
from spreadable.logic.conditions import Condition
from spreadable.logic.terms import Blame, Choice, Number, Rows, Term

_RATES = (rate_gal_ac, rate_ton_ac)
_ABOVE_EVERY_LIMIT = 1e12

PLAN_RATE_READING = (
    "It is tested only with a nutrient budget, in available nutrients. Where the plan's own A2809 rate is given, that "
    "rate is taken to hold this limit unless the budget shows that it is surely broken."
)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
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
by_budget = budgeted.yes & plan_rate.no
"""The budget alone sets the rate, so whatever it lacks is asked for."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Use(Number):
    """How much of a limit is used. Under the plan's own rate, what the budget leaves open counts for the farm."""

    of: Number

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return self.of, plan_rate

    def evaluate(self, rows: Rows) -> Numbers:
        used, trusted = rows[self.of], _trusted(rows)
        if not (trusted & rows[budgeted].may_be(budgeted.bits("yes"))).any():
            return used
        tops = {rate: np.minimum(rows[rate].high, _ABOVE_EVERY_LIMIT) for rate in _RATES}
        at_top = rows.changed({rate: Numbers(top, top) for rate, top in tops.items()})[self.of]
        return Numbers(used.low, at_top.low).where(trusted, used)

    def blame(self, rows: Rows, among: Mask) -> Blame:
        for term, open_ in self.of.blame(rows, among):
            yield term, open_ if any(term is rate for rate in _RATES) else open_ & ~_trusted(rows)


def _trusted(rows: Rows) -> Mask:
    return rows[plan_rate].may_be(plan_rate.bits("yes"))


def use(amount: Number, label: str = "") -> Use:
    return Use(label=label or amount.label, unit=amount.unit, of=amount)


@dataclass(frozen=True)
class Allowance:
    """A limit on some `Use`. A rule requires `kept` where it is `tested`."""

    kept: Condition

    @cached_property
    def tested(self) -> Condition:
        return budgeted.yes & (plan_rate.no | ~self.kept)


def _share_of_removal(window: YearSpan, name: str) -> Use:
    applied = p2o5_in_year + window.elsewhere
    return use(applied.percent_of(window.removal), f"the P2O5 of {name}, as a share of what the crops remove,")


over_the_rotation = _share_of_removal(rotation, "the rotation")
over_four_years = _share_of_removal(four_years, f"{four_years.years} years")
within_p2o5_need = (
    use(p2o5_in_year.percent_of(p2o5_room), "the crop year's manure P2O5, as a share of what the crop still needs,")
    <= THE_WHOLE
)

p_counts = p_ppm.stated | by_budget
"""A stated soil test always binds. A blank one is asked for only where the budget sets the rate."""
by_p_index = rotation_p_index.stated
STRATEGY_READING = "A plan that gives the rotation's P Index is taken to use it, and any other to use the soil test."

_over_advised = n_in_year.percent_of(n_advised) > THE_WHOLE


def nitrogen_cautions(prefix: str, cite: str, in_scope: Condition) -> tuple[Provision, ...]:
    """Return the cautions about N for a paragraph that caps manure at the A2809 rate."""
    applies = in_scope & budgeted.yes
    return (
        Caution(
            name=f"{prefix}-n-over-recommended",
            cite=cite,
            summary="The crop year's N is within A2809's limit, but over the rate that it recommends.",
            evidence=CHECKED,
            applies=applies & on_a_legume.no & within_budget & _over_advised,
        ),
        Caution(
            name=f"{prefix}-n-on-a-legume",
            cite=cite,
            summary="The crop year's manure N is more than this legume is thought to remove, which NRCS 590 forbids.",
            evidence=RECALLED,
            applies=applies & on_a_legume.yes & _over_advised,
        ),
        Caution(
            name=f"{prefix}-plan-rate-over-budget",
            cite=cite,
            summary="The plan's own rate decides, but by the nutrient budget the crop year's N is over A2809's limit.",
            evidence=CHECKED,
            applies=applies & plan_rate.yes & ~within_budget,
        ),
    )
