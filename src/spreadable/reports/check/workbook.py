"""A report as a workbook: the user's own rows, with the verdicts beside them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

import polars as pl

from spreadable.actions import Save
from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import InputError
from spreadable.evaluate.results import Result
from spreadable.files.job_logs import ROWS_KEPT
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.tally import tally_lines
from spreadable.judging.outcomes import Doubt, Outcome
from spreadable.law.rule import Kind
from spreadable.phrases import DISCLAIMER, spoken
from spreadable.reports.digest import Digest, headline
from spreadable.reports.excel import COLOURS, HEADER, Book, fit_height, put, workbook

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,13})(\.\d{0,9}[1-9])?", re.ASCII)
_ANSWER_WIDTHS = {"Verdict": 20, "Why": 90, "Still to find out": 40, "Highest rate": 11, "At most": 11, "Unit": 8}


def write_workbook(checked: CheckedLog, out: BinaryIO) -> None:
    if checked.size > ROWS_KEPT:
        raise InputError(
            f"A workbook is written for up to {ROWS_KEPT:,} applications. For more, write CSV.", Save(".csv")
        )
    digest, results = Digest(checked, 1, 1), checked.results()
    with workbook(out) as book:
        for table in (each for each in checked.logs.logs if each.facts.size):
            _rows(book, digest, table, islice(results, table.facts.size))
        if not checked.logs.logs:
            _rows(book, digest, None, results)
        summary = [
            ("Result", headline(checked)),
            ("Rules", digest.checked),
            *(("Assumed", str(each)) for each in digest.assumed),
            *((line.lead, line.words) for line in digest.remarks(Kind.NOTE)),
            *((f"Duty: {line.lead}", line.words) for line in digest.remarks(Kind.DUTY)),
            *(("Amounts", line) for line in tally_lines(table.tallied for table in checked.logs.logs)),
            *((f"Ignored in {table.file}", ", ".join(table.ignored)) for table in checked.logs.tables if table.ignored),
            ("", DISCLAIMER),
        ]
        book.table("Summary", {"Summary": 30, "": 110}, summary)
        if questions := digest.questions:
            book.table("To find out", {"Fact": 26, "Question": 120}, ((line.lead, line.words) for line in questions))
        troubles = [
            *(("Not read", str(each)) for each in checked.problems),
            *(("Warning", str(each)) for each in checked.warnings),
        ]
        if troubles:
            book.table("Problems", {"Kind": 12, "What, where, and the cure": 130}, troubles)


def _rows(book: Book, digest: Digest, table: ParsedTable | None, results: Iterator[Result]) -> None:
    sheet = book.sheet(table.sheet if table and table.sheet else "Applications")
    own = {header: _width(table.cells[header]) for header in table.cells.columns} if table else {}
    answers = _ANSWER_WIDTHS | ({"Read from the note": 50} if table and table.notes else {})
    headers, widths = [*own, *answers], [*own.values(), *answers.values()]
    for column, (header, width) in enumerate(zip(headers, widths, strict=True)):
        sheet.write_string(0, column, header, book.style(**HEADER))
        sheet.set_column(column, column, width)
    fit_height(sheet, 0, headers, widths)
    wrapped, cells = book.style(text_wrap=True, align="left"), table.cells.iter_rows() if table else [()]
    row = 0
    for row, (result, theirs) in enumerate(zip(results, cells, strict=True), 1):
        for column, text in enumerate(theirs):
            put(sheet, row, column, float(text) if text and _PLAIN_NUMBER.fullmatch(text) else text, wrapped)
        fill, ink = COLOURS[result.verdict]
        verdict = spoken(result.verdict) + ": suspect" * (result.doubt is Doubt.SUSPECT)
        put(sheet, row, len(own), verdict, book.style(bg_color=fill, font_color=ink, bold=True))
        ours = (
            "\n".join(_why(digest, result)),
            ", ".join(result.needs),
            "no limit" if result.max_rate.value is None else result.max_rate.value,
            result.rate_cap.value if result.rate_cap != result.max_rate else None,
            result.max_rate.unit,
            table.notes.get(row - 1) if table else None,
        )
        for column, value in enumerate(ours, len(own) + 1):
            put(sheet, row, column, value, wrapped)
        fit_height(sheet, row, (*theirs, verdict, *ours), widths)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row, len(headers) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _width(column: pl.Series) -> int:
    longest = column.str.len_chars().max()
    return min(max(longest if isinstance(longest, int) else 0, 10) + 3, 40)


def _why(digest: Digest, result: Result) -> Iterator[str]:
    yield from (f"{line.lead}: {line.words}" for line in digest.entry(result).lines)
    yield from (
        f"Caution, {each.citation}: {each.message}" for each in result.findings if each.outcome is Outcome.CAUTION
    )
