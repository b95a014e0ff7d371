"""The versions of a farm's plan. A version is never changed: a new one follows it."""

import json
import sqlite3
from collections.abc import Mapping, Sequence

from spreadable.farm.kept_plan import Cells, KeptPlan, LineState, PlanLine
from spreadable.files.settings import read_rows, read_settings
from spreadable.store import geopackage
from spreadable.store.geopackage import NOW

_PLANS, _LINES = "spreadable_plans", "spreadable_plan_lines"
_COPIED_TERMS = f"""
    SELECT name, said FROM (
        SELECT key AS name, value AS said, min(version) AS first FROM {_PLANS}, json_each(terms) GROUP BY key, value
    ) WHERE EXISTS (SELECT 1 FROM {_LINES}, json_each(facts) WHERE version = first AND key = name AND value = said)"""
"""The terms that lines have held from the version that first had them. A user's own change to a line comes later."""


def add_tables(db: sqlite3.Connection) -> None:
    geopackage.add_table(
        db,
        _PLANS,
        """version INTEGER NOT NULL UNIQUE, time DATETIME NOT NULL, first_year INTEGER NOT NULL,
        last_year INTEGER NOT NULL, terms TEXT NOT NULL, bars TEXT NOT NULL""",
    )
    geopackage.add_table(
        db,
        _LINES,
        """version INTEGER NOT NULL, season TEXT NOT NULL, state TEXT NOT NULL, after_entry INTEGER NOT NULL,
        facts TEXT NOT NULL""",
    )


def latest(db: sqlite3.Connection) -> KeptPlan | None:
    query = f"SELECT version, time, first_year, last_year, terms, bars FROM {_PLANS} ORDER BY version DESC"
    if not geopackage.columns_of(db, _PLANS) or not (found := db.execute(query).fetchone()):
        return None
    number, time, first, last, terms, bars = found
    rows = db.execute(f"SELECT facts, season, state, after_entry FROM {_LINES} WHERE version = ? ORDER BY id", [number])
    copied = set(db.execute(_COPIED_TERMS))
    lines = [
        PlanLine(_own_facts(json.loads(facts), copied), window, LineState(state), entry)
        for facts, window, state, entry in rows
    ]
    used = frozenset(id_ for (id_,) in db.execute(f"SELECT DISTINCT json_extract(facts, '$.id') FROM {_LINES}"))
    return KeptPlan(number, time, range(first, last + 1), json.loads(terms), json.loads(bars), lines, read_rows, used)


def _own_facts(facts: Cells, terms: set[tuple[str, str]]) -> Cells:
    """Return a stored line's facts, less any copies of standing terms, which in a row would outrank the map."""
    shared = terms.intersection(facts.items())
    copies = [name for name, text in shared for fact in read_settings({name: text}) if fact.level.is_standing]
    return {name: value for name, value in facts.items() if name not in copies}


def add(
    db: sqlite3.Connection, years: range, terms: Mapping[str, str], bars: Sequence[str], lines: Sequence[PlanLine]
) -> int:
    """Store a new version, and return its number."""
    (number,) = db.execute(f"SELECT coalesce(max(version), 0) + 1 FROM {_PLANS}").fetchone()
    db.execute(
        f"INSERT INTO {_PLANS} VALUES (NULL, ?, {NOW}, ?, ?, ?, ?)",
        [number, years[0], years[-1], json.dumps(dict(terms)), json.dumps(list(bars))],
    )
    rows = (
        (number, each.window, each.state.value, each.after_entry, json.dumps(dict(each.facts), default=str))
        for each in lines
    )
    db.executemany(f"INSERT INTO {_LINES} VALUES (NULL, ?, ?, ?, ?, ?)", rows)
    return int(number)
