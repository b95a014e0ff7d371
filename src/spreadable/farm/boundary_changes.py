"""Follows each field's history through a change of the fields layer, whoever made it."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from shapely import intersects, union_all
from shapely.geometry.base import BaseGeometry

from spreadable.farm.field_history import (
    TRIMMED,
    Boundary,
    Cells,
    FieldHistory,
    FieldRecord,
    as_shapes,
    is_spelling,
    is_unmoved,
    same_ground,
)
from spreadable.farm.field_pieces import Ending
from spreadable.farm.names import NOWHERE
from spreadable.land.boundary_pieces import STRIP, is_wider, lying_over_others, overlapping
from spreadable.land.site import Shapes
from spreadable.logic.columns import name_key


class EndingOf(Protocol):
    def __call__(self, record: FieldRecord, has_grown: bool = False, *, was_split: bool = False) -> Ending | None: ...


class DrawnField(Struct, frozen=True):
    """A field as the layer that users edit has it."""

    name: str
    shape: BaseGeometry | None
    facts: Cells


class Reconciled(Struct, frozen=True):
    history: FieldHistory
    dropped: Mapping[str, Sequence[str]] = {}
    """For each field that grew, the names of its unchanged facts. They now apply only to its old ground."""


def reconciled(
    history: FieldHistory, drawn: Sequence[DrawnField], ending: EndingOf, *, meant: bool = False
) -> Reconciled:
    """Return `history` brought up to date with the fields that are `drawn` today.

    `ending` gives the `Ending` for a field's boundary, or None if no record depends on it, so that it need not be kept.
    Where the field has grown, its typed facts and answers depend on it too. A removed field always keeps its last
    boundary, since records may still come under its name. A removed field with no boundary is marked as lost
    (`FieldRecord.is_lost`), unless the removal was `meant`.
    """
    edit, matches = history.next_edit, _matched(history, drawn)
    records, dropped = list(history.records), {}
    shapes = as_shapes([each.shape for each in drawn if each.shape])
    for place in set(range(len(records))) - set(matches.values()):
        if (gone := records[place]).is_listed:
            end = ending(gone) if gone.present else None
            if gone.present and not end and not _lie_on(shapes, gone.present.shape):
                gone = replace(gone, boundaries=(*gone.boundaries[:-1], replace(gone.present, facts={})))
            if not gone.boundaries and not meant:
                gone = gone.also_called(gone.name)
            records[place] = replace(gone.ended(end or Ending(edit, -np.inf)), is_listed=False)
    new = as_shapes([each.shape for row, each in enumerate(drawn) if each.shape and row not in matches])
    for row, each in enumerate(drawn):
        if row not in matches:
            matches[row] = len(records)
            records.append(_new_record(history, records, each.name, ending))
        place = matches[row]
        was = _less_mistake(records[place], history, new)
        records[place], stale = _redrawn(was, each, history, edit, ending, new)
        if _leaves_its_aliases(was, records[place], new):
            records.append(_of_aliases(records[place], _next_id(records)))
            records[place] = replace(records[place], other_names=())
        if stale:
            dropped[each.name] = stale
    _mark_new_overlaps(history, records, edit)
    return Reconciled(FieldHistory(records), dropped)


def _lie_on(shapes: Shapes, ground: BaseGeometry) -> bool:
    """Return whether any of `shapes` overlaps `ground` by more than a narrow strip."""
    return bool(len(shapes) and len(overlapping(as_shapes([ground]), shapes, STRIP)[0]))


def _matched(history: FieldHistory, drawn: Sequence[DrawnField]) -> dict[int, int]:
    """Map each index in `drawn` to that of its record, if it has one: matched by name, or else by shape."""
    exact = {name_key(each.name): place for place, each in enumerate(history.records)}
    matches = {row: exact[key] for row, each in enumerate(drawn) if (key := name_key(each.name)) in exact}
    taken = set(matches.values())
    for row, each in enumerate(drawn):
        if row in matches or (place := history.names.place(each.name)) == NOWHERE or place in taken:
            continue
        owner = history.records[place]
        if owner.is_listed or not owner.boundaries or is_spelling(each.name, owner.name):
            matches[row] = place
            taken.add(place)
    new = [row for row, each in enumerate(drawn) if each.shape and history.names.place(each.name) == NOWHERE]
    gone = {at: each.present.shape for at, each in enumerate(history.records) if each.present and at not in taken}
    places = list(gone)
    for one, other in same_ground(as_shapes([drawn[row].shape for row in new]), as_shapes(list(gone.values()))):
        if new[one] not in matches and (place := places[other]) not in taken:
            matches[new[one]] = place
            taken.add(place)
    return matches


def _less_mistake(record: FieldRecord, history: FieldHistory, new: Shapes) -> FieldRecord:
    """Return a re-added field's record without its last boundary, if that was unused and no field has taken it."""
    if record.is_listed or not record.boundaries or not (end := (last := record.boundaries[-1]).ending):
        return record
    if end != Ending(end.edit, -np.inf) or history.succeeded.place(record.name) != NOWHERE or _lie_on(new, last.shape):
        return record
    return replace(record, boundaries=record.boundaries[:-1])


def _leaves_its_aliases(was: FieldRecord, now: FieldRecord, new: Shapes) -> bool:
    """Return whether a field was reused or cut down by `new` fields, so that its aliases mean ground it has lost."""
    if not (now.other_names and now.present and 0 < len(was.boundaries) < len(now.boundaries)):
        return False
    old, shape = was.boundaries[-1].shape, now.present.shape
    return _lie_on(new, old.difference(shape)) if was.is_listed else _has_new_ground(shape, old)


