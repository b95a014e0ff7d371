"""Which county a shape lies in, by outlines simplified from the US Census Bureau's."""

from functools import cache
from importlib.resources import files

import numpy as np
import shapely

from spreadable.land.site import Shapes
from spreadable.logic.columns import Ints, Mask

UNIT_M = 10
"""The outlines' coordinates are whole numbers of this."""
SIMPLIFIED_M = 100
"""The most that an outline strays from its source."""
SOURCE_ERROR_M = 250
"""The error of the source map itself: half a millimetre at 1:500,000."""
SHORE_M = 1_000
"""How far outside the outlines ground may lie and still pass as Wisconsin's."""
OWN_WATERS = shapely.box(690_000, 230_000, 750_000, 505_000)
"""The outlines stop at the shore. Whatever of this box they leave out is Wisconsin's side of Lake Michigan."""


def county_of(shapes: Shapes) -> list[str]:
    """Return the county of each shape, or "" if it could be in either of two, or is in none."""
    names, _ = outlines()
    shape, county = _near(shapes, SOURCE_ERROR_M + SIMPLIFIED_M)
    alone = np.bincount(shape)[shape] == 1
    found = dict(zip(shape[alone].tolist(), county[alone].tolist(), strict=True))
    return [names[found[row]] if row in found else "" for row in range(len(shapes))]


def in_wisconsin(shapes: Shapes) -> Mask:
    """Return whether each shape reaches the state, with the benefit of the doubt along its shores and borders."""
    shape, _ = _near(shapes, SHORE_M)
    return np.isin(np.arange(len(shapes)), shape)


def _near(shapes: Shapes, metres: float) -> tuple[Ints, Ints]:
    """Return each pair of a shape and a county that are within this distance."""
    county, shape = shapely.STRtree(shapes).query(outlines()[1], predicate="dwithin", distance=metres)
    return shape, county


@cache
def outlines() -> tuple[tuple[str, ...], Shapes]:
    lines = files("spreadable.land").joinpath("counties.tsv").read_text("utf-8").splitlines()
    names, texts = zip(*(line.split("\t") for line in lines if not line.startswith("#")), strict=True)
    return names, shapely.transform(shapely.from_wkt(np.array(texts, object)), lambda units: units * UNIT_M)
