"""Every view gives one job the same verdict, acres and rate."""

import datetime as dt
import random
import shutil

import geopandas
import numpy as np
import pytest
import shapely
from cli.test_week import forecast
from made_up_farms import INJECTED, NAMES, RandomFarm, add_table, box, random_pass

import spreadable
from spreadable.api.checking import check_rows

KNOLL = {"field": "Knoll", "source": "Main pit", "rate_gal_ac": 9_000, **INJECTED}


def answer(found):
    """What all views have in common, from a result as JSON holds it."""
    acres = {verdict: pytest.approx(size, abs=0.11) for verdict, size in found["acres"].items()}
    rate = found["max_rate"]["value"]
    return found["verdict"], acres, rate and pytest.approx(rate, abs=1)


@pytest.fixture
def demo(rough_dairy, tmp_path):
    return spreadable.Farm(shutil.copy(rough_dairy / "farm.gpkg", tmp_path))


SOLID = {"source": "Pack", "date": "2026-09-20", "species": "dairy", "form": "solid", "n": 10, "p2o5": 5, "k2o": 8}


def varied_pass(pick, field):
    """Liquid or solid, worked in or not, and sometimes on part of its field."""
    job = random_pass(pick) | {"field": field}
    if pick.random() < 0.3:
        del job["rate_gal_ac"]
        job |= {"source": "Pack", "rate_ton_ac": pick.choice([5, 12, 30]), "method": "incorporated"}
        job |= {"incorporation_hours": 0}
    elif pick.random() < 0.3:
        del job["depth_in"]
        job["method"] = "surface"
    return job | pick.choice([{}, {}, {"acres": pick.choice([5, 15])}, {"part": pick.choice(["east", "west"])}])


@pytest.fixture(params=range(8))
def random_farm(request, tmp_path):
    """A farm with a log and a budget, most often with a field that has since been changed; and a job for it."""
    made_up, pick = RandomFarm.of(seed := request.param), random.Random(-seed)
    made_up.tables["sources"].append(SOLID)
    farm, log = made_up.written(tmp_path / "farm.gpkg"), [varied_pass(pick, pick.choice(NAMES)) for _ in range(8)]
    add_table(farm, "log", [row | {"date": row["date"] + pick.choice(["", " 08:00"])} for row in log])
    day = dt.date(2026, 10, 20)
    match seed % 4:
        case 1:
            farm.rename_field("N1", "Top")
        case 2:
            farm.merge_fields(["N1", "N2"], "Big", from_=day)
        case 3:
            farm.split_field("N1", {"West": box(0, 0.5), "East": box(0.5, 1)}, from_=day)
    date = pick.choice(log)["date"] if seed % 4 < 2 else str(day)
    return farm, varied_pass(pick, farm.fields[0]) | {"date": date}


def test_every_view_agrees(random_farm, tmp_path):
    farm, job = random_farm
    anywhere = {name: value for name, value in job.items() if name != "field"}
    checked = {name: farm.check(set=job | {"field": name}).to_dict()["results"][0] for name in farm.fields}
    expected = {name: answer(each) for name, each in checked.items()}

    rows = spreadable.check([job | {"field": name} for name in farm.fields], farm=farm.path).to_dict()["results"]
    assert {each["field"]: answer(each) for each in rows} == expected

    (mapped,) = farm.map(set=anywhere).to_dict()["jobs"]
    assert {each["field"]: answer(each) for each in mapped["fields"]} == expected

    now = f"{job['date']}T18:00Z"
    (saved := tmp_path / "forecast.json").write_text(forecast([0] * 30, now))
    hourly = {name: value for name, value in anywhere.items() if name not in ("date", "rain_24h_in")}
    week = farm.week(set=hourly, forecast=saved, now=now).to_dict()
    assert {each["field"]: answer(each["windows"][0]) for each in week["fields"]} == expected

    for sheet in farm.report("job-sheet", set=anywhere).sheets:
        allowed = checked[sheet.field]["acres"]["allowed"]
        assert sheet.acres.get(sheet.asked, 0) == pytest.approx(allowed, abs=0.11)
        if allowed and not sheet.is_beside_others:
            farm.report("prescription", fields=[sheet.field], set=anywhere).save(file := tmp_path / "job.shp")
            ground = geopandas.read_file(file).to_crs(3071)
            rates = ground.GAL_AC if "rate_gal_ac" in job else ground.TON_AC
            assert allowed - 1.5 <= shapely.area(ground[rates == sheet.asked].geometry).sum() / 4_046.856 <= allowed

    receipt = farm.record(job)
    assert answer(farm.audit().to_dict()["results"][-1]) == expected[job["field"]]
    assert [answer(each.to_dict()) for each in farm.audit_added(receipt).results] == [expected[job["field"]]]


