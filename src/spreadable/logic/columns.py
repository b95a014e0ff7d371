"""Columns of uncertain values: a range, a set of options or a text for each row."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, wraps
from typing import Any, Self, TypeGuard

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spreadable.logic.ranges import Range

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Index = Ints | slice

_TOKEN = re.compile(r"(?:0+(?=\d))?(\d+|[^\W\d_]+)")
_OF_ANY_FIELD = frozenset(("field", "fld", "the"))
_GRAIN = 1e-9
_LONG = 4_096
_shared = lru_cache(maxsize=4_096)
"""Caches constant columns. They are safe to share, being read-only, and take no room whatever their length."""


def _each(test: Callable[[NDArray[Any]], Mask], values: NDArray[Any]) -> Mask:
    """Return `test` of each value. A constant array is tested only once, since NumPy is slow on it."""
    return np.full(len(values), test(values[:1])) if len(values) > _LONG and values.strides == (0,) else test(values)


def _spreads(rows: Index, values: NDArray[Any]) -> TypeGuard[Ints]:
    """Return whether the index array `rows` is long and much longer than `values`, so that saving memory pays."""
    return isinstance(rows, np.ndarray) and len(rows) > max(_LONG, 2 * len(values))


def _taken(values: NDArray[Any], rows: Index) -> NDArray[Any]:
    if _spreads(rows, values) and values.tobytes() == values[:1].tobytes() * len(values):
        return np.broadcast_to(values[0], len(rows))
    return values[rows]


def _once_if_constant(work_out: Callable[..., "Numbers"]) -> Callable[..., "Numbers"]:
    """Decorate an operation so that it is computed on only one row when all its operands are constant columns."""

    @wraps(work_out)
    def on_rows(*operands: Any) -> "Numbers":
        size = len(operands[0].low)
        if size < 2 or not all(is_constant(each) for each in operands if isinstance(each, Numbers)):
            return work_out(*operands)
        one = work_out(*(each.take(slice(1)) if isinstance(each, Numbers) else each for each in operands))
        low = np.broadcast_to(one.low, size)
        return Numbers(low, low if one.high is one.low else np.broadcast_to(one.high, size))

    return on_rows


class Numbers(Struct, frozen=True):
    """A range for each row. NaN is a blank."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, ranges: Sequence[Range | None]) -> Self:
        low = np.array([np.nan if each is None else each.low for each in ranges], float)
        high = np.array([np.nan if each is None else each.high for each in ranges], float)
        return cls(low, high)

    @classmethod
    def exactly(cls, values: NDArray[Any]) -> Self:
        return cls(*[values.astype(float, copy=False)] * 2)

    @staticmethod
    @_shared
    def constant(value: Range | None, size: int) -> "Numbers":
        one = Numbers.of([value])
        low = np.broadcast_to(one.low, size)
        return Numbers(low, np.broadcast_to(one.high, size) if value and value.low != value.high else low)

    @property
    def stated(self) -> Mask:
        return _each(lambda low: ~np.isnan(low), self.low)

    @property
    def uncertain(self) -> Mask:
        if len(self.low) > _LONG and is_constant(self):
            return np.full(len(self.low), self.low[0] != self.high[0])
        return np.not_equal(self.low, self.high)

    def swamps(self, other: "Numbers") -> bool:
        """Return whether this is 0 to infinity in every row, and stays so when multiplied or divided by `other`."""
        is_any_amount = len(self.low) > 0 and is_constant(self) and (self.low[0], self.high[0]) == (0, np.inf)
        return is_any_amount and bool(other.high.min() > 0 and other.low.max() < np.inf)

    def at(self, row: int) -> Range:
        return Range(self.low.item(row), self.high.item(row))

    def take(self, rows: Index) -> "Numbers":
        if isinstance(rows, np.ndarray) and rows.dtype != np.bool_ and is_constant(self) and len(self.low):
            return Numbers.constant(None if np.isnan(self.low[0]) else self.at(0), len(rows))
        is_exact = self.high is self.low or (_spreads(rows, self.low) and self.low.tobytes() == self.high.tobytes())
        return Numbers(low := _taken(self.low, rows), low if is_exact else _taken(self.high, rows))

    def where(self, keep: Mask, other: "Numbers") -> "Numbers":
        """Return this column in the rows to keep, and the other in the rest."""
        if (kept := np.count_nonzero(keep)) in (0, keep.size):
            return self if kept == keep.size else other
        low = np.where(keep, self.low, other.low)
        return Numbers(low, low if self._both_exact(other) else np.where(keep, self.high, other.high))

    def _both_exact(self, other: "Numbers") -> bool:
        """Return whether both columns use one array for low and high, so that half the work can be saved."""
        return self.low is self.high and other.low is other.high

    def __add__(self, other: "Numbers") -> "Numbers":
        return self.plus(other, _GRAIN)

    @_once_if_constant
    def plus(self, other: "Numbers", grain: float) -> "Numbers":
        """Return the sum, rounded to the nearest `grain`."""
        low = self.low + other.low
        return _tidy(low, low if self._both_exact(other) else self.high + other.high, grain)

    @_once_if_constant
    def __sub__(self, other: "Numbers") -> "Numbers":
        low = self.low - other.high
        return _tidy(low, low if self._both_exact(other) else self.high - other.low)

    @_once_if_constant
    def __mul__(self, other: "Numbers") -> "Numbers":
        """Multiply ranges that are never negative. Zero times an unknown is zero."""
        with np.errstate(invalid="ignore"):
            high = np.where((self.high == 0) | (other.high == 0), 0, self.high * other.high)
            return _tidy(self.low * other.low, high)

    @_once_if_constant
    def __truediv__(self, other: "Numbers") -> "Numbers":
        """Divide ranges that are never negative. Zero over an unknown is zero."""
        with np.errstate(invalid="ignore", divide="ignore"):
            low = np.where(self.low == 0, 0, self.low / other.high)
            return _tidy(low, np.where(self.high == 0, 0, self.high / other.low))

    @_once_if_constant
    def scaled(self, low: float, high: float) -> "Numbers":
        scaled = self.low * low
        return _tidy(scaled, scaled if self.low is self.high and low == high else self.high * high)


