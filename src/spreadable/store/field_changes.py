"""Detects edits of the fields layer, by any program, and updates each field's history."""

import datetime as dt
import hashlib
import json
import math
import sqlite3
import string
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import compress

import numpy as np

from spreadable.errors import InputError
from spreadable.facts import soil
from spreadable.facts.forecast import today
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.boundary_changes import DrawnField, Reconciled, reconciled
from spreadable.farm.field_history import FieldHistory, FieldRecord
from spreadable.farm.field_pieces import Ending, row_mark
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import NOWHERE, Names, grouped
from spreadable.farm.several_fields import on_each_field
from spreadable.land.site import Features, Layer
from spreadable.logic.columns import Ints, Numbers, Texts
from spreadable.logic.terms import Rows
from spreadable.logic.units import day_number
from spreadable.store import field_records, geopackage, map_layers
from spreadable.store.fact_text import parse_rows, spelled
from spreadable.store.typed_facts import ANSWERS, meanings, read_answers

OF_THE_GROUND = (TableKind.CROPS, TableKind.SOIL_TESTS, TableKind.FERTILIZER)
"""The tables, other than the log, whose rows stay with the ground when a field is edited."""


def digest(db: sqlite3.Connection) -> str:
    """Return a hash that changes with any cell of the fields layer, or if its column of names is renamed."""
    is_nameless = "name" not in geopackage.columns_of(db, Layer.FIELDS)
    cells = b"".join(map(_plain, geopackage.rows_of(db, Layer.FIELDS)))
    return hashlib.sha256(cells + b"-" * bool(cells and is_nameless)).hexdigest()


def _plain(row: tuple[object, ...]) -> bytes:
    cells = ((at, each) for at, each in enumerate(row) if each is not None)
    return repr([(at, zlib.crc32(each) if isinstance(each, bytes) else each) for at, each in cells]).encode()


def _seen(db: sqlite3.Connection) -> str:
    """Return the stored record of the fields layer: its `digest`, followed by its `_unmapped` JSON."""
    return "".join(str(each) for (each,) in geopackage.rows_of(db, field_records.SEEN, "digest"))


def _unmapped(db: sqlite3.Connection) -> str:
    """Return JSON of (row id, name) for the fields with no boundary, by which a rename of one is detected."""
    stored = geopackage.read(db, Layer.FIELDS)
    names = stored.texts("name")
    mapped = Names(compress(names, stored.column("geom")))
    rows = [(id_, name) for id_, name in zip(stored.ids.tolist(), names, strict=True) if mapped.place(name) == NOWHERE]
    return json.dumps(rows) if rows else ""


def is_kept(db: sqlite3.Connection) -> bool:
    """Return whether the stored history is up to date with the fields layer."""
    return _seen(db).startswith(digest(db))


def _as_it_stands(
    db: sqlite3.Connection, history: FieldHistory, fields: Features, day: dt.date | None = None, *, meant: bool = False
) -> Reconciled:
    """Return `history` updated with the edits that `fields` shows. Nothing is written.

    The edits apply from `day`, or else from now. On a farm with no log, an edit that is not `meant` as a change of
    ground is taken as a correction that always applied, unless it gives some ground to a new field.
    """
    history = with_answered(db, history, fields.names)

    @cache
    def marks(kind: TableKind) -> dict[int, list[int]]:
        """Return the marks of a table's rows, by the place of their field."""
        stored = geopackage.read(db, kind)
        rows = with_marks(parse_rows(len(stored.ids), stored.cells, EVERY_FACT), stored.ids)
        rows = on_each_field(rows, history.names)[0]
        every = rows.given(row_mark).low.astype(np.int64)
        return {place: every[own].tolist() for place, own in grouped(history.names.places(rows[soil.field])).items()}

    @cache
    def answered() -> set[int]:
        return {history.names.place(each.field) for each in read_answers(db)}

    entries, tracks = (_last_row(db, geopackage.table_name(kind)) for kind in (TableKind.LOG, TableKind.TRACK))
    edit, last_answer = history.next_edit, _last_row(db, ANSWERS)

    def ending(record: FieldRecord, has_grown: bool = False, *, was_split: bool = False) -> Ending | None:
        place = history.names.place(record.name)
        kinds = (TableKind.CROPS,) if day else OF_THE_GROUND
        own = frozenset(mark for kind in kinds for mark in marks(kind).get(place, ()))
        is_dated = meant or was_split or entries or tracks
        is_described = has_grown and ((record.present and record.present.facts) or place in answered())
        if not (is_dated or own or is_described):
            return None
        until = day_number(day or today()) if is_dated else -math.inf
        return Ending(edit, until, 0 if day else entries, last_answer, own)

    return reconciled(history, drawn_fields(fields), ending, meant=meant)


