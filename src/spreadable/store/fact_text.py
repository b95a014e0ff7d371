"""Facts as text that a person can read and edit, and that gives back exactly the value that was stored."""

import datetime as dt
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from spreadable.facts import features
from spreadable.facts.crop import crop_year
from spreadable.facts.fact import AnyFact, ChoiceFact, Fact, NumberFact, TextFact
from spreadable.facts.forecast import DAY
from spreadable.facts.glossary import FACTS
from spreadable.judging.known import Value, column_of, words
from spreadable.logic.columns import Column, Numbers, Texts
from spreadable.logic.ranges import HAIR, Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import DATE, date_of, day_number

if TYPE_CHECKING:
    import polars as pl

STORABLE: dict[str, AnyFact] = FACTS | {
    fact.name: fact for fact in vars(features).values() if isinstance(fact, AnyFact)
}

_TIME = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"
_END = re.compile(rf"([<>]=?)?(?:({_TIME})|(-?(?:\d+(?:\.\d+)?|inf)))")


def spell(fact: Fact[Any], value: Value) -> str:
    """Return a value as text: "4", ">20", ">2 to <5", "none", "2026-10-14" or "loam or silt loam"."""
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
    """Return a stored cell's value. Text that was typed in QGIS is read as in a spreadsheet, or else is unknown."""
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
    """Return the value that stands for anything that `fact` could be."""
    return None if isinstance(fact, TextFact) else fact.anything


def spell_rows(rows: Rows) -> dict[str, list[str | None]]:
    """Return a column of text for each fact that any row states."""
    return {
        fact.name: _spell_column(fact, column)
        for fact, column in rows.columns.items()
        if isinstance(fact, Fact) and column.stated.any()
    }


def _spell_column(fact: Fact[Any], column: Column) -> list[str | None]:
    """Return a column as text. Each distinct value is spelled only once, for speed."""
    rows = np.flatnonzero(column.stated)
    if isinstance(column, Numbers):
        keys = np.column_stack([column.low, column.high]).astype(float)[rows].view(complex).ravel()
    else:
        keys = (column.codes if isinstance(column, Texts) else column.bits)[rows]
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    cells = np.full(len(column.stated), None)
    cells[rows] = np.array([spell(fact, column.at(row)) for row in rows[firsts].tolist()], object)[places]
    return list(cells)


def to_frame(rows: Rows, first: Mapping[str, Sequence[object]]) -> "pl.DataFrame":
    """Return the `first` columns, and then one for each stated fact: numbers or dates if all are exact, else text."""
    import polars as pl

    frame = {name: pl.Series(cells) for name, cells in first.items()}
    for fact, column in rows.columns.items():
        if not isinstance(fact, Fact) or fact.name in frame or not (stated := column.stated).any():
            continue
        if isinstance(fact, NumberFact) and isinstance(column, Numbers) and (column.low == column.high)[stated].all():
            series = pl.Series(np.where(stated, column.low, np.nan), nan_to_null=True)
            if fact.unit is DATE:
                series = (series * DAY * 1_000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
                series = series if (column.low[stated] % 1).any() else series.cast(pl.Date)
            frame[fact.name] = series.cast(pl.Int64) if fact is crop_year else series
        else:
            frame[fact.name] = pl.Series(_spell_column(fact, column), dtype=pl.String)
    return pl.DataFrame(frame)


def parse_rows(size: int, columns: Mapping[str, Sequence[object]], facts: Mapping[str, AnyFact] = STORABLE) -> Rows:
    """Return the facts in columns of stored cells. Columns that name no fact, or hold nothing, are left out."""
    parsed = {facts[name]: _parse_column(facts[name], cells) for name, cells in columns.items() if name in facts}
    return Rows(size, {fact: column for fact, column in parsed.items() if column.stated.any()})


def _parse_column(fact: AnyFact, cells: Sequence[object]) -> Column:
    """Return a column of values. Each distinct cell is parsed only once, for speed."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    if isinstance(fact, TextFact) and not fact.allowed:
        distinct: Column = Texts.of("" if cell is None else str(cell) for cell in places)
    else:
        distinct = column_of(fact, [parse(fact, cell) for cell in places])
    if len(places) == 1:
        return distinct.take(np.zeros(len(cells), np.int64))
    return distinct.take(np.fromiter(map(places.__getitem__, cells), np.int64, len(cells)))


_PLACES = (0, 3, 9)
"""The decimal places of a second to try. The last is finer than a float that counts the days since 1970."""


def _spell_time(days: float) -> str:
    """Return days since 1970 as "2026-10-14" or "2026-10-14 06:30", precise enough to read back exactly."""
    exact = Decimal(days) * DAY
    rounded = [round(exact, places) for places in _PLACES]
    whole_days, seconds = divmod(next((each for each in rounded if float(each / DAY) == days), rounded[-1]), DAY)
    minutes, second = divmod(seconds, 60)
    clock = " {:02}:{:02}".format(*divmod(int(minutes), 60)) if seconds else ""
    return f"{date_of(int(whole_days))}{clock}" + (f":{'0' * (second < 10)}{second:f}" if second else "")


def _parse_time(text: str) -> float:
    """Return the days since 1970 of text that matches `_TIME`. Raises `ValueError` if there is no such time."""
    day = day_number(dt.date.fromisoformat(text[:10]))
    if not (clock := text[11:]):
        return float(day)
    time = dt.time.fromisoformat(clock)
    return float((day * DAY + 3_600 * time.hour + 60 * time.minute + Decimal(clock[6:] or 0)) / DAY)


Spelled = Mapping[str, str]
"""The facts that one row states, as they are stored."""


def spelled(rows: Rows) -> list[Spelled]:
    """Return each row's stated facts, as they are stored."""
    return by_row(rows.size, spell_rows(rows))


def from_cells(rows: Sequence[Spelled], facts: Mapping[str, AnyFact] = STORABLE) -> Rows:
    """The reverse of `spelled`."""
    names = dict.fromkeys(name for row in rows for name in row)
    return parse_rows(len(rows), {name: [row.get(name) for row in rows] for name in names}, facts)


def by_row(size: int, columns: Mapping[str, Sequence[object]]) -> list[Spelled]:
    rows: list[dict[str, str]] = [{} for _ in range(size)]
    for name, cells in columns.items():
        for row, cell in zip(rows, cells, strict=True):
            if cell is not None:
                row[name] = str(cell)
    return [*rows]
