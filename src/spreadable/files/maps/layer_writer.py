"""Writes features and rasters in formats that a GIS, Google Earth or a spreadsheet opens."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
import pyogrio
import shapely
from numpy.typing import NDArray
from pyogrio.errors import DataLayerError, DataSourceError

from spreadable.errors import InputError
from spreadable.files.cells.words import as_text, listed
from spreadable.files.maps.layer_request import shape_array
from spreadable.files.maps.projections import DEGREES, SORTS, STATE, moved
from spreadable.files.safe_writing import inert, replacing, saving
from spreadable.land.site import EPSG, Raster, Shapes

Columns = Mapping[str, Sequence[Any]]
_DECIMALS = 8
"""The decimal places written for degrees, which is about a millimetre."""
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def write_features(
    path: Path, layer_name: str, shapes: Shapes | Sequence[shapely.Geometry | None], columns: Columns
) -> None:
    """Write shapes in EPSG:3071 and their columns, in the format that the path's ending names."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(f"{path.name} names no format for a map. End it in {listed(_WRITERS, 'or')}.")
    with replacing(path) as draft:
        write(draft, layer_name, shape_array(shapes), columns)


def write_raster(path: Path, raster: Raster, unit: str = "m") -> None:
    """Write a GeoTIFF, tagged with the `unit` of its values."""
    from rasterio.io import MemoryFile  # Slow to import, and shapes do without.
    from rasterio.transform import Affine

    if path.suffix.lower() not in (".tif", ".tiff"):
        raise InputError(f"{path.name} names no format for a raster. End it in .tif.")
    height, width = raster.values.shape
    grid = Affine(raster.cell, 0, raster.west, 0, -raster.cell, raster.north)
    profile = {"driver": "GTiff", "count": 1, "dtype": "float32", "nodata": np.nan, "compress": "deflate"}
    with MemoryFile() as memory, saving(path) as out:
        with memory.open(width=width, height=height, crs=f"EPSG:{EPSG}", transform=grid, **profile) as dataset:
            dataset.write(raster.values, 1)
            dataset.units = (unit,)
        out.write(memory.read())


def _geopackage(path: Path, name: str, shapes: Shapes, columns: Columns) -> None:
    through_gdal(path, name, shapes, columns, driver="GPKG", crs=f"EPSG:{EPSG}", dataset_options={"VERSION": "1.2"})


def _geojson(path: Path, name: str, shapes: Shapes, columns: Columns) -> None:
    options = {"RFC7946": "YES", "COORDINATE_PRECISION": _DECIMALS}
    in_degrees = moved(shapes, STATE, DEGREES)
    through_gdal(path, name, in_degrees, columns, driver="GeoJSON", crs="EPSG:4326", layer_options=options)


def _shapefile(path: Path, name: str, shapes: Shapes, columns: Columns) -> None:
    """Write a zip with a shapefile each for points, lines and polygons, as one cannot mix them."""
    parts = [(row, part) for row, shape in enumerate(shapes) for part in _unmixed(shape)]
    rows, shapes = np.array([row for row, _ in parts], int), shape_array(part for _, part in parts)
    dimensions = shapely.get_dimensions(shapes)
    dimensions[dimensions < 0] = dimensions.max(initial=0)
    sorts = np.unique(dimensions).tolist() or [0]
    stem = re.sub(r"[^\w -]", "_", name)
    with TemporaryDirectory() as folder, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for sort in sorts:
            file, among = (
                Path(folder, f"{stem}_{SORTS[sort]}.shp" if len(sorts) > 1 else f"{stem}.shp"),
                dimensions == sort,
            )
            cells = {header: [values[row] for row in rows[among]] for header, values in columns.items()}
            through_gdal(file, file.stem, shapes[among], cells, driver="ESRI Shapefile", crs=f"EPSG:{EPSG}")
        for file in sorted(Path(folder).iterdir()):
            archive.write(file, file.name)


def _unmixed(shape: shapely.Geometry | None) -> list[shapely.Geometry | None]:
    if not isinstance(shape, shapely.GeometryCollection):
        return [shape]
    return [part for each in shape.geoms for part in _unmixed(each)] or [None]


