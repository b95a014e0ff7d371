"""Reads users' tables into facts."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Protocol, TypeVar

import numpy as np

from spreadable.errors import InputError, Problem
from spreadable.facts.fact import TextFact
from spreadable.files.cells.words import listed
from spreadable.files.sheets.frames import memory_grid
from spreadable.files.sheets.grids import Grid, read_grids
from spreadable.files.tables.account import Account
from spreadable.files.tables.asides import without_asides
from spreadable.files.tables.diaries import diary_columns, only_applications, read_diary
from spreadable.files.tables.gathering import Gatherer
from spreadable.files.tables.headers import Headers
from spreadable.files.tables.kinds import FIELDS, LOG, Kind
from spreadable.files.tables.layout import Table, find_table
from spreadable.files.tables.merging import unknown_in
from spreadable.files.tables.ragged import misaligned
from spreadable.files.tables.records import Records
from spreadable.files.tables.rivals import settled
from spreadable.logic.terms import Rows


class Frame(Protocol):
    """A polars or pandas data frame."""

    @property
    def columns(self) -> Any: ...


Source = str | os.PathLike[str] | Frame | Iterable[Mapping[str, Any]]
H = TypeVar("H", bound=Headers)
_AS_NAMED: Mapping[str, str] = MappingProxyType({})


def read_log(source: Source, columns: Mapping[str, str] = _AS_NAMED) -> list[Records]:
    """The applications in each sheet of a log or a diary. `columns` maps the user's headers to facts."""
    return read_tables(LOG, source, columns)


def read_fields(source: Source, columns: Mapping[str, str] = _AS_NAMED) -> list[Records]:
    """What each sheet of a fields table says of each field."""
    return read_tables(FIELDS, source, columns)


def read_tables(kind: Kind, source: Source, columns: Mapping[str, str]) -> list[Records]:
    return read_sheets(grids_of(source), Headers(kind, columns), _read)


def grids_of(source: Source) -> list[Grid]:
    return read_grids(source) if isinstance(source, str | os.PathLike) else [memory_grid(source)]


def read_sheets(grids: list[Grid], headers: H, read: Callable[[Table, H, str | None], Records]) -> list[Records]:
    """Reads the sheets that are of the headers' kind, and warns of the others."""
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


def read_attributes(kind: Kind, grid: Grid, columns: Mapping[str, str]) -> Records:
    """A table that a program wrote: its first row is the header, and every other is an entry, even if empty."""
    headers, account = Headers(kind, columns), Account(grid.file, grid.sheet)
    names = grid.cells.row(0) if grid.cells.width else ()
    cells = grid.cells.rename(dict(zip(grid.cells.columns, names, strict=True)))[1:]
    headings = {name: heading for name in names if (heading := headers.read(name))}
    table = Table(grid, names, 0, headings, cells, np.arange(1, cells.height + 1))
    return _records(settled(table, account), account, grid.sheet, [])


def _wanted(kind: Kind, tables: list[Table]) -> list[Table]:
    """The sheets that are plainly of the kind. If none is, those in which most is understood."""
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


def _seen(table: Table) -> str:
    return listed((f'"{header.strip()[:40]}"' for header in table.header if header), most=20)


def _not_understood(kind: Kind, table: Table) -> InputError:
    lack = f"has no {kind.required.name} column" if kind.required else "has no column that is understood"
    return InputError(
        f"{table.grid.file} {lack}. Its headers are {_seen(table)}. Use headers such as {kind.example}, "
        f'or say what yours mean, as in --column "Parcel=field".'
    )


def _no_rows(table: Table) -> InputError:
    return InputError(f"{table.grid.file} has the headers {_seen(table)}, but no rows. Add the entries below them.")


def _read(table: Table, headers: Headers, sheet: str | None) -> Records:
    account = Account(table.grid.file, sheet)
    table = settled(table, account)
    if not table.headings:
        raise _not_understood(headers.kind, table)
    table = without_asides(table, headers, account)
    if not table.cells.height and sheet is None:
        raise _no_rows(table)
    diary = diary_columns(table) if headers.kind.may_be_diary else []
    if diary:
        table = only_applications(table, diary, account)
    return _records(table, account, sheet, diary)


def _records(table: Table, account: Account, sheet: str | None, diary: list[str]) -> Records:
    gatherer = Gatherer(table, account)
    gatherer.read_columns()
    notes = read_diary(gatherer, diary) if diary else {}
    shifted = misaligned(table, account)
    facts = {
        fact: column if isinstance(fact, TextFact) else unknown_in(shifted, fact, column)
        for fact, column in gatherer.facts.items()
    }
    cells = table.cells[table.shown]
    return Records(
        file=table.grid.file,
        sheet=sheet,
        lines=table.lines,
        facts=Rows(cells.height, dict(facts.items())),
        cells=cells,
        understood={name: gatherer.understood[name] for name in cells.columns if name in gatherer.understood},
        ignored=[name for name in cells.columns if name not in gatherer.understood],
        problems=account.problems,
        warnings=account.warnings,
        notes=notes,
    )
