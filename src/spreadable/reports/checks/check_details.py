"""The long answer of a check: each application's detailed lines, and the log as a workbook's sheet with its answers."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace

from spreadable.actions import Save
from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import InputError
from spreadable.evaluate.results import Result
from spreadable.facts.question_wording import spoken_needs
from spreadable.files.job_logs import ROWS_KEPT
from spreadable.judging.amounts import RATES
from spreadable.judging.outcomes import Doubt, Finding, Outcome, Verdict
from spreadable.law.books import Law
from spreadable.phrases import part_of, spoken, spoken_acres
from spreadable.reports.checks.answer_cards import bare_lines, limit_lines, reason_lines, short_card
from spreadable.reports.document import (
    Card,
    Cell,
    Item,
    RichCell,
    Table,
)
from spreadable.reports.sentences import (
    citations,
)

_RATE_NAMES = {rate.name for rate in RATES}
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,13})(\.\d{0,9}[1-9])?", re.ASCII)
_ANSWER_COLUMNS = ("Verdict", "Why", "Still to find out", "Highest rate", "At most", "Unit", "Paragraphs broken")


def detailed_card(result: Result, title: str, law: Law) -> Card:
    """Return the short card, and under it all the reasons and paragraphs, what is open, the limits and the ways out."""
    card = short_card(result, title)
    return replace(card, lines=[*card.lines, *_detailed_lines(result, law)])


def _detailed_lines(result: Result, law: Law) -> Iterator[Item]:
    divided = result.acres is not None and sum(map(bool, result.acres.values())) > 1
    if divided and result.acres:
        yield Item(
            "Ground",
            ", ".join(
                f"{part_of(size, down=name == Verdict.ALLOWED)} {spoken(name)}"
                for name, size in result.acres.items()
                if size
            ),
        )
    yield from reason_lines(result)
    yield from _suspicions(law, [each for each in result.findings if each.suspect and each.outcome is Outcome.UNKNOWN])
    if result.needs and not any(each.suspect for each in result.findings):
        yield from _open_rules(result)
    if not any(_RATE_NAMES & remedy.set.keys() for remedy in result.remedies[:1]):
        yield from limit_lines(result)
    yield from _ways_out(result)


def _suspicions(law: Law, findings: list[Finding]) -> Iterator[Item]:
    """Yield a line for each suspected breach. Rules that differ only by soil depth share the deepest one's line."""
    provisions = {provision.name: provision for provision in law.provisions} if findings else {}
    by_topic: dict[str, list[Finding]] = {}
    for finding in findings:
        by_topic.setdefault(getattr(provisions[finding.rule], "topic", "") or finding.rule, []).append(finding)
    for *thinner, deepest in by_topic.values():
        words = deepest.message.replace(f" {provisions[deepest.rule].summary}", "")
        likewise = f" Likewise on thinner soil: {', '.join(each.citation for each in thinner)}." if thinner else ""
        yield Item(deepest.citation, words + likewise)


def _open_rules(result: Result) -> Iterator[Item]:
    open_ = [
        each for each in result.findings if each.outcome is Outcome.UNKNOWN and set(each.needs) & set(result.needs)
    ]
    if len(open_) <= 3:
        for finding in open_:
            yield Item(
                finding.citation,
                f"{finding.message} It needs {spoken_needs(each for each in finding.needs if each in result.needs)}.",
            )
    else:
        yield Item(f"{len(open_)} rules are open", f"They need {spoken_needs(result.needs)}.")


def _ways_out(result: Result) -> Iterator[Item]:
    for remedy in result.remedies[:1]:
        change = remedy.text[0].lower() + remedy.text[1:]
        if remedy.verdict is Verdict.ALLOWED:
            yield Item("Allowed if you", change)
        else:
            yield Item("No breach if you", f"{change}. Still to find out: {spoken_needs(remedy.needs)}.")
    yield from (Item("Otherwise" if result.remedies else "What helps", advice) for advice in result.advice)
    for other in result.other_fields:
        away = f"{other.miles:g} mi away" if other.miles else "next to it"
        needs = f" Still to find out: {spoken_needs(other.needs)}." if other.needs else ""
        room = f"{'all' if other.takes_all else 'some'} of it, having {spoken_acres(other.acres)} acres open"
        yield Item("Another field", f"{other.field}, {away}, would take {room}.{needs}")


def own_rows(checked: CheckedLog, *, details: bool) -> Iterator[Table]:
    """Yield each log as the user wrote it, with the answers beside its cells. A row is repeated for each field."""
    read_from, cells = checked.evaluation.jobs.read_from, partial(_answer_cells, checked.evaluation.law, details)
    if checked.size > ROWS_KEPT:
        message = f"A workbook is written for up to {ROWS_KEPT:,} applications. For more, write CSV."
        raise InputError(message, Save(".csv"))
    if not checked.logs.logs:
        yield Table("Applications", _ANSWER_COLUMNS, list(map(cells, checked.results())))
    results, start = checked.results(), 0
    origins = np.arange(checked.size) if read_from is None else read_from
    for log in (each for each in checked.logs.logs if each.facts.size):
        theirs, rows = log.cells.rows(), []
        for row in (origins[(origins >= start) & (origins < start + log.facts.size)] - start).tolist():
            note = [log.notes.get(row)] * bool(log.notes)
            rows.append([*map(_as_typed, theirs[row]), *cells(next(results)), *note])
        start += log.facts.size
        columns = [*log.cells.columns, *_ANSWER_COLUMNS, *["Read from the note"] * bool(log.notes)]
        yield Table(log.sheet or "Applications", columns, rows)


def _answer_cells(law: Law, details: bool, result: Result) -> list[Cell]:
    card = detailed_card(result, "", law) if details else short_card(result, "", with_fix=True)
    why = list(bare_lines(card))
    why += (f"Caution, {each.citation}: {each.message}" for each in result.findings if each.outcome is Outcome.CAUTION)
    return [
        RichCell(spoken(result.verdict) + ": suspect" * (result.doubt is Doubt.SUSPECT), result.verdict),
        "\n".join(why),
        spoken_needs(result.needs, len(result.needs)),
        "no limit" if result.max_rate.value is None else result.max_rate.value,
        result.rate_cap.value if result.rate_cap != result.max_rate else None,
        result.max_rate.unit,
        citations(result.broken),
    ]


def _as_typed(text: str | None) -> Cell:
    return float(text) if text and _PLAIN_NUMBER.fullmatch(text) else text
