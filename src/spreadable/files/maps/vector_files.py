"""Lists and loads layers of shapes: GIS formats through GDAL, KML, ISOXML, and tables of coordinates."""

import json
import math
import re
import sqlite3
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import polars as pl
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS
from shapely import Geometry
from shapely.errors import ShapelyError

from spreadable.actions import GiveOption, NameColumn
from spreadable.errors import InputError
from spreadable.facts.fact import TextFact
from spreadable.facts.soil import field
from spreadable.files import nesting, opening
from spreadable.files.cells.words import as_text, tidy
from spreadable.files.maps import layer_columns, projections, state_wells
from spreadable.files.maps.datasets import Dataset, MapFormat
from spreadable.files.maps.isoxml_fields import field_boundaries
from spreadable.files.maps.layer_columns import attribute_kind
from spreadable.files.maps.layer_request import LayerRequest, ListedLayer, RawLayer, quoted, shape_array
from spreadable.files.tables.cell_grid import frame_grid
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.table_reader import read_attributes, read_tables
from spreadable.land.site import Layer, Shapes
from spreadable.logic.columns import Floats
from spreadable.logic.terms import Rows

FEW_FEATURES = 5_000
"""A layer no larger is loaded whole, so that every feature's place can be checked."""
MOST_FEATURES = 200_000
_DIMENSIONS = {"Point": 0, "LineString": 1, "Polygon": 2}

_DEPTH = "DEPTH"
"""Where a skimmed collection notes how deep it goes. Its own keys are in lower case."""
_DEEPEST_KML = 64

_GdalInput = Path | bytes


def gdal_layers(request: LayerRequest, source: Dataset) -> list[ListedLayer]:
    is_json = source.format is MapFormat.GEOJSON
    dataset = safe_geojson(request, source.path) if is_json else source.for_gdal
    with reading_with_gdal(request):
        layers = pyogrio.list_layers(dataset)
    return [
        ListedLayer(name, partial(_load_gdal, request, dataset, place, name), _dimension(shape))
        for place, (own_name, shape) in enumerate(layers)
        if shape
        for name in [source.path.stem if is_json else own_name]
    ]


def safe_geojson(request: LayerRequest, path: Path) -> bytes:
    """Return a GeoJSON file as UTF-8 bytes. Refuse one that would make GDAL open another file or address."""
    opening.check_bytes(request.file, path.stat().st_size)
    text = opening.decode(path.read_bytes())
    try:
        document = json.loads(text, strict=False, parse_int=float, object_pairs_hook=partial(_skim, request))
    except RecursionError:
        raise _too_deep(request) from None
    except json.JSONDecodeError as error:
        raise request.refusal(f"It is not valid JSON ({error}).", "Export it again as GeoJSON.") from None
    keys = set(document) if isinstance(document, dict) else set()
    if not {"features", "geometry", "coordinates", "geometries"} & keys or "command_line" in keys:
        raise request.refusal("It is JSON, but holds no features.", "Export it as GeoJSON.")
    return text.replace("<", r"\u003c").encode()  # Lest a text in it be taken for the XML of a VRT.


def _skim(request: LayerRequest, members: list[tuple[str, Any]]) -> dict[str, Any]:
    """Check one JSON object, and return it without its lists, which are nearly all of its bulk."""
    skimmed = {name.lower(): None if isinstance(value, list) else value for name, value in members}
    crs = skimmed.get("crs")
    if isinstance(crs, dict) and str(crs.get("type")).lower().startswith(("link", "url")):
        raise request.refusal(
            'Its "crs" is a link, which is not followed.', "Delete it, and name the system.", GiveOption("crs")
        )
    if str(skimmed.get("type")).lower() == "featurecollection":
        _check_features(request, dict(members).get("features"))
    if isinstance(parts := {name.lower(): value for name, value in members}.get("geometries"), list):
        depths = (part.get(_DEPTH, 0) for part in parts if isinstance(part, dict))
        skimmed[_DEPTH] = depth = 1 + max(depths, default=0)
        if depth > nesting.DEEPEST:
            raise _too_deep(request)
    return skimmed


