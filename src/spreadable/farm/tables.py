"""The farm's plain tables in the file: an attribute table for each, with a text column for each fact."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm import geopackage, origins, storage
from spreadable.farm.kinds import TableKind, table_name
from spreadable.farm.origins import Origin
from spreadable.farm.spelling import parse_rows, spell_rows
from spreadable.logic.columns import Ints, Texts
from spreadable.logic.terms import Rows


@dataclass(frozen=True)
class TableHolding:
    """All that a farm file holds of one plain table."""

    rows: Rows
    brought_by: Ints
    """Each row's import."""
    imports: dict[int, Origin]

    @classmethod
    def read(cls, db: sqlite3.Connection, kind: TableKind) -> "TableHolding":
        stored = storage.read(db, kind)
        return cls(parse_rows(len(stored.ids), stored.cells, EVERY_FACT), stored.imports, origins.read(db, kind))

    def of_origins(self, describe: Callable[[Origin], str]) -> Texts:
        """Something of each row's origin. It is blank for a row that was typed in QGIS."""
        ids, places = np.unique(self.brought_by, return_inverse=True)
        return Texts.of(describe(self.imports[id_]) if id_ in self.imports else "" for id_ in ids.tolist()).take(places)


def insert(db: sqlite3.Connection, kind: TableKind, import_id: int, rows: Rows) -> None:
    if not (facts := spell_rows(rows)):
        return
    if not geopackage.columns_of(db, table_name(kind)):  # It was deleted in QGIS.
        geopackage.add_table(db, table_name(kind), "import_id INTEGER", key="fid")
    storage.add_columns(db, kind, facts)
    storage.insert(db, kind, import_id, facts)
