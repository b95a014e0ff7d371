"""Reads a machine's as-applied file, whatever its format."""

import json
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from spreadable.errors import InputError
from spreadable.files.machines.columns import Columns, meaning
from spreadable.files.machines.documents import gpx_table
from spreadable.files.machines.isoxml import read_time_log, time_logs
from spreadable.files.machines.track import Track
from spreadable.files.maps import systems
from spreadable.files.maps.request import Request
from spreadable.files.maps.sources import Format, Source, decoded, opened, unpacked
from spreadable.files.maps.vectors import vetted_geojson
from spreadable.files.sheets.grids import read_grids
from spreadable.land.site import Layer

_HEADER_WITHIN = 30
_AGAIN = "Export it from the terminal again."


def read_tracks(path: Path, crs: str | None = None, columns: Mapping[str, str] | None = None) -> list[Track]:
    """Every log in a file, a folder or a zip. Raises `InputError` unless all of them are whole."""
    with TemporaryDirectory(prefix="spreadable-", ignore_cleanup_errors=True) as scratch:
        is_zip = path.suffix.lower() == ".zip" and zipfile.is_zipfile(path)
        try:
            found = _tracks(unpacked(path, Path(scratch)) if is_zip else path, path.name, crs, columns or {})
            tracks = [track for track in found if len(track.points)]
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror or error}. Check its name.") from None
    if not tracks:
        raise InputError(f"{path.name} holds no track. It needs a shapefile, a CSV, a GPX or an ISOXML time log.")
    return tracks


def _tracks(path: Path, name: str, crs: str | None, columns: Mapping[str, str]) -> Iterator[Track]:
    is_task = path.name.upper().startswith(("TASKDATA", "TLG")) and path.suffix.lower() in (".xml", ".bin")
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    if logs := time_logs(path.parent) if is_task else time_logs(path) if path.is_dir() else []:
        yield from map(read_time_log, logs)
    elif gpx := [each for each in files if each.suffix.lower() == ".gpx"]:
        for each in gpx:
            table = gpx_table(each)
            yield _of_table(each.name, table, np.arange(1, table.height + 1), None, {})
    elif not is_task and not any(each.name.upper() == "TASKDATA.XML" for each in files):
        system = systems.named_system(crs) if crs else None
        with opened(path) as sources:
            for source in sources:
                if source.format is Format.TABLE:
                    yield from _of_sheets(source.path, system, columns)
                elif (about := _metadata(source.path)).get("ShapeDataType") != "Boundary":
                    yield _of_layer(
                        source, Request(Layer.FIELDS, name, None, system, {}, {}), {**_units(about), **columns}
                    )


def _of_sheets(path: Path, system: CRS | None, columns: Mapping[str, str]) -> Iterator[Track]:
    for grid in read_grids(path):
        top = grid.cells.head(_HEADER_WITHIN).rows()
        meant = [{found[0] for each in row if each and (found := meaning(columns.get(each, each)))} for row in top]
        place = next((at for at, names in enumerate(meant) if {"latitude", "longitude"} <= names), None)
        if place is None:
            raise InputError(f'{grid.file} has no latitude and longitude. Name them, as in --column "North=latitude".')
        headers = {header: column for header, column in zip(top[place], grid.cells.columns, strict=True) if header}
        cells = grid.cells[place + 1 :].select(pl.col(column).alias(header) for header, column in headers.items())
        filled = cells.select(pl.any_horizontal(pl.all().str.strip_chars().fill_null("") != "")).to_series()
        lines = np.arange(cells.height)[filled.to_numpy()] + grid.first_line + place + 1
        if grid.widths is not None and len(lines) and grid.widths[lines[-1] - grid.first_line] < grid.widths[place]:
            raise InputError(
                f"{grid.file} is cut off in row {lines[-1]:,}. {_AGAIN} Or delete that row, to keep the rest."
            )
        yield _of_table(grid.file, cells.filter(filled), lines, system, columns)


def _of_table(
    file: str, cells: pl.DataFrame, lines: np.ndarray, system: CRS | None, chosen: Mapping[str, str]
) -> Track:
    columns = Columns(file, cells, lines, chosen)
    if not cells.height:
        raise InputError(f"{file} holds no points. {_AGAIN}")
    points = np.column_stack([columns.numbers("longitude"), columns.numbers("latitude")])
    if system is None and np.median(np.abs(np.nan_to_num(points))) > 360:
        raise InputError(f"{file}: Its coordinates are not degrees. {systems.NAME_IT}")
    return columns.described(Track(file, lines, points, system or systems.DEGREES))


def _of_layer(source: Source, request: Request, chosen: Mapping[str, str]) -> Track:
    file = source.path.name
    if source.format in (Format.KML, Format.GEOTIFF):
        raise InputError(f"{file} is no track. Export it as a shapefile, a CSV, a GPX or ISOXML.")
    dataset = vetted_geojson(request, source.path) if source.format is Format.GEOJSON else source.path
    try:
        with warnings.catch_warnings(action="ignore"):
            count = pyogrio.read_info(dataset)["features"]
            meta, _, wkb, values = pyogrio.raw.read(dataset, force_2d=True, datetime_as_string=True)
    except (DataSourceError, DataLayerError, UnicodeError) as error:
        raise InputError(f"{file} is cut off or damaged ({error}). {_AGAIN}") from None
    shapes = shapely.from_wkb(wkb, on_invalid="fix")
    sorts = set(shapely.get_dimensions(shapes).tolist())
    if not len(shapes):
        raise InputError(f"{file} holds no points. {_AGAIN}")
    if len(shapes) < count or shapes[-1] is None:
        raise InputError(f"{file} is cut off: some of its {count:,} records are missing. {_AGAIN}")
    if 1 in sorts or sorts >= {0, 2}:
        raise InputError(f"{file} must hold points or polygons, and only one of those. Export it so.")
    centres, lines = shapely.centroid(shapes), np.arange(1, len(shapes) + 1)
    points = shapely.bounds(centres)[:, :2]
    cells = pl.DataFrame([_series(name, column) for name, column in zip(meta["fields"], values, strict=True)])
    track = Track(file, lines, points, systems.system_of(request, meta["crs"]), shapes if 2 in sorts else None)
    return Columns(file, cells, lines, chosen).described(track)


def _series(name: str, column: np.ndarray) -> pl.Series:
    if column.dtype == object:
        return pl.Series(name, [each if each is None else str(each) for each in column.tolist()], pl.String)
    return pl.Series(name, column, nan_to_null=True)


def _metadata(shapefile: Path) -> dict[str, object]:
    """John Deere's exports give their units only in a file beside the shapefile."""
    beside = (
        each
        for each in shapefile.parent.iterdir()
        if each.name.lower() == f"{shapefile.stem}-deere-metadata.json".lower()
    )
    try:
        return dict(json.loads(decoded(next(beside).read_bytes())))
    except (StopIteration, ValueError, TypeError, RecursionError):
        return {}


def _units(metadata: Mapping[str, object]) -> dict[str, str]:
    """Headers with their units, which are written as "gal1ac-1". A shapefile cuts a header to 10 letters."""
    attributes, found = metadata.get("DataAttributes"), dict[str, str]()
    for each in attributes if isinstance(attributes, list) else ():
        match each:
            case {"Name": str(name), "Unit": str(unit)} if not name.lower().startswith(("target", "control")):
                plain = re.sub(r"1([A-Za-z]+)-1$", r"/\1", unit)
                if meaning(header := f"{name} ({plain})"):
                    found |= {name: header, name[:10]: header}
    return found
