"""As much of the GeoPackage standard (OGC 12-128, version 1.3) as it takes to write one with sqlite3."""

import sqlite3
import struct
from collections.abc import Iterable
from functools import partial

import numpy as np
import shapely

from spreadable.land.site import EPSG, Shapes

APPLICATION_ID = int.from_bytes(b"GPKG")
NOW = "strftime('%Y-%m-%dT%H:%M:%fZ','now')"

_HEADER = b"GP\0\1" + struct.pack("<i", EPSG)
_ENVELOPE_BYTES = (0, 32, 48, 48, 64, 0, 0, 0)
_DEGREES = 'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]'
_WGS_84 = (
    f'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],{_DEGREES},AUTHORITY["EPSG","4326"]]'
)
_WISCONSIN = (
    'PROJCS["NAD83(HARN) / Wisconsin Transverse Mercator",GEOGCS["NAD83(HARN)",'
    f'DATUM["NAD83_High_Accuracy_Reference_Network",SPHEROID["GRS 1980",6378137,298.257222101]],{_DEGREES}],'
    'PROJECTION["Transverse_Mercator"],PARAMETER["latitude_of_origin",0],PARAMETER["central_meridian",-90],'
    'PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",520000],PARAMETER["false_northing",-4480000],'
    'UNIT["metre",1],AXIS["Easting",EAST],AXIS["Northing",NORTH],AUTHORITY["EPSG","3071"]]'
)
_CORE = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    "PRAGMA user_version = 10300",
    """CREATE TABLE gpkg_spatial_ref_sys (
        srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
        organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT)""",
    f"""CREATE TABLE gpkg_contents (
        table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,
        description TEXT DEFAULT '', last_change DATETIME NOT NULL DEFAULT ({NOW}),
        min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
        srs_id INTEGER REFERENCES gpkg_spatial_ref_sys (srs_id))""",
    """CREATE TABLE gpkg_geometry_columns (
        table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents (table_name), column_name TEXT NOT NULL,
        geometry_type_name TEXT NOT NULL, srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys (srs_id),
        z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name))""",
    f"""INSERT INTO gpkg_spatial_ref_sys VALUES
        ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
        ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL),
        ('WGS 84', 4326, 'EPSG', 4326, '{_WGS_84}', NULL),
        ('NAD83(HARN) / Wisconsin Transverse Mercator', {EPSG}, 'EPSG', {EPSG}, '{_WISCONSIN}', NULL)""",
)


def start(db: sqlite3.Connection) -> None:
    for statement in _CORE:
        db.execute(statement)


def add_table(db: sqlite3.Connection, table: str, columns: str, key: str = "id") -> None:
    """A table with no shapes."""
    db.execute(f"CREATE TABLE {table} ({key} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, {columns})")
    db.execute("REPLACE INTO gpkg_contents (table_name, data_type, identifier) VALUES (?1, 'attributes', ?1)", [table])


def add_feature_table(db: sqlite3.Connection, table: str, columns: str) -> None:
    db.execute(f"CREATE TABLE {table} (fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom GEOMETRY, {columns})")
    db.execute(
        "REPLACE INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?, 'features', ?, ?)",
        [table, table, EPSG],
    )
    db.execute("REPLACE INTO gpkg_geometry_columns VALUES (?, 'geom', 'GEOMETRY', ?, 0, 0)", [table, EPSG])


def columns_of(db: sqlite3.Connection, table: str) -> list[str]:
    """None at all, if there is no such table."""
    return [name.lower() for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])]


def mark_changed(db: sqlite3.Connection, table: str) -> None:
    """Readers work a table's bounds out afresh when it states none."""
    db.execute(
        f"UPDATE gpkg_contents SET last_change = {NOW}, min_x = NULL, min_y = NULL, max_x = NULL, max_y = NULL "
        "WHERE table_name = ?",
        [table],
    )


def encode(shapes: Shapes) -> list[bytes | None]:
    return [wkb and _HEADER + wkb for wkb in shapely.to_wkb(shapes, output_dimension=2, byte_order=1)]


def decode(blobs: Iterable[object]) -> Shapes:
    """None stands for a shape that is missing, empty or beyond reading."""
    with np.errstate(invalid="ignore"):
        shapes: Shapes = shapely.from_wkb(np.array(list(map(_wkb, blobs)), object), on_invalid="ignore")
    shapes[shapely.is_empty(shapes)] = None
    return shapes


def _wkb(blob: object) -> bytes | None:
    if not isinstance(blob, bytes) or len(blob) < len(_HEADER) or not blob.startswith(b"GP"):
        return None
    return blob[len(_HEADER) + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :]


def add_functions(db: sqlite3.Connection) -> None:
    """The triggers of a spatial index call these, and QGIS may add such an index at any time."""
    db.create_function("ST_IsEmpty", 1, lambda blob: decode([blob])[0] is None, deterministic=True)
    for side, name in enumerate(("ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY")):
        db.create_function(name, 1, partial(_bound, side), deterministic=True)


def _bound(side: int, blob: object) -> float:
    return float(shapely.bounds(decode([blob]))[0, side])
