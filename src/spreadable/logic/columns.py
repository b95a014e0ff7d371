"""What is known of one thing in each of many rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spreadable.logic.ranges import Range

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Index = Ints | slice


@dataclass(frozen=True)
class Numbers:
    """A range for each row. NaN is a blank."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, ranges: Sequence[Range | None]) -> Self:
        low = np.array([np.nan if each is None else each.low for each in ranges], float)
        high = np.array([np.nan if each is None else each.high for each in ranges], float)
        return cls(low, high)

    @classmethod
    def constant(cls, value: Range | None, size: int) -> Self:
        one = cls.of([value])
        return cls(np.broadcast_to(one.low, size), np.broadcast_to(one.high, size))

    @property
    def stated(self) -> Mask:
        return ~np.isnan(self.low)

    @property
    def uncertain(self) -> Mask:
        return np.not_equal(self.low, self.high)

    def at(self, row: int) -> Range:
        return Range(self.low.item(row), self.high.item(row))

    def take(self, rows: Index) -> "Numbers":
        low = self.low[rows]
        return Numbers(low, low if self.high is self.low else self.high[rows])

    def where(self, keep: Mask, other: "Numbers") -> "Numbers":
        """This column in the rows to keep, and the other in the rest."""
        if keep.all() or not keep.any():
            return self if keep.all() else other
        return Numbers(np.where(keep, self.low, other.low), np.where(keep, self.high, other.high))

    def __add__(self, other: "Numbers") -> "Numbers":
        return _tidy(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Numbers") -> "Numbers":
        return _tidy(self.low - other.high, self.high - other.low)

    def __mul__(self, other: "Numbers") -> "Numbers":
        """For amounts, which are never negative. Nothing times anything is nothing."""
        with np.errstate(invalid="ignore"):
            high = np.where((self.high == 0) | (other.high == 0), 0, self.high * other.high)
            return _tidy(self.low * other.low, high)

    def __truediv__(self, other: "Numbers") -> "Numbers":
        """For amounts, which are never negative. Nothing over anything is nothing."""
        with np.errstate(invalid="ignore", divide="ignore"):
            low = np.where(self.low == 0, 0, self.low / other.high)
            return _tidy(low, np.where(self.high == 0, 0, self.high / other.low))

    def scaled(self, low: float, high: float) -> "Numbers":
        return _tidy(self.low * low, self.high * high)


def _tidy(low: Floats, high: Floats) -> Numbers:
    """Drop the noise of binary arithmetic, so that 476,550 gal on 35.3 acres is 13,500 gal/ac and no more."""
    return Numbers(low.round(9, out=low), high.round(9, out=high))


@dataclass(frozen=True)
class Choices:
    """A set of options for each row, a bit for each option. No bit is a blank."""

    bits: NDArray[np.uint32]

    @classmethod
    def of(cls, sets: Iterable[int]) -> Self:
        return cls(np.fromiter(sets, np.uint32))

    @classmethod
    def constant(cls, bits: int, size: int) -> Self:
        return cls(np.broadcast_to(np.uint32(bits), size))

    @classmethod
    def flags(cls, can_be_no: Mask, can_be_yes: Mask) -> Self:
        return cls(can_be_no.astype(np.uint32) | can_be_yes.astype(np.uint32) << np.uint32(1))

    @property
    def stated(self) -> Mask:
        return np.not_equal(self.bits, 0)

    @property
    def uncertain(self) -> Mask:
        return np.asarray(np.bitwise_count(self.bits) != 1)

    def at(self, row: int) -> int:
        return self.bits.item(row)

    def may_be(self, bits: int) -> Mask:
        return (self.bits & np.uint32(bits)).astype(np.bool_)

    def take(self, rows: Index) -> "Choices":
        return Choices(self.bits[rows])

    def where(self, keep: Mask, other: "Choices") -> "Choices":
        """This column in the rows to keep, and the other in the rest."""
        if keep.all() or not keep.any():
            return self if keep.all() else other
        return Choices(np.where(keep, self.bits, other.bits))


@dataclass(frozen=True)
class Texts:
    """A text for each row, as its place in `labels`. The first label is "", a blank. Labels may repeat."""

    codes: Ints
    labels: Sequence[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        places = {"": 0}
        codes = np.fromiter((places.setdefault(text, len(places)) for text in texts), np.int64)
        return cls(codes, list(places))

    @classmethod
    def constant(cls, text: str, size: int) -> Self:
        return cls(np.broadcast_to(np.int64(bool(text)), size), ["", text])

    @property
    def stated(self) -> Mask:
        return np.not_equal(self.codes, 0)

    def at(self, row: int) -> str:
        return self.labels[self.codes.item(row)]

    def take(self, rows: Index) -> "Texts":
        return Texts(self.codes[rows], self.labels)

    def where(self, keep: Mask, other: "Texts") -> "Texts":
        """This column in the rows to keep, and the other in the rest."""
        if keep.all() or not keep.any():
            return self if keep.all() else other
        moved = np.where(other.stated, other.codes + len(self.labels), 0)
        return Texts(np.where(keep, self.codes, moved), [*self.labels, *other.labels])

    def names(self) -> "Texts":
        """The same column with one label for each name, however it was capitalised and spaced."""
        distinct = Texts.of(map(name_key, self.labels))
        return distinct.take(self.codes)


@lru_cache(maxsize=65_536)
def name_key(name: str) -> str:
    return "".join(name.casefold().split())


Column = Numbers | Choices | Texts
