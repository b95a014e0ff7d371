"""Changes the rows of a farm's tables by their keys. Each function runs inside its caller's transaction."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from spreadable.actions import GiveOption, Import, Remove, SetFact
from spreadable.errors import InputError, Problem
from spreadable.facts import crop, records, soil, work
from spreadable.facts.fact import TextFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import spoken_name
from spreadable.farm.field_history import Cells
from spreadable.farm.kinds import Kind, TableKind, entry, spoken_kind
from spreadable.farm.names import NOWHERE, Names
from spreadable.farm.row_keys import (
    KEYS,
    SIDE_BY_SIDE,
    Key,
    Listed,
    by_import,
    by_key,
    is_unreadable,
    key_facts,
    keys_of,
)
from spreadable.land.site import Layer
from spreadable.logic.columns import Ints, Mask, name_key
from spreadable.logic.terms import Rows, joined
from spreadable.phrases import counted, some
from spreadable.store import change_journal, completeness, field_records, geopackage, map_layers, provenance
from spreadable.store.fact_text import from_cells, parse_rows, spell, spelled
from spreadable.store.geopackage import BY_HAND, RawRows
from spreadable.store.name_warnings import Mention, mentions, unknown_names
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt, RowCounts
from spreadable.store.typed_facts import Changes

if TYPE_CHECKING:
    from spreadable.files.tables.parsed import ParsedTable

NAME = TextFact(name="name", label="the name", level=soil.field.level, question="")
"""A feature's name, which is no fact of the law."""


class _Table(Struct, frozen=True):
    """The stored rows of one kind, with their facts."""

    kind: Kind
    stored: RawRows
    rows: Rows
    listed: Listed

    @classmethod
    def read(cls, db: sqlite3.Connection, kind: Kind) -> "_Table":
        stored = geopackage.read(db, kind)
        cells = dict(stored.cells)
        if kind is Layer.FIELDS:
            cells["field"] = map_layers.field_labels(stored.texts("name"), stored.ids)
        rows = parse_rows(len(stored.ids), cells, EVERY_FACT)
        return cls(kind, stored, rows, {soil.field: map_layers.field_names(db)})

    def group_of(self, wanted: Rows) -> list[int]:
        """Return the rows that have the key of the one row of `wanted`."""
        keys, (key,) = keys_of(self.kind, self.listed, self.rows, wanted)
        return [row for row, each in enumerate(keys) if each == key]

    def numbered(self, number: int) -> int:
        """Return the index of the row whose id is `number`."""
        if not len(found := np.flatnonzero(self.stored.ids == number)):
            raise InputError(f"The {self.kind} have no row {number}. It may have been removed in the meantime.")
        return int(found[0])

    def named(self, name: str) -> list[int]:
        """Return the rows that have a name: a feature's own, or that of their field or source."""
        column = geopackage.name_column(self.kind)
        if self.kind is Layer.FIELDS or column in (soil.field.name, work.source.name):
            fact = work.source if column == work.source.name else soil.field
            names = self.listed.get(fact, Names()).adding(self.rows.given(fact))
            place = names.place(name)
            return [] if place == NOWHERE else np.flatnonzero(names.places(self.rows.given(fact)) == place).tolist()
        return [row for row, each in enumerate(self.stored.texts(column)) if name_key(each) == name_key(name)]

    def which(self, rows: Sequence[int], called: str, *, may_take_all: bool = False) -> InputError:
        """Return the error for a choice that fits several `rows`. It shows how they differ."""
        cells = spelled(self.rows.take(np.array(rows)))
        shared = set(cells[0].items()).intersection(*(each.items() for each in cells))
        told = (
            ", ".join(f"{name} {cell}" for name, cell in own.items() if (name, cell) not in shared) for own in cells
        )
        numbers = self.stored.ids[list(rows)].tolist()
        listing = [f"row {number}" + f" ({words})" * bool(words) for number, words in zip(numbers, told, strict=True)]
        return InputError(
            f"The {self.kind} have {counted(len(rows), entry(self.kind))} for {called}: {'; '.join(listing[:10])}. "
            f"Say which{', or that all of them are to go' * may_take_all}.",
            GiveOption("row", str(numbers[0])),
        )


