"""Rasterizes and sums polygons on a 1 m grid, so that half a million swaths are overlaid in seconds."""

import math
from typing import Any, Self

import numpy as np
import shapely
from msgspec import Struct
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from spreadable.land.site import Raster, Shapes
from spreadable.logic.columns import Floats, Ints, Mask

_EDGES_AT_ONCE = 200_000


class Edges(Struct, frozen=True):
    """The edges of polygons whose outer rings run counter-clockwise."""

    a: Floats
    b: Floats
    owner: Ints

    @classmethod
    def of_shapes(cls, shapes: Shapes) -> Self:
        parts, shape = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
        rings, part = shapely.get_rings(parts, return_index=True)
        points, ring = shapely.get_coordinates(rings, return_index=True)
        first = np.flatnonzero(ring[:-1] == ring[1:])
        return cls(points[first], points[first + 1], shape[part[ring[first]]])

    @classmethod
    def of_corners(cls, corners: Floats) -> Self:
        count, sides, _ = corners.shape
        return cls(
            corners.reshape(-1, 2), np.roll(corners, -1, axis=1).reshape(-1, 2), np.repeat(np.arange(count), sides)
        )

    def take(self, rows: Ints) -> "Edges":
        return Edges(self.a[rows], self.b[rows], self.owner[rows])


class Grid(Struct, frozen=True):
    """A grid of square metres. Its edges lie on whole metres, so that any two grids line up."""

    west: int
    north: int
    height: int
    width: int

    @classmethod
    def around(cls, points: Floats) -> Self:
        (west, south), (east, north) = np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))
        return cls(int(west), int(north), max(int(north - south), 1), max(int(east - west), 1))

    @classmethod
    def of(cls, raster: Raster, margin: int = 0) -> Self:
        height, width = raster.values.shape
        return cls(int(raster.west) - margin, int(raster.north) + margin, height + 2 * margin, width + 2 * margin)

    def painted(self, edges: Edges, values: Floats) -> Floats:
        """Return, for each cell, the sum of the values of the polygons that hold its centre. Whole numbers add exactly.

        An edge changes the sum where it crosses a row, and the changes are then added up from west to east.
        """
        changes = np.zeros(self.height * (self.width + 1))
        for start in range(0, len(edges.a), _EDGES_AT_ONCE):
            some = slice(start, start + _EDGES_AT_ONCE)
            a, b = ((each[some] - (self.west, self.north)) * (1, -1) - 0.5 for each in (edges.a, edges.b))
            down = b[:, 1] > a[:, 1]
            top, bottom = np.where(down[:, None], a, b), np.where(down[:, None], b, a)
            first, last = (np.clip(np.ceil(end[:, 1]), 0, self.height).astype(np.int64) for end in (top, bottom))
            edge = np.repeat(np.arange(len(a)), last - first)
            row = np.arange(len(edge)) - (np.cumsum(last - first) - last)[edge]
            (x, y), (across, along) = top[edge].T, (bottom - top)[edge].T
            column = np.clip(np.ceil(x + (row - y) * across / along), 0, self.width).astype(np.int64)
            weights = np.where(down, 1, -1) * values[edges.owner[some]]
            changes += np.bincount(row * (self.width + 1) + column, weights[edge], len(changes))
        return np.cumsum(changes.reshape(self.height, -1), axis=1)[:, :-1]

    def laid(self, raster: Raster) -> NDArray[np.float32]:
        """Return a raster's values on this grid, and 0 beyond it."""
        top, left, cells = self.north - int(raster.north), int(raster.west) - self.west, raster.values
        found = np.zeros((self.height, self.width), np.float32)
        part = cells[max(-top, 0) : max(self.height - top, 0), max(-left, 0) : max(self.width - left, 0)]
        found[max(top, 0) :, max(left, 0) :][: len(part), : part.shape[1]] = part
        return found

    def outline(self, cells: Mask) -> BaseGeometry:
        row, column = np.nonzero(np.diff(cells, prepend=False, append=False))
        north, sides = self.north - row[::2], self.west + column
        return shapely.simplify(shapely.union_all(shapely.box(sides[::2], north - 1, sides[1::2], north)), 0.75)


def shrunk(cells: Mask, radius: float) -> Mask:
    """Return `cells` less those within `radius` of a cell outside them. Ground beyond the grid counts as inside."""
    return ~grown(~cells, radius)


def grown(cells: Mask, radius: float) -> Mask:
    """Return `cells` and every cell within `radius` of them."""
    if not cells.any():
        return cells
    found, widened, reach = np.zeros_like(cells), cells.copy(), 0
    for rise in range(int(radius), -1, -1):
        while reach + 1 <= math.sqrt(radius**2 - rise**2):
            reach += 1
            _add_moved(widened.T, cells.T, reach)
        _add_moved(found, widened, rise)
    return found


def _add_moved(onto: NDArray[Any], cells: Mask, rows: int) -> None:
    end = max(len(cells) - rows, 0)
    onto[rows:] |= cells[:end]
    onto[:end] |= cells[rows:]
