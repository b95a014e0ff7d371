import json

import numpy as np
import pytest
from farm.places import EAST, NORTH, point, square

from spreadable.facts.soil import bedrock_ft, risk_rank
from spreadable.files.maps.layer_writer import write_raster
from spreadable.land.site import Layer, Raster
from spreadable.logic.ranges import Range
from spreadable.store import proposals
from spreadable.store.fact_text import spell_rows
from spreadable.store.loading import load


def shown(run):
    return json.loads(run("show", "farm.gpkg", "--format", "json").out)


@pytest.fixture
def bowl(farm, tmp_path):
    """Level ground with a pit 100 m square and 2 m deep in the middle of the field."""
    heights = np.full((60, 60), 200, np.float32)
    heights[25:35, 25:35] = 198
    write_raster(tmp_path / "heights.tif", Raster(heights, EAST - 100, NORTH + 500, 10))
    farm.import_("elevation", tmp_path / "heights.tif")
    return heights


def test_init_makes_a_farm_and_then_only_changes_its_facts(run):
    assert run("init", "farm.gpkg", "--set", "cafo=yes", "--set", "immediate_hours=2").code == 0
    assert run("init", "farm.gpkg").code == 2
    assert run("init", "farm.gpkg", "--set", "cafo=", "--set", "farm=Hill").code == 0
    assert shown(run)["facts"] == {"farm": "Hill", "immediate_hours": "2"}
    assert "spreadable init farm.gpkg --set cafo=yes" in run("show", "farm.gpkg").out


def test_init_harms_no_other_file_and_makes_none_from_bad_facts(run, tmp_path):
    (tmp_path / "notes.txt").write_text("Keep me")
    assert run("init", "notes.txt").code == run("init", "notes.txt", "--set", "cafo=no").code == 2
    assert run("init", "farm.gpkg", "--set", "cafo=perhaps").code == 2
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("notes.txt", "Keep me")]


def test_an_unreadable_cell_is_stored_as_unknown(run, farm, table):
    table("facts.csv", [{"field": "Home", "bedrock_ft": "deepish"}])
    assert run("import", "farm.gpkg", "fields", "facts.csv").code == 2
    assert load(farm.path).snapshot.fields.given(bedrock_ft).at(0) == Range()


def test_show_lists_origins_and_placeless_features(run, farm, shapes):
    farm.import_("wells", shapes("wells.geojson", {"Barn": point(10), "Lost": None}))
    assert "Lost" in run("confirm", "farm.gpkg", "wells").err
    words = run("show", "farm.gpkg").words
    assert "farm: 1 field, 39.5 acres mapped" in words
    assert "from wells.geojson" in words
    assert "complete for 1 of 1 field" not in words
    assert shown(run)["layers"]["wells"]["placeless"] == ["Lost"]


@pytest.mark.parametrize(
    ("kind", "ending"),
    [
        ("fields", "gpkg"),
        ("fields", "geojson"),
        ("fields", "csv"),
        ("fields", "zip"),
        ("fields", "kml"),
        ("bedrock", "gpkg"),
        ("wells", "csv"),
    ],
)
def test_an_export_reads_back(run, empty, shapes, kind, ending):
    facts = {"well_type": "community"} if kind == "wells" else {"bedrock_ft": "2-5"}
    empty.import_(kind, shapes("in.geojson", {"One": point(5) if kind == "wells" else square(0)}, **facts))
    before = load(empty.path).layers[Layer(kind)].table.rows
    assert run("export", "farm.gpkg", kind, "-o", f"out.{ending}").code == 0
    assert run("remove", "farm.gpkg", kind, "--all").code == 0
    assert run("import", "farm.gpkg", kind, f"out.{ending}").code == 0
    after = load(empty.path).layers[Layer(kind)].table.rows
    assert (after.names, spell_rows(after.facts)) == (before.names, spell_rows(before.facts))
    assert after.shapes[0].hausdorff_distance(before.shapes[0]) < 0.05


def test_fields_with_no_boundary_are_exported_beside_the_rest(run, farm, table):
    farm.import_("fields", table("facts.csv", [{"field": "Rented", "bedrock_ft": "<2"}]))
    assert run("export", "farm.gpkg", "fields", "-o", "out.gpkg").code == 0
    assert run("export", "farm.gpkg", "fields", "-o", "out.gpkg").code == 0
    farm.remove("fields", all=True)
    assert run("import", "farm.gpkg", "fields", "out-no-boundary.csv").code == 0
    assert shown(run)["fields"] == [{"field": "Rented", "acres": None, "facts": {"bedrock_ft": "<2"}}]


def test_a_raster_reads_back(run, farm, bowl):
    assert run("export", "farm.gpkg", "elevation", "-o", "out.tif").code == 0
    farm.remove("elevation", all=True)
    assert run("import", "farm.gpkg", "elevation", "out.tif").code == 0
    (raster,) = load(farm.path).snapshot.site.rasters[Layer.ELEVATION]
    assert np.array_equal(raster.values, bowl)


def test_an_export_cannot_overwrite_the_farm(run, farm):
    assert run("export", "farm.gpkg", "fields", "-o", "farm.gpkg").code == 2
    assert load(farm.path).snapshot.site.fields.names == ["Home"]


def test_a_name_stays_text(run, empty, shapes, tmp_path):
    name = "=1+1'); DROP TABLE fields; \x1b[2J"
    empty.import_("fields", shapes("fields.geojson", {name: square(0)}))
    assert "\x1b" not in run("show", "farm.gpkg").out
    run("export", "farm.gpkg", "fields", "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()[1].startswith("'=1+1'); DROP")


def test_a_proposed_rank_never_overrides_the_users(run, empty, shapes, table):
    empty.import_("fields", shapes("fields.geojson", {"Mine": square(0), "Open": square(500)}, bedrock_ft=1))
    empty.import_("fields", table("ranks.csv", [{"field": "Mine", "risk_rank": "low"}]))
    assert "the method is ours, not the law's" in run("propose", "farm.gpkg", "risk-rank", "-o", "edit.csv").words
    assert load(empty.path).snapshot.fields.stated(risk_rank).tolist() == [True, False]
    for _ in range(2):
        assert run("propose", "farm.gpkg", "risk-rank", "--accept").code == 0
    assert [each["facts"]["risk_rank"] for each in shown(run)["fields"]] == ["low", "high"]
    assert run("import", "farm.gpkg", "fields", "edit.csv").code == 0
    for file in ("edit.csv", "fields.geojson"):
        empty.remove("fields", file=file)
    assert load(empty.path).snapshot.unbounded == ["Mine"]


def test_accepting_depressions_does_not_confirm_them(run, farm, monkeypatch):
    monkeypatch.setitem(proposals._TRACERS, Layer.DEPRESSIONS, lambda site: site.fields)  # Tracing is slow to compile.
    assert run("propose", "farm.gpkg", "depressions", "--accept", "-o", "pits.geojson").code == 0
    depressions = shown(run)["layers"]["depressions"]
    assert (depressions["features"], depressions["complete_for_fields"]) == (1, 0)


def test_tracing_needs_elevation(run, farm):
    result = run("propose", "farm.gpkg", "channels")
    assert (result.code, "elevation" in result.err) == (2, True)
