"""Answers about a field. They lie under its own facts and under the map, so they only ever fill a blank."""

import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path

from spreadable.facts.soil import field
from spreadable.farm.changes import Receipt
from spreadable.farm.store import database, geopackage
from spreadable.farm.store.spelling import parse_rows, spell
from spreadable.farm.wording import some
from spreadable.files.settings import read_changes
from spreadable.logic.columns import name_key
from spreadable.logic.terms import Rows

TABLE = "spreadable_answers"


def read(db: sqlite3.Connection) -> Rows:
    """A row for each field that has any."""
    fields: dict[str, dict[str, object]] = {}
    for name, fact, value in db.execute(f"SELECT field, fact, value FROM {TABLE}") if _exists(db) else ():
        fields.setdefault(name_key(str(name)), {field.name: name})[fact] = value
    facts = dict.fromkeys(fact for each in fields.values() for fact in each)
    return parse_rows(len(fields), {fact: [each.get(fact) for each in fields.values()] for fact in facts})


def answer(farm: Path, fields: Collection[str], facts: Mapping[str, object]) -> Receipt:
    """A blank takes an answer back."""
    values = read_changes(facts)
    with database.writing(farm) as db:
        if not _exists(db):
            geopackage.add_table(db, TABLE, "field TEXT NOT NULL, fact TEXT NOT NULL, value TEXT")
        db.create_function("name_key", 1, lambda name: name_key(str(name)))
        for name in fields:
            for fact, value in values.items():
                db.execute(f"DELETE FROM {TABLE} WHERE name_key(field) = name_key(?) AND fact = ?", [name, fact.name])
                if value is not None:
                    db.execute(f"INSERT INTO {TABLE} VALUES (NULL, ?, ?, ?)", [name, fact.name, spell(fact, value)])
    return Receipt([f"Changed {', '.join(fact.label for fact in values)} for {some(list(fields))}."])


def _exists(db: sqlite3.Connection) -> bool:
    """It may have been deleted in QGIS."""
    return bool(geopackage.columns_of(db, TABLE))
