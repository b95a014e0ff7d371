"""Heights and aerial photos from ArcGIS image services."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from rasterio.errors import RasterioError
from rasterio.features import geometry_mask
from rasterio.io import MemoryFile
from rasterio.transform import Affine
from shapely import Geometry

from spreadable.actions import Import
from spreadable.errors import InputError, Problem, ServiceError
from spreadable.farm.backdrop import PIECE_PIXELS, Photo, PhotoPiece
from spreadable.files.maps.photo_files import filled, squares
from spreadable.files.maps.raster_files import MOST_CELLS
from spreadable.land.site import EPSG, Raster
from spreadable.services import LATER, unusable
from spreadable.services.arcgis import Box, boxes, rounded_out
from spreadable.services.client import PARALLEL, Client, NoAnswerError, Query, in_background, not_the_data
from spreadable.services.service_settings import PhotoService

_FINE, _COARSE = 5, 10
"""The cell sizes of an elevation raster, in metres."""
_CELLS_ACROSS = 1_500
_NO_DATA = -9999
_JPEG_OR_PNG = (b"\xff\xd8", b"\x89PNG")
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def heights(
    client: Client, addresses: Sequence[str], ground: Geometry, fields: Geometry
) -> tuple[Raster, list[Problem]]:
    """Return the ground's heights from the first service that has them all over the fields, and why any before failed.

    The fallback services are pinged at the start, in parallel, so that their timeouts do not add up.
    """
    greetings = {address: in_background(partial(client.get, address, {"f": "json"})) for address in addresses[1:]}
    faults: list[ServiceError] = []
    for address in addresses:
        if address in greetings and isinstance(silence := greetings[address].exception(), NoAnswerError):
            faults.append(silence)
            continue
        try:
            raster = _mosaic(client, address, ground, fields)
            return raster, [Problem(f"The heights came from {address}, since {fault}") for fault in faults]
        except ServiceError as error:
            faults.append(error)
    actions = dict.fromkeys(each for fault in faults for each in fault.actions)
    raise ServiceError(" ".join(dict.fromkeys(map(str, faults))), *actions)


def _mosaic(client: Client, address: str, ground: Geometry, fields: Geometry) -> Raster:
    area = shapely.envelope(ground).area
    if area > MOST_CELLS * _COARSE**2:
        raise InputError(
            "The fields lie too far apart for one raster. Import a file of elevation for each group.",
            Import("elevation"),
        )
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
    form: Query = {"format": "tiff", "pixelType": "F32", "noData": _NO_DATA}
    body = client.get(f"{address}/exportImage", {**_of_box(box, width, height), **form})
    if not body.startswith(_TIFF):
        raise not_the_data(address, body)
    try:
        with MemoryFile(body) as file, file.open(driver="GTiff") as image:
            if (image.count, *image.shape) != (1, height, width) or not np.allclose(image.bounds, box, 0, cell / 2):
                raise unusable(address, "sent a picture of other ground than was asked for")
            values: NDArray[np.float32] = image.read(1, masked=True).astype(np.float32).filled(np.nan)
    except RasterioError:
        raise unusable(address, "sent a picture that is damaged or cut short", LATER) from None
    values[values <= 0] = np.nan
    return values


def _of_box(box: Sequence[float], width: int, height: int) -> Query:
    return {"bbox": ",".join(map(str, box)), "bboxSR": EPSG, "imageSR": EPSG, "size": f"{width},{height}", "f": "image"}


def photo(client: Client, service: PhotoService, ground: Geometry) -> Photo:
    """Return an aerial photo of the ground. Raises `ServiceError` if any piece of it fails to come."""
    with ThreadPoolExecutor(PARALLEL) as threads:
        try:
            pieces = list(filter(None, threads.map(partial(_piece, client, service), squares(ground))))
        except ServiceError:
            client.close()  # Or the requests that are under way would each be waited for.
            raise
    if not pieces:
        raise unusable(service.address, "sent only blank pictures", LATER)
    return Photo(pieces)


def _piece(client: Client, service: PhotoService, square: PhotoPiece) -> PhotoPiece | None:
    query = {**_of_box(square.bounds, PIECE_PIXELS, PIECE_PIXELS), "format": "jpgpng", "bandIds": "0,1,2"}
    body = client.get(f"{service.address}/exportImage", query)
    if not body.startswith(_JPEG_OR_PNG):
        raise not_the_data(service.address, body)
    try:
        with Image.open(io.BytesIO(body), formats=["JPEG", "PNG"]) as image:
            if image.size != (PIECE_PIXELS, PIECE_PIXELS):
                raise unusable(service.address, "sent a picture of another size than was asked for")
            bands = np.moveaxis(np.asarray(image.convert("RGBA")), 2, 0)
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise unusable(service.address, "sent a picture that is damaged or cut short", LATER) from None
    return filled(square, bands[:3] * (bands[3] > 0), service.credit)
