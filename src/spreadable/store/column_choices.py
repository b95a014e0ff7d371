"""Remembers what a user said that a file's columns mean, for the next file with the same headers."""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

from spreadable.errors import InputError
from spreadable.store import database, geopackage

_TABLE = "spreadable_columns"


class Headed(Protocol):
    """A reader's account of the columns of a layer or a sheet."""

    @property
    def understood(self) -> Mapping[str, Sequence[str]]: ...
    @property
    def ignored(self) -> Sequence[str]: ...


T = TypeVar("T", bound=Headed)
Choices = Mapping[str, str]


def read_as_before(
    farm: Path | None, kind: str, given: Choices, read: Callable[[Choices], Sequence[T]]
) -> tuple[Sequence[T], Choices]:
    """Return what `read` makes of a file, and the choices used: those `given`, over any kept for its headers.

    The file may have gained or lost columns, if it still has each one that was chosen.
    """
    from spreadable.files.tables.headers import header_key  # Slow to import.

    for headers, kept in _remembered(farm, kind):
        choices = {
            header: meaning for header, meaning in kept.items() if header_key(header) not in map(header_key, given)
        }
        with suppress(InputError):
            readings = read({**choices, **given}) if choices else ()
            ours = _headers(readings)
            if ours.issuperset(map(header_key, kept)) and (ours <= headers or headers <= ours):
                return readings, {**choices, **given}
    return read(given), given


def remember(db: sqlite3.Connection, kind: str, readings: Sequence[Headed], choices: Choices) -> None:
    if not choices:
        return
    if not geopackage.columns_of(db, _TABLE):
        geopackage.add_table(db, _TABLE, "kind TEXT NOT NULL, headers TEXT NOT NULL, choices TEXT NOT NULL")
    headers = json.dumps(sorted(_headers(readings)))
    db.execute(f"DELETE FROM {_TABLE} WHERE kind = ? AND headers = ?", [kind, headers])
    db.execute(f"INSERT INTO {_TABLE} VALUES (NULL, ?, ?, ?)", [kind, headers, json.dumps(dict(choices))])


def _remembered(farm: Path | None, kind: str) -> list[tuple[set[str], Choices]]:
    """Return the headers of each file of a kind for which choices were made, with those choices, newest first."""
    if farm is None:
        return []
    with database.reading(farm) as db:
        query = f"SELECT headers, choices FROM {_TABLE} WHERE kind = ? AND json_valid(headers) AND json_valid(choices)"
        rows = db.execute(f"{query} ORDER BY id DESC", [kind]) if geopackage.columns_of(db, _TABLE) else ()
        return [(set(json.loads(headers)), json.loads(choices)) for headers, choices in rows]


def _headers(readings: Sequence[Headed]) -> set[str]:
    from spreadable.files.tables.headers import header_key  # Slow to import.

    return {header_key(header) for each in readings for header in (*each.understood, *each.ignored)}
