"""What a sheet shows whatever the job: wells and waters, boundaries, and the names of fields."""

import textwrap
from collections.abc import Iterator, Mapping
from itertools import chain

import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.facts.features import well_type
from spreadable.land.site import Layer, Site
from spreadable.reports.maps import symbols
from spreadable.reports.maps.drawing import FINEST, Mark, Place, Shape, Text, width_of
from spreadable.reports.maps.labels import Room, around, beside, box_at, heart, inside
from spreadable.reports.maps.sheets import WIDTH, Sheet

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
        self.room = Room()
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
