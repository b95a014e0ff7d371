"""Blanks, recalled figures and ground inside water, each of which once passed. Everything here is made up."""

import json

import pytest
import shapely

import spreadable

FACTS = {
    **{"cafo": "no", "silurian": "yes", "bedrock_ft": 4, "texture": "loam", "crop_cover": "none", "no_till_years": 0},
    **{"setbacks_kept": "yes", "soil_condition": "dry", "depth_in": 4, "pre_tillage_in": 6, "in_plan": "yes"},
    **{"bedrock_source": "verified", "risk_rank": "low", "rain_24h_in": 0, "water_table_in": 60, "county": "Door"},
    **{"drains_to_depression": "no", "slope_pct": 1, "planting_date": "2027-05-10"},
}
OF_THE_PLAN = {
    **{"a2809_gal_ac": 25_000, "p_ppm": 20, "p_index": 2},
    **{"drains_to_conduit": "no", "well_compensation_area": "no"},
}
DEEP = {"silurian": "no", "bedrock_ft": 30}
NO_WATER = dict.fromkeys(("stream_ft", "lake_ft", "water_conduit_ft"), "none")
PASS = {"field": "N1", "date": "2026-10-14", "rate_gal_ac": 10_000, "method": "injected"}
WEST, SOUTH, SIDE = 710_000, 450_000, 1_320 * 0.3048
"""A field of 40 acres."""
LAYERS = ("wells", "conduits", "channels", "depressions", "streams", "lakes", "water-conduits", "wetlands")


def judged(row, facts, farm=None):
    stated = {name: value for name, value in facts.items() if value is not None}
    [result] = spreadable.check([PASS | row], set=stated, farm=farm).results
    return result


@pytest.mark.parametrize("plan", [OF_THE_PLAN, {"plan_followed": "yes"}])
@pytest.mark.parametrize("row", [{}, {"date": "2027-04-21", "rate_gal_ac": 9_000}])
def test_a_plain_pass_needs_five_facts_of_the_plan_or_the_farms_word(row, plan):
    result = judged(row, FACTS | plan)
    assert (result.verdict, result.max_rate.value) == ("allowed", 13_500)
    [nitrogen] = (each for each in result.findings if each.rule == "590-nitrogen")
    assert ("as stated by the farm" in nitrogen.message) == ("plan_followed" in plan)


@pytest.mark.parametrize(("word", "highest"), [(None, 0), ("yes", 40_000)])
def test_150_000_gal_with_no_plan_rate_asks_for_it(word, highest):
    facts = FACTS | OF_THE_PLAN | DEEP | {"a2809_gal_ac": None, "plan_followed": word}
    result = judged({"rate_gal_ac": 150_000}, facts)
    assert (result.verdict, result.needs, result.max_rate.value) == ("cannot-tell", ("a2809_gal_ac",), highest)


@pytest.mark.parametrize(
    ("fact", "breaking", "row"),
    [
        ("p_ppm", 250, {"cafo": "yes"}),
        ("p_index", 13, {}),
        ("well_compensation_area", "yes", {"date": "2027-03-20"}),
        ("drains_to_conduit", "yes", {"method": "surface"}),
    ],
)
def test_a_blank_that_could_prohibit_is_asked_for(fact, breaking, row):
    facts = FACTS | OF_THE_PLAN | DEEP | NO_WATER | {"depth_in": None}
    assert judged(row, facts).verdict == "allowed"
    assert judged(row, facts | {fact: breaking, "plan_followed": "yes"}).verdict == "prohibited"
    blank = judged(row, facts | {fact: None})
    assert (blank.verdict, fact in blank.needs) == ("cannot-tell", True)
    assert judged(row, facts | {fact: None, "plan_followed": "yes"}).verdict == "allowed"


@pytest.mark.parametrize(
    "row",
    [
        {"p_ppm": 150},
        {"n_restricted_soil": "yes", "rate_gal_ac": 13_000},
        {"method": "surface", "soil_condition": "frozen", "rate_gal_ac": 5_000},
    ],
)
def test_a_typed_rate_holds_no_cap_on_phosphorus_or_fall_n(row):
    facts = FACTS | OF_THE_PLAN | DEEP | NO_WATER | {"depth_in": None}
    assert (judged(row, facts).verdict, judged(row, facts).needs) == ("cannot-tell", ("plan_followed",))
    assert judged(row, facts | {"plan_followed": "yes"}).verdict == "allowed"


def test_past_a_recalled_figure_is_probably_not_allowed():
    facts = FACTS | OF_THE_PLAN | DEEP | NO_WATER | {"depth_in": None, "tiled": "yes"}
    result = judged({"method": "surface", "rate_gal_ac": 13_000}, facts)
    [finding] = (each for each in result.findings if each.outcome == "unknown")
    assert (result.verdict, result.doubt, result.max_rate.value) == ("cannot-tell", "suspect", 12_000)
    assert "Probably not allowed, unless the approved plan allows it." in finding.message


