"""Zones, their acres and their facts, against areas worked out by hand."""

import math

import numpy as np
import pytest
import shapely
from land.awkward_shapes import FEATURES, POLYGONS, features, site
from msgspec.structs import replace
from shapely import Point, box
from shapely.errors import GEOSException

from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft, county, slope_pct, texture
from spreadable.facts.surroundings import (
    community_well_ft,
    conduit_ft,
    drains_to_depression,
    noncommunity_well,
    private_well_ft,
    stream_ft,
    wetland_ft,
)
from spreadable.land.site import ACRE, FOOT, Layer
from spreadable.land.zones import zone, zone_as_if_complete
from spreadable.logic.columns import Choices, Numbers
from spreadable.logic.ranges import Range

FIELD = box(-400, -400, 400, 400)
WHOLE = 800 * 800
WEST, EAST = box(-500, -500, 0, 500), box(0, -500, 500, 500)
DEPTH_CUTS = {bedrock_ft: [2, 3, 5, 20]}
THIN, DEEP = Range.inside(0, 2), Range.over(20)
BLANK = None


def circle(feet):
    return math.pi * (feet * FOOT) ** 2


def values(zones, fact):
    column = zones.facts.given(fact)
    return [column.at(row) if stated else BLANK for row, stated in enumerate(column.stated)]


def areas(zones, fact):
    """Square metres for each value of a fact."""
    found = dict.fromkeys(values(zones, fact), 0)
    for value, acres in zip(values(zones, fact), zones.acres, strict=True):
        found[value] += acres * ACRE
    return found


def about(expected):
    return pytest.approx(expected, rel=0.005)


def bedrock(*pairs):
    shapes, depths = zip(*pairs, strict=True)
    return {Layer.BEDROCK: features(*shapes, facts={bedrock_ft: Numbers.of(depths)})}


def test_a_sinkhole_rings_the_field():
    zones = zone(site(FIELD, layers={Layer.CONDUITS: features(Point(0, 0))}), {conduit_ft: [300, 100, 100]})
    assert areas(zones, conduit_ft) == about(
        {
            Range.under(100): circle(100),
            Range.inside(100, 300): circle(300) - circle(100),
            Range.over(300): WHOLE - circle(300),
        }
    )


def test_an_unconfirmed_layer_can_prohibit_but_never_allow():
    farm = site(FIELD, layers={Layer.CONDUITS: features(Point(0, 0))}, complete=False)
    assert areas(zone(farm, {conduit_ft: [100, 300]}), conduit_ft) == about(
        {Range.under(100): circle(100), Range.under(300): circle(300) - circle(100), BLANK: WHOLE - circle(300)}
    )


def test_an_empty_layer_is_far_away_only_from_the_fields_where_it_is_confirmed():
    farm = replace(site(FIELD, box(500, 0, 600, 100)), complete={Layer.STREAMS: np.array([False, True])})
    zones = zone(farm, {stream_ft: [25, 300], conduit_ft: [100]})
    assert values(zones, stream_ft) == [BLANK, Range.over(300)]
    assert values(zones, conduit_ft) == [BLANK, BLANK]


def test_a_stream_beside_the_field_takes_a_strip():
    stream = features(shapely.LineString([(-410, -900), (-410, 900)]))
    zones = zone(site(FIELD, layers={Layer.STREAMS: stream}), {stream_ft: [25, 300]})
    strip = (300 * FOOT - 10) * 800
    assert areas(zones, stream_ft) == about({Range.inside(25, 300): strip, Range.over(300): WHOLE - strip})


def test_a_cut_of_zero_is_the_feature_itself():
    zones = zone(site(FIELD, layers={Layer.WETLANDS: features(WEST)}), {wetland_ft: [0, 25]})
    strip = 25 * FOOT * 800
    assert areas(zones, wetland_ft) == about(
        {Range.exactly(0): WHOLE / 2, Range.inside(0, 25): strip, Range.over(25): WHOLE / 2 - strip}
    )


def test_a_field_drawn_along_a_wetland_is_not_in_it():
    farm = site(FIELD, layers={Layer.WETLANDS: features(box(-900, -900, -399.99999, 900))})
    assert values(zone(farm, {wetland_ft: [0]}), wetland_ft) == [Range.over(0)]


@pytest.mark.parametrize(
    ("kinds", "private", "community"),
    [
        (["private"], Range.under(250), Range.over(1_000)),
        (["non-community"], Range.under(250), Range.over(1_000)),
        (["irrigation"], Range.under(250), Range.over(1_000)),
        (["private", "irrigation"], Range.under(250), Range.over(1_000)),
        (["community"], Range.over(250), Range.under(1_000)),
        (["private", "community"], Range.under(250), Range()),
        ([], Range.under(250), Range()),
    ],
)
def test_a_well_counts_as_what_it_may_be(kinds, private, community):
    wells = features(Point(0, 0), facts={well_type: Choices.of([well_type.bits(*kinds)])})
    farm = site(box(10, 10, 20, 20), layers={Layer.WELLS: wells})
    zones = zone(farm, {private_well_ft: [250], community_well_ft: [1_000]})
    assert (values(zones, private_well_ft), values(zones, community_well_ft)) == ([private], [community])


