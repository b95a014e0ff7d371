"""How much of the earlier passes lies under each later one, at its worst spot."""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct

from spreadable.judging.runs import spread_out
from spreadable.logic.columns import Floats, Index, Ints, Mask, Numbers

SLACK = 1.05
"""Passes fit in a field when their acres are within this many times its own."""
REMEMBERED = 16
"""How many of the latest partial passes are laid out for the least overlap. Older ones count only toward the most."""

_NOISE = 1e-7
_VAST = 1e9
"""More than any limit. A greater amount is added up as this much."""


class Windows(Struct, frozen=True, dict=True):
    """For each pass in a sequence, its window: the earlier passes from index `start` up to, but not, itself."""

    start: Ints

    def sum(self, values: Floats, chosen: Mask) -> Floats:
        """Return the sum of the `chosen` values in each window. Integers keep it exact, even if a cumsum wraps."""
        if not chosen.any():
            return np.zeros(len(chosen))
        steps = np.minimum(values, _VAST)
        steps *= chosen
        endless = np.isinf(values) & chosen
        steps[endless] = 0
        scale = 10.0 ** min(9, math.floor(math.log10(2**62 / (self._longest * steps.max() + 1))))
        steps *= scale
        before = _before(np.rint(steps, out=steps).astype(np.int64))
        before -= before[self.start]
        total = before / scale
        if endless.any():
            first, last = self.span(endless)
            total[last > first] = np.inf
        return total

    def span(self, chosen: Mask) -> tuple[Ints, Ints]:
        """Where each window begins and ends, among the chosen passes."""
        before = _before(chosen)
        return before[self.start], before

    def only(self, kept: Mask) -> "Windows":
        return Windows(_before(kept)[self.start[kept]])

    @cached_property
    def _longest(self) -> int:
        return int(np.max(np.arange(1, len(self.start) + 1) - self.start))


def _before(values: Ints | Mask) -> Ints:
    """The sum of the values before each one."""
    sums = np.zeros(len(values), np.int64)
    sums[1:] = values[:-1]
    return np.cumsum(sums, out=sums)


class Ground(Struct, frozen=True):
    """The ground that each pass covered."""

    acres: Numbers
    field_acres: Numbers
    partial: Mask
    """Whether it may have covered less than the field, with no part named to say where."""
    sizes: Floats | None = None
    """Where field boundaries changed, the acres of each pass's boundary. The acres above are then fractions of it."""

    def take(self, rows: Index) -> "Ground":
        sizes = None if self.sizes is None else self.sizes[rows]
        return Ground(self.acres.take(rows), self.field_acres.take(rows), self.partial[rows], sizes)


class Overlap(Struct, frozen=True):
    earlier: Numbers
    beside: Mask
    """Whether earlier passes were left out as lying side by side."""
    unplaced: Mask
    """Whether the total is uncertain because it is not known where the earlier passes lie."""


def overlap(windows: Windows, rate: Numbers, surely: Mask, possibly: Mask, ground: Ground) -> Overlap:
    """Return the range of the total earlier rate under each pass, at its worst spot.

    Passes whose acres fit in the field lie side by side. Others overlap from as little to as much as they can.
    """
    partial = ground.partial
    least, most = windows.sum(rate.low, surely & ~partial), windows.sum(rate.high, possibly & ~partial)
    surely, possibly = surely & partial, possibly & partial
    first, last = windows.span(possibly)
    shared = last > first
    if not shared.any():
        return Overlap(Numbers(least, most), shared, shared)

    spare = ground.field_acres.low * SLACK + _NOISE - np.where(partial, ground.acres.high, 0)
    if (fits := shared & (spare >= 0)).any():
        fits &= windows.sum(ground.acres.high, possibly) <= spare
    beside = fits & partial

    low = np.zeros(len(least))
    crowded = shared & ~beside & (~partial | np.isfinite(ground.field_acres.high))
    if crowded.any():
        low[crowded] = _least_under(windows, crowded, surely, rate.low, ground)
    may_miss = np.zeros_like(shared)
    if ground.sizes is not None:  # A part of a larger field may have lain wholly off this one.
        parts = possibly & (ground.acres.low * SLACK < ground.field_acres.high)
        start, end = windows.span(parts)
        may_miss = windows.sum(ground.sizes, parts) > (end - start) * ground.sizes * SLACK
        low[may_miss] = 0

    high = windows.sum(rate.high, possibly)
    high[beside] = 0
    over_a_patchwork = np.flatnonzero(fits & ~partial & (last - first > 1))
    if len(over_a_patchwork):
        bounds = np.column_stack([first[over_a_patchwork], last[over_a_patchwork]]).ravel()
        high[over_a_patchwork] = np.maximum.reduceat(np.append(rate.high[possibly], 0), bounds)[::2]
        beside[over_a_patchwork] = True

    unplaced = may_miss | np.where(fits, last - first > REMEMBERED, partial | (last - first > 1))
    unplaced &= low + _NOISE < high
    return Overlap(Numbers(least + np.minimum(low, high), most + high), beside, unplaced)


