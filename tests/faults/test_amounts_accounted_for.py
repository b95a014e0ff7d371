"""Every amount in a table is counted, possibly counted, called off, left out as a repeat, or a problem.

All the tables are made up.
"""

import datetime as dt
import random

import openpyxl
import pytest
from files.helpers import UNKNOWN, told
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import spreadable
from spreadable.files.records.record_reader import read_table
from spreadable.files.tables.log_reader import read_log
from spreadable.files.tables.table_reader import read_fields
from spreadable.logic.ranges import Range

HEADER = ["Date", "Field", "Rate (gal/ac)", "Acres", "Method"]
FIRST, SECOND = ["2027-04-19", "Home", 9000, 40, "injected"], ["2027-04-21", "Home", 9000, 40, "injected"]
CHURCH = ["2027-04-22", "Church", 8000, 10, "injected"]
CLEAN = [HEADER, FIRST, ["2027-05-19", "Home", 3000, 40, "injected"], CHURCH]
FATES = {None: "counted", "yes": "counted", UNKNOWN: "possibly", "no": "called off"}


@pytest.fixture
def csv(tmp_path):
    def save(*rows):
        lines = (row if isinstance(row, str) else ",".join(str(cell or "") for cell in row) for row in rows)
        (path := tmp_path / "table.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return save


@pytest.fixture
def xlsx(tmp_path):
    def save(sheets, *, hidden=(), merged=(), from_1904=False):
        book = openpyxl.Workbook()
        book.remove(book.active)
        if from_1904:
            book.epoch = CALENDAR_MAC_1904
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title in hidden else "visible"
            for row in rows:
                sheet.append(row)
        for cells in merged:
            book.worksheets[0].merge_cells(cells)
        book.save(path := tmp_path / "book.xlsx")
        return path

    return save


def column(path, name):
    return [value for table in read_log(path) for value in told(table, name)]


def fates(path):
    return [FATES[each] for each in column(path, "was_spread")]


def problems(path):
    return [problem for table in read_log(path) for problem in table.problems]


@pytest.mark.parametrize(
    ("header", "cell", "fate"),
    [
        *(("Status", each, "called off") for each in ("abandoned", "Cancelled - rain", "VOID", "rained out")),
        *(
            ("Status", each, "possibly")
            for each in ("planned", "in progress", "?", "xyzzy", "rained out after 9 loads")
        ),
        *(("Status", each, "counted") for each in ("done", "Completed", "invoiced", "")),
        ("Done?", "no", "possibly"),
        ("Status", "not done", "called off"),
        ("Cancelled", "x", "called off"),
        ("Cancelled", "no", "counted"),
        ("was_spread", "cancelled", "called off"),
        ("Notes", "cancelled", "called off"),
        ("Notes", "rained out", "possibly"),
        ("Notes", "planned", "possibly"),
        ("Notes", "not spread near the well", "counted"),
        ("Notes", "second pass cancelled", "counted"),
    ],
)
def test_a_status_says_whether_a_row_counts(csv, header, cell, fate):
    assert fates(csv([*HEADER, header], [*FIRST, cell], [*SECOND, ""])) == [fate, "counted"]


def test_what_cannot_be_seen_in_a_name_is_no_part_of_it(csv):
    names = ["North\u00a040", "North 40\u200b", "North 40\x00"]
    assert column(csv("Field,Gallons", *(f"{name},9000" for name in names), ""), "field") == ["North 40"] * 3


def test_a_fields_status_is_not_that_of_a_pass(csv):
    (fields,) = read_fields(csv("Field,Acres,Status", "Home,40,abandoned"))
    assert (fields.ignored, fields.problems) == (["Status"], [])


@pytest.mark.parametrize(
    ("note", "rate", "fate", "read"),
    [
        ("9000 gal/acre on 40 acres; fertilizer application", "", "counted", "9,000 gal/ac"),
        ("Knifed in 10000 gal/ac with Instinct", "", "counted", "10,000 gal/ac"),
        ("Manure hauled and sampled", 9000, "counted", "9,000 gal/ac"),
        ("Fertilizer", 9000, "counted", "9,000 gal/ac"),
        ("Manure sampled", 9000, "possibly", "9,000 gal/ac"),
        ("Plan to spread manure 9000 gal/ac", "", "possibly", "9,000 gal/ac"),
        ("Manure 9000 gal/ac but skipped the wet corner", "", "possibly", "9,000 gal/ac"),
        ("Hauled 12 loads", "", "possibly", None),
        ("20 tons/ac with starter", "", "possibly", None),
        ("Manure 9000 gal/ac; cancelled", "", "called off", "9,000 gal/ac"),
        ("Manure cancelled", 9000, "called off", "9,000 gal/ac"),
        ("Manure 9000 gal/ac x2", "", "counted", "18,000 gal/ac"),
    ],
)
def test_a_manure_rate_in_a_diary_is_read_whatever_it_is_filed_under(csv, note, rate, fate, read):
    path = csv("Date,Field,Activity,Rate (gal/ac)", f"2027-04-19,Home,{note},{rate}", "2027-04-21,Home,Manure,9000")
    assert (fates(path), column(path, "rate_gal_ac")[0]) == ([fate, "counted"], read)


@pytest.mark.parametrize(
    "note", ["UAN 30 gal/ac", "Lime 5 tons/ac", "Chopped silage 22 tons/ac", "Hauled 30 loads of hay", "Manure sampled"]
)
def test_other_work_in_a_diary_is_no_pass(csv, note):
    assert fates(csv("Date,Activity", f"2027-04-19,{note}", "2027-04-21,Manure 9000 gal/ac")) == ["counted"]


@pytest.mark.parametrize(
    ("headers", "cells", "read"),
    [
        ("Start date,End date", "2027-04-10,2027-04-19", "10 Apr 2027 to 19 Apr 2027"),
        ("From,To", "4/10/2027,4/19/2027", "10 Apr 2027 to 19 Apr 2027"),
        ("Date,Finished", "2027-04-10,2027-04-19", "10 Apr 2027 to 19 Apr 2027"),
        ("Date,End date", "2027-04-10,", "10 Apr 2027"),
        ("Date completed", "2027-04-10", "10 Apr 2027"),
        ("Date", '"Apr 10-19, 2027"', "10 Apr 2027 to 19 Apr 2027"),
        ("Date", "4/10-4/19/2027", "10 Apr 2027 to 19 Apr 2027"),
    ],
)
def test_a_first_and_a_last_day_are_one_range(csv, headers, cells, read):
    path = csv(f"Field,Rate (gal/ac),{headers}", f"Home,9000,{cells}")
    assert (column(path, "date"), problems(path)) == ([read], [])


def test_a_last_day_that_cannot_be_right_is_a_problem_and_widens_the_date(csv):
    path = csv("Date,End date,Gallons", "2027-04-19,2027-04-10,9000", "2027-04-19,2027-04-91,9000")
    assert column(path, "date") == ["10 Apr 2027 to 19 Apr 2027", "19 Apr 2027 or more"]
    assert [each.row for each in problems(path)] == [2, 3]


@pytest.mark.parametrize(
    ("header", "rate", "cell", "read"),
    [
        ("Passes", "7000", "2", "14,000 gal/ac"),
        ("# of passes", "7000", "", "7,000 gal/ac"),
        ("Passes", "7000", "lots", "7,000 gal/ac or more"),
        ("Passes", "7000 x2", "2", "14,000 gal/ac"),
        ("Pass", "7000", "2", "7,000 gal/ac"),
        ("Notes", "2 x 7000", "", "14,000 gal/ac"),
        ("Notes", "7000 (2 passes)", "", "14,000 gal/ac"),
        ("Notes", "7000 in 2 passes", "", "7,000 gal/ac"),
        ("Notes", "7000", "2 passes", "14,000 gal/ac"),
        ("Notes", "7000", "x2", "14,000 gal/ac"),
        ("Notes", "7000", "two passes on the east side", "7,000 to 14,000 gal/ac"),
        ("Notes", "7000", "chiseled twice", "7,000 gal/ac"),
        ("Method", "7000", "injected x2", "14,000 gal/ac"),
    ],
)
def test_a_rate_goes_on_once_for_each_pass(csv, header, rate, cell, read):
    assert column(csv(f"Field,Rate (gal/ac),{header}", f"Home,{rate},{cell}"), "rate_gal_ac") == [read]


@pytest.mark.parametrize(
    ("header", "rows", "gallons"),
    [
        ("Gallons", ["7200,100"], 720_000),
        ("Gallons", ["7200,100", "7200,2", "6000,1"], 740_400),
        ("Gallons", ["7200,3", "7200,5"], 57_600),
        ("Gallons", ["720000,100", "9000,2"], 729_000),
        ("Gallons", ["6000,2", "9000,3"], 15_000),
        ("Total gallons", ["9000,2"], 9_000),
    ],
)
def test_gallons_beside_loads_are_the_tanker_where_they_cannot_be_the_total(csv, header, rows, gallons):
    (table,) = read_log(csv(f"{header},Loads", *rows))
    assert table.tally.counted.gallons == gallons


def test_gallons_that_may_be_a_load_or_the_total_are_a_range(csv):
    assert column(csv("Gallons,Loads", "7200,3"), "total_gal") == ["7,200 to 21,600 gal"]
    assert column(csv("Tons,Loads", "12,40"), "load_ton") == ["12 ton"]


def test_a_merged_cell_holds_for_every_entry_that_it_spans(xlsx):
    rows = [[None, *row] for row in (HEADER, FIRST, SECOND, [], CHURCH)]
    path = xlsx({"Log": rows}, merged=["C2:C4", "D2:D4"])
    assert column(path, "field") == ["Home", "Home", "Church"]
    assert column(path, "rate_gal_ac") == ["9,000 gal/ac", "9,000 gal/ac", "8,000 gal/ac"]


def test_a_cell_may_be_merged_in_ods(tmp_path):
    book, sheet = OpenDocumentSpreadsheet(), Table(name="Log")
    for texts in (["Field", "Gallons"], ["Home", "9000"], [None, "8000"]):
        sheet.addElement(row := TableRow())
        for text in texts:
            spans = {"numberrowsspanned": 2} if text == "Home" else {}
            row.addElement(cell := TableCell(valuetype="string", **spans) if text else CoveredTableCell())
            cell.addElement(P(text=text))
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "log.ods")
    assert column(tmp_path / "log.ods", "field") == ["Home", "Home"]


