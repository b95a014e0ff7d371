"""A farm's map and a job's zones in degrees, for a front end that draws them; and a drawn shape for the farm."""

import base64
import json
import weakref
from collections.abc import Mapping, Sequence
from itertools import pairwise

import shapely
from msgspec.structs import asdict
from shapely.geometry.base import BaseGeometry

from spreadable.api.farm_file import FarmFile
from spreadable.errors import InputError
from spreadable.files.maps.layer_request import shape_array
from spreadable.files.maps.projections import DEGREES, STATE, moved, moved_points
from spreadable.land.counties import outlines
from spreadable.land.site import ACRE
from spreadable.planning.farm_maps import JobMap
from spreadable.reports.geojson_shapes import Json, collection
from spreadable.store.fact_text import spelled

_COUNTY_TOLERANCE_M, _ZONE_TOLERANCE_M = 300, 0.3
_rings: dict[int, list[str]] = {}
"""A cache of `zone_rings`, by the `id` of each zone's shape. An entry is dropped when its shape is collected."""


def fields(farm: FarmFile) -> Json:
    """Return every field with its acres and its own facts. One with no boundary has no geometry."""
    snapshot = farm.snapshot
    shapes = shape_array([*snapshot.site.fields.shapes, *[None] * len(snapshot.unbounded)])
    return collection(
        shapes,
        (
            {"field": facts.pop("field"), "acres": shape and round(shape.area / ACRE, 4), "facts": facts}
            for shape, facts in zip(shapes, map(dict, spelled(snapshot.fields)), strict=True)
        ),
    )


def zones(job: JobMap) -> Json:
    """Return every zone of `job`, with its answer."""
    about = (
        {
            "field": result.field,
            "acres": round(zone.acres, 4),
            "verdict": zone.verdict,
            "citations": list(dict.fromkeys(rule.cite for rule in zone.broken)),
            "needs": zone.needs,
            "max_rate": asdict(zone.max_rate),
        }
        for result in job.results
        for zone in result.zones
    )
    return collection(job.shapes, about)


def zone_rings(zones: Sequence[BaseGeometry]) -> list[list[str]]:
    """Return each zone's rings, simplified for a screen and far smaller than GeoJSON. A hole winds the other way.

    A ring is the base64 of its longitudes and latitudes, as 32-bit whole numbers of ten-millionths of a degree.
    """
    if new := list({id(each): each for each in zones if id(each) not in _rings}.values()):
        parts, zone = shapely.get_parts(shapely.orient_polygons(shape_array(new)), return_index=True)
        rings, part = shapely.get_rings(parts, return_index=True)
        rings = shapely.simplify(rings, _ZONE_TOLERANCE_M, preserve_topology=False)
        corners = (moved_points(shapely.get_coordinates(rings), STATE, DEGREES) * 1e7).round().astype("<i4")
        for each in new:
            _rings[id(each)] = []
            weakref.finalize(each, _rings.pop, id(each))
        ends = shapely.get_num_coordinates(rings).cumsum().tolist()
        for owner, (start, end) in zip(zone[part].tolist(), pairwise([0, *ends]), strict=True):
            _rings[id(new[owner])].append(base64.b64encode(corners[start : end - 1].tobytes()).decode())
    return [_rings[id(each)] for each in zones]


def counties() -> Json:
    """Return Wisconsin's counties, simplified for a backdrop."""
    names, shapes = outlines()
    return collection(shapely.simplify(shapes, _COUNTY_TOLERANCE_M), ({"name": name} for name in names))


def outlines_of(shapes: Mapping[str, BaseGeometry]) -> list[Json]:
    """Return a feature for each of some shapes in EPSG:3071, with its name."""
    return list(collection(shape_array(shapes.values()), ({"name": name} for name in shapes))["features"])


def state_shape(geometry: object) -> BaseGeometry:
    """Return a GeoJSON geometry as a shape in EPSG:3071, which is what `Farm.draw` takes."""
    shape = shapely.from_geojson(json.dumps(geometry), on_invalid="ignore")
    (placed,) = moved(shape_array([shape]), DEGREES)
    if not isinstance(placed, BaseGeometry):
        raise InputError("That is no place on the map. Check it, or draw it again.")
    return placed
