"""What a front end draws beneath a farm: tiles from a public service, and the bundled counties and places."""

from typing import NamedTuple
from urllib.parse import urlsplit

from spreadable.api.screens import geojson
from spreadable.land.towns import every_town
from spreadable.services.service_settings import read_settings

_CLOSEST_ZOOM = 16
"""The National Map has no tiles beyond it."""


class TileSource(NamedTuple):
    address: str
    """With {z}, {x} and {y} for a tile's place."""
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
