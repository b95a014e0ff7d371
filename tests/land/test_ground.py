import math

import numpy as np
import pytest
import rasterio
import shapely
from land.grids import box, features, grid, point, said

from spreadable.facts.soil import bedrock_ft, bedrock_source, depth_class, silurian, texture, water_table_in
from spreadable.land.coverages import ground
from spreadable.land.site import Layer, Raster, Site
from spreadable.logic.ranges import Range

CUTS = {bedrock_ft: [2, 3, 5, 20]}
FIELD = box(0, 0, 200, 200)
NAN = math.nan


def mapped(field=FIELD, rasters=(), cuts=CUTS, **layers):
    site = Site(features([field]), {Layer(name): each for name, each in layers.items()}, {Layer.BEDROCK: rasters})
    return ground(site, cuts, np.array([0]))


def test_an_empty_map_says_nothing():
    assert mapped() == []


def test_a_raster_is_classed_with_true_ranges_and_a_value_on_a_cut_stands_alone():
    (depths,) = mapped(box(0, 0, 30, 20), [grid([[1, 1.5, 2], [NAN, 4, 4.5]])])
    assert [depths.facts[bedrock_ft].at(row) for row in range(3)] == [Range(1, 1.5), Range(2, 2), Range(4, 4.5)]
    assert shapely.equals(depths.shapes, [box(0, 10, 20, 20), box(20, 10, 30, 20), box(10, 0, 30, 10)]).all()
    assert said([depths], bedrock_source, 5, 15) == ["map"]
    assert said([depths], silurian, 5, 15) == []


def test_a_cell_counts_if_the_field_takes_any_of_it_but_not_if_they_only_touch():
    raster = grid([[6, 7, 8, 1]])
    assert said(mapped(box(10, 0, 30, 10), [raster]), bedrock_ft, 15, 5) == [Range(7, 8)]
    assert said(mapped(box(9.9, 0, 30, 10), [raster]), bedrock_ft, 15, 5) == [Range(6, 8)]


def test_a_rasters_own_facts_hold_for_its_cells():
    raster = grid([[4]], facts=features([FIELD], {silurian: ["yes"]}).facts)
    assert said(mapped(rasters=[raster]), silurian, 5, 5) == ["yes"]
    assert said(mapped(rasters=[raster]), silurian, 15, 5) == []


def test_no_depth_is_worked_out_when_no_rule_asks():
    assert mapped(rasters=[grid([[4]])], cuts={}) == []


@pytest.mark.parametrize("seed", range(20))
def test_classes_agree_with_cutting_out_each_cell(seed):
    random = np.random.default_rng(seed)
    values = random.choice([1, 1.5, 2, 4, 4.5, 9, 12, NAN], (8, 8))
    corners = [point(*each) for each in random.uniform(-15, 95, (5, 2))]
    field = shapely.MultiPoint(corners).convex_hull.difference(point(40, 40).buffer(12))
    cells = np.array([[box(x, y, x + 10, y + 10) for x in range(0, 80, 10)] for y in range(70, -10, -10)])
    areas = shapely.area(shapely.intersection(cells, field))

    (depths,) = mapped(field, [grid(values)])
    assert shapely.is_valid(depths.shapes).all()
    assert shapely.area(depths.shapes).sum() == pytest.approx(areas[~np.isnan(values)].sum())
    for row, shape in enumerate(depths.shapes):
        held, depth = shapely.area(shapely.intersection(cells, shape)) > 1e-6, depths.facts[bedrock_ft].at(row)
        assert depth == Range(values[held].min(), values[held].max())
        assert shape.area == pytest.approx(areas[(values >= depth.low) & (values <= depth.high)].sum())


def test_the_real_square_kilometre_has_its_five_classes(shared):
    with rasterio.open(shared / "data/bedrock/ne_wi_bedrock_depth_ft.tif") as file:
        raster = Raster(file.read(1, masked=True).filled(NAN), file.bounds.left, file.bounds.top, 100)
    (depths,) = mapped(shapely.box(703_522, 463_852, 704_522, 464_852), [raster])
    assert shapely.area(depths.shapes) / 100**2 == pytest.approx([16, 10, 10, 35, 29], abs=0.05)


def test_a_depth_class_is_spelled_out():
    classes = features([box(0, 0, 9, 9), box(9, 0, 20, 9)], {depth_class: ["2-5 ft", "not Silurian"]})
    coverages = mapped(bedrock=classes)
    facts = (bedrock_ft, silurian, bedrock_source)
    assert [said(coverages, fact, 5, 5) for fact in facts] == [[Range.inside(2, 5)], ["yes"], ["map"]]
    assert [said(coverages, fact, 15, 5) for fact in facts] == [[], ["no"], []]


def test_maps_that_disagree_are_both_heard():
    coverages = mapped(rasters=[grid([[30]])], bedrock=features([FIELD], {bedrock_ft: [1]}))
    assert said(coverages, bedrock_ft, 5, 5) == [Range(1, 1), Range(30, 30)]


def test_a_probe_overrides_the_map_for_75_ft():
    coverages = mapped(bedrock=features([FIELD, point(100, 100), point(30, 30)], {bedrock_ft: [1, 8, None]}))
    assert said(coverages, bedrock_ft, 122, 100) == [Range(8, 8)]
    assert said(coverages, bedrock_source, 122, 100) == ["infield"]
    assert said(coverages, bedrock_ft, 123, 100) == said(coverages, bedrock_ft, 30, 30) == [Range(1, 1)]


def test_the_shallower_probe_keeps_the_ground_that_two_share():
    coverages = mapped(bedrock=features([point(100, 100), point(130, 100), point(130, 100)], {bedrock_ft: [8, 1, 6]}))
    assert said(coverages, bedrock_ft, 105, 100) == [Range(8, 8)]
    assert said(coverages, bedrock_ft, 110, 100) == said(coverages, bedrock_ft, 130, 100) == [Range(1, 1)]


def test_probes_on_a_100_ft_grid_leave_no_gap():
    corners = [point(x, y) for x in (50, 80.48) for y in (50, 80.48)]
    assert said(mapped(bedrock=features(corners, {bedrock_ft: [4] * 4})), bedrock_ft, 65.24, 65.24) == [Range(4, 4)]


def test_a_probe_far_from_the_fields_says_nothing():
    assert mapped(bedrock=features([point(900, 900)], {bedrock_ft: [4]})) == []


def test_soils_come_last_and_their_water_table_may_lie_deeper():
    soils = features([FIELD], {bedrock_ft: [3], texture: ["loam"], water_table_in: [12]})
    coverages = mapped(rasters=[grid([[30]])], soils=soils)
    assert [said(coverages, bedrock_ft, x, 5) for x in (5, 15)] == [[Range(30, 30)], [Range(3, 3)]]
    assert said(coverages, water_table_in, 5, 5) == [Range(12, math.inf)]
    assert coverages[-1].shapes is soils.shapes
