"""Reads a log, and accounts for the amounts in the rest of its file: copies, totals, plans and strays."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from spreadable.facts import soil, work
from spreadable.farm.names import Names
from spreadable.files.cells.words import squeezed
from spreadable.files.cells.work_cells import CALLED_OFF, POSSIBLY
from spreadable.files.tables import repeats, stray_amounts
from spreadable.files.tables.diaries import diary_columns
from spreadable.files.tables.headers import AMOUNTS, LOG, Headers
from spreadable.files.tables.log_columns import in_doubt
from spreadable.files.tables.parsed import Feedback, ParsedTable
from spreadable.files.tables.second_fields import with_other_fields
from spreadable.files.tables.table_layout import (
    HeadedTable,
    with_sure_headings,
)
from spreadable.files.tables.table_reader import (
    AS_NAMED,
    LEFT_OUT_AS_COPY,
    FileTables,
    TableSource,
    fullest_first,
    grids_of,
    read_entries,
    read_facts,
)

_SUMS = "Left out as the totals of other rows"


def read_log(
    source: TableSource, columns: Mapping[str, str] = AS_NAMED, fields: Callable[[], Names] = Names
) -> list[ParsedTable]:
    """Return the applications in each table of a log or a diary. `columns` maps the user's headers to facts.

    A table that only adds up or copies the others has no rows, and is there for its tally. `fields` gives the farm's.
    """
    headers = Headers(LOG, columns)
    found = FileTables(grids_of(source), headers)
    logs = _logs_among(found.wanted(), found.tables)
    read: dict[HeadedTable, ParsedTable] = {}
    notes = []
    for table in fullest_first(logs):
        log, footnotes = read_entries(table, headers, found.label(table), alone=len(logs) == 1)
        read[table] = _without_repeats(table, log, list(read.values())) if len(logs) > 1 or table.grid.hidden else log
        notes.append(replace(footnotes, headings={}))
    sure = list(read.values())
    for table in found.tables:
        if table not in read and (strays := _strays(table, found.label(table), sure)):
            read[table] = strays
    noted = (stray_amounts.read_strays(each, [], found.label(each)) for each in notes if each.cells.height)
    tables = (*found.in_order(read), *filter(None, noted))
    known = cache(lambda: fields().adding(*(each.facts[soil.field] for each in tables)))
    return [_with_statuses_named(with_other_fields(each, headers, known)) for each in tables]


def _logs_among(wanted: list[HeadedTable], tables: list[HeadedTable]) -> list[HeadedTable]:
    """Return the tables to read as logs. If any is a dated log, drop those with no field or date, or not of manure."""
    if len(tables) == 1:
        return wanted
    sure = {table: with_sure_headings(table, Feedback(table.grid.file, None)) for table in wanted}
    logs = [
        table
        for table, each in sure.items()
        if diary_columns(each)
        or (
            LOG.suits(each.facts)
            and each.facts & {soil.field, work.date}
            and not stray_amounts.is_of_other_things(each)
        )
    ]
    return logs if any(work.date in sure[table].facts for table in logs) else wanted


def _without_repeats(table: HeadedTable, log: ParsedTable, others: Sequence[ParsedTable]) -> ParsedTable:
    """Return `log` without the rows that copy or total those of `others`. Doubtful rows become possibly spread."""
    if not log.facts.size:
        return log
    if repeats.adds_up(log.facts, repeats.figures_of(log.facts), others):
        return log.without(np.ones(log.facts.size, bool), _SUMS)
    copied = repeats.copied_rows(log, others)
    if copied.any() and (repeats.is_plainly_a_copy(table) or table.is_plan):
        log, copied = log.without(copied, LEFT_OUT_AS_COPY), copied[~copied]
    undated = work.date not in log.facts.columns and any(work.date in each.facts.columns for each in others)
    if table.grid.hidden or undated or (others and table.is_plan):
        return replace(log, facts=in_doubt(log.facts))
    return replace(log, facts=in_doubt(log.facts, copied)) if 0 < copied.sum() >= len(copied) / 2 else log


def _strays(table: HeadedTable, sheet: str | None, logs: Sequence[ParsedTable]) -> ParsedTable | None:
    """Return what seem to be amounts of manure in a table that is no log, or None if it has none."""
    quiet = Feedback(table.grid.file, sheet)
    ignored = [name for name, heading in table.headings.items() if heading.chosen and not heading.facts]
    fields = {squeezed(name) for log in logs for name in log.facts.given(soil.field).labels} - {""}
    table = with_sure_headings(table, quiet)
    if table.is_summary and table.facts & AMOUNTS:
        summary = read_facts(table, quiet, sheet)
        return summary.without(np.ones(summary.facts.size, bool), _SUMS)
    if table.is_summary or stray_amounts.is_of_other_things(table):
        return None
    table = stray_amounts.with_guessed_headings(table, fields)
    columns = [name for name in stray_amounts.amount_columns(table) if name not in ignored]
    strays = stray_amounts.read_strays(table, columns, sheet)
    if strays and repeats.adds_up(
        strays.facts, [stray_amounts.leading_figures(strays.cells[name]) for name in columns], logs
    ):
        return strays.without(np.ones(strays.facts.size, bool), _SUMS)
    return strays


def _with_statuses_named(log: ParsedTable) -> ParsedTable:
    if work.was_spread not in log.facts.columns or log.is_guessed:
        return log
    status, feedback = log.facts.given(work.was_spread).bits, Feedback(log.file, log.sheet)
    feedback.warn_of_rows(log.lines[status == CALLED_OFF], "Not counted, as it was called off or not spread here")
    feedback.warn_of_rows(
        log.lines[status == POSSIBLY],
        "Only possibly counted, as it may not be a pass of its own",
        'Put each real pass on a visible sheet of the log, with its date, and give the rest the status "cancelled".',
    )
    return replace(log, warnings=[*log.warnings, *feedback.warnings])
