"""Imports a user's file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
import shapely
from shapely import Geometry

from spreadable.errors import InputError, Problem
from spreadable.farm.kinds import Kind, TableKind, spoken_kind
from spreadable.files.tables.tally import tally_lines
from spreadable.land.site import BACKDROP, Features, Layer, Shapes
from spreadable.logic.columns import name_key
from spreadable.phrases import some
from spreadable.store import changes, completeness, database, field_editing, keyed_rows, map_layers, recording
from spreadable.store.changes import Receipt
from spreadable.store.column_choices import read_as_before, remember
from spreadable.store.provenance import Origin

_HINTS: dict[str, Kind] = {
    r"soil.?test|modus": TableKind.SOIL_TESTS,
    r"\blog|spreading|applic|diary": TableKind.LOG,
    r"well.?comp": Layer.WELL_COMPENSATION_AREAS,
    r"(conduit|sinkhole|karst).?drain|drain\w*.to": Layer.CONDUIT_DRAINAGE,
    r"ditch|inlet|water.?conduit": Layer.WATER_CONDUITS,
    r"sinkhole|karst": Layer.CONDUITS,
    r"probe|silurian": Layer.BEDROCK,
    r"\bdem\b|lidar": Layer.ELEVATION,
    r"ssurgo": Layer.SOILS,
    r"\.gpx|taskdata|as.applied": TableKind.TRACK,
    r"analys": TableKind.SOURCES,
    **{
        kind.removesuffix("s"): kind
        for kinds in (TableKind, Layer)
        for kind in kinds
        if kind not in ("log", "fields", *BACKDROP)
    },
    r"field|boundar|\bclu": Layer.FIELDS,
    r"roads|centerline": Layer.ROADS,
    r"sections|plss": Layer.SECTIONS,
    r"entrance": Layer.ENTRANCES,
    r"photo|ortho|naip|aerial": Layer.PHOTO,
}
_SAME_OUTLINE = 1.0
"""In metres."""


def import_file(
    farm: Path,
    kind: Kind,
    source: Path,
    facts: Mapping[str, object],
    columns: Mapping[str, str],
    crs: str | None,
    layer: str | None,
    unit: str | None,
    *,
    only: bool,
) -> Receipt:
    """Read `source` and store it; if it is to be the `only` one of its kind, in place of all else.

    The farm is not opened for writing until the whole file has been read.
    """
    if source.exists() and source.samefile(farm):
        raise InputError(f"{source} is the farm itself. Name the file to import.")
    if isinstance(kind, Layer):
        return _import_layer(farm, kind, source, facts, columns, crs, layer, unit, only=only)
    if unit is not None:
        raise InputError(f"A unit is for the depths on a map. For {kind}, put it in the column's name.")
    if kind is TableKind.TRACK and layer is None:
        from spreadable.store.track_import import import_track  # Loads GDAL.

        return import_track(farm, source, facts, columns, crs, only=only)
    if crs is not None or layer is not None:
        option = "A layer" if crs is None else "A coordinate system"
        raise InputError(f"{option} is for maps, and {kind} is a plain table, with no shapes. Leave it out.")
    return _import_table(farm, kind, source, facts, columns, only=only)


def _import_layer(
    farm: Path,
    kind: Layer,
    source: Path,
    facts: Mapping[str, object],
    columns: Mapping[str, str],
    crs: str | None,
    layer: str | None,
    unit: str | None,
    *,
    only: bool,
) -> Receipt:
    from spreadable.files.maps.layer_reader import read_layer  # Loads GDAL.

    near = reading_window(farm, kind)
    reader = partial(read_layer, kind, source, near=near, crs=crs, layer=layer, unit=unit, settings=facts)
    (read,), choices = read_as_before(farm, kind, columns, lambda chosen: [reader(columns=chosen)])
    origin = replace(
        Origin.of(kind, source, farm),
        layer=layer,
        layers=tuple(read.layers),
        crs=read.crs,
        extent=read.extent,
        near=near,
        clipped=read.clipped,
    )
    if read.photo:
        with database.writing(farm, f"Imported {spoken_kind(kind)} from {origin}") as db:
            return _with_reading(changes.store_photo(db, origin, read.photo, only=only), [read])
    have_rows = {name_key(name) for name in read.features.names if kind is Layer.FIELDS}
    placeless = [name for name in read.placeless if name_key(name) not in have_rows]
    with database.writing(farm, f"Imported {spoken_kind(kind)} from {origin}") as db:
        features, remarks = _less_fields(origin, read.features, map_layers.read_fields(db).shapes)
        matches: list[str] = []
        if kind is Layer.FIELDS:
            features = field_editing.under_todays_names(db, features)
            matches = field_editing.match_by_overlap(db, features)
        stored = changes.store(db, origin, features, read.raster, placeless, only=only)
        if read.other_names:
            field_editing.add_other_names(db, read.other_names)
        remember(db, kind, [read], choices)
    return _with_reading(
        replace(
            stored,
            notes=[*stored.notes, *matches, *_as_before(choices, columns)],
            warnings=[*remarks, *stored.warnings],
        ),
        [read],
    )


def _less_fields(origin: Origin, features: Features, fields: Shapes) -> tuple[Features, list[Problem]]:
    """Return the features, and warnings of those with an unusual shape. A field's own boundary is no well."""
    from spreadable.files.maps.projections import DIMENSIONS, sorts_of  # Loads GDAL.

    kind, shapes = Layer(origin.kind), features.shapes
    odd = np.flatnonzero(~np.isin(shapely.get_dimensions(shapes), DIMENSIONS[kind]) & shapely.is_geometry(shapes))
    near, field_ = shapely.STRtree(fields).query(shapes[odd], "intersects")
    own = np.unique(odd[near[shapely.hausdorff_distance(shapes[odd[near]], fields[field_]) < _SAME_OUTLINE]])
    if 0 < len(own) == len(features):
        raise InputError(
            f"{origin.file} holds the farm's fields, and no {spoken_kind(kind)}. Check the file and its kind."
        )
    remarks = [
        Problem(f"{message}: {some([name or '(no name)' for name in features.take(rows).names])}.", cure, origin.file)
        for rows, message, cure in (
            (own, "Left out, as they are the farm's fields", ""),
            (
                np.setdiff1d(odd, own),
                f"These are not {sorts_of(kind)}, and count from their nearest edge",
                "Remove any that do not belong.",
            ),
        )
        if len(rows)
    ]
    return features.take(np.setdiff1d(np.arange(len(features)), own)) if len(own) else features, remarks


