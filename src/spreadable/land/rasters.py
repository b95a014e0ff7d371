"""Converts raster cells to polygons, along the cells' own edges."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from spreadable.land.site import Raster, Shapes
from spreadable.logic.columns import Floats, Ints, Mask, Numbers

NO_CLASS = -1
_ON_EDGE = 1e-8
"""A point this near a cell's edge, as a share of the cell, is on it."""


class CellBlock(Struct, frozen=True):
    """A block of cells. Unlike a raster it may overhang the data, where it holds NaN."""

    values: Floats
    west: float
    north: float
    cell: float

    @classmethod
    def on(
        cls,
        raster: Raster,
        shape: BaseGeometry,
        *,
        margin: int = 0,
        merge: int = 1,
        by: Callable[..., Floats] = np.mean,
    ) -> "CellBlock":
        """Return the raster's cells in the bounding box of `shape`, with `margin` more cells on each side.

        Each cell combines `merge` by `merge` cells of the raster, with the function `by`.
        """
        cell = raster.cell * merge
        west, south, east, north = shape.bounds
        left, right = math.floor((west - raster.west) / cell) - margin, math.ceil((east - raster.west) / cell) + margin
        top = math.floor((raster.north - north) / cell) - margin
        bottom = math.ceil((raster.north - south) / cell) + margin
        values = np.full(((bottom - top) * merge, (right - left) * merge), np.nan)
        held = raster.values[max(top, 0) * merge : max(bottom, 0) * merge, max(left, 0) * merge : max(right, 0) * merge]
        values[max(-top, 0) * merge :, max(-left, 0) * merge :][: held.shape[0], : held.shape[1]] = held
        if merge > 1:
            values = by(values.reshape(bottom - top, merge, right - left, merge), axis=(1, 3))
        return cls(values, raster.west + left * cell, raster.north - top * cell, cell)

    def inner(self, values: Floats) -> "CellBlock":
        """Return a block of `values` that covers all but this block's outermost ring of cells."""
        return replace(self, values=values, west=self.west + self.cell, north=self.north - self.cell)

    def to_map(self, places: Floats) -> Floats:
        """Return eastings and northings, from columns and rows."""
        return np.asarray(places * (self.cell, -self.cell) + np.array([self.west, self.north]))

    def to_grid(self, points: Floats) -> Floats:
        return np.asarray((points - np.array([self.west, self.north])) / (self.cell, -self.cell))

    def centres(self) -> tuple[Floats, Floats]:
        """Return a row of eastings and a column of northings."""
        rows, columns = self.values.shape
        eastings = self.west + (np.arange(columns, dtype=np.float64) + 0.5) * self.cell
        northings = self.north - (np.arange(rows, dtype=np.float64) + 0.5) * self.cell
        return eastings[None, :], northings[:, None]

    def under(self, polygon: BaseGeometry) -> Mask:
        """Return the cells that share any area with a polygon."""
        shared: Mask = shapely.contains_xy(polygon, *self.centres())
        column, row = self._crossed(polygon.boundary).T
        shared[row, column] = True
        return shared

    def near(self, shape: BaseGeometry, metres: float) -> Mask:
        """Return the cells of which any part may be within this distance of a shape."""
        reach, (eastings, northings) = metres + self.cell * math.sqrt(0.5), self.centres()
        around = shape.buffer(reach)
        west, south, east, north = around.bounds
        row, column = np.nonzero(((west < eastings) & (eastings < east)) & ((south < northings) & (northings < north)))
        near = np.zeros(self.values.shape, np.bool_)
        near[row, column] = shapely.contains_xy(around, eastings[0, column], northings[row, 0])
        return near

    def _crossed(self, lines: BaseGeometry) -> Ints:
        """Return the column and row of each cell that lines pass through."""
        points, line = shapely.get_coordinates(shapely.get_parts(lines.segmentize(self.cell)), return_index=True)
        places, joined = self.to_grid(points), line[1:] == line[:-1]
        start, end = places[:-1][joined], places[1:][joined]
        # No step is longer than a cell, so grid lines cut it into three pieces at most. Take the middle of each.
        edge = np.floor(np.maximum(start, end))
        shares = np.divide(edge - start, end - start, out=np.zeros_like(start), where=start != end).clip(0, 1)
        first, second = shares.min(axis=1, keepdims=True), shares.max(axis=1, keepdims=True)
        middles = np.vstack([start + (end - start) * share / 2 for share in (first, first + second, second + 1)])
        return np.asarray(middles[(abs(middles - middles.round()) > _ON_EDGE).all(axis=1)], np.int64)


