"""Every format that a farm file has had. A step that has been released is never edited: append another."""

import sqlite3
from collections.abc import Callable

from spreadable import __version__
from spreadable.store import geopackage
from spreadable.store.geopackage import add_table


def _the_map(db: sqlite3.Connection) -> None:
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


def _the_tables(db: sqlite3.Connection) -> None:
    """An import adds a column for any other fact that it states. The key is `fid`, since `id` is a fact of the log."""
    for table, facts in {
        "spreadable_sources": "source date species form solids_pct n p2o5 k2o",
        "spreadable_crops": "field crop_year crop yield_goal actual_yield",
        "spreadable_soil_tests": "field date p_ppm k_ppm om_pct ph",
        "spreadable_fertilizer": "field date n_lb_ac p2o5_lb_ac k2o_lb_ac",
        "spreadable_log": "id field date source method rate_gal_ac rate_ton_ac",
    }.items():
        add_table(db, table, ", ".join(["import_id INTEGER", *(f'"{fact}" TEXT' for fact in facts.split())]), key="fid")


def _the_records(db: sqlite3.Connection) -> None:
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


STEPS: list[Callable[[sqlite3.Connection], None]] = [_the_map, _the_tables, _the_records]
"""The first makes format 1 from an empty database, the second makes format 2 from format 1, and so on."""


def format_of(db: sqlite3.Connection) -> tuple[int, str]:
    """The file's format, and the release that gave it that. The format is 0 if the file is no farm."""
    if not geopackage.columns_of(db, "spreadable_format"):
        return 0, ""
    return db.execute("SELECT format, version FROM spreadable_format ORDER BY format DESC").fetchone() or (0, "")


def advance(db: sqlite3.Connection) -> bool:
    """Take the next step and record it, in the caller's transaction. False if there is none to take."""
    reached, _ = format_of(db)
    if reached >= len(STEPS):
        return False
    STEPS[reached](db)
    db.execute(f"INSERT INTO spreadable_format VALUES (NULL, ?, {geopackage.NOW}, ?)", [reached + 1, __version__])
    return True
