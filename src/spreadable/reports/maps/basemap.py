"""What a map shows whatever the job: its sheet of ground, wells and waters, fields' names, legend and scale."""

import dataclasses
import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from spreadable.facts.features import well_type
from spreadable.land.site import FOOT, Layer, Shapes, Site
from spreadable.reports.document import Box
from spreadable.reports.drawing import FINEST, SOFT, Drawing, Mark, Place, Shape, Style, Text, width_of
from spreadable.reports.maps import symbols

WIDTH, HEIGHT = 570.0, 485.0
"""Of the map inside its frame, in points."""
_ROOM = np.array([WIDTH, HEIGHT]) - 2 * 20
_METRES_PER_POINT = 0.0254 / 72
_FARTHEST = 20_000 * _METRES_PER_POINT
"""At 1:20,000 a square of 40 acres is 0.8 in across, and still holds its name."""


@dataclass(frozen=True)
class Sheet:
    fields: Sequence[int]
    west: float
    north: float
    metres_per_point: float

    @classmethod
    def around(cls, shapes: Shapes, fields: Sequence[int], closest: float = 3_600) -> Self:
        """At a scale of no more than 1 to `closest`."""
        low, high = shapely.total_bounds(shapes[list(fields)]).reshape(2, 2)
        scale = max(closest * _METRES_PER_POINT, float(((high - low) / _ROOM).max()))
        x, y = (low + high) / 2
        return cls(fields, x - WIDTH / 2 * scale, y + HEIGHT / 2 * scale, scale)

    @property
    def ground(self) -> shapely.Polygon:
        scale = self.metres_per_point
        return shapely.box(self.west, self.north - HEIGHT * scale, self.west + WIDTH * scale, self.north)

    def project(self, shape: BaseGeometry) -> BaseGeometry:
        """From the ground to the page."""
        scale = 1 / self.metres_per_point
        return affinity.affine_transform(shape, [scale, 0, 0, -scale, -self.west * scale, self.north * scale])


def sheets(shapes: Shapes, fields: Sequence[int] = ()) -> list[Sheet]:
    """Return sheets for some `fields`, or all. Each takes the northernmost one left, then the nearest that fit."""
    bounds = shapely.bounds(shapes)
    left, found = set(fields or range(len(shapes))), []
    while left:
        first = max(sorted(left), key=lambda field: bounds[field, 3])
        members, low, high = [first], bounds[first, :2], bounds[first, 2:]
        away = shapely.distance(shapes[first].centroid, shapely.centroid(shapes))
        for field in sorted(left - {first}, key=lambda field: away[field]):
            lower, higher = np.minimum(low, bounds[field, :2]), np.maximum(high, bounds[field, 2:])
            if (higher - lower <= _ROOM * _FARTHEST).all():
                members.append(field)
                low, high = lower, higher
        left -= set(members)
        found.append(Sheet.around(shapes, sorted(members)))
    return found


@dataclass
class WrittenSpace:
    """The parts of a sheet that are already written on."""

    taken: list[Box] = dataclasses.field(default_factory=list)

    def copy(self) -> "WrittenSpace":
        return WrittenSpace(list(self.taken))

    def take(self, places: Iterable[Place], width: float, height: float) -> Place | None:
        """The first of the places on which a label of this size can be centred."""
        for x, y in places:
            left, top, right, bottom = box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
            on_sheet = left >= 1 and top >= 1 and right < WIDTH and bottom < HEIGHT
            if on_sheet and not any(left < e and right > w and top < s and bottom > n for w, n, e, s in self.taken):
                self.taken.append(box)
                return x, y
        return None


def heart(shape: BaseGeometry) -> Place:
    """The centroid if that lies well inside, or else the point farthest from any edge."""
    areas = [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon)]
    spoke = shapely.maximum_inscribed_circle(shapely.MultiPolygon(areas), 0.25)
    centre = shape.centroid
    deep = shape.contains(centre) and shape.boundary.distance(centre) > 0.7 * spoke.length
    x, y = (centre if deep else spoke).coords[0]
    return x, y


def around(centre: Place, reach: float) -> Iterator[Place]:
    """Places ever farther from the centre."""
    yield centre
    for radius in range(3, int(reach), 3):
        for turn in (3, 9, 0, 6, 2, 4, 8, 10, 1, 5, 7, 11):
            angle = turn * math.tau / 12
            yield centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)


def box_at(place: Place, width: float, height: float) -> shapely.Polygon:
    x, y = place
    return shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def beside(shape: BaseGeometry, width: float, height: float, reach: float = WIDTH) -> Iterator[Place]:
    """Places for a label that would hide its shape, the nearest first."""
    return (place for place in around(heart(shape), reach) if not shape.intersects(box_at(place, width, height)))


