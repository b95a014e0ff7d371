"""Imports a user's file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import shapely
from msgspec.structs import replace

from spreadable.errors import InputError, Problem
from spreadable.farm.kinds import TableKind, spoken_kind
from spreadable.files.tables.tally import tally_lines
from spreadable.land.site import Features, Layer, Shapes
from spreadable.logic.columns import name_key
from spreadable.phrases import some
from spreadable.store import database, field_editing, field_import, keyed_rows, layer_import, map_layers, recording
from spreadable.store.import_request import ImportRequest, Reading, remember
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt

_SAME_OUTLINE = 1.0
"""In metres."""


def import_file(farm: Path, request: ImportRequest, *, only: bool) -> Receipt:
    """Read a file and store it. With `only`, it replaces everything else of its kind.

    The farm is not opened for writing until the whole file has been read.
    """
    kind, file = request.kind, request.file
    if file.exists() and file.samefile(farm):
        raise InputError(f"{file} is the farm itself. Name the file to import.")
    if isinstance(kind, Layer):
        return _import_layer(farm, request, only=only)
    if request.unit is not None:
        raise InputError(f"A unit is for the depths on a map. For {kind}, put it in the column's name.")
    if kind is TableKind.TRACK and request.layer is None:
        from spreadable.store.track_import import import_track  # Loads GDAL.

        return import_track(farm, request, only=only)
    if request.crs is not None or request.layer is not None:
        option = "A layer" if request.crs is None else "A coordinate system"
        raise InputError(f"{option} is for maps, and {kind} is a plain table, with no shapes. Leave it out.")
    return _import_table(farm, request, only=only)


def _import_layer(farm: Path, request: ImportRequest, *, only: bool) -> Receipt:
    kind, (read, choices) = request.kind, request.read_layer()
    origin = replace(
        Origin.of(kind, request.file, farm),
        layer=request.layer,
        layers=tuple(read.layers),
        crs=read.crs,
        extent=read.extent,
        near=request.window,
        clipped=read.clipped,
    )
    with database.writing(farm, f"Imported {spoken_kind(kind)} from {origin}") as db:
        if read.photo:
            return _with_reading(layer_import.store_photo(db, origin, read.photo, only=only), [read])
        features, remarks = _less_fields(origin, read.features, map_layers.read_fields(db).shapes)
        if kind is Layer.FIELDS:
            have_rows = set(map(name_key, features.names))
            placeless = [name for name in read.placeless if name_key(name) not in have_rows]
            stored = field_import.store(db, origin, features, placeless, only=only)
            field_editing.add_other_names(db, read.other_names)
        else:
            stored = layer_import.store(db, origin, features, read.raster, read.placeless, only=only)
        remember(db, kind, [read], choices)
    stored.notes.extend(_as_before(choices, request.columns))
    return _with_reading(replace(stored, warnings=[*remarks, *stored.warnings]), [read])


def _less_fields(origin: Origin, features: Features, fields: Shapes) -> tuple[Features, list[Problem]]:
    """Return `features` without any that are really the farm's fields, and warnings of odd types of shape."""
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


def _import_table(farm: Path, request: ImportRequest, *, only: bool) -> Receipt:
    kind, (sheets, choices) = request.kind, request.read_table()
    if not any(sheet.facts.size for sheet in sheets):
        message = f"{request.file} holds no row of {spoken_kind(kind)}, so nothing was imported."
        raise InputError(f"{message} Check the file and its kind.")
    origin = Origin.of(kind, request.file, farm)
    with database.writing(farm, f"Imported {spoken_kind(kind)} from {origin}") as db:
        store = recording.import_log if kind is TableKind.LOG else keyed_rows.import_table
        stored = store(db, origin, sheets, replace=only)
        remember(db, kind, sheets, choices)
    stored.notes.extend([*_as_before(choices, request.columns), *tally_lines(sheet.tallied for sheet in sheets)])
    return _with_reading(stored, sheets)


def _as_before(used: Mapping[str, str], given: Mapping[str, str]) -> list[str]:
    kept = [f'"{header}" as {meaning}' for header, meaning in used.items() if header not in given]
    return [f"Read as you chose before: {', '.join(kept)}."] if kept else []


def _with_reading(stored: Receipt, readings: Sequence[Reading]) -> Receipt:
    """Return `stored`, with the readers' ignored columns, warnings and problems."""
    ignored = dict.fromkeys(column for each in readings for column in each.ignored)
    unused = [f"Columns that were not used: {', '.join(ignored)}."] if ignored else []
    warnings = [warning for each in readings for warning in each.warnings]
    problems = [problem for each in readings for problem in each.problems]
    return replace(stored, notes=[*stored.notes, *unused], warnings=[*warnings, *stored.warnings], problems=problems)
