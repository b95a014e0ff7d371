"""The farm's own copy of each field's names and boundaries, kept apart from the layer that users edit."""

import datetime as dt
import json
import math
import sqlite3

import shapely

from spreadable.farm.field_history import Boundary, FieldHistory, FieldRecord
from spreadable.farm.field_pieces import Ending
from spreadable.logic.units import date_of, day_number
from spreadable.store import geopackage

FIELDS, BOUNDARIES, SEEN = "spreadable_fields", "spreadable_boundaries", "spreadable_fields_seen"
_COLUMNS = {
    FIELDS: "name TEXT NOT NULL, other_names TEXT NOT NULL, listed BOOLEAN NOT NULL",
    BOUNDARIES: """field_id INTEGER NOT NULL, shape BLOB NOT NULL, facts TEXT NOT NULL, drawn_in INTEGER NOT NULL,
        ended_in INTEGER, until DATE, stored_by_then TEXT""",
    SEEN: "digest TEXT NOT NULL",
}
_BOUNDARY = "field_id, shape, facts, drawn_in, ended_in, until, stored_by_then"


def aliases(db: sqlite3.Connection) -> dict[str, str]:
    """Map each alias to the name of its field."""
    rows = geopackage.rows_of(db, FIELDS, "name, other_names")
    return {other: name for name, others in rows if others != "[]" for other in json.loads(others)}


def read(db: sqlite3.Connection) -> FieldHistory:
    boundaries: dict[int, list[Boundary]] = {}
    rows = geopackage.rows_of(db, BOUNDARIES, _BOUNDARY)
    for (id_, _, facts, drawn_in, *ending), shape in zip(rows, shapely.from_wkb([row[1] for row in rows]), strict=True):
        boundaries.setdefault(id_, []).append(Boundary(shape, json.loads(facts), drawn_in, _ending(*ending)))
    for own in boundaries.values():
        own.sort(key=lambda each: each.ending.edit if each.ending else math.inf)
    fields = geopackage.rows_of(db, FIELDS, "id, name, other_names, listed")
    return FieldHistory(
        [
            FieldRecord(id_, name, tuple(json.loads(others)), tuple(boundaries.get(id_, ())), bool(listed))
            for id_, name, others, listed in fields
        ]
    )


def _ending(edit: int | None, until: str | None, stored: str) -> Ending | None:
    if edit is None:
        return None
    last_entry, last_answer, marks = json.loads(stored)
    day = day_number(dt.date.fromisoformat(until)) if until else -math.inf
    return Ending(edit, day, last_entry, last_answer, frozenset(marks))


def write(db: sqlite3.Connection, before: FieldHistory, after: FieldHistory) -> None:
    """Store those of the records that have changed."""
    for table, columns in _COLUMNS.items():
        geopackage.add_table(db, table, columns)
    old, new = ({each.id: each for each in history.records} for history in (before, after))
    changed = [(id_,) for id_ in sorted(old.keys() | new.keys()) if old.get(id_) != new.get(id_)]
    db.executemany(f"DELETE FROM {FIELDS} WHERE id = ?", changed)
    db.execute(f"DELETE FROM {BOUNDARIES} WHERE field_id NOT IN (SELECT id FROM {FIELDS})")
    for record in (new[id_] for (id_,) in changed if id_ in new):
        cells = [record.id, record.name, json.dumps(record.other_names), record.is_listed]
        db.execute(f"INSERT INTO {FIELDS} (id, name, other_names, listed) VALUES (?, ?, ?, ?)", cells)
        db.executemany(
            f"INSERT INTO {BOUNDARIES} ({_BOUNDARY}) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (record.id, each.shape.wkb, json.dumps(each.facts), each.edit, *_ending_cells(each.ending))
                for each in record.boundaries
            ],
        )


def _ending_cells(ending: Ending | None) -> tuple[object, object, object]:
    if not ending:
        return None, None, None
    until = date_of(ending.day).isoformat() if math.isfinite(ending.day) else None
    return ending.edit, until, json.dumps([ending.last_entry, ending.last_answer, sorted(ending.marks)])
