"""A plan is good agronomy, over one year or five. Every farm is made up."""

import datetime as dt
import random

import pytest
from made_up_farms import THIN, RandomFarm, add_table

import spreadable
from spreadable import InputError

FACTS = {name: THIN[name] for name in ("cafo", "in_plan", "silurian", "bedrock_source", "risk_rank", "texture")}
FACTS |= {"water_table_in": 60, "no_till_years": 0, "setbacks_kept": "yes", "crop_cover": "none", "slope_pct": 1}
FACTS |= {
    "soil_group": "loamy",
    "yield_potential": "high",
    "irrigated": "no",
    "plan_followed": "yes",
    "drains_to_conduit": "no",
}
PIT = {"source": "Pit", "species": "dairy", "form": "liquid", "solids_pct": 6, "n": 24, "p2o5": 10, "k2o": 20}
"""Worked in at once, half of its N is available: 12 lb in 1,000 gal. So is 80% of its P2O5: 8 lb."""
GOALS = {"corn grain": 180, "corn silage": 20, "alfalfa": 5, "soybean": 50, "wheat": 80}


def made_up(folder, fields, p_ppm=20, **pit):
    """Return a farm of 40-acre fields, each of which grew its `crop` from 2025 to 2027."""
    farm = spreadable.Farm.create(folder / "farm.gpkg", FACTS)
    crops = {name: own.pop("crop", "corn grain") for name, own in fields.items()}
    add_table(
        farm, "fields", [{"field": name, "field_acres": 40, "bedrock_ft": 40} | own for name, own in fields.items()]
    )
    add_table(farm, "sources", [PIT | {"stored_gal": 2_000_000} | pit])
    grown = [(name, year, crop) for name, crop in crops.items() for year in (2025, 2026, 2027)]
    add_table(farm, "crops", [{"field": f, "crop_year": y, "crop": c, "yield_goal": GOALS[c]} for f, y, c in grown])
    test = {"date": "2025-10-01", "p_ppm": p_ppm, "k_ppm": 120, "om_pct": 3}
    add_table(farm, "soil-tests", [{"field": name, **test} for name in fields])
    return farm


def by_year(plan):
    totals = {}
    for each in plan.applications:
        totals[each.year] = totals.get(each.year, 0) + each.rate
    return totals


def test_no_pass_is_in_the_past_and_what_was_hauled_is_not_placed_again(tmp_path, monkeypatch):
    monkeypatch.setattr("spreadable.planning.year.plan.today", lambda: dt.date(2027, 5, 3))
    farm = made_up(tmp_path, {"A": {}, "B": {}}, stored_gal=800_000)
    farm.record({"field": "A", "date": "2026-10-20", "source": "PIT", "rate_gal_ac": 10_000, "method": "injected"})
    lines = farm.plan(2027).applications
    assert {each.day for each in lines} == {dt.date(2027, 5, 3)}
    assert sum(each.amount for each in lines) == 400_000
    with pytest.raises(InputError, match="still to come"):
        farm.plan(2026)


def test_standing_hay_is_not_smothered_or_tilled(tmp_path):
    farm = made_up(tmp_path, {"Hay": {"crop": "alfalfa", "a2809_gal_ac": 35_000}})
    lines = farm.plan(2027).applications
    assert [(each.rate, each.facts["pre_tillage_in"]) for each in lines] == [(5_000, 0)] * 2
    assert "incorporated" not in {each.method for each in lines}


def test_winter_wheat_is_fed_before_it_is_sown_or_lightly_on_top(tmp_path):
    farm = made_up(
        tmp_path, {"Wheat": {"crop": "wheat", "stream_ft": "none", "lake_ft": "none", "water_conduit_ft": "none"}}
    )
    (fall,), (spring,) = (farm.plan(2027, set={"windows": each}).applications for each in ("fall", "spring"))
    assert (fall.method, fall.day) == ("injected", dt.date(2026, 10, 9))
    assert (spring.method, spring.rate, spring.facts["pre_tillage_in"]) == ("surface", 5_000, 0)


def test_a_crew_takes_a_field_a_day_and_high_risk_last(tmp_path, monkeypatch):
    """Each field takes 15,500 x 40 = 620,000 gal. The middle of the fall is 23 October."""
    farm = made_up(tmp_path, {"A": {"risk_rank": "high"}, "B": {}, "C": {}}, stored_gal=1_860_000)
    plan = farm.plan(2027, keep=True, set={"windows": "fall", "day_gal": 620_000})
    days = [(each.field, each.day.day) for each in plan.applications]
    assert days == [("B", 22), ("C", 23), ("A", 24)]
    assert [(each.field, each.day.day) for each in farm.plan(2027, set={"day_gal": 10**7}).applications] == days
    monkeypatch.setattr("spreadable.planning.year.plan.today", lambda: dt.date(2026, 11, 14))
    assert [each.day.day for each in farm.plan(2027).applications] == [14, 14, 15]


def test_less_than_a_pass_waits_for_next_year_and_asks_for_no_acres(tmp_path):
    """A step of 500 gal/ac takes 20,000 gal."""
    (pit,) = made_up(tmp_path, {"A": {}}, stored_gal=215_000).plan(2027).to_dict()["sources"]
    assert (pit["left"], pit["acres_to_find"]) == (15_000, 0)


