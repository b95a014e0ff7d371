"""Crops in parts, fertilizer and samples under loose names. All data is made up.

Corn on loam of high yield potential may have 210 lb of N, or 160 after a small grain, and rye silage 60 at 3%
organic matter (A2809, Tables 6.1 and 6.3). Half of an injected 24 lb is available, so 12 lb is 1,000 gal.
"""

import shutil

import pytest
import xlsxwriter
from faults.test_budget_doubts import CORN, FACTS, HEADERS, about, judged, rates
from made_up_farms import add_layer, box

import spreadable

SPRING = {"date": "2027-04-28"}


def bring(farm, kind, *lines):
    (file := farm.path.with_name(f"{kind}.csv")).write_text("\n".join(lines))
    return farm.import_(kind, file)


@pytest.fixture(scope="module")
def corn(tmp_path_factory):
    farm = spreadable.Farm.create(tmp_path_factory.mktemp("corn") / "farm.gpkg", FACTS | {"plan_followed": "yes"})
    for kind, rows in CORN.items():
        bring(farm, kind, HEADERS[kind], *rows)
    return farm.path


@pytest.fixture
def farm(corn, tmp_path):
    return spreadable.Farm(shutil.copy(corn, tmp_path))


@pytest.mark.parametrize(
    ("crops", "sure", "most"),
    [
        (["corn grain,20", "corn silage,19.5"], 210, 210),
        (["corn grain,", "corn silage,"], 210, 210),
        (["corn grain,40", "corn grain,40"], 210, 210),
        (["corn grain,", "soybean,"], 155, 210),
        (["rye silage,20", "corn silage,20"], 60, 60),
        (["rye silage,40", "corn silage,40"], 220, 220),
        (["corn silage,", "rye silage,"], 220, 220),
        (["rye silage,20", "corn silage,40"], 210, 220),
        (["rye silage,,,2027-07-01", "corn silage,,2027-05-01"], 60, 60),
    ],
)
def test_only_crops_that_can_follow_one_another_add_up(farm, crops, sure, most):
    bring(farm, "crops", "Field,Year,Crop,Acres,Planted,Harvested", *(f"N1,2027,{each}" for each in crops))
    assert rates(farm, **SPRING) == about(sure / 0.012, most / 0.012)


@pytest.mark.parametrize(
    ("name", "sure"), [("All", 118), ("all fields", 118), ("All corn", 118), ("Allen", 118), ("N2", 210)]
)
def test_fertilizer_for_all_fields_or_a_strange_one_may_be_on_each(farm, name, sure):
    """200 lb of urea holds 92 lb of N."""
    bring(farm, "fertilizer", "Field,Date,Product,Rate,Units", f"{name},2027-04-20,urea,200,lb/ac")
    assert rates(farm, **SPRING) == about(sure / 0.012, 17_500)


@pytest.mark.parametrize(("column", "sure"), [("Sidedress", 0), ("UAN gal/ac", 0), ("Urea", 0), ("Urea cost", 180)])
def test_a_column_for_a_product_leaves_the_nitrogen_open(farm, column, sure):
    receipt = bring(farm, "fertilizer", f"Field,Date,N,{column}", "N1,2027-04-20,30,40")
    assert (len(receipt.problems), rates(farm, **SPRING)[0]) == (not sure, pytest.approx(sure / 0.012))


def test_a_strange_name_that_is_other_ground_takes_its_fertilizer_along(farm):
    bring(farm, "fertilizer", "Field,Date,N", "Allen,2027-04-20,92")
    farm.answer("Allen", {"field_meant": "none"})
    assert rates(farm, **SPRING) == about(17_500, 17_500)


@pytest.mark.parametrize(
    ("columns", "cells", "sure", "most"),
    [
        ("Starter N,Sidedress N (lb/ac)", "30,60", 120, 120),
        ("Fertilizer", "200 lb urea", 118, 118),
        ("N", "90", 120, 210),
        ("Urea", "200", 0, 210),
        ("N rec,Manure N,Fertilizer cost,Fertilizer", "190,100,55,none", 210, 210),
    ],
)
def test_fertilizer_in_the_crops_table_counts(farm, columns, cells, sure, most):
    bring(farm, "crops", f"Field,Year,Crop,{columns}", f"N1,2027,corn grain,{cells}")
    assert rates(farm, **SPRING) == about(sure / 0.012, most / 0.012)


def test_fertilizer_in_both_tables_may_be_one_dressing(farm):
    bring(farm, "crops", "Field,2027,2027 fertilizer N", "N1,corn grain,30")
    bring(farm, "fertilizer", "Field,Date,N", "N1,2027-04-20,30")
    assert rates(farm, **SPRING) == about(150 / 0.012, 180 / 0.012)


@pytest.mark.parametrize(("mean", "verdict"), [(6, "allowed"), (7, "prohibited")])
def test_the_crops_table_may_state_the_rotations_p_index(farm, mean, verdict):
    """NR 151.04 allows a mean of 6."""
    bring(farm, "crops", "Field,Year,Crop,Annual PI,Rot. Avg PI", f"N1,2027,corn grain,2,{mean}")
    assert judged(farm)["verdict"] == verdict


