"""A plan that is kept in the farm, and all that works from it. Every farm is made up."""

import datetime as dt
import json
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from cli.test_week import forecast
from made_up_farms import THINGS, add_layer, add_table, box, point
from planning.test_agronomy import FACTS, PIT, made_up

import spreadable
from spreadable import InputError

NOW = "2026-10-14T06:00:00-05:00"
FALL = {"windows": "fall", "methods": "injected"}


@pytest.fixture
def farm(tmp_path):
    """Two mapped fields of 40 acres on thin soil, with 10,000 gal/ac planned for each."""
    facts = FACTS | {"bedrock_ft": 4, "a2809_gal_ac": 10_000, "setbacks_kept": "", "drains_to_depression": "no"}
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg", facts | {"well_compensation_area": "no", "county": "Door"})
    add_layer(farm, "fields", (box(0, 1), {"field": "A"}), (box(2, 3), {"field": "B"}))
    add_table(farm, "sources", [PIT | {"stored_gal": 900_000}])
    farm.confirm(*THINGS)
    assert farm.plan(2027, keep=True, set=FALL).to_dict()["version"] == 1
    return farm


def lines(plan):
    return [(each.id, each.field, each.rate) for each in plan.applications]


def test_planning_again_keeps_the_terms_the_pins_and_the_bars(farm, run):
    done = run("plan-line", farm.path, "2027-1", "--set=rate_gal_ac=6200", "--set=date=2026-10-07")
    assert "Version 2" in done.out
    assert "It is allowed" in done.out
    again = farm.plan(2027)
    assert lines(again) == [("plan 2027-1", "A", 6_200), ("plan 2027-2", "B", 10_000)]
    assert again.applications[0].day == dt.date(2026, 10, 7)
    assert run("plan-line", farm.path, "2027-2", "--bar").code == 0
    assert lines(farm.plan(2027, keep=True)) == [("plan 2027-1", "A", 6_200)]
    assert lines(farm.plan(2027)) == [("plan 2027-1", "A", 6_200)]
    assert [each.rate for each in farm.plan(2027, fresh=True, set=FALL).applications] == [10_000] * 2
    farm.undo()
    assert farm.snapshot.plan.number == 3


def test_planning_again_prefers_the_lines_that_it_had(tmp_path):
    farm = made_up(tmp_path, {"A": {}, "B": {}}, stored_gal=400_000)
    farm.plan(2027, keep=True, set=FALL, pins="B=10000")
    farm.plan_line("2027-1", state="free")
    assert lines(farm.plan(2027)) == [("plan 2027-1", "B", 10_000)]


@pytest.mark.parametrize(
    ("line", "change", "said"),
    [
        ("2027-1", {"rate_gal_ac": 14_000}, r"NR 151\.075"),
        ("2027-9", {}, "no line"),
        ("2027-1", {"date": "2026-09-01"}, "is past"),
        ("2027-1", {"source": "X"}, '"X"'),
    ],
)
def test_a_change_that_would_not_hold_is_refused(farm, line, change, said):
    with pytest.raises(InputError, match=said):
        farm.plan_line(line, set=change)
    assert farm.snapshot.plan.number == 1


def test_a_line_follows_its_fields_new_name_and_breaks_when_the_field_is_gone(farm):
    farm.rename_field("A", "Home")
    farm.retire_field("B")
    (broken,) = farm.report("progress", year=2027).to_dict()["broken"]
    assert (broken["field"], "no longer one of the farm's fields" in broken["why"]) == ("B", True)
    assert [each["field"] for each in farm.report("job-sheet").to_dict()["fields"]] == ["Home"]


def test_progress_shows_what_is_done_and_what_a_new_well_breaks(farm, run):
    planned = farm.snapshot.plan.passes[0]
    farm.record({**planned.facts, "id": "1", "rate_gal_ac": 9_000, "acres": 40, "total_gal": 360_000})
    assert [each["field"] for each in farm.report("progress").to_dict()["to_haul"]] == ["B"]
    farm.draw("wells", point(2.5, 0.5), facts={"well_type": "private"})
    found = json.loads(run("report", farm.path, "progress", "--year=2027", "--format=json").out)
    assert [(each["field"], each["applied"], each["unit"]) for each in found["fields"]] == [
        ("A", 360_000, "gal"),
        ("B", 0, "gal"),
    ]
    assert found["fields"][1]["planned"] == pytest.approx(400_000, rel=0.01)
    assert [(each["field"], "Stay more than" in each["why"]) for each in found["broken"]] == [("B", True)]
    assert [(each["field"], each["rate"]) for each in found["openings"]] == [("B", 10_000)]
    assert "Plan again" in run("report", farm.path, "progress").out


