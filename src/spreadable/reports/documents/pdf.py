"""A document to print."""

from collections.abc import Iterable
from typing import Any, BinaryIO

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, PageBreak, SimpleDocTemplate, Spacer

from spreadable import __version__
from spreadable.reports.documents import Document
from spreadable.reports.maps.drawing import SOFT, Drawing, printable, width_of
from spreadable.reports.maps.painting import Painting
from spreadable.reports.paper import HEADING, HEIGHT, MARGIN, MEASURE, SMALL, TITLE, WIDTH, prose, table


def write_pdf(document: Document, out: BinaryIO, pictures: Iterable[tuple[str, Drawing]] = ()) -> None:
    story: list[Flowable] = [prose(document.title, TITLE), *(prose(str(note)) for note in document.notes)]
    for each in document.tables:
        cells, size = [list(each.widths), *each.texts], 8 if sum(each.widths.values()) < 150 else 6
        story += [CondPageBreak(90), prose(each.name, HEADING), prose(each.about, SMALL), Spacer(0, 3)]
        story.append(table(cells, _widths(cells, list(each.widths.values()), size), each.figures, bold={0}, size=size))
    for heading, drawing in pictures:
        story += [PageBreak(), prose(heading, HEADING), Painting(drawing)]

    def foot(canvas: Canvas, template: Any) -> None:
        canvas.setFont(SMALL.fontName, SMALL.fontSize)
        canvas.setFillColor(SOFT)
        canvas.drawString(MARGIN, MARGIN - 12, printable(document.title)[:150])
        canvas.drawRightString(WIDTH - MARGIN, MARGIN - 12, f"Spreadable {__version__} · page {template.page}")

    margins: dict[str, Any] = {f"{side}Margin": MARGIN - 6 for side in ("left", "right", "top", "bottom")}
    pages = SimpleDocTemplate(out, pagesize=(WIDTH, HEIGHT), title=document.title, author="", invariant=1, **margins)
    pages.build(story, onFirstPage=foot, onLaterPages=foot)


def _widths(cells: list[list[str]], shares: list[int], size: float) -> list[float]:
    """Room for each column's longest word, if it is not freakish, and then a share of what is left."""
    words = (
        {word for cell in column for word in cell.split() if len(word) < 16} for column in zip(*cells, strict=True)
    )
    least = [9 + max((width_of(word, size, bold=True) for word in each), default=0) for each in words]
    wanted = [max(share * MEASURE / sum(shares) - width, 0) for share, width in zip(shares, least, strict=True)]
    return [
        width + more * max(MEASURE - sum(least), 0) / (sum(wanted) or 1)
        for width, more in zip(least, wanted, strict=True)
    ]
