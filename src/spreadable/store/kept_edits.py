"""Reapplies hand edits to a new import's features. Each lasts until the file changes that cell."""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from spreadable.actions import Remove
from spreadable.errors import InputError, Problem
from spreadable.facts.features import location_error_ft
from spreadable.farm.kinds import spoken_kind
from spreadable.land.site import Layer
from spreadable.phrases import some
from spreadable.store import change_journal, geopackage
from spreadable.store.change_journal import Row
from spreadable.store.file_rows import NAMELESS, differing, in_one_place, name_of
from spreadable.store.geopackage import BY_HAND
from spreadable.store.hand_edits import Edited
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt


def carry_over(
    db: sqlite3.Connection,
    origin: Origin,
    import_id: int,
    edits: Mapping[int, Edited],
    receipt: Receipt,
    pairs: Mapping[int, int] | None = None,
) -> None:
    """Apply `edits` to an import's rows, and say so in `receipt`. `pairs` maps old row ids to new, if known."""
    if not edits:
        return
    table, stored = geopackage.table_name(layer := Layer(origin.kind)), geopackage.read(db, layer)
    standing = set(stored.ids.tolist())
    edits = {id_: each for id_, each in edits.items() if id_ not in standing or each.was_taken_over}
    new = change_journal.read_rows(db, table, stored.ids[stored.imports == import_id].tolist())
    pairs, kept, overruled = pairs or _paired(edits, new), list[Row](), list[Row]()
    for id_, new_id in pairs.items():
        edit, row = edits[id_], _merged(edits[id_], new[new_id])
        lost = (edit.by_hand & differing(row, edit.row)) - {"geom"}
        if not edit.is_sure and len(lost) > 1:
            raise InputError(
                f'"{name_of(edit.row)}" (row {id_} of the {spoken_kind(layer)}) was changed both in a GIS and in '
                f"{origin.file}. Make the two agree, and import the file again.",
            )
        starts_afresh = not edit.is_sure and not differing(row, new[new_id])
        (overruled if lost else kept).append(row | {"fid": new_id if starts_afresh else id_})
    dropped = [
        each.row | {"import_id": BY_HAND} for id_, each in edits.items() if id_ not in pairs and id_ not in standing
    ]
    geopackage.delete(db, layer, np.array([*pairs, *pairs.values()], np.int64))
    change_journal.insert_rows(db, table, [*kept, *overruled, *dropped])
    _tell(receipt, layer, *([name_of(row) for row in rows] for rows in (kept, overruled, dropped)))


def _merged(edit: Edited, new: Row) -> Row:
    """Return the `new` row with the hand-edited cells of `edit`, except those that the file has changed."""
    news = {name for name in differing(new, edit.imported) if new.get(name)}
    if "geom" in news and in_one_place([new], [edit.imported]):
        news.remove("geom")
    if "geom" in edit.by_hand and edit.imported:  # A place's error goes with that place.
        news.discard(location_error_ft.name)
    elif "geom" in news:
        news.add(location_error_ft.name)
    return new | {name: edit.row.get(name) for name in edit.by_hand - news}


def _tell(
    receipt: Receipt, layer: Layer, kept: Sequence[str], overruled: Sequence[str], dropped: Sequence[str]
) -> None:
    if kept:
        receipt.notes.append(f"What you gave by hand stays for {some(kept)}.")
    if overruled:
        message = f"It has new facts for {some(overruled)}, which replace those that you gave by hand."
        receipt.warnings.append(Problem(message, "Give yours again if they still hold."))
    if dropped:
        message = f"It no longer has {some(dropped)} in the same place. The farm keeps what you changed by hand."
        removals = [Remove(layer, name=name) for name in dropped if name != NAMELESS]
        receipt.warnings.append(Problem(message, "Remove any that is wrong.", actions=tuple(removals[:1])))


def _paired(edits: Mapping[int, Edited], new: Mapping[int, Row]) -> dict[int, int]:
    """Map edited row ids to new ones, matching by shape and name, then by shape if unnamed, then by name alone."""
    ours, theirs = list(edits), list(new)
    near = {
        (ours[one], theirs[other])
        for rows in ([each.imported for each in edits.values()], [each.row for each in edits.values()])
        for one, other in in_one_place(rows, list(new.values()))
    }
    names = {id_: {each.row.get("name"), each.imported.get("name")} for id_, each in edits.items()}
    sharing, namesakes = Counter(id_ for id_, _ in near), Counter(row.get("name") for row in new.values())
    by_name = {row["name"]: id_ for id_, row in new.items() if row.get("name") and namesakes[row["name"]] == 1}
    candidates = [
        *sorted((one, other) for one, other in near if new[other].get("name") in names[one]),
        *sorted((one, other) for one, other in near if sharing[one] == 1 and not edits[one].imported.get("name")),
        *((id_, by_name.get(each.imported.get("name"))) for id_, each in edits.items() if each.goes_by_name),
    ]
    pairs, taken = dict[int, int](), set[int]()
    for one, other in candidates:
        if other is not None and one not in pairs and other not in taken:
            pairs[one] = other
            taken.add(other)
    return pairs
