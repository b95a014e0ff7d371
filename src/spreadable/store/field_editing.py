"""Adds, renames, splits, merges and retires fields, inside the caller's transaction."""

import datetime as dt
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.actions import Import
from spreadable.errors import InputError, Problem
from spreadable.farm.field_history import FieldHistory, FieldRecord
from spreadable.farm.names import NOWHERE, Names
from spreadable.land.boundary_pieces import HAIRLINE, STRIP, is_wider, overlapping
from spreadable.land.site import ACRE, NO_FEATURES, Features, Layer, Shapes
from spreadable.logic.columns import Texts, name_key
from spreadable.logic.terms import Rows
from spreadable.logic.units import date_of, day_number
from spreadable.phrases import some
from spreadable.store import completeness, field_changes, field_records, geopackage, map_layers, provenance
from spreadable.store.changes import Receipt
from spreadable.store.geopackage import BY_HAND

_COVERED = 0.97
"""The least share of a field that its pieces must cover, and of theirs that must lie in it."""
_OVERLAP = 0.05 * ACRE
"""Neighbours that share less than this were merely drawn by different hands."""


def add(db: sqlite3.Connection, new: Features) -> list[Problem]:
    """Store boundaries that no file brought, and return a warning for each field that one overlaps."""
    warnings = list(overlap_warnings(new, map_layers.read_fields(db)))
    completeness.bind(db, new.shapes)
    map_layers.insert(db, Layer.FIELDS, BY_HAND, new)
    return warnings


def redraw(db: sqlite3.Connection, new: Features) -> list[Problem]:
    """Give a field the boundary of the one feature of `new`, which has its name. Return any warnings."""
    new = replace(new, names=[_listed(field_records.read(db), new.names[0]).name])
    overrule_drawn_rows(db, new)
    return add(db, new)


def rename(db: sqlite3.Connection, old: str, new: str) -> Receipt:
    history = field_records.read(db)
    record = _listed(history, old)
    new = _free(history, new, record)
    geopackage.update(db, Layer.FIELDS, field_changes.rows_named(db, [record.name])[0], {"name": new})
    records = [each.called(new) if each is record else each for each in history.records]
    field_changes.store(db, history, FieldHistory(records))
    return Receipt([f'Renamed "{record.name}" to "{new}". Its records follow it, and the old name still means it.'])


def alias(db: sqlite3.Connection, name: str, other: str) -> Receipt:
    history = field_records.read(db)
    record = _listed(history, name)
    other = _free(history, other, record)
    if history.names.place(other) == NOWHERE:
        add_other_names(db, {record.name: [other]})
    return Receipt([f'"{other}" now means the field "{record.name}".'])


def split(db: sqlite3.Connection, name: str, pieces: Features, day: dt.date | None) -> Receipt:
    history = field_records.read(db)
    record = _listed(history, name)
    whole, drawn = _shape(record, day), map_layers.with_boundaries(pieces)
    if len(drawn) < 2 or len(drawn) < len(pieces):
        raise InputError(f'Give two or more pieces of "{record.name}", each with its own name and boundary.')
    names = [record.name if _is_of(history, each, record) else _free(history, each) for each in drawn.names]
    if len(Names().adding(Texts.of(names))) < len(names):
        raise InputError(f"Two of the pieces have one name: {some(names)}. Give each its own.")
    _refuse_overlaps(drawn.shapes, names, "pieces")
    together = shapely.union_all(drawn.shapes)
    for odd, fault in (
        (whole.difference(together), f'do not cover "{record.name}": {{:,.1f}} acres are left out'),
        (together.difference(whole), f'reach beyond "{record.name}", by {{:,.1f}} acres'),
    ):
        if odd.area > (1 - _COVERED) * whole.area or is_wider(np.array([odd]), STRIP).any():
            raise InputError(f"The pieces {fault.format(odd.area / ACRE)}. Draw them so that they make up the field.")
    _replace(db, [record], replace(drawn, names=names), day)
    acres = (f'"{name}" ({shape.area / ACRE:,.1f} acres)' for name, shape in zip(names, drawn.shapes, strict=True))
    return Receipt([f'Split "{record.name}" into {", ".join(acres)}. Each piece keeps the history of its ground.'])


def merge(db: sqlite3.Connection, names: Sequence[str], into: str, day: dt.date | None) -> Receipt:
    history = field_records.read(db)
    records = list({record.id: record for record in (_listed(history, name) for name in names)}.values())
    if len(records) < 2:
        raise InputError("Name two or more different fields to merge.")
    kept = [each.name for each in records if _is_of(history, into, each)]
    into, own = kept[0] if kept else _free(history, into), [each.name for each in records]
    shapes = np.array([_shape(each, day) for each in records], object)
    _refuse_overlaps(shapes, own, "fields")
    whole = shapely.union_all(shapes)
    _replace(db, records, Features(np.array([whole], object), [into], Rows(1, {})), day)
    return Receipt(
        [f'Merged {some(own)} into "{into}" ({whole.area / ACRE:,.1f} acres). Each part keeps its own history.']
    )


def retire(db: sqlite3.Connection, name: str, day: dt.date | None) -> Receipt:
    record = _listed(field_records.read(db), name)
    if record.present:
        _shape(record, day)
    _replace(db, [record], NO_FEATURES, day)
    return Receipt([f'Retired "{record.name}". Its records stay, and count on any field that is drawn on its ground.'])


