"""The farm's own aerial photo as the tiles of a web map, which then needs no network."""

import io
import math

import numpy as np

from spreadable.api.farm_file import FarmFile
from spreadable.files.maps.projections import DEGREES, STATE, moved_points

ZOOMS = range(11, 23)
"""From farther out, the photo of a farm is a few pixels."""
_PIXELS = 256


def photo_tile(farm: FarmFile, zoom: int, x: int, y: int) -> bytes | None:
    """Return one Web Mercator tile as WebP, transparent where there is no photo; or None if it has none at all."""
    if zoom not in ZOOMS or not 0 <= min(x, y) <= max(x, y) < 2**zoom or not (photo := farm.snapshot.backdrop.photo()):
        return None
    degrees = [_degrees(zoom, x, y), _degrees(zoom, x + 1, y), _degrees(zoom, x, y + 1)]
    corners = moved_points(np.array(degrees), DEGREES, STATE)
    top_left, top_right, bottom_left = ((east, north) for east, north in corners.tolist())
    if not np.isfinite(corners).all() or not (image := photo.picture(top_left, top_right, bottom_left, (_PIXELS,) * 2)):
        return None
    image.save(webp := io.BytesIO(), "WEBP", quality=80, method=0)
    return webp.getvalue()


def _degrees(zoom: int, x: int, y: int) -> tuple[float, float]:
    """Return the longitude and latitude of a tile's top left corner."""
    return x / 2**zoom * 360 - 180, math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * y / 2**zoom))))