def test_entries_that_share_a_merged_total_do_not_each_have_it_all(xlsx):
    rows = [["Date", "Field", "Gallons"], ["2027-04-19", "Home", 90000], ["2027-04-19", "Church"]]
    assert column(xlsx({"Log": rows}, merged=["C2:C3"]), "total_gal") == ["90,000 gal or less"] * 2


def test_a_crop_may_be_merged_across_its_years(xlsx):
    path = xlsx({"Crops": [["Field", 2025, 2026, 2027], ["Home", "alfalfa", None, "corn grain"]]}, merged=["B2:C2"])
    (crops,) = read_table("crops", path)
    assert told(crops, "crop_year") == ["2025", "2026", "2027"]


def test_a_workbook_may_count_its_days_from_1904(xlsx):
    rows = [["Date", "Gallons"], [dt.date(2027, 4, 20), 9000], [45037, 9000]]
    assert column(xlsx({"Log": rows}, from_1904=True), "date") == ["20 Apr 2027", "22 Apr 2027"]


def test_a_hidden_sheet_is_possibly_counted(xlsx):
    path = xlsx({"Log": [HEADER, SECOND], "Old": [HEADER, FIRST]}, hidden=["Old"])
    assert (fates(path), problems(path)) == (["counted", "possibly"], [])


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, FIRST, [], ["Field", "Date", "Gallons"], ["Home", "2027-04-21", 360000]],
        [HEADER, FIRST, [], ["Second tanker"], ["Field", "Date", "Gallons"], ["Home", "2027-04-21", 360000]],
        [["Field", "Gallons", "Date"], ["Home", 360000, "2027-04-19"], [], HEADER, SECOND],
        [[*HEADER, None, *HEADER], [*FIRST, None, *SECOND]],
        [HEADER * 2, FIRST + SECOND],
    ],
    ids=["below", "titled", "above", "beside", "touching"],
)
def test_a_second_table_on_a_sheet_is_counted(csv, xlsx, rows):
    for path in (csv(*rows), xlsx({"Log": rows})):
        assert (column(path, "field"), fates(path), problems(path)) == (["Home"] * 2, ["counted"] * 2, [])
        assert sum(table.tally.counted.gallons for table in read_log(path)) == 720_000


