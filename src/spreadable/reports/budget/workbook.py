"""The budget as a workbook: a chart, the figures, their arithmetic, and what is lacking."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import xlsxwriter

from spreadable.judging.outcomes import Verdict
from spreadable.reports.budget.figures import FIGURES, N_SUPPLIES, Figure, N, pounds
from spreadable.reports.budget.summary import CAVEAT, KEY, UNITS, Standing, Summary
from spreadable.reports.excel import COLOURS, HEADER, Book, put

CHARTED = 40
_RANGES = "A cell holds the protective end of a range: the most supplied, or the least needed or left."
_SHEET = "Budget"
_LEADING = {"Field": 20, "Crop": 16, "N standing": 13}
_TRAILING = {"Manure values": 17, "Lacks": 30}
_RIGHT = {"align": "right", "indent": 1}
_FILLS = ("#9CCF96", "#FBF1DA", "#C99A66", "#2A6C9B")
"""They differ in lightness too, and are stacked in the legend's order."""
_TONES = {Standing.OVER: COLOURS[Verdict.PROHIBITED], Standing.CANNOT_TELL: COLOURS[Verdict.CANNOT_TELL]}


def write_workbook(summary: Summary, out: BinaryIO) -> None:
    with xlsxwriter.Workbook(out, {"in_memory": True}) as file:
        book = Book(file)
        _figures(book, summary)
        sheet = file.add_chartsheet("Chart")
        sheet.set_landscape()
        sheet.set_chart(_chart(file, summary))
        book.table("Arithmetic", {"Field": 20, "Figure": 23, "lb/ac": 12, "Arithmetic": 120}, _arithmetic(summary))
        book.table("Notes", {"Topic": 22, "Note": 90, "Fields": 60}, _notes(summary))


def _figures(book: Book, summary: Summary) -> None:
    sheet = book.sheet(_SHEET)
    labels = dict.fromkeys((figure.label for figure in FIGURES), 17)
    for column, (header, width) in enumerate((_LEADING | labels | _TRAILING).items()):
        sheet.set_column(column, column, width)
        put(sheet, 0, column, header, book.style(**HEADER, **(_RIGHT if header in labels else {})))
    sheet.set_row(0, 32)
    for row, account in enumerate(summary.worst_first, 1):
        tone = dict(zip(("bg_color", "font_color"), _TONES.get(account.standing, ()), strict=False))
        cells: list[tuple[str | float, Any]] = [(account.name, book.style()), (account.crop, book.style())]
        cells.append((account.standing.words, book.style(**tone)))
        for figure, amount in account.amounts.items():
            number = figure.number(amount)
            beyond = "" if amount.low == amount.high else '" or more"' if number == amount.low else '" or less"'
            style = book.style(num_format=f"#,##0{beyond}", **_RIGHT)
            cells.append(("unknown" if number is None else number, style))
        cells += [(account.basis, book.style()), ("; ".join(account.needs), book.style())]
        for column, (value, style) in enumerate(cells):
            put(sheet, row, column, value, style)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(summary.accounts), len(_LEADING | labels | _TRAILING) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


def _chart(file: Any, summary: Summary) -> Any:
    """Stacked columns of supply, under marks for the need and the limit.

    It stops before the legumes, which have no limit.
    """
    limited = sum(each.standing is not Standing.NO_LIMIT for each in summary.accounts)
    last = min(limited or len(summary.accounts), CHARTED)

    def series(figure: Figure) -> dict[str, Any]:
        column = len(_LEADING) + FIGURES.index(figure)
        names, values = ([_SHEET, 1, each, last, each] for each in (0, column))
        return {"name": figure.label, "categories": names, "values": values}

    columns, marks = file.add_chart({"type": "column", "subtype": "stacked"}), file.add_chart({"type": "line"})
    for figure, fill in zip(N_SUPPLIES, _FILLS, strict=True):
        columns.add_series(series(figure) | {"fill": {"color": fill}, "border": {"color": "#1D2B33"}, "gap": 60})
    for figure, shape, ink in ((N.recommended, "diamond", "#1D2B33"), (N.limit, "long_dash", "#A01508")):
        marker = {"type": shape, "size": 9, "fill": {"color": ink}, "border": {"color": ink}}
        marks.add_series(series(figure) | {"line": {"none": True}, "marker": marker})
    columns.combine(marks)
    which = f": the worst {last} of {len(summary.accounts):,} fields" * (last < len(summary.accounts))
    columns.set_title({"name": f"N need against supply in {summary.year}{which}", "name_font": {"size": 14}})
    columns.set_x_axis({"num_font": {"rotation": -45}, "interval_unit": 1})
    grid = {"visible": True, "line": {"color": "#D9DFE3"}}
    columns.set_y_axis({"name": "lb/ac; a supply that is a range is drawn at its most", "major_gridlines": grid})
    columns.set_legend({"position": "bottom"})
    return columns


def _arithmetic(summary: Summary) -> Iterator[tuple[str, str, str, str]]:
    for account in summary.worst_first:
        yield account.name, "Soil test", "", account.soil_test
        for figure, amount in account.amounts.items():
            yield account.name, figure.label, pounds(amount), "\n".join(account.steps(figure))


def _notes(summary: Summary) -> Iterator[tuple[str, str, str]]:
    yield from (("About", words, "") for words in (summary.title, summary.headline, UNITS, KEY, _RANGES, CAVEAT))
    yield from ((f"Lacks {lack.fact}", lack.question, lack.where) for lack in summary.lacks)
    yield from (("Warning", str(warning), "") for warning in summary.warnings)