def import_table(db: sqlite3.Connection, origin: Origin, sheets: Sequence["ParsedTable"], *, replace: bool) -> Receipt:
    """Store a file's rows, replacing the stored rows with the same keys; or, with `replace`, every row."""
    kind, new = TableKind(origin.kind), joined([sheet.facts for sheet in sheets])
    table, imports = _Table.read(db, kind), provenance.read(db, kind)
    same_file = next((id_ for id_, old in imports.items() if old.path == origin.path), None)
    import_id = provenance.record(db, origin, in_place_of=same_file)
    stored_groups, new_groups = map(by_key, keys_of(kind, table.listed, table.rows, new))
    old_cells, new_cells, ids, brought_by = spelled(table.rows), spelled(new), table.stored.ids, table.stored.imports
    geopackage.provide(db, kind, {name: None for cells in new_cells for name in cells})

    pairs, added, going, warnings = list[tuple[int, int]](), list[int](), list[int](), list[Problem]()
    for key, group in new_groups.items():
        old, cells = stored_groups.get(key, []), [new_cells[row] for row in group]
        if not replace and (kind in SIDE_BY_SIDE or is_unreadable(key)):
            old = [row for row in old if brought_by[row] == import_id or old_cells[row] in cells]
        pairs += zip(old, group, strict=False)
        if [old_cells[row] for row in old] == cells and len(by_import(kind, old, brought_by)) == 1:
            continue
        if kind is TableKind.FERTILIZER and not replace:
            lost = [row for row in old if old_cells[row] not in cells]
            warnings += _lost_nitrogen(table.rows, lost, new, group, origin.file)
        added += group[len(old) :]
        going += old[len(group) :]
        for row, own in zip(old, cells, strict=False):
            geopackage.update(
                db, kind, [ids.item(row)], {**dict.fromkeys(old_cells[row]), **own, "import_id": import_id}
            )
    if not replace:
        warnings += _lost_facts([old_cells[row] for row, _ in pairs], new_cells, origin.file)
        changed = {ids.item(before): before for before, after in pairs if old_cells[before] != new_cells[after]}
        warnings += _lost_edits(db, table, changed, origin.file)
    if replace:
        going += [row for key, group in stored_groups.items() if key not in new_groups for row in group]
    else:
        going += _unreadable_and_gone(stored_groups, new_groups, brought_by == import_id)
    geopackage.delete(db, kind, ids[going])
    geopackage.insert_facts(db, kind, import_id, new.take(np.array(sorted(added), np.int64)))
    _forget_empty_imports(db, kind)

    same = sum(old_cells[before] == new_cells[after] for before, after in pairs)
    counts = RowCounts(len(added), len(pairs) - same, same, len(going), len(ids) - len(going) - len(pairs))
    tally = f"; {counts}" * bool(len(ids))
    note = f"Imported {spoken_kind(kind)} from {origin}: {counted(new.size, 'row')}{tally}."
    return Receipt([note], [*warnings, *unknown_names(db, kind, mentions(sheets))], counts=counts)


def _lost_nitrogen(stored: Rows, old: list[int], new: Rows, group: list[int], file: str) -> Iterator[Problem]:
    """Warn if a `group` of `new` dressings replaces `old` rows that held N. They may have been another dressing."""
    before, after = (np.nansum(rows.given(records.n_lb_ac).high[own]) for rows, own in ((stored, old), (new, group)))
    if before:
        called = ", ".join(key_facts(TableKind.FERTILIZER, new, group[0]).values())
        held = f"{before:g} lb/ac of N" if np.isfinite(before) else "an unknown amount of N"
        yield Problem(
            f"This replaced fertilizer of {called}, which held {held}. Only {after:g} lb/ac now counts.",
            "If both were spread, put all of that day's fertilizer for the field in one file, and import that.",
            file,
        )


