"""The order of facts, mapped hazards, logged acres and the state of the ground. The field has 40 acres."""

import math

import geopandas
import pytest
from cli.test_week import NOW, forecast
from made_up_farms import THIN, THINGS, add_layer, add_table, box, point

import spreadable

JOB = {"field": "N1", "date": "2026-10-14", "rate_gal_ac": 10_000}
OPEN = 40 - math.pi * 300**2 / 43_560
"""Flat ground counts as upslope, so 300 ft around the well are closed."""


def without(facts, *names):
    return {name: value for name, value in facts.items() if name not in names}


@pytest.fixture
def bare(tmp_path):
    farm = spreadable.Farm.create(
        tmp_path / "farm.gpkg", without(THIN, "setbacks_kept", "soil_condition", "rain_24h_in")
    )
    add_layer(farm, "fields", (box(), {"field": "N1"}))
    farm.confirm(*THINGS)
    return farm


@pytest.fixture
def farm(bare):
    bare.set({"soil_condition": "dry", "rain_24h_in": 0, "upslope_of_well": "yes"})
    add_layer(bare, "wells", (box().centroid, {"well_type": "private"}))
    bare.confirm("wells")
    return bare


def judged(farm, row=None, **settings):
    return farm.check([JOB | (row or {})], set=settings).results[0]


@pytest.mark.parametrize("where", ["row", "set", "table"])
def test_none_opens_no_ground(farm, where):
    none = {"private_well_ft": "none"}
    if where == "table":
        add_table(farm, "fields", [{"field": "N-1", **none}])
    result = judged(farm, none if where == "row" else {}, **(none if where == "set" else {}))
    assert (result.verdict, result.acres["allowed"]) == ("partly-allowed", pytest.approx(OPEN, abs=0.1))


def test_a_distance_in_a_row_says_which_ground_was_left_out(farm):
    result = judged(farm, {"private_well_ft": 301})
    assert (result.verdict, result.acres["allowed"]) == ("allowed", pytest.approx(OPEN, abs=0.1))
    assert not [each for each in result.findings if each.outcome == "broken"]
    assert judged(farm, {"private_well_ft": 150}).verdict == "prohibited"


def test_a_probe_binds_whatever_the_fields_own_depth(farm):
    add_table(farm, "fields", [{"field": "N1", "bedrock_ft": "5-20"}])
    before = judged(farm).acres["allowed"]
    add_layer(farm, "bedrock", (point(0.1, 0.1), {"bedrock_ft": 1}))
    assert judged(farm).acres["allowed"] < before - 0.1
    assert "NR 151.075(9)" in {each.citation for each in judged(farm).findings if each.outcome == "broken"}


def test_a_setting_fills_only_what_a_field_leaves_blank(farm):
    add_table(farm, "fields", [{"field": "N1", "bedrock_ft": 1, "soil_condition": "dry"}])
    report = farm.check(set=JOB | {"bedrock_ft": ">20"})
    assert report.verdicts == ["prohibited"]
    assert ["did not replace" in each.message and "1 ft" in each.message for each in report.warnings] == [True]
    assert judged(farm, {"bedrock_ft": ">20"}).verdict == "partly-allowed"
    assert judged(farm, {"bedrock_ft": 4}, frozen="yes").verdict == "prohibited"


def test_more_acres_than_are_open_are_a_breach(farm):
    """33.5 acres are open, and 5% of the field is 2 more."""
    assert [judged(farm, {"acres": acres}).verdict for acres in (35, 36)] == ["partly-allowed", "prohibited"]
    farm.record(JOB | {"acres": 39})
    assert [each["citation"] for each in farm.audit().to_dict()["by_paragraph"]][:1] == ["NR 151.075(13)(b)"]
    assert spreadable.audit([farm.path, farm.path.parent]).to_dict()["farms"][0]["in_breach"] == 1


def test_with_setbacks_kept_the_same_amount_lies_on_the_open_acres(farm):
    """12,000 gal/ac on 40 acres is 14,300 on 33.5, and 10,000 is 11,900."""
    rows = [{"acres": 33, "rate_gal_ac": 13_000}, {"acres": 40}, {"acres": 40, "rate_gal_ac": 12_000}]
    assert [judged(farm, row, setbacks_kept="yes").verdict for row in rows] == ["allowed", "allowed", "prohibited"]


@pytest.mark.parametrize("row", [{"acres": 40, "rate_gal_ac": 16_000}, {"acres": 39}, {"rate_gal_ac": 16_000}])
def test_each_remedy_holds_when_it_is_put_in_the_row(farm, row):
    remedies = [each for each in judged(farm, row).remedies if "date" not in each.set]
    assert remedies
    assert [judged(farm, row | dict(each.set)).verdict for each in remedies] == [each.verdict for each in remedies]
    assert remedies[0].verdict == "allowed"


