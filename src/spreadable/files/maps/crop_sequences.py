"""Reads USDA's Crop Sequence Boundaries around one place: outlines from satellite pictures, with each year's crop.

The national file runs to gigabytes, so it is never unzipped or loaded whole.
"""

import json
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyogrio
import shapely
from pyproj import CRS
from shapely import Geometry

from spreadable.errors import InputError
from spreadable.files.maps import projections
from spreadable.files.maps.datasets import MapFormat, opened
from spreadable.files.maps.gdal_layers import reading_with_gdal, safe_geojson
from spreadable.files.maps.layer_request import LayerRequest, shape_array
from spreadable.land.site import ACRE, Layer, Shapes

MOST = 3_000
_CROPS = {
    1: "corn grain",
    5: "soybean",
    6: "sunflower",
    12: "sweet corn",
    13: "popcorn",
    21: "barley",
    23: "spring wheat",
    24: "wheat",
    27: "rye",
    28: "oat",
    29: "millet",
    31: "canola",
    36: "alfalfa",
    42: "dry bean",
    43: "potato",
    53: "pea",
    60: "switchgrass",
    205: "triticale",
}
"""Crop names by Cropland Data Layer code. Other hay, pasture and clover are left out, as their legumes are unknown."""
_YEAR = re.compile(r"(?:cdl20|r)(\d\d)", re.IGNORECASE)
_CODE, _DATE = re.compile(r"crop[:_]code"), re.compile(r"determination[:_]datetime")
"""The columns of the edition in GeoParquet, which has one year."""

Columns = Mapping[str, Sequence[Any]]


class CropBoundary(NamedTuple):
    """Ground that grew one crop at a time. It knows nothing of who farms it."""

    number: int
    """Its rank by distance from the place, starting at 1."""
    shape: Geometry
    """In EPSG:3071."""
    crops: Mapping[int, str | None]
    """The crop in each year, or None if it is unknown."""

    @property
    def acres(self) -> float:
        return float(shapely.area(self.shape)) / ACRE


def read_boundaries(path: Path, window: Geometry, crs: str | None = None) -> list[CropBoundary]:
    """Return the boundaries that touch `window`, nearest its middle first. Raises `InputError` for any other file."""
    request = LayerRequest(Layer.FIELDS, path.name, window, projections.named_system(crs) if crs else None, {}, {})
    is_parquet = path.suffix.lower() in (".parquet", ".geoparquet") and path.is_file()
    shapes, system, columns = (_from_parquet if is_parquet else _from_gdal)(request, path, window)
    if len(shapes) > MOST:
        raise request.refusal(f"It has over {MOST:,} boundaries there.", "Look at less ground at a time.")
    shapes = shapely.make_valid(projections.moved(shapes, system), method="structure", keep_collapsed=False)
    rows = np.flatnonzero(shapely.intersects(window, shapes) & (shapely.area(shapes) > 0))
    rows = rows[np.argsort(shapely.distance(shapely.centroid(window), shapes[rows]), kind="stable")]
    return [CropBoundary(number, shapes[row], _crops(columns, row)) for number, row in enumerate(rows.tolist(), 1)]


def _crops(columns: Columns, row: int) -> dict[int, str | None]:
    codes = {2000 + int(year[1]): cells[row] for name, cells in columns.items() if (year := _YEAR.fullmatch(name))}
    code, date = (
        next((str(cells[row]) for name, cells in columns.items() if each.fullmatch(name)), "")
        for each in (_CODE, _DATE)
    )
    if not codes and code and date[:4].isdecimal():
        codes = {int(date[:4]): code}
    numbers = {year: str(code).removesuffix(".0") for year, code in sorted(codes.items())}
    return {year: _CROPS.get(int(number)) if number.isdecimal() else None for year, number in numbers.items()}


def _of_crops(names: Sequence[str]) -> list[str]:
    """Return the columns that tell the crops, or none if no column holds a code."""
    has_codes = any(_YEAR.fullmatch(name) or _CODE.fullmatch(name) for name in names)
    return [name for name in names if has_codes and any(each.fullmatch(name) for each in (_YEAR, _CODE, _DATE))]


