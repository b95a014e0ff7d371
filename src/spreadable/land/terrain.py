"""What elevation says of a field: how steep it is, and whether it lies above the wells and conduits near it."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.facts.fact import ChoiceFact
from spreadable.facts.soil import slope_pct
from spreadable.land.rasters import NO_CLASS, CellBlock, between_cuts, meeting, within
from spreadable.land.site import FOOT, Features, Raster, Shapes
from spreadable.logic.columns import Choices, Floats
from spreadable.logic.terms import Rows

WORKING_CELL_M = 10
"""Finer cells are merged to about this size, so that furrows and lidar noise do not count as slope."""
LEVEL_M = 0.5
"""Ground no further than this below a feature is level with it, for all that the raster can tell."""
_REACH_MARGIN = 1.01
"""A factor on the reach, so that it covers the whole of a setback, which is drawn a little wide."""


def slopes(rasters: Sequence[Raster], fields: Shapes, cuts: Sequence[float]) -> Iterator[Features]:
    """Yield each field's ground, by class of slope."""
    for raster, row in meeting(rasters, fields):
        heights = CellBlock.on(raster, fields[row], margin=1, merge=merging(raster))
        shapes, percent = between_cuts(heights.inner(_horn(heights)), fields[row], cuts)
        yield Features(shapes, [""] * len(shapes), Rows(len(shapes), {slope_pct: percent}))


def upslope(
    fact: ChoiceFact, rasters: Sequence[Raster], fields: Shapes, features: Shapes, reach_ft: float
) -> Iterator[Features]:
    """Yield each field's ground within reach of a feature, by whether it is upslope of any that is in reach."""
    reach, tree = reach_ft * FOOT * _REACH_MARGIN, shapely.STRtree(features)
    height = cache(partial(_height, rasters))
    for raster, row in meeting(rasters, fields):
        field = fields[row]
        near = features[tree.query(field, predicate="dwithin", distance=reach)]
        if not len(near):
            continue
        tops = CellBlock.on(raster, field, merge=merging(raster), by=np.max)
        lowest, doubt = np.full(tops.values.shape, np.inf), np.zeros(tops.values.shape, np.bool_)
        for feature in near:
            reached, level = tops.near(feature, reach), height(feature)
            lowest[reached] = np.fmin(lowest[reached], level)
            doubt[reached] |= math.isnan(level)
        above = tops.values >= lowest - LEVEL_M
        below = (tops.values < lowest - LEVEL_M) & np.isfinite(lowest) & ~doubt
        answers = np.select([above, below], [fact.bits("yes"), fact.bits("no")], NO_CLASS)
        shapes, bits = within(field, tops, answers)
        yield Features(shapes, [""] * len(shapes), Rows(len(shapes), {fact: Choices.of(bits)}))


def merging(raster: Raster) -> int:
    """Return how many of a raster's cells make the side of a working cell."""
    return max(1, round(WORKING_CELL_M / raster.cell))


def _horn(heights: CellBlock) -> Floats:
    """Percent slope of the inner cells, by Horn's weighted differences. Rounding drops the noise of 32-bit heights."""
    z = heights.values
    down, across = z[:-2] + 2 * z[1:-1] + z[2:], z[:, :-2] + 2 * z[:, 1:-1] + z[:, 2:]
    rise = np.hypot(down[:, 2:] - down[:, :-2], across[2:] - across[:-2])
    return np.where(np.isnan(z[1:-1, 1:-1]), np.nan, 100 * rise / (8 * heights.cell)).round(3)


def _height(rasters: Sequence[Raster], feature: BaseGeometry) -> float:
    """Return the lowest cell under a feature, in the rasters that hold all of it. NaN if none does."""
    footprint = feature.buffer(0.01, quad_segs=1)
    windows = (CellBlock.on(raster, footprint) for raster, _ in meeting(rasters, np.array([footprint])))
    return float(np.fmin.reduce([each.values[each.under(footprint)].min() for each in windows], initial=np.nan))
