"""What a front end draws beneath a farm: a public service's tiles, the farm's own photo, and the counties."""

import io
import math
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from spreadable.api.farm_file import FarmFile
from spreadable.api.screens import geojson
from spreadable.files.maps.projections import DEGREES, STATE, moved_points
from spreadable.land.towns import every_town
from spreadable.services.service_settings import read_settings

_CLOSEST_ZOOM = 16
"""The highest zoom level at which the National Map has tiles."""
PHOTO_ZOOMS = range(11, 23)
"""The zoom levels at which the farm's photo is served. From farther out it would be a few pixels."""
_PIXELS = 256


class TileSource(NamedTuple):
    address: str
    """A URL template, with {z}, {x} and {y} for a tile's position."""
    credit: str
    zooms: range = range(_CLOSEST_ZOOM + 1)


def online_tiles() -> dict[str, TileSource]:
    """Return the "photo" and the "roads" of the service settings. Both have names and roads on them."""
    services = read_settings().base_map
    addresses = {"photo": services.photo, "roads": services.roads}
    return {view: TileSource(f"{each}/tile/{{z}}/{{y}}/{{x}}", services.credit) for view, each in addresses.items()}


def tile_servers() -> list[str]:
    """Return the servers of `online_tiles`, as in "https://example.org"."""
    addresses = (urlsplit(each.address) for each in online_tiles().values())
    return sorted({f"{each.scheme}://{each.netloc}" for each in addresses})


def wisconsin() -> dict[str, object]:
    """Return the `counties` as GeoJSON, and the `places`, each as its name, latitude and longitude."""
    places = [(each.name, each.latitude, each.longitude) for each in every_town()]
    return {"counties": geojson.counties(), "places": places}


def photo_tile(farm: FarmFile, zoom: int, x: int, y: int) -> bytes | None:
    """Return one Web Mercator tile as WebP, transparent where there is no photo; or None if it has none at all."""
    is_tile = zoom in PHOTO_ZOOMS and 0 <= min(x, y) <= max(x, y) < 2**zoom
    if not is_tile or not (photo := farm.snapshot.backdrop.photo()):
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
