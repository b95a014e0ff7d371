"""One layer of a file, as each format's reader hands it on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from pyproj import CRS
from shapely import Geometry

from spreadable.files.maps.request import Request
from spreadable.files.maps.vocabulary import attribute_kind
from spreadable.files.sheets.frames import as_text, frame_grid
from spreadable.files.tables.reader import read_attributes
from spreadable.files.tables.records import Records
from spreadable.land.site import Shapes
from spreadable.logic.terms import Rows


@dataclass(frozen=True)
class Drawn:
    name: str
    shapes: Shapes
    """In the file's own coordinates, unchecked."""
    crs: CRS | None
    """None for a table of fields that has no boundaries."""
    records: Records
    whole: Geometry | None = None
    """The box around the whole layer in EPSG:3071, where only a part was loaded."""
    typed: bool = False
    """Whether people typed the coordinates, so that one far from Wisconsin is a slip."""


@dataclass(frozen=True)
class Offer:
    """A layer that has not been loaded yet."""

    name: str
    load: Callable[[], Drawn]
    dimension: int | None = None
    """0 for points, 1 for lines and 2 for polygons, if the file says."""
    is_folder: bool = False
    """Whether it is only a way of sorting one map's features, as in KML."""


def shape_array(shapes: Iterable[Geometry | None]) -> Shapes:
    return np.fromiter(shapes, object)


def attributes(request: Request, layer: str, size: int, columns: Mapping[str, Iterable[object]]) -> Records:
    texts = {name: [as_text(value) or None for value in values] for name, values in columns.items() if name}
    grid = frame_grid(pl.DataFrame(texts, dict.fromkeys(texts, pl.String)), request.file)
    sheet = None if request.file.startswith(f"{layer}.") else layer
    records = read_attributes(attribute_kind(request.kind), replace(grid, sheet=sheet), request.columns)
    return records if texts else replace(records, lines=np.arange(1, size + 1), facts=Rows(size, {}))
