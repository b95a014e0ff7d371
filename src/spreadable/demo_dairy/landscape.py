"""The made-up dairy's ground: a ledge of dolomite in the northwest, falling to a creek and a lake.

Places are in forties east and north of a section corner. A forty is a quarter of a mile on a side.
"""

import numpy as np
import shapely
from shapely import LineString, Point, Polygon, affinity
from shapely.geometry.base import BaseGeometry

from spreadable.land.site import FOOT, Raster

_FORTY = 1_320 * FOOT
_CORNER = (707_000, 451_000)
"""In the middle of Kewaunee County."""
_FEET = 1 / 1_320


def on_the_ground(shape: BaseGeometry) -> BaseGeometry:
    return affinity.affine_transform(shape, [_FORTY, 0, 0, _FORTY, *_CORNER])


def _blob(x: float, y: float, long: float, short: float, degrees: float = 0) -> BaseGeometry:
    """An uneven ellipse."""
    angle = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    reach = 1 + 0.09 * np.sin(3 * angle + 5 * x) + 0.05 * np.sin(5 * angle + 3 * y)
    ring = np.c_[x + long * reach * np.cos(angle), y + short * reach * np.sin(angle)]
    return affinity.rotate(Polygon(ring), degrees, (x, y))


def _winding(*bends: tuple[float, float], sway: float) -> LineString:
    course = LineString(bends)
    along = np.arange(0, course.length, 0.04)
    points = shapely.get_coordinates(shapely.line_interpolate_point(course, along))
    return LineString(points + sway * np.c_[np.sin(7 * along) + np.sin(2.3 * along), np.cos(5 * along)])


CREEK = _winding((8.6, 5.5), (7.2, 4.9), (6.3, 3.7), (5.2, 2.7), (4.7, 1.4), (3.4, -0.6), sway=0.06)
DITCH = LineString([(3.3, 1.2), (3.7, 1.35), (4.68, 1.35)])
LAKE = _blob(7.3, 2.55, 0.42, 0.27, 30)
WETLAND = _blob(5.45, 2.75, 0.42, 0.24, 40)
DEPRESSION = _blob(2.45, 3.45, 0.2, 0.13, -20)
CHANNEL = _winding((1.15, 4.9), (1.4, 4.55), (1.68, 4.25), sway=0.012)
SINKHOLES = {"Swallet": Point(CHANNEL.coords[-1]), "Old quarry": Point(1.85, 5.8), "Fencerow": Point(0.25, 3.25)}

FARMSTEADS = {
    "Dairy": shapely.box(3.55, 4.0, 4.0, 4.45),
    "Church": shapely.box(4.0, 5.7, 4.28, 6.0),
    "Heifer barn": shapely.box(4.0, 3.1, 4.3, 3.42),
    "North house": shapely.box(2.45, 5.78, 2.7, 6.0),
    "West house": shapely.box(0.0, 2.35, 0.24, 2.62),
    "East house": shapely.box(5.4, 4.0, 5.66, 4.24),
    "South house": shapely.box(2.7, 0.0, 3.0, 0.25),
}
WELLS = {name: (Point(np.add(yard.bounds[:2], 0.06)), "private") for name, yard in FARMSTEADS.items()} | {
    "Village": (Point(0.45, 0.6), "community")
}

