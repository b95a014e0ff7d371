"""Every renderer draws every kind of block."""

import io
import subprocess
import sys

import openpyxl
import pypdfium2
import pytest
import shapely

from spreadable.judging.outcomes import Verdict
from spreadable.reports.document import (
    Card,
    Chart,
    Document,
    Heading,
    Item,
    Letterhead,
    Listing,
    Medium,
    PageBreak,
    Picture,
    Plot,
    Prose,
    Table,
    brief,
    detail,
    only,
)
from spreadable.reports.drawing import Drawing, Shape, Style
from spreadable.reports.renderers.html_renderer import write_html
from spreadable.reports.renderers.pdf_renderer import write_pdf
from spreadable.reports.renderers.text_renderer import WIDTH, text_lines
from spreadable.reports.renderers.workbook_renderer import write_workbook

NAME = "=<b>Łąka Ştefan Nguyễn</b>"
STORAGE = Document(
    "Storage",
    [
        Heading("The pit"),
        Prose(NAME),
        Card("no", Verdict.PROHIBITED, NAME, [Item("Why", "Too much")], lambda: [Item("Finding", "Small print")]),
        Table("Months", ("Month", "Gallons"), [(NAME, 1_000), ("May", 2_000), ("June", 3_000)], shown=2),
        Table("Nothing", ("Month",), []),
        Chart("Level", "gal", [NAME, "May"], [Plot("Held", [1_000, 2_000]), Plot("Room", [1_500, 1_500], "line")]),
        PageBreak(),
        Picture("Where", Drawing(100, 100, [Shape(shapely.box(0, 0, 50, 50), Style("#aaaaaa"), NAME)])),
    ],
)
CHECKLIST = Document("Checklist", [Listing("Open", [Item("", "Sign it")])])
PACKAGE = Document("Package", [Prose("Cover"), STORAGE, CHECKLIST], Letterhead("Made-up Dairy", "WI-0", "Made-up Co"))


def written(write, document=PACKAGE):
    write(document, out := io.BytesIO())
    return out.getvalue()


def test_text_is_short_until_details_are_asked_for():
    short, whole = ("\n".join(text_lines(PACKAGE, details=details)) for details in (False, True))
    assert all(each in short for each in ("Made-up Dairy · Permit WI-0 · Planner: Made-up Co", "And 1 more", "Sign it"))
    assert [(each in short, each in whole) for each in ("June", "Small print")] == [(False, True)] * 2
    assert "Nothing" not in whole


@pytest.mark.parametrize(
    ("medium", "details", "shown"),
    [
        (Medium.TEXT, False, ["brief"]),
        (Medium.TEXT, True, ["detail"]),
        (Medium.PDF, False, ["detail", "drawn"]),
        (Medium.WORKBOOK, True, ["detail"]),
    ],
)
def test_a_part_is_made_only_for_its_media(medium, details, shown):
    parts = [brief(lambda: [Prose("brief")]), detail(lambda: [Prose("detail")])]
    parts += [only(Medium.DRAWN, lambda: [Prose("drawn")]), only(Medium.HTML, pytest.fail)]
    assert [each.text for each in Document("", parts).drawn(medium, details=details)] == shown


def test_a_joined_pdf_has_bookmarks_and_the_letterhead_on_every_page_and_prints_latin_names():
    with pypdfium2.PdfDocument(written(write_pdf)) as pdf:
        marks = [(each.level, each.get_title(), each.get_dest().get_index()) for each in pdf.get_toc()]
        pages = [page.get_textpage().get_text_range() for page in pdf]
    assert marks == [
        *((0, "Storage", 1), (1, "The pit", 1), (1, "Months", 1), (1, "Level", 1), (1, "Where", 2)),
        *((0, "Checklist", 3), (1, "Open", 3)),
    ]
    assert all("Made-up Dairy · Permit WI-0 · Planner: Made-up Co" in page for page in pages)
    assert NAME in pages[1]


def test_a_users_text_stays_text_in_a_page_and_a_workbook():
    page = written(write_html).decode()
    assert ("<b>" in page, page.count("<svg"), "Small print" in page) == (False, 2, True)
    book = openpyxl.load_workbook(io.BytesIO(written(write_workbook)))
    assert book.sheetnames == ["Months", "Level", "Summary"]
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value == NAME]
    assert {cell.data_type for cell in cells} == {"s"}
    assert ("Permit", None, "WI-0") in book["Summary"].values


def test_a_check_in_text_loads_no_renderers_library():
    code = (
        "import sys, spreadable; list(spreadable.check(set={'rate_gal_ac': 9000}).lines());"
        "print(sorted({'jinja2', 'reportlab', 'xlsxwriter', 'shapely'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_a_table_too_wide_for_a_terminal_stays_in_columns_and_loses_no_cell():
    headers = ("Date", "Field", *(f"Figure {number}" for number in range(14)), "Empty", "Note")
    row = ["2026-10-05", "Home", *range(1_000, 1_014), None, "A long note. " * 12]
    lines = list(text_lines(Document("Wide", [Table("", headers, [row])], footer="")))
    assert max(map(len, lines)) <= WIDTH
    assert [line.split()[:2] for line in lines if "Home" in line] == [["2026-10-05", "Home"]] * 2
    text = " ".join(lines)
    assert all(f"{number:,}" in text for number in range(1_000, 1_014))
    assert (text.count("note."), text.count("Empty")) == (12, 0)
