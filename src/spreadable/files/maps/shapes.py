"""Puts a layer's shapes on the state's map: placed, of the right sort, valid and near."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from pyproj import CRS
from shapely import Geometry

from spreadable.files.cells.words import listed
from spreadable.files.maps import systems
from spreadable.files.maps.drawn import Drawn
from spreadable.files.maps.request import Request, quoted
from spreadable.land.counties import in_wisconsin
from spreadable.land.site import Layer, Shapes
from spreadable.logic.columns import Mask

POINTS, LINES, POLYGONS = range(3)
SORTS = ("points", "lines", "polygons")
DIMENSIONS: dict[Layer, tuple[int, ...]] = {
    **dict.fromkeys(Layer, (POINTS, LINES, POLYGONS)),
    **dict.fromkeys((Layer.FIELDS, Layer.SOILS), (POLYGONS,)),
    **dict.fromkeys((Layer.STREAMS, Layer.CHANNELS, Layer.LAKES), (LINES, POLYGONS)),
    Layer.WELLS: (POINTS,),
    Layer.BEDROCK: (POINTS, POLYGONS),
}
_GROUND = (Layer.FIELDS, Layer.SOILS, Layer.BEDROCK)
_GATHER = (shapely.multipoints, shapely.multilinestrings, shapely.multipolygons)


@dataclass(frozen=True)
class Placed:
    """Each feature of a layer is kept, or left out for one reason."""

    shapes: Shapes
    kept: Mask
    placeless: Mask
    unsuited: Mask
    far: Mask
    extent: Geometry | None


def placed(request: Request, drawn: Drawn, crs: CRS, names: Sequence[str]) -> Placed:
    shapes = _located(request, drawn, crs)
    located = _present(shapes)
    shapes = _suited(shapes, DIMENSIONS[request.kind])
    suited = _present(shapes)
    extent = drawn.whole or box_around(shapes)
    far = suited & ~_is_near(request, shapely.envelope(shapes))
    broken = suited & ~far & ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=request.kind not in _GROUND)
    collapsed = broken & ~_present(shapes)
    far |= suited & ~collapsed & ~_is_near(request, np.where(far, np.array(None), shapes))
    kept = suited & ~far & ~collapsed
    if mended := np.flatnonzero(broken & kept).tolist():
        which = quoted(names[row] for row in mended)
        request.warn(f"These shapes were not valid, and were repaired: {which}.", "Check them on the map.")
    return Placed(shapes, kept, ~located | collapsed, located & ~suited, far, extent)


def box_around(shapes: Shapes) -> Geometry | None:
    return shapely.box(*shapely.total_bounds(shapes)) if _present(shapes).any() else None


def sorts_of(kind: Layer) -> str:
    return listed((SORTS[dimension] for dimension in DIMENSIONS[kind]), "or")


def _present(shapes: Shapes) -> Mask:
    return np.asarray(~shapely.is_missing(shapes) & ~shapely.is_empty(shapes))


def _is_near(request: Request, shapes: Shapes) -> Mask:
    if request.near is None:
        return np.ones(len(shapes), bool)
    shapely.prepare(request.near)
    return np.asarray(shapely.intersects(request.near, shapes))


def _located(request: Request, drawn: Drawn, crs: CRS) -> Shapes:
    """The shapes in state coordinates. One that a slip has put far away is None: it may belong beside a field."""
    shapes = systems.moved(drawn.shapes, crs)
    boxes = shapely.envelope(shapes)
    in_region = shapely.intersects(systems.REGION, boxes)
    if _present(drawn.shapes).any() and drawn.whole is None:
        is_close = request.near is not None and _is_near(request, boxes[in_region]).any()
        if not is_close and not in_wisconsin(boxes[in_region]).any():
            raise systems.outside(request, drawn.shapes, crs)
    if request.kind is not Layer.FIELDS:
        astray = np.flatnonzero(~in_region)
        slipped = np.any(list(systems.slips(drawn.shapes[astray], crs).values()), axis=0)
        shapes[astray[slipped | drawn.typed]] = None
    return shapes


def _suited(shapes: Shapes, dimensions: tuple[int, ...]) -> Shapes:
    """Of a collection, such as a field with the pin for its label, the parts that suit."""
    mixed = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    suited = np.where(np.isin(shapely.get_dimensions(shapes), dimensions), shapes, np.array(None))
    for row in np.flatnonzero(mixed):
        parts = shapely.get_parts(shapes[row])
        while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
            parts = shapely.get_parts(parts)
        parts = parts[_present(parts)]
        sorts = [(each, parts[shapely.get_dimensions(parts) == each]) for each in dimensions]
        groups = [group[0] if len(group) == 1 else _GATHER[each](group) for each, group in sorts if len(group)]
        if POLYGONS in dimensions and LINES not in dimensions:
            groups = groups[-1:]  # The pin on a polygon of bedrock is no probe.
        suited[row] = groups[0] if len(groups) == 1 else shapely.GeometryCollection(groups)
    return suited
