"""Two columns that state one fact."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact
from spreadable.files.cells.values import unknown
from spreadable.files.tables.columns import column_of
from spreadable.logic.columns import Choices, Column, Mask, Numbers, Texts, name_key

_ROUNDING = 0.005
"""Figures this close are one figure, rounded twice: the same rate in gal/ac and in L/ha."""


def merged(fact: AnyFact, one: Column, other: Column) -> tuple[Column, Mask]:
    """What the two say together, and the rows in which they contradict each other. Those become unknown."""
    both = one.stated & other.stated
    together: Column
    match fact, one, other:
        case NumberFact(), Numbers(), Numbers():
            low, high = np.fmax(one.low, other.low), np.fmin(one.high, other.high)
            slack = 1 + _ROUNDING if fact.unit.symbol else 1
            together, agree = Numbers(np.fmin(low, high), np.fmax(low, high)), low <= high * slack
        case ChoiceFact(), Choices(), Choices():
            together = Choices(np.where(both, one.bits & other.bits, one.bits | other.bits))
            agree = one.bits == other.bits if fact.several else together.stated
        case _:
            together, agree = overlaid(one, other), _names(cast(Texts, one)) == _names(cast(Texts, other))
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


def _names(texts: Texts) -> NDArray[np.object_]:
    return np.array([name_key(label) for label in texts.labels], object)[texts.codes]
