"""What can be drawn on the map, and what is made of a sketch before it is stored: its shape, size and doubts."""

import re
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import shapely
import shapely.ops
from shapely.geometry.base import BaseGeometry

from spreadable.api.screens.geojson import state_shape
from spreadable.errors import InputError
from spreadable.facts import soil
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.facts.features import well_type
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.cells.place_cells import read_position
from spreadable.land.boundary_pieces import HAIRLINE, overlapping
from spreadable.land.site import ACRE, FOOT, MILE, Layer
from spreadable.phrases import spoken_acres
from spreadable.reports.geojson_shapes import Json

_USUAL_ACRES = (0.25, 640)
"""The range of field sizes in acres that raises no question. The upper end is a whole section."""
_FAR_MILES = 2
"""Anything farther than this from every field is questioned."""
_OVERSHOOT_M = 30
"""How far a line that splits a field is carried on past each of its ends."""
_SCRAP_ACRES = 0.01
_UNIT = re.compile(r"(?i)\d\W*(?:f|in|c?m\b|met|cent)|['\"\u2019\u201d\u2032\u2033]")


class ShapeType(StrEnum):
    """How a thing is drawn, by GeoJSON's name."""

    POINT = "Point"
    LINE = "LineString"
    AREA = "Polygon"


class Drawable(NamedTuple):
    name: str
    kind: str
    """As `Farm.draw` takes it."""
    shape_type: ShapeType
    facts: tuple[AnyFact, ...] = ()
    """The facts that its form asks for."""


FIELD = Drawable("Field", Layer.FIELDS, ShapeType.AREA)
DRAWABLES: Mapping[str, Sequence[Drawable]] = {
    "Fields": (FIELD,),
    "Groundwater": (
        Drawable("Well", Layer.WELLS, ShapeType.POINT, (well_type,)),
        Drawable("Sinkhole", Layer.CONDUITS, ShapeType.POINT),
        Drawable("Bare rock or quarry", Layer.CONDUITS, ShapeType.AREA),
        Drawable("Flow channel", Layer.CHANNELS, ShapeType.LINE),
        Drawable("Closed depression", Layer.DEPRESSIONS, ShapeType.AREA),
    ),
    "Surface water": (
        Drawable("Stream", Layer.STREAMS, ShapeType.LINE),
        Drawable("Lake or pond", Layer.LAKES, ShapeType.AREA),
        Drawable("Wetland", Layer.WETLANDS, ShapeType.AREA),
        Drawable("Ditch", Layer.WATER_CONDUITS, ShapeType.LINE),
        Drawable("Tile inlet", Layer.WATER_CONDUITS, ShapeType.POINT),
    ),
    "Soil and rock": (
        Drawable("Probe point", Layer.BEDROCK, ShapeType.POINT, (soil.bedrock_ft, soil.silurian)),
        Drawable("Depth area", Layer.BEDROCK, ShapeType.AREA, (soil.bedrock_ft, soil.silurian, soil.bedrock_source)),
        Drawable("Soil area", Layer.SOILS, ShapeType.AREA, (soil.texture, soil.slope_pct, soil.water_table_in)),
    ),
    "NRCS 590 areas": (
        Drawable("Well compensation area", Layer.WELL_COMPENSATION_AREAS, ShapeType.AREA),
        Drawable("Area that drains to a sinkhole", Layer.CONDUIT_DRAINAGE, ShapeType.AREA),
    ),
    "For the driver": (
        Drawable("Field entrance", Layer.ENTRANCES, ShapeType.POINT),
        Drawable("Road", Layer.ROADS, ShapeType.LINE),
    ),
}
"""Everything that can be drawn, by its heading in the menu."""


class SketchReview(NamedTuple):
    shape: BaseGeometry
    """In EPSG:3071."""
    size: str
    """Its acres or its feet, in words. A point has none."""
    doubts: list[str]
    """What to ask before it is stored."""
    trimmed: BaseGeometry | None = None
    """What is left of a field, less the fields that it overlaps."""


def drawables(kind: str) -> list[Drawable]:
    """Return the ways to draw a feature of one kind."""
    return [each for group in DRAWABLES.values() for each in group if each.kind == kind]


def drawable_for(kind: str, dimension: int) -> Drawable:
    """Return what a stored feature is, given its shape's dimension: 0 for a point, 1 for a line and 2 for an area."""
    ways, shape_type = drawables(kind), list(ShapeType)[dimension]
    return next((each for each in ways if each.shape_type is shape_type), ways[0]._replace(shape_type=shape_type))


def point_at(text: str) -> Json:
    """Return a latitude and longitude, as people type or paste them, as a GeoJSON point."""
    if not (position := read_position(text)):
        raise InputError("Click its place on the map, or give it in degrees, such as 44.555, -87.618.")
    return {"type": "Point", "coordinates": position[::-1]}


def with_unit(depth: NumberFact, typed: str, unit: str | None) -> str:
    """Return a typed depth with its own unit, or else with `unit`. It is never guessed: 18 in is not 18 ft."""
    if not (typed := typed.strip()) or _UNIT.search(typed):
        return typed
    if not unit:
        raise InputError(f"Is {depth.label} {typed} feet, or {typed} inches? Choose one.")
    return f"{typed} {unit}"


