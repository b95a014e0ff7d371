"""The changes that can be made to a farm's map and tables. Each runs inside its caller's transaction."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely

from spreadable.actions import Confirm, Import, Remove
from spreadable.errors import InputError, Problem
from spreadable.facts import soil, work
from spreadable.facts.fact import TextFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.backdrop import Photo
from spreadable.farm.kinds import Kind, TableKind, entry, spoken_kind
from spreadable.farm.names import NOWHERE, Names
from spreadable.farm.source_namesakes import namesakes
from spreadable.land.site import ACRE, BACKDROP, Features, Layer, Raster
from spreadable.logic.columns import Texts, name_key
from spreadable.logic.terms import Rows
from spreadable.phrases import counted, some
from spreadable.store import completeness, field_records, geopackage, map_layers, provenance
from spreadable.store.fact_text import parse_rows, spelled
from spreadable.store.map_layers import LayerRows
from spreadable.store.provenance import Origin

if TYPE_CHECKING:
    from spreadable.files.tables.parsed import ParsedTable

_MOST_PHOTO_PIECES = 1_024
"""Of all imports together: some 40 MB."""
_OVERLAP = 0.05 * ACRE
"""Neighbours that share less than this were merely drawn by different hands."""


class RowCounts(NamedTuple):
    """What became of the rows of one kind."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    left: int = 0
    """Stored rows that the change did not speak of."""

    def __str__(self) -> str:
        removed = f", {self.removed:,} removed" * bool(self.removed)
        return (
            f"{self.added:,} added, {self.changed:,} changed, {self.unchanged:,} the same{removed}, "
            f"and {counted(self.left, 'other')} left alone"
        )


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
    counts: RowCounts = field(default_factory=RowCounts)

    @property
    def rehearsed(self) -> "Receipt":
        """The receipt of an import that was only tried. It offers no step, since there is nothing to take one on."""
        first, *others = self.notes
        notes = [first.replace("Imported", "Would import", 1), *others, "That was a dry run: nothing was stored."]
        steps = [Problem(each.message) for each in self.next_steps]
        return replace(self, notes=notes, next_steps=steps, entries=[], tracked=False)


def store(
    db: sqlite3.Connection,
    origin: Origin,
    features: Features,
    raster: Raster | None = None,
    placeless: Sequence[str] = (),
    *,
    only: bool = False,
) -> Receipt:
    """Add an import, in place of any earlier one of the same file; or, if it is to be the `only` one, of all."""
    layer, receipt = Layer(origin.kind), Receipt()
    before = map_layers.read(db, layer)
    confirmed = completeness.confirmation(db, layer, before)
    if only:
        remove_all(db, layer)
    elif layer is Layer.FIELDS and not origin.is_proposal:
        _replace_fields(db, origin, [*features.names, *placeless], receipt)
    else:
        replace_earlier(db, layer, origin, receipt)
    if layer in completeness.CONFIRMABLE and layer not in completeness.SURVEYED:
        _replace_same_features(db, layer, features)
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
    after = map_layers.read(db, layer)
    if confirmed and _nothing_moved(before, after):
        completeness.confirm(db, layer, after, confirmed.fields)
    receipt.next_steps.extend(voided(db, layer))
    counts = _counts(layer, before, after, import_id)
    tally = f"; {counts}" * bool(len(before.ids) and not raster)
    receipt.notes.insert(0, f"Imported {spoken_kind(layer)} from {origin}: {_amount(len(features), raster)}{tally}.")
    return replace(receipt, counts=counts)


def store_photo(db: sqlite3.Connection, origin: Origin, photo: Photo, *, only: bool = False) -> Receipt:
    """Add a photo, in place of any earlier one of the same file; or, if it is to be the `only` one, of all."""
    receipt = Receipt()
    if only:
        remove_all(db, Layer.PHOTO)
    replace_earlier(db, Layer.PHOTO, origin, receipt)
    if len(map_layers.read_photo(db).pieces) + len(photo.pieces) > _MOST_PHOTO_PIECES:
        raise InputError("The farm has no room for another photo. Remove one first.", Remove(Layer.PHOTO))
    map_layers.insert_photo(db, provenance.record(db, origin), photo)
    amount = f"{counted(len(photo.pieces), 'piece')}, {photo.pieces[0].cell:g} m to a pixel"
    receipt.notes.insert(0, f"Imported photo from {origin}: {amount}.")
    return receipt


