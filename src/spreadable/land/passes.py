"""Covered ground, sorted into a pass for each field and day."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from spreadable.land.grids import Edges, Grid
from spreadable.land.site import ACRE, Raster, Shapes
from spreadable.logic.columns import Floats, Ints

NO_FIELD = -1
_BESIDE = 100
"""In metres. Manure this near a field is taken to have been meant for it."""
_WORKED = 100
"""A field with fewer strips than this may only have been strayed into."""
_TILE = 2_000
_FINE = 100
"""Rates are added up in whole hundredths."""


@dataclass(frozen=True)
class Strips:
    """Polygons of manure."""

    edges: Edges
    centres: Floats
    rates: Floats
    times: Floats
    """In local days since 1970."""


@dataclass(frozen=True)
class Pass:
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
    """The field that holds each place, or else the nearest one beside it. One that the machine worked comes first."""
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


def passes(strips: Strips, fields: Ints) -> Iterator[Pass]:
    """Ground that is beside no field makes a pass for each tile of it."""
    tiles = np.where(fields == NO_FIELD, strips.centres[:, 0] // _TILE * 1_000 + strips.centres[:, 1] // _TILE, 0)
    _, group = np.unique(np.column_stack([np.floor(strips.times), fields, tiles]), axis=0, return_inverse=True)
    of_edge, values = group[strips.edges.owner], np.rint(strips.rates * _FINE)
    for rows in np.split(np.argsort(of_edge, kind="stable"), np.cumsum(np.bincount(of_edge))[:-1]):
        if len(rows):
            edges = strips.edges.take(rows)
            grid = Grid.around(edges.a)
            cells = (np.maximum(grid.painted(edges, values), 0) / _FINE).astype(np.float32)
            if cells.any():
                start = strips.times[edges.owner].min()
                yield Pass(fields.item(edges.owner[0]), start, Raster(cells, grid.west, grid.north, 1))