def test_the_crops_tables_soil_test_serves_a_field_with_none(farm):
    """NR 243.14(5)(b) closes a field over 200 ppm."""
    farm.remove("soil-tests", all=True)
    bring(farm, "crops", "Field,Year,Crop,Soil test P", "N1,2026,corn grain,20", "N1,2027,corn grain,250")
    assert judged(farm)["verdict"] == "prohibited"
    bring(farm, "soil-tests", "Field,Date,K", "N1,2027-09-01,120")
    assert judged(farm)["verdict"] != "allowed"


def test_a_p_that_was_typed_for_the_field_hides_no_higher_test(farm):
    farm.set_row("fields", {"field": "N1", "p_ppm": 20})
    bring(farm, "soil-tests", HEADERS["soil-tests"], "N1,2026-09-01,250,120,3")
    assert [judged(farm, **row)["verdict"] for row in ({}, {"p_ppm": 20})] == ["cannot-tell", "allowed"]


@pytest.mark.parametrize(
    ("year", "p_ppm", "verdict"), [(2027, 250, "cannot-tell"), (2027, 22, "allowed"), (2025, 250, "allowed")]
)
def test_the_crops_tables_soil_test_may_be_newer_than_the_fields_own(farm, year, p_ppm, verdict):
    """The field tested 20 ppm in October 2025."""
    bring(farm, "crops", "Field,Year,Crop,Yield goal,Soil test P", f"N1,{year},corn grain,180,{p_ppm}")
    assert judged(farm)["verdict"] == verdict


@pytest.mark.parametrize(
    ("older", "latest", "quoted", "verdict"),
    [
        (249.6, 20, 250, "allowed"),
        (240, 20, 250, "cannot-tell"),
        (20, 250, 20, "prohibited"),
        (20, 250, 30, "prohibited"),
    ],
)
def test_the_crops_table_may_only_repeat_an_older_test(farm, older, latest, quoted, verdict):
    """NR 243.14(5)(b) closes a field over 200 ppm."""
    bring(farm, "soil-tests", HEADERS["soil-tests"], f"N1,2021-10-01,{older},120,3", f"N1,2026-09-01,{latest},120,3")
    bring(farm, "crops", "Field,Year,Crop,Yield goal,Soil test P", f"N1,2027,corn grain,180,{quoted}")
    assert judged(farm)["verdict"] == verdict


@pytest.mark.parametrize(("day", "verdict"), [("2026-09-01", "cannot-tell"), ("2023-09-01", "allowed")])
def test_a_soil_test_under_a_strange_name_may_be_any_fields_latest(farm, day, verdict):
    bring(farm, "soil-tests", HEADERS["soil-tests"], f"Allen,{day},250,120,3")
    assert judged(farm)["verdict"] == verdict
    farm.answer("Allen", {"field_meant": "none"})
    assert judged(farm)["verdict"] == "allowed"


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        *(("fields", [f"Field,Date,{each}", "N1,2026-10-01,9000"]) for each in ("GPA", "Rate", "Loads", "Amount")),
        ("fields", ["Field,Total gallons", "N1,360000"]),
        ("fields", ["Field,10/1/2026,10/9/2026", "N1,9000,4000"]),
        ("fields", ["Field,Date,Put on", "N1,2026-10-01,9000", "N1,2026-10-09,4000"]),
        ("soil-tests", ["Field,Date,Gallons", "N1,2026-10-01,360000"]),
        ("sources", ["Field,Date,Source,Gallons", "N1,2026-10-01,Pit,360000"]),
        ("fertilizer", ["Field,Date,Product,Rate (gal/ac)", "N1,2026-10-01,manure,9000"]),
        ("fertilizer", ["Field,Date,Source,Ton/ac,N", "N1,2026-10-01,Heifer barn,20,60"]),
        ("fertilizer", ["Field,Date,Source,Tons,N", "N1,2026-10-01,Pen pack,600,60"]),
        ("crops", ["Field,Year,Crop,GPA", "N1,2027,corn grain,9000"]),
        ("crops", ["Field,Year,Date,Crop,Source,Ton/ac", "N1,2027,2026-10-01,corn grain,Heifer barn,20"]),
        ("storage", ["Field,Date,Source,Gallons", "N1,2026-10-01,Pit,360000"]),
    ],
)
def test_a_hauling_log_is_no_other_table(farm, kind, lines):
    with pytest.raises(spreadable.InputError, match=rf"{kind}.csv.*column.*Import the file as the log"):
        bring(farm, kind, *lines)


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        *(
            ("fields", [f"Field,Acres,{each}", "N1,40,4"])
            for each in ("0-2 ft", "2-5% slope", "Market 2026", "10-34-0")
        ),
        ("fields", ["Field,Acres,Date,Planned rate (gal/ac)", "N1,40,2026-10-01,9000"]),
        ("fields", ["Field,Acres,Slope (%),Gal/ac", "N1,40,2,9000"]),
        ("fields", ["Field,Acres,Date,Zip", "N1,20,2026-01-01,54201", "N1,20,2026-01-01,54201"]),
        ("soil-tests", ["Field,Date,P,K,Tons/ac", "N1,2026-10-01,20,100,2"]),
        ("fertilizer", ["Field,Date,Product,Rate (ton/ac)", "N1,2026-10-01,lime,3"]),
        ("crops", ["Field,Year,Crop,Harvest date,Loads,Tons", "N1,2026,corn silage,2026-09-20,40,880"]),
        ("storage", ["Source,From,To,Gallons removed,Field", "Pit,2026-10-01,2026-10-09,900000,N1"]),
    ],
)
def test_other_figures_do_not_make_a_table_a_log(farm, kind, lines):
    assert not bring(farm, kind, *lines).problems