STRANGE = {
    "headers": [["When", "Where", "How much"], ["2027-04-19", "Home", 9000]],
    "solid": [["When", "Where", "How much"], ["2027-04-19", "Home", 20]],
    "half known": [["Date", "Field", "Juice"], ["2027-04-19", "Home", 9000]],
    "new names": [["Tag", "Schlag", "Menge"], ["2027-04-19", "Hof", 9000]],
    "no dates": [["Plot", "Gals put on"], ["Home", 360000]],
    "no headers": [FIRST],
    "days across": [["Field", "2027-04-19", "2027-04-20"], ["Home", 9000, None]],
    "a note": [["Spread 9000 gal/ac on Home on 19 April"]],
}


@pytest.mark.parametrize("rows", STRANGE.values(), ids=STRANGE)
def test_a_strange_sheet_of_amounts_is_a_problem_and_possibly_counted(xlsx, rows):
    path = xlsx({"Log": [HEADER, SECOND], "More": rows})
    assert fates(path) == ["counted", "possibly"]
    assert column(path, "field")[1] in ("Home", None)
    assert [each.sheet for each in problems(path)] == ["More"]


@pytest.mark.parametrize("name", ["headers", "new names", "a note"])
def test_so_is_a_strange_table_above_or_below_the_log(csv, name):
    for rows in ([HEADER, SECOND, [], *STRANGE[name]], [*STRANGE[name], [], HEADER, SECOND]):
        assert (sorted(fates(csv(*rows))), len(problems(csv(*rows)))) == (["counted", "possibly"], 1)