def test_a_remedy_and_the_highest_rate_hold_when_they_are_checked(random_farm):
    farm, job = random_farm
    rate = "rate_gal_ac" if "rate_gal_ac" in job else "rate_ton_ac"
    for row in (job | {"field": name} for name in farm.fields):
        (found,) = farm.check([row]).to_dict()["results"]
        changes = [each["set"] for each in found["remedies"]]
        changes += [{rate: most}] if (most := found["max_rate"]["value"] or 0) >= (100 if "gal" in rate else 1) else []
        assert {farm.check([row | each]).verdicts[0] for each in changes} <= {"allowed", "partly-allowed"}


def test_the_standing_map_and_the_plan_offer_only_what_a_check_allows(random_farm, monkeypatch):
    farm, _ = random_farm
    monkeypatch.setattr("spreadable.planning.farm_maps.today", lambda: dt.date(2027, 1, 2))
    for field in farm.map(set={"form": "liquid", "method": "injected"}).to_dict()["jobs"][0]["fields"]:
        for day in ("2027-04-22", "2027-10-15"):
            job = INJECTED | {"field": field["field"], "source": "Pit", "date": day, "rate_gal_ac": 100}
            (checked,) = farm.check(set=job).results
            assert field["max_rate"]["value"] <= checked.max_rate.value + 1 or checked.needs
    farm.set_row("sources", {"source": "Pit", "date": "2026-09-20", "stored_gal": 500_000})
    planned = [each.facts for each in farm.plan(2028).applications]
    assert planned
    assert set(farm.check(planned).verdicts) <= {"allowed", "partly-allowed"}


def test_a_job_with_no_hour_comes_after_the_days_logged_passes(demo):
    """Table 1 allows 13,500 gal/ac in a week on Knoll, so 4,500 are left."""
    demo.record(KNOLL | {"date": "2027-10-15 08:00"})
    job = KNOLL | {"date": "2027-10-15"}
    (checked,) = demo.check(set=job).to_dict()["results"]
    (mapped,) = demo.map(set=job).to_dict()["jobs"][0]["fields"]
    assert [(each["verdict"], each["max_rate"]["value"]) for each in (checked, mapped)] == [("prohibited", 4_500)] * 2
    demo.record(job)
    morning, later = demo.audit().results[-2:]
    assert (list(morning.broken), later.verdict) == ([], "prohibited")


def test_the_standing_map_knows_the_log_and_the_budget(demo, monkeypatch):
    monkeypatch.setattr("spreadable.planning.farm_maps.today", lambda: dt.date(2026, 12, 29))
    job = demo.map(set={"form": "liquid", "method": "injected"}).to_dict()["jobs"][0]
    fields = {each["field"]: each for each in job["fields"]}
    assert "Main pit" in job["assumes"]
    (full_rate,) = demo.map(set=KNOLL | {"field": "Heifer Barn", "date": "2027-10-15"}).to_dict()["jobs"][0]["fields"]
    assert (full_rate["verdict"], full_rate["acres"]["allowed"]) == ("prohibited", 0)
    for name in ("Quarry", "Heifer Barn"):
        light = KNOLL | {"field": name, "rate_gal_ac": 500}
        checked = [demo.check(set=light | {"date": day}).results[0] for day in ("2027-04-22", "2027-10-15")]
        assert fields[name]["max_rate"]["value"] == pytest.approx(min(each.max_rate.value for each in checked), abs=1)
    assert fields["Quarry"]["max_rate"]["value"] < 13_500


def standing_rate(farm, field, season="thawed ground", **facts):
    jobs = farm.map(set={"field": field, "form": "liquid", "method": "injected"} | facts).to_dict()["jobs"]
    return next(job["fields"][0]["max_rate"]["value"] for job in jobs if job["season"] == season)


