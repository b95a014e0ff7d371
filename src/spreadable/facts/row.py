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

    def __init__(self, rows: Rows, column: Callable[[Input[Any]], list[Any]], place: int) -> None:
        self._rows, self._column, self._place = rows, column, place

    def range(self, fact: NumberInput) -> Range | None:
        value: Range | None = self._column(fact)[self._place]
        return value

    def number(self, fact: NumberInput) -> float | None:
        """None unless it is known exactly."""
        value = self.range(fact)
        return value.low if value and value.low == value.high else None

    def day(self, fact: NumberFact) -> dt.date | None:
        value = self.range(fact)
        return date_of(value.low) if value and value.high - value.low < 1 else None

    def options(self, fact: ChoiceFact) -> tuple[str, ...]:
        """Every one that it may be."""
        return tuple(self._column(fact)[self._place])

    def stated(self, fact: ChoiceFact) -> tuple[str, ...]:
        """Its options, or none if it is blank."""
        return tuple(fact.named(self._rows.given(fact).at(self._place)))

    def text(self, fact: TextInput) -> str:
        return str(self._column(fact)[self._place])


def each_row(rows: Rows) -> Iterator[Row]:
    @cache
    def column(fact: Input[Any]) -> list[Any]:
        if isinstance(fact, NumberInput) and fact not in rows.columns:
            return [None] * rows.size
        if isinstance(fact, NumberInput):
            numbers, ranged = rows.given(fact), cache(Range)
            ends = zip(numbers.low.tolist(), numbers.high.tolist(), strict=True)
            return [None if math.isnan(low) else ranged(low, high) for low, high in ends]
        if isinstance(fact, ChoiceFact):
            return list(map(cache(fact.named), rows[fact].bits.tolist()))
        return [rows[fact].labels[code] for code in rows[fact].codes.tolist()]

    return (Row(rows, column, place) for place in range(rows.size))