def inside(shape: BaseGeometry) -> Iterator[Place]:
    """Places in a shape, the most central first."""
    left, top, right, bottom = shape.bounds
    reach = max(right - left, bottom - top) / 2
    return (place for place in around(heart(shape), reach) if shapely.contains_xy(shape, *place))


NAME_SIZE, RATE_SIZE = 7.0, 6.0
_RATE_WIDTH = width_of("13,500 to 27,000", RATE_SIZE)
_TOO_SMALL = 5.0
"""A feature less than so many points across is drawn as its marker."""


class Basemap:
    def __init__(
        self, site: Site, sheet: Sheet, closed: Mapping[int, BaseGeometry] | None = None, *, named: bool = True
    ) -> None:
        """`closed` is ground of each field that its name should not hide."""
        self.site, self.sheet = site, sheet
        self.room = WrittenSpace()
        self.shown: dict[symbols.Symbol, None] = {}
        """The symbols that its legend must explain."""
        self.captions: dict[int, Place] = {}
        """For each field, the middle of a free line under its name."""
        self.outlines = {field: sheet.project(site.fields.shapes[field]) for field in sheet.fields}
        self.neighbours = list(self._neighbours())
        self.features = list(self._features())
        self._closed = {field: sheet.project(shape) for field, shape in (closed or {}).items()}
        self._drawn = shapely.STRtree([feature.geometry for feature in self.features])
        smallest_first = sorted(sheet.fields, key=lambda field: self.outlines[field].area)
        self.names = [mark for field in smallest_first if named for mark in self._name(field)]

    def _visible(self, shape: BaseGeometry) -> BaseGeometry:
        return self.sheet.project(shape.intersection(self.sheet.ground)).simplify(FINEST)

    def _neighbours(self) -> Iterator[Shape]:
        fields = self.site.fields
        for field in shapely.intersects(fields.shapes, self.sheet.ground).nonzero()[0].tolist():
            if field not in self.outlines:
                title = f"{fields.names[field]} is on another sheet."
                yield Shape(self._visible(fields.shapes[field]), symbols.ELSEWHERE, title)

    def _features(self) -> Iterator[Shape]:
        for layer, usual in symbols.SYMBOLS.items():
            if not (features := self.site.features.get(layer)):
                continue
            for row in shapely.intersects(features.shapes, self.sheet.ground).nonzero()[0].tolist():
                community = layer is Layer.WELLS and features.facts[well_type].at(row) == well_type.bits("community")
                symbol = symbols.COMMUNITY_WELL if community else usual
                self.shown[symbol] = None
                title = ": ".join(filter(None, (symbol.name, features.names[row])))
                for part in shapely.get_parts(self._visible(features.shapes[row])):
                    yield self._feature(part, symbol, title)

    def _feature(self, shape: BaseGeometry, symbol: symbols.Symbol, title: str) -> Shape:
        left, top, right, bottom = shape.bounds
        if max(right - left, bottom - top) >= _TOO_SMALL:
            return Shape(shape, symbol.style, title)
        marker = symbol.at(((left + right) / 2, (top + bottom) / 2), title)
        self.room.taken.append(marker.geometry.bounds)
        return marker

    def _is_clear(self, field: int, label: BaseGeometry) -> bool:
        hides = label.intersects(self._closed.get(field)) or len(self._drawn.query(label, "intersects"))
        return not hides and self.outlines[field].contains(label)

    def _name(self, field: int) -> Iterator[Mark]:
        """In the field if there is room, or else beside it on a leader."""
        outline = self.outlines[field]
        lines = textwrap.wrap(self.site.fields.names[field], 16, max_lines=3, placeholder="…")
        width = max([_RATE_WIDTH, *(width_of(line, NAME_SIZE, bold=True) for line in lines)]) + 2
        height = NAME_SIZE * (len(lines) + 1) + 2
        home = heart(outline)
        if outline.area > 1.2 * width * height:
            clear = (place for place in inside(outline) if self._is_clear(field, box_at(place, width, height)))
            places: Iterator[Place] = chain(clear, inside(outline), around(home, WIDTH))
        else:
            places = beside(outline, width, height)
        x, y = self.room.take(places, width, height) or home
        top = y - height / 2
        if not shapely.contains_xy(outline, x, y):
            yield Shape(shapely.LineString([home, (x, y)]) - box_at((x, y), width, height), symbols.HAIRLINE)
        for number, line in enumerate(lines, 1):
            yield Text(x, top + NAME_SIZE * number, line, NAME_SIZE, bold=True, anchor="middle", halo=True)
        self.captions[field] = (x, top + NAME_SIZE * (len(lines) + 1))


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
