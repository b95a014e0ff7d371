"""What stands beside a map: its frame, legend, scale bar and north arrow."""

import math
from collections.abc import Iterable, Iterator, Mapping

import shapely
from shapely import affinity

from spreadable.land.site import FOOT
from spreadable.reports.maps import symbols
from spreadable.reports.maps.basemap import Basemap
from spreadable.reports.maps.drawing import SOFT, Drawing, Mark, Shape, Style, Text
from spreadable.reports.maps.sheets import HEIGHT, WIDTH, Sheet

FULL_WIDTH = WIDTH + 150
_LEFT = WIDTH + 12
_LEGEND_ENDS = HEIGHT - 80
_BAR = 100.0
_MILE = 5_280


class Legend:
    """Written from the top down."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self._y = -9.0

    def heading(self, words: str) -> None:
        self._y += 18
        self.marks.append(Text(_LEFT, self._y, words, 7.5, bold=True))
        self._y -= 1.5

    def remark(self, *lines: str) -> None:
        self._y += 5
        for words in lines:
            self._y += 8
            self.marks.append(Text(_LEFT, self._y, words, 6.5, colour=SOFT))

    def swatch(self, style: Style, words: str) -> None:
        self._entry(words, Shape(symbols.SWATCH, style), Shape(symbols.SWATCH, symbols.HAIRLINE))

    def symbols(self, shown: Iterable[symbols.Symbol]) -> None:
        for each in shown:
            self._entry(each.name, Shape(each.sample, each.style) if each.sample else each.at((0, 0)))

    def rules(self, cited: Mapping[str, str]) -> None:
        """As many as there is room for."""
        room = int((_LEGEND_ENDS - self._y) // 10)
        shown = list(cited.items())[: room - (len(cited) > room)]
        for letter, citation in shown:
            self._y += 10
            self.marks += [*symbols.tag((_LEFT + 8, self._y), letter), Text(_LEFT + 21, self._y + 2.4, citation)]
        if len(shown) < len(cited):
            self.remark(f"And {len(cited) - len(shown)} more, listed at the end.")

    def _entry(self, words: str, *samples: Shape) -> None:
        self._y += 11.5
        self.marks += [Shape(affinity.translate(each.geometry, _LEFT + 8, self._y), each.style) for each in samples]
        self.marks.append(Text(_LEFT + 21, self._y + 2.4, words))


def framed(base: Basemap, ground: Iterable[Mark], legend: Legend, labels: Iterable[Mark] = ()) -> Drawing:
    """A whole map: some ground under the base's features and names, with the legend beside it."""
    if base.shown:
        legend.heading("On the ground")
        legend.symbols(reversed(base.shown))
    marks = (*base.neighbours, *ground, *base.features, *base.names, *labels, *legend.marks, *furniture(base.sheet))
    return Drawing(FULL_WIDTH, HEIGHT, marks)


def furniture(sheet: Sheet) -> Iterator[Mark]:
    yield Shape(shapely.box(0.4, 0.4, WIDTH, HEIGHT - 0.4), symbols.BOUNDARY)
    yield from scale_bar(sheet, _LEFT, HEIGHT - 30)
    yield from north_arrow(FULL_WIDTH - 9, HEIGHT - 26)
    yield Text(_LEFT, HEIGHT - 10, "Wisconsin Transverse Mercator", 6.5, colour=SOFT)
    yield Text(_LEFT, HEIGHT - 2, "(EPSG:3071). North is grid north.", 6.5, colour=SOFT)


def bar_length(feet: float) -> tuple[float, str]:
    """The longest round distance up to so many feet: in feet, and in words."""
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


def north_arrow(x: float, y: float) -> Iterator[Mark]:
    tip, notch = (x, y - 20), (x, y - 5)
    yield Shape(shapely.Polygon([tip, (x + 6, y), notch, (x - 6, y)]), symbols.BLANK)
    yield Shape(shapely.Polygon([tip, notch, (x - 6, y)]), symbols.SOLID)
    yield Text(x, y - 23, "N", 9, bold=True, anchor="middle")
