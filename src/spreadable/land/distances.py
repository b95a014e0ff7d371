"""How far each piece of ground lies from wells, conduits and water, as a range between two thresholds ("cuts")."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace

from spreadable.facts import surroundings
from spreadable.facts.fact import NumberFact
from spreadable.facts.features import location_error_ft, well_type
from spreadable.land.faces import Faces, single_parts
from spreadable.land.site import FOOT, NO_FEATURES, Cuts, Features, Layer, Shapes, Site
from spreadable.land.threads import in_batches
from spreadable.logic.columns import Choices, Floats, Ints, Mask, Numbers, Texts, name_key
from spreadable.logic.ranges import HAIR
from spreadable.logic.terms import joined

LAYERS = {
    surroundings.community_well_ft: Layer.WELLS,
    surroundings.private_well_ft: Layer.WELLS,
    surroundings.conduit_ft: Layer.CONDUITS,
    surroundings.channel_ft: Layer.CHANNELS,
    surroundings.depression_ft: Layer.DEPRESSIONS,
    surroundings.stream_ft: Layer.STREAMS,
    surroundings.lake_ft: Layer.LAKES,
    surroundings.water_conduit_ft: Layer.WATER_CONDUITS,
    surroundings.wetland_ft: Layer.WETLANDS,
}
"""The layer that each distance is measured to."""

_NOTHING: Shapes = np.empty(0, object)


class Rings(Struct, frozen=True):
    """The buffers around the features of one distance fact, at each of its thresholds."""

    fact: NumberFact
    cuts: Sequence[float]
    """The thresholds in feet, in ascending order."""
    sure: Sequence[Shapes]
    """For each cut, the setbacks of the features that count."""
    doubtful: Sequence[Shapes]
    """For each cut, the setbacks of the features that may count."""

    @property
    def polygons(self) -> Shapes:
        return np.concatenate([*self.sure, *self.doubtful])

    def read(self, faces: Faces) -> Numbers:
        farthest = self._ring(faces, self.sure)
        nearest = np.minimum(farthest, self._ring(faces, self.doubtful))
        low = np.array([0, *(cut + HAIR for cut in self.cuts)])[nearest]
        return Numbers(low, np.array([*(max(cut - HAIR, 0) for cut in self.cuts), np.inf])[farthest])

    def _ring(self, faces: Faces, within: Sequence[Shapes]) -> Ints:
        """Return how many cuts each face lies beyond. A sliver may join a setback but never leave one.

        A cut of 0 is no setback: it is the feature's own edge, along which the field's was often drawn.
        """
        ring = np.full(len(faces), len(self.cuts))
        for place, cut in reversed(list(enumerate(self.cuts))):
            inside = np.zeros(len(faces), np.bool_)
            inside[faces.inside(within[place])[0]] = True
            ring[inside[faces.hosts] | (inside & (cut > 0))] = place
        return ring


def rings(site: Site, cuts: Cuts, fields: Ints) -> Iterator[Rings]:
    """Yield the rings of each distance that has cuts, near these fields."""
    shapes = site.fields.shapes[fields]
    for fact in LAYERS:
        if rising := sorted(set(cuts.get(fact, ()))):
            features = measured_to(site, fact)
            sure, doubtful = zip(*(_within(*features, cut, shapes) for cut in rising), strict=True)
            yield Rings(fact, rising, sure, doubtful)


def beside_noncommunity_well(site: Site, wells: Rings, reach: float, faces: Faces, fields: Ints) -> Choices:
    """Return whether a well within `reach` feet of each face is non-community. It is blank where none is that near."""
    mapped = site.features[Layer.WELLS]
    kinds = mapped.facts[well_type]
    may_be = kinds.may_be(well_type.bits("non-community"))
    surely, perhaps = (_only(mapped, rows) for rows in (may_be & ~kinds.uncertain, may_be & kinds.uncertain))
    sure, doubtful = _within(surely, perhaps, reach, site.fields.shapes[fields])
    feet = replace(wells, cuts=[reach], sure=[sure], doubtful=[doubtful]).read(faces)
    yes = feet.high < reach
    no = (feet.low > reach) & (wells.read(faces).high < reach)
    return Choices.flags(no, yes)


def untyped(wells: Features) -> Features:
    """Return the wells whose kind is open, where that could change a setback."""
    kinds = wells.facts[well_type]
    return wells.take(np.flatnonzero(kinds.uncertain & kinds.may_be(well_type.bits("community", "non-community"))))


def nearest_named(wells: Features, points: Shapes, feet: float) -> Texts:
    """Return the name of the nearest of `wells` to each point, or a blank if none is within so many feet."""
    point, well = shapely.STRtree(whereabouts(wells)).query_nearest(
        points, feet * FOOT * _BEND_MARGIN or 1e-9, all_matches=False
    )
    codes = np.zeros(len(points), np.int64)
    codes[point] = well + 1
    return Texts(codes, ["", *(name or "no name" for name in wells.names)])


def names_near(site: Site, fact: NumberFact, field: int, feet: float) -> list[str]:
    """Return the names of the features that a distance is measured to, within so many feet of a field."""
    if field >= len(site.fields):
        return []
    features, _ = measured_to(site, fact)
    features = features.take(np.flatnonzero(location_errors(features) < feet))
    near = shapely.dwithin(features.shapes, site.fields.shapes[field], feet * FOOT * _BEND_MARGIN)
    return list(dict.fromkeys(features.names[row] for row in np.flatnonzero(near).tolist()))


def measured_to(site: Site, fact: NumberFact) -> tuple[Features, Features]:
    """Return the features that count toward a distance, and those that may.

    A well of doubtful type is a private one. A monitoring well supplies no water, so it counts only as a conduit.
    """
    own, wells = (site.features.get(layer, NO_FEATURES) for layer in (LAYERS[fact], Layer.WELLS))
    if not len(wells):
        return own, NO_FEATURES
    kinds = wells.facts[well_type]
    is_community, is_monitoring = (kinds.bits == well_type.bits(each) for each in ("community", "monitoring"))
    if fact is surroundings.private_well_ft:
        return _only(wells, ~is_community & ~is_monitoring), NO_FEATURES
    if fact is surroundings.community_well_ft:
        return _only(wells, is_community), _only(wells, kinds.may_be(well_type.bits("community")) & ~is_community)
    if fact is surroundings.conduit_ft and len(monitoring := _only(wells, is_monitoring)):
        shapes = np.concatenate([own.shapes, monitoring.shapes])
        own = Features(shapes, [*own.names, *monitoring.names], joined([own.facts, monitoring.facts]))
    return own, NO_FEATURES


def _only(features: Features, wanted: Mask) -> Features:
    return features.take(np.flatnonzero(wanted))


def location_errors(features: Features) -> Floats:
    """Return how many feet each feature may lie from where it is shown."""
    return np.minimum(np.nan_to_num(features.facts.given(location_error_ft).high), location_error_ft.plausible.high)


def whereabouts(features: Features) -> Shapes:
    """Return the area in which each feature may lie: its own shape, buffered by any location error."""
    shapes, errors = features.shapes.copy(), location_errors(features)
    loose = errors > 0
    shapes[loose] = shapely.buffer(shapes[loose], errors[loose] * FOOT * _CIRCLE_MARGIN, quad_segs=_QUARTER_SIDES)
    return shapes


def misplaced(wells: Features) -> Features:
    """Return the wells whose place is in doubt."""
    return _only(wells, location_errors(wells) > 0)


def less_superseded(wells: Features) -> Features:
    """Return the wells, dropping a roughly located one if an exactly located one of its name lies within its error."""
    if not (loose := location_errors(wells) > 0).any():
        return wells
    names = np.array([name_key(name) for name in wells.names], object)
    rough, exact = shapely.STRtree(wells.shapes).query(whereabouts(wells), "intersects")
    superseded = rough[loose[rough] & ~loose[exact] & (names[rough] == names[exact]) & (names[rough] != "")]
    return wells.take(np.setdiff1d(np.arange(len(wells)), superseded))


def _within(sure: Features, doubtful: Features, feet: float, fields: Shapes) -> tuple[Shapes, Shapes]:
    """Return the ground of the fields that is surely within a distance of a feature, and the ground that may be."""
    errors = location_errors(sure)
    if not errors.any():
        return setbacks(sure.shapes, feet, fields), setbacks(whereabouts(doubtful), feet, fields)
    closer = [each for each in np.unique(errors).tolist() if each < feet or not each]
    surely = [setbacks(sure.shapes[errors == each], feet - each, fields) for each in closer]
    perhaps = np.concatenate([whereabouts(misplaced(sure)), whereabouts(doubtful)])
    return np.concatenate([_NOTHING, *surely]), setbacks(perhaps, feet, fields)


MAP_SCALE = 1.0004
"""The most that EPSG:3071 stretches a distance in Wisconsin, which it does at the tip of Door County."""

_QUARTER_SIDES = 16
_HALF_SIDE = math.pi / 4 / _QUARTER_SIDES
_CIRCLE_MARGIN = MAP_SCALE / math.cos(_HALF_SIDE)
"""Enlarges a buffer's radius so that the middle of each side, not each corner, lies on the true circle."""
_BEND_MARGIN = 1.0035
"""Like `_CIRCLE_MARGIN`, for lines and polygons. Around a bend, GEOS draws sides up to 1.5 times as long."""
_MANY_VERTICES = 1_000


