"""A picture, described once for paper and screen, and its font. Lengths are in points, from the top left corner."""

import base64
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

import font_roboto
import shapely
from markupsafe import Markup, escape
from msgspec import Struct
from shapely.geometry.base import BaseGeometry

from spreadable.phrases import plain
from spreadable.reports.document import Box

if TYPE_CHECKING:
    from reportlab.pdfbase.ttfonts import TTFont


FINEST = 0.05
"""Detail smaller than this is not drawn."""
INK, SOFT, PAPER = "#1d2b33", "#56656e", "#ffffff"

Place = tuple[float, float]


class Pen(Struct, frozen=True):
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    """Ends are round, so a dash of no length is a dot."""


HALO = Pen(PAPER, 2.8)


class Hatch(Struct, frozen=True):
    """Parallel lines. Their dashes repeat within `spacing`."""

    pen: Pen
    spacing: float
    degrees: float


class Style(Struct, frozen=True):
    fill: str | None = None
    pen: Pen | None = None
    hatch: Hatch | None = None
    opacity: float = 1
    """The opacity of the fill."""


class Shape(Struct, frozen=True):
    geometry: BaseGeometry
    style: Style
    title: str = ""
    """Its tooltip."""

    def paths(self) -> Iterator[tuple[list[list[float]], bool]]:
        """The points of each ring or line, and whether it closes."""
        is_single = isinstance(self.geometry, shapely.Polygon | shapely.LineString)
        for part in [self.geometry] if is_single else shapely.get_parts(shapely.get_parts(self.geometry)):
            closed = isinstance(part, shapely.Polygon)
            for line in shapely.get_rings(part) if closed and shapely.get_num_interior_rings(part) else [part]:
                if len(points := shapely.get_coordinates(line)) > 1:
                    yield points[: -1 if closed else None].round(2).tolist(), closed


class Text(Struct, frozen=True):
    x: float
    y: float
    """The y coordinate of the baseline."""
    words: str
    size: float = 7
    bold: bool = False
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "start"
    halo: bool = False
    upward: bool = False
    """Whether it reads up the page."""

    @property
    def before_anchor(self) -> float:
        """How far the text extends before its anchor, in points."""
        share = {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        return share and share * width_of(self.words, self.size, bold=self.bold)


class Photograph(Struct, frozen=True):
    jpeg: bytes
    box: Box
    """Its left, top, right and bottom."""


Mark = Shape | Text | Photograph


class Drawing(Struct, frozen=True):
    width: float
    height: float
    marks: Sequence[Mark]
    """In drawing order: later ones cover earlier ones."""


_LOOKALIKES = {"→": "->"}


@cache
def _typeface(bold: bool) -> "TTFont":
    """Return Roboto, which has every Latin letter, and Greek and Cyrillic. A PDF embeds the letters that it uses."""
    from reportlab.pdfbase import pdfmetrics, ttfonts  # Slow to import, and a page with no map does without.

    name = "RobotoBold" if bold else "Roboto"
    pdfmetrics.registerFont(typeface := ttfonts.TTFont(name, font_roboto.font_files[name]))
    return typeface


def font(*, bold: bool) -> str:
    """Return the name by which ReportLab knows the font."""
    return str(_typeface(bold).fontName)


@lru_cache(maxsize=10_000)
def width_of(words: str, size: float, *, bold: bool = False) -> float:
    return float(_typeface(bold).stringWidth(printable(words), size))


def printable(words: str) -> str:
    """Return `words` in letters that the font has. Any other is given by its Unicode number."""
    words = plain(words)
    return words if words.isascii() else "".join(map(_printable, unicodedata.normalize("NFC", words)))


@cache
def _printable(letter: str) -> str:
    return (
        letter if ord(letter) in _typeface(False).face.charToGlyph else _LOOKALIKES.get(letter, f"[{ord(letter):04X}]")
    )


def svg(drawing: Drawing, name: str) -> Markup:
    """Return `drawing` as SVG, to go inside a page in which `name` is unique."""
    used = dict.fromkeys(mark.style.hatch for mark in drawing.marks if isinstance(mark, Shape))
    hatches = {hatch: f"{name}-{number}" for number, hatch in enumerate(used) if hatch}
    parts = [
        f'<svg viewBox="0 0 {drawing.width:g} {drawing.height:g}" font-family="Roboto, Helvetica, Arial, sans-serif" '
        'fill-rule="evenodd" stroke-linecap="round" stroke-linejoin="round">',
        *(_pattern(hatch, key) for hatch, key in hatches.items()),
        *(_element(mark, hatches) for mark in drawing.marks),
        "</svg>",
    ]
    return Markup("\n".join(parts))


def _element(mark: Mark, hatches: dict[Hatch, str]) -> str:
    if isinstance(mark, Photograph):
        left, top, right, bottom = mark.box
        return (
            f'<image x="{left:g}" y="{top:g}" width="{right - left:g}" height="{bottom - top:g}" '
            f'preserveAspectRatio="none" href="data:image/jpeg;base64,{base64.b64encode(mark.jpeg).decode()}"/>'
        )
    return _text(mark) if isinstance(mark, Text) else "".join(_shape(mark, hatches))


def _stroke(pen: Pen | None) -> str:
    if not pen:
        return ""
    dashes = f' stroke-dasharray="{" ".join(map(str, pen.dashes))}"' if pen.dashes else ""
    return f' stroke="{pen.colour}" stroke-width="{pen.width}"{dashes}'


def _pattern(hatch: Hatch, key: str) -> str:
    side = hatch.spacing
    return (
        f'<pattern id="{key}" width="{side}" height="{side}" patternUnits="userSpaceOnUse" '
        f'patternTransform="rotate({-hatch.degrees})">'
        f'<path d="M{-side / 2} {side / 2}h{2 * side}"{_stroke(hatch.pen)}/></pattern>'
    )


def _shape(shape: Shape, hatches: dict[Hatch, str]) -> Iterator[str]:
    style, paths = shape.style, list(shape.paths())
    outline = "".join("M" + " ".join(f"{x:g} {y:g}" for x, y in points) + "Z" * closed for points, closed in paths)
    area = all(closed for _, closed in paths)
    if shape.title:
        title = "\n".join(map(plain, shape.title.splitlines()))
        yield f"<g><title>{escape(title)}</title>"
    fill = style.fill if area and style.fill else "none"
    opacity = f' fill-opacity="{style.opacity}"' * (style.opacity < 1)
    yield f'<path d="{outline}" fill="{fill}"{opacity}{_stroke(style.pen)}/>'
    if area and style.hatch:
        yield f'<path d="{outline}" fill="url(#{hatches[style.hatch]})"/>'
    if shape.title:
        yield "</g>"


def _text(text: Text) -> str:
    """Return an SVG `<text>` with a fixed length, since a browser may lack the font that it was measured in."""
    weight = ' font-weight="bold"' * text.bold
    halo = f'{_stroke(HALO)} paint-order="stroke"' * text.halo
    length = f' textLength="{width_of(text.words, text.size, bold=text.bold):.1f}" lengthAdjust="spacingAndGlyphs"'
    turn = f' transform="rotate(-90 {text.x:.1f} {text.y:.1f})"' * text.upward
    return (
        f'<text x="{text.x:.1f}" y="{text.y:.1f}" font-size="{text.size:.3g}" fill="{text.colour}" '
        f'text-anchor="{text.anchor}"{weight}{halo}{turn}{length}>{escape(plain(text.words))}</text>'
    )
