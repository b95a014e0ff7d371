import numpy as np
import pytest
import rasterio
import shapely
from land.grids import box, features, point, said, surface

from spreadable.facts.features import well_type
from spreadable.facts.soil import slope_pct
from spreadable.facts.surroundings import conduit_ft, private_well_ft, upslope_of_conduit, upslope_of_well
from spreadable.land.coverages import ground
from spreadable.land.site import Layer, Raster, Site
from spreadable.land.zones import zone
from spreadable.logic.ranges import Range

CUTS = {slope_pct: [2, 6, 9], private_well_ft: [100, 250, 300, 600], conduit_ft: [100, 300, 600]}
CUTS |= {upslope_of_well: [300], upslope_of_conduit: [300]}
FIELD = box(100, 100, 500, 500)


def rising_east(x, y):
    return 200 + 0.05 * x


def mapped(raster, field=FIELD, **layers):
    layers = {Layer(name): each for name, each in layers.items()}
    site = Site(features([field]), layers, {Layer.ELEVATION: [raster]})
    return ground(site, CUTS, np.array([0]))


@pytest.mark.parametrize("cell", [1, 3, 10, 30])
def test_a_plane_has_one_slope_at_any_cell_size(cell):
    (slopes,) = mapped(surface(lambda x, y: 200 + 0.036 * x + 0.048 * y, cell=cell))
    assert said([slopes], slope_pct, 300, 300) == [Range(6, 6)]
    assert slopes.shapes.tolist() == [FIELD]


def test_lidar_noise_is_not_slope():
    noise = np.random.default_rng(1).normal(0, 0.1, (600, 600))
    (slope,) = said(mapped(surface(lambda x, y: 200 + noise, cell=1)), slope_pct, 300, 300)
    assert slope.high < 0.5


def test_slope_is_unknown_at_and_beside_a_missing_cell():
    (slopes,) = mapped(surface(lambda x, y: np.where((x == 305) & (y == 305), np.nan, rising_east(x, y))))
    assert slopes.shapes[0].equals(FIELD.difference(box(290, 290, 320, 320)))


def test_a_bowl_steepens_outward():
    """The slope of r² / 4,000 is r / 20 percent, so it is under 2% within 40 m and under 6% within 120 m."""
    (slopes,) = mapped(surface(lambda x, y: 200 + ((x - 300) ** 2 + (y - 300) ** 2) / 4_000))
    assert np.cumsum(shapely.area(slopes.shapes))[:2] == pytest.approx(np.pi * np.array([40, 120]) ** 2, rel=0.04)


def test_real_slopes_cover_a_field_and_agree_with_plain_differences(shared):
    with rasterio.open(shared / "data/plainfield/dem10m.tif") as file:
        dem = Raster(file.read(1, masked=True).filled(np.nan), file.bounds.left, file.bounds.top, 10)
    field = shapely.box(dem.west + 3_000, dem.north - 3_800, dem.west + 3_800, dem.north - 3_000)
    (slopes,) = mapped(dem, field)
    steep = 100 * np.hypot(*np.gradient(dem.values, 10))[300:380, 300:380] > 6
    areas = shapely.area(slopes.shapes) / field.area
    assert areas.sum() == pytest.approx(1)
    assert areas[slopes.facts[slope_pct].low > 6].sum() == pytest.approx(steep.mean(), abs=0.02)


@pytest.mark.parametrize(
    ("x", "y", "answer"),
    [(355, 305, ["yes"]), (305, 355, ["yes"]), (255, 305, ["no"]), (214, 305, ["no"]), (155, 305, [])],
    ids=["above", "level", "below", "below, at 300 ft", "out of reach"],
)
def test_ground_around_a_well(x, y, answer):
    assert said(mapped(surface(rising_east), wells=features([point(305, 305)])), upslope_of_well, x, y) == answer


def test_ground_a_little_lower_is_level():
    coverages = mapped(surface(lambda x, y: 200 + 0.009 * x), wells=features([point(305, 305)]))
    assert [said(coverages, upslope_of_well, x, 305) for x in (255, 245)] == [["yes"], ["no"]]


@pytest.mark.parametrize(("lower_well", "answer"), [(185, ["yes"]), (125, ["no"])])
def test_a_lower_well_counts_only_within_300_ft(lower_well, answer):
    wells = features([point(305, 305), point(lower_well, 305)])
    assert said(mapped(surface(rising_east), wells=wells), upslope_of_well, 255, 305) == answer


@pytest.mark.parametrize(("kind", "answer"), [("irrigation", ["yes"]), (None, ["yes"]), ("community", [])])
def test_every_well_counts_but_a_community_one(kind, answer):
    wells = features([point(305, 305)], {well_type: [kind]})
    assert said(mapped(surface(rising_east), wells=wells), upslope_of_well, 355, 305) == answer


@pytest.mark.parametrize(("complete", "answers"), [(False, {"yes"}), (True, {"no", "yes"})])
def test_nothing_is_downslope_until_the_layer_is_complete(complete, answers):
    wells, heights = {Layer.WELLS: features([point(305, 305)])}, {Layer.ELEVATION: [surface(rising_east)]}
    zones = zone(Site(features([FIELD]), wells, heights, {Layer.WELLS: np.array([complete])}), CUTS)
    assert {each for bits in zones.facts.given(upslope_of_well).bits for each in upslope_of_well.named(bits)} == answers


def test_a_well_without_elevation_leaves_its_surroundings_unknown():
    raster = surface(lambda x, y: np.where(y > 340, np.nan, rising_east(x, y)))
    coverages = mapped(raster, wells=features([point(305, 305), point(255, 355)]))
    assert said(coverages, upslope_of_well, 255, 305) == said(coverages, upslope_of_well, 325, 355) == []
    assert said(coverages, upslope_of_well, 315, 305) == ["yes"]


def test_a_quarry_is_as_low_as_its_lowest_cell():
    coverages = mapped(surface(rising_east), conduits=features([box(251, 291, 399, 309)]))
    assert [said(coverages, upslope_of_conduit, x, 355) for x in (225, 265)] == [["no"], ["yes"]]