def test_a_sheet_of_planned_work_is_possibly_counted(xlsx):
    assert fates(xlsx({"Log": [HEADER, SECOND], "Planned": [HEADER, FIRST]})) == ["counted", "possibly"]


def test_two_drivers_may_haul_the_same_load(xlsx):
    path = xlsx({"Red truck": [HEADER, FIRST, SECOND], "Blue truck": [HEADER, FIRST]})
    assert fates(path) == ["counted", "counted", "possibly"]


HARMLESS = {
    "Summary": [["Field", "Gallons"], ["Home", 480000], ["Church", 80000], ["Total", 560000]],
    "By field": [["Field", "Gallons"], ["Home", 480000], ["Church", 80000]],
    "Sheet3": [["Row Labels", "Sum of gal"], ["Home", 480000], ["Church", 80000], ["Grand Total", 560000]],
    "Months": [["Month", "Gallons"], ["April", 440000], ["May", 120000]],
    "Backup": CLEAN[:2],
    "Fields": [["Field", "Acres", "Tract", "Rate (gal/ac)"], ["Home", 40, 4521, 12000]],
    "Land": [["Field", "Acres", "County", "FSA tract"], ["Home", 40, "Door", 4521]],
    "Samples": [["Field", "Date", "P", "K", "Ca", "pH"], ["Home", "2026-10-01", 20, 120, 1800, 6.8]],
    "Fertilizer": [["Date", "Field", "Product", "Rate"], ["2027-05-01", "Home", "Urea", 200]],
    "Pits": [["Source", "Form", "Gallons", "N"], ["Main pit", "liquid", 2000000, 24]],
    "Storage": [["Date", "Source", "Gallons"], ["2027-04-01", "Main pit", 2000000]],
    "Key": [["Soil depth", "Max gal/ac"], ["3 to 5 ft", 13500], ["Never spread over 13,500 gal/ac"]],
    "Tankers": [["Spreader", "Load size"], ["Red", 7200]],
    "Corn": [["Field", "Harvest date", "Yield (tons)"], ["Home", "2026-09-20", 22]],
}


def test_a_sheet_that_repeats_the_log_and_is_not_called_a_copy_may_be_another_drivers(xlsx):
    assert fates(xlsx({"Log": CLEAN, "Sheet2": CLEAN})) == ["counted"] * 3 + ["possibly"] * 3


