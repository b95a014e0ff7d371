"""A value for each of many rows, where the rows share few values."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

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

    def to_list(self) -> list[T]:
        values: list[T] = np.fromiter(self.values, object)[self.codes].tolist()
        return values

    def equals(self, value: T) -> Mask:
        """Return the rows that have `value`."""
        return np.asarray(self.codes == self.values.index(value))


class PackedLists(Sequence[tuple[T, ...]]):
    """Many lists of a few things, kept end to end. Each becomes a tuple only when it is read."""

    def __init__(self, things: Sequence[T], places: Ints, ends: Ints) -> None:
        """List `n` is the things at `places[ends[n] : ends[n + 1]]`."""
        self.things, self.places, self.ends = things, places, ends
        self._read: dict[int, tuple[T, ...]] = {}

    def __len__(self) -> int:
        return len(self.ends) - 1

    def __getitem__(self, code: int) -> tuple[T, ...]:  # type: ignore[override]
        if code not in self._read:
            places = self.places[self.ends[code] : self.ends[code + 1]]
            self._read[code] = tuple(map(self.things.__getitem__, places.tolist()))
        return self._read[code]


class Ranked(Coded[tuple[T, ...]], frozen=True):
    values: PackedLists[T]


def ranked(weights: Mapping[T, Weights], size: int) -> Ranked[T]:
    """Return, for each row, the keys of `weights` with a nonzero weight: greatest first, ties in the order given."""
    if not weights or not size:
        return Ranked(np.zeros(size, np.int64), PackedLists([], np.zeros(0, np.int64), np.zeros(2, np.int64)))
    codes = alike(weights.values(), size)
    examples = np.empty(codes.max() + 1, np.int64)
    examples[codes] = np.arange(size)
    table = np.array([column[examples] for column in weights.values()])
    place, code = np.divmod(found := np.flatnonzero(table), len(examples))
    keys = np.sort((code << 8 | 255 - table.take(found)) * len(weights) + place)
    ends = np.searchsorted(keys, (np.arange(len(examples) + 1) << 8) * len(weights))
    return Ranked(codes, PackedLists(list(weights), keys % len(weights), ends))


def alike(columns: Iterable[NDArray[Any]], size: int) -> Ints:
    """A code for each row, from 0 up, that two rows share only if they agree in every column of whole numbers."""
    codes, bound = np.zeros(size, np.int64), 1
    for column in columns:
        base = int(column.max(initial=0)) + 1
        if bound * base >= 2**63:
            codes, bound = np.unique(codes, return_inverse=True)[1], size
        codes *= base
        codes += column
        bound *= base
    return np.unique(codes, return_inverse=True)[1]