def _lost_facts(old: Sequence[Cells], new: Sequence[Cells], file: str) -> Iterator[Problem]:
    """Warn of the facts in some `old` rows that none of the `new` ones, which replace them, has."""
    if lost := set[str]().union(*old).difference(*new).intersection(EVERY_FACT):
        labels = some([EVERY_FACT[name].label for name in sorted(lost)])
        yield Problem(f"It replaced rows that also gave {labels}.", "Set again whatever still holds.", file)


def _lost_edits(db: sqlite3.Connection, table: _Table, changed: Mapping[int, int], file: str) -> Iterator[Problem]:
    """Warn of the replaced rows that had been edited by hand. `changed` maps row ids to indices in `table`."""
    cells = table.stored.cells.items()
    rows = {id_: {name: own[at] for name, own in cells if own[at] is not None} for id_, at in changed.items()}
    steps = change_journal.steps(db, geopackage.table_name(table.kind), rows) if rows else {}
    lasts = {id_: steps[id_][-1] for id_ in rows if id_ in steps}
    edited = (id_ for id_, last in lasts.items() if not last.imports or last.after != change_journal.digest(rows[id_]))
    if keys := [" ".join(key_facts(TableKind(table.kind), table.rows, changed[id_]).values()) for id_ in edited]:
        yield Problem(f"It replaced what you had given by hand for {some(keys)}.", "Give it again if it holds.", file)


def _unreadable_and_gone(stored: Mapping[Key, list[int]], new: Collection[Key], of_this_file: Mask) -> list[int]:
    """Return the rows with an unreadable key that a corrected copy of their file no longer has."""
    own = {key: rows for key, group in stored.items() if (rows := [row for row in group if of_this_file[row]])}
    readable = [key for key in own if not is_unreadable(key)]
    if readable and not any(key in new for key in readable):  # The file's name was used again, for other rows.
        return []
    return [row for key, rows in own.items() if is_unreadable(key) and key not in new for row in rows]


def _forget_empty_imports(db: sqlite3.Connection, kind: TableKind) -> None:
    held = {each for (each,) in db.execute(f"SELECT DISTINCT import_id FROM {geopackage.table_name(kind)}")}
    for import_id in provenance.read(db, kind).keys() - held:
        provenance.forget(db, import_id)


def set_row(db: sqlite3.Connection, kind: Kind, values: Changes, number: int | None, *, add: bool) -> Receipt:
    """Set `values` in the row `number`, or else the row with their key. Add a row if there is none, or with `add`."""
    table = _Table.read(db, kind)
    cells = {fact.name: None if value is None else spell(fact, value) for fact, value in values.items()}
    if isinstance(kind, Layer):
        return _set_feature(db, table, cells, number)
    place = None if number is None else table.numbered(number)
    before = {} if place is None else spelled(table.rows.take(np.array([place])))[0]
    after = {name: cell for name, cell in {**before, **cells}.items() if cell}
    wanted = from_cells([after], EVERY_FACT)
    group = _group_to_set(table, wanted, is_numbered=place is not None)
    called = ", ".join(key_facts(kind, wanted, 0).values())

    copies = by_import(kind, group, table.stored.imports)
    kept = next((each for each in copies if place in each), copies[-1])
    if place is None and kept and not add:
        alike = [row for row in kept if table.rows.given(records.crop).at(row) == after.get(records.crop.name)]
        if len(kept) > 1 and len(alike) != 1:
            raise table.which(kept, called)
        place = alike[0] if len(kept) > 1 else kept[0]
    geopackage.provide(db, kind, cells)
    if place is None:
        geopackage.insert(db, kind, BY_HAND, {name: [cell] for name, cell in after.items()})
    else:
        moved = {} if place in group else {"import_id": BY_HAND}
        geopackage.update(db, kind, [table.stored.ids.item(place)], {**cells, **moved})
    notes = [f"{'Added to' if place is None else 'Changed in'} {spoken_kind(kind)}: {called}."]
    if dropped := sorted(set(group) - set(kept)):
        geopackage.delete(db, kind, table.stored.ids[dropped])
        notes.append(f"That settles it: {counted(len(dropped), 'row')} of other imports no longer count.")
    counts = RowCounts(added=place is None, changed=place is not None, removed=len(dropped))
    return Receipt(notes, list(unknown_names(db, kind, [Mention(after)])), counts=counts)