def overlap_with_jobs(
    windows: Windows, rate: Numbers, surely: Mask, possibly: Mask, ground: Ground, job: Ints
) -> Overlap:
    """Do as `overlap` does, where the passes of each `job` count once, and not toward each other. -1 is no job."""
    alone = job < 0
    found = overlap(windows, rate, surely & alone, possibly & alone, ground)
    low = _of_other_jobs(windows, job, surely & ~alone, rate.low, np.fmin)
    high = _of_other_jobs(windows, job, possibly & ~alone, rate.high, np.fmax)
    return Overlap(Numbers(found.earlier.low + low, found.earlier.high + high), found.beside, found.unplaced)


def _of_other_jobs(windows: Windows, job: Ints, counted: Mask, rate: Floats, pick: np.ufunc) -> Floats:
    """For each pass, the sum of one rate for each other job that has a counted pass in its window."""
    places = np.flatnonzero(counted)
    places = places[np.argsort(job[places], kind="stable")]
    rates = np.full(job.max(initial=0) + 1, np.nan)
    pick.at(rates, job[places], rate[places])
    reach = np.searchsorted(windows.start, places, "right")
    handed_on = np.flatnonzero(np.diff(job[places]) == 0)
    reach[handed_on] = np.minimum(reach[handed_on], places[handed_on + 1] + 1)
    source, later = spread_out(places + 1, reach)
    theirs = job[places[source]]
    return np.bincount(later, np.where(job[later] == theirs, 0, rates[theirs]), len(job)).astype(float)


def _least_under(windows: Windows, among: Mask, chosen: Mask, rate: Floats, ground: Ground) -> Floats:
    """Return a lower bound on the earlier rate at the worst spot of each pass in `among`, from those `chosen`.

    It lies on as many of them as it cannot avoid, and at best those are the lightest. There are two counts, and the
    greater sum holds: all of them, spread over the field; and the heaviest few, pushed as far from it as they can go.
    """
    first, last = (ends[among] for ends in windows.span(chosen))
    counts = np.minimum(last - first, REMEMBERED)
    rates, areas = np.minimum(rate[chosen], _VAST), ground.acres.low[chosen]
    room, whole = ground.field_acres.high[among] * SLACK, ~ground.partial[among]
    own_share = np.where(whole, 1, np.clip(ground.acres.low[among] / room, _NOISE, 1))
    least = np.zeros(len(counts))
    for count in np.flatnonzero(np.bincount(counts)[1:]) + 1:
        rows = np.flatnonzero(counts == count)
        places = last[rows, None] - np.arange(1, count + 1)
        places = np.take_along_axis(places, np.argsort(-rates[places], axis=1, kind="stable"), axis=1)
        own, shares = own_share[rows, None], np.minimum(areas[places] / room[rows, None], 1)
        layers = np.cumsum(np.maximum(shares + own - 1, 0), axis=1) / own
        layers[:, -1:] = np.maximum(layers[:, -1:], shares.sum(axis=1, keepdims=True) + own - 1)
        heaviest = np.arange(1, count + 1)
        under = np.clip(np.ceil(layers - _NOISE), whole[rows, None], heaviest).astype(np.int64)
        sums = np.cumsum(np.pad(rates[places], ((0, 0), (1, 0))), axis=1)
        least[rows] = (sums[:, 1:] - np.take_along_axis(sums, heaviest - under, axis=1)).max(axis=1)
    return least
