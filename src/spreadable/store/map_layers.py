"""The map's layers in the file: a feature table for each, and a table of rasters.

Anyone may have edited a feature table in QGIS, so reading one takes nothing in it on trust.
"""

import hashlib
import json
import sqlite3
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, reduce
from itertools import compress
from typing import Any

import numpy as np
import shapely
from msgspec import Struct
from shapely import Geometry

from spreadable.errors import InputError
from spreadable.facts.fact import AnyFact
from spreadable.facts.soil import field
from spreadable.farm.backdrop import PIECE_PIXELS, Photo, PhotoPiece
from spreadable.farm.field_history import UNMOVED
from spreadable.farm.names import Names
from spreadable.judging.known import column_of
from spreadable.land.site import EPSG, Features, Layer, Raster, Shapes
from spreadable.land.threads import in_batches
from spreadable.logic.columns import Column, Ints, Mask, Texts
from spreadable.logic.terms import Input, Rows
from spreadable.store import field_records, geopackage, provenance
from spreadable.store.fact_text import parse_rows, spell_rows, unknown
from spreadable.store.geopackage import table_name
from spreadable.store.provenance import Origin

VECTOR_LAYERS = [layer for layer in Layer if layer not in (Layer.ELEVATION, Layer.PHOTO)]

_ADD_RASTER = (
    "INSERT INTO spreadable_rasters (import_id, kind, west, north, cell, width, facts, cells) "
    "VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
)

_USUAL_FACTS = {
    Layer.WELLS: ("well_type",),
    Layer.BEDROCK: ("bedrock_ft", "bedrock_source"),
    Layer.SOILS: ("texture", "slope_pct", "water_table_in"),
}


class LayerRows(Struct, frozen=True, dict=True):
    """Every row of a layer. A row that has no place has None for a shape."""

    rows: Features
    ids: Ints
    imports: Ints

    @property
    def has_place(self) -> Mask:
        return np.asarray(shapely.is_geometry(self.rows.shapes))

    @cached_property
    def placed(self) -> Features:
        return self.rows.take(np.flatnonzero(self.has_place))

    @property
    def placeless(self) -> list[str]:
        return [name or "(no name)" for name in compress(self.rows.names, ~self.has_place)]

    def shapes_of(self, import_id: int) -> Shapes:
        return self.rows.shapes[np.flatnonzero(self.imports == import_id)]


def fingerprint(shapes: Shapes) -> str:
    """Return a hash that changes when any shape is added, moved or deleted."""
    return hashlib.sha256(b"".join(sorted(blob or b"-" for blob in geopackage.encode(shapes)))).hexdigest()


def provide(db: sqlite3.Connection, layer: Layer, facts: Iterable[str] = ()) -> None:
    """Make the layer's table, and any column that it lacks."""
    if not geopackage.columns_of(db, table_name(layer)):
        geopackage.add_feature_table(db, table_name(layer), "name TEXT")
    geopackage.add_columns(db, layer, ("name", *_USUAL_FACTS.get(layer, ()), *facts))


def insert(db: sqlite3.Connection, layer: Layer, import_id: int, features: Features) -> None:
    if not len(features):
        return
    facts = spell_rows(features.facts)
    if layer is Layer.FIELDS:
        facts.pop("field", None)
    provide(db, layer, facts)
    geopackage.insert(
        db, layer, import_id, {"geom": geopackage.encode(features.shapes), "name": features.names, **facts}
    )


def read(db: sqlite3.Connection, layer: Layer) -> LayerRows:
    stored = geopackage.read(db, layer)
    if size := len(stored.ids):
        _require_our_coordinates(db, table_name(layer))
    try:
        shapes = _repaired(geopackage.decode(stored.column("geom")))
    except InputError as error:
        raise InputError(f'The farm\'s layer "{table_name(layer)}" cannot be read. {error}') from None
    return LayerRows(Features(shapes, stored.texts("name"), parse_rows(size, stored.cells)), stored.ids, stored.imports)


