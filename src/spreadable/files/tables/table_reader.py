"""Reads a log or a fields table from a file or a data frame. A file's content tells its format."""

import io
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Protocol

import numpy as np
import polars as pl

from spreadable.actions import NameColumn
from spreadable.errors import InputError, Problem
from spreadable.facts.fact import TextFact
from spreadable.files import opening
from spreadable.files.cells.words import listed
from spreadable.files.opening import read_bytes
from spreadable.files.tables.cell_grid import CellGrid, frame_grid, memory_grid, read_delimited
from spreadable.files.tables.diaries import diary_columns, only_applications, read_diary
from spreadable.files.tables.headers import FIELDS, LOG, Headers, TableSchema
from spreadable.files.tables.parsed import Feedback, ParsedTable
from spreadable.files.tables.table_columns import FactReader, unknown_in
from spreadable.files.tables.table_layout import HeadedTable, find_table, misaligned, only_entries, with_sure_headings
from spreadable.logic.terms import Rows


class Frame(Protocol):
    """A polars or pandas data frame."""

    @property
    def columns(self) -> Any: ...


TableSource = str | os.PathLike[str] | Frame | Iterable[Mapping[str, Any]]
_AS_NAMED: Mapping[str, str] = MappingProxyType({})


def read_log(source: TableSource, columns: Mapping[str, str] = _AS_NAMED) -> list[ParsedTable]:
    """Return the applications in each sheet of a log or a diary. `columns` maps the user's headers to facts."""
    return read_tables(LOG, source, columns)


def read_fields(source: TableSource, columns: Mapping[str, str] = _AS_NAMED) -> list[ParsedTable]:
    """Return the facts of the fields in each sheet of a fields table."""
    return read_tables(FIELDS, source, columns)


def read_tables(kind: TableSchema, source: TableSource, columns: Mapping[str, str]) -> list[ParsedTable]:
    return read_sheets(grids_of(source), Headers(kind, columns), _read)


def grids_of(source: TableSource) -> list[CellGrid]:
    return read_grids(source) if isinstance(source, str | os.PathLike) else [memory_grid(source)]


def read_sheets(
    grids: list[CellGrid], headers: Headers, read: Callable[[HeadedTable, Headers, str | None], ParsedTable]
) -> list[ParsedTable]:
    """Apply `read` to the sheets that are of the headers' kind, and warn of the others."""
    kind = headers.kind
    tables = [table for grid in grids if (table := find_table(grid, headers))]
    if not tables:
        file = grids[0].file if grids else "The workbook"
        raise InputError(f"{file} is empty. A {kind.name} needs headers such as {kind.example}, and rows below them.")
    wanted = _wanted(kind, tables)
    skipped = [
        Problem(f"This sheet was skipped, as it {why}.", file=table.grid.file, sheet=table.grid.sheet)
        for table in tables
        if table not in wanted
        for why in [f"does not look like a {kind.name}" if table.cells.height else "has no rows"]
    ]
    first, *rest = (read(table, headers, table.grid.sheet if len(tables) > 1 else None) for table in wanted)
    return [replace(first, warnings=[*skipped, *first.warnings]), *rest]


def read_attributes(kind: TableSchema, grid: CellGrid, columns: Mapping[str, str]) -> ParsedTable:
    """Read a map layer's attributes. The first row is the header, and every other is an entry, even if empty."""
    headers, feedback = Headers(kind, columns), Feedback(grid.file, grid.sheet)
    names = grid.cells.row(0) if grid.cells.width else ()
    cells = grid.cells.rename(dict(zip(grid.cells.columns, names, strict=True)))[1:]
    headings = {name: heading for name in names if (heading := headers.read(name))}
    table = HeadedTable(grid, names, 0, headings, cells, np.arange(1, cells.height + 1))
    return _records(with_sure_headings(table, feedback), feedback, grid.sheet, [])


