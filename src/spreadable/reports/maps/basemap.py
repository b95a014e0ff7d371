"""What a map shows whatever the job: its sheet of ground, roads and sections, wells and waters, and their names."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Self

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from spreadable.facts.features import well_type
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import Features, Layer, Shapes
from spreadable.reports.document import Box
from spreadable.reports.drawing import FINEST, SOFT, Mark, Place, Shape, Text, width_of
from spreadable.reports.maps import symbols
from spreadable.reports.maps.labels import Places, WrittenSpace, around, boxes, extent, fits, inside, visual_centre
from spreadable.reports.maps.symbols import Symbol

WIDTH, HEIGHT = 570.0, 485.0
"""The size of a map of several fields, in points."""
_MARGIN = 20
_METRES_PER_POINT = 0.0254 / 72
_FARTHEST = 20_000 * _METRES_PER_POINT
"""At 1:20,000 a square of 40 acres is 0.8 in across, and still holds its name."""
_MOST_FIELDS = 60
"""The most fields on one sheet, so that it has room for every name."""

NAME_SIZE, RATE_SIZE = 7.0, 6.0
_RATE_WIDTH = width_of("13,500", RATE_SIZE)
_TOO_SMALL = 5.0
"""A feature less than so many points across is drawn as its marker."""
_LONGEST_NAME = 36
_MOST_TRIED = 250
"""How many places are tried for a field's name."""
_LANE, _SHARED = 400, 5
"""In metres: how far from its field an entrance may lie, and how much nearer it may be to another."""
_FROM_THE_BOTTOM = {
    Layer.ROADS: symbols.ROAD,
    Layer.SECTIONS: symbols.SECTION,
    **symbols.SYMBOLS,
    Layer.ENTRANCES: symbols.ENTRANCE,
}
_OF_A_FARM = frozenset(Layer) - {Layer.ENTRANCES}
"""The layers that a map of several fields shows."""


class Sheet(Struct, frozen=True):
    """A rectangle of ground, and where it lies on the page."""

    fields: Sequence[int]
    west: float
    north: float
    metres_per_point: float
    frame: Box

    @classmethod
    def around(
        cls,
        shapes: Shapes,
        fields: Sequence[int],
        closest: float = 3_600,
        frame: Box = (0, 0, WIDTH, HEIGHT),
        margin: float = _MARGIN,
    ) -> Self:
        """Return the sheet that holds some `fields` in a `frame`, at a scale of no more than 1 to `closest`."""
        low, high = shapely.total_bounds(shapes[list(fields)]).reshape(2, 2)
        width, height = size = np.subtract(frame[2:], frame[:2])
        scale = max(closest * _METRES_PER_POINT, float(((high - low) / (size - 2 * margin)).max()))
        x, y = (low + high) / 2
        return cls(fields, float(x - width / 2 * scale), float(y + height / 2 * scale), scale, frame)

    @classmethod
    def of_field(cls, farm: FarmSnapshot, field: int, frame: Box) -> Self:
        """Return the sheet of one field, with its entrances and enough around it to show the roads."""
        shown = np.array([farm.site.fields.shapes[field], *entrances(farm, field).shapes])
        margin = min(frame[2] - frame[0], frame[3] - frame[1]) / 10
        return replace(cls.around(shown, range(len(shown)), 1_200, frame, margin), fields=[field])

    @property
    def bounds(self) -> Box:
        """The ground's west, south, east and north."""
        (left, top, right, bottom), scale = self.frame, self.metres_per_point
        return self.west, self.north - (bottom - top) * scale, self.west + (right - left) * scale, self.north

    @property
    def middle(self) -> Place:
        left, top, right, bottom = self.frame
        return (left + right) / 2, (top + bottom) / 2

    def project(self, shape: BaseGeometry) -> BaseGeometry:
        """Return a shape in page coordinates, simplified for drawing."""
        scale = np.array([1, -1]) / self.metres_per_point
        drawn = shapely.transform(shape, lambda xy: (xy - (self.west, self.north)) * scale + self.frame[:2])
        return shapely.simplify(drawn, FINEST)

    def visible(self, shape: BaseGeometry, inset: float = 0) -> BaseGeometry:
        """Return the part of a shape that lies within the frame, less an `inset` in points, as it is drawn."""
        window = np.add(self.bounds, np.array([1, 1, -1, -1]) * inset * self.metres_per_point)
        return self.project(shapely.intersection(shape, shapely.box(*window)))

    def showing(self, features: Features) -> list[int]:
        """Return the rows of the features that reach into the frame."""
        rows: list[int] = np.flatnonzero(shapely.intersects(features.shapes, shapely.box(*self.bounds))).tolist()
        return rows


