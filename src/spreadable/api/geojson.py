"""A farm's map and a job's zones in degrees, for a front end that draws them; and a drawn shape for the farm."""

import json
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.api.farm_file import FarmFile
from spreadable.errors import InputError
from spreadable.files.maps.layer_request import shape_array
from spreadable.files.maps.projections import DEGREES, STATE, moved, moved_points
from spreadable.land.counties import outlines
from spreadable.land.site import ACRE, Layer
from spreadable.logic.columns import Floats
from spreadable.planning.farm_maps import JobMap
from spreadable.reports.geojson_shapes import Json, collection
from spreadable.reports.maps.symbols import SYMBOLS
from spreadable.store.fact_text import spelled
from spreadable.store.loading import StoredFarm

_COUNTY_TOLERANCE_M, _ZONE_TOLERANCE_M = 300, 0.3


class CompactPolygons(NamedTuple):
    """Polygons in a form that is much smaller than GeoJSON. A hole winds the other way."""

    corners: Floats
    """Longitude and latitude, ring after ring."""
    sizes: list[int]
    """How many corners each ring has."""
    zones: list[int]
    """The place of each ring's zone among the job's `shapes`."""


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


def layers(farm: FarmFile) -> dict[str, Json]:
    """Return the fields and each layer that has a symbol, from the bottom up. Of bedrock, only the probe points."""
    stored = farm.stored
    return {Layer.FIELDS: fields(farm)} | {layer: _features(stored, layer) for layer in (*SYMBOLS, Layer.BEDROCK)}


def _features(farm: StoredFarm, layer: Layer) -> Json:
    table = farm.layers[layer].table
    shown = (shapely.get_dimensions(table.rows.shapes) == 0 if layer is Layer.BEDROCK else table.has_place).nonzero()[0]
    rows = table.rows.take(shown)
    about = zip(table.ids[shown].tolist(), rows.names, spelled(rows.facts), strict=True)
    return collection(rows.shapes, ({"id": id_, "name": name, "facts": facts} for id_, name, facts in about))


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


def zone_rings(job: JobMap) -> CompactPolygons:
    """Return the outlines of the zones of `job`, simplified for a screen."""
    simple = shapely.orient_polygons(shapely.simplify(job.shapes, _ZONE_TOLERANCE_M))
    parts, zone = shapely.get_parts(simple, return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    corners = moved_points(shapely.get_coordinates(rings), STATE, DEGREES) if len(rings) else np.zeros(0)
    return CompactPolygons(corners, shapely.get_num_coordinates(rings).tolist(), zone[part].tolist())


def counties() -> Json:
    """Return Wisconsin's counties, simplified for a backdrop."""
    names, shapes = outlines()
    return collection(shapely.simplify(shapes, _COUNTY_TOLERANCE_M), ({"name": name} for name in names))


def state_shape(geometry: object) -> BaseGeometry:
    """Return a GeoJSON geometry as a shape in EPSG:3071, which is what `Farm.draw` takes."""
    shape = shapely.from_geojson(json.dumps(geometry), on_invalid="ignore")
    (placed,) = moved(shape_array([shape]), DEGREES)
    if not isinstance(placed, BaseGeometry):
        raise InputError("That is no place on the map. Check it, or draw it again.")
    return placed
