"""Warns of the fields and sources in new rows that the farm lacks. A slip in a name would lose a crop or a credit."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from spreadable.actions import Import
from spreadable.errors import Problem
from spreadable.facts import soil, work
from spreadable.facts.fact import TextFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.farm.kinds import Kind, TableKind
from spreadable.farm.names import NOWHERE, Names
from spreadable.farm.several_fields import pieces
from spreadable.farm.similar_sources import namesakes
from spreadable.land.site import Layer
from spreadable.logic.columns import name_key
from spreadable.phrases import some
from spreadable.store import field_records, geopackage, map_layers
from spreadable.store.fact_text import parse_rows

if TYPE_CHECKING:
    from spreadable.files.tables.parsed import ParsedTable

_SINGLED_OUT = 10
"""How many unknown names get a warning each."""


class Mention(NamedTuple):
    """The names in one row, by fact; and where the row is, if it is in a file."""

    names: Mapping[str, str]
    file: str | None = None
    sheet: str | None = None
    line: int | None = None


def mentions(sheets: Iterable["ParsedTable"]) -> list[Mention]:
    facts = (soil.field, work.source)
    return [
        Mention({fact.name: sheet.facts.given(fact).at(row) for fact in facts}, sheet.file, sheet.sheet, line)
        for sheet in sheets
        for row, line in enumerate(sheet.lines.tolist())
    ]


def unknown_names(db: sqlite3.Connection, kind: TableKind, rows: Sequence[Mention]) -> Iterator[Problem]:
    """Yield the warnings for some `rows` that have just been stored in a table."""
    yield from _unmatched(db, rows, soil.field, Layer.FIELDS)
    if kind is TableKind.SOURCES:
        yield from _like_sources(db, rows)
    else:
        yield from _unmatched(db, rows, work.source, TableKind.SOURCES)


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
        if (name := row.names.get(fact.name)) and place(name) == NOWHERE:
            first.setdefault(name_key(name), (name, row))
    unknown = [each for each in first.values() if among is not Layer.FIELDS or not _is_a_list(each[0], known)]
    add = (Import(among),)
    singled_out = unknown[:_SINGLED_OUT] if known else []
    former = Names(str(name) for (name,) in geopackage.rows_of(db, field_records.FIELDS, "name") if singled_out)
    for name, (_, file, sheet, line) in singled_out:
        if among is Layer.FIELDS and former.place(name) != NOWHERE:
            yield Problem(f'"{name}" is a former field, so it counts on the ground that it had.', "", file, sheet, line)
            continue
        message = f'The farm has no {fact.name} "{name}". The nearest is "{known.nearest(name)}".'
        yield Problem(message, f"Correct the name, or add the {fact.name}.", file, sheet, line, actions=add)
    if rest := [name for name, _ in unknown[len(singled_out) :]]:
        lack = f"Nor has the farm the {among}" if known else f"The farm has no {among} yet, so it lacks"
        yield Problem(f"{lack} {some(rest)}.", f"The rows are kept. Add the {among}.", rows[0].file, actions=add)


def _is_a_list(name: str, fields: Names) -> bool:
    return len(each := pieces(name, fields)) > 1 and NOWHERE not in map(fields.place, each)
