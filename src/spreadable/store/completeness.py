"""Near which fields a layer holds every one of its things. Only there can a distance allow anything."""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely
from shapely import Geometry

from spreadable.facts.surroundings import NONE_NEAR
from spreadable.land.site import FOOT, Layer, Raster, Shapes
from spreadable.logic.columns import Mask
from spreadable.store import map_layers, provenance
from spreadable.store.geopackage import NOW
from spreadable.store.map_layers import Table, fingerprint
from spreadable.store.provenance import Origin

SURVEYED = (Layer.STREAMS, Layer.LAKES, Layer.WETLANDS)
"""Layers whose published maps hold every one. Maps of wells and sinkholes never do."""
CONFIRMABLE = (Layer.WELLS, Layer.CONDUITS, Layer.CHANNELS, Layer.DEPRESSIONS, Layer.WATER_CONDUITS, *SURVEYED)

WINDOW = 2_500 * FOOT
"""How far from the fields a layer is read."""
REACH = NONE_NEAR.low * FOOT
"""How far from a field it must have been read, for "none" to be true."""
SPARE = 1_000 * FOOT
"""How far inside a published map a field must lie."""
REDRAWN = 30.0
"""How many metres a boundary may move and still be the one that was confirmed."""


@dataclass(frozen=True)
class Confirmation:
    time: str
    fields: Shapes
    """As they were then."""

    def covers(self, fields: Shapes) -> Mask:
        if len(fields) == len(self.fields) and shapely.equals_identical(fields, self.fields).all():
            return np.ones(len(fields), np.bool_)
        unmoved = set(shapely.to_wkb(self.fields))
        covered = np.array([wkb in unmoved for wkb in shapely.to_wkb(fields)], np.bool_)
        if not covered.all():
            tree = shapely.STRtree(self.fields)
            for row in np.flatnonzero(~covered):
                beside = self.fields[tree.query(fields[row], "dwithin", REDRAWN)]
                covered[row] = shapely.union_all(beside).buffer(REDRAWN).covers(fields[row])
        return covered


def confirm(db: sqlite3.Connection, layer: Layer, table: Table, fields: Shapes) -> None:
    db.execute(
        f"REPLACE INTO spreadable_confirmations (kind, time, fields, fingerprint) VALUES (?, {NOW}, ?, ?)",
        [layer, _collected(fields), fingerprint(table.rows.shapes)],
    )


def bind(db: sqlite3.Connection, fields: Shapes) -> None:
    """Confirmations that were made before there was any field are about these."""
    db.execute("UPDATE spreadable_confirmations SET fields = ? WHERE fields IS NULL", [_collected(fields)])


def void(db: sqlite3.Connection, kind: str) -> bool:
    """Whether there was a confirmation to void."""
    return db.execute("DELETE FROM spreadable_confirmations WHERE kind = ?", [kind]).rowcount > 0


def confirmation(db: sqlite3.Connection, layer: Layer, table: Table) -> Confirmation | None:
    """None, too, if the layer's shapes have since been edited in another program."""
    query = "SELECT time, fields, fingerprint FROM spreadable_confirmations WHERE kind = ?"
    for time, fields, confirmed in db.execute(query, [layer]):
        if confirmed == fingerprint(table.rows.shapes):
            return Confirmation(time, _parts(fields))
    return None


@lru_cache(maxsize=1)
def _parts(collection: bytes | None) -> Shapes:
    """Most layers are confirmed for the same fields."""
    return shapely.get_parts(shapely.from_wkb(collection))


def complete(
    layer: Layer, table: Table, imports: Mapping[int, Origin], confirmed: Confirmation | None, fields: Shapes
) -> Mask:
    covered = np.zeros(len(fields), np.bool_)
    if confirmed and not table.placeless:
        covered |= confirmed.covers(fields) & reached(imports.values(), fields)
    if layer in SURVEYED:
        for import_id, origin in imports.items():
            if not origin.placeless and origin.fingerprint == fingerprint(table.shapes_of(import_id)):
                covered |= _inside(origin.extent, fields, SPARE) & reached([origin], fields)
    return covered


def reached(imports: Iterable[Origin], fields: Shapes) -> Mask:
    """The fields near which none of the imports left anything out."""
    whole = np.ones(len(fields), np.bool_)
    for origin in imports:
        if origin.clipped:
            whole &= _inside(origin.near, fields, REACH)
    return whole


def window(fields: Shapes) -> Geometry | None:
    """The ground on which a layer is worth reading. With no fields, that is everywhere."""
    if not len(fields):
        return None
    boxes = shapely.bounds(fields) + np.array([-WINDOW, -WINDOW, WINDOW, WINDOW])
    return shapely.union_all(shapely.box(*boxes.T))


def _inside(area: Geometry | None, fields: Shapes, margin: float) -> Mask:
    if area is None or not shapely.area(area):
        return np.zeros(len(fields), np.bool_)
    edge = shapely.boundary(area)
    shapely.prepare([area, edge])
    return np.asarray(shapely.covers(area, fields) & ~shapely.dwithin(edge, fields, margin))


def _collected(fields: Shapes) -> bytes | None:
    return shapely.GeometryCollection(list(fields)).wkb if len(fields) else None


@dataclass(frozen=True)
class StoredLayer:
    table: Table
    imports: dict[int, Origin]
    rasters: dict[int, Raster]
    """By import."""
    confirmation: Confirmation | None

    @classmethod
    def read(cls, db: sqlite3.Connection, layer: Layer) -> "StoredLayer":
        table = map_layers.read(db, layer)
        rasters = dict(map_layers.read_rasters(db, layer))
        return cls(table, provenance.read(db, layer), rasters, confirmation(db, layer, table))

    @property
    def is_empty(self) -> bool:
        return not (len(self.table.rows) or self.rasters)