def _too_deep(request: LayerRequest) -> InputError:
    return request.refusal(nesting.TOO_DEEP, "Delete that shape, or export the file again.")


def _check_features(request: LayerRequest, features: object) -> None:
    """Refuse a feature whose type is misspelled, which GDAL would skip in silence."""
    if not isinstance(features, list):
        raise request.refusal('It has no list of "features".', "Export it again as GeoJSON.")
    for number, feature in enumerate(features, 1):
        if not isinstance(feature, dict) or feature.get("type") != "Feature":
            raise request.refusal(f'Feature {number} lacks "type": "Feature".', "Correct it, or export the file again.")


def _dimension(shape: str) -> int | None:
    return next((dimension for name, dimension in _DIMENSIONS.items() if name in shape), None)


@contextmanager
def reading_with_gdal(request: LayerRequest) -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"):  # Of open rings, M values and the like, which are mended later.
        try:
            yield
        except (DataSourceError, DataLayerError, UnicodeError) as error:
            raise request.refusal(f"It cannot be read ({error}).", "Export it again, or get a new copy.") from None


def _load_gdal(request: LayerRequest, dataset: _GdalInput, place: int, name: str) -> RawLayer:
    read = partial(pyogrio.raw.read, dataset, layer=place, force_2d=True, datetime_as_string=True, return_fids=True)
    with reading_with_gdal(request):
        info = pyogrio.read_info(dataset, layer=place, force_feature_count=True, force_total_bounds=True)
        crs, count, whole = projections.system_of(request, info["crs"]), info["features"], None
        if request.near is None or count <= FEW_FEATURES or info["total_bounds"] is None:
            if count > MOST_FEATURES:
                raise request.too_large(f"{count:,} features")
            batches = [read()]
        else:
            whole = _extent(request, info["total_bounds"], crs)
            batches = [read(where=_has_no_place(info))]
            if (mask := _mask(request.near, crs)) is not None:
                batches.append(read(mask=mask, max_features=MOST_FEATURES + 1))
    metas, ids, shapes, values = zip(*batches, strict=True)
    rows = np.unique(np.concatenate(ids), return_index=True)[1] if whole else slice(None)
    wkb = np.concatenate(shapes)[rows]
    if len(wkb) > MOST_FEATURES:
        raise request.too_large(f"over {MOST_FEATURES:,} features near the fields")
    if isinstance(dataset, Path) and info["driver"] == "GPKG":
        _refuse_deep_shapes(request, dataset, info, np.concatenate(ids)[rows][~wkb.astype(bool)].tolist())
    cells = (shape_array(cell for batch in column for cell in batch)[rows] for column in zip(*values, strict=True))
    records = _attributes(request, name, len(wkb), dict(zip(metas[0]["fields"], cells, strict=True)))
    return RawLayer(name, shapely.from_wkb(wkb, on_invalid="fix"), crs, records, whole)


def _refuse_deep_shapes(request: LayerRequest, path: Path, info: Mapping[str, Any], shapeless: list[int]) -> None:
    """Look into the rows of a GeoPackage for which GDAL gave no shape. It drops one that is too deep in silence."""
    column, table = (info[name].replace('"', '""') for name in ("geometry_name", "layer_name"))
    query = f'SELECT "{column}" FROM "{table}" WHERE rowid = ?'
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        if any(
            nesting.wkb_is_too_deep(nesting.wkb_in(blob)) for row in shapeless for (blob,) in db.execute(query, [row])
        ):
            raise _too_deep(request)


def _extent(request: LayerRequest, bounds: projections.Box, crs: CRS) -> shapely.Geometry:
    box = projections.moved_box(bounds, crs)
    region = projections.moved_box(projections.REGION.bounds, projections.STATE, crs)
    if not shapely.intersects(region, shapely.box(*bounds)):
        raise projections.outside(request, shape_array([shapely.box(*bounds).centroid]), crs)
    return box or projections.REGION


