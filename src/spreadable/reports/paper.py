"""Words and tables on a printed page."""

from collections.abc import Collection, Container, Sequence
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import landscape, letter
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import (
    Paragraph,
    Table,
)

from spreadable.reports.maps.drawing import INK, SOFT, font, printable

WIDTH, HEIGHT = landscape(letter)
MARGIN = 36
MEASURE = WIDTH - 2 * MARGIN

BODY = ParagraphStyle("body", fontName=font(bold=False), fontSize=8, leading=9.5, textColor=HexColor(INK))
BOLD = ParagraphStyle("bold", BODY, fontName=font(bold=True))
SMALL = ParagraphStyle("small", BODY, fontSize=7, leading=8.5, textColor=HexColor(SOFT))
TITLE = ParagraphStyle("title", BOLD, fontSize=13, leading=17)
HEADING = ParagraphStyle("heading", BOLD, fontSize=10, leading=13, spaceBefore=12, spaceAfter=2)


def prose(text: str, style: ParagraphStyle = BODY) -> Paragraph:
    """Never read as markup."""
    return Paragraph("<br/>".join(escape(printable(line)) for line in text.splitlines()), style)


def table(
    rows: Sequence[Sequence[str]],
    widths: list[float],
    figures: Container[int] = (),
    bold: Collection[int] = (),
    size: float = 8,
) -> Table:
    """A bold first row is a header, and repeats on each page."""
    plain, heavy = (ParagraphStyle(each.name, each, fontSize=size, leading=size + 1.5) for each in (BODY, BOLD))

    def cell(words: str, row: int, column: int) -> Paragraph | str:
        return (
            words
            if column in figures and stringWidth(words, heavy.fontName, size) < widths[column] - 8
            else prose(words, heavy if row in bold else plain)
        )

    cells = [[cell(words, row, column) for column, words in enumerate(line)] for row, line in enumerate(rows)]
    everywhere = ((0, 0), (-1, -1))
    style: list[Any] = [
        ("FONT", *everywhere, plain.fontName, plain.fontSize, plain.leading),
        ("TEXTCOLOR", *everywhere, INK),
        ("ALIGN", *everywhere, "RIGHT"),
        *(("FONT", (0, row), (-1, row), BOLD.fontName) for row in bold),
        ("VALIGN", *everywhere, "TOP"),
        ("LINEBELOW", *everywhere, 0.25, "#c4ccd1"),
        *((f"{side}PADDING", *everywhere, 2) for side in ("TOP", "BOTTOM")),
        *((f"{side}PADDING", *everywhere, 4) for side in ("LEFT", "RIGHT")),
        *(("BACKGROUND", (0, row), (-1, row), "#eef1f3") for row in bold),
    ]
    return Table(cells, widths, style=style, repeatRows=int(0 in bold), splitInRow=1)
