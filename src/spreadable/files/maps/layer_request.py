"""What goes into and comes out of the reading of a map layer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from pyproj import CRS
from shapely import Geometry

from spreadable.actions import Action, Import
from spreadable.errors import InputError, Problem
from spreadable.facts.fact import AnyFact
from spreadable.farm.backdrop import Photo
from spreadable.files import nesting
from spreadable.files.cells.words import listed
from spreadable.files.tables.parsed import ParsedTable
from spreadable.judging.known import Value
from spreadable.land.site import Features, Layer, Raster, Shapes

if TYPE_CHECKING:
    from spreadable.files.maps.geodatabase_rasters import GeodatabaseRaster


class LayerRequest(Struct, frozen=True):
    """What the user asked to read, with the problems and warnings gathered so far."""

    kind: Layer
    file: str
    """The name of the file that the user gave, without its folder."""
    near: Geometry | None
    crs: CRS | None
    columns: Mapping[str, str]
    settings: Mapping[AnyFact, Value]
    unit: str | None = None
    """The unit of depths or heights for which the file names none."""
    problems: list[Problem] = []
    warnings: list[Problem] = []

    def warn(self, message: str, cure: str = "", *actions: Action) -> None:
        if (warning := Problem(message, cure, self.file, actions=actions)) not in self.warnings:
            self.warnings.append(warning)

    def complain(self, message: str, cure: str, *actions: Action) -> None:
        self.problems.append(Problem(message, cure, self.file, actions=actions))

    def refusal(self, message: str, cure: str, *actions: Action) -> InputError:
        return InputError(f"{self.file}: {message} {cure}", *actions)

    def too_deep(self) -> InputError:
        return self.refusal(nesting.TOO_DEEP, "Delete that shape, or export the file again.")

    def too_large(self, count: str) -> InputError:
        message = f"It holds {count}, which is too many to read at once."
        if self.near is None and self.kind is not Layer.FIELDS:
            cure = "Import the fields first, so that only what lies near them is read."
            return self.refusal(message, cure, Import(Layer.FIELDS))
        return self.refusal(message, "Cut it down to the farm's ground in a GIS, and import that.")


def quoted(names: Iterable[str], most: int = 12) -> str:
    return listed((f'"{name}"' for name in names), most=most)


class RawLayer(Struct, frozen=True):
    """One layer of a file, as its format's reader loaded it."""

    name: str
    shapes: Shapes
    """In the file's own coordinates, unchecked."""
    crs: CRS | None
    """None for a table of fields that has no boundaries."""
    records: ParsedTable
    whole: Geometry | None = None
    """The box around the whole layer in EPSG:3071, where only a part was loaded."""
    typed: bool = False
    """Whether people typed the coordinates, so that one far from Wisconsin is a slip."""


class ListedLayer(Struct, frozen=True):
    """A layer that has not been loaded yet."""

    name: str
    load: Callable[[], RawLayer]
    dimension: int | None = None
    """0 for points, 1 for lines and 2 for polygons, if the file says."""
    is_folder: bool = False
    """Whether it is only a way of sorting one map's features, as in KML."""


class ListedRaster(Struct, frozen=True):
    """A raster among a file's layers."""

    name: str
    source: "Path | GeodatabaseRaster"
    """The path of a GeoTIFF, or a raster in a geodatabase."""
    dimension: int | None = None
    is_folder: bool = False

    @property
    def follows_contours(self) -> bool:
        """Whether it matches its file's depth contours, which marks it as the depth map among the file's layers."""
        return not isinstance(self.source, Path) and self.source.units != (None,)


def shape_array(shapes: Iterable[Geometry | None]) -> Shapes:
    return np.fromiter(shapes, object)


class ParsedLayer(Struct, frozen=True):
    """The features or the raster that were read, in EPSG:3071."""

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
    """The names of features that have no place, or a shape that the layer cannot keep."""
    problems: Sequence[Problem]
    warnings: Sequence[Problem]
    other_names: Mapping[str, Sequence[str]] = {}
    """For each field, FSA's tract and field numbers."""
    photo: Photo | None = None
