"""The tables and rows of a GeoPackage (OGC 12-128, version 1.3), read and written with sqlite3 alone."""

import re
import sqlite3
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import shapely
from msgspec import Struct

from spreadable.errors import InputError
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.kinds import Kind, TableKind
from spreadable.files import nesting
from spreadable.land.site import EPSG, Layer, Shapes
from spreadable.logic.columns import Ints, name_key
from spreadable.logic.terms import Rows
from spreadable.store.fact_text import parse_rows, spell_rows
from spreadable.store.provenance import Origin

APPLICATION_ID = int.from_bytes(b"GPKG")
NOW = "strftime('%Y-%m-%dT%H:%M:%fZ','now')"

USUAL_SHAPES = {
    **dict.fromkeys(("wells", "conduits", "bedrock", "entrances"), "POINT"),
    **dict.fromkeys(("channels", "streams", "water_conduits", "roads"), "LINESTRING"),
    **dict.fromkeys(("fields", "soils", "depressions", "lakes", "wetlands", "sections"), "POLYGON"),
}
"""What a GIS offers to draw on each layer while it is empty."""

_ANY_SHAPE = "GEOMETRY"
_HEADER = b"GP\0\1" + struct.pack("<i", EPSG)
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
    """Make an empty database a GeoPackage."""
    for statement in _CORE:
        db.execute(statement)


def add_table(db: sqlite3.Connection, table: str, columns: str, key: str = "id") -> None:
    """Create and register a table with no shapes, unless it exists."""
    if columns_of(db, table):
        return
    db.execute(f"CREATE TABLE {table} ({key} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, {columns})")
    db.execute("REPLACE INTO gpkg_contents (table_name, data_type, identifier) VALUES (?1, 'attributes', ?1)", [table])


def add_feature_table(db: sqlite3.Connection, table: str, columns: str) -> None:
    shape = USUAL_SHAPES.get(table, _ANY_SHAPE)
    db.execute(f"CREATE TABLE {table} (fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom {shape}, {columns})")
    db.execute(
        "REPLACE INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?, 'features', ?, ?)",
        [table, table, EPSG],
    )
    db.execute("REPLACE INTO gpkg_geometry_columns VALUES (?, 'geom', ?, ?, 0, 0)", [table, shape, EPSG])


def declare_shape_types(db: sqlite3.Connection, tables: Iterable[str]) -> None:
    """Update the declared geometry type of `tables` to fit their rows.

    A layer that holds other types than it declares becomes GEOMETRY. An empty one gets its usual type back, since QGIS
    cannot draw on an empty layer that allows any shape.
    """
    types = "SELECT lower(table_name), geometry_type_name FROM gpkg_geometry_columns WHERE column_name = 'geom'"
    declared = dict(db.execute(types))
    for table in USUAL_SHAPES.keys() & declared.keys() & set(tables):
        if "geom" not in columns_of(db, table):
            continue
        query = f"SELECT geom FROM {table} WHERE geom NOT NULL"
        if declared[table] != _ANY_SHAPE:
            held = set(shapely.get_type_id(decode(blob for (blob,) in db.execute(query))).tolist())
            if {shapely.GeometryType(each).name for each in held} - {declared[table], "MISSING"}:
                _declare(db, table, _ANY_SHAPE)
        elif not db.execute(f"{query} LIMIT 1").fetchone():
            _declare(db, table, USUAL_SHAPES[table])


