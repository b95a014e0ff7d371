"""The budget against UW-Extension A2809: its worked examples, its tables, and arithmetic on them."""

import csv
import datetime as dt
import math
from decimal import Decimal
from pathlib import Path

import pytest

from spreadable.facts.glossary import EVERY_FACT
from spreadable.logic.ranges import Range
from spreadable.nutrients.budget import Budget
from spreadable.nutrients.budget_inputs import Crops, Field, Planting, Practice, Spreading
from spreadable.nutrients.samples import Analyses, Sample, SourceRow, average
from spreadable.nutrients.tables import CROPS, rows, table

of = Range.exactly
PACK = SourceRow(None, "Pack", ("dairy",), ("solid",), of(33), of(9), of(4), of(8))
SLUDGE = SourceRow(None, "Sludge", ("biosolids",), ("solid",), None, of(20), nh4_n=of(4))
TABLE_9_3 = list(csv.DictReader(Path(__file__).with_name("table_9_3.csv").read_text("utf-8").splitlines()[1:]))


def tons(rate, year=2026, source="Pack", hours=math.inf, share=1):
    return Spreading((year,), dt.date(year, 4, 1), source, ("solid",), Range(), of(rate), of(hours), None, of(share))


def budget(*passes, crop="corn grain", after="corn grain", crops=None, soil="loamy", p=20, ratio=0.05):
    last = Planting(2025, after, stand=("good",), regrowth_in=of(10))
    crops = crops or [last, Planting(2026, crop, of(180))]
    crops = crops if crops[0].year < 2025 else [Planting(2024, "corn grain", of(0)), *crops]
    field = Field(
        "North", (soil,), ("high",), (False,), Crops(crops), [Sample(None, of(p), of(120), of(3))], (), passes
    )
    return Budget(field, 2026, Practice(Analyses([PACK, SLUDGE]), ratio))


def exact(*amounts):
    assert all(each.low == each.high for each in amounts)
    return [each.low for each in amounts]


def test_the_worked_examples_of_page_76():
    year = budget(tons(20, 2025), tons(15))
    assert exact(year.manure_n, year.earlier_manure_n, year.manure("p2o5"), year.manure("k2o")) == [33.75, 18, 48, 96]
    assert exact(year.n_remaining) == [210 - 51.75]


def test_table_9_3_follows_from_tables_9_1_and_9_2():
    groups = {"swine": "swine", "veal": "veal"} | dict.fromkeys(("goat", "horse", "sheep"), "goat horse sheep")
    differ = []
    for printed in TABLE_9_3:
        [book] = rows("book_values", row=printed["row"], form=printed["form"])
        cattle = book["species"] in ("dairy", "beef")
        [share] = rows(
            "availability", row=f"cattle {book['form']}" if cattle else groups.get(book["species"], "poultry")
        )
        for column in ("n_late", "n_soon", "n_at_once", "p2o5", "k2o", "s"):
            available = Decimal(book[column.partition("_")[0]]) * Decimal(share[column]) / 100
            if round(available) != int(printed[column]):
                differ.append((book["species"], column))
    assert len(TABLE_9_3) * 6 == 114
    assert differ == [("dairy", "s"), ("veal", "s")]  # Printed as 1, though they are 0.44 and 0.33.


def test_table_7_4_keeps_its_pattern():
    for row in table("rates"):
        [level] = {crop.level for crop in CROPS.values() if crop.rates_row == row["row"]}
        p, k = int(row["p2o5_O"]), int(row["k2o_O"])
        halves = [5 * math.floor(each / 5 + 0.5) for each in (p / 2, k / 2, k / 4)]
        built_up = [p + 40, p + 30, *((k + 45, k + 30) if level == "1" else (k + 55, k + 40))]
        columns = ("p2o5_VL", "p2o5_L", "k2o_VL", "k2o_L", "p2o5_H", "k2o_H", "k2o_VH")
        assert [int(row[each]) for each in columns] == built_up + halves, row


@pytest.mark.parametrize("crop", CROPS.values(), ids=CROPS)
def test_every_crop_finds_its_rows(crop):
    assert math.isfinite(budget(crop=crop.name).n_limit.high)
    for name, row in (("rates", crop.rates_row), ("removal", crop.removal_row), ("removal", crop.straw_row)):
        assert not row or rows(name, row=row)


@pytest.mark.parametrize(
    ("given", "rate_limit_and_credit"),
    [
        ({}, [190, 210, 0]),
        ({"ratio": 0.1}, [165, 210, 0]),
        ({"after": "soybean"}, [140, 160, 0]),
        ({"after": "alfalfa"}, [190, 210, 190]),
        ({"after": "red clover"}, [190, 210, 152]),
        ({"after": "alfalfa", "soil": "sandy"}, [140, 150, 140]),
        ({"after": "pea"}, [190, 210, 20]),
        ({"crop": "wheat"}, [75, 85, 0]),
        ({"crop": "spring wheat", "after": "soybean"}, [45, 55, 0]),
        ({"crop": "oat", "after": "soybean"}, [40, 40, 20]),
    ],
)
def test_nitrogen(given, rate_limit_and_credit):
    year = budget(**given)
    assert exact(year.n_recommended, year.n_limit, year.legume_n) == rate_limit_and_credit


def test_the_second_year_after_alfalfa_and_after_an_unnamed_crop():
    corn = [Planting(2025, "corn grain"), Planting(2026, "corn grain")]
    known, open_ = (budget(crops=[Planting(2024, each, stand=("fair",)), *corn]).legume_n for each in ("alfalfa", None))
    assert (exact(known), open_.low, open_.high) == ([50], 0, 50)


