"""What the cab shows of a day's job sheets, in English and Spanish, as plain values."""

from typing import NamedTuple

from spreadable.api.report_types import JobSheetReport
from spreadable.facts import work
from spreadable.planning.job_sheets import JobSheet
from spreadable.reports import driver_words as words
from spreadable.reports.driver_words import Both


class DriverCard(NamedTuple):
    field: str
    rates: list[str]
    """Highest first. There is none if the field is closed."""
    notices: list[Both]
    """How it differs from the job asked for, and any emergency's terms."""
    keep_out: list[Both]
    how: list[Both]
    only_if: list[Both]
    work: dict[str, str]
    """The source and method, to start its record with."""


class DriverDay(NamedTuple):
    """All that the cab shows. `report` holds the same sheets, for their maps and their PDF."""

    report: JobSheetReport
    title: Both
    cards: list[DriverCard]
    no_go: Both = words.NO_GO
    only_if: Both = words.ONLY_IF
    stop_if: Both = words.STOP_IF
    stops: tuple[Both, ...] = words.STOPS
    spill: Both = words.SPILL


def driver_day(report: JobSheetReport) -> DriverDay:
    return DriverDay(report, words.day(report.sheets[0]), [_card(each) for each in report.sheets])


def _card(sheet: JobSheet) -> DriverCard:
    row = sheet.result.row
    source = row.text(work.source)
    what = {work.source.name: source} if source else {work.form.name: " or ".join(row.options(work.form))}
    return DriverCard(
        sheet.field,
        [words.rate(sheet, each) for each in reversed(sheet.acres)],
        [*words.differences(sheet), *words.emergency(sheet)],
        list(words.keep_out(sheet)),
        [*[Both(source, source)] * bool(source), *words.way(sheet), words.amount(sheet)] if sheet.rate else [],
        list(words.conditions(sheet)) if sheet.rate else [],
        what | {work.method.name: " or ".join(row.options(work.method))},
    )
