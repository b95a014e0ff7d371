"""What every workbook that we write has in common."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.utility import xl_range_abs

from spreadable.judging.outcomes import Verdict

COLOURS = {
    Verdict.PROHIBITED: ("#F8D7D2", "#8C1D0F"),
    Verdict.CANNOT_TELL: ("#FDF0C8", "#6B4E00"),
    Verdict.PARTLY_ALLOWED: ("#E8DEF2", "#50307A"),
    Verdict.ALLOWED: ("#D6EAF5", "#0B4F77"),
}
"""Fill and ink. Red and blue stay apart for the colour-blind."""
HEADER = {"bold": True, "bg_color": "#23404F", "font_color": "#FFFFFF", "text_wrap": True}


class Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._styles: dict[tuple[Any, ...], Any] = {}
        self._lists: dict[tuple[str, ...], str] = {}

    def sheet(self, name: str) -> Any:
        """A new sheet, under as much of the name as Excel allows."""
        legal = "".join(" " if letter in "[]:*?/\\'" else letter for letter in name)[:27].strip() or "Sheet"
        taken = {sheet.name.casefold() for sheet in self._workbook.worksheets()} | {"history"}
        names = (legal if number == 1 else f"{legal} {number}" for number in range(1, len(taken) + 2))
        return self._workbook.add_worksheet(next(each for each in names if each.casefold() not in taken))

    def style(self, **properties: Any) -> Any:
        key = tuple(sorted(properties.items()))
        if key not in self._styles:
            self._styles[key] = self._workbook.add_format({"valign": "top", **properties})
        return self._styles[key]

    def table(self, name: str, widths: dict[str, int], rows: Iterable[Sequence[Any]]) -> None:
        sheet = self.sheet(name)
        for column, (header, width) in enumerate(widths.items()):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, header, self.style(**HEADER))
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells):
                put(sheet, row, column, cell, self.style(text_wrap=True))
            fit_height(sheet, row, cells, widths.values())
        fit_height(sheet, 0, widths, widths.values())
        sheet.freeze_panes(1, 0)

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


def put(sheet: Any, row: int, column: int, value: str | float | None, style: Any = None) -> None:
    """Text is always written as text, so that no user's cell becomes a formula or a link."""
    if isinstance(value, str) and value:
        sheet.write_string(row, column, value, style)
    elif value is None or value == "":
        sheet.write_blank(row, column, None, style)
    else:
        sheet.write_number(row, column, value, style)


def fit_height(sheet: Any, row: int, cells: Iterable[object], widths: Iterable[int]) -> None:
    """Not every spreadsheet program makes room for wrapped text by itself."""
    lines = (
        sum(len(line) // (width - 2) + 1 for line in cell.splitlines())
        for cell, width in zip(cells, widths, strict=False)
        if isinstance(cell, str)
    )
    sheet.set_row(row, min(15 * max([1, *lines]), 409))


@contextmanager
def workbook(out: BinaryIO) -> Iterator[Book]:
    book = xlsxwriter.Workbook(out, {"in_memory": True})
    yield Book(book)
    book.close()
