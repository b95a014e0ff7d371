"""A drawing, painted on a page of a PDF."""

import io
import math
from functools import cache
from weakref import WeakKeyDictionary

from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from spreadable.reports.drawing import HALO, Drawing, Hatch, Pen, Photograph, Shape, Text, font, printable

_SPELLED: WeakKeyDictionary[Canvas, dict[tuple[str, float, bool], str]] = WeakKeyDictionary()
"""For each canvas, a cache of the PDF code for each text. A book repeats most of them on every page."""


class Painting(Flowable):
    """A drawing. It shrinks, scale bar and all, to the room left on its page."""

    def __init__(self, drawing: Drawing) -> None:
        super().__init__()
        self._drawing, self._scale = drawing, 1.0
        self.hAlign = "CENTER"

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self._scale = min(1, width / self._drawing.width, height / self._drawing.height)
        self.width, self.height = self._drawing.width * self._scale, self._drawing.height * self._scale
        return self.width, self.height

    def draw(self) -> None:
        canvas = self.canv
        canvas.translate(0, self.height)
        canvas.scale(self._scale, -self._scale)
        canvas.setLineCap(1)  # Round.
        canvas.setLineJoin(1)
        for mark in self._drawing.marks:
            match mark:
                case Shape():
                    _shape(canvas, mark)
                case Text():
                    _text(canvas, mark)
                case Photograph():
                    _photograph(canvas, mark)


@cache
def _rgb(colour: str) -> str:
    return " ".join(f"{each:.3f}" for each in HexColor(colour).rgb())


@cache
def _stroke(pen: Pen) -> str:
    return f"{_rgb(pen.colour)} RG {pen.width} w [{' '.join(str(dash or 0.01) for dash in pen.dashes)}] 0 d"


def _shape(canvas: Canvas, shape: Shape) -> None:
    """Draw a shape with raw PDF operators (ISO 32000, 8.5), which is ten times quicker than ReportLab's calls."""
    if not (paths := list(shape.paths())):
        return
    style, is_area = shape.style, all(closed for _, closed in paths)
    path = " ".join(
        " l ".join(f"{x} {y}" for x, y in points).replace(" l ", " m ", 1) + " l" + " h" * closed
        for points, closed in paths
    )
    canvas.saveState()
    if is_area and style.fill:
        if style.opacity < 1:
            canvas.setFillAlpha(style.opacity)
        canvas.addLiteral(f"{_rgb(style.fill)} rg {path} f*")
    if style.pen:
        canvas.addLiteral(f"{_stroke(style.pen)} {path} S")
    if is_area and style.hatch:
        canvas.addLiteral(f"{path} W* n {_hatching(style.hatch, shape.geometry.bounds)}")
    canvas.restoreState()


def _hatching(hatch: Hatch, bounds: tuple[float, float, float, float]) -> str:
    """Return lines that cover `bounds`, on one lattice for the whole page so that they run on from shape to shape."""
    left, top, right, bottom = bounds
    cos, sin, step = math.cos(math.radians(hatch.degrees)), math.sin(math.radians(hatch.degrees)), hatch.spacing
    corners = [(x, y) for x in (left, right) for y in (top, bottom)]
    along = [math.floor((x * cos - y * sin) / step) for x, y in corners]
    across = [math.floor((x * sin + y * cos) / step) for x, y in corners]
    start, end = f"{min(along) * step:.2f}", f"{(max(along) + 2) * step:.2f}"
    heights = (f"{line * step:.2f}" for line in range(min(across), max(across) + 2))
    lines = " ".join(f"{start} {y} m {end} {y} l" for y in heights)
    return f"{cos:.6f} {-sin:.6f} {sin:.6f} {cos:.6f} 0 0 cm {_stroke(hatch.pen)} {lines} S"


def _text(canvas: Canvas, text: Text) -> None:
    spelled, key = _SPELLED.setdefault(canvas, {}), (text.words, text.size, text.bold)
    if key not in spelled:
        line = canvas.beginText()
        line.setFont(font(bold=text.bold), text.size)
        line.textLine(printable(text.words))
        spelled[key] = line.getCode()
    start = text.before_anchor
    place = (
        f"0 -1 -1 0 {text.x:.2f} {text.y + start:.2f}" if text.upward else f"1 0 0 -1 {text.x - start:.2f} {text.y:.2f}"
    )
    halo = f"{_stroke(HALO)} 1 Tr {spelled[key]} 0 Tr" if text.halo else ""
    canvas.addLiteral(f"q {place} cm {halo} {_rgb(text.colour)} rg {spelled[key]} Q")


def _photograph(canvas: Canvas, photo: Photograph) -> None:
    left, top, right, bottom = photo.box
    canvas.saveState()
    canvas.transform(1, 0, 0, -1, left, bottom)
    canvas.drawImage(ImageReader(io.BytesIO(photo.jpeg)), 0, 0, right - left, bottom - top)
    canvas.restoreState()
