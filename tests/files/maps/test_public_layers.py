"""Real files, unedited. The expected figures are those in the notes on their sources."""

import numpy as np
import pytest
import shapely
from files.maps.made_up import said

from spreadable.errors import InputError
from spreadable.files.maps.layer_reader import read_layer
from spreadable.land.site import Layer


def test_usgs_depth_to_bedrock(shared):
    depths = read_layer(Layer.BEDROCK, shared / "data/bedrock/ne_wi_bedrock_depth_ft.tif").raster.values
    counts, _ = np.histogram(depths[~np.isnan(depths)], [0, 2, 3, 5, 20, 1_000])
    assert counts.tolist() == [6_743, 1_581, 3_061, 28_162, 219_652]


def test_the_height_of_the_rock_is_not_taken_for_its_depth(shared):
    with pytest.raises(InputError, match="heights above sea level"):
        read_layer(Layer.BEDROCK, shared / "data/bedrock/ne_wi_bedrock_top_ft.tif")


def test_plainfield(shared):
    folder = shared / "data/plainfield"
    dem = read_layer(Layer.ELEVATION, folder / "dem10m.tif")
    assert (dem.raster.values.shape, dem.raster.cell, dem.warnings) == ((679, 929), 10, [])
    assert 329 < np.nanmin(dem.raster.values) < np.nanmax(dem.raster.values) < 376
    wells = read_layer(Layer.WELLS, folder / "wells.shp", near=dem.extent.buffer(100)).features
    assert (len(wells), dict(wells.facts.columns)) == (71, {})
    lakes = read_layer(Layer.LAKES, folder / "lakes.shp")
    assert len(lakes.features) == 18
    assert "nan" not in lakes.features.names
    assert shapely.is_valid(lakes.features.shapes).all()
    assert "repaired" in said(lakes)


def test_sugar_creek(shared):
    read = read_layer(Layer.STREAMS, shared / "data/hydrography/sugar_creek_24k.geojson")
    assert (len(read.features), read.problems, read.warnings) == (15, [], [])
    assert "Sugar Creek" in read.features.names


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        (Layer.FIELDS, "fields/osm_iowa_fields.geojson"),
        (Layer.FIELDS, "fields/osm_kansas_fields.geojson"),
        (Layer.SOILS, "soils/ssurgo_kansas_clipped.geojson"),
        (Layer.WETLANDS, "wetlands/nwi_dc_sample.gpkg"),
    ],
)
def test_other_states_are_refused(shared, kind, file):
    with pytest.raises(InputError, match="outside Wisconsin"):
        read_layer(kind, shared / "data" / file)