def _last_row(db: sqlite3.Connection, table: str) -> int:
    exists = geopackage.columns_of(db, table)
    return int(db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()[0]) if exists else 0


def with_answered(db: sqlite3.Connection, history: FieldHistory, wanted: Iterable[str]) -> FieldHistory:
    """Return `history` with an alias for each `wanted` name that a `field_meant` answer matched to a field."""
    known, names, changed = history.names, Names(wanted), dict[int, FieldRecord]()
    for name, meant in meanings(read_answers(db)).items():
        if names.place(name) != NOWHERE and known.place(name) == NOWHERE and (owner := history.named(meant)):
            changed[owner.id] = changed.get(owner.id, owner).also_called(name)
    return history.with_records(*changed.values()) if changed else history


def drawn_fields(fields: Features) -> list[DrawnField]:
    return [
        DrawnField(name, shape, {fact: cell for fact, cell in cells.items() if fact != soil.field.name})
        for name, shape, cells in zip(fields.names, fields.shapes, spelled(fields.facts), strict=True)
    ]


def with_marks(rows: Rows, ids: Ints) -> Rows:
    """Return `rows` with the `row_mark` of each: its number in the file, and a hash of what it says."""
    hashes = np.array([zlib.crc32(repr(sorted(cells.items())).encode()) for cells in spelled(rows)], np.int64)
    return rows.changed({row_mark: Numbers.exactly(ids << 20 | hashes & 0xFFFFF)})


def keep(db: sqlite3.Connection, day: dt.date | None = None, *, meant: bool = False, in_a_gis: bool = False) -> None:
    """Update the stored history with any edits of the fields layer. A layer that cannot be read is left for later.

    `in_a_gis` says that another program made the edits.
    """
    if (seen := _seen(db)) == digest(db) + _unmapped(db):
        return
    from spreadable.store import gis_edits  # A farm that is only read seldom needs it.

    with suppress(InputError):
        history = before = field_records.read(db)
        if in_a_gis:
            names, fields = seen.lstrip(string.hexdigits), map_layers.merged_fields(db)
            gis_edits.raise_outranked_facts(db, fields)
            history = gis_edits.with_reused_names(db, history, fields, dict(json.loads(names)) if names else None)
        found = _as_it_stands(db, history, map_layers.merged_fields(db), day, meant=meant)
        for rows, facts in zip(rows_named(db, found.dropped), found.dropped.values(), strict=True):
            geopackage.update(db, Layer.FIELDS, rows, dict.fromkeys(facts))
        store(db, before, found.history if seen else gis_edits.with_unlisted_names(db, found.history))


def store(db: sqlite3.Connection, before: FieldHistory, after: FieldHistory) -> None:
    """Store a history that agrees with the fields layer."""
    field_records.write(db, before, after)
    db.execute(f"REPLACE INTO {field_records.SEEN} (id, digest) VALUES (1, ?)", [digest(db) + _unmapped(db)])


def rows_named(db: sqlite3.Connection, names: Iterable[str]) -> list[list[int]]:
    """Return, for each of some fields, the numbers of its rows in the fields layer."""
    stored = geopackage.read(db, Layer.FIELDS)
    own = Texts.of(map_layers.field_labels(stored.texts("name"), stored.ids))
    known = map_layers.field_names(db).adding(own)
    rows = grouped(known.places(own))
    return [stored.ids[rows.get(known.place(name), [])].tolist() for name in names]
