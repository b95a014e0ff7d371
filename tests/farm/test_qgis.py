"""QGIS reads and edits a GeoPackage through GDAL, as pyogrio does."""

import struct
from contextlib import nullcontext

import numpy as np
import pyogrio
import pytest
import shapely
from farm.places import EAST, NORTH, point, sql, square
from made_up_farms import add_layer

from spreadable import InputError
from spreadable.facts.soil import bedrock_ft
from spreadable.land.site import Layer
from spreadable.logic.ranges import Range
from spreadable.store.loading import load


def save(farm, layer, shape, *, crs="EPSG:3071", append=True, **cells):
    columns = [np.array([cell], object) for cell in cells.values()]
    geometry = shapely.to_wkb([shape])
    options = {"layer": layer, "driver": "GPKG", "geometry_type": "Unknown", "crs": crs, "append": append}
    pyogrio.raw.write(farm.path, geometry, columns, list(cells), **options)


def test_gdal_reads_the_layers(farm, shapes):
    farm.import_("bedrock", shapes("rock.geojson", {"Thin": square(0)}, bedrock_ft="2-5"))
    meta, _, geometry, columns = pyogrio.raw.read(farm.path, layer="bedrock")
    assert meta["crs"] == "EPSG:3071"
    assert shapely.from_wkb(geometry[0]).equals(square(0))
    assert dict(zip(meta["fields"], columns, strict=True))["bedrock_ft"].tolist() == [">2 to <5"]
    for layer, _ in pyogrio.list_layers(farm.path):
        pyogrio.raw.read(farm.path, layer=layer)


def test_a_spatial_index_is_kept_up(farm, shapes):
    save(farm, "wells", point(10), append=False, name="Drawn")
    farm.import_("wells", shapes("wells.geojson", {"Barn": point(200, 100)}))
    assert sql(farm.path, "SELECT minx, maxy FROM rtree_wells_geom WHERE id = 2") == [(EAST + 200, NORTH + 100)]
    assert load(farm.path).snapshot.site.features[Layer.WELLS].names == ["Drawn", "Barn"]


@pytest.mark.parametrize("edit", ["DELETE FROM wells", "UPDATE wells SET geom = x'00'", "DROP TABLE wells"])
def test_losing_a_well_voids_the_confirmation(farm, shapes, edit):
    file = shapes("wells.geojson", {"Barn": point(10)})
    farm.import_("wells", file)
    farm.confirm("wells")
    sql(farm.path, edit)
    assert not load(farm.path).snapshot.site.complete[Layer.WELLS].any()
    farm.import_("wells", file)
    assert load(farm.path).snapshot.site.features[Layer.WELLS].names == ["Barn"]


def test_a_field_drawn_as_a_bow_tie_is_repaired(farm):
    save(farm, "fields", shapely.Polygon([point(0), point(100, 100), point(100), point(0, 100)]), name="Bow")
    assert load(farm.path).snapshot.site.fields.shapes[1].area == pytest.approx(5_000)


def test_the_parts_of_a_field_are_joined_and_what_they_dispute_is_unknown(empty):
    sql(empty.path, "ALTER TABLE fields ADD COLUMN bedrock_ft TEXT")
    save(empty, "fields", square(0), name="Home", bedrock_ft="1")
    save(empty, "fields", square(400), name="Home", bedrock_ft="30")
    fields = load(empty.path).snapshot.site.fields
    assert [shape.area for shape in fields.shapes] == [320_000]
    assert fields.facts.given(bedrock_ft).at(0) == Range()


def test_a_layer_in_other_coordinates_is_refused(farm):
    save(farm, "wells", shapely.Point(-87.6, 44.5), crs="EPSG:4326", append=False, name="Barn")
    with pytest.raises(InputError, match="EPSG:3071"):
        load(farm.path)


def edit(farm, statement, *shapes):
    """Run SQL, with shapes as GDAL writes them: with their bounds."""
    bounds = (struct.pack("<i4d", 3071, *np.array(each.bounds)[[0, 2, 1, 3]]) for each in shapes)
    sql(farm.path, statement, *(b"GP\0\3" + head + each.wkb for head, each in zip(bounds, shapes, strict=True)))


def probes(farm):
    held = farm.snapshot.site.features[Layer.BEDROCK]
    return sorted((each.x - EAST, held.facts.given(bedrock_ft).at(row).low) for row, each in enumerate(held.shapes))


