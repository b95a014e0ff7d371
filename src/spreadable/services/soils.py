"""The soil survey, from USDA's Soil Data Access."""

import shapely
from shapely import Geometry

from spreadable.files.maps.layer_request import shape_array
from spreadable.files.maps.projections import DEGREES, STATE, moved
from spreadable.services import LATER, unusable
from spreadable.services.arcgis import Box, Feature, boxes
from spreadable.services.client import Client, as_object
from spreadable.services.service_settings import Endpoint

_SIDE = 3_000
"""The side in metres of each box requested. The service has no paging, and refuses a reply of over about 32 MB."""
_UNSURVEYED = 0.001
"""The share of the ground that may fall in cracks between the polygons. It stays unknown."""


def map_units(client: Client, source: Endpoint, ground: Geometry) -> list[Feature]:
    """Return the soil polygons on the ground. All of the state is surveyed, so a gap raises `ServiceError`."""
    units: dict[str, Feature] = {}
    for box in boxes(ground, _SIDE):
        units |= _units(client, source, box)
    covered = shapely.union_all([shapely.make_valid(each.shape) for each in units.values()])
    if (bare := shapely.difference(ground, covered).area / shapely.area(ground)) > _UNSURVEYED:
        raise unusable(source.address, f"sent no soils for {bare:.1%} of the ground", LATER)
    return list(units.values())


def _units(client: Client, source: Endpoint, box: Box) -> dict[str, Feature]:
    """Return the soil polygons in a box, by key. The query holds only our own numbers and vetted column names."""
    outline = shapely.to_wkt(moved(shape_array([shapely.box(*box)]), STATE, DEGREES)[0], rounding_precision=6)
    query = (
        f"SELECT p.mupolygonkey, p.mupolygongeo.STAsText() AS geom, a.{', a.'.join(source.columns.values())} "
        "FROM mupolygon p LEFT JOIN muaggatt a ON a.mukey = p.mukey "
        f"WHERE p.mupolygongeo.STIntersects(geometry::STGeomFromText('{outline}', 4326)) = 1"
    )
    reply = as_object(source.address, client.post(source.address, {"query": query, "format": "JSON+COLUMNNAME"}))
    try:
        return {
            str(key): Feature(_placed(wkt), dict(zip(source.columns, cells, strict=True)))
            for key, wkt, *cells in reply.get("Table", [])[1:]
        }
    except (KeyError, TypeError, ValueError, shapely.errors.ShapelyError):
        raise unusable(source.address, "sent a table that is not the one asked for") from None


def _placed(wkt: str) -> Geometry:
    shape: Geometry | None = moved(shape_array([shapely.from_wkt(wkt)]), DEGREES)[0]
    if not shape:
        raise ValueError(wkt)
    return shape
