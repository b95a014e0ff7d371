"""The formats of a farm file, and the steps from each to the next."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from spreadable import __version__
from spreadable.errors import InputError
from spreadable.store import change_journal, field_changes, geopackage, log_matching, plan_versions
from spreadable.store.geopackage import add_table

_FIRST_RELEASED = 3


def _format_3(db: sqlite3.Connection) -> None:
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
    add_table(
        db,
        "spreadable_forecasts",
        """cell TEXT NOT NULL, issued DATETIME NOT NULL, source TEXT NOT NULL, fields TEXT NOT NULL,
        digest TEXT NOT NULL UNIQUE, reply BLOB NOT NULL, time DATETIME NOT NULL, version TEXT NOT NULL""",
    )
    # An import adds a column for any other fact that it states. The key is `fid`, since `id` is a fact of the log.
    for table, facts in {
        "spreadable_sources": "source date species form solids_pct n p2o5 k2o",
        "spreadable_crops": "field crop_year crop yield_goal actual_yield",
        "spreadable_soil_tests": "field date p_ppm k_ppm om_pct ph",
        "spreadable_fertilizer": "field date n_lb_ac p2o5_lb_ac k2o_lb_ac",
        "spreadable_log": "id field date source method rate_gal_ac rate_ton_ac",
        "spreadable_weather": "date",
        "spreadable_storage": "source date",
    }.items():
        add_table(db, table, ", ".join(["import_id INTEGER", *(f'"{fact}" TEXT' for fact in facts.split())]), key="fid")
    add_table(db, "spreadable_track", "import_id INTEGER, field TEXT, date TEXT, coverage BLOB", key="fid")
    for column in ("entry INTEGER", "recorded DATETIME", "reason TEXT", "withdrawn BOOLEAN"):
        db.execute(f"ALTER TABLE spreadable_log ADD COLUMN {column}")
    for change in ("update", "delete"):
        db.execute(
            f"CREATE TRIGGER spreadable_log_no_{change} BEFORE {change} ON spreadable_log BEGIN SELECT "
            "RAISE(ABORT, 'The log is append-only. Correct or remove the entry in Spreadable.'); END"
        )


def _format_4(db: sqlite3.Connection) -> None:
    change_journal.add_table(db)
    plan_versions.add_tables(db)
    geopackage.declare_shape_types(db, geopackage.USUAL_SHAPES)
    field_changes.keep(db)
    log_matching.doubt_repeats(db)
    add_table(db, "spreadable_herd", 'import_id INTEGER, "group" TEXT, animal TEXT, head TEXT, source TEXT', key="fid")


STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {3: _format_3, 4: _format_4}
"""The migration that produces each format. The first starts from an empty database. Never edit a released one."""


def format_of(db: sqlite3.Connection) -> tuple[int, str]:
    """Return the file's format, and the release that gave it that. The format is 0 if the file is no farm."""
    if not geopackage.columns_of(db, "spreadable_format"):
        return 0, ""
    return db.execute("SELECT format, version FROM spreadable_format ORDER BY format DESC").fetchone() or (0, "")


def is_outdated(db: sqlite3.Connection, path: Path) -> bool:
    """Return whether the farm needs migrating. Raises `InputError` if it is in no format that can be read."""
    (found, version), present = format_of(db), max(STEPS)
    if not found or not isinstance(found, int):
        raise InputError(f"{path} is not a Spreadable farm file.")
    if found < _FIRST_RELEASED:
        raise InputError(
            f"{path} is in format {found}, which was never released and cannot be read. "
            "Make a new farm, and import its files again."
        )
    if found > present:
        raise InputError(
            f"{path} is in format {found}, from the newer Spreadable {version}. This is Spreadable {__version__}, "
            f"which reads up to format {present}. Upgrade Spreadable."
        )
    return found < present


def migrate(db: sqlite3.Connection) -> None:
    """Bring a farm, or an empty database, to the present format, in the caller's transaction."""
    reached, _ = format_of(db)
    for number, step in STEPS.items():
        if number > reached:
            step(db)
            db.execute(f"INSERT INTO spreadable_format VALUES (NULL, ?, {geopackage.NOW}, ?)", [number, __version__])
