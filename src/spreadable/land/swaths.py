"""A machine's track, made into swaths of covered ground, and then into one pass for each field and day."""

from collections.abc import Iterator

import numpy as np
import shapely
from msgspec import Struct
from numpy.typing import NDArray

from spreadable.land.grids import Edges, Grid
from spreadable.land.site import ACRE, Raster, Shapes
from spreadable.logic.columns import Floats, Ints, Mask

GPS_ERROR_FT = 10
"""The GPS error assumed unless the user states another."""

_STEP = 3.0
"""In metres. Nearer points are merged, since the GPS's own jitter would set the heading."""
_GAP = 3
"""A step this many times the usual is a gap in the log, with the machine shut off."""
_SHARP, _REVERSED = 0.5, -0.7
"""The cosines below which a change of heading counts as a sharp turn, and as turning back."""
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


class Swaths(Struct, frozen=True):
    corners: NDArray[np.float64]
    """Four corners for each swath, counter-clockwise. Swaths of one run share their edges, and so never overlap."""
    rates: Floats
    point: Ints
    """The index of the track point at which each swath begins."""


def swaths(points: Floats, rates: Floats, widths: Floats, joined: Mask) -> Swaths:
    """Return the strips behind a track. `joined` says whether the next point follows each, on the same day and boom.

    Manure lies between two points only if both have a rate. A point that is alone gets a square.
    """
    steps = np.hypot(*np.diff(points, axis=0).T)
    on = joined & (rates[:-1] > 0) & (rates[1:] > 0)
    if (moving := on & (steps > 0.1)).any():
        on &= steps <= _GAP * max(float(np.median(steps[moving])), _STEP)
    starts, ends = _merged(steps, on)
    dose = np.append(0, np.cumsum(steps * _between(rates)))
    path = np.append(0, np.cumsum(steps))
    moved = (points[ends] != points[starts]).any(axis=1)
    starts, ends = starts[moved], ends[moved]

    corners, kept = _strips(points[starts], points[ends], widths[starts], widths[ends], ends[:-1] == starts[1:])
    strip_rates = (dose[ends] - dose[starts]) / (path[ends] - path[starts])
    alone = np.flatnonzero((rates > 0) & ~np.append(on, False) & ~np.append(False, on))
    squares = points[alone, None] + _SQUARE * widths[alone, None, None]
    return Swaths(
        np.concatenate([corners[kept], squares]),
        np.concatenate([strip_rates[kept], rates[alone]]),
        np.concatenate([starts[kept], alone]),
    )


def _between(rates: Floats) -> Floats:
    """Return the rate between each two points: their mean, or the lower where the rate really changed."""
    low, high = np.minimum(rates[:-1], rates[1:]), np.maximum(rates[:-1], rates[1:])
    return np.where(high > 1.2 * low, low, (low + high) / 2)


def _merged(steps: Floats, on: Mask) -> tuple[Ints, Ints]:
    """Return the first and last point of each stretch, of a step's length or more, over which the machine was on."""
    reached = np.append(0, np.cumsum(steps)) // _STEP
    before, after = np.append(False, on), np.append(on, False)
    is_corner = (before != after) | (before & (np.diff(reached, prepend=0) > 0))
    return np.flatnonzero(is_corner & after), np.flatnonzero(is_corner & before)


def _strips(a: Floats, b: Floats, width_a: Floats, width_b: Floats, meets_next: Mask) -> tuple[Floats, Mask]:
    """Return each strip's corners, and which to keep: a hop from the end of one row to the next is no strip."""
    lengths = np.hypot(*(b - a).T)
    ahead = (b - a) / lengths[:, None]
    kept = np.ones(len(a), np.bool_)
    turns_back = meets_next[:-1] & meets_next[1:] & ((ahead[:-2] * ahead[2:]).sum(axis=1) < _REVERSED)
    kept[1:-1] = ~(turns_back & (lengths[1:-1] <= 3 * width_a[1:-1]))

    smooth = meets_next & kept[:-1] & kept[1:] & ((ahead[:-1] * ahead[1:]).sum(axis=1) > _SHARP)
    at_a, at_b, both = ahead.copy(), ahead.copy(), (ahead[:-1] + ahead[1:])[smooth]
    at_a[1:][smooth] = at_b[:-1][smooth] = both / np.hypot(*both.T)[:, None]
    left_a, left_b = (
        each[:, ::-1] * (-1, 1) * width[:, None] / 2 for each, width in ((at_a, width_a), (at_b, width_b))
    )
    return np.stack([a - left_a, b - left_b, b + left_b, a + left_a], axis=1), kept


NO_FIELD = -1
_BESIDE = 100
"""In metres. Manure this near a field is taken to have been meant for it."""
_WORKED = 100
"""A field with fewer strips than this may only have been strayed into."""
_TILE = 2_000
_FINE = 100
"""Rates are added up in whole hundredths."""


class Strips(Struct, frozen=True):
    """The polygons that a machine covered, each with its rate and time."""

    edges: Edges
    centres: Floats
    rates: Floats
    times: Floats
    """In local days since 1970."""


class TrackedPass(Struct, frozen=True):
    field: int
    start: float
    coverage: Raster
    """The rate that each square metre got, overlaps added."""

    @property
    def acres(self) -> float:
        return int(np.count_nonzero(self.coverage.values)) / ACRE

    @property
    def mean_rate(self) -> float:
        return float(self.coverage.values.sum(dtype=float)) / ACRE / self.acres


def fields_under(centres: Floats, fields: Shapes) -> Ints:
    """Return the index of the field that holds each of `centres`, else of the nearest beside it, else `NO_FIELD`.

    Among the fields beside it, one that the machine worked is preferred.
    """
    found = np.full(len(centres), NO_FIELD)
    if len(fields):
        places = np.asarray(shapely.points(centres))
        field, place = shapely.STRtree(places).query(fields, "intersects")
        found[place] = field
        for among in (np.flatnonzero(np.bincount(field) >= _WORKED), np.arange(len(fields))):
            rest = np.flatnonzero(found == NO_FIELD)
            place, nearest = shapely.STRtree(fields[among]).query_nearest(places[rest], _BESIDE, all_matches=False)
            found[rest[place]] = among[nearest]
    return found


def passes(strips: Strips, fields: Ints) -> Iterator[TrackedPass]:
    """Yield a pass for each field and day. Ground that is beside no field makes a pass for each tile of it."""
    tiles = np.where(fields == NO_FIELD, strips.centres[:, 0] // _TILE * 1_000 + strips.centres[:, 1] // _TILE, 0)
    keys = np.stack([tiles, fields, np.floor(strips.times)])  # `np.unique` would take half a second to group these.
    order, group = np.lexsort(keys), np.zeros(len(fields), np.int64)
    group[order[1:]] = np.cumsum(np.diff(keys[:, order]).any(axis=0))
    of_edge, values = group[strips.edges.owner], np.rint(strips.rates * _FINE)
    for rows in np.split(np.argsort(of_edge, kind="stable"), np.cumsum(np.bincount(of_edge))[:-1]):
        if len(rows):
            edges = strips.edges.take(rows)
            grid = Grid.around(edges.a)
            cells = (np.maximum(grid.painted(edges, values), 0) / _FINE).astype(np.float32)
            if cells.any():
                start = strips.times[edges.owner].min()
                yield TrackedPass(fields.item(edges.owner[0]), start, Raster(cells, grid.west, grid.north, 1))
