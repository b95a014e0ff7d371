"""The restriction map as a document to print."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import landscape, letter
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Flowable,
    Frame,
    NextPageTemplate,
    PageBreak,
    PageTemplate,
    Paragraph,
    Spacer,
    Table,
)

from spreadable import __version__
from spreadable.reports.digest import DISCLAIMER
from spreadable.reports.maps.atlas import HEADER, OVERLAP, STAR, Atlas, Chapter, starred
from spreadable.reports.maps.cartography import Cartographer
from spreadable.reports.maps.drawing import INK, SOFT, font, printable
from spreadable.reports.maps.painting import Painting

_WIDTH, _HEIGHT = landscape(letter)
_MARGIN = 36
_MEASURE = _WIDTH - 2 * _MARGIN
_LONGEST_NAME = 120

_BODY = ParagraphStyle("body", fontName=font(bold=False), fontSize=8, leading=9.5, textColor=HexColor(INK))
_BOLD = ParagraphStyle("bold", _BODY, fontName=font(bold=True))
_SMALL = ParagraphStyle("small", _BODY, fontSize=7, leading=8.5, textColor=HexColor(SOFT))
_TITLE = ParagraphStyle("title", _BOLD, fontSize=13, leading=17)
_HEADING = ParagraphStyle("heading", _BOLD, fontSize=10, leading=13, spaceBefore=12, spaceAfter=2)


def write_pdf(atlas: Atlas, out: BinaryIO) -> None:
    maps = Cartographer(atlas)
    parts = [_Part(atlas, "Where manure may go", "", _summary(atlas))]
    if overview := maps.overview():
        index = _table(maps.index(), [60, _MEASURE - 60])
        parts.append(_Part(atlas, "Overview of the sheets", "", [Painting(overview), PageBreak(), index]))
    parts += [_Part(atlas, each.title, each.assumptions, _chapter(atlas, each, maps)) for each in atlas.chapters]
    parts.append(_Part(atlas, "Rules and sources", "", _notes(atlas)))

    story = parts[0].story
    for part in parts[1:]:
        story += [NextPageTemplate(part.title), PageBreak(), *part.story]
    title = f"{atlas.farm}: where manure may go"
    BaseDocTemplate(out, pagesize=(_WIDTH, _HEIGHT), pageTemplates=[*parts], title=title, author="").build(story)


class _Part(PageTemplate):
    """Pages under one title. Each says enough to be handed over alone."""

    def __init__(self, atlas: Atlas, title: str, assumptions: str, story: Iterable[Flowable]) -> None:
        self.title, self.story, self._checked, self._bookmarked = title, list(story), atlas.checked, False
        self._head = [_words(f"{_short(atlas.farm)} · {title}", _TITLE)]
        if assumptions:
            self._head.append(_words(assumptions, _SMALL))
        top = _HEIGHT - _MARGIN - sum(each.wrap(_MEASURE, _HEIGHT)[1] for each in self._head)
        super().__init__(title, [Frame(_MARGIN, _MARGIN + 4, _MEASURE, top - _MARGIN - 4, 0, 0, 0, 0)])

    def beforeDrawPage(self, canvas: Canvas, document: Any) -> None:  # noqa: N802
        if not self._bookmarked:
            canvas.bookmarkPage(str(document.page))
            canvas.addOutlineEntry(self.title, str(document.page))
            self._bookmarked = True
        y = _HEIGHT - _MARGIN + 6
        for paragraph in self._head:
            y -= paragraph.height
            paragraph.drawOn(canvas, _MARGIN, y)
        canvas.setFont(_SMALL.fontName, _SMALL.fontSize)
        canvas.setFillColor(SOFT)
        canvas.drawString(_MARGIN, _MARGIN - 8, f"{self._checked} {DISCLAIMER}")
        canvas.drawRightString(_WIDTH - _MARGIN, _MARGIN - 8, f"Spreadable {__version__} · page {document.page}")


def _summary(atlas: Atlas) -> Iterator[Flowable]:
    count = len(atlas.site.fields)
    yield _words(
        f"Each job below has a map and a table of the farm's {count:,} field{'s' * (count != 1)}, and holds only under "
        "the assumptions at the head of its pages. Jobs with the same answer everywhere are shown together. A letter "
        "stands for a rule; the last pages say what each requires, and where the layers came from. Spreadable acres "
        "and rates are rounded down. The highest rate in a table is one that all of the field's spreadable ground "
        f"can take. {OVERLAP}"
    )
    yield Spacer(0, 8)
    rows = [atlas.totals(chapter, chapter.title) for chapter in atlas.chapters]
    cells = [(*row[:5], row.why) for row in (HEADER._replace(field="Job"), *rows)]
    yield _table(cells, [230, 46, 56, 56, 56, 276], figures=range(1, 5), bold={0})
    if missing := atlas.restrictions.missing:
        yield _words("What the farm file lacks", _HEADING)
        yield _table([[words] for words in missing], [_MEASURE])


def _chapter(atlas: Atlas, chapter: Chapter, maps: Cartographer) -> Iterator[Flowable]:
    for drawing in maps.maps(chapter):
        yield from (Painting(drawing), PageBreak())
    rows = [HEADER, *map(atlas.row, chapter.answers.fields), atlas.totals(chapter)]
    cells = [row._replace(field=_short(row.field)) for row in rows]
    yield _table(cells, [130, 46, 56, 56, 56, 76, 300], figures=range(1, 6), bold={0, len(rows) - 1})
    yield Spacer(0, 4)
    key = [f"{letter}: {starred(rule)}" for rule, letter in atlas.letters.items() if rule in chapter.lost]
    yield _words(" · ".join(key + [STAR] * any(rule.has_recalled for rule in chapter.lost)), _SMALL)


def _notes(atlas: Atlas) -> Iterator[Flowable]:
    for heading, lines in atlas.notes.items():
        yield _words(heading, _HEADING)
        if any(line.lead for line in lines):
            yield _table([(line.lead, line.words) for line in lines], [130, _MEASURE - 130])
        else:
            yield _table([[line.words] for line in lines], [_MEASURE])


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else textwrap.shorten(name, _LONGEST_NAME, placeholder="…")


def _words(text: str, style: ParagraphStyle = _BODY) -> Paragraph:
    """Never read as markup."""
    return Paragraph(escape(printable(text)), style)


def _table(
    rows: Sequence[Sequence[str]], widths: list[float], figures: range = range(0), bold: set[int] | None = None
) -> Table:
    """A bold first row is a header, and repeats on each page."""
    bold = bold or set()

    def cell(words: str, row: int, column: int) -> Paragraph | str:
        return words if column in figures else _words(words, _BOLD if row in bold else _BODY)

    cells = [[cell(words, row, column) for column, words in enumerate(line)] for row, line in enumerate(rows)]
    everywhere = ((0, 0), (-1, -1))
    style: list[Any] = [
        ("FONT", *everywhere, _BODY.fontName, _BODY.fontSize, _BODY.leading),
        ("TEXTCOLOR", *everywhere, INK),
        ("ALIGN", *everywhere, "RIGHT"),
        *(("FONT", (0, row), (-1, row), _BOLD.fontName) for row in bold),
        ("VALIGN", *everywhere, "TOP"),
        ("LINEBELOW", *everywhere, 0.25, "#c4ccd1"),
        *((f"{side}PADDING", *everywhere, 2) for side in ("TOP", "BOTTOM")),
        *(("BACKGROUND", (0, row), (-1, row), "#eef1f3") for row in bold),
    ]
    return Table(cells, widths, style=style, repeatRows=int(0 in bold), splitInRow=1)
