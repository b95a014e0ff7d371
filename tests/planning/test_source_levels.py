"""A pit's level in a plan, the storage report and a new crop year. The expected figures are worked by hand.

100 cows at 17.7 gal, and 230 gal of water, are 2,000 gal a day.
"""

import datetime as dt
import json

import pytest
from made_up_farms import add_table
from planning.test_agronomy import PIT, made_up
from planning.test_papers import COWS

from spreadable.farm.herd import manure_made

CORN = {"rotation": "corn", "rotation_start": 2027}


@pytest.fixture(autouse=True)
def _new_years_eve(monkeypatch):
    for module in ("year.plan", "year.supplies", "papers.farm_year", "papers.storage_levels", "papers.what_if"):
        monkeypatch.setattr(f"spreadable.planning.{module}.today", lambda: dt.date(2026, 12, 31))


def dairy(folder, fields="ABC", **pit):
    stock = {"date": "2026-12-30", "stored_gal": 300_000, "capacity_gal": 900_000, "other_gal": 83_950}
    farm = made_up(folder, {name: dict(CORN) for name in fields}, **stock | pit)
    add_table(farm, "herd", [COWS])
    return farm


def haul(farm, day, gallons):
    job = {"field": "A", "source": "Pit", "method": "injected", "acres": 40}
    farm.record({**job, "date": day, "rate_gal_ac": gallons / 40})


def to_place(found):
    return found["sources"][0]["placed"] + found["sources"][0]["left"]


def storage(farm):
    return farm.report("storage", year=2027).to_dict()


def test_a_winter_stock_gains_only_what_follows_it_and_loses_no_earlier_pass(tmp_path):
    """30 April is 121 days after 30 December."""
    farm = dairy(tmp_path)
    haul(farm, "2026-10-20", 200_000)
    assert to_place(farm.plan(2027, keep=True).to_dict()) == 300_000 + 121 * 2_000
    assert storage(farm)["warnings"] == []


def test_an_undated_stock_is_of_23_october_in_the_plan_and_the_report(tmp_path):
    """31 December is 69 days later, and 30 April 189."""
    farm = dairy(tmp_path, date="")
    haul(farm, "2026-10-05", 200_000)
    plan, report = farm.plan(2027).to_dict(), storage(farm)
    assert to_place(plan) == 100_000 + 189 * 2_000
    assert report["sources"][0]["highest_levels"]["2026-12"] == 100_000 + 69 * 2_000
    assert all("has no date" in str(each["warnings"]) for each in (plan, report))


def test_a_pit_with_no_stock_was_empty_last_spring_in_the_plan_and_the_report(tmp_path):
    """From 30 April, 700,000 gal take 350 days to come in: until 15 April. 31 December is 245 days on."""
    farm = dairy(tmp_path, date="", stored_gal="", capacity_gal=700_000)
    (pit,) = storage(farm)["sources"]
    assert (pit["overflows"], pit["highest_levels"]["2026-12"], pit["level_measured"]) == ("2027-04-16", 490_000, None)
    assert to_place(farm.plan(2027, keep=True).to_dict()) == 730_000
    assert storage(farm)["sources"][0]["overflows"] is None


def test_what_is_expected_replaces_the_herds_manure_in_the_plan_and_the_report(tmp_path):
    """605,000 gal in the 121 days to 30 April are 5,000 a day, so the pit is full after 60: on 28 February."""
    farm = dairy(tmp_path, expected_gal=605_000, capacity_gal=600_000)
    assert "Pit overflows from 1 Mar 2027" in " ".join(farm.plan(2027, keep=True).lines())
    assert storage(farm)["sources"][0]["overflows"] == "2027-03-01"


def test_a_pass_with_no_source_lowers_the_pit_in_the_plan_and_the_report(tmp_path):
    """31 January is 32 days after the stock."""
    farm = dairy(tmp_path)
    farm.record({"field": "A", "date": "2026-12-30", "method": "injected", "acres": 40, "rate_gal_ac": 5_000})
    assert to_place(farm.plan(2027).to_dict()) == 100_000 + 121 * 2_000
    assert storage(farm)["sources"][0]["highest_levels"]["2027-01"] == 100_000 + 32 * 2_000


def test_a_later_year_planned_alone_does_not_place_the_first_years_stock_again(tmp_path):
    farm = made_up(tmp_path, {name: dict(CORN) for name in "ABC"}, stored_gal=400_000, expected_gal=600_000)
    left = farm.plan(2027, years=2, keep=True).to_dict()["years"][0]["sources"][0]["left"]
    assert to_place(farm.plan(2028).to_dict()) == left + 600_000


def test_a_stock_dated_after_its_passes_is_placed_only_once(tmp_path):
    farm = made_up(tmp_path, {name: dict(CORN) for name in "AB"}, stored_gal=400_000, date="2027-06-01")
    (pit,) = farm.plan(2027, years=2).to_dict()["sources"]
    assert pit["placed"] + pit["left"] == 400_000


def test_a_pit_that_only_a_later_herd_fills_is_planned_from_then_on(tmp_path):
    """From 1 September 2027 to 30 April 2028 are 243 days, and 100 cows make 3,200 gal a day with their water."""
    farm = dairy(tmp_path)
    farm.set_row("sources", PIT | {"source": "New pit"})
    farm.set_row("herd", COWS | {"group": "new cows", "source": "New pit", "crop_year": 2028})
    years = farm.plan(2027, years=2).to_dict()["years"]
    assert [(each["sources"][0]["source"], to_place(each)) for each in years] == [("New pit", 0), ("New pit", 777_600)]


