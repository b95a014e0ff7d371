"""Matches a spreadsheet's rows to the log's entries, as sure or as possible repeats."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from spreadable.facts import work
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import Names
from spreadable.logic.columns import Texts, name_key
from spreadable.store import geopackage, map_layers
from spreadable.store.fact_text import Spelled
from spreadable.store.geopackage import BY_HAND
from spreadable.store.log_entries import AMOUNTS, History, Version, append, doubted
from spreadable.store.provenance import Origin

_GIVEN_ID = re.compile(r".+ row \d+(?: \(\d+\))?|entry \d+")
"""Matches an id that Spreadable made up for an entry that had none."""
_COUNT = re.compile(r"(?i)(?:load|ticket|no)?\W*\d{1,2}")
"""Matches a short serial id, such as "load 3", that the next file may well use again."""


class _Ticket(NamedTuple):
    """What tells one application from another. Each part is empty where the row does not say."""

    id: str
    day: str
    field: int
    amount: tuple[tuple[str, str], ...]
    hour: str
    driver: str
    part: str

    def agrees(self, other: "_Ticket", *parts: str) -> bool:
        """Return whether the two do not contradict each other in any of `parts`."""
        pairs = ((getattr(self, part), getattr(other, part)) for part in parts)
        return all(ours == theirs or not ours or not theirs for ours, theirs in pairs)


def _ticket_reader(fields: Names, rows: Iterable[Spelled]) -> Callable[[Spelled], _Ticket]:
    place = cache(fields.adding(Texts.of(row.get("field", "") for row in rows)).place)

    def ticket(row: Spelled) -> _Ticket:
        id_, date = row.get("id", ""), row.get("date", "")
        day, hour = (date[:10], date[11:]) if date[:1].isdigit() else (date, "")
        amount = tuple((name, row[name]) for name in AMOUNTS if name in row)
        driver, part = (name_key(row[name]) if name in row else "" for name in ("driver", "part"))
        own_id = "" if not id_ or _GIVEN_ID.fullmatch(id_) else name_key(id_)
        return _Ticket(own_id, day, place(row.get("field", "")) + 1, amount, hour, driver, part)

    return ticket


class _Test(NamedTuple):
    """How a row and an entry must compare to be paired."""

    equal: tuple[str, ...]
    """The parts that must be equal. A row that lacks the first of them matches nothing."""
    agreeing: tuple[str, ...] = ()


_APART = ("id", "hour", "driver", "part")
"""Two loads that differ in any of these are different loads, whatever else they share."""
_IDENTICAL = _Test(("day", *_Ticket._fields))
_REPEATED = (_IDENTICAL, _Test(("day", "field", "amount"), _APART), _Test(("amount", "day", "field"), _APART))
_SAME_TICKET = _Test(("id", "day", "field"), ("driver",))
_SAME_DAY = _Test(("day", "field"), _APART)
_MOVED = (_Test(("id", "field"), ("amount", "driver")), _Test(("id", "day"), ("amount", "driver")))
"""A ticket with only its day or only its field changed."""
_SLIPPED = (_Test(("day", "amount"), _APART), _Test(("field", "amount"), _APART))
_MISTYPED = (*_MOVED, _Test(("id",), ("driver",)), *_SLIPPED)
_ALIKE = _Test(("day", "field"), ("amount", *_APART))
_NO_CHANCE = 3
"""Two files that agree on this many (day, field) pairs are versions of one file, not a coincidence."""


class Matches(Struct, frozen=True):
    """How a spreadsheet's rows line up with the log's entries. A row is known by its place."""

    pairs: dict[int, Version] = {}
    """The entry that a row surely is: as it was last imported, or else as it stands."""
    doubtful: dict[int, Version] = {}
    """The entry that a row may repeat or correct."""
    earlier_imports: list[int] = []
    """The imports that are earlier versions of the spreadsheet."""
    dropped: list[Version] = []
    """The standing entries of those imports that the spreadsheet no longer has."""


class _Matcher:
    """Pairs rows with entries, one to one."""

    def __init__(self, fields: Names, rows: Sequence[Spelled], entries: Iterable[Version]) -> None:
        read = _ticket_reader(fields, [*rows, *(each.facts for each in entries)])
        self._rows, self._read = list(map(read, rows)), read
        self._tickets: dict[int, _Ticket] = {}
        self._indexes: dict[tuple[str, ...], dict[Hashable, list[int]]] = {}

    def paired(self, pairs: Mapping[int, Version], entries: Sequence[Version], *tests: _Test) -> dict[int, Version]:
        """Return `pairs`, and those that each test in turn finds among the rows and entries that are left."""
        pairs = dict(pairs)
        for test in tests if entries else ():
            taken, index = {each.entry for each in pairs.values()}, self._index(test.equal)
            for each in (each for each in entries if each.entry not in taken):
                ticket = self._ticket(each)
                alike = (row for row in index.get(_key(ticket, test.equal), ()) if row not in pairs)
                if (row := next((at for at in alike if ticket.agrees(self._rows[at], *test.agreeing)), -1)) >= 0:
                    pairs[row] = each
        return pairs

    def is_no_chance(self, rows: Iterable[int]) -> bool:
        """Return whether the matched `rows` cannot be a coincidence: one has an id or an hour, or there are enough.

        Enough is `_NO_CHANCE` distinct (day, field) pairs, or one fewer if the file has other rows too.
        """
        own = [self._rows[row] for row in rows]
        signs = len({(each.day, each.field) for each in own}) + (len(self._rows) > len(own))
        return any(each.id or each.hour for each in own) or signs >= _NO_CHANCE

    def _ticket(self, version: Version) -> _Ticket:
        if id(version) not in self._tickets:
            self._tickets[id(version)] = self._read(version.facts)
        return self._tickets[id(version)]

    def _index(self, parts: tuple[str, ...]) -> dict[Hashable, list[int]]:
        if parts not in self._indexes:
            index = self._indexes[parts] = defaultdict(list)
            for row, ticket in enumerate(self._rows):
                if getattr(ticket, parts[0]):
                    index[_key(ticket, parts)].append(row)
        return self._indexes[parts]


def _key(ticket: _Ticket, parts: Iterable[str]) -> Hashable:
    return tuple(getattr(ticket, part) for part in parts)


def match(
    history: History, imports: Mapping[int, Origin], files: Sequence[Origin], rows: Sequence[Spelled], fields: Names
) -> Matches:
    """Pair `rows`, which were read from `files`, with the entries that they repeat or correct.

    A file is a later version of an import if it repeats at least half of that import's rows, and either has the same
    path or passes `is_no_chance`. The same path alone proves nothing.
    """
    matcher, standing, by_import = _Matcher(fields, rows, history.versions), history.standing, defaultdict(list)
    for each in history.as_imported.values():
        if each.import_id in imports:
            by_import[each.import_id].append(each)
    pairs = _exported(history, rows)
    paths = {file.path for file in files}
    earlier_imports = [
        import_id
        for import_id, entries in by_import.items()
        if 2 * len(rows) >= len(entries)
        and 2 * len(repeats := matcher.paired({}, entries, *_REPEATED)) >= len(entries)
        and (imports[import_id].path in paths or matcher.is_no_chance(repeats))
    ]
    earlier = [each for import_id in earlier_imports for each in by_import[import_id]]
    saved_over = [each for each in earlier if imports[each.import_id].path in paths]
    namesakes = [each for id_, entries in by_import.items() if imports[id_].path in paths for each in entries]
    typed = [each for each in standing if each.entry not in history.as_imported]

    pairs = matcher.paired(pairs, earlier, *_REPEATED, _SAME_TICKET, _SAME_DAY)
    pairs = matcher.paired(pairs, saved_over, *_MOVED)
    numbered = [each for each in namesakes if not _COUNT.fullmatch(each.name)]
    pairs = matcher.paired(pairs, numbered, _Test(_SAME_TICKET.equal, _APART))
    pairs = matcher.paired(pairs, typed, _Test(_SAME_TICKET.equal, ("amount", *_APART)))
    mistyped = {row: each for row, each in matcher.paired(pairs, saved_over, *_SLIPPED).items() if row not in pairs}
    if len(rows) >= len(earlier):  # A sheet that has lost no row, and differs in one cell of the entry's own line.
        pairs |= {row: each for row, each in mistyped.items() if earlier[row : row + 1] == [each]}

    live = {each.entry for each in standing}
    earlier, namesakes = ([each for each in entries if each.entry in live] for entries in (earlier, namesakes))
    possible = matcher.paired(pairs, earlier, *_MISTYPED)
    possible = matcher.paired(possible, standing, _ALIKE)
    possible = matcher.paired(possible, typed, _SAME_TICKET)
    possible = matcher.paired(possible, namesakes, _SAME_TICKET, _SAME_DAY)
    found = {each.entry for each in possible.values()}
    doubtful = {row: each for row, each in sorted(possible.items()) if row not in pairs}
    return Matches(pairs, doubtful, earlier_imports, [each for each in earlier if each.entry not in found])


def _exported(history: History, rows: Sequence[Spelled]) -> dict[int, Version]:
    """Return the entries that rows name by number, as an export of this log does. A copied row is a new entry."""
    by_number = {f"entry {number}": each for number, each in history.latest.items()}
    named = {
        row: each for row, cells in enumerate(rows) if (each := by_number.pop(cells.get(work.restates.name, ""), None))
    }
    ours = {
        row: each
        for row, each in named.items()
        if sum(rows[row].get(name) != {"id": each.name, **each.facts}.get(name) for name in ("id", "date", "field")) < 2
    }
    is_this_log = 2 * len(ours) > len(named) and not all(each.withdrawn for each in ours.values())
    return named if is_this_log else {}


def doubt_repeats(db: sqlite3.Connection) -> None:
    """Put in doubt each entry that looks like one from an earlier import, as format 3 let a log be imported twice."""
    table = geopackage.table_name(TableKind.LOG)
    if "import_id" not in geopackage.columns_of(db, table):
        return
    if db.execute(f"SELECT count(DISTINCT import_id) FROM {table} WHERE import_id > {BY_HAND}").fetchone()[0] < 2:
        return
    history = History.read(db)
    ticket = _ticket_reader(map_layers.field_names(db), (each.facts for each in history.standing))
    seen: dict[Hashable, list[tuple[int, _Ticket, Version]]] = defaultdict(list)
    repeated, versions = set[tuple[int, int | None]](), []
    for each in history.standing:
        if not (imported := history.as_imported.get(each.entry)):
            continue
        own, import_id = ticket(each.facts), imported.import_id
        for other_import, other, first in seen[own.day, own.field]:
            is_free = other_import != import_id and (import_id, first.entry) not in repeated
            if is_free and own.agrees(other, *_ALIKE.agreeing):
                repeated.add((import_id, first.entry))
                versions.append(doubted(each._replace(import_id=BY_HAND), first))
                break
        seen[own.day, own.field].append((import_id, own, each))
    append(db, versions)
