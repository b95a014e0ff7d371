"""Every way to treat each field for the year: one pass, or two in different windows.

All that concerns one field alone is settled here. The solver is left with only what the fields share: the sources.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.allocation import Allocation

NONE = -1
"""In place of a second column."""


class PinsClashError(Exception):
    """No allocation meets every pin."""


@dataclass(frozen=True)
class Programs:
    """In the order of their fields."""

    field: Ints
    first: Ints
    second: Ints
    dollars: Floats

    @classmethod
    def of(cls, problem: Allocation) -> Self:
        order = np.argsort(problem.field, kind="stable")
        fields = np.split(order, np.flatnonzero(np.diff(problem.field[order])) + 1)
        first, second, dollars = map(np.concatenate, zip(*(_of_field(problem, each) for each in fields), strict=True))
        return cls(problem.field[first], first, second, dollars)

    def summed(self, of_columns: Floats, among: Ints | slice = slice(None)) -> Floats:
        padded = np.concatenate([of_columns, np.zeros_like(of_columns[:1])])
        return np.asarray(padded[self.first[among]] + padded[self.second[among]])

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