def _group_to_set(table: _Table, wanted: Rows, *, is_numbered: bool) -> list[int]:
    """Return the rows with the key in `wanted`. With no date, a source that has only one row matches by name."""
    first, *others = KEYS[table.kind]
    needed = [first, *(fact for fact in others if fact is not work.date)]
    group = table.group_of(wanted)
    if table.kind is TableKind.HERD:
        needed = [first] if group and not is_numbered else [first, records.animal, records.head, work.source]
    if lacking := [fact.name for fact in needed if not wanted.stated(fact)[0]]:
        whose = "" if first.name in lacking else f' for "{wanted.given(first).at(0)}"'
        raise InputError(
            f"A row of {table.kind}{whose} needs its {' and '.join(map(spoken_name, lacking))}.", *map(SetFact, lacking)
        )
    is_dated = all(wanted.stated(fact)[0] for fact in others) or wanted.stated(crop.crop_year)[0]
    if group or is_numbered or is_dated or table.kind is TableKind.HERD:
        return group
    name = str(wanted.given(first).at(0))
    if len(named := table.named(name)) > 1 or (named and table.kind is not TableKind.SOURCES):
        raise InputError(f'The {table.kind} of "{name}" are known by their dates. Give one.', SetFact(work.date.name))
    return named


def _set_feature(db: sqlite3.Connection, table: _Table, cells: dict[str, str | None], number: int | None) -> Receipt:
    """Change a feature's facts where it stands. A field has a row for each import, and all of them are changed."""
    layer = Layer(table.kind)
    name = cells.pop(soil.field.name, None) if layer is Layer.FIELDS else cells.get(NAME.name)
    if number is not None:
        rows = [table.numbered(number)]
        own = table.stored.texts(NAME.name)[rows[0]]
        if layer is Layer.FIELDS and own:
            rows = table.named(own)
            if name and table.named(name) != rows:
                raise InputError(
                    f'That row is the field "{own}". Rename the field instead, so that its records follow.'
                )
        name = name or own
    elif not name:
        needed = soil.field.name if layer is Layer.FIELDS else NAME.name
        raise InputError(f"Say which of the {layer} to change.", SetFact(needed))
    else:
        rows = table.named(name)
        if layer is not Layer.FIELDS and not rows:
            raise InputError(f'None of the {layer} is called "{name}". A new one needs its place.', Import(layer))
        if layer is not Layer.FIELDS and len(rows) > 1:
            raise table.which(rows, f'"{name}"')
        if not rows and field_records.read(db).succeeded.place(name) != NOWHERE:
            raise InputError(f'"{name}" is a former field, whose ground now has other names. Name one of those.')
        if not rows and field_records.read(db).listed_in(name):
            raise InputError(f'"{name}" is a list of fields. Set each by itself.')
    map_layers.provide(db, layer, cells)
    if rows:
        geopackage.update(db, layer, table.stored.ids[rows].tolist(), cells)
    else:
        geopackage.insert(db, layer, BY_HAND, {NAME.name: [name], **{fact: [cell] for fact, cell in cells.items()}})
    note = f"{'Changed in' if rows else 'Added to'} {spoken_kind(layer)}: {name or f'row {number}'}."
    return Receipt([note], counts=RowCounts(added=not rows, changed=bool(rows)))


