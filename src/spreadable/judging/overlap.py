"""How much of the earlier passes lies under each later one, at its worst spot."""

from dataclasses import dataclass

import numpy as np

from spreadable.logic.columns import Floats, Ints, Mask, Numbers

SLACK = 1.05
"""Passes fit in a field when their acres are within this many times its own."""
REMEMBERED = 16
"""How many of the latest partial passes are laid out for the least overlap. Older ones count only toward the most."""

_FIXED_POINT = 1e9


@dataclass(frozen=True)
class Windows:
    """For each of some passes in order, the run of earlier ones from `start` up to itself."""

    start: Ints

    def sum(self, values: Floats) -> Floats:
        """Whole numbers keep a million rows exact: a running sum may wrap, but its differences do not."""
        endless = np.isinf(values)
        steps = np.rint(np.where(endless, 0, values) * _FIXED_POINT).astype(np.int64)
        before = np.cumsum(steps) - steps
        total = ((before - before[self.start]) / _FIXED_POINT).round(7)
        if endless.any():
            first, last = self.span(endless)
            total[last > first] = np.inf
        return total

    def span(self, chosen: Mask) -> tuple[Ints, Ints]:
        """Where each window begins and ends, among the chosen passes."""
        before: Ints = np.cumsum(chosen) - chosen
        return before[self.start], before


@dataclass(frozen=True)
class Ground:
    """The ground that each pass covered."""

    acres: Numbers
    field_acres: Numbers
    partial: Mask
    """Whether it may have covered less than the field, with no part named to say where."""
    named: Mask


@dataclass(frozen=True)
class Overlap:
    earlier: Numbers
    beside: Mask
    """Whether earlier passes were left out as lying side by side."""
    unplaced: Mask
    """Whether it is open where the earlier passes lie."""


def overlap(windows: Windows, rate: Numbers, surely: Mask, possibly: Mask, ground: Ground) -> Overlap:
    """Passes whose acres fit in the field lie side by side. Others overlap from as little to as much as they can."""
    partial = ground.partial
    least = windows.sum(np.where(surely & ~partial, rate.low, 0))
    most = windows.sum(np.where(possibly & ~partial, rate.high, 0))
    nowhere = np.zeros(len(least), np.bool_)
    if not (possibly & partial).any():
        return Overlap(Numbers(least, most), nowhere, nowhere)

    stacked_low = windows.sum(np.where(surely & partial, rate.low, 0))
    stacked_high = windows.sum(np.where(possibly & partial, rate.high, 0))
    covered = windows.sum(np.where(possibly & partial, ground.acres.high, 0))
    room = (ground.field_acres.low * SLACK).round(7)
    fits = ~ground.named & (covered > 0) & (covered + np.where(partial, ground.acres.high, 0) <= room)
    beside = fits & partial

    low = np.where(ground.named, stacked_low, 0)
    crowded = ~ground.named & ~beside & (stacked_low > 0) & (~partial | np.isfinite(ground.field_acres.high))
    low[crowded] = _least_under(windows, crowded, surely & partial, rate.low, ground)

    high = np.where(beside, 0, stacked_high)
    first, last = windows.span(possibly & partial)
    over_a_patchwork = np.flatnonzero(fits & ~partial & (last - first > 1))
    if len(over_a_patchwork):
        rates = np.append(rate.high[possibly & partial], 0)
        bounds = np.column_stack([first[over_a_patchwork], last[over_a_patchwork]]).ravel()
        high[over_a_patchwork] = np.maximum.reduceat(rates, bounds)[::2]
        beside[over_a_patchwork] = True

    unplaced = ~ground.named & ~fits & (covered > 0) & ((low < stacked_low) | (partial & ground.field_acres.uncertain))
    return Overlap(Numbers(least + np.minimum(low, high), most + high), beside, unplaced)


def _least_under(windows: Windows, among: Mask, chosen: Mask, rate: Floats, ground: Ground) -> Floats:
    """The least that can lie under a pass, when the chosen earlier ones are laid out as evenly as they can be.

    The j heaviest of them and this one cover the field k+1 times over, rounded up, so this one lies on k of them: at
    best the k lightest. The bound is the greatest such sum for any j.
    """
    first, last = (ends[among] for ends in windows.span(chosen))
    counts = np.minimum(last - first, REMEMBERED)
    rates, areas = rate[chosen], ground.acres.low[chosen]
    room, whole = ground.field_acres.high[among] * SLACK, ~ground.partial[among]
    own_share = np.where(whole, 1, np.minimum(ground.acres.low[among] / room, 1))
    least = np.zeros(len(counts))
    for count in np.flatnonzero(np.bincount(counts)):
        rows = np.flatnonzero(counts == count)
        places = last[rows, None] - np.arange(1, count + 1)
        places = np.take_along_axis(places, np.argsort(-rates[places], axis=1, kind="stable"), axis=1)
        layers = own_share[rows, None] + np.cumsum(areas[places], axis=1) / room[rows, None]
        heaviest = np.arange(1, count + 1)
        under = np.clip(np.ceil(layers.round(9)) - 1, whole[rows, None], heaviest).astype(np.int64)
        sums = np.cumsum(np.pad(rates[places], ((0, 0), (1, 0))), axis=1)
        least[rows] = (sums[:, 1:] - np.take_along_axis(sums, heaviest - under, axis=1)).max(axis=1)
    return least.round(7)
