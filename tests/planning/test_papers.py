"""The herd, and the papers that go with a plan, on a made-up farm. The expected figures are worked by hand."""

import shutil

import pytest
from made_up_farms import add_layer, add_table, box

import spreadable
from spreadable import Farm, InputError
from spreadable.facts.forecast import today
from spreadable.farm.herd import manure_made
from spreadable.nutrients.livestock import AnimalGroup, animal_units
from spreadable.reports.papers import five_years_report

COWS = {"group": "Cows", "animal": "milking cow", "weight_lb": 1400, "head": 100, "source": "Pit"}
GROUND = {
    **{"in_plan": "yes", "silurian": "no", "bedrock_ft": 40, "texture": "silt loam", "water_table_in": 80},
    **{"setbacks_kept": "yes", "drains_to_conduit": "no", "well_compensation_area": "no", "p_index": 2},
    "incorporation_required": "no",
    **{"soil_group": "loamy", "yield_potential": "high", "irrigated": "no", "county": "Dane", "no_till_years": 0},
}
SLOPES = {"Sloping": 4, "Level": 1, "Steep": 12}
YEAR = 2041
"""So far ahead that no planned pass is in the past."""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    farm = Farm.create(tmp_path_factory.mktemp("papers") / "farm.gpkg", set={"cafo": "yes", "swqma_option": "3"})
    fields = ((box(n, n + 1), {"field": name, "slope_pct": SLOPES[name], **GROUND}) for n, name in enumerate(SLOPES))
    add_layer(farm, "fields", *fields)
    for kind in ("streams", "lakes", "water-conduits"):
        farm.confirm(kind)
    pit = {"source": "Pit", "date": "2040-10-01", "species": "dairy", "form": "liquid", "solids_pct": 6}
    amounts = {"stored_gal": 100_000, "capacity_gal": 400_000, "other_gal": 83_950}
    add_table(farm, "sources", [{**pit, "n": 24, "p2o5": 5, "k2o": 20, **amounts}])
    add_table(farm, "herd", [COWS])
    crops = ({"field": name, "crop_year": year} for name in SLOPES for year in range(YEAR - 2, YEAR + 1))
    add_table(farm, "crops", [{**each, "crop": "corn silage", "yield_goal": 22} for each in crops])
    test = {"date": "2040-04-01", "p_ppm": 10, "k_ppm": 90, "om_pct": 3}
    add_table(farm, "soil-tests", [{"field": name, **test} for name in SLOPES])
    return farm


@pytest.fixture
def farm(original, tmp_path):
    return Farm(shutil.copy(original.path, tmp_path))


def report(farm, kind):
    return farm.report(kind, year=YEAR).to_dict()


def statuses(farm):
    return {each["item"].split(":")[0]: each["status"] for each in report(farm, "checklist")["items"]}


@pytest.mark.parametrize(
    ("groups", "units"),
    [
        ([("milking cow", 699, 1400)], 999.57),
        ([("milking cow", 600, 1400), ("dry cow", 100, 1400)], 1001),
        ([("milking cow", 100, 1400), ("heifer", 50, 800), ("heifer", 50, 799), ("calf", 10, 200)], 140 + 55 + 30 + 2),
        ([("heifer", 100, 500), ("heifer", 100, 900)], 200),
        ([("turkey", 55_000, None)], 990),
        ([("pig", 100, 54), ("pig", 100, 55)], 50),
    ],
)
def test_animal_units_are_the_higher_of_the_two_counts(groups, units):
    assert animal_units(AnimalGroup("", *each, "Pit", "solid") for each in groups) == units


def test_book_values_go_by_weight_and_by_the_share_collected():
    assert AnimalGroup("", "milking cow", 1, 1200, "", "").manure("gal", diluted=True) == pytest.approx(27.5 * 365)
    heifers = AnimalGroup("", "heifer", 10, 900, "", "", collected_pct=50)
    assert heifers.manure("ton", diluted=True) == pytest.approx(65 * 900 / 750 * 5 * 365 / 2000)
    assert AnimalGroup("", "sheep", 1, None, "", "").manure("ton", diluted=True) is None


