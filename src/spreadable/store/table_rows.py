"""The rows of one kind in the file, whether they have shapes or not. Each knows the import that brought it."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.kinds import Kind, TableKind
from spreadable.land.site import Layer
from spreadable.logic.columns import Ints
from spreadable.logic.terms import Rows
from spreadable.store import geopackage
from spreadable.store.fact_text import parse_rows, spell_rows
from spreadable.store.provenance import Origin

BY_HAND = 0
"""The import of a row that no import brought."""

T = TypeVar("T")
Cells = Mapping[str, Sequence[object]]

_NAMED_BY = dict.fromkeys(TableKind, "field") | {
    TableKind.SOURCES: "source",
    TableKind.STORAGE: "source",
    TableKind.WEATHER: "date",
}


def table_name(kind: Kind) -> str:
    """Plain tables have a prefix, since a farm made before them may hold the user's own layer of "crops"."""
    name = kind.replace("-", "_")
    return name if isinstance(kind, Layer) else f"spreadable_{name}"


def name_column(kind: Kind) -> str:
    """The column by which a user picks out rows."""
    return "name" if isinstance(kind, Layer) else _NAMED_BY[kind]


class LazyList(Sequence[T]):
    """A list that is worked out when it is first used."""

    def __init__(self, make: Callable[[], Iterable[T]]) -> None:
        self._make = make

    @cached_property
    def _items(self) -> list[T]:
        return list(self._make())

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, place: Any) -> Any:
        return self._items[place]


@dataclass(frozen=True)
class Stored:
    """Rows as SQLite holds them. Anyone may have edited them in QGIS, so a cell may hold anything."""

    ids: Ints
    cells: Cells

    def column(self, name: str) -> Sequence[object]:
        return self.cells.get(name, (None,) * len(self.ids))

    def texts(self, name: str) -> list[str]:
        return [str(cell or "") for cell in self.column(name)]

    @property
    def imports(self) -> Ints:
        return np.array([cell if isinstance(cell, int) else BY_HAND for cell in self.column("import_id")], np.int64)


def read(db: sqlite3.Connection, kind: Kind) -> Stored:
    """A table that was deleted is an empty one."""
    table = table_name(kind)
    names = geopackage.columns_of(db, table)
    rows = db.execute(f"SELECT rowid, * FROM {table} ORDER BY rowid").fetchall() if names else []
    cells = dict(zip(("rowid", *names), zip(*rows, strict=True), strict=False))
    return Stored(np.array(cells.pop("rowid", ()), np.int64), cells)


def add_columns(db: sqlite3.Connection, kind: Kind, texts: Iterable[str], whole: Iterable[str] = ()) -> None:
    """Whichever of these columns of text and of whole numbers the table lacks, and `import_id`."""
    table = table_name(kind)
    present = geopackage.columns_of(db, table)
    for column, type_ in {**dict.fromkeys(texts, "TEXT"), **dict.fromkeys([*whole, "import_id"], "INTEGER")}.items():
        if column not in present:
            db.execute(f'ALTER TABLE {table} ADD COLUMN "{column}" {type_}')


def insert(db: sqlite3.Connection, kind: Kind, import_id: int, cells: Cells) -> None:
    table, names, marks = table_name(kind), ", ".join(f'"{name}"' for name in cells), ", ".join("?" * len(cells))
    rows = ((import_id, *row) for row in zip(*cells.values(), strict=True))
    db.executemany(f"INSERT INTO {table} (import_id, {names}) VALUES (?, {marks})", rows)
    geopackage.mark_changed(db, table)


def delete(db: sqlite3.Connection, kind: Kind, ids: Ints) -> None:
    if len(ids):
        db.executemany(f"DELETE FROM {table_name(kind)} WHERE rowid = ?", zip(ids.tolist()))
        geopackage.mark_changed(db, table_name(kind))


@dataclass(frozen=True)
class StoredTable:
    """All that a farm file holds of one plain table."""

    rows: Rows
    ids: Ints
    """Each row's number in the file. For the log, that of its entry."""
    imports: dict[int, Origin]

    @classmethod
    def of(cls, stored: Stored, imports: dict[int, Origin]) -> "StoredTable":
        return cls(parse_rows(len(stored.ids), stored.cells, EVERY_FACT), stored.ids, imports)


def provide(db: sqlite3.Connection, kind: TableKind, texts: Iterable[str], whole: Iterable[str] = ()) -> None:
    """Make whatever is lacking of the table, which may have been deleted in QGIS, and of some of its columns."""
    if not geopackage.columns_of(db, table_name(kind)):
        geopackage.add_table(db, table_name(kind), "import_id INTEGER", key="fid")
    add_columns(db, kind, texts, whole)


def insert_facts(db: sqlite3.Connection, kind: TableKind, import_id: int, rows: Rows) -> None:
    if facts := spell_rows(rows):
        provide(db, kind, facts)
        insert(db, kind, import_id, facts)