def through_gdal(path: Path, name: str, shapes: Shapes, columns: Columns, **options: Any) -> None:
    """Write with GDAL, which never sees `path`: it misreads one that holds a "!", and may not notice a full disk."""
    types = sorted({shape.geom_type for shape in shapes if shape is not None}, key=len)
    is_uniform = len({each.removeprefix("Multi") for each in types}) == 1
    write = partial(
        pyogrio.raw.write,
        geometry=shapely.to_wkb(shapes),
        field_data=[_array(values) for values in columns.values()],
        fields=list(columns),
        layer=name,
        geometry_type=types[-1] if is_uniform else "Unknown",
        promote_to_multi=is_uniform and len(types) > 1,
        **options,
    )
    try:
        with warnings.catch_warnings(action="ignore"):  # Of the names that a shapefile cuts short.
            if path.suffix.lower() == ".shp":
                _write_parts(path, write)
            else:
                write(memory := io.BytesIO())
                path.write_bytes(memory.getbuffer())
    except (DataSourceError, DataLayerError) as error:
        raise OSError(str(error)) from None


def _write_parts(path: Path, write: Callable[..., None]) -> None:
    """Write a shapefile, which cannot go to a stream. Its parts are checked against the lengths that they state."""
    with TemporaryDirectory() as folder:
        write(Path(folder, "layer.shp"))
        parts = {each.suffix: each.read_bytes() for each in Path(folder).iterdir()}
    shp, shx, dbf, prj = (parts.get(ending, b"") for ending in (".shp", ".shx", ".dbf", ".prj"))
    rows, header, row = (int.from_bytes(dbf[start:end], "little") for start, end in ((4, 8), (8, 10), (10, 12)))
    shapes_are_whole = all(each and len(each) == 2 * int.from_bytes(each[24:28]) for each in (shp, shx))
    if not (shapes_are_whole and len(shx) == 100 + 8 * rows and len(dbf) >= header + rows * row and prj.endswith(b"]")):
        raise OSError("the disk that holds temporary files is full")
    for ending, data in parts.items():
        (path if ending == ".shp" else path.with_suffix(ending)).write_bytes(data)


def _array(values: Sequence[Any]) -> NDArray[Any]:
    """Return the values as numbers if all are, and else as text."""
    stated = [value for value in values if value is not None]
    if stated and all(isinstance(each, int | float | np.number) and not isinstance(each, bool) for each in stated):
        return np.array(values, None if len(stated) == len(values) else float)
    return np.array([as_text(value) for value in values], object)


def _csv(path: Path, _: str, shapes: Shapes, columns: Columns) -> None:
    shapes = moved(shapes, STATE, DEGREES)
    places: dict[str, Any] = {"wkt_wgs84": shapely.to_wkt(shapes, rounding_precision=_DECIMALS)}
    if all(shape is None or isinstance(shape, shapely.Point) for shape in shapes):
        axes = {"latitude": shapely.get_y(shapes), "longitude": shapely.get_x(shapes)}
        places = {name: ["" if np.isnan(each) else f"{each:.{_DECIMALS}f}" for each in axes[name]] for name in axes}
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        cells = [list(map(_inert, values)) for values in columns.values()]
        csv.writer(file).writerows([[*columns, *places], *zip(*cells, *places.values(), strict=True)])


def _inert(value: object) -> str | None:
    return inert(value) if isinstance(value, str) else as_text(value)


def _kml(path: Path, name: str, shapes: Shapes, columns: Columns) -> None:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = name
    for row, shape in enumerate(moved(shapes, STATE, DEGREES)):
        cells = {header: NOT_XML.sub(" ", as_text(values[row]) or "") for header, values in columns.items()}
        placemark = SubElement(document, "Placemark")
        SubElement(placemark, "name").text = cells.get("name") or cells.get("field")
        data = SubElement(placemark, "ExtendedData")
        for header, cell in cells.items():
            SubElement(SubElement(data, "Data", name=header), "value").text = cell
        if shape:
            draw_in_kml(placemark, shape)
    indent(root)
    ElementTree(root).write(path, "utf-8", xml_declaration=True)


def draw_in_kml(parent: Element, shape: Any) -> None:
    if hasattr(shape, "geoms"):
        group = SubElement(parent, "MultiGeometry")
        for part in shape.geoms:
            draw_in_kml(group, part)
    elif isinstance(shape, shapely.Polygon):
        polygon = SubElement(parent, "Polygon")
        draw_in_kml(SubElement(polygon, "outerBoundaryIs"), shape.exterior)
        for hole in shape.interiors:
            draw_in_kml(SubElement(polygon, "innerBoundaryIs"), hole)
    else:
        points = (f"{x:.{_DECIMALS}f},{y:.{_DECIMALS}f}" for x, y in shape.coords)
        SubElement(SubElement(parent, shape.geom_type), "coordinates").text = " ".join(points)


_WRITERS: dict[str, Callable[[Path, str, Shapes, Columns], None]] = {
    ".geojson": _geojson,
    ".gpkg": _geopackage,
    ".kml": _kml,
    ".zip": _shapefile,
    ".csv": _csv,
}
