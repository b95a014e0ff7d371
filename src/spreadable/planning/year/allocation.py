"""The choice among passes, as a problem in numbers that knows no law: its scores, and each field's programs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from msgspec import Struct

from spreadable.logic.columns import Floats, Ints

OVERFLOW = 5
"""What a unit of manure that overflows counts against a plan. One that is placed counts up to 1 for it."""
OVERDRAWN = 1e4
"""Likewise for a unit taken beyond what a source has. A search may start there, and is driven out."""
NONE = -1
"""In place of a program's second column."""


class Allocation(Struct, frozen=True, dict=True):
    """A column is one pass at one rate. Amounts of all sources are in one unit."""

    field: Ints
    source: Ints
    window: Ints
    amount: Floats
    share: Floats
    """Of what its field may have in the year. A field's shares add up to 1 at most, and it has one pass in a window."""
    cost: Floats
    pounds: Floats
    """Of each nutrient."""
    weight: Floats
    """What each unit placed counts for: 1, or less on ground that should come last."""
    needs: Floats
    """For each field, the pounds of each nutrient that it can use. More is worth nothing."""
    prices: Floats
    arrived: Floats
    """For each source, all that has come into it by each window."""
    capacity: Floats
    """For each source."""
    pins: Sequence[Ints] = ()
    """Of each of these sets of columns, one must be chosen."""
    kept: Sequence[int] = ()
    """The columns of an earlier answer, which a search starts from."""

    @cached_property
    def merit(self) -> Floats:
        return self.amount * self.weight

    @cached_property
    def risk(self) -> Floats:
        """What each column's merit lacks, for being on ground that should come last."""
        return self.amount - self.merit

    @cached_property
    def taken(self) -> Floats:
        """For each column, what it has taken from each source by the end of each window, in one row."""
        source, window = (each.ravel() for each in np.indices(self.arrived.shape))
        return np.asarray(self.amount[:, None] * ((self.source[:, None] == source) & (self.window[:, None] <= window)))

    @property
    def pinned_fields(self) -> Ints:
        return np.unique([self.field[each[0]] for each in self.pins]).astype(np.int64)

    @cached_property
    def open_columns(self) -> Ints:
        """Those that take no more than their source has. A pinned field keeps all, so that a clash is seen."""
        is_held = self.amount <= self.arrived[self.source, self.window] + 1e-9
        return np.flatnonzero(is_held | np.isin(self.field, self.pinned_fields))

    def placing(self, chosen: Ints) -> float:
        """Return the first score of the `chosen` columns: the weighted manure placed, less what overflows."""
        return float(self.merit[chosen].sum() - OVERFLOW * self.overflow(chosen).sum())

    def hauled(self, chosen: Ints) -> Floats:
        """Return what has been taken from each source by the end of each window."""
        amounts = np.zeros(self.arrived.shape)
        np.add.at(amounts, (self.source[chosen], self.window[chosen]), self.amount[chosen])
        return np.cumsum(amounts, axis=1)

    def overflow(self, chosen: Ints) -> Floats:
        """Return what each source cannot hold as each window after the first opens."""
        return np.maximum(self.arrived[:, 1:] - self.hauled(chosen)[:, :-1] - self.capacity[:, None], 0)

    def value(self, chosen: Ints) -> float:
        """Return the dollars of fertilizer saved."""
        given = np.zeros(self.needs.shape)
        np.add.at(given, self.field[chosen], self.pounds[chosen])
        return float((np.minimum(given, self.needs) @ self.prices).sum())


class PinsClashError(Exception):
    """No allocation meets every pin."""


class Programs(Struct, frozen=True):
    """Every way to treat each field for the year: one pass, or two in different windows. In order of field."""

    field: Ints
    first: Ints
    second: Ints
    dollars: Floats

    @classmethod
    def of(cls, problem: Allocation) -> Self:
        order = problem.open_columns[np.argsort(problem.field[problem.open_columns], kind="stable")]
        fields = np.split(order, np.flatnonzero(np.diff(problem.field[order])) + 1)
        first, second, dollars = map(np.concatenate, zip(*(_of_field(problem, each) for each in fields), strict=True))
        return cls(problem.field[first], first, second, dollars)

    def summed(self, of_columns: Floats, among: Ints | slice = slice(None)) -> Floats:
        padded = np.concatenate([of_columns, np.zeros_like(of_columns[:1])])
        return np.asarray(padded[self.first[among]] + padded[self.second[among]])

    def made_of(self, columns: Sequence[int]) -> Ints:
        """Return each field's program that has the most of some `columns`, and no other."""
        among = np.flatnonzero(np.isin(self.first, columns) & np.isin(self.second, [*columns, NONE]))
        return self.one_a_field(among[np.argsort(self.second[among] == NONE, kind="stable")])

    def one_a_field(self, among: Ints) -> Ints:
        """Return each field's first program `among` some."""
        return among[np.unique(self.field[among], return_index=True)[1]]

    def columns(self, chosen: Ints) -> Ints:
        both = np.concatenate([self.first[chosen], self.second[chosen]])
        return np.sort(both[both != NONE])


def _of_field(p: Allocation, columns: Ints) -> tuple[Ints, Ints, Floats]:
    field = p.field[columns[0]]
    pins = [each for each in p.pins if p.field[each[0]] == field]
    if not pins:  # Of methods that come to the same, the first will do.
        traits = np.column_stack([each[columns] for each in (p.source, p.window, p.amount, p.share, p.cost, p.pounds)])
        columns = columns[np.sort(np.unique(traits, axis=0, return_index=True)[1])]
    windows, shares = p.window[columns], p.share[columns]
    earlier, later = np.nonzero((windows[:, None] < windows) & (shares[:, None] + shares <= 1 + 1e-9))
    first, second = np.append(columns, columns[earlier]), np.append(np.full(len(columns), NONE), columns[later])
    for pin in pins:
        kept = np.isin(first, pin) | np.isin(second, pin)
        first, second = first[kept], second[kept]
    if not len(first):
        raise PinsClashError
    is_two = second != NONE
    pounds = p.pounds[first] + p.pounds[second] * is_two[:, None]
    return first, second, np.minimum(pounds, p.needs[field]) @ p.prices - p.cost[first] - p.cost[second] * is_two


def nearest_first(problem: Allocation, distance: Floats) -> Ints:
    """Return the columns of the usual way to haul: each field, nearest first, gets all that it can take."""
    chosen, shares, hauled = [], np.zeros(len(problem.needs)), np.zeros(len(problem.arrived))
    taken = set()
    order = np.lexsort((-problem.amount, problem.source, problem.field, distance, problem.window))
    columns = (
        each[order].tolist() for each in (problem.field, problem.source, problem.window, problem.amount, problem.share)
    )
    for column, field, source, window, amount, share in zip(order.tolist(), *columns, strict=True):
        if (
            (field, window) not in taken
            and shares[field] + share <= 1 + 1e-9
            and hauled[source] + amount <= problem.arrived[source, window] + 1e-9
        ):
            chosen.append(column)
            taken.add((field, window))
            shares[field] += share
            hauled[source] += amount
    return np.array(chosen, np.int64)