def _require_our_coordinates(db: sqlite3.Connection, table: str) -> None:
    query = "SELECT lower(column_name), srs_id FROM gpkg_geometry_columns WHERE lower(table_name) = ?"
    if db.execute(query, [table]).fetchone() != ("geom", EPSG):
        raise InputError(
            f'The farm\'s layer "{table}" was replaced by one that does not keep its shapes in "geom", in EPSG:{EPSG}. '
            "In QGIS, save that layer as a file of its own and delete it from the farm. Then import that file."
        )


def _repaired(shapes: Shapes) -> Shapes:
    """Return `shapes` flat and valid, with None for any whose coordinates are not finite."""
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
        _ADD_RASTER, [import_id, layer, raster.west, raster.north, raster.cell, raster.values.shape[1], facts, cells]
    )


def insert_photo(db: sqlite3.Connection, import_id: int, photo: Photo) -> None:
    for west, north, cell, webp, credit in photo.pieces:
        facts = json.dumps({"credit": credit})
        db.execute(_ADD_RASTER, [import_id, Layer.PHOTO, west, north, cell, PIECE_PIXELS, facts, webp])


def read_photo(db: sqlite3.Connection) -> Photo:
    credit = "json_extract(facts, '$.credit')"
    query = f"SELECT west, north, cell, cells, {credit} FROM spreadable_rasters WHERE kind = ? ORDER BY id"
    return Photo([PhotoPiece(*row) for row in db.execute(query, [Layer.PHOTO])])


def read_rasters(db: sqlite3.Connection, layer: Layer) -> Iterator[tuple[int, Raster]]:
    """Yield each of a layer's rasters with its import's id, earliest first."""
    query = (
        "SELECT import_id, west, north, cell, width, facts, cells FROM spreadable_rasters WHERE kind = ? ORDER BY id"
    )
    for import_id, west, north, cell, width, facts, cells in db.execute(query, [layer]):
        values = np.frombuffer(zlib.decompress(cells), "<f4").astype(np.float32).reshape(-1, width)
        rows = parse_rows(1, {name: [text] for name, text in json.loads(facts).items()})
        yield import_id, Raster(values, west, north, cell, rows)


_PROPOSED = -1


def merge_fields(table: LayerRows, imports: Mapping[int, Origin]) -> Features:
    """Return one feature for each field: those with a boundary, and then those with None.

    A later import wins, and our own proposals yield to every other. Rows of one name and one import are parts of a
    field, as after a split in QGIS. Their boundaries are joined, and a fact on which they differ is unknown.
    """
    names = field_labels(table.rows.names, table.ids)
    precedence = _precedence(table, imports)
    has_boundary = shapely.area(table.rows.shapes) > 0
    known = Names(compress(names, has_boundary)).adding(Texts.of(names))
    rows_by_name: dict[int, list[int]] = {}
    for row in np.argsort(precedence == _PROPOSED, kind="stable").tolist():
        if precedence[row] != _PROPOSED or known.place(names[row]) in rows_by_name:
            rows_by_name.setdefault(known.place(names[row]), []).append(row)
    groups = sorted(rows_by_name.values(), key=lambda rows: not any(map(has_boundary.item, rows)))

    def deciding(stated: list[bool]) -> list[list[int]]:
        """For each field, the rows of highest precedence that state a thing."""
        stating = ([row for row in rows if stated[row]] for rows in groups)
        return [rows if len(rows) < 2 else _highest(rows, precedence) for rows in stating]

    shapes = np.array([_joined(table.rows.shapes, rows) for rows in deciding(has_boundary.tolist())], object)
    facts: dict[Input[Any], Column] = {
        fact: _agreed(fact, column, deciding(column.stated.tolist()))
        for fact, column in table.rows.facts.columns.items()
        if isinstance(fact, AnyFact)
    }
    own_names = [known.spelling(names[rows[0]]) for rows in groups]
    return Features(shapes, own_names, Rows(len(groups), {**facts, field: Texts.of(own_names)}))


