"""A file to import and how to read it. The farm remembers what its columns mean, for the next with those headers."""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from msgspec import Struct
from shapely import Geometry

from spreadable.errors import InputError
from spreadable.farm.kinds import Kind
from spreadable.farm.names import Names
from spreadable.land.site import Layer
from spreadable.store import completeness, database, geopackage, map_layers
from spreadable.store.loading import load

if TYPE_CHECKING:
    from spreadable.files.maps.layer_request import ParsedLayer
    from spreadable.files.tables.parsed import ParsedTable

_TABLE = "spreadable_columns"

Reading: TypeAlias = "ParsedLayer | ParsedTable"
T = TypeVar("T", bound=Reading)
Choices = Mapping[str, str]
"""The fact that each header means."""


class ImportRequest(Struct, frozen=True, dict=True):
    """The arguments of `Farm.import_`. With no `farm`, a layer is read whole and no choice is remembered."""

    farm: Path | None
    kind: Kind
    file: Path
    facts: Mapping[str, object]
    columns: Choices
    crs: str | None = None
    layer: str | None = None
    unit: str | None = None

    @cached_property
    def window(self) -> Geometry | None:
        """The ground on which to read a layer. None is everywhere."""
        if self.farm is None or self.kind is Layer.FIELDS:
            return None
        with database.reading(self.farm) as db:
            return completeness.window(map_layers.read_fields(db).shapes)

    def read_layer(self) -> tuple["ParsedLayer", Choices]:
        """Return the file as a layer, and the choices of columns that were used."""
        from spreadable.files.maps.layer_reader import read_layer  # Loads GDAL.

        read = partial(read_layer, Layer(self.kind), self.file, near=self.window, crs=self.crs, layer=self.layer)
        (found,), choices = self._as_before(lambda chosen: [read(unit=self.unit, settings=self.facts, columns=chosen)])
        return found, choices

    def read_table(self) -> tuple[Sequence["ParsedTable"], Choices]:
        """Return the file's sheets, and the choices of columns that were used."""
        from spreadable.files.records.record_reader import read_table  # Loads Polars.

        return self._as_before(
            lambda chosen: read_table(
                self.kind.value, self.file, columns=chosen, settings=self.facts, fields=self._fields
            )
        )

    def _fields(self) -> Names:
        return load(self.farm).snapshot.known_fields if self.farm else Names()

    def _as_before(self, read: Callable[[Choices], Sequence[T]]) -> tuple[Sequence[T], Choices]:
        """Call `read` with the given column choices, on top of any saved from an earlier file with like headers.

        The file may have gained or lost columns, as long as it still has each one that was chosen.
        """
        from spreadable.files.tables.headers import header_key  # Slow to import.

        given = set(map(header_key, self.columns))
        for headers, kept in self._remembered():
            if earlier := {header: meaning for header, meaning in kept.items() if header_key(header) not in given}:
                with suppress(InputError):
                    ours = _headers(readings := read(choices := {**earlier, **self.columns}))
                    if ours.issuperset(map(header_key, kept)) and (ours <= headers or headers <= ours):
                        return readings, choices
        return read(self.columns), self.columns

    def _remembered(self) -> list[tuple[set[str], Choices]]:
        """Return the headers and the choices of each earlier file of this kind that had any, newest first."""
        if self.farm is None:
            return []
        with database.reading(self.farm) as db:
            rows = geopackage.rows_of(db, _TABLE, "kind, json_valid(headers) AND json_valid(choices), headers, choices")
        own = (cells for kind, is_valid, *cells in reversed(rows) if kind == self.kind and is_valid)
        return [(set(json.loads(headers)), json.loads(choices)) for headers, choices in own]


def remember(db: sqlite3.Connection, kind: str, readings: Sequence[Reading], choices: Choices) -> None:
    if not choices:
        return
    geopackage.add_table(db, _TABLE, "kind TEXT NOT NULL, headers TEXT NOT NULL, choices TEXT NOT NULL")
    headers = json.dumps(sorted(_headers(readings)))
    db.execute(f"DELETE FROM {_TABLE} WHERE kind = ? AND headers = ?", [kind, headers])
    db.execute(f"INSERT INTO {_TABLE} VALUES (NULL, ?, ?, ?)", [kind, headers, json.dumps(dict(choices))])


def _headers(readings: Sequence[Reading]) -> set[str]:
    from spreadable.files.tables.headers import header_key  # Slow to import.

    return {header_key(header) for each in readings for header in (*each.understood, *each.ignored)}
