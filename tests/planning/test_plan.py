"""The year's plan, on made-up farms."""

import json
import random

import pypdfium2
import pytest
from farm.places import point, square

import spreadable

PIT = {"source": "Pit", "species": "dairy", "form": "liquid", "n": 20, "p2o5": 8, "k2o": 18, "date": "2026-09-01"}
FACTS = {"cafo": "no", "in_plan": "yes", "silurian": "yes", "bedrock_source": "infield", "risk_rank": "low"}
FACTS |= {"texture": "silt loam", "water_table_in": 60, "crop_cover": "none", "no_till_years": 0}
FACTS |= {"plan_followed": "yes"}
THIN = {"field": "Thin", "field_acres": 40, "bedrock_ft": 4, "a2809_gal_ac": 20_000}
DEEP = THIN | {"field": "Deep", "bedrock_ft": 40}


@pytest.fixture
def plan(run, tmp_path, table):
    def plan(fields, gallons, *options, log=(), **pit):
        (path := tmp_path / "farm.gpkg").unlink(missing_ok=True)
        farm = spreadable.Farm.create(path, FACTS | {"setbacks_kept": "yes"})
        farm.import_("fields", table("fields.csv", fields))
        farm.import_("sources", table("sources.csv", [PIT | {"stored_gal": gallons} | pit]))
        for each in log:
            farm.record(each)
        done = run("plan", path, "--year=2027", "--format=json", *options)
        return done if done.code else json.loads(done.out)

    return plan


def rates(found):
    return sorted((each["field"], each["window"], each["rate_gal_ac"]) for each in found["applications"])


def test_a_weekly_limit_binds_each_pass_and_the_plans_rate_the_year(plan):
    found = plan([THIN], 1_000_000)
    assert max(rate for *_, rate in rates(found)) <= 13_500
    assert sum(rate for *_, rate in rates(found)) == 20_000
    assert {key: found["sources"][0][key] for key in ("source", "placed", "left")} == {
        "source": "Pit",
        "placed": 800_000,
        "left": 200_000,
    }


def test_what_does_not_fit_is_laid_to_its_rule_with_the_acres_to_find(plan):
    found = plan([THIN], 810_000, "--set=windows=fall")
    assert rates(found) == [("Thin", "fall", 13_500)]
    assert found["sources"][0]["acres_to_find"] == 20
    assert found["binding_rules"] == [{"name": "NR 151.075(11)(b)3", "amount": 6_500 * 40, "unit": "gal", "fields": 1}]


def test_a_method_that_would_help_is_named(plan):
    found = plan([THIN], 500_000, "--set=methods=surface", "--set=windows=fall")
    assert found["applications"] == []
    assert {each["name"]: each["amount"] for each in found["other_methods"]} == {
        "injected": 540_000,
        "incorporated": 540_000,
    }


def test_unknown_ground_gets_nothing_and_its_question_is_priced(plan):
    found = plan([THIN | {"bedrock_ft": ""}], 900_000, "--set=windows=fall")
    assert found["applications"] == []
    assert {each["name"]: each["amount"] for each in found["questions"]}["bedrock_ft"] == 20_000 * 40


def test_a_high_risk_field_comes_last(plan):
    fields = [THIN | {"risk_rank": "high"}, DEEP]
    assert {field for field, *_ in rates(plan(fields, 800_000))} == {"Deep"}
    assert sum(rate for field, _, rate in rates(plan(fields, 1_000_000)) if field == "Thin") == 5_000


def test_the_log_counts_and_a_pass_comes_after_it(plan):
    logged = {"field": "Deep", "date": "2026-11-01", "rate_gal_ac": 14_000, "method": "injected", "source": "Pit"}
    (line,) = plan([DEEP], 900_000, "--set=windows=fall", log=[logged])["applications"]
    assert (line["rate_gal_ac"], line["date"], line["pre_tillage_in"]) == (6_000, "2026-11-08", 0)


def test_enough_goes_in_the_fall_to_keep_the_pit_from_overflowing(plan):
    found = plan([DEEP], 400_000, expected_gal=400_000, capacity_gal=420_000)
    assert found["sources"][0]["overflow"] == 0
    assert 9_500 <= rates(found)[0][2] <= 10_000
    assert plan([DEEP], 400_000, expected_gal=400_000, capacity_gal=300_000)["sources"][0]["overflow"] == 100_000


def test_pins_and_bars_are_kept(plan):
    found = plan([THIN, DEEP], 900_000, "--pin=thin=Pit,spring,4,250", "--bar=Deep")
    assert rates(found) == [("Thin", "fall", 13_500), ("Thin", "spring", 4_250)]


