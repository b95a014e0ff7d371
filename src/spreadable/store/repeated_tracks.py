"""Finds the tracked passes that two files show, such as one track saved twice, so that each counts once."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from spreadable.land.grids import Grid
from spreadable.land.site import Raster
from spreadable.store.geopackage import RawRows
from spreadable.store.map_layers import unpack_coverage

_SHARED = 0.9
"""Two tracks cover the same ground if they share this much of the smaller. Rounding can shift a copy a little."""
_FULLER = 1.02
"""The earlier of two copies is kept only if it shows over this many times the later one's manure."""


def without_repeats(tracks: RawRows) -> RawRows:
    """Return the rows of the track table, without duplicates.

    Two rows are one pass if they begin on one field in the same minute, and cover the same ground. With no time of
    day, they must agree exactly: a field may be covered twice in a day.
    """
    starts, coverages = defaultdict(list), tracks.column("coverage")
    for row, start in enumerate(zip(tracks.texts("field"), tracks.texts("date"), strict=True)):
        starts[start].append(row)
    kept = np.ones(len(tracks.ids), np.bool_)
    for (_, date), rows in starts.items():
        for earlier, later in combinations(rows, 2):
            if coverages[earlier] == coverages[later]:
                kept[earlier] = False
            elif ":" in date and kept[earlier] and kept[later]:
                (one, _), (other, _) = (unpack_coverage(coverages[row]) for row in (earlier, later))
                if _same_ground(one, other):
                    kept[later if one.values.sum() > _FULLER * other.values.sum() else earlier] = False
    rows = np.flatnonzero(kept).tolist()
    return RawRows(tracks.ids[kept], {name: [cells[row] for row in rows] for name, cells in tracks.cells.items()})


def _same_ground(one: Raster, other: Raster) -> bool:
    shared = np.count_nonzero((one.values > 0) & (Grid.of(one).laid(other) > 0))
    return bool(shared >= _SHARED * min(np.count_nonzero(one.values), np.count_nonzero(other.values)))
