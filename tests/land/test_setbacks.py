"""No ground outside a setback is within it on the ellipsoid, and little inside it is beyond."""

import math

import numpy as np
import pyproj
import pytest
import shapely
from land.awkward_shapes import FEATURES, PINHOLE_ORIGIN, PINHOLE_SEEDS, jittery_line, placed

from spreadable.land.distances import setbacks
from spreadable.land.site import EPSG, FOOT

ELLIPSOID = pyproj.Geod(ellps="GRS80")
MAP = pyproj.Proj(f"EPSG:{EPSG}")
PLACES = {
    "Rock Island": MAP(-86.81, 45.42),
    "Kenosha": MAP(-87.82, 42.50),
    "the central meridian": MAP(-90, 44.5),
    "the St. Croix": MAP(-92.88, 45.60),
    "Devils Island": MAP(-90.73, 47.07),
}
WISCONSIN = np.array([shapely.box(250_000, 200_000, 800_000, 760_000)])


def setback(feature, feet, fields=WISCONSIN):
    return shapely.union_all(setbacks(np.array([feature]), feet, fields))


def least_feet(feature, polygon):
    """From the feature to the polygon's edge, measured on the ellipsoid from each side of it."""
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(polygon))]
    sides = shapely.linestrings(np.concatenate([np.stack([xy[:-1], xy[1:]], axis=1) for xy in rings]))
    ends = shapely.get_coordinates(shapely.shortest_line(feature, sides))
    longitude, latitude = MAP(*ends.T, inverse=True)
    *_, metres = ELLIPSOID.inv(longitude[::2], latitude[::2], longitude[1::2], latitude[1::2])
    return metres.min() / FOOT


@pytest.mark.parametrize("name", FEATURES)
@pytest.mark.parametrize("feet", [25, 250, 1_000])
def test_a_setback_is_never_short_anywhere_in_the_state(name, feet):
    for origin in PLACES.values():
        feature = placed(FEATURES[name], origin)
        polygon = setback(feature, feet)
        assert polygon.covers(feature)
        assert feet < least_feet(feature, polygon) < feet * 1.004


@pytest.mark.parametrize("seed", PINHOLE_SEEDS)
def test_a_false_pinhole_is_filled(seed):
    line = placed(jittery_line(seed), PINHOLE_ORIGIN)
    polygon = setback(line, 1_000)
    assert not polygon.interiors
    assert least_feet(line, polygon) > 1_000


@pytest.mark.parametrize(
    ("feature", "own_area", "length_around"),
    [
        (shapely.Point(0, 0), 0, 0),
        (shapely.LineString([(0, 0), (1, 0)]), 0, 2),
        (shapely.LineString([(0, 0), (300, 400)]), 0, 1_000),
        (shapely.box(0, 0, 100, 50), 5_000, 300),
    ],
)
@pytest.mark.parametrize("feet", [25, 1_000])
def test_caution_costs_under_one_percent(feature, own_area, length_around, feet):
    exact = length_around * feet * FOOT + math.pi * (feet * FOOT) ** 2
    assert exact < setback(placed(feature), feet).area - own_area < exact * 1.01


def test_an_island_keeps_its_middle():
    lake = placed(FEATURES["ring"])
    [island] = setback(lake, 100).interiors
    assert shapely.Polygon(island).area == pytest.approx((240 - 2 * 30.48) ** 2, rel=0.003)


def test_a_setback_of_nothing_is_the_feature_itself():
    assert setback(placed(FEATURES["mixture"]), 0).equals(placed(shapely.box(20, 20, 60, 60)))


def test_only_the_near_shore_of_a_great_lake_is_drawn():
    lake = placed(shapely.segmentize(shapely.box(0, -50_000, 80_000, 50_000), 20))
    field = placed(shapely.box(-500, 0, -100, 400))
    polygon = setback(lake, 1_000, np.array([field]))
    assert (polygon & field).area == pytest.approx((304.8 - 100) * 400, rel=0.006)
    assert shapely.get_num_coordinates(polygon) < 200
