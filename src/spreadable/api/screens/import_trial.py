"""An import that is only tried: what the file is taken to mean, and what it would add, change and leave."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from spreadable.api.farm_file import FarmFile
from spreadable.api.screens.table_edits import row_name
from spreadable.api.screens.table_views import EDITABLE, TableRow, heading_of, table_rows, unit_of_column
from spreadable.errors import InputError, Problem
from spreadable.farm.field_history import same_ground
from spreadable.farm.kinds import Kind, kind_named
from spreadable.land.site import Features, Layer
from spreadable.store import database
from spreadable.store.import_preview import Preview

if TYPE_CHECKING:
    from spreadable.store.receipts import RowCounts

DEPTH_UNITS = {"ft": "Feet", "in": "Inches", "cm": "Centimetres", "m": "Metres"}
_DEPTHS = {"bedrock_ft": "Depth to bedrock", "water_table_in": "Depth to the water table"}
_OF_THE_READING = ("Columns that were not used",)
"""Prefixes of the receipt's notes to drop, since the preview's columns already show the same."""


class ChangedRow(NamedTuple):
    row: str
    how: str
    """The change in words, such as "Removed"."""


class ImportTrial(Struct, frozen=True):
    preview: Preview
    """Its `troubles` and its `refusal` are those of the whole import."""
    counts: "RowCounts | None" = None
    """None if it would be refused."""
    changes: Sequence[ChangedRow] = ()
    """The stored rows that would be changed or removed."""
    notes: Sequence[str] = ()
    next_steps: Sequence[Problem] = ()
    """What would be left to do once it is stored."""
    old_names: Mapping[str, str] = {}
    """For each boundary that is one of the farm's fields under a new name, the name that it has now."""


def try_import(farm: FarmFile, kind: str, file: Path, options: Mapping[str, Any]) -> ImportTrial:
    """Import `file` into a copy of the farm in memory. `options` are the keywords of `Farm.import_`."""
    ours = kind_named(kind)
    preview = farm.preview(kind, file, **{name: value for name, value in options.items() if name != "replace"})
    if preview.refusal:
        return ImportTrial(preview)
    before = table_rows(farm, ours) if ours in EDITABLE else []
    fields = farm.snapshot.site.fields
    try:
        with database.rehearsing(farm.path):
            receipt = farm.import_(kind, file, **options)
            changes = _changes(ours, before, table_rows(farm, ours)) if before else []
            old_names = _old_names(fields, farm.snapshot.site.fields) if ours is Layer.FIELDS else {}
    except InputError as error:
        return ImportTrial(replace(preview, refusal=str(error), actions=error.actions))
    changes = [each for each in changes if each.row not in old_names.values()]
    troubles = {str(each): each for each in (*preview.troubles, *receipt.problems, *receipt.warnings)}
    notes = [each for each in receipt.notes[1:] if not each.startswith(_OF_THE_READING)]
    preview = replace(preview, troubles=list(troubles.values()))
    return ImportTrial(preview, receipt.counts, changes, notes, receipt.rehearsed.next_steps, old_names)


def meanings_in_words(names: Sequence[str]) -> dict[str, str]:
    """Return each meaning that a column may be given, with its words. A depth has one for each unit."""
    found: dict[str, str] = {}
    for name in names:
        if name in _DEPTHS:
            found |= {f"{name} ({unit})": f"{_DEPTHS[name]}, in {words.lower()}" for unit, words in DEPTH_UNITS.items()}
        else:
            found[name] = heading_of(name) + (f" ({unit})" if (unit := unit_of_column(name)) else "")
    return found


def _old_names(before: Features, after: Features) -> dict[str, str]:
    pairs = ((after.names[new], before.names[old]) for new, old in same_ground(after.shapes, before.shapes))
    return {new: old for new, old in pairs if new not in before.names and old not in after.names}


def _changes(kind: Kind, before: Sequence[TableRow], after: Sequence[TableRow]) -> list[ChangedRow]:
    """Return the rows that changed or went. Fields are matched by name, since an import gives them new rows."""

    def key(row: TableRow) -> object:
        return row_name(kind, row.cells) if kind is Layer.FIELDS else row.number

    now = {key(each): each.cells for each in after}
    return [
        ChangedRow(row_name(kind, each.cells), _differences(kind, each.cells, new) if new else "Removed")
        for each in before
        if (new := now.get(key(each))) != each.cells
    ]


def _differences(kind: Kind, old: Mapping[str, str], new: Mapping[str, str]) -> str:
    return "; ".join(
        f"{heading_of(name, kind)}: {old.get(name, 'blank')} becomes {new.get(name, 'blank')}"
        for name in {**old, **new}
        if old.get(name) != new.get(name)
    )
