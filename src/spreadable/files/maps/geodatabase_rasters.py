"""Reads part of a raster in a file geodatabase, which is how the state publishes its depth to Silurian bedrock.

rasterio's wheels lack GDAL's driver for geodatabases, and pyogrio's read only tables. But such a raster is two tables:
`fras_bnd_NAME` describes its grid, and `fras_blk_NAME` has a row for each block of cells.
"""

import html
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import shapely
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS
from rasterio.transform import Affine
from rasterio.windows import Window

from spreadable.errors import InputError
from spreadable.files.maps import projections
from spreadable.files.maps.layer_request import ListedLayer
from spreadable.land.site import FOOT
from spreadable.logic.columns import Floats

_GRID, _BLOCKS = "fras_bnd_", "fras_blk_"
_PLAIN, _DEFLATED = 0, 4
_LARGEST_BLOCK = 2_048
_CONTOURS_FT = {5, 20}
_SAMPLES = 24
_UNITS = {"ft": 1.0, "m": FOOT}
"""What a raster in each unit reads on a contour of one foot."""


class GeodatabaseRaster(Struct, frozen=True):
    """One band, with as much of a rasterio dataset's interface as our reader uses. Gaps are masked."""

    path: Path
    name: str
    grid: dict[str, Any]
    """The band's row of its table."""
    crs: CRS | None
    count: int
    units: tuple[str | None] = (None,)
    scales, offsets = (1,), (0,)

    @property
    def width(self) -> int:
        return int(self.grid["band_width"])

    @property
    def height(self) -> int:
        return int(self.grid["band_height"])

    @property
    def transform(self) -> Affine:
        """The affine transform of the cells. The table's extent runs between the centres of the outer cells."""
        west, south, east, north = (self.grid[name] for name in ("eminx", "eminy", "emaxx", "emaxy"))
        across, down = (east - west) / (self.width - 1), (north - south) / (self.height - 1)
        return Affine(across, 0, west - across / 2, 0, -down, north + down / 2)

    def tags(self, _band: int = 0) -> dict[str, str]:
        return {}

    def read(self, _band: int, window: Window, out_shape: tuple[int, int], **_: object) -> np.ma.MaskedArray[Any, Any]:
        """Return the cells of a window, thinned to `out_shape`. Only the blocks under it are read."""
        wide, high = int(self.grid["block_width"]), int(self.grid["block_height"])
        corner = ~self.transform * (self.grid["block_origin_x"], self.grid["block_origin_y"])
        columns, rows = (
            (start + (np.arange(size) + 0.5) * length / size).astype(int) - math.floor(origin)
            for start, length, size, origin in zip(
                (window.col_off, window.row_off), (window.width, window.height), out_shape[::-1], corner, strict=True
            )
        )
        where = (
            f"rrd_factor = 0 AND row_nbr >= {rows[0] // high} AND row_nbr <= {rows[-1] // high} "
            f"AND col_nbr >= {columns[0] // wide} AND col_nbr <= {columns[-1] // wide}"
        )
        cells = np.full(out_shape, np.nan, np.float32)
        for block in _rows(self.path, _BLOCKS + self.name, where):
            if block["block_data"]:
                down, across = rows // high == block["row_nbr"], columns // wide == block["col_nbr"]
                values = self._unpacked(block["block_data"], wide, high)
                cells[np.ix_(down, across)] = values[np.ix_(rows[down] % high, columns[across] % wide)]
        return np.ma.masked_invalid(cells)

    def _unpacked(self, data: bytes, wide: int, high: int) -> NDArray[np.float32]:
        """Return a block's cells. They are big-endian, and may be followed by a bit for each that has a value."""
        kinds, count = int(self.grid["band_types"]), wide * high
        packing, sort, bits = kinds >> 8 & 0xFF, kinds >> 16 & 3, kinds >> 19 & 0x7F
        faulty = InputError(f'The raster "{self.name}" is damaged or oddly packed. Export it from a GIS as a GeoTIFF.')
        if packing not in (_PLAIN, _DEFLATED) or bits not in (8, 16, 32, 64) or max(wide, high) > _LARGEST_BLOCK:
            raise faulty
        size, mask_size = count * bits // 8, math.ceil(count / 8)
        try:
            data = zlib.decompressobj().decompress(data, size + mask_size + 1) if packing == _DEFLATED else data
            dtype = np.dtype(f">{'f' if bits == 64 else 'uif'[sort]}{bits // 8}")
        except (zlib.error, IndexError, TypeError):
            raise faulty from None
        if len(data) not in (size, size + mask_size):
            raise faulty
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.frombuffer(data, dtype, count).astype(np.float32)
        if len(data) > size:
            values[np.unpackbits(np.frombuffer(data, np.uint8, offset=size), count=count) == 0] = np.nan
        return values.reshape(high, wide)

    def at(self, x: float, y: float) -> float:
        column, row = map(math.floor, ~self.transform * (x, y))
        return float(self.read(1, Window(column, row, 1, 1), (1, 1)).filled(np.nan)[0, 0])


