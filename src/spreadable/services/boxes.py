"""Ground, cut into the boxes that a service is asked about."""

import math
from collections.abc import Iterator

import shapely
from shapely import Geometry

Box = tuple[int, int, int, int]
"""West, south, east and north, in whole metres of EPSG:3071."""


def boxes(ground: Geometry, side: int, step: int = 1) -> Iterator[Box]:
    """Together they cover the ground. None overlaps another or is over `side` across, and edges fall on `step`."""
    west, south, east, north = rounded_out(ground, step)
    for x in range(west, east, side):
        for y in range(south, north, side):
            if shapely.area(part := shapely.intersection(ground, shapely.box(x, y, x + side, y + side))):
                yield rounded_out(part, step)


def rounded_out(ground: Geometry, step: int) -> Box:
    west, south, east, north = (each / step for each in shapely.bounds(ground))
    return math.floor(west) * step, math.floor(south) * step, math.ceil(east) * step, math.ceil(north) * step
