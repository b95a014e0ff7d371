import geopandas
import numpy as np
import pytest
import shapely

from spreadable.facts.soil import county
from spreadable.land.counties import county_of, in_wisconsin
from spreadable.land.site import EPSG


def places(*degrees):
    north, east = zip(*degrees, strict=True)
    return geopandas.GeoSeries.from_xy(east, north, crs=4326).to_crs(EPSG).to_numpy()


@pytest.fixture(scope="module")
def census(shared):
    return geopandas.read_file(shared / "data/counties/wi_counties_500k.gpkg").to_crs(EPSG)


def test_towns_lie_in_their_counties():
    madison, algoma_harbor, hudson, chicago = (43.07, -89.38), (44.608, -87.432), (44.97, -92.72), (41.88, -87.63)
    assert county_of(places(madison, algoma_harbor, hudson, chicago)) == ["Dane", "Kewaunee", "St. Croix", ""]


def test_other_states_and_the_open_lake_are_not_wisconsin():
    madison, rockford, mid_lake = (43.07, -89.38), (42.27, -89.09), (43.5, -87.2)
    assert in_wisconsin(places(madison, rockford, mid_lake)).tolist() == [True, False, False]


def test_no_shapes_have_no_counties():
    assert county_of(np.empty(0, object)) == []
    assert in_wisconsin(np.empty(0, object)).tolist() == []


def test_every_county_has_the_glossarys_name(census):
    assert sorted(county_of(census.representative_point().to_numpy())) == sorted(county.allowed)


def test_a_place_gets_its_own_county_unless_another_is_near(census):
    west, south, east, north = census.total_bounds
    points = shapely.points(np.random.default_rng(1).uniform((west, south), (east, north), (5_000, 2)))
    tree, found = shapely.STRtree(census.geometry), county_of(points)
    sure, possible = (np.bincount(tree.query(points, "dwithin", metres)[0], minlength=5_000) for metres in (250, 450))
    for row, home in tree.query(points, "within").T:
        if sure[row] > 1:
            assert found[row] == ""
        assert found[row] == census.NAME[home] or (possible[row] > 1 and found[row] == "")


def test_every_corner_of_every_shore_and_border_is_in_wisconsin(census):
    assert in_wisconsin(shapely.points(shapely.get_coordinates(census.union_all()))).all()
