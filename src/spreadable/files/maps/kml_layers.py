"""Lists and loads the folders of a KML file, as Google Earth and ArcGIS write it."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

import shapely
from shapely import Geometry
from shapely.errors import ShapelyError

from spreadable.files.maps import projections
from spreadable.files.maps.layer_columns import read_layer_attributes
from spreadable.files.maps.layer_request import LayerRequest, ListedLayer, RawLayer, shape_array
from spreadable.files.xml_files import parse_xml

_DEEPEST = 64
_TABLE_ROW = re.compile(r"(?is)<t[dh][^<>]*>([^<>]+)</t[dh]>\s*<td[^<>]*>([^<>]*)</td>")
_PREFIX = re.compile(r"(?<=<)(/?)\w+:|\sxsi:\w+=\"[^\"]*\"")


def kml_layers(request: LayerRequest, path: Path) -> list[ListedLayer]:
    """Return a layer for each KML folder. GDAL is not used, as not every build of it reads ExtendedData."""
    root = parse_xml(path, partial(_PREFIX.sub, r"\1"))  # Google Earth uses prefixes that it never declares.
    level = [root]
    for _ in range(_DEEPEST):
        level = [child for element in level for child in element]
    if level:
        raise request.too_deep()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.find(".//NetworkLink") is not None:
        request.warn("It links to other maps, which were not read.", "Save their contents as files, and import those.")
    folders: dict[str, list[Element]] = {}
    for name, placemark in _placemarks(root, path.stem):
        folders.setdefault(name, []).append(placemark)
    return [
        ListedLayer(name, partial(_load, request, name, placemarks), is_folder=True)
        for name, placemarks in (folders or {path.stem: []}).items()
    ]


def _placemarks(root: Element, file: str) -> Iterator[tuple[str, Element]]:
    """Yield each placemark, with the path of its folder."""
    stack: list[tuple[tuple[str, ...], Element]] = [((), root)]
    while stack:
        folders, element = stack.pop()
        if element.tag == "Placemark":
            yield "/".join(folders) or file, element
            continue
        if element.tag == "Folder":
            folders = (*folders, element.findtext("name", "").strip() or "folder")
        stack.extend((folders, child) for child in reversed(element))


def _load(request: LayerRequest, name: str, placemarks: list[Element]) -> RawLayer:
    rows = [_data(placemark) for placemark in placemarks]
    headers = dict.fromkeys(header for row in rows for header in row)
    records = read_layer_attributes(
        request, name, len(rows), {header: [row.get(header) for row in rows] for header in headers}
    )
    return RawLayer(
        name, shape_array(map(_shape, placemarks)), projections.system_of(request, projections.DEGREES), records
    )


def _data(placemark: Element) -> dict[str, str]:
    """Return a placemark's attributes, including the HTML table that ArcGIS writes in its description."""
    cells = [
        *_TABLE_ROW.findall(placemark.findtext("description", "").replace("&lt;Null&gt;", "")),
        *((each.get("name", ""), each.findtext("value", "")) for each in placemark.iter("Data")),
        *((each.get("name", ""), each.text or "") for each in placemark.iter("SimpleData")),
        ("name", placemark.findtext("name", "")),
    ]
    return {header.strip(): cell.strip() for header, cell in cells if cell.strip()}


def _shape(placemark: Element) -> Geometry | None:
    """Return a placemark's shape, or None if any part of it cannot be read."""
    bounding = placemark.findall(".//Polygon//LinearRing")
    try:
        parts: list[Geometry] = [
            *(shapely.Point(*points) for each in placemark.iter("Point") if (points := _points(each))),
            *(shapely.LineString(_points(each)) for each in placemark.iter("LineString")),
            *(
                shapely.LineString(_points(each))
                for each in placemark.iterfind(".//LinearRing")
                if each not in bounding
            ),
            *(_polygon(each) for each in placemark.iter("Polygon")),
        ]
    except (ValueError, TypeError, ShapelyError):
        return None
    return parts[0] if len(parts) == 1 else shapely.GeometryCollection(parts)


def _polygon(element: Element) -> Geometry:
    shell, *holes = (
        _points(ring) for side in ("outer", "inner") for ring in element.findall(f"{side}BoundaryIs/LinearRing")
    )
    return shapely.Polygon(shell, list(filter(None, holes)))


def _points(element: Element) -> list[tuple[float, float]]:
    """Return the longitudes and latitudes in an element, whether commas or spaces part its points.

    If the separators are not as KML specifies, a new point is taken to start at each Wisconsin longitude.
    """
    text = element.findtext("coordinates", "")
    tuples = [each.split(",") for each in re.sub(r"\s*,\s*", ",", text).strip(", \t\n").split()]
    if any(len(each) not in (2, 3) for each in tuples):
        tuples = [each.split() for each in re.split(r"\s(?=-[89]\d\.)", text.replace(",", " ").strip())]
    if any(len(each) > 3 for each in tuples):
        raise ValueError(text)
    return [(float(x), float(y)) for x, y, *_ in tuples]
