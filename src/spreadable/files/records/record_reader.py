"""Reads any of the farm's plain tables, by its `import` kind."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType
from typing import cast

from spreadable.errors import InputError
from spreadable.facts import crop, fertility, records, soil, work
from spreadable.facts.fact import AnyFact
from spreadable.facts.glossary import EVERY_FACT, FACTS
from spreadable.files.cells.words import key, listed
from spreadable.files.records import crop_table, fertilizer_table, soil_test_table, source_table, weather_table
from spreadable.files.records.crop_table import crop_named
from spreadable.files.records.fertilizer_table import NUTRIENTS
from spreadable.files.records.record_sheet import HeaderPattern, RecordRow, RecordSheet, Values, Vocabulary
from spreadable.files.settings import read_settings
from spreadable.files.tables.cell_grid import CellGrid
from spreadable.files.tables.headers import TableSchema
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.table_columns import column_of, overlaid
from spreadable.files.tables.table_layout import HeadedTable
from spreadable.files.tables.table_reader import TableSource, grids_of, read_log, read_sheets
from spreadable.logic.terms import Rows

_NONE: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True)
class _Form:
    name: str
    example: str
    terms: Sequence[HeaderPattern]
    entries: Callable[[RecordSheet], list[RecordRow]]
    needed: Sequence[AnyFact]
    """What says whose entry a row is."""
    telling: Sequence[AnyFact]
    """A sheet with any of these is plainly of this kind."""
    others: Sequence[AnyFact]
    """The rest of its facts."""
    plain: Callable[[str], str] = key
    """The words of a header that the terms must match."""

    def vocabulary(self, columns: Mapping[str, str]) -> Vocabulary:
        kind = TableSchema(self.name, self.example, lambda facts: not facts.isdisjoint(self.telling))
        return Vocabulary(kind, self.terms, columns, self.plain)


_FORMS = {
    "sources": _Form(
        "sources table",
        "Source, Species, Form, N, P2O5 and K2O",
        source_table.TERMS,
        source_table.entries,
        needed=[work.source],
        telling=[records.species, work.solids_pct, records.stored_gal, records.stored_ton, records.nh4_n],
        others=[work.date, work.form, records.n, records.p2o5, records.k2o, *source_table.FOR_PLANNING],
    ),
    "crops": _Form(
        "crops table",
        "Field, Year, Crop and Yield goal",
        crop_table.TERMS,
        crop_table.entries,
        needed=[soil.field, crop.crop_year],
        telling=[records.crop, records.yield_goal, records.actual_yield],
        others=[
            crop.planting_date,
            records.harvest_date,
            records.stand,
            records.regrowth_in,
            fertility.p_index,
            records.psnt_ppm,
        ],
        plain=crop_table.without_year,
    ),
    "soil-tests": _Form(
        "soil tests table",
        "Field, Date, Bray 1 P, Bray 1 K, OM and pH",
        soil_test_table.TERMS,
        soil_test_table.entries,
        needed=[soil.field],
        telling=[fertility.p_ppm, records.k_ppm, records.om_pct, records.ph],
        others=[work.date],
    ),
    "fertilizer": _Form(
        "fertilizer table",
        "Field, Date, Product and Rate (lb/ac)",
        fertilizer_table.TERMS,
        fertilizer_table.entries,
        needed=[soil.field],
        telling=[*NUTRIENTS, fertilizer_table.PRODUCT],
        others=[work.date, crop.crop_year],
    ),
    "storage": _Form(
        "storage table",
        "Source, From, To and Gallons removed",
        source_table.STORAGE_TERMS,
        source_table.storage_entries,
        needed=[work.source, work.date],
        telling=[records.removed_gal, records.removed_ton],
        others=[records.end_date],
    ),
    "weather": _Form(
        "weather table",
        "DATE, PRCP, SNOW and SNWD",
        weather_table.TERMS,
        weather_table.entries,
        needed=[work.date],
        telling=weather_table.FACTS,
        others=[],
    ),
}


def names_in(kind: str) -> list[str]:
    """The facts that a kind of table holds."""
    if kind == "log":
        return [*FACTS, "note"]
    form = _FORMS[kind]
    return [fact.name for fact in (*form.needed, *form.telling, *form.others)]


def read_table(
    kind: str, path: TableSource, *, columns: Mapping[str, str] = _NONE, settings: Mapping[str, object] = _NONE
) -> list[ParsedTable]:
    """The entries in each sheet. `columns` maps the user's headers to facts, and `settings` fills the blanks."""
    if kind == "log":
        values = cast(Values, read_settings(settings))
        return [_filled(each, values) for each in read_log(path, columns)]
    if kind not in _FORMS:
        raise InputError(f'There is no kind of table called "{kind}". Name {listed([*_FORMS, "log"], "or")}.')
    form = _FORMS[kind]
    values = cast(Values, read_settings(settings, find=form.vocabulary({}).fact))
    if records.crop in values:
        values[records.crop] = crop_named(str(values[records.crop]))
    grids, columns = _soil_grids(path, form, columns) if kind == "soil-tests" else (grids_of(path), columns)

    def read(table: HeadedTable, words: Vocabulary, name: str | None) -> ParsedTable:
        sheet = RecordSheet(table, words, name, values)
        owner = form.needed[0]
        if owner not in values and all(map(sheet.is_empty, sheet.columns(owner))):
            raise InputError(
                f"{table.grid.file} names no {owner.name}. If it is all for one, add --set {owner.name}=NAME. "
                f'If a column names them, say which, as in --column "Name={owner.name}".'
            )
        facts = [fact for fact in (*form.needed, *form.telling, *form.others) if fact.name in EVERY_FACT]
        return sheet.records(form.entries(sheet), facts, form.needed)

    return read_sheets(grids, form.vocabulary(columns), read)


def _soil_grids(path: TableSource, form: _Form, columns: Mapping[str, str]) -> tuple[list[CellGrid], Mapping[str, str]]:
    if isinstance(path, str | os.PathLike) and _is_xml(file := Path(path).expanduser()):
        return [soil_test_table.read_modus(file)], columns
    grids = [soil_test_table.without_marks(grid) for grid in grids_of(path)]
    if len(grids) == 1:
        grids[0], columns = soil_test_table.by_position(grids[0], form.vocabulary({}), columns)
    return grids, columns


def _is_xml(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            return stream.read(200).lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(b"<")
    except OSError:
        return False  # The reader of tables will say why.


def _filled(log: ParsedTable, values: Values) -> ParsedTable:
    facts = dict(log.facts.columns)
    for fact, value in values.items():
        constant = column_of(fact, [value] * log.facts.size)
        facts[fact] = overlaid(facts[fact], constant) if fact in facts else constant
    return replace(log, facts=Rows(log.facts.size, facts))