def test_storage_fills_at_the_herds_pace(original):
    """100 cows at 17.7 gal, and 230 gal of water, are 2,000 gal a day. The pit has room for 150 days of that."""
    found = report(original, "storage")
    (pit,) = found["sources"]
    assert (found["animal_units"], pit["produced"], pit["days_of_storage"]) == (143, 730_000, 200)
    assert pit["highest_levels"]["2040-10"] == 160_000
    assert pit["overflows"] == "2041-03-01"
    assert "yet the farm is said to have a permit" in found["warnings"][0]


def test_hauling_puts_off_the_overflow(farm):
    job = {"field": "Level", "date": "2040-11-01", "source": "Pit", "method": "injected"}
    farm.record({**job, "rate_gal_ac": 6_000, "acres": 10})
    assert report(farm, "storage")["sources"][0]["overflows"] == "2041-03-31"


def test_acres_needed_are_the_manure_over_the_rate(farm):
    for name in SLOPES:
        farm.set_row("fields", {"field": name, "a2809_gal_ac": 10_000})
    assert report(farm, "storage")["acres_needed"] == 73


def test_wash_water_replaces_the_usual_dilution(farm):
    farm.set_row("sources", {"source": "Pit", "other_gal": ""})
    assert manure_made(farm.snapshot, YEAR, today())["Pit"].amount == 100 * 32 * 365


def test_hauling_records_override_the_book_and_grow_with_the_herd(farm):
    hauled = [{"source": "Pit", "date": day, "removed_gal": 450_000} for day in ("2024-10-20", "2025-04-25")]
    add_table(farm, "storage", hauled)
    farm.set_row("sources", {"source": "Pit", "other_gal": ""})
    farm.set_row("herd", {**COWS, "head": 150, "crop_year": YEAR})
    before, after = (manure_made(farm.snapshot, year, today())["Pit"] for year in (YEAR - 1, YEAR))
    assert (before.amount, after.amount, after.from_records) == (900_000, 1_350_000, True)


def test_a_few_loads_are_not_a_years_records(farm):
    add_table(farm, "storage", [{"source": "Pit", "date": "2024-10-20", "removed_gal": 50_000}])
    made = manure_made(farm.snapshot, YEAR, today())["Pit"]
    assert (made.amount, made.from_records, "too little" in made.doubt) == (pytest.approx(730_000), False, True)


def test_a_large_herd_is_warned_of_but_sets_no_permit(farm):
    farm.set({"cafo": "no"})
    farm.set_row("herd", {"group": "cows", "head": 700})
    assert "1,001 animal units" in report(farm, "storage")["warnings"][0]
    assert statuses(farm)["NR 243.14(9)"] == "not-applicable"


@pytest.mark.parametrize("bad", [{"source": ""}, {"head": -5}, {"animal": "llama"}])
def test_a_bad_row_is_named(farm, bad):
    row = {**COWS, "group": "Odd", **bad}
    with pytest.raises(InputError):
        farm.set_row("herd", row)
    assert ["row 3" in str(each) for each in add_table(farm, "herd", [COWS, row]).problems] == [True]
    with pytest.raises(InputError, match='"Odd"'):
        farm.report("storage", year=YEAR)


def test_an_exported_herd_reads_back(farm, tmp_path):
    farm.export("herd", tmp_path / "out.csv")
    assert farm.import_("herd", tmp_path / "out.csv").counts.unchanged == 1


def test_winter_fields_keep_to_table_5_and_come_gentlest_first(original):
    options = report(original, "winter-plan")["options"]
    (liquid,) = (each for each in options if each["emergency"])
    assert [(each["field"], each["max_rate"]) for each in liquid["fields"]] == [("Level", 7_000), ("Sloping", 3_500)]
    assert liquid["made_in_14_days"] == pytest.approx(28_000)
    solid = {each["season"]: len(each["fields"]) for each in options if not each["emergency"]}
    assert solid["February to March"] == 0


