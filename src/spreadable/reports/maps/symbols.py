"""How each thing on a map looks. No two differ by colour alone, so that a grey printer loses nothing."""

import shapely
from msgspec import Struct
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from spreadable.facts import surroundings
from spreadable.judging.outcomes import Verdict
from spreadable.land.site import Layer
from spreadable.reports.drawing import INK, PAPER, Hatch, Pen, Place, Shape, Style

_WATER, _MARSH, _ROCK, _SURVEY = "#14508c", "#1b6648", "#6b4a1f", "#6d4c8f"
RED = "#8c1d0f"

SPREADABLE = Style("#eaf5fb")
LOWER_RATE = Style("#a9d0e8")
PROHIBITED = Style("#eda18c", hatch=Hatch(Pen(RED, 0.55), 2.8, 45))
UNKNOWN = Style("#f7dc84", hatch=Hatch(Pen("#4d3800", 1.1, (0, 3.6)), 3.6, 0))
RATE_EDGE = Style(pen=Pen(INK, 0.5, (1.5, 1.5)))
CLOSED_EDGE = Style(pen=Pen(RED, 0.6))
BOUNDARY = Style(pen=Pen(INK, 0.8))
THE_FIELD = Style(pen=Pen(INK, 1.5))
OFF_THE_FIELD = Style("#c9ced2")
UNJUDGED = Style("#e0dfda")
NEIGHBOUR = Style(pen=Pen("#7d868c", 0.5))
HAIRLINE = Style(pen=Pen(INK, 0.4))
SOLID = Style(INK)
BLANK = Style(PAPER, Pen(INK, 0.5))
ROAD_EDGE = Style(pen=Pen("#4a4a4a", 4.2))

GROUND = {Verdict.ALLOWED: SPREADABLE, Verdict.CANNOT_TELL: UNKNOWN, Verdict.PROHIBITED: PROHIBITED}
"""The fill for each verdict, in drawing order."""
TINTS = {Verdict.ALLOWED: "#eaf5fb", Verdict.CANNOT_TELL: "#fdf0c8", Verdict.PROHIBITED: "#f9ddd6"}
"""Paler fills, for boxes that hold words."""
MEANINGS = {
    SPREADABLE: ("Spreadable", "The job may be done here, at up to the rate that is written on it."),
    LOWER_RATE: ("Lower rate", "It is spreadable, but takes less than the rest of the field."),
    UNKNOWN: ("Cannot tell", "A fact is missing, and the page names it. Keep off until it is known."),
    PROHIBITED: ("Prohibited", "A rule closes it to the job. The page says why, and cites the rule."),
}


class Symbol(Struct, frozen=True, eq=False):
    name: str
    style: Style
    marker: BaseGeometry
    """A shape centred on the origin, drawn for a feature that is a point or too small to see."""
    sample: BaseGeometry | None = None
    """For the legend, if not the marker."""
    noun: str = ""
    """A word added after a feature's name, or used alone if it has none."""

    @property
    def samples(self) -> list[Shape]:
        """The shapes that a legend shows, centred on the origin."""
        if not self.sample:
            return [self.at((0, 0))]
        return [Shape(self.sample, each) for each in (*[ROAD_EDGE] * (self is ROAD), self.style)]

    @property
    def ink(self) -> str:
        """The colour of its label."""
        return self.style.pen.colour if self.style.pen and self.style.pen.colour != PAPER else INK

    def called(self, name: str) -> str:
        """Return the label for a feature called `name`, which may be empty."""
        return name if self.noun in name.casefold() else f"{name} {self.noun}" if name else self.noun.capitalize()

    def at(self, place: Place, title: str = "") -> Shape:
        style = Style(self.style.fill or PAPER, self.style.pen and Pen(self.style.pen.colour, 0.7))
        return Shape(affinity.translate(self.marker, *place), style, title)


