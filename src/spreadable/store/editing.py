"""Shapes that are drawn, redrawn and erased by hand."""

import sqlite3
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from spreadable.errors import InputError
from spreadable.facts.features import location_error_ft
from spreadable.facts.soil import field_acres
from spreadable.farm.kinds import spoken_kind
from spreadable.judging.known import column_of
from spreadable.land.counties import in_wisconsin
from spreadable.land.site import ACRE, Features, Layer
from spreadable.logic.columns import name_key
from spreadable.logic.terms import Rows
from spreadable.store import (
    completeness,
    database,
    field_editing,
    geopackage,
    keyed_rows,
    map_layers,
)
from spreadable.store.fact_text import spell_rows, spelled
from spreadable.store.geopackage import BY_HAND
from spreadable.store.receipts import Receipt

_ONE_FEATURE = {
    Layer.BEDROCK: "a depth to bedrock",
    Layer.SOILS: "a soil area",
    Layer.CONDUITS: "a sinkhole or bare rock",
    Layer.CHANNELS: "a flow channel",
    Layer.DEPRESSIONS: "a closed depression",
    Layer.WATER_CONDUITS: "a ditch or tile inlet",
    Layer.WELL_COMPENSATION_AREAS: "a well compensation area",
    Layer.CONDUIT_DRAINAGE: "an area that drains to a sinkhole",
    Layer.ENTRANCES: "a field entrance",
}
"""What one feature of a layer is called, where that is not simply the layer's name in the singular."""


class Sketch(Struct, frozen=True):
    """A shape drawn by hand, in EPSG:3071. It is stored as one drawn in QGIS is."""

    layer: Layer
    shape: BaseGeometry
    name: str = ""
    facts: Mapping[str, str] = {}
    id: int | None = None
    """The row that it is stored in, if it is not new. A field goes by its name instead."""

    @property
    def features(self) -> Features:
        """The sketch as one valid feature. Raises `InputError` if it cannot be stored."""
        from spreadable.files.maps.layer_columns import layer_settings
        from spreadable.files.maps.projections import kept_dimensions, sorts_of  # Loads GDAL.

        shape = shapely.make_valid(self.shape, method="structure", keep_collapsed=False)
        if shape.is_empty or shapely.get_dimensions(shape) not in kept_dimensions(self.layer):
            raise InputError(f"The {self.layer} must be {sorts_of(self.layer)}. Draw it again.")
        shapes = np.array([shape], object)
        if not in_wisconsin(shapes).all():
            raise InputError("That place is outside Wisconsin. Check the latitude and longitude.")
        if self.layer is Layer.FIELDS and not self.name.strip():
            raise InputError("A field needs a name: the one that the log uses for it.")
        if self.layer is Layer.FIELDS and (acres := shape.area / ACRE) > field_acres.plausible.high:
            raise InputError(f"No field has {acres:,.0f} acres. Zoom in, and draw it again.")
        values = layer_settings(self.layer, self.facts)
        facts = Rows(1, {fact: column_of(fact, [value]) for fact, value in values.items()})
        return Features(shapes, [self.name.strip()], facts)


def read_pieces(pieces: str | PathLike[str] | Mapping[str, BaseGeometry], crs: str | None) -> Features:
    """Return the pieces of a field: those in a file, or shapes by name."""
    if isinstance(pieces, Mapping):
        shapes = [Sketch(Layer.FIELDS, shape, name).features.shapes[0] for name, shape in pieces.items()]
        return Features(np.fromiter(shapes, object), [name.strip() for name in pieces], Rows(len(pieces), {}))
    from spreadable.files.maps.layer_reader import read_layer  # Loads GDAL.

    read = read_layer(Layer.FIELDS, Path(pieces).expanduser(), crs=crs)
    if read.problems:
        raise read.problems[0].error()
    return read.features


def draw(farm: Path, sketch: Sketch) -> Receipt:
    """Add a shape. If its layer was confirmed as complete, it stays confirmed."""
    layer, new = sketch.layer, sketch.features
    with database.writing(farm, f"Added {_called(sketch)}") as db:
        receipt = Receipt([f"Added {_called(sketch)}."])
        if layer is Layer.FIELDS:
            if name_key(sketch.name) in map(name_key, map_layers.read_fields(db).names):
                message = f'The farm already has a field "{sketch.name}".'
                raise InputError(f"{message} Choose another name, or edit that one.")
            return replace(receipt, warnings=field_editing.add(db, new))
        confirmed = completeness.confirmation(db, layer, map_layers.read(db, layer))
        map_layers.insert(db, layer, BY_HAND, new)
        if confirmed:
            completeness.confirm(db, layer, map_layers.read(db, layer), confirmed.fields)
    return receipt


def redraw(farm: Path, sketch: Sketch) -> Receipt:
    """Replace a shape. A field keeps its facts. Moving anything else voids its layer's confirmation."""
    new, what = sketch.features, f"Changed {_called(sketch)}"
    with database.writing(farm, what) as db:
        if sketch.layer is Layer.FIELDS:
            return Receipt([f"{what}."], field_editing.redraw(db, new))
        _replace_feature(db, sketch, new)
        return Receipt([f"{what}."], next_steps=completeness.voided(db, sketch.layer))


def _replace_feature(db: sqlite3.Connection, sketch: Sketch, new: Features) -> None:
    id_, table = _stored_id(db, sketch), map_layers.read(db, sketch.layer)
    old = table.rows.take(np.flatnonzero(table.ids == id_))
    cells: dict[str, object] = dict.fromkeys(spell_rows(old.facts))
    if location_error_ft.name not in sketch.facts:  # Only a move or the user's word settles its place.
        cells.pop(location_error_ft.name, None)
    cells |= {"name": new.names[0], **spelled(new.facts)[0]}
    map_layers.provide(db, sketch.layer, cells)
    if not len(map_layers.same_shapes(new.shapes, old.shapes)[0]):
        cells["geom"] = geopackage.encode(new.shapes)[0]
        if old.facts.stated(location_error_ft).any():  # Its true place outlasts the next fetch.
            cells |= {location_error_ft.name: None, "import_id": BY_HAND}
    geopackage.update(db, sketch.layer, [id_], cells)


def erase(farm: Path, sketch: Sketch) -> Receipt:
    with database.writing(farm, f"Removed {_called(sketch)}") as db:
        if sketch.layer is Layer.FIELDS:
            keyed_rows.remove(db, sketch.layer, keyed_rows.Selection(names=[sketch.name]))
        else:
            geopackage.delete(db, sketch.layer, np.array([_stored_id(db, sketch)]))
        return Receipt([f"Removed {_called(sketch)}."], next_steps=completeness.voided(db, sketch.layer))


def _stored_id(db: sqlite3.Connection, sketch: Sketch) -> int:
    if sketch.id is None:
        raise InputError(f"Say which it is by its id, which is its row in the table of {spoken_kind(sketch.layer)}.")
    if sketch.id not in geopackage.read(db, sketch.layer).ids:
        raise InputError("That was changed or removed elsewhere in the meantime. Look at the map again.")
    return sketch.id


def _called(sketch: Sketch) -> str:
    """Return its name in quotes, or else what it is, such as "a well"."""
    return f'"{sketch.name}"' if sketch.name else _ONE_FEATURE.get(sketch.layer, f"a {sketch.layer.removesuffix('s')}")
