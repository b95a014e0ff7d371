import sys

import numpy as np
import pytest
import rasterio
import shapely
from land.grids import box, features, point, surface

from spreadable.errors import InputError
from spreadable.land.drainage import propose_channels, propose_depressions
from spreadable.land.site import Layer, Raster, Site

FIELD = box(100, 100, 500, 500)


def site(raster, *sinkholes, field=FIELD):
    return Site(features([field]), {Layer.CONDUITS: features(sinkholes)}, {Layer.ELEVATION: [raster]})


def pit(depth, half_side):
    return surface(lambda x, y: 200 - depth * ((abs(x - 300) < half_side) & (abs(y - 300) < half_side)))


def valley(x, y):
    """Falls southward along x = 305."""
    return 200 + 0.05 * abs(x - 305) + 0.01 * y


def test_a_pit_is_proposed_with_its_depth_and_size():
    found = propose_depressions(site(pit(1, 50)))
    assert found.names == ["Depression 3.3 ft deep, 2.5 acres"]
    assert found.shapes[0].equals(box(250, 250, 350, 350))


@pytest.mark.parametrize(
    "made_up",
    [site(pit(0.25, 50)), site(pit(1, 10)), site(surface(valley)), site(pit(1, 50), field=box(1_000, 0, 1_100, 600))],
    ids=["shallow", "small", "drained", "far away"],
)
def test_other_hollows_are_not(made_up):
    assert len(propose_depressions(made_up)) == 0


def test_a_valley_leads_to_the_sinkhole_in_it():
    found = propose_channels(site(surface(valley), point(305, 105)))
    (channel,), (name,) = found.shapes, found.names
    assert channel.intersects(point(305, 105))
    assert box(304, 104, 306, 600).contains(channel)
    assert channel.length > 400
    assert float(name.split()[2]) == pytest.approx(600 * 480 / 4_047, rel=0.1)
    assert name.endswith("acres to #0")


@pytest.mark.parametrize("sinkholes", [[], [point(505, 105)], [point(9_000, 0)]], ids=["none", "aside", "off the map"])
def test_a_valley_that_meets_no_sinkhole_is_not_proposed(sinkholes):
    assert len(propose_channels(site(surface(valley), *sinkholes))) == 0


@pytest.mark.parametrize(("depth", "passes"), [(1, True), (4, False)])
def test_a_channel_runs_on_through_a_shallow_basin_only(depth, passes):
    raster = surface(lambda x, y: valley(x, y) - depth * (np.hypot(x - 305, y - 405) < 25))
    channels = shapely.union_all(propose_channels(site(raster, point(305, 105))).shapes)
    assert channels.intersects(point(305, 505)) == passes


def test_a_lake_at_plainfield_lies_in_a_depression(shared):
    with rasterio.open(shared / "data/plainfield/dem10m.tif") as file:
        dem = Raster(file.read(1, masked=True).filled(np.nan), file.bounds.left, file.bounds.top, 10)
    lake = shapely.Point(562_100, 415_000)
    assert shapely.contains(propose_depressions(site(dem, field=lake.buffer(300))).shapes, lake).sum() == 1


@pytest.mark.parametrize("propose", [propose_depressions, propose_channels])
def test_what_is_missing_is_named_with_its_cure(propose, monkeypatch):
    with pytest.raises(InputError, match="Import a raster"):
        propose(Site(features([FIELD])))
    monkeypatch.setitem(sys.modules, "pyflwdir", None)
    with pytest.raises(InputError, match="pip install pyflwdir"):
        propose(site(surface(valley), point(305, 105)))
