"""The highest rate, found by trying the rates at which some total meets a figure of the law.

It rests on one property of the rule books, which a test checks: a higher rate never mends a breach.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spreadable.facts.work import rate_gal_ac, rate_ton_ac
from spreadable.judging.amounts import RATES, at_rate, weighed
from spreadable.judging.results import Limit
from spreadable.judging.verdicts import Verdicts, union
from spreadable.law.books import Law
from spreadable.law.rule import Rule
from spreadable.logic.batch import Batch, RowSet, row_set
from spreadable.logic.columns import Floats, Ints, Mask, Numbers

STEP = 0.01
"""Limits are rounded down to this."""
ENDLESS = 1e9
"""A rate above every limit."""


@dataclass(frozen=True)
class Limits:
    """A limit for each row."""

    value: Floats
    """Infinite if no rule caps it."""
    tons: Mask
    rule: Ints
    """The place in the law of the rule that a little more would break."""
    law: Law

    def __getitem__(self, row: int) -> Limit:
        unit = (rate_ton_ac if self.tons[row] else rate_gal_ac).unit.symbol
        if np.isinf(self.value[row]):
            return Limit(None, unit, None)
        value = self.value.item(row)
        return Limit(int(value) if value.is_integer() else value, unit, self.law.rules[self.rule.item(row)].cite)


def max_rate(verdicts: Verdicts) -> Limits:
    """The highest rate that is sure to be allowed."""
    fixed = union(rows for rule, rows in verdicts.in_doubt.items() if not _turns_on_rate(rule))
    return _search(
        verdicts,
        hopeless=fixed,
        passes=lambda trial: trial.allowed,
        end=lambda total: total.high,
        blamed=lambda trial: [trial.surely_broken, trial.in_doubt],
    )


def rate_cap(verdicts: Verdicts) -> Limits:
    """The highest rate that is not sure to be prohibited."""
    fixed = union(rows for rule, rows in verdicts.surely_broken.items() if not _turns_on_rate(rule))
    return _search(
        verdicts,
        hopeless=fixed,
        passes=lambda trial: trial.allowed | trial.cannot_tell,
        end=lambda total: total.low,
        blamed=lambda trial: [
            {rule: rows for rule, rows in trial.broken.items() if _turns_on_rate(rule)},
            trial.broken,
        ],
    )


def _turns_on_rate(rule: Rule) -> bool:
    return not rule.inputs.isdisjoint(RATES)


def _search(
    verdicts: Verdicts,
    *,
    hopeless: RowSet,
    passes: Callable[[Verdicts], RowSet],
    end: Callable[[Numbers], Floats],
    blamed: Callable[[Verdicts], list[dict[Rule, RowSet]]],
) -> Limits:
    law, batch = verdicts.law, verdicts.batch
    value = np.zeros(batch.rows.size)
    hopeful = np.flatnonzero(~batch.mask(hopeless))
    if len(hopeful):
        value[hopeful] = _highest(law, law.batch(batch.rows.take(hopeful)), passes, end)

    just_over = Verdicts(law, batch.changed(at_rate(batch.rows, (value + STEP).round(2))))
    rule, unblamed = np.zeros(batch.rows.size, np.int64), row_set(value < ENDLESS)
    for suspects in blamed(just_over):
        for suspect, rows in suspects.items():
            if rows := rows & unblamed:
                rule[batch.mask(rows)] = law.rules.index(suspect)
                unblamed ^= rows
    return Limits(np.where(value < ENDLESS, value, np.inf), weighed(batch.rows), rule, law)


def _highest(law: Law, batch: Batch, passes: Callable[[Verdicts], RowSet], end: Callable[[Numbers], Floats]) -> Floats:
    def is_passed(rates: Floats) -> Mask:
        nonlocal batch
        batch = batch.changed(at_rate(batch.rows, rates))
        return batch.mask(passes(Verdicts(law, batch)))

    candidates = _candidates(law, batch, end)
    rows = np.arange(batch.rows.size)
    good, bad = np.zeros_like(rows), np.full_like(rows, candidates.shape[1])
    while (bad - good > 1).any():
        middle = (good + bad) // 2
        passed = is_passed(candidates[rows, middle])
        good, bad = np.where(passed, middle, good), np.where(passed, bad, np.maximum(middle, good + 1))
    best = candidates[rows, good]
    more = (best + STEP).round(2)
    return np.where(is_passed(more), more, best)


def _candidates(law: Law, batch: Batch, end: Callable[[Numbers], Floats]) -> Floats:
    """For each row, in order: 0, a rate within a step below each one at which a total meets a figure, and no limit.

    Each total is a straight line in the rate, so two points on it give those rates.
    """
    size, far = batch.rows.size, 1e6
    at_zero = batch.rows.changed(at_rate(batch.rows, np.zeros(size)))
    at_far = batch.rows.changed(at_rate(batch.rows, np.full(size, far)))
    candidates = [np.zeros(size), np.full(size, ENDLESS)]
    for variable in law.diagrams.variables:
        if variable.term.reads(RATES):
            start = end(at_zero[variable.term])
            with np.errstate(invalid="ignore", divide="ignore"):
                per_unit = far / (end(at_far[variable.term]) - start)
                for edge in variable.edges:
                    rate = np.floor((edge - start) * per_unit / STEP - 0.01) * STEP
                    candidates.append(np.where(rate > 0, np.minimum(rate, ENDLESS), 0).round(2))
    return np.sort(np.column_stack(candidates), axis=1)
