"""Facts as text that a person can read and edit, and that gives back exactly the value that was stored."""

import datetime as dt
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np

from spreadable.facts import features
from spreadable.facts.fact import AnyFact, ChoiceFact, Fact, NumberFact, TextFact
from spreadable.facts.forecast import DAY
from spreadable.facts.glossary import FACTS
from spreadable.judging.known import Value, column_of, words
from spreadable.logic.columns import Column
from spreadable.logic.ranges import HAIR, Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import DATE, date_of, day_number

STORABLE: dict[str, AnyFact] = FACTS | {
    fact.name: fact for fact in vars(features).values() if isinstance(fact, AnyFact)
}

_TIME = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"
_END = re.compile(rf"([<>]=?)?(?:({_TIME})|(-?(?:\d+(?:\.\d+)?|inf)))")


def spell(fact: Fact[Any], value: Value) -> str:
    """For example "4", ">20", ">2 to <5", ">=6 to <=12", "none", "2026-10-14" or "loam or silt loam"."""
    if not (isinstance(fact, NumberFact) and isinstance(value, Range)):
        return words(fact, value)
    if math.isinf(value.high):
        return next((word for word, meant in fact.words.items() if meant == value), _end(fact, ">", value.low, HAIR))
    if value.low == value.high:
        return _digits(fact, value.low)
    high = _end(fact, "<", value.high, -HAIR)
    return f"{_end(fact, '>', value.low, HAIR)} to {high}" if value.low else high


def _end(fact: NumberFact, sign: str, end: float, hair: float) -> str:
    named = round(end, 4)
    is_strict = math.isfinite(end) and named + hair == end
    return f"{sign}{_digits(fact, named)}" if is_strict else f"{sign}={_digits(fact, end)}"


def _digits(fact: NumberFact, number: float) -> str:
    if fact.unit is DATE and fact.plausible.low <= number <= fact.plausible.high:
        return _spell_time(number)
    return np.format_float_positional(number, trim="-")


def parse(fact: AnyFact, cell: object) -> Value | None:
    """Text that `spell` did not write was typed in QGIS. It is read as in a spreadsheet, or else is unknown."""
    if cell is None:
        return None
    text = str(cell)
    if isinstance(fact, NumberFact):
        value: Value | None = _range(fact, text)
    elif isinstance(fact, ChoiceFact):
        options = text.split(" " if fact.several else " or ")
        value = fact.bits(*options) if set(options) <= set(fact.options) else None
    else:
        value = text if not fact.allowed or text in fact.allowed else None
    return _as_typed(fact, text) if value is None else value


def _range(fact: NumberFact, text: str) -> Range | None:
    if text in fact.words:
        return fact.words[text]
    ends = [_END.fullmatch(part) for part in text.split(" to ")]
    if fact.unit is not DATE and any(end and end[2] for end in ends):
        return None
    try:
        signed = {end[1]: _parse_time(end[2]) if end[2] else float(end[3]) for end in ends if end}
    except ValueError:
        return None
    if len(signed) != len(ends) or (None in signed and len(ends) > 1):
        return None
    low = signed[">"] + HAIR if ">" in signed else signed.get(">=", signed.get(None, 0))
    high = signed["<"] - HAIR if "<" in signed else signed.get("<=", signed.get(None, math.inf))
    is_plausible = max(low, fact.plausible.low) <= min(high, fact.plausible.high)
    return Range(low, high) if is_plausible or (fact.zero_is_plausible and low == high == 0) else None


def _as_typed(fact: AnyFact, text: str) -> Value | None:
    from spreadable.files.cells.values import read_value  # Slow to import, and seldom needed.
    from spreadable.files.cells.words import Unreadable  # Slow to import, and seldom needed.

    try:
        return read_value(fact, text)
    except Unreadable:
        return unknown(fact)


def unknown(fact: AnyFact) -> Value | None:
    return None if isinstance(fact, TextFact) else fact.anything


def spell_rows(rows: Rows) -> dict[str, list[str | None]]:
    """A column for each fact that any row states."""
    return {
        fact.name: _spell_column(fact, column)
        for fact, column in rows.columns.items()
        if isinstance(fact, Fact) and column.stated.any()
    }


def _spell_column(fact: Fact[Any], column: Column) -> list[str | None]:
    spelt = cache(lambda value: spell(fact, value))
    return [spelt(column.at(row)) if stated else None for row, stated in enumerate(column.stated.tolist())]


def parse_rows(size: int, columns: Mapping[str, Sequence[object]], facts: Mapping[str, AnyFact] = STORABLE) -> Rows:
    """Columns that name none of the facts, or hold nothing, are left out."""
    parsed = {facts[name]: _parse_column(facts[name], cells) for name, cells in columns.items() if name in facts}
    return Rows(size, {fact: column for fact, column in parsed.items() if column.stated.any()})


def _parse_column(fact: AnyFact, cells: Sequence[object]) -> Column:
    """Each distinct cell is parsed once."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    distinct = column_of(fact, [parse(fact, cell) for cell in places])
    return distinct.take(np.fromiter(map(places.__getitem__, cells), np.int64, len(cells)))


_PLACES = (0, 3, 9)
"""Of a second. A float that counts the days since 1970 is coarser than the last."""


def _spell_time(days: float) -> str:
    """For example "2026-10-14", "2026-10-14 06:30" or "2026-10-14 06:30:15.250"."""
    exact = Decimal(days) * DAY
    rounded = [round(exact, places) for places in _PLACES]
    whole_days, seconds = divmod(next((each for each in rounded if float(each / DAY) == days), rounded[-1]), DAY)
    minutes, second = divmod(seconds, 60)
    clock = " {:02}:{:02}".format(*divmod(int(minutes), 60)) if seconds else ""
    return f"{date_of(int(whole_days))}{clock}" + (f":{'0' * (second < 10)}{second:f}" if second else "")


def _parse_time(text: str) -> float:
    """Text that matches `_TIME`. Raises `ValueError` if there is no such day or time."""
    day = day_number(dt.date.fromisoformat(text[:10]))
    if not (clock := text[11:]):
        return float(day)
    time = dt.time.fromisoformat(clock)
    return float((day * DAY + 3_600 * time.hour + 60 * time.minute + Decimal(clock[6:] or 0)) / DAY)
