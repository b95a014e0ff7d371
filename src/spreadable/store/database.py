"""Opens a farm file, one transaction at a time, and migrates it from each format that it has had."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from urllib.parse import quote

from spreadable import __version__
from spreadable.actions import CreateFarm
from spreadable.errors import InputError
from spreadable.store import geopackage
from spreadable.store.geopackage import add_table

Stamp = tuple[object, ...]

PATIENCE = 10.0
"""How many seconds to wait for another program's write."""

WATCHER: ContextVar[Callable[[sqlite3.Connection], AbstractContextManager[object]]] = ContextVar(
    "watcher", default=nullcontext
)
"""Is entered around each write, inside its transaction."""

_HEADER_BYTES = 100
_IN_USE = threading.RLock()
"""Held while a farm is open. On POSIX, closing any handle on a file drops all the locks that the process has on it."""
_SOUND: dict[Path, Stamp] = {}
"""Each file as it was when it last passed SQLite's check for damage."""

_NO_FARM = "is not a Spreadable farm file."
_TROUBLES = {
    sqlite3.SQLITE_BUSY: "is in use by another program, so nothing was done. Let it finish, or close it; then retry.",
    sqlite3.SQLITE_FULL: "was left as it was, because the disk is full. Make room, and try again.",
    sqlite3.SQLITE_IOERR: "was left as it was, because the disk failed or is full. Make room, and try again.",
    sqlite3.SQLITE_READONLY: "is read-only, and was left as it was. Copy it to a folder that you may write in.",
    sqlite3.SQLITE_CANTOPEN: "could not be opened. Check that its folder exists, and that you may use both.",
    sqlite3.SQLITE_NOTADB: _NO_FARM,
}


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
        while advance(db):
            pass
        yield db
        db.commit()


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a farm to read, in one transaction. An older format is migrated in memory, and stays as it is on disk."""
    # Not "ro", in which SQLite cannot undo a write that was killed. "rw" opens a read-only file too.
    with _checked(path) as db:
        db.execute("PRAGMA query_only = ON")
        db.execute("BEGIN")
        if _known_format(db, path) == len(STEPS):
            yield db
            return
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            db.backup(copy)
            geopackage.add_functions(copy)
            while advance(copy):
                pass
            yield copy


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a farm to change: all that the block writes is kept, or none. An older format is migrated first."""
    with _checked(path) as db:
        db.execute("BEGIN IMMEDIATE")
        while _known_format(db, path) < len(STEPS):
            advance(db)
            db.commit()
            db.execute("BEGIN IMMEDIATE")
        with WATCHER.get()(db):
            yield db
        db.commit()