def test_lines_that_only_wait_for_the_wells_to_be_confirmed_need_no_new_plan(farm, run):
    add_layer(farm, "wells", (point(1.5, 0.5), {"well_type": "private"}))
    said = run("report", farm.path, "progress", "--year=2027").words
    assert "Confirm the wells: 2 lines may still hold" in said
    assert "Plan again" not in said


@pytest.mark.parametrize(
    ("crop", "change", "warned"),
    [("alfalfa", {"rate_gal_ac": 6_000}, "smother"), ("corn grain", {"date": "2027-07-20"}, "between its rows")],
)
def test_a_line_changed_to_harm_the_crop_draws_a_warning(tmp_path, crop, change, warned):
    farm = made_up(tmp_path, {"A": {"crop": crop}}, stored_gal=160_000)
    farm.plan(2027, keep=True)
    assert farm.plan_line("2027-1").warnings == []
    assert warned in " ".join(map(str, farm.plan_line("2027-1", set=change).warnings))


def test_a_pass_that_was_logged_before_the_plan_does_not_count_as_its_line(tmp_path):
    farm = made_up(tmp_path, {"A": {}})
    farm.record({"field": "A", "date": "2026-10-01", "source": "Pit", "rate_gal_ac": 10_000, "method": "injected"})
    farm.plan(2027, keep=True, set=FALL)
    (found,) = farm.report("progress", year=2027).to_dict()["fields"]
    assert (found["planned"], found["applied"], found["left"]) == (5_500 * 40, 400_000, 5_500 * 40)


def test_job_sheets_and_the_week_work_from_the_kept_plan(farm, tmp_path):
    farm.plan_line("2027-1", set={"rate_gal_ac": 7_000})
    farm.plan_line("2027-2", state="barred")
    assert [(each.field, each.rate) for each in farm.report("job-sheet").sheets] == [("A", 7_000)]
    (saved := tmp_path / "saved.json").write_text(forecast([0] * 32, NOW))
    week = farm.week(forecast=saved, now=NOW, set={"soil_condition": "dry"})
    assert [each.name for each in week.fields] == ["A"]
    assert "These planned passes can go on" in " ".join(week.lines())
    assert len(farm.week(forecast=saved, now=NOW, set={"rate_gal_ac": 5_000}).fields) == 2


def test_rolling_lists_the_crops_carries_the_stock_and_names_the_samples_due(tmp_path, run):
    """The pit had 2,000,000 gal, and 400,000 were hauled."""
    farm = made_up(tmp_path, {"A": {"rotation": "corn, rye silage / soy", "rotation_start": 2027}})
    farm.record({"field": "A", "date": "2029-04-20", "source": "Pit", "rate_gal_ac": 10_000, "method": "injected"})
    done = run("roll", farm.path, "--year=2030")
    assert "Test the soil of A" in done.words
    assert "Have Pit analysed" in done.words
    assert "already" in farm.roll(2030).notes[0]
    assert farm.table("crops").filter(crop_year=2030)["crop"].to_list() == ["rye silage", "soybean"]
    assert farm.table("sources")["stored_gal"].to_list() == [2_000_000, 1_600_000]


@pytest.fixture
def half_mapped(tmp_path):
    """A depth map shows 1 ft of soil on the west half of A, and nothing elsewhere."""
    facts = FACTS | {"a2809_gal_ac": 10_000, "drains_to_depression": "no", "well_compensation_area": "no"}
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg", facts | {"county": "Door"})
    add_layer(farm, "fields", (box(0, 1), {"field": "A"}), (box(2, 3), {"field": "B"}))
    add_layer(farm, "bedrock", (box(-1, 0.5, -1, 2), {"bedrock_ft": 1}))
    add_table(farm, "sources", [PIT | {"stored_gal": 900_000}])
    farm.confirm(*THINGS)
    return farm


def open_acres(report):
    return {each.field: round(each.open_acres) for each in report.sheets}


