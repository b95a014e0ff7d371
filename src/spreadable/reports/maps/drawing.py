"""A picture, described once for paper and screen. Lengths are in points, from the top left corner."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import shapely
from reportlab.pdfbase.pdfmetrics import stringWidth
from shapely.geometry.base import BaseGeometry

from spreadable.phrases import plain

FINEST = 0.05
"""Detail smaller than this is not drawn."""
INK, SOFT, PAPER = "#1d2b33", "#56656e", "#ffffff"

Place = tuple[float, float]


@dataclass(frozen=True)
class Pen:
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    """Ends are round, so a dash of no length is a dot."""


HALO = Pen(PAPER, 2.8)


@dataclass(frozen=True)
class Hatch:
    """Parallel lines. Their dashes repeat within `spacing`."""

    pen: Pen
    spacing: float
    degrees: float


@dataclass(frozen=True)
class Style:
    fill: str | None = None
    pen: Pen | None = None
    hatch: Hatch | None = None


@dataclass(frozen=True)
class Shape:
    geometry: BaseGeometry
    style: Style
    title: str = ""
    """Shown when it is pointed at."""

    def paths(self) -> Iterator[tuple[list[list[float]], bool]]:
        """The points of each ring or line, and whether it closes."""
        for part in shapely.get_parts(shapely.get_parts(self.geometry)):
            closed = isinstance(part, shapely.Polygon)
            for line in shapely.get_rings(part) if closed else [part]:
                if len(points := shapely.get_coordinates(line)) > 1:
                    yield points[: -1 if closed else None].round(2).tolist(), closed


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    """Of the baseline."""
    words: str
    size: float = 7
    bold: bool = False
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "start"
    halo: bool = False


Mark = Shape | Text


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    marks: Sequence[Mark]
    """From the bottom up."""


def font(*, bold: bool) -> str:
    return "Helvetica-Bold" if bold else "Helvetica"


def width_of(words: str, size: float, *, bold: bool = False) -> float:
    return stringWidth(printable(words), font(bold=bold), size)


def printable(words: str) -> str:
    """In the letters that every PDF reader has. Another loses its accent, or is given by its Unicode number."""
    return "".join(map(_printable, unicodedata.normalize("NFC", plain(words))))


@cache
def _printable(letter: str) -> str:
    for spelling in (letter, unicodedata.normalize("NFKD", letter)):
        if known := spelling.encode("cp1252", "ignore"):
            return known.decode("cp1252")
    return f"[{ord(letter):04X}]"
