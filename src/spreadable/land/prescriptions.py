"""Simplifies the ground at each rate into shapes that a rate controller can load."""

from collections.abc import Mapping

import shapely
from shapely import Geometry

from spreadable.land.site import FOOT
from spreadable.land.swaths import GPS_ERROR_FT

_SHRUNK, _SMOOTHED = 0.25, 0.15
"""The inward buffer and the simplifying tolerance, in metres. The first is larger, so that no shape grows."""
_SURROUND = 100
_LONGEST_EDGE = 200
"""In metres. A controller draws an edge straight in latitude and longitude, so a longer one would bow."""
_SLIVER = 4


def simplified(ground: Mapping[float, Geometry]) -> dict[float, Geometry]:
    """Return simpler shapes for each rate, such that no spot gets a higher rate than it had.

    They keep the usual GPS error away from a field's closed ground. Rate 0 fills a box around them, or a controller
    would use its default there.
    """
    frame = shapely.envelope(shapely.buffer(shapely.union_all(list(ground.values())), _SURROUND))
    closed = shapely.buffer(ground.get(0, shapely.Polygon()), GPS_ERROR_FT * FOOT, quad_segs=4)
    bands: dict[float, Geometry] = {}
    taken: Geometry = shapely.Polygon()
    for rate in sorted(filter(None, ground), reverse=True):
        at_least = shapely.union_all([shape for other, shape in ground.items() if other >= rate]).difference(closed)
        inner = shapely.simplify(shapely.buffer(at_least, -_SHRUNK, quad_segs=2), _SMOOTHED)
        parts = shapely.get_parts(shapely.difference(inner, taken))
        bands[rate] = shapely.union_all(parts[shapely.area(parts) > _SLIVER])
        taken = shapely.union(taken, bands[rate])
    bands[0] = shapely.difference(frame, taken)
    return {rate: shapely.segmentize(shape, _LONGEST_EDGE) for rate, shape in bands.items() if shape}