def test_a_plan_that_waits_on_a_question_says_how_to_answer_it_and_is_not_kept_empty(tmp_path, run):
    farm = made_up(tmp_path, {"A": {"bedrock_ft": ""}}, stored_gal=400_000)
    asked = run("plan", "farm.gpkg", "--year=2027").words
    assert "Answer the open questions" in asked
    assert "spreadable set farm.gpkg fields --set field=A --set bedrock_ft=..." in asked
    assert (run("plan", "farm.gpkg", "--year=2027", "--keep").code, farm.snapshot.plan) == (2, None)
    run("set", "farm.gpkg", "fields", "--set=field=A", "--set=bedrock_ft=40")
    kept = run("plan", "farm.gpkg", "--year=2027", "--keep", "-o", "plan.csv")
    assert kept.out == "The manure fits, in 1 pass. Kept as version 1.\n"


def test_a_pit_too_small_for_any_whole_field_goes_on_part_of_one(tmp_path):
    (line,) = made_up(tmp_path, {"A": {}}, stored_gal=60_000).plan(2027).applications
    assert line.acres < 40
    assert line.amount == pytest.approx(60_000, rel=0.03)


@pytest.mark.parametrize(("crop", "rate"), [("alfalfa", 12_500), ("soybean", 12_500), ("corn grain", 15_500)])
def test_no_crop_gets_more_n_than_it_can_use_whatever_rate_is_typed(tmp_path, crop, rate):
    """A legume's cap is 155 lb, and corn after corn needs 190. Manure left on top would allow more gallons."""
    farm = made_up(tmp_path, {"A": {"crop": crop, "a2809_gal_ac": 35_000}})
    plan = farm.plan(2027, set={"hay_gal_ac": 20_000})
    assert by_year(plan) == {2027: rate}
    assert {each.method for each in plan.applications} == {"injected"}


def test_no_pass_draws_a_warning_unless_it_is_pinned(tmp_path):
    """Over a growing crop, Table 1's 13,500 gal/ac may lawfully be passed."""
    farm = made_up(tmp_path, {"A": {"bedrock_ft": 4, "crop_cover": "established"}}, n=10, p2o5=2)
    (line,) = farm.plan(2027, set={"windows": "spring"}).applications
    assert (line.rate, line.cautions) == (13_500, ())
    (line,) = farm.plan(2027, set={"windows": "spring"}, pins="A=16000").applications
    assert [each.name for each in line.cautions] == ["liquid-over-the-limit-3-to-5-ft"]


def test_thin_soil_comes_last(tmp_path):
    farm = made_up(tmp_path, {"Thin": {"bedrock_ft": 4}, "Deep": {}}, stored_gal=600_000)
    assert {each.field for each in farm.plan(2027).applications} == {"Deep"}


def test_the_first_year_leaves_the_later_years_their_phosphorus(tmp_path):
    """At 70 ppm, eight crops of 180 bu may get the 8 x 68.4 lb that they remove: 8,550 gal/ac a year."""
    farm = made_up(tmp_path, {"A": {"rotation": "corn", "rotation_start": 2027}}, p_ppm=70, expected_gal=900_000)
    totals = by_year(farm.plan(2027, years=5))
    assert list(totals) == [2027, 2028, 2029, 2030, 2031]
    assert all(8_000 <= each <= 9_000 for each in totals.values()), totals


def test_credits_storage_and_fertilizer_carry_from_year_to_year(tmp_path):
    """15,500 gal/ac leave a tenth of their 372 lb of N, so the second year's corn needs 190 - 37.2."""
    farm = made_up(tmp_path, {"A": {"rotation": "corn", "rotation_start": 2027}}, stored_gal=740_000)
    found = farm.plan(2027, years=2).to_dict()
    assert [year["sources"][0]["placed"] for year in found["years"]] == [620_000, 120_000]
    (urea,) = (each for each in found["fertilizer"] if each["nutrient"] == "N")
    assert (urea["year"], urea["lb_ac"], urea["cost"]) == (2028, 117, pytest.approx(117 * 40 * 0.6))


def test_a_rotation_with_an_unknown_crop_or_no_start_is_named(tmp_path):
    farm = made_up(tmp_path, {"A": {"rotation": "corn, soy"}})
    (problem,) = add_table(farm, "fields", [{"field": "B", "rotation": "corn, kudzu", "rotation_start": 2027}]).problems
    assert '"kudzu" is no crop' in str(problem)
    assert "row 2" in str(problem)
    farm.set_row("fields", {"field": "A", "rotation": "corn, soy"})
    with pytest.raises(InputError, match='rotation of "A" has no first year'):
        farm.plan(2027, years=5)


@pytest.mark.parametrize("seed", range(3))
def test_a_random_farms_five_years_read_back_with_nothing_prohibited(tmp_path, seed):
    pick, made = random.Random(seed), RandomFarm.of(seed)
    made.tables["sources"][0] |= {"stored_gal": 1_500_000, "expected_gal": 1_500_000}
    for row in made.tables["soil-tests"]:
        row["p_ppm"] = pick.choice([20, 70, 120])
    for _, facts in made.layers["fields"]:
        rotation = pick.choices(["corn grain", "corn silage", "alfalfa"], k=pick.randint(1, 5))
        facts |= {"rotation": ", ".join(rotation), "rotation_start": pick.randint(2025, 2029)}
    farm = made.written(tmp_path / "farm.gpkg")
    (plan := farm.plan(2027, years=5)).save(tmp_path / "plan.csv")
    assert len(by_year(plan)) == 5
    for line, result in zip(plan.applications, farm.check(tmp_path / "plan.csv").results, strict=True):
        assert result.is_open
        assert result.acres["allowed"] >= line.acres
