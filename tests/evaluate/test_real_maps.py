"""Made-up fields on real public layers, imported unedited."""

import json

import geopandas
import pytest
import shapely

import spreadable
from spreadable.facts.soil import slope_pct

HECTARE = 10_000 / 4_046.8564224


def farm_with(tmp_path, **fields):
    listed = [
        {"type": "Feature", "geometry": shape.__geo_interface__, "properties": {"field": name}}
        for name, shape in fields.items()
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:3071"}}
    (tmp_path / "fields.geojson").write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": listed}))
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg")
    farm.import_("fields", tmp_path / "fields.geojson")
    return farm


def test_a_square_kilometre_gets_its_depth_classes_from_the_usgs_raster(tmp_path, shared, harmless):
    """Its hundred cells are 16 under 2 ft, 10 to 3 ft, 10 to 5 ft, 35 to 20 ft and 29 deeper."""
    farm = farm_with(tmp_path, Square=shapely.box(703_522, 463_852, 704_522, 464_852))
    farm.import_("bedrock", shared / "data/bedrock/ne_wi_bedrock_depth_ft.tif")
    del harmless["bedrock_ft"]
    log = [
        {"date": f"{2020 + year}-10-14", "rate_gal_ac": rate, "depth_in": depth}
        for year, (rate, depth) in enumerate([(5_000, 4), (5_000, 6), (20_000, 6), (28_000, 6)])
    ]
    report = spreadable.check(log, farm=farm.path, set=harmless | {"field": "Square"}, rules="nr151")
    assert [each.acres["prohibited"] / HECTARE for each in report.results] == pytest.approx([16, 26, 36, 71], abs=0.2)
    assert report.results[0].facts["county"].value == "Kewaunee"


def test_plainfield_gets_its_setbacks_and_slopes(tmp_path, shared):
    data = shared / "data/plainfield"
    wells, lakes = (
        geopandas.read_file(data / name).to_crs(3071).make_valid().union_all() for name in ("wells.shp", "lakes.shp")
    )
    well = min(wells.geoms, key=lakes.distance)
    ground = shapely.box(*well.buffer(500).bounds)
    farm = farm_with(tmp_path, Pivot=ground)
    farm.import_("wells", data / "wells.shp", set={"well_type": "irrigation"})
    farm.import_("lakes", data / "lakes.shp")
    farm.import_("elevation", data / "dem10m.tif")
    farm.confirm("wells", "lakes")

    found = farm.map(set={"cafo": "yes", "swqma_option": 5, "form": "solid", "method": "incorporated"}, rules="nr243")
    lost = {rule.cite: acres for rule, acres in found.jobs[0].results[0].broken.items()}
    near = (layer.intersection(ground.buffer(50)) for layer in (wells, lakes))
    within_100_ft = [each.buffer(30.48, quad_segs=64).intersection(ground).area * HECTARE / 10_000 for each in near]
    assert [lost["NR 243.14(2)(b)9"], lost["NR 243.14(4)(a)5"]] == pytest.approx(within_100_ft, rel=0.01)

    zones = farm.map(set={"silurian": "yes"}, rules="nr151").jobs[0].results.zones
    slopes = zones.facts.given(slope_pct)
    assert slopes.stated.all()
    assert 0 < zones.acres[slopes.low >= 6].sum() < zones.acres[slopes.high < 6].sum()
