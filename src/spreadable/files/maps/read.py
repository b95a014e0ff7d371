"""What a reader of map layers hands on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from shapely import Geometry

from spreadable.errors import Problem
from spreadable.land.site import Features, Raster


@dataclass(frozen=True)
class Read:
    features: Features
    """Rows of a fields table that has no boundaries come with None for a shape."""
    raster: Raster | None
    extent: Geometry | None
    """The box around everything in the file, whether or not it was near enough to be read."""
    clipped: bool
    """Whether anything was left out for lying far from the fields."""
    layers: Sequence[str]
    """The layers of the file that were read."""
    crs: str | None
    understood: Mapping[str, Sequence[str]]
    ignored: Sequence[str]
    placeless: Sequence[str]
    """The names of features that have no place."""
    problems: Sequence[Problem]
    warnings: Sequence[Problem]
