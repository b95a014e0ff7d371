"""A farm's map. Every shape is valid, not empty, and in Wisconsin Transverse Mercator metres (EPSG:3071)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import Rows

EPSG = 3071
FOOT = 0.3048
MILE = 5_280 * FOOT
ACRE = 4_046.8564224

Shapes = NDArray[np.object_]

Cuts = Mapping[Any, Sequence[float]]
"""For a number, the figures that the rules compare it with, in its own unit. For a yes or no about a feature, such as
lying upslope of it, the feet within which that matters."""


class Layer(StrEnum):
    FIELDS = "fields"
    WELLS = "wells"
    BEDROCK = "bedrock"
    """Polygons from a map, points that were probed, or a raster."""
    SOILS = "soils"
    CONDUITS = "conduits"
    CHANNELS = "channels"
    DEPRESSIONS = "depressions"
    STREAMS = "streams"
    LAKES = "lakes"
    WATER_CONDUITS = "water-conduits"
    WETLANDS = "wetlands"
    ELEVATION = "elevation"


@dataclass(frozen=True)
class Features:
    shapes: Shapes
    names: Sequence[str]
    """What to call each one. It may be empty."""
    facts: Rows
    """A row for each."""

    def __len__(self) -> int:
        return len(self.shapes)

    def take(self, rows: Ints) -> "Features":
        return Features(self.shapes[rows], [self.names[row] for row in rows], self.facts.take(rows))


@dataclass(frozen=True)
class Raster:
    """Square cells, north up. NaN is unknown. Elevation is in metres, and depth to bedrock in feet."""

    values: NDArray[np.float32]
    west: float
    north: float
    cell: float
    facts: Rows = field(default_factory=lambda: Rows(1, {}))
    """One row, which holds for every cell that has a value."""


@dataclass(frozen=True)
class Site:
    fields: Features
    features: Mapping[Layer, Features] = field(default_factory=dict)
    """Each other layer that has any."""
    rasters: Mapping[Layer, Sequence[Raster]] = field(default_factory=dict)
    complete: Mapping[Layer, Mask] = field(default_factory=dict)
    """For a layer of things to keep away from: the fields near which it holds every one, even if that is none."""


@dataclass(frozen=True)
class Zones:
    """Pieces of fields, in the fields' order. They tile each field, and no two of one field have the same facts."""

    field: Ints
    draw: Callable[[], Shapes]
    acres: NDArray[np.float64]
    facts: Rows
    """What the map says of each. A blank is something that it does not know."""

    @cached_property
    def shapes(self) -> Shapes:
        """The zones' outlines, drawn on first use: verdicts need none, and they are a quarter of the work."""
        return self.draw()
