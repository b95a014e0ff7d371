"""Each service, tried on a sample place."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from msgspec import Struct

from spreadable.actions import Action
from spreadable.errors import InputError
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.services import LATER, unusable
from spreadable.services.arcgis import FeatureLayer
from spreadable.services.client import Client, in_background
from spreadable.services.images import heights, photo
from spreadable.services.nws import grid_forecasts
from spreadable.services.service_settings import Endpoint, PhotoService, read_settings
from spreadable.services.soils import map_units

_PLACE = (44.55, -87.60)
_FIELD = shapely.box(710_400, 455_600, 710_800, 456_000)
"""The same place, which is farmland in Kewaunee County."""
_AROUND = shapely.envelope(_FIELD.buffer(1_500))


class ServiceHealth(Struct, frozen=True):
    kind: str
    passed: bool
    account: str
    """What the service sent, or what went wrong."""
    actions: tuple[Action, ...] = ()


def check_services(services: Path | None) -> Iterator[ServiceHealth]:
    settings = read_settings(services)
    with ExitStack() as clients:

        def started(kind: str, attempt: Callable[[Client, Any], str], source: object) -> Future[ServiceHealth]:
            client = clients.enter_context(Client(settings.http))
            return in_background(partial(_tried, kind, partial(attempt, client, source)))

        trials = [
            in_background(partial(_tried, "forecast", partial(_forecast, settings.forecast.address, services))),
            started("soils", _soils, settings.soils),
            *(started(kind, _layer, source) for kind, sources in settings.layers.items() for source in sources),
            *(started("elevation", _elevation, address) for address in settings.elevation.addresses),
            started("photo", _photo, settings.photo),
        ]
        yield from (each.result() for each in trials)


def _tried(kind: str, attempt: Callable[[], str]) -> ServiceHealth:
    try:
        return ServiceHealth(kind, True, attempt())
    except InputError as error:
        return ServiceHealth(kind, False, str(error), error.actions)


def _forecast(address: str, services: Path | None) -> str:
    forecast = ForecastReply(grid_forecasts([_PLACE], services)[0], address).forecast
    if forecast.is_stale(time.time()):
        raise unusable(address, f"sent {forecast}, which is stale", LATER)
    return f"{address} sent {forecast}."


def _soils(client: Client, source: Endpoint) -> str:
    return f"{source.address} sent {len(map_units(client, source, _FIELD)):,} polygons."


def _layer(client: Client, source: Endpoint) -> str:
    layer = FeatureLayer(client, source)
    if layer.warnings:
        raise layer.warnings[0].error()
    return f"{source.address} sent {len(layer.near(_AROUND)):,} features."


def _elevation(client: Client, address: str) -> str:
    raster, _ = heights(client, [address], _FIELD, _FIELD)
    return f"{address} sent heights of about {np.nanmedian(raster.values):,.0f} m."


def _photo(client: Client, service: PhotoService) -> str:
    return f"{service.address} sent {len(photo(client, service, _FIELD).pieces):,} pictures."