def test_biosolids_lose_half_their_ammonium_on_the_surface():
    assert exact(*(budget(tons(10, source="Sludge", hours=each)).manure_n for each in (0, math.inf))) == [80, 60]


def test_two_crops_and_two_passes_add_up():
    crops = [Planting(2025, "corn grain"), Planting(2026, "rye silage"), Planting(2026, "corn silage")]
    year = budget(tons(20), tons(20, share=0.5), crops=crops)
    assert exact(year.n_limit, year.manure_n) == [60 + 160, 45 + 22.5]


def first_cut_then_corn(year):
    hay = [Planting(each, "alfalfa", stand=("good",), regrowth_in=of(4)) for each in (year - 1, year)]
    return [*hay, Planting(year, "corn silage")]


def test_corn_after_a_first_cutting_keeps_its_limit_and_takes_one_credit():
    year = budget(crops=first_cut_then_corn(2026))
    assert year.n_limit_binds
    assert exact(year.n_limit, year.legume_n, year.n_remaining) == [210, 150, 60]


def test_a_stand_killed_after_a_first_cutting_gives_its_second_credit_a_year_later():
    assert exact(budget(crops=[*first_cut_then_corn(2025), Planting(2026, "corn grain")]).legume_n) == [50]


def test_the_actual_yield_changes_the_next_years_balance():
    year = budget(
        tons(15), crops=[Planting(2025, "corn grain", of(200), of(100)), Planting(2026, "corn grain", of(200))]
    )
    assert exact(year.balance("p2o5")) == [48 - 38 - 76]


def test_a_high_sample_is_dropped_only_from_enough_samples_of_a_low_field():
    assert exact(*(average([*map(of, each)], 35, 5) for each in ([10, 40], [10, 10, 40], [40, 40, 70]))) == [25, 10, 50]


def test_a_pre_sidedress_test_is_credited_once():
    """The publication's example: 165 lb recommended, and a test of 16 ppm, leave 105."""
    crops = [Planting(2025, "corn grain"), Planting(2026, "corn grain", of(180), psnt_ppm=16)]
    bare, manured = budget(crops=crops, ratio=0.10), budget(tons(15), crops=crops)
    assert bare.n_recommended.low - (bare.n_limit - bare.n_remaining).low == 105
    assert exact(manured.n_remaining) == [210 - 60]


@pytest.mark.parametrize("printed", TABLE_9_3, ids=lambda row: f"{row['row']} {row['form']}")
def test_a_budget_on_book_values_rounds_to_table_9_3(printed):
    (book,) = rows("book_values", row=printed["row"], form=printed["form"])
    species = "chicken" if book["species"] == "poultry" else book["species"]
    solids = of(float(book["solids_to"]) if book["solids_to"] != "100" else 30 if book["form"] == "solid" else 6)
    source = SourceRow(None, "Book", (species,), (book["form"],), solids)
    for column, nutrient, hours in [
        ("n_late", "n", 73),
        ("n_soon", "n", 72),
        ("n_soon", "n", 1),
        ("n_at_once", "n", 0.9),
        ("p2o5", "p2o5", 0),
        ("k2o", "k2o", 0),
    ]:
        one_unit = Spreading((2026,), None, "Book", (book["form"],), of(1_000), of(1), of(hours))
        found = Budget(Field("A", spreadings=[one_unit]), 2026, Practice(Analyses([source]))).manure(nutrient)
        assert found.low - 0.5 <= float(printed[column]) <= found.high + 0.5
        assert found.low == found.high or book["row"].startswith("swine f")


def test_the_county_example_of_liquid_dairy_manure():
    """Per 1,000 gal, tilled in between 1 hour and 3 days: printed as 10, 6 and 17."""
    slurry = Practice(Analyses([SourceRow(None, "Pit", ("dairy",), ("liquid",), Range(4.1, 11))]))
    spread = Spreading((2026,), None, "Pit", ("liquid",), of(1_000), Range(), Range(1, 72))
    found = Budget(Field("A", spreadings=[spread]), 2026, slurry)
    assert exact(*map(found.manure, ("n", "p2o5", "k2o"))) == [9.6, 6.4, 16.8]


def test_the_third_year_is_credited_only_if_the_farm_says_so():
    field = Field("A", spreadings=[tons(20, 2024), tons(20, 2025)])
    credits = (
        Budget(field, 2026, Practice(Analyses([PACK]), third_year_credit=third)).earlier_manure_n
        for third in (False, True)
    )
    assert exact(*credits) == [18, 18 + 9]


@pytest.mark.parametrize(
    ("p", "p2o5"), [(9, 110), (10, 100), (15, 100), (16, 70), (20, 70), (21, 35), (30, 35), (31, 0)]
)
def test_each_edge_of_the_soil_test_categories_for_corn(p, p2o5):
    assert exact(budget(p=p).recommended("p2o5")) == [p2o5]


def test_a_result_that_is_not_known_does_not_drop_out_of_the_average():
    assert average([of(120), Range(), of(30)], 35, 5) == Range(50)


def test_what_is_unknown_is_open_and_names_a_fact():
    year = Budget(Field("North", spreadings=[tons(10, source="")]), 2026, Practice())
    for amount in (year.n_limit, year.legume_n, year.manure_n, year.recommended("k2o"), year.removal("p2o5")):
        assert amount.low < amount.high
        assert set() < set(amount.lacks) <= EVERY_FACT.keys()
