"""Takes back the last change to a farm."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from spreadable.errors import InputError
from spreadable.store import change_journal, database, geopackage, log_entries, provenance
from spreadable.store.change_journal import Change, Row, RowChange
from spreadable.store.geopackage import BY_HAND, quoted
from spreadable.store.log_entries import ENTRY

_BOOKKEEPING = ("fid", "entry", "import_id", "recorded", "reason")
_NO_IMPORT = -1
"""The `import_id` that marks an entry's import as undone, so that its file can be imported again."""


def undo(farm: Path) -> Change:
    """Take back the last change that is not yet undone, and return it."""
    with database.transaction(farm) as db:
        if not (last := change_journal.latest(db, 1, to_undo=True)):
            raise InputError(f"There is nothing to undo in {farm}.")
        (change,) = last
        overtaken = InputError(
            f'"{change.what}" cannot be undone, because another program, such as QGIS, has changed the same rows '
            "since. Nothing was changed. Correct them by hand."
        )
        if (tables := change_journal.rows_of(db, change)) is None:
            raise overtaken
        try:
            for table, rows in tables.items():
                if table == log_entries.TABLE:
                    change_journal.insert_rows(
                        db,
                        log_entries.TABLE,
                        list(_earlier_versions(db, {each.rowid for each in rows}, change, overtaken)),
                    )
                else:
                    _restore(db, table, rows)
                geopackage.mark_changed(db, table)
        except sqlite3.IntegrityError:
            raise overtaken from None
        geopackage.declare_shape_types(db, tables)
        change_journal.mark_undone(db, change)
    return change


def _restore(db: sqlite3.Connection, table: str, rows: Sequence[RowChange]) -> None:
    db.executemany(f"DELETE FROM {quoted(table)} WHERE rowid = ?", [(each.rowid,) for each in rows])
    change_journal.insert_rows(db, table, [each.before for each in rows if each.before])


def _earlier_versions(
    db: sqlite3.Connection, added: Collection[int], change: Change, overtaken: InputError
) -> Iterator[Row]:
    """Yield the versions that put the log's entries as they were before the rows `added`. The log loses no row."""
    stamp = {"reason": f"Undid: {change.what}", "recorded": provenance.now()}
    for entry, versions in _versions_by_entry(db, added).items():
        ours = [rowid for rowid in versions if rowid in added]
        if _content(versions[ours[-1]]) != _content(versions[max(versions)]):
            raise overtaken
        earlier = [row for rowid, row in versions.items() if rowid < ours[0]]
        restored = [earlier[-1] if earlier else versions[ours[-1]] | {"withdrawn": 1, "import_id": BY_HAND}]
        if any(versions[rowid].get("import_id") for rowid in ours) and not restored[0].get("import_id"):
            # A later import is compared with what a file last said of the entry, so that is put back too.
            imported = [row for row in earlier if row.get("import_id")]
            restored = [imported[-1], *restored] if imported else [restored[0] | {"import_id": _NO_IMPORT}]
        for row in restored:
            yield row | stamp | {"fid": None, "entry": entry}


def _versions_by_entry(db: sqlite3.Connection, rowids: Collection[int]) -> dict[int, dict[int, Row]]:
    """Return every version, oldest first, of each entry that has one among `rowids`."""
    wanted = f"SELECT {ENTRY} FROM {log_entries.TABLE} WHERE rowid IN (SELECT value FROM json_each(?))"
    query = f"SELECT rowid, {ENTRY} FROM {log_entries.TABLE} WHERE {ENTRY} IN ({wanted}) ORDER BY rowid"
    entries = dict(db.execute(query, [json.dumps(list(rowids))]))
    rows, found = change_journal.read_rows(db, log_entries.TABLE, entries), dict[int, dict[int, Row]]()
    for rowid, entry in entries.items():
        found.setdefault(entry, {})[rowid] = rows[rowid]
    return found


def _content(version: Row) -> Row:
    """Return what a version says of its entry, apart from how it came to be stored."""
    return {name: cell for name, cell in version.items() if cell and name not in _BOOKKEEPING}
