"""Shapes as GeoJSON, in degrees."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import shapely

from spreadable.files.maps.projections import DEGREES, STATE, moved
from spreadable.land.site import Shapes

Json = dict[str, Any]
_PLACES = 7
"""Decimal places of a degree: about a centimetre."""


def geometries(shapes: Shapes) -> list[Json | None]:
    rounded = shapely.transform(moved(shapes, STATE, DEGREES), lambda points: points.round(_PLACES))
    return list(
        json.loads(f"[{','.join(text or 'null' for text in shapely.to_geojson(shapely.orient_polygons(rounded)))}]")
    )


def collection(shapes: Shapes, properties: Iterable[Mapping[str, object]]) -> Json:
    features = zip(geometries(shapes), properties, strict=True)
    return {
        "type": "FeatureCollection",
        "features": [{"type": "Feature", "geometry": shape, "properties": each} for shape, each in features],
    }