@pytest.fixture
def bring(farm):
    """Imports probes with no names, 10 and 90 m east of the corner."""

    def imported(first=30, second=30, rock="yes"):
        facts = ({"bedrock_ft": each, "silurian": rock} for each in (first, second))
        return add_layer(farm, "bedrock", *zip((point(10), point(90)), facts, strict=True))

    imported()
    return imported


@pytest.mark.parametrize("also", ["", "set before", "set after", "import"])
@pytest.mark.parametrize("east", [10, 200])
def test_an_edit_in_a_gis_stands_until_the_file_changes_that_cell(farm, bring, east, also):
    if also in ("set before", "import"):
        farm.set_row("bedrock", {"maquoketa": "no"}, row=1)
    if also == "import":
        bring()
    edit(farm, "UPDATE bedrock SET bedrock_ft = 1, geom = ? WHERE fid = 1", point(east))
    if also == "set after":
        farm.set_row("bedrock", {"maquoketa": "no"}, row=1)
    for changes in ({}, {}, {"second": 20}, {"second": 20, "rock": "no"}):
        assert not bring(**changes).warnings
        assert probes(farm) == sorted([(east, 1), (90, changes.get("second", 30))])


def test_a_cell_that_both_changed_is_the_files_and_with_others_it_is_refused(farm, bring):
    edit(farm, "UPDATE bedrock SET bedrock_ft = 1 WHERE fid = 1")
    assert "replace those that you gave" in bring(first=3).warnings[0].message
    assert not bring(first=4, rock="no").warnings
    assert probes(farm) == [(10, 4), (90, 30)]
    edit(farm, "UPDATE bedrock SET bedrock_ft = 1, silurian = 'yes'")
    with pytest.raises(InputError, match="both in a GIS and in bedrock"):
        bring(first=5, rock="no")
    assert probes(farm) == [(10, 1), (90, 1)]


def test_a_shape_that_was_only_saved_again_follows_its_file(farm, bring):
    edit(farm, "UPDATE bedrock SET geom = ? WHERE fid = 1", point(10))
    assert not add_layer(farm, "bedrock", (point(20), {"bedrock_ft": 2})).warnings
    assert probes(farm) == [(20, 2)]


def test_a_copy_of_an_imported_feature_is_the_users(farm, bring):
    edit(farm, "INSERT INTO bedrock (geom, bedrock_ft, import_id) SELECT ?, 1, max(import_id) FROM bedrock", point(50))
    bring(), bring()
    assert probes(farm) == [(10, 30), (50, 1), (90, 30)]


@pytest.mark.parametrize("in_a_gis", [True, False])
def test_an_erased_probe_stays_out_until_the_file_changes_it(farm, bring, in_a_gis):
    edit(farm, "DELETE FROM bedrock WHERE fid = 1") if in_a_gis else farm.erase("bedrock", id=1)
    for second in (30, 20):
        assert "Left out, as you had removed" in bring(second=second).warnings[0].message
        assert probes(farm) == [(90, second)]
    bring(first=1)
    assert probes(farm) == [(10, 1), (90, 30)]
    assert not bring().warnings
    farm.erase("bedrock", id=int(farm.table("bedrock")["row"][0]))
    farm.remove("bedrock", file="bedrock.geojson")
    bring(), bring()
    assert probes(farm) == [(10, 30), (90, 30)]


def test_an_erased_well_comes_back_and_is_named(farm, shapes):
    farm.import_("wells", file := shapes("wells.geojson", {"Barn": point(10), "House": point(90)}))
    farm.remove("wells", names="Barn")
    assert 'brings back what you had removed: "Barn"' in farm.import_("wells", file).warnings[0].message
    assert farm.table("wells")["name"].to_list() == ["Barn", "House"]


@pytest.mark.parametrize("change", ["bedrock_ft = 1", "geom = ?", "name = 'A'"])
def test_an_edit_that_is_older_than_the_journal_is_not_undone_by_the_same_file(farm, bring, change):
    edit(farm, f"UPDATE bedrock SET {change} WHERE fid = 1", *[point(50)] * ("?" in change))
    edit(farm, "DELETE FROM spreadable_changes")
    with nullcontext() if "name" in change else pytest.raises(InputError, match=r"row 1 .* differs from bedrock"):
        bring()