@pytest.mark.parametrize(
    ("feet", "complete", "expected"),
    [(2_010, True, drains_to_depression.bits("no")), (1_990, True, BLANK), (2_010, False, BLANK)],
)
def test_ground_far_from_every_depression_drains_to_none(feet, complete, expected):
    farm = site(FIELD, layers={Layer.DEPRESSIONS: features(Point(400 + feet * FOOT, 0))}, complete=complete)
    assert values(zone(farm, {}), drains_to_depression) == [expected]


@pytest.mark.parametrize(
    ("kinds", "complete", "expected"),
    [
        (["non-community"], True, "yes"),
        (["non-community"], False, "yes"),
        (["private"], True, "no"),
        (["private"], False, BLANK),
        (["private", "non-community"], True, BLANK),
    ],
)
def test_a_wells_type_says_whether_it_is_non_community_within_100_ft(kinds, complete, expected):
    wells = features(Point(0, 0), facts={well_type: Choices.of([well_type.bits(*kinds)])})
    zones = zone(
        site(FIELD, layers={Layer.WELLS: wells}, complete=complete),
        {private_well_ft: [50, 100, 250], noncommunity_well: [100]},
    )
    near = {noncommunity_well.bits(expected): circle(100)} if expected else {}
    assert areas(zones, noncommunity_well) == about({**near, BLANK: WHOLE - sum(near.values())})


def test_a_nearer_private_well_does_not_hide_a_non_community_one():
    kinds = Choices.of([well_type.bits("private"), well_type.bits("non-community")])
    wells = features(Point(0, 0), Point(25, 0), facts={well_type: kinds})
    zones = zone(site(FIELD, layers={Layer.WELLS: wells}), {private_well_ft: [50, 100], noncommunity_well: [100]})
    assert areas(zones, noncommunity_well)[noncommunity_well.bits("yes")] == about(circle(100))


@pytest.mark.parametrize(
    ("mapped", "expected"),
    [
        (Range.inside(5, 20), Range.inside(5, 20)),
        (Range.inside(2, 5), Range.inside(4, 5)),
        (DEEP, DEEP),
        (THIN, Range.over(4)),
        (BLANK, Range.over(4)),
    ],
)
def test_a_probe_that_met_no_rock_keeps_what_it_has_not_ruled_out(mapped, expected):
    layers = bedrock((FIELD, mapped), (Point(0, 0), Range.over(4)))
    assert values(zone(site(box(-5, -5, 5, 5), layers=layers), DEPTH_CUTS), bedrock_ft) == [expected]


def test_a_short_rod_does_not_hide_the_rock_that_a_probe_beside_it_met():
    layers = bedrock((FIELD, DEEP), (Point(0, 0), Range.over(2)), (Point(1, 0), Range(2.5, 2.5)))
    assert values(zone(site(box(-5, -5, 5, 5), layers=layers), DEPTH_CUTS), bedrock_ft) == [Range(2.5, 2.5)]


def test_ground_that_no_map_covers_is_blank():
    zones = zone(site(FIELD, layers=bedrock((WEST, DEEP))), DEPTH_CUTS)
    assert areas(zones, bedrock_ft) == about({DEEP: WHOLE / 2, BLANK: WHOLE / 2})


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [
        (Range.inside(2, 5), Range.inside(3, 20), Range.inside(3, 5)),
        (THIN, Range.inside(5, 20), Range.inside(0, 20)),
        (THIN, BLANK, THIN),
    ],
)
def test_overlapping_depths_narrow_if_they_agree_and_widen_if_not(one, other, both):
    zones = zone(site(FIELD, layers=bedrock((FIELD, one), (FIELD, other))), DEPTH_CUTS)
    assert values(zones, bedrock_ft) == [both]


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [(["loam", "sand"], ["loam", "clay"], ["loam"]), (["sand"], ["clay"], ["sand", "clay"]), (["sand"], [], ["sand"])],
)
def test_so_do_overlapping_textures(one, other, both):
    soils = features(FIELD, FIELD, facts={texture: Choices.of([texture.bits(*one), texture.bits(*other)])})
    assert values(zone(site(FIELD, layers={Layer.SOILS: soils}), {}), texture) == [texture.bits(*both)]


def test_the_first_map_to_state_a_fact_wins():
    soils = features(FIELD, facts={bedrock_ft: Numbers.of([DEEP])})
    zones = zone(site(FIELD, layers=bedrock((WEST, THIN), (EAST, BLANK)) | {Layer.SOILS: soils}), DEPTH_CUTS)
    assert areas(zones, bedrock_ft) == about({THIN: WHOLE / 2, DEEP: WHOLE / 2})


