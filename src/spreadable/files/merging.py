"""Two columns that state one fact."""

from typing import Any, cast

import numpy as np

from spreadable.facts.fact import AnyFact, ChoiceFact
from spreadable.files.columns import column_of
from spreadable.files.values import unknown
from spreadable.logic.columns import Choices, Column, Mask, Numbers, Texts, name_key

_ROUNDING = 0.005
"""Figures this close are one figure, rounded twice: the same rate in gal/ac and in L/ha."""


def merged(fact: AnyFact, one: Column, other: Column) -> tuple[Column, Mask]:
    """What the two say together, and the rows in which they contradict each other. Those become unknown."""
    both = one.stated & other.stated
    together: Column
    if isinstance(one, Numbers) and isinstance(other, Numbers):
        low, high = np.fmax(one.low, other.low), np.fmin(one.high, other.high)
        together, agree = Numbers(np.fmin(low, high), np.fmax(low, high)), low <= high * (1 + _ROUNDING * _rounds(fact))
    elif isinstance(one, Choices) and isinstance(other, Choices):
        together = Choices(np.where(both, one.bits & other.bits, one.bits | other.bits))
        agree = one.bits == other.bits if isinstance(fact, ChoiceFact) and fact.several else together.stated
    else:
        together, agree = overlaid(one, other), _names(one) == _names(other)
    clash = both & ~agree
    return unknown_in(clash, fact, together), clash


def overlaid(one: Column, other: Column) -> Column:
    """The first column, with its blanks filled from the second."""
    return one.where(one.stated, cast(Any, other))


def unknown_in(rows: Mask, fact: AnyFact, column: Column) -> Column:
    if not rows.any():
        return column
    anything = column_of(fact, [unknown([fact])[fact]]).take(np.zeros(len(rows), np.int64))
    return column.where(~rows, cast(Any, anything))


def _rounds(fact: AnyFact) -> bool:
    return getattr(fact, "unit", None) is not None and cast(Any, fact).unit.symbol != ""


def _names(column: Column) -> Any:
    texts = cast(Texts, column)
    return np.array([name_key(label) for label in texts.labels], object)[texts.codes]
