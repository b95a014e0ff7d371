"""The journal of changes to a farm: what each was, who made it and when, and the rows that would take it back."""

import base64
import datetime as dt
import getpass
import hashlib
import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from spreadable.facts.forecast import WISCONSIN
from spreadable.store import geopackage
from spreadable.store.geopackage import NOW, quoted

TABLE = "spreadable_changes"

Row = dict[str, object]
"""A row's cells, by column. NULLs are left out, so that a new column changes no row. `{}` means no such row."""

_ROWS_OF_EVENT = {"BEFORE UPDATE": "OLD.rowid, 1", "BEFORE DELETE": "OLD.rowid, 1", "AFTER INSERT": "NEW.rowid, 0"}


class Change(NamedTuple):
    """One transaction on a farm."""

    number: int
    time: str
    """In UTC."""
    who: str
    what: str
    undone: bool

    @property
    def local_time(self) -> str:
        try:
            return f"{dt.datetime.fromisoformat(self.time).astimezone(WISCONSIN):%Y-%m-%d %H:%M}"
        except ValueError:
            return self.time


class RowChange(NamedTuple):
    """One row that a change added, altered or deleted."""

    rowid: int
    before: Row
    after: str
    """The `digest` of the row as the change left it."""


class Step(NamedTuple):
    """What one change did to a row."""

    before: Row
    after: str
    """The `digest` of the row as the change left it. A later mismatch means that another program edited it."""
    imports: Sequence[int]
    """The imports that the change made."""


def add_table(db: sqlite3.Connection) -> None:
    columns = "time DATETIME NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL, undone BOOLEAN NOT NULL, earlier BLOB"
    geopackage.add_table(db, TABLE, columns)


def note(db: sqlite3.Connection, what: str, earlier: bytes | None = None) -> None:
    """Add a change to the journal. Without `earlier`, the packed rows as they were, it cannot be undone."""
    add_table(db)  # It may have been deleted in a GIS.
    statement = f"INSERT INTO {TABLE} (time, who, what, undone, earlier) VALUES ({NOW}, ?, ?, 0, ?)"
    db.execute(statement, [_user(), what.encode(errors="replace").decode(), earlier])


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):
        return "unknown"


def latest(db: sqlite3.Connection, limit: int, *, to_undo: bool = False) -> list[Change]:
    """Return the last changes, or the last that can be undone, newest first."""
    where = "earlier NOT NULL" if to_undo else "1"
    query = f"SELECT id, time, who, what, undone FROM {TABLE} WHERE {where} ORDER BY id DESC LIMIT ?"
    rows = db.execute(query, [limit]) if geopackage.columns_of(db, TABLE) else ()
    return [Change(number, str(time), str(who), str(what), bool(undone)) for number, time, who, what, undone in rows]


def mark_undone(db: sqlite3.Connection, change: Change) -> None:
    db.execute(f"UPDATE {TABLE} SET undone = 1, earlier = NULL WHERE id = ?", [change.number])
    note(db, f"Undid: {change.what}")


@contextmanager
def recording(db: sqlite3.Connection, said: Sequence[str]) -> Iterator[None]:
    """Journal all that the block writes as one change, described by the texts in `said` when the block ends.

    Temporary triggers report each row as it is first touched, so the cost is that of the change, not of the farm.
    """
    before: dict[str, dict[int, Row]] = {table: {} for table in _tables(db)}

    def touch(table: str, rowid: int, existed: bool) -> None:
        if rowid not in before[table]:
            before[table][rowid] = read_rows(db, table, [rowid])[rowid] if existed else {}

    db.create_function("touch", 3, touch)
    db.execute("PRAGMA recursive_triggers = ON")  # Or REPLACE would delete rows unseen.
    for table in before:
        for event, row in _ROWS_OF_EVENT.items():
            name, literal = quoted(f"{event} {table}"), table.replace("'", "''")
            db.execute(
                f"CREATE TEMP TRIGGER {name} {event} ON {quoted(table)} BEGIN SELECT touch('{literal}', {row}); END"
            )
    yield
    for table in set(_tables(db)) - set(before):
        before[table] = {rowid: {} for (rowid,) in db.execute(f"SELECT rowid FROM {quoted(table)}")}
    if changed := {table: rows for table in before if before[table] and (rows := _packed(db, table, before[table]))}:
        tables = (table.removeprefix("spreadable_").replace("_", " ") for table in changed)
        note(db, "; ".join(said) or f"Changed {', '.join(tables)}", zlib.compress(json.dumps(changed).encode(), 1))
        geopackage.declare_shape_types(db, changed)


