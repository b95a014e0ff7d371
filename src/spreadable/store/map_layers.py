"""The map's layers in the file: a feature table for each, and a table of rasters.

Anyone may have edited a feature table in QGIS, so reading one takes nothing in it on trust.
"""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import shapely

from spreadable.errors import InputError
from spreadable.farm.kinds import table_name
from spreadable.farm.store import geopackage, storage
from spreadable.farm.store.spelling import parse_rows, spell_rows
from spreadable.land.site import EPSG, Features, Layer, Raster, Shapes
from spreadable.land.threads import in_batches
from spreadable.logic.columns import Ints, Mask

VECTOR_LAYERS = [layer for layer in Layer if layer is not Layer.ELEVATION]

_USUAL_FACTS = {
    Layer.WELLS: ("well_type",),
    Layer.BEDROCK: ("bedrock_ft", "bedrock_source"),
    Layer.SOILS: ("texture", "slope_pct", "water_table_in"),
}


@dataclass(frozen=True)
class Table:
    """Every row of a layer. A row that has no place has None for a shape."""

    rows: Features
    ids: Ints
    imports: Ints

    @property
    def has_place(self) -> Mask:
        return np.asarray(shapely.is_geometry(self.rows.shapes))

    @property
    def placed(self) -> Features:
        return self.rows.take(np.flatnonzero(self.has_place))

    @property
    def placeless(self) -> list[str]:
        return [name or "(no name)" for name in compress(self.rows.names, ~self.has_place)]

    def shapes_of(self, import_id: int) -> Shapes:
        return self.rows.shapes[np.flatnonzero(self.imports == import_id)]


def fingerprint(shapes: Shapes) -> str:
    """Changes when any shape is added, moved or deleted."""
    return hashlib.sha256(b"".join(sorted(blob or b"-" for blob in geopackage.encode(shapes)))).hexdigest()


def provide(db: sqlite3.Connection, layer: Layer, facts: Iterable[str] = ()) -> None:
    """Make the layer's table, and any column that it lacks."""
    if not geopackage.columns_of(db, table_name(layer)):
        geopackage.add_feature_table(db, table_name(layer), "name TEXT")
    storage.add_columns(db, layer, ("name", *_USUAL_FACTS.get(layer, ()), *facts))


def insert(db: sqlite3.Connection, layer: Layer, import_id: int, features: Features) -> None:
    if not len(features):
        return
    facts = spell_rows(features.facts)
    if layer is Layer.FIELDS:
        facts.pop("field", None)
    provide(db, layer, facts)
    storage.insert(db, layer, import_id, {"geom": geopackage.encode(features.shapes), "name": features.names, **facts})


def read(db: sqlite3.Connection, layer: Layer) -> Table:
    stored = storage.read(db, layer)
    if size := len(stored.ids):
        _require_our_coordinates(db, table_name(layer))
    shapes = _mended(geopackage.decode(stored.column("geom")))
    return Table(Features(shapes, stored.texts("name"), parse_rows(size, stored.cells)), stored.ids, stored.imports)


def _require_our_coordinates(db: sqlite3.Connection, table: str) -> None:
    query = "SELECT lower(column_name), srs_id FROM gpkg_geometry_columns WHERE lower(table_name) = ?"
    if db.execute(query, [table]).fetchone() != ("geom", EPSG):
        raise InputError(
            f'The farm\'s layer "{table}" was replaced by one that does not keep its shapes in "geom", in EPSG:{EPSG}. '
            "In QGIS, save that layer as a file of its own and delete it from the farm. Then import that file."
        )


def _mended(shapes: Shapes) -> Shapes:
    if (tall := shapely.has_z(shapes) | shapely.has_m(shapes)).any():
        shapes[tall] = shapely.force_2d(shapes[tall])
    shapes[~np.isfinite(shapely.bounds(shapes)).all(axis=1)] = None
    invalid = ~np.concatenate([valid for _, valid in in_batches(lambda at: shapely.is_valid(shapes[at]), len(shapes))])
    shapes[invalid] = shapely.make_valid(shapes[invalid], method="structure")
    return shapes


def insert_raster(db: sqlite3.Connection, layer: Layer, import_id: int, raster: Raster) -> None:
    cells = zlib.compress(raster.values.astype("<f4").tobytes(), level=1)
    facts = json.dumps({name: cell for name, (cell,) in spell_rows(raster.facts).items()})
    db.execute(
        "INSERT INTO spreadable_rasters (import_id, kind, west, north, cell, width, facts, cells) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [import_id, layer, raster.west, raster.north, raster.cell, raster.values.shape[1], facts, cells],
    )


def read_rasters(db: sqlite3.Connection, layer: Layer) -> Iterator[tuple[int, Raster]]:
    """Each with its import, earliest first."""
    query = (
        "SELECT import_id, west, north, cell, width, facts, cells FROM spreadable_rasters WHERE kind = ? ORDER BY id"
    )
    for import_id, west, north, cell, width, facts, cells in db.execute(query, [layer]):
        values = np.frombuffer(zlib.decompress(cells), "<f4").astype(np.float32).reshape(-1, width)
        rows = parse_rows(1, {name: [text] for name, text in json.loads(facts).items()})
        yield import_id, Raster(values, west, north, cell, rows)
