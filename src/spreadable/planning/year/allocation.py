"""The choice among passes, as a problem in numbers that knows no law, and the worth of an answer to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spreadable.logic.columns import Floats, Ints, Mask

OVERFLOW, ON_HIGH_RISK = 5, 0.8
"""What a unit of manure counts against a plan if it overflows, and for it on a high-risk field. Else 1."""


@dataclass(frozen=True)
class Allocation:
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
    is_risky: Mask
    needs: Floats
    """For each field, the pounds of each nutrient that it can use. More is worth nothing."""
    prices: Floats
    arrived: Floats
    """For each source, all that has come into it by each window."""
    capacity: Floats
    """For each source."""
    pins: Sequence[Ints] = ()
    """Of each of these sets of columns, one must be chosen."""

    @cached_property
    def merit(self) -> Floats:
        return self.amount * np.where(self.is_risky, ON_HIGH_RISK, 1)

    def placing(self, chosen: Ints) -> float:
        """The score that comes before any dollars."""
        return float(self.merit[chosen].sum() - OVERFLOW * self.overflow(chosen).sum())

    def hauled(self, chosen: Ints) -> Floats:
        """From each source, by the end of each window."""
        amounts = np.zeros(self.arrived.shape)
        np.add.at(amounts, (self.source[chosen], self.window[chosen]), self.amount[chosen])
        return np.cumsum(amounts, axis=1)

    def overflow(self, chosen: Ints) -> Floats:
        """For each source, what it cannot hold as each window after the first opens."""
        return np.maximum(self.arrived[:, 1:] - self.hauled(chosen)[:, :-1] - self.capacity[:, None], 0)

    def value(self, chosen: Ints) -> float:
        """Of the fertilizer that is saved."""
        given = np.zeros(self.needs.shape)
        np.add.at(given, self.field[chosen], self.pounds[chosen])
        return float((np.minimum(given, self.needs) @ self.prices).sum())
