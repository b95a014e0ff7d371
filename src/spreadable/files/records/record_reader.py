"""Reads a table of farm records by its kind, such as "crops" or "soil-tests"."""

import os
from collections.abc import Callable, Mapping, Sequence, Set
from pathlib import Path
from types import MappingProxyType
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import SetFact
from spreadable.errors import InputError
from spreadable.facts import crop, fertility, records, soil, work
from spreadable.facts.fact import AnyFact
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.farm.names import Names
from spreadable.files.cells.crop_cells import crop_named
from spreadable.files.cells.fertilizer_cells import NUTRIENTS
from spreadable.files.cells.words import Unreadable, listed, squeezed
from spreadable.files.opening import first_characters
from spreadable.files.records import (
    crop_table,
    fertilizer_table,
    herd_table,
    soil_test_table,
    source_table,
    weather_table,
)
from spreadable.files.records.misfiled_columns import refuse_misfiled
from spreadable.files.records.modus import read_modus
from spreadable.files.records.record_sheet import RecordRow, RecordSheet, Values
from spreadable.files.settings import read_changes, read_settings
from spreadable.files.tables.cell_grid import CellGrid
from spreadable.files.tables.headers import LOG, HeaderPattern, Headers, HeaderWords, TableSchema, all_words
from spreadable.files.tables.log_reader import read_log
from spreadable.files.tables.missing_header import with_a_header
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.table_columns import column_of, overlaid
from spreadable.files.tables.table_layout import HeadedTable
from spreadable.files.tables.table_reader import TableSource, grids_of, read_sheets
from spreadable.judging.known import Value
from spreadable.logic.terms import Rows

_NONE: Mapping[str, str] = MappingProxyType({})


class _RecordKind(Struct, frozen=True):
    name: str
    example: str
    patterns: Sequence[HeaderPattern]
    entries: Callable[[RecordSheet], list[RecordRow]]
    needed: Sequence[AnyFact]
    """The facts that every row must state. The first says what the row is about, such as its field or source."""
    telling: Sequence[AnyFact]
    """A sheet with any of these is plainly of this kind."""
    words: HeaderWords = all_words
    only_in_diaries: Sequence[AnyFact] = ()

    @property
    def facts(self) -> list[AnyFact]:
        """The facts that the table keeps."""
        every = dict.fromkeys([*self.needed, *(each.fact for each in self.patterns)])
        return [fact for fact in every if EVERY_FACT.get(fact.name) is fact and fact not in self.only_in_diaries]

    def headers(self, columns: Mapping[str, str]) -> Headers:
        def suits(facts: Set[AnyFact]) -> bool:
            return not facts.isdisjoint(self.telling)

        dated = work.date in self.facts
        schema = TableSchema(
            self.name, self.example, suits, reads_hidden=dated, patterns=self.patterns, words=self.words
        )
        return Headers(schema, columns)


_KINDS = {
    "sources": _RecordKind(
        "sources table",
        "Source, Species, Form, N, P2O5 and K2O",
        source_table.PATTERNS,
        source_table.entries,
        needed=[work.source],
        telling=[records.species, work.solids_pct, records.stored_gal, records.stored_ton, records.nh4_n],
    ),
    "crops": _RecordKind(
        "crops table",
        "Field, Year, Crop and Yield goal",
        crop_table.PATTERNS,
        crop_table.entries,
        needed=[soil.field, crop.crop_year],
        telling=[records.crop, records.yield_goal, records.actual_yield],
        words=crop_table.without_year,
        only_in_diaries=[work.date, records.previous_crop],
    ),
    "soil-tests": _RecordKind(
        "soil tests table",
        "Field, Date, Bray 1 P, Bray 1 K, OM and pH",
        soil_test_table.PATTERNS,
        soil_test_table.entries,
        needed=[soil.field],
        telling=[fertility.p_ppm, records.k_ppm, records.om_pct, records.ph],
    ),
    "fertilizer": _RecordKind(
        "fertilizer table",
        "Field, Date, Product and Rate (lb/ac)",
        fertilizer_table.PATTERNS,
        fertilizer_table.entries,
        needed=[soil.field],
        telling=[*NUTRIENTS, fertilizer_table.PRODUCT],
    ),
    "herd": _RecordKind(
        "herd table",
        "Group, Animal, Weight (lb), Head and Source",
        herd_table.PATTERNS,
        herd_table.entries,
        needed=[records.group, records.animal, records.head, work.source],
        telling=[records.animal, records.head],
    ),
    "storage": _RecordKind(
        "storage table",
        "Source, From, To and Gallons removed",
        source_table.STORAGE_PATTERNS,
        source_table.storage_entries,
        needed=[work.source, work.date],
        telling=[records.removed_gal, records.removed_ton],
    ),
    "weather": _RecordKind(
        "weather table",
        "DATE, PRCP, SNOW and SNWD",
        weather_table.PATTERNS,
        weather_table.entries,
        needed=[work.date],
        telling=weather_table.FACTS,
    ),
}


