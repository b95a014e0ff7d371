"""The highest rate, found by trying the rates at which some total meets a figure of the law.

It rests on one property of the rule books, which a test checks: a higher rate never mends a breach.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from spreadable.facts.work import rate_gal_ac, rate_ton_ac
from spreadable.judging.amounts import RATES, at_rate, weighed
from spreadable.judging.coded import Coded
from spreadable.judging.outcomes import Limit
from spreadable.judging.verdicts import Verdicts
from spreadable.law.rule import Rule
from spreadable.logic.batch import Batch, RowSet, row_set, union
from spreadable.logic.columns import Column, Floats, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input

STEP = 0.01
"""Limits are rounded down to this."""
ENDLESS = 1e9
"""A rate above every limit."""


class Limits(ABC):
    """For each row, the highest rate that passes a subclass's test, in the unit of the row's own rate."""

    def __init__(self, verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        self._rules = verdicts.at_stake(dict.fromkeys(RATES, Numbers.constant(Range(), verdicts.batch.rows.size)))
        self._on_rate = [rule for rule in self._rules if not rule.inputs.isdisjoint(RATES)]
        self.tons = weighed(verdicts.batch.rows)

    def __getitem__(self, row: int) -> Limit:
        unit = (rate_ton_ac if self.tons[row] else rate_gal_ac).unit.symbol
        value = self.value.item(row)
        if value >= ENDLESS:
            return Limit(None, unit, None)
        return Limit(int(value) if value.is_integer() else value, unit, self._rule[row].cite)

    @cached_property
    def value(self) -> Floats:
        """Infinite if no rule caps it."""
        batch = self._verdicts.batch
        hopeless = union(rows for rule, rows in self._failing.items() if rule not in self._on_rate)
        value, unsettled = self._so_far()
        if hopeful := unsettled & ~hopeless:
            value[batch.mask(hopeful)] = self._highest(batch if hopeful == batch.everyone else batch.only(hopeful))
        return np.where(value < ENDLESS, value, np.inf)

    def _so_far(self) -> tuple[Floats, RowSet]:
        """A rate that each row is known to take, and the rows that may take more."""
        return np.zeros(self._verdicts.batch.rows.size), self._verdicts.batch.everyone

    @property
    @abstractmethod
    def _failing(self) -> dict[Rule, RowSet]:
        """For each rule, the rows that fail the test because of that rule alone, at their present rate."""

    @abstractmethod
    def _passing(self, trial: Batch) -> RowSet:
        """Return the rows of `trial` that pass the test, given that they pass the rules that ignore the rate."""

    @abstractmethod
    def _end(self, total: Numbers) -> Floats:
        """Return the end, low or high, of an uncertain `total` that decides the test."""

    @abstractmethod
    def _suspects(self, trial: Verdicts) -> Sequence[tuple[Rule, RowSet]]:
        """Return (rule, rows) for the rules that make rows of `trial` fail the test, best explanation first."""

    @cached_property
    def _rule(self) -> Coded[Rule]:
        """For each row, the rule that sets the limit: the one that fails at one `STEP` above it."""
        rules, batch = self._rules, self._verdicts.batch
        just_over = batch.changed(at_rate(batch.rows, _step_up(np.minimum(self.value, ENDLESS))))
        places, unblamed = np.zeros(batch.rows.size, np.int64), row_set(self.value < ENDLESS)
        for rule, rows in self._suspects(Verdicts(rules, just_over)):
            if blamed := rows & unblamed:
                places[batch.mask(blamed)] = rules.index(rule)
                unblamed ^= blamed
        return Coded(places, rules)

    def _highest(self, batch: Batch) -> Floats:
        def passes(rates: Floats) -> Mask:
            nonlocal batch
            batch = batch.changed(at_rate(batch.rows, rates))
            return batch.mask(self._passing(batch))

        candidates = self._candidates(batch)
        rows = np.arange(batch.rows.size)
        good, bad = np.count_nonzero(candidates == 0, axis=1) - 1, np.full_like(rows, candidates.shape[1])
        while (bad - good > 1).any():
            middle = (good + bad) // 2
            passed = passes(candidates[rows, middle])
            good, bad = np.where(passed, middle, good), np.where(passed, bad, np.maximum(middle, good + 1))
        best = candidates[rows, good]
        return np.where(passes(_step_up(best)), _step_up(best), best)

    def _candidates(self, batch: Batch) -> Floats:
        """Return each row's sorted rates to try: 0, one just below each where a total meets a limit, and `ENDLESS`."""
        size = batch.rows.size
        rates = crossings(batch, self._on_rate, partial(at_rate, batch.rows), self._end)
        found = np.column_stack(
            [np.zeros(size), np.full(size, 2 * ENDLESS), *(rate for rate in rates if np.count_nonzero(rate > 0))]
        )
        found = np.sort(np.fmin(np.fmax(np.floor(found / STEP - 0.01) * STEP, 0), ENDLESS).round(2), axis=1)
        found[:, 1:][found[:, 1:] == found[:, :-1]] = 0  # A repeat would only cost a trial.
        return np.sort(found, axis=1)


