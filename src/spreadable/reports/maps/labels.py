"""Words on a map or a page: where each can go without covering another, and how it is made to fit."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
import shapely
from msgspec.structs import replace
from reportlab.lib.utils import simpleSplit
from shapely.geometry.base import BaseGeometry

from spreadable.land.site import Shapes
from spreadable.logic.columns import Floats, Mask
from spreadable.reports.document import Box
from spreadable.reports.drawing import PAPER, Mark, Photograph, Place, Shape, Style, Text, font, printable, width_of

Places = Floats
"""Candidate positions for a label, as rows of (x, y), best first."""

LEADING = 1.22
"""The line spacing, as a multiple of the font size."""
_STEP = 4
_TURNS = np.array([3, 9, 0, 6, 2, 4, 8, 10, 1, 5, 7, 11]) * math.tau / 12
_OUTWARD = np.concatenate(
    [[(0, 0)], *(radius * np.c_[np.cos(_TURNS), np.sin(_TURNS)] for radius in range(_STEP, 600, _STEP))]
)
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_AT_ONCE = 100
_ELBOW_ROOM = 24
_SQUEEZE = 1.12
"""Words up to so many times too long for a line are made smaller, and not wrapped."""
_PLATE = Style(PAPER, opacity=0.9)


class WrittenSpace:
    """The parts of a map's frame that are already written on."""

    def __init__(self, frame: Box) -> None:
        self._low, self._high = np.add(frame[:2], 2), np.subtract(frame[2:], 2)
        self._taken: Floats = np.empty((0, 4))

    def reserve(self, box: Box) -> None:
        self._taken = np.vstack([self._taken, box])

    def take(self, places: Places, width: float, height: float) -> Place | None:
        """Reserve and return the first of the places on which a label of this size can be centred."""
        half = np.array([width, height]) / 2
        places = places[((places - half >= self._low) & (places + half <= self._high)).all(axis=1)]
        for start in range(0, len(places), _AT_ONCE):
            tried = places[start : start + _AT_ONCE, None]
            covers = ((tried - half < self._taken[:, 2:]) & (tried + half > self._taken[:, :2])).all(axis=2)
            if len(free := np.flatnonzero(~covers.any(axis=1))):
                x, y = places[start + free[0]].tolist()
                self.reserve((x - width / 2, y - height / 2, x + width / 2, y + height / 2))
                return x, y
        return None

    def write(self, label: Text, places: Places) -> list[Text]:
        """Return `label` centred on the first free place, with a halo; or nothing if none is free."""
        if not (place := self.take(places, *extent(label))):
            return []
        (x, y), drop = place, 0.35 * label.size
        x, y = (x + drop, y) if label.upward else (x, y + drop)
        return [replace(label, x=x, y=y, anchor="middle", halo=True)]

    def write_in(self, label: Text, area: BaseGeometry, *, wholly: bool = False) -> list[Text]:
        """Return `label` placed near the middle of `area`, or [] if none fits. Unless `wholly`, it may overhang."""
        size, (left, top, right, bottom) = extent(label), area.bounds
        if wholly and (size[0] > right - left or size[1] > bottom - top):
            return []
        near = around(visual_centre(area), _ELBOW_ROOM)
        if written := self.write(label, near[fits(area, near, *size)]):
            return written
        places = inside(area)
        fitting = places[fits(area, places, *size)]
        return self.write(label, fitting if wholly else np.concatenate([fitting, places]))

    def write_along(self, label: Text, lines: BaseGeometry, near: Place) -> list[Text]:
        """Return `label` placed along `lines`, clear of other labels and close to `near`; or [] if there is no room."""
        if lines.length < _STEP:
            return []
        steps = np.arange(0, lines.length - 1, max(2 * _STEP, lines.length / 80))
        places, ahead = (shapely.get_coordinates(shapely.line_interpolate_point([lines], steps + by)) for by in (0, 1))
        gaps = np.maximum(self._taken[:, :2] - places[:, None], places[:, None] - self._taken[:, 2:]).max(axis=2)
        clearance = gaps.min(axis=1, initial=_ELBOW_ROOM)
        order = np.lexsort((np.hypot(*(places - near).T), -clearance))
        across, down = np.abs(ahead - places)[order].T
        is_steep = down > 2 * across
        for upward in (bool(is_steep[0]), not is_steep[0]):
            if written := self.write(replace(label, upward=upward), places[order][is_steep == upward]):
                return written
        return []