def _mask(near: shapely.Geometry, crs: CRS) -> shapely.Geometry | None:
    """Return `near` in `crs`, widened a little, as straight edges bend in another system."""
    widened = shapely.segmentize(shapely.buffer(near, 10, quad_segs=2), 500)
    mask = projections.moved(shape_array([widened]), projections.STATE, crs)[0]
    return shapely.make_valid(mask) if mask else None


def _has_no_place(info: dict[str, Any]) -> str:
    """Return the SQL filter for features with no geometry, which a spatial filter would skip in silence."""
    if info["driver"] == "GeoJSON":
        return "OGR_GEOMETRY IS NULL OR OGR_GEOM_WKT LIKE '%EMPTY'"
    if info["driver"] != "GPKG":
        return "OGR_GEOMETRY IS NULL"
    column = '"{}"'.format(info["geometry_name"].replace('"', '""'))
    return f"{column} IS NULL OR ST_IsEmpty({column})"


def isoxml_layers(request: LayerRequest, path: Path) -> list[ListedLayer]:
    if request.kind is not Layer.FIELDS:
        raise request.refusal("It is ISOXML task data.", "Import it as fields, or as a track.")
    return [ListedLayer(path.stem, partial(_load_isoxml, request, path), projections.POLYGONS)]


def _load_isoxml(request: LayerRequest, path: Path) -> RawLayer:
    fields = field_boundaries(path)
    shapes = shape_array(shape for _, shape in fields)
    if shapely.is_missing(shapes).all():
        raise request.refusal("It holds no field boundary.", "Export it from the terminal again, with its fields.")
    records = _attributes(request, path.stem, len(fields), {"name": [name for name, _ in fields]})
    return RawLayer(path.stem, shapes, projections.system_of(request, projections.DEGREES), records)


_TABLE_ROW = re.compile(r"(?is)<t[dh][^<>]*>([^<>]+)</t[dh]>\s*<td[^<>]*>([^<>]*)</td>")
_PREFIX = re.compile(r"(?<=<)(/?)\w+:|\sxsi:\w+=\"[^\"]*\"")