def entrances(farm: FarmSnapshot, field: int) -> Features:
    """Return a field's entrances: those within a lane's length that are about as near to it as to any other."""
    every, fields = farm.backdrop.features(Layer.ENTRANCES), farm.site.fields.shapes
    away = shapely.distance(every.shapes, fields[field])
    near = np.flatnonzero(away <= _LANE)
    nearest = shapely.distance(every.shapes[near, None], fields).min(axis=1)
    return every.take(near[away[near] <= nearest + _SHARED])


def sheets(shapes: Shapes, fields: Sequence[int] = ()) -> list[Sheet]:
    """Return sheets for some `fields`, or all. Each takes the northernmost one left, then the nearest that fit."""
    bounds, centres = shapely.bounds(shapes), shapely.centroid(shapes)
    room = (np.array([WIDTH, HEIGHT]) - 2 * _MARGIN) * _FARTHEST
    left, found = set(fields or range(len(shapes))), []
    while left:
        first = max(sorted(left), key=lambda field: bounds[field, 3])
        members, low, high = [first], bounds[first, :2], bounds[first, 2:]
        away = shapely.distance(centres[first], centres)
        for field in sorted(left - {first}, key=lambda field: away[field]):
            lower, higher = np.minimum(low, bounds[field, :2]), np.maximum(high, bounds[field, 2:])
            if len(members) < _MOST_FIELDS and (higher - lower <= room).all():
                members.append(field)
                low, high = lower, higher
        left -= set(members)
        found.append(Sheet.around(shapes, sorted(members)))
    return found