@pytest.fixture
def farm(tmp_path, table):
    farm = spreadable.Farm.create(tmp_path / "farm.gpkg")

    def draw(kind, width, **facts):
        shape = shapely.box(WEST, SOUTH, WEST + width * SIDE, SOUTH + width * SIDE)
        features = [{"type": "Feature", "geometry": shape.__geo_interface__, "properties": facts}]
        crs = {"type": "name", "properties": {"name": "EPSG:3071"}}
        path = tmp_path / f"{kind}.geojson"
        path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
        farm.import_(kind, path)
        farm.confirm(*LAYERS)

    def grow(crop, yield_goal, *, p_ppm=20, p_index="", sampled="2026-09-01"):
        """Injected, 1,000 gal of the pit supplies 12 lb of N."""
        corn = [{"field": "N1", "crop_year": year, "crop": "corn grain", "yield_goal": 180} for year in (2025, 2026)]
        fed = {"field": "N1", "crop_year": 2027, "crop": crop, "yield_goal": yield_goal, "p_index": p_index}
        soil = {"field": "N1", "date": "2025-10-01", "p_ppm": p_ppm, "k_ppm": 120, "om_pct": 3, "ph": 6.8}
        pit = {"source": "Pit", "date": sampled, "species": "dairy", "form": "liquid", "solids_pct": 6}
        farm.import_("crops", table("crops.csv", [*corn, fed]))
        farm.import_("soil-tests", table("soil.csv", [soil]))
        farm.import_("sources", table("pit.csv", [pit | {"n": 24, "p2o5": 8, "k2o": 18, "stored_gal": 2_000_000}]))

    draw("fields", 1, field="N1", soil_group="loamy", yield_potential="high", irrigated="no")
    farm.draw, farm.grow = draw, grow
    return farm


ON_THE_FARM = FACTS | DEEP | {"cafo": "yes", "source": "Pit", "plan_followed": "yes", "planting_date": None}


@pytest.mark.parametrize("cafo", ["yes", "no"])
@pytest.mark.parametrize(("crop", "goal", "rate"), [("soybean", 50, 150_000), ("alfalfa seeding", 2, 60_000)])
def test_past_a_legumes_cap_only_the_plans_rate_settles_it(farm, crop, goal, rate, cafo):
    farm.grow(crop, goal)
    facts = ON_THE_FARM | {"cafo": cafo}
    result = judged({"rate_gal_ac": rate}, facts, farm)
    assert (result.verdict, result.needs) == ("cannot-tell", ("a2809_gal_ac",))
    assert 0 < result.max_rate.value < 20_000
    assert judged({"rate_gal_ac": rate}, facts | {"a2809_gal_ac": 25_000}, farm).verdict == "prohibited"
    assert judged({"rate_gal_ac": 25_000}, facts | {"a2809_gal_ac": 25_000}, farm).verdict == "allowed"


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [
        ({"p_ppm": ">200"}, "prohibited"),
        ({"p_ppm": "210-250"}, "prohibited"),
        ({"p_index": ">12"}, "prohibited"),
        ({"p_ppm": "10-30"}, "allowed"),
    ],
)
def test_a_typed_rate_does_not_hide_a_range_in_the_tables(farm, cell, verdict):
    farm.grow("corn grain", 180, **cell)
    assert judged({}, ON_THE_FARM | {"a2809_gal_ac": 25_000}, farm).verdict == verdict


@pytest.mark.parametrize(
    ("sampled", "day", "cafo", "needs"),
    [
        ("2012-04-01", "2025-10-14", "yes", ("manure_analysis",)),
        ("2024-10-12", "2025-10-14", "yes", ("manure_analysis",)),
        ("2024-10-15", "2025-10-14", "yes", ()),
        ("2012-04-01", "2025-10-14", "no", ()),
    ],
)
def test_a_cafos_past_pass_needs_a_sample_within_a_year(farm, sampled, day, cafo, needs):
    farm.grow("corn grain", 180, sampled=sampled)
    result = judged({"date": day}, ON_THE_FARM | {"cafo": cafo, "a2809_gal_ac": 25_000}, farm)
    assert (result.verdict, result.needs) == ("cannot-tell" if needs else "allowed", needs)


def test_the_planner_stops_at_90_lb_of_fall_n_whatever_the_farms_word(farm):
    farm.grow("corn grain", 180)
    farm.set({name: value for name, value in ON_THE_FARM.items() if name in ("cafo", "plan_followed", "silurian")})
    ground = {"bedrock_ft": 30, "water_table_in": 60, "n_restricted_soil": "yes", "crop_cover": "none"}
    plan = farm.plan(2027, set=ground | {"windows": "fall", "methods": "injected"}).to_dict()
    assert [each["rate_gal_ac"] for each in plan["applications"]] == [7_500]


@pytest.mark.parametrize("kind", ["wetlands", "lakes", "streams"])
@pytest.mark.parametrize("cafo", ["yes", "no"])
def test_the_ten_acres_inside_mapped_water_take_no_manure(farm, kind, cafo):
    farm.draw(kind, 0.5)
    facts = FACTS | OF_THE_PLAN | DEEP | {"cafo": cafo, "swqma_option": 6, "swqma_approval": "yes"}
    assert judged({}, facts, farm).acres == pytest.approx({"allowed": 30, "prohibited": 10, "cannot-tell": 0}, abs=0.05)
    farmed = judged({}, facts | {"farmed_wetland": "yes"}, farm)
    assert farmed.verdict == ("allowed" if kind == "wetlands" else "partly-allowed")


def on_the_map(farm):
    job = DEEP | {"cafo": "no", "texture": "loam", "water_table_in": 60, "form": "liquid", "method": "injected"}
    return farm.map(set=job | {"frozen": "no"}).to_dict()["jobs"][0]["fields"][0]


def test_the_standing_map_needs_no_nutrient_tables_but_keeps_to_a_budget(farm):
    without = on_the_map(farm)
    assert (without["acres"]["allowed"], without["max_rate"]["value"]) == (pytest.approx(40, abs=0.05), None)
    farm.grow("corn grain", 180, p_index=13)
    assert on_the_map(farm)["acres"]["allowed"] == 0
