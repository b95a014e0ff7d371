"""Opens a farm file, one transaction at a time."""

import json
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from spreadable.actions import CreateFarm
from spreadable.errors import InputError
from spreadable.farm.kinds import TableKind
from spreadable.files.safe_writing import replacing
from spreadable.store import change_journal, field_changes, field_records, geopackage, migrations

Stamp = tuple[object, ...]

PATIENCE = 10.0
"""How many seconds to wait for another program's write."""

_HEADER_BYTES = 100
_IN_USE = threading.RLock()
"""Held while a farm is open. On POSIX, closing any handle on a file drops all the locks that the process has on it."""
_SOUND: dict[Path, Stamp] = {}
"""The `stamp` of each file when it last passed SQLite's check for damage."""

_TROUBLES = {
    sqlite3.SQLITE_BUSY: "is in use by another program, so nothing was done. Let it finish, or close it; then retry.",
    sqlite3.SQLITE_FULL: "was left as it was, because the disk is full. Make room, and try again.",
    sqlite3.SQLITE_IOERR: "was left as it was, because the disk failed or is full. Make room, and try again.",
    sqlite3.SQLITE_READONLY: "is read-only, and was left as it was. Copy it to a folder that you may write in.",
    sqlite3.SQLITE_CANTOPEN: "could not be opened. Check that its folder exists, and that you may use both.",
    sqlite3.SQLITE_NOTADB: "is not a Spreadable farm file.",
}


class _PendingChange(Struct, eq=False):
    """A change whose transaction begins with its first write, and ends with `ending`."""

    ending: ExitStack
    db: sqlite3.Connection | None = None
    said: list[str] = []
    writes: int = 0


_PENDING: ContextVar[Mapping[Path, _PendingChange]] = ContextVar("pending")


def is_database(path: Path) -> bool:
    """Return whether `path` is meant as a farm: by its ending, or else by its first bytes."""
    with suppress(OSError):
        if path.suffix.lower() != ".gpkg" and path.is_file():
            with path.open("rb") as file:
                return file.read(15) == b"SQLite format 3"
    return path.suffix.lower() == ".gpkg"


def stamp(path: Path) -> Stamp:
    """Return a value that changes with every write to the file, by any program. It is empty if there is no file.

    A file's time may be too coarse to show a write, so this holds SQLite's header, which counts the commits. QGIS
    commits to a write-ahead log instead, which leaves the header alone.
    """
    if (change := _pending(path)) and change.db:
        return change, change.db.total_changes
    found: list[object] = []
    with _IN_USE, suppress(OSError), path.open("rb") as file:
        status = os.fstat(file.fileno())
        found += [status.st_ino, status.st_mtime_ns, status.st_size, file.read(_HEADER_BYTES)]
        if write_ahead := Path(f"{path.resolve()}-wal").read_bytes():
            found.append(zlib.crc32(write_ahead))
    return tuple(found)


@contextmanager
def creating(path: Path) -> Iterator[sqlite3.Connection]:
    """Make a farm file in the present format. An empty file, which an interrupted creation leaves, is reused."""
    taken = InputError(f"{path} exists. Choose another name; or, if it is a farm, state the facts to change.")
    if path.exists() and path.stat().st_size:
        raise taken
    with _connected(path, "rwc") as db:
        db.execute("BEGIN IMMEDIATE")
        if db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise taken
        migrations.migrate(db)
        yield db
        db.commit()


@contextmanager
def reading(path: Path, *, with_history: bool = False) -> Iterator[sqlite3.Connection]:
    """Open a farm to read, in one transaction. An older format is migrated in memory, and stays as it is on disk.

    With `with_history`, the fields' history is also updated in memory with any edits by another program.
    """
    if (change := _pending(path)) and change.db:
        yield change.db
        return
    # Not "ro", in which SQLite cannot undo a write that was killed. "rw" opens a read-only file too.
    with _checked(path) as db:
        db.execute("PRAGMA query_only = ON")
        db.execute("BEGIN")
        if not migrations.is_outdated(db, path) and (not with_history or field_changes.is_kept(db)):
            yield db
            return
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            db.backup(copy)
            geopackage.add_functions(copy)
            migrations.migrate(copy)
            if with_history:
                field_changes.keep(copy, in_a_gis=True)
            yield copy


