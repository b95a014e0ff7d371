"""The farm's plain tables in the file: an attribute table for each, with a text column for each fact."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.kinds import TableKind, table_name
from spreadable.farm.store import geopackage, storage
from spreadable.farm.store.origins import Origin
from spreadable.farm.store.spelling import parse_rows, spell_rows
from spreadable.logic.columns import Ints
from spreadable.logic.terms import Rows


@dataclass(frozen=True)
class TableHolding:
    """All that a farm file holds of one plain table."""

    rows: Rows
    ids: Ints
    """Each row's number in the file. For the log, that of its entry."""
    imports: dict[int, Origin]

    @classmethod
    def of(cls, stored: storage.Stored, imports: dict[int, Origin]) -> "TableHolding":
        return cls(parse_rows(len(stored.ids), stored.cells, EVERY_FACT), stored.ids, imports)


def provide(db: sqlite3.Connection, kind: TableKind, texts: Iterable[str], whole: Iterable[str] = ()) -> None:
    """Make whatever is lacking of the table, which may have been deleted in QGIS, and of some of its columns."""
    if not geopackage.columns_of(db, table_name(kind)):
        geopackage.add_table(db, table_name(kind), "import_id INTEGER", key="fid")
    storage.add_columns(db, kind, texts, whole)


def insert(db: sqlite3.Connection, kind: TableKind, import_id: int, rows: Rows) -> None:
    if facts := spell_rows(rows):
        provide(db, kind, facts)
        storage.insert(db, kind, import_id, facts)
