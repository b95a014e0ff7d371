"""Every change is one transaction that can be taken back, and one that fails stores nothing. The farm is made up."""

import getpass
import shutil

import pyogrio
import pytest
import shapely
from farm.places import dump, line, point, sql, square

from spreadable import Farm, InputError
from spreadable.store import geopackage

PASS = {"id": "A", "field": "Home", "date": "2026-10-14", "rate_gal_ac": 9_000}


@pytest.fixture
def farm(tmp_path):
    farm = Farm.create(tmp_path / "farm.gpkg")
    farm.draw("fields", square(0), name="Home")
    return farm


def rates(farm):
    return [each.facts["rate_gal_ac"] for each in farm.stored.history.standing]


def test_undo_goes_back_one_change_at_a_time_and_says_which(farm, run):
    farm.record(PASS)
    farm.record({"rate_gal_ac": 900}, correct="A", reason="A slip")
    farm.remove("log", names="A", reason="Never spread")
    for said, left in (("Removed", ["900"]), ("Corrected", ["9000"]), ("Recorded", []), ("Added", [])):
        done = run("undo", farm.path)
        assert (done.code, done.out.split()[:2], rates(farm)) == (0, ["Undid:", said], left)
        assert getpass.getuser() in done.out
    assert (farm.fields, len(farm.history().versions)) == ([], 6)
    before, refused = dump(farm.path), run("undo", farm.path)
    assert (refused.code, "nothing to undo" in refused.err, dump(farm.path)) == (2, True, before)


def test_a_log_whose_import_was_undone_can_be_imported_again(farm, table):
    farm.import_("log", table("log.csv", [PASS]))
    farm.record({"rate_gal_ac": 8_000}, correct="A", reason="By the meter")
    longer = table("log.csv", [PASS | {"rate_gal_ac": 12_000}, PASS | {"id": "B", "date": "2026-10-20"}])
    farm.import_("log", longer)
    assert rates(farm) == ["12000", "9000"]
    farm.undo()
    assert rates(farm) == ["8000"]
    farm.import_("log", longer)
    assert rates(farm) == ["12000", "9000"]


@pytest.mark.parametrize("edit", ["UPDATE wells SET name = 'House'", "DELETE FROM wells", "DROP TABLE wells"])
def test_undo_leaves_what_a_gis_has_changed_since(farm, edit):
    farm.draw("wells", point(1), name="Barn")
    sql(farm.path, edit)
    before = dump(farm.path)
    with pytest.raises(InputError, match="changed the same rows"):
        farm.undo()
    assert dump(farm.path) == before


def test_undo_keeps_what_a_gis_did_to_other_rows(farm):
    farm.draw("wells", point(1), name="Barn")
    sql(farm.path, "ALTER TABLE wells ADD COLUMN mine TEXT")
    sql(farm.path, "INSERT INTO wells (name) VALUES ('House')")
    farm.undo()
    assert sql(farm.path, "SELECT name FROM wells") == [("House",)]


def test_a_raster_is_not_kept_twice_and_comes_back(demo_folder, tmp_path):
    farm = Farm(shutil.copytree(demo_folder, tmp_path / "demo") / "farm.gpkg")
    rasters = sql(farm.path, "SELECT * FROM spreadable_rasters")
    farm.import_("elevation", tmp_path / "demo/elevation.tif")
    assert sql(farm.path, "SELECT length(earlier) < 5000 FROM spreadable_changes ORDER BY id DESC")[0] == (1,)
    farm.undo()
    assert sql(farm.path, "SELECT * FROM spreadable_rasters") == rasters


@pytest.mark.parametrize("command", ["import", "record"])
def test_a_command_that_fails_in_judging_has_stored_nothing(farm, table, run, monkeypatch, command):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr(Farm, "audit_added", exhausted)
    given = ["log", table("log.csv", [PASS])] if command == "import" else [f"--set={n}={v}" for n, v in PASS.items()]
    before, done = dump(farm.path), run(command, farm.path, *given)
    assert (done.code, done.out, "memory" in done.err, dump(farm.path)) == (2, "", True, before)


def test_a_full_disk_leaves_an_undo_undone(farm, monkeypatch):
    farm.draw("wells", point(1), name="x" * 50_000)
    farm.erase("wells", id=1)
    sql(farm.path, "VACUUM")
    before, add = dump(farm.path), geopackage.add_functions
    monkeypatch.setattr(geopackage, "add_functions", lambda db: (add(db), db.execute("PRAGMA max_page_count = 1")))
    with pytest.raises(InputError, match="disk is full"):
        farm.undo()
    assert dump(farm.path) == before


def test_an_empty_layer_has_a_type_to_draw_and_a_full_one_takes_any_shape(farm):
    def types():
        return dict(pyogrio.list_layers(farm.path).tolist())

    assert [types()[each] for each in ("wells", "streams", "soils")] == ["Point", "LineString", "Polygon"]
    farm.draw("conduits", point(1))
    farm.draw("conduits", line((0, 0), (9, 9)))
    assert types()["conduits"] == "Unknown"
    assert list(shapely.from_wkb(pyogrio.raw.read(farm.path, layer="conduits")[2])) == [point(1), line((0, 0), (9, 9))]
    farm.undo()
    farm.undo()
    assert types()["conduits"] == "Point"


def test_every_audit_says_what_was_withdrawn_or_corrected_and_why(farm, run, tmp_path):
    farm.record(PASS)
    farm.record({"rate_gal_ac": 900}, correct="A", reason="A slip")
    farm.remove("log", names="A", reason="Never spread")
    corrected, withdrawn = farm.audit(2027).to_dict()["amendments"]
    assert (corrected["detail"], corrected["reason"]) == ("rate from 9000 gal/ac to 900 gal/ac", "A slip")
    assert (withdrawn["id"], withdrawn["change"], withdrawn["reason"]) == ("A", "withdrawn", "Never spread")
    assert farm.audit(2024).to_dict()["amendments"] == []
    for audited in (farm.path, tmp_path):
        assert "Never spread" in run("audit", audited, "-o", "a.html", "--format=text").words
        assert "Never spread" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert 'Removed "A" from log' in run("show", farm.path).words