def _declare(db: sqlite3.Connection, table: str, shape: str) -> None:
    """Build a feature table anew, with its rows, indexes and triggers, since SQLite cannot alter a column's type."""
    parts = "SELECT sql FROM sqlite_master WHERE lower(tbl_name) = ? AND sql NOT NULL ORDER BY type != 'table'"
    creation, *others = [sql for (sql,) in db.execute(parts, [table])]
    rows = db.execute(f"SELECT * FROM {table}").fetchall()
    counter = db.execute("SELECT name, seq FROM sqlite_sequence WHERE name = ?", [table]).fetchall()
    db.execute(f"DROP TABLE {table}")
    db.execute(re.sub(r'\b(geom"?\s+)\w+', rf"\1{shape}", creation, count=1))
    db.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", counter)
    db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns_of(db, table)))})", rows)
    for statement in others:
        db.execute(statement)
    db.execute("UPDATE gpkg_geometry_columns SET geometry_type_name = ? WHERE lower(table_name) = ?", [shape, table])


def quoted(name: str) -> str:
    """Return the name of a table or a column, fit for SQL."""
    return '"' + name.replace('"', '""') + '"'


def columns_of(db: sqlite3.Connection, table: str) -> list[str]:
    """Return a table's column names in lower case; or an empty list, if there is no such table."""
    return [name.lower() for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])]


def rows_of(db: sqlite3.Connection, table: str, columns: str = "*") -> list[Any]:
    """Return a table's rows. One that is yet to be made, or was deleted in a GIS, has none."""
    return db.execute(f"SELECT {columns} FROM {table} ORDER BY rowid").fetchall() if columns_of(db, table) else []


def mark_changed(db: sqlite3.Connection, table: str) -> None:
    """Note the time of a change, and clear the table's stated bounds so that a GIS works them out again."""
    db.execute(
        f"UPDATE gpkg_contents SET last_change = {NOW}, min_x = NULL, min_y = NULL, max_x = NULL, max_y = NULL "
        "WHERE table_name = ?",
        [table],
    )


def encode(shapes: Shapes) -> list[bytes | None]:
    return [wkb and _HEADER + wkb for wkb in shapely.to_wkb(shapes, output_dimension=2, byte_order=1)]


def decode(blobs: Iterable[object]) -> Shapes:
    """Return the shape in each blob. None stands for one that is missing, empty or unreadable."""
    with np.errstate(invalid="ignore"):
        shapes: Shapes = shapely.from_wkb(np.array(list(map(_wkb, blobs)), object), on_invalid="ignore")
    shapes[shapely.is_empty(shapes)] = None
    return shapes


def _wkb(blob: object) -> bytes | None:
    if nesting.wkb_is_too_deep(wkb := nesting.wkb_in(blob)):
        raise InputError(f"{nesting.TOO_DEEP} Delete it from the farm in QGIS, or restore a backup.")
    return wkb or None


def add_functions(db: sqlite3.Connection) -> None:
    """Define `name_key`, and the SQL functions of a spatial index, which QGIS may add at any time."""
    db.create_function("name_key", 1, lambda name: name_key(str(name or "")), deterministic=True)
    db.create_function("ST_IsEmpty", 1, lambda blob: decode([blob])[0] is None, deterministic=True)
    for side, name in enumerate(("ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY")):
        db.create_function(name, 1, partial(_bound, side), deterministic=True)


def _bound(side: int, blob: object) -> float:
    return float(shapely.bounds(decode([blob]))[0, side])


BY_HAND = 0
"""The `import_id` of a row that came from no import."""

T = TypeVar("T")
Cells = Mapping[str, Sequence[object]]

_NAMED_BY = dict.fromkeys(TableKind, "field") | {
    TableKind.SOURCES: "source",
    TableKind.HERD: "group",
    TableKind.STORAGE: "source",
    TableKind.WEATHER: "date",
}


def table_name(kind: Kind) -> str:
    """Return a kind's table. Plain tables have a prefix, so as not to clash with a user's own layer of crops."""
    name = kind.replace("-", "_")
    return name if isinstance(kind, Layer) else f"spreadable_{name}"


def name_column(kind: Kind) -> str:
    """The column by which a user picks out rows."""
    return "name" if isinstance(kind, Layer) else _NAMED_BY[kind]


