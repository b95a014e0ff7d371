"""Adds, renames, splits, merges and retires fields, inside the caller's transaction."""

import datetime as dt
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
import shapely
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from spreadable.actions import GiveOption, Import
from spreadable.errors import InputError, Problem
from spreadable.farm.field_history import FieldHistory, FieldRecord, is_spelling, same_ground
from spreadable.farm.names import Names
from spreadable.land.boundary_pieces import HAIRLINE, STRIP, is_wider, overlapping
from spreadable.land.site import ACRE, NO_FEATURES, Features, Layer, Shapes
from spreadable.logic.columns import Texts, name_key
from spreadable.logic.terms import Rows
from spreadable.logic.units import date_of, day_number
from spreadable.phrases import some
from spreadable.store import completeness, field_changes, field_records, geopackage, map_layers, provenance
from spreadable.store.geopackage import BY_HAND
from spreadable.store.receipts import Receipt

_COVERED = 0.97
"""The least share of a field that its pieces must cover, and of their area that must lie in it."""
_OVERLAP = 0.05 * ACRE
"""An overlap smaller than this is taken for imprecise drawing, and earns no warning."""


def add(db: sqlite3.Connection, new: Features) -> list[Problem]:
    """Store hand-drawn boundaries, and return a warning for each field that one overlaps."""
    warnings = list(overlap_warnings(new, map_layers.read_fields(db)))
    completeness.bind(db, new.shapes)
    map_layers.insert(db, Layer.FIELDS, BY_HAND, new)
    return warnings


def redraw(db: sqlite3.Connection, new: Features) -> list[Problem]:
    """Give a field the boundary of the one feature of `new`, which has its name. Return any warnings."""
    new = replace(new, names=[_listed(field_records.read(db), new.names[0]).name])
    overrule_drawn_rows(db, new)
    return add(db, new)


def rename(db: sqlite3.Connection, old: str, new: str, day: dt.date | None) -> Receipt:
    """Rename a field. If the name has meant other ground, the field ends on `day` and a new one takes its place."""
    history = field_changes.with_answered(db, field_records.read(db), [new])
    history = (stored := history).with_found(_listed(history, old), new)
    record = _listed(history, old)
    _refuse_list(history, new, [record])
    if history.named(new) not in (None, record):
        new = _free(history, new, record.present.shape if record.present else None, day)
        _replace(db, [record], _one_field(new, _shape(record, day)), day)
        return Receipt([f'Renamed "{record.name}" to "{new}". Each ground keeps its own history.'])
    new = _trimmed(new)
    geopackage.update(db, Layer.FIELDS, field_changes.rows_named(db, [record.name])[0], {"name": new})
    field_changes.store(db, stored, history.with_records(record.called(new)))
    return Receipt([f'Renamed "{record.name}" to "{new}". Its records follow it, and the old name still means it.'])


def alias(db: sqlite3.Connection, name: str, other: str, *, move: bool) -> Receipt:
    """Give a field one more name. With `move` it may be another field's alias, whose records then come with it."""
    stored, other = field_records.read(db), _trimmed(other)
    history = stored.with_found(_listed(stored, name), other)
    record, owner = _listed(history, name), history.named(other)
    _refuse_list(history, other, [record])
    notes, changed = [f'"{other}" now means the field "{record.name}".'], [record.also_called(other)]
    if owner is record:
        changed = []
    elif owner:
        if is_spelling(other, owner.name):
            raise InputError(f"{_in_use(other, owner)} Choose another.")
        if not move:
            cure = "Choose another; or if that was a mistake, move it, with every record that has that name."
            raise InputError(f"{_in_use(other, owner)} {cure}", GiveOption("move"))
        changed.append(owner.no_longer_called(other))
        notes.append(f'The records under that name no longer count on "{owner.name}".')
    field_changes.store(db, stored, history.with_records(*changed))
    return Receipt(notes)


def split(db: sqlite3.Connection, name: str, pieces: Features, day: dt.date | None) -> Receipt:
    history = field_changes.with_answered(db, field_records.read(db), pieces.names)
    record = _listed(history, name)
    whole, drawn = _shape(record, day), map_layers.with_boundaries(pieces)
    if len(drawn) < 2 or len(drawn) < len(pieces):
        raise InputError(f'Give two or more pieces of "{record.name}", each with its own name and boundary.')
    names = [
        record.name if history.named(each) is record else _free(history, each, shape, day)
        for each, shape in zip(drawn.names, drawn.shapes, strict=True)
    ]
    for each in names:
        _refuse_list(history, each, [])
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
    history = field_changes.with_answered(db, field_records.read(db), [into])
    records = list({record.id: record for record in (_listed(history, name) for name in names)}.values())
    if len(records) < 2:
        raise InputError("Name two or more different fields to merge.")
    own, shapes = [each.name for each in records], np.array([_shape(each, day) for each in records], object)
    _refuse_overlaps(shapes, own, "fields")
    _refuse_list(history, into, records)
    whole, owner = shapely.union_all(shapes), history.named(into)
    into = owner.name if owner and owner.name in own else _free(history, into, whole, day)
    _replace(db, records, _one_field(into, whole), day)
    return Receipt(
        [f'Merged {some(own)} into "{into}" ({whole.area / ACRE:,.1f} acres). Each part keeps its own history.']
    )


