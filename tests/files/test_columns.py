import pytest
from files.helpers import UNKNOWN, places, told, warned

from spreadable.errors import InputError
from spreadable.facts.work import date, part, rate_gal_ac
from spreadable.files.cells.values import read_value
from spreadable.files.tables.table_reader import read_fields


@pytest.mark.parametrize(
    ("header", "cell", "name", "expected"),
    [
        ("RATE (gal/acre)", "9000", "rate_gal_ac", "9,000 gal/ac"),
        ("Rate (gal/ac)", "20 ton/ac", "rate_ton_ac", "20 ton/ac"),
        ("Tons/A", "20", "rate_ton_ac", "20 ton/ac"),
        ("Rate (1000 gal/ac)", "13.5", "rate_gal_ac", "13,500 gal/ac"),
        ("Rate L/ha", "93539.56", "rate_gal_ac", "10,000 gal/ac"),
        ("Rate (m\u00b3/ha)", "93.53956", "rate_gal_ac", "10,000 gal/ac"),
        ("Depth (cm)", "15.24", "depth_in", "6 in"),
        ("Bedrock (in)", "48", "bedrock_ft", "4 ft"),
        ('Bedrock"', "48", "bedrock_ft", "4 ft"),
        ("Soil depth", "4", "bedrock_ft", "4 ft"),
        ("Days to incorporation", "2", "incorporation_hours", "48 h"),
        ("% Solids", "8", "solids_pct", "8%"),
        ("Frozen? (Y/N)", "n", "frozen", "no"),
        ("Date (DD/MM/YYYY)", "3/4/2026", "date", "3 Apr 2026"),
        ("Waste type", "Liquid manure", "form", "liquid"),
        ("rain_24h_in", "1", "rain_24h_in", "1 in"),
    ],
)
def test_a_header_gives_the_fact_and_its_unit(log, header, cell, name, expected):
    records = log(f"Field,{header}", f"Home,{cell}")
    assert told(records, name) == [expected]
    assert not records.problems


@pytest.mark.parametrize(
    "header",
    ["N rate", "Rate (lb N/ac)", "Rate (lb/ac)", "Rain (in)", "Rain 24h (in)", "Target rate", "Year", "Soil type"],
)
def test_a_lookalike_is_ignored(log, header):
    assert log(f"Field,{header}", "Home,2").ignored == [header]


def test_a_bad_cell_is_unknown_and_named_and_stops_no_other_row(log):
    records = log("Field,Rate (gal/ac),Method", "A,14,sprinkled", "B,,", "C,9000,injected")
    assert told(records, "rate_gal_ac") == [UNKNOWN, None, "9,000 gal/ac"]
    assert told(records, "method") == [UNKNOWN, None, "injected"]
    problem = next(each for each in records.problems if each.value == "14")
    assert (problem.file, problem.row, problem.column) == ("log.csv", 2, "Rate (gal/ac)")


def test_problems_past_the_limit_are_counted(log):
    records = log("Field,Acres", *["A,0"] * 2_250)
    assert len(records.problems) == 201
    assert "2,050 more" in records.problems[-1].message


def test_a_long_table_reads_as_a_short_one_does(log):
    rows = ['{0},A,10/14/2026,"13,500",Knifed', "{0}, n/a,Oct 3 2026,>9000,", "{0},B ,2026-10-15T02:00:00Z,14,surface"]
    short, long = (
        log("ID,Field,Date,Rate (gal/ac),Method", *(rows[row % 3].format(row) for row in range(size)))
        for size in (3, 6_000)
    )
    assert told(short, "date") == ["14 Oct 2026", "3 Oct 2026", "14 Oct 2026"]
    assert told(long, "id") == [str(row) for row in range(6_000)]
    for name in ("field", "date", "rate_gal_ac", "method"):
        assert told(long, name) == told(short, name) * 2_000


def test_an_exact_column_is_stored_once(log):
    rates = log("Field,Rate (gal/ac)", "A,9000", "B,9500 gal").facts.given(rate_gal_ac)
    assert rates.low is rates.high


def test_a_rate_takes_its_unit_from_the_cell_then_the_units_then_the_form_then_its_size(log):
    records = log(
        "Rate,Units,Form", "200 tons,gal/ac,", "200,gal/ac,solid", "200,,solid", "9000,,", "200,,", "14,,liquid"
    )
    assert told(records, "rate_gal_ac") == [None, "200 gal/ac", None, "9,000 gal/ac", UNKNOWN, UNKNOWN]
    assert told(records, "rate_ton_ac") == ["200 ton/ac", None, "200 ton/ac", None, UNKNOWN, None]
    assert places(records) == [(6, "Rate"), (7, "Rate")]
    assert warned(records, "No unit is given")


def test_an_amount_is_a_rate_or_a_total_by_its_unit(log):
    records = log("Field,Amount", "A,9000 gal/ac", "B,300 tons", "C,9000")
    assert told(records, "rate_gal_ac") == ["9,000 gal/ac", None, UNKNOWN]
    assert told(records, "total_ton") == [None, "300 ton", UNKNOWN]
    assert warned(records, "read as totals")


def test_an_unknown_unit_beside_a_number_is_a_problem(log):
    records = log("Rate,Units", "9000,gal/ac", "9000,gal/min")
    assert told(records, "rate_gal_ac") == ["9,000 gal/ac", UNKNOWN]


def test_a_method_gives_depth_and_delay_unless_a_column_contradicts_it(log):
    records = log("Method,Depth", "injected 6 in,", "incorporated within 24 h,4", "injected 6 in,8")
    assert told(records, "depth_in") == ["6 in", "4 in", UNKNOWN]
    assert told(records, "incorporation_hours") == [None, "24 h or less", None]
    assert places(records) == [(4, "Depth")]