def meeting(rasters: Sequence[Raster], shapes: Shapes) -> Iterator[tuple[Raster, int]]:
    """Yield (raster, index of shape) for each raster and shape whose bounding boxes overlap."""
    west, south, east, north = shapely.bounds(shapes).T
    for raster in rasters:
        height, width = np.multiply(raster.values.shape, raster.cell)
        across = (west < raster.west + width) & (east > raster.west)
        down = (south < raster.north) & (north > raster.north - height)
        yield from ((raster, row) for row in np.flatnonzero(across & down).tolist())


def between_cuts(window: CellBlock, field: BaseGeometry, cuts: Sequence[float]) -> tuple[Shapes, Numbers]:
    """Return the field's ground in each class of value between `cuts`, and the range of the values in each.

    A value on a cut is in a class of its own.
    """
    edges, values = np.unique(cuts), window.values
    classes = np.searchsorted(edges, values, "left") + np.searchsorted(edges, values, "right")
    classes[np.isnan(values)] = NO_CLASS
    under = window.under(field)
    present = np.unique(classes[under])
    if len(present) == 1:
        classes[:] = present
    shapes, found = within(field, window, np.where(np.isin(classes, present), classes, NO_CLASS))
    members = [values[under & (classes == each)] for each in found]
    return shapes, Numbers(np.array([each.min() for each in members]), np.array([each.max() for each in members]))


def within(field: BaseGeometry, window: CellBlock, classes: Ints) -> tuple[Shapes, Ints]:
    """Return one shape for the field's ground in each class, and those classes."""
    if len(present := np.unique(classes)) == 1:
        whole = present[present != NO_CLASS]
        return np.full(len(whole), field, object), whole
    patches, kinds = outlines(window, classes)
    overhanging = ~shapely.covers(field, patches)
    patches[overhanging] = shapely.intersection(patches[overhanging], field)
    parts, patch = shapely.get_parts(patches, return_index=True)
    ground = shapely.area(parts) > 0
    found, places = np.unique(kinds[patch[ground]], return_inverse=True)
    order = np.argsort(places, kind="stable")
    return np.asarray(shapely.multipolygons(parts[ground][order], indices=places[order]), object), found


def outlines(window: CellBlock, classes: Ints) -> tuple[Shapes, Ints]:
    """Return a polygon for each patch of like cells that join side to side, and its class."""
    padded = np.full(np.add(classes.shape, 2), NO_CLASS)
    padded[1:-1, 1:-1] = classes
    walls = np.concatenate([_walls(padded), _walls(padded.T)[..., ::-1]])
    patches = shapely.get_parts(shapely.polygonize(np.asarray(shapely.linestrings(window.to_map(walls)))))
    column, row = window.to_grid(shapely.get_coordinates(shapely.point_on_surface(patches))).astype(np.int64).T
    kinds = classes[row, column]
    return patches[kinds != NO_CLASS], kinds[kinds != NO_CLASS]


def _walls(padded: Ints) -> Floats:
    """Return the endpoints of each horizontal edge between cells of different classes, split at vertical edges."""
    level = padded[:-1, 1:-1] != padded[1:, 1:-1]
    upright = padded[:, :-1] != padded[:, 1:]
    corner = upright[:-1] | upright[1:]
    starts, ends = np.argwhere(level & corner[:, :-1]), np.argwhere(level & corner[:, 1:])
    ends[:, 1] += 1
    return np.stack([starts, ends], axis=1)[..., ::-1].astype(np.float64)
