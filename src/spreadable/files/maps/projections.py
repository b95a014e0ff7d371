"""Puts shapes on the state's map: their coordinate system, the usual mistakes in it, and which shapes are kept."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely
from msgspec import Struct
from pyproj import CRS, Transformer, network
from pyproj.exceptions import ProjError
from shapely import Geometry, Polygon

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.files.cells.words import listed
from spreadable.files.maps.layer_request import LayerRequest, RawLayer, quoted
from spreadable.land.counties import in_wisconsin
from spreadable.land.coverages import AREAS
from spreadable.land.faces import single_parts
from spreadable.land.site import BACKDROP, EPSG, Layer, Shapes
from spreadable.logic.columns import Floats, Mask

STATE, DEGREES = CRS.from_epsg(EPSG), CRS.from_epsg(4326)
REGION = shapely.box(285_000, 215_000, 785_000, 770_000)
"""The box around Wisconsin, with some 10 km to spare."""
NAME_IT = (
    "Ask its maker which it uses, and name it: EPSG:4326 for GPS degrees, "
    "EPSG:3071 for Wisconsin Transverse Mercator, or EPSG:26916 for UTM zone 16."
)
GIVE_CRS = GiveOption("crs")

Box = tuple[float, float, float, float]


def named_system(text: str) -> CRS:
    try:
        crs = CRS.from_user_input(text)
    except ProjError:
        crs = None
    if crs is None or not _is_on_earth(crs):
        raise InputError(f'"{text}" is no known coordinate system. Give its EPSG code.', GiveOption("crs", "EPSG:3071"))
    return crs


def system_of(request: LayerRequest, declared: str | CRS | None) -> CRS:
    """Return the coordinate system that the user named, or else the file's own. It is never guessed."""
    try:
        own = CRS.from_user_input(declared) if declared else None
    except ProjError:
        own = None
    own = own if own and _is_on_earth(own) else None
    crs = request.crs or own
    if crs is None:
        raise request.refusal(
            "It names no coordinate system. A shapefile keeps that in its .prj file.", NAME_IT, GIVE_CRS
        )
    if own and not crs.equals(own, ignore_axis_order=True):
        request.warn(f"It was read as {label(crs)}, as you said, and not as its own {label(own)}.")
    if crs.datum and "1927" in crs.datum.name:
        request.warn("Its datum is NAD27, so places may be some 30 ft off.", "Convert it to NAD83 in a GIS.")
    return crs


def _is_on_earth(crs: CRS) -> bool:
    return (crs.is_geographic or crs.is_projected) and not crs.name.lower().startswith("undefined")


def label(crs: CRS) -> str:
    authority = crs.to_authority()
    return ":".join(authority) if authority else crs.name


@lru_cache(maxsize=32)
def transformer(source: CRS, target: CRS) -> Transformer:
    network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        return Transformer.from_crs(source.to_2d(), target.to_2d(), always_xy=True)
    except ProjError:
        cure = "Name the right coordinate system."
        raise InputError(f"{label(source)} cannot be converted to {label(target)}. {cure}", GIVE_CRS) from None


def moved(shapes: Shapes, source: CRS, target: CRS = STATE) -> Shapes:
    """Return 2D shapes in the `target` system, and None for one that has no place in it."""
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    points = moved_points(points, source, target)
    lost = ~np.isfinite(points).all(axis=1)
    points[lost] = 0
    result: Shapes = shapely.set_coordinates(shapely.force_2d(shapes), points)
    result[owners[lost]] = None
    return result


def moved_points(points: Floats, source: CRS, target: CRS) -> Floats:
    if source == target:
        return points
    # As lists, since pyproj 3.7.0 takes an array of one for a number, and NumPy warns of that.
    return np.column_stack(transformer(source, target).transform(*points.T.tolist()))


def moved_box(box: Box, source: CRS, target: CRS = STATE) -> Polygon | None:
    """Return the bounding box of `box` in the `target` system, or None."""
    bounds = box if source == target else transformer(source, target).transform_bounds(*box, densify_pts=50)
    return shapely.box(*bounds) if np.isfinite(bounds).all() else None


def slips(shapes: Shapes, crs: CRS) -> dict[str, Mask]:
    """Return, for each common mistake in coordinates, its advice and a mask of the shapes that it put out of state."""
    x, y = shapely.bounds(shapes)[:, :2].T

    def in_region(x: Floats, y: Floats) -> Mask:
        return np.asarray(shapely.contains_xy(REGION, moved_points(np.column_stack((x, y)), crs, STATE)))

    astray = ~in_region(x, y)
    swapped = "Its axes seem to be swapped. Put longitude (x) first and latitude (y) second."
    found = {swapped: in_region(y, x), "Its coordinates are 0, 0. Enter the real ones.": (x == 0) & (y == 0)}
    if crs.is_geographic:
        found["Its longitudes lack their minus sign. In Wisconsin they run from -93 to -86."] = in_region(-x, y)
        found[f"Its coordinates are not degrees, so its coordinate system is missing or wrong. {NAME_IT}"] = (
            np.fmax(abs(x), abs(y)) > 360
        )
    return {cure: rows & astray for cure, rows in found.items()}


def outside(request: LayerRequest, shapes: Shapes, crs: CRS) -> InputError:
    """Return the error for a layer with nothing in Wisconsin. `shapes` are in the file's own system."""
    cures = [cure for cure, rows in slips(shapes, crs).items() if rows.any()]
    longitude, latitude = moved_points(shapely.get_coordinates(shapes)[:1], crs, DEGREES)[0]
    where = f", at latitude {latitude:.2f}, longitude {longitude:.2f}" if abs(latitude) <= 90 else ""
    cure = cures[0] if cures else "Check that it is the right file. If its coordinate system is another, name that."
    actions = [GIVE_CRS] if not cures or NAME_IT in cure else []
    return request.refusal(f"Read as {label(crs)}, it lies outside Wisconsin{where}.", cure, *actions)


