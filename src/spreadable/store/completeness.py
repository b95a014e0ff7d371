"""What a farm lacks, and near which fields a layer holds every feature. Only there can a distance allow anything."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np
import shapely
from shapely import Geometry

from spreadable.actions import Action, Confirm, Import, SetFarmFact
from spreadable.errors import Problem
from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac
from spreadable.facts.farm import cafo
from spreadable.facts.soil import bedrock_ft, depth_class, silurian
from spreadable.facts.surroundings import NONE_NEAR
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import FOOT, Features, Layer, Raster, Shapes, Site
from spreadable.logic.columns import Mask
from spreadable.phrases import counted, some
from spreadable.store import map_layers, provenance
from spreadable.store.geopackage import NOW
from spreadable.store.map_layers import LayerRows, fingerprint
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
    """The user's statement that a layer held every feature near some fields."""

    time: str
    fields: Shapes
    """As they were then."""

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


def confirm(db: sqlite3.Connection, layer: Layer, table: LayerRows, fields: Shapes) -> None:
    db.execute(
        f"REPLACE INTO spreadable_confirmations (kind, time, fields, fingerprint) VALUES (?, {NOW}, ?, ?)",
        [layer, _collected(fields), fingerprint(table.rows.shapes)],
    )


def bind(db: sqlite3.Connection, fields: Shapes) -> None:
    """Attach the confirmations that were made before there was any field to `fields`."""
    db.execute("UPDATE spreadable_confirmations SET fields = ? WHERE fields IS NULL", [_collected(fields)])


def void(db: sqlite3.Connection, kind: str) -> bool:
    """Delete a kind's confirmation, and return whether it had one."""
    return db.execute("DELETE FROM spreadable_confirmations WHERE kind = ?", [kind]).rowcount > 0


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
    """Return the fields near which a layer holds every feature, by a confirmation or as a published map."""
    covered = np.zeros(len(fields), np.bool_)
    if confirmed and not table.placeless:
        covered |= confirmed.covers(fields) & reached(imports.values(), fields)
    if layer in SURVEYED:
        for import_id, origin in imports.items():
            if not origin.placeless and origin.fingerprint == fingerprint(table.shapes_of(import_id)):
                covered |= _inside(origin.extent, fields, SPARE) & reached([origin], fields)
    return covered


def reached(imports: Iterable[Origin], fields: Shapes) -> Mask:
    """Return the fields near which none of the imports left anything out."""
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


@dataclass(frozen=True)
class StoredLayer:
    """One layer, with its imports, rasters and confirmation."""

    table: LayerRows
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


_SLIVER = 0.01
"""The share of a field that may lie off the bedrock map without a word here. It is unknown all the same."""


def what_is_missing(farm: FarmSnapshot, layers: Mapping[Layer, StoredLayer]) -> Iterator[Problem]:
    """Yield each thing that the farm lacks, with the actions that would supply it."""
    site = farm.site
    if cafo not in farm.settings:
        yield _lack("Whether the farm is a permitted CAFO: yes or no.", SetFarmFact(cafo.name, "yes"))
    if not farm.fields.size:
        yield _lack("No fields.", Import(Layer.FIELDS))
    if unbounded := farm.unbounded:
        yield _lack(f"No boundary for {some(unbounded)}.", Import(Layer.FIELDS))
    if (bare := _without_depth(farm)).any():
        yield _lack(f"No depth to bedrock for all or part of {_named(site, bare)}.", Import(Layer.BEDROCK))
    if _rock_is_unnamed(farm):
        message = "Whether the bedrock is Silurian dolomite, which its map does not say: yes or no."
        yield _lack(message, SetFarmFact(silurian.name, "yes"))
    for layer in CONFIRMABLE:
        yield from _incomplete(site, layer, layers[layer])
    for layer in (Layer.SOILS, Layer.ELEVATION):
        if layers[layer].is_empty:
            yield _lack(f"No {layer}.", Import(layer))
    for stored in layers.values():
        for origin in stored.imports.values():
            if (beyond := ~reached([origin], site.fields.shapes)).any():
                yield _lack(f"{origin} was not read near {_named(site, beyond)}. Bring it in again.", origin.renewal)
    if not _has_typed_rates(farm):
        for kind in (TableKind.CROPS, TableKind.SOIL_TESTS, TableKind.SOURCES):
            if not farm.tables[kind].size:
                yield _lack(f"No {kind.replace('-', ' ')}, from which to work out the A2809 rate.", Import(kind))