@pytest.mark.parametrize(
    ("cuts", "expected"),
    [
        ({slope_pct: [6]}, [Range(2, 4)]),
        ({slope_pct: [4]}, [Range.exactly(2), Range.exactly(4)]),
        ({slope_pct: [2]}, [Range.exactly(2), Range.exactly(4)]),
        ({}, [BLANK]),
    ],
)
def test_ground_that_no_rule_tells_apart_is_one_zone(cuts, expected):
    soils = features(WEST, EAST, facts={slope_pct: Numbers.of([Range.exactly(2), Range.exactly(4)])})
    zones = zone(site(FIELD, layers={Layer.SOILS: soils}), cuts)
    assert values(zones, slope_pct) == expected
    assert {shape.geom_type for shape in zones.shapes} == {"Polygon"}


@pytest.mark.parametrize(("gap", "expected"), [(1e-9, [DEEP]), (0.002, [DEEP]), (0.1, [BLANK, DEEP])])
def test_a_hairline_gap_between_polygons_is_not_unmapped_ground(gap, expected):
    farm = site(FIELD, layers=bedrock((WEST, DEEP), (box(gap, -500, 500, 500), DEEP)))
    assert values(zone(farm, DEPTH_CUTS), bedrock_ft) == expected


def test_a_speck_never_leaves_a_setback():
    well = Point(np.array([400, 400]) + (100 * FOOT - 0.05) / math.sqrt(2))
    zones = zone(site(FIELD, layers={Layer.CONDUITS: features(well)}), {conduit_ft: [100]})
    assert values(zones, conduit_ft) == [Range.under(100), Range.over(100)]
    assert zones.acres[0] * ACRE < 0.05


def assert_tiled(farm, zones):
    assert shapely.is_valid(zones.shapes).all()
    assert shapely.area(zones.shapes) == pytest.approx(zones.acres * ACRE, abs=1e-4)
    for row, field in enumerate(farm.fields.shapes):
        own = zones.shapes[zones.field == row]
        assert shapely.area(own).sum() == pytest.approx(field.area, abs=0.01)
        assert (shapely.union_all(own) ^ field).area < 0.01


@pytest.mark.parametrize("name", FEATURES)
def test_awkward_fields_are_tiled_and_keep_their_distance(name):
    wetland = features(FEATURES[name])
    layers = bedrock((POLYGONS["star"], THIN), (POLYGONS["ring"], DEEP)) | {Layer.WETLANDS: wetland}
    farm = site(*POLYGONS.values(), layers=layers)
    zones = zone(farm, DEPTH_CUTS | {wetland_ft: [0, 25, 300]})
    assert_tiled(farm, zones)
    feet = shapely.distance(zones.shapes, wetland.shapes[0]) / FOOT
    assert (feet >= zones.facts[wetland_ft].low.round()).all()
    assert (feet <= zones.facts[wetland_ft].high * 1.004 + 1e-6).all()
    described = list(zip(zones.field, values(zones, wetland_ft), values(zones, bedrock_ft), strict=True))
    assert len(set(described)) == len(described)


def test_a_topology_error_is_mended_by_snapping(monkeypatch):
    union_all = shapely.union_all

    def fails_unless_snapped(shapes, grid_size=None, axis=None):
        if grid_size is None:
            raise GEOSException("TopologyException")
        return union_all(shapes, grid_size=grid_size, axis=axis)

    farm = site(FIELD, POLYGONS["star"], layers=bedrock((WEST, THIN), (EAST, DEEP)))
    with monkeypatch.context() as patch:
        patch.setattr(shapely, "union_all", fails_unless_snapped)
        zones = zone(farm, DEPTH_CUTS)
    assert_tiled(farm, zones)
    assert values(zones, bedrock_ft) == [THIN, DEEP, THIN, DEEP]


@pytest.fixture(scope="module")
def large_farm():
    random = np.random.default_rng(1)
    fields = [box(x, y, x + 300, y + 200) for x, y in random.uniform(-3_000, 3_000, (150, 2))]
    return site(*fields, layers={Layer.CONDUITS: features(*shapely.points(random.uniform(-3_000, 3_000, (200, 2))))})


def test_a_large_farm_comes_out_in_order_and_the_same_each_time(large_farm):
    done = []
    zones = zone_as_if_complete(large_farm, {conduit_ft: [300]}, None, done.append)
    again = zone(large_farm, {conduit_ft: [300]})
    assert sum(done) == 150
    assert (np.diff(zones.field) >= 0).all()
    assert shapely.equals_identical(zones.shapes, again.shapes).all()
    assert_tiled(large_farm, zones)


@pytest.mark.parametrize("chosen", [[140, 7], []])
def test_some_fields_are_zoned_as_they_are_among_all(large_farm, chosen):
    every = zone(large_farm, {conduit_ft: [300]})
    some = zone(large_farm, {conduit_ft: [300]}, fields=np.array(chosen, np.int64))
    kept = np.isin(every.field, chosen)
    assert some.field.tolist() == every.field[kept].tolist()
    assert some.acres == pytest.approx(every.acres[kept])


def test_each_zone_knows_its_county():
    assert values(zone(site(FIELD), {}), county) == ["Kewaunee"]