class MaxRate(Limits):
    """The highest rate that is sure to be allowed."""

    @property
    def _failing(self) -> dict[Rule, RowSet]:
        return self._verdicts.in_doubt

    def _passing(self, trial: Batch) -> RowSet:
        return Verdicts(self._on_rate, trial).allowed

    def _end(self, total: Numbers) -> Floats:
        return total.high

    def _suspects(self, trial: Verdicts) -> Sequence[tuple[Rule, RowSet]]:
        return [*trial.surely_broken.items(), *trial.in_doubt.items()]


class RateCap(Limits):
    """The highest rate that is not sure to be prohibited."""

    def __init__(self, verdicts: Verdicts, sure: Limits) -> None:
        super().__init__(verdicts)
        self._sure = sure

    def _so_far(self) -> tuple[Floats, RowSet]:
        """Return the `MaxRate` as a starting point, and the rows in which one step more is not surely prohibited."""
        batch, sure = self._verdicts.batch, np.minimum(self._sure.value, ENDLESS)
        if not sure.any():
            return super()._so_far()
        return sure, self._passing(batch.changed(at_rate(batch.rows, _step_up(sure)))) & row_set(sure < ENDLESS)

    @property
    def _failing(self) -> dict[Rule, RowSet]:
        return self._verdicts.surely_broken

    def _passing(self, trial: Batch) -> RowSet:
        return trial.everyone ^ Verdicts(self._rules, trial).prohibited

    def _end(self, total: Numbers) -> Floats:
        return total.low

    def _suspects(self, trial: Verdicts) -> Sequence[tuple[Rule, RowSet]]:
        return [*((rule, trial.broken[rule]) for rule in self._on_rate), *trial.broken.items()]


def _step_up(rates: Floats) -> Floats:
    return (rates + STEP).round(2)


def crossings(
    batch: Batch,
    rules: Sequence[Rule],
    at: Callable[[Floats], Mapping[Input[Any], Column]],
    *ends: Callable[[Numbers], Floats],
) -> list[Floats]:
    """Return the settings at which the `ends` of each term of `rules` equal a figure that it is compared with.

    `at` gives the columns for a setting. Each term is linear in the setting, so two points are enough. A constant term
    gives no finite setting.
    """
    far = 1e6
    moved = at(np.zeros(batch.rows.size))
    at_zero, at_far = batch.rows.changed(moved), batch.rows.changed(at(np.full(batch.rows.size, far)))
    found: list[Floats] = []
    with np.errstate(invalid="ignore", divide="ignore"):
        for variable, end in product(batch.diagrams.variables_of(rule.lawful for rule in rules), ends):
            if variable.edges and variable.term.reads(moved):
                start = end(at_zero[variable.term])
                per_unit = far / (end(at_far[variable.term]) - start)
                found += ((edge - start) * per_unit for edge in variable.edges)
    return found