def test_a_map_of_passes_is_not_the_fields(farm):
    with pytest.raises(spreadable.InputError, match="Import the file as the log"):
        add_layer(farm, "fields", (box(), {"field": "N1", "date": "2026-10-01", "rate_gal_ac": 9_000}))


def test_a_workbook_may_hold_both_the_fields_and_the_log(farm, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, lines in {"List": ("Field,Acres,Rate", "N1,40,150"), "Fall": ("Field,Acres,GPA", "N1,9,900")}.items():
            sheet = book.add_worksheet(name)
            for row, line in enumerate(lines):
                sheet.write_row(row, 0, line.split(","))
    assert '"Fall"' in farm.import_("fields", tmp_path / "book.xlsx").warnings[0].message
    assert farm.table("fields")["field_acres"].to_list() == [40]


@pytest.mark.parametrize(
    ("kind", "header", "row", "column", "home"),
    [
        ("fields", "Field,Acres", "N1,40", "Fertilizer N", "fertilizer"),
        ("fields", "Field,Acres", "N1,40", "N applied", "fertilizer"),
        ("crops", "Field,Year,Crop", "N1,2027,corn grain", "Manure", "log"),
        ("log", "Field,Date,GPA", "N1,2026-10-01,9000", "Starter N", "fertilizer"),
        ("fertilizer", "Field,Date,N", "N1,2027-04-20,30", "Manure tons/ac", "log"),
        ("crops", "Field,Year,Crop", "N1,2027,corn grain", "Depth to bedrock", "fields"),
        ("soil-tests", "Field,P", "N1,20", "P Index", "fields"),
    ],
)
def test_another_tables_figures_are_not_dropped(farm, kind, header, row, column, home):
    with pytest.raises(spreadable.InputError, match=f"{column}.*belongs to the {home} table"):
        bring(farm, kind, f"{header},{column}", f"{row},13")
    assert not farm.import_(kind, farm.path.with_name(f"{kind}.csv"), columns={column: "ignore"}).problems


def test_an_import_says_what_nitrogen_it_replaced(farm):
    header, urea, potash = "Field,Date,Product", "N1,2027-04-20,200 lb urea", "N1,2027-04-20,150 lb potash"
    bring(farm, "fertilizer", header, urea)
    (warning,) = bring(farm, "fertilizer", header, potash).warnings
    assert "held 92 lb/ac of N. Only 0 lb/ac now counts" in warning.message
    assert not bring(farm, "fertilizer", header, potash, urea).warnings
    assert rates(farm, **SPRING) == about(118 / 0.012, 118 / 0.012)
    (warning,) = bring(farm, "fertilizer", header, urea.replace("200", "300")).warnings
    assert "held 92 lb/ac of N. Only 138 lb/ac now counts" in warning.message


@pytest.mark.parametrize(
    ("name", "species", "sure"),
    [
        ("Pit (agitated)", "dairy", 10_500),
        ("Main Pit", "dairy", 10_500),
        ("Pit 2", "dairy", 17_500),
        ("Hog pit", "swine", 17_500),
    ],
)
def test_a_sample_under_a_longer_name_may_be_the_sources_own(farm, name, species, sure):
    """Half of 40 lb is available, so 210 lb is 10,500 gal."""
    receipt = bring(farm, "sources", HEADERS["sources"], f"{name},2027-04-20,{species},liquid,6,40,8,18")
    assert sum('the source "Pit"?' in each.message for each in receipt.warnings) == (sure < 17_500)
    assert rates(farm, **SPRING) == about(sure, 17_500)


def test_two_pits_keep_their_own_samples(farm):
    rows = (f"{name} pit,2027-04-20,dairy,liquid,6,{n},8,18,900000" for name, n in (("North", 24), ("South", 40)))
    bring(farm, "sources", HEADERS["sources"] + ",capacity_gal", *rows)
    farm.set_row("sources", {"source": "Pit", "capacity_gal": 500_000})
    assert [rates(farm, source=name, **SPRING) for name in ("Pit", "North pit")] == [(17_500, 17_500)] * 2


def test_a_header_may_repeat_the_unit_in_its_name(farm):
    bring(farm, "herd", "group,animal,head,source,collected_pct", ",,,,%", "Heifers,heifer,80,Pit,62.5")
    assert farm.table("herd")["collected_pct"].to_list() == [62.5]
