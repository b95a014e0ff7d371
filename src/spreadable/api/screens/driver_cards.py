"""What the cab shows of a day's job sheets, in English and Spanish, as plain values."""

import datetime as dt
from collections.abc import Mapping
from typing import Any, NamedTuple

from spreadable.api.farm import Farm
from spreadable.api.report_types import JobSheetReport
from spreadable.api.rule_books import read_law
from spreadable.api.screens.job_views import entries_named
from spreadable.facts import work
from spreadable.farm.names import Names
from spreadable.planning.job_sheets import JobSheet
from spreadable.planning.kept_lines import lines_due, open_lines
from spreadable.reports import driver_words as words
from spreadable.reports.driver_words import Both


class DriverCard(NamedTuple):
    """A field that may be spread on."""

    place: int
    """Its index among the report's sheets."""
    field: str
    rates: list[str]
    """Highest first."""
    notices: list[Both]
    """How it differs from the job asked for, and any emergency's terms."""
    keep_out: list[Both]
    how: list[Both]
    only_if: list[Both]
    work: dict[str, str]
    """The source and method, to start its record with."""
    entries: list[str]
    """The log entries whose missing facts keep some of its ground closed."""


class ClosedField(NamedTuple):
    field: str
    why: list[Both]
    entries: list[str]


class DriverDay(NamedTuple):
    """All that the cab shows. `report` holds the same sheets, for their maps and their PDF."""

    report: JobSheetReport
    title: Both
    cards: list[DriverCard]
    closed: int
    """How many fields have no card."""
    waits_on_the_log: bool
    """Whether any field without a card is closed because the log lacks a fact."""
    no_go: Both = words.NO_GO
    only_if: Both = words.ONLY_IF
    stop_if: Both = words.STOP_IF
    stops: tuple[Both, ...] = words.STOPS
    spill: Both = words.SPILL


def driver_day(farm: Farm, report: JobSheetReport) -> DriverDay:
    names = farm.snapshot.field_names
    cards = [_card(place, each, names) for place, each in enumerate(report.sheets) if each.acres]
    waits = any(entries_named(each.needs) for each in report.sheets if not each.acres)
    return DriverDay(report, words.day(report.sheets[0]), cards, len(report.sheets) - len(cards), waits)


def closed_fields(farm: Farm, day: DriverDay) -> list[ClosedField]:
    """Return why each field that has no card is closed. That takes longer to word than the cards."""
    names = farm.snapshot.field_names
    return [
        ClosedField(names.spelling(each.field), list(words.keep_out(each)), entries_named(each.needs))
        for each in day.report.sheets
        if not each.acres
    ]


def next_planned_day(farm: Farm, day: dt.date, law: Mapping[str, Any]) -> dt.date | None:
    """Return `day` if a pass of the kept plan is due then, or else the day of the next one, if there is any."""
    books, snapshot = read_law(**law), farm.snapshot
    if lines_due(books, snapshot, day):
        return day
    return min((each.day for each in open_lines(books, snapshot) if each.day > day), default=None)


def _card(place: int, sheet: JobSheet, names: Names) -> DriverCard:
    """Return the card for one sheet, under the field's present name, though a plan may use an earlier one."""
    row = sheet.result.row
    source = row.text(work.source)
    what = {work.source.name: source} if source else {work.form.name: " or ".join(row.options(work.form))}
    return DriverCard(
        place,
        names.spelling(sheet.field),
        [words.rate(sheet, each) for each in reversed(sheet.acres)],
        [*words.differences(sheet), *words.emergency(sheet)],
        list(words.keep_out(sheet)),
        [*[Both(source, source)] * bool(source), *words.way(sheet), words.amount(sheet)] if sheet.rate else [],
        list(words.conditions(sheet)) if sheet.rate else [],
        what | {work.method.name: " or ".join(row.options(work.method))},
        entries_named(sheet.needs),
    )