@pytest.mark.parametrize(
    ("today", "logged"),
    [
        ("2027-01-02", "2026-11-02"),
        ("2027-05-02", "2027-04-30"),
        ("2027-10-20", "2027-10-19"),
        ("2027-01-02", "2027-10-16"),
    ],
)
def test_the_standing_map_offers_nothing_on_a_field_whose_budget_is_spent(demo, monkeypatch, today, logged):
    monkeypatch.setattr("spreadable.planning.farm_maps.today", lambda: dt.date.fromisoformat(today))
    assert standing_rate(demo, "Rented") > 0
    demo.record(KNOLL | {"field": "Rented", "date": logged, "rate_gal_ac": 40_000})
    assert standing_rate(demo, "Rented") == 0


def test_no_zone_of_the_standing_map_has_more_than_either_crop_year_allows(demo, monkeypatch):
    monkeypatch.setattr("spreadable.planning.farm_maps.today", lambda: dt.date(2027, 1, 2))

    def rates(**facts):
        (job,) = demo.map(set={"form": "liquid", "method": "injected", "frozen": "no"} | facts).jobs
        return np.array([zone.max_rate.value for field in job.results for zone in field.zones])

    assert (rates() <= np.minimum(rates(crop_year=2027), rates(crop_year=2028))).all()


def test_the_standing_map_can_be_drawn_for_one_crop_year(demo, monkeypatch):
    monkeypatch.setattr("spreadable.planning.farm_maps.today", lambda: dt.date(2027, 1, 2))
    by_year = [standing_rate(demo, "Quarry", crop_year=year) for year in (2027, 2028)]
    assert standing_rate(demo, "Quarry") == min(by_year) < max(by_year)


@pytest.mark.parametrize(
    ("today", "days"),
    [
        ("2028-01-02", ["15 October 2028", "2 January 2028", "15 February 2028"]),
        ("2028-03-01", ["15 October 2028", "15 December 2028", "1 March 2028"]),
        ("2027-11-20", ["20 November 2027", "15 December 2027", "15 February 2028"]),
    ],
)
def test_a_season_that_has_begun_is_drawn_for_today(demo, monkeypatch, today, days):
    monkeypatch.setattr("spreadable.planning.farm_maps.today", lambda: dt.date.fromisoformat(today))
    jobs = demo.map(set={"field": "Knoll", "form": "solid", "method": "surface"}).jobs
    assert [f"spreading on {day}," in job.assumes for job, day in zip(jobs, days, strict=True)] == [True] * 3


def test_the_standing_rate_holds_for_a_source_with_less_n_and_more_p(demo, monkeypatch):
    monkeypatch.setattr("spreadable.planning.farm_maps.today", lambda: dt.date(2027, 10, 1))
    add_table(demo, "sources", [{"source": "Rich", "species": "dairy", "form": "liquid", "n": 18, "p2o5": 60}])
    fields = demo.map(set={"form": "liquid", "method": "injected"}).to_dict()["jobs"][0]["fields"]
    caps = {}
    for source in ("Main pit", "Rich"):
        (job,) = demo.map(set=INJECTED | {"source": source, "date": "2027-10-15", "rate_gal_ac": 100}).to_dict()["jobs"]
        caps[source] = [each["max_rate"]["value"] for each in job["fields"]]
    assert any(rich < main for main, rich in zip(*caps.values(), strict=True))
    assert [each["max_rate"]["value"] for each in fields] == pytest.approx(list(map(min, *caps.values())), abs=1)


@pytest.mark.parametrize(
    ("done", "asked"), [({"part": "east"}, {"part": "west"}), ({"acres": 20}, {"acres": 15})], ids=["parts", "acres"]
)
def test_no_machine_is_sent_over_ground_that_a_job_must_keep_off(demo, tmp_path, done, asked):
    """Twice 9,000 gal/ac is over Table 1's 13,500 in a week, and twice 4,000 is not."""
    demo.record(KNOLL | {"date": "2027-10-20"} | done)
    job = KNOLL | {"date": "2027-10-21"} | asked
    assert demo.check(set=job).verdicts == ["allowed"]
    (sheet,) = demo.report("job-sheet", set=job).to_dict()["fields"]
    assert (sheet["rate"], "KEEP OFF the ground already spread" in sheet["notices"]) == (9_000, True)
    with pytest.raises(spreadable.InputError, match='no prescription for "Knoll"'):
        demo.report("prescription", set=job).save(tmp_path / "heavy.shp")
    demo.report("prescription", set=job | {"rate_gal_ac": 4_000}).save(tmp_path / "light.shp")
    assert geopandas.read_file(tmp_path / "light.shp").GAL_AC.max() == 4_000


