"""A document as a workbook, with a sheet for each table."""

from typing import BinaryIO

from spreadable.reports.documents import Document
from spreadable.reports.excel import workbook

_MOST_ROWS = 2**20 - 1


def write_workbook(document: Document, out: BinaryIO) -> None:
    tables = [each.first(_MOST_ROWS, "A sheet holds no more. The JSON has them all") for each in document.tables]
    about = [*map(str, document.notes), *(f"{table.name}: {table.about}" for table in tables if table.about)]
    with workbook(out) as book:
        for table in tables:
            book.table(table.name, dict(table.widths), table.rows)
        book.table("About", {document.title: 130}, [[note] for note in about])
