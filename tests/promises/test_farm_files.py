"""A farm file stored by a release opens, whole, in every later one. The dumps are of made-up farms."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from farm.places import sql

from spreadable import Farm
from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft
from spreadable.land.site import Layer
from spreadable.logic.ranges import Range
from spreadable.store import database
from spreadable.store.loading import load


def restored(number, folder):
    with closing(sqlite3.connect(folder / "old.gpkg")) as db:
        db.executescript(Path(__file__).with_name(f"format_{number}.sql").read_text(encoding="utf-8"))
    return folder / "old.gpkg"


@pytest.fixture
def format_1(tmp_path):
    return restored(1, tmp_path)


def test_the_present_format_has_a_dump(tmp_path):
    assert sql(restored(len(database.STEPS), tmp_path), "SELECT max(format) FROM spreadable_format") == [
        (len(database.STEPS),)
    ]


def test_format_1_is_migrated_by_its_first_write_and_keeps_the_users_own_layers(format_1, tmp_path):
    sql(format_1, "CREATE TABLE crops AS SELECT 'mine' AS field")
    (tmp_path / "crops.csv").write_text("field,crop_year,crop\nHome,2026,alfalfa\n")
    Farm(format_1).import_("crops", tmp_path / "crops.csv")
    assert sql(format_1, "SELECT format FROM spreadable_format") == [(each + 1,) for each in range(len(database.STEPS))]
    assert sql(format_1, "SELECT field, crop_year, crop FROM spreadable_crops") == [("Home", "2026", "alfalfa")]
    assert sql(format_1, "SELECT * FROM crops") == [("mine",)]


@pytest.mark.parametrize("migrated", [False, True])
def test_format_1_opens_for_ever(format_1, migrated):
    if migrated:
        Farm(format_1).set({"cafo": "no"})
    format_1.chmod(0o444)
    before, contents = format_1.read_bytes(), load(format_1).snapshot
    assert format_1.read_bytes() == before
    assert [rows.size for rows in contents.tables.values()] == [0] * 8
    site = contents.site
    assert (contents.name, site.fields.names) == ("Old Dairy", ["Home"])
    assert site.fields.facts[bedrock_ft].at(0) == Range.inside(2, 5)
    assert site.features[Layer.WELLS].facts[well_type].at(0) == well_type.bits("community")
    assert [site.complete[layer].item() for layer in (Layer.WELLS, Layer.STREAMS, Layer.LAKES)] == [True, False, False]
    assert site.rasters[Layer.ELEVATION][0].values.tolist() == [[200, 201, 202], [203, 204, 205]]


@pytest.mark.parametrize("written_to", [False, True])
def test_format_3_opens_for_ever(tmp_path, run, written_to):
    """A 400 m square of 4 ft of silt loam, with a well in its middle and a row in every table."""
    farm = restored(3, tmp_path)
    if written_to:
        Farm(farm).set({"swqma_option": "1"})
    contents = load(farm).snapshot
    assert (contents.name, contents.site.fields.names) == ("Kept Dairy", ["Home"])
    assert {kind: rows.size for kind, rows in contents.tables.items()} == {
        **dict.fromkeys(("sources", "crops", "soil-tests", "fertilizer", "storage", "weather", "track"), 1),
        "log": 2,
    }
    assert contents.site.rasters[Layer.ELEVATION][0].values.tolist() == [[200, 201], [202, 203]]
    assert "The meter was misread" in run("history", farm).words

    logged, tracked = json.loads(run("audit", farm, "--format=json").out)["results"]
    facts = {name: fact["value"] for name, fact in logged["facts"].items()}
    assert (logged["id"], logged["verdict"], logged["max_rate"]["value"]) == ("A", "partly-allowed", 13_500)
    assert (facts["rate_gal_ac"], facts["rain_24h_in"], facts["risk_rank"]) == ("11,500 gal/ac", "0 in", "low")
    assert logged["acres"]["prohibited"] == pytest.approx(6.49, rel=0.01)  # 300 ft around the well.
    assert (tracked["date"], tracked["tracked"]) == ("2026-10-14", True)
