"""Heights of the ground, from ArcGIS image services."""

import warnings
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.errors import RasterioError
from rasterio.features import geometry_mask
from rasterio.io import MemoryFile
from rasterio.transform import Affine
from shapely import Geometry

from spreadable.errors import InputError
from spreadable.files.maps.rasters import MOST_CELLS
from spreadable.land.site import EPSG, Raster
from spreadable.services.boxes import Box, boxes, rounded_out
from spreadable.services.client import Client, Query, not_the_data
from spreadable.services.errors import LATER, ServiceError, unusable

_FINE, _COARSE = 5, 10
"""Metres to a cell."""
_CELLS_ACROSS = 1_500
_NO_DATA = -9999
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def heights(client: Client, addresses: Sequence[str], ground: Geometry, fields: Geometry) -> Raster:
    """Of the ground, from the first service that has a height for every part of the fields."""
    faults = []
    for address in addresses:
        try:
            return _mosaic(client, address, ground, fields)
        except ServiceError as error:
            faults.append(str(error))
    raise ServiceError(" ".join(faults))


def _mosaic(client: Client, address: str, ground: Geometry, fields: Geometry) -> Raster:
    area = shapely.envelope(ground).area
    if area > MOST_CELLS * _COARSE**2:
        raise InputError("The fields lie too far apart for one raster. Import a file of elevation for each group.")
    cell = _FINE if area < MOST_CELLS / 4 * _FINE**2 else _COARSE
    west, south, east, north = rounded_out(ground, cell)
    values = np.full(((north - south) // cell, (east - west) // cell), np.nan, np.float32)
    for box in boxes(ground, _CELLS_ACROSS * cell, cell):
        tile, top, left = _tile(client, address, box, cell), (north - box[3]) // cell, (box[0] - west) // cell
        values[top : top + len(tile), left : left + tile.shape[1]] = tile
    in_fields = geometry_mask([fields], values.shape, Affine(cell, 0, west, 0, -cell, north), invert=True)
    if (gaps := np.isnan(values[in_fields])).any():
        raise unusable(address, f"has no heights for {gaps.mean():.1%} of the fields", LATER)
    return Raster(values, west, north, cell)


def _tile(client: Client, address: str, box: Box, cell: int) -> NDArray[np.float32]:
    west, south, east, north = box
    width, height = (east - west) // cell, (north - south) // cell
    place: Query = {"bbox": ",".join(map(str, box)), "bboxSR": EPSG, "imageSR": EPSG, "size": f"{width},{height}"}
    form: Query = {"format": "tiff", "pixelType": "F32", "noData": _NO_DATA, "f": "image"}
    body = client.get(f"{address}/exportImage", {**place, **form})
    if not body.startswith(_TIFF):
        raise not_the_data(address, body)
    try:
        with warnings.catch_warnings(action="ignore"), MemoryFile(body) as file, file.open(driver="GTiff") as image:
            if (image.count, *image.shape) != (1, height, width) or not np.allclose(image.bounds, box, 0, cell / 2):
                raise unusable(address, "sent a picture of other ground than was asked for")
            values: NDArray[np.float32] = image.read(1, masked=True).astype(np.float32).filled(np.nan)
    except RasterioError:
        raise unusable(address, "sent a picture that is damaged or cut short", LATER) from None
    values[values <= 0] = np.nan
    return values
