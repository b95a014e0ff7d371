"""Stores imported fields: matches them with the farm's own, and settles whose boundary and facts count."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
import shapely
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from spreadable.actions import Remove
from spreadable.errors import InputError, Problem
from spreadable.facts.soil import field
from spreadable.farm.boundary_changes import DrawnField
from spreadable.farm.field_history import SAME_GROUND, FieldHistory, FieldRecord, is_unmoved, same_ground
from spreadable.farm.names import NOWHERE, Names
from spreadable.land.boundary_pieces import STRIP, overlapping
from spreadable.land.site import ACRE, Features, Layer
from spreadable.logic.columns import Texts
from spreadable.phrases import counted, some
from spreadable.store import (
    completeness,
    field_editing,
    field_records,
    geopackage,
    hand_edits,
    kept_edits,
    layer_import,
    map_layers,
    provenance,
)
from spreadable.store.fact_text import STORABLE, spell_rows
from spreadable.store.field_changes import drawn_fields, rows_named
from spreadable.store.gis_edits import FORMER
from spreadable.store.hand_edits import Edited, HandEdits
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt, RowCounts


def store(
    db: sqlite3.Connection, origin: Origin, new: Features, placeless: Sequence[str] = (), *, only: bool = False
) -> Receipt:
    """Store imported fields, replacing their rows from the same file; or, with `only`, every field."""
    history, before = field_records.read(db), drawn_fields(map_layers.merged_fields(db))
    imports = {} if only or origin.is_proposal else provenance.read(db, Layer.FIELDS)
    copies = [id_ for id_, old in imports.items() if origin.supersedes(old)]
    new = _under_todays_names(history, new)
    by_hand = hand_edits.read(db, origin, new) if copies else HandEdits()
    new, left_out = _less_former(history, new, by_hand.erased, origin.file, is_again=bool(copies))
    _refuse_lists(history, new, origin.file)
    edits, news = _compared(db, copies, by_hand.edits, new)
    receipt = Receipt(_match_by_overlap(db, history, map_layers.with_boundaries(news)), left_out)
    given = [*new.names, *placeless]
    if only or origin.is_proposal:
        layer_import.replace_earlier(db, Layer.FIELDS, origin, receipt, only=only)
    else:
        _remove_earlier(db, origin, given, receipt)
    receipt.warnings.extend(field_editing.overlap_warnings(news, map_layers.read_fields(db)))
    completeness.bind(db, map_layers.with_boundaries(new).shapes)
    import_id = layer_import.insert(db, origin, new, placeless)
    field_editing.overrule_drawn_rows(db, news)
    rows = rows_named(db, (str(each.row.get("name")) for each in edits.values())) if edits else []
    kept_edits.carry_over(db, origin, import_id, edits, receipt, dict(zip(edits, map(max, rows), strict=True)))
    if not (only or origin.is_proposal):
        _keep_unstated_facts(db, before, new, receipt)

    counts = _counts(before, drawn_fields(map_layers.merged_fields(db)), given)
    tally = f"; {counts}" * bool(before)
    receipt.notes.insert(0, f"Imported fields from {origin}: {counted(len(new), 'feature')}{tally}.")
    return replace(receipt, counts=counts)


def _under_todays_names(history: FieldHistory, new: Features) -> Features:
    """Return `new` with aliases and other spellings replaced by today's names, unless the shape lies elsewhere."""
    listed = Names(new.names)

    def todays(name: str, shape: BaseGeometry | None) -> str:
        if not ((record := history.named(name)) and record.is_listed):
            return name
        lies_on_it = not (shape and record.present) or 2 * shape.intersection(record.present.shape).area > shape.area
        return record.name if lies_on_it and listed.place(record.name) in (NOWHERE, listed.place(name)) else name

    names = list(map(todays, new.names, new.shapes))
    return Features(new.shapes, names, new.facts.changed({field: Texts.of(names)}))