def _import_table(
    farm: Path, kind: TableKind, source: Path, facts: Mapping[str, object], columns: Mapping[str, str], *, only: bool
) -> Receipt:
    from spreadable.files.records.record_reader import read_table  # Loads polars.

    sheets, choices = read_as_before(
        farm, kind, columns, lambda chosen: read_table(kind.value, source, columns=chosen, settings=facts)
    )
    if not any(sheet.facts.size for sheet in sheets):
        raise InputError(
            f"{source} holds no row of {spoken_kind(kind)}, so nothing was imported. Check the file and its kind."
        )
    origin = Origin.of(kind, source, farm)
    with database.writing(farm, f"Imported {spoken_kind(kind)} from {origin}") as db:
        store = recording.import_log if kind is TableKind.LOG else keyed_rows.import_table
        stored = store(db, origin, sheets, replace=only)
        remember(db, kind, sheets, choices)
    tallies = tally_lines(sheet.tallied for sheet in sheets)
    return _with_reading(replace(stored, notes=[*stored.notes, *_as_before(choices, columns), *tallies]), sheets)


def _as_before(used: Mapping[str, str], given: Mapping[str, str]) -> list[str]:
    kept = [f'"{header}" as {meaning}' for header, meaning in used.items() if header not in given]
    return [f"Read as you chose before: {', '.join(kept)}."] if kept else []


class _Reading(Protocol):
    """A reader's account of a layer or a sheet."""

    @property
    def ignored(self) -> Sequence[str]: ...
    @property
    def warnings(self) -> Sequence[Problem]: ...
    @property
    def problems(self) -> Sequence[Problem]: ...


def _with_reading(stored: Receipt, readings: Sequence[_Reading]) -> Receipt:
    """Return `stored`, with the readers' ignored columns, warnings and problems."""
    ignored = dict.fromkeys(column for each in readings for column in each.ignored)
    unused = [f"Columns that were not used: {', '.join(ignored)}."] if ignored else []
    warnings = [warning for each in readings for warning in each.warnings]
    problems = [problem for each in readings for problem in each.problems]
    return replace(stored, notes=[*stored.notes, *unused], warnings=[*warnings, *stored.warnings], problems=problems)


def reading_window(farm: Path | None, kind: Layer) -> Geometry | None:
    """Return the ground on which to read a layer. None is everywhere."""
    if farm is None or kind is Layer.FIELDS:
        return None
    with database.reading(farm) as db:
        return completeness.window(map_layers.read_fields(db).shapes)


def likely_kind(name: str) -> Kind | None:
    """Return the kind that a file's name suggests."""
    return next((kind for hint, kind in _HINTS.items() if re.search(hint, name.lower().replace("_", " "))), None)
