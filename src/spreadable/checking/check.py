"""The main job: gather the facts of a log, and judge them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spreadable.checking.answers import Answers, read_answers
from spreadable.checking.case import Case
from spreadable.checking.fields import FieldsTable
from spreadable.checking.gathering import Gatherer
from spreadable.checking.log import Log
from spreadable.checking.options import read_law, read_settings, today
from spreadable.checking.report import ROWS_KEPT, Report, Workings
from spreadable.checking.warnings import oddities
from spreadable.errors import InputError
from spreadable.facts.work import date
from spreadable.files.tables.headers import header_key
from spreadable.files.tables.reader import read_fields, read_log
from spreadable.files.tables.records import Records
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number

if TYPE_CHECKING:
    from spreadable.farm.contents import Contents


def check(
    log: Any = None,
    *,
    fields: Any = None,
    farm: str | PathLike[str] | None = None,
    set: Mapping[str, object] | None = None,
    columns: Mapping[str, str] | None = None,
    answers: str | PathLike[str] | None = None,
    rules: str | Iterable[str] | None = None,
    edition: str = "in-force",
    local: Iterable[str | PathLike[str]] | str | PathLike[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    """Judge each application of a log.

    Args:
        log: A path, a list of paths, rows as dicts, or a polars or pandas frame. Without one, the application that
            `set` describes is judged.
        fields: A table of facts about each field, in any of the same forms.
        farm: A farm file. Each application on one of its mapped fields is judged zone by zone.
        set: Facts for every row that does not state its own.
        columns: The fact that each of your headers means, where its name does not say.
        answers: An answer sheet, which fills blanks.
        rules: The rule books to check. The default is all.
        edition: "in-force" or "proposal-2017".
        local: Files of a county's or a permit's own rules.
        progress: Is told how many more fields have been cut into zones, and of how many.

    Raises:
        InputError: The input cannot be used at all. A bad cell raises nothing, and is listed in `Report.problems`.
    """
    law = read_law(rules, edition, local)
    settings = read_settings(set or {})
    if log is None and not settings:
        raise InputError("There is nothing to check. Give a log, or describe one application with --set FACT=VALUE.")
    if log is None:
        settings = {date: Range(day_number(today())), **settings}
    applications = _read_logs(_sources(log), columns or {})
    field_rows = Log([] if fields is None else read_fields(fields, columns or {}))
    tables = [*applications.tables, *field_rows.tables]
    _refuse_unused(columns or {}, tables)
    sheet = Answers() if answers is None else read_answers(answers)
    contents = None if farm is None else _load_farm(farm)
    if contents:
        applications = replace(applications, farms=[contents.name] * max(len(applications.tables), 1))

    gathered = Gatherer(applications, settings)
    table = FieldsTable(field_rows.rows, field_rows.tables[0].file, field_rows) if field_rows.tables else None
    case = Case.gather(
        law, gathered, fields=table, farm=contents, answers=sheet, files=_sources(log), progress=progress
    )

    problems = [*(each for table in tables for each in table.problems), *gathered.problems, *sheet.problems]
    warnings = [*(each for table in tables for each in table.warnings), *gathered.warnings]
    return Report(
        problems, [*warnings, *oddities(applications, case.judgement)], Workings(applications, tables, sheet, case)
    )


def _load_farm(path: str | PathLike[str]) -> "Contents":
    from spreadable.farm.contents import load

    return load(path)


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


def _lightened(table: Records) -> Records:
    return replace(table, cells=table.cells.clear()) if table.facts.size > ROWS_KEPT else table


def _refuse_unused(columns: Mapping[str, str], tables: list[Records]) -> None:
    headers = dict.fromkeys(header for table in tables for header in table.cells.columns)
    for theirs, ours in columns.items():
        if header_key(theirs) not in map(header_key, headers):
            raise InputError(f'--column "{theirs}={ours}": no table has that column. They have: {", ".join(headers)}.')