def retire(db: sqlite3.Connection, name: str, day: dt.date | None) -> Receipt:
    record = _listed(field_records.read(db), name)
    if record.present:
        _shape(record, day)
    _replace(db, [record], NO_FEATURES, day)
    heir = "is drawn on its ground" if record.boundaries else "is given its name as an alias"
    return Receipt([f'Retired "{record.name}". Its records stay, and count on any field that {heir}.'])


def _replace(db: sqlite3.Connection, records: Sequence[FieldRecord], new: Features, day: dt.date | None) -> None:
    """End the fields in `records`, and then add `new`. As two steps, this is not mistaken for a rename or a redraw."""
    delete(db, [each.name for each in records])
    field_changes.keep(db, day, meant=True)
    map_layers.insert(db, Layer.FIELDS, BY_HAND, new)
    field_changes.keep(db, day, meant=True)


def delete(db: sqlite3.Connection, names: Sequence[str]) -> None:
    """Delete some fields' rows from the layer. Their history stays."""
    geopackage.delete(db, Layer.FIELDS, np.fromiter(chain(*field_changes.rows_named(db, names)), np.int64))


def _listed(history: FieldHistory, name: str) -> FieldRecord:
    """Return the current field called `name`. Raises `InputError` if there is none."""
    if (record := history.named(name)) and record.is_listed:
        return record
    if record:
        raise InputError(f'"{name}" is no longer one of the farm\'s fields. Name one that is.')
    if not (listed := Names(each.name for each in history.records if each.is_listed)):
        raise InputError("The farm has no fields. Import them first.", Import("fields"))
    raise InputError(f'The farm has no field "{name}". The nearest is "{listed.nearest(name)}".')


def _one_field(name: str, shape: BaseGeometry) -> Features:
    return Features(np.array([shape], object), [name], Rows(1, {}))


def _trimmed(name: str) -> str:
    if not name.strip():
        raise InputError("A field needs a name: the one that the log uses for it.")
    return name.strip()


def _in_use(name: str, owner: FieldRecord) -> str:
    return f'The name "{name}" is in use: it means the {"field" if owner.is_listed else "former field"} "{owner.name}".'


def _refuse_list(history: FieldHistory, name: str, own: Sequence[FieldRecord]) -> None:
    """Raise `InputError` if `name` is a list of fields other than `own`, since it would take their records."""
    if any(each not in own for each in history.listed_in(name)):
        raise InputError(f'"{name}" is a list of fields, and a record under it counts on each. Choose another name.')


def _free(history: FieldHistory, name: str, ground: BaseGeometry | None, day: dt.date | None) -> str:
    """Return `name`, trimmed, if a new field on `ground` may have it. Otherwise raise `InputError`.

    An alias or a former field's name may be reused for the ground that it meant, or for other ground from `day` on.
    """
    if not (owner := history.named(name := _trimmed(name))) or not (owner.is_listed or owner.boundaries):
        return name
    if not ground or (owner.is_listed and is_spelling(name, owner.name)):
        raise InputError(f"{_in_use(name, owner)} Choose another.")
    meant = np.fromiter((each.shape for each in owner.boundaries[-1:]), object)
    if not (day or any(same_ground(np.array([ground], object), meant))):
        raise InputError(
            f"{_in_use(name, owner)} Choose another, or give the day from which it is to mean this ground. "
            "Records dated before then stay on the ground that it has meant.",
            GiveOption("from_", "DATE"),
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
    """Add aliases. `names` maps a field's name to its new ones. Any that is already in use is skipped."""
    field_changes.keep(db)
    before = field_records.read(db)
    changed, taken = dict[int, FieldRecord](), set[str]()
    for name, others in names.items():
        if record := before.named(name):
            free = [each for each in others if not before.named(each) and each not in taken]
            changed[record.id] = changed.get(record.id, record).also_called(*free)
            taken.update(free)
    field_changes.store(db, before, before.with_records(*changed.values()))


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
    """Clear the shape and facts that `new` gives from its fields' hand-made rows, which would outrank an import."""
    stored = geopackage.read(db, Layer.FIELDS)
    by_hand = set(stored.ids[~np.isin(stored.imports, list(provenance.read(db, Layer.FIELDS)))].tolist())
    for each, rows in zip(field_changes.drawn_fields(new), field_changes.rows_named(db, new.names), strict=True):
        if own := by_hand.intersection(rows):
            restated = ["geom"] * bool(each.shape) + [fact for fact in each.facts if fact in stored.cells]
            geopackage.update(db, Layer.FIELDS, own, dict.fromkeys(restated))
