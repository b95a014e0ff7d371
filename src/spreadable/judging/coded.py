"""A value for each of many rows, where the rows share few values."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spreadable.logic.columns import Ints, Mask

T = TypeVar("T")
Weights = NDArray[np.uint8]


class Coded(Struct, Generic[T], frozen=True):
    codes: Ints
    values: Sequence[T]

    def __getitem__(self, row: int) -> T:
        return self.values[self.codes.item(row)]

    def equals(self, value: T) -> Mask:
        """Return the rows that have `value`."""
        return np.asarray(self.codes == self.values.index(value))


def ranked(weights: Mapping[T, Weights], size: int) -> Coded[tuple[T, ...]]:
    """For each row, the things that have any weight in it: heaviest first, and else in the order given."""
    if not weights or not size:
        return Coded(np.zeros(size, np.int64), [()])
    codes = _alike(weights.values(), size)
    examples = np.empty(codes.max() + 1, np.int64)
    examples[codes] = np.arange(size)
    table = np.column_stack([column[examples] for column in weights.values()])
    code, place = np.nonzero(table)
    order = np.argsort((code << 8) - table[code, place], kind="stable")
    things = tuple(np.fromiter(weights, object)[place[order]].tolist())
    ends = np.searchsorted(code, np.arange(len(examples) + 1)).tolist()
    return Coded(codes, [things[first:last] for first, last in pairwise(ends)])


def _alike(columns: Iterable[Weights], size: int) -> Ints:
    """A code for each row, from 0 up, that two rows share only if they agree in every column."""
    codes, bound = np.zeros(size, np.int64), 1
    for column in columns:
        base = int(column.max()) + 1
        if bound * base >= 2**63:
            codes, bound = np.unique(codes, return_inverse=True)[1], size
        codes *= base
        codes += column
        bound *= base
    return np.unique(codes, return_inverse=True)[1]