def kml_layers(request: LayerRequest, path: Path) -> list[ListedLayer]:
    """Return a layer for each KML folder. GDAL is not used, as not every build of it reads ExtendedData."""
    opening.check_bytes(request.file, path.stat().st_size)
    text = opening.decode(path.read_bytes()).lstrip()
    if "<!ENTITY" in text:
        raise request.refusal("It defines XML entities, which KML does not use.", "Save it again from Google Earth.")
    try:
        root = ElementTree.fromstring(_PREFIX.sub(r"\1", text))  # Google Earth uses prefixes that it never declares.
    except ElementTree.ParseError as error:
        raise request.refusal(f"It is not valid KML ({error}).", "Save it again from Google Earth.") from None
    level = [root]
    for _ in range(_DEEPEST_KML):
        level = [child for element in level for child in element]
    if level:
        raise _too_deep(request)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.find(".//NetworkLink") is not None:
        request.warn("It links to other maps, which were not read.", "Save their contents as files, and import those.")
    folders: dict[str, list[Element]] = {}
    for name, placemark in _placemarks(root, path.stem):
        folders.setdefault(name, []).append(placemark)
    return [
        ListedLayer(name, partial(_load_kml, request, name, placemarks), is_folder=True)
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


def _load_kml(request: LayerRequest, name: str, placemarks: list[Element]) -> RawLayer:
    rows = [_data(placemark) for placemark in placemarks]
    headers = dict.fromkeys(header for row in rows for header in row)
    records = _attributes(request, name, len(rows), {header: [row.get(header) for row in rows] for header in headers})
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
            *(shapely.Point(*points) for each in placemark.iter("Point") if (points := _kml_points(each))),
            *(shapely.LineString(_kml_points(each)) for each in placemark.iter("LineString")),
            *(
                shapely.LineString(_kml_points(each))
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
        _kml_points(ring) for side in ("outer", "inner") for ring in element.findall(f"{side}BoundaryIs/LinearRing")
    )
    return shapely.Polygon(shell, list(filter(None, holes)))


def _kml_points(element: Element) -> list[tuple[float, float]]:
    """Return the longitudes and latitudes in an element, whether commas or spaces part its points.

    Where they are not parted as KML asks, each of Wisconsin's longitudes begins a point.
    """
    text = element.findtext("coordinates", "")
    tuples = [each.split(",") for each in re.sub(r"\s*,\s*", ",", text).strip(", \t\n").split()]
    if any(len(each) not in (2, 3) for each in tuples):
        tuples = [each.split() for each in re.split(r"\s(?=-[89]\d\.)", text.replace(",", " ").strip())]
    if any(len(each) > 3 for each in tuples):
        raise ValueError(text)
    return [(float(x), float(y)) for x, y, *_ in tuples]


_PART = r"(\d+(?:\.\d*)?)"
_ANGLE = re.compile(
    rf"""'?([nsew+-]?) ?{_PART}(?:(?: ?(?:°|o|d|deg|:|-) ?| ){_PART}(?:(?: ?(?:'|m|min|:|-) ?| ){_PART})?)?"""
    r"""[ °o'"\u2032]*([nsew]?)"""
)
_LEDGER_MINUS = re.compile(r"^(?:\(([\d.]+)\)|([\d.]+)-)$")
_EXPONENT = re.compile(r"[+-]?\d(?:\.\d+)?e[+-]?\d+")
_GROUPED = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_COARSE = re.compile(r"-?\d+(?:[.,]\d{1,3})?")
_PAIR = re.compile(r"\(?(.+?)(?:\s*[,;/]\s*|(?<=[\dNn])\s+(?=-)|(?<=[\d\"°][Nn])\s+)([^,;()]+)\)?")


def table_layers(request: LayerRequest, path: Path) -> list[ListedLayer]:
    return [
        ListedLayer(name, partial(_load_table, request, name, records), is_folder=request.kind is Layer.FIELDS)
        for records in read_tables(layer_columns.table_kind(request.kind), path, request.columns)
        for name in [records.sheet or path.stem]
    ]


def read_angle(text: str) -> float:
    """Return the degrees in "-87.68", "87°40'48\"W" or "N 44 37.74". NaN if it is none of those."""
    text = _LEDGER_MINUS.sub(r"-\1\2", tidy(text).replace(",", "."))
    if not (match := _ANGLE.fullmatch(text)):
        return float(text) if _EXPONENT.fullmatch(text) else math.nan
    before, *parts, after = match.groups()
    degrees, minutes, seconds = (float(part or 0) for part in parts)
    leading = [part for part in parts if part][:-1]
    if max(minutes, seconds) >= 60 or any("." in part for part in leading):
        return math.nan
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if {before, after} & {"-", "s", "w"} else 1)


def _read_length(text: str) -> float:
    text = tidy(text).replace(" ", "")
    try:
        return float(text.replace(",", "" if _GROUPED.fullmatch(text) else "."))
    except ValueError:
        return math.nan


def _load_table(request: LayerRequest, name: str, records: ParsedTable) -> RawLayer:
    shapes, crs = _places(request, records)
    if request.kind is Layer.WELLS:
        records = replace(records, facts=state_wells.with_rounding_errors(records.facts))
    return RawLayer(name, shapes, crs, records, typed=True)


