"""A document for other programs."""

import json
from typing import BinaryIO

from spreadable.files.safe_writing import write_rows
from spreadable.reports.documents import Document


def write_csv(document: Document, out: BinaryIO) -> None:
    """Its main table."""
    write_rows(out, document.tables[0].widths, document.tables[0].rows)


def write_json(document: Document, out: BinaryIO) -> None:
    tables = {each.name: [dict(zip(each.widths, row, strict=True)) for row in each.rows] for each in document.tables}
    notes = list(map(str, document.notes))
    out.write(json.dumps({"title": document.title, "notes": notes, "tables": tables}).encode() + b"\n")
