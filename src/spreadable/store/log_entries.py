"""The log as it is stored. No row is ever changed: a correction or a withdrawal is a new version of its entry."""

import sqlite3
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from spreadable.errors import InputError
from spreadable.facts.glossary import FACTS
from spreadable.farm.kinds import TableKind
from spreadable.logic.columns import Ints, name_key
from spreadable.logic.terms import Rows
from spreadable.store import provenance, table_rows
from spreadable.store.fact_text import spell_rows
from spreadable.store.provenance import Origin
from spreadable.store.table_rows import BY_HAND, Stored

Spelled = Mapping[str, str]
"""The facts that one application states, as they are stored."""


@dataclass(frozen=True)
class Version:
    facts: Spelled
    entry: int | None = None
    """The entry's number, which is that of its first row. None for one that is yet to be stored."""
    reason: str = ""
    withdrawn: bool = False
    import_id: int = BY_HAND
    recorded: str = field(default_factory=provenance.now)

    @property
    def name(self) -> str:
        return self.facts.get("id") or f"entry {self.entry}"


class History:
    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self.rowids: list[int] = stored.ids.tolist()
        """One for each version."""
        firsts = zip(stored.column("entry"), self.rowids, strict=True)
        self._entries = [entry if isinstance(entry, int) else own for entry, own in firsts]

    @classmethod
    def read(cls, db: sqlite3.Connection) -> "History":
        return cls(table_rows.read(db, TableKind.LOG))

    @cached_property
    def _standing(self) -> Ints:
        """The latest row of each entry that is not withdrawn, in the order first entered."""
        latest, withdrawn = (
            dict(zip(self._entries, range(len(self._entries)), strict=True)),
            self._stored.column("withdrawn"),
        )
        return np.array([row for row in latest.values() if not withdrawn[row]], np.int64)

    @property
    def current(self) -> Stored:
        rows = self._standing.tolist()
        cells = {name: [column[row] for row in rows] for name, column in self._stored.cells.items()}
        numbers = [self._entries[row] for row in rows]
        ids = [id_ or f"entry {number}" for id_, number in zip(cells.get("id", ()), numbers, strict=False)]
        return Stored(np.array(numbers, np.int64), cells | {"id": ids})

    @cached_property
    def versions(self) -> list[Version]:
        stored = self._stored
        facts = {name: cells for name, cells in stored.cells.items() if name in FACTS}
        return [
            Version({name: str(cells[row]) for name, cells in facts.items() if cells[row] is not None}, *about)
            for row, about in enumerate(
                zip(
                    self._entries,
                    stored.texts("reason"),
                    map(bool, stored.column("withdrawn")),
                    stored.imports.tolist(),
                    stored.texts("recorded"),
                    strict=True,
                )
            )
        ]

    @property
    def standing(self) -> list[Version]:
        return [self.versions[row] for row in self._standing.tolist()]

    @cached_property
    def latest(self) -> dict[int | None, Version]:
        """By entry, withdrawn or not."""
        return {each.entry: each for each in self.versions}

    @cached_property
    def as_imported(self) -> dict[int | None, Version]:
        """By entry, what a file last said of it, whatever has been done to it by hand since."""
        return {each.entry: each for each in self.versions if each.import_id != BY_HAND}

    def named(self, name: str) -> list[Version]:
        """The latest version of each entry that has an id, or a number such as "entry 12"."""
        key = name_key(name)
        found = [each for each in self.latest.values() if key in map(name_key, (each.name, f"entry {each.entry}"))]
        if not found:
            raise InputError(f'The log has no entry "{name}". `spreadable history FARM` lists them.')
        return found

    def the_one(self, name: str) -> Version:
        first, *others = found = self.named(name)
        if others:
            numbers = " or ".join(f'"entry {each.entry}"' for each in found)
            raise InputError(f'Several entries have the id "{name}". Name one by its number: {numbers}.')
        return first