def test_acres_that_the_field_cannot_hold_are_unknown():
    row = {"field": "N1", "date": "2026-10-14", "total_gal": 186_000, "acres": 180, "field_acres": 37}
    report = spreadable.check([row], set=THIN)
    assert (report.verdicts, report.results[0].needs, len(report.problems)) == (["cannot-tell"], ("acres",), 1)
    assert spreadable.check([row | {"acres": 18}], set=THIN | {"a2809_gal_ac": 9_000}).verdicts == ["prohibited"]


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [
        ({"soil_condition": "frozen or snow covered"}, "cannot-tell"),
        ({"soil_condition": "frzn"}, "cannot-tell"),
        ({"Ground": "frozen"}, "prohibited"),
        ({"Notes": "ground was frozen"}, "cannot-tell"),
        ({"Notes": "spread on snow"}, "cannot-tell"),
        ({"Remarks": "ground froze, pit was full"}, "cannot-tell"),
        ({"Remarks": "4 in snow"}, "cannot-tell"),
        ({"Remarks": "no-till, icy"}, "cannot-tell"),
        ({"Remarks": "no rain frozen ground"}, "cannot-tell"),
        ({"Remarks": "no snow frozen ground"}, "cannot-tell"),
        ({"Remarks": "emptied pit frozen ground"}, "cannot-tell"),
        ({"Remarks": "no snow but some frost"}, "cannot-tell"),
        ({"Remarks": "standing water in places"}, "cannot-tell"),
        ({"Remarks": "some ran into the creek"}, "cannot-tell"),
        ({"Weather": "snowing"}, "cannot-tell"),
        ({"Frost depth": "6"}, "cannot-tell"),
        ({"Frost depth": "0"}, "allowed"),
        ({"Remarks": "heavy rain coming"}, "cannot-tell"),
        ({"Remarks": "just before the heavy rain"}, "cannot-tell"),
        ({"Remarks": "no heavy rain expected"}, "allowed"),
        ({"Remarks": "rained Monday, no rain expected"}, "allowed"),
        ({"Rain expected?": "yes"}, "cannot-tell"),
        ({"24 hr precip forecast": "1.5"}, "prohibited"),
        ({"Injected?": "N"}, "cannot-tell"),
        ({"Injected?": "Y"}, "allowed"),
        ({"Rotational PI": "8"}, "prohibited"),
        ({"Depth to Silurian": "0-2"}, "prohibited"),
        ({"Remarks": "hard frost", "Ground": "dry"}, "cannot-tell"),
        ({"Remarks": "hard frost", "Ground": "frozen"}, "prohibited"),
        ({"Remarks": "hard frost", "Frozen": "no"}, "allowed"),
        ({"Remarks": "Done before the first frost. No runoff or ponding; snow forecast"}, "allowed"),
        ({"Remarks": "frost is out, wasn't saturated, pump froze"}, "allowed"),
        ({"depth_class": "0-2 ft or 2-5 ft"}, "cannot-tell"),
        ({"soil_condition": "dry or wet"}, "allowed"),
        ({"Notes": "hose frozen, no snow on the ground"}, "allowed"),
    ],
)
def test_a_setting_does_not_settle_what_a_row_leaves_in_doubt(cell, verdict):
    assert spreadable.check([JOB | {"rate_gal_ac": 5_000} | cell], set=THIN).verdicts == [verdict]


def test_a_prescription_keeps_out_of_a_wetland_under_option_5(bare, tmp_path):
    add_layer(bare, "wetlands", (box(0, 0.5, 0, 0.5), {}))
    bare.confirm("wetlands")
    bare.report("prescription", set=JOB | {"cafo": "yes", "swqma_option": 5}).save(tmp_path / "rx.shp")
    cells = geopandas.read_file(tmp_path / "rx.shp").to_crs(3071)
    spread = cells[cells.GAL_AC > 0].union_all()
    assert spread.area > box().area / 2
    assert not spread.intersects(box(0, 0.5, 0, 0.5))


def test_in_winter_a_prescription_needs_the_grounds_state(bare):
    with pytest.raises(spreadable.InputError, match="Look at the ground"):
        bare.report("prescription", set=JOB | {"date": "2026-12-29"})
    assert bare.report("prescription", set=JOB | {"date": "2026-12-29", "soil_condition": "dry"})
    assert bare.report("prescription", set=JOB).to_dict()["assumed"]["soil_condition"] == "dry"


def test_the_standing_map_supposes_no_plan_and_no_thaw(bare):
    way = {"form": "liquid", "method": "injected"}
    assert "thawed ground" not in {each["season"] for each in bare.map(set=way | {"frozen": "yes"}).to_dict()["jobs"]}
    bare.set({"in_plan": ""})
    (field,) = bare.map(set=way).to_dict()["jobs"][0]["fields"]
    assert (field["acres"]["allowed"], field["needs"]) == (0, ["in_plan"])


def week(farm, rain, **facts):
    (saved := farm.path.with_name("saved.json")).write_text(forecast(rain))
    return farm.week(set={"rate_gal_ac": 5_000, "soil_condition": "dry", **facts}, forecast=saved, now=NOW)


def test_dry_ground_lasts_only_until_an_inch_of_rain(bare):
    bare.set({"cafo": "yes", "swqma_option": 1, "tiled": "no", "runoff_rain_in": 0.5})
    windows = week(bare, [0] * 6 + [127] + [0] * 25).to_dict()["fields"][0]["windows"]
    assert windows[0]["verdict"] == "allowed"
    assert (windows[43]["verdict"], windows[43]["needs"]) == ("cannot-tell", ["saturated"])


def test_the_best_window_is_never_the_eve_of_a_storm(bare):
    """An inch and a half falls from hour 72 to 78, which closes the thin half, and leaves the deep one its rate."""
    bare.set({"bedrock_ft": ""})
    add_layer(bare, "bedrock", (box(0, 0.5), {"bedrock_ft": 2.5}), (box(0.5, 1), {"bedrock_ft": 30}))
    (field,) = week(bare, [0] * 12 + [38.1] + [0] * 25)._content.fields
    assert field.best_window.hours[-1] + 48 <= 72 or field.best_window.hours[0] >= 78


def test_a_survey_that_met_no_rock_does_not_displace_a_typed_depth(bare):
    """The farm's own depth is 4 ft, where Table 1 allows 13,500 gal/ac."""
    add_layer(bare, "soils", (box(-1, 2, -1, 2), {"muname": "Made-up loam", "wtdepannmin": 150, "brockdepmin": None}))
    result = judged(bare, soil_condition="dry", rain_24h_in=0)
    assert (result.facts["bedrock_ft"].value, result.max_rate.value) == ("4 ft", 13_500)