def _replace(db: sqlite3.Connection, records: Sequence[FieldRecord], new: Features, day: dt.date | None) -> None:
    """End some fields, and then draw others. Apart, the two steps cannot be taken for a rename or a moved boundary."""
    delete(db, [each.name for each in records])
    field_changes.keep(db, day, meant=True)
    map_layers.insert(db, Layer.FIELDS, BY_HAND, new)
    field_changes.keep(db, day, meant=True)


def delete(db: sqlite3.Connection, names: Sequence[str]) -> None:
    geopackage.delete(db, Layer.FIELDS, np.fromiter(chain(*field_changes.rows_named(db, names)), np.int64))


def _listed(history: FieldHistory, name: str) -> FieldRecord:
    """Return the one of today's fields that has a name."""
    if (place := history.names.place(name)) != NOWHERE and history.records[place].is_listed:
        return history.records[place]
    if place != NOWHERE:
        raise InputError(f'"{name}" is no longer one of the farm\'s fields. Name one that is.')
    if not (listed := Names(each.name for each in history.records if each.is_listed)):
        raise InputError("The farm has no fields. Import them first.", Import("fields"))
    raise InputError(f'The farm has no field "{name}". The nearest is "{listed.nearest(name)}".')


def _is_of(history: FieldHistory, name: str, record: FieldRecord) -> bool:
    return history.names.place(name) == history.names.place(record.name)


def _is_spelling(name: str, listed: str) -> bool:
    """Return whether a name is a field's own, and no alias of it."""
    return Names([listed]).place(name) != NOWHERE


def _free(history: FieldHistory, name: str, unless: FieldRecord | None = None) -> str:
    """Return `name`, trimmed. Raises `InputError` if it is blank, or means any field but `unless`."""
    if not (name := name.strip()):
        raise InputError("A field needs a name: the one that the log uses for it.")
    if (place := history.names.place(name)) != NOWHERE and (owner := history.records[place]) is not unless:
        whose = "the field" if owner.is_listed else "the former field"
        message = f'The name "{name}" is in use: it means {whose} "{owner.name}". Choose another'
        if owner.is_listed and _is_spelling(name, owner.name):
            raise InputError(f"{message}.")
        raise InputError(
            f'{message}, or import the boundary that is to be "{name}" under that name. '
            "Records dated before today then stay on the ground that it has meant.",
            Import("fields"),
        )
    return name


def _shape(record: FieldRecord, day: dt.date | None) -> BaseGeometry:
    """Return a field's present boundary, which is to end on `day`."""
    if not record.present:
        raise InputError(f'"{record.name}" has no boundary. Give it one first.', Import("fields"))
    since = max((each.ending.day for each in record.boundaries if each.ending), default=-np.inf)
    if day and day_number(day) < since:
        raise InputError(f'"{record.name}" has had its boundary only since {date_of(since)}. Give that day or a later.')
    return record.present.shape


def _refuse_overlaps(shapes: Shapes, names: Sequence[str], what: str) -> None:
    for one, other, shared in zip(*overlapping(shapes, shapes, HAIRLINE), strict=True):
        if one < other:
            raise InputError(
                f'The {what} "{names[one]}" and "{names[other]}" overlap, by {shared.area / ACRE:,.2f} acres. '
                "Redraw one of them first."
            )


def add_other_names(db: sqlite3.Connection, names: Mapping[str, Sequence[str]]) -> None:
    """Give fields some more names, by their own. A name that is in use is left as it is."""
    field_changes.keep(db)
    before = field_records.read(db)
    records, taken = list(before.records), set[str]()
    for name, others in names.items():
        free = [each for each in others if before.names.place(each) == NOWHERE and each not in taken]
        if (place := before.names.place(name)) != NOWHERE:
            records[place] = records[place].also_called(*free)
            taken.update(free)
    field_changes.store(db, before, FieldHistory(records))


def overlap_warnings(new: Features, old: Features) -> Iterator[Problem]:
    """Warn of each new field that overlaps an old one of another name."""
    new = map_layers.with_boundaries(new)
    redrawn = set(map(name_key, new.names))
    old = old.take(np.flatnonzero([name_key(name) not in redrawn for name in old.names]))
    ours, theirs = shapely.STRtree(old.shapes).query(new.shapes, "intersects")
    areas = shapely.area(shapely.intersection(new.shapes[ours], old.shapes[theirs]))
    for one, other, area in zip(ours, theirs, areas, strict=True):
        if area >= _OVERLAP:
            yield Problem(
                f'"{new.names[one]}" overlaps "{old.names[other]}", imported earlier, by {area / ACRE:,.2f} acres.',
                "Manure on the shared ground may count on both. Redraw one; or if they are one field, remove one name.",
            )


def overrule_drawn_rows(db: sqlite3.Connection, new: Features) -> None:
    """Clear the boundaries that `new` restates from the rows that no import brought, since those outrank any import."""
    stored = geopackage.read(db, Layer.FIELDS)
    by_hand = set(stored.ids[~np.isin(stored.imports, list(provenance.read(db, Layer.FIELDS)))].tolist())
    for each, rows in zip(field_changes.drawn_fields(new), field_changes.rows_named(db, new.names), strict=True):
        if own := by_hand.intersection(rows):
            geopackage.update(db, Layer.FIELDS, own, dict.fromkeys(["geom"] * bool(each.shape)))
