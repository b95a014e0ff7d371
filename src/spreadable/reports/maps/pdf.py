"""The restriction map as a document to print."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Flowable,
    Frame,
    NextPageTemplate,
    PageBreak,
    PageTemplate,
    Spacer,
)

from spreadable import __version__
from spreadable.phrases import DISCLAIMER
from spreadable.reports.maps.atlas import HEADER, OVERLAP, STAR, Atlas, Chapter, starred
from spreadable.reports.maps.cartography import Cartographer
from spreadable.reports.maps.drawing import SOFT
from spreadable.reports.maps.painting import Painting
from spreadable.reports.paper import HEADING, HEIGHT, MARGIN, MEASURE, SMALL, TITLE, WIDTH, prose, table

_LONGEST_NAME = 120


def write_pdf(atlas: Atlas, out: BinaryIO) -> None:
    maps = Cartographer(atlas)
    parts = [_Part(atlas, "Where manure may go", "", _summary(atlas))]
    if overview := maps.overview():
        index = table(maps.index(), [60, MEASURE - 60])
        parts.append(_Part(atlas, "Overview of the sheets", "", [Painting(overview), PageBreak(), index]))
    parts += [_Part(atlas, each.title, each.assumptions, _chapter(atlas, each, maps)) for each in atlas.chapters]
    parts.append(_Part(atlas, "Rules and sources", "", _notes(atlas)))

    story = parts[0].story
    for part in parts[1:]:
        story += [NextPageTemplate(part.title), PageBreak(), *part.story]
    title = f"{atlas.farm}: where manure may go"
    BaseDocTemplate(out, pagesize=(WIDTH, HEIGHT), pageTemplates=[*parts], title=title, author="").build(story)


class _Part(PageTemplate):
    """Pages under one title. Each says enough to be handed over alone."""

    def __init__(self, atlas: Atlas, title: str, assumptions: str, story: Iterable[Flowable]) -> None:
        self.title, self.story, self._checked, self._bookmarked = title, list(story), atlas.checked, False
        self._head = [prose(f"{_short(atlas.farm)} · {title}", TITLE)]
        if assumptions:
            self._head.append(prose(assumptions, SMALL))
        top = HEIGHT - MARGIN - sum(each.wrap(MEASURE, HEIGHT)[1] for each in self._head)
        super().__init__(title, [Frame(MARGIN, MARGIN + 4, MEASURE, top - MARGIN - 4, 0, 0, 0, 0)])

    def beforeDrawPage(self, canvas: Canvas, document: Any) -> None:  # noqa: N802
        if not self._bookmarked:
            canvas.bookmarkPage(str(document.page))
            canvas.addOutlineEntry(self.title, str(document.page))
            self._bookmarked = True
        y = HEIGHT - MARGIN + 6
        for paragraph in self._head:
            y -= paragraph.height
            paragraph.drawOn(canvas, MARGIN, y)
        canvas.setFont(SMALL.fontName, SMALL.fontSize)
        canvas.setFillColor(SOFT)
        canvas.drawString(MARGIN, MARGIN - 8, f"{self._checked} {DISCLAIMER}")
        canvas.drawRightString(WIDTH - MARGIN, MARGIN - 8, f"Spreadable {__version__} · page {document.page}")


def _summary(atlas: Atlas) -> Iterator[Flowable]:
    count = len(atlas.places)
    yield prose(
        f"Each job below has a map and a table of the farm's {count:,} field{'s' * (count != 1)}, and holds only under "
        "the assumptions at the head of its pages. Jobs with the same answer everywhere are shown together. A letter "
        "stands for a rule; the last pages say what each requires, and where the layers came from. Spreadable acres "
        "and rates are rounded down. The highest rate in a table is one that all of the field's spreadable ground "
        f"can take. {OVERLAP}"
    )
    yield Spacer(0, 8)
    rows = [atlas.totals(chapter, chapter.title) for chapter in atlas.chapters]
    cells = [(*row[:5], row.why) for row in (HEADER._replace(field="Job"), *rows)]
    yield table(cells, [230, 46, 56, 56, 56, 276], figures=range(1, 5), bold={0})
    if missing := atlas.missing:
        yield prose("What the farm file lacks", HEADING)
        yield table([[str(each)] for each in missing], [MEASURE])


def _chapter(atlas: Atlas, chapter: Chapter, maps: Cartographer) -> Iterator[Flowable]:
    for drawing in maps.maps(chapter):
        yield from (Painting(drawing), PageBreak())
    rows = [HEADER, *map(atlas.row, chapter.fields.values()), atlas.totals(chapter)]
    cells = [row._replace(field=_short(row.field)) for row in rows]
    yield table(cells, [130, 46, 56, 56, 56, 76, 300], figures=range(1, 6), bold={0, len(rows) - 1})
    yield Spacer(0, 4)
    key = [f"{letter}: {starred(rule)}" for rule, letter in atlas.letters.items() if rule in chapter.lost]
    yield prose(" · ".join(key + [STAR] * any(rule.has_recalled for rule in chapter.lost)), SMALL)


def _notes(atlas: Atlas) -> Iterator[Flowable]:
    for heading, lines in atlas.notes().items():
        yield prose(heading, HEADING)
        if any(line.lead for line in lines):
            yield table([(line.lead, line.words) for line in lines], [130, MEASURE - 130])
        else:
            yield table([[line.words] for line in lines], [MEASURE])


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else textwrap.shorten(name, _LONGEST_NAME, placeholder="…")
