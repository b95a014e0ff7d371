"""Carries what was said of a feature by hand over to the next copy of its file. The journal tells what that was."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, pairwise, product

import numpy as np
import shapely
from msgspec import Struct

from spreadable.actions import Remove
from spreadable.errors import InputError, Problem
from spreadable.facts.features import location_error_ft
from spreadable.farm.kinds import spoken_kind
from spreadable.land.site import Features, Layer
from spreadable.phrases import some
from spreadable.store import change_journal, geopackage, map_layers, provenance
from spreadable.store.change_journal import Row, Step, digest
from spreadable.store.fact_text import spell_rows, spelled
from spreadable.store.geopackage import BY_HAND
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt

_NAMELESS = "(no name)"
_NEAREST, _MOST_GUESSES = 8, 4_096


class Edited(Struct, frozen=True):
    """A feature's row, and what a file last said of it. One that was drawn has nothing `imported`."""

    row: Row
    imported: Row
    is_sure: bool = True
    """False if a GIS and the file have both changed a cell, so that what the file last said cannot be told."""

    @classmethod
    def of(cls, versions: Sequence[Row], stated: Collection[str]) -> "Edited":
        imported = dict(versions[0]) if versions[0].get("import_id") else {}
        for was, now in pairwise(versions):
            if now.get("import_id") not in (was.get("import_id"), BY_HAND, None):
                imported |= {name: now.get(name) for name in _differing(was, now)}
        return cls(versions[-1], {name: cell for name, cell in imported.items() if name in stated})

    @property
    def by_hand(self) -> set[str]:
        return _differing(self.row, self.imported) - (set() if self.row.get("geom") else {"geom"})

    @property
    def goes_by_name(self) -> bool:
        """Whether its file may give it another place: it is still the file's, and was not moved by hand."""
        return bool(self.row.get("import_id")) and self.imported.get("geom") in (None, self.row.get("geom"))


def _differing(one: Row, other: Row) -> set[str]:
    cells = (one.keys() | other.keys()) - {"fid", "import_id"}
    return {name for name in cells if (one.get(name) or None) != (other.get(name) or None)}


class Handiwork(Struct, frozen=True):
    edits: Mapping[int, Edited] = {}
    """The rows that were drawn or changed."""
    erased: Sequence[int] = ()
    """The places, among a new copy's features, of those that were erased."""


def read(db: sqlite3.Connection, origin: Origin, ids: Sequence[int], new: Features) -> Handiwork:
    """Return what was done to a layer by hand, in any program. A fact that `new` lacks is the user's."""
    table = geopackage.table_name(layer := Layer(origin.kind))
    unchanged = {id_ for id_, old in provenance.read(db, layer).items() if old.digest and old.digest == origin.digest}
    rows = change_journal.read_rows(db, table, ids) if ids else {}
    steps = change_journal.steps(db, table, rows)
    stated = {"geom", "name", location_error_ft.name, *spell_rows(new.facts)}
    journaled = {id_ for own in steps.values() for step in own for id_ in step.imports}
    copy, edits = _NewCopy(new, list(rows.values())), dict[int, Edited]()
    for id_, row in rows.items():
        own = steps.get(id_, [])
        versions = [*(step.before for step in own if step.before), row]
        if not own or own[0].before:
            if versions[0].get("import_id") in journaled:  # A GIS made it of another, with all of its cells.
                versions[0] = {**versions[0], "import_id": BY_HAND}
            elif versions[0].get("import_id") in unchanged and copy.disputes(as_we_store(versions[0])):
                raise InputError(
                    f'"{_called(row)}" (row {id_} of the {spoken_kind(layer)}) differs from {origin.file}. If it was '
                    "corrected by hand, correct the file too. If not, remove the earlier import first.",
                    Remove(layer, file=origin.path),
                )
        elif (
            len(own) == 1
            and row.get("import_id")
            and (own[0].after == digest(row) or own[0].after == digest(as_we_store(row)))
        ):
            continue
        versions = list(map(as_we_store, versions))
        for at, step in reversed(list(enumerate(own, bool(own and own[0].before)))):
            was = versions[at - 1] if step.before else {}
            if versions[at].get("import_id") in step.imports:
                versions.insert(at, copy.as_left(step.after, versions[at], was))
        each = Edited.of(versions, stated) if all(versions) else Edited(versions[-1], {}, is_sure=False)
        if each.by_hand:
            edits[id_] = each
    return Handiwork(edits, copy.among({id_: own for id_, own in steps.items() if id_ not in rows}))


def as_we_store(row: Row) -> Row:
    """Return a row with its shape in our own bytes. A GIS writes them anew, though nothing has moved."""
    (blob,) = geopackage.encode(geopackage.decode([row.get("geom")]))
    return {name: cell for name, cell in (row | {"geom": blob}).items() if cell is not None}


