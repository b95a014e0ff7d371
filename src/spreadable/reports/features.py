"""A farm's map and a job's zones as GeoJSON."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.errors import InputError
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.maps.layer_request import shape_array
from spreadable.files.maps.projections import DEGREES, STATE, moved
from spreadable.land.counties import outlines
from spreadable.land.site import ACRE, Layer, Shapes
from spreadable.planning.farm_maps import JobMap
from spreadable.store.loading import StoredFarm
from spreadable.store.log_entries import spelled

Json = dict[str, Any]
_PLACES = 7
"""Of a degree: about a centimetre."""


def geometries(shapes: Shapes) -> list[Json | None]:
    rounded = shapely.transform(moved(shapes, STATE, DEGREES), lambda points: points.round(_PLACES))
    return list(
        json.loads(f"[{','.join(text or 'null' for text in shapely.to_geojson(shapely.orient_polygons(rounded)))}]")
    )


def on_the_state_map(geometry: object) -> BaseGeometry:
    shape = shapely.from_geojson(json.dumps(geometry), on_invalid="ignore")
    (placed,) = moved(shape_array([shape]), DEGREES)
    if not isinstance(placed, BaseGeometry):
        raise InputError("That is no place on the map. Check it, or draw it again.")
    return placed


def collection(shapes: Shapes, properties: Iterable[Mapping[str, object]]) -> Json:
    features = zip(geometries(shapes), properties, strict=True)
    return {
        "type": "FeatureCollection",
        "features": [{"type": "Feature", "geometry": shape, "properties": each} for shape, each in features],
    }


def fields(farm: FarmSnapshot) -> Json:
    """One with no boundary has no geometry."""
    shapes = shape_array([*farm.site.fields.shapes, *[None] * len(farm.unbounded)])
    return collection(
        shapes,
        (
            {"field": facts.pop("field"), "acres": shape and round(shape.area / ACRE, 4), "facts": facts}
            for shape, facts in zip(shapes, map(dict, spelled(farm.fields)), strict=True)
        ),
    )


def things(farm: StoredFarm, layer: Layer) -> Json:
    """Of any layer but the fields, each with the row that holds it. Of bedrock, only the probes."""
    table = farm.layers[layer].table
    shown = (shapely.get_dimensions(table.rows.shapes) == 0 if layer is Layer.BEDROCK else table.has_place).nonzero()[0]
    rows = table.rows.take(shown)
    about = zip(table.ids[shown].tolist(), rows.names, spelled(rows.facts), strict=True)
    return collection(rows.shapes, ({"id": id_, "name": name, "facts": facts} for id_, name, facts in about))


def zones(job: JobMap) -> Json:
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


def counties() -> Json:
    names, shapes = outlines()
    return collection(shapely.simplify(shapes, 300), ({"name": name} for name in names))