def setbacks(features: Shapes, feet: float, fields: Shapes) -> Shapes:
    """Return polygons that hold all ground of the fields within this distance of a feature. They may overlap."""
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
    """Return each shape's bounding box, with a margin all round."""
    return np.asarray(shapely.box(*(shapely.bounds(shapes) + margin * np.array([-1, -1, 1, 1])).T))


def _parts_near(features: Shapes, fields: Shapes, metres: float) -> Shapes:
    """Return the parts of features that may lie this near a field. Of a Great Lake, that is only a stretch of shore."""
    parts, windows = single_parts(features), _boxes(fields, metres + 1)
    window, part = shapely.STRtree(parts).query(windows)
    near = np.unique(part)
    for large in near[shapely.get_num_coordinates(parts[near]) > _MANY_VERTICES]:
        parts[large] = shapely.intersection(parts[large], shapely.union_all(windows[window[part == large]]))
    return single_parts(parts[near])


def _checked_buffers(parts: Shapes, metres: float) -> Shapes:
    """Return each part's buffer, measured and redrawn if need be: GEOS can leave a notch or a false pinhole."""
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
    """Return a buffer as the union of each segment's. It is slow, but a straight segment has no bend to get wrong."""
    lines = shapely.get_rings(part) if isinstance(part, shapely.Polygon) else [part]
    corners = [shapely.get_coordinates(line) for line in lines]
    segments = shapely.linestrings(np.concatenate([np.stack([xy[:-1], xy[1:]], axis=1) for xy in corners]))
    return shapely.union_all([part, *shapely.buffer(np.asarray(segments), radius, quad_segs=_QUARTER_SIDES)])
