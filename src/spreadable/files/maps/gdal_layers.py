"""Lists and loads the layers of the GIS formats that GDAL reads."""

import json
import sqlite3
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import shapely
from msgspec.structs import replace
from numpy.typing import NDArray
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from spreadable.actions import GiveOption, NameColumn
from spreadable.facts import fertility, soil
from spreadable.files import nesting, opening
from spreadable.files.maps import projections
from spreadable.files.maps.datasets import Dataset, MapFormat
from spreadable.files.maps.layer_columns import read_layer_attributes
from spreadable.files.maps.layer_request import LayerRequest, ListedLayer, RawLayer, shape_array
from spreadable.files.tables.headers import header_key
from spreadable.files.tables.parsed import ParsedTable
from spreadable.land.site import Layer

FEW_FEATURES = 5_000
"""A layer no larger is loaded whole, so that every feature's place can be checked."""
MOST_FEATURES = 200_000
_DIMENSIONS = {"Point": 0, "LineString": 1, "Polygon": 2}

_LEAST_AT_ZERO = (soil.slope_pct, fertility.p_ppm, fertility.p_index, fertility.rotation_p_index)

_decoded = lru_cache(maxsize=4_096)(opening.decode)

_DEPTH = "DEPTH"
"""The key under which `_skim` records a collection's nesting depth. It cannot clash, as other keys are lower case."""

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
        raise request.too_deep() from None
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
            raise request.too_deep()
    return skimmed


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
            batches = [read(where=every_row(dataset, info))]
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
    columns: Mapping[str, Iterable[object]] = dict(zip(metas[0]["fields"], cells, strict=True))
    if is_shapefile := info["driver"] == "ESRI Shapefile":
        columns = {str(_recoded(header)): map(_recoded, own) for header, own in columns.items()}
    records = read_layer_attributes(request, name, len(wkb), columns)
    if is_shapefile and request.kind is Layer.FIELDS:
        records = _less_zeros(request, records, dict(zip(metas[0]["fields"], values[0], strict=True)))
    return RawLayer(name, shapely.from_wkb(wkb, on_invalid="fix"), crs, records, whole)


def _recoded(cell: object) -> object:
    """Return a text as it was typed. GDAL takes a table for Latin-1 unless its .cpg file has a name that it knows."""
    if isinstance(cell, str) and not cell.isascii() and max(cell) <= "\xff":
        return _decoded(cell.encode("latin-1"))
    return cell


def _less_zeros(request: LayerRequest, records: ParsedTable, columns: Mapping[str, NDArray[Any]]) -> ParsedTable:
    """Return the records with each 0 of `_LEAST_AT_ZERO` blanked, since ArcGIS writes a missing number as 0.

    A 0 stands if the table has blank numbers of its own, or if the user has named its column.
    """
    numbers = {header: cells for header, cells in columns.items() if cells.dtype.kind in "iuf"}
    if any(np.isnan(cells).any() for cells in numbers.values()):
        return records
    rows, named = records.facts, set(map(header_key, request.columns))
    for header, fact in product(numbers, _LEAST_AT_ZERO):
        is_unconfirmed = fact.name in records.understood.get(header, ()) and header_key(header) not in named
        if is_unconfirmed and (is_zero := rows.given(fact).high == 0).any():
            message = f'Each 0 under "{header}" was left blank, since a shapefile may have 0 for a blank.'
            request.warn(message, "If they are true, say what the column is.", NameColumn(header, fact.name))
            rows = rows.changed({fact: rows.given(fact).where(~is_zero, fact.blanks(rows.size))})
    return replace(records, facts=rows)


def every_row(dataset: _GdalInput, info: Mapping[str, Any]) -> str | None:
    """Return an always-true filter if a GeoPackage holds more rows than its stored count says, and else None.

    Without one, it is read only as far as that count. With one, a single bad shape stops the reading.
    """
    if info["driver"] != "GPKG":
        return None
    table = info["layer_name"].replace('"', '""')
    ((count,),) = pyogrio.raw.read(dataset, sql=f'SELECT count(1) FROM "{table}"')[3]
    return "1" if count > info["features"] else None


def _refuse_deep_shapes(request: LayerRequest, path: Path, info: Mapping[str, Any], shapeless: list[int]) -> None:
    """Look into the rows of a GeoPackage for which GDAL gave no shape. It drops one that is too deep in silence."""
    column, table = (info[name].replace('"', '""') for name in ("geometry_name", "layer_name"))
    query = f'SELECT "{column}" FROM "{table}" WHERE rowid = ?'
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        if any(
            nesting.wkb_is_too_deep(nesting.wkb_in(blob)) for row in shapeless for (blob,) in db.execute(query, [row])
        ):
            raise request.too_deep()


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