def _not_usdas(request: LayerRequest) -> InputError:
    message = "It is not USDA's crop boundaries: it has no shapes with a column such as CDL2024."
    return request.refusal(message, "If it holds your own fields, import it as fields.")


def _box(window: Geometry, crs: CRS) -> projections.Box:
    west, south, east, north = shapely.bounds(
        projections.moved_box(tuple(shapely.bounds(window)), projections.STATE, crs)
    ).tolist()
    return west, south, east, north


def _from_gdal(request: LayerRequest, path: Path, window: Geometry) -> tuple[Shapes, CRS, Columns]:
    with _datasets(request, path) as datasets, reading_with_gdal(request):
        for dataset in datasets:
            for layer, sort in pyogrio.list_layers(dataset):
                info = pyogrio.read_info(dataset, layer=layer)
                if sort and (wanted := _of_crops(info["fields"])):
                    crs = projections.system_of(request, info["crs"])
                    within = {"bbox": _box(window, crs), "max_features": MOST + 1}
                    meta, _, wkb, cells = pyogrio.raw.read(
                        dataset, layer=layer, columns=wanted, force_2d=True, **within
                    )
                    return shapely.from_wkb(wkb, on_invalid="fix"), crs, dict(zip(meta["fields"], cells, strict=True))
    raise _not_usdas(request)


@contextmanager
def _datasets(request: LayerRequest, path: Path) -> Iterator[list[Path | str | bytes]]:
    """Yield what GDAL may open. A zipped geodatabase is read where it lies."""
    if zipfile.is_zipfile(path) and not {"{", "}"} & set(str(path.absolute())):
        with zipfile.ZipFile(path) as archive:
            members = [PurePosixPath(name) for name in archive.namelist() if name.endswith(".gdb/a00000001.gdbtable")]
        if folders := [each.parent for each in members if not {"..", "/"} & set(each.parts)]:
            yield [f"/vsizip/{{{path.absolute().as_posix()}}}/{folder}" for folder in folders]
            return
    with opened(path) as sources:
        yield [
            safe_geojson(request, each.path) if each.format is MapFormat.GEOJSON else each.for_gdal
            for each in sources
            if each.format in (MapFormat.GEOJSON, MapFormat.GEODATABASE, MapFormat.GEOPACKAGE, MapFormat.SHAPEFILE)
        ]


def _from_parquet(request: LayerRequest, path: Path, window: Geometry) -> tuple[Shapes, CRS, Columns]:
    """Return the shapes near `window`, their system and their crop columns. GDAL's wheels do not read GeoParquet."""
    try:
        about = json.loads(pl.read_parquet_metadata(path)["geo"])
        outline, table = about["primary_column"], pl.scan_parquet(path, glob=False)
        declared, covering = (
            about["columns"][outline].get("crs", "OGC:CRS84"),
            about["columns"][outline].get("covering"),
        )
        crs = projections.system_of(request, json.dumps(declared) if isinstance(declared, dict) else declared)
        if not (wanted := _of_crops(table.collect_schema().names())):
            raise _not_usdas(request)
        west, south, east, north = box = _box(window, crs)
        if covering:
            edge = {name: pl.col(column).struct.field(part) for name, (column, part) in covering["bbox"].items()}
            table = table.filter(
                edge["xmax"] >= west, edge["xmin"] <= east, edge["ymax"] >= south, edge["ymin"] <= north
            )
        shapes, columns = list[Geometry](), {name: list[Any]() for name in wanted}
        for batch in table.select(outline, *wanted).collect_batches():
            read = shapely.from_wkb(np.array(batch[outline].to_list(), object), on_invalid="ignore")
            near = shapely.intersects(shapely.box(*box), shapely.envelope(read))
            shapes += list(read[near])
            for name, cells in columns.items():
                cells.extend(batch[name].filter(near))
    except (pl.exceptions.PolarsError, KeyError, TypeError, json.JSONDecodeError):
        raise request.refusal("It is damaged, or is not GeoParquet.", "Get a new copy.") from None
    return shape_array(shapes), crs, columns
