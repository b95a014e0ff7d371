"""The farm's own facts."""

import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from spreadable.facts.fact import AnyFact, Fact
from spreadable.facts.soil import field
from spreadable.files.settings import read_changes
from spreadable.judging.known import Value
from spreadable.logic.columns import name_key
from spreadable.logic.terms import Rows
from spreadable.phrases import some
from spreadable.store import database, geopackage
from spreadable.store.changes import Receipt
from spreadable.store.fact_text import STORABLE, parse, parse_rows, spell


def write_settings(db: sqlite3.Connection, values: Mapping[AnyFact, Value | None]) -> None:
    for fact, value in values.items():
        db.execute("DELETE FROM spreadable_facts WHERE fact = ?", [fact.name])
        if value is not None:
            db.execute("INSERT INTO spreadable_facts (fact, value) VALUES (?, ?)", [fact.name, spell(fact, value)])


def read_settings(db: sqlite3.Connection) -> dict[Fact[Any], Value]:
    rows = db.execute("SELECT fact, value FROM spreadable_facts ORDER BY fact")
    values = {STORABLE[name]: parse(STORABLE[name], text) for name, text in rows if name in STORABLE}
    return {fact: value for fact, value in values.items() if value is not None}


_ANSWERS = "spreadable_answers"


def read_answers(db: sqlite3.Connection) -> Rows:
    """A row for each field that has any."""
    fields: dict[str, dict[str, object]] = {}
    for name, fact, value in db.execute(f"SELECT field, fact, value FROM {_ANSWERS}") if _exists(db) else ():
        fields.setdefault(name_key(str(name)), {field.name: name})[fact] = value
    facts = dict.fromkeys(fact for each in fields.values() for fact in each)
    return parse_rows(len(fields), {fact: [each.get(fact) for each in fields.values()] for fact in facts})


def answer(farm: Path, fields: Collection[str], facts: Mapping[str, object]) -> Receipt:
    """A blank takes an answer back."""
    values = read_changes(facts)
    with database.writing(farm) as db:
        if not _exists(db):
            geopackage.add_table(db, _ANSWERS, "field TEXT NOT NULL, fact TEXT NOT NULL, value TEXT")
        db.create_function("name_key", 1, lambda name: name_key(str(name)))
        for name in fields:
            for fact, value in values.items():
                db.execute(
                    f"DELETE FROM {_ANSWERS} WHERE name_key(field) = name_key(?) AND fact = ?", [name, fact.name]
                )
                if value is not None:
                    db.execute(f"INSERT INTO {_ANSWERS} VALUES (NULL, ?, ?, ?)", [name, fact.name, spell(fact, value)])
    return Receipt([f"Changed {', '.join(fact.label for fact in values)} for {some(list(fields))}."])


def _exists(db: sqlite3.Connection) -> bool:
    """It may have been deleted in QGIS."""
    return bool(geopackage.columns_of(db, _ANSWERS))