_ROADS = shapely.MultiLineString([*([(x, -1), (x, 7)] for x in (0, 4, 8)), *([(-1, y), (9, y)] for y in (0, 4))])
_WOODS = [_blob(0.05, 5.95, 0.45, 0.3, 30), _blob(3.0, 2.95, 0.3, 0.22), _blob(1.95, 0.95, 0.3, 0.36)]
_UNFARMED = shapely.union_all(
    [
        _ROADS.buffer(40 * _FEET),
        shapely.union_all([CREEK, DITCH, WETLAND]).buffer(18 * _FEET),
        LAKE.buffer(120 * _FEET),
        *FARMSTEADS.values(),
        *_WOODS,
    ]
)
_TRACTS = {
    "Ledge": (0, 5, 1, 1), "Quarry": (1, 5, 1, 1), "North 80": (2, 5, 2, 1), "Church": (4, 5, 1, 1),
    "School": (5, 5, 1.5, 1), "Stony": (0, 4, 1, 1), "Swallet": (1, 4, 1, 1), "Knoll": (2, 4, 1, 1),
    "Home": (3, 4, 1, 1), "Across the Road": (4, 4, 1, 1), "East House": (5, 4, 1, 1), "Bridge": (6, 4, 1.3, 1),
    "Fencerow": (0, 3, 1, 1), "Windmill": (1, 3, 1, 1), "Kettle": (2, 3, 1, 1), "Pit": (3, 3, 1, 1),
    "Heifer Barn": (4, 3, 1, 1), "Marsh": (5, 2.8, 1.4, 1.2), "Lakeview": (6.6, 2.8, 1.4, 1.2),
    "West 80": (0, 2, 2, 1), "Middle 80": (2, 2, 2, 1), "Bottom": (4, 2, 1, 1), "Village": (0, 1, 1, 1),
    "Long Hay": (1, 0, 1, 2), "Back Forty": (2, 1, 1, 1), "Sand Hill": (3, 0.9, 1, 1.1), "South": (2, 0, 2, 0.9),
    "Creek": (4.3, 0.6, 1.7, 1.4), "Landing": (6, 1.3, 1.5, 1), "Rented": (6, 0, 2, 1),
}  # fmt: skip
"""West, south, width and height."""


def _largest(shape: BaseGeometry) -> BaseGeometry:
    parts: list[BaseGeometry] = list(shapely.get_parts(shape))
    return max(parts, key=lambda part: part.area)


def fields() -> dict[str, BaseGeometry]:
    """What a tractor can reach of each tract, inside its fence lines."""
    tracts = {name: shapely.box(x, y, x + wide, y + high) for name, (x, y, wide, high) in _TRACTS.items()}
    return {
        name: _largest((tract.buffer(-14 * _FEET) - _UNFARMED).buffer(-40 * _FEET, 4)).buffer(40 * _FEET, 4)
        for name, tract in tracts.items()
    }


def _layered(*layers: BaseGeometry) -> list[BaseGeometry]:
    """Each shape, less those before it."""
    return [shape - shapely.union_all(layers[:place]) if place else shape for place, shape in enumerate(layers)]


def bedrock() -> dict[str, BaseGeometry]:
    """By class of depth, in feet. The survey stops short of the southeast corner."""
    classes = {
        "<2": _blob(0.75, 5.45, 0.5, 0.25, -20),
        "2-3": _blob(1.0, 5.3, 1.2, 0.6, -20),
        "3-5": _blob(1.4, 4.9, 2.0, 1.15, -20),
        "5-20": _blob(2.2, 3.4, 4.1, 3.4, -10),
        ">20": shapely.box(-1, -1, 9, 7) - shapely.box(6.9, -1, 9, 1.1),
    }
    return dict(zip(classes, _layered(*classes.values()), strict=True))


PROBES = {Point(2.3, 4.3): 4.5, Point(2.7, 4.75): 4.0, Point(1.5, 3.3): 1.5, Point(3.3, 5.3): 8.0}
"""Where, and how many feet to rock."""


def soils() -> list[tuple[BaseGeometry, str, str, str]]:
    """With texture, percent slope, and inches to the water table."""
    units = [
        (_blob(5.35, 2.8, 0.85, 0.5, 40), "silty clay loam", "0-2", "12"),
        (_blob(3.2, 1.25, 0.75, 0.5, 20), "sandy loam", "2-5", ">60"),
        (_blob(0.9, 5.2, 1.5, 0.8, -20), "loam", "2-5", ">60"),
        (_blob(6.6, 3.4, 2.2, 3.2), "clay loam", "0-2", "40"),
        (shapely.box(-1, -1, 9, 7), "silt loam", "2-5", ">60"),
    ]
    shapes = _layered(*(unit[0] for unit in units))
    return [(shape, *unit[1:]) for shape, unit in zip(shapes, units, strict=True)]


def elevation() -> Raster:
    cell, west, north = 10.0, -0.5, 6.5
    x, y = np.meshgrid(np.arange(west, 8.5, cell / _FORTY), np.arange(north, -0.5, -cell / _FORTY))
    metres = 240 - 4 * x + 3 * y + 9 * np.exp(-((x - 0.8) ** 2 / 3 + (y - 5.5) ** 2))
    return Raster(metres.astype(np.float32), _CORNER[0] + west * _FORTY, _CORNER[1] + north * _FORTY, cell)