@pytest.mark.parametrize(
    ("options", "pit", "said"),
    [
        ([], {"stored_gal": -5}, 'For "Pit", the liquid in store is not one figure'),
        ([], {"stored_gal": ""}, "no manure to place"),
        ([], {"n": "", "p2o5": "", "k2o": ""}, '"Pit" has no analysis'),
        (["--pin=Thin=fall,16000"], {}, "By NR 151.075(11)(b)3, at most 13,500"),
        (["--pin=Thin=fall,13000", "--pin=Thin=spring,13000"], {}, "cannot all be met"),
        (["--pin=Thin=13000", "--pin=Deep=13000"], {}, "cannot all be met"),
        (["--pin=Thin", "--bar=Thin"], {}, "also barred"),
        (["--pin=Thin=winter"], {}, '"winter" is not'),
        (["--bar=Think"], {}, 'nearest is "Thin"'),
        (["--set=cost_per_mile=-1"], {}, "cost_per_mile"),
        (["--set=fall=11-15..10-01"], {}, "fall=11-15..10-01"),
        (["--set=rate_gal_ac=5000"], {}, "Add: --pin"),
    ],
)
def test_bad_input_is_named(plan, options, pit, said):
    done = plan([THIN, DEEP], 900_000, *options, **pit)
    assert (done.code, said in done.words) == (2, True), done.words


def assert_reads_back(run, farm, tmp_path):
    results = json.loads(run("check", tmp_path / "plan.csv", "--farm", farm, "--format=json").out)["results"]
    for each in results:
        assert each["verdict"] in ("allowed", "partly-allowed"), each["needs"]
        assert each["acres"]["allowed"] >= float(each["facts"]["acres"]["value"].split()[0])
    return results


def test_the_demos_plan_is_lawful_and_beats_the_nearest_fields(run, tmp_path, demo_folder):
    farm, year = demo_folder / "farm.gpkg", 2027
    found = json.loads(run("plan", farm, "--year", year, "--set=windows=spring", "-o", "plan.csv", "--format=json").out)
    assert len(assert_reads_back(run, farm, tmp_path)) == len(found["applications"]) > 10
    assert found["value"] - found["cost"] > found["nearest_first"]["value"] - found["nearest_first"]["cost"]
    assert run("report", farm, "job-sheet", "--plan=plan.csv", "-o", "sheets.pdf").code == 0
    with pypdfium2.PdfDocument(tmp_path / "sheets.pdf") as sheets:
        assert len(sheets) == len(found["applications"])
        place, line = next(each for each in enumerate(found["applications"]) if "rate_gal_ac" in each[1])
        assert f"{line['rate_gal_ac']:,} gal/ac" in sheets[place].get_textpage().get_text_range()


@pytest.mark.parametrize("seed", range(3))
def test_a_random_farms_plan_is_lawful(run, tmp_path, table, seed):
    pick, names = random.Random(seed), [f"={number}<i>" for number in range(6)]
    farm = spreadable.Farm.create(
        tmp_path / "farm.gpkg", FACTS | {"cafo": pick.choice(["yes", "no"]), "swqma_option": 1}
    )
    fields = [
        {"field": name, "wkt": square(450 * place, 0, pick.randint(150, 400)).wkt, "yield_potential": "high"}
        | {
            "bedrock_ft": pick.choice([1, 2.5, "2-5", 4, 12, 40, ""]),
            "texture": pick.choice(["sand", "loam", "clay", ""]),
        }
        | {"crop_cover": pick.choice(["none", "none", "perennial"]), "slope_pct": pick.choice([1, 4, 9])}
        for place, name in enumerate(names)
    ]
    wells = [{"wkt": point(pick.uniform(0, 2_700), pick.uniform(0, 400)).wkt, "well_type": "private"} for _ in range(4)]
    crops = [
        {
            "field": name,
            "crop_year": year,
            "crop": crop,
            "yield_goal": goal,
            "planting_date": f"{year}-05-{pick.randint(1, 28):02}",
        }
        for name in names
        for year in range(2025, 2029)
        for crop, goal in [pick.choice([("corn grain", 170), ("corn silage", 20), ("soybean", 50)])]
    ]
    tests = [
        {"field": name, "date": "2025-10-01", "p_ppm": pick.randint(10, 130), "k_ppm": 120, "om_pct": 3}
        for name in names
    ]
    pack = {"source": "Pack", "species": "dairy", "form": "solid", "n": 10, "p2o5": 5, "k2o": 9, "stored_ton": 900}
    pack |= {"date": PIT["date"]}
    log = [
        {"field": pick.choice(names), "date": "2026-10-05", "rate_gal_ac": 5_000, "source": "Pit", "method": "injected"}
    ]
    tables = {"crops": crops, "soil-tests": tests, "sources": [PIT | {"stored_gal": 3_000_000}, pack], "log": log}
    for kind, rows in {"fields": fields, "wells": wells, **tables}.items():
        farm.import_(kind, table(f"{kind}.csv", rows), crs=None if kind in tables else "EPSG:3071")
    farm.confirm("wells", "conduits", "channels", "depressions", "streams", "lakes", "water-conduits", "wetlands")

    assert run("plan", farm.path, "--year=2027", "-o", "plan.csv").code == 0
    assert assert_reads_back(run, farm.path, tmp_path)
    assert run("plan", farm.path, "--year=2027", "-o", (view := f"plan.{('html', 'xlsx', 'pdf')[seed % 3]}")).code == 0
    assert b"<i>" not in (tmp_path / view).read_bytes() or not view.endswith("html")