def append(db: sqlite3.Connection, versions: Sequence[Version]) -> list[int]:
    """Returns the number of each one's entry."""
    facts = dict.fromkeys(name for each in versions for name in each.facts)
    table_rows.provide(db, TableKind.LOG, [*facts, "recorded", "reason"], whole=["entry", "withdrawn"])
    numbers = []
    for each in versions:
        about = {"entry": each.entry, "recorded": each.recorded, "reason": each.reason, "withdrawn": each.withdrawn}
        table_rows.insert(
            db, TableKind.LOG, each.import_id, {name: [cell] for name, cell in {**each.facts, **about}.items()}
        )
        numbers.append(each.entry or db.execute("SELECT last_insert_rowid()").fetchone()[0])
    return numbers


def spelled(rows: Rows) -> list[Spelled]:
    columns = spell_rows(rows)
    return [{name: cell for name, cells in columns.items() if (cell := cells[row])} for row in range(rows.size)]


_AMOUNTS = ("rate_gal_ac", "rate_ton_ac", "total_gal", "total_ton", "loads")

_Key = Callable[[Spelled], Hashable]
"""Rows with the same key are one application. None matches nothing."""


def _key(*parts: str) -> _Key:
    def key(facts: Spelled) -> Hashable:
        values: dict[str, Hashable] = {
            "id": name_key(facts.get("id", "")),
            "day": facts.get("date", "")[:10],
            "field": name_key(facts.get("field", "")),
            "amount": tuple((name, facts[name]) for name in _AMOUNTS if name in facts),
            "all": frozenset(each for each in facts.items() if each[0] != "id"),
        }
        vital = [part for part in parts if part == "id"] or parts[:1]
        return tuple(values[part] for part in parts) if all(values[part] for part in vital) else None

    return key


_NAMED = _key("id", "day", "field")
_ALIKE = (_key("all"), _key("day", "field", "amount"))
_CORRECTED = (_key("id", "field"), _key("id", "day"), _key("day", "field"))
_MISTYPED = (_key("id"), _key("day", "amount"), _key("field", "amount"))


@dataclass(frozen=True)
class Matches:
    pairs: dict[int, Version]
    """By each row's place, the entry as it was last imported, or else as it stands."""
    kin: list[int]
    """The imports that are earlier versions of the spreadsheet."""
    dropped: list[Version]
    """Their standing entries that it no longer has."""
    twins: dict[int, Version]
    """For rows that are new, entries from elsewhere that look the same."""


def match(history: History, imports: Mapping[int, Origin], files: Sequence[Origin], rows: Sequence[Spelled]) -> Matches:
    """An earlier version of a spreadsheet is the same file, or any file of which it repeats half the rows or more."""
    by_import = defaultdict(list)
    for each in history.as_imported.values():
        if each.import_id in imports:
            by_import[each.import_id].append(each)
    kin = [
        import_id
        for import_id, origin in imports.items()
        if any(file.is_same_file(origin) for file in files)
        or 2 * len(_paired({}, by_import[import_id], rows, *_ALIKE)) >= max(len(by_import[import_id]), 1)
    ]
    earlier, standing = [each for import_id in kin for each in by_import[import_id]], history.standing
    theirs = {each.entry for each in earlier}
    others = [each for each in standing if each.entry not in theirs]

    pairs = _paired(_paired({}, [*earlier, *others], rows, _NAMED), earlier, rows, *_ALIKE, *_CORRECTED)
    if 2 * len(pairs) >= len(earlier):  # Or else the file's name was used again, for other applications.
        pairs = _paired(pairs, earlier, rows, *_MISTYPED)
    unmatched = theirs - {each.entry for each in pairs.values()}
    twins = {row: each for row, each in _paired(pairs, others, rows, *_ALIKE).items() if row not in pairs}
    return Matches(pairs, kin, [each for each in standing if each.entry in unmatched], twins)


def _paired(
    pairs: Mapping[int, Version], entries: Sequence[Version], rows: Sequence[Spelled], *keys: _Key
) -> dict[int, Version]:
    """With more pairs, by each key in turn."""
    pairs = dict(pairs)
    for key in keys:
        taken, free = {each.entry for each in pairs.values()}, defaultdict[Hashable, deque[Version]](deque)
        for each in entries:
            if each.entry not in taken and (value := key(each.facts)):
                free[value].append(each)
        for place, row in enumerate(rows if free else ()):
            if place not in pairs and (alike := free.get(key(row))):
                pairs[place] = alike.popleft()
    return pairs
