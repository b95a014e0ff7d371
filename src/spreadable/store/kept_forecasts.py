"""The forecasts that a farm keeps, since the Weather Service does not. Each is the whole reply, as it came."""

import datetime as dt
import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spreadable import __version__
from spreadable.errors import InputError
from spreadable.facts.forecast import Forecast
from spreadable.farm.store import database, geopackage
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.logic.columns import name_key

TABLE = "spreadable_forecasts"


@dataclass(frozen=True, eq=False)
class Kept:
    """One reply. It is unpacked only if some application turns on it."""

    id: int
    cell: str
    issued: float
    source: str
    digest: str
    _fields: str
    _packed: bytes

    @cached_property
    def fields(self) -> list[str]:
        """The names of those that it served."""
        try:
            return list(map(str, json.loads(self._fields)))
        except (ValueError, TypeError):
            raise self._damaged() from None

    def served(self, field: str) -> bool:
        return name_key(field) in self._keys

    @cached_property
    def forecast(self) -> Forecast:
        try:
            return ForecastReply(zlib.decompress(self._packed), self.source).forecast
        except (zlib.error, TypeError, InputError):
            raise self._damaged() from None

    @cached_property
    def _keys(self) -> set[str]:
        return set(map(name_key, self.fields))

    def _damaged(self) -> InputError:
        return InputError(
            f"Row {self.id} of the farm's {TABLE} is damaged. Restore a backup, or delete the row in QGIS."
        )


def read(db: sqlite3.Connection) -> list[Kept]:
    """In the order issued, and then in the order kept."""
    moment = "CAST(strftime('%s', issued) AS REAL)"
    query = (
        f"SELECT id, cell, {moment} AS at, source, digest, fields, reply FROM {TABLE} WHERE at NOT NULL ORDER BY at, id"
    )
    return [Kept(*row) for row in db.execute(query)] if geopackage.columns_of(db, TABLE) else []


def keep(farm: Path, served: Mapping[ForecastReply, Iterable[str]]) -> None:
    """A reply that is already kept only gains the fields that it has now served."""
    with database.writing(farm) as db:
        for reply, fields in served.items():
            digest, names = hashlib.sha256(reply.body).hexdigest(), list(fields)
            row = db.execute(f"SELECT id FROM {TABLE} WHERE digest = ?", [digest]).fetchone()
            if kept := next((each for each in read(db) if (each.id,) == row), None):
                if more := [name for name in names if not kept.served(name)]:
                    db.execute(f"UPDATE {TABLE} SET fields = ? WHERE id = ?", [json.dumps(kept.fields + more), kept.id])
                continue
            issued = f"{dt.datetime.fromtimestamp(reply.forecast.issued, dt.UTC):%Y-%m-%dT%H:%M:%S}.000Z"
            packed = zlib.compress(reply.body, 9)
            db.execute(
                f"REPLACE INTO {TABLE} (cell, issued, source, fields, digest, reply, time, version) "
                f"VALUES (?, ?, ?, ?, ?, ?, {geopackage.NOW}, ?)",
                [reply.forecast.cell, issued, reply.source, json.dumps(names), digest, packed, __version__],
            )
