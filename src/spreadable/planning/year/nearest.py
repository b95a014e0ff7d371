"""The usual way to haul, for comparison: fill the nearest fields first."""

import numpy as np

from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.allocation import Allocation


def nearest_first(problem: Allocation, distance: Floats) -> Ints:
    """In each window, each field in turn gets the most that it may have and its source still holds."""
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
