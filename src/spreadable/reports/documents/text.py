"""A document for the terminal."""

from collections.abc import Iterator
from typing import BinaryIO

from spreadable.phrases import PLAIN, Wording, plain
from spreadable.reports.documents import Document, Table
from spreadable.reports.layout import WIDTH, paragraph, table


def lines(document: Document, wording: Wording = PLAIN) -> Iterator[str]:
    yield plain(document.title)
    for note in document.notes:
        yield from paragraph(wording.said(note))
    for each in document.tables:
        if each.rows:
            yield from ("", each.name)
            yield from paragraph(wording.cure(each.about, each.actions)) if each.about else ()
            yield from _rows(each)


def _rows(each: Table) -> Iterator[str]:
    """A table too wide for the screen has a paragraph for each row."""
    aligned = list(table([list(each.widths), *each.texts], each.figures))
    if max(map(len, aligned)) <= WIDTH:
        yield from aligned
        return
    for first, *rest in each.texts:
        cells = (f"{header}: {cell}" for header, cell in zip(list(each.widths)[1:], rest, strict=True) if cell)
        yield from paragraph(" · ".join([first, *cells]).replace("\n", " "), indent=2)


def write_text(document: Document, out: BinaryIO) -> None:
    out.writelines(f"{line}\n".encode() for line in lines(document))
