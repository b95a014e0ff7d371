"""Taking back one change to a farm, and leaving all that has been done to it since."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from spreadable.errors import InputError
from spreadable.farm.kinds import TableKind
from spreadable.land.site import Layer
from spreadable.store import database, geopackage, log_entries
from spreadable.store.changes import Edit
from spreadable.store.geopackage import table_name
from spreadable.store.log_entries import History, Version

T = TypeVar("T")
Cells = dict[str, object]

_LOG = table_name(TableKind.LOG)
_CONFIRMATIONS = "spreadable_confirmations"
"""A later confirmation is no obstacle: it lapses by itself when its layer changes."""
_TABLES = (
    _CONFIRMATIONS,
    *(table_name(kind) for kinds in (Layer, TableKind) for kind in kinds if kind is not TableKind.LOG),
    *(f"spreadable_{name}" for name in ("facts", "answers", "imports", "rasters")),
)
_OVERTAKEN = "That cannot be undone, because the same thing has been changed again since."


def noting(change: Callable[[], T]) -> tuple[T, list[Edit]]:
    """Call `change`, and return its result and the edits that it made."""
    edits: list[Edit] = []

    @contextmanager
    def watch(db: sqlite3.Connection) -> Iterator[None]:
        before, last = _rows(db), max(_log_rows(db), default=0)
        yield
        after = _rows(db)
        edits.extend(
            Edit(*key, before.get(key), after.get(key)) for key in before | after if before.get(key) != after.get(key)
        )
        edits.extend(Edit(_LOG, rowid, None, {}) for rowid in _log_rows(db) if rowid > last)

    token = database.WATCHER.set(watch)
    try:
        return change(), edits
    finally:
        database.WATCHER.reset(token)


def undo(farm: Path, edits: Sequence[Edit]) -> None:
    """Reverse `edits`. The log is append-only, so it gets a new version of each entry instead."""
    with database.writing(farm) as db:
        present, others = _rows(db), [each for each in edits if each.table != _LOG]
        overtaken = {each.table for each in others if present.get((each.table, each.rowid)) != each.after}
        if overtaken - {_CONFIRMATIONS}:
            raise InputError(_OVERTAKEN)
        others = [each for each in others if each.table not in overtaken]
        for each in others:
            db.execute(f"DELETE FROM {each.table} WHERE rowid = ?", [each.rowid])
        for table, _, before, _ in others:
            if before:
                names, marks = ", ".join(f'"{name}"' for name in before), ", ".join("?" * len(before))
                try:
                    db.execute(f"INSERT INTO {table} ({names}) VALUES ({marks})", list(before.values()))
                except sqlite3.IntegrityError:
                    raise InputError(_OVERTAKEN) from None
        for table in {each.table for each in others}:
            geopackage.mark_changed(db, table)
        if added := {each.rowid for each in edits if each.table == _LOG}:
            log_entries.append(db, list(_earlier_versions(History.read(db), added)))


def _earlier_versions(log: History, added: set[int]) -> Iterator[Version]:
    versions = dict(zip(log.rowids, log.versions, strict=True))
    first = min(added)
    earlier = {each.entry: each for rowid, each in versions.items() if rowid < first}
    for entry, ours in {versions[rowid].entry: versions[rowid] for rowid in sorted(added)}.items():
        if (log.latest[entry].facts, log.latest[entry].withdrawn) != (ours.facts, ours.withdrawn):
            raise InputError(_OVERTAKEN)
        old = earlier.get(entry)
        yield Version(
            (old or ours).facts,
            entry,
            "Undone",
            withdrawn=old is None or old.withdrawn,
            import_id=old.import_id if old else 0,
        )


def _log_rows(db: sqlite3.Connection) -> list[int]:
    """Return the log's row numbers. It only ever grows, so its cells need no comparing."""
    return [rowid for (rowid,) in db.execute(f"SELECT rowid FROM {_LOG}")] if geopackage.columns_of(db, _LOG) else []


def _rows(db: sqlite3.Connection) -> dict[tuple[str, int], Cells]:
    """Return every row outside the log. Empty cells are left out, so that a new column changes no row."""
    return {
        (table, rowid): {name: cell for name, cell in zip(names, cells, strict=True) if cell is not None}
        for table in _TABLES
        if (names := geopackage.columns_of(db, table))
        for rowid, *cells in db.execute(f"SELECT rowid, * FROM {table}")
    }
