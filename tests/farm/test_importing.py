import hashlib
import shutil
import sqlite3
from contextlib import closing

import pytest
from farm.places import point, square

from spreadable import InputError
from spreadable.actions import Remove, SetFarmFact
from spreadable.facts.soil import bedrock_ft, field, field_acres, texture
from spreadable.files.maps.layer_columns import SHORT_NAMES, attribute_kind, facts_of
from spreadable.files.tables.headers import Headers
from spreadable.land.site import Layer
from spreadable.logic.ranges import Range
from spreadable.store.loading import load


def wells(farm):
    found = load(farm.path).snapshot.site.features.get(Layer.WELLS)
    return list(found.names) if found else []


def test_an_import_records_its_origin(farm, shapes):
    file = shapes("maps/wells.geojson", {"Barn": point(10)})
    farm.import_("wells", file)
    (origin,) = load(farm.path).layers[Layer.WELLS].imports.values()
    assert (origin.path, origin.digest) == ("maps/wells.geojson", hashlib.sha256(file.read_bytes()).hexdigest())
    assert "3071" in origin.crs
    assert origin.near.equals(square(-762, -762, 400 + 2 * 762))


def test_a_file_imported_again_replaces_what_it_brought(farm, shapes):
    farm.import_("wells", shapes("others.geojson", {"Neighbour": point(30)}))
    farm.import_("wells", shapes("wells.geojson", {"Barn": point(10), "Old": point(20)}))
    receipt = farm.import_("wells", shapes("wells.geojson", {"Barn": point(15)}))
    assert wells(farm) == ["Neighbour", "Barn"]
    assert "This replaces the earlier import of wells.geojson and its 2 features." in receipt.notes


def test_so_do_the_same_bytes_under_another_name(farm, shapes, tmp_path):
    file = shapes("wells.geojson", {"Barn": point(10)})
    farm.import_("wells", file)
    farm.import_("wells", shutil.copy(file, tmp_path / "copy.geojson"))
    assert wells(farm) == ["Barn"]


def test_what_was_given_by_hand_stands_until_the_file_changes_that_cell(farm, shapes):
    def imported(**facts):
        receipt = farm.import_("wells", shapes("wells.geojson", {"A": point(10), "B": point(20)}, **facts))
        held = farm.snapshot.site.features[Layer.WELLS]
        return list(zip(held.names, farm.table("wells")["well_type"], held.shapes, strict=True)), receipt

    imported(well_type="irrigation")
    farm.set_row("wells", {"name": "A", "well_type": "private"})
    farm.redraw("wells", point(50), name="Barn", facts={"well_type": "irrigation"}, id=2)
    farm.confirm("wells")
    for _ in range(2):
        held, receipt = imported(well_type="irrigation")
        assert held == [("A", "private", point(10)), ("Barn", "irrigation", point(50))]
        assert receipt.warnings == receipt.next_steps == []
    held, receipt = imported(well_type="community")
    assert held == [("A", "community", point(10)), ("Barn", "community", point(50))]
    assert 'new facts for "A"' in receipt.warnings[0].message
    farm.undo()
    assert farm.table("wells")["well_type"].to_list() == ["private", "irrigation"]
    assert imported(well_type="community")[0] == held
    assert [kind for _, kind, _ in imported(well_type="irrigation")[0]] == ["irrigation"] * 2


def test_a_feature_that_was_changed_by_hand_follows_its_file_and_outlasts_it(farm, shapes):
    farm.import_("wells", shapes("wells.geojson", {"House": point(10), "Lost": None}))
    farm.set_row("wells", {"name": "House", "well_type": "community"})
    farm.redraw("wells", point(90), name="Lost", id=2)
    farm.import_("wells", shapes("wells.geojson", {"House": point(20), "Lost": None}))
    assert list(farm.snapshot.site.features[Layer.WELLS].shapes) == [point(20), point(90)]
    (warning,) = farm.import_("wells", shapes("wells.geojson", {"Other": point(30)})).warnings
    farm.import_("wells", shapes("next door.geojson", {"House": point(40)}))
    assert 'no longer has "House"' in warning.message
    assert farm.table("wells")["well_type"].to_list() == ["community", None, None, None]


def test_a_fact_that_was_typed_in_a_gis_stays_while_the_file_does_not_give_it(farm, shapes):
    farm.import_("wells", file := shapes("wells.geojson", {"House": point(10)}))
    with closing(sqlite3.connect(farm.path)) as db, db:
        db.execute("UPDATE wells SET well_type = 'community'")
    for _ in range(2):
        farm.import_("wells", file)
        assert farm.table("wells")["well_type"].to_list() == ["community"]


def test_a_table_says_which_facts_went_with_the_rows_that_it_replaced(farm, table):
    farm.import_("crops", file := table("crops.csv", [{"field": "Home", "crop_year": 2027, "crop": "corn grain"}]))
    farm.set_row("crops", {"field": "Home", "crop_year": 2027, "p_index": 9})
    facts, edits = farm.import_("crops", file).warnings
    assert "P Index" in facts.message
    assert 'by hand for "Home 2027"' in edits.message
    assert not farm.import_(
        "crops", table("crops.csv", [{"field": "Home", "crop_year": 2027, "crop": "oats"}])
    ).warnings


@pytest.mark.parametrize("layer", [Layer.FIELDS, Layer.WELLS, Layer.BEDROCK, Layer.SOILS])
def test_every_fact_has_a_column_name_that_a_shapefile_can_hold(layer):
    headers = Headers(attribute_kind(layer), {})
    for fact in set(facts_of(layer)) - {field_acres}:
        assert headers.read(SHORT_NAMES.get(fact.name, fact.name)[:10]).facts == (fact,)


