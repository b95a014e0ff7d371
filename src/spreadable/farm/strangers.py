"""Names in a table that match nothing on the farm. A slip in one would quietly lose a crop or a credit."""

import difflib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spreadable.errors import Problem
from spreadable.facts.fact import TextFact
from spreadable.facts.soil import field
from spreadable.facts.work import source
from spreadable.farm.kinds import Kind, TableKind, name_column
from spreadable.farm.store import storage
from spreadable.farm.wording import command, some
from spreadable.land.site import Layer
from spreadable.logic.columns import name_key

if TYPE_CHECKING:
    from spreadable.files.tables.parsed import ParsedTable

_SINGLED_OUT = 10


Mention = tuple[Mapping[str, str], str | None, str | None, int | None]
"""The names in one row, by fact; and its file, sheet and line."""


def mentions(sheets: Iterable["ParsedTable"]) -> list[Mention]:
    return [
        ({fact.name: sheet.facts.given(fact).at(row) for fact in (field, source)}, sheet.file, sheet.sheet, line)
        for sheet in sheets
        for row, line in enumerate(sheet.lines.tolist())
    ]


def strangers(db: sqlite3.Connection, farm: Path, kind: TableKind, rows: Sequence[Mention]) -> Iterator[Problem]:
    yield from _unmatched(db, farm, rows, field, Layer.FIELDS)
    if kind is not TableKind.SOURCES:
        yield from _unmatched(db, farm, rows, source, TableKind.SOURCES)


def _unmatched(
    db: sqlite3.Connection, farm: Path, rows: Sequence[Mention], fact: TextFact, among: Kind
) -> Iterator[Problem]:
    known = {name_key(name): name for name in storage.read(db, among).texts(name_column(among)) if name}
    first: dict[str, tuple[str, Mention]] = {}
    for row in rows:
        if (name := row[0].get(fact.name)) and name_key(name) not in known:
            first.setdefault(name_key(name), (name, row))
    unknown, add = list(first.values()), command("import", farm, f"{among} FILE")
    singled_out = unknown[:_SINGLED_OUT] if known else []
    for name, (_, file, sheet, line) in singled_out:
        (nearest,) = difflib.get_close_matches(name_key(name), known, n=1, cutoff=0)
        message = f'The farm has no {fact.name} "{name}". The nearest is "{known[nearest]}".'
        yield Problem(message, f"Correct the name, or add the {fact.name}: {add}", file, sheet, line)
    if rest := [name for name, _ in unknown[len(singled_out) :]]:
        lack = f"Nor has the farm the {among}" if known else f"The farm has no {among} yet, so it lacks"
        yield Problem(f"{lack} {some(rest)}.", f"The rows are kept. Add the {among}: {add}", rows[0][1])
