"""The ground within a distance of a feature, drawn so that it never falls short on the ellipsoid."""

import math

import numpy as np
import shapely

from spreadable.land.outlines import single_parts
from spreadable.land.site import FOOT, Shapes
from spreadable.land.threads import in_batches

MAP_SCALE = 1.0004
"""The most that EPSG:3071 stretches a distance in Wisconsin, which it does at the tip of Door County."""

_QUARTER_SIDES = 16
_HALF_SIDE = math.pi / 4 / _QUARTER_SIDES
_CIRCLE_MARGIN = MAP_SCALE / math.cos(_HALF_SIDE)
"""Puts the middle of each side on the true circle, where a plain buffer puts the corners."""
_BEND_MARGIN = 1.0035
"""Around a bend, GEOS draws sides up to half as long again."""
_MANY_VERTICES = 1_000


def setbacks(features: Shapes, feet: float, fields: Shapes) -> Shapes:
    """Polygons that hold all ground of the fields within this distance of a feature. They may overlap."""
    if not len(features):
        return features
    near = _parts_near(features, fields, feet * FOOT * _BEND_MARGIN)
    if feet == 0:
        return near[np.flatnonzero(shapely.get_dimensions(near) == 2)]
    points = shapely.get_dimensions(near) == 0
    circles = shapely.buffer(near[points], feet * FOOT * _CIRCLE_MARGIN, quad_segs=_QUARTER_SIDES)
    others = near[~points]
    batches = in_batches(lambda rows: _checked_buffers(others[rows], feet * FOOT), len(others))
    return np.concatenate([circles, *(buffers for _, buffers in batches)])


def _boxes(shapes: Shapes, margin: float) -> Shapes:
    """Each shape's bounding box, with a margin all round."""
    return np.asarray(shapely.box(*(shapely.bounds(shapes) + margin * np.array([-1, -1, 1, 1])).T))


def _parts_near(features: Shapes, fields: Shapes, metres: float) -> Shapes:
    """The parts of features that may lie this near a field. Of a Great Lake, that is only a stretch of shore."""
    parts, windows = single_parts(features), _boxes(fields, metres + 1)
    window, part = shapely.STRtree(parts).query(windows)
    near = np.unique(part)
    for large in near[shapely.get_num_coordinates(parts[near]) > _MANY_VERTICES]:
        parts[large] = shapely.intersection(parts[large], shapely.union_all(windows[window[part == large]]))
    return single_parts(parts[near])


def _checked_buffers(parts: Shapes, metres: float) -> Shapes:
    """GEOS now and then leaves a notch or a false pinhole in the buffer of a jittery line, so each is measured."""
    buffers = shapely.buffer(parts, metres * _BEND_MARGIN, quad_segs=_QUARTER_SIDES)
    edges = shapely.boundary(buffers)
    shapely.prepare(edges)
    faulty = shapely.dwithin(edges, parts, metres * MAP_SCALE) | ~shapely.intersects(buffers, _first_points(parts))
    for row in np.flatnonzero(faulty):
        buffers[row] = _buffer_by_segments(parts[row], metres * _BEND_MARGIN)
    return buffers


def _first_points(parts: Shapes) -> Shapes:
    counts = shapely.get_num_coordinates(parts)
    return np.asarray(shapely.points(shapely.get_coordinates(parts)[np.cumsum(counts) - counts]))


def _buffer_by_segments(part: shapely.Geometry, radius: float) -> shapely.Geometry:
    """Slow but sure: the buffer of one straight segment has no bend to get wrong."""
    lines = shapely.get_rings(part) if isinstance(part, shapely.Polygon) else [part]
    corners = [shapely.get_coordinates(line) for line in lines]
    segments = shapely.linestrings(np.concatenate([np.stack([xy[:-1], xy[1:]], axis=1) for xy in corners]))
    return shapely.union_all([part, *shapely.buffer(np.asarray(segments), radius, quad_segs=_QUARTER_SIDES)])
