"""The drawings of a map book, in order: its key, the farm's overview, and a page for each field."""

from collections.abc import Iterator, Sequence

import shapely

from spreadable.judging.outcomes import Verdict
from spreadable.land.site import Layer
from spreadable.reports.document import Blocks, Document, FullPage, Picture
from spreadable.reports.drawing import Drawing, Mark, Shape, Text
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import RATE_SIZE, WIDTH, Basemap, Sheet, sheets
from spreadable.reports.maps.labels import LEADING, around, visual_centre, wrapped
from spreadable.reports.maps.legend import FULL_WIDTH, Entry, Legend, entry_at, framed, swatch
from spreadable.reports.maps.map_book_page import coloured_ground, field_page
from spreadable.reports.maps.restrictions import Restrictions


def pages(found: Restrictions, paged: Sequence[int], note: str = "") -> Blocks:
    """Yield the key, the overview and the pages of some fields, for another report to hold.

    `note` replaces the jobs' assumptions.
    """
    yield Picture("Key to the maps", key(found))
    yield overview(found, paged, note)
    yield from field_pages(found, paged, note)


def key(found: Restrictions) -> Drawing:
    """Return every colour and line that the book uses, with what it means."""
    ground = [(swatch(style, name), words) for style, (name, words) in symbols.MEANINGS.items()]
    ground.append((swatch(symbols.UNJUDGED, "Not judged"), "It lies outside the field that the page is about."))
    lines = [((each.samples, each.name), words) for each, words in symbols.LINE_MEANINGS.items()]
    marks = [*_explained(ground, 0), *_explained(lines, FULL_WIDTH / 2 + 10)]
    held = [symbol for layer, symbol in symbols.SYMBOLS.items() if layer in found.farm.site.features]
    held += [symbols.COMMUNITY_WELL] * (symbols.SYMBOLS[Layer.WELLS] in held)
    held[:0] = [symbol for layer, symbol in symbols.WAYS.items() if found.farm.backdrop.features(layer)]
    for place, each in enumerate(reversed(held)):
        marks += entry_at((each.samples, each.name), FULL_WIDTH / 2 + 10 + place % 3 * 118, 52 + place // 3 * 13, 8)
    bottom = max(each.y for each in marks if isinstance(each, Text))
    return Drawing(FULL_WIDTH, bottom + 8, marks)


def _explained(entries: Sequence[tuple[Entry, str]], left: float) -> Iterator[Mark]:
    y = 8.0
    for (samples, name), words in entries:
        yield from (each for each in entry_at((samples, ""), left, y) if isinstance(each, Shape))
        yield Text(left + 21, y + 2.8, name, 8, bold=True)
        yield from (lines := list(wrapped(Text(left + 100, y + 2.8, words, 8), FULL_WIDTH / 2 - 112)))
        y += len(lines) * 8 * LEADING + 6


def overview(found: Restrictions, paged: Sequence[int], note: str = "") -> Document:
    """Return the main job on the whole farm, with the number of the map of each of the `paged` fields.

    A farm too large for one sheet has several, after a plan of where they lie.
    """
    numbers = {field: number for number, field in enumerate(paged, 1)}
    parts = sheets(found.farm.site.fields.shapes, found.places)
    drawings = [_sheet_index(found, parts)] if len(parts) > 1 else []
    for number, sheet in enumerate(parts, 1):
        drawings.append(_farm_sheet(found, sheet, numbers, f"Sheet {number} of {len(parts)}" * (len(parts) > 1)))
    pictures = [Picture("", each) for each in drawings]
    return Document(f"The farm: {found.main.title}", pictures, note=note or found.main.assumptions, footer="")


def field_pages(found: Restrictions, paged: Sequence[int], note: str = "") -> Iterator[FullPage]:
    for number, field in enumerate(paged, 1):
        yield field_page(found, field, f"Map {number} of {len(paged)}", note)


def _farm_sheet(found: Restrictions, sheet: Sheet, numbers: dict[int, int], title: str) -> Drawing:
    base, main, legend = Basemap(found.farm, sheet), found.main, Legend()
    ground: list[Mark] = []
    for field, outline in base.outlines.items():
        name = found.farm.site.fields.names[field]
        ground += coloured_ground(sheet, name, main.patches[field], main.unit, by_rate=False)
        ground.append(Shape(outline, symbols.BOUNDARY))
    labels = base.field_names(
        {field: sheet.project(found.ground(main, field, Verdict.PROHIBITED)) for field in sheet.fields}
    )
    for field in filter(numbers.__contains__, sheet.fields):
        labels.append(Text(*base.captions[field], f"map {numbers[field]}", RATE_SIZE, anchor="middle", halo=True))
    if title:
        legend.heading(title)
    legend.heading("May this job be done here?")
    for style in symbols.GROUND.values():
        legend.swatch(style, symbols.MEANINGS[style][0])
    waters = [symbols.SYMBOLS[each] for each in (Layer.STREAMS, Layer.LAKES)]
    return framed(base, ground, legend, [*labels, *base.feature_names(6, waters)])


def _sheet_index(found: Restrictions, parts: Sequence[Sheet]) -> Drawing:
    shapes = found.farm.site.fields.shapes
    whole, legend = Sheet.around(shapes, found.places), Legend()
    legend.heading("Where the sheets lie")
    legend.swatch(symbols.OFF_THE_FIELD, "Field")
    legend.swatch(symbols.BLANK, "Fields of one sheet, with its number")
    base = Basemap(found.farm, whole, [Layer.ROADS])
    blocks, marks = list[Mark](), list[Mark]()
    for number, sheet in enumerate(parts, 1):
        block = whole.project(shapely.union_all(shapely.envelope(shapes[list(sheet.fields)])))
        block = block.buffer(5, join_style="mitre").buffer(-4.5, join_style="mitre")
        blocks.append(Shape(block, symbols.THE_FIELD))
        marks += base.room.write(Text(0, 0, str(number), 13, bold=True), around(visual_centre(block), WIDTH))
    return framed(base, [Shape(each, symbols.OFF_THE_FIELD) for each in base.outlines.values()], legend, blocks + marks)
