"""Tracks the fields near which a layer is known to be complete. Only there can a setback count as met."""

import sqlite3
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import compress

import numpy as np
import shapely
from msgspec import Struct, field
from shapely import Geometry

from spreadable.actions import Confirm, Import, Remove
from spreadable.errors import InputError, Problem
from spreadable.facts.surroundings import NONE_NEAR
from spreadable.farm.backdrop import Photo
from spreadable.farm.kinds import Kind, TableKind, spoken_kind
from spreadable.land.coverages import AREAS
from spreadable.land.site import BACKDROP, FOOT, Features, Layer, Raster, Shapes
from spreadable.logic.columns import Mask
from spreadable.phrases import counted, some
from spreadable.store import map_layers, provenance
from spreadable.store.geopackage import NOW
from spreadable.store.map_layers import LayerRows, fingerprint
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt

SURVEYED = (Layer.STREAMS, Layer.LAKES, Layer.WETLANDS)
"""Layers whose public services are complete. Those for wells never are, and a user's file need not be."""
CONFIRMABLE = (Layer.WELLS, Layer.CONDUITS, Layer.CHANNELS, Layer.DEPRESSIONS, Layer.WATER_CONDUITS, *SURVEYED, *AREAS)

WINDOW = 2_500 * FOOT
"""How far from the fields a layer is read."""
REACH = NONE_NEAR.low * FOOT
"""How far around a field a layer must have been read to conclude that no feature is near."""
SPARE = 1_000 * FOOT
"""How far inside what was fetched a field must lie."""
REDRAWN = 30.0
"""How many metres a boundary may move and still be the one that was confirmed."""


class Confirmation(Struct, frozen=True):
    """The user's statement that a layer held every feature near some fields."""

    time: str
    fields: Shapes
    """The fields' boundaries when it was made."""

    def covers(self, fields: Shapes) -> Mask:
        """Return which of `fields` are those that were confirmed, give or take `REDRAWN`."""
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


def confirm_kinds(db: sqlite3.Connection, kinds: Iterable[Kind]) -> Receipt:
    """Record that the map holds every feature of these kinds near the present fields."""
    receipt, present = Receipt(), map_layers.read_fields(db)
    for kind in kinds:
        if isinstance(kind, TableKind) or kind not in CONFIRMABLE:
            receipt.notes.append(f"Confirming {kind} changes nothing: {_why_needless(kind)}.")
            continue
        _require_reach(db, kind, present)
        table = map_layers.read(db, kind)
        if names := lost(kind, table):
            message = (
                f"The {spoken_kind(kind)} cannot be confirmed, since these have no place on the map: {some(names)}."
            )
            cure = "Locate each and import its file again, or remove it."
            receipt.problems.append(Problem(message, cure, actions=(Import(kind), Remove(kind, name=names[0]))))
            continue
        confirm(db, kind, table, present.shapes)
        near = counted(len(present), "field") if len(present) else "the first fields that you import"
        held = f"the map holds every one ({table.has_place.sum():,})" if table.has_place.any() else "there are none"
        receipt.notes.append(f"Confirmed {spoken_kind(kind)}: {held} near {near}.")
    return receipt


def _why_needless(kind: Kind) -> str:
    if isinstance(kind, TableKind):
        return "a table is taken as it stands"
    return (
        "no verdict rests on that layer" if kind in BACKDROP else "ground that the layer does not cover stays unknown"
    )


def _require_reach(db: sqlite3.Connection, layer: Layer, present: Features) -> None:
    """Raise `InputError` if some import of `layer` was not read near every present field."""
    for origin in provenance.read(db, layer).values():
        if beyond := list(compress(present.names, ~reached([origin], present.shapes))):
            raise InputError(
                f"The {spoken_kind(layer)} cannot be confirmed: {origin} was read only near the fields of that time, "
                f"and not near {some(beyond)}. Bring it in again first.",
                origin.renewal,
            )


