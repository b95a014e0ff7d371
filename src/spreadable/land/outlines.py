"""The outlines of many polygons, with each border that two of them share drawn once.

Noding splits a doubled border at every vertex, which makes cutting a field along a soil map twice as slow.
"""

import numpy as np
import shapely

from spreadable.land.site import Shapes
from spreadable.logic.columns import Floats, Mask

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def outlines(polygons: Shapes) -> Shapes:
    """Lines that run along every edge of the polygons."""
    parts = single_parts(polygons)
    holed = shapely.get_num_interior_rings(parts) > 0
    rings = np.concatenate([parts[~holed], shapely.get_rings(parts[holed])])  # Copying is slow, and seldom needed.
    xy = shapely.get_coordinates(rings)
    leads_on = np.ones(len(xy), np.bool_)
    leads_on[np.cumsum(shapely.get_num_coordinates(rings)) - 1] = False
    leads_on[:-1] &= ~_repeated(xy, leads_on[:-1])
    follows = np.roll(leads_on, 1)
    drawn = leads_on | follows
    if not drawn.any():
        return rings[:0]
    return np.asarray(shapely.linestrings(xy[drawn], indices=np.cumsum(~follows[drawn]) - 1))


def single_parts(shapes: Shapes) -> Shapes:
    """The points, lines and polygons in these shapes, however deeply they are nested."""
    while (several := shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        shapes = np.concatenate([shapes[~several], shapely.get_parts(shapes[several])])
    return shapes[~shapely.is_empty(shapes)]


def _repeated(xy: Floats, is_edge: Mask) -> Mask:
    """For each vertex but the last, whether an earlier edge joins the same two points as the edge that leaves it."""
    x_bits, y_bits = xy.view(np.uint64).T
    vertex_hash = x_bits * _SCRAMBLE + y_bits
    edges = np.flatnonzero(is_edge)
    edge_hash = vertex_hash[edges] + vertex_hash[edges + 1]
    order = np.argsort(edge_hash)
    twins = np.flatnonzero(np.diff(edge_hash[order]) == 0)
    a, b = edges[order[twins]], edges[order[twins + 1]]

    z = xy.view(np.complex128).ravel()
    same = ((z[a] == z[b + 1]) & (z[a + 1] == z[b])) | ((z[a] == z[b]) & (z[a + 1] == z[b + 1]))
    repeated = np.zeros_like(is_edge)
    repeated[np.maximum(a, b)[same]] = True
    return repeated
