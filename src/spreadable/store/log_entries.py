"""The log as it is stored, and which of its entries a spreadsheet's rows repeat.

No row is ever changed: a correction or a withdrawal is a new version of its entry.
"""

import sqlite3
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from spreadable.actions import Open
from spreadable.errors import InputError
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.farm.kinds import TableKind
from spreadable.logic.columns import Ints, name_key
from spreadable.logic.terms import Rows
from spreadable.store import geopackage, provenance
from spreadable.store.fact_text import spell_rows
from spreadable.store.geopackage import BY_HAND, RawRows
from spreadable.store.provenance import Origin

Spelled = Mapping[str, str]
"""The facts that one application states, as they are stored."""


class Version(NamedTuple):
    """One row of the stored log: an entry as it was recorded, corrected or withdrawn."""

    facts: Spelled
    entry: int | None = None
    """The entry's number, which is that of its first row. None for one that is yet to be stored."""
    reason: str = ""
    withdrawn: bool = False
    import_id: int = BY_HAND
    recorded: str = ""
    """When it was stored, in UTC."""

    @property
    def name(self) -> str:
        return self.facts.get("id") or f"entry {self.entry}"


class History:
    """Every version of the log's entries."""

    def __init__(self, stored: RawRows) -> None:
        self._stored = stored
        self.rowids: list[int] = stored.ids.tolist()
        """One for each version."""
        firsts = zip(stored.column("entry"), self.rowids, strict=True)
        self._entries = [entry if isinstance(entry, int) else own for entry, own in firsts]

    @classmethod
    def read(cls, db: sqlite3.Connection) -> "History":
        return cls(geopackage.read(db, TableKind.LOG))

    @classmethod
    def read_named(cls, db: sqlite3.Connection, name: str) -> "History":
        """Read only the entries that have, or once had, an id or a number."""
        _provide(db, ["id"])
        entry = "CASE typeof(entry) WHEN 'integer' THEN entry ELSE rowid END"
        named = f"SELECT {entry} FROM {geopackage.table_name(TableKind.LOG)} WHERE name_key(id) = ?1"
        return cls(
            geopackage.read(db, TableKind.LOG, f"{entry} IN ({named}) OR 'entry' || {entry} = ?1", name_key(name))
        )

    @cached_property
    def _standing(self) -> Ints:
        """The latest row of each entry that is not withdrawn, in the order first entered."""
        latest, withdrawn = (
            dict(zip(self._entries, range(len(self._entries)), strict=True)),
            self._stored.column("withdrawn"),
        )
        return np.array([row for row in latest.values() if not withdrawn[row]], np.int64)

    @property
    def current(self) -> RawRows:
        """The cells of the standing entries, by entry number."""
        rows = self._standing.tolist()
        cells = dict(self._stored.cells)
        if len(rows) < len(self.rowids):
            cells = {name: [column[row] for row in rows] for name, column in cells.items() if name in EVERY_FACT}
        numbers = [self._entries[row] for row in rows]
        ids = [id_ or f"entry {number}" for id_, number in zip(cells.get("id", ()), numbers, strict=False)]
        return RawRows(np.array(numbers, np.int64), cells | {"id": ids})

    @cached_property
    def versions(self) -> list[Version]:
        stored = self._stored
        facts = _by_row(len(self.rowids), {name: cells for name, cells in stored.cells.items() if name in FACTS})
        withdrawn, imports = map(bool, stored.column("withdrawn")), stored.imports.tolist()
        return list(
            map(Version, facts, self._entries, stored.texts("reason"), withdrawn, imports, stored.texts("recorded"))
        )

    @property
    def standing(self) -> list[Version]:
        """The latest version of each entry that is not withdrawn."""
        return [self.versions[row] for row in self._standing.tolist()]

    @cached_property
    def latest(self) -> dict[int | None, Version]:
        """The latest version of each entry, withdrawn or not, by its number."""
        return {each.entry: each for each in self.versions}

    @cached_property
    def as_imported(self) -> dict[int | None, Version]:
        """By entry, what a file last said of it, whatever has been done to it by hand since."""
        return {each.entry: each for each in self.versions if each.import_id != BY_HAND}

    def named(self, name: str) -> list[Version]:
        """Return the latest version of each entry that has the id `name`, or a number such as "entry 12"."""
        key = name_key(name)
        found = [each for each in self.latest.values() if key in map(name_key, (each.name, f"entry {each.entry}"))]
        if not found:
            raise InputError(f'The log has no entry "{name}". Its history lists them.', Open("history"))
        return found

    def the_one(self, name: str) -> Version:
        """Return the latest version of the entry called `name`, which must be the only one."""
        first, *others = found = self.named(name)
        if others:
            numbers = " or ".join(f'"entry {each.entry}"' for each in found)
            raise InputError(f'Several entries have the id "{name}". Name one by its number: {numbers}.')
        return first


def append(db: sqlite3.Connection, versions: Sequence[Version]) -> list[int]:
    """Store `versions`, and return the number of each one's entry."""
    facts, now, numbers = dict.fromkeys(name for each in versions for name in each.facts), provenance.now(), []
    _provide(db, facts)
    for import_id, group in groupby(versions, lambda each: each.import_id):
        batch = list(group)
        cells: dict[str, Sequence[object]] = {name: [each.facts.get(name) for each in batch] for name in facts}
        cells |= {name: [getattr(each, name) for each in batch] for name in ("entry", "reason", "withdrawn")}
        geopackage.insert(db, TableKind.LOG, import_id, cells | {"recorded": [now] * len(batch)})
        (last,) = db.execute("SELECT last_insert_rowid()").fetchone()
        numbers += [each.entry or rowid for rowid, each in enumerate(batch, last - len(batch) + 1)]
    return numbers