def test_a_shapefile_that_was_exported_reads_back(farm, tmp_path):
    facts = {"drains_to_conduit": "yes", "drains_to_depression": "no", "a2809_gal_ac": 9_000, "community_well_ft": 900}
    farm.set_row("fields", {"field": "Home", **facts})
    farm.export("fields", tmp_path / "out.zip")
    other = type(farm).create(tmp_path / "other.gpkg")
    other.import_("fields", tmp_path / "out.zip")
    assert other.table("fields").to_dicts() == farm.table("fields").to_dicts()


def test_a_shape_with_no_name_reads_back_from_a_table(farm, shapes, tmp_path):
    farm.import_("conduits", shapes("sinkholes.geojson", {"": square(0, side=9), "Big": square(50, side=9)}))
    farm.export("conduits", tmp_path / "out.csv")
    farm.import_("conduits", tmp_path / "out.csv", replace=True)
    assert farm.table("conduits").height == 2


def test_namesakes_from_two_folders_are_both_kept(farm, shapes):
    farm.import_("wells", shapes("east/wells.geojson", {"East": point(10)}))
    (warning,) = farm.import_("wells", shapes("west/wells.geojson", {"West": point(20)})).warnings[-1:]
    assert wells(farm) == ["East", "West"]
    assert warning.actions == (Remove("wells", file="east/wells.geojson"),)
    with pytest.raises(InputError, match=r"east/wells\.geojson, west/wells\.geojson"):
        farm.remove("wells", file="wells.geojson")
    farm.remove("wells", file="east/wells.geojson")
    assert wells(farm) == ["West"]


def test_fields_merge_by_name_and_the_later_import_wins(empty, shapes, table):
    empty.import_(
        "fields", table("a.csv", [{"field": "Rented", "bedrock_ft": 9}, {"field": "North 40", "bedrock_ft": 3}])
    )
    empty.import_("fields", shapes("b.geojson", {"north40": square(0)}, texture="loam", bedrock_ft=">20"))
    empty.import_("fields", shapes("c.geojson", {"NORTH 40": square(0, side=100)}))
    contents = load(empty.path).snapshot
    assert [contents.fields[field].at(row) for row in range(2)] == ["North 40", "Rented"]
    assert [contents.fields[bedrock_ft].at(row) for row in range(2)] == [Range.over(20), Range.exactly(9)]
    assert contents.site.fields.facts[texture].at(0) == texture.bits("loam")
    assert [shape.area for shape in contents.site.fields.shapes] == pytest.approx([10_000])
    assert any(gap.startswith('No boundary for "Rented"') for gap in map(str, contents.missing))


def test_an_overlap_with_an_earlier_field_is_reported(farm, shapes):
    receipt = farm.import_("fields", shapes("more.geojson", {"Over": square(300), "Beside": square(-400)}))
    (warning,) = receipt.warnings
    assert warning.message == '"Over" overlaps "Home", imported earlier, by 9.88 acres.'  # 100 m by 400 m


def test_a_file_with_nothing_near_the_fields_gets_a_warning(farm, shapes):
    receipt = farm.import_("wells", shapes("wells.geojson", {"Far": point(-20_000)}))
    assert wells(farm) == []
    assert any("near the fields" in each.message for each in receipt.warnings)


def test_removing_a_name_that_is_not_there_removes_nothing(farm, shapes):
    farm.import_("wells", shapes("wells.geojson", {"Barn": point(10), "House": point(20)}))
    with pytest.raises(InputError, match="Shed"):
        farm.remove("wells", names=["Barn", "Shed"])
    farm.remove("wells", names="house")
    assert wells(farm) == ["Barn"]
    farm.remove("wells", all=True)
    assert [origin.split(":")[0] for origin in load(farm.path).snapshot.origins] == ["fields"]


@pytest.mark.parametrize(("facts", "asked"), [({}, True), ({"silurian": "yes"}, False)])
def test_a_bedrock_map_of_depths_alone_leaves_the_rock_to_be_named(farm, shapes, facts, asked):
    farm.import_("bedrock", shapes("rock.geojson", {"Thin": square(0, side=400)}, bedrock_ft="2-5", **facts))
    assert any(SetFarmFact("silurian", "yes") in gap.actions for gap in load(farm.path).snapshot.missing) == asked


@pytest.mark.parametrize(("side", "bare"), [(400, False), (300, True)])
def test_a_field_partly_off_the_bedrock_map_is_listed(farm, shapes, side, bare):
    farm.import_("bedrock", shapes("rock.geojson", {"Thin": square(0, side=side)}, bedrock_ft="2-5"))
    assert any("No depth to bedrock" in gap for gap in map(str, load(farm.path).snapshot.missing)) == bare


@pytest.mark.parametrize(("starts", "bare"), [((0, 200), False), ((0,), True)])
def test_an_outline_of_the_rock_neither_gives_nor_hides_a_depth(farm, shapes, starts, bare):
    halves = {f"From {x}": square(x, side=200) | square(x, 200, 200) for x in starts}
    file = shapes("rock.geojson", {"Dolomite": square(-100, -100, 900), **halves}, silurian="yes", bedrock_ft="2-5")
    file.write_text(file.read_text("utf-8").replace('"2-5"', "null", 1), "utf-8")
    farm.import_("bedrock", file)
    assert any("No depth to bedrock" in gap for gap in map(str, load(farm.path).snapshot.missing)) == bare
