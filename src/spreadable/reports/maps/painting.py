"""A drawing on a page of a PDF."""

import math
from typing import Final

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from spreadable.reports.maps.drawing import HALO, PAPER, Drawing, Hatch, Pen, Shape, Text, font, printable, width_of

_ROUND: Final = 1
_EVEN_ODD: Final = 0
_BEFORE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}


class Painting(Flowable):
    """It shrinks, scale bar and all, to the room left on its page."""

    def __init__(self, drawing: Drawing) -> None:
        super().__init__()
        self._drawing, self._scale = drawing, 1.0
        self.hAlign = "CENTER"

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self._scale = min(1, width / self._drawing.width, height / self._drawing.height)
        self.width, self.height = self._drawing.width * self._scale, self._drawing.height * self._scale
        return self.width, self.height

    def paint(self, canvas: Canvas, left: float, bottom: float) -> None:
        """At its full size, outside any flow of text."""
        self.wrap(math.inf, math.inf)
        self.drawOn(canvas, left, bottom)

    def draw(self) -> None:
        canvas = self.canv
        canvas.translate(0, self.height)
        canvas.scale(self._scale, -self._scale)
        canvas.setLineCap(_ROUND)
        canvas.setLineJoin(_ROUND)
        for mark in self._drawing.marks:
            canvas.saveState()
            if isinstance(mark, Text):
                _text(canvas, mark)
            else:
                _shape(canvas, mark)
            canvas.restoreState()


def _take_up(canvas: Canvas, pen: Pen) -> None:
    canvas.setStrokeColor(pen.colour)
    canvas.setLineWidth(pen.width)
    canvas.setDash([dash or 0.01 for dash in pen.dashes])


def _shape(canvas: Canvas, shape: Shape) -> None:
    style, path, paths = shape.style, canvas.beginPath(), list(shape.paths())
    if not paths:
        return
    for (first, *rest), closed in paths:
        path.moveTo(*first)
        for point in rest:
            path.lineTo(*point)
        if closed:
            path.close()
    area = all(closed for _, closed in paths)
    if style.pen:
        _take_up(canvas, style.pen)
    canvas.setFillColor(style.fill or PAPER)
    canvas.drawPath(path, stroke=bool(style.pen), fill=area and bool(style.fill), fillMode=_EVEN_ODD)
    if area and style.hatch:
        canvas.clipPath(path, stroke=0, fillMode=_EVEN_ODD)
        _hatch(canvas, style.hatch, shape.geometry.bounds)


def _hatch(canvas: Canvas, hatch: Hatch, bounds: tuple[float, float, float, float]) -> None:
    """On one lattice for the whole page, so that the lines run on from one shape into the next."""
    left, top, right, bottom = bounds
    cos, sin, step = math.cos(math.radians(hatch.degrees)), math.sin(math.radians(hatch.degrees)), hatch.spacing
    corners = [(x, y) for x in (left, right) for y in (top, bottom)]
    along = [math.floor((x * cos - y * sin) / step) for x, y in corners]
    across = [math.floor((x * sin + y * cos) / step) for x, y in corners]
    start, end = min(along) * step, (max(along) + 2) * step
    canvas.rotate(-hatch.degrees)
    _take_up(canvas, hatch.pen)
    canvas.lines([(start, line * step, end, line * step) for line in range(min(across), max(across) + 2)])


def _text(canvas: Canvas, text: Text) -> None:
    canvas.translate(text.x - _BEFORE_ANCHOR[text.anchor] * width_of(text.words, text.size, bold=text.bold), text.y)
    canvas.scale(1, -1)
    canvas.setFont(font(bold=text.bold), text.size)
    if text.halo:
        canvas.saveState()
        _take_up(canvas, HALO)
        canvas.drawString(0, 0, printable(text.words), mode=1)
        canvas.restoreState()
    canvas.setFillColor(text.colour)
    canvas.drawString(0, 0, printable(text.words))
