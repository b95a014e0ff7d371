"""Shapefiles, GeoPackages, geodatabases and GeoJSON, through GDAL."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from spreadable.files.maps import systems
from spreadable.files.maps.drawn import Drawn, Offer, attributes, shape_array
from spreadable.files.maps.request import Request
from spreadable.files.maps.sources import Format, Source, decoded
from spreadable.files.sheets import limits

FEW_FEATURES = 5_000
"""A layer no larger is loaded whole, so that every feature's place can be checked."""
MOST_FEATURES = 200_000
_DIMENSIONS = {"Point": 0, "LineString": 1, "Polygon": 2}

Dataset = Path | bytes


def offers(request: Request, source: Source) -> list[Offer]:
    is_json = source.format is Format.GEOJSON
    dataset = vetted_geojson(request, source.path) if is_json else source.path
    with _gdal(request):
        layers = pyogrio.list_layers(dataset)
    return [
        Offer(name, partial(_load, request, dataset, place, name), _dimension(shape))
        for place, (own_name, shape) in enumerate(layers)
        if shape
        for name in [source.path.stem if is_json else own_name]
    ]


def vetted_geojson(request: Request, path: Path) -> bytes:
    """The file in UTF-8, once it is known to send GDAL nowhere else."""
    limits.check_bytes(request.file, path.stat().st_size)
    text = decoded(path.read_bytes())
    try:
        document = json.loads(text, strict=False, parse_int=float, object_pairs_hook=partial(_skim, request))
    except (json.JSONDecodeError, RecursionError) as error:
        raise request.refusal(f"It is not valid JSON ({error}).", "Export it again as GeoJSON.") from None
    keys = set(document) if isinstance(document, dict) else set()
    if not {"features", "geometry", "coordinates", "geometries"} & keys or "command_line" in keys:
        raise request.refusal("It is JSON, but holds no features.", "Export it as GeoJSON.")
    return text.replace("<", r"\u003c").encode()  # Lest a text in it be taken for the XML of a VRT.


def _skim(request: Request, members: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object without its lists, which are nearly all of its bulk."""
    skimmed = {name.lower(): None if isinstance(value, list) else value for name, value in members}
    crs = skimmed.get("crs")
    if isinstance(crs, dict) and str(crs.get("type")).lower().startswith(("link", "url")):
        raise request.refusal('Its "crs" is a link, which is not followed.', "Delete it, and name one with --crs.")
    if str(skimmed.get("type")).lower() == "featurecollection":
        _check_features(request, dict(members).get("features"))
    return skimmed


def _check_features(request: Request, features: object) -> None:
    """GDAL passes over a member whose type is misspelled, without a word."""
    if not isinstance(features, list):
        raise request.refusal('It has no list of "features".', "Export it again as GeoJSON.")
    for number, feature in enumerate(features, 1):
        if not isinstance(feature, dict) or feature.get("type") != "Feature":
            raise request.refusal(f'Feature {number} lacks "type": "Feature".', "Correct it, or export the file again.")


def _dimension(shape: str) -> int | None:
    return next((dimension for name, dimension in _DIMENSIONS.items() if name in shape), None)


@contextmanager
def _gdal(request: Request) -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"):  # Of open rings, M values and the like, which are mended later.
        try:
            yield
        except (DataSourceError, DataLayerError, UnicodeError) as error:
            raise request.refusal(f"It cannot be read ({error}).", "Export it again, or get a new copy.") from None


def _load(request: Request, dataset: Dataset, place: int, name: str) -> Drawn:
    read = partial(pyogrio.raw.read, dataset, layer=place, force_2d=True, datetime_as_string=True, return_fids=True)
    with _gdal(request):
        info = pyogrio.read_info(dataset, layer=place, force_feature_count=True, force_total_bounds=True)
        crs, count, whole = systems.system_of(request, info["crs"]), info["features"], None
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
    cells = (shape_array(cell for batch in column for cell in batch)[rows] for column in zip(*values, strict=True))
    records = attributes(request, name, len(wkb), dict(zip(metas[0]["fields"], cells, strict=True)))
    return Drawn(name, shapely.from_wkb(wkb, on_invalid="fix"), crs, records, whole)


def _extent(request: Request, bounds: systems.Box, crs: CRS) -> shapely.Geometry:
    box = systems.moved_box(bounds, crs)
    region = systems.moved_box(systems.REGION.bounds, systems.STATE, crs)
    if not shapely.intersects(region, shapely.box(*bounds)):
        raise systems.outside(request, shape_array([shapely.box(*bounds).centroid]), crs)
    return box or systems.REGION


def _mask(near: shapely.Geometry, crs: CRS) -> shapely.Geometry | None:
    """A little more than what is near, as straight edges bend in another system."""
    widened = shapely.segmentize(shapely.buffer(near, 10, quad_segs=2), 500)
    mask = systems.moved(shape_array([widened]), systems.STATE, crs)[0]
    return shapely.make_valid(mask) if mask else None


def _has_no_place(info: dict[str, Any]) -> str:
    """A spatial filter passes over such features without a word."""
    if info["driver"] == "GeoJSON":
        return "OGR_GEOMETRY IS NULL OR OGR_GEOM_WKT LIKE '%EMPTY'"
    if info["driver"] != "GPKG":
        return "OGR_GEOMETRY IS NULL"
    column = '"{}"'.format(info["geometry_name"].replace('"', '""'))
    return f"{column} IS NULL OR ST_IsEmpty({column})"
