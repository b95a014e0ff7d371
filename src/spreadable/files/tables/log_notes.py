"""Keeps a log's notes, and leaves unknown the frost, snow, rain or runoff that they tell of."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from spreadable.facts import weather, work
from spreadable.files.cells.note_cells import HAZARD_WORDS, HAZARDS, hazards_in, states_of
from spreadable.files.cells.words import key
from spreadable.files.tables.cell_grid import matching
from spreadable.files.tables.fact_reader import FactReader
from spreadable.files.tables.headers import ColumnMeaning, Role
from spreadable.files.tables.table_columns import distinct, read_names, unknown_in
from spreadable.files.tables.table_layout import HeadedTable
from spreadable.logic.columns import Choices

_OF_REMARKS = r"\b(?:note|comment|remark|observation|issue|problem|memo|equipment)s?\b|^column \d+$"
_OF_NAMES = r"(?:.* )?(?:name|(?:land ?)?owner|landlord|contact|address|road|town(?:ship)?|company|crew)"
"""The header of a column in which Frost and Snow are people or places."""


def read_notes(reader: FactReader, *, is_diary: bool) -> None:
    """Join the columns of notes into one fact, and mark as unknown the hazards that any column mentions."""
    _add_hazards_in_notes(reader)
    table, roles = reader.table, (Role.NOTE, Role.ACTIVITY) if is_diary else (Role.NOTE,)
    remarks = (name for name in table.strange if re.search(_OF_REMARKS, key(name)))
    names = [name for name, heading in table.headings.items() if heading.role in roles]
    names += [name for name in remarks if matching(table.cells[name], "[a-zA-Z]{4}").any()]
    if names and work.notes not in reader.facts:
        notes = read_names(table.cells.select(pl.concat_str(names, separator="; ", ignore_nulls=True)).to_series())
        if notes.stated.any():
            reader.facts[work.notes] = notes
        for name in names:
            reader.understood[name] = [*reader.understood.get(name, ()), work.notes.name]


def _add_hazards_in_notes(reader: FactReader) -> None:
    """Make each hazard that a note tells of unknown, unless the row states it. No setting then fills it in."""
    for cells in _notes_of_hazards(reader.table):
        codes, notes = distinct(cells)
        told, doubted = list(map(hazards_in, notes)), np.zeros(len(codes), np.bool_)
        for fact in (fact for fact in HAZARDS if any(fact in each for each in told)):
            given = reader.facts.get(fact) or fact.blanks(len(codes))
            noted = np.array([fact in each for each in told])[codes] & ~given.stated
            if isinstance(ground := reader.facts.get(weather.soil_condition), Choices) and states_of(fact):
                noted &= ground.bits != states_of(fact)
            reader.facts[fact] = unknown_in(noted, fact, given)
            doubted |= noted
        reader.feedback.warn_of_rows(
            reader.table.lines[doubted],
            f'"{cells.name}" tells of frost, snow, rain, wet ground or runoff, so that is asked',
            "Answer it for that day, or give it a column of its own.",
        )


def _notes_of_hazards(table: HeadedTable) -> Iterator[pl.Series]:
    """Yield each column's notes that name a hazard. An unknown column counts as notes, or as its header's hazard."""
    for cells in table.cells:
        heading = table.headings.get(cells.name)
        if not heading and re.fullmatch(_OF_NAMES, key(cells.name)):
            continue
        if not heading and hazards_in(words := key(cells.name)):
            yield pl.Series(cells.name, np.where(matching(cells, r"(?i)[1-9]|^\W*(?:y|yes|x|true)\b"), words, ""))
        elif _may_hold_remarks(heading, cells) and (telling := matching(cells, HAZARD_WORDS)).any():
            yield cells.set(pl.Series(~telling), None)


def _may_hold_remarks(heading: ColumnMeaning | None, cells: pl.Series) -> bool:
    if not heading or heading.role in (Role.NOTE, Role.ACTIVITY):
        return True
    if work.method in heading.facts:
        return not cells.is_in(work.method.options).all()
    return weather.weather in heading.facts
