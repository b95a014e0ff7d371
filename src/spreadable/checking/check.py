"""The main job: gather the facts of a log, and judge them."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from spreadable.checking.answers import Answers, read_answers, with_answers
from spreadable.checking.fields import FieldsTable
from spreadable.checking.layers import Contradiction, layer, over, overridden
from spreadable.checking.log import Log
from spreadable.checking.report import Report, Workings
from spreadable.checking.warnings import oddities
from spreadable.errors import InputError, Problem
from spreadable.facts.fact import Fact
from spreadable.facts.work import date
from spreadable.files.cells.values import Unreadable, read_value
from spreadable.files.tables.headers import find_fact, header_key
from spreadable.files.tables.reader import read_fields, read_log
from spreadable.files.tables.records import Records
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import Known, Value, constant
from spreadable.law import books
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import day_number

SETTING = "--set"


def check(
    log: Any = None,
    *,
    fields: Any = None,
    set: Mapping[str, object] | None = None,
    columns: Mapping[str, str] | None = None,
    answers: str | PathLike[str] | None = None,
    rules: str | Iterable[str] | None = None,
    edition: str = "in-force",
) -> Report:
    """Judge each application of a log.

    Args:
        log: A path, a list of paths, rows as dicts, or a polars or pandas frame. Without one, the application that
            `set` describes is judged.
        fields: A table of facts about each field, in any of the same forms.
        set: Facts for every row that does not state its own.
        columns: The fact that each of your headers means, where its name does not say.
        answers: An answer sheet, which fills blanks.
        rules: The rule books to check. The default is all.
        edition: "in-force" or "proposal-2017".

    Raises:
        InputError: The input cannot be used at all. A bad cell raises nothing, and is listed in `Report.problems`.
    """
    law = books.load(rules, edition)
    settings = read_settings(set or {})
    if log is None and not settings:
        raise InputError("There is nothing to check. Give a log, or describe one application with --set FACT=VALUE.")
    applications = _read_logs(_sources(log), columns or {})
    if not applications.size:
        raise InputError(
            f"{applications.tables[0].file} holds no manure application. Name its notes with --column THEIRS=note."
        )
    field_rows = Log([] if fields is None else read_fields(fields, columns or {}))
    tables = [*applications.tables, *field_rows.tables]
    _refuse_unused(columns or {}, tables)
    sheet = Answers() if answers is None else read_answers(answers)

    stated, problems, warnings = _gather(applications, settings, field_rows)
    stated, unmatched = with_answers(stated, sheet)
    judgement = Judgement(law, stated)
    return Report(
        [*(problem for table in tables for problem in table.problems), *problems, *sheet.problems],
        [
            *(each for table in tables for each in table.warnings),
            *warnings,
            *unmatched,
            *oddities(applications, judgement),
        ],
        Workings(applications, tables, sheet, stated.rows, judgement),
    )


def read_settings(settings: Mapping[str, object]) -> dict[Fact[Any], Value]:
    values: dict[Fact[Any], Value] = {}
    for name, text in settings.items():
        fact = find_fact(name)
        try:
            value = read_value(fact, text)
        except Unreadable as error:
            raise InputError(f"{SETTING} {name}={text}: {error.message} {error.cure}") from None
        if value is not None:
            values[fact] = value
    return values


def _sources(log: Any) -> list[Any]:
    if log is None:
        return []
    if isinstance(log, Mapping):
        return [[log]]
    several_files = isinstance(log, list | tuple) and log and all(isinstance(each, str | PathLike) for each in log)
    return list(log) if several_files else [log]


def _read_logs(sources: list[Any], columns: Mapping[str, str]) -> Log:
    """A log is its farm's name. Logs of one name in several folders take their folders' names too."""
    read = [(source, read_log(source, columns)) for source in sources]
    stems = [Path(tables[0].file).stem for _, tables in read]
    farms = [
        stem if stems.count(stem) == 1 else f"{Path(source).resolve().parent.name}/{stem}"
        for stem, (source, _) in zip(stems, read, strict=True)
    ]
    return Log(
        [table for _, tables in read for table in tables],
        [name for name, (_, tables) in zip(farms, read, strict=True) for _ in tables],
    )


def _refuse_unused(columns: Mapping[str, str], tables: list[Records]) -> None:
    headers = dict.fromkeys(header for table in tables for header in table.cells.columns)
    for theirs, ours in columns.items():
        if header_key(theirs) not in map(header_key, headers):
            raise InputError(f'--column "{theirs}={ours}": no table has that column. They have: {", ".join(headers)}.')


def _gather(log: Log, settings: dict[Fact[Any], Value], fields: Log) -> tuple[Known, list[Problem], list[Problem]]:
    """A value in the row wins; then a setting; then the field's own."""
    if not log.tables:
        settings = {date: Range(day_number(dt.datetime.now(ZoneInfo("America/Chicago")).date())), **settings}
    own, in_rows = layer(log.rows, "the log")
    given, in_settings = layer(
        Rows(log.size, {fact: constant(value, log.size) for fact, value in settings.items()}), SETTING
    )
    known = log.named(over(own, given))
    problems, warnings = [], list(_contradictions(log, [*in_rows, *in_settings]))
    if fields.tables:
        table = FieldsTable(fields)
        rows, lacking = table.facts_for(log, known.rows)
        of_fields, in_fields = layer(rows, fields.tables[0].file)
        problems += table.problems
        warnings += [*lacking, *_contradictions(log, in_fields)]
        for fact, replaced in overridden(given, of_fields, own):
            message = (
                f"{SETTING} overrides the {fact.name} in {fields.tables[0].file}, for {replaced.sum():,} of the rows."
            )
            warnings.append(Problem(message, "Leave it out to use each field's own."))
        known = over(known, of_fields)
    return known, problems, warnings


def _contradictions(log: Log, found: list[Contradiction]) -> Iterator[Problem]:
    for each in found:
        message = f"{each.fact.name} contradicts {each.by.name}, so either may be true."
        yield from log.warnings(each.rows, message, "Correct one of them.")