@pytest.mark.parametrize("title", HARMLESS)
def test_other_tables_leave_a_clean_log_clean(xlsx, title):
    below = [*CLEAN, [], [title], *HARMLESS[title]]
    layouts = [{"Log": CLEAN, title: HARMLESS[title]}, {title: HARMLESS[title], "Log": CLEAN}]
    for sheets in layouts + [{"Log": below}] * (title != "Backup"):
        for hidden in ([], [title]):
            path = xlsx(sheets, hidden=hidden)
            assert (fates(path), problems(path)) == (["counted"] * 3, [])


def test_a_title_block_and_a_dated_total_are_no_passes(csv):
    block = ["Manure log 2027", "Farm:,Ash,Printed:,2027-06-01", "Total gallons:,560000,Permit:,61234", ""]
    path = csv(*block, *CLEAN, ["2027-05-19", "Total", 20000, 90, ""])
    assert (fates(path), problems(path)) == (["counted"] * 3, [])


@pytest.mark.parametrize("seed", range(12))
def test_the_parts_add_up_to_the_whole(xlsx, seed):
    chance = random.Random(seed)
    shares = {"done": "counted", "planned": "possibly_counted", "void": "called_off"}
    expected = {name: [0, 0] for name in (*shares.values(), "left_out", "problems")}
    sheets, days = {}, iter(range(100))

    def expect(share, gallons):
        expected[share] = [expected[share][0] + 1, expected[share][1] + gallons]

    for title in ("Spring", "Fall", "Old"):
        rows = []
        for _ in range(chance.randint(2, 6)):
            status, gallons = chance.choice(list(shares)), chance.randrange(20_000, 900_000)
            spoilt = status != "void" and chance.random() < 0.2
            day = dt.date(2027, 4, 1) + dt.timedelta(next(days))
            rows.append([day, chance.choice(["Home", "Church"]), "9O00" if spoilt else gallons, status])
            share = "possibly_counted" if (title, status) == ("Old", "done") else shares[status]
            expect(*(("problems", 0) if spoilt else (share, gallons)))
        total = sum(row[2] for row in rows if row[2] != "9O00") or 100
        sheets[title] = [["Date", "Field", "Gallons", "Status"], *rows, ["Total", None, total]]
        expect("left_out", total)
    tallies = [table.tally.to_dict() for table in read_log(xlsx(sheets, hidden=["Old"]))]
    found = {name: [sum(each[name][part] for each in tallies) for part in ("rows", "gallons")] for name in tallies[0]}
    assert found == {"in": [sum(each) for each in zip(*expected.values(), strict=True)], **expected}


def test_the_tally_is_one_line(csv):
    (table,) = read_log(csv([*HEADER, "Status"], [*FIRST, "void"], [*CHURCH, "done"]))
    line = "2 rows with an amount (440,000 gal): 1 counted (80,000 gal), 1 called off (360,000 gal)."
    assert str(table.tally) == line
    (table,) = read_log(csv(["Date", "Field", "Gallons"], ["2027-04-01", "Home", 80_000], ["Total", "", 80_000]))
    assert str(table.tally).startswith("2 rows with an amount (80,000 gal without totals or copies): 1 counted")


def test_every_report_gives_the_tally(csv, tmp_path):
    path = csv([*HEADER, "Status"], [*FIRST, "void"], [*CHURCH, "done"])
    line = "1 counted (80,000 gal), 1 called off (360,000 gal)."
    for report in (spreadable.check(path), spreadable.audit(path)):
        assert report.to_dict()["tables"][0]["tally"]["in"]["gallons"] == 440_000
        for name in ("report.txt", "report.html"):
            report.save(tmp_path / name)
            assert line in " ".join((tmp_path / name).read_text(encoding="utf-8").split())
        report.save(tmp_path / "report.xlsx")
        cells = (
            cell for sheet in openpyxl.load_workbook(tmp_path / "report.xlsx") for row in sheet.values for cell in row
        )
        assert any(line in str(cell) for cell in cells)
    imported = spreadable.Farm.create(tmp_path / "farm.gpkg").import_("log", path)
    assert any(line in note for note in imported.notes)


def value(path, kind, name):
    (table,) = read_table(kind, path)
    return next(column.at(0) for fact, column in table.facts.columns.items() if fact.name == name)