def _tidy(low: Floats, high: Floats, grain: float = _GRAIN) -> Numbers:
    """Round off floating-point noise in place, so that 476,550 gal on 35.3 acres is exactly 13,500 gal/ac."""
    steps = float(round(1 / grain))
    for end in (low,) if low is high else (low, high):
        np.divide(np.rint(np.multiply(end, steps, end), end), steps, end)
    return Numbers(low, high)


class Choices(Struct, frozen=True):
    """A set of options for each row, as a bitmask. Zero is a blank."""

    bits: NDArray[np.uint32]

    @classmethod
    def of(cls, sets: Iterable[int]) -> Self:
        return cls(np.fromiter(sets, np.uint32))

    @staticmethod
    @_shared
    def constant(bits: int, size: int) -> "Choices":
        return Choices(np.broadcast_to(np.uint32(bits), size))

    @classmethod
    def flags(cls, can_be_no: Mask, can_be_yes: Mask) -> Self:
        return cls((can_be_no + can_be_yes * np.uint8(2)).astype(np.uint32))

    @classmethod
    def marking(cls, rows: Mask) -> Self:
        """Return a column that is yes in some `rows`, and blank in the rest."""
        return cls.flags(np.zeros_like(rows), rows)

    @property
    def stated(self) -> Mask:
        return _each(lambda bits: bits != 0, self.bits)

    @property
    def uncertain(self) -> Mask:
        return np.asarray(np.bitwise_count(self.bits) != 1)

    def at(self, row: int) -> int:
        return self.bits.item(row)

    def may_be(self, bits: int) -> Mask:
        return _each(lambda own: own & np.uint32(bits) != 0, self.bits)

    def take(self, rows: Index) -> "Choices":
        if isinstance(rows, np.ndarray) and rows.dtype != np.bool_ and is_constant(self) and len(self.bits):
            return Choices.constant(self.at(0), len(rows))
        return Choices(_taken(self.bits, rows))

    def where(self, keep: Mask, other: "Choices") -> "Choices":
        """Return this column in the rows to keep, and the other in the rest."""
        if (kept := np.count_nonzero(keep)) in (0, keep.size):
            return self if kept == keep.size else other
        return Choices(np.where(keep, self.bits, other.bits))


class Texts(Struct, frozen=True):
    """A text for each row, as an index into `labels`. The first label is "", a blank. Labels may repeat."""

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
        if isinstance(rows, np.ndarray) and rows.dtype != np.bool_ and self.codes.strides == (0,) and len(self.codes):
            return Texts(np.broadcast_to(self.codes[0], len(rows)), self.labels)
        return Texts(_taken(self.codes, rows), self.labels)

    def where(self, keep: Mask, other: "Texts") -> "Texts":
        """Return this column in the rows to keep, and the other in the rest."""
        if (kept := np.count_nonzero(keep)) in (0, keep.size):
            return self if kept == keep.size else other
        moved = np.where(other.stated, other.codes + len(self.labels), 0)
        return Texts(np.where(keep, self.codes, moved), [*self.labels, *other.labels])

    def names(self, key: Callable[[str], str] | None = None) -> "Texts":
        """Return the same column with one label for each name, however it was capitalised and spaced."""
        distinct = Texts.of(map(key or name_key, self.labels))
        return distinct.take(self.codes)


@lru_cache(maxsize=65_536)
def name_key(name: str) -> str:
    return "".join(name.casefold().split())


def name_tokens(name: str) -> list[str]:
    """Return a name's words and numbers, without case, punctuation, leading zeros or a word such as "field"."""
    plain = name if name.isascii() else unicodedata.normalize("NFKC", re.sub("(?=[½¼¾])", " ", name))
    tokens = _TOKEN.findall(plain.casefold())
    return tokens if _OF_ANY_FIELD.isdisjoint(tokens) else [t for t in tokens if t not in _OF_ANY_FIELD] or tokens


@lru_cache(maxsize=65_536)
def loose_key(name: str) -> str:
    """Return a key that is equal for spellings of one name. Only a gap between numbers is kept, so 1-1 is not 11."""
    key = ""
    for token in name_tokens(name):
        key += f" {token}" if key[-1:].isdecimal() and token.isdecimal() else token
    return key or name_key(name)


Column = Numbers | Choices | Texts


def is_constant(column: Numbers | Choices) -> bool:
    """Return whether a column stores its one value only once, as those from `constant` do."""
    return (column.bits.strides if isinstance(column, Choices) else column.low.strides + column.high.strides) in (
        (0,),
        (0, 0),
    )