def test_a_sheet_for_a_part_names_it_and_does_not_guess_its_acres(demo):
    (sheet,) = demo.report("job-sheet", set=KNOLL | {"date": "2027-10-21", "part": "west"}).to_dict()["fields"]
    assert (sheet["notices"], sheet["amount"]) == (['Only on the part "west"'], None)


def test_a_job_before_a_change_that_is_yet_to_come_is_on_the_ground_of_its_date(demo):
    year = max(2027, dt.date.today().year + 1)
    demo.record(KNOLL | {"date": f"{year}-10-20"})
    demo.rename_field("Knoll", "Top")
    demo.rename_field("Stony", "Knoll", from_=f"{year}-10-25")
    job = KNOLL | {"date": f"{year}-10-21"}
    (mapped,) = demo.map(set=job).to_dict()["jobs"][0]["fields"]
    assert [*demo.check(set=job).verdicts, *demo.check([job]).verdicts, mapped["verdict"]] == ["prohibited"] * 3


def test_another_field_is_offered_only_if_the_job_holds_there_in_its_own_crop_year(demo_folder):
    demo = spreadable.Farm(demo_folder / "farm.gpkg")
    job = KNOLL | {"field": "Church", "date": "2027-09-10", "crop_year": 2027, "rate_gal_ac": 12_000}
    offered = demo.check([job | {"bedrock_ft": 1}]).results[0].other_fields
    assert offered
    assert all(demo.check(set=job | {"field": each.field}).results[0].is_open for each in offered)


@pytest.mark.parametrize(
    ("field", "rows"),
    [
        ("Stony", [{"date": day, "total_gal": 170_000} for day in ("2027-02-01", "2027-02-02")]),
        ("Knoll", [{"date": "2027-04-21", "total_gal": 300_000}] * 2),
    ],
)
def test_a_remedy_for_a_job_of_several_rows_says_so_and_holds_on_them_all(demo_folder, field, rows):
    demo = spreadable.Farm(demo_folder / "farm.gpkg")
    job = INJECTED | {"field": field, "source": "Main pit", "job": "J", "setbacks_kept": "yes"}
    rows = [job | each for each in rows]
    remedies = [each.remedies[0] for each in demo.check(rows).results]
    assert all(each.text.endswith("for every row of its job") for each in remedies)
    assert demo.check([row | each.set for row, each in zip(rows, remedies, strict=True)]).verdicts == ["allowed"] * 2


def test_a_result_cannot_be_changed_through_what_it_hands_out(demo):
    (result,) = demo.check(set=KNOLL | {"date": "2027-10-21", "rate_gal_ac": 20_000}).results
    result.acres["allowed"] = 99
    assert result.to_dict()["acres"]["allowed"] == 0
    for mapping in (result.facts, result.broken):
        with pytest.raises(TypeError):
            mapping["field"] = None


def test_a_map_and_a_sheet_take_a_list_of_fields_as_a_check_does(demo):
    job = KNOLL | {"field": "Knoll & Pit", "date": "2027-10-21"}
    checked, mapped = demo.check(set=job).to_dict()["results"], demo.map(set=job).to_dict()["jobs"][0]["fields"]
    assert list(map(answer, mapped)) == list(map(answer, checked))
    assert [each.field for each in demo.report("job-sheet", set=job).sheets] == ["Knoll", "Pit"]
    with pytest.raises(spreadable.InputError, match='how much goes on each of "Knoll & Pit"'):
        demo.map(set=job | {"acres": 20})


@pytest.mark.parametrize("amount", [{"rate_gal_ac": 16_000}, {"total_gal": 320_000, "acres": 20}])
def test_a_described_job_on_two_fields_is_judged_as_a_row_is(demo, amount):
    job = INJECTED | {"field": "Knoll & Pit", "source": "Main pit", "date": "2027-10-21"} | amount
    described, written = (each.to_dict()["results"] for each in (demo.check(set=job), demo.check([job])))
    assert (described[0]["field"], described[0]["verdict"]) == ("Knoll", "prohibited")
    assert list(map(answer, described)) == list(map(answer, written))