def _of_aliases(record: FieldRecord, id_: int) -> FieldRecord:
    """Return a former field that takes over the aliases and the earlier boundaries of `record`."""
    (first, *others), (*earlier, last, _) = record.other_names, record.boundaries
    last = replace(last, ending=last.ending and replace(last.ending, day=-np.inf))
    return FieldRecord(id_, first, tuple(others), (*earlier, last), is_listed=False)


def _next_id(records: Sequence[FieldRecord]) -> int:
    return 1 + max((each.id for each in records), default=0)


def _new_record(history: FieldHistory, records: list[FieldRecord], name: str, ending: EndingOf) -> FieldRecord:
    """Return a new field's record. If `name` was another field's alias, it takes that alias and those boundaries."""
    new = FieldRecord(_next_id(records), name)
    if (place := history.names.place(name)) == NOWHERE:
        return new
    owner, without = history.records[place], records[place].no_longer_called(name)
    if without == records[place]:
        return new
    records[place] = without
    return replace(new, boundaries=owner.ended(ending(owner)).boundaries)


def _redrawn(
    record: FieldRecord, drawn: DrawnField, history: FieldHistory, edit: int, ending: EndingOf, beside: Shapes
) -> tuple[FieldRecord, list[str]]:
    """Return `record` updated to match `drawn`, and the names of the facts that apply only to its old ground.

    `beside` has the shapes of the fields that are new in this edit.
    """
    was, is_renamed = record.present, name_key(record.name) != name_key(drawn.name)
    if was and record.name == drawn.name and was.facts == drawn.facts and was.shape == drawn.shape:
        return record, []
    named = replace(record.called(drawn.name), is_listed=True)
    if drawn.shape is None:
        return named.ended(ending(record) if was else None), []
    if was and is_unmoved(was.shape, drawn.shape) and not (is_renamed and was.facts.keys() - drawn.facts.keys()):
        kept = replace(was, shape=drawn.shape, facts=drawn.facts)
        return replace(named, boundaries=(*named.boundaries[:-1], kept)), []
    stale = []
    if was:
        has_grown = _has_new_ground(was.shape, drawn.shape)
        end = ending(record, has_grown, was_split=_lie_on(beside, was.shape.difference(drawn.shape)))
        if not (end and end.day > -np.inf) and _is_trimmed(was, drawn.shape, history):
            dated = ending(record, was_split=True)
            noted = {**(was.facts if end else {}), TRIMMED: str(dated and dated.day)}
            named = replace(named, boundaries=(*named.boundaries[:-1], replace(was, facts=noted)))
            end = end or Ending(edit, -np.inf)
        named = named.ended(end or (Ending(edit, -np.inf) if is_renamed else None))
        if has_grown:
            stale = [fact for fact, cell in drawn.facts.items() if was.facts.get(fact) == cell]
    elif record.boundaries:
        named = replace(named, boundaries=(*named.boundaries[:-1], _meant_until_now(record, drawn.shape, ending)))
    facts = {fact: cell for fact, cell in drawn.facts.items() if fact not in stale}
    new = Boundary(drawn.shape, facts, edit if named.boundaries else was.edit if was else 0)
    return replace(named, boundaries=(*named.boundaries, new)), stale


def _is_trimmed(was: Boundary, now: BaseGeometry, history: FieldHistory) -> bool:
    """Return whether a field was redrawn in place and lost more than a strip of ground that no other field had."""
    lost = was.shape.difference(now)
    if not (is_wider(as_shapes([lost]), STRIP)[0] and _lie_on(as_shapes([now]), was.shape)):
        return False
    others = as_shapes([each.present.shape for each in history.records if each.present and each.present is not was])
    return bool(is_wider(as_shapes([lost.difference(union_all(others[intersects(others, lost)]))]), STRIP)[0])


def _meant_until_now(record: FieldRecord, shape: BaseGeometry, ending: EndingOf) -> Boundary:
    """Return a former field's last boundary, with its ending moved up to now if the new `shape` is other ground."""
    last = record.boundaries[-1]
    has_moved = _has_new_ground(last.shape, shape) or _has_new_ground(shape, last.shape)
    if not (has_moved and (was := last.ending) and (now := ending(record))):
        return last
    day, last_entry = max(was.day, now.day), max(was.last_entry, now.last_entry)
    return replace(last, ending=Ending(was.edit, day, last_entry, now.last_answer, was.marks | now.marks))


def _has_new_ground(was: BaseGeometry, now: BaseGeometry) -> bool:
    """Return whether a boundary has gained more than a strip, or lies mostly elsewhere."""
    added = now.difference(was)
    return bool(2 * added.area > now.area or is_wider(as_shapes([added]), STRIP)[0])


def _mark_new_overlaps(history: FieldHistory, records: list[FieldRecord], edit: int) -> None:
    """Set `edit` on the boundary of each new field that overlaps another's ground, so that it inherits that history."""
    known = {each.id for each in history.records if each.boundaries}
    new = [place for place, each in enumerate(records) if each.id not in known and each.present]
    old = [boundary for each in records if each.id in known for boundary in each.boundaries]
    if not new:
        return
    shapes, before = (
        as_shapes([records[place].boundaries[-1].shape for place in new]),
        as_shapes([each.shape for each in old]),
    )
    rows, others, _ = overlapping(shapes, before)
    broad = np.concatenate([overlapping(shapes, before, STRIP)[0], lying_over_others(shapes)])
    for row in {*broad.tolist(), *(row for row, at in zip(rows.tolist(), others, strict=True) if old[at].ending)}:
        *earlier, last = records[new[row]].boundaries
        records[new[row]] = replace(records[new[row]], boundaries=(*earlier, replace(last, edit=edit)))
