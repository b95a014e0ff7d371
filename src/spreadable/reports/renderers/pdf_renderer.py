"""A document as a PDF. Every page has the title and the letterhead, so that it can be handed over alone."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any, BinaryIO, Literal
from xml.sax.saxutils import escape

from msgspec.structs import replace
from reportlab import platypus, rl_config
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import landscape, letter
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName, PDFString
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate, Paragraph

from spreadable import __version__
from spreadable.land.site import EPSG
from spreadable.phrases import plain
from spreadable.reports.document import (
    TONES,
    Block,
    Card,
    Chart,
    Document,
    FullPage,
    Heading,
    Item,
    Listing,
    Medium,
    PageBreak,
    Picture,
    Prose,
    RichCell,
    Table,
)
from spreadable.reports.drawing import INK, SOFT, font, printable, width_of
from spreadable.reports.renderers.charts import chart_drawings
from spreadable.reports.renderers.pdf_painting import Painting

if TYPE_CHECKING:
    from pyproj import Transformer

rl_config.useA85 = 0  # It would spell every page and photograph in ASCII, which is slow and a quarter larger.

_WIDTH, _HEIGHT = landscape(letter)
_MARGIN = 36
_MEASURE = _WIDTH - 2 * _MARGIN
_PADDING = 3
_LONGEST_HEAD = 900
"""The most letters in a line of the page's head."""

_BODY = ParagraphStyle("body", fontName=font(bold=False), fontSize=9, leading=11.5, textColor=HexColor(INK))
_BOLD = ParagraphStyle("bold", _BODY, fontName=font(bold=True))
_SMALL = ParagraphStyle("small", _BODY, fontSize=7.5, leading=9.5, textColor=HexColor(SOFT))
_TITLE = ParagraphStyle("title", _BOLD, fontSize=13, leading=17)
_HEADING = ParagraphStyle("heading", _BOLD, fontSize=10.5, leading=13, spaceBefore=11, spaceAfter=2)


def write_pdf(document: Document, out: BinaryIO, *, details: bool = False) -> None:
    """Write `document`, with a bookmark for each document in it and for each heading."""
    story = _Story(details)
    story.add(document, 0)
    if not story.templates:
        story.turn_to(_HeadedPage(document))
    pages = _Pages(out, pageTemplates=story.templates, title=document.title, author=document.letterhead.planner)
    pages.invariant = True
    pages.build(story.flowables or [platypus.Spacer(0, 0)])


class _Story:
    """The flowables of a document, and the templates of their pages."""

    def __init__(self, details: bool) -> None:
        self.flowables: list[Flowable] = []
        self.templates: list[PageTemplate] = []
        self._details, self._keys = details, count()
        self._current: PageTemplate | None = None
        self._waiting: list[_Bookmark] = []
        """Bookmarks for the next page that is begun."""

    def add(self, document: Document, depth: int) -> None:
        page, pictured = _HeadedPage(document), None
        for block in document.drawn(Medium.PDF, details=self._details):
            if isinstance(block, Document):
                self._waiting.append(self._bookmark(block.title, depth))
                inherited = block.letterhead if any(block.letterhead) else document.letterhead
                self.add(replace(block, letterhead=inherited, footer=block.footer or document.footer), depth + 1)
            elif isinstance(block, FullPage):
                self._waiting.append(self._bookmark(block.title, depth))
                self.turn_to(_DrawnPage(block))
            else:
                self.turn_to(page)
                is_repeat = isinstance(block, Picture) and block.title == pictured
                shown = Picture("", block.drawing) if isinstance(block, Picture) and is_repeat else block
                self.flowables += self._block(shown, depth)
                pictured = block.title if isinstance(block, Picture) else None
        if self._waiting:
            self.turn_to(page)

    def turn_to(self, template: PageTemplate) -> None:
        if template is self._current:
            return
        if template not in self.templates:
            template.id = str(len(self.templates))
            self.templates.append(template)
        if self._current:
            self.flowables += [platypus.NextPageTemplate(str(template.id)), platypus.PageBreak()]
        self.flowables += self._waiting
        self._current, self._waiting = template, []

    def _bookmark(self, title: str, depth: int) -> "_Bookmark":
        return _Bookmark(title, str(next(self._keys)), depth)

    def _heading(self, text: str, depth: int, room: float = 70) -> Iterator[Flowable]:
        """Yield a heading, on a new page if less than `room` is left on this one."""
        yield platypus.CondPageBreak(room)
        if text:
            yield from (self._bookmark(text, depth), _prose(text, _HEADING))

    def _block(self, block: Block, depth: int) -> Iterator[Flowable]:
        match block:
            case Heading():
                yield from self._heading(block.text, depth)
            case Prose():
                yield platypus.Spacer(0, 2)
                yield _prose(f"{block.text} {block.link}", _SMALL if block.soft else _BODY)
            case Listing():
                yield from (*self._heading(block.title, depth), _items(block.items))
            case Card():
                yield from (platypus.CondPageBreak(50), platypus.Spacer(0, 5), _badge(block))
                yield from [_items(block.lines)] if block.lines else []
            case Table():
                yield from self._heading(block.title, depth, 90)
                yield from (_prose(block.about, _SMALL), platypus.Spacer(0, 3), _table(block))
            case Chart():
                for place, drawing in enumerate(chart_drawings(block)):
                    yield from self._block(Picture("" if place else block.title, drawing), depth)
            case Picture():
                yield from self._heading(block.title, depth, min(block.drawing.height + 30, 0.65 * _HEIGHT))
                yield Painting(block.drawing)
            case PageBreak():
                yield platypus.PageBreak()


