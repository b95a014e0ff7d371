"""USDA's crop boundaries and the state's depth map, taken as they are published. The files are made up."""

import json

import numpy as np
import polars as pl
import pytest
import shapely
from farm.places import EAST, NORTH, square
from published_files import CODES, PLACE, boundaries, crop_boundaries_zip, depth_map_zip

from spreadable.errors import InputError
from spreadable.facts.soil import silurian
from spreadable.files.maps.layer_writer import write_features


def test_chosen_boundaries_become_fields_with_their_crops_in_one_change(empty, tmp_path, run):
    asking = ("boundaries", empty.path, crop_boundaries_zip(tmp_path), "--near", PLACE)
    listed = json.loads(run(*asking, "--format", "json").out)["boundaries"]
    assert [(each["number"], each["acres"]) for each in listed] == [(1, 39.5), (2, 39.5), (3, 39.5)]
    assert listed[1]["crops"] == {"2023": "alfalfa", "2024": "soybean"}
    empty.set_row("crops", {"field": "East", "crop_year": 2023, "crop": "red clover"})

    assert run(*asking, "--take", "1=Home", "--take", "2=Home", "--take", "3=East").code == 0
    home, _ = empty.snapshot.site.fields.shapes
    assert (empty.fields, home.geom_type, home.area) == (["Home", "East"], "Polygon", pytest.approx(320_000, abs=50))
    assert set(empty.table("crops").select("field", "crop_year", "crop").rows()) == {
        ("Home", 2023, "alfalfa"),
        ("Home", 2024, None),
        ("East", 2023, "red clover"),
        ("East", 2024, None),
    }
    assert "no boundary that is not already a field" in run(*asking).words
    empty.undo()
    assert (empty.fields, empty.table("crops").height) == ([], 1)


@pytest.mark.parametrize("has_boxes", [True, False])
def test_geoparquet_gives_its_one_year(empty, tmp_path, has_boxes):
    shapes, edges = boundaries(4326), ("xmin", "ymin", "xmax", "ymax")
    covering = {"covering": {"bbox": {edge: ["bbox", edge] for edge in edges}}} if has_boxes else {}
    about = {"primary_column": "geometry", "columns": {"geometry": {"encoding": "WKB", **covering}}}
    columns = {
        "geometry": shapely.to_wkb(shapes).tolist(),
        "bbox": [dict(zip(edges, box, strict=True)) for box in shapely.bounds(shapes).tolist()],
        "crop:code": list(map(str, CODES["CDL2023"])),
        "determination_datetime": "2023-01-01T00:00:00Z",
    }
    pl.DataFrame(columns).write_parquet(tmp_path / "usda.parquet", metadata={"geo": json.dumps(about)})
    found = empty.crop_boundaries(tmp_path / "usda.parquet", PLACE).boundaries
    assert [each.crops for each in found.values()] == [{2023: "alfalfa"}, {2023: "alfalfa"}, {2023: None}]


def test_a_clipped_file_serves_and_bad_choices_store_nothing(farm, tmp_path):
    write_features(tmp_path / "part.geojson", "part", boundaries(3071), CODES)
    offered = farm.crop_boundaries(tmp_path / "part.geojson", PLACE)
    assert list(offered.boundaries) == [2, 3]
    for names, said in (({2: "home"}, "already has"), ({2: "A", 3: " "}, "needs a name"), ({1: "A"}, "No boundary on")):
        with pytest.raises(InputError, match=said):
            farm.take_boundaries(offered, names)
    assert farm.fields == ["Home"]
    write_features(tmp_path / "own.gpkg", "own", [square(0)], {"name": ["A"]})
    with pytest.raises(InputError, match="not USDA's crop boundaries"):
        farm.crop_boundaries(tmp_path / "own.gpkg", PLACE)


@pytest.mark.parametrize("per_foot", [1, 0.3048])
def test_the_depth_map_is_told_from_other_rasters_and_its_unit_from_its_contours(farm, tmp_path, per_foot):
    farm.import_("bedrock", depth_map_zip(tmp_path, per_foot))
    (raster,) = farm.snapshot.site.rasters["bedrock"]
    assert (raster.west, raster.north, raster.cell) == (EAST - 400, NORTH + 800, 10)
    assert raster.values[60, 40:80] == pytest.approx(np.arange(40) + 0.5, abs=1e-4)
    assert np.isnan(raster.values).all(axis=1).nonzero()[0].tolist() == [40]
    assert raster.facts[silurian].at(0) == silurian.bits("yes")


def test_a_depth_map_that_its_contours_do_not_bear_out_is_not_guessed_at(farm, tmp_path):
    file = depth_map_zip(tmp_path, per_foot=12)
    with pytest.raises(InputError, match="Say which holds the bedrock"):
        farm.import_("bedrock", file)
    with pytest.raises(InputError, match="have no unit"):
        farm.import_("bedrock", file, layer="surface")
    farm.import_("bedrock", file, layer="surface", unit="in")
    assert farm.snapshot.site.rasters["bedrock"][0].values[60, 44] == pytest.approx(4.5)
