"""How each thing on the map looks. No two differ by colour alone, and only spreadable ground is plain and pale."""

from dataclasses import dataclass

import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from spreadable.land.site import Layer
from spreadable.reports.drawing import INK, PAPER, SOFT, Hatch, Mark, Pen, Place, Shape, Style, Text, width_of

_WATER, _MARSH, _CLOSED = "#14508c", "#1b6648", "#8c1d0f"

SPREADABLE = Style("#e1f0f8")
LOWER_RATE = Style("#aed3ea")
PROHIBITED = Style("#eda18c", hatch=Hatch(Pen(_CLOSED, 0.55), 2.8, 45))
UNKNOWN = Style("#f2cc55", hatch=Hatch(Pen("#4d3800", 1.2, (0, 3.2)), 3.2, 0))
RATE_EDGE = Style(pen=Pen(SOFT, 0.4, (1.5, 1.5)))
CLOSED_EDGE = Style(pen=Pen(_CLOSED, 0.45))
BOUNDARY = Style(pen=Pen(INK, 0.8))
ELSEWHERE = Style("#8d979d")
OFF_THE_FIELD = Style("#c9ced2")
HAIRLINE = Style(pen=Pen(INK, 0.4))
SOLID = Style(INK)
BLANK = Style(PAPER, Pen(INK, 0.5))


@dataclass(frozen=True)
class Symbol:
    name: str
    style: Style
    marker: BaseGeometry
    """Drawn, about its origin, for a feature that is a point or too small to see."""
    sample: BaseGeometry | None = None
    """For the legend, if not the marker."""

    def at(self, place: Place, title: str = "") -> Shape:
        style = Style(self.style.fill or PAPER, self.style.pen and Pen(self.style.pen.colour, 0.7))
        return Shape(affinity.translate(self.marker, *place), style, title)


SWATCH = shapely.box(-8, -4, 8, 4)
_WIGGLE = shapely.LineString([(-8, 2), (-3, -2), (3, 2), (8, -2)])
_DOT = shapely.Point(0, 0).buffer(2.4, 4)
_DIAMOND = shapely.Point(0, 0).buffer(2.8, 1)
_TRIANGLE = shapely.Polygon([(-3.6, -2.4), (3.6, -2.4), (0, 3.8)])

COMMUNITY_WELL = Symbol("Community well", Style(INK, Pen(PAPER, 0.7)), shapely.box(-3.2, -3.2, 3.2, 3.2))
SYMBOLS = {
    Layer.WELL_COMPENSATION_AREAS: Symbol(
        "Well Compensation Area", Style(pen=Pen("#7a4a00", 1.2, (7, 2, 2, 2))), _DIAMOND, SWATCH
    ),
    Layer.CONDUIT_DRAINAGE: Symbol("Drains to a conduit", Style(pen=Pen("#8a2b6b", 1.2, (8, 4))), _DIAMOND, SWATCH),
    Layer.WETLANDS: Symbol(
        "Wetland", Style(PAPER, Pen(_MARSH, 0.6), Hatch(Pen(_MARSH, 0.4), 2.5, 90)), _DIAMOND, SWATCH
    ),
    Layer.LAKES: Symbol("Lake or pond", Style("#3b78b5", Pen(_WATER, 0.7)), _DIAMOND, SWATCH),
    Layer.DEPRESSIONS: Symbol("Closed depression", Style(pen=Pen("#50307a", 1, (3, 2))), _DOT, _DOT.buffer(2)),
    Layer.CHANNELS: Symbol("Flow channel", Style(pen=Pen(INK, 1.1, (0, 2))), _DIAMOND, _WIGGLE),
    Layer.WATER_CONDUITS: Symbol("Ditch or tile inlet", Style(pen=Pen(_WATER, 1, (5, 2, 0, 2))), _DIAMOND, _WIGGLE),
    Layer.STREAMS: Symbol("Navigable stream", Style(pen=Pen(_WATER, 1.5)), _DIAMOND, _WIGGLE),
    Layer.CONDUITS: Symbol("Sinkhole or other conduit", Style(PAPER, Pen(INK, 0.9)), _TRIANGLE),
    Layer.WELLS: Symbol("Well", Style(INK, Pen(PAPER, 0.7)), _DOT),
}
"""From the bottom up."""

TAG = 4.0
"""The radius of the disc that bears a rule's letter."""


def tag(place: Place, letter: str) -> list[Mark]:
    size = min(5.5, 5.5 * 1.6 * TAG / width_of(letter, 5.5, bold=True))
    return [
        Shape(shapely.Point(place).buffer(TAG, 4), Style(PAPER, Pen(_CLOSED, 0.5))),
        Text(place[0], place[1] + 0.36 * size, letter, size, bold=True, colour=_CLOSED, anchor="middle"),
    ]