def _places(request: LayerRequest, records: ParsedTable) -> tuple[Shapes, CRS | None]:
    named = {name for names in records.understood.values() for name in names}

    def has(*facts: TextFact) -> bool:
        return all(fact.name in named for fact in facts)

    def texts(fact: TextFact) -> list[str]:
        return list(map(records.facts.given(fact).at, range(records.facts.size)))

    for fact, declared in ((layer_columns.outline_in_degrees, projections.DEGREES), (layer_columns.outline, None)):
        if records.facts.stated(fact).any():
            return _outlines(request, texts(fact), declared)
    in_degrees = has(layer_columns.latitude, layer_columns.longitude)
    if has(layer_columns.easting, layer_columns.northing) and (request.crs or not in_degrees):
        crs = projections.system_of(request, None)
        if crs.is_projected or not in_degrees:
            return _points(request, texts(layer_columns.easting), texts(layer_columns.northing), crs), crs
    if in_degrees or has(layer_columns.position):
        crs = request.crs or projections.DEGREES
        if in_degrees:
            return _points(request, texts(layer_columns.longitude), texts(layer_columns.latitude), crs), crs
        pairs = [
            match.groups() if (match := _PAIR.fullmatch(text)) else ("", "") for text in texts(layer_columns.position)
        ]
        return _points(request, [x for _, x in pairs], [y for y, _ in pairs], crs), crs
    if request.kind is Layer.FIELDS and (has(field) or has(layer_columns.title) or has(layer_columns.land_unit)):
        return np.full(records.facts.size, None), None
    lack, example = "gives both latitude and longitude, or both x and y, or WKT", NameColumn("North", "latitude")
    if request.kind is Layer.FIELDS:
        lack, example = "names the field", NameColumn("Parcel", "field")
    raise request.refusal(
        f"No column {lack}. Its headers are {quoted(records.cells.columns, 20)}.",
        "Say what yours mean.",
        example,
    )


def _outlines(request: LayerRequest, texts: list[str], declared: CRS | None) -> tuple[Shapes, CRS]:
    """Return the shapes in well-known text, and their system, which PostGIS writes before each as SRID."""
    if any(map(nesting.wkt_is_too_deep, texts)):
        raise _too_deep(request)
    codes = {match[1] for text in texts if (match := re.match(r"SRID=(\d+);", text))}
    crs = projections.system_of(request, f"EPSG:{codes.pop()}" if len(codes) == 1 else declared)
    bare = np.array([text.rpartition(";")[2] or None for text in texts], object)
    try:
        return shapely.from_wkt(bare, on_invalid="fix"), crs
    except NotImplementedError:
        raise request.refusal("Its WKT holds curves.", "Export it as a GeoPackage.") from None


def _points(request: LayerRequest, xs: list[str], ys: list[str], crs: CRS) -> Shapes:
    read: Callable[[str], float] = read_angle if crs.is_geographic else _read_length
    x: Floats = np.array([read(text) for text in xs], float)
    y: Floats = np.array([read(text) for text in ys], float)
    if crs.is_geographic:
        if (unsigned := (x > 86) & (x < 94) & (y > 42) & (y < 48)).any():
            request.warn("Longitudes without a minus sign were read as west, as all of Wisconsin's are.")
            x[unsigned] *= -1
        if any(_COARSE.fullmatch(one) and _COARSE.fullmatch(other) for one, other in zip(xs, ys, strict=True)):
            request.warn("Some places have under four decimals, and may be 200 ft or more off.", "Give five or six.")
    return shape_array(shapely.Point(at) if np.isfinite(at).all() else None for at in zip(x, y, strict=True))


def _attributes(request: LayerRequest, layer: str, size: int, columns: Mapping[str, Iterable[object]]) -> ParsedTable:
    texts = {name: [as_text(value) or None for value in values] for name, values in columns.items() if name}
    grid = frame_grid(pl.DataFrame(texts, dict.fromkeys(texts, pl.String)), request.file)
    sheet = None if request.file.startswith(f"{layer}.") else layer
    records = read_attributes(attribute_kind(request.kind), replace(grid, sheet=sheet), request.columns)
    return records if texts else replace(records, lines=np.arange(1, size + 1), facts=Rows(size, {}))
