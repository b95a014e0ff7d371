"""Reads the fields in a terminal's ISOXML task data."""

from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

import shapely
from shapely import Geometry

from spreadable.errors import InputError
from spreadable.files.maps import projections
from spreadable.files.maps.layer_columns import read_layer_attributes
from spreadable.files.maps.layer_request import LayerRequest, ListedLayer, RawLayer, shape_array
from spreadable.files.xml_files import parse_xml
from spreadable.land.site import Layer

_BOUNDARY = "1"
_OUTER_RING, _HOLE = "1", "2"


def isoxml_layers(request: LayerRequest, path: Path) -> list[ListedLayer]:
    if request.kind is not Layer.FIELDS:
        raise request.refusal("It is ISOXML task data.", "Import it as fields, or as a track.")
    return [ListedLayer(path.stem, partial(_load, request, path), projections.POLYGONS)]


def _load(request: LayerRequest, path: Path) -> RawLayer:
    fields = _field_boundaries(path)
    shapes = shape_array(shape for _, shape in fields)
    if shapely.is_missing(shapes).all():
        raise request.refusal("It holds no field boundary.", "Export it from the terminal again, with its fields.")
    records = read_layer_attributes(request, path.stem, len(fields), {"name": [name for name, _ in fields]})
    return RawLayer(path.stem, shapes, projections.system_of(request, projections.DEGREES), records)


def _field_boundaries(path: Path) -> list[tuple[str, Geometry | None]]:
    """Return each field's name and its boundary in degrees, or None for a boundary that is missing or damaged."""
    documents = [root := parse_xml(path)]
    beside = {each.name.upper(): each for each in path.parent.iterdir()}
    for name in (f"{each.get('A', '')}.XML".upper() for each in root.iter("XFR")):
        if name.startswith("PFD"):
            if name not in beside:
                raise InputError(f"{path.name} keeps its fields in {name}. Import the whole TASKDATA folder, or a zip.")
            documents.append(parse_xml(beside[name]))
    return [(each.get("C") or each.get("A", ""), _boundary(each)) for file in documents for each in file.iter("PFD")]


def _boundary(field: Element) -> Geometry | None:
    parts = []
    try:
        for polygon in field.iterfind(f"PLN[@A='{_BOUNDARY}']"):
            holes = _rings(polygon, _HOLE)
            for ring in _rings(polygon, _OUTER_RING):
                own = [each.exterior for each in holes if each.area < ring.area and ring.intersects(each)]
                parts.append(shapely.Polygon(ring.exterior, own))
    except ValueError:
        return None
    return shapely.MultiPolygon(parts) if parts else None


def _rings(polygon: Element, kind: str) -> list[shapely.Polygon]:
    return [
        shapely.Polygon([(float(point.get("D", "")), float(point.get("C", ""))) for point in line.iterfind("PNT")])
        for line in polygon.iterfind(f"LSG[@A='{kind}']")
    ]
