"""The strips of ground behind a machine, from the points of its track."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spreadable.logic.columns import Floats, Ints, Mask

_STEP = 3.0
"""In metres. Nearer points are merged, since the GPS's own jitter would set the heading."""
_GAP = 3
"""A step this many times the usual is a gap in the log, with the machine shut off."""
_SHARP, _REVERSED = 0.5, -0.7
"""Cosines of turns."""
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


@dataclass(frozen=True)
class Swaths:
    corners: NDArray[np.float64]
    """Four for each, counter-clockwise. Those of one run share their edges, and so never overlap."""
    rates: Floats
    point: Ints
    """The point at which each begins."""


def swaths(points: Floats, rates: Floats, widths: Floats, joined: Mask) -> Swaths:
    """`joined` says of each point but the last whether the next follows it, on the same day and the same boom.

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
    """Across a real change of rate, the lower: it is not known where the change came."""
    low, high = np.minimum(rates[:-1], rates[1:]), np.maximum(rates[:-1], rates[1:])
    return np.where(high > 1.2 * low, low, (low + high) / 2)


def _merged(steps: Floats, on: Mask) -> tuple[Ints, Ints]:
    """The first and last point of each stretch, of a step's length or more, over which the machine was on."""
    reached = np.append(0, np.cumsum(steps)) // _STEP
    before, after = np.append(False, on), np.append(on, False)
    is_corner = (before != after) | (before & (np.diff(reached, prepend=0) > 0))
    return np.flatnonzero(is_corner & after), np.flatnonzero(is_corner & before)


def _strips(a: Floats, b: Floats, width_a: Floats, width_b: Floats, meets_next: Mask) -> tuple[Floats, Mask]:
    """Their corners; and which to keep, since a hop from the end of one row to the start of the next is no strip."""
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
