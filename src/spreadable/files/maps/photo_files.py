"""Cuts an aerial photo into the pieces that a farm keeps, and writes them back as one GeoTIFF."""

import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import shapely
from numpy.typing import NDArray
from PIL import Image
from rasterio.enums import Resampling
from rasterio.io import MemoryFile
from rasterio.transform import Affine
from rasterio.warp import reproject
from rasterio.windows import Window
from shapely import Geometry

from spreadable.errors import InputError
from spreadable.farm.backdrop import PIECE_PIXELS, Photo, PhotoPiece
from spreadable.files.safe_writing import saving
from spreadable.land.site import EPSG

MOST_PIECES = 256
"""The most pieces in one import, which come to about 10 MB."""
_UNSEEN = 450
"""How many metres at the edge of the ground that is read around the fields need no photo."""
_FINEST = 1


def squares(ground: Geometry, finest: float = _FINEST) -> list[PhotoPiece]:
    """Return empty pieces that cover `ground`. Their cells are doubled from `finest` until they are few enough."""
    cell = 2 ** max(0, round(math.log2(finest)))
    while shapely.area(ground) > MOST_PIECES * (PIECE_PIXELS * cell) ** 2:
        cell *= 2
    while len(found := _touching(ground, cell)) > MOST_PIECES:
        cell *= 2
    return found


def worth_a_photo(near: Geometry) -> Geometry:
    """Return the part of the ground `near` the fields that their maps show."""
    return shapely.buffer(near, -_UNSEEN, join_style="mitre")


def _touching(ground: Geometry, cell: int) -> list[PhotoPiece]:
    side, corners = PIECE_PIXELS * cell, set[tuple[int, int]]()
    for part in shapely.get_parts(ground):
        west, south, east, north = (math.floor(each / side) for each in part.bounds)
        x, y = (each.ravel() * side for each in np.mgrid[west : east + 1, south : north + 1])
        inside = shapely.intersects(part, shapely.box(x + 1, y + 1, x + side - 1, y + side - 1))
        corners.update(zip(x[inside].tolist(), (y[inside] + side).tolist(), strict=True))
    return [PhotoPiece(west, north, cell, b"") for west, north in sorted(corners)]


def filled(square: PhotoPiece, colours: NDArray[np.uint8], credit: str = "") -> PhotoPiece | None:
    """Return `square` with these bands of red, green and blue. Pure black is no photo, and all black is None."""
    if not (seen := colours.any(axis=0)).any():
        return None
    image = Image.fromarray(np.dstack([*colours, seen * np.uint8(255)]))
    image.save(webp := io.BytesIO(), "WEBP", quality=70, method=1)
    return square._replace(webp=webp.getvalue(), credit=credit)


def cut(dataset: Any, crs: str, wanted: Sequence[PhotoPiece]) -> Iterator[PhotoPiece]:
    """Yield those of the `wanted` squares that an open raster shows, from its first three bands."""
    for square in wanted:
        colours = np.zeros((3, PIECE_PIXELS, PIECE_PIXELS), np.uint8)
        reproject(
            rasterio.band(dataset, [1, 2, 3]),
            colours,
            src_crs=crs,
            dst_transform=Affine(square.cell, 0, square.west, 0, -square.cell, square.north),
            dst_crs=f"EPSG:{EPSG}",
            dst_nodata=0,
            resampling=Resampling.bilinear,
        )
        if piece := filled(square, colours):
            yield piece


def write_photo(path: Path, photo: Photo) -> None:
    """Write one GeoTIFF at the finest cell. The ground between far-apart pieces is black, and takes no room."""
    if path.suffix.lower() not in (".tif", ".tiff"):
        raise InputError(f"{path.name} names no format for a photo. End it in .tif.")
    boxes = shapely.box(*np.array([each.bounds for each in photo.pieces]).T)
    blocks = _touching(shapely.union_all(boxes), cell := int(min(each.cell for each in photo.pieces)))
    west, south, east, north = shapely.total_bounds(boxes)
    grid = {
        "width": int((east - west) / cell),
        "height": int((north - south) / cell),
        "crs": f"EPSG:{EPSG}",
        "transform": Affine(cell, 0, west, 0, -cell, north),
    }
    tiling = {"tiled": True, "blockxsize": PIECE_PIXELS, "blockysize": PIECE_PIXELS, "sparse_ok": True}
    profile = {"driver": "GTiff", "count": 3, "dtype": "uint8", "compress": "jpeg", "photometric": "ycbcr"}
    with MemoryFile() as memory, saving(path) as out:
        with memory.open(**grid, **tiling, **profile) as dataset:
            for left, bottom, right, top in (each.bounds for each in blocks):
                if image := photo.picture((left, top), (right, top), (left, bottom), (PIECE_PIXELS, PIECE_PIXELS)):
                    window = Window(int((left - west) / cell), int((north - top) / cell), PIECE_PIXELS, PIECE_PIXELS)
                    dataset.write(np.moveaxis(np.asarray(image), 2, 0)[:3], window=window)
        out.write(memory.read())
