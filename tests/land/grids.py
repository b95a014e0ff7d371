"""Made-up ground for tests. Places are metres east and north of a corner in Kewaunee County."""

import numpy as np
import shapely

from spreadable.facts.fact import NumberFact
from spreadable.land.site import Features, Raster
from spreadable.logic.columns import Choices, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows

WEST, SOUTH = 703_000, 450_000


def point(x, y):
    return shapely.Point(WEST + x, SOUTH + y)


def box(west, south, east, north):
    return shapely.box(WEST + west, SOUTH + south, WEST + east, SOUTH + north)


def features(shapes, facts=None):
    """Facts are lists of numbers, ranges or options, with None for a blank."""
    columns = {fact: _column(fact, values) for fact, values in (facts or {}).items()}
    return Features(np.array(shapes, object), [f"#{row}" for row in range(len(shapes))], Rows(len(shapes), columns))


def _column(fact, values):
    if isinstance(fact, NumberFact):
        return Numbers.of([Range.exactly(each) if isinstance(each, int | float) else each for each in values])
    return Choices.of(fact.bits(each) if each else 0 for each in values)


def grid(rows, cell=10, **more):
    return Raster(np.array(rows, np.float32), WEST, SOUTH + len(rows) * cell, cell, **more)


def surface(height, side=600, cell=10):
    """A square raster of `height(x, y)` at the middle of each cell."""
    middles = np.arange(cell / 2, side, cell)
    return grid(height(*np.meshgrid(middles, middles[::-1])), cell)


def said(coverages, fact, x, y):
    """What each polygon over a place says of a fact, in the first coverage that states it there."""
    for coverage in coverages:
        rows = np.flatnonzero(shapely.intersects(coverage.shapes, point(x, y)) & coverage.facts.stated(fact))
        if values := [coverage.facts.given(fact).at(row) for row in rows]:
            return values if isinstance(fact, NumberFact) else [name for bits in values for name in fact.named(bits)]
    return []