POINTS, LINES, POLYGONS = range(3)
SORTS = ("points", "lines", "polygons")
_ONLY_POLYGONS = (Layer.FIELDS, Layer.SOILS, *AREAS)
DIMENSIONS: dict[Layer, tuple[int, ...]] = {
    **dict.fromkeys(Layer, (POINTS, LINES, POLYGONS)),
    **dict.fromkeys(_ONLY_POLYGONS, (POLYGONS,)),
    **dict.fromkeys((Layer.STREAMS, Layer.CHANNELS, Layer.LAKES), (LINES, POLYGONS)),
    Layer.WELLS: (POINTS,),
    Layer.BEDROCK: (POINTS, POLYGONS),
    Layer.ROADS: (LINES,),
    Layer.SECTIONS: (POLYGONS,),
    Layer.ENTRANCES: (POINTS,),
}
"""How each kind is usually drawn."""
_GROUND = (*_ONLY_POLYGONS, Layer.BEDROCK, *BACKDROP)
_ENCLOSING = (Layer.LAKES, Layer.WETLANDS, Layer.DEPRESSIONS, Layer.CONDUITS, *AREAS)
"""The layers in which a closed line is read as the polygon that it encloses."""
_GATHER = (shapely.multipoints, shapely.multilinestrings, shapely.multipolygons)


class PlacedShapes(Struct, frozen=True):
    """A layer's shapes in EPSG:3071. Each is kept, or left out as placeless, unsuited or far."""

    shapes: Shapes
    kept: Mask
    placeless: Mask
    unsuited: Mask
    far: Mask
    extent: Geometry | None


def kept_dimensions(kind: Layer) -> tuple[int, ...]:
    """Return the dimensions of the shapes that a layer keeps. A distance can be measured to any shape."""
    return DIMENSIONS[kind] if kind in _GROUND else (POINTS, LINES, POLYGONS)


def placed(request: LayerRequest, drawn: RawLayer, crs: CRS, names: Sequence[str], *, probes: bool) -> PlacedShapes:
    """Return where a layer's shapes lie. `probes` says that its lines are rows of probes, and not contours."""
    shapes = _located(request, drawn, crs)
    located = _present(shapes)
    if request.kind in _ENCLOSING:
        shapes = _enclosed(shapes)
    shapes = _suited(shapes, (POINTS, LINES, POLYGONS) if probes else kept_dimensions(request.kind), request.kind)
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
    return PlacedShapes(shapes, kept, ~located | collapsed, located & ~suited, far, extent)


def box_around(shapes: Shapes) -> Geometry | None:
    return shapely.box(*shapely.total_bounds(shapes)) if _present(shapes).any() else None


def sorts_of(kind: Layer) -> str:
    return listed((SORTS[dimension] for dimension in DIMENSIONS[kind]), "or")


def _present(shapes: Shapes) -> Mask:
    return np.asarray(~shapely.is_missing(shapes) & ~shapely.is_empty(shapes))


def _is_near(request: LayerRequest, shapes: Shapes) -> Mask:
    if request.near is None:
        return np.ones(len(shapes), bool)
    shapely.prepare(request.near)
    return np.asarray(shapely.intersects(request.near, shapes))


def _located(request: LayerRequest, drawn: RawLayer, crs: CRS) -> Shapes:
    """Return the shapes in EPSG:3071. One that a mistake has put far away is None: it may belong beside a field."""
    shapes = moved(drawn.shapes, crs)
    boxes = shapely.envelope(shapes)
    in_region = shapely.intersects(REGION, boxes)
    if _present(drawn.shapes).any() and drawn.whole is None:
        is_close = request.near is not None and _is_near(request, boxes[in_region]).any()
        if not is_close and not in_wisconsin(boxes[in_region]).any():
            raise outside(request, drawn.shapes, crs)
    if request.kind is not Layer.FIELDS:
        astray = np.flatnonzero(~in_region)
        slipped = np.any(list(slips(drawn.shapes[astray], crs).values()), axis=0)
        shapes[astray[slipped | drawn.typed]] = None
    return shapes


def _enclosed(shapes: Shapes) -> Shapes:
    """Return the shapes with each closed line made into the ground that it encloses."""
    for row in np.flatnonzero(shapely.get_dimensions(shapes) == LINES):
        parts = single_parts(shapes[[row]])
        if (closed := shapely.is_closed(parts)).any() and (
            area := shapely.build_area(shapely.union_all(parts[closed]))
        ):
            shapes[row] = area if closed.all() else shapely.GeometryCollection([area, *parts[~closed]])
    return shapes


def _suited(shapes: Shapes, dimensions: tuple[int, ...], kind: Layer) -> Shapes:
    """Return the shapes of these dimensions, and None for the rest. A collection keeps the parts that suit."""
    mixed = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    suited = np.where(np.isin(shapely.get_dimensions(shapes), dimensions), shapes, np.array(None))
    for row in np.flatnonzero(mixed):
        parts = single_parts(shapes[[row]])
        sorts = [(each, parts[shapely.get_dimensions(parts) == each]) for each in dimensions]
        groups = [group[0] if len(group) == 1 else _GATHER[each](group) for each, group in sorts if len(group)]
        if kind is Layer.BEDROCK and groups and shapely.get_dimensions(groups[-1]) == POLYGONS:
            groups = groups[-1:]  # The pin on a polygon of bedrock is no probe.
        suited[row] = groups[0] if len(groups) == 1 else shapely.GeometryCollection(groups)
    return suited
