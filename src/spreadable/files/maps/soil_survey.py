"""Reads the columns of the soil survey, SSURGO, as the survey means them."""

import math
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from spreadable.facts import soil
from spreadable.facts.fact import AnyFact, NumberFact, TextFact
from spreadable.files.cells.values import read_value
from spreadable.files.cells.words import Reading, Unreadable, is_blank, key
from spreadable.files.maps.layer_columns import (
    DBASE_NAME,
    assuming,
    bedrock_cm,
    filled,
    map_unit,
    surface_texture,
    water_table_cm,
)
from spreadable.files.tables.cell_grid import matching
from spreadable.files.tables.parsed import Feedback, ParsedTable
from spreadable.files.tables.table_columns import ColumnReader
from spreadable.logic.columns import Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import INCHES, Quantity

PROFILE = Quantity(60, INCHES)
"""The least depth to which the survey describes a soil."""

_DEPTHS = {water_table_cm: soil.water_table_in, bedrock_cm: soil.bedrock_ft}
_NULL = r"(?i)^\s*(?:|<?null>?|none|na|nan|-9999[.0]*)\s*$"
_ZERO = r"^\s*0[.0]*\s*$"
_NO_SOIL = re.compile(
    r"\b(?:water|land|landfill|pits?|quarr(?:y|ies)|dumps?|beach(?:es)?|marsh|outcrop|pile|area|udorthents)\b"
)
"""The name of a map unit that has ground with no described profile, in which a blank depth says nothing."""
_BARE_ROCK = re.compile(r"\b(?:rock outcrop|rock land|quarr(?:y|ies))\b")
_SLOPES = re.compile(r"(\d+) (?:to )?(\d+) (?:percent|%)")
_TEXTURES = {
    spelling: (name,)
    for name, others in soil.texture.spellings.items()
    for spelling in (name, *(other for other in others if " " in other))
} | {"saprist": ("muck",), "borosaprist": ("muck",), "udipsamment": ("sand", "loamy sand")}
_TEXTURE = re.compile(rf"\b({'|'.join(sorted(_TEXTURES, key=len, reverse=True))})s?\b(?! (?:pit|and gravel))")
_CODES = {code: name for name, others in soil.texture.spellings.items() for code in others if " " not in code}


def with_survey(records: ParsedTable) -> tuple[Rows, Feedback]:
    """Return the facts with their blanks filled from SSURGO's columns, and what there is to say of those columns."""
    feedback = Feedback(records.file, records.sheet)
    reader, rows = ColumnReader(records.lines, feedback), records.facts
    headers = {name: header for header, names in reversed(list(records.understood.items())) for name in names}
    cells = {column: records.cells[headers[column.name]] for column in _SURVEY if column.name in headers}
    names = [key(name or "") for name in cells[map_unit]] if map_unit in cells else [""] * rows.size
    if (slope := headers.get(soil.slope_pct.name, "")).lower() == "slopegradd":
        zero = matching(records.cells[slope], _ZERO)
        rows = rows.changed({soil.slope_pct: rows.given(soil.slope_pct).where(~zero, soil.slope_pct.blanks(rows.size))})
    for column, texts in cells.items():
        facts, read = _SURVEY[column]
        truly_zero = _named(names, _BARE_ROCK) & (column is bedrock_cm)
        known = _measured(texts, truly_zero, feedback) if column in _DEPTHS else texts
        rows = filled(rows, reader.read_each(known, read, facts))
    has_profile = _is_joined(records) & ~_named(names, _NO_SOIL)
    for column, fact in _DEPTHS.items():
        if column in cells:
            none_found = has_profile & _is_null(cells[column])
            rows = assuming(rows, {fact: Range.over(PROFILE.to(fact.unit))}, none_found)
    return rows, feedback


def as_seasonal_high(rows: Rows) -> Rows:
    """Turn each water table depth into "this deep or deeper", since a map gives it at its highest."""
    depth = rows.given(soil.water_table_in)
    return rows.changed({soil.water_table_in: Numbers(depth.low, np.where(depth.stated, math.inf, math.nan))})


def survey_facts(name: str) -> list[str]:
    """Return the names of the facts that one of SSURGO's columns gives."""
    return [fact.name for column, (facts, _) in _SURVEY.items() if column.name == name for fact in facts]


def _is_null(cells: pl.Series) -> Mask:
    return matching(cells.fill_null(""), _NULL)


def _named(names: list[str], pattern: re.Pattern[str]) -> Mask:
    return np.array([bool(pattern.search(name)) for name in names], bool)


def _measured(depths: pl.Series, truly_zero: Mask, feedback: Feedback) -> pl.Series:
    """Return the depths with nulls blanked. In a column whose name a shapefile has cut short, 0 is blanked too."""
    doubtful = matching(depths, _ZERO) & ~truly_zero & (len(depths.name) == DBASE_NAME)
    if doubtful.any():
        message = "A shapefile writes no value as 0, so each depth of 0 was read as unknown."
        feedback.warn(message, "Fetch the soils, or export them as a GeoPackage.", column=depths.name)
    return depths.set(pl.Series(doubtful | _is_null(depths)), None)


def _is_joined(records: ParsedTable) -> Mask:
    """Return the rows that the survey's table was joined to. A polygon that it missed is blank in every column."""
    wanted = {soil.texture.name, soil.slope_pct.name, *(each.name for each in _SURVEY)}
    found = {header: names for header, names in records.understood.items() if wanted.intersection(names)}
    if all(name in {each.name for each in _DEPTHS} for names in found.values() for name in names):
        return np.ones(records.facts.size, np.bool_)
    return np.asarray(np.logical_or.reduce([~_is_null(records.cells[header]) for header in found]))


def _read_depth(fact: NumberFact, text: str) -> Reading:
    if is_blank(text):
        return Reading({})
    if (value := read_value(fact, f"{text} cm")) is None:
        raise Unreadable(f'"{text}" is not a depth.', "Give centimetres.")
    return Reading({fact: value})


def _textures_in(text: str) -> Reading:
    """Read the textures before the first comma. A complex of two soils may have either's."""
    found = {name for each in _TEXTURE.findall(key(text.partition(",")[0])) for name in _TEXTURES[each]}
    return Reading({soil.texture: soil.texture.bits(*found)} if found else {})


def _read_texture(text: str) -> Reading:
    """Read a texture in words, or as a code such as "GR-SIL"."""
    name = _CODES.get(key(text.rpartition("-")[2]))
    return Reading({soil.texture: soil.texture.bits(name)}) if name else _textures_in(text)


def _read_map_unit(text: str) -> Reading:
    """Read the texture and slope in a name such as "Kewaunee silt loam, 2 to 6 percent slopes, eroded"."""
    slopes = _SLOPES.search(key(text))
    slope: dict[AnyFact, Range] = {soil.slope_pct: Range(int(slopes[1]), int(slopes[2]))} if slopes else {}
    return Reading({**_textures_in(text).values, **slope})


_SURVEY: dict[TextFact, tuple[list[AnyFact], Callable[[str], Reading]]] = {
    **{column: ([fact], partial(_read_depth, fact)) for column, fact in _DEPTHS.items()},
    surface_texture: ([soil.texture], _read_texture),
    map_unit: ([soil.texture, soil.slope_pct], _read_map_unit),
}
