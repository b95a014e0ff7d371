"""Makes a row's field uncertain where a note or a second column names another. Its name becomes "N1 or N2"."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl
from msgspec.structs import replace

from spreadable.facts import soil, work
from spreadable.facts.whole_farm import farm
from spreadable.farm.names import NOWHERE, Names, used
from spreadable.files.cells.words import key
from spreadable.files.tables.cell_grid import matching
from spreadable.files.tables.headers import Headers
from spreadable.files.tables.parsed import Feedback, ParsedTable
from spreadable.files.tables.table_columns import read_names
from spreadable.logic.columns import Texts

_SPREAD = r"(?:did|spread|covered|hit|injected|applied|hauled|finished)"
_ALSO_ON = (
    rf"(?i)\b(?:(?:also {_SPREAD}|includes|including|incl\.?)(?: (?:on|to|in))?|also on|split with"
    r"|(?:rest|remainder|leftovers?|loads?|some|half|finished(?: up)?)(?: went| put)? (?:on|onto|to)) ([^,;.()]{1,80})"
    rf"|\b{_SPREAD} (?:on )?([^,;.()]{{1,40}}) (?:too|also|as well)\b"
)
"""Its group holds the words that may name a field. Both `re` and polars read this pattern."""
_LONGEST_NAME = 4
"""The most words in a field's name."""


def with_other_fields(log: ParsedTable, headers: Headers, known_fields: Callable[[], Names]) -> ParsedTable:
    """Return `log` with a doubtful name for each row that may lie on a second field."""
    seconds = [name for name in log.ignored if _names_the_field(name, headers)]
    notes = log.facts[work.notes]
    telling = np.flatnonzero(matching(pl.Series(notes.labels), _ALSO_ON)).tolist() if notes.stated.any() else []
    if not seconds and not telling:
        return log
    fields, feedback = log.facts[soil.field], Feedback(log.file, log.sheet)
    known = known_fields()
    found = {"A note": _in_notes(notes, telling, known)}
    found |= {f'"{name}"': _in_column(log, read_names(log.cells[name]), known) for name in seconds}
    renamed: dict[int, list[str]] = {}
    for source, others in found.items():
        rows = []
        for row, other in others:
            if (own := fields.at(row)) and known.place(other) != known.place(own):
                renamed.setdefault(row, [own]).append(other)
                rows.append(row)
        cure = "Give each field one name, and its own row."
        feedback.warn_of_rows(
            np.unique(log.lines[rows]), f"{source} points to another field, so it may be either", cure
        )
    if not renamed:
        return log
    names = Texts.of(" or ".join(dict.fromkeys(renamed.get(row, [fields.at(row)]))) for row in range(log.facts.size))
    return replace(log, facts=log.facts.changed({soil.field: names}), warnings=[*log.warnings, *feedback.warnings])


def _names_the_field(header: str, headers: Headers) -> bool:
    meaning = headers.read(header)
    return meaning is not None and soil.field in meaning.facts


def _is_a_field(name: str, known: Names) -> bool:
    """Return whether `name` is a known one, or of a lettered series with one, as N2 is with N1."""
    return known.place(name) != NOWHERE or (bool(re.search(r"[^\W\d]", name)) and known.has_series_of(name))


def _in_notes(notes: Texts, telling: list[int], known: Names) -> Iterator[tuple[int, str]]:
    """Yield (row, field) where a note says that manure went on a field. Only the labels in `telling` are searched."""
    named = {code: list(_fields_in(notes.labels[code], known)) for code in telling}
    for row in np.flatnonzero(np.isin(notes.codes, telling)).tolist():
        yield from ((row, name) for name in named[notes.codes.item(row)])


def _fields_in(note: str, known: Names) -> Iterator[str]:
    for match in re.finditer(_ALSO_ON, note):
        for phrase in re.split(r" and | ?& ?", match[1] or match[2]):
            words = re.sub(r"(?i)^(?:\w+ ){1,3}of |'s\b(?! \w)", "", phrase).split()[:_LONGEST_NAME]
            starts = [phrase, *(" ".join(words[:end]) for end in range(len(words), 0, -1))]
            name = next((each for each in starts if _is_a_field(each, known)), "")
            if name and (not name.isdigit() or name == phrase.strip()):  # "Also did 2 loads" names no field 2.
                yield known.spelling(name)


def _in_column(log: ParsedTable, seconds: Texts, known: Names) -> Iterator[tuple[int, str]]:
    """Yield (row, field) for a second column of names: the field named, or that of the first row with the same name.

    Rows match only within one farm and tract, since field numbers repeat across them.
    """
    is_field = {name: known.place(name) != NOWHERE for name in used(seconds)}
    tracts = [read_names(cells) for cells in log.cells if "tract" in key(cells.name).split()]
    keys = zip(*(each.names().codes.tolist() for each in (seconds, log.facts[farm], *tracts)), strict=True)
    fields, first_named = log.facts[soil.field], dict[tuple[int, ...], str]()
    for row, same in enumerate(keys):
        if (second := seconds.at(row)) and fields.at(row):
            yield row, second if is_field[second] else first_named.setdefault(same, fields.at(row))
