"""The changes that can be made to a farm's map and tables. Each runs inside its caller's transaction."""

import difflib
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import shapely

from spreadable.actions import Confirm, Import, Remove
from spreadable.errors import InputError, Problem
from spreadable.facts import soil, work
from spreadable.facts.fact import TextFact
from spreadable.farm.kinds import Kind, TableKind, entry
from spreadable.land.site import ACRE, Features, Layer, Raster
from spreadable.logic.columns import Mask, name_key
from spreadable.logic.terms import Rows
from spreadable.phrases import counted, some
from spreadable.store import completeness, geopackage, map_layers, provenance
from spreadable.store.geopackage import name_column
from spreadable.store.provenance import Origin

if TYPE_CHECKING:
    from spreadable.files.tables.parsed import ParsedTable

_OVERLAP = 0.05 * ACRE
"""Neighbours that share less than this were merely drawn by different hands."""


@dataclass(frozen=True)
class Receipt:
    """What a change to a farm did."""

    notes: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Cells that could not be read, features that could not be placed, and layers that could not be confirmed."""
    entries: list[int] = field(default_factory=list)
    """The numbers of the log's entries that it added or corrected."""
    tracked: bool = False
    """Whether it added a machine's track."""
    next_steps: list[Problem] = field(default_factory=list)
    """What the change leaves for the user to do."""


def store(
    db: sqlite3.Connection,
    origin: Origin,
    features: Features,
    raster: Raster | None = None,
    placeless: Sequence[str] = (),
) -> Receipt:
    """Add an import, in place of any earlier one of the same file."""
    layer, receipt = Layer(origin.kind), Receipt()
    receipt.notes.append(f"Imported {layer} from {origin}: {_amount(len(features), raster)}.")
    replace_earlier(db, layer, origin, receipt)
    placed = features.shapes[shapely.is_geometry(features.shapes)]
    if layer is Layer.FIELDS:
        receipt.warnings.extend(overlaps(features, map_layers.read_fields(db)))
        completeness.bind(db, placed)
    elif origin.near and not raster and not shapely.intersects(origin.near, placed).any():
        cure = "Check that it is the right file, in the right coordinate system."
        receipt.warnings.append(Problem("Nothing in it lies near the fields.", cure, origin.file))

    import_id = provenance.record(
        db, replace(origin, placeless=len(placeless), fingerprint=map_layers.fingerprint(features.shapes))
    )
    map_layers.insert(db, layer, import_id, features)
    map_layers.insert(db, layer, import_id, _by_name_only(placeless))
    if raster:
        map_layers.insert_raster(db, layer, import_id, raster)
    receipt.next_steps.extend(voided(db, layer))
    return receipt


def store_table(db: sqlite3.Connection, origin: Origin, sheets: Sequence["ParsedTable"]) -> Receipt:
    """Add an import of a plain table, in place of any earlier one of the same file."""
    kind, size = TableKind(origin.kind), sum(sheet.facts.size for sheet in sheets)
    receipt = Receipt([f"Imported {kind} from {origin}: {counted(size, 'row')}."])
    replace_earlier(db, kind, origin, receipt)
    import_id = provenance.record(db, origin)
    for sheet in sheets:
        geopackage.insert_facts(db, kind, import_id, sheet.facts)
    receipt.warnings.extend(unknown_names(db, kind, mentions(sheets)))
    return receipt


def replace_earlier(db: sqlite3.Connection, kind: Kind, new: Origin, receipt: Receipt) -> None:
    """Remove the earlier imports that `new` supersedes, and say so in `receipt`."""
    stored = geopackage.read(db, kind)
    for import_id, old in provenance.read(db, kind).items():
        removal = Remove(kind, file=old.path)
        if new.supersedes(old):
            brought = stored.ids[stored.imports == import_id]
            geopackage.delete(db, kind, brought)
            provenance.forget(db, import_id)
            amount = f" and its {counted(len(brought), entry(kind))}" if len(brought) else ""
            receipt.notes.append(f"This replaces the earlier import of {old}{amount}.")
        elif new.is_same_file(old) and set(new.layers) & set(old.layers):
            raise InputError(
                f"That layer came in with others of {old}. Name no layer, or remove that import first.", removal
            )
        elif new.file == old.file and not new.is_same_file(old):
            message = f"The farm also holds {old}, a different file of the same name. Both are kept."
            receipt.warnings.append(
                Problem(message, "Remove that one if it is out of date.", new.path, actions=(removal,))
            )


def _by_name_only(names: Sequence[str]) -> Features:
    return Features(np.full(len(names), None), names, Rows(len(names), {}))


def _amount(features: int, raster: Raster | None) -> str:
    return "a raster of {:,} by {:,} cells".format(*raster.values.shape) if raster else counted(features, "feature")


def overlaps(new: Features, old: Features) -> Iterator[Problem]:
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
                "Manure on one does not count toward the other's totals. If they are one field, remove one name.",
            )


def voided(db: sqlite3.Connection, kind: Kind) -> Iterator[Problem]:
    """Void the confirmation of a kind that has changed, and yield the step that renews it."""
    if completeness.void(db, kind):
        yield Problem(
            f"The {kind} have changed, so they are no longer confirmed.",
            "Confirm them again.",
            actions=(Confirm(kind),),
        )