class Basemap:
    """The background of one sheet. Ask for the most important labels first, since each takes up room."""

    def __init__(self, farm: FarmSnapshot, sheet: Sheet, layers: Collection[Layer] = _OF_A_FARM) -> None:
        self.farm, self.sheet, self.room, self._fields = farm, sheet, WrittenSpace(sheet.frame), farm.site.fields
        self.outlines = {field: sheet.project(self._fields.shapes[field]) for field in sheet.fields}
        self.neighbours = {
            field: sheet.visible(self._fields.shapes[field])
            for field in sheet.showing(self._fields)
            if field not in self.outlines
        }
        self.shown: dict[Symbol, None] = {}
        """The symbols that its legend must explain."""
        self.captions: dict[int, Place] = {}
        """For each field that has been named, the middle of a free line under its name."""
        self._named: dict[tuple[Symbol, str], list[BaseGeometry]] = defaultdict(list)
        held = {layer: farm.backdrop.features(layer) for layer in symbols.WAYS} | dict(farm.site.features)
        if Layer.ENTRANCES in layers:
            held[Layer.ENTRANCES] = entrances(farm, *sheet.fields)
        self.features: list[Shape] = []
        for layer, symbol in _FROM_THE_BOTTOM.items():
            if layer in layers and layer in held:
                drawn = list(self._layer(held[layer], symbol))
                self.features += [Shape(each.geometry, symbols.ROAD_EDGE) for each in drawn if symbol is symbols.ROAD]
                self.features += drawn

    def _layer(self, features: Features, usual: Symbol) -> Iterator[Shape]:
        is_well = usual is symbols.SYMBOLS[Layer.WELLS]
        for row in self.sheet.showing(features):
            is_community = is_well and features.facts[well_type].at(row) == well_type.bits("community")
            symbol, name = symbols.COMMUNITY_WELL if is_community else usual, features.names[row]
            title, whole = ": ".join(filter(None, (symbol.name, name))), features.shapes[row]
            parts = [each for each in shapely.get_parts(self.sheet.visible(whole)) if not each.is_empty]
            if symbol in (symbols.SECTION, symbols.ROAD):
                line = self.sheet.visible(whole.boundary if whole.area else whole, inset=2)
                drawn = [Shape(line, symbol.style, title)]
            else:
                parts = [each.centroid if _is_too_small(each) else each for each in parts]
                drawn = [self._feature(each, symbol, title) for each in parts]
            if parts and not drawn[0].geometry.is_empty:
                self.shown[symbol] = None
            self._named[symbol, name] += parts
            yield from drawn

    def _feature(self, part: BaseGeometry, symbol: Symbol, title: str) -> Shape:
        if not isinstance(part, shapely.Point):
            return Shape(part, symbol.style, title)
        marker = symbol.at((part.x, part.y), title)
        self.room.reserve(tuple(np.add(marker.geometry.bounds, (-1, -1, 1, 1))))
        return marker

    def feature_names(self, size: float, only: Collection[Symbol] = ()) -> list[Text]:
        """Return the names of the wells, waters and entrances, or of `only` some kinds, where there is room."""
        written, kinds = [], set(only or self.shown) - {symbols.ROAD, symbols.SECTION}
        for (symbol, name), parts in reversed(self._named.items()):
            if not (symbol in kinds and parts and (words := symbol.called(name))):
                continue
            label = Text(0, 0, _short(words), size, colour=symbol.ink)
            largest = max(parts, key=lambda each: (each.area, each.length))
            if largest.area:
                written += self.room.write_in(label, largest)
            elif largest.length:
                written += self.room.write_along(label, largest, self.sheet.middle)
            for point in (each for each in parts if isinstance(each, shapely.Point)):
                written += self.room.write(label, _beside(point, *extent(label)))
        return written

    def road_names(self, size: float) -> list[Text]:
        """Return the name of each road, once, where there is room."""
        written = []
        for name, parts in self._parts_by_name(symbols.ROAD):
            lines = shapely.MultiLineString([each for each in parts if isinstance(each, shapely.LineString)])
            written += self.room.write_along(Text(0, 0, name, size, bold=True), lines, self.sheet.middle)
        return written

    def section_names(self, size: float) -> list[Text]:
        """Return the name of each section, near its northwest corner."""
        written = []
        for name, (section, *_) in self._parts_by_name(symbols.SECTION):
            width, height = extent(label := Text(0, 0, name, size, colour=symbols.SECTION.ink))
            places = around(np.add(section.bounds[:2], (width / 2 + 4, height / 2 + 4)).tolist(), 80)
            written += self.room.write(label, places[fits(section, places, width, height)])
        return written

    def _parts_by_name(self, symbol: Symbol) -> list[tuple[str, list[BaseGeometry]]]:
        return [(_short(name), parts) for (of, name), parts in self._named.items() if of is symbol and name and parts]

    def neighbour_names(self, size: float) -> list[Text]:
        written = []
        for field, shape in self.neighbours.items():
            label = Text(0, 0, _short(self._fields.names[field]), size, colour=SOFT)
            left, top, right, bottom = shape.bounds
            label = replace(label, upward=right - left < min(extent(label)[0], bottom - top))
            if shape.area > math.prod(needed := extent(label)):
                places = around((shape.centroid.x, shape.centroid.y), 16)
                written += self.room.write(label, places[fits(shape, places, *needed)])
        return written

    def field_names(self, closed: Mapping[int, BaseGeometry] | None = None) -> list[Mark]:
        """Return each field's name: in the field and off its `closed` ground if there is room, or else on a leader."""
        features = shapely.STRtree([each.geometry for each in self.features])
        smallest_first = sorted(self.outlines, key=lambda field: self.outlines[field].area)
        return [mark for field in smallest_first for mark in self._name(field, features, (closed or {}).get(field))]

    def _name(self, field: int, features: shapely.STRtree, closed: BaseGeometry | None) -> Iterator[Mark]:
        outline = self.outlines[field]
        lines = textwrap.wrap(self._fields.names[field], 14, max_lines=3, placeholder="…")
        width = max([_RATE_WIDTH, *(width_of(line, NAME_SIZE, bold=True) for line in lines)]) + 3
        height = (NAME_SIZE + 0.5) * (len(lines) + 1) + 2
        home = visual_centre(outline)
        places = around(home, WIDTH)
        if outline.area > 1.2 * width * height:
            within = inside(outline)
            fitting = within[fits(outline, within, width, height)]
            fitting = fitting[np.linspace(0, len(fitting) - 1, min(len(fitting), _MOST_TRIED)).astype(np.int64)]
            hides = shapely.intersects(labels := boxes(fitting, width, height), closed)
            hides[features.query(labels, "intersects")[0]] = True
            places = np.concatenate([fitting[~hides], fitting, within, places])
        else:
            places = places[~shapely.intersects(boxes(places, width, height), outline)]
        x, y = self.room.take(places, width, height) or home
        if not shapely.contains_xy(outline, x, y):
            leader = shapely.LineString([home, (x, y)]) - boxes(np.array([(x, y)]), width, height)[0]
            yield Shape(leader, symbols.HAIRLINE)
        baselines = [y - height / 2 + (NAME_SIZE + 0.5) * line - 0.5 for line in range(1, len(lines) + 2)]
        for line, baseline in zip(lines, baselines, strict=False):
            yield Text(x, baseline, line, NAME_SIZE, bold=True, anchor="middle", halo=True)
        self.captions[field] = (x, baselines[-1])


def _is_too_small(shape: BaseGeometry) -> bool:
    left, top, right, bottom = shape.bounds
    return max(right - left, bottom - top) < _TOO_SMALL


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _beside(point: shapely.Point, width: float, height: float) -> Places:
    """Return the places at which a label stands next to a marker."""
    sides = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (0.7, -1), (-0.7, -1), (0.7, 1), (-0.7, 1)])
    return np.concatenate([sides * (width / 2 + gap, height / 2 + gap) + (point.x, point.y) for gap in (5, 8)])
