"""Reads the National Weather Service's reply to `/gridpoints/OFFICE/X,Y`."""

import datetime as dt
import json
import math
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import isodate
import numpy as np
from msgspec import Struct

from spreadable.errors import InputError
from spreadable.facts.forecast import Forecast, Series

LARGEST = 20_000_000
"""The most bytes accepted. A real reply is a hundredth of this."""

_CURE = "Save https://api.weather.gov/gridpoints/OFFICE/X,Y for the farm, as it comes; or give no file, to fetch one."
_RAIN = "quantitativePrecipitation"
_LOOKALIKES = {
    "forecastGridData": "it only looks up a point, and its forecastGridData is the address to save",
    "periods": "it is the forecast in words, which has no amounts of rain",
    "correlationId": "it is an error message from the service",
}


class ForecastReply(Struct, frozen=True, dict=True):
    body: bytes
    source: str
    """A file's name, or the service's."""

    @classmethod
    def saved_in(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                return cls(file.read(LARGEST + 1), path.name)
        except OSError as error:
            raise InputError(f"{path} could not be read: {error.strerror or error}. Check the name.") from None

    @cached_property
    def forecast(self) -> Forecast:
        try:
            return _forecast(_document(self.body))
        except _UnfitError as why:
            raise InputError(f"{self.source} is not a gridded forecast: {why}. {_CURE}") from None


class _UnfitError(Exception):
    """Why a reply cannot be used."""


def _document(body: bytes) -> dict[str, Any]:
    if len(body) > LARGEST:
        raise _UnfitError("it is far too large")
    try:
        return _members(json.loads(body, parse_int=float))
    except (ValueError, RecursionError):
        raise _UnfitError("it is not JSON, or was cut short" if body.strip() else "it is empty") from None


def _members(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _forecast(document: dict[str, Any]) -> Forecast:
    """Return the forecast in a reply. GeoJSON has its layers under `properties`, and JSON-LD at the top."""
    layers = _members(document.get("properties", document))
    if _RAIN not in layers:
        raise _UnfitError(next((why for key, why in _LOOKALIKES.items() if key in layers), f"it has no {_RAIN}"))
    office, x, y = (layers.get(key) for key in ("gridId", "gridX", "gridY"))
    named = isinstance(office, str) and isinstance(x, float) and isinstance(y, float)
    return Forecast(
        f"{office} {x:g},{y:g}" if named else "an unnamed cell",
        _centre(document.get("geometry")),
        _moment(layers.get("updateTime"), "updateTime"),
        _series(layers, _RAIN, "mm", least=0),
        _series(layers, "snowfallAmount", "mm", least=0),
        _series(layers, "temperature", "degC", least=-math.inf),
    )


def _centre(geometry: object) -> tuple[float, float] | None:
    try:
        corners = np.array(_members(geometry)["coordinates"], float).reshape(-1, 2)
        longitude, latitude = ((corners.min(axis=0) + corners.max(axis=0)) / 2).tolist()
    except (KeyError, TypeError, ValueError):
        return None
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else None


def _series(layers: dict[str, Any], name: str, unit: str, least: float) -> Series:
    """Return one layer's values over time. A null is left out, and so is unknown."""
    layer = {} if layers.get(name) is None else layers[name]
    entries = layer.get("values", []) if isinstance(layer, dict) else None
    if not isinstance(entries, list):
        raise _UnfitError(f"its {name} is not a list of values")
    if entries and str(layer.get("uom")).rpartition(":")[2] != unit:
        raise _UnfitError(f"the unit of its {name} is {_quoted(layer.get('uom'))}, not wmoUnit:{unit}")
    blocks = set()
    for entry in map(_members, entries):
        period, value = _period(entry.get("validTime"), f"validTime in {name}"), entry.get("value")
        if value is not None:
            if not isinstance(value, float) or not least <= value < math.inf:
                raise _UnfitError(
                    f"its {name} for {entry['validTime']} is {_quoted(value)}, which cannot be a measurement"
                )
            blocks.add((*period, value))
    start, end, values = np.array(sorted(blocks), float).reshape(-1, 3).T
    if (start[1:] < end[:-1]).any():
        raise _UnfitError(f"its {name} gives two values for one time")
    return Series(start, end, values)


def _period(text: object, what: str) -> tuple[float, float]:
    """Return the start and end, in seconds since 1970, of the likes of "2026-10-16T13:00:00+00:00/P1DT5H"."""
    start, _, duration = str(text).partition("/")
    try:
        length = isodate.parse_duration(duration)
    except (ValueError, OverflowError):
        length = None
    if not isinstance(length, dt.timedelta) or length <= dt.timedelta(0):  # Months and years have no one length.
        raise _UnfitError(f"a {what} is {_quoted(text)}, not a start and a duration")
    moment = _moment(start, what)
    return moment, moment + length.total_seconds()


def _moment(text: object, what: str) -> float:
    try:
        time = dt.datetime.fromisoformat(str(text))
    except ValueError:
        time = None
    if not time or not time.tzinfo or not 2000 <= time.year < 3000:
        raise _UnfitError(f"its {what} is {_quoted(text)}, not a time with its offset from UTC")
    return time.timestamp()


def _quoted(value: object) -> str:
    return "missing" if value is None else f"{json.dumps(value):.60}"
