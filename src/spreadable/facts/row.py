"""Columns of facts, read a row at a time as plain values."""

import datetime as dt
import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, NumberInput, Rows, TextInput
from spreadable.logic.units import date_of


class Row:
    """One row's facts. A blank number is None."""

    __slots__ = ("_column", "_place", "_rows")

    def __init__(self, rows: Rows, column: Callable[[Input[Any]], Callable[[int], Any]], place: int) -> None:
        self._rows, self._column, self._place = rows, column, place

    def range(self, fact: NumberInput) -> Range | None:
        value: Range | None = self._column(fact)(self._place)
        return value

    def number(self, fact: NumberInput) -> float | None:
        """Return the fact's value, or None unless it is known exactly."""
        value = self.range(fact)
        return value.low if value and value.low == value.high else None

    def day(self, fact: NumberFact) -> dt.date | None:
        value = self.range(fact)
        return date_of(value.low) if value and value.high - value.low < 1 else None

    def options(self, fact: ChoiceFact) -> tuple[str, ...]:
        """Return every option that the fact may have, even if it is blank."""
        return tuple(self._column(fact)(self._place))

    def stated(self, fact: ChoiceFact) -> tuple[str, ...]:
        """Return the options that were stated, or none if the fact is blank."""
        return tuple(fact.named(self._rows.given(fact).at(self._place)))

    def text(self, fact: TextInput) -> str:
        return str(self._column(fact)(self._place))


def each_row(rows: Rows) -> Iterator[Row]:
    @cache
    def column(fact: Input[Any]) -> Callable[[int], Any]:
        """Return a function from a row's index to its value. It is lazy, since a check of one field reads few."""
        if isinstance(fact, NumberInput):
            low, high, ranged = rows.given(fact).low.item, rows.given(fact).high.item, cache(Range)
            return lambda row: None if math.isnan(least := low(row)) else ranged(least, high(row))
        if isinstance(fact, ChoiceFact):
            bits, named = rows[fact].bits.tolist(), cache(fact.named)
            return lambda row: named(bits[row])
        texts = rows[fact]
        return lambda row: texts.labels[texts.codes.item(row)]

    return (Row(rows, column, place) for place in range(rows.size))
