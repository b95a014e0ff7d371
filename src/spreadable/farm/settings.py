"""The farm's own facts."""

import sqlite3
from collections.abc import Collection, Mapping
from typing import Any

from spreadable.errors import InputError
from spreadable.facts.fact import AnyFact, Fact
from spreadable.farm.store.spelling import STORABLE, parse, spell
from spreadable.judging.known import Value


def understand(given: Mapping[str, object], also: Collection[AnyFact] = ()) -> dict[AnyFact, Value | None]:
    """What each `--set` says, of the facts of an application and `also` of some others. None is a blank."""
    from spreadable.files.cells.values import Unreadable, read_value  # Slow to import, and loading has no use for them.
    from spreadable.files.tables.headers import find_fact

    values = {}
    for name, text in given.items():
        fact = next((each for each in also if each.name == name), None) or find_fact(name)
        try:
            values[fact] = read_value(fact, text)
        except Unreadable as error:
            raise InputError(f"--set {name}={text}: {error.message} {error.cure}") from None
    return values


def write(db: sqlite3.Connection, values: Mapping[AnyFact, Value | None]) -> None:
    for fact, value in values.items():
        db.execute("DELETE FROM spreadable_facts WHERE fact = ?", [fact.name])
        if value is not None:
            db.execute("INSERT INTO spreadable_facts (fact, value) VALUES (?, ?)", [fact.name, spell(fact, value)])


def read(db: sqlite3.Connection) -> dict[Fact[Any], Value]:
    rows = db.execute("SELECT fact, value FROM spreadable_facts ORDER BY fact")
    values = {STORABLE[name]: parse(STORABLE[name], text) for name, text in rows if name in STORABLE}
    return {fact: value for fact, value in values.items() if value is not None}
