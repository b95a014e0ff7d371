"""Finds and reads the tables of one kind in a file or a data frame. A file's content tells its format."""

import io
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, Protocol

import numpy as np
import polars as pl
from msgspec.structs import replace

from spreadable.actions import NameColumn
from spreadable.errors import InputError, Problem
from spreadable.facts import records, soil, work
from spreadable.facts.fact import TextFact
from spreadable.files import opening
from spreadable.files.cells.words import listed
from spreadable.files.opening import read_bytes
from spreadable.files.tables import repeats
from spreadable.files.tables.cell_grid import CellGrid, frame_grid, memory_grid, read_delimited
from spreadable.files.tables.diaries import diary_columns, only_applications, read_diary
from spreadable.files.tables.fact_reader import FactReader
from spreadable.files.tables.headers import FIELDS, Headers, TableSchema
from spreadable.files.tables.log_columns import read_qualifiers
from spreadable.files.tables.missing_header import numbered_columns, with_a_header
from spreadable.files.tables.parsed import Feedback, ParsedTable
from spreadable.files.tables.sheet_tables import find_tables
from spreadable.files.tables.table_columns import unknown_in
from spreadable.files.tables.table_layout import (
    HeadedTable,
    holds_dates,
    misaligned,
    sort_rows,
    with_sure_headings,
)
from spreadable.logic.columns import Numbers
from spreadable.logic.terms import Rows


class Frame(Protocol):
    """A polars or pandas data frame."""

    @property
    def columns(self) -> Any: ...


TableSource = str | os.PathLike[str] | Frame | Iterable[Mapping[str, Any]]
AS_NAMED: Mapping[str, str] = MappingProxyType({})
LEFT_OUT_AS_COPY = "Left out as a copy of other rows"


def read_fields(source: TableSource, columns: Mapping[str, str] = AS_NAMED) -> list[ParsedTable]:
    """Return the facts of the fields in each sheet of a fields table."""
    return read_tables(FIELDS, source, columns)


def read_tables(kind: TableSchema, source: TableSource, columns: Mapping[str, str]) -> list[ParsedTable]:
    return read_sheets(grids_of(source), Headers(kind, columns), lambda *table: read_entries(*table)[0])


def grids_of(source: TableSource) -> list[CellGrid]:
    return read_grids(source) if isinstance(source, str | os.PathLike) else [memory_grid(source)]


def read_sheets(
    grids: list[CellGrid], headers: Headers, read: Callable[[HeadedTable, Headers, str | None], ParsedTable]
) -> list[ParsedTable]:
    """Apply `read` to the tables that are of the headers' kind, leave out copies, and warn of the other tables."""
    found = FileTables(grids, headers)
    parsed: dict[HeadedTable, ParsedTable] = {}
    for table in fullest_first(found.wanted()):
        each = read(table, headers, found.label(table))
        copied = repeats.copied_rows(each, list(parsed.values()) if headers.kind.reads_hidden else [])
        if copied.any() and repeats.is_plainly_a_copy(table):
            each = each.without(copied, LEFT_OUT_AS_COPY)
        parsed[table] = replace(each, facts=_possibly_applied(each.facts)) if table.grid.hidden else each
    return found.in_order(parsed)


def _possibly_applied(rows: Rows) -> Rows:
    """Return the rows with each amount of fertilizer as anything from nothing up to itself."""
    stated = filter(rows.columns.__contains__, (records.n_lb_ac, records.p2o5_lb_ac, records.k2o_lb_ac))
    return rows.changed({fact: Numbers(rows.given(fact).low * 0, rows.given(fact).high) for fact in stated})