def confirm(db: sqlite3.Connection, wanted: Sequence[Kind]) -> Receipt:
    """Record that the map holds every feature of the `wanted` kinds near the present fields."""
    receipt, present = Receipt(), map_layers.read_fields(db)
    for layer in wanted:
        if isinstance(layer, TableKind):
            receipt.notes.append(f"Confirming {layer} changes nothing: a table is taken as it stands.")
            continue
        if layer not in completeness.CONFIRMABLE:
            receipt.notes.append(
                f"Confirming {layer} changes nothing: ground that the layer does not cover stays unknown."
            )
            continue
        _require_reach(db, layer, present)
        table = map_layers.read(db, layer)
        if lost := completeness.lost(layer, table):
            message = f"The {layer} cannot be confirmed, since these have no place on the map: {some(lost)}."
            cure = "Locate each and import its file again, or remove it."
            receipt.problems.append(Problem(message, cure, actions=(Import(layer), Remove(layer, name=lost[0]))))
            continue
        completeness.confirm(db, layer, table, present.shapes)
        near = counted(len(present), "field") if len(present) else "the first fields that you import"
        held = f"the map holds every one ({table.has_place.sum():,})" if table.has_place.any() else "there are none"
        receipt.notes.append(f"Confirmed {layer}: {held} near {near}.")
    return receipt


def _require_reach(db: sqlite3.Connection, layer: Layer, present: Features) -> None:
    """Raise `InputError` if some import of `layer` was not read near every present field."""
    for origin in provenance.read(db, layer).values():
        if beyond := list(compress(present.names, ~completeness.reached([origin], present.shapes))):
            raise InputError(
                f"The {layer} cannot be confirmed: {origin} was read only near the fields of that time, "
                f"and not near {some(beyond)}. Bring it in again first.",
                origin.renewal,
            )


def remove(db: sqlite3.Connection, kind: Kind, file: str | None, names: Collection[str]) -> Receipt:
    """Delete all of a kind, or what one file brought, or what has one of `names`."""
    stored, imports = geopackage.read(db, kind), provenance.read(db, kind)
    going = np.ones(len(stored.ids), np.bool_)
    if file is not None:
        imports = of_file(imports, kind, file)
        going &= np.isin(stored.imports, list(imports))
    if names:
        going &= _with_names(stored, going, kind, names)
        imports = {}
    geopackage.delete(db, kind, stored.ids[going])
    for import_id in imports:
        provenance.forget(db, import_id)
    sources = f", and the import of {'; '.join(map(str, imports.values()))}" if imports else ""
    return Receipt(
        [f"Removed from {kind}: {counted(going.sum(), entry(kind))}{sources}."], next_steps=list(voided(db, kind))
    )


def of_file(imports: dict[int, Origin], kind: Kind, file: str) -> dict[int, Origin]:
    """Return the imports of the one file that `file` names, by its path or its name."""
    path = Path(file).as_posix()
    chosen = {id_: origin for id_, origin in imports.items() if origin.path == path}
    chosen = chosen or {id_: origin for id_, origin in imports.items() if origin.file == file}
    if len({origin.path for origin in chosen.values()}) != 1:
        held = ", ".join(dict.fromkeys(origin.path for origin in imports.values())) or "none"
        raise InputError(f'"{file}" does not name one of the files of {kind}. They are: {held}.')
    return chosen


def _with_names(stored: geopackage.RawRows, among: Mask, kind: Kind, names: Collection[str]) -> Mask:
    column = name_column(kind)
    keys = list(map(name_key, stored.texts(column)))
    held = set(compress(keys, among))
    if absent := [name for name in names if name_key(name) not in held]:
        lack = f"those {kind} is called" if isinstance(kind, Layer) else f"those rows of {kind} has the {column}"
        raise InputError(f"None of {lack} {some(absent)}, so nothing was removed. Check the name.")
    wanted = set(map(name_key, names))
    return np.array([key in wanted for key in keys], np.bool_)


_SINGLED_OUT = 10


Mention = tuple[Mapping[str, str], str | None, str | None, int | None]
"""The names in one row, by fact; and its file, sheet and line."""


def mentions(sheets: Iterable["ParsedTable"]) -> list[Mention]:
    return [
        (
            {fact.name: sheet.facts.given(fact).at(row) for fact in (soil.field, work.source)},
            sheet.file,
            sheet.sheet,
            line,
        )
        for sheet in sheets
        for row, line in enumerate(sheet.lines.tolist())
    ]


def unknown_names(db: sqlite3.Connection, kind: TableKind, rows: Sequence[Mention]) -> Iterator[Problem]:
    """Warn of fields and sources in `rows` that the farm lacks. A slip in one would lose a crop or a credit."""
    yield from _unmatched(db, rows, soil.field, Layer.FIELDS)
    if kind is not TableKind.SOURCES:
        yield from _unmatched(db, rows, work.source, TableKind.SOURCES)


def _unmatched(db: sqlite3.Connection, rows: Sequence[Mention], fact: TextFact, among: Kind) -> Iterator[Problem]:
    known = {name_key(name): name for name in geopackage.read(db, among).texts(name_column(among)) if name}
    first: dict[str, tuple[str, Mention]] = {}
    for row in rows:
        if (name := row[0].get(fact.name)) and name_key(name) not in known:
            first.setdefault(name_key(name), (name, row))
    unknown, add = list(first.values()), (Import(among),)
    singled_out = unknown[:_SINGLED_OUT] if known else []
    for name, (_, file, sheet, line) in singled_out:
        (nearest,) = difflib.get_close_matches(name_key(name), known, n=1, cutoff=0)
        message = f'The farm has no {fact.name} "{name}". The nearest is "{known[nearest]}".'
        yield Problem(message, f"Correct the name, or add the {fact.name}.", file, sheet, line, actions=add)
    if rest := [name for name, _ in unknown[len(singled_out) :]]:
        lack = f"Nor has the farm the {among}" if known else f"The farm has no {among} yet, so it lacks"
        yield Problem(f"{lack} {some(rest)}.", f"The rows are kept. Add the {among}.", rows[0][1], actions=add)