@contextmanager
def writing(path: Path, what: str = "") -> Iterator[sqlite3.Connection]:
    """Open a farm to change: all that the block writes is kept, or none, and can be undone.

    `what` goes in the journal, as in "Imported wells from wells.csv". Without it, the journal names the tables.
    """
    with one_change(path) as change:
        if change.db is None:
            change.db = change.ending.enter_context(transaction(path))
            change.ending.enter_context(change_journal.recording(change.db, change.said))
        change.writes += 1
        db, savepoint = change.db, f"write_{change.writes}"
        db.execute(f"SAVEPOINT {savepoint}")
        try:
            field_changes.keep(db, in_a_gis=True)
            yield db
            field_changes.keep(db)
        except BaseException:
            if db.in_transaction:
                db.execute(f"ROLLBACK TO {savepoint}")
            raise
        change.said += [what] if what else []


@contextmanager
def one_change(path: Path) -> Iterator[_PendingChange]:
    """Make every `writing` in the block one transaction, rolled back on error. `reading` sees its writes meanwhile."""
    if change := _pending(path):
        yield change
        return
    with ExitStack() as ending:
        change = _PendingChange(ending)
        token = _PENDING.set({**_PENDING.get({}), path.resolve(): change})
        try:
            yield change
        finally:
            _PENDING.reset(token)


@contextmanager
def rehearsing(path: Path) -> Iterator[None]:
    """Send all that the block reads and writes to a copy of the farm in memory, which is then thrown away."""
    if (change := _pending(path)) and change.db:
        raise InputError("A dry run cannot be made in the middle of another change. Finish that one first.")
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        with reading(path, with_history=True) as db:
            db.backup(copy)
        geopackage.add_functions(copy)
        token = _PENDING.set({**_PENDING.get({}), path.resolve(): _PendingChange(ExitStack(), copy)})
        try:
            yield
        finally:
            _PENDING.reset(token)


def _pending(path: Path) -> _PendingChange | None:
    return _PENDING.get({}).get(path.resolve())


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a farm for a write that cannot be undone. An older format is migrated in the same transaction."""
    if (change := _pending(path)) and change.db:
        raise InputError("That cannot be done in the middle of another change. Finish that one first.")
    with _checked(path) as db, ExitStack() as on_failure:
        db.execute("BEGIN IMMEDIATE")
        if migrations.is_outdated(db, path):
            copy = _keep_copy(path, migrations.format_of(db)[0])
            on_failure.callback(copy.unlink)
            migrations.migrate(db)
            change_journal.note(db, f"Moved to format {max(migrations.STEPS)}, and kept the old file as {copy.name}")
        yield db
        if db.in_transaction:
            db.commit()
            on_failure.pop_all()


def _keep_copy(path: Path, old_format: int) -> Path:
    """Copy the farm to a new file beside it, whose ending keeps it out of an audit of the folder."""
    names = (path.with_name(f"{path.name}.format{old_format}{f'-{each}' * (each > 1)}.bak") for each in count(1))
    copy = next(each for each in names if not os.path.lexists(each))
    with replacing(copy) as draft, _connected(path, "rw") as old, closing(sqlite3.connect(draft)) as new:
        new.execute("PRAGMA journal_mode = OFF")
        old.backup(new)
    return copy


@contextmanager
def _checked(path: Path) -> Iterator[sqlite3.Connection]:
    """Open an existing file, and check it for damage unless it is unchanged since this process last used it."""
    is_sound = _SOUND.get(path) == stamp(path)
    with _connected(path, "rw") as db:
        if not is_sound and migrations.format_of(db)[0] in migrations.STEPS:
            _require_sound(db)
        yield db
    _SOUND[path] = stamp(path)


def _require_sound(db: sqlite3.Connection) -> None:
    """Raise `DatabaseError` if the file is corrupt, or has lost its log or its fields' history."""
    if (health := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(health.splitlines()[-1])
    history = (field_records.FIELDS, field_records.BOUNDARIES) if geopackage.columns_of(db, field_records.SEEN) else ()
    for table in (geopackage.table_name(TableKind.LOG), *history):
        if not geopackage.columns_of(db, table):
            raise sqlite3.DatabaseError(f"its table {table} was deleted")


@contextmanager
def _connected(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    """Connect, and turn SQLite's errors into `InputError`. Closing rolls back whatever was not committed."""
    if mode != "rwc" and not path.exists():
        raise InputError(f"There is no farm file {path}. Check the name, or make it.", CreateFarm())
    address = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={mode}"
    try:
        with _IN_USE, closing(sqlite3.connect(address, PATIENCE, isolation_level=None, uri=True)) as db:
            geopackage.add_functions(db)
            yield db
    except (sqlite3.DatabaseError, zlib.error, json.JSONDecodeError) as error:
        damaged = f"is damaged ({error}). Restore it from a backup, or make a new farm and import its files again."
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise InputError(f"{path} {_TROUBLES.get(primary_code, damaged)}") from None
