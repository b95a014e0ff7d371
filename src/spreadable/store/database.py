"""Opening a farm file. Each way in is one transaction, and turns SQLite's errors into words."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from urllib.parse import quote

from spreadable import __version__
from spreadable.errors import InputError
from spreadable.store import geopackage, migrations

PATIENCE = 10.0
"""How many seconds to wait for another program's write."""

WATCHER: ContextVar[Callable[[sqlite3.Connection], AbstractContextManager[object]]] = ContextVar(
    "watcher", default=nullcontext
)
"""Is entered around each write, inside its transaction."""

_NO_FARM = "is not a Spreadable farm file. Make one with: spreadable init FARM.gpkg"
_TROUBLES = {
    sqlite3.SQLITE_BUSY: "is in use by another program, so nothing was done. Let it finish, or close it; then retry.",
    sqlite3.SQLITE_FULL: "was left as it was, because the disk is full. Make room, and try again.",
    sqlite3.SQLITE_IOERR: "was left as it was, because the disk failed or is full. Make room, and try again.",
    sqlite3.SQLITE_READONLY: "is read-only, and was left as it was. Copy it to a folder that you may write in.",
    sqlite3.SQLITE_CANTOPEN: "could not be opened. Check that its folder exists, and that you may use both.",
    sqlite3.SQLITE_NOTADB: _NO_FARM,
}


def is_database(path: Path) -> bool:
    """By its name, since it may be damaged or missing; or else by its first bytes."""
    with suppress(OSError):
        if path.suffix.lower() != ".gpkg" and path.is_file():
            with path.open("rb") as file:
                return file.read(15) == b"SQLite format 3"
    return path.suffix.lower() == ".gpkg"


@contextmanager
def creating(path: Path) -> Iterator[sqlite3.Connection]:
    """An empty file is no obstacle, since that is what an interrupted creation leaves."""
    taken = InputError(f"{path} exists. Choose another name; or, if it is a farm, change its facts with --set.")
    if path.exists() and path.stat().st_size:
        raise taken
    with _connected(path, "rwc") as db:
        db.execute("BEGIN IMMEDIATE")
        if db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise taken
        while migrations.advance(db):
            pass
        yield db
        db.commit()


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One snapshot. A file in an older format is brought up to date in memory, and stays as it is on disk."""
    # Not "ro", in which SQLite cannot undo a write that was killed. "rw" opens a read-only file too.
    with _connected(path, "rw") as db:
        db.execute("PRAGMA query_only = ON")
        db.execute("BEGIN")
        if _vetted_format(db, path) == len(migrations.STEPS):
            yield db
            return
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            db.backup(copy)
            geopackage.add_functions(copy)
            while migrations.advance(copy):
                pass
            yield copy


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """All that the block writes is kept, or none. An older format is first migrated, a step to a transaction."""
    with _connected(path, "rw") as db:
        db.execute("BEGIN IMMEDIATE")
        while _vetted_format(db, path) < len(migrations.STEPS):
            migrations.advance(db)
            db.commit()
            db.execute("BEGIN IMMEDIATE")
        with WATCHER.get()(db):
            yield db
        db.commit()


@contextmanager
def _connected(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    """Closing rolls back whatever was not committed."""
    if mode != "rwc" and not path.exists():
        raise InputError(f"There is no farm file {path}. Check the name, or make it with: spreadable init {path}")
    address = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={mode}"
    try:
        with closing(sqlite3.connect(address, PATIENCE, isolation_level=None, uri=True)) as db:
            geopackage.add_functions(db)
            yield db
    except (sqlite3.DatabaseError, zlib.error) as error:
        damaged = f"is damaged ({error}). Restore it from a backup, or make a new farm and import its files again."
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise InputError(f"{path} {_TROUBLES.get(primary_code, damaged)}") from None


def _vetted_format(db: sqlite3.Connection, path: Path) -> int:
    found, version = migrations.format_of(db)
    if not found:
        raise InputError(f"{path} {_NO_FARM}")
    if found > len(migrations.STEPS):
        raise InputError(
            f"{path} is in format {found}, from the newer Spreadable {version}. This is Spreadable {__version__}, "
            f"which reads up to format {len(migrations.STEPS)}. Upgrade Spreadable."
        )
    (health,) = db.execute("PRAGMA quick_check(1)").fetchone()
    if health != "ok":
        raise sqlite3.DatabaseError(health.splitlines()[-1])
    return found