def _less_former(
    history: FieldHistory, new: Features, erased: Sequence[int], file: str, *, is_again: bool
) -> tuple[Features, list[Problem]]:
    """Return `new` without the rows that would undo a split or a merge, and warnings about them.

    Those are former fields that are `erased` or have no boundary. If the file `is_again` imported, fields that the user
    removed are left out too, unless it has a new boundary for them.
    """
    records = list(map(history.named, new.names))
    has_heirs = history.succeeded.places(Texts.of(new.names)) != NOWHERE
    is_former = has_heirs & shapely.is_missing(new.shapes)
    is_former[[at for at in erased if has_heirs[at] or _has_other_ground(records[at])]] = True
    is_removed = is_again & ~has_heirs & np.fromiter(map(_was_removed, records, new.shapes), np.bool_)
    warnings = [
        Problem(f"Left out, since {why}: {some(list(compress(new.names, rows)))}.", cure, file)
        for rows, why, cure in (
            (is_former, "their ground was split or merged", "Give their facts under today's names."),
            (is_removed, "you had removed them", "To have one back, add it by hand and import the file again."),
        )
        if rows.any()
    ]
    return new.take(np.flatnonzero(~is_former & ~is_removed)), warnings


def _has_other_ground(record: FieldRecord | None) -> bool:
    if not (record and record.present and len(record.boundaries) > 1):
        return False
    return not is_unmoved(record.boundaries[-2].shape, record.present.shape)


def _was_removed(record: FieldRecord | None, shape: BaseGeometry | None) -> bool:
    if not record or record.is_listed or record.name.endswith(FORMER):
        return False
    return not shape or any(is_unmoved(each.shape, shape) for each in record.boundaries)


def _compared(
    db: sqlite3.Connection, copies: Sequence[int], every: Mapping[int, Edited], new: Features
) -> tuple[dict[int, Edited], Features]:
    """Return the hand edits of rows from the earlier imports `copies`, and `new` with unchanged shapes set to None."""
    if not copies:
        return {}, new
    stored, shapes = geopackage.read(db, Layer.FIELDS), new.shapes.copy()
    brought = dict(
        compress(zip(stored.ids.tolist(), stored.column("geom"), strict=True), np.isin(stored.imports, copies))
    )
    edits = dict[int, Edited]()
    for at, rows in enumerate(rows_named(db, new.names)):
        if len(own := [each for each in rows if each in brought]) == 1:
            if edit := every.get(own[0]):
                named = {"name": new.names[at]}  # A field's names are its history's to follow.
                edit = replace(edit, row=edit.row | named, imported=edit.imported | named)
                edits |= {own[0]: edit} if edit.by_hand else {}
            (was,) = geopackage.decode([edit.imported.get("geom") if edit else brought[own[0]]])
            if was and shapes[at] and is_unmoved(was, shapes[at]):
                shapes[at] = None
    return edits, replace(new, shapes=shapes)


def _refuse_lists(history: FieldHistory, new: Features, file: str) -> None:
    """Refuse a new field with no boundary whose name lists others, since it would take their records."""
    for name in compress(new.names, shapely.is_missing(new.shapes)):
        if history.listed_in(name):
            raise InputError(f'{file} has a row for "{name}", which is a list of fields. Give each a row of its own.')


def _match_by_overlap(db: sqlite3.Connection, history: FieldHistory, new: Features) -> list[str]:
    """Delete the fields that `new` boundaries cover under other names. Return a line for each match with old ground."""
    old = [each for each in history.records if each.boundaries]
    shapes = np.fromiter((each.boundaries[-1].shape for each in old), object)
    ours, theirs, shared = overlapping(new.shapes, shapes, STRIP)
    areas, is_same = shapely.area(shared), set(same_ground(new.shapes, shapes))
    parts = defaultdict[int, dict[int, float]](dict)
    for row, other, area in zip(ours.tolist(), theirs.tolist(), areas.tolist(), strict=True):
        if history.names.place(new.names[row]) == NOWHERE:
            parts[row][other] = area
    lines = []
    for row, own in sorted(parts.items()):
        if same := [old[other].name for other in own if (row, other) in is_same]:
            lines.append(f'"{new.names[row]}" is the ground of "{same[-1]}", and keeps its history.')
        else:
            listed = ", ".join(f'{area / ACRE:,.1f} acres of "{old[other].name}"' for other, area in own.items())
            lines.append(f'"{new.names[row]}" holds {listed}. That ground keeps its history.')

    imported = {history.names.spelling(name) for name in new.names}
    is_covered = np.bincount(theirs, areas, len(old)) >= SAME_GROUND * shapely.area(shapes)
    if going := [each.name for each in compress(old, is_covered) if each.is_listed and each.name not in imported]:
        field_editing.delete(db, going)
        lines.append(f"No longer listed, since the new boundaries cover them: {some(going)}.")
    return lines


