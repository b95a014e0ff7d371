"""Verdicts, and the rules that each prohibition rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from spreadable.judging.results import Verdict
from spreadable.law.books import Law
from spreadable.law.rule import Rule
from spreadable.logic.batch import Batch, RowSet
from spreadable.logic.columns import Ints

T = TypeVar("T")


@dataclass(frozen=True)
class Coded(Generic[T]):
    """A value for each row, where many rows share few values."""

    codes: Ints
    values: Sequence[T]

    def __getitem__(self, row: int) -> T:
        return self.values[self.codes.item(row)]


class Verdicts:
    """Allowed if every possible value of the unknowns is lawful, prohibited if none is."""

    def __init__(self, law: Law, batch: Batch) -> None:
        self.law, self.batch = law, batch

    @cached_property
    def in_doubt(self) -> dict[Rule, RowSet]:
        """For each rule, the rows that may break it."""
        return {rule: self.batch.everyone ^ self.batch.surely(rule.lawful) for rule in self.law.rules}

    @cached_property
    def surely_broken(self) -> dict[Rule, RowSet]:
        return {rule: rows and rows & ~self.batch.possibly(rule.lawful) for rule, rows in self.in_doubt.items()}

    @cached_property
    def allowed(self) -> RowSet:
        return self.batch.everyone ^ union(self.in_doubt.values())

    @cached_property
    def cannot_tell(self) -> RowSet:
        open_ = self.batch.everyone ^ self.allowed ^ union(self.surely_broken.values())
        return self.batch.together((rule.lawful for rule in self.bearing_on(open_)), open_)

    @cached_property
    def prohibited(self) -> RowSet:
        return self.batch.everyone ^ self.allowed ^ self.cannot_tell

    @cached_property
    def jointly_broken(self) -> dict[Rule, RowSet]:
        """Where no one rule is surely broken but a few together must be: those few, with none to spare."""
        among = self.prohibited ^ union(self.surely_broken.values())
        rules, broken = self.bearing_on(among), dict.fromkeys(self.law.rules, 0)
        for places, rows in self.batch.conflicts([rule.lawful for rule in rules], among):
            for place in places:
                broken[rules[place]] |= rows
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
        rules = [rule for rule, rows in self.broken.items() if rows]
        table = np.zeros((self.batch.rows.size, len(rules)), np.uint8)
        for column, rule in enumerate(rules):
            table[:, column] = self.batch.mask(self.broken[rule])
        return ranked(table, rules)

    def bearing_on(self, rows: RowSet) -> list[Rule]:
        """The rules that any of these rows may break. The rest cannot change their verdicts."""
        return [rule for rule, doubted in self.in_doubt.items() if doubted & rows]


def union(sets: Iterable[RowSet]) -> RowSet:
    rows = 0
    for each in sets:
        rows |= each
    return rows


def ranked(weights: NDArray[np.uint8], things: Sequence[T]) -> Coded[tuple[T, ...]]:
    """For each row of a table with a column for each thing: the things with any weight, heaviest first."""
    if not things:
        return Coded(np.zeros(len(weights), np.int64), [()])
    keys = np.ascontiguousarray(weights).view(f"V{len(things)}").ravel().tolist()
    places: dict[bytes, int] = {}
    codes = np.array([places.setdefault(key, len(places)) for key in keys], np.int64)
    distinct = np.frombuffer(b"".join(places), np.uint8).reshape(-1, len(things))
    boxed = np.empty(len(things), object)
    boxed[:] = things
    ordered = boxed[np.argsort(~distinct, axis=1, kind="stable")].tolist()
    counts = np.count_nonzero(distinct, axis=1).tolist()
    return Coded(codes, [tuple(row[:count]) for row, count in zip(ordered, counts, strict=True)])