class _Bookmark(Flowable):
    def __init__(self, title: str, key: str, depth: int) -> None:
        super().__init__()
        self._title, self._key, self._depth = plain(title), key, depth

    def draw(self) -> None:
        self.canv.bookmarkPage(self._key)
        self.canv.addOutlineEntry(self._title, self._key, self._depth)


class _HeadedPage(PageTemplate):
    """A page with a document's title above and its footer below."""

    def __init__(self, document: Document) -> None:
        lines = ((document.title, _TITLE), (document.note, _SMALL), (document.byline, _SMALL))
        self._head = [_prose(words[:_LONGEST_HEAD], style) for words, style in lines if words]
        self._foot = _prose(document.footer, _SMALL)
        top = _HEIGHT - _MARGIN - sum(each.wrap(_MEASURE, _HEIGHT)[1] for each in self._head)
        frame = Frame(_MARGIN, _MARGIN + 4, _MEASURE, top - _MARGIN - 4, 0, 0, 0, 0)
        super().__init__(frames=[frame], pagesize=(_WIDTH, _HEIGHT))

    def beforeDrawPage(self, canvas: Canvas, pages: Any) -> None:  # noqa: N802
        y = _HEIGHT - _MARGIN + 6
        for paragraph in self._head:
            y -= paragraph.height
            paragraph.drawOn(canvas, _MARGIN, y)
        self._foot.drawOn(canvas, _MARGIN, _MARGIN - self._foot.wrap(_MEASURE - 120, _HEIGHT)[1])
        canvas.setFont(_SMALL.fontName, _SMALL.fontSize)
        canvas.setFillColor(SOFT)
        canvas.drawRightString(_WIDTH - _MARGIN, _MARGIN - 8, f"Spreadable {__version__} · page {pages.page}")


class _DrawnPage(PageTemplate):
    def __init__(self, page: FullPage) -> None:
        self.page, size = page, (page.drawing.width, page.drawing.height)
        super().__init__(frames=[Frame(0, 0, *size)], pagesize=size)

    def beforeDrawPage(self, canvas: Canvas, _pages: Any) -> None:  # noqa: N802
        painting = Painting(self.page.drawing)
        painting.wrap(math.inf, math.inf)
        painting.drawOn(canvas, 0, 0)


class _Pages(BaseDocTemplate):
    def handle_pageEnd(self) -> None:  # noqa: N802
        template = self.pageTemplate
        super().handle_pageEnd()
        if isinstance(template, _DrawnPage):
            _place_on_earth(self.canv, template.page)


@cache
def _state_map() -> "tuple[Transformer, str]":
    """Return the transformer from the state's coordinates to degrees, and that coordinate system's WKT."""
    from spreadable.files.maps.projections import STATE, transformer  # Loads PROJ.

    return transformer(STATE, STATE.geodetic_crs), STATE.to_wkt("WKT1_ESRI")


def _place_on_earth(canvas: Canvas, drawn: FullPage) -> None:
    """Give the last page a viewport with a geospatial measure (ISO 32000-2, 12.10). ReportLab has no call for it."""
    if not (drawn.ground and drawn.map_frame):
        return
    west, south, east, north = drawn.ground
    to_degrees, wkt = _state_map()
    longitudes, latitudes = to_degrees.transform([west, west, east, east], [south, north, north, south])
    corners = PDFArray([0, 0, 0, 1, 1, 1, 1, 0])
    system = {"Type": PDFName("PROJCS"), "EPSG": EPSG, "WKT": PDFString(wkt)}
    measure = {
        **{"Type": PDFName("Measure"), "Subtype": PDFName("GEO"), "Bounds": corners, "LPTS": corners},
        "GPTS": PDFArray([f"{each:.9f}" for corner in zip(latitudes, longitudes, strict=True) for each in corner]),
        "GCS": PDFDictionary(system),
    }
    left, top, right, bottom = drawn.map_frame
    box = PDFArray([left, drawn.drawing.height - bottom, right, drawn.drawing.height - top])
    viewport = {"Type": PDFName("Viewport"), "BBox": box, "Measure": PDFDictionary(measure)}
    page = canvas._doc.Pages.pages[-1]  # type: ignore[attr-defined]
    page.VP, page.__NoDefault__ = PDFArray([PDFDictionary(viewport)]), [*page.__NoDefault__, "VP"]