@pytest.mark.parametrize(
    ("amount", "verdict"),
    [
        ({"total_gal": 2_400_000, "acres": 200}, "prohibited"),  # Over 30,000 gal/ac on the 75 acres that there are.
        ({"total_gal": 9_000_000}, "prohibited"),
        ({"total_gal": 1_100_000, "acres": 90}, "cannot-tell"),  # From 12,200 to 14,700, against 13,500.
        ({"total_gal": 740_000, "acres": 74}, "allowed"),
        ({"total_gal": 300_000, "acres": 30}, "allowed"),
    ],
)
def test_the_amounts_of_a_job_on_two_fields_must_fit_on_them(demo, amount, verdict):
    demo.set_row("sources", {"source": "Main pit", "date": "2027-10-01", "n": 18, "p2o5": 7, "k2o": 17})
    job = INJECTED | {"field": "Knoll & Stony", "source": "Main pit", "date": "2027-10-21"} | amount
    assert demo.check(set=job).verdicts[0] == verdict
    assert demo.audit_added(demo.record(job)).results[0].verdict == verdict


def test_the_apps_check_uses_the_farm_for_any_list_of_its_fields(demo):
    job = KNOLL | {"field": "Middle 80, West 80, North 80", "date": "2027-10-21", "rate_gal_ac": 30_000}
    report, has_farm = check_rows([job], demo)
    assert (has_farm, report.verdicts) == (True, ["prohibited"] * 3)


def test_a_sheet_never_raises_the_rate_to_fit_its_acres_on_the_open_ground(demo):
    job = KNOLL | {"field": "Ledge", "date": "2027-10-21", "rate_gal_ac": 3_000, "acres": 33, "setbacks_kept": "yes"}
    for report in (demo.report("job-sheet", set=job), demo.report("prescription", plan=[job])):
        (sheet,) = report.to_dict()["fields"]
        assert (sheet["rate"], sheet["asked_rate"]) == (3_000, 3_000)
        assert sheet["amount"] == pytest.approx(3_000 * sheet["acres"], rel=0.001)
        assert any(each.startswith("The job is for 33.0 acres") for each in sheet["notices"])
        assert sheet["reasons"]


def test_a_sheet_for_some_acres_gives_their_amount(demo):
    (sheet,) = demo.report("job-sheet", set=KNOLL | {"date": "2027-10-21", "acres": 10}).to_dict()["fields"]
    assert (sheet["acres"], sheet["amount"]) == (10, 90_000)


def test_ground_that_is_said_to_be_under_snow_gets_a_sheet_that_says_what_it_waits_on(demo):
    job = {"field": "Bridge", "source": "Heifer pack", "method": "surface", "rate_ton_ac": 10, "date": "2027-12-20"}
    (sheet,) = demo.report("job-sheet", set=job | {"soil_condition": "snow covered"}).to_dict()["fields"]
    assert sheet["rate"] == 0
    assert {"frozen", "snow_in"} & set(sheet["needs"])


@pytest.mark.parametrize("today", ["2027-01-30", "2027-02-05", "2027-04-03"])
def test_the_standing_map_of_frozen_ground_keeps_to_this_years_budget_until_spring(demo, monkeypatch, today):
    monkeypatch.setattr("spreadable.planning.farm_maps.today", lambda: dt.date.fromisoformat(today))
    assert standing_rate(demo, "Rented", "frozen ground") > 0
    demo.record(KNOLL | {"field": "Rented", "date": "2026-11-02", "rate_gal_ac": 22_000})
    assert standing_rate(demo, "Rented", "frozen ground") == 0


def test_no_rate_is_offered_for_more_acres_than_are_open(demo):
    job = KNOLL | {"field": "Ledge", "date": "2027-10-21", "rate_gal_ac": 1_000}
    (whole,) = demo.check(set=job).results
    (over,) = demo.check(set=job | {"acres": sum(whole.acres.values())}).results
    assert (whole.verdict, over.verdict) == ("partly-allowed", "prohibited")
    assert over.max_rate.value == over.rate_cap.value == 0 < whole.max_rate.value


@pytest.mark.parametrize(("when", "warned"), [("2027-10-20", True), ("2027-10-21 08:00", True), ("2027-10-21", False)])
def test_a_job_before_a_logged_pass_is_told_of_it(demo, when, warned):
    demo.record(KNOLL | {"date": "2027-10-21 14:00"})
    for view in (demo.check, demo.map):
        assert ('later passes on "Knoll"' in str(view(set=KNOLL | {"date": when}).warnings)) == warned
