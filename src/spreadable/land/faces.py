"""Cuts fields into faces that no outline crosses, and joins faces up again.

All the outlines that cross a field are noded at once. Its faces therefore share their edges exactly, and one point
inside a face speaks for the whole of it.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np
import shapely
from msgspec import Struct
from shapely.errors import GEOSException

from spreadable.land.site import Shapes
from spreadable.land.threads import in_batches
from spreadable.logic.columns import Floats, Ints, Mask

SLIVER_AREA = 0.05
SLIVER_WIDTH = 0.005
"""A face under this many square metres, or metres wide, comes of two edges that were meant to be one."""

_SLIVER_REACH = 0.5
_STRIP_WIDTH = 5_000
"""Fields are cut a strip of this many metres at a time, since neighbours share outlines."""
_GRIDS = (1e-6, 1e-4, 1e-3)
"""The grid sizes in metres to snap to, tried in turn when noding at full precision fails."""


class Faces(Struct, frozen=True, dict=True):
    field: Ints
    shapes: Shapes
    points: Shapes
    """A point inside each face."""

    def __len__(self) -> int:
        return len(self.shapes)

    @cached_property
    def areas(self) -> Floats:
        return shapely.area(self.shapes)

    def inside(self, polygons: Shapes) -> tuple[Ints, Ints]:
        """Return each pair of a face and a polygon that holds it."""
        tree = self._tree
        batches = in_batches(lambda rows: tree.query(polygons[rows], "intersects"), len(polygons))
        polygon, face = np.hstack([(rows[pairs[0]], pairs[1]) for rows, pairs in batches])
        return face, polygon

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.points)

    @cached_property
    def hosts(self) -> Ints:
        """The face whose facts each one takes: itself, or for a sliver the nearest larger face in its field."""
        is_sliver = self.areas < np.maximum(SLIVER_AREA, SLIVER_WIDTH * shapely.length(self.shapes) / 2)
        slivers, solid = np.flatnonzero(is_sliver), np.flatnonzero(~is_sliver)
        solid = solid[np.isin(self.field[solid], self.field[slivers])]
        pairs = shapely.STRtree(self.shapes[solid]).query(self.points[slivers], "dwithin", _SLIVER_REACH)
        speck, host = slivers[pairs[0]], solid[pairs[1]]
        same_field = self.field[speck] == self.field[host]
        speck, host = speck[same_field], host[same_field]
        by_distance = np.argsort(shapely.distance(self.points[speck], self.shapes[host]), kind="stable")
        specks, nearest = np.unique(speck[by_distance], return_index=True)
        hosts = np.arange(len(self))
        hosts[specks] = host[by_distance][nearest]
        return hosts

    def joined(self, group: Ints) -> Shapes:
        """Return one shape for each group. Groups are numbered from 0, and each lies in one field."""
        order = np.argsort(group, kind="stable")
        sizes = np.bincount(group)
        shapes: Shapes = self.shapes[order[np.cumsum(sizes) - sizes]]
        several = np.flatnonzero(sizes > 1)
        if len(several):
            members = self.shapes[order[sizes[group[order]] > 1]]
            heaps = np.asarray(shapely.multipolygons(members, indices=np.arange(len(several)).repeat(sizes[several])))
            for rows, united in in_batches(lambda rows: unions(heaps[rows]), len(heaps)):
                shapes[several[rows]] = united
        return shapes


def cut(fields: Shapes, polygons: Shapes, progress: Callable[[int], None]) -> Faces:
    """Return the faces into which the polygons' outlines cut the fields."""
    tree = shapely.STRtree(polygons)
    west, south, _, _ = shapely.bounds(fields).T
    by_place = np.lexsort((south, west // _STRIP_WIDTH))
    batches = []
    for rows, faces in in_batches(lambda rows: _cut(fields[by_place[rows]], tree), len(fields)):
        batches.append((by_place[rows][faces.field], faces.shapes, faces.points))
        progress(len(rows))
    return Faces(*map(np.concatenate, zip(*batches, strict=True)))


def _cut(fields: Shapes, polygons: shapely.STRtree) -> Faces:
    _, near = polygons.query(fields)
    lines = _linework(fields, shapely.STRtree(outlines(polygons.geometries[np.unique(near)])))
    with suppress(GEOSException):
        return _faces(fields, lines, grid=None)
    each = [_faces_by_any_means(fields[[row]], lines[[row]]) for row in range(len(fields))]
    return Faces(
        np.arange(len(fields)).repeat([len(faces) for faces in each]),
        np.concatenate([faces.shapes for faces in each]),
        np.concatenate([faces.points for faces in each]),
    )


def _linework(fields: Shapes, edges: shapely.STRtree) -> Shapes:
    """Return, for each field, its own outline and the stretches of the others that pass through its bounding box."""
    field, edge = edges.query(fields)
    nearby = np.split(edges.geometries[edge], np.searchsorted(field, np.arange(1, len(fields))))
    windows = shapely.bounds(fields) + np.array([-1, -1, 1, 1])
    clipped = [shapely.clip_by_rect(lines, *window) for lines, window in zip(nearby, windows.tolist(), strict=True)]
    lines = np.concatenate([shapely.boundary(fields), *clipped])
    owner = np.concatenate([np.arange(len(fields)), field])
    order = np.argsort(owner, kind="stable")
    return np.asarray(shapely.geometrycollections(lines[order], indices=owner[order]))


def _faces(fields: Shapes, lines: Shapes, grid: float | None) -> Faces:
    noded = np.asarray(shapely.union_all(lines[:, None], grid_size=grid, axis=1))
    shapes, field = shapely.get_parts(shapely.polygonize(noded[:, None]), return_index=True)
    points = shapely.point_on_surface(shapes)
    within = shapely.intersects_xy(fields[field], shapely.get_x(points), shapely.get_y(points))
    faces = Faces(field[within], shapes[within], points[within])
    lost = np.bincount(faces.field, faces.areas, len(fields)) - shapely.area(fields)
    if (abs(lost) > shapely.length(fields) * (grid or _GRIDS[0])).any():
        raise GEOSException("the faces do not tile the field")
    return faces


def _faces_by_any_means(field: Shapes, lines: Shapes) -> Faces:
    for grid in (None, *_GRIDS[:-1]):
        with suppress(GEOSException):
            return _faces(field, lines, grid)
    return _faces(field, lines, _GRIDS[-1])


def unions(heaps: Shapes) -> Shapes:
    """Return the union of each multipolygon of faces. They share edges, so the fast coverage union is tried first."""
    try:
        return np.asarray(shapely.coverage_union_all(heaps[:, None], axis=1))
    except GEOSException:
        return np.array([shapely.union_all(shapely.get_parts(heap)) for heap in heaps])


_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def outlines(polygons: Shapes) -> Shapes:
    """Return lines that run along every edge of the polygons."""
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
    """Return the points, lines and polygons in these shapes, however deeply they are nested."""
    while (several := shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        shapes = np.concatenate([shapes[~several], shapely.get_parts(shapes[several])])
    return shapes[~shapely.is_empty(shapes)]


def _repeated(xy: Floats, is_edge: Mask) -> Mask:
    """Return, for each vertex but the last, whether the edge that leaves it repeats an earlier edge."""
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