def remove_all(db: sqlite3.Connection, kind: Kind) -> None:
    geopackage.delete(db, kind, geopackage.read(db, kind).ids)
    for import_id in provenance.read(db, kind):
        provenance.forget(db, import_id)


def _replace_fields(db: sqlite3.Connection, new: Origin, names: Sequence[str], receipt: Receipt) -> None:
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
                message, removal = (
                    f"It no longer has {some(kept)}. The farm keeps them.",
                    Remove("fields", name=kept[0]),
                )
                receipt.warnings.append(Problem(message, "Remove any that is wrong.", new.file, actions=(removal,)))
            else:
                provenance.forget(db, import_id)


def _replace_same_features(db: sqlite3.Connection, layer: Layer, new: Features) -> None:
    """Remove each stored feature that a new one restates: in the same place, with its name or else its facts."""
    held = map_layers.read(db, layer)
    ours, theirs = spelled(new.facts), spelled(held.rows.facts)
    restated = [
        old
        for row, old in zip(*map_layers.same_shapes(new.shapes, held.rows.shapes), strict=True)
        if name_key(new.names[row]) == name_key(held.rows.names[old]) or ours[row] == theirs[old]
    ]
    geopackage.delete(db, layer, held.ids[restated])


def _nothing_moved(before: LayerRows, after: LayerRows) -> bool:
    old, new = map_layers.same_shapes(before.rows.shapes, after.rows.shapes)
    has_all = (len(set(old)), len(set(new))) == (before.has_place.sum(), after.has_place.sum())
    return has_all and sorted(before.placeless) == sorted(after.placeless)


def _counts(layer: Layer, before: LayerRows, after: LayerRows, import_id: int) -> RowCounts:
    """Compare an import's features with those that the layer held: fields by name, and any others by place."""
    new, old = after.rows.take(np.flatnonzero(after.imports == import_id)), before.rows
    unmoved = dict(zip(*(each.tolist() for each in map_layers.same_shapes(new.shapes, old.shapes)), strict=True))
    ours, theirs = spelled(new.facts), spelled(old.facts)
    if layer is Layer.FIELDS:
        names = Names(old.names).adding(Texts.of(new.names))
        held, given, kept = (set(map(names.place, each.names)) for each in (old, new, after.rows))
        latest = {
            (names.place(name), *cell) for name, own in zip(old.names, theirs, strict=True) for cell in own.items()
        }
        differing = {
            names.place(name)
            for row, name in enumerate(new.names)
            if (new.shapes[row] is not None and row not in unmoved)
            or any((names.place(name), *cell) not in latest for cell in ours[row].items())
        }
        both = given & held
        return RowCounts(*map(len, (given - held, both & differing, both - differing, held - kept, kept - given)))
    same = sum((new.names[row], ours[row]) == (old.names[at], theirs[at]) for row, at in unmoved.items())
    others = np.setdiff1d(before.ids, before.ids[list(unmoved.values())])
    left = int(np.isin(others, after.ids).sum())
    return RowCounts(len(new) - len(unmoved), len(unmoved) - same, same, len(others) - left, left)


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
                "Manure on the shared ground may count on both. Redraw one; or if they are one field, remove one name.",
            )