def test_two_columns_for_one_fact_must_agree(log):
    records = log("Acres,Acres,Field,Field", "10,10,A,a", ",12,,B", "10,12,C,D")
    assert told(records, "acres") == ["10 acres", "12 acres", UNKNOWN]
    assert told(records, "field") == ["A", "B", None]
    assert {row for row, _ in places(records)} == {4}


def test_a_fields_name_is_preferred_to_its_number_unless_the_user_chooses(log):
    records = log("Field ID,Field name", "7,Home")
    assert told(records, "field") == ["Home"]
    assert warned(records, '"Field ID"')
    assert told(log("Field ID,Field name", "7,Home", fieldid="field"), "field") == ["7"]


def test_a_column_of_yes_and_no_tells_of_incorporation(log):
    records = log("Method,Incorporated?", "broadcast,Y", "broadcast,N", "injected,N", "incorporated,N")
    assert told(records, "method") == ["incorporated", "surface", "injected", UNKNOWN]


def test_a_time_joins_its_date(log):
    assert log("Date,Time", "1970-01-02,6:00 PM", "1970-01-02,").facts.given(date).low.tolist() == [1.75, 1]


@pytest.mark.parametrize(
    ("dates", "first", "warning"),
    [
        (["3/4/2026", "3/14/2026"], "4 Mar 2026", None),
        (["3/4/2026"], "4 Mar 2026", "month first"),
        (["3/4/2026", "13/4/2026", "14/4/2026"], "3 Apr 2026", "day first"),
        (["3/4/2026", "13/4/2026", "13/4/2026"], UNKNOWN, None),
        (["3/4/2026", "13/4/2026", "14/4/2026", "4/15/2026"], UNKNOWN, None),
        (["3.4.2026"], UNKNOWN, None),
    ],
)
def test_the_column_shows_whether_day_or_month_is_first(log, dates, first, warning):
    records = log("Date,Field", *(f"{each},A" for each in dates))
    assert told(records, "date")[0] == first
    assert places(records) == [(2, "Date")] * (first == UNKNOWN)
    assert warned(records, warning) if warning else not records.warnings


def test_decimal_commas_put_thousands_and_dates_in_another_light(log):
    records = log("Date;Acres;Rate (gal/ac)", "3/4/2026;38,2;13.500")
    assert (told(records, "acres"), told(records, "rate_gal_ac")) == (["38.2 acres"], ["13,500 gal/ac"])
    assert places(records) == [(2, "Date")]


def test_a_mark_before_three_digits_is_never_guessed_silently(log):
    assert told(log("Field;Well (ft)", "A;1.250"), "private_well_ft") == [UNKNOWN]
    assert warned(log("Field;Rate (gal/ac)", "A;13.500"), "only plausible reading")
    assert warned(log("Field,Well (ft)", "A,1.250"), "decimal point")
    assert not log("Field,Well (ft),Acres", "A,1.250,38.2").warnings


def test_the_user_names_or_ignores_columns(log):
    columns = {"parcel": "Field", "HOW FAR (CM)": "depth_in", "acres": "ignore", "absent": "date"}
    records = log("Parcel,How far (cm),Acres", "A,15.24,x", **columns)
    assert records.understood == {"Parcel": ["field"], "How far (cm)": ["depth_in"]}
    assert (told(records, "depth_in"), records.ignored) == (["6 in"], ["Acres"])
    with pytest.raises(InputError, match='"field"'):
        log("Parcel", "A", Parcel="feild")


def test_a_fields_table_has_meanings_of_its_own(saved):
    (records,) = read_fields(saved("Name,Acres,Depth (in),Date,County\nHome,40,48,2020-01-01,Dorr\nBack,,,,\n"))
    assert told(records, "field") == ["Home", "Back"]
    assert (told(records, "field_acres"), told(records, "bedrock_ft")) == (["40 acres", None], ["4 ft", None])
    assert (records.ignored, told(records, "county"), places(records)) == (["Date"], [None, None], [(2, "County")])
    with pytest.raises(InputError, match="no field column"):
        read_fields(saved("Acres,County\n40,Door\n"))


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("stacked", "stacked"),
        ("headland stacking", "stacked"),
        ("broadcast from the stack", "surface"),
        ("spread from stack", None),
        ("hauled from stacking pad", UNKNOWN),
        ("spread on grazing land", None),
        ("spread stockpile", "surface or incorporated or injected or stacked"),
        ("surface on chiseled corn stalks", "surface or incorporated"),
        ("surface; incorporated by rain", "surface"),
        ("failed injection", "surface or injected"),
    ],
)
def test_the_source_and_the_ground_are_not_the_method(log, cell, expected):
    assert told(log("Field,Rate (ton/ac),Method", f"North,20,{cell}"), "method") == [expected]


def test_wastewater_with_slurry_in_it_is_manure(log):
    assert told(log("Field,Rate (gal/ac),Material", "North,9000,slurry with wastewater"), "material") == ["manure"]


@pytest.mark.parametrize("cell", ['""""', "ditto", "Same", "same as above"])
def test_a_ditto_is_not_a_field_of_its_own(log, cell):
    records = log("Date,Field,Rate (gal/ac)", "2026-10-14,North,9000", f"2026-10-15,{cell},9000")
    assert (told(records, "field"), places(records)) == (["North", None], [(3, "Field")])


@pytest.mark.parametrize("cell", ["all", "Whole field", "entire", "100%"])
def test_the_whole_field_overlaps_every_part(log, cell):
    records = log("Field,Part,Rate (gal/ac)", "North,east,9000", f"North,{cell},9000")
    assert (told(records, "part"), places(records)) == (["east", None], [])
    assert read_value(part, cell) is None