def rasters_in(path: Path, layers: list[ListedLayer]) -> list[GeodatabaseRaster]:
    """Return a geodatabase's rasters; or only the one that its 5 and 20 ft contours follow, with its unit."""
    names = [str(row["name"]) for row in _rows(path, "GDB_SystemCatalog")]
    found = [each for name in names if name.lower().startswith(_GRID) for each in _raster(path, name[len(_GRID) :])]
    lines = [each.name for each in layers if each.dimension == projections.LINES]
    contoured = [replace(each, units=(unit,)) for each in found if (unit := _unit_by_contours(each, lines))]
    return contoured or found


def _raster(path: Path, name: str) -> Iterator[GeodatabaseRaster]:
    bands = _rows(path, _GRID + name)
    if bands and min(bands[0]["band_width"], bands[0]["band_height"]) > 1:
        definition = "".join(str(row["definition"]) for row in _rows(path, "GDB_Items") if row["name"] == name)
        systems = [str(row["srtext"]) for row in _rows(path, "GDB_SpatialRefs") if row["fid"] == bands[0]["srid"]]
        systems += map(html.unescape, re.findall(r"<WKT>(.*?)</WKT>", definition, re.DOTALL))
        crs = next((projections.named_system(wkt) for wkt in systems if "[" in wkt), None)
        yield GeodatabaseRaster(path, name, bands[0], crs, len(bands))


def _unit_by_contours(raster: GeodatabaseRaster, layers: list[str]) -> str | None:
    """Return the unit in which a raster reads 5 and 20 ft on the contours of those depths, if there is one."""
    samples = [each for layer in layers for each in _on_contours(raster, layer)] if raster.crs else []
    if {feet for feet, _ in samples} != _CONTOURS_FT:
        return None
    readings = [(feet, raster.at(*point) / feet) for feet, point in samples]
    ratios = [[ratio for feet, ratio in readings if feet == depth and ratio == ratio] for depth in _CONTOURS_FT]
    fitting = (
        unit for unit, size in _UNITS.items() if all(each and 0.75 < np.median(each) / size < 1.33 for each in ratios)
    )
    return next(fitting, None)


def _on_contours(raster: GeodatabaseRaster, layer: str) -> Iterator[tuple[int, Floats]]:
    """Yield some points of a layer's contours, each with its depth: from a column of depths, or the layer's name."""
    meta, ids, _, columns = pyogrio.raw.read(raster.path, layer=layer, read_geometry=False, return_fids=True)
    told = [
        *([re.findall(r"\d+(?:\.\d+)?", str(cell)) for cell in column] for column in columns),
        [re.findall(r"\d+", layer)] * len(ids),
    ]
    for numbers in told:
        depths = np.array([float(each[0]) if len(each) == 1 else math.nan for each in numbers])
        if len(ids) and meta["crs"] and raster.crs and set(depths.tolist()) <= _CONTOURS_FT:
            for depth in np.unique(depths).tolist():
                own = ids[depths == depth]
                chosen = own[:: math.ceil(2 * len(own) / _SAMPLES)]
                lines = shapely.from_wkb(
                    pyogrio.raw.read(raster.path, layer=layer, fids=chosen, columns=[], force_2d=True)[2]
                )
                points = shapely.get_coordinates(shapely.point_on_surface(lines))
                moved = projections.moved_points(points, CRS.from_user_input(meta["crs"]), raster.crs)
                yield from ((int(depth), point) for point in moved if np.isfinite(point).all())
            return


def _rows(path: Path, table: str, where: str | None = None) -> list[dict[str, Any]]:
    """Return a table's rows, with the names of its columns in lower case."""
    try:
        meta, ids, _, columns = pyogrio.raw.read(
            path, layer=table, where=where, read_geometry=False, return_fids=True, LIST_ALL_TABLES="YES"
        )
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"{path.name} cannot be read ({error}). Get a new copy.") from None
    names = ["fid", *(name.lower() for name in meta["fields"])]
    return [dict(zip(names, cells, strict=True)) for cells in zip(ids, *columns, strict=True)]