def _remove_earlier(db: sqlite3.Connection, new: Origin, names: Sequence[str], receipt: Receipt) -> None:
    """Remove what earlier imports of the same file said of the fields with these `names`. Their other fields stay."""
    stored = geopackage.read(db, Layer.FIELDS)
    theirs, ours = Texts.of(stored.texts("name")), Texts.of(names)
    known = Names(map_layers.field_names(db)).adding(ours)  # With no aliases: new ground may be taking one.
    is_named = np.isin(known.places(theirs), known.places(ours))
    for import_id, old in provenance.read(db, Layer.FIELDS).items():
        if new.supersedes(old):
            brought = stored.imports == import_id
            geopackage.delete(db, Layer.FIELDS, stored.ids[brought & is_named])
            if kept := list(compress(stored.texts("name"), brought & ~is_named)):
                message = f"It no longer has {some(kept)}. The farm keeps them."
                removal = Remove("fields", name=kept[0])
                receipt.warnings.append(Problem(message, "Remove any that is wrong.", new.file, actions=(removal,)))
            else:
                provenance.forget(db, import_id)


def _keep_unstated_facts(db: sqlite3.Connection, before: Sequence[DrawnField], new: Features, receipt: Receipt) -> None:
    """Restore the facts of replaced rows that the new file has no column for, since they may have been typed.

    Warn of those for which it has a blank cell, which are lost.
    """
    names, columns = Names(new.names), spell_rows(new.facts)
    now = {names.place(each.name): each.facts for each in drawn_fields(map_layers.merged_fields(db))}
    old = [each for each in before if each.facts and names.place(each.name) != NOWHERE]
    kept, blanked = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for was, rows in zip(old, rows_named(db, [each.name for each in old]), strict=True):
        facts = now.get(names.place(was.name), {})
        for fact, cell in was.facts.items():
            if fact in columns and fact not in facts:
                blanked[fact].append(was.name)
            elif fact not in columns and facts.get(fact) != cell:
                kept[fact].append(was.name)
                geopackage.update(db, Layer.FIELDS, rows[-1:], {fact: cell})
    for fact, own in kept.items():
        receipt.notes.append(f"The file does not give {STORABLE[fact].label}, so that stays as it was for {some(own)}.")
    for fact, own in blanked.items():
        message = f"The file leaves {STORABLE[fact].label} blank for {some(own)}, so the earlier value is gone."
        receipt.warnings.append(Problem(message, "Give it again if it still holds."))


def _counts(before: Sequence[DrawnField], after: Sequence[DrawnField], given: Sequence[str]) -> RowCounts:
    """Count the fields that an import added, changed, removed or left. `given` has the names in its file."""
    names = Names(each.name for each in before).adding(Texts.of(each.name for each in after))
    old, new = ({names.place(each.name): each for each in fields} for fields in (before, after))
    named = set(map(names.place, given)) & new.keys()
    both = named & old.keys()
    same = sum(_is_unchanged(old[place], new[place]) for place in both)
    return RowCounts(len(named - both), len(both) - same, same, len(old.keys() - new.keys()), len(new.keys() - named))


def _is_unchanged(was: DrawnField, now: DrawnField) -> bool:
    same_shape = is_unmoved(was.shape, now.shape) if was.shape and now.shape else was.shape is now.shape
    return same_shape and was.facts == now.facts
