"""Budget amounts as columns, and `distinct`, which calls a function once for each distinct row."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spreadable.judging.coded import Coded, alike
from spreadable.law.budget_terms import Budgeted
from spreadable.logic.columns import Column, Floats, Index, Ints, Mask, Numbers, Texts
from spreadable.logic.terms import Input
from spreadable.nutrients.pounds import Amount

T = TypeVar("T")

_LACKED = (
    *("crop", "previous_crop", "crop_before_last", "field_and_year", "yield_goal", "actual_yield"),
    *("stand", "regrowth_in", "soil_group", "yield_potential", "irrigated", "om_pct", "p_ppm", "p_index"),
    *("n_lb_ac", "p2o5_lb_ac", "source", "manure_analysis", "species", "form", "solids_pct", "nh4_n"),
    *("field", "date", "crop_year", "was_spread", "method", "incorporation_hours", "acres", "field_acres"),
    *("rate_gal_ac", "rate_ton_ac", "a2809_gal_ac", "a2809_ton_ac", "field_meant"),
)
BITS = {name: 1 << place for place, name in enumerate(_LACKED)}
"""A bit for each fact that a budget may lack."""


@lru_cache(maxsize=4_096)
def names_in(bits: int) -> tuple[str, ...]:
    return tuple(name for name, bit in BITS.items() if bits & bit)


def flat(amount: Amount) -> tuple[float, float, int]:
    """Return an amount as a tuple: its low end, its high end, and a bit mask of the facts that it lacks."""
    return amount.low, amount.high, sum(BITS[name] for name in set(amount.lacks))


class Amounts(Struct, frozen=True):
    """An `Amount` for each row, without the arithmetic. NaN is a blank."""

    low: Floats
    high: Floats
    lacks: Ints

    @classmethod
    def of(cls, table: Sequence[tuple[float, float, int]] | Floats) -> "Amounts":
        """Return the column of some amounts, each as `flat` gives it."""
        low, high, lacks = np.asarray(table, float).reshape(-1, 3).T
        return cls(low, high, lacks.astype(np.int64))

    @classmethod
    def lacking(cls, numbers: Numbers, name: str) -> "Amounts":
        """Return `numbers` as amounts. Any that is a range is marked as lacking the fact `name`."""
        return cls(numbers.low, numbers.high, numbers.uncertain * BITS[name])

    @property
    def numbers(self) -> Numbers:
        return Numbers(self.low, self.high)

    def take(self, rows: Index) -> "Amounts":
        return Amounts(self.low[rows], self.high[rows], self.lacks[rows])

    def where(self, keep: Mask, other: "Amounts") -> "Amounts":
        pairs = ((self.low, other.low), (self.high, other.high), (self.lacks, other.lacks))
        return Amounts(*(np.where(keep, own, others) for own, others in pairs))

    def also_lacking(self, name: str, rows: Mask) -> "Amounts":
        return Amounts(self.low, self.high, self.lacks | rows * BITS[name])

    def perhaps(self, name: str, rows: Mask) -> "Amounts":
        """Return the amounts with a low end of 0 in `rows`, marked as lacking the fact `name` if that matters."""
        return Amounts(np.where(rows, 0, self.low), self.high, self.lacks | (rows & (self.high > 0)) * BITS[name])

    def __add__(self, other: "Amounts") -> "Amounts":
        return self._with(other, self.numbers + other.numbers)

    def __sub__(self, other: "Amounts") -> "Amounts":
        return self._with(other, self.numbers - other.numbers)

    def __mul__(self, other: "Amounts") -> "Amounts":
        return self._with(other, self.numbers * other.numbers)

    def _with(self, other: "Amounts", result: Numbers) -> "Amounts":
        return Amounts(result.low, result.high, (self.lacks | other.lacks) * result.uncertain)

    def summed(self, group: Ints, size: int) -> "Amounts":
        """Return the total of each of `size` groups."""
        lacks = np.zeros(size, np.int64)
        np.bitwise_or.at(lacks, group, self.lacks)
        low, high = (np.bincount(group, end, size).astype(float) for end in (self.low, self.high))
        return Amounts(low, high, lacks)

    def columns(self, term: Budgeted, rows: Ints) -> Iterator[tuple[Input[Any], Column]]:
        """Yield the columns for `term` and `term.lacks`, holding the amounts at `rows`."""
        sets, codes = np.unique(self.lacks, return_inverse=True)
        lacks = [" ".join(names_in(bits)) for bits in sets.tolist()]
        yield term, (Numbers.exactly(self.low) if np.array_equal(self.low, self.high) else self.numbers).take(rows)
        yield term.lacks, Texts.constant(lacks[0], len(rows)) if len(lacks) == 1 else Texts.of(lacks).take(codes[rows])


def distinct(work_out: Callable[..., T], *columns: NDArray[Any]) -> Coded[T]:
    """Return what `work_out` gives for each row of some `columns`, calling it once for each distinct row."""
    codes = alike(map(_numbered, columns), len(columns[0]))
    examples = np.zeros(codes.max(initial=-1) + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    return Coded(codes, list(map(work_out, *(column[examples].tolist() for column in columns))))


def _numbered(column: NDArray[Any]) -> NDArray[Any]:
    """Return an integer code for each value of a column. Bit masks of options serve as their own codes."""
    return column if column.dtype == np.uint32 else np.unique(column, return_inverse=True)[1]
