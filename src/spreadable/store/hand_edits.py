"""Carries what was said of a feature by hand over to the next copy of its file. The journal tells what that was."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spreadable.actions import Remove
from spreadable.errors import Problem
from spreadable.facts.features import location_error_ft
from spreadable.land.site import Features, Layer
from spreadable.phrases import some
from spreadable.store import change_journal, geopackage, map_layers
from spreadable.store.change_journal import Row
from spreadable.store.fact_text import spell_rows
from spreadable.store.geopackage import BY_HAND
from spreadable.store.receipts import Receipt

_NAMELESS = "(no name)"


@dataclass(frozen=True)
class Edited:
    """A feature's row, and what a file last said of it. One that was drawn has nothing `imported`."""

    row: Row
    imported: Row

    @classmethod
    def of(cls, versions: Sequence[Row], stated: Collection[str]) -> "Edited":
        imported = dict(versions[0]) if versions[0].get("import_id") else {}
        for was, now in pairwise(versions):
            if now.get("import_id") not in (was.get("import_id"), BY_HAND, None):
                imported |= {name: now.get(name) for name in _differing(was, now)}
        return cls(versions[-1], {name: cell for name, cell in imported.items() if name in stated})

    @property
    def by_hand(self) -> set[str]:
        return _differing(self.row, self.imported)

    @property
    def goes_by_name(self) -> bool:
        """Whether its file may give it another place: it is still the file's, and was not moved by hand."""
        return bool(self.row.get("import_id")) and self.imported.get("geom") in (None, self.row.get("geom"))


def _differing(one: Row, other: Row) -> set[str]:
    cells = (one.keys() | other.keys()) - {"fid", "import_id"}
    return {name for name in cells if (one.get(name) or None) != (other.get(name) or None)}


def read(db: sqlite3.Connection, layer: Layer, ids: Sequence[int], new: Features) -> dict[int, Edited]:
    """Return those of a layer's rows that were drawn or changed by hand. A fact that `new` lacks is the user's."""
    stated = {"geom", "name", location_error_ft.name, *spell_rows(new.facts)}
    versions = change_journal.versions(db, geopackage.table_name(layer), ids) if ids else {}
    touched = {id_: own for id_, own in versions.items() if len(own) > 1 or not own[0].get("import_id")}
    return {id_: each for id_, own in touched.items() if (each := Edited.of(own, stated)).by_hand}


def carry_over(db: sqlite3.Connection, layer: Layer, edits: Mapping[int, Edited], import_id: int) -> Receipt:
    """Put `edits` on the features of a new import. Each stands until the file itself changes that cell."""
    table, stored = geopackage.table_name(layer), geopackage.read(db, layer)
    left = set(stored.ids.tolist())
    edits = {
        id_: each for id_, each in edits.items() if id_ not in left or (each.imported and not each.row.get("import_id"))
    }
    new = change_journal.read_rows(db, table, stored.ids[stored.imports == import_id].tolist())
    pairs, kept, overruled, dropped = _paired(edits, new), list[str](), list[str](), list[str]()
    for id_, each in edits.items():
        if id_ in pairs:
            said = new[pairs[id_]]
            changed = {name for name in _differing(said, each.imported) if said.get(name)}
            if "geom" in changed and _is_unmoved(said, each.imported):
                changed.remove("geom")
            changed |= {location_error_ft.name} if "geom" in changed else set()
            changed -= {location_error_ft.name} if "geom" in each.by_hand and each.imported else set()
            row = said | {name: each.row.get(name) for name in each.by_hand - changed}
            geopackage.delete(db, layer, np.array([id_, pairs[id_]]))
            (overruled if each.by_hand & _differing(row, each.row) - {"geom"} else kept).append(_called(row))
        elif id_ not in left:
            row = each.row | {"import_id": BY_HAND}
            dropped.append(_called(row))
        else:
            continue
        change_journal.insert_rows(db, table, [row | {"fid": id_}])
    return Receipt(
        [f"What you gave by hand stays for {some(kept)}."] * bool(kept), [*_warnings(layer, overruled, dropped)]
    )


def _warnings(layer: Layer, overruled: Sequence[str], dropped: Sequence[str]) -> Iterator[Problem]:
    if overruled:
        message = f"It has new facts for {some(overruled)}, which replace those that you gave by hand."
        yield Problem(message, "Give yours again if they still hold.")
    if dropped:
        message = f"It no longer has {some(dropped)} in the same place. The farm keeps what you changed by hand."
        removals = [Remove(layer, name=name) for name in dropped if name != _NAMELESS]
        yield Problem(message, "Remove any that is wrong.", actions=tuple(removals[:1]))


def _called(row: Row) -> str:
    return str(row.get("name") or _NAMELESS)


def _in_one_place(ours: Sequence[Row], theirs: Sequence[Row]) -> list[tuple[int, int]]:
    shapes = (geopackage.decode([row.get("geom") for row in rows]) for rows in (ours, theirs))
    return list(zip(*(each.tolist() for each in map_layers.same_shapes(*shapes)), strict=True))


def _is_unmoved(one: Row, other: Row) -> bool:
    return bool(_in_one_place([one], [other]))


def _paired(edits: Mapping[int, Edited], new: Mapping[int, Row]) -> dict[int, int]:
    """Return the new row that each edited one is: by its place and name, by its place if it had no name, or by name."""
    ours, theirs = list(edits), list(new)
    as_imported, as_edited = ([getattr(each, which) for each in edits.values()] for which in ("imported", "row"))
    near = {
        (ours[one], theirs[other])
        for rows in (as_imported, as_edited)
        for one, other in _in_one_place(rows, list(new.values()))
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
