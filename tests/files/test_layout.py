import pytest
from files.helpers import UNKNOWN, places, refusal, told, warned

from spreadable.actions import NameColumn
from spreadable.errors import InputError
from spreadable.files.tables.log_reader import read_log

HEADER = "Date,Field,Gallons"


def test_titles_totals_and_footnotes_are_left_out_and_rows_keep_their_numbers(log):
    records = log(
        "Manure log 2026",
        "Farm:,Ash,County:,Door",
        "",
        HEADER,
        "2026-10-14,Home,9000",
        " , ,",
        ",Home total,9000",
        HEADER,
        "2026-10-15,Total Eclipse,8000",
        ",Total Eclipse,7000",
        "TOTAL,,24000",
        "* 3 loads were estimated",
    )
    assert records.lines.tolist() == [5, 9, 10]
    assert records.cells["Field"].to_list() == ["Home", "Total Eclipse", "Total Eclipse"]
    assert not records.problems
    assert warned(records, "row 8")
    assert warned(records, "row 12")
    assert warned(records, "total: rows 7 and 11")


def test_an_unlabelled_last_row_goes_only_if_it_is_the_sum(log):
    rows = (HEADER, "2026-10-14,A,9000", "2026-10-15,B,8000")
    assert log(*rows, ",,17000").facts.size == 2
    assert log(*rows, ",,16000").facts.size == 3


def test_units_may_stand_under_the_headers(log):
    assert told(log("Field,Bedrock,Slope", "-,(in),%", "A,48,3"), "bedrock_ft") == ["4 ft"]


def test_a_row_of_dashes_is_no_application(log):
    assert log("Date,Field,Acres,Loads", ",,-,-", "2026-10-14,A,10,20").lines.tolist() == [3]


def test_a_second_table_is_not_read_under_the_first_ones_headers(saved):
    tables = read_log(saved("Date,Field,Acres,Loads\n2026-10-14,A,10,20\nDate,Field,Loads,Acres\n2026-10-14,B,20,10"))
    assert [(each.lines.tolist(), told(each, "loads")) for each in tables] == [([2], ["20"]), ([4], ["20"])]


def test_a_row_with_too_many_cells_is_unknown(log):
    records = log("Field,Gallons,Acres,Notes", "A,476,550,35,", "B,9000,2,", "C,9000,3,")
    assert told(records, "acres") == [UNKNOWN, "2 acres", "3 acres"]
    assert places(records)[0] == (2, None)


def test_rows_may_all_end_in_a_separator(log):
    assert not log("Field,Acres", "A,1,", "B,2,").problems


def test_a_short_row_is_read_with_a_warning(log):
    records = log("Field,Acres,Loads", "A,10", "B,2,3")
    assert told(records, "loads") == [None, "3"]
    assert warned(records, "Fewer cells")


@pytest.mark.parametrize("last_note", ["fine", 'ripped 8"', '"fine, dry"'])
def test_an_unclosed_quote_swallows_no_row(log, last_note):
    records = log("Field,Acres,Notes", 'A,1,"wet', "B,2,", f"C,3,{last_note}")
    assert told(records, "acres") == [UNKNOWN, "2 acres", "3 acres"]
    assert places(records) == [(2, None)]


def test_cells_may_hold_line_breaks_and_inch_marks(log):
    records = log("Field,Depth,Notes", 'A,6","wet,', 'windy"', 'B,8", "dry, calm"')
    assert told(records, "depth_in") == ["6 in", "8 in"]
    assert records.cells["Notes"].to_list() == ["wet,\nwindy", "dry, calm"]
    assert (records.lines.tolist(), records.problems) == ([2, 3], [])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "is empty"),
        ("\n,,\n", "is empty"),
        ("Date,Field\n", '"Date" and "Field", but no rows'),
        ("Foo,Bar\n1,2\n", '"Foo" and "Bar".*say what yours mean'),
        ("Soil type,Bar\nKnB,2\n", "no column that is understood"),
        (b"%PDF-1.7\n", "not a table"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        (b"\xd0\xcf\x11\xe0 cut short", "cannot be read as a workbook"),
        (b"PAR1 cut short", "damaged Parquet"),
        ("," * 2_000, "limits"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(saved, content, said):
    with pytest.raises(InputError, match=said):
        read_log(saved(content))


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match=path.name):
            read_log(path)


def test_unknown_headers_can_be_named(saved):
    assert refusal(read_log, saved("Foo,Bar\n1,2\n")).actions == (NameColumn("Parcel", "field"),)
