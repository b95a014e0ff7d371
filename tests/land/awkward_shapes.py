"""A stock of awkward shapes, in metres from the origin, and a short way to lay them out as a site."""

import numpy as np
import shapely
from shapely import affinity

from spreadable.land.site import Features, Site
from spreadable.logic.terms import Rows

KEWAUNEE = (710_000, 450_000)


def placed(shape, origin=KEWAUNEE):
    return affinity.translate(shape, *origin)


def features(*shapes, facts=None):
    return Features(np.array([placed(each) for each in shapes]), [""] * len(shapes), Rows(len(shapes), facts or {}))


def site(*fields, layers=None, complete=True):
    layers = layers or {}
    return Site(features(*fields), layers, complete=dict.fromkeys(layers, np.full(len(fields), complete)))


def jittery_line(seed):
    """A ditch as a hand-held GPS traces it."""
    random = np.random.default_rng(seed)
    heading = random.normal(0, 0.2, 80).cumsum()
    path = 3 * np.c_[np.cos(heading), np.sin(heading)].cumsum(axis=0)
    return shapely.LineString(path + random.normal(0, 0.5, path.shape))


def star(points, inner, outer):
    angle = np.linspace(0, 2 * np.pi, 2 * points, endpoint=False)
    return shapely.Polygon(np.tile([outer, inner], points)[:, None] * np.c_[np.cos(angle), np.sin(angle)])


PINHOLE_ORIGIN = (690_000, 450_000)
PINHOLE_SEEDS = (23, 67, 71)
"""Placed there, these jittery lines have a false pinhole in GEOS 3.14's buffer of 1,000 ft."""

POLYGONS = {
    "square": shapely.box(-200, -200, 200, 200),
    "ring": shapely.box(-200, -200, 200, 200) - shapely.box(-120, -120, 120, 120),
    "two parts that touch": shapely.MultiPolygon([shapely.box(-150, -150, 0, 0), shapely.box(0, 0, 150, 150)]),
    "hole that touches the edge": shapely.box(-150, -150, 150, 150) - shapely.Polygon([(0, 150), (-50, 0), (50, 0)]),
    "star": star(11, 40, 220),
    "needle": shapely.Polygon([(-250, 0), (250, 3), (250, 3.2)]),
    "many vertices": star(600, 199.9, 200),
}
FEATURES = POLYGONS | {
    "point": shapely.Point(3, 4),
    "points": shapely.MultiPoint([(0, 0), (0, 0.001), (90, 10)]),
    "hairpin": shapely.LineString([(-100, 0), (100, 0), (-100, 0.5)]),
    "loop": shapely.LineString([(0, 0), (150, 0), (150, 150), (0, 150), (0, 0)]),
    "every bend": shapely.MultiLineString([[(0, 99 * n), (50, 99 * n), (100, 100.5 * n)] for n in range(12)]),
    "jittery line": jittery_line(1),
    "mixture": shapely.GeometryCollection([shapely.MultiPoint([(-90, 0)]), shapely.box(20, 20, 60, 60)]),
}
