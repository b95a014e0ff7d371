"""The choice of passes as a purely numerical optimization problem, and the programs that each field may have."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from msgspec import Struct

from spreadable.logic.columns import Floats, Ints

OVERFLOW = 5
"""The penalty for a unit of manure that overflows. A unit that is placed scores at most 1."""
OVERDRAWN = 1e4
"""The penalty for a unit taken beyond what a source has. It lets a search start from an infeasible choice."""
NONE = -1
"""The value of `Programs.second` for a program with only one pass."""


class Allocation(Struct, frozen=True, dict=True):
    """The problem's data. A column is one pass at one rate. Amounts of all sources are in one unit."""

    field: Ints
    source: Ints
    window: Ints
    amount: Floats
    share: Floats
    """Each column's share of its field's yearly limit. A field's shares total at most 1, with one pass a window."""
    cost: Floats
    pounds: Floats
    """For each column, the pounds of each nutrient that it supplies."""
    weight: Floats
    """What each unit placed counts for: 1, or less on ground that should come last."""
    needs: Floats
    """For each field, the pounds of each nutrient that it can use. More is worth nothing."""
    prices: Floats
    arrived: Floats
    """For each source, all that has come into it by each window."""
    capacity: Floats
    """How much each source can hold."""
    pins: Sequence[Ints] = ()
    """For each pin, a set of columns of which one must be chosen."""
    kept: Sequence[int] = ()
    """The columns of an earlier answer, which a search starts from."""

    @cached_property
    def merit(self) -> Floats:
        return self.amount * self.weight

    @cached_property
    def risk(self) -> Floats:
        """Each column's amount less its weighted amount: the score lost by using ground that should come last."""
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
        """Indices of the columns that take no more than their source has, and of all columns of pinned fields."""
        is_held = self.amount <= self.arrived[self.source, self.window] + 1e-9
        return np.flatnonzero(is_held | np.isin(self.field, self.pinned_fields))

    def placing(self, chosen: Ints) -> float:
        """Return the primary objective for the `chosen` columns: weighted manure placed, less the overflow penalty."""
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
    """All programs, sorted by field. A program is a field's year: one column, or two in different windows."""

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
        """Return each field's program that uses only the given `columns`, preferring two passes to one."""
        among = np.flatnonzero(np.isin(self.first, columns) & np.isin(self.second, [*columns, NONE]))
        return self.one_a_field(among[np.argsort(self.second[among] == NONE, kind="stable")])

    def one_a_field(self, among: Ints) -> Ints:
        """Return the first program of each field in `among`, which holds indices of programs."""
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
