"""Rows that were lost, doubled or hidden by an import or a change. Every farm and ticket here is made up."""

import shutil
import sqlite3
from contextlib import closing

import pytest
import shapely

import spreadable
from spreadable import Farm, InputError
from spreadable.store import geopackage, migrations

CROPS = "field,crop_year,crop,yield_goal\nN1,2026,corn grain,180\nN2,2026,corn grain,170\nN1,2025,corn grain,180\n"
THIN = {"silurian": "yes", "bedrock_ft": 4, "texture": "silt loam", "method": "injected", "depth_in": 4}
THIN |= {"in_plan": "yes", "pre_tillage_in": 6, "solids_pct": 3, "crop_cover": "none", "a2809_gal_ac": 30_000}
WEEKLY = "NR 151.075(11)(b)3"
"""13,500 gal/ac in a week."""


@pytest.fixture
def bring(tmp_path):
    def bring(kind, name, text, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return Farm(tmp_path / "farm.gpkg").import_(kind, tmp_path / name, **options)

    return bring


@pytest.fixture
def farm(tmp_path):
    made = Farm.create(tmp_path / "farm.gpkg", {"cafo": "no"})
    for name in ("N1", "N2"):
        made.set_row("fields", {"field": name, "field_acres": 40, "soil_group": "loamy", "yield_potential": "high"})
    return made


def cells(farm, kind, *names):
    return farm.table(kind).select(names).rows()


def weekly(report):
    """Return each result's outcome under the weekly limit."""
    results = report.to_dict()["results"]
    return [next(each["outcome"] for each in one["findings"] if each["citation"] == WEEKLY) for one in results]


def test_an_edited_export_changes_one_cell(farm, bring, tmp_path):
    bring("crops", "crops.csv", CROPS)
    farm.export("crops", tmp_path / "out.csv")
    counts = bring("crops", "out.csv", (tmp_path / "out.csv").read_text("utf-8-sig").replace("170", "175")).counts
    assert (counts.added, counts.changed, counts.unchanged) == (0, 1, 2)
    assert cells(farm, "crops", "row", "yield_goal") == [(1, 180), (2, 175), (3, 180)]


def test_a_files_rows_replace_those_of_their_keys_alone(farm, bring):
    bring("soil-tests", "tests.csv", "field,date,p_ppm\nN1,2025-10-01,20\nN2,2025-10-01,30\n")
    bring("soil-tests", "fixed.csv", "field,date,p_ppm\nn-1,2025-10-01,200\n")
    samples = "field,date,p_ppm\nN1,2026-10-01,300\nN1,2026-10-01,280\nN1,2026-10-01,45\n"
    assert "3 added, 0 changed, 0 the same, and 2 others left" in bring("soil-tests", "tests.csv", samples).notes[0]
    assert farm.table("soil-tests")["p_ppm"].to_list() == [200, 30, 300, 280, 45]
    bring("soil-tests", "tests.csv", samples, replace=True)
    assert farm.table("soil-tests")["p_ppm"].to_list() == [300, 280, 45]


def test_the_same_bytes_for_another_field_are_other_rows(farm, bring):
    for kind, text in (("fertilizer", "date,n_lb_ac\n2026-05-01,30\n"), ("log", "date,rate_gal_ac\n2026-05-01,5000\n")):
        for field in ("N1", "N2"):
            bring(kind, f"{field}.csv", text, set={"field": field})
        assert cells(farm, kind, "field") == [("N1",), ("N2",)]


def test_a_file_of_fields_under_an_old_name_drops_none(farm, bring):
    bring("fields", "fields.csv", "field,slope_pct\nA,2\nB,3\n")
    assert bring("fields", "fields.csv", "field,slope_pct\nB,4\nC,5\n").counts == (1, 1, 0, 0, 3)
    assert sorted(cells(farm, "fields", "field", "slope_pct"))[:3] == [("A", 2), ("B", 4), ("C", 5)]


def test_a_dry_run_writes_nothing(farm, bring):
    before = farm.path.read_bytes()
    receipt = bring("crops", "crops.csv", CROPS, dry_run=True)
    assert (receipt.counts.added, receipt.notes[0]) == (3, "Would import crops from crops.csv: 3 rows.")
    assert farm.path.read_bytes() == before


def test_a_longer_copy_is_read_as_the_first_was(farm, bring):
    week = "date,field,Qx\n2026-10-01,N1,5000\n2026-10-02,N2,6000\n"
    bring("log", "log.csv", week, columns={"Qx": "rate_gal_ac"})
    bring("log", "log (1).csv", week + "2026-10-09,N1,7000\n")
    assert farm.table("log")["rate_gal_ac"].to_list() == [5_000, 6_000, 7_000]


def test_set_adds_changes_and_clears_and_must_say_which(farm):
    key = {"field": "N1", "crop_year": 2026}
    farm.set_row("crops", key | {"crop": "wheat", "yield_goal": 80})
    farm.set_row("crops", key | {"field": "n 1", "yield_goal": "", "actual_yield": 75})
    farm.set_row("crops", key | {"crop": "soybean"}, add=True)
    with pytest.raises(InputError, match=r"2 rows.*row 1 .*wheat.*row 2 .*soybean"):
        farm.set_row("crops", key | {"yield_goal": 40})
    farm.set_row("crops", {"yield_goal": 40}, row=2)
    assert cells(farm, "crops", "crop", "yield_goal", "actual_yield") == [("wheat", None, 75), ("soybean", 40, None)]
    for choice in ({}, {"names": "N1"}, {"set": key}):
        with pytest.raises(InputError, match="Say which"):
            farm.remove("crops", **choice)
    farm.remove("crops", set=key | {"crop": "wheat"})
    assert cells(farm, "crops", "row") == [(2,)]
    farm.remove("fields", row=farm.table("fields")["row"][0])
    assert farm.fields == ["N2"]


def test_an_edit_that_moves_nothing_keeps_a_confirmation(farm, tmp_path):
    farm.draw("fields", shapely.box(700_000, 450_000, 700_400, 450_400), name="Home")
    farm.draw("wells", well := shapely.Point(700_100, 450_100), name="Barn", facts={"well_type": "private"})
    farm.confirm("wells")
    farm.set_row("wells", {"name": "House"}, row=1)
    farm.redraw("wells", shapely.Point(well.x + 0.03, well.y), name="Shed", facts={"well_type": "private"}, id=1)
    farm.export("wells", tmp_path / "wells.geojson")
    farm.import_("wells", tmp_path / "wells.geojson")
    assert cells(farm, "wells", "name") == [("Shed",)]
    assert farm.snapshot.site.complete["wells"].all()
    farm.redraw("wells", shapely.Point(well.x + 5, well.y), id=farm.table("wells")["row"][0])
    assert not farm.snapshot.site.complete["wells"].any()


@pytest.mark.parametrize(("name", "day"), [("other.csv", 14), ("today.csv", 15)])
def test_two_tickets_of_one_number_are_two_passes(farm, bring, tmp_path, name, day):
    bring("log", "today.csv", "ticket,date,field,rate_gal_ac\n1,2026-10-14,N1,10000\n")
    second = f"ticket,date,field,rate_gal_ac\n1,2026-10-{day},N1,9000\n"
    (tmp_path / name).write_text(second)
    assert weekly(farm.check(tmp_path / name, set=THIN, rules="nr151")) == ["broken"]
    bring("log", name, second)
    assert weekly(farm.audit(set=THIN, rules="nr151")) == ["met", "broken"]


TICKETS = "ticket,date,field,rate_gal_ac\n1,2026-10-12,N2,5000\n"
LOAD = "date,field,rate_gal_ac\n2026-10-14,N1,5000\n"
ONE = "ticket,date,field,rate_gal_ac\n{},2026-10-14{},N1,{}\n".format


@pytest.mark.parametrize(
    ("first", "name", "second", "outcome"),
    [
        (LOAD, "other.csv", LOAD, "unknown"),
        (LOAD, "log.csv", LOAD, "met"),
        (ONE(1, "", 6_000), "log.csv", ONE(1, "", 4_000), "unknown"),
        (ONE(4417, "", 6_000), "log.csv", ONE(4417, "", 4_000), "met"),
        (ONE(101, " 08:00", 5_000), "log.csv", ONE(101, " 14:00", 5_000), "unknown"),
        (TICKETS + "2,2026-10-13,N1,6000", "log.csv", TICKETS + "2,2026-10-14,N1,4000", "unknown"),
        (TICKETS + "2,2026-10-13,N1,5000", "other.csv", TICKETS + "2,2026-10-14,N1,5000", "unknown"),
        (TICKETS + "2,2026-10-13,N1,5000", "log.csv", TICKETS + "2,2026-10-14,N1,5000", "met"),
        (TICKETS + "2,2026-10-13,N1,6000", "other.csv", TICKETS + "2,2026-10-13,N1,4000", "met"),
    ],
)
def test_a_row_replaces_an_entry_only_if_it_surely_is_that_entry(farm, bring, first, name, second, outcome):
    """Two passes are 10,000 gal/ac, so 5,000 more would break the week's limit. After one it would not."""
    bring("log", "log.csv", first)
    assert len(bring("log", name, second).next_steps) == (outcome == "unknown")
    assert bring("log", name, second).entries == []
    job = THIN | {"field": "N1", "date": "2026-10-15", "rate_gal_ac": 5_000}
    assert weekly(farm.check(set=job, rules="nr151")) == [outcome]


def test_a_checked_row_that_may_be_an_entry_counts_it_possibly(farm, bring, tmp_path):
    """One pass of 9,000 gal/ac is within the week's limit, and two are not."""
    bring("log", "log.csv", load := LOAD.replace("5000", "9000"))
    (tmp_path / "other.csv").write_text(load)
    checks = (farm.check(tmp_path / name, set=THIN, rules="nr151") for name in ("log.csv", "other.csv"))
    assert list(map(weekly, checks)) == [["met"], ["unknown"]]


def test_a_doubtful_ticket_counts_possibly_until_it_is_settled(farm, bring):
    farm.record({"field": "N1", "date": "2026-10-14", "rate_gal_ac": 5_000})
    (question,) = bring("log", "log.csv", "date,field,rate_gal_ac\n2026-10-14,N1,5000\n").next_steps
    job = THIN | {"field": "N1", "date": "2026-10-15", "rate_gal_ac": 5_000}
    assert weekly(farm.check(set=job, rules="nr151")) == ["unknown"]
    assert question in farm.show().missing
    answer = question.actions[0]
    farm.record(answer.facts, correct=answer.entries, reason=answer.reason)
    assert bring("log", "log.csv", "date,field,rate_gal_ac\n2026-10-14,N1,5000\n").entries == []
    assert weekly(farm.check(set=job, rules="nr151")) == ["broken"]


def test_an_edited_export_of_the_log_corrects_one_entry(farm, bring, tmp_path):
    bring("log", "log.csv", "date,field,rate_gal_ac,driver,notes\n2026-10-14,N1,4000,Rig 2,two passes\n")
    farm.export("log", tmp_path / "out.csv")
    bring("log", "out.csv", (tmp_path / "out.csv").read_text("utf-8-sig").replace("N1", "N2"))
    assert cells(farm, "log", "field", "rate_gal_ac", "driver", "notes") == [("N2", 8_000, "Rig 2", "two passes")]


def test_a_correction_loses_nothing_and_revives_nothing(farm):
    farm.record(entry := {"id": "T-1", "field": "N1", "date": "2026-10-14", "rate_gal_ac": 5_000})
    with pytest.raises(InputError, match="is taken"):
        farm.record(entry)
    for fact, what in (("rate_gal_ac", "amount"), ("date", "date")):
        with pytest.raises(InputError, match=f"no {what}"):
            farm.record({fact: ""}, correct="T-1", reason="A slip")
    farm.remove("log", names="T-1")
    with pytest.raises(InputError, match="was withdrawn"):
        farm.record({"acres": 10}, correct="T-1", reason="A slip")
    farm.record({"rate_gal_ac": "", "total_gal": 9_000}, correct="T-1", reason="It was spread", restore=True)
    assert cells(farm, "log", "id", "total_gal") == [("T-1", 9_000)]


def test_an_emergency_holds_its_approval_and_the_day_its_account_is_due(farm):
    approval = {"emergency_approved": "yes", "emergency_approved_by": "DNR", "emergency_approved_on": "2027-02-25"}
    (step,) = farm.record({"field": "N1", "date": "2027-02-26 14:00", **approval}).next_steps
    assert "by 2027-03-03" in step.message
    assert str(farm.table("log")["emergency_report_due"][0]) == "2027-03-03"


def test_the_loads_of_one_job_cover_the_field_once(farm, bring):
    """480,000 gal on 40 acres is 12,000 gal/ac. At 10 lb of N in 1,000 gal, half available, that is 60 lb."""
    farm.set_row("crops", {"field": "N1", "crop_year": 2026, "crop": "corn grain", "planting_date": "2026-05-20"})
    farm.set_row("sources", {"source": "Pit", "species": "dairy", "form": "liquid", "solids_pct": 3, "n": 10})
    loads = "date,field,loads,load_gal\n2026-04-14,N1,40,6000\n2026-04-15,N1,30,6000\n2026-04-17,N1,10,6000\n"
    (offer,) = bring("log", "log.csv", loads, set=THIN | {"source": "Pit"}).next_steps
    assert weekly(farm.audit(rules="nr151")) == ["unknown"] * 3
    (answer,) = offer.actions
    farm.record(answer.facts, correct=answer.entries, reason=answer.reason)
    assert weekly(farm.audit(rules="nr151")) == ["met"] * 3
    assert farm.budget(2026).to_dict()["fields"][0]["manure_n"] == pytest.approx(60)
    later = [THIN | {"field": "N1", "date": "2026-04-22", "rate_gal_ac": rate} for rate in (1_500, 1_501)]
    assert [weekly(farm.check(set=job, rules="nr151")) for job in later] == [["met"], ["broken"]]


def test_a_job_is_judged_over_the_open_acres(farm):
    """The field has 39.5 acres, and 250 ft around the well closes 4.5. At 13,500 gal/ac the rest take 472,500 gal."""
    farm.draw("fields", shapely.box(700_000, 450_000, 700_400, 450_400), name="Home")
    farm.draw("wells", shapely.Point(700_200, 450_200), facts={"well_type": "private"})
    for gallons, outcome in ((230_000, "met"), (240_000, "broken")):
        loads = [{"field": "Home", "job": "1", "date": f"2026-10-1{day}", "total_gal": gallons} for day in (4, 5)]
        assert weekly(farm.check(loads, set=THIN, rules="nr151")) == [outcome] * 2


def test_two_jobs_add_up_and_each_counts_once():
    rows = [{"job": job, "date": "2026-10-14", "total_gal": 120_000} for job in "aabbc"]
    report = spreadable.check(rows, set=THIN | {"field": "N1", "field_acres": 40}, rules="nr151")
    assert weekly(report) == ["met"] * 4 + ["broken"]


def test_what_format_3_doubled_is_doubtful_until_it_is_settled(tmp_path):
    rows = {
        "crops": ("field, crop_year, crop", ["'N1', '2026', 'corn grain'"] * 2),
        "fertilizer": ("field, date, n_lb_ac", ["'N1', '2026-05-01', '30'"] * 2),
        "soil_tests": ("field, date, p_ppm", ["'N1', '2025-10-01', '20'", "'N1', '2025-10-01', '200'"]),
        "log": ("field, date, rate_gal_ac", ["'N1', '2026-10-14', '5000'"] * 2),
    }
    with closing(sqlite3.connect(path := tmp_path / "old.gpkg", isolation_level=None)) as db:
        db.execute("PRAGMA synchronous = OFF")
        migrations.STEPS[3](db)
        db.execute(f"INSERT INTO spreadable_format VALUES (NULL, 3, {geopackage.NOW}, '0')")
        for table, (names, values) in rows.items():
            for number, row in enumerate(values, 1):
                db.execute(f"INSERT INTO spreadable_{table} (import_id, {names}) VALUES ({number}, {row})")
    before, farm = shutil.copy(path, tmp_path / "before"), Farm(path)

    def doubts():
        return sum("doubtful" in each.message or "possibly" in each.message for each in farm.show().missing)

    def counted(kind, name):
        column = next(each for fact, each in farm.snapshot.tables[kind].columns.items() if fact.name == name)
        return list(zip(column.low.tolist(), column.high.tolist(), strict=True))

    assert (doubts(), farm.snapshot.tables["crops"].size) == (4, 1)
    assert (counted("soil-tests", "p_ppm"), counted("fertilizer", "n_lb_ac")) == ([(20, 200)], [(0, 30), (30, 30)])
    job = THIN | {"field": "N1", "date": "2026-10-15", "rate_gal_ac": 5_000}
    assert weekly(farm.check(set=job, rules="nr151")) == ["unknown"]
    assert path.read_bytes() == before.read_bytes()
    farm.set_row("soil-tests", {"field": "N1", "date": "2025-10-01"})
    assert (doubts(), counted("soil-tests", "p_ppm"), farm.table("crops").height) == (3, [(200, 200)], 2)


def test_a_change_to_one_table_reads_no_other_again(farm):
    farm.record({"field": "N1", "date": "2026-10-14", "rate_gal_ac": 5_000})
    before = farm.snapshot
    Farm(farm.path).set_row("crops", {"field": "N1", "crop_year": 2026, "crop": "wheat"})
    assert (farm.snapshot.site is before.site, farm.snapshot.log is before.log) == (True, True)
    assert farm.snapshot.tables["crops"].size == 1
