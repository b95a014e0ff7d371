"""Closed depressions and flow channels that the elevation suggests, for the user to confirm."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from spreadable.errors import InputError
from spreadable.facts.surroundings import NONE_NEAR
from spreadable.land.rasters import NO_CLASS, CellBlock, meeting, outlines
from spreadable.land.site import ACRE, FOOT, Features, Layer, Shapes, Site
from spreadable.land.terrain import merging
from spreadable.logic.columns import Floats
from spreadable.logic.terms import Rows

NEAR_M = NONE_NEAR.low * FOOT
"""The metres around the fields within which a confirmed layer must hold every feature."""
SURROUNDS_M = 2_000
"""How far around the fields water is followed."""
PASSING_FT = 50
"""Water that passes this near a well or conduit leads to it."""
HOLDING_FT = 5
"""The depth from which a basin keeps its water. A shallower one fills and spills on."""
_DRY_FT = 0.01
_STEPS = {1: (0, 1), 2: (1, 1), 4: (1, 0), 8: (1, -1), 16: (0, -1), 32: (-1, -1), 64: (-1, 0), 128: (-1, 1)}
"""The D8 code of each step to a neighbouring cell, in rows and columns."""
_NOWHERE = 0

Proposal = tuple[BaseGeometry, str]


class _Basin(NamedTuple):
    brim: BaseGeometry
    depth_ft: float
    bottom: Floats
    """The easting and northing of its deepest cell."""


def propose_depressions(site: Site, *, depth_ft: float = 1, acres: float = 0.25) -> Features:
    """Return the basins near the fields that are at least this deep and large, each outlined where it would spill."""
    proposals = [
        (basin.brim, f"Depression {basin.depth_ft:.1f} ft deep, {basin.brim.area / ACRE:,.1f} acres")
        for land in _lands(site)
        for basin in _basins(land, depth_ft)
        if basin.brim.area >= acres * ACRE
    ]
    return _near_fields(site, proposals)


def propose_channels(site: Site, *, acres: float = 5) -> Features:
    """Return the flow paths near the fields that drain at least `acres`, and lead to a mapped well or conduit."""
    layers = [site.features[layer] for layer in (Layer.WELLS, Layer.CONDUITS) if layer in site.features]
    inlets = np.concatenate([np.empty(0, object), *(layer.shapes for layer in layers)])
    names = [name for layer in layers for name in layer.names]
    return _near_fields(site, [each for land in _lands(site) for each in _channels(land, inlets, names, acres)])


def _lands(site: Site) -> Iterator[CellBlock]:
    """Yield the elevation around each cluster of fields."""
    if not (rasters := site.rasters.get(Layer.ELEVATION)):
        raise InputError("Tracing drainage needs the land's elevation. Import a raster of it as `elevation` first.")
    clusters = shapely.get_parts(shapely.union_all(shapely.buffer(shapely.envelope(site.fields.shapes), SURROUNDS_M)))
    for raster, row in meeting(rasters, clusters):
        land = CellBlock.on(raster, clusters[row], merge=merging(raster))
        if not np.isnan(land.values).all():
            yield land


def _basins(land: CellBlock, depth_ft: float) -> Iterator[_Basin]:
    """Yield each basin that is at least this deep."""
    filled, _ = _flood(land.values)
    depths = replace(land, values=(filled - land.values) / FOOT)
    deep = np.argwhere(depths.values >= depth_ft)
    if not len(deep):
        return
    brims, _ = outlines(land, np.where(depths.values > _DRY_FT, 0, NO_CLASS))
    places, feet = land.to_map(deep[:, ::-1].astype(np.float64) + 0.5), depths.values[*deep.T]
    brim, place = shapely.STRtree(np.asarray(shapely.points(places))).query(brims, "contains")
    for each in np.unique(brim).tolist():
        inside = place[brim == each]
        deepest = inside[feet[inside].argmax()]
        yield _Basin(brims[each], feet[deepest], places[deepest])


def _channels(land: CellBlock, inlets: Shapes, names: list[str], acres: float) -> Iterator[Proposal]:
    """Yield the flow paths that end at an inlet, which is treated as a hole, so that its basin does not fill."""
    holed, rims = replace(land, values=land.values.copy()), np.full(land.values.shape, NO_CLASS)
    for inlet, shape in enumerate(inlets):
        holed.values[land.near(shape, 0)] = np.nan
        rims[land.near(shape, max(PASSING_FT * FOOT, 1.5 * land.cell))] = inlet
    if (rims == NO_CLASS).all() or np.isnan(holed.values).all():
        return
    directions = _downhill(_unplugged(holed))
    directions[(rims != NO_CLASS) & ~np.isnan(holed.values)] = _NOWHERE
    flow = _pyflwdir().from_array(directions, ftype="d8", check_ftype=False)
    drained = flow.upstream_area().ravel() * land.cell**2 / ACRE
    channel = np.flatnonzero(drained >= acres)
    ends = flow.idxs_pit[flow.basins().flat[channel] - 1]

    def centres(cells: Any) -> Floats:
        return land.to_map(np.stack(np.unravel_index(cells, rims.shape)[::-1], axis=-1) + 0.5)

    for end in np.unique(ends[rims.flat[ends] != NO_CLASS]):
        inlet, cells = rims.flat[end], channel[(ends == end) & (channel != end)]
        steps = np.stack([centres(cells), centres(flow.idxs_ds[cells])], axis=1)
        last = shapely.shortest_line(shapely.Point(centres(end)), inlets[inlet])
        path = shapely.line_merge(shapely.MultiLineString([*steps, last]))
        yield path, f"Channel draining {drained[end]:,.0f} acres to {names[inlet] or 'a well or conduit'}"


def _unplugged(land: CellBlock) -> Floats:
    """Return the heights with a hole at the bottom of each basin that keeps its water, nested basins included."""
    land = replace(land, values=land.values.copy())
    while bottoms := [basin.bottom for basin in _basins(land, HOLDING_FT)]:
        column, row = land.to_grid(np.array(bottoms)).astype(np.int64).T
        land.values[row, column] = np.nan
    return land.values


def _downhill(heights: Floats) -> Any:
    """Return the steepest way out of each cell. On flats, use the way that flooding finds."""
    filled, directions = _flood(heights)
    around, steepest = np.pad(filled, 1, constant_values=np.nan), np.zeros_like(filled)
    for code, (down, across) in _STEPS.items():
        fall = (filled - np.roll(around, (-down, -across), (0, 1))[1:-1, 1:-1]) / math.hypot(down, across)
        directions[fall > steepest] = code
        steepest = np.fmax(steepest, fall)
    return directions


def _flood(heights: Floats) -> tuple[Floats, Any]:
    """Return the land with each basin filled to its brim, and the way that water leaves each cell."""
    filled, directions = _pyflwdir().dem.fill_depressions(heights.astype(np.float32), nodata=np.nan)
    return filled, directions


def _near_fields(site: Site, proposals: list[Proposal]) -> Features:
    fields = shapely.STRtree(site.fields.shapes)
    near = {shape: name for shape, name in proposals if len(fields.query(shape, "dwithin", NEAR_M))}
    return Features(np.array(list(near), object), list(near.values()), Rows(len(near), {}))


def _pyflwdir() -> Any:
    try:
        import pyflwdir
    except ImportError:
        raise InputError("Tracing drainage needs the extra terrain. Install it with: pip install pyflwdir") from None
    return pyflwdir
