"""Reads a table as a layer: coordinates as people type them, or well-known text."""

import math
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import shapely
from msgspec.structs import replace
from pyproj import CRS

from spreadable.actions import NameColumn
from spreadable.facts.fact import TextFact
from spreadable.facts.soil import field
from spreadable.files import nesting
from spreadable.files.cells.words import tidy
from spreadable.files.maps import layer_columns, projections, state_wells
from spreadable.files.maps.layer_request import LayerRequest, ListedLayer, RawLayer, quoted, shape_array
from spreadable.files.records.misfiled_columns import refuse_misfiled
from spreadable.files.records.misfiled_logs import column_of_passes
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.table_reader import read_tables
from spreadable.land.site import Layer, Shapes
from spreadable.logic.columns import Floats

_PART = r"(\d+(?:\.\d*)?)"
_ANGLE = re.compile(
    rf"""'?([nsew+-]?) ?{_PART}(?:(?: ?(?:°|o|d|deg|:|-) ?| ){_PART}(?:(?: ?(?:'|m|min|:|-) ?| ){_PART})?)?"""
    r"""[ °o'"\u2032]*([nsew]?)"""
)
_LEDGER_MINUS = re.compile(r"^(?:\(([\d.]+)\)|([\d.]+)-)$")
_EXPONENT = re.compile(r"[+-]?\d(?:\.\d+)?e[+-]?\d+")
_GROUPED = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_COARSE = re.compile(r"-?\d+(?:[.,]\d{1,3})?")
_PAIR = re.compile(r"\(?(.+?)(?:\s*[,;/]\s*|(?<=[\dNn])\s+(?=-)|(?<=[\d\"°][Nn])\s+)([^,;()]+)\)?")


def table_layers(request: LayerRequest, path: Path) -> list[ListedLayer]:
    tables = read_tables(layer_columns.table_kind(request.kind), path, request.columns)
    logs = [
        each for each in tables if request.kind is Layer.FIELDS and column_of_passes("fields", each, request.columns)
    ]
    if 0 < len(logs) < len(tables):
        tables = [each for each in tables if all(each is not log for log in logs)]
        sheets = quoted(each.sheet or path.stem for each in logs)
        request.warn(f"Skipped, as they hold passes of manure: {sheets}.", "Import the file as the log too.")
    return [
        ListedLayer(name, partial(_load, request, name, records), is_folder=request.kind is Layer.FIELDS)
        for records in refuse_misfiled(request.kind, tables, request.columns)
        for name in [records.sheet or path.stem]
    ]


def _read_angle(text: str) -> float:
    """Return the degrees in "-87.68", "87°40'48\"W" or "N 44 37.74". NaN if it is none of those."""
    text = _LEDGER_MINUS.sub(r"-\1\2", tidy(text).replace(",", "."))
    if not (match := _ANGLE.fullmatch(text)):
        return float(text) if _EXPONENT.fullmatch(text) else math.nan
    before, *parts, after = match.groups()
    degrees, minutes, seconds = (float(part or 0) for part in parts)
    leading = [part for part in parts if part][:-1]
    if max(minutes, seconds) >= 60 or any("." in part for part in leading):
        return math.nan
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if {before, after} & {"-", "s", "w"} else 1)


def _read_length(text: str) -> float:
    text = tidy(text).replace(" ", "")
    try:
        return float(text.replace(",", "" if _GROUPED.fullmatch(text) else "."))
    except ValueError:
        return math.nan


def _load(request: LayerRequest, name: str, records: ParsedTable) -> RawLayer:
    shapes, crs = _places(request, records)
    if request.kind is Layer.WELLS:
        records = replace(records, facts=state_wells.with_rounding_errors(records.facts))
    return RawLayer(name, shapes, crs, records, typed=True)


def _places(request: LayerRequest, records: ParsedTable) -> tuple[Shapes, CRS | None]:
    named = {name for names in records.understood.values() for name in names}

    def has(*facts: TextFact) -> bool:
        return all(fact.name in named for fact in facts)

    def texts(fact: TextFact) -> list[str]:
        return list(map(records.facts.given(fact).at, range(records.facts.size)))

    for fact, declared in ((layer_columns.outline_in_degrees, projections.DEGREES), (layer_columns.outline, None)):
        if records.facts.stated(fact).any():
            return _outlines(request, texts(fact), declared)
    in_degrees = has(layer_columns.latitude, layer_columns.longitude)
    if has(layer_columns.easting, layer_columns.northing) and (request.crs or not in_degrees):
        crs = projections.system_of(request, None)
        if crs.is_projected or not in_degrees:
            return _points(request, texts(layer_columns.easting), texts(layer_columns.northing), crs), crs
    if in_degrees or has(layer_columns.position):
        crs = request.crs or projections.DEGREES
        if in_degrees:
            return _points(request, texts(layer_columns.longitude), texts(layer_columns.latitude), crs), crs
        pairs = [
            match.groups() if (match := _PAIR.fullmatch(text)) else ("", "") for text in texts(layer_columns.position)
        ]
        return _points(request, [x for _, x in pairs], [y for y, _ in pairs], crs), crs
    if request.kind is Layer.FIELDS and (has(field) or has(layer_columns.title) or has(layer_columns.land_unit)):
        return np.full(records.facts.size, None), None
    lack, example = "gives both latitude and longitude, or both x and y, or WKT", NameColumn("North", "latitude")
    if request.kind is Layer.FIELDS:
        lack, example = "names the field", NameColumn("Parcel", "field")
    raise request.refusal(
        f"No column {lack}. Its headers are {quoted(records.cells.columns, 20)}.",
        "Say what yours mean.",
        example,
    )


def _outlines(request: LayerRequest, texts: list[str], declared: CRS | None) -> tuple[Shapes, CRS]:
    """Return the shapes in well-known text, and their system, which PostGIS writes before each as SRID."""
    if any(map(nesting.wkt_is_too_deep, texts)):
        raise request.too_deep()
    codes = {match[1] for text in texts if (match := re.match(r"SRID=(\d+);", text))}
    crs = projections.system_of(request, f"EPSG:{codes.pop()}" if len(codes) == 1 else declared)
    bare = np.array([text.rpartition(";")[2] or None for text in texts], object)
    try:
        return shapely.from_wkt(bare, on_invalid="fix"), crs
    except NotImplementedError:
        raise request.refusal("Its WKT holds curves.", "Export it as a GeoPackage.") from None


def _points(request: LayerRequest, xs: list[str], ys: list[str], crs: CRS) -> Shapes:
    read: Callable[[str], float] = _read_angle if crs.is_geographic else _read_length
    x: Floats = np.array([read(text) for text in xs], float)
    y: Floats = np.array([read(text) for text in ys], float)
    if crs.is_geographic:
        if (unsigned := (x > 86) & (x < 94) & (y > 42) & (y < 48)).any():
            request.warn("Longitudes without a minus sign were read as west, as all of Wisconsin's are.")
            x[unsigned] *= -1
        if any(_COARSE.fullmatch(one) and _COARSE.fullmatch(other) for one, other in zip(xs, ys, strict=True)):
            request.warn("Some places have under four decimals, and may be 200 ft or more off.", "Give five or six.")
    return shape_array(shapely.Point(at) if np.isfinite(at).all() else None for at in zip(x, y, strict=True))
