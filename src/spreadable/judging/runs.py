"""An application on a mapped field is judged as a run of rows, one for each zone. Any other is a run of one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import NumberInput
from spreadable.logic.units import ACRES, COUNT

A = TypeVar("A", bound=NDArray[Any])

zone_number = NumberInput(label="the zone", unit=COUNT)
zone_acres = NumberInput(label="the zone's size", unit=ACRES)


@dataclass(frozen=True)
class Runs:
    lengths: Ints

    @classmethod
    def of_one(cls, count: int) -> "Runs":
        return cls(np.broadcast_to(np.int64(1), count))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def single(self) -> bool:
        return bool((self.lengths == 1).all())

    @cached_property
    def first(self) -> Ints:
        """Each application's first row."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def owner(self) -> Ints:
        """Each row's application."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def rows(self, applications: Ints) -> Ints:
        return spread_out(self.first[applications], (self.first + self.lengths)[applications])[1]

    def reduce(self, by: np.ufunc, values: A) -> A:
        return values if self.single else cast(A, by.reduceat(values, self.first))

    def any(self, rows: Mask) -> Mask:
        return self.reduce(np.logical_or, rows)

    def best(self, *scores: NDArray[Any]) -> Ints:
        """Each application's row with the highest scores, the first score counting most."""
        if self.single:
            return self.first
        order = np.lexsort([*(-score.astype(float) for score in reversed(scores)), self.owner])
        return order[self.first]


def spread_out(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """Every number from each `first` up to its `last`, and the place of the pair that it came from."""
    lengths = last - first
    place = np.repeat(np.arange(len(first)), lengths)
    return place, np.arange(len(place)) - (np.cumsum(lengths) - last)[place]
