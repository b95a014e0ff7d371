"""What goes round a map: its legend, frame, scale bar and north arrow."""

import math
from collections.abc import Iterable, Iterator, Sequence

import shapely
from shapely import affinity

from spreadable.facts.forecast import today
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import FOOT
from spreadable.phrases import first_few, spoken_date
from spreadable.reports.drawing import SOFT, Drawing, Mark, Shape, Style, Text, width_of
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import HEIGHT, WIDTH, Basemap, Sheet
from spreadable.reports.maps.labels import fitted, on_plates, wrapped

FULL_WIDTH = WIDTH + 150
_LEFT = WIDTH + 12
_BAR = 100.0
_MILE = 5_280
_SOURCES_NAMED = 20

Entry = tuple[Sequence[Shape], str]
"""A legend's entry: sample shapes centred on the origin, and their caption."""


def swatch(style: Style, words: str) -> Entry:
    return [Shape(symbols.SWATCH, style), Shape(symbols.SWATCH, symbols.HAIRLINE)], words


def entry_at(entry: Entry, x: float, y: float, size: float = 7) -> Iterator[Mark]:
    """Yield a sample whose left edge is at `x`, and its words."""
    samples, words = entry
    yield from (Shape(affinity.translate(each.geometry, x + 8, y), each.style) for each in samples)
    yield Text(x + 21, y + 0.35 * size, words, size)


def in_rows(entries: Iterable[Entry], left: float, top: float, right: float) -> list[Mark]:
    """Return a legend that runs across the page, on as many lines as it needs."""
    marks, x, y = list[Mark](), left, top
    for entry in entries:
        width = 21 + width_of(entry[1], 7)
        if x + width > right:
            x, y = left, y + 11
        marks += entry_at(entry, x, y)
        x += width + 9 if entry[1] else 18
    return marks


class Legend:
    """A legend beside a map of several fields, written from the top down."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self._y = -9.0

    def heading(self, words: str) -> None:
        self._y += 18
        self.marks.append(Text(_LEFT, self._y, words, 7.5, bold=True))
        self._y -= 1.5

    def remark(self, words: str) -> None:
        lines = list(wrapped(Text(_LEFT, self._y + 14, words, 6.5, colour=SOFT), FULL_WIDTH - _LEFT))
        self.marks += lines
        self._y = lines[-1].y

    def swatch(self, style: Style, words: str) -> None:
        self.entry(swatch(style, words))

    def entry(self, entry: Entry) -> None:
        self._y += 11.5
        self.marks += (
            fitted(each, FULL_WIDTH - each.x) if isinstance(each, Text) else each
            for each in entry_at(entry, _LEFT, self._y)
        )


def framed(base: Basemap, ground: Iterable[Mark], legend: Legend, labels: Iterable[Mark] = ()) -> Drawing:
    """Return a whole map: some ground under the base's features and the `labels`, with the legend beside it."""
    if base.neighbours:
        legend.swatch(symbols.OFF_THE_FIELD, "Another of the farm's fields")
    if base.shown:
        legend.heading("On the ground")
    for each in reversed(base.shown):
        legend.entry((each.samples, each.name))
    about = f"Drawn on {spoken_date(today())}, from {sources(base.farm)}."
    under = [*(Shape(each, symbols.OFF_THE_FIELD) for each in base.neighbours.values()), *ground, *base.features]
    marks = [
        *under,
        *on_plates([*labels, *base.road_names(6.5), *base.section_names(6.5)], under),
        *legend.marks,
        *wrapped(Text(_LEFT, HEIGHT - 150, about, 6, colour=SOFT), FULL_WIDTH - _LEFT, 12),
        Shape(shapely.box(0.4, 0.4, WIDTH, HEIGHT - 0.4), symbols.BOUNDARY),
        *scale_bar(base.sheet, _LEFT + 2, HEIGHT - 30),
        *north_arrow(FULL_WIDTH - 9, HEIGHT - 26),
        Text(_LEFT, HEIGHT - 10, "Wisconsin Transverse Mercator", 6.5, colour=SOFT),
        Text(_LEFT, HEIGHT - 2, "(EPSG:3071). North is grid north.", 6.5, colour=SOFT),
    ]
    return Drawing(FULL_WIDTH, HEIGHT, marks)


def sources(farm: FarmSnapshot) -> str:
    """Return the files and services that a farm's layers came from, in short."""
    files = (each.partition(": ")[2].rpartition(" (")[0] for each in farm.origins)
    return first_few(files, _SOURCES_NAMED) or "the farm file"


def scale_and_north(base: Basemap) -> list[Mark]:
    """Return a map's frame, and a scale bar and a north arrow in its lower left corner, which no label may cover."""
    left, _, _, bottom = base.sheet.frame
    bar = list(scale_bar(base.sheet, left + 27, bottom - 9))
    end = max(each.x + each.before_anchor for each in bar if isinstance(each, Text))
    base.room.reserve(panel := (left, bottom - 22, end + 4, bottom))
    return [
        Shape(shapely.box(*panel), symbols.BLANK),
        *bar,
        *north_arrow(left + 8, bottom - 4, small=True),
        Shape(shapely.box(*base.sheet.frame), symbols.BOUNDARY),
    ]


def bar_length(feet: float) -> tuple[float, str]:
    """Return the longest round distance up to so many feet: in feet, and in words."""
    unit, name = (_MILE, "mi") if feet >= _MILE else (1, "ft")
    power = 10 ** math.floor(math.log10(feet / unit))
    number = max(step * power for step in (1, 2, 5) if step * power * unit <= feet)
    return number * unit, f"{number:,} {name}"


def scale_bar(sheet: Sheet, x: float, y: float) -> Iterator[Mark]:
    feet_per_point = sheet.metres_per_point / FOOT
    feet, words = bar_length(_BAR * feet_per_point)
    length = feet / feet_per_point
    yield Shape(shapely.box(x, y, x + length, y + 4), symbols.BLANK)
    yield Shape(shapely.box(x, y, x + length / 2, y + 4), symbols.SOLID)
    yield Text(x, y - 3, "0", anchor="middle")
    yield Text(x + length, y - 3, words, anchor="middle")


def north_arrow(x: float, y: float, *, small: bool = False) -> Iterator[Mark]:
    """Yield a north arrow with its base at (x, y). A `small` one has its "N" beside it."""
    height, half = (14, 4) if small else (20, 6)
    tip, notch = (x, y - height), (x, y - height / 4)
    yield Shape(shapely.Polygon([tip, (x + half, y), notch, (x - half, y)]), symbols.BLANK)
    yield Shape(shapely.Polygon([tip, notch, (x - half, y)]), symbols.SOLID)
    yield Text(x + 7, y - 7, "N", 8, True, anchor="middle") if small else Text(x, y - 23, "N", 9, True, anchor="middle")