class Selection(Struct, frozen=True):
    """Which rows to remove: those that meet all that is given."""

    file: str | None = None
    names: Collection[str] = ()
    key: Changes = {}
    number: int | None = None
    all: bool = False
    """Whether a name or a key may match several rows, and an empty selection every row."""

    def vet(self, kind: Kind) -> None:
        """Raise `InputError` unless it says what is to go. A blank, as from an empty variable, must not mean all."""
        key, example = self.key, Remove(kind, name="NAME")
        if not (self.all or self.names or key) and self.file is None and self.number is None:
            message = f"Say which {entry(kind)} of {kind} to remove, or that all are to go. Nothing was removed."
            raise InputError(message, example, Remove(kind, all=True))
        if None in key.values() or not all(map(str.strip, self.names)):
            raise InputError(f"A blank does not say which {entry(kind)} to remove. Nothing was removed.", example)
        if kind is Layer.FIELDS and any(fact is not soil.field for fact in key):
            raise InputError("A field is removed by its name. Nothing was removed.", example)


def remove(db: sqlite3.Connection, kind: Kind, chosen: Selection) -> Receipt:
    """Delete the chosen rows of a table, or features of a layer."""
    chosen.vet(kind)
    table, imports = _Table.read(db, kind), provenance.read(db, kind)
    going = np.ones(table.rows.size, np.bool_)
    if chosen.file is not None:
        imports = provenance.of_file(imports, kind, chosen.file)
        going &= np.isin(table.stored.imports, list(imports))
    if chosen.number is not None:
        row = table.numbered(chosen.number)
        name = table.stored.texts(NAME.name)[row] if kind is Layer.FIELDS else ""
        going &= np.isin(table.stored.ids, table.stored.ids[table.named(name) if name else [row]])
    picks = list(_picks(table, chosen, np.flatnonzero(going)))
    if picks:
        going &= np.isin(np.arange(len(going)), np.concatenate(picks))
    if picks or chosen.number is not None:
        imports = {}
    geopackage.delete(db, kind, table.stored.ids[going])
    for import_id in imports:
        provenance.forget(db, import_id)
    sources = f", and the import of {'; '.join(map(str, imports.values()))}" if imports else ""
    note = f"Removed from {spoken_kind(kind)}: {counted(going.sum(), entry(kind))}{sources}."
    return Receipt([note], next_steps=completeness.voided(db, kind), counts=RowCounts(removed=int(going.sum())))


def _picks(table: _Table, chosen: Selection, among: Ints) -> Iterator[Ints]:
    """Yield, for each chosen name, the rows `among` that match it and the key. With no names, the key's rows."""
    key = {fact: value for fact, value in chosen.key.items() if value is not None}
    column = geopackage.name_column(table.kind)
    naming = [fact for fact in key if isinstance(fact, TextFact) and fact.name in (column, soil.field.name)]
    names = [*chosen.names, *(str(key.pop(fact)) for fact in naming)]
    for fact, value in key.items():
        cells = [spell(fact, value), *table.stored.texts(fact.name)]
        wanted, *held = (cell[:10] if fact is work.date else name_key(cell) for cell in cells)
        among = np.intersect1d(among, list(compress(range(len(held)), map(wanted.__eq__, held))))
    for name in names or [""] * bool(key):
        rows = np.intersect1d(among, table.named(name) if name else among).astype(np.int64)
        called = ", ".join([f'"{name}"'] * bool(name) + [spell(fact, value) for fact, value in key.items()])
        if not len(rows):
            lack = "is called" if isinstance(table.kind, Layer) else f"has the {column}" if name else "is for"
            raise InputError(f"None of those {table.kind} {lack} {called}, so nothing was removed. Check the name.")
        if len(rows) > 1 and not chosen.all and table.kind is not Layer.FIELDS:
            raise table.which(rows.tolist(), called, may_take_all=True)
        yield rows
