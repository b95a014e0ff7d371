"""Reads users' logs, and a table of fields, into jobs to evaluate."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import NameColumn
from spreadable.errors import InputError, Problem
from spreadable.evaluate.jobs import Jobs, PlacedRows, TablePlace
from spreadable.facts.glossary import FACTS
from spreadable.facts.soil import field
from spreadable.farm.names import Names
from spreadable.files.tables.headers import LOG, header_key
from spreadable.files.tables.parsed import ParsedTable
from spreadable.logic.terms import Rows, joined

ROWS_KEPT = 100_000
"""A table of more rows than this has its raw cells dropped once its facts are read, to save memory."""


class JobLogs(Struct, frozen=True):
    jobs: Jobs
    """The jobs to evaluate. With no log, there is one job that states nothing."""
    sources: Sequence[Any]
    logs: Sequence[ParsedTable]
    fields: Sequence[ParsedTable] = ()

    @property
    def tables(self) -> list[ParsedTable]:
        return [*self.logs, *self.fields]

    @property
    def problems(self) -> list[Problem]:
        return [each for table in self.tables for each in table.problems]

    @property
    def warnings(self) -> list[Problem]:
        return [each for table in self.tables for each in table.warnings]


def read_job_logs(
    log: Any = None, fields: Any = None, columns: Mapping[str, str] | None = None, of_farm: Names | None = None
) -> JobLogs:
    """Read `log`, which is a path, several paths, rows or a data frame; and `fields`, which is one of those."""
    columns, known = columns or {}, of_farm or Names()
    if fields is None:
        read = _read(_sources(log), columns, lambda: known)
    else:
        from spreadable.files.tables.table_reader import read_fields  # Loads Polars.

        tables = read_fields(fields, columns)
        listed = PlacedRows(joined([each.facts for each in tables]), [_place(each) for each in tables])
        read = _read(_sources(log), columns, lambda: known.adding(listed.rows[field]))
        read = replace(read, jobs=replace(read.jobs, fields=listed), fields=tables)
    headers = dict.fromkeys(header for table in read.tables for header in table.cells.columns)
    for theirs in columns:
        if header_key(theirs) not in map(header_key, headers):
            raise InputError(f'No table has the column "{theirs}". They have: {", ".join(headers)}.')
    return read


def read_one_of_many(file: Path, columns: Mapping[str, str], farm: str | None) -> JobLogs:
    """Read a file that need not have every one of the `columns`, and may not be a log at all."""
    read = _read([file], columns)
    if not any(table.notes or LOG.suits(set(FACTS.values()) & set(table.facts.columns)) for table in read.logs):
        raise InputError(
            f"{file} does not look like a log of manure, as it has no rate, amount or method. "
            "If it is one, say what its headers mean.",
            NameColumn("Gals", "total_gal"),
        )
    return replace(read, jobs=replace(read.jobs, tables=[_place(each, farm or file.stem) for each in read.logs]))


def _sources(log: Any) -> list[Any]:
    if log is None:
        return []
    if isinstance(log, Mapping):
        return [[log]]
    several_files = isinstance(log, list | tuple) and log and all(isinstance(each, str | PathLike) for each in log)
    return list(log) if several_files else [log]


def _read(sources: list[Any], columns: Mapping[str, str], fields: Callable[[], Names] = Names) -> JobLogs:
    """Return the logs as jobs. Each log's farm is named after its file, and its folder too if two share a name."""
    if not sources:
        return JobLogs(Jobs(Rows(1, {})), [], [])
    from spreadable.files.tables.log_reader import read_log  # Loads Polars.

    read = [list(map(_lightened, read_log(source, columns, fields))) for source in sources]
    tables = [table for each in read for table in each]
    if not any(table.facts.size for table in tables):
        message = f"{tables[0].file} holds no manure application. If it is a diary, say which column holds its notes."
        raise InputError(message, NameColumn("THEIRS", "note"))
    stems = [Path(each[0].file).stem for each in read]
    places = [
        _place(table, stem if stems.count(stem) == 1 else f"{Path(source).resolve().parent.name}/{stem}")
        for stem, source, each in zip(stems, sources, read, strict=True)
        for table in each
    ]
    return JobLogs(Jobs(joined([table.facts for table in tables]), places), sources, tables)


def _place(table: ParsedTable, farm: str = "") -> TablePlace:
    return TablePlace(table.file, table.sheet, table.lines, farm)


def _lightened(table: ParsedTable) -> ParsedTable:
    return replace(table, cells=table.cells.clear()) if table.facts.size > ROWS_KEPT else table