def names_in(kind: str) -> list[str]:
    """Return the names of the facts that a kind of table holds."""
    if kind == "log":
        return [*FACTS, "note"]
    return [each.name for each in _KINDS[kind].facts] + ["product"] * (kind == "fertilizer")


def read_cells(kind: str, given: Mapping[str, object]) -> dict[AnyFact, Value | None]:
    """Return the values of cells that were typed for one row of a table. A blank gives None."""
    facts = {squeezed(fact.name): fact for fact in _KINDS[kind].facts}

    def find(name: str) -> AnyFact:
        if not (fact := facts.get(squeezed(name))):
            names = [each.name for each in facts.values()]
            raise InputError(f'A {_KINDS[kind].name} has no fact called "{name}". Name {listed(names, "or")}.')
        return fact

    values = read_changes(given, find=find)
    if name := values.get(records.crop):
        try:
            values[records.crop] = crop_named(str(name))
        except Unreadable as error:
            raise InputError(f"crop={name}: {error}") from None
    return values


def read_table(
    kind: str,
    path: TableSource,
    *,
    columns: Mapping[str, str] = _NONE,
    settings: Mapping[str, object] = _NONE,
    fields: Callable[[], Names] = Names,
) -> list[ParsedTable]:
    """Return the entries in each sheet. `columns` maps the user's headers to facts, and `settings` fills blanks."""
    if kind == "log":
        values = cast(Values, read_settings(settings))
        return [_filled(each, values) for each in refuse_misfiled(kind, read_log(path, columns, fields), columns)]
    if kind not in _KINDS:
        raise InputError(f'There is no kind of table called "{kind}". Name {listed([*_KINDS, "log"], "or")}.')
    spec = _KINDS[kind]
    values = cast(Values, read_settings(settings, find=spec.headers({}).fact))
    if records.crop in values:
        values[records.crop] = crop_named(str(values[records.crop]))
    grids, columns = _soil_grids(path, spec, columns) if kind == "soil-tests" else (grids_of(path), columns)

    def read(table: HeadedTable, _: Headers, name: str | None) -> ParsedTable:
        sheet = RecordSheet(table, name, values)
        owner = spec.needed[0]
        if owner not in values and all(map(sheet.is_empty, sheet.columns(owner))):
            raise InputError(
                f"{table.grid.file} names no {owner.name}. "
                "If a column names them, say which. If it is all for one, give its name.",
                SetFact(owner.name, "NAME"),
            )
        return sheet.records(spec.entries(sheet), spec.facts, spec.needed)

    return refuse_misfiled(kind, read_sheets(grids, spec.headers(columns), read), columns)


def headed_grids(kind: str, path: TableSource) -> list[CellGrid]:
    """Return a file's cells. A table with no header is given one: "column 1", "column 2" and so on."""
    named = {"1": "ignore"}  # SnapPlus's soil tests are refused until some column is named.
    grids = _soil_grids(path, _KINDS[kind], named)[0] if kind == "soil-tests" else grids_of(path)
    schema = _KINDS[kind].headers({}).kind if kind in _KINDS else LOG
    return [with_a_header(grids[0], schema)] if len(grids) == 1 else grids


def _soil_grids(
    path: TableSource, spec: _RecordKind, columns: Mapping[str, str]
) -> tuple[list[CellGrid], Mapping[str, str]]:
    if isinstance(path, str | os.PathLike) and _is_xml(file := Path(path).expanduser()):
        return [read_modus(file)], columns
    grids = [soil_test_table.without_marks(grid) for grid in grids_of(path)]
    if len(grids) == 1:
        grids[0], columns = soil_test_table.by_position(grids[0], spec.headers({}), columns)
    return grids, columns


def _is_xml(file: Path) -> bool:
    try:
        return first_characters(file).startswith("<")
    except OSError:
        return False  # The reader of tables will say why.


def _filled(log: ParsedTable, values: Values) -> ParsedTable:
    facts = dict(log.facts.columns)
    for fact, value in values.items():
        constant = column_of(fact, [value] * log.facts.size)
        facts[fact] = overlaid(facts[fact], constant) if fact in facts else constant
    return replace(log, facts=Rows(log.facts.size, facts))
