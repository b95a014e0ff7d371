"""A farm file stored by a release opens, whole, in every later one. The dumps are of made-up farms."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from farm.places import dump, sql

from spreadable import Farm, InputError
from spreadable.land.site import Layer
from spreadable.store import migrations
from spreadable.store.loading import load


def restored(number, folder):
    with closing(sqlite3.connect(folder / "old.gpkg")) as db:
        db.executescript(Path(__file__).with_name(f"format_{number}.sql").read_text(encoding="utf-8"))
    return folder / "old.gpkg"


def test_every_format_has_a_dump():
    assert all(Path(__file__).with_name(f"format_{each}.sql").exists() for each in migrations.STEPS)


def test_format_3_is_migrated_by_its_first_write_with_a_copy_and_loses_no_row(tmp_path):
    farm = restored(3, tmp_path)
    sql(farm, "CREATE TABLE crops AS SELECT 'mine' AS field")
    (tmp_path / "old.gpkg.format3.bak").write_text("Mine")
    stored, rows = farm.read_bytes(), dump(farm)
    counts = {
        name: sql(farm, f"SELECT count(*) FROM {name}")
        for (name,) in sql(farm, "SELECT name FROM sqlite_master WHERE type = 'table'")
    }
    Farm(farm).show().to_dict()
    with pytest.raises(InputError, match="nothing to undo"):
        Farm(farm).undo()
    assert (farm.read_bytes(), len(list(tmp_path.iterdir()))) == (stored, 2)

    Farm(farm).set({"swqma_option": "1"})
    assert sql(farm, "SELECT max(format) FROM spreadable_format") == [(4,)]
    assert all(sql(farm, f"SELECT count(*) FROM {name}") >= count for name, count in counts.items())
    assert (tmp_path / "old.gpkg.format3.bak").read_text() == "Mine"
    assert dump(tmp_path / "old.gpkg.format3-2.bak") == rows


def test_a_format_that_was_never_released_is_refused(tmp_path):
    sql(farm := restored(3, tmp_path), "DELETE FROM spreadable_format WHERE format = 3")
    with pytest.raises(InputError, match="format 2, which was never released"):
        Farm(farm)


@pytest.mark.parametrize("written_to", [False, True])
def test_format_3_opens_for_ever(tmp_path, run, written_to):
    """A 400 m square of 4 ft of silt loam, with a well in its middle and a row in every table."""
    farm = restored(3, tmp_path)
    if written_to:
        Farm(farm).set({"swqma_option": "1"})
    contents = load(farm).snapshot
    assert (contents.name, contents.site.fields.names) == ("Kept Dairy", ["Home"])
    assert {kind: rows.size for kind, rows in contents.tables.items() if rows.size} == {
        **dict.fromkeys(("sources", "crops", "soil-tests", "fertilizer", "storage", "weather", "track"), 1),
        "log": 2,
    }
    assert contents.site.rasters[Layer.ELEVATION][0].values.tolist() == [[200, 201], [202, 203]]
    assert "The meter was misread" in run("history", farm).words

    logged, tracked = json.loads(run("audit", farm, "--set=plan_followed=yes", "--format=json").out)["results"]
    facts = {name: fact["value"] for name, fact in logged["facts"].items()}
    assert (logged["id"], logged["verdict"], logged["max_rate"]["value"]) == ("A", "partly-allowed", 13_500)
    assert (facts["rate_gal_ac"], facts["rain_24h_in"], facts["risk_rank"]) == ("11,500 gal/ac", "0 in", "low")
    assert logged["acres"]["prohibited"] == pytest.approx(6.49, rel=0.01)  # 300 ft around the well.
    assert (tracked["date"], tracked["tracked"]) == ("2026-10-14", True)


def test_format_4_opens_for_ever(tmp_path):
    """The same farm, with a herd and a kept plan. Its field was then renamed, and given an alias."""
    farm = Farm(restored(4, tmp_path))
    assert farm.fields == ["Homestead"]
    assert farm.table("herd")["head"].to_list() == [50]
    assert farm.audit().results[0].verdict == "partly-allowed"
    assert [
        (each["field"], each["planned"] > 0) for each in farm.report("progress", year=2028).to_dict()["fields"]
    ] == [("Homestead", True)]
    assert farm.check(set={"field": "H1"}).results[0].acres is not None
    farm.undo(), farm.undo()
    assert farm.fields == ["Home"]