def test_a_depth_that_a_plan_is_given_fills_only_the_maps_blanks(half_mapped, tmp_path):
    farm, deep = half_mapped, {"bedrock_ft": 30}
    plan = farm.plan(2027, keep=True, set=FALL | deep)
    assert {each.field: round(each.acres) for each in plan.applications} == {"A": 20, "B": 40}
    assert [each.message.endswith('bedrock, for "A".') for each in plan.warnings] == [True]
    assert open_acres(farm.report("job-sheet")) == {"A": 20, "B": 40}
    assert open_acres(farm.report("job-sheet", plan=plan, set=deep)) == {"A": 20, "B": 40}
    plan.save(file := tmp_path / "plan.csv")
    assert {each.field: round(each.acres["allowed"]) for each in farm.check(file).results} == {"A": 0, "B": 40}
    (saved := tmp_path / "forecast.json").write_text(forecast([0] * 30, NOW))
    week = farm.week(forecast=saved, now=NOW, set={"soil_condition": "dry"}).to_dict()["fields"]
    assert [round(each["windows"][0]["acres"]["allowed"]) for each in week] == [20, 40]


@pytest.mark.parametrize("is_on_the_lines", [False, True])
def test_a_depth_that_is_found_later_outranks_the_plans(half_mapped, is_on_the_lines):
    half_mapped.plan(2027, keep=True, set=FALL | {"bedrock_ft": 30})
    if is_on_the_lines:  # As some stored plans have it.
        with closing(sqlite3.connect(half_mapped.path)) as db, db:
            db.execute("UPDATE spreadable_plan_lines SET facts = json_set(facts, '$.bedrock_ft', '30')")
    assert half_mapped.report("progress").to_dict()["broken"] == []
    half_mapped.set_row("fields", {"field": "B", "bedrock_ft": 1})
    assert [each["field"] for each in half_mapped.report("progress").to_dict()["broken"]] == ["B"]
    assert open_acres(half_mapped.report("job-sheet")) == {"A": 20, "B": 0}


@pytest.mark.parametrize("said", ["answer", "farm"])
def test_a_term_does_not_outrank_what_the_farm_says_later(half_mapped, said):
    farm, thin = half_mapped, {"bedrock_ft": 1}
    farm.plan(2027, keep=True, set=FALL | {"bedrock_ft": 30})
    farm.answer("B", thin) if said == "answer" else farm.set(thin)
    assert "B" in [each["field"] for each in farm.report("progress").to_dict()["broken"]]
    assert open_acres(farm.report("job-sheet"))["B"] == 0
    assert "B" not in [each.field for each in farm.plan(2027).applications]


def test_a_plan_that_is_kept_holds_under_the_farms_own_facts_too(farm):
    """The farm's own figure is 10,000 gal/ac."""
    higher = {"a2809_gal_ac": 12_000}
    assert max(each.rate for each in farm.plan(2027, fresh=True, set=FALL | higher).applications) > 10_000
    kept = farm.plan(2027, keep=True, set=higher)
    assert [each.rate for each in kept.applications] == [10_000] * 2
    assert "did not replace" in kept.warnings[0].message
    assert farm.report("progress").to_dict()["broken"] == []


def test_a_line_keeps_its_own_fact_though_a_term_once_said_the_same(half_mapped):
    half_mapped.plan(2027, keep=True, set=FALL | {"bedrock_ft": 30})
    half_mapped.plan_line("2027-2", set={"bedrock_ft": "30"})
    assert half_mapped.snapshot.plan.passes[1].facts["bedrock_ft"] == "30"


def test_the_packages_plan_has_the_terms_that_hold(half_mapped, tmp_path):
    half_mapped.plan(2027, keep=True, set=FALL | {"bedrock_ft": 30})
    half_mapped.report("package", year=2027).save(tmp_path / "package.pdf")
    assert open_acres(half_mapped.report("job-sheet", plan=tmp_path / "package" / "plan.csv")) == {"A": 0, "B": 40}


@pytest.mark.parametrize("seen", [{"soil_condition": "saturated"}, {"frozen": "yes"}, {"rain_24h_in": 2}])
def test_what_is_seen_on_the_day_outranks_the_good_weather_in_a_plans_rows(farm, seen):
    plan = farm.plan(2027)
    assert open_acres(farm.report("job-sheet", plan=plan)) == {"A": 40, "B": 40}
    assert open_acres(farm.report("job-sheet", plan=plan, set=seen)) == {"A": 0, "B": 0}


