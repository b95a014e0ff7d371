"""What a farm lacks, each with the command that cures it."""

from collections.abc import Iterator, Mapping
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import shapely

from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac
from spreadable.facts.farm import cafo
from spreadable.facts.soil import bedrock_ft, depth_class, silurian
from spreadable.farm.completeness import CONFIRMABLE, reached
from spreadable.farm.holdings import Holding
from spreadable.farm.kinds import TableKind
from spreadable.farm.wording import command, counted, some
from spreadable.land.site import Features, Layer, Raster, Site
from spreadable.logic.columns import Mask

if TYPE_CHECKING:
    from spreadable.farm.contents import Contents

_SLIVER = 0.01
"""The share of a field that may lie off the bedrock map without a word here. It is unknown all the same."""


def gaps(contents: "Contents") -> Iterator[str]:
    path, site, held = contents.path, contents.site, contents.held
    if cafo not in contents.settings:
        yield f"Whether the farm is a permitted CAFO: {command('init', path, '--set cafo=yes')} (or cafo=no)"
    add_fields = command("import", path, "fields FILE")
    if not contents.fields.size:
        yield f"No fields: {add_fields}"
    if unbounded := contents.unbounded:
        yield f"No boundary for {some(unbounded)}: {add_fields}"
    if (bare := _without_depth(contents)).any():
        yield f"No depth to bedrock for all or part of {_named(site, bare)}: {command('import', path, 'bedrock FILE')}"
    if _rock_is_unnamed(contents):
        state = command("init", path, "--set silurian=yes")
        yield f"Whether the bedrock is Silurian dolomite, which its map does not say: {state} (or silurian=no)"
    for layer in CONFIRMABLE:
        yield from _incomplete(path, site, layer, held[layer])
    for layer in (Layer.SOILS, Layer.ELEVATION):
        if held[layer].is_empty:
            yield f"No {layer}: {command('import', path, f'{layer} FILE')}"
    yield from _unreached(path, site, held)
    if not _has_typed_rates(contents):
        for kind in (TableKind.CROPS, TableKind.SOIL_TESTS, TableKind.SOURCES):
            if not contents.tables[kind].size:
                add = command("import", path, f"{kind} FILE")
                yield f"No {kind.replace('-', ' ')}, from which to work out the A2809 rate: {add}"


def _rock_is_unnamed(contents: "Contents") -> bool:
    """Whether the bedrock layer gives depths alone, and some field has nothing else to name its rock."""
    site = contents.site
    maps = [raster.facts for raster in site.rasters.get(Layer.BEDROCK, ())]
    if features := site.features.get(Layer.BEDROCK):
        maps.append(features.facts)
    if not maps or silurian in contents.settings or depth_class in contents.settings:
        return False
    of_fields, *of_maps = (facts.stated(silurian) | facts.stated(depth_class) for facts in (site.fields.facts, *maps))
    return not of_fields.all() and not any(named.any() for named in of_maps)


def _has_typed_rates(contents: "Contents") -> bool:
    """Whether every field has an A2809 rate, its own or the farm's."""
    if a2809_gal_ac in contents.settings or a2809_ton_ac in contents.settings:
        return True
    typed = contents.fields.stated(a2809_gal_ac) | contents.fields.stated(a2809_ton_ac)
    return bool(typed.size and typed.all())


def _incomplete(path: Path, site: Site, layer: Layer, holding: Holding) -> Iterator[str]:
    add, confirm = command("import", path, f"{layer} FILE"), command("confirm", path, layer)
    lacking = ~site.complete[layer]
    if placeless := holding.table.placeless:
        yield f"No place for the {layer} {some(placeless)}. Locate them in their file, then: {add}"
        return
    if not lacking.any() and (len(lacking) or holding.confirmation):
        return
    if holding.is_empty and not holding.confirmation:
        yield f"No {layer}: {add}; or, if there are none: {confirm}"
    else:
        near = f" near {_named(site, lacking)}" if lacking.any() else ""
        yield f"The {layer} are not confirmed{near}. Once the map holds every one: {confirm}"


def _unreached(path: Path, site: Site, held: Mapping[Layer, Holding]) -> Iterator[str]:
    for holding in held.values():
        for origin in holding.imports.values():
            if (beyond := ~reached([origin], site.fields.shapes)).any():
                yield f"{origin} was not read near {_named(site, beyond)}: {origin.renewal(path)}"


def _named(site: Site, which: Mask) -> str:
    if which.all() and len(which) > 1:
        return f"the {counted(len(which), 'field')}"
    return some(list(compress(site.fields.names, which)))


def _without_depth(contents: "Contents") -> Mask:
    site, no = contents.site, silurian.bits("no")
    fields = site.fields
    if bedrock_ft in contents.settings or contents.settings.get(silurian) == no:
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