class FileTables:
    """Every table in one file."""

    def __init__(self, grids: list[CellGrid], headers: Headers) -> None:
        self.kind = kind = headers.kind
        grids = [with_a_header(grids[0], kind)] if len(grids) == 1 else grids
        self.tables = [table for grid in grids for table in find_tables(grid, headers)]
        if not self.tables:
            file = grids[0].file if grids else "The workbook"
            raise InputError(
                f"{file} is empty. A {kind.name} needs headers such as {kind.example}, and rows below them."
            )
        self._several_sheets = len({table.grid.sheet for table in self.tables}) > 1

    def wanted(self) -> list[HeadedTable]:
        visible = [each for each in self.tables if self.kind.reads_hidden or not each.grid.hidden]
        return _wanted(self.kind, visible or self.tables)

    def label(self, table: HeadedTable) -> str | None:
        """Return the label that tells a table apart in messages, if it needs one: its sheet, and its first column."""
        grid = table.grid
        if grid.first_column:
            return f"{grid.sheet or Path(grid.file).stem} (column {grid.first_column + 1})"
        return grid.sheet if self._several_sheets else None

    def in_order(self, read: Mapping[HeadedTable, ParsedTable]) -> list[ParsedTable]:
        """Return the tables that were `read`, in the file's order. The first warns of those that were not."""
        skipped = [self._skipped(table) for table in self.tables if table not in read and not table.is_preamble]
        first, *rest = (read[table] for table in self.tables if table in read)
        return [replace(first, warnings=[*skipped, *first.warnings]), *rest]

    def _skipped(self, table: HeadedTable) -> Problem:
        why = f"does not look like a {self.kind.name}" if table.cells.height else "has no rows"
        why = "is hidden" if table.grid.hidden and not self.kind.reads_hidden else why
        grid = table.grid
        if sum(each.grid.sheet == grid.sheet and not each.is_preamble for each in self.tables) == 1:
            return Problem(f"This sheet was skipped, as it {why}.", file=grid.file, sheet=grid.sheet)
        row = table.header_at + grid.first_line
        return Problem(f"The table that starts here was skipped, as it {why}.", "", grid.file, self.label(table), row)


def fullest_first(tables: list[HeadedTable]) -> list[HeadedTable]:
    """Return the tables in an order in which a copy or a summary comes after what it repeats."""
    return sorted(
        tables,
        key=lambda each: (
            each.grid.hidden,
            each.is_plan,
            not {soil.field, work.date} <= each.facts,
            -len(each.cells),
        ),
    )


def read_attributes(kind: TableSchema, grid: CellGrid, columns: Mapping[str, str]) -> ParsedTable:
    """Read a map layer's attributes. The first row is the header, and every other is an entry, even if empty."""
    headers, feedback = Headers(kind, columns), Feedback(grid.file, grid.sheet)
    names = grid.cells.row(0) if grid.cells.width else ()
    cells = grid.cells.rename(dict(zip(grid.cells.columns, names, strict=True)))[1:]
    headings = {name: heading for name in names if (heading := headers.read(name))}
    table = HeadedTable(grid, names, 0, headings, cells, np.arange(1, cells.height + 1))
    return read_facts(with_sure_headings(table, feedback), feedback, grid.sheet)


def _wanted(kind: TableSchema, tables: list[HeadedTable]) -> list[HeadedTable]:
    """Return the tables that are plainly of `kind`, or else those in which most columns are understood."""
    diaries = [table for table in tables if kind.is_log and diary_columns(table)]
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
    if list(table.header) == numbered_columns(table.grid):
        message = f'{table.grid.file} has no header row. Say what its columns hold, as "column 1" and so on.'
        return InputError(message, *(NameColumn(each.name, "date") for each in table.cells if holds_dates(each)))
    lack = f"has no {kind.required.name} column" if kind.required else "has no column that is understood"
    return InputError(
        f"{table.grid.file} {lack}. Its headers are {_seen(table)}. Use headers such as {kind.example}, "
        "or say what yours mean.",
        NameColumn("Parcel", "field"),
    )


def _no_rows(table: HeadedTable) -> InputError:
    return InputError(f"{table.grid.file} has the headers {_seen(table)}, but no rows. Add the entries below them.")


def read_entries(
    table: HeadedTable, headers: Headers, sheet: str | None, *, alone: bool = True
) -> tuple[ParsedTable, HeadedTable]:
    """Return a table's entries, and its footnotes. One that is `alone` in its file must have entries."""
    feedback = Feedback(table.grid.file, sheet)
    table = with_sure_headings(table, feedback)
    if not table.headings:
        raise _not_understood(headers.kind, table)
    table, totals, notes = sort_rows(table, feedback)
    if not table.cells.height and sheet is None and alone:
        raise _no_rows(table)
    parsed = read_facts(table, feedback, sheet, is_log=headers.kind.is_log)
    if totals.cells.height:
        parsed = replace(parsed, left_out=[read_facts(totals, Feedback(table.grid.file, sheet), sheet).facts])
    return parsed, notes


def read_facts(table: HeadedTable, feedback: Feedback, sheet: str | None, *, is_log: bool = False) -> ParsedTable:
    """Return the facts in every row of `table`."""
    diary = diary_columns(table) if is_log else []
    table, status = only_applications(table, diary, feedback) if diary else (table, None)
    fact_reader = FactReader(table, feedback)
    if status and status.stated.any():
        fact_reader.add(diary[0], {work.was_spread: status})
    fact_reader.read_columns()
    notes = read_diary(fact_reader, diary) if diary else {}
    if is_log:
        read_qualifiers(fact_reader, is_diary=bool(diary))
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
    """Return the sheets of a workbook, or the one table of another file. "-" is standard input."""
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
