"""What a farm lacks, each with the action that cures it."""

from collections.abc import Iterator, Mapping
from itertools import compress

import numpy as np
import shapely

from spreadable.actions import Action, Confirm, Import, SetFarmFact
from spreadable.errors import Problem
from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac
from spreadable.facts.farm import cafo
from spreadable.facts.soil import bedrock_ft, depth_class, silurian
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import Features, Layer, Raster, Site
from spreadable.logic.columns import Mask
from spreadable.phrases import counted, some
from spreadable.store.completeness import CONFIRMABLE, StoredLayer, reached

_SLIVER = 0.01
"""The share of a field that may lie off the bedrock map without a word here. It is unknown all the same."""


def what_is_missing(farm: FarmSnapshot, layers: Mapping[Layer, StoredLayer]) -> Iterator[Problem]:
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
    """By adding areas, which is quick, and which polygons that overlap can flatter. No verdict rests on it."""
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
