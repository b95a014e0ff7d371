"""What a `Farm` says of itself, and that it says so afresh after any write."""

import datetime as dt
import os
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from farm.places import point, sql

from spreadable import Farm, InputError
from spreadable.actions import Confirm
from spreadable.farm.snapshot import FarmSnapshot


def test_an_empty_snapshot_holds_nothing_and_needs_no_geometry():
    script = "import sys, spreadable.farm.snapshot; print(*sys.modules)"
    assert not {"shapely", "sqlite3"} & set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert (FarmSnapshot().unbounded, FarmSnapshot().tables["log"].size) == ([], 0)


def test_a_table_has_numbers_where_all_are_exact(farm, table):
    rows = [
        {"field": "Home", "bedrock_ft": ">20", "slope_pct": 3},
        {"field": "Rented", "bedrock_ft": 4, "slope_pct": ""},
    ]
    farm.import_("fields", table("facts.csv", rows))
    assert farm.fields == ["Home", "Rented"]
    assert farm.table("fields").select("field", "bedrock_ft", "slope_pct").rows() == [
        ("Home", ">20", 3.0),
        ("Rented", "4", None),
    ]
    farm.draw("wells", point(5), name="Barn", facts={"well_type": "private"})
    assert farm.table("wells").to_dicts() == [{"row": 1, "name": "Barn", "well_type": "private"}]
    assert farm.table("crops").is_empty()


def test_the_log_shows_what_stands_and_the_history_every_version(farm):
    farm.record({"id": "A", "field": "Home", "date": "2026-10-14", "rate_gal_ac": 9_000})
    assert farm.table("log")["date"].to_list() == [dt.date(2026, 10, 14)]
    farm.record({"id": "B", "field": "Home", "date": "2026-10-15 06:30"})
    farm.record({"id": "C", "rate_gal_ac": 8_000}, correct="a", reason="A slip")
    assert farm.table("log").select("entry", "id", "date", "rate_gal_ac").rows() == [
        (1, "C", dt.datetime(2026, 10, 14), 8_000),
        (2, "B", dt.datetime(2026, 10, 15, 6, 30), None),
    ]
    assert [(each.name, each.reason) for each in farm.history("C").versions] == [("A", ""), ("C", "A slip")]
    with pytest.raises(InputError, match="no entry"):
        farm.record({"rate_gal_ac": 1_000}, correct="A", reason="Its id has changed")


def test_a_snapshot_is_kept_until_a_write_that_even_the_clock_missed(farm):
    first, status = farm.snapshot, farm.path.stat()
    assert farm.snapshot is first
    sql(farm.path, "UPDATE fields SET name = 'Away'")
    os.utime(farm, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert farm.fields == ["Away"]


def test_a_write_that_is_still_in_the_write_ahead_log_is_seen(farm):
    with closing(sqlite3.connect(farm.path, isolation_level=None)) as qgis:
        qgis.execute("PRAGMA journal_mode = WAL")
        for name in ("East", "West"):
            qgis.execute("UPDATE fields SET name = ?", [name])
            assert farm.fields == [name]


def test_damage_is_noticed_in_a_farm_that_was_sound(farm):
    assert farm.fields == ["Home"]
    farm.path.write_bytes(farm.path.read_bytes()[:-4096] + b"\xff" * 4096)
    with pytest.raises(InputError, match="is damaged"):
        farm.set({"cafo": "yes"})


def test_a_farm_stands_for_its_path_and_travels_without_its_contents(farm):
    assert farm.fields == Farm(farm).fields == pickle.loads(pickle.dumps(farm)).fields
    assert len(pickle.dumps(farm)) < 1_000


def test_a_preview_stores_nothing_and_an_import_says_what_is_left_to_do(farm, shapes):
    farm.confirm("wells")
    wells, before = shapes("wells.geojson", {"Barn": point(1)}), farm.stamp
    assert farm.preview("wells", wells).summary.startswith("1 feature")
    assert farm.stamp == before
    assert [each.actions for each in farm.import_("wells", wells).next_steps] == [(Confirm("wells"),)]


def test_a_preview_takes_the_facts_that_an_import_would(farm, table):
    tests = table("tests.csv", [{"date": "2026-04-01", "p_ppm": 30}])
    assert farm.preview("soil-tests", tests).refusal
    found = farm.preview("soil-tests", tests, set={"field": "Home"})
    assert (found.summary, "k_ppm" in found.meanings) == ("1 row", True)


def test_only_a_layer_of_shapes_can_be_drawn(farm):
    with pytest.raises(InputError, match="cannot be drawn"):
        farm.draw("crops", point(1))


def test_soil_tests_with_no_header_are_offered_by_position_and_not_by_their_cells(tmp_path):
    farm = Farm.create(tmp_path / "headless.gpkg")
    (tests := tmp_path / "tests.csv").write_text("Lab,7,4/1/2026,A,B,Home,20,8,1,6.5,6.9,3.1,12,140\n")
    assert list(farm.preview("soil-tests", tests).columns) == [f"column {place}" for place in range(1, 15)]
    farm.import_("soil-tests", tests, columns={"column 13": "p_ppm"})
    assert float(farm.table("soil-tests")["p_ppm"][0]) == 12
