"""The forecasts that a farm keeps, since the Weather Service does not. Each is the whole reply, as it came."""

import datetime as dt
import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from spreadable import __version__
from spreadable.errors import InputError
from spreadable.facts.forecast import Forecast
from spreadable.farm.names import NOWHERE, Names
from spreadable.farm.snapshot import KeptForecast
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.store import database, geopackage
from spreadable.store.geopackage import LazyList

TABLE = "spreadable_forecasts"


def read(db: sqlite3.Connection) -> list[KeptForecast]:
    """Return the forecasts in the order issued, and then in the order kept. None is unpacked until it is used."""
    seconds = "CAST(strftime('%s', issued) AS REAL)"
    query = (
        f"SELECT id, cell, {seconds} AS at, source, digest, fields, reply FROM {TABLE} "
        "WHERE at NOT NULL ORDER BY at, id"
    )
    return [
        KeptForecast(
            cell, issued, source, digest, LazyList(partial(_names, row, fields)), partial(_unpack, row, reply, source)
        )
        for row, cell, issued, source, digest, fields, reply in (
            db.execute(query) if geopackage.columns_of(db, TABLE) else ()
        )
    ]


def _names(row: int, text: str) -> list[str]:
    try:
        return list(map(str, json.loads(text)))
    except (ValueError, TypeError):
        raise _damaged(row) from None


def _unpack(row: int, packed: bytes, source: str) -> Forecast:
    try:
        return ForecastReply(zlib.decompress(packed), source).forecast
    except (zlib.error, TypeError, InputError):
        raise _damaged(row) from None


def _damaged(row: int) -> InputError:
    return InputError(f"Row {row} of the farm's {TABLE} is damaged. Restore a backup, or delete the row in QGIS.")


def keep(farm: Path, served: Mapping[ForecastReply, Iterable[str]]) -> None:
    """Store each reply with the names of the fields that it served. One that is already kept only gains names."""
    with database.transaction(farm) as db:
        for reply, fields in served.items():
            digest, names = hashlib.sha256(reply.body).hexdigest(), list(fields)
            if kept := next((each for each in read(db) if each.digest == digest), None):
                served_before = Names(kept.fields)
                if more := [name for name in names if served_before.place(name) == NOWHERE]:
                    db.execute(
                        f"UPDATE {TABLE} SET fields = ? WHERE digest = ?", [json.dumps([*kept.fields, *more]), digest]
                    )
                continue
            issued = f"{dt.datetime.fromtimestamp(reply.forecast.issued, dt.UTC):%Y-%m-%dT%H:%M:%S}.000Z"
            packed = zlib.compress(reply.body, 9)
            db.execute(
                f"REPLACE INTO {TABLE} (cell, issued, source, fields, digest, reply, time, version) "
                f"VALUES (?, ?, ?, ?, ?, ?, {geopackage.NOW}, ?)",
                [reply.forecast.cell, issued, reply.source, json.dumps(names), digest, packed, __version__],
            )
