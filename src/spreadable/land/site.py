"""A farm's map. Every shape is valid, not empty, and in Wisconsin Transverse Mercator metres (EPSG:3071)."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from spreadable.logic.columns import Floats, Ints, Mask
from spreadable.logic.terms import NumberInput, Rows, TextInput, joined
from spreadable.logic.units import FEET

EPSG = 3071
FOOT = 0.3048
MILE = 5_280 * FOOT
ACRE = 4_046.8564224
FAR_APART = MILE / 2
"""Pieces of one field that lie farther apart than this may be two fields of one name."""

Shapes = NDArray[np.object_]

Cuts = Mapping[Any, Sequence[float]]
"""For a number, the figures that the rules compare it with, in its own unit. For a yes or no about a feature, such as
lying upslope of it, the feet within which that matters."""

probed_ft = NumberInput(label="the depth that a probe found", unit=FEET)
"""The probed depth of a zone near a probe, and blank elsewhere. It has no upper end if the probe met no rock, and no
lower end either where its depth could not be read."""
untyped_well = TextInput(label="a well of unknown kind")
"""The name of a well of unknown kind that is near enough to a zone to matter. Set only where the wells are complete."""
misplaced_well = TextInput(label="a well whose place is in doubt")
"""The name of a roughly located well that may be near a zone. Set only where the wells are complete."""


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
    WELL_COMPENSATION_AREAS = "well-compensation-areas"
    CONDUIT_DRAINAGE = "conduit-drainage"
    """Ground that is mapped as draining to a conduit to groundwater."""
    ELEVATION = "elevation"
    ROADS = "roads"
    SECTIONS = "sections"
    """Sections of the Public Land Survey."""
    ENTRANCES = "entrances"
    """Where a machine drives into a field."""
    PHOTO = "photo"


BACKDROP = (Layer.ROADS, Layer.SECTIONS, Layer.ENTRANCES, Layer.PHOTO)
"""The layers that only help people find their way. No verdict reads them, and a `Site` holds none."""
MEASURED = (Layer.BEDROCK, Layer.SOILS, Layer.ELEVATION)
"""The layers that hold depths or heights, which have a unit."""


class Features(Struct, frozen=True):
    shapes: Shapes
    names: Sequence[str]
    """What to call each one. It may be empty."""
    facts: Rows
    """A row of facts for each feature."""

    def __len__(self) -> int:
        return len(self.shapes)

    def take(self, rows: Ints) -> "Features":
        return Features(self.shapes[rows], [self.names[row] for row in rows], self.facts.take(rows))


NO_FEATURES = Features(np.empty(0, object), [], Rows(0, {}))


def joined_features(parts: Sequence[Features]) -> Features:
    """Return the features of one or more `parts`, in order. A fact that a part lacks is blank in its rows."""
    names = [name for part in parts for name in part.names]
    return Features(np.concatenate([part.shapes for part in parts]), names, joined([part.facts for part in parts]))


class Raster(Struct, frozen=True):
    """Square cells, north up. NaN is unknown. Elevation is in metres, and depth to bedrock in feet."""

    values: NDArray[np.float32]
    west: float
    north: float
    cell: float
    facts: Rows = field(default_factory=lambda: Rows(1, {}))
    """One row, which holds for every cell that has a value."""


class Lineage(Struct, eq=False):
    """A cache shared by the successive `Site`s of one open farm as it is edited. No answer depends on it."""

    last_cut: "Site | None" = None
    """The latest site to be cut into zones. Most of its zones can be reused for the next."""


class Site(Struct, frozen=True, eq=False, dict=True, weakref=True):
    fields: Features
    features: Mapping[Layer, Features] = {}
    """Each other layer that has any."""
    rasters: Mapping[Layer, Sequence[Raster]] = {}
    complete: Mapping[Layer, Mask] = {}
    """For each layer of features to keep away from, a mask of the fields near which it is known to be complete."""
    lineage: Lineage = field(default_factory=Lineage)

    @cached_property
    def smallest_piece_share(self) -> Floats:
        """For each field, the share of its area in the smallest of its far-apart pieces. It is 1 if it has none."""
        return smallest_piece_share(self.fields.shapes)


def smallest_piece_share(fields: Shapes) -> Floats:
    """Return the share of each field's area in its smallest piece, where parts within `FAR_APART` are one piece."""
    shares = np.ones(len(fields))
    if not len(fields):
        return shares
    import shapely  # A farm with no map must not load it.

    for row in np.flatnonzero(shapely.get_num_geometries(fields) > 1):
        parts = shapely.get_parts(fields[row])
        pieces = shapely.get_parts(shapely.union_all(shapely.buffer(parts, FAR_APART / 2)))
        areas = shapely.intersects(pieces[:, None], parts) @ shapely.area(parts)
        shares[row] = areas[areas > 0].min() / areas.sum()
    return shares


class Zones(Struct, frozen=True, dict=True):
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

    @property
    def is_drawn(self) -> bool:
        return "shapes" in vars(self)
