"""The made-up dairy's roads, sections and field entrances, in the forties of `landscape`."""

from collections.abc import Mapping

import shapely
from shapely import LineString, Point
from shapely.geometry.base import BaseGeometry

ROADS = {
    "Ledge Road": LineString([(0, -3), (0, 9)]),
    "Church Road": LineString([(4, -3), (4, 9)]),
    "Lake Road": LineString([(8, -3), (8, 9)]),
    "Town Line Road": LineString([(-3, 0), (11, 0)]),
    "Made-up Highway": LineString([(-3, 4), (11, 4)]),
}
SECTIONS = {
    f"Section {number}": shapely.box(west, south, west + 4, south + 4)
    for south, numbers in ((4, (10, 11)), (0, (15, 14)))
    for west, number in zip((0, 4), numbers, strict=True)
}
"""Numbered as a township is, to and fro from its northeast corner."""


def entrances(fields: Mapping[str, BaseGeometry]) -> list[Point]:
    """Return a gate for each field, where the way from its middle to the nearest road leaves it."""
    roads = shapely.MultiLineString(list(ROADS.values()))
    ways = (shapely.shortest_line(each.representative_point(), roads) & each.boundary for each in fields.values())
    return [Point(shapely.get_coordinates(each)[0]) for each in ways]