def extent(label: Text) -> tuple[float, float]:
    """Return the width and the height that a label needs, with its halo."""
    length, height = width_of(label.words, label.size, bold=label.bold) + 3, label.size + 2
    return (height, length) if label.upward else (length, height)


def footprint(text: Text) -> shapely.Polygon:
    """Return the rectangle that some words cover."""
    start, length = -text.before_anchor, width_of(text.words, text.size, bold=text.bold)
    above, below = 0.76 * text.size, 0.21 * text.size
    if text.upward:
        return shapely.box(text.x - above, text.y - start - length, text.x + below, text.y - start)
    return shapely.box(text.x + start, text.y - above, text.x + start + length, text.y + below)


def on_plates(labels: Iterable[Mark], under: Iterable[Mark]) -> list[Mark]:
    """Return `labels`, each on a white plate if it lies over hatching or a photo, where a halo is not enough."""
    busy = shapely.STRtree(
        [
            each.geometry if isinstance(each, Shape) else shapely.box(*each.box)
            for each in under
            if isinstance(each, Photograph) or (isinstance(each, Shape) and each.style.hatch)
        ]
    )
    plates, marks = list[Mark](), list[Mark]()
    for label in labels:
        if isinstance(label, Text) and len(busy.query(box := footprint(label), "intersects")):
            plates.append(Shape(box.buffer(1.2, quad_segs=2), _PLATE))
            marks.append(replace(label, halo=False))
        else:
            marks.append(label)
    return plates + marks


def visual_centre(shape: BaseGeometry) -> Place:
    """Return an area's centroid if that lies well inside, or else the point farthest from any edge."""
    centre = shape.centroid
    is_deep = shape.contains(centre) and shape.boundary.distance(centre) * shape.length > 0.95 * shape.area
    x, y = shapely.get_coordinates(centre if is_deep else shapely.maximum_inscribed_circle([shape], 1))[0].tolist()
    return x, y


def around(centre: Place, reach: float) -> Places:
    """Return positions in widening rings around `centre`, out to `reach`."""
    places: Places = _OUTWARD[: 1 + len(_TURNS) * int(reach // _STEP)] + centre
    return places


def inside(area: BaseGeometry) -> Places:
    """Return places in an area, the most central first."""
    left, top, right, bottom = area.bounds
    places = around(visual_centre(area), max(right - left, bottom - top) * 0.7)
    shapely.prepare(area)
    return places[shapely.contains_xy(area, places)]


def fits(area: BaseGeometry, places: Places, width: float, height: float) -> Mask:
    """Return which of `places` keep all four corners of a label of this size inside `area`."""
    x, y = (places[:, None] + _CORNERS * (width, height)).T
    return np.asarray(shapely.contains_xy(area, x, y).all(axis=0))


def boxes(places: Places, width: float, height: float) -> Shapes:
    """Return a label's outline at each place."""
    return np.asarray(shapely.polygons(places[:, None] + _CORNERS * (width, height)))


def fitted(text: Text, room: float) -> Text:
    """Return `text`, smaller if it would be longer than `room`."""
    length = width_of(text.words, text.size, bold=text.bold)
    return text if length <= room else replace(text, size=text.size * room / length)


def wrapped(text: Text, room: float, most: int = 99) -> Iterator[Text]:
    """Yield `text` in lines no longer than `room`, from its own place down. It shrinks to fit in the `most` lines."""
    size, lines = _lines(text.words, text.size, text.bold, room, most)
    for place, line in enumerate(lines):
        yield fitted(replace(text, y=text.y + place * size * LEADING, words=line, size=size), room)


@lru_cache(maxsize=1_000)
def _lines(words: str, size: float, bold: bool, room: float, most: int) -> tuple[float, list[str]]:
    if width_of(words, size, bold=bold) <= _SQUEEZE * room:
        return size, [words]
    while len(lines := simpleSplit(printable(words), font(bold=bold), size, room)) > most:
        size *= 0.92
    return size, lines
