import datetime as dt
import io
import math
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlwt
from files.helpers import UNKNOWN, places, told, warned

from spreadable.errors import InputError
from spreadable.facts.work import date
from spreadable.files.tables.log_reader import read_log
from spreadable.files.tables.table_reader import read_fields, read_grids

ROWS = [
    {"Date": dt.date(2026, 10, 14), "Field": "Müller", "Rate (gal/ac)": 13_500.0, "Frozen": False},
    {"Date": dt.date(2026, 11, 2), "Field": "12", "Rate (gal/ac)": math.nan, "Frozen": True},
]
TEXT = "Date,Field,Rate (gal/ac),Frozen\n2026-10-14,Müller,13500,no\n2026-11-02,12,,yes\n"


def assert_is_the_sample(source, lines=(2, 3)):
    (records,) = read_log(source)
    assert told(records, "date") == ["14 Oct 2026", "2 Nov 2026"]
    assert told(records, "field") == ["Müller", "12"]
    assert told(records, "rate_gal_ac") == ["13,500 gal/ac", None]
    assert told(records, "frozen") == ["no", "yes"]
    assert (tuple(records.lines), records.sheet, records.problems, records.warnings) == (lines, None, [], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")])
def test_text_files(saved, encoding, separator, end):
    assert_is_the_sample(saved(TEXT.replace(",", separator).replace("\n", end).encode(encoding), "log.xls"))


@pytest.mark.parametrize("name", ["\u22642", "\u226520 \u2713", "Pe\u00f1a\u2019s", "\u00c4"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_one_odd_character_in_a_short_file_is_read(saved, name, encoding):
    (records,) = read_log(saved(f"Field,Acres\n{name},40\n".encode(encoding)))
    assert told(records, "field") == [name]


def test_a_declared_separator(saved):
    assert_is_the_sample(saved("sep=;\n" + TEXT.replace(",", ";")))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert_is_the_sample("-")


@pytest.mark.parametrize("make", [iter, pl.DataFrame, pd.DataFrame, lambda rows: pd.DataFrame(rows).set_index("Date")])
def test_tables_in_memory(make):
    assert_is_the_sample(make(ROWS), lines=(1, 2))


def test_points_between_thousands_in_one_cell_put_the_other_points_in_doubt():
    (records,) = read_log([{"Total gallons": "1.200.000", "Acres": 100}, {"Total tons": "2.400", "Acres": 10}])
    assert [(each.row, "thousands or decimals" in each.message) for each in records.problems] == [(2, True)]


def test_dicts_may_differ_in_their_keys():
    (records,) = read_log([{"id": 7}, {"swqma_option": [1, 5], "acres": None}])
    assert (records.file, told(records, "id"), told(records, "swqma_option")) == ("rows", ["7", None], [None, "1 or 5"])


@pytest.mark.parametrize("make", [pl.DataFrame, pd.DataFrame])
def test_a_frames_zoned_stamps_become_wisconsins(make):
    (records,) = read_log(make({"date": [dt.datetime(1970, 1, 3, tzinfo=dt.UTC), None], "id": [1, 2]}))
    assert records.facts.given(date).low[0] == 1.75


def test_parquet(tmp_path):
    pl.DataFrame(ROWS).write_parquet(tmp_path / "log")
    assert_is_the_sample(tmp_path / "log", lines=(1, 2))


@pytest.mark.parametrize(("name", "engine"), [("log.xlsx", "openpyxl"), ("log.xlsx", "xlsxwriter"), ("log.ods", "odf")])
def test_zipped_workbooks(tmp_path, name, engine):
    pd.DataFrame(ROWS).to_excel(tmp_path / name, engine=engine, index=False, startrow=2, startcol=1)
    assert_is_the_sample(tmp_path / name, lines=(4, 5))
    assert "2026-10-14" in read_grids(tmp_path / name)[0].cells.row(3)


def test_xls_cannot_tell_a_share_from_a_percentage(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Log")
    for row, cells in enumerate([("Date", "Slope"), (dt.date(2026, 10, 14), 0.08), (dt.date(2026, 10, 15), 8)]):
        sheet.write(row, 0, cells[0], xlwt.easyxf(num_format_str="m/d/yy"))
        sheet.write(row, 1, cells[1])
    book.save(tmp_path / "log.xls")
    (records,) = read_log(tmp_path / "log.xls")
    assert (told(records, "date"), told(records, "slope_pct")) == (["14 Oct 2026", "15 Oct 2026"], [UNKNOWN, "8%"])


def workbook(sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def test_xlsx_keeps_percentages_times_and_failed_formulas(tmp_path):
    book = workbook(
        {
            "Log": [
                [None, "Date", "Time", "Slope", "Acres"],
                [None, dt.date(1970, 1, 2), dt.time(18), 0.08, "#DIV/0!"],
                [None, dt.date(1970, 1, 2), None, 0.5, "=1+1"],
            ]
        }
    )
    book["Log"]["D2"].number_format = "0.0%"
    book.save(tmp_path / "log.xlsx")
    (records,) = read_log(tmp_path / "log.xlsx")
    assert records.facts.given(date).low.tolist() == [1.75, 1]
    assert (told(records, "slope_pct"), told(records, "acres")) == (["8%", "0.5%"], [UNKNOWN, UNKNOWN])
    assert places(records) == [(2, "Acres"), (3, "Acres")]


def test_each_kind_of_table_finds_its_own_sheets(tmp_path):
    year = [["Date", "Field", "Gallons"], ["2026-10-14", "Home", 9000]]
    skipped = {
        "Notes": [["Ask Pat about the pit"]],
        "Lists": [["Method", "Form"], ["injected", "liquid"]],
        "Fields": [["Field", "Acres"], ["Home", 40]],
        "Summary": [["Field", "Gallons"], ["Home", 18000]],
        "2027": year[:1],
    }
    book = workbook({"2025": year, "2026": year, "Old": year, **skipped})
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "farm.xlsx")
    logs = read_log(tmp_path / "farm.xlsx")
    assert [(each.sheet, each.facts.size) for each in logs] == [("2025", 1), ("2026", 1), ("Old", 0), ("Summary", 0)]
    assert [warning.sheet for warning in logs[0].warnings] == ["Notes", "Lists", "Fields", "2027"]
    assert warned(logs[0], "no rows")
    assert [each.sheet for each in read_fields(tmp_path / "farm.xlsx")] == ["Fields"]


@pytest.mark.parametrize("corner", ["XFD1048576", "BZ1000000"])
def test_a_sheet_with_a_far_stray_cell_is_refused(tmp_path, corner):
    book = workbook({"Log": [["Field"], ["Home"]]})
    book["Log"][corner] = 1
    book.save(tmp_path / "log.xlsx")
    with pytest.raises(InputError, match="stray cells"):
        read_log(tmp_path / "log.xlsx")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (" " * 60_000_000, "swell"),
        (
            '<table:table><table:table-row table:number-rows-repeated="1000000">'
            '<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>',
            "stray cells",
        ),
    ],
    ids=["packed", "repeated"],
)
def test_a_small_file_that_stands_for_a_vast_one_is_refused(tmp_path, content, said):
    with zipfile.ZipFile(tmp_path / "log.ods", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", content)
    with pytest.raises(InputError, match=said):
        read_log(tmp_path / "log.ods")


def test_reading_needs_no_pyarrow_and_a_text_file_loads_no_workbook_reader(tmp_path, saved):
    pd.DataFrame(ROWS).to_excel(tmp_path / "log.xlsx", index=False)
    script = """
import sys
sys.modules["pyarrow"] = None
from spreadable.files.tables.log_reader import read_log
read_log(sys.argv[1])
assert not {"fastexcel", "pydantic", "pandas"} & set(sys.modules)
read_log(sys.argv[2])
import pandas
read_log(pandas.DataFrame({"field": ["A", None], "acres": [1.5, None], "date": pandas.to_datetime(["2026-10-14"] * 2)}))
"""
    subprocess.run([sys.executable, "-c", script, saved(TEXT), tmp_path / "log.xlsx"], check=True)