def field_labels(names: Iterable[str], ids: Ints) -> list[str]:
    """Return the name of each row of the fields layer. One that has none is called by its number."""
    return [name.strip() or f"Unnamed {id_}" for name, id_ in zip(names, ids.tolist(), strict=True)]


def with_boundaries(fields: Features) -> Features:
    return fields.take(np.flatnonzero(shapely.is_geometry(fields.shapes)))


def merged_fields(db: sqlite3.Connection) -> Features:
    """Return every field, as `merge_fields` does."""
    return merge_fields(read(db, Layer.FIELDS), provenance.read(db, Layer.FIELDS))


def read_fields(db: sqlite3.Connection) -> Features:
    """Return the fields that have a boundary."""
    return with_boundaries(merged_fields(db))


def field_names(db: sqlite3.Connection) -> Names:
    """Return the fields' names and aliases, without the cost of reading their shapes."""
    stored = geopackage.read(db, Layer.FIELDS)
    names = [name.strip() for name in stored.texts("name")]
    listed = Names(compress(names, stored.column("geom"))).adding(Texts.of(names))
    return Names(listed, aliases) if (aliases := field_records.aliases(db)) else listed


def same_shapes(ours: Shapes, theirs: Shapes) -> tuple[Ints, Ints]:
    """Return parallel indices of the shapes in `ours` and `theirs` that are equal to within `UNMOVED`."""
    one, other = shapely.STRtree(theirs).query(ours, "dwithin", UNMOVED)
    near = np.abs(shapely.bounds(ours[one]) - shapely.bounds(theirs[other])).max(axis=1, initial=0) <= UNMOVED
    one, other = one[near], other[near]
    same = shapely.equals_exact(shapely.normalize(ours[one]), shapely.normalize(theirs[other]), UNMOVED)
    return one[same], other[same]


def _precedence(table: LayerRows, imports: Mapping[int, Origin]) -> Ints:
    """Return each row's precedence: a proposal's is lowest, then imports in order, then what was drawn."""
    by_import = {id_: _PROPOSED if origin.is_proposal else id_ for id_, origin in imports.items()}
    drawn = max(imports, default=0) + 1
    return np.array([by_import.get(id_, drawn) for id_ in table.imports.tolist()], np.int64)


def _highest(rows: list[int], precedence: Ints) -> list[int]:
    top = max(map(precedence.item, rows))
    return [row for row in rows if precedence.item(row) == top]


def _joined(shapes: Shapes, rows: list[int]) -> Geometry | None:
    return reduce(shapely.union, (shapes[row] for row in rows)) if rows else None


def _agreed(fact: AnyFact, column: Column, deciding: list[list[int]]) -> Column:
    """Return each field's value of `fact` from its deciding rows. It is unknown where they differ."""
    said = ({column.at(row) for row in rows} for rows in deciding)
    return column_of(fact, [unknown(fact) if len(values) > 1 else next(iter(values), None) for values in said])


_HEAD = struct.Struct("<iii?")


def pack_coverage(coverage: Raster, *, has_rates: bool) -> bytes:
    head = _HEAD.pack(int(coverage.west), int(coverage.north), coverage.values.shape[1], has_rates)
    return head + zlib.compress(coverage.values.astype("<f4").tobytes(), level=1)


def unpack_coverage(blob: object) -> tuple[Raster, bool]:
    """Return a track's coverage, and whether its cells are rates rather than counts of passes."""
    try:
        assert isinstance(blob, bytes)
        west, north, width, has_rates = _HEAD.unpack_from(blob)
        values = np.frombuffer(zlib.decompress(blob[_HEAD.size :]), "<f4").astype(np.float32).reshape(-1, width)
    except (AssertionError, struct.error, zlib.error, ValueError):
        raise InputError("A row of the farm's tracks is damaged. Remove the track, and import it again.") from None
    return Raster(values, west, north, 1), has_rates
