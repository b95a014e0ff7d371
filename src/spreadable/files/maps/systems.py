"""Coordinate systems, and the ways in which a file gets them wrong."""

from functools import lru_cache

import numpy as np
import shapely
from pyproj import CRS, Transformer, network
from pyproj.exceptions import ProjError
from shapely import Polygon

from spreadable.errors import InputError
from spreadable.files.maps.request import Request
from spreadable.land.site import EPSG, Shapes
from spreadable.logic.columns import Floats, Mask

STATE, DEGREES = CRS.from_epsg(EPSG), CRS.from_epsg(4326)
REGION = shapely.box(285_000, 215_000, 785_000, 770_000)
"""The box around Wisconsin, with some 10 km to spare."""
NAME_IT = (
    "Ask its maker which it uses, and name it: --crs EPSG:4326 for GPS degrees, "
    "EPSG:3071 for Wisconsin Transverse Mercator, or EPSG:26916 for UTM zone 16."
)

Box = tuple[float, float, float, float]


def named_system(text: str) -> CRS:
    try:
        crs = CRS.from_user_input(text)
    except ProjError:
        crs = None
    if crs is None or not _is_on_earth(crs):
        raise InputError(f'--crs "{text}" is no known coordinate system. Give its EPSG code, as in --crs EPSG:3071.')
    return crs


def system_of(request: Request, declared: str | CRS | None) -> CRS:
    """The system that the user named, or else the file's own. It is never guessed."""
    try:
        own = CRS.from_user_input(declared) if declared else None
    except ProjError:
        own = None
    own = own if own and _is_on_earth(own) else None
    crs = request.crs or own
    if crs is None:
        raise request.refusal("It names no coordinate system. A shapefile keeps that in its .prj file.", NAME_IT)
    if own and not crs.equals(own, ignore_axis_order=True):
        request.warn(f"It was read as {label(crs)}, as --crs says, and not as its own {label(own)}.")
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
        cure = "Name the right coordinate system with --crs."
        raise InputError(f"{label(source)} cannot be converted to {label(target)}. {cure}") from None


def moved(shapes: Shapes, source: CRS, target: CRS = STATE) -> Shapes:
    """Flat shapes in another system. One that has no place in it becomes None."""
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
    return np.column_stack(transformer(source, target).transform(*points.T.tolist()))


def moved_box(box: Box, source: CRS, target: CRS = STATE) -> Polygon | None:
    """The box around a box, in another system."""
    bounds = box if source == target else transformer(source, target).transform_bounds(*box, densify_pts=50)
    return shapely.box(*bounds) if np.isfinite(bounds).all() else None


def slips(shapes: Shapes, crs: CRS) -> dict[str, Mask]:
    """The shapes that would lie in Wisconsin but for a common mistake, by the cure for each."""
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


def outside(request: Request, shapes: Shapes, crs: CRS) -> InputError:
    """Why nothing in a layer lies in Wisconsin. The shapes are as the file has them."""
    cures = [cure for cure, rows in slips(shapes, crs).items() if rows.any()]
    longitude, latitude = moved_points(shapely.get_coordinates(shapes)[:1], crs, DEGREES)[0]
    where = f", at latitude {latitude:.2f}, longitude {longitude:.2f}" if abs(latitude) <= 90 else ""
    other = "Check that it is the right file. If its coordinate system is another, name that with --crs."
    return request.refusal(f"Read as {label(crs)}, it lies outside Wisconsin{where}.", cures[0] if cures else other)
