"""The National Weather Service's gridded forecasts, as it sends them."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from typing import Any

import shapely
from msgspec import Struct
from shapely import Geometry

from spreadable.errors import ServiceError
from spreadable.services import LATER, unusable
from spreadable.services.client import PARALLEL, Client, as_object
from spreadable.services.service_settings import read_settings

Point = tuple[float, float]
"""Latitude and longitude."""

_DECIMALS = 4
_CELL = re.compile(r"/gridpoints/[A-Z]{3}/\d+,\d+$", re.ASCII)
_WIDEST_CELL = 0.05
"""In degrees. Cells are 2.5 km square, so a larger outline is not that of a cell."""
_EDGE = 0.001
"""In degrees, about 100 m. Nearer than this to a cell's edge, the service is asked which cell it is."""


class _Forecast(Struct, frozen=True):
    reply: bytes
    interior: Geometry | None

    def is_for(self, point: Point) -> bool:
        latitude, longitude = point
        return self.interior is not None and bool(shapely.contains_xy(self.interior, longitude, latitude))


def grid_forecasts(points: Sequence[tuple[float, float]], services: Path | None = None) -> list[bytes]:
    """Return, for each (latitude, longitude), the gridpoints reply of its cell. Points in one cell get the same object.

    `services` is a file of settings. Raises `ServiceError` unless every point has its reply.
    """
    settings = read_settings(services)
    rounded = [(round(latitude, _DECIMALS), round(longitude, _DECIMALS)) for latitude, longitude in points]
    # The service may answer 403 when asked too fast.
    with Client(settings.http, busy=[HTTPStatus.FORBIDDEN]) as client, ThreadPoolExecutor(PARALLEL) as threads:
        replies = _Grid(client, settings.forecast.address, threads).replies(list(dict.fromkeys(rounded)))
    return [replies[point] for point in rounded]


class _Grid:
    def __init__(self, client: Client, address: str, threads: ThreadPoolExecutor) -> None:
        self._client, self._address, self._threads = client, address, threads
        self._cells: dict[str, _Forecast | None] = {}
        """Each cell's forecast, by its URL. None for a cell that no longer exists."""

    def replies(self, waiting: list[Point]) -> dict[Point, bytes]:
        """Return each point's forecast. A few are looked up at a time, and others in their cells need no request."""
        found: dict[Point, bytes] = {}
        while waiting:
            asked = waiting[:: -(len(waiting) // -PARALLEL)]
            for point, forecast in zip(asked, self._forecasts(asked), strict=True):
                current = forecast or self._renumbered(point)
                found[point] = current.reply
                found |= {other: current.reply for other in waiting if other not in found and current.is_for(other)}
            waiting = [point for point in waiting if point not in found]
        return found

    def _renumbered(self, point: Point) -> _Forecast:
        """Return a point's forecast, bypassing caches, which may still give a renumbered cell's old number."""
        (forecast,) = self._forecasts([point], {"Cache-Control": "no-cache"})
        if forecast is None:
            raise unusable(self._address, f"has no forecast for the cell that it names for {_spelled(point)}", LATER)
        return forecast

    def _forecasts(self, points: list[Point], headers: dict[str, str] | None = None) -> list[_Forecast | None]:
        cells = list(self._threads.map(lambda point: self._cell_of(point, headers), points))
        new = [cell for cell in dict.fromkeys(cells) if cell not in self._cells]
        self._cells.update(zip(new, self._threads.map(self._download, new), strict=True))
        return [self._cells[cell] for cell in cells]

    def _cell_of(self, point: Point, headers: dict[str, str] | None) -> str:
        """Return the address of a point's cell.

        Only the path is taken from the reply, so it stays on the same server.
        """
        address = f"{self._address}/points/{_spelled(point)}"
        match as_object(address, self._client.get(address, headers=headers)):
            case {"properties": {"forecastGridData": str(link)}} if path := _CELL.search(link):
                return self._address + path[0]
        raise unusable(address, "names no forecast cell", f"Check that the field lies on land in Wisconsin. {LATER}")

    def _download(self, cell: str) -> _Forecast | None:
        try:
            reply = self._client.get(cell)
        except ServiceError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return None
            raise
        feature = as_object(cell, reply)
        if not isinstance(feature.get("properties"), dict):
            raise unusable(cell, "sent no forecast", LATER)
        return _Forecast(reply, _interior(feature.get("geometry")))


def _interior(geometry: Any) -> Geometry | None:
    try:
        outline = shapely.Polygon(geometry["coordinates"][0])
    except (LookupError, TypeError, ValueError, shapely.errors.ShapelyError):
        return None
    west, south, east, north = outline.bounds
    return outline.buffer(-_EDGE) if max(east - west, north - south) <= _WIDEST_CELL else None


def _spelled(point: Point) -> str:
    return ",".join(f"{degrees:.{_DECIMALS}f}".rstrip("0").rstrip(".") for degrees in point)