class _NewCopy(Struct, frozen=True, dict=True):
    """A file's features, beside the rows that are `held`. They tell what a row was before a GIS changed it.

    The journal has only a digest of that row, so the guess that has the same digest is right.
    """

    features: Features
    held: Sequence[Row]

    @cached_property
    def _rows(self) -> list[Row]:
        cells = zip(
            geopackage.encode(self.features.shapes), self.features.names, spelled(self.features.facts), strict=True
        )
        return [({"geom": blob} if blob else {}) | {"name": name, **facts} for blob, name, facts in cells]

    @cached_property
    def _at(self) -> dict[object, list[int]]:
        """The features in the place of each held shape."""
        found: dict[object, list[int]] = {}
        blobs = geopackage.encode(geopackage.decode([row.get("geom") for row in self.held]))
        for ours, theirs in _in_one_place(self.held, self._rows):
            found.setdefault(blobs[ours], []).append(theirs)
        return found

    @cached_property
    def _absent(self) -> list[int]:
        """The features in whose place the farm has none."""
        return sorted(set(range(len(self._rows))).difference(*self._at.values()))

    def as_left(self, wanted: str, row: Row, was: Row) -> Row:
        """Return `row` as an import left it, with the `wanted` digest; or nothing, if the file has changed too."""
        if digest(row) == wanted:
            return row
        far = shapely.distance(geopackage.decode([row.get("geom")]), self.features.shapes[self._absent])
        is_other = np.array([self.features.names[at] != row.get("name") for at in self._absent])
        nearest = np.lexsort((far, is_other))[:_NEAREST]
        for said in (
            self._rows[at] for at in (*self._at.get(row.get("geom"), ()), *map(self._absent.__getitem__, nearest))
        ):
            sources = (row, said | {name: row[name] for name in ("fid", "import_id")}, was or row)
            options = {name: dict.fromkeys(each.get(name) for each in sources) for each in sources for name in each}
            for cells in islice(product(*options.values()), _MOST_GUESSES):
                guess = {name: cell for name, cell in zip(options, cells, strict=True) if cell is not None}
                if digest(guess) == wanted:
                    return guess
        return {}

    def disputes(self, row: Row) -> bool:
        """Return whether the file has other facts, or another place, for a row that is older than the journal."""
        name, shape = row.get("name"), row.get("geom")
        near = self._at.get(shape, ()) if shape else [at for at in self._absent if self.features.names[at] == name]
        if not near:
            return bool(shape) and any(self._rows[at].get("geom") for at in self._absent)
        said = (self._rows[at] for at in near)
        return all((_differing(row, each) & row.keys() & each.keys()) - {"geom", "name"} for each in said)

    def among(self, erased: Mapping[int, Sequence[Step]]) -> list[int]:
        """Return the features that are as some `erased` rows were."""
        if not erased:
            return []
        left, gone = {at: self._rows[at] for at in self._absent}, [own[-1].before for own in erased.values()]
        for ours, theirs in _in_one_place(gone, self._rows):
            if _differing(gone[ours], self._rows[theirs]) <= {"geom"}:
                left.pop(theirs, None)
        for id_, (first, *_) in erased.items():
            for at, import_id in ((at, each) for at in left for each in first.imports):
                if digest(left[at] | {"fid": id_, "import_id": import_id}) == first.after:
                    del left[at]
                    break
        return sorted(set(self._absent) - left.keys())


def carry_over(
    db: sqlite3.Connection,
    layer: Layer,
    edits: Mapping[int, Edited],
    import_id: int,
    file: str,
    pairs: Mapping[int, int] | None = None,
) -> Receipt:
    """Put `edits` on the features of a new import. Each stands until the file itself changes that cell.

    `pairs` gives the new row of each, where that is known.
    """
    table, stored = geopackage.table_name(layer), geopackage.read(db, layer)
    left = set(stored.ids.tolist())
    edits = {
        id_: each for id_, each in edits.items() if id_ not in left or (each.imported and not each.row.get("import_id"))
    }
    new = change_journal.read_rows(db, table, stored.ids[stored.imports == import_id].tolist())
    pairs, kept, overruled, dropped = pairs or _paired(edits, new), list[str](), list[str](), list[str]()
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
            lost = each.by_hand & _differing(row, each.row) - {"geom"}
            if not each.is_sure and len(lost) > 1:
                raise InputError(
                    f'"{_called(each.row)}" (row {id_} of the {spoken_kind(layer)}) was changed both in a GIS and in '
                    f"{file}. Make the two agree, and import the file again.",
                )
            (overruled if lost else kept).append(_called(row))
            row["fid"] = id_ if each.is_sure or _differing(row, said) else pairs[id_]  # Then it starts afresh.
        elif id_ not in left:
            row = each.row | {"import_id": BY_HAND}
            dropped.append(_called(row))
        else:
            continue
        change_journal.insert_rows(db, table, [row])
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
