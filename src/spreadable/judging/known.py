"""What is known of some applications, and where each value came from."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.facts.fact import ChoiceFact, Fact, NumberFact
from spreadable.logic.columns import Choices, Column, Ints, Mask, Numbers, Texts
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows, joined

Value = Range | int | str
"""One value of a fact: a range, the bits of some options, or a text."""
Settings = Mapping[Fact[Any], Value]
"""A value for each of some facts."""


class Known(Struct, frozen=True):
    rows: Rows
    origins: Mapping[Fact[Any], tuple[tuple[str, Mask], ...]]
    """For each fact, its sources and a mask of the rows that each supplied. Where masks overlap, the last wins."""

    @classmethod
    def nothing(cls, size: int) -> "Known":
        return cls(Rows(size, {}), {})

    def replaced(self, fact: Fact[Any], column: Column, origin: str, where: Mask) -> "Known":
        if not where.any():
            return self
        rows = self.rows.changed({fact: column.where(where, self.rows.given(fact))})
        return Known(rows, {**self.origins, fact: (*self.origins.get(fact, ()), (origin, where))})

    def filled(self, fact: Fact[Any], column: Column, origin: str, where: Mask | bool = True) -> "Known":
        """Return a copy with the blanks of `fact` filled from `column`, in the rows `where`."""
        return self.replaced(fact, column, origin, column.stated & ~self.rows.stated(fact) & where)

    def assuming(self, values: Settings, origin: str, where: Mask) -> "Known":
        """Return a copy with blanks in the rows `where` filled from `values`. A choice may be given by option name."""
        known = self
        for fact, value in values.items():
            bits = fact.bits(value) if isinstance(fact, ChoiceFact) and isinstance(value, str) else value
            known = known.filled(fact, constant(bits, self.rows.size), origin, where)
        return known

    def with_columns(self, columns: Mapping[Input[Any], Column]) -> "Known":
        """Return a copy with more `columns`, for inputs that are not facts and so have no origin."""
        return Known(self.rows.changed(columns), self.origins)

    def only(self, facts: Collection[Fact[Any]]) -> "Known":
        columns: dict[Input[Any], Column] = {fact: self.rows.given(fact) for fact in self.origins if fact in facts}
        return Known(
            Rows(self.rows.size, columns), {fact: each for fact, each in self.origins.items() if fact in facts}
        )

    def came_from(self, fact: Fact[Any], *origins: str) -> Mask:
        """Return the rows in which one of `origins` gave a fact, or gave another that implies it."""
        found = np.zeros(self.rows.size, np.bool_)
        for origin, supplied in self.origins.get(fact, ()):
            found = found | supplied if origin.endswith(origins) else found & ~supplied
        return found

    def take(self, rows: Ints) -> "Known":
        origins = {fact: tuple((name, where[rows]) for name, where in each) for fact, each in self.origins.items()}
        return Known(self.rows.take(rows), origins)

    def sources(self, fact: Fact[Any], rows: Ints) -> Texts:
        """Where a fact came from, in each of some rows."""
        origins, codes = self.origins.get(fact, ()), np.zeros(len(rows), np.int64)
        for code, (_, supplied) in enumerate(origins, 1):
            codes[supplied[rows]] = code
        return Texts(codes, ["", *(origin for origin, _ in origins)])


def end_to_end(parts: Sequence[Known]) -> Known:
    """Return the rows of all the `parts`, with where each fact came from."""
    rows, start = joined([each.rows for each in parts]), 0
    origins: dict[Fact[Any], dict[tuple[int, str], Mask]] = {}
    for each in parts:
        for fact, sources in each.origins.items():
            for turn, (origin, supplied) in enumerate(sources):
                own = origins.setdefault(fact, {})
                if (turn, origin) not in own:
                    own[turn, origin] = np.zeros(rows.size, np.bool_)
                own[turn, origin][start : start + each.rows.size] = supplied
        start += each.rows.size
    return Known(rows, {fact: tuple((key[1], own[key]) for key in sorted(own)) for fact, own in origins.items()})


def constant(value: Value, size: int) -> Column:
    if isinstance(value, Range):
        return Numbers.constant(value, size)
    return Choices.constant(value, size) if isinstance(value, int) else Texts.constant(value, size)


def column_of(fact: Fact[Any], values: Sequence[Any]) -> Column:
    """A column of values, in which None is a blank."""
    if isinstance(fact, NumberFact):
        return Numbers.of(values)
    if isinstance(fact, ChoiceFact):
        return Choices.of(value or 0 for value in values)
    return Texts.of(value or "" for value in values)


def words(fact: Fact[Any], value: Value) -> str:
    """Return a value as text that could be read back in."""
    if isinstance(fact, NumberFact) and isinstance(value, Range):
        endless = (word for word, meant in fact.words.items() if meant == value and math.isinf(value.high))
        return next(endless, value.words(fact.unit))
    if isinstance(fact, ChoiceFact) and isinstance(value, int):
        return (" " if fact.several else " or ").join(fact.named(value))
    return str(value)