def voided(db: sqlite3.Connection, kind: Kind) -> Iterator[Problem]:
    """Void the confirmation of a kind whose shapes have changed, and yield the step that renews it."""
    if isinstance(kind, TableKind) or completeness.confirmation(db, kind, map_layers.read(db, kind)):
        return
    if completeness.void(db, kind):
        yield Problem(
            f"The {spoken_kind(kind)} have changed, so they are no longer confirmed.",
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
        if layer in BACKDROP:
            receipt.notes.append(f"Confirming {layer} changes nothing: no verdict rests on that layer.")
            continue
        if layer not in completeness.CONFIRMABLE:
            receipt.notes.append(
                f"Confirming {layer} changes nothing: ground that the layer does not cover stays unknown."
            )
            continue
        _require_reach(db, layer, present)
        table = map_layers.read(db, layer)
        if lost := completeness.lost(layer, table):
            message = (
                f"The {spoken_kind(layer)} cannot be confirmed, since these have no place on the map: {some(lost)}."
            )
            cure = "Locate each and import its file again, or remove it."
            receipt.problems.append(Problem(message, cure, actions=(Import(layer), Remove(layer, name=lost[0]))))
            continue
        completeness.confirm(db, layer, table, present.shapes)
        near = counted(len(present), "field") if len(present) else "the first fields that you import"
        held = f"the map holds every one ({table.has_place.sum():,})" if table.has_place.any() else "there are none"
        receipt.notes.append(f"Confirmed {spoken_kind(layer)}: {held} near {near}.")
    return receipt


def _require_reach(db: sqlite3.Connection, layer: Layer, present: Features) -> None:
    """Raise `InputError` if some import of `layer` was not read near every present field."""
    for origin in provenance.read(db, layer).values():
        if beyond := list(compress(present.names, ~completeness.reached([origin], present.shapes))):
            raise InputError(
                f"The {spoken_kind(layer)} cannot be confirmed: {origin} was read only near the fields of that time, "
                f"and not near {some(beyond)}. Bring it in again first.",
                origin.renewal,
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
    else:
        yield from _like_sources(db, rows)


def _like_sources(db: sqlite3.Connection, rows: Sequence[Mention]) -> Iterator[Problem]:
    """Ask, once for each pair, whether a source in `rows` is another of a like name."""
    stored = geopackage.read(db, TableKind.SOURCES)
    table = parse_rows(len(stored.ids), stored.cells, EVERY_FACT)
    names = Names().adding(table[work.source])
    alike, asked = namesakes(table, names), set[frozenset[str]]()
    for cells, file, sheet, line in rows:
        name = names.spelling(cells.get(work.source.name, ""))
        for other in alike.get(name, ()):
            if (pair := frozenset((name, other))) not in asked:
                asked.add(pair)
                yield Problem(
                    f'Is "{name}" the source "{other}"? Until you say, the samples of each may count for the other.',
                    "If they are one, import these rows under the usual name, and remove the other. "
                    "If they are two, give each its capacity or its stock.",
                    file,
                    sheet,
                    line,
                )


def _unmatched(db: sqlite3.Connection, rows: Sequence[Mention], fact: TextFact, among: Kind) -> Iterator[Problem]:
    known = map_layers.field_names(db) if among is Layer.FIELDS else Names(geopackage.read(db, among).texts(fact.name))
    first: dict[str, tuple[str, Mention]] = {}
    place = cache(known.place)
    for row in rows:
        if (name := row[0].get(fact.name)) and place(name) == NOWHERE:
            first.setdefault(name_key(name), (name, row))
    unknown, add = list(first.values()), (Import(among),)
    singled_out = unknown[:_SINGLED_OUT] if known else []
    former = Names(str(name) for (name,) in field_records.rows_of(db, field_records.FIELDS, "name") if singled_out)
    for name, (_, file, sheet, line) in singled_out:
        if among is Layer.FIELDS and former.place(name) != NOWHERE:
            yield Problem(f'"{name}" is a former field, so it counts on the ground that it had.', "", file, sheet, line)
            continue
        message = f'The farm has no {fact.name} "{name}". The nearest is "{known.nearest(name)}".'
        yield Problem(message, f"Correct the name, or add the {fact.name}.", file, sheet, line, actions=add)
    if rest := [name for name, _ in unknown[len(singled_out) :]]:
        lack = f"Nor has the farm the {among}" if known else f"The farm has no {among} yet, so it lacks"
        yield Problem(f"{lack} {some(rest)}.", f"The rows are kept. Add the {among}.", rows[0][1], actions=add)
