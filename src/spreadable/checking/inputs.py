"""The files of a check, read once, so that they can be judged again under other settings or answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spreadable.checking.asking.answers import Answers, with_answers
from spreadable.checking.case import Case
from spreadable.checking.fields import FieldsTable
from spreadable.checking.gathering import Gatherer
from spreadable.checking.log import Log
from spreadable.checking.options import today
from spreadable.checking.report import ROWS_KEPT, Report, Workings
from spreadable.checking.warnings import oddities
from spreadable.errors import InputError, Problem
from spreadable.facts.fact import Fact
from spreadable.facts.glossary import FACTS
from spreadable.facts.work import date
from spreadable.files.tables.headers import LOG, header_key
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.table_reader import read_fields, read_log
from spreadable.judging.known import Value
from spreadable.law.books import Law
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number

if TYPE_CHECKING:
    from spreadable.farm.snapshot import FarmSnapshot
    from spreadable.progress import Progress

Settings = Mapping[Fact[Any], Value]


@dataclass(frozen=True)
class Unanswered:
    """All that the files and the settings say, cut into zones. Laying answers under it is quick."""

    log: Log
    tables: list[ParsedTable]
    case: Case
    problems: list[Problem]
    warnings: list[Problem]

    def report(self, answers: Answers) -> Report:
        stated, unmatched = with_answers(self.case.stated, answers)
        case = replace(self.case, stated=stated)
        return Report(
            [*self.problems, *answers.problems],
            [*self.warnings, *unmatched, *oddities(self.log, case.judgement)],
            Workings(self.log, self.tables, answers, case),
        )


@dataclass(frozen=True)
class Inputs:
    law: Law
    sources: list[Any]
    log: Log
    fields: Log
    farm: "FarmSnapshot | None"
    progress: "Progress | None"
    repeated: Sequence[int] = ()
    """The entries of the farm's log that the applications repeat."""

    @classmethod
    def read(
        cls,
        law: Law,
        log: Any = None,
        *,
        fields: Any = None,
        farm: "str | PathLike[str] | FarmSnapshot | None" = None,
        columns: Mapping[str, str] | None = None,
        progress: "Progress | None" = None,
    ) -> Self:
        """The arguments are those of `check`."""
        sources, columns = _sources(log), columns or {}
        applications = _read_logs(sources, columns)
        field_rows = Log([] if fields is None else read_fields(fields, columns))
        _refuse_unused(columns, [*applications.tables, *field_rows.tables])
        read = cls(law, sources, applications, field_rows, None, progress)
        if isinstance(farm, str | PathLike):
            from spreadable.store.loading import load  # Loads the geometry.

            stored = load(farm)
            return replace(read, repeated=stored.entries_repeated_by(sources, applications.rows)).on(stored.snapshot)
        return read.on(farm) if farm else read

    @classmethod
    def of_a_log(cls, law: Law, file: Path, columns: Mapping[str, str], farm: str | None = None) -> Self:
        """One of many files, which need not have every one of the `columns`, and may not be a log at all."""
        log = _read_logs([file], columns)
        if not any(table.notes or LOG.suits(set(FACTS.values()) & set(table.facts.columns)) for table in log.tables):
            lack = "does not look like a log of manure, as it has no rate, amount or method"
            raise InputError(
                f'{file} {lack}. If it is one, say what its headers mean, as in --column "Gals=total_gal".'
            )
        return cls(law, [file], replace(log, farms=[farm or file.stem] * len(log.tables)), Log([]), None, None)

    def on(self, farm: "FarmSnapshot") -> Self:
        return replace(self, log=replace(self.log, farms=[farm.name] * max(len(self.log.tables), 1)), farm=farm)

    def check(self, settings: Settings, answers: Answers) -> Report:
        if not self.sources and not settings:
            raise InputError(
                "There is nothing to check. Give a log, or describe one application with --set FACT=VALUE or --ask."
            )
        return self.gather(settings).report(answers)

    def gather(self, settings: Settings) -> Unanswered:
        undated: Settings = {} if self.sources else {date: Range(day_number(today()))}
        gathered, fields = Gatherer(self.log, {**undated, **settings}), self.fields
        table = FieldsTable(fields.rows, fields.tables[0].file, fields) if fields.tables else None
        case = Case.gather(
            self.law, gathered, fields=table, farm=self.farm, repeated=self.repeated, progress=self.progress
        )
        tables = [*self.log.tables, *fields.tables]
        problems = [*(each for table in tables for each in table.problems), *gathered.problems]
        warnings = [*(each for table in tables for each in table.warnings), *gathered.warnings]
        return Unanswered(self.log, tables, case, problems, warnings)


def _sources(log: Any) -> list[Any]:
    if log is None:
        return []
    if isinstance(log, Mapping):
        return [[log]]
    several_files = isinstance(log, list | tuple) and log and all(isinstance(each, str | PathLike) for each in log)
    return list(log) if several_files else [log]


def _read_logs(sources: list[Any], columns: Mapping[str, str]) -> Log:
    """A log is its farm's name. Logs of one name in several folders take their folders' names too."""
    read = [(source, list(map(_lightened, read_log(source, columns)))) for source in sources]
    if read and not any(table.facts.size for _, tables in read for table in tables):
        raise InputError(f"{read[0][1][0].file} holds no manure application. Name its notes with --column THEIRS=note.")
    stems = [Path(tables[0].file).stem for _, tables in read]
    farms = [
        stem if stems.count(stem) == 1 else f"{Path(source).resolve().parent.name}/{stem}"
        for stem, (source, _) in zip(stems, read, strict=True)
    ]
    return Log(
        [table for _, tables in read for table in tables],
        [name for name, (_, tables) in zip(farms, read, strict=True) for _ in tables],
    )


def _lightened(table: ParsedTable) -> ParsedTable:
    return replace(table, cells=table.cells.clear()) if table.facts.size > ROWS_KEPT else table


def _refuse_unused(columns: Mapping[str, str], tables: list[ParsedTable]) -> None:
    headers = dict.fromkeys(header for table in tables for header in table.cells.columns)
    for theirs, ours in columns.items():
        if header_key(theirs) not in map(header_key, headers):
            raise InputError(f'--column "{theirs}={ours}": no table has that column. They have: {", ".join(headers)}.')
