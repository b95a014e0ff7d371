"""Roads, sections, entrances and the photo are kept like any layer, and no verdict reads them."""

import io
import math

import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image
from pyproj import Transformer
from rasterio.transform import Affine

from spreadable import Farm, InputError
from spreadable.api.screens.base_maps import photo_tile
from spreadable.files.maps.layer_writer import write_features
from spreadable.files.maps.photo_files import MOST_PIECES, squares
from spreadable.land.site import Layer

X, Y = 710_400, 455_600
RED, BLUE = (200, 30, 30), (30, 30, 200)


@pytest.fixture
def mapped(tmp_path):
    farm = Farm.create(tmp_path / "farm.gpkg")
    farm.draw("fields", shapely.box(X, Y, X + 200, Y + 200), name="Home")
    return farm


def photo_file(path):
    """Write a photo of the field: red to the west of its middle, and blue to the east."""
    colours = np.empty((3, 100, 100), np.uint8)
    colours[:, :, :50], colours[:, :, 50:] = np.reshape(RED, (3, 1, 1)), np.reshape(BLUE, (3, 1, 1))
    grid = {"crs": "EPSG:3071", "transform": Affine(2, 0, X, 0, -2, Y + 200), "width": 100, "height": 100}
    with rasterio.open(path, "w", driver="GTiff", count=3, dtype="uint8", **grid) as out:
        out.write(colours)
    return path


def colours_across(farm):
    """Return the colour on the field's west half, on its east half, and the opacity beyond it."""
    picture = farm.snapshot.backdrop.photo().picture((X, Y + 200), (X + 400, Y + 200), (X, Y), (40, 20))
    return picture.getpixel((8, 10))[:3], picture.getpixel((12, 10))[:3], picture.getpixel((30, 10))[3]


def test_roads_come_and_go_without_touching_what_is_judged_or_missing(mapped, tmp_path):
    site, missing = mapped.snapshot.site, list(mapped.snapshot.missing)
    road = shapely.LineString([(X, Y - 10), (X + 500, Y - 10)])
    write_features(tmp_path / "r.gpkg", "r", [road], {"ROAD_NAME": ["Mill Road"]})
    mapped.import_("roads", tmp_path / "r.gpkg")
    mapped.draw("entrances", shapely.Point(X, Y), name="Gate")
    assert mapped.snapshot.site is site
    assert list(mapped.snapshot.missing) == missing
    assert not [each for each in missing if "roads" in each.message or "photo" in each.message]
    assert mapped.snapshot.backdrop.features(Layer.ROADS).names == ["Mill Road"]
    mapped.export("entrances", tmp_path / "e.csv")
    assert "Gate" in (tmp_path / "e.csv").read_text()
    mapped.undo()
    mapped.undo()
    assert not len(mapped.snapshot.backdrop.features(Layer.ROADS))


def test_a_photo_keeps_its_place_through_export_import_and_undo(mapped, tmp_path):
    mapped.import_("photo", photo_file(tmp_path / "p.tif"))
    west, east, beyond = colours_across(mapped)
    assert (west, east, beyond) == (pytest.approx(RED, abs=12), pytest.approx(BLUE, abs=12), 0)
    assert mapped.show().to_dict()["layers"]["photo"]["rasters"] == 1
    mapped.export("photo", tmp_path / "out.tif")
    mapped.remove("photo", all=True)
    assert not mapped.snapshot.backdrop.photo()
    mapped.undo()
    assert colours_across(mapped) == (west, east, 0)
    mapped.import_("photo", tmp_path / "out.tif", replace=True)
    assert colours_across(mapped)[:2] == (pytest.approx(RED, abs=20), pytest.approx(BLUE, abs=20))


def test_a_web_tile_shows_the_photo_where_it_lies(mapped, tmp_path):
    mapped.import_("photo", photo_file(tmp_path / "p.tif"))
    for east, colour in ((X + 92, RED), (X + 108, BLUE)):
        longitude, latitude = Transformer.from_crs(3071, 4326, always_xy=True).transform(east, Y + 30)
        x = (longitude + 180) / 360 * 2**16
        y = (1 - math.asinh(math.tan(math.radians(latitude))) / math.pi) / 2 * 2**16
        tile = Image.open(io.BytesIO(photo_tile(mapped, 16, int(x), int(y))))
        assert tile.getpixel((int(x % 1 * 256), int(y % 1 * 256)))[:3] == pytest.approx(colour, abs=25)
    assert photo_tile(mapped, 16, int(x) + 9, int(y)) is None


def test_far_apart_fields_keep_a_fine_photo_and_much_ground_a_coarse_one():
    apart = shapely.union_all([shapely.box(x, Y, x + 400, Y + 400) for x in (X, X - 50_000)])
    assert {each.cell for each in squares(apart)} == {1}
    assert len(squares(apart)) <= 8
    assert len(squares(shapely.box(X - 50_000, Y - 50_000, X, Y))) <= MOST_PIECES


def test_shapes_are_no_photo(mapped, tmp_path):
    write_features(tmp_path / "r.gpkg", "r", [shapely.Point(X, Y)], {})
    with pytest.raises(InputError, match="as a GeoTIFF"):
        mapped.import_("photo", tmp_path / "r.gpkg")
