"""Handles edits of the fields layer that only another program can make, and that change no boundary."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count

from msgspec.structs import replace

from spreadable.facts import soil
from spreadable.farm.field_history import FieldHistory, FieldRecord
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import NOWHERE, Names, grouped, named_within, stands_for_any
from spreadable.farm.several_fields import pieces
from spreadable.land.site import Features, Layer
from spreadable.logic.columns import Texts
from spreadable.store import change_journal, geopackage, log_entries, map_layers
from spreadable.store.change_journal import digest
from spreadable.store.fact_text import STORABLE, spell, spelled, unknown
from spreadable.store.file_rows import as_we_store
from spreadable.store.geopackage import BY_HAND
from spreadable.store.typed_facts import ANSWERS

FORMER = " (before renaming)"
"""The suffix for the name of a lost field (`FieldRecord.is_lost`) that was never listed."""
_OF_FIELDS = [
    *map(geopackage.table_name, (TableKind.CROPS, TableKind.SOIL_TESTS, TableKind.FERTILIZER)),
    ANSWERS,
]


def raise_outranked_facts(db: sqlite3.Connection, fields: Features) -> None:
    """Copy a fact that a GIS edited in one of a field's rows to its other rows, which would override it.

    If the journal cannot show which cell was edited, each conflicting fact becomes unknown in those rows.
    """
    outranked = _outranked(map_layers.read(db, Layer.FIELDS), fields)
    rows = change_journal.read_rows(db, Layer.FIELDS, outranked)
    steps = change_journal.steps(db, Layer.FIELDS, rows) if rows else {}
    for id_ in sorted(outranked.keys() & steps.keys()):
        (facts, others), row, as_left = outranked[id_], as_we_store(rows[id_]), steps[id_][-1].after
        if as_left in (digest(rows[id_]), digest(row)):
            continue
        was_blank = digest({name: cell for name, cell in row.items() if name not in facts}) == as_left
        cells = {name: row[name] if was_blank else _unknown_cell(name) for name in facts}
        geopackage.update(db, Layer.FIELDS, others, cells)


def _outranked(table: map_layers.LayerRows, fields: Features) -> dict[int, tuple[list[str], list[int]]]:
    """Map the id of each row whose facts differ from its merged field's to those facts and the other rows' ids."""
    ids, cells, merged, found = table.ids.tolist(), spelled(table.rows.facts), spelled(fields.facts), {}
    for place, rows in grouped(Names(fields.names).places(Texts.of(table.rows.names))).items():
        if place != NOWHERE and len(set(table.imports[rows])) > 1:
            for row in rows:
                if facts := [name for name, cell in cells[row].items() if cell != merged[place].get(name)]:
                    found[ids[row]] = facts, [ids[each] for each in rows if each != row]
    return found


def _unknown_cell(name: str) -> str | None:
    value = unknown(STORABLE[name])
    return spell(STORABLE[name], value) if value else None


def with_reused_names(
    db: sqlite3.Connection, history: FieldHistory, fields: Features, seen: Mapping[int, str] | None
) -> FieldHistory:
    """Return `history` with a lost field for each unmapped field that was renamed while another took its name.

    Records under that name may belong to either, so they are moved to the lost field. `seen` has each row's last name.
    """
    stored, drawn = geopackage.read(db, Layer.FIELDS), Names(fields.names)
    now = dict(zip(stored.ids.tolist(), stored.texts("name"), strict=True))
    unmapped = [each.name for each in history.records if each.is_listed and not each.present]
    renamed = (
        name
        for id_, name in (_journaled_names(db, now, unmapped) if seen is None else seen.items())
        if id_ in now and drawn.place(name) not in (NOWHERE, drawn.place(now[id_]))
    )
    if not (places := set(map(history.names.place, renamed)) - {NOWHERE}):
        return history
    moved = {
        name: _former_name(history, name)
        for name in _names_in(db, [log_entries.TABLE, *_OF_FIELDS])
        if not places.isdisjoint(map(history.names.place, (name, *pieces(name, history.names))))
    }
    for table in _OF_FIELDS:
        if soil.field.name in geopackage.columns_of(db, table):
            db.executemany(f"UPDATE {table} SET field = ?2 WHERE field = ?1", moved.items())
    reason = "Its field's name went to another in a GIS"
    versions = [
        each._replace(facts={**each.facts, soil.field.name: name}, reason=reason, import_id=BY_HAND)
        for each in log_entries.History.read(db).standing
        if (name := moved.get(each.facts.get(soil.field.name, "")))
    ]
    log_entries.append(db, versions)
    return _with_lost(history, ((name,) for name in Names().adding(Texts.of(moved.values()))))


def _former_name(history: FieldHistory, name: str) -> str:
    names = (f"{name}{f' {number}' * (number > 1)}{FORMER}" for number in count(1))
    return next(each for each in names if not history.named(each))


def _journaled_names(db: sqlite3.Connection, ids: Iterable[int], names: Collection[str]) -> Iterator[tuple[int, str]]:
    """Yield (id, old name) for each row whose only change since the journal was a rename from one of `names`."""
    rows = change_journal.read_rows(db, Layer.FIELDS, ids) if names else {}
    steps = change_journal.steps(db, Layer.FIELDS, rows) if rows else {}
    for id_ in sorted(rows.keys() & steps.keys()):
        if digest(rows[id_]) != (as_left := steps[id_][-1].after):
            yield from ((id_, name) for name in names if digest(rows[id_] | {"name": name}) == as_left)


def with_unlisted_names(db: sqlite3.Connection, history: FieldHistory) -> FieldHistory:
    """Return a farm's first `history`, with a lost field for each unlisted name in its tables: it may be an old one."""
    listed = history.names

    def is_of_listed(name: str) -> bool:
        ways = ([name], pieces(name, listed), named_within(name))
        return stands_for_any(name) or any(each and NOWHERE not in map(listed.place, each) for each in ways)

    tables = [log_entries.TABLE, geopackage.table_name(TableKind.TRACK), *_OF_FIELDS]
    others = Names().adding(Texts.of(each for each in _names_in(db, tables) if listed and not is_of_listed(each)))
    return _with_lost(history, ((name + FORMER, name) for name in others))


def _names_in(db: sqlite3.Connection, tables: Iterable[str]) -> list[str]:
    named = (table for table in tables if soil.field.name in geopackage.columns_of(db, table))
    rows = (row for table in named for row in db.execute(f"SELECT DISTINCT field FROM {table} WHERE trim(field) != ''"))
    return list(dict.fromkeys(str(name) for (name,) in rows))


def _with_lost(history: FieldHistory, fields: Iterable[tuple[str, ...]]) -> FieldHistory:
    first = 1 + max((each.id for each in history.records), default=0)
    lost = (FieldRecord(id_, names[0], names, is_listed=False) for id_, names in enumerate(fields, first))
    return replace(history, records=[*history.records, *lost])