def _provide(db: sqlite3.Connection, facts: Iterable[str]) -> None:
    geopackage.provide(db, TableKind.LOG, [*facts, "recorded", "reason"], whole=["entry", "withdrawn"])


def spelled(rows: Rows) -> list[Spelled]:
    """Return each row's stated facts, as they are stored."""
    return _by_row(rows.size, spell_rows(rows))


def _by_row(size: int, columns: Mapping[str, Sequence[object]]) -> list[Spelled]:
    rows: list[dict[str, str]] = [{} for _ in range(size)]
    for name, cells in columns.items():
        for row, cell in zip(rows, cells, strict=True):
            if cell is not None:
                row[name] = str(cell)
    return [*rows]


_AMOUNTS = ("rate_gal_ac", "rate_ton_ac", "total_gal", "total_ton", "loads")

_Key = Callable[[Spelled], Hashable]
"""Rows with the same key are one application. None matches nothing."""


_PARTS: dict[str, _Key] = {
    "id": lambda facts: name_key(facts.get("id", "")),
    "day": lambda facts: facts.get("date", "")[:10],
    "field": lambda facts: name_key(facts.get("field", "")),
    "amount": lambda facts: tuple((name, facts[name]) for name in _AMOUNTS if name in facts),
    "all": lambda facts: frozenset(facts.items() - {("id", facts.get("id"))}),
}


def _key(*parts: str) -> _Key:
    """Return the key of these parts. A row that lacks the first has none."""
    first, *others = (_PARTS[part] for part in parts)
    return lambda facts: (value, *[part(facts) for part in others]) if (value := first(facts)) else None


_NAMED = _key("id", "day", "field")
_ALIKE = (_key("all"), _key("day", "field", "amount"))
_CORRECTED = (_key("id", "field"), _key("id", "day"), _key("day", "field"))
_MISTYPED = (_key("id"), _key("day", "amount"), _key("field", "amount"))


@dataclass(frozen=True)
class Matches:
    """How a spreadsheet's rows line up with the log's entries."""

    pairs: dict[int, Version]
    """By each row's place, the entry as it was last imported, or else as it stands."""
    earlier_imports: list[int]
    """The imports that are earlier versions of the spreadsheet."""
    dropped: list[Version]
    """Their standing entries that it no longer has."""
    lookalikes: dict[int, Version]
    """For rows that are new, entries from elsewhere that look the same."""


def match(history: History, imports: Mapping[int, Origin], files: Sequence[Origin], rows: Sequence[Spelled]) -> Matches:
    """Pair `rows`, which were read from `files`, with the entries that they repeat or correct, one to one.

    An earlier version of a spreadsheet is the same file, or any file of which it repeats half the rows or more.
    """
    by_import = defaultdict(list)
    for each in history.as_imported.values():
        if each.import_id in imports:
            by_import[each.import_id].append(each)
    earlier_imports = [
        import_id
        for import_id, origin in imports.items()
        if any(file.is_same_file(origin) for file in files) or _repeat_half(rows, by_import[import_id])
    ]
    earlier, standing = [each for import_id in earlier_imports for each in by_import[import_id]], history.standing
    theirs = {each.entry for each in earlier}
    days = set(map(_PARTS["day"], rows))
    others = [each for each in standing if each.entry not in theirs and _PARTS["day"](each.facts) in days]

    pairs = _paired(_paired({}, [*earlier, *others], rows, _NAMED), earlier, rows, *_ALIKE, *_CORRECTED)
    if 2 * len(pairs) >= len(earlier):  # Or else the file's name was used again, for other applications.
        pairs = _paired(pairs, earlier, rows, *_MISTYPED)
    unmatched = theirs - {each.entry for each in pairs.values()}
    lookalikes = {row: each for row, each in sorted(_paired(pairs, others, rows, *_ALIKE).items()) if row not in pairs}
    return Matches(pairs, earlier_imports, [each for each in standing if each.entry in unmatched], lookalikes)


def _repeat_half(rows: Sequence[Spelled], entries: Sequence[Version]) -> bool:
    return 2 * len(rows) >= len(entries) > 0 and 2 * len(_paired({}, entries, rows, *_ALIKE)) >= len(entries)


def _paired(
    pairs: Mapping[int, Version], entries: Sequence[Version], rows: Sequence[Spelled], *keys: _Key
) -> dict[int, Version]:
    """Return `pairs`, and those that each key in turn finds among the rows and entries that are left."""
    pairs = dict(pairs)
    for key in keys if entries else ():
        unpaired = defaultdict[Hashable, deque[int]](deque)
        for place, row in enumerate(rows):
            if place not in pairs and (value := key(row)):
                unpaired[value].append(place)
        taken = {each.entry for each in pairs.values()}
        for each in entries if unpaired else ():
            if each.entry not in taken and (alike := unpaired.get(key(each.facts))):
                pairs[alike.popleft()] = each
    return pairs