def _lack(message: str, *actions: Action) -> Problem:
    return Problem(message, actions=actions)


def _rock_is_unnamed(farm: FarmSnapshot) -> bool:
    """Whether the bedrock layer gives depths alone, and some field has nothing else to name its rock."""
    site = farm.site
    maps = [raster.facts for raster in site.rasters.get(Layer.BEDROCK, ())]
    if features := site.features.get(Layer.BEDROCK):
        maps.append(features.facts)
    if not maps or silurian in farm.settings or depth_class in farm.settings:
        return False
    of_fields, *of_maps = (facts.stated(silurian) | facts.stated(depth_class) for facts in (site.fields.facts, *maps))
    return not of_fields.all() and not any(named.any() for named in of_maps)


def _has_typed_rates(farm: FarmSnapshot) -> bool:
    """Whether every field has an A2809 rate, its own or the farm's."""
    if a2809_gal_ac in farm.settings or a2809_ton_ac in farm.settings:
        return True
    typed = farm.fields.stated(a2809_gal_ac) | farm.fields.stated(a2809_ton_ac)
    return bool(typed.size and typed.all())


def _incomplete(site: Site, layer: Layer, stored: StoredLayer) -> Iterator[Problem]:
    lacking = ~site.complete[layer]
    if placeless := stored.table.placeless:
        message = f"No place for the {layer} {some(placeless)}. Locate them in their file, and import it again."
        yield _lack(message, Import(layer))
    elif stored.is_empty and not stored.confirmation:
        if lacking.any() or not len(lacking):
            yield _lack(f"No {layer}. Import them, or confirm that there are none.", Import(layer), Confirm(layer))
    elif lacking.any() or not (len(lacking) or stored.confirmation):
        near = f" near {_named(site, lacking)}" if lacking.any() else ""
        yield _lack(f"The {layer} are not confirmed{near}. Confirm them once the map holds every one.", Confirm(layer))


def _named(site: Site, which: Mask) -> str:
    if which.all() and len(which) > 1:
        return f"the {counted(len(which), 'field')}"
    return some(list(compress(site.fields.names, which)))


def _without_depth(farm: FarmSnapshot) -> Mask:
    """Return the mapped fields that have no depth to bedrock for some of their ground."""
    site, no = farm.site, silurian.bits("no")
    fields = site.fields
    if bedrock_ft in farm.settings or farm.settings.get(silurian) == no:
        return np.zeros(len(fields), np.bool_)
    bare = ~fields.facts.stated(bedrock_ft) & (fields.facts.given(silurian).bits != no)
    if mapped := site.features.get(Layer.BEDROCK):
        bare[bare] = ~_under_polygons(fields.take(np.flatnonzero(bare)), mapped)
    for raster in site.rasters.get(Layer.BEDROCK, ()):
        bare[bare] = [not _has_values(raster, *box) for box in shapely.bounds(fields.shapes[bare])]
    return np.asarray(bare)


def _under_polygons(fields: Features, mapped: Features) -> Mask:
    """Return the fields that mapped depths cover. Overlaps count twice, but no verdict rests on this."""
    polygons = mapped.shapes[mapped.facts.stated(bedrock_ft)]
    tree = shapely.STRtree(fields.shapes)
    covered = np.zeros(len(fields), np.bool_)
    covered[tree.query(polygons, "covers")[1]] = True
    polygon, field = tree.query(polygons, "intersects")
    polygon, field = polygon[~covered[field]], field[~covered[field]]
    shared = shapely.area(shapely.intersection(polygons[polygon], fields.shapes[field]))
    return np.asarray(
        covered | (np.bincount(field, shared, len(fields)) >= (1 - _SLIVER) * shapely.area(fields.shapes))
    )


def _has_values(raster: Raster, west: float, south: float, east: float, north: float) -> bool:
    left, right = int((west - raster.west) // raster.cell), -int((raster.west - east) // raster.cell)
    top, bottom = int((raster.north - north) // raster.cell), -int((south - raster.north) // raster.cell)
    height, width = raster.values.shape
    within = left >= 0 and top >= 0 and right <= width and bottom <= height
    return within and not np.isnan(raster.values[top:bottom, left:right]).any()
