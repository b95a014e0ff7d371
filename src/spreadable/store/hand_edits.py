"""Finds the edits made by hand to a layer, in any program, since it was imported.

The journal has every version of a row that Spreadable replaced, but only the digest of one that a GIS replaced.
"""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from msgspec import Struct

from spreadable.actions import Remove
from spreadable.errors import InputError
from spreadable.facts.features import location_error_ft
from spreadable.farm.kinds import spoken_kind
from spreadable.land.site import Features, Layer
from spreadable.store import change_journal, geopackage, provenance
from spreadable.store.change_journal import Row, Step, digest
from spreadable.store.fact_text import spell_rows
from spreadable.store.file_rows import FileRows, as_we_store, differing, name_of
from spreadable.store.geopackage import BY_HAND
from spreadable.store.provenance import Origin


class Edited(Struct, frozen=True):
    """A feature's row, and its cells as last imported. `imported` is empty for one that was drawn by hand."""

    row: Row
    imported: Row
    is_sure: bool = True
    """False if a GIS and the file have both changed a cell, so that the imported cells cannot be recovered."""

    @classmethod
    def of(cls, versions: Sequence[Row], stated: Collection[str]) -> "Edited":
        """Build one from a row's `versions`, oldest first. Only the columns in `stated` can count as imported."""
        if not all(versions):
            return cls(versions[-1], {}, is_sure=False)
        imported = dict(versions[0]) if versions[0].get("import_id") else {}
        for was, now in pairwise(versions):
            if now.get("import_id") not in (was.get("import_id"), BY_HAND, None):
                imported |= {name: now.get(name) for name in differing(was, now)}
        return cls(versions[-1], {name: cell for name, cell in imported.items() if name in stated})

    @property
    def by_hand(self) -> set[str]:
        return differing(self.row, self.imported) - (set() if self.row.get("geom") else {"geom"})

    @property
    def was_taken_over(self) -> bool:
        """Whether it was imported but no longer belongs to an import, like a well moved to its true place."""
        return bool(self.imported) and not self.row.get("import_id")

    @property
    def goes_by_name(self) -> bool:
        """Whether a new import may match it by name: it still belongs to an import, and was not moved by hand."""
        return bool(self.row.get("import_id")) and self.imported.get("geom") in (None, self.row.get("geom"))


class HandEdits(Struct, frozen=True):
    edits: Mapping[int, Edited] = {}
    """The rows that were drawn or changed."""
    erased: Sequence[int] = ()
    """The indices of the file's features that the user had erased."""


def read(db: sqlite3.Connection, origin: Origin, new: Features) -> HandEdits:
    """Return the hand edits in the layer into which `origin` is about to import the `new` features."""
    table = geopackage.table_name(layer := Layer(origin.kind))
    ids = geopackage.read(db, layer).ids.tolist()
    rows = change_journal.read_rows(db, table, ids) if ids else {}
    steps, file = change_journal.steps(db, table, rows), FileRows(new, rows)
    journaled = {id_ for own in steps.values() for step in own for id_ in step.imports}
    same_bytes = {id_ for id_, old in provenance.read(db, layer).items() if old.digest and old.digest == origin.digest}
    stated, edits = {"geom", "name", location_error_ft.name, *spell_rows(new.facts)}, dict[int, Edited]()
    for id_, row in rows.items():
        if _is_as_imported(row, own := steps.get(id_, [])):
            continue
        versions = _versions(row, own, file)
        if not own or own[0].before:  # The journal did not see it come.
            if (import_id := versions[0].get("import_id")) in journaled:  # A GIS made it of another row.
                versions[0] = versions[0] | {"import_id": BY_HAND}
            elif import_id in same_bytes and file.disputes(versions[0]):
                raise InputError(
                    f'"{name_of(row)}" (row {id_} of the {spoken_kind(layer)}) differs from {origin.file}. If it was '
                    "corrected by hand, correct the file too. If not, remove the earlier import first.",
                    Remove(layer, file=origin.path),
                )
        if (edited := Edited.of(versions, stated)).by_hand:
            edits[id_] = edited
    return HandEdits(edits, file.erased({id_: own for id_, own in steps.items() if id_ not in rows}))


def _is_as_imported(row: Row, steps: Sequence[Step]) -> bool:
    if len(steps) != 1 or steps[0].before or not row.get("import_id"):
        return False
    return steps[0].after == digest(row) or steps[0].after == digest(as_we_store(row))


def _versions(row: Row, steps: Sequence[Step], file: FileRows) -> list[Row]:
    """Return a row's versions, oldest first: before each change, after each import, and now. An unknown one is `{}`."""
    found = [as_we_store(each) for each in (*(step.before for step in steps), row)]
    versions = [found[0]] if found[0] else []
    for step, (before, after) in zip(steps, pairwise(found), strict=True):
        if after.get("import_id") in step.imports:
            versions.append(file.restored(after, step.after, before))
        versions.append(after)
    return versions
