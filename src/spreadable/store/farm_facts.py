"""The farm's own facts."""

import sqlite3
from collections.abc import Mapping
from typing import Any

from spreadable.facts.fact import AnyFact, Fact
from spreadable.farm.store.spelling import STORABLE, parse, spell
from spreadable.judging.known import Value


def write(db: sqlite3.Connection, values: Mapping[AnyFact, Value | None]) -> None:
    for fact, value in values.items():
        db.execute("DELETE FROM spreadable_facts WHERE fact = ?", [fact.name])
        if value is not None:
            db.execute("INSERT INTO spreadable_facts (fact, value) VALUES (?, ?)", [fact.name, spell(fact, value)])


def read(db: sqlite3.Connection) -> dict[Fact[Any], Value]:
    rows = db.execute("SELECT fact, value FROM spreadable_facts ORDER BY fact")
    values = {STORABLE[name]: parse(STORABLE[name], text) for name, text in rows if name in STORABLE}
    return {fact: value for fact, value in values.items() if value is not None}
