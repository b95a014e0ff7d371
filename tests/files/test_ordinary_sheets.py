"""Clean, ordinary sheets raise no doubt and lose no amount. All are made up."""

import pytest
from files.helpers import UNKNOWN, told

from spreadable.files.cells.crop_cells import crop_named, each_crop
from spreadable.files.cells.note_cells import hazards_in
from spreadable.files.records.record_reader import read_table

HEADER, ROW = "Date,Field,GPA,Method", "2026-10-14,N1,9000,injected"


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        *(("Amount", "$3,600.00"), ("Total", "$1,200"), ("Rate/gal", "0.012"), ("Area", "North")),
        ("Est. rate", "8000"),
        *(("Finished", "3:30 PM"), ("Times", "7:00-3:30"), ("Landowner", "Ed Snow"), ("Location", "Frost Rd")),
        *(("Field conditions", "Good"), ("Incorporated", "Injected"), ("Checked for runoff", "yes")),
        *(("Comments", each) for each in ("finished field", "moved hose twice", "2x tankers", "soaked right in")),
    ],
)
def test_a_harmless_column_changes_nothing(log, header, cell):
    read = log(f"{HEADER},{header}", f'{ROW},"{cell}"')
    stated = {fact.name for fact, column in read.facts.columns.items() if column.stated.any()}
    assert stated - {"notes"} == {"date", "field", "rate_gal_ac", "method"}
    assert (told(read, "rate_gal_ac"), told(read, "method"), read.problems) == (["9,000 gal/ac"], ["injected"], [])


@pytest.mark.parametrize(
    ("header", "cell", "fact", "value"),
    [
        ("Field conditions", "good, dry", "soil_condition", "dry"),
        ("Field conditions", "firm and frozen", "soil_condition", "frozen"),
        ("Field conditions", "not dry", "soil_condition", UNKNOWN),
        ("Manure type", "Hog", "material", "manure"),
        ("Status", "Done 10/14", "was_spread", "yes"),
        ("Ponding", "None seen", "ponding", "no"),
        ("Metered gallons", "360,000", "total_gal", "360,000 gal"),
        ("Average gallons", "6,000", "total_gal", None),
        ("Comments", "4 more loads on the headland", "rate_gal_ac", "9,000 gal/ac or more"),
        ("Comments", "moved hose, went over twice", "rate_gal_ac", "9,000 to 18,000 gal/ac"),
    ],
)
def test_a_telling_column_is_read(log, header, cell, fact, value):
    assert told(log(f"{HEADER},{header}", f'{ROW},"{cell}"'), fact) == [value]


@pytest.mark.parametrize("header", ["Manure (gal/ac)", "Avg GPA", "Rate/Acre", "Manure Application Rate", "Est. rate"])
def test_a_rate_under_a_longer_header(log, header):
    assert told(log(f"Field,{header}", "N1,9000"), "rate_gal_ac") == ["9,000 gal/ac"]


def test_incorporation_may_be_answered_with_its_delay(log):
    read = log("Field,Method,Incorporated", "N1,surface,48 h", "N2,surface,no")
    assert (told(read, "method"), told(read, "incorporation_hours")) == (["incorporated", "surface"], ["48 h", None])


def test_an_invoices_charges_are_no_passes(log):
    read = log(f"{HEADER},Amount", f"{ROW},$3600", ",,,Fuel surcharge,$200", ",,,Amount due,$3800")
    assert (told(read, "field"), read.problems) == (["N1"], [])


@pytest.mark.parametrize(
    ("remark", "hazards"),
    [
        *((each, set()) for each in ("no frost, snow or runoff", "no ice/snow", "no issues with runoff")),
        *((each, set()) for each in ("stayed out of the floodplain", "stayed away from tile inlet", "above freezing")),
        ("no frost, snow on the ground", {"snow_in"}),
        ("checked for runoff, found some", {"ran_off"}),
        ("no problems with frozen ground", {"frozen"}),
        ("ground soaked", {"saturated"}),
    ],
)
def test_the_hazards_in_a_remark(remark, hazards):
    assert {fact.name for fact in hazards_in(remark)} == hazards


@pytest.mark.parametrize(
    ("written", "crop"),
    [
        ("Soybeans 15-20 inch row", "soybean"),
        ("Alfalfa Seeding Spring", "alfalfa seeding"),
        ("3rd year alfalfa", "alfalfa"),
        ("Wheat winter grain+straw", "wheat with straw"),
        ("BMR corn silage w/ rye cover crop", "corn silage"),
        ("Corn silage to small grain cover crop", "corn silage"),
    ],
)
def test_crops_as_plans_name_them(written, crop):
    assert list(map(crop_named, each_crop(written))) == [crop]


@pytest.mark.parametrize(
    ("kind", "text", "fact", "value"),
    [
        ("soil-tests", "Field,P,P interp,P needed,Method\nN1,35,H,0,Grid", "p_ppm", 35),
        ("sources", "Source,Form,P2O5,C:N ratio,Value of N\nPit,liquid,8,9,5", "p2o5", 8),
    ],
)
def test_a_laboratorys_other_columns_are_no_results(saved, kind, text, fact, value):
    (read,) = read_table(kind, saved(text))
    assert [column.low.item() for each, column in read.facts.columns.items() if each.name == fact] == [value]
    assert not read.problems
