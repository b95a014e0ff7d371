"""What maps of soil and bedrock say in their own terms: SSURGO's columns, and the names of DATCP's layers."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import polars as pl

from spreadable.errors import Problem
from spreadable.facts import soil
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.files.cells.reading import Reading, Unreadable, Value
from spreadable.files.cells.values import read_value
from spreadable.files.cells.words import key
from spreadable.files.maps import vocabulary as clue
from spreadable.files.tables.account import Account
from spreadable.files.tables.columns import ColumnReader, column_of
from spreadable.files.tables.merging import overlaid
from spreadable.files.tables.records import Records
from spreadable.logic.columns import Column, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows

_CLASS = re.compile(r"silurian (\d+) (?:to )?(\d+)(?: ?ft)?$")
_BOUND = re.compile(r"(?:silurian|bedrock) (lt|gt) (\d+)(?: ?ft)?$")
_SLOPES = re.compile(r"(\d+) to (\d+) percent slopes")
_TEXTURES = {
    spelling: name
    for name, others in soil.texture.spellings.items()
    for spelling in (name, *(other for other in others if " " in other))
}
_TEXTURE = re.compile(rf"\b({'|'.join(sorted(_TEXTURES, key=len, reverse=True))})s?\b")


@dataclass(frozen=True)
class NamedDepth:
    facts: Mapping[AnyFact, Value]
    is_class: bool = False
    """Whether it is one of a set of layers that together make up the state's Silurian map."""


def depth_in_name(layer: str) -> NamedDepth:
    """What a name such as SILURIAN_2_5 or NM_590_DEPTH_BEDROCK_LT5FT says of everything in the layer."""
    words = key(layer)
    if (match := _CLASS.search(words)) and int(match[1]) < int(match[2]) <= 100:
        depth = Range.inside(int(match[1]), int(match[2]))
    elif match := _BOUND.search(words):
        depth = (Range.under if match[1] == "lt" else Range.over)(int(match[2]))
    else:
        return NamedDepth({})
    facts: dict[AnyFact, Value] = {soil.bedrock_ft: depth, soil.bedrock_source: soil.bedrock_source.bits("map")}
    if "silurian" not in words:
        return NamedDepth(facts)
    return NamedDepth(facts | {soil.silurian: soil.silurian.bits("yes")}, is_class=True)


def filled(rows: Rows, columns: Mapping[AnyFact, Column]) -> Rows:
    """The rows, with their blanks filled."""
    return rows.changed({fact: overlaid(rows.given(cast(Any, fact)), column) for fact, column in columns.items()})


def assuming(rows: Rows, values: Mapping[AnyFact, Value], among: Mask | None = None) -> Rows:
    """The rows, with their blanks filled by values that hold for all of them, or for some."""
    codes = (np.ones(rows.size, bool) if among is None else among).astype(np.int64)
    return filled(rows, {fact: column_of(fact, [None, value]).take(codes) for fact, value in values.items()})


def with_classes_spelled_out(rows: Rows) -> Rows:
    """With the facts that a depth class implies in its place. Where a stated depth differs, either may be true."""
    implied = Rows(rows.size, {})
    for option, facts in soil.depth_class.implies.items():
        values = {
            fact: fact.bits(value) if isinstance(fact, ChoiceFact) and isinstance(value, str) else value
            for fact, value in facts.items()
        }
        if (among := rows.given(soil.depth_class).bits == soil.depth_class.bits(option)).any():
            implied = assuming(implied, cast(dict[AnyFact, Value], values), among)
    stated, mapped = rows.given(soil.bedrock_ft), implied.given(soil.bedrock_ft)
    either = Numbers(np.fmin(stated.low, mapped.low), np.fmax(stated.high, mapped.high))
    depth = either.where((stated.high < mapped.low) | (stated.low > mapped.high), stated)
    rest = {fact: column for fact, column in rows.columns.items() if fact is not soil.depth_class}
    return filled(Rows(rows.size, rest | {soil.bedrock_ft: depth}), cast(dict[AnyFact, Column], implied.columns))


def with_survey(records: Records) -> tuple[Rows, list[Problem]]:
    """The facts, with their blanks filled from SSURGO's columns."""
    rows, account = records.facts, Account(records.file, records.sheet)
    reader = ColumnReader(records.lines, account)
    for column, (facts, read) in _SURVEY.items():
        if rows.stated(column).any():
            header = next(header for header, names in records.understood.items() if column.name in names)
            cells = pl.Series(header, [rows.given(column).at(row) for row in range(rows.size)], pl.String)
            rows = filled(rows, reader.read_each(cells, read, facts))
    return rows, account.problems


def as_seasonal_high(rows: Rows) -> Rows:
    """A map gives the water table at its highest. On any one day it lies that deep, or deeper."""
    depth = rows.given(soil.water_table_in)
    return rows.changed({soil.water_table_in: Numbers(depth.low, np.where(depth.stated, math.inf, math.nan))})


def survey_facts(name: str) -> list[str]:
    """The names of the facts that one of SSURGO's columns gives."""
    return [fact.name for column, (facts, _) in _SURVEY.items() if column.name == name for fact in facts]


def _centimetres(fact: NumberFact) -> Callable[[str], Reading]:
    def read(text: str) -> Reading:
        if text.startswith("-9999"):
            return Reading({})
        if (value := read_value(fact, f"{text} cm")) is None:
            raise Unreadable(f'"{text}" is not a depth.', "Give centimetres.")
        return Reading({fact: value})

    return read


def _read_texture(text: str) -> Reading:
    """A complex of two soils may have either's texture. What follows a comma describes the ground below or around."""
    found = {_TEXTURES[name] for name in _TEXTURE.findall(key(text.partition(",")[0]))}
    return Reading({soil.texture: soil.texture.bits(*found)} if found else {})


def _read_map_unit(text: str) -> Reading:
    """From a name such as "Kewaunee silt loam, 2 to 6 percent slopes, eroded"."""
    slopes = _SLOPES.search(key(text))
    slope: dict[AnyFact, Value] = {soil.slope_pct: Range(int(slopes[1]), int(slopes[2]))} if slopes else {}
    return Reading({**_read_texture(text).values, **slope})


_SURVEY: dict[TextFact, tuple[list[AnyFact], Callable[[str], Reading]]] = {
    clue.water_table_cm: ([soil.water_table_in], _centimetres(soil.water_table_in)),
    clue.bedrock_cm: ([soil.bedrock_ft], _centimetres(soil.bedrock_ft)),
    clue.surface_texture: ([soil.texture], _read_texture),
    clue.map_unit: ([soil.texture, soil.slope_pct], _read_map_unit),
}
