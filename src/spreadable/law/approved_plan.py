"""What `plan_followed` (the farm's word that it follows its approved plan) settles, and rules too doubtful to ban."""

from functools import cache
from typing import Any

import numpy as np

from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.fertility import p_index, plan_followed, rotation_p_index
from spreadable.facts.soil import field, in_plan
from spreadable.facts.work import date
from spreadable.law.budget_terms import budgeted, crops_listed, n_room, rate_is_proposed
from spreadable.law.causes import Saying
from spreadable.law.rule import RECALLED, Rule
from spreadable.logic.columns import Choices, Mask
from spreadable.logic.conditions import Condition, when
from spreadable.logic.derived import Undecided, Vouched, Waived
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Choice, Number, Rows, Term, term_class
from spreadable.logic.units import GAL_PER_ACRE, TON_PER_ACRE, Quantity

ON_ITS_WORD = "as stated by the farm"
MOST_GALLONS, MOST_TONS = Quantity(40_000, GAL_PER_ACRE), Quantity(60, TON_PER_ACRE)
"""The highest totals in a crop year that `plan_followed` can vouch for. These figures are ours, and never ban."""
RATE_READING = (
    f"`plan_followed` settles a blank rate up to {MOST_GALLONS} or {MOST_TONS} in the crop year, unless a nutrient "
    "budget lists the field's crops. Those figures are ours: past them the plan's rate is asked for."
)
MEAN_INDEX_READING = (
    "A blank mean is unknown. `plan_followed` settles it, and so does `in_plan` where this year's index is within the "
    "limit, since such a plan must keep to that mean."
)


@cache
def as_planned(fact: Fact[Any]) -> Condition:
    """Return the test that `fact` is blank, and that the farm states that it follows its plan."""
    phrases = (
        f"the farm's word does not stand in for {fact.label}",
        f"the approved plan accounts for {fact.label}, {ON_ITS_WORD}",
    )
    return Waived(label=f"the farm's word on {fact.label}", phrases=phrases, of=fact, by=plan_followed).yes


def _at_least(rate: NumberFact, least: Quantity) -> Number:
    return Vouched(
        label=rate.label, unit=rate.unit, of=rate, by=plan_followed, value=Range(least.value), note=ON_ITS_WORD
    )


planned_gallons, planned_tons = _at_least(a2809_gal_ac, MOST_GALLONS), _at_least(a2809_ton_ac, MOST_TONS)


def mean_p_index_within(limit: Quantity) -> Condition:
    within = rotation_p_index <= limit
    return when(rotation_p_index.stated, within, (in_plan.yes & (p_index <= limit)) | within)


@term_class
class _BudgetBinds(Choice):
    """Whether there is a nutrient budget that `plan_followed` does not replace.

    It replaces only a budget that can set no N limit. If Spreadable chose the rate, or the field has crops listed for
    other years, the plan's A2809 rate must be stated too.
    """

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return budgeted, plan_followed, n_room, date, field, rate_is_proposed, crops_listed, a2809_gal_ac, a2809_ton_ac

    def evaluate(self, rows: Rows) -> Choices:
        binds = _may_be(rows, budgeted, "yes")
        if not binds.any():
            return Choices.constant(self.bits("no"), rows.size)
        no_limit = np.isinf(rows[n_room].high) & rows.stated(field) & np.isfinite(rows[date].high)
        typed = rows.stated(a2809_gal_ac) | rows.stated(a2809_ton_ac)
        by_word_alone = _may_be(rows, rate_is_proposed, "no") & _may_be(rows, crops_listed, "no")
        vouched = ~_may_be(rows, plan_followed, "no") & (typed | by_word_alone)
        binds = binds & ~(no_limit & vouched)
        return Choices.flags(~binds, binds)


def _may_be(rows: Rows, choice: Choice, option: str) -> Mask:
    return rows[choice].may_be(choice.bits(option))


budget_binds = _BudgetBinds(
    label="a budget that binds", phrases=("no nutrient budget can be made", "there is a nutrient budget")
)


def open_until(fact: Fact[Any], holds: str, fails: str) -> Condition:
    """Return a condition that is always unknown, and that asks for `fact`."""
    return Undecided(label=f"whether {holds}", phrases=(fails, holds), asks=fact).yes


_followed = plan_followed.yes.called(f"it is as the approved plan says, {ON_ITS_WORD}", "it is not as planned")
_may_allow = open_until(plan_followed, "the approved plan allows it", "the approved plan does not allow it")
plan_allows = _followed | _may_allow
plan_allows_rate = (_followed & rate_is_proposed.no) | _may_allow
"""Like `plan_allows`, but `plan_followed` does not vouch for a rate that Spreadable chose."""


def by_budget(limit: Condition, budget: Choice = budget_binds) -> Condition:
    """Return a condition that is `limit` where there is a `budget`, and otherwise `plan_allows`."""
    return when(budget.yes, limit, plan_allows)


def recalled_limit(
    *,
    name: str,
    cite: str,
    summary: str,
    applies: Condition,
    requires: Condition,
    unless: Condition,
    says: tuple[Saying, ...],
    reading: str = "",
) -> Rule:
    """Return a rule whose figure is only recalled. Exceeding it gives cannot-tell, so `unless` must never be false."""
    return Rule(
        name=name,
        cite=cite,
        summary=summary,
        evidence=RECALLED,
        applies=applies,
        requires=requires,
        unless=unless,
        says=says,
        bans=False,
        reading=f"It is only recalled, so past it the answer is cannot-tell, and never prohibited. {reading}".strip(),
    )