def test_an_overdue_line_comes_after_all_that_is_logged(farm, monkeypatch):
    """The line's 10,000 gal/ac and the 9,000 logged since are over the year's 10,000."""
    job = {"field": "A", "source": "Other", "method": "injected", "rate_gal_ac": 9_000, "date": "2026-11-10"}
    farm.record(job)
    for module in ("kept_lines", "plan_progress"):
        monkeypatch.setattr(f"spreadable.planning.{module}.today", lambda: dt.date(2026, 11, 20))
    assert [each["field"] for each in farm.report("progress").to_dict()["broken"]] == ["A"]
    with pytest.raises(InputError, match="would not hold"):
        farm.plan_line("2027-1")


def test_the_sheet_of_a_line_to_come_heeds_a_kept_forecast_and_says_what_it_assumes(farm, tmp_path):
    """Over 1 in of forecast rain closes ground with under 5 ft of soil."""
    farm.plan_line("2027-1", set={"date": "2026-10-15"})
    farm.plan_line("2027-2", set={"date": "2026-11-12"})
    (saved := tmp_path / "forecast.json").write_text(forecast([15] * 30, eve := "2026-10-14T18:00:00-05:00"))
    farm.week(forecast=saved, now=eve, set={"soil_condition": "dry"})
    wet, cold = farm.report("job-sheet").sheets
    assert (wet.rate, cold.rate) == (0, 10_000)
    assert {"frozen", "rain_24h_in"} <= cold.assumed


@pytest.mark.parametrize("job", [{}, {"date": "2026-10-15", "method": "injected", "rate_gal_ac": 5_000}])
def test_no_sheet_assumes_away_a_forecast_of_snow(farm, tmp_path, job):
    farm.plan_line("2027-1", set={"date": "2026-10-15"})
    eve = "2026-10-14T18:00:00-05:00"
    (saved := tmp_path / "forecast.json").write_text(forecast([0] * 30, eve, snowfallAmount=[100] * 30))
    farm.week(forecast=saved, now=eve, set={"soil_condition": "dry"})
    with pytest.raises(InputError, match='Look at the ground on "A" first'):
        farm.report("job-sheet", set=job)


def test_a_plans_row_stays_off_ground_that_its_field_has_given_up(farm):
    row = farm.snapshot.plan.passes[0].facts | {"date": f"{dt.date.today().year + 1}-10-20", "crop_year": ""}
    farm.record({"field": "B", "date": "2020-10-10", "rate_gal_ac": 100})
    farm.split_field("A", {"A": box(0, 0.5), "East": box(0.5, 1)}, from_="2026-09-01")
    assert open_acres(farm.report("prescription", plan=[row])) == {"A": 20}
    for each in (row, row | {"date": "2026-09-15"}):
        assert sum(farm.check([each]).results[0].acres.values()) == pytest.approx(20, abs=0.1)


def test_the_checklist_judges_planned_lines_under_what_is_set(farm):
    def lacks(**facts):
        return " ".join(farm.report("package", year=2027, set=facts).to_dict()["missing"])

    assert "plan 2027-1" in lacks(in_plan="no")
    assert "plan 2027-1" not in lacks()


def test_a_plan_made_under_a_permit_is_not_used_without_it(farm, tmp_path):
    (permit := tmp_path / "permit.toml").write_text(
        '[[setback]]\nname = "wells"\ncitation = "Permit 2"\nfeatures = ["private well"]\nwithin = "900 ft"\n'
    )
    farm.plan(2027, keep=True, local=permit)
    (saved := tmp_path / "forecast.json").write_text(forecast([0] * 30, NOW))
    for use in (
        partial(farm.report, "job-sheet"),
        partial(farm.week, forecast=saved, now=NOW),
        partial(farm.plan_line, "2027-1"),
        partial(farm.plan, 2027),
        partial(farm.report, "progress"),
        partial(farm.report, "checklist", year=2027),
    ):
        with pytest.raises(InputError, match='local rules that are not given now: "Permit 2"'):
            use().to_dict()
        use(local=permit)
    farm.plan(2027, keep=True, set={"local_rules": ""})
    assert open_acres(farm.report("job-sheet")) == {"A": 40, "B": 40}
