"""Where the services are, and what their columns are called: the defaults, under the user's own."""

import math
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from spreadable.errors import InputError

VARIABLE = "SPREADABLE_SERVICES"


@dataclass(frozen=True)
class Http:
    contact: str
    timeout_s: float
    retry_waits_s: list[float]
    largest_mb: float


@dataclass(frozen=True)
class Endpoint:
    address: str
    columns: Mapping[str, str]
    """The service's name for each column that we use, by ours."""


@dataclass(frozen=True)
class Settings:
    http: Http
    forecast: str
    soils: Endpoint
    elevation: list[str]
    layers: Mapping[str, list[Endpoint]]
    """ArcGIS layers, by the kind that they hold."""


def read_settings(path: Path | None = None) -> Settings:
    """The file at `path` comes first, then the one that the environment names, and then the defaults."""
    tables = tomllib.loads(files(__package__).joinpath("defaults.toml").read_text(encoding="utf-8"))
    for file in (os.environ.get(VARIABLE), path):
        if file:
            _override(tables, Path(file).expanduser())
    return Settings(
        http=Http(**tables["http"]),
        forecast=tables["forecast"]["address"].rstrip("/"),
        soils=_source(tables["soils"]),
        elevation=[address.rstrip("/") for address in tables["elevation"]["addresses"]],
        layers={kind: list(map(_source, sources)) for kind, sources in tables.items() if isinstance(sources, list)},
    )


def _source(table: dict[str, str]) -> Endpoint:
    return Endpoint(table["address"].rstrip("/"), {ours: theirs for ours, theirs in table.items() if ours != "address"})


def _override(tables: dict[str, Any], file: Path) -> None:
    for heading, own in _read(file).items():
        if heading not in tables:
            raise InputError(f'{file}: There is no service "{heading}". The headings are: {", ".join(tables)}.')
        if isinstance(tables[heading], dict):
            if not isinstance(own, dict):
                raise InputError(f"{file}: Put the settings of {heading} under the heading [{heading}].")
            _vet(file, heading, own, list(tables[heading]))
            tables[heading] |= own
        else:
            if not _each(lambda source: isinstance(source, dict) and "address" in source)(own) or not own:
                raise InputError(f"{file}: Give each source of {heading} the heading [[{heading}]] and an address.")
            for source in own:
                _vet(file, heading, source, ["address", "name", *["well_type"] * (heading == "wells")])
            tables[heading] = own


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{file} could not be read: {error.strerror}. Check --services and {VARIABLE}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}. Correct it.") from None


def _vet(file: Path, heading: str, table: Mapping[str, object], keys: list[str]) -> None:
    for key, value in table.items():
        if key not in keys:
            raise InputError(f'{file}: {heading} has no setting "{key}". It has: {", ".join(keys)}.')
        suits, wanted = _VALUES.get(key, _COLUMN)
        if not suits(value):
            raise InputError(f"{file}: {heading}.{key} must be {wanted}.")


_Test = Callable[[object], bool]


def _text(pattern: str) -> _Test:
    return lambda value: isinstance(value, str) and bool(re.fullmatch(pattern, value, re.ASCII))


def _from(least: float) -> _Test:
    return lambda value: isinstance(value, int | float) and not isinstance(value, bool) and least <= value < math.inf


def _each(suits: _Test) -> _Test:
    return lambda value: isinstance(value, list) and all(map(suits, value))


_is_address = _text(r"https?://[\w.-]+(:\d{1,5})?(/[\w./%~()-]*)?")
_COLUMN = _text(r"[A-Za-z_][\w.]*"), "the name of one column, in quotes"
_VALUES: dict[str, tuple[_Test, str]] = {
    "address": (_is_address, 'an address in quotes, as in "https://example.org/path", with no "?"'),
    "addresses": (lambda value: bool(value) and _each(_is_address)(value), 'a list, as in ["https://example.org"]'),
    "contact": (_text(r"[ -~]*"), "an email address, in quotes"),
    "timeout_s": (_from(0.001), "a number of seconds, over 0"),
    "retry_waits_s": (_each(_from(0)), "a list of seconds, as in [1, 5]"),
    "largest_mb": (_from(0.001), "a number of megabytes, over 0"),
}
