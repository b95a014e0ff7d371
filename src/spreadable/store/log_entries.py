"""The log as it is stored.

No row is ever changed: a correction or a withdrawal is a new version of its entry.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from spreadable.actions import Correct, Open, Remove
from spreadable.errors import InputError, Problem
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.facts.work import was_spread
from spreadable.farm.kinds import TableKind
from spreadable.logic.columns import Ints, name_key
from spreadable.store import geopackage, provenance
from spreadable.store.fact_text import Spelled, by_row, spell
from spreadable.store.geopackage import BY_HAND, RawRows

TABLE = geopackage.table_name(TableKind.LOG)
ENTRY = "CASE typeof(entry) WHEN 'integer' THEN entry ELSE rowid END"
"""In SQL, the number of the entry that a row is a version of."""
AMOUNTS = ("rate_gal_ac", "rate_ton_ac", "total_gal", "total_ton", "loads")
_MAY_REPEAT = "May repeat or correct"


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

    @property
    def keys(self) -> set[str]:
        """The `name_key` of its id, and that of its number, as in "entry 12"."""
        return {name_key(self.name), f"entry{self.entry}"}

    @property
    def is_doubted(self) -> bool:
        return self.reason.startswith(_MAY_REPEAT)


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
        """Read only the entries whose id is or once was `name`, or whose number it is, as in "entry 12"."""
        _provide(db, ["id"])
        where = f"{ENTRY} IN (SELECT {ENTRY} FROM {TABLE} WHERE name_key(id) = ?1) OR 'entry' || {ENTRY} = ?1"
        return cls(geopackage.read(db, TableKind.LOG, where, name_key(name)))

    @cached_property
    def _standing(self) -> Ints:
        """The latest row of each entry that is not withdrawn, in the order first entered."""
        latest = {entry: row for row, entry in enumerate(self._entries)}
        withdrawn = self._stored.column("withdrawn")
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
        facts = by_row(len(self.rowids), {name: cells for name, cells in stored.cells.items() if name in FACTS})
        withdrawn, imports = map(bool, stored.column("withdrawn")), stored.imports.tolist()
        return list(
            map(Version, facts, self._entries, stored.texts("reason"), withdrawn, imports, stored.texts("recorded"))
        )

    @property
    def standing(self) -> list[Version]:
        """The latest version of each entry that is not withdrawn."""
        return [self.versions[row] for row in self._standing.tolist()]

    @cached_property
    def in_doubt(self) -> list[Version]:
        """The standing entries that may repeat another, each with the reason that says which."""
        if not any(_MAY_REPEAT in each for each in self._stored.texts("reason")):
            return []
        reasons = {each.entry: each.reason for each in self.versions if each.is_doubted}
        unsettled = (each for each in self.standing if " or " in each.facts.get(was_spread.name, ""))
        return [each._replace(reason=reasons[each.entry]) for each in unsettled if each.entry in reasons]

    @cached_property
    def latest(self) -> dict[int | None, Version]:
        """The latest version of each entry, withdrawn or not, by its number."""
        return {each.entry: each for each in self.versions}

    @cached_property
    def as_imported(self) -> dict[int | None, Version]:
        """Each entry's last imported version, ignoring later changes by hand."""
        return {each.entry: each for each in self.versions if each.import_id != BY_HAND}

    @cached_property
    def _by_name(self) -> dict[str, list[Version]]:
        found = defaultdict(list)
        for each in self.latest.values():
            for key in each.keys:
                found[key].append(each)
        return found

    def named(self, name: str) -> list[Version]:
        """Return the latest version of each entry that has the id `name`, or a number such as "entry 12"."""
        if not (found := self._by_name.get(name_key(name))):
            raise InputError(f'The log has no entry "{name}". Its history lists them.', Open("history"))
        return found

    def the_one(self, name: str) -> Version:
        """Return the latest version of the entry called `name`, which must be the only one that stands."""
        named = self.named(name)
        first, *others = found = [each for each in named if not each.withdrawn] or named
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


def doubted(version: Version, other: Version) -> Version:
    """Return `version` with `was_spread` unknown, since it may be a repeat of `other`."""
    facts = {**version.facts, was_spread.name: spell(was_spread, was_spread.anything)}
    return version._replace(facts=facts, reason=f'{_MAY_REPEAT} "{other.name}"')


def doubt_about(version: Version) -> Problem:
    """Return the question that an entry in doubt raises, with the ways to settle it."""
    name, (day, field) = f"entry {version.entry}", (version.facts.get(each, "?") for each in ("date", "field"))
    return Problem(
        f'Is "{version.name}" ({field}, {day}) a pass of its own? It {version.reason[0].lower()}{version.reason[1:]}, '
        "so it counts only possibly.",
        "Say that it is, or withdraw it. If it corrects the other, do the first and withdraw the other.",
        actions=(Correct([name], {was_spread.name: "yes"}, "A pass of its own"), Remove(TableKind.LOG, name=name)),
    )
