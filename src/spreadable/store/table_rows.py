"""The rows of one kind in the file, whether they have shapes or not. Each knows the import that brought it."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spreadable.farm.kinds import Kind, table_name
from spreadable.farm.store import geopackage
from spreadable.logic.columns import Ints

BY_HAND = 0
"""The import of a row that no import brought."""

Cells = Mapping[str, Sequence[object]]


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