@contextmanager
def _checked(path: Path) -> Iterator[sqlite3.Connection]:
    """Open an existing file. Checking it for damage reads all of it, so that is done only if another changed it."""
    is_sound = _SOUND.get(path) == stamp(path)
    with _connected(path, "rw") as db:
        if not is_sound and format_of(db)[0] and (health := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(health.splitlines()[-1])
        yield db
    _SOUND[path] = stamp(path)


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
    except (sqlite3.DatabaseError, zlib.error) as error:
        damaged = f"is damaged ({error}). Restore it from a backup, or make a new farm and import its files again."
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise InputError(f"{path} {_TROUBLES.get(primary_code, damaged)}") from None


def _known_format(db: sqlite3.Connection, path: Path) -> int:
    found, version = format_of(db)
    if not found:
        raise InputError(f"{path} {_NO_FARM}")
    if found > len(STEPS):
        raise InputError(
            f"{path} is in format {found}, from the newer Spreadable {version}. This is Spreadable {__version__}, "
            f"which reads up to format {len(STEPS)}. Upgrade Spreadable."
        )
    return found


def _format_1(db: sqlite3.Connection) -> None:
    geopackage.start(db)
    add_table(db, "spreadable_format", "format INTEGER NOT NULL UNIQUE, time DATETIME NOT NULL, version TEXT NOT NULL")
    add_table(db, "spreadable_facts", "fact TEXT NOT NULL UNIQUE, value TEXT")
    add_table(
        db,
        "spreadable_imports",
        """kind TEXT NOT NULL, file TEXT NOT NULL, folder TEXT, layer TEXT, layers TEXT NOT NULL, digest TEXT, crs TEXT,
        time DATETIME NOT NULL, version TEXT NOT NULL, extent BLOB, near BLOB, clipped BOOLEAN NOT NULL,
        placeless INTEGER NOT NULL, fingerprint TEXT NOT NULL""",
    )
    add_table(
        db,
        "spreadable_confirmations",
        "kind TEXT NOT NULL UNIQUE, time DATETIME NOT NULL, fields BLOB, fingerprint TEXT NOT NULL",
    )
    add_table(
        db,
        "spreadable_rasters",
        """import_id INTEGER NOT NULL, kind TEXT NOT NULL, west DOUBLE NOT NULL, north DOUBLE NOT NULL,
        cell DOUBLE NOT NULL, width INTEGER NOT NULL, facts TEXT NOT NULL, cells BLOB NOT NULL""",
    )


def _format_2(db: sqlite3.Connection) -> None:
    """An import adds a column for any other fact that it states. The key is `fid`, since `id` is a fact of the log."""
    for table, facts in {
        "spreadable_sources": "source date species form solids_pct n p2o5 k2o",
        "spreadable_crops": "field crop_year crop yield_goal actual_yield",
        "spreadable_soil_tests": "field date p_ppm k_ppm om_pct ph",
        "spreadable_fertilizer": "field date n_lb_ac p2o5_lb_ac k2o_lb_ac",
        "spreadable_log": "id field date source method rate_gal_ac rate_ton_ac",
    }.items():
        add_table(db, table, ", ".join(["import_id INTEGER", *(f'"{fact}" TEXT' for fact in facts.split())]), key="fid")


def _format_3(db: sqlite3.Connection) -> None:
    if geopackage.columns_of(db, "spreadable_log"):
        for column in ("entry INTEGER", "recorded DATETIME", "reason TEXT", "withdrawn BOOLEAN"):
            db.execute(f"ALTER TABLE spreadable_log ADD COLUMN {column}")
        for change in ("update", "delete"):
            db.execute(
                f"CREATE TRIGGER spreadable_log_no_{change} BEFORE {change} ON spreadable_log BEGIN SELECT "
                "RAISE(ABORT, 'The log is append-only. Use spreadable record --correct, or spreadable remove.'); END"
            )
    add_table(db, "spreadable_weather", "import_id INTEGER, date TEXT", key="fid")
    add_table(db, "spreadable_storage", "import_id INTEGER, source TEXT, date TEXT", key="fid")
    add_table(db, "spreadable_track", "import_id INTEGER, field TEXT, date TEXT, coverage BLOB", key="fid")
    add_table(
        db,
        "spreadable_forecasts",
        """cell TEXT NOT NULL, issued DATETIME NOT NULL, source TEXT NOT NULL, fields TEXT NOT NULL,
        digest TEXT NOT NULL UNIQUE, reply BLOB NOT NULL, time DATETIME NOT NULL, version TEXT NOT NULL""",
    )


STEPS: list[Callable[[sqlite3.Connection], None]] = [_format_1, _format_2, _format_3]
"""The first makes format 1 from an empty database, the second makes format 2 from format 1, and so on.
A step that has been released is never edited: append another."""


def format_of(db: sqlite3.Connection) -> tuple[int, str]:
    """Return the file's format, and the release that gave it that. The format is 0 if the file is no farm."""
    if not geopackage.columns_of(db, "spreadable_format"):
        return 0, ""
    return db.execute("SELECT format, version FROM spreadable_format ORDER BY format DESC").fetchone() or (0, "")


def advance(db: sqlite3.Connection) -> bool:
    """Migrate by one format, in the caller's transaction. Return False if the file is up to date."""
    reached, _ = format_of(db)
    if reached >= len(STEPS):
        return False
    STEPS[reached](db)
    db.execute(f"INSERT INTO spreadable_format VALUES (NULL, ?, {geopackage.NOW}, ?)", [reached + 1, __version__])
    return True
