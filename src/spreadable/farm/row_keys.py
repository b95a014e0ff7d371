"""The key of each of a farm's tables, and how rows count when several imports brought one key."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from spreadable.facts import crop, records, soil, work
from spreadable.facts.fact import Fact, NumberFact, TextFact
from spreadable.farm.kinds import Kind, TableKind
from spreadable.farm.names import NOWHERE, Names
from spreadable.judging.known import Value, column_of, words
from spreadable.land.site import Layer
from spreadable.logic.columns import Column, Ints, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows, joined

KEYS: dict[Kind, tuple[Fact[Any], ...]] = {
    Layer.FIELDS: (soil.field,),
    TableKind.SOURCES: (work.source, work.date),
    TableKind.CROPS: (soil.field, crop.crop_year),
    TableKind.SOIL_TESTS: (soil.field, work.date),
    TableKind.FERTILIZER: (soil.field, work.date),
    TableKind.HERD: (records.group, crop.crop_year),
    TableKind.STORAGE: (work.source, work.date),
    TableKind.WEATHER: (work.date,),
}
"""The rows of one key are a group, such as a double crop or a field's several samples."""
SIDE_BY_SIDE = (TableKind.WEATHER,)
"""The kinds in which two files may both have rows for one key, as two stations do for a day."""

Key = tuple[int | tuple[float, float] | None, ...]
"""For each fact of a key: a name's index, or a number's range rounded down, or None for a blank."""
Listed = Mapping[Fact[Any], Names]
"""The names that the farm lists, by the fact that holds them."""
Doubles = list[list[list[int]]]
"""For each key that came in several imports, the rows of each import."""


def keys_of(kind: Kind, listed: Listed, *tables: Rows) -> list[list[Key]]:
    """Return each row's key, table by table. A date counts by its day, and a row with no date by its crop year."""
    names = {
        fact: listed.get(fact, Names()).adding(*(rows.given(fact) for rows in tables))
        for fact in KEYS[kind]
        if isinstance(fact, TextFact)
    }

    def part(rows: Rows, fact: Fact[Any]) -> Sequence[Any]:
        if isinstance(fact, TextFact):
            return [None if each == NOWHERE else each for each in names[fact].places(rows.given(fact)).tolist()]
        assert isinstance(fact, NumberFact)
        numbers = rows.given(fact)
        if fact is work.date:
            numbers = numbers.where(numbers.stated, rows.given(crop.crop_year))
        ends = zip(np.floor(numbers.low).tolist(), np.floor(numbers.high).tolist(), strict=True)
        return [None if math.isnan(low) else (low, high) for low, high in ends]

    return [list(zip(*(part(rows, fact) for fact in KEYS[kind]), strict=True)) for rows in tables]


def is_unreadable(key: Key) -> bool:
    """Return whether a key lacks its first fact, or has a cell that could not be read."""
    return key[0] is None or any(isinstance(each, tuple) and math.isinf(each[1] - each[0]) for each in key)


def by_key(keys: Iterable[Key]) -> dict[Key, list[int]]:
    """Return the rows that have each key, in order."""
    groups: dict[Key, list[int]] = {}
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    return groups


def key_facts(kind: Kind, rows: Rows, row: int) -> dict[str, str]:
    """Return a row's key in words, by the name of each fact that it states."""
    return {fact.name: words(fact, rows.given(fact).at(row)) for fact in KEYS[kind] if rows.stated(fact)[row]}


def by_import(kind: Kind, group: Iterable[int], imports: Ints) -> list[list[int]]:
    """Return the rows of one key that each import brought, earliest first. Rows typed by hand go with the last."""
    own: dict[int, list[int]] = {}
    for row in group:
        own.setdefault(0 if kind in SIDE_BY_SIDE else imports.item(row), []).append(row)
    typed = own.pop(0, [])
    *earlier, last = [own[each] for each in sorted(own)] or [[]]
    return [*earlier, last + typed]


def doubled(kind: Kind, listed: Listed, rows: Rows, imports: Ints) -> Doubles:
    """Return the rows of each key that several imports brought: in format 3, or under two names for one field."""
    if kind not in KEYS or len(set(imports[imports > 0].tolist())) < 2:
        return []
    groups = by_key(keys_of(kind, listed, rows)[0])
    copies = (by_import(kind, group, imports) for key, group in groups.items() if group[1:] and not is_unreadable(key))
    return [each for each in copies if len(each) > 1]


def in_doubt(kind: Kind, rows: Rows, doubles: Doubles) -> Rows:
    """Return `rows` as they count until their `doubles` are settled.

    Earlier fertilizer may or may not count. Any other copies count once, as a row that spans all that they say.
    """
    if not doubles:
        return rows
    if kind is TableKind.FERTILIZER:
        earlier = np.isin(np.arange(rows.size), [row for copies in doubles for each in copies[:-1] for row in each])
        possible: dict[Input[Any], Column] = {
            fact: Numbers(np.where(earlier & column.stated, 0, column.low), column.high)
            for fact, column in rows.columns.items()
            if isinstance(column, Numbers) and fact not in (work.date, crop.crop_year)
        }
        return rows.changed(possible)
    spans: list[Sequence[int]] = []
    for copies in doubles:
        is_aligned = len(set(map(len, copies))) == 1
        spans += zip(*copies, strict=True) if is_aligned else [[row for each in copies for row in each]]
    spanned: dict[Input[Any], Column] = {
        fact: column_of(fact, [_span([column.at(row) for row in span if stated[row]]) for span in spans])
        for fact, column in rows.columns.items()
        if isinstance(fact, Fact) and (stated := column.stated).any()
    }
    for fact in KEYS[kind]:
        spanned[fact] = rows.given(fact).take(np.array([span[-1] for span in spans]))
    single = np.setdiff1d(np.arange(rows.size), np.concatenate(spans))
    return joined([rows.take(single), Rows(len(spans), spanned)])


def _span(values: Sequence[Any]) -> Value | None:
    """Return the narrowest range or set of options that covers all `values`. Texts that differ give None."""
    match values:
        case [Range(), *_]:
            return Range(min(each.low for each in values), max(each.high for each in values))
        case [str(first), *_]:
            return first if len(set(values)) == 1 else None
    return reduce(int.__or__, map(int, values), 0)