def test_the_winter_plan_counts_a_pass_late_in_a_month_and_tries_march(farm, tmp_path):
    def seasons(**law):
        options = farm.report("winter-plan", year=YEAR, **law).to_dict()["options"]
        return [each["season"] for each in options if each["emergency"] and "Level" in str(each["fields"])]

    (ban := tmp_path / "ban.toml").write_text('[[closed]]\nname="m"\ncitation="P 2"\ndates="1 March to 31 March"\n')
    assert seasons(local=ban) == ["December to February"]
    job = {"field": "Level", "source": "Pit", "method": "surface", "frozen": "yes", "emergency_approved": "yes"}
    farm.record(job | {"date": f"{YEAR}-02-20", "rate_gal_ac": 7_000})
    assert seasons() == ["December to January"]


def test_the_winter_plan_counts_a_planned_pass_and_tills_no_hay(farm):
    """The fall's 15,000 gal/ac give 180 of the 210 lb of N that the corn may have. On top, 1,000 gal give 7.2."""
    farm.set_row("sources", {"source": "Pit", "stored_gal": 620_000})
    farm.plan(YEAR, keep=True, set={"windows": "fall"}, pins="Level=15000", bars=["Sloping", "Steep"])
    (liquid,) = (each for each in report(farm, "winter-plan")["options"] if each["emergency"])
    rates = {each["field"]: each["max_rate"] for each in liquid["fields"]}
    assert rates == {"Level": 4_166, "Sloping": 3_500}
    for year in (YEAR - 1, YEAR):
        farm.set_row("crops", {"field": "Sloping", "crop_year": year, "crop": "grass hay", "yield_goal": 4})
    lines = list(farm.report("winter-plan", year=YEAR).detailed().lines())
    assert {name for name in SLOPES for each in lines if name in each and "chisel" in each} == {"Level"}


def test_nothing_on_the_checklist_is_met_for_want_of_a_fact(tmp_path):
    bare = Farm.create(tmp_path / "bare.gpkg", set={"cafo": "yes"})
    add_table(bare, "fields", [{"field": "Home", "field_acres": 40}])
    assert set(statuses(bare).values()) == {"unknown", "not-met"}
    assert report(bare, "storage")["acres_needed"] is None
    bare.report("package", year=YEAR).save(tmp_path / "bare.pdf")
    assert (tmp_path / "bare" / "checklist.csv").exists()


def test_the_checklist_finds_short_storage_and_a_breach(farm):
    assert statuses(farm)["NR 243.14(9)"] == "met"
    farm.set_row("sources", {"source": "Pit", "capacity_gal": 359_000})
    job = {"field": "Level", "date": "2040-10-20", "source": "Pit", "method": "injected", "rate_gal_ac": 5_000}
    farm.record({**job, "soil_condition": "saturated"})
    found = statuses(farm)
    assert (found["NR 243.14(9)"], found["DNR 2h"], found["NR 243.14(2)(e)"]) == ("not-met", "not-met", "unknown")


def test_the_package_lists_what_is_missing_and_comes_with_its_files(original, tmp_path):
    package = original.report("package", year=YEAR)
    assert isinstance(package, spreadable.PackageReport)
    assert "No plan is kept" in str(package.missing[0])
    package.save(tmp_path / "plan.pdf")
    assert b"/Outlines" in (tmp_path / "plan.pdf").read_bytes()
    files = {each.name for each in (tmp_path / "plan").iterdir()}
    assert {"herd.csv", "budgets.csv", "five-year-budgets.csv", "fields.shp", "restrictions.prj", "winter.shp"} <= files
    (tmp_path / "plan" / "herd.csv").write_text("The adviser's own")
    with pytest.raises(InputError, match=r"herd\.csv"):
        package.save(tmp_path / "plan.pdf")


