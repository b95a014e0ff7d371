"""KML, as Google Earth and phone apps write it. Not every build of GDAL reads its ExtendedData, so this does."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import shapely
from shapely import Geometry
from shapely.errors import ShapelyError

from spreadable.files.maps import systems
from spreadable.files.maps.drawn import Drawn, Offer, attributes, shape_array
from spreadable.files.maps.request import Request
from spreadable.files.maps.sources import decoded
from spreadable.files.sheets import limits

_TABLE_ROW = re.compile(r"(?is)<t[dh][^<>]*>([^<>]+)</t[dh]>\s*<td[^<>]*>([^<>]*)</td>")
_PREFIX = re.compile(r"(?<=<)(/?)\w+:|\sxsi:\w+=\"[^\"]*\"")


def offers(request: Request, path: Path) -> list[Offer]:
    """A layer for each folder that holds placemarks."""
    limits.check_bytes(request.file, path.stat().st_size)
    text = decoded(path.read_bytes()).lstrip()
    if "<!ENTITY" in text:
        raise request.refusal("It defines XML entities, which KML does not use.", "Save it again from Google Earth.")
    try:
        root = ElementTree.fromstring(_PREFIX.sub(r"\1", text))  # Google Earth uses prefixes that it never declares.
    except ElementTree.ParseError as error:
        raise request.refusal(f"It is not valid KML ({error}).", "Save it again from Google Earth.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.find(".//NetworkLink") is not None:
        request.warn("It links to other maps, which were not read.", "Save their contents as files, and import those.")
    folders: dict[str, list[Element]] = {}
    for name, placemark in _placemarks(root, path.stem):
        folders.setdefault(name, []).append(placemark)
    return [
        Offer(name, partial(_load, request, name, placemarks), is_folder=True)
        for name, placemarks in (folders or {path.stem: []}).items()
    ]


def _placemarks(root: Element, file: str) -> Iterator[tuple[str, Element]]:
    """Each placemark, with the path of its folder."""
    stack: list[tuple[tuple[str, ...], Element]] = [((), root)]
    while stack:
        folders, element = stack.pop()
        if element.tag == "Placemark":
            yield "/".join(folders) or file, element
            continue
        if element.tag == "Folder":
            folders = (*folders, element.findtext("name", "").strip() or "folder")
        stack.extend((folders, child) for child in reversed(element))


def _load(request: Request, name: str, placemarks: list[Element]) -> Drawn:
    rows = [_data(placemark) for placemark in placemarks]
    headers = dict.fromkeys(header for row in rows for header in row)
    records = attributes(request, name, len(rows), {header: [row.get(header) for row in rows] for header in headers})
    return Drawn(name, shape_array(map(_shape, placemarks)), systems.system_of(request, systems.DEGREES), records)


def _data(placemark: Element) -> dict[str, str]:
    """ArcGIS writes its columns as an HTML table in the description."""
    cells = [
        *_TABLE_ROW.findall(placemark.findtext("description", "").replace("&lt;Null&gt;", "")),
        *((each.get("name", ""), each.findtext("value", "")) for each in placemark.iter("Data")),
        *((each.get("name", ""), each.text or "") for each in placemark.iter("SimpleData")),
        ("name", placemark.findtext("name", "")),
    ]
    return {header.strip(): cell.strip() for header, cell in cells if cell.strip()}


def _shape(placemark: Element) -> Geometry | None:
    """None if any part cannot be read."""
    try:
        parts: list[Geometry] = [
            *(shapely.Point(*points) for each in placemark.iter("Point") if (points := _points(each))),
            *(shapely.LineString(_points(each)) for each in placemark.iter("LineString")),
            *(shapely.LineString(_points(each)) for each in placemark.findall("LinearRing")),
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
    tuples = re.sub(r"\s*,\s*", ",", element.findtext("coordinates", "")).split()
    return [(float(x), float(y)) for x, y, *_ in (each.split(",") for each in tuples)]