def _tables(db: sqlite3.Connection) -> list[str]:
    """Return every table but the journal, and those that SQLite, the GeoPackage and its spatial indexes keep."""
    names = db.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE TABLE%'")
    return [name for (name,) in names if name != TABLE and not name.startswith(("sqlite_", "gpkg", "rtree_"))]


def read_rows(db: sqlite3.Connection, table: str, rowids: Iterable[int]) -> dict[int, Row]:
    """Return those of the rows that exist."""
    query = f"SELECT rowid, * FROM {quoted(table)} WHERE rowid IN (SELECT value FROM json_each(?))"
    found = db.execute(query, [json.dumps(list(rowids))])
    names = [column[0].lower() for column in found.description[1:]]
    return {
        rowid: {name: cell for name, cell in zip(names, cells, strict=True) if cell is not None}
        for rowid, *cells in found
    }


def insert_rows(db: sqlite3.Connection, table: str, rows: Iterable[Row]) -> None:
    for row in rows:
        names, marks = ", ".join(map(quoted, row)), ", ".join("?" * len(row))
        db.execute(f"INSERT INTO {quoted(table)} ({names}) VALUES ({marks})", list(row.values()))


def steps(db: sqlite3.Connection, table: str, rows: Mapping[int, Row]) -> dict[int, list[Step]]:
    """Return, by rowid, the changes to a table that are not undone, oldest first. `rows` has its present rows."""
    found, later, done = defaultdict[int, list[Step]](list), dict(rows), set[int]()
    query = f"SELECT earlier FROM {TABLE} WHERE earlier NOT NULL ORDER BY id DESC"
    for (earlier,) in db.execute(query) if geopackage.columns_of(db, TABLE) else ():
        text = zlib.decompress(earlier)
        tables = json.loads(text) if f'"{table}": ['.encode() in text else {}
        imports = tables.get("spreadable_imports", ())
        added = [id_ for id_, _, after in imports if after != NO_ROW]
        for rowid, before, after in tables.get(table, ()):
            if rowid in done or (imports and after == NO_ROW):  # It went with its file.
                done.add(rowid)
                continue
            left = defaultdict[int, Row](later.get(rowid, {}).copy)  # Any row that holds its blob holds the same bytes.
            later[rowid] = {name: _unpacked(cell, left) for name, cell in before.items()}
            found[rowid].insert(0, Step(later[rowid], after, added))
            done.update([] if before else [rowid])
    return dict(found)


def digest(row: Row) -> str:
    cells = [(name, zlib.crc32(cell) if isinstance(cell, bytes) else cell) for name, cell in sorted(row.items())]
    return hashlib.blake2b(json.dumps(cells).encode(), digest_size=6).hexdigest()


NO_ROW = digest({})


def _packed(db: sqlite3.Connection, table: str, before: Mapping[int, Row]) -> list[RowChange]:
    """Return a `RowChange`, ready for JSON, for each row that now differs from `before`.

    A blob becomes `[base64]`; or `[rowid, column]` if the change left the same bytes in that cell. So a raster that is
    imported again is not kept twice.
    """
    after = read_rows(db, table, before)
    differing = {rowid: after.get(rowid, {}) for rowid, row in before.items() if row != after.get(rowid, {})}
    kept = {
        cell: [rowid, name] for rowid, row in differing.items() for name, cell in row.items() if isinstance(cell, bytes)
    }

    def packed(cell: object) -> object:
        return (kept.get(cell) or [base64.b64encode(cell).decode()]) if isinstance(cell, bytes) else cell

    return [
        RowChange(rowid, {name: packed(cell) for name, cell in before[rowid].items()}, digest(row))
        for rowid, row in differing.items()
    ]


def rows_of(db: sqlite3.Connection, change: Change) -> dict[str, list[RowChange]] | None:
    """Return the rows that `change` touched, by table; or None if any has been changed since."""
    (earlier,) = db.execute(f"SELECT earlier FROM {TABLE} WHERE id = ?", [change.number]).fetchone()
    found = {}
    for table, rows in json.loads(zlib.decompress(earlier)).items():
        if not (columns := set(geopackage.columns_of(db, table))):
            return None
        present = read_rows(db, table, (rowid for rowid, _, _ in rows))
        if any(digest(present.get(rowid, {})) != after or before.keys() - columns for rowid, before, after in rows):
            return None
        found[table] = [
            RowChange(rowid, {name: _unpacked(cell, present) for name, cell in before.items()}, after)
            for rowid, before, after in rows
        ]
    return found


def _unpacked(cell: object, present: Mapping[int, Row]) -> object:
    match cell:
        case [str(text)]:
            return base64.b64decode(text)
        case [int(rowid), str(name)]:
            return present[rowid].get(name)
    return cell