def test_last_years_stock_is_carried_by_the_herd_and_the_log(tmp_path):
    farm = dairy(tmp_path, date="2026-04-30")
    haul(farm, "2026-05-01", 280_000)
    assert to_place(farm.plan(2027).to_dict()) == 20_000 + 365 * 2_000


def test_a_pit_is_opened_before_it_overflows_and_never_overdrawn(tmp_path):
    """It is full on 20 April, 111 days on."""
    farm = dairy(tmp_path, capacity_gal=522_000)
    plan = farm.plan(2027, keep=True)
    assert dt.date(2027, 4, 15) <= plan.applications[0].day <= dt.date(2027, 4, 21)
    assert plan.to_dict()["sources"][0]["overflow"] == 0
    report = storage(farm)
    assert (report["sources"][0]["overflows"], report["warnings"]) == (None, [])


def test_an_overflow_that_no_pass_can_prevent_is_given_its_day_and_its_peak(tmp_path):
    """It is full on 30 March, 90 days on, and gains 15 days more before the window opens."""
    said = " ".join(dairy(tmp_path, capacity_gal=480_000).plan(2027).lines())
    assert "Pit overflows from 31 Mar 2027, by up to 30,000 gal." in said
    assert "The manure fits" not in said


def test_a_small_pit_is_emptied_late_in_the_fall(tmp_path):
    """From 23 October to 15 April, 348,000 gal come in; from 15 November, 302,000."""
    farm = dairy(tmp_path, date="2027-09-01", stored_gal=150_000, capacity_gal=330_000)
    assert farm.plan(2028).to_dict()["sources"][0]["overflow"] == 0


def test_a_pass_before_an_early_planting_takes_only_what_is_there_by_then(tmp_path):
    """By 17 April, 108 days on, there are 516,000 gal. A step of the rate takes 20,000."""
    farm = dairy(tmp_path, "A")
    farm.set_row("crops", {"field": "A", "crop_year": 2027, "planting_date": "2027-04-18"})
    assert [each.amount for each in farm.plan(2027).applications] == [500_000]


def test_the_first_year_that_does_not_fit_asks_its_questions(tmp_path):
    farm = dairy(tmp_path, "AB")
    farm.set({"plan_followed": "", "well_compensation_area": "no", "incorporation_required": "no", "county": "Dane"})
    farm.set({"tiled": "no"} | dict.fromkeys(("stream_ft", "lake_ft", "water_conduit_ft"), "none"))
    for name in "AB":
        farm.set_row("fields", {"field": name, "rotation_p_index": 2})
        farm.set_row("crops", {"field": name, "crop_year": 2027, "p_index": 2})
    plan = farm.plan(2027, years=3)
    found = plan.to_dict()
    assert found["questions_year"] == 2028
    assert "p_index" in {each["name"] for each in found["questions"]}
    assert "2029: Answer the open questions" in " ".join(plan.lines())


def test_the_package_tells_of_a_later_year_whose_manure_has_nowhere_to_go(tmp_path):
    """One field takes at most 800,000 gal a year, and from 2028 the herd makes over 3,000,000."""
    farm = dairy(tmp_path, "A")
    farm.set_row("herd", COWS | {"head": 500, "crop_year": 2028}, add=True)
    farm.plan(2027, years=2, keep=True)
    assert "Land or storage for Pit" in str(farm.report("package", year=2027).missing)


def test_what_if_tells_of_the_overflow_that_a_change_would_bring(tmp_path):
    """A pit of 480,000 gal is full on 30 March."""
    said = " ".join(dairy(tmp_path).what_if(2027, capacity={"Pit": 480_000}).lines())
    assert "Then Pit overflows from 31 Mar 2027" in said


def test_an_id_never_passes_to_another_field(tmp_path):
    farm = dairy(tmp_path, "AB")

    def ids(pin, **options):
        return [each.id for each in farm.plan(2027, keep=True, pins=f"{pin}=13500", **options).applications]

    assert ids("A") == ["plan 2027-1"]
    farm.plan_line("2027-1", state="free")
    assert ids("B") == ["plan 2027-2"]
    assert ids("B", fresh=True) == ["plan 2027-2"]
    assert ids("A", fresh=True) == ["plan 2027-3"]


@pytest.mark.parametrize(
    ("spring", "made", "basis"),
    [(500_000, 900_000, "the log of crop year 2026, which is over the 730,000"), (100_000, 730_000, "500,000 gal in")],
)
def test_a_finished_years_log_raises_the_books_figure_and_never_lowers_it(tmp_path, spring, made, basis):
    farm = dairy(tmp_path, "A")
    for day, gallons in {"2025-10-20": 400_000, "2026-04-25": spring, "2026-10-20": 800_000}.items():
        haul(farm, day, gallons)
    found = manure_made(farm.snapshot, 2027, dt.date(2026, 12, 31))["Pit"]
    assert (found.amount, basis in found.basis) == (pytest.approx(made), True)


def test_rolling_tells_of_passes_never_logged_and_stores_no_more_than_a_pit_holds(tmp_path, monkeypatch):
    """1 September is 245 days after 30 December."""
    farm = dairy(tmp_path, "A", capacity_gal=700_000)
    farm.plan(2027, keep=True, pins="A=10000")
    assert not any("Pit would" in str(each) for each in farm.roll(2028).warnings)
    assert farm.table("sources")["stored_gal"].to_list() == [300_000, 790_000 - 400_000]
    farm.undo()
    monkeypatch.setattr("spreadable.planning.new_crop_year.today", lambda: dt.date(2027, 9, 1))
    said = json.dumps(farm.roll(2028).to_dict()["warnings"])
    assert "lacks 1 planned pass from Pit, so that 400,000 gal" in said
    assert "would hold 790,000 gal" in said
    assert farm.table("sources")["stored_gal"].to_list() == [300_000, 700_000]
