"""The farm's own facts, and the answers about its fields. Both fill only what all else leaves blank."""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from spreadable.facts import soil
from spreadable.facts.fact import AnyFact, Fact
from spreadable.farm.names import Names
from spreadable.judging.known import Value
from spreadable.logic.columns import name_key
from spreadable.logic.terms import Rows
from spreadable.store import geopackage, map_layers
from spreadable.store.fact_text import STORABLE, from_cells, parse, spell

ANSWERS = "spreadable_answers"

Changes = Mapping[AnyFact, Value | None]
"""New values. None clears one."""


class StoredAnswer(NamedTuple):
    number: int
    field: str
    fact: str
    value: str


def write_settings(db: sqlite3.Connection, values: Changes) -> None:
    for fact, value in values.items():
        db.execute("DELETE FROM spreadable_facts WHERE fact = ?", [fact.name])
        if value is not None:
            db.execute("INSERT INTO spreadable_facts (fact, value) VALUES (?, ?)", [fact.name, spell(fact, value)])


def read_settings(db: sqlite3.Connection) -> dict[Fact[Any], Value]:
    rows = db.execute("SELECT fact, value FROM spreadable_facts ORDER BY fact")
    values = {STORABLE[name]: parse(STORABLE[name], text) for name, text in rows if name in STORABLE}
    return {fact: value for fact, value in values.items() if value is not None}


def write_answers(db: sqlite3.Connection, fields: Collection[str], values: Changes) -> None:
    geopackage.add_table(db, ANSWERS, "field TEXT NOT NULL, fact TEXT NOT NULL, value TEXT")
    names = map_layers.field_names(db)
    chosen, changed = {name_key(names.spelling(name)) for name in fields}, {fact.name for fact in values}
    going = [
        each.number
        for each in read_answers(db)
        if each.fact in changed and name_key(names.spelling(each.field)) in chosen
    ]
    db.executemany(f"DELETE FROM {ANSWERS} WHERE rowid = ?", zip(going))
    cells = {fact.name: spell(fact, value) for fact, value in values.items() if value is not None}
    rows = [(name, *cell) for name in fields for cell in cells.items()]
    db.executemany(f"INSERT INTO {ANSWERS} VALUES (NULL, ?, ?, ?)", rows)


def read_answers(db: sqlite3.Connection) -> list[StoredAnswer]:
    rows = geopackage.rows_of(db, ANSWERS, "rowid, field, fact, value")
    return [StoredAnswer(number, *map(str, cells)) for number, *cells in rows if cells[-1] is not None]


def meanings(answers: Sequence[StoredAnswer]) -> dict[str, str]:
    """Return the field that each doubtful name was said to mean."""
    return {each.field: each.value for each in answers if each.fact == soil.field_meant.name}


def answer_rows(answers: Sequence[StoredAnswer], names: Names) -> Rows:
    """Return a row for each field that has answers, and for each name whose meaning was given."""
    fields: dict[str, dict[str, str]] = {}
    for _, name, fact, value in answers:
        own = name if fact == soil.field_meant.name else names.spelling(name)
        fields.setdefault(name_key(own), {soil.field.name: own})[fact] = value
    return from_cells(list(fields.values()))
