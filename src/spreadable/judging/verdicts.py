"""Verdicts, and the rules that each prohibition rests on."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.judging.coded import Coded, ranked
from spreadable.judging.outcomes import Verdict
from spreadable.law.rule import Rule
from spreadable.logic.batch import Batch, RowSet, row_set, union
from spreadable.logic.columns import Column
from spreadable.logic.terms import Input


class Verdicts:
    """Allowed if every possible value of the unknowns is lawful, prohibited if none is."""

    def __init__(self, rules: Sequence[Rule], batch: Batch) -> None:
        self.rules, self.batch = rules, batch

    @cached_property
    def in_doubt(self) -> dict[Rule, RowSet]:
        """For each rule, the rows that may break it."""
        return {rule: self.batch.everyone ^ self.batch.surely(rule.lawful) for rule in self.rules}

    @cached_property
    def surely_broken(self) -> dict[Rule, RowSet]:
        return {rule: rows and rows & ~self.batch.possibly(rule.lawful) for rule, rows in self.in_doubt.items()}

    @cached_property
    def allowed(self) -> RowSet:
        return self.batch.everyone ^ union(self.in_doubt.values())

    @cached_property
    def cannot_tell(self) -> RowSet:
        open_ = self.batch.everyone ^ self.allowed ^ union(self.surely_broken.values())
        return self.batch.together((rule.lawful for rule in self.bearing_on(open_) if rule.bans), open_)

    @cached_property
    def prohibited(self) -> RowSet:
        return self.batch.everyone ^ self.allowed ^ self.cannot_tell

    @cached_property
    def jointly_broken(self) -> dict[Rule, RowSet]:
        """For each rule, the rows in which it is one of a minimal set that cannot all be met, though each alone can."""
        among = self.prohibited ^ union(self.surely_broken.values())
        rules, few = self.bearing_on(among), self.batch.only(among)
        found: dict[Rule, RowSet] = {}
        for places, rows in few.conflicts([rule.lawful for rule in rules], few.everyone):
            for place in places:
                found[rules[place]] = found.get(rules[place], 0) | rows

        broken, chosen = dict.fromkeys(self.rules, 0), self.batch.mask(among)
        for rule, rows in found.items():
            in_place = chosen.copy()
            in_place[chosen] = few.mask(rows)
            broken[rule] = row_set(in_place)
        return broken

    @cached_property
    def broken(self) -> dict[Rule, RowSet]:
        return {rule: rows | self.jointly_broken[rule] for rule, rows in self.surely_broken.items()}

    @cached_property
    def verdict(self) -> Coded[Verdict]:
        codes = self.batch.mask(self.cannot_tell) + 2 * self.batch.mask(self.allowed).astype(np.int64)
        return Coded(codes, list(Verdict))

    @cached_property
    def broken_rules(self) -> Coded[tuple[Rule, ...]]:
        weights = {rule: self.batch.mask(rows).view(np.uint8) for rule, rows in self.broken.items() if rows}
        return ranked(weights, self.batch.rows.size)

    def at_stake(self, columns: Mapping[Input[Any], Column]) -> list[Rule]:
        """Return the rules that some row may break, as it is or with any of the values in `columns`."""
        varied = self.batch.changed(columns)
        return [rule for rule, rows in self.in_doubt.items() if rows or varied.surely(rule.lawful) != varied.everyone]

    def bearing_on(self, rows: RowSet) -> list[Rule]:
        """The rules that any of these rows may break. The rest cannot change their verdicts."""
        return [rule for rule, doubted in self.in_doubt.items() if doubted & rows]
