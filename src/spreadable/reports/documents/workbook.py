"""A document as a workbook, with a sheet for each table."""

from typing import BinaryIO

from spreadable.reports.documents import Document
from spreadable.reports.excel import workbook


def write_workbook(document: Document, out: BinaryIO) -> None:
    about = [*document.notes, *(f"{table.name}: {table.about}" for table in document.tables if table.about)]
    with workbook(out) as book:
        for table in document.tables:
            book.table(table.name, dict(table.widths), table.rows)
        book.table("About", {document.title: 130}, [[note] for note in about])