class LazyList(Sequence[T]):
    """A list that is worked out when it is first used."""

    def __init__(self, make: Callable[[], Iterable[T]]) -> None:
        self._make = make

    @cached_property
    def _items(self) -> list[T]:
        return list(self._make())

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, place: Any) -> Any:
        return self._items[place]


class RawRows(Struct, frozen=True):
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


def read(db: sqlite3.Connection, kind: Kind, where: str = "1", *values: object) -> RawRows:
    """Return a kind's rows that meet the SQL condition `where`. A table that was deleted has none."""
    table = table_name(kind)
    names = columns_of(db, table)
    stored = db.execute(f"SELECT rowid, * FROM {table} WHERE {where} ORDER BY rowid", values) if names else ()
    once = dict[str, str]().setdefault  # Most texts repeat.
    rows = [[once(cell, cell) if isinstance(cell, str) else cell for cell in row] for row in stored]
    cells = dict(zip(("rowid", *names), zip(*rows, strict=True), strict=False))
    return RawRows(np.array(cells.pop("rowid", ()), np.int64), cells)


def add_columns(db: sqlite3.Connection, kind: Kind, texts: Iterable[str], whole: Iterable[str] = ()) -> None:
    """Add whichever the table lacks of these text and integer columns, and of `import_id`."""
    table = table_name(kind)
    present = columns_of(db, table)
    for column, type_ in {**dict.fromkeys(texts, "TEXT"), **dict.fromkeys([*whole, "import_id"], "INTEGER")}.items():
        if column not in present:
            db.execute(f'ALTER TABLE {table} ADD COLUMN "{column}" {type_}')


def insert(db: sqlite3.Connection, kind: Kind, import_id: int, cells: Cells) -> None:
    table, names, marks = table_name(kind), ", ".join(f'"{name}"' for name in cells), ", ".join("?" * len(cells))
    rows = ((import_id, *row) for row in zip(*cells.values(), strict=True))
    db.executemany(f"INSERT INTO {table} (import_id, {names}) VALUES (?, {marks})", rows)
    mark_changed(db, table)


def update(db: sqlite3.Connection, kind: Kind, ids: Iterable[int], cells: Mapping[str, object]) -> None:
    """Give some rows the same new `cells`."""
    if cells:
        statement = (
            f"UPDATE {table_name(kind)} SET {', '.join(f'{quoted(name)} = ?' for name in cells)} WHERE rowid = ?"
        )
        db.executemany(statement, [(*cells.values(), id_) for id_ in ids])
        mark_changed(db, table_name(kind))


def delete(db: sqlite3.Connection, kind: Kind, ids: Ints) -> None:
    if len(ids):
        db.executemany(f"DELETE FROM {table_name(kind)} WHERE rowid = ?", zip(ids.tolist()))
        mark_changed(db, table_name(kind))


class StoredTable(Struct, frozen=True):
    """One plain table, with the imports that brought its rows."""

    rows: Rows
    ids: Ints
    """Each row's number in the file. For the log, that of its entry."""
    imports: dict[int, Origin]
    brought_by: Ints
    """Each row's `import_id`."""

    @classmethod
    def of(cls, stored: RawRows, imports: dict[int, Origin]) -> "StoredTable":
        return cls(parse_rows(len(stored.ids), stored.cells, EVERY_FACT), stored.ids, imports, stored.imports)


def provide(db: sqlite3.Connection, kind: TableKind, texts: Iterable[str], whole: Iterable[str] = ()) -> None:
    """Create the table if it was deleted in QGIS, and add whichever of these columns it lacks."""
    add_table(db, table_name(kind), "import_id INTEGER", key="fid")
    add_columns(db, kind, texts, whole)


def insert_facts(db: sqlite3.Connection, kind: TableKind, import_id: int, rows: Rows) -> None:
    if facts := spell_rows(rows):
        provide(db, kind, facts)
        insert(db, kind, import_id, facts)
