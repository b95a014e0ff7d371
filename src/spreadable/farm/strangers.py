"""Names in a table that match nothing on the farm. A slip in one would quietly lose a crop or a credit."""

import difflib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spreadable.errors import Problem
from spreadable.facts.fact import TextFact
from spreadable.facts.soil import field
from spreadable.facts.work import source
from spreadable.farm import storage
from spreadable.farm.kinds import Kind, TableKind, name_column
from spreadable.farm.wording import command, some
from spreadable.land.site import Layer
from spreadable.logic.columns import name_key

if TYPE_CHECKING:
    from spreadable.files.tables.records import Records

_SINGLED_OUT = 10


def strangers(db: sqlite3.Connection, farm: Path, kind: TableKind, sheets: Sequence["Records"]) -> Iterator[Problem]:
    yield from _unmatched(db, farm, sheets, field, Layer.FIELDS)
    if kind is TableKind.LOG:
        yield from _unmatched(db, farm, sheets, source, TableKind.SOURCES)


def _unmatched(
    db: sqlite3.Connection, farm: Path, sheets: Sequence["Records"], fact: TextFact, among: Kind
) -> Iterator[Problem]:
    known = {name_key(name): name for name in storage.read(db, among).texts(name_column(among)) if name}
    unknown = [mention for key, mention in _first_mentions(sheets, fact).items() if key not in known]
    add = command("import", farm, f"{among} FILE")
    singled_out = unknown[:_SINGLED_OUT] if known else []
    for name, sheet, line in singled_out:
        (nearest,) = difflib.get_close_matches(name_key(name), known, n=1, cutoff=0)
        message = f'The farm has no {fact.name} "{name}". The nearest is "{known[nearest]}".'
        yield Problem(message, f"Correct the name, or add the {fact.name}: {add}", sheet.file, sheet.sheet, line)
    if rest := [name for name, _, _ in unknown[len(singled_out) :]]:
        lack = f"Nor has the farm the {among}" if known else f"The farm has no {among} yet, so it lacks"
        yield Problem(f"{lack} {some(rest)}.", f"The rows are kept. Add the {among}: {add}", sheets[0].file)


def _first_mentions(sheets: Iterable["Records"], fact: TextFact) -> dict[str, tuple[str, "Records", int]]:
    """Each name as it was first written, with its sheet and line."""
    first: dict[str, tuple[str, Records, int]] = {}
    for sheet in sheets:
        names = sheet.facts.given(fact)
        for row, line in enumerate(sheet.lines.tolist()):
            if name := names.at(row):
                first.setdefault(name_key(name), (name, sheet, line))
    return first
