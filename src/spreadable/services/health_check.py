"""Each service, tried on a sample place."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import shapely

from spreadable.actions import Action
from spreadable.errors import InputError
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.services import LATER, unusable
from spreadable.services.arcgis import FeatureLayer, heights
from spreadable.services.client import Client
from spreadable.services.nws import grid_forecasts
from spreadable.services.service_settings import Endpoint, read_settings
from spreadable.services.soils import map_units

_PLACE = (44.55, -87.60)
_FIELD = shapely.box(710_400, 455_600, 710_800, 456_000)
"""The same place, which is farmland in Kewaunee County."""
_AROUND = shapely.envelope(_FIELD.buffer(1_500))


@dataclass(frozen=True)
class ServiceHealth:
    kind: str
    passed: bool
    account: str
    """What the service sent, or what went wrong."""
    actions: tuple[Action, ...] = ()


def check_services(services: Path | None) -> Iterator[ServiceHealth]:
    settings = read_settings(services)
    yield _tried("forecast", partial(_forecast, settings.forecast.address, services))
    with Client(settings.http) as client:
        yield _tried("soils", partial(_soils, client, settings.soils))
        for kind, sources in settings.layers.items():
            yield from (_tried(kind, partial(_layer, client, source)) for source in sources)
        yield from (
            _tried("elevation", partial(_elevation, client, address)) for address in settings.elevation.addresses
        )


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
    return f"{address} sent heights of about {np.nanmedian(heights(client, [address], _FIELD, _FIELD).values):,.0f} m."