def _wanted(kind: TableSchema, tables: list[HeadedTable]) -> list[HeadedTable]:
    """Return the sheets that are plainly of `kind`, or else those in which most columns are understood."""
    diaries = [table for table in tables if kind.may_be_diary and diary_columns(table)]
    usable = [
        each for each in tables if (kind.required in each.facts if kind.required else each.facts) or each in diaries
    ]
    if not usable:
        raise _not_understood(kind, max(tables, key=lambda table: table.cells.height))
    suited = [each for each in usable if each in diaries or kind.suits(each.facts)]
    suited = [each for each in suited if not each.is_summary] or suited
    most = max(len(each.facts) for each in usable)
    wanted = suited or [each for each in usable if len(each.facts) == most]
    if not any(each.cells.height for each in wanted):
        raise _no_rows(wanted[0])
    return [each for each in wanted if each.cells.height]


def _seen(table: HeadedTable) -> str:
    return listed((f'"{header.strip()[:40]}"' for header in table.header if header), most=20)


def _not_understood(kind: TableSchema, table: HeadedTable) -> InputError:
    lack = f"has no {kind.required.name} column" if kind.required else "has no column that is understood"
    return InputError(
        f"{table.grid.file} {lack}. Its headers are {_seen(table)}. Use headers such as {kind.example}, "
        "or say what yours mean.",
        NameColumn("Parcel", "field"),
    )


def _no_rows(table: HeadedTable) -> InputError:
    return InputError(f"{table.grid.file} has the headers {_seen(table)}, but no rows. Add the entries below them.")


def _read(table: HeadedTable, headers: Headers, sheet: str | None) -> ParsedTable:
    feedback = Feedback(table.grid.file, sheet)
    table = with_sure_headings(table, feedback)
    if not table.headings:
        raise _not_understood(headers.kind, table)
    table = only_entries(table, headers, feedback)
    if not table.cells.height and sheet is None:
        raise _no_rows(table)
    diary = diary_columns(table) if headers.kind.may_be_diary else []
    if diary:
        table = only_applications(table, diary, feedback)
    return _records(table, feedback, sheet, diary)


def _records(table: HeadedTable, feedback: Feedback, sheet: str | None, diary: list[str]) -> ParsedTable:
    fact_reader = FactReader(table, feedback)
    fact_reader.read_columns()
    notes = read_diary(fact_reader, diary) if diary else {}
    shifted = misaligned(table, feedback)
    facts = {
        fact: column if isinstance(fact, TextFact) else unknown_in(shifted, fact, column)
        for fact, column in fact_reader.facts.items()
    }
    cells = table.cells[table.shown]
    return ParsedTable(
        file=table.grid.file,
        sheet=sheet,
        lines=table.lines,
        facts=Rows(cells.height, dict(facts.items())),
        cells=cells,
        understood={name: fact_reader.understood[name] for name in cells.columns if name in fact_reader.understood},
        ignored=[name for name in cells.columns if name not in fact_reader.understood],
        problems=feedback.problems,
        warnings=feedback.warnings,
        notes=notes,
    )


_ZIP, _OLE, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"


def read_grids(path: str | os.PathLike[str]) -> list[CellGrid]:
    """Return the visible sheets of a workbook, or the one table of another file. "-" is standard input."""
    name, data = read_bytes(path)
    if data.startswith((_ZIP, _OLE)):
        from spreadable.files.tables.workbooks import read_workbook  # Its imports would slow every check of a CSV file.

        return read_workbook(name, data)
    if data.startswith(_PARQUET):
        return [_read_parquet(name, data)]
    return [read_delimited(name, data)]


def _read_parquet(name: str, data: bytes) -> CellGrid:
    try:
        table = pl.scan_parquet(io.BytesIO(data))
        opening.check_shape(name, table.select(pl.len()).collect().item(), len(table.collect_schema()))
        return frame_grid(table.collect(), name)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}). Export it again.") from None