def confirm(db: sqlite3.Connection, layer: Layer, table: LayerRows, fields: Shapes) -> None:
    db.execute(
        f"REPLACE INTO spreadable_confirmations (kind, time, fields, fingerprint) VALUES (?, {NOW}, ?, ?)",
        [layer, _collected(fields), fingerprint(table.rows.shapes)],
    )


def bind(db: sqlite3.Connection, fields: Shapes) -> None:
    """Attach the confirmations that were made before there was any field to `fields`."""
    db.execute("UPDATE spreadable_confirmations SET fields = ? WHERE fields IS NULL", [_collected(fields)])


def voided(db: sqlite3.Connection, kind: Kind) -> list[Problem]:
    """Delete the confirmation of a kind whose shapes have changed, and return the step that renews it."""
    if isinstance(kind, TableKind) or confirmation(db, kind, map_layers.read(db, kind)):
        return []
    if not db.execute("DELETE FROM spreadable_confirmations WHERE kind = ?", [kind]).rowcount:
        return []
    message = f"The {spoken_kind(kind)} have changed, so they are no longer confirmed."
    return [Problem(message, "Confirm them again.", actions=(Confirm(kind),))]


def confirmation(db: sqlite3.Connection, layer: Layer, table: LayerRows) -> Confirmation | None:
    """Return a layer's confirmation; or None if it has none, or its shapes have changed since."""
    query = "SELECT time, fields, fingerprint FROM spreadable_confirmations WHERE kind = ?"
    for time, fields, confirmed in db.execute(query, [layer]):
        if confirmed == fingerprint(table.rows.shapes):
            return Confirmation(time, _parts(fields))
    return None


@lru_cache(maxsize=1)
def _parts(collection: bytes | None) -> Shapes:
    """Return the shapes in a collection. It is cached, since most layers are confirmed for the same fields."""
    return shapely.get_parts(shapely.from_wkb(collection))


def complete(
    layer: Layer, table: LayerRows, imports: Mapping[int, Origin], confirmed: Confirmation | None, fields: Shapes
) -> Mask:
    """Return the fields near which a layer holds every feature, because it was confirmed or fetched."""
    covered = np.zeros(len(fields), np.bool_)
    if lost(layer, table):
        return covered
    if confirmed:
        covered |= confirmed.covers(fields) & reached(imports.values(), fields)
    if layer in SURVEYED:
        for import_id, origin in imports.items():
            if origin.is_fetched and origin.fingerprint == fingerprint(table.shapes_of(import_id)):
                covered |= _inside(origin.extent, fields, SPARE) & reached([origin], fields)
    return covered


def lost(layer: Layer, table: LayerRows) -> list[str]:
    """Return the names of the features that have no place, or that should be areas and enclose none."""
    rows = table.rows
    flat = table.has_place & (shapely.area(rows.shapes) == 0) if layer in AREAS else ()
    return [*table.placeless, *(name or "(no name)" for name in compress(rows.names, flat))]


def reached(imports: Iterable[Origin], fields: Shapes) -> Mask:
    """Return the fields near which none of the imports was clipped."""
    whole = np.ones(len(fields), np.bool_)
    for origin in imports:
        if origin.clipped:
            whole &= _inside(origin.near, fields, REACH)
    return whole


def window(fields: Shapes) -> Geometry | None:
    """Return the ground on which a layer is worth reading; or None, for everywhere, if there are no fields."""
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


class StoredLayer(Struct, frozen=True):
    """One layer, with its imports, rasters and confirmation."""

    table: LayerRows
    imports: dict[int, Origin]
    rasters: dict[int, Raster]
    """By import."""
    confirmation: Confirmation | None
    photo: Photo = field(default_factory=Photo)

    @classmethod
    def read(cls, db: sqlite3.Connection, layer: Layer) -> "StoredLayer":
        table = map_layers.read(db, layer)
        if layer is Layer.PHOTO:
            return cls(table, provenance.read(db, layer), {}, None, map_layers.read_photo(db))
        rasters = dict(map_layers.read_rasters(db, layer))
        return cls(table, provenance.read(db, layer), rasters, confirmation(db, layer, table))

    @property
    def is_empty(self) -> bool:
        return not (len(self.table.rows) or self.rasters or self.photo)