def review(farm: FarmSnapshot, kind: str, geometry: Mapping[str, Any], replacing: str = "") -> SketchReview:
    """Measure a sketch, which is GeoJSON, and question it. `replacing` names the field whose boundary it is to be."""
    drawn = state_shape(geometry)
    shape, fields = _with_holes_cut(drawn), farm.site.fields
    doubts = ["Its edge crosses itself."] * (not shapely.is_simple(_outer_edges(drawn)).all())
    size = size_in_words(shape)
    if kind != Layer.FIELDS:
        if len(fields) and (miles := shapely.distance(shape, fields.shapes).min() / MILE) > _FAR_MILES:
            doubts.append(f"It lies {miles:,.0f} miles from the nearest field.")
        return SketchReview(shape, size, doubts)
    if not _USUAL_ACRES[0] <= shape.area / ACRE <= _USUAL_ACRES[1]:
        doubts.append(
            f"That is very {'large' if shape.area / ACRE > _USUAL_ACRES[1] else 'small'} for one field: {size}."
        )
    others = fields.take(np.flatnonzero(np.arange(len(fields)) != farm.field_names.place(replacing)))
    _, met, shared = overlapping(np.array([shape], object), others.shapes, HAIRLINE)
    for place, ground in zip(met.tolist(), shared, strict=True):
        doubts.append(f'It overlaps "{others.names[place]}" by {size_in_words(ground)}.')
    rest = _pieces(shape.difference(shapely.union_all(others.shapes[met]))) if len(met) else []
    return SketchReview(shape, size, doubts, shapely.union_all(rest) if rest else None)


def split_by_line(farm: FarmSnapshot, field: str, line: Mapping[str, Any]) -> dict[str, BaseGeometry]:
    """Return the pieces into which a GeoJSON line cuts a field, by a name to suggest for each, for `split_field`."""
    (place,) = farm.places_of([field])
    whole, name = farm.site.fields.shapes[place], farm.field_names[place]
    pieces = _pieces(shapely.ops.split(whole, _carried_on(state_shape(line))))
    if len(pieces) <= len(_pieces(whole)):
        raise InputError(f'The line does not cross "{name}". Draw it from one edge to another.')
    east, north = shapely.get_coordinates(shapely.centroid(pieces)).T
    is_across = np.ptp(east) > np.ptp(north)
    sides = ("west", "east") if is_across else ("north", "south")
    order = np.argsort(east if is_across else -north).tolist()
    return {f"{name} {sides[at] if len(pieces) == 2 else at + 1}": pieces[each] for at, each in enumerate(order)}


def boundaries(farm: FarmSnapshot, names: Collection[str]) -> dict[str, BaseGeometry]:
    """Return the boundaries of the fields that have these names."""
    fields = farm.site.fields
    return {name: shape for name, shape in zip(fields.names, fields.shapes, strict=True) if name in names}


def field_at(farm: FarmSnapshot, point: Mapping[str, Any]) -> str | None:
    """Return the name of the field at a GeoJSON point."""
    fields = farm.site.fields
    return next(compress(fields.names, shapely.intersects(fields.shapes, state_shape(point))), None)


def size_in_words(shape: BaseGeometry) -> str:
    """Return an area's acres or a line's feet, or "" for a point."""
    if shapely.get_dimensions(shape) == 2:
        return f"{spoken_acres(shape.area / ACRE)} acres"
    return f"{shape.length / FOOT:,.0f} ft" if shape.length else ""


def _outer_edges(drawn: BaseGeometry) -> Any:
    edges = shapely.get_exterior_ring(shapely.get_parts(drawn))
    return edges[shapely.is_geometry(edges)]


def _with_holes_cut(drawn: BaseGeometry) -> BaseGeometry:
    """Return a sketch as a valid shape. A hole that reaches past the edge trims it."""
    if shapely.get_dimensions(drawn) < 2:
        return shapely.get_parts(drawn)[0] if shapely.get_num_geometries(drawn) == 1 else drawn
    parts = []
    for part in shapely.get_parts(drawn):
        rings = (shapely.Polygon(ring) for ring in shapely.get_rings(part))
        edge, *holes = (shapely.make_valid(each, method="structure", keep_collapsed=False) for each in rings)
        parts.append(edge.difference(shapely.union_all(holes)))
    return shapely.union_all(parts)


def _carried_on(line: BaseGeometry) -> BaseGeometry:
    points = shapely.get_coordinates(shapely.remove_repeated_points(line))
    ends = points[[0, -1]]
    outward = ends - points[[1, -2]]
    first, last = ends + _OVERSHOOT_M * outward / np.maximum(np.hypot(*outward.T), 1e-9)[:, None]
    return shapely.LineString([first, *points, last])


def _pieces(ground: BaseGeometry) -> list[BaseGeometry]:
    return [each for each in shapely.get_parts(ground) if each.area > _SCRAP_ACRES * ACRE]