@pytest.mark.parametrize(
    ("row", "year"),
    [
        ("2026,winter wheat,2026-09-25,2027-07-25", 2027),
        ("2026,winter wheat,2026-09-25,", 2027),
        ("2027,winter wheat,2026-09-25,2027-07-25", 2027),
        (",corn grain,2026-05-01,2026-10-25", 2026),
        ("2026,corn grain,2026-05-01,2027-01-10", 2026),
    ],
)
def test_a_crops_year_is_that_of_its_harvest(csv, row, year):
    path = csv("Field,Year,Crop,Planting date,Harvest date", f"Home,{row}")
    assert value(path, "crops", "crop_year") == Range.exactly(year)


@pytest.mark.parametrize(
    ("kind", "header", "cells", "name", "low", "high"),
    [
        ("soil-tests", "Field,Bray P", "Home,>200", "p_ppm", 200, float("inf")),
        ("soil-tests", "Field,Bray P", "Home,210-250", "p_ppm", 210, 250),
        ("soil-tests", "Field,Bray P", "Home,25O", "p_ppm", 0, float("inf")),
        ("crops", "Field,Year,Crop,P Index", "Home,2027,corn,>12", "p_index", 12, float("inf")),
        ("crops", "Field,Year,Crop,Yield goal", "Home,2027,corn,171-190", "yield_goal", 171, 190),
        ("sources", "Source,Form,N", "Pit,liquid,24-30", "n", 24, 30),
        ("sources", "Source,Form,N", "Pit,liquid,2A", "n", 0, float("inf")),
        ("sources", "Source,Form,Longitude", "Pit,liquid,\u221287.6", "longitude", -87.6, -87.6),
        ("fertilizer", "Field,Year,N,P2O5", "Home,2027,3O,40", "n_lb_ac", 0, float("inf")),
        ("fertilizer", "Field,Year,N", "Home,2027,30-50", "n_lb_ac", 30, 50),
        ("storage", "Source,Date,Gallons", "Pit,2027-04-01,lots", "removed_gal", 0, float("inf")),
        ("storage", "Source,Date,Gallons", "Pit,2027-04-01,", "removed_gal", 0, float("inf")),
        ("weather", "DATE,TMIN (F)", "2027-01-05,\u221212", "low_f", -12, -12),
        ("weather", "DATE,SNWD (in)", "2027-01-05,1-2", "snow_depth_in", 1, 2),
    ],
)
def test_ranges_and_unreadable_cells_are_handed_on(csv, kind, header, cells, name, low, high):
    read = value(csv(header, cells), kind, name)
    assert (read.low, read.high) == pytest.approx((low, high))


def test_hidden_fertilizer_possibly_counts_and_a_copy_does_not(xlsx):
    header, home = ["Field", "Year", "N"], ["Home", 2027, 40]
    path = xlsx({"2027": [header, home], "Old": [header, home, ["Church", 2027, 30]]}, hidden=["Old"])
    amounts = [
        column.at(row)
        for table in read_table("fertilizer", path)
        for fact, column in table.facts.columns.items()
        for row in range(table.facts.size)
        if fact.name == "n_lb_ac"
    ]
    assert amounts == [Range(40, 40), Range(0, 30)]


def test_a_figure_that_ends_in_a_dash_is_no_figure(csv):
    assert len(problems(csv("Field,Rate (gal/ac)", "Home,9000-"))) == 1


def test_a_row_of_units_may_repeat_the_header(csv):
    path = csv("Group,Animal,Head,Source,Collected (%)", ",,-,,%", "Cows,milking cow,100,Pit,80")
    assert value(path, "herd", "collected_pct") == Range.exactly(80)


def test_a_workbook_with_decimal_commas_in_its_text_is_not_read_by_points(xlsx):
    path = xlsx({"Log": [["Field", "Acres", "Depth (in)"], ["Home", "2,125", "5,5"]]})
    assert [each.column for each in problems(path)] == ["Acres"]


@pytest.mark.parametrize("header", ["Tanker (gal)", "Tank gallons", "Spreader, gal", "Truck size (gal)"])
def test_a_tankers_size_is_known_by_its_usual_headers(header):
    row = {"Date": "2026-10-14", "Field": "N1", "Acres": 20, "# Loads": 20, header: 7_000}
    assert spreadable.check([row]).results[0].facts["rate_gal_ac"].value == "7,000 gal/ac"
