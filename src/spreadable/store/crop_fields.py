"""Stores chosen crop boundaries as fields, with their crop history."""

import sqlite3
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import shapely

from spreadable.errors import InputError, Problem
from spreadable.facts import crop, records, soil
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import NOWHERE, Names
from spreadable.land.site import ACRE, Features
from spreadable.logic.columns import name_key
from spreadable.logic.terms import Rows
from spreadable.phrases import counted, some
from spreadable.store import field_editing, geopackage, map_layers
from spreadable.store.geopackage import BY_HAND
from spreadable.store.receipts import Receipt, RowCounts

if TYPE_CHECKING:
    from spreadable.files.maps.crop_sequences import CropBoundary

_SEAM = 0.05
"""Metres. Neighbouring boundaries with a narrower gap are joined without it."""


def add(db: sqlite3.Connection, chosen: Iterable[tuple["CropBoundary", str]]) -> Receipt:
    """Add a field for each name. Where its boundaries grew different crops in a year, its crop is unknown."""
    groups: dict[str, tuple[str, list[CropBoundary]]] = {}
    for boundary, name in chosen:
        if not name_key(name):
            raise InputError(f"Boundary {boundary.number} needs a name: the one that the log uses for the field.")
        groups.setdefault(name_key(name), (name.strip(), []))[1].append(boundary)
    fields, present = dict(groups.values()), Names(map_layers.read_fields(db).names)
    if taken := [name for name in fields if present.place(name) != NOWHERE]:
        raise InputError(f"The farm already has {some(taken)}. Choose another name, or edit that field.")
    shapes = np.fromiter((_joined(parts) for parts in fields.values()), object)
    warnings = field_editing.add(db, Features(shapes, list(fields), Rows(len(fields), {})))
    grown = _add_crops(db, {name: _history(parts) for name, parts in fields.items()})
    if grown:
        corn = " All corn is taken for grain." * ("corn grain" in grown)
        unknown = f" The crop is unknown in {grown.count(None):,} of them." * (None in grown)
        message = f"The crops of {counted(len(grown), 'field year')} were told from satellite pictures.{corn}{unknown}"
        warnings.append(Problem(message, "Check them in the crops table."))
    note = f"Added {some(list(fields))}: {shapely.area(shapes).sum() / ACRE:,.1f} acres."
    return Receipt([note], warnings, counts=RowCounts(added=len(fields)))


def _joined(parts: list["CropBoundary"]) -> shapely.Geometry:
    if len(parts) == 1:
        return parts[0].shape
    swollen = shapely.union_all(shapely.buffer([each.shape for each in parts], _SEAM, join_style="mitre"))
    return shapely.buffer(swollen, -_SEAM, join_style="mitre")


def _history(parts: list["CropBoundary"]) -> dict[int, str | None]:
    said = {year: {each.crops.get(year) for each in parts} for part in parts for year in part.crops}
    return {year: crops.pop() if len(crops) == 1 else None for year, crops in said.items()}


def _add_crops(db: sqlite3.Connection, histories: Mapping[str, Mapping[int, str | None]]) -> list[str | None]:
    """Store the crops of `histories` for the years that the crops table lacks, and return those crops."""
    stored, names = geopackage.read(db, TableKind.CROPS), map_layers.field_names(db)
    held = set(zip(map(names.place, stored.texts(soil.field.name)), stored.texts(crop.crop_year.name), strict=True))
    rows = [
        (name, str(year), grown)
        for name, history in histories.items()
        for year, grown in history.items()
        if (names.place(name), str(year)) not in held
    ]
    if rows:
        headers = (soil.field.name, crop.crop_year.name, records.crop.name)
        geopackage.provide(db, TableKind.CROPS, headers)
        geopackage.insert(db, TableKind.CROPS, BY_HAND, dict(zip(headers, zip(*rows, strict=True), strict=True)))
    return [grown for _, _, grown in rows]