SWATCH = shapely.box(-8, -4, 8, 4)
_LINE = shapely.LineString([(-7, 0), (7, 0)])
_WIGGLE = shapely.LineString([(-8, 2), (-3, -2), (3, 2), (8, -2)])
_DOT = shapely.Point(0, 0).buffer(2.8, 4)
_DIAMOND = shapely.Point(0, 0).buffer(2.8, 1)
_TRIANGLE = shapely.Polygon([(-3.6, -2.4), (3.6, -2.4), (0, 3.8)])
_STAR = shapely.Polygon(
    [affinity.rotate(shapely.Point(0, -2.4 if turn % 2 else -5.5), 36 * turn, (0, 0)) for turn in range(10)]
)

COMMUNITY_WELL = Symbol("Community well", Style(INK, Pen(PAPER, 0.7)), shapely.box(-3.2, -3.2, 3.2, 3.2), noun="well")
SYMBOLS = {
    Layer.WELL_COMPENSATION_AREAS: Symbol(
        "Well Compensation Area", Style(pen=Pen("#7a4a00", 1.2, (7, 2, 2, 2))), _DIAMOND, SWATCH
    ),
    Layer.CONDUIT_DRAINAGE: Symbol("Drains to a conduit", Style(pen=Pen("#8a2b6b", 1.2, (8, 4))), _DIAMOND, SWATCH),
    Layer.WETLANDS: Symbol(
        "Wetland", Style(PAPER, Pen(_MARSH, 0.6), Hatch(Pen(_MARSH, 0.4), 2.5, 90)), _DIAMOND, SWATCH
    ),
    Layer.LAKES: Symbol("Lake or pond", Style("#3b78b5", Pen(_WATER, 0.7)), _DIAMOND, SWATCH),
    Layer.DEPRESSIONS: Symbol("Closed depression", Style(pen=Pen("#50307a", 1, (3, 2))), _DOT, _DOT.buffer(1.6)),
    Layer.CHANNELS: Symbol("Flow channel", Style(pen=Pen(INK, 1.6, (0, 2.6))), _DIAMOND, _WIGGLE),
    Layer.WATER_CONDUITS: Symbol("Ditch or tile inlet", Style(pen=Pen(_WATER, 1.2, (5, 2, 0, 2))), _DIAMOND, _WIGGLE),
    Layer.STREAMS: Symbol("Navigable stream", Style(pen=Pen(_WATER, 1.8)), _DIAMOND, _WIGGLE),
    Layer.CONDUITS: Symbol("Sinkhole or other conduit", Style(PAPER, Pen(INK, 0.9)), _TRIANGLE),
    Layer.WELLS: Symbol("Well", Style(INK, Pen(PAPER, 0.7)), _DOT, noun="well"),
}
"""The symbols of the features that the rules refer to, in drawing order."""

SECTION = Symbol("Section line", Style(pen=Pen(_SURVEY, 0.7, (5, 3))), _DIAMOND, _LINE)
ROAD = Symbol("Road", Style(pen=Pen("#fff6dc", 2.8)), _DIAMOND, _LINE)
ENTRANCE = Symbol("Field entrance", Style("#ffd21f", Pen(INK, 0.7)), _STAR, noun="entrance")
WAYS = {Layer.SECTIONS: SECTION, Layer.ROADS: ROAD, Layer.ENTRANCES: ENTRANCE}
"""The layers that only help a reader to find a field."""

RING = Symbol("Setback", Style(pen=Pen(RED, 0.8, (4, 2.5))), _DIAMOND, _LINE)
DEPTH = Symbol("Depth to rock", Style(pen=Pen(_ROCK, 0.5)), _DIAMOND, _WIGGLE)
LINE_MEANINGS = {
    RING: "It marks a distance from a well, a conduit or water. Some setbacks bind only some jobs, or only upslope.",
    DEPTH: "The depth of soil over the bedrock changes here.",
}
SETBACKS = {
    surroundings.community_well_ft: "community well",
    surroundings.private_well_ft: "well",
    surroundings.conduit_ft: "conduit",
    surroundings.channel_ft: "channel",
    surroundings.depression_ft: "depression",
    surroundings.stream_ft: "stream",
    surroundings.lake_ft: "lake",
    surroundings.water_conduit_ft: "ditch",
    surroundings.wetland_ft: "wetland",
}
"""What a ring's label calls the feature that each distance is measured to."""
