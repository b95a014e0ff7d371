import numpy as np
import pytest
import rasterio
from files.helpers import refusal
from files.maps.made_up import EAST, LATITUDE, LONGITUDE, NORTH, geotiff, layer, said, square, zipped
from rasterio.transform import Affine

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.files.maps import raster_files
from spreadable.files.maps.layer_reader import read_layer
from spreadable.files.maps.layer_writer import write_raster
from spreadable.land.site import Layer


def test_gaps_are_unknown_and_survive_writing(tmp_path):
    path = geotiff(tmp_path / "a.tif", [[0, 4.5, -9999.990234375], [-1, np.nan, 99]], nodata=99, unit="ft")
    write_raster(tmp_path / "b.tif", read_layer(Layer.BEDROCK, path).raster, "ft")
    raster = read_layer(Layer.BEDROCK, tmp_path / "b.tif").raster
    np.testing.assert_array_equal(raster.values, [[0, 4.5, np.nan], [np.nan] * 3])
    assert (raster.west, raster.north, raster.cell) == (EAST, NORTH, 10)


def test_only_the_window_near_the_fields_is_read(tmp_path):
    path = geotiff(tmp_path / "a.tif", np.arange(400).reshape(20, 20), unit="ft")
    read = read_layer(Layer.BEDROCK, path, near=square(55, -75, 10))
    assert (read.raster.values.shape, read.raster.values[0, 0], read.clipped) == ((4, 4), 104, True)
    assert (read.raster.west, read.raster.north) == (EAST + 40, NORTH - 50)
    far = read_layer(Layer.BEDROCK, path, near=square(5_000))
    assert far.raster is None
    assert "no value near the fields" in said(far)


def test_depths_are_never_blended(tmp_path):
    path = geotiff(tmp_path / "a_ft.tif", [[1, 30] * 5] * 10, cell=0.001, crs="EPSG:4326", corner=(LONGITUDE, LATITUDE))
    raster = read_layer(Layer.BEDROCK, path).raster
    assert set(raster.values[~np.isnan(raster.values)]) == {1, 30}
    assert raster.cell == pytest.approx(79.4, abs=0.2)  # A thousandth of a degree of longitude here.


@pytest.mark.parametrize(
    ("options", "warns"), [({}, True), ({"unit": "ft"}, False), ({"crs": "EPSG:3071+6360"}, False)]
)
def test_heights_in_feet_become_metres(tmp_path, options, warns):
    read = read_layer(Layer.ELEVATION, geotiff(tmp_path / "a.tif", np.full((4, 4), 1_000), **options))
    np.testing.assert_allclose(read.raster.values, 304.8, rtol=1e-5)
    assert ("read as feet" in said(read)) == warns


def test_fine_elevation_is_coarsened_and_keeps_its_slope(tmp_path):
    heights = np.tile(200 + 0.1 * np.arange(60), (60, 1))
    heights[:6] = -9999
    raster = read_layer(Layer.ELEVATION, geotiff(tmp_path / "a.tif", heights, cell=1)).raster
    assert (raster.cell, raster.values.shape) == (3, (20, 20))
    assert np.isnan(raster.values[:2]).all()
    np.testing.assert_allclose(np.diff(raster.values[2:]), 0.3, atol=1e-3)


def test_rasters_that_cannot_be_used_are_refused(tmp_path, monkeypatch):
    path = geotiff(tmp_path / "a.tif", np.ones((4, 4)), unit="ft")
    with pytest.raises(InputError, match="must be shapes"):
        read_layer(Layer.WELLS, path)
    with pytest.raises(InputError, match="below any ground"):
        read_layer(Layer.ELEVATION, path)
    assert refusal(read_layer, Layer.BEDROCK, geotiff(tmp_path / "b.tif", np.ones((4, 4)), crs=None)).actions == (
        GiveOption("crs"),
    )
    with pytest.raises(InputError, match="outside Wisconsin"):
        read_layer(Layer.BEDROCK, path, crs="EPSG:26916")
    monkeypatch.setattr(raster_files, "MOST_CELLS", 10)
    with pytest.raises(InputError, match="Import the fields first"):
        read_layer(Layer.BEDROCK, path)


@pytest.mark.parametrize(
    ("cells", "expected"), [([4, 255], [4, np.nan]), ([4, 999], [4, np.nan]), ([250, 255], [250, 255])]
)
def test_a_code_for_a_gap_is_no_deep_soil(tmp_path, cells, expected):
    read = read_layer(Layer.BEDROCK, geotiff(tmp_path / "a_ft.tif", [cells]))
    np.testing.assert_array_equal(read.raster.values, [expected])


def test_a_scale_beside_a_zipped_raster_is_kept(tmp_path):
    scale = '<PAMDataset><PAMRasterBand band="1"><Scale>0.1</Scale></PAMRasterBand></PAMDataset>'
    members = {"A_FT.TIF": geotiff(tmp_path / "a.tif", [[40]]).read_bytes(), "A_FT.TIF.aux.xml": scale}
    assert read_layer(Layer.BEDROCK, zipped(tmp_path / "a.zip", members)).raster.values.tolist() == [[4]]


@pytest.mark.parametrize("fault", ["two bands", "classes", "colours", "scale of 0.1", "shaded"])
def test_cells_that_may_be_no_depths_or_heights_are_refused(tmp_path, fault):
    bands, path = 1 + (fault == "two bands"), tmp_path / "a_ft.tif"
    with rasterio.open(path, "w", "GTiff", 1, 1, bands, "EPSG:3071", Affine(9, 0, EAST, 0, -9, NORTH), "uint8") as file:
        file.write(np.full((bands, 1, 1), 200, np.uint8))
        if fault == "colours":
            file.write_colormap(1, {200: (255, 0, 0, 255)})
        file.update_tags(1, scale_factor=0.1 if "scale" in fault else 1)
    if fault == "classes":
        layer(tmp_path / "b.shp", [square()], depth=["0-2"]).with_suffix(".dbf").rename(f"{path}.vat.dbf")
    with pytest.raises(InputError, match=fault):
        read_layer(Layer.ELEVATION if fault == "shaded" else Layer.BEDROCK, path)
