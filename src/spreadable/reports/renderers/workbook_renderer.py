"""A document as a workbook: a sheet for each table and chart, and one for its words. Also what all workbooks share."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import cycle
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_range_abs

from spreadable.judging.outcomes import Verdict
from spreadable.reports.document import (
    TONES,
    Card,
    Chart,
    Document,
    Heading,
    Listing,
    Medium,
    Prose,
    RichCell,
    Table,
    cell_text,
)

HEADER = {"bold": True, "bg_color": "#23404F", "font_color": "#FFFFFF", "text_wrap": True}
_MOST_ROWS = 2**20 - 2
_WIDEST, _ACROSS_A_PAGE = 70, 240
"""The widest column, and the width of a printed page, in characters."""
_RULED = {"bottom": 1, "bottom_color": "#D9DFE3"}
_FIGURE = {"align": "right", "indent": 1}
_BAR_FILLS = ("#9CCF96", "#FBF1DA", "#C99A66", "#2A6C9B")
_MARKERS = (("diamond", "#1D2B33"), ("long_dash", "#A01508"))


class Spreadsheet:
    """A workbook that is being written."""

    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._styles: dict[tuple[Any, ...], Any] = {}
        self._lists: dict[tuple[str, ...], str] = {}

    def sheet(self, name: str) -> Any:
        """Return a new sheet, under as much of the name as Excel allows."""
        legal = "".join(" " if letter in "[]:*?/\\'" else letter for letter in name)[:27].strip() or "Sheet"
        taken = {sheet.name.casefold() for sheet in self._workbook.worksheets()} | {"history"}
        names = (legal if number == 1 else f"{legal} {number}" for number in range(1, len(taken) + 2))
        return self._workbook.add_worksheet(next(each for each in names if each.casefold() not in taken))

    def style(self, **properties: Any) -> Any:
        key = tuple(sorted(properties.items()))
        if key not in self._styles:
            self._styles[key] = self._workbook.add_format({"valign": "top", **properties})
        return self._styles[key]

    def table(self, table: Table) -> Any:
        """Write `table` on a new sheet, ready to filter and to print, and return the sheet."""
        sheet, rows = self.sheet(table.title), table.all_rows[:_MOST_ROWS]
        texts = [[cell if isinstance(cell, str) else cell_text(cell) for cell in row] for row in rows]
        widths = [_width(*column) for column in zip(table.columns, *texts, strict=True)]
        right = table.right
        looks: list[dict[str, Any]] = [
            {**_RULED, **(_FIGURE if column in right else {})} for column in range(len(widths))
        ]
        for column, (header, width) in enumerate(zip(table.columns, widths, strict=True)):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, header, self.style(**HEADER, **looks[column]))
        wrapped = [self.style(text_wrap=True, **look) for look in looks]
        rich = cache(lambda column, tone, number_format: self._rich_style(tone, number_format, looks[column]))
        for row, (cells, words) in enumerate(zip(rows, texts, strict=True), 1):
            for column, cell in enumerate(cells):
                if isinstance(cell, RichCell):
                    value = cell.words if cell.number is None else cell.number
                    put(sheet, row, column, value, rich(column, cell.tone, cell.number_format))
                else:
                    put(sheet, row, column, cell, wrapped[column])
            _fit_height(sheet, row, words, widths)
        if len(rows) < len(table.all_rows):
            put(sheet, len(rows) + 1, 0, "A sheet holds no more rows. The JSON has them all.")
        _fit_height(sheet, 0, table.columns, widths)
        sheet.freeze_panes(1, 0)
        if len(widths) > 1:
            sheet.autofilter(0, 0, min(len(table.rows), _MOST_ROWS), len(widths) - 1)
        set_to_print(sheet, sum(widths), 2)
        return sheet

    def _rich_style(self, tone: Verdict | None, number_format: str, look: dict[str, Any]) -> Any:
        colours = dict(zip(("bg_color", "font_color"), TONES[tone], strict=True)) if tone else {}
        return self.style(text_wrap=True, num_format=number_format, bold=bool(tone), **colours, **look)

    def chart(self, chart: Chart) -> None:
        """Write a sheet with the figures of `chart`, and the chart beside them."""
        rows = list(zip(chart.categories, *(each.values for each in chart.plots), strict=True))
        sheet = self.table(Table(chart.title, [chart.unit, *(each.name for each in chart.plots)], rows))
        bars = self._workbook.add_chart({"type": "column", "subtype": "stacked"})
        lines = self._workbook.add_chart({"type": "line"})
        fills, markers = cycle(_BAR_FILLS), cycle(_MARKERS)
        for column, plot in enumerate(chart.plots, 1):
            names, values = ([sheet.name, 1, each, len(rows), each] for each in (0, column))
            series = {"name": [sheet.name, 0, column], "categories": names, "values": values}
            if plot.kind in ("bar", "possible"):
                fill = {"color": next(fills)} if plot.kind == "bar" else {"none": True}
                bars.add_series(series | {"fill": fill, "border": {"color": "#1D2B33"}, "gap": 60})
                continue
            shape, ink = next(markers)
            marker = {"type": shape, "size": 9, "fill": {"color": ink}, "border": {"color": ink}}
            look = {"line": {"color": ink}} if plot.kind == "line" else {"line": {"none": True}, "marker": marker}
            lines.add_series(series | look)
        if bars.series and lines.series:
            bars.combine(lines)
        whole = bars if bars.series else lines
        whole.set_title({"name": chart.title, "name_font": {"size": 14}})
        whole.set_x_axis({"num_font": {"rotation": -45}, "interval_unit": 1})
        whole.set_y_axis({"name": chart.unit})
        whole.set_legend({"position": "bottom"})
        whole.set_size({"width": max(720, 22 * len(rows)), "height": 460})
        sheet.insert_chart(1, len(chart.plots) + 2, whole)

    def drop_down(self, sheet: Any, column: int, first: int, last: int, choices: Sequence[str]) -> None:
        """A list to pick from. Anything else may still be typed."""
        key = tuple(choices)
        if key not in self._lists:
            place = len(self._lists)
            for row, choice in enumerate(choices):
                self._lists_sheet.write_string(row, place, choice)
            self._lists[key] = f"='{self._lists_sheet.name}'!{xl_range_abs(0, place, len(choices) - 1, place)}"
        sheet.data_validation(
            first, column, last, column, {"validate": "list", "source": self._lists[key], "show_error": False}
        )

    @cached_property
    def _lists_sheet(self) -> Any:
        sheet = self.sheet("Lists")
        sheet.hide()
        return sheet


def write_workbook(document: Document, out: BinaryIO, *, details: bool = False) -> None:
    """Write `document`. Its tables come first, and its words last, on the sheet "Summary"."""
    with workbook(out) as book:
        words = [*_sheets(book, document, details), ("", "", document.footer)]
        book.table(Table("Summary", ("Topic", "Item", "Note"), words))


def _sheets(book: Spreadsheet, document: Document, details: bool) -> Iterator[tuple[str, str, str]]:
    """Write a sheet for each table and chart of `document`, and yield a row for each of its other lines."""
    topic = ""
    yield "Report", "", document.title
    labels = ("Farm", "Permit", "Planner", "")
    yield from (
        (label, "", words) for label, words in zip(labels, (*document.letterhead, document.note), strict=True) if words
    )
    for block in document.drawn(Medium.WORKBOOK, details=details):
        match block:
            case Document():
                yield from _sheets(book, block, details)
            case Heading():
                topic = block.text
            case Prose():
                yield topic, "", f"{block.text} {block.link}".rstrip()
            case Listing():
                yield from ((block.title or topic, each.lead, each.words) for each in block.items)
            case Card():
                yield block.title, "", block.badge
                yield from ((block.title, each.lead, each.words) for each in block.lines)
            case Table():
                book.table(block).set_header(
                    f"&L{(str(document.letterhead) or document.title)[:100].replace('&', '&&')}"
                )
                yield from [(block.title, "", block.about)] if block.about else []
            case Chart():
                book.chart(block)


def _width(header: str, *cells: str) -> int:
    return min(max(8, *map(len, header.split()), *map(len, cells)) + 3, _WIDEST)


def set_to_print(sheet: Any, letters: int, naming: int) -> None:
    """Set a sheet's print layout. `letters` is its width in characters; its first `naming` columns repeat."""
    sheet.set_landscape()
    sheet.set_paper(1)
    sheet.set_margins(0.4, 0.4)
    sheet.fit_to_pages(pages := math.ceil(letters / _ACROSS_A_PAGE), 0)
    sheet.repeat_rows(0)
    if pages > 1:
        sheet.repeat_columns(0, naming - 1)


def put(sheet: Any, row: int, column: int, value: str | float | None, style: Any = None) -> None:
    """Write one cell. A string is always written as text, so that no user's cell becomes a formula or a link."""
    if isinstance(value, str) and value:
        sheet.write_string(row, column, value, style)
    elif value is None or value == "":
        sheet.write_blank(row, column, None, style)
    else:
        sheet.write_number(row, column, value, style)


def _fit_height(sheet: Any, row: int, cells: Iterable[object], widths: Iterable[int]) -> None:
    """Set a row's height to fit its wrapped text, which not every spreadsheet program does by itself."""
    lines = (
        sum(len(line) // (width - 2) + 1 for line in cell.splitlines())
        for cell, width in zip(cells, widths, strict=False)
        if isinstance(cell, str)
    )
    if (most := max(lines, default=1)) > 1:
        sheet.set_row(row, min(15 * most, 409))


@contextmanager
def workbook(out: BinaryIO) -> Iterator[Spreadsheet]:
    """Yield a workbook to fill. Its sheets' XML, many times the size of the file, goes through scratch files."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(out, {"tmpdir": scratch})
        yield Spreadsheet(book)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError that it wraps.
