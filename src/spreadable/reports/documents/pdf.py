"""A document to print."""

from typing import Any, BinaryIO

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, SimpleDocTemplate, Spacer

from spreadable import __version__
from spreadable.reports.documents import Document
from spreadable.reports.maps.drawing import SOFT, printable
from spreadable.reports.paper import HEADING, HEIGHT, MARGIN, MEASURE, SMALL, TITLE, WIDTH, prose, table


def write_pdf(document: Document, out: BinaryIO) -> None:
    story: list[Flowable] = [prose(document.title, TITLE), *map(prose, document.notes)]
    for each in document.tables:
        letters = sum(each.widths.values())
        widths = [MEASURE * width / letters for width in each.widths.values()]
        story += [prose(each.name, HEADING), prose(each.about, SMALL), Spacer(0, 3)]
        story.append(
            table([list(each.widths), *each.texts], widths, each.figures, bold={0}, size=8 if letters < 150 else 6)
        )

    def foot(canvas: Canvas, template: Any) -> None:
        canvas.setFont(SMALL.fontName, SMALL.fontSize)
        canvas.setFillColor(SOFT)
        canvas.drawString(MARGIN, MARGIN - 12, printable(document.title)[:150])
        canvas.drawRightString(WIDTH - MARGIN, MARGIN - 12, f"Spreadable {__version__} · page {template.page}")

    margins: dict[str, Any] = {f"{side}Margin": MARGIN - 6 for side in ("left", "right", "top", "bottom")}
    pages = SimpleDocTemplate(out, pagesize=(WIDTH, HEIGHT), title=document.title, author="", invariant=1, **margins)
    pages.build(story, onFirstPage=foot, onLaterPages=foot)
