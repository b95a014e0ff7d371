"""Which fields go on which sheet, and at what scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from spreadable.land.site import Shapes

WIDTH, HEIGHT = 570.0, 485.0
"""Of the map inside its frame, in points."""
_ROOM = np.array([WIDTH, HEIGHT]) - 2 * 20
_METRES_PER_POINT = 0.0254 / 72
_FARTHEST = 20_000 * _METRES_PER_POINT
"""At 1:20,000 a square of 40 acres is 0.8 in across, and still holds its name."""


@dataclass(frozen=True)
class Sheet:
    fields: Sequence[int]
    west: float
    north: float
    metres_per_point: float

    @classmethod
    def around(cls, shapes: Shapes, fields: Sequence[int], closest: float = 3_600) -> Self:
        """At a scale of no more than 1 to `closest`."""
        low, high = shapely.total_bounds(shapes[list(fields)]).reshape(2, 2)
        scale = max(closest * _METRES_PER_POINT, float(((high - low) / _ROOM).max()))
        x, y = (low + high) / 2
        return cls(fields, x - WIDTH / 2 * scale, y + HEIGHT / 2 * scale, scale)

    @property
    def ground(self) -> shapely.Polygon:
        scale = self.metres_per_point
        return shapely.box(self.west, self.north - HEIGHT * scale, self.west + WIDTH * scale, self.north)

    def project(self, shape: BaseGeometry) -> BaseGeometry:
        """From the ground to the page."""
        scale = 1 / self.metres_per_point
        return affinity.affine_transform(shape, [scale, 0, 0, -scale, -self.west * scale, self.north * scale])


def sheets(shapes: Shapes, fields: Sequence[int] = ()) -> list[Sheet]:
    """Return sheets for some `fields`, or all. Each takes the northernmost one left, then the nearest that fit."""
    bounds = shapely.bounds(shapes)
    left, found = set(fields or range(len(shapes))), []
    while left:
        first = max(sorted(left), key=lambda field: bounds[field, 3])
        members, low, high = [first], bounds[first, :2], bounds[first, 2:]
        away = shapely.distance(shapes[first].centroid, shapely.centroid(shapes))
        for field in sorted(left - {first}, key=lambda field: away[field]):
            lower, higher = np.minimum(low, bounds[field, :2]), np.maximum(high, bounds[field, 2:])
            if (higher - lower <= _ROOM * _FARTHEST).all():
                members.append(field)
                low, high = lower, higher
        left -= set(members)
        found.append(Sheet.around(shapes, sorted(members)))
    return found
