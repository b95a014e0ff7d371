"""The log is only ever added to. Every application here is made up."""

import json
import sqlite3

import pytest
from farm.places import dump, sql

import spreadable
from spreadable.store.fact_text import spell_rows
from spreadable.store.loading import load

LOAD = {"date": "2026-10-14", "field": "Home", "rate_gal_ac": 4_000}
SHEET = [LOAD, LOAD, LOAD | {"date": "2026-10-20"}, LOAD | {"date": "2026-10-30", "rate_gal_ac": 6_000}]


@pytest.fixture
def rates(farm):
    return lambda: list(map(int, spell_rows(load(farm.path).snapshot.tables["log"]).get("rate_gal_ac", [])))


@pytest.fixture
def logged(farm, table):
    def logged(rows, name="log.csv"):
        return farm.import_("log", table(name, rows))

    logged(SHEET)
    return logged


@pytest.mark.parametrize("name", ["log.csv", "log (1).csv"])
def test_a_sheet_that_has_grown_and_been_corrected_adds_only_what_is_new(logged, rates, name):
    assert logged(SHEET, name).entries == []
    rows = [
        LOAD | {"date": "2026-10-01", "rate_gal_ac": 1_000},
        LOAD,
        LOAD,
        LOAD,
        SHEET[2] | {"rate_gal_ac": 4_500},
        SHEET[3],
    ]
    assert "2 added, 1 changed, 3 the same" in logged(rows, name).notes[0]
    assert rates() == [4_000, 4_000, 4_500, 6_000, 1_000, 4_000]
    assert logged(rows, name).entries == []


@pytest.mark.parametrize("slip", [{"date": "2026-10-31"}, {"field": "Creek"}])
def test_a_corrected_date_or_field_is_no_new_application(logged, rates, slip):
    logged([*SHEET[:3], SHEET[3] | slip])
    assert len(rates()) == 4


def test_a_row_that_leaves_the_sheet_stays_in_the_log(logged, rates):
    assert 'no longer has "log.csv row 5"' in logged(SHEET[:3]).warnings[0].message
    logged([LOAD | {"date": "2026-11-14"}])
    assert rates() == [4_000, 4_000, 4_000, 6_000, 4_000]


def test_another_haulers_identical_load_is_kept_and_asked_about(logged, rates):
    assert "a pass of its own?" in logged([LOAD, LOAD | {"date": "2026-11-14"}], "other.csv").next_steps[0].message
    assert len(rates()) == 6


def test_corrections_and_withdrawals_outlast_a_new_import_and_show_in_the_history(run, farm, logged, rates):
    before = sql(farm.path, "SELECT * FROM spreadable_log")
    assert run("record", farm.path, "--correct", "log.csv row 2", "--set", "rate_gal_ac=3000").code == 2
    run("record", farm.path, "--correct", "log.csv row 2", "--set", "rate_gal_ac=3000", "--reason", "Misread meter")
    run("remove", farm.path, "log", "--name", "log.csv row 5", "--reason", "Never spread")
    logged([*SHEET, LOAD | {"date": "2026-11-14", "rate_gal_ac": 500}])
    assert rates() == [3_000, 4_000, 4_000, 500]
    assert sql(farm.path, "SELECT * FROM spreadable_log")[:4] == before
    history = json.loads(run("history", farm.path, "--format=json").out)["tables"]["History"]
    assert [(each["Change"], each["Facts"], each["Reason"]) for each in history[4:6]] == [
        ("corrected", "rate from 4000 gal/ac to 3000 gal/ac", "Misread meter"),
        ("withdrawn", "", "Never spread"),
    ]
    assert all(each["Time (UTC)"].endswith("Z") for each in history)


@pytest.mark.parametrize("statement", ["DELETE FROM spreadable_log", "UPDATE spreadable_log SET field = 'x'"])
def test_no_other_program_can_rewrite_it_by_accident(farm, logged, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(farm.path, statement)


def test_a_prohibited_application_is_stored_with_a_warning(run, farm, job, sets, rates, table):
    done = run("record", farm.path, *sets(job | {"field": "Home", "rate_gal_ac": 16_000}))
    assert (done.code, rates()) == (0, [16_000])
    assert 'Warning: "entry 1" is prohibited by NR 151.075(11)(b)3.' in done.err
    done = run(
        "import",
        farm.path,
        "log",
        table("log.csv", [job | {"field": "Home", "date": "2026-12-01", "soil_condition": "frozen"}]),
    )
    assert (done.code, len(rates())) == (0, 2)
    assert "prohibited by NR 151.075(7)" in done.err


def test_a_record_needs_its_field_and_date(run, farm):
    before = dump(farm.path)
    assert "needs its field and date" in run("record", farm.path, "--set", "rate_gal_ac=5000").words
    assert dump(farm.path) == before


def test_checking_an_imported_sheet_counts_each_row_once(farm, job, table):
    rows = [job | {"field": "Home"}]
    farm.import_("log", table("log.csv", rows))
    assert spreadable.check(table("log.csv", [*rows, *rows]), farm=farm.path).verdicts == [
        "partly-allowed",
        "prohibited",
    ]
