"""Renames, splits, merges and retires fields, and matches imported boundaries, inside the caller's transaction."""

import datetime as dt
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.actions import Import
from spreadable.errors import InputError
from spreadable.facts.soil import field
from spreadable.farm.field_history import SAME_GROUND, FieldHistory, FieldRecord, same_ground
from spreadable.farm.names import NOWHERE, Names
from spreadable.land.boundary_pieces import HAIRLINE, STRIP, is_wider, overlapping
from spreadable.land.site import ACRE, NO_FEATURES, Features, Layer, Shapes
from spreadable.logic.columns import Texts
from spreadable.logic.terms import Rows
from spreadable.logic.units import date_of, day_number
from spreadable.phrases import some
from spreadable.store import field_changes, field_records, geopackage, map_layers
from spreadable.store.changes import Receipt
from spreadable.store.geopackage import BY_HAND

_COVERED = 0.97
"""The least share of a field that its pieces must cover, and of theirs that must lie in it."""


def rename(db: sqlite3.Connection, old: str, new: str) -> Receipt:
    history = field_records.read(db)
    record = _listed(history, old)
    new = _free(history, new, record)
    geopackage.update(db, Layer.FIELDS, field_changes.rows_named(db, record.name), {"name": new})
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
    _delete(db, [each.name for each in records])
    field_changes.keep(db, day, meant=True)
    map_layers.insert(db, Layer.FIELDS, BY_HAND, new)
    field_changes.keep(db, day, meant=True)


def _delete(db: sqlite3.Connection, names: Sequence[str]) -> None:
    geopackage.delete(db, Layer.FIELDS, np.array(field_changes.rows_named(db, *names), np.int64))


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


def under_todays_names(db: sqlite3.Connection, new: Features) -> Features:
    """Return imported fields, with today's name for each that has another name of a field, unless it lies elsewhere."""
    history, listed = field_records.read(db), Names(new.names)

    def todays(name: str, shape: BaseGeometry | None) -> str:
        if (place := history.names.place(name)) == NOWHERE or not (record := history.records[place]).is_listed:
            return name
        lies_on_it = not (shape and record.present) or 2 * shape.intersection(record.present.shape).area > shape.area
        return record.name if lies_on_it and listed.place(record.name) in (NOWHERE, listed.place(name)) else name

    names = list(map(todays, new.names, new.shapes))
    return Features(new.shapes, names, new.facts.changed({field: Texts.of(names)}))


def match_by_overlap(db: sqlite3.Connection, new: Features) -> list[str]:
    """Make way for imported boundaries, and return a line for each match with earlier ground.

    They replace the boundaries that were drawn under their names, and the fields that they cover under other names.
    """
    history, new = field_records.read(db), map_layers.with_boundaries(new)
    stored = geopackage.read(db, Layer.FIELDS)
    own = [name for name in new.names if _is_spelling(name, history.names.spelling(name))]
    drawn = np.intersect1d(stored.ids[stored.imports == BY_HAND], field_changes.rows_named(db, *own))
    geopackage.update(db, Layer.FIELDS, drawn.astype(int).tolist(), {"geom": None} if len(drawn) else {})
    old = [each for each in history.records if each.boundaries]
    shapes = np.fromiter((each.boundaries[-1].shape for each in old), object)
    imported = {history.names.spelling(name) for name in new.names}
    is_new = np.array([history.names.place(name) == NOWHERE for name in new.names], np.bool_)
    ours, theirs, shared = overlapping(new.shapes, shapes, STRIP)
    areas, is_same = shapely.area(shared), set(same_ground(new.shapes, shapes))
    covered = np.bincount(theirs, areas, len(old)) >= SAME_GROUND * shapely.area(shapes)
    going = [each.name for each, gone in zip(old, covered, strict=True) if gone and each.is_listed]
    _delete(db, going := [name for name in going if name not in imported])

    def lines() -> Iterator[str]:
        for row in np.flatnonzero(is_new).tolist():
            parts = [(other, area) for one, other, area in zip(ours, theirs, areas, strict=True) if one == row]
            if same := [old[other].name for other, _ in parts if (row, other) in is_same]:
                yield f'"{new.names[row]}" is the ground of "{same[-1]}", and keeps its history.'
            elif parts:
                listed = ", ".join(f'{area / ACRE:,.1f} acres of "{old[other].name}"' for other, area in parts)
                yield f'"{new.names[row]}" holds {listed}. That ground keeps its history.'
        if going:
            yield f"No longer listed, since the new boundaries cover them: {some(going)}."

    return list(lines())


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