def test_the_papers_read_the_kept_plan(farm):
    (pit,) = farm.plan(YEAR, keep=True).to_dict()["sources"]
    level = report(farm, "storage")["sources"][0]["highest_levels"]["2041-08"]
    assert pit["placed"] > 0
    assert level == pytest.approx(100_000 + 334 * 2_000 - pit["placed"], rel=0.1)
    found = statuses(farm)
    assert (found["DNR 2d"], found["DNR 2h"], found["DNR 2c"]) == ("met", "met", "not-met")


def test_the_packages_budgets_hold_the_planned_passes_and_it_names_a_broken_line(farm):
    """5,000 gal/ac give 60 lb of N, and a tenth of their 120 lb to the next year's corn, which needs 190."""
    farm.set_row("crops", {"field": "Level", "crop_year": YEAR + 1, "crop": "corn silage", "yield_goal": 22})
    farm.plan(YEAR, keep=True, set={"windows": "spring"}, pins="Level=5000", bars=["Sloping", "Steep"])
    budgets = five_years_report.budgets_csv(farm.report("package", year=YEAR)._content.paper)
    level = [row[3:10] for row in budgets.rows if row[1] == "Level"]
    assert level == [["190", "210", "0", "0", "60", "0", "130"], ["190", "210", "0", "12", "0", "0", "178"]]
    farm.set_row("fields", {"field": "Level", "a2809_gal_ac": 1_000})
    assert any("plan 2041-1" in str(each) for each in farm.report("package", year=YEAR).missing)


def test_a_dated_stock_grows_until_the_hauling_and_rolls_into_a_row_of_its_own(farm):
    """2,000 gal a day come in: for the 22 days from 1 October, and for the 335 until the next crop year."""
    farm.set_row("sources", {"source": "Pit", "capacity_gal": 800_000})
    (pit,) = farm.plan(YEAR, set={"windows": "fall"}).to_dict()["sources"]
    assert pit["placed"] + pit["left"] == pytest.approx(100_000 + 22 * 2_000)
    farm.roll(YEAR + 1)
    assert farm.table("sources")["stored_gal"].to_list() == [100_000, 100_000 + 335 * 2_000]
    assert farm.report("storage", year=YEAR + 1).to_dict()["sources"][0]["level_measured"] == "2041-09-01"


def test_what_if_changes_only_a_copy(farm):
    """100 more cows add 1,770 gal a day to the 2,000."""
    farm.plan(YEAR, keep=True)
    stored = farm.path.read_bytes()
    found = farm.what_if(YEAR, head={"cows": "+100"}, without="Level", capacity={"Pit": "+354,000"}).to_dict()
    (before,), (after,) = found["before"]["sources"], found["after"]["sources"]
    assert (before["produced"], after["produced"], after["days_of_storage"]) == (730_000, 3_770 * 365, 200)
    assert found["after"]["acres_spreadable"] == pytest.approx(found["before"]["acres_spreadable"] * 2 / 3, abs=1)
    assert found["lines"]
    assert "Level" not in {each["after"]["field"] for each in found["lines"] if each["after"]}
    assert farm.path.read_bytes() == stored


@pytest.mark.parametrize(
    ("change", "words"),
    [({}, "Say what"), ({"head": {"Cow": 5}}, 'nearest is "Cows"'), ({"head": {"Cows": "-101"}}, "only 100")],
)
def test_what_if_refuses_what_cannot_be(original, change, words):
    with pytest.raises(InputError, match=words):
        original.what_if(YEAR, **change)


def test_storage_needs_no_fields(run, table):
    run("init", "pit.gpkg")
    run("import", "pit.gpkg", "sources", table("s.csv", [{"source": "Pit", "form": "liquid", "capacity_gal": 320_000}]))
    run("import", "pit.gpkg", "herd", table("h.csv", [COWS]))
    assert "Pit holds 100 days, short of the 180 days" in run("report", "pit.gpkg", "storage", "--year", YEAR).words
    assert run("report", "pit.gpkg", "checklist", "--year", YEAR).code == run("report", "pit.gpkg", "storage").code == 2