def _prose(text: str, style: ParagraphStyle = _BODY) -> Paragraph:
    """Return a paragraph in which nothing is read as markup."""
    return Paragraph("<br/>".join(escape(printable(line)) for line in text.splitlines()), style)


def _badge(card: Card) -> Flowable:
    fill, ink = TONES[card.tone] if card.tone else ("#eceff1", SOFT)
    badge = printable(card.badge.upper())
    style: list[Any] = [("BACKGROUND", (0, 0), (-1, 0), fill), ("TEXTCOLOR", (0, 0), (0, 0), ink)]
    style.append(("FONT", (0, 0), (0, 0), _BOLD.fontName))
    return _grid([[badge, _prose(card.title, _BOLD)]], [130, _MEASURE - 130], 9, style)


def _items(items: Sequence[Item]) -> Flowable:
    widths = [130, _MEASURE - 130] if any(each.lead for each in items) else [_MEASURE]
    cells = [
        [_fitted(words, width, 8) for words, width in zip([each.lead, each.words][-len(widths) :], widths, strict=True)]
        for each in items
    ]
    return _grid(cells, widths, 8, [])


def _table(table: Table) -> Flowable:
    rows, right = [list(table.columns), *table.texts], table.right
    size, widths = _column_widths(rows)
    bold = {0, len(rows) - 1} if table.total else {0}
    cells = [
        [
            _fitted(words, width, size, bold=row in bold, right=column in right)
            for column, (words, width) in enumerate(zip(line, widths, strict=True))
        ]
        for row, line in enumerate(rows)
    ]
    style: list[Any] = [("ALIGN", (column, 0), (column, -1), "RIGHT") for column in right]
    for row in bold:
        style += [("FONT", (0, row), (-1, row), _BOLD.fontName), ("BACKGROUND", (0, row), (-1, row), "#eef1f3")]
    style += (
        ("BACKGROUND", (column, row), (column, row), TONES[cell.tone][0])
        for row, line in enumerate(table.rows, 1)
        for column, cell in enumerate(line)
        if isinstance(cell, RichCell) and cell.tone
    )
    return _grid(cells, widths, size, style, header=True)


def _grid(cells: list[list[Any]], widths: list[float], size: float, style: list[Any], header: bool = False) -> Flowable:
    everywhere = ((0, 0), (-1, -1))
    usual: list[Any] = [
        ("FONT", *everywhere, _BODY.fontName, size, size + 1.5),
        ("TEXTCOLOR", *everywhere, _BODY.textColor),
        ("VALIGN", *everywhere, "TOP"),
        ("LINEBELOW", *everywhere, 0.25, HexColor("#c4ccd1")),
        *((f"{side}PADDING", *everywhere, 2) for side in ("TOP", "BOTTOM")),
        *((f"{side}PADDING", *everywhere, _PADDING) for side in ("LEFT", "RIGHT")),
    ]
    return platypus.Table(cells, widths, style=usual + style, repeatRows=int(header), splitInRow=1, hAlign="LEFT")


def _fitted(words: str, width: float, size: float, *, bold: bool = False, right: bool = False) -> Paragraph | str:
    """Return a cell's words as they are if they fit on a line, which is much quicker than a paragraph."""
    if "\n" not in words and width_of(words, size, bold=bold) <= width - 2 * _PADDING:
        return printable(words)
    return _prose(words, _cell_style(size, bold, right))


@cache
def _cell_style(size: float, bold: bool, right: bool) -> ParagraphStyle:
    alignment: Literal[0, 2] = 2 if right else 0
    return ParagraphStyle("cell", _BOLD if bold else _BODY, fontSize=size, leading=size + 1.5, alignment=alignment)


def _column_widths(rows: list[list[str]]) -> tuple[float, list[float]]:
    """Return a size of type, and widths: room for each column's longest word, and a share of the rest by its text."""
    words, lines = [], []
    for header, *cells in zip(*rows, strict=True):
        longest = sorted({word[:18] for cell in set(cells) for word in cell.split()}, key=len)[-5:]
        words.append(max((width_of(each, 1, bold=True) for each in (*header.split(), *longest)), default=0))
        lines.append(max(words[-1], width_of(max(cells, key=len)[:120], 1.05), width_of(header[:16], 1, bold=True)))
    padding = 2 * _PADDING + 1
    room = _MEASURE - padding * len(words)
    size = next((each for each in (8, 7) if each * min(1.2 * sum(words), sum(lines)) <= room), 6)
    if size * sum(lines) <= room:
        spare = min((room - size * sum(lines)) / len(lines), 14)
        return size, [size * line + padding + spare for line in lines]
    if size * sum(words) >= room:
        return size, [room * word / sum(words) + padding for word in words]
    wants = [math.sqrt(line - word) for word, line in zip(words, lines, strict=True)]
    share = (room - size * sum(words)) / sum(wants)
    return size, [size * word + share * want + padding for word, want in zip(words, wants, strict=True)]
