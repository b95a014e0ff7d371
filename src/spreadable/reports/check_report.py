"""The report of a check: the summary first, then the worst applications."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from spreadable.actions import GiveOption, NameColumn, Save, SetFact
from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import InputError, Problem
from spreadable.evaluate.results import Result, Results
from spreadable.evaluate.subjects import NOT_STATED, Subject
from spreadable.facts.fact import Level
from spreadable.facts.farm import farm
from spreadable.files.job_logs import ROWS_KEPT
from spreadable.files.tables.parsed import ParsedTable
from spreadable.judging.amounts import RATES
from spreadable.judging.outcomes import Doubt, Finding, Limit, Outcome, Verdict
from spreadable.law.rule import RECALLED, Kind, Provision, marked
from spreadable.logic.columns import Ints
from spreadable.phrases import counted, spoken, spoken_acres
from spreadable.questions.open_questions import Question
from spreadable.reports.document import (
    Blocks,
    Card,
    Cell,
    Document,
    Heading,
    Item,
    Listing,
    Medium,
    Prose,
    RichCell,
    Table,
    only,
)
from spreadable.reports.sentences import (
    assumed_notes,
    checked_against,
    farm_keys,
    first_few,
    law_keys,
    letterhead,
    spoken_date,
    tally_of,
)

if TYPE_CHECKING:
    import polars as pl

_SHOWN, _SHOWN_IF_ROUTINE, _SHOWN_IN_A_FILE, _PROBLEMS_SHOWN = 25, 6, 500, 30

_SUBJECTS_NAMED = 6
_RATE_NAMES = {rate.name for rate in RATES}
_PLURALS = {
    Level.FARM: "farms",
    Level.FIELD: "fields",
    Level.CROP: "crops",
    Level.METHOD: "methods",
    Level.DAY: "days",
    Level.PASS: "applications",
    Level.RECORD: "crops",
}

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,13})(\.\d{0,9}[1-9])?", re.ASCII)
_ANSWER_COLUMNS = ("Verdict", "Why", "Still to find out", "Highest rate", "At most", "Unit")


@dataclass(frozen=True)
class _Group:
    """Applications that are listed together."""

    verdict: Verdict
    doubt: Doubt | None
    title: str
    advice: str = ""

    @property
    def routine(self) -> bool:
        """Whether nothing in these applications looks wrong."""
        return self.verdict in (Verdict.ALLOWED, Verdict.CANNOT_TELL) and self.doubt is not Doubt.SUSPECT


_GROUPS = (
    _Group(Verdict.PROHIBITED, None, "Prohibited"),
    _Group(Verdict.PARTLY_ALLOWED, None, "Partly allowed", "These are legal only if they kept to the allowed ground."),
    _Group(Verdict.CANNOT_TELL, Doubt.SUSPECT, "Suspect", "These break a rule if it reaches them. Look here first."),
    _Group(
        Verdict.CANNOT_TELL,
        Doubt.FARM_OR_FIELD,
        "Only the farm's or field's facts are missing",
        "Nothing in these looks wrong. Some answers will raise questions about the day.",
    ),
    _Group(
        Verdict.CANNOT_TELL,
        Doubt.RECORDS,
        "The records cannot show",
        "These turn on the day or the pass itself, such as a forecast that nobody kept.",
    ),
    _Group(Verdict.ALLOWED, None, "Allowed"),
)


def headline(checked: CheckedLog) -> str:
    verdicts = checked.evaluation.verdicts
    counts = np.bincount(verdicts.codes, minlength=len(verdicts.values)).tolist()
    return tally_of(dict(zip(verdicts.values, counts, strict=True)))


def document(checked: CheckedLog) -> Document:
    blocks = list(_CheckBuilder(checked).blocks())
    evaluation = checked.evaluation
    return Document(headline(checked), blocks, letterhead(evaluation.farm, evaluation.jobs.settings))


class _CheckBuilder:
    def __init__(self, checked: CheckedLog) -> None:
        self._checked, evaluation = checked, checked.evaluation
        self.law = evaluation.law
        self._provisions = {provision.name: provision for provision in self.law.provisions}
        self.several_farms = len(np.unique(evaluation.stated.known.rows[farm].names().codes)) > 1
        self._remarks: Counter[Provision] = Counter()
        self._group_of = np.concatenate([self._sort(page) for page in evaluation.pages()])

    def _sort(self, page: Results) -> Ints:
        self._remarks.update({provision: int(rows.sum()) for provision, rows in page.remarks.items()})
        places = np.zeros(len(page.index), np.int64)
        verdict, doubt = page.verdict, page.doubt
        for place, group in enumerate(_GROUPS):
            same_verdict = verdict.codes == verdict.values.index(group.verdict)
            places[same_verdict & (doubt.codes == doubt.values.index(group.doubt))] = place
        return places

    def blocks(self) -> Blocks:
        checked = self._checked
        yield Prose(f"{checked_against(self.law)}.", soft=True)
        yield from assumed_notes(checked.evaluation.assumed)
        yield from (Prose(line.words) for line in self.remarks(Kind.NOTE))
        yield _troubles("Could not be read, and counted as unknown", checked.problems)
        yield only(Medium.TEXT, lambda: self._groups(_SHOWN, _SHOWN_IF_ROUTINE, short=True))
        yield only(Medium.DRAWN, lambda: self._groups(_SHOWN_IN_A_FILE, _SHOWN_IN_A_FILE, short=False))
        yield only(Medium.WORKBOOK, self._own_rows)
        yield Listing("Legal, but worth a look", self.remarks(Kind.CAUTION))
        if questions := self.questions:
            yield Listing("To find out, most decisive first", questions)
            yield only(Medium.TEXT, lambda: _how_to_answer(has_log=bool(checked.logs.logs)))
            yield Listing("The farm file lacks", list(map(Item.of, checked.evaluation.farm.missing)))
        yield Listing("Duties that remain, which no program can test", self.remarks(Kind.DUTY))
        yield _troubles("Warnings", checked.warnings)
        yield from map(_what_was_read, checked.logs.tables)

    def _groups(self, shown: int, shown_if_routine: int, *, short: bool) -> Blocks:
        """Yield the first applications of each group. If `short`, one that repeats another only points to it."""
        members = [np.flatnonzero(self._group_of == place) for place in range(len(_GROUPS))]
        listed = [
            rows[: shown_if_routine if each.routine else shown] for each, rows in zip(_GROUPS, members, strict=True)
        ]
        index = np.sort(np.concatenate(listed))
        found = dict(zip(index.tolist(), self._checked.results(index), strict=True))
        for group, rows, some in zip(_GROUPS, members, listed, strict=True):
            if not len(rows):
                continue
            yield Heading(f"{group.title} ({len(rows):,})", group.verdict)
            if group.advice and len(rows) > 1:
                yield Prose(group.advice, soft=True)
            badge = "suspect" if group.doubt is Doubt.SUSPECT else spoken(group.verdict)
            said: dict[tuple[Item, ...], str] = {}
            for result in map(found.__getitem__, some.tolist()):
                title, lines = self._title(result), tuple(self._lines(result))
                first = said.setdefault(lines, result.id)
                if short and lines and first != result.id and group.verdict is not Verdict.ALLOWED:
                    title, lines = f"{title} (as row {first})", ()
                yield Card(badge, group.verdict, title, lines, partial(_every_finding, result))
            if more := len(rows) - len(some):
                yield Prose(f"And {more:,} more. A workbook lists them.", (Save(".xlsx"),))

    def _own_rows(self) -> Iterator[Table]:
        """Yield each log as the user wrote it, with the answers beside its cells. A row is repeated for each field."""
        checked, read_from = self._checked, self._checked.evaluation.jobs.read_from
        if checked.size > ROWS_KEPT:
            message = f"A workbook is written for up to {ROWS_KEPT:,} applications. For more, write CSV."
            raise InputError(message, Save(".csv"))
        if not checked.logs.logs:
            yield Table("Applications", _ANSWER_COLUMNS, list(map(self._answer_cells, checked.results())))
        results, start = checked.results(), 0
        origins = np.arange(checked.size) if read_from is None else read_from
        for log in (each for each in checked.logs.logs if each.facts.size):
            theirs, rows = log.cells.rows(), []
            for row in (origins[(origins >= start) & (origins < start + log.facts.size)] - start).tolist():
                note = [log.notes.get(row)] * bool(log.notes)
                rows.append([*map(_as_typed, theirs[row]), *self._answer_cells(next(results)), *note])
            start += log.facts.size
            columns = [*log.cells.columns, *_ANSWER_COLUMNS, *["Read from the note"] * bool(log.notes)]
            yield Table(log.sheet or "Applications", columns, rows)

    def _answer_cells(self, result: Result) -> list[Cell]:
        why = [f"{line.lead}: {line.words}" for line in self._lines(result)]
        why += (
            f"Caution, {each.citation}: {each.message}" for each in result.findings if each.outcome is Outcome.CAUTION
        )
        return [
            RichCell(spoken(result.verdict) + ": suspect" * (result.doubt is Doubt.SUSPECT), result.verdict),
            "\n".join(why),
            ", ".join(result.needs),
            "no limit" if result.max_rate.value is None else result.max_rate.value,
            result.rate_cap.value if result.rate_cap != result.max_rate else None,
            result.max_rate.unit,
        ]

    def remarks(self, kind: Kind) -> list[Item]:
        """The cautions, duties or notes that apply, in the law's order. A duty needs no count."""
        lines = []
        for provision in self.law.provisions:
            if provision.kind is kind and (count := self._remarks[provision]):
                reach = "" if kind is Kind.DUTY or self._checked.size == 1 else f" ({counted(count, 'application')})"
                lines.append(
                    Item(provision.cite, marked(provision.summary, recalled=provision.evidence is RECALLED) + reach)
                )
        return lines

    def _title(self, result: Result) -> str:
        unit = "rate_ton_ac" if result.max_rate.unit == "ton/ac" else "rate_gal_ac"
        job = ", ".join(result.facts[name].value for name in (unit, "method") if name in result.facts)
        row = f"row {result.id}" if self._checked.logs.logs else ""
        parts = (result.farm if self.several_farms else "", result.field, spoken_date(result.date), job, row)
        return " · ".join(filter(None, parts)) or "This application"

    def _lines(self, result: Result) -> Iterator[Item]:
        divided = result.acres is not None and sum(map(bool, result.acres.values())) > 1
        if divided and result.acres:
            yield Item(
                "Acres",
                ", ".join(
                    f"{spoken_acres(size)} {spoken(Verdict(name))}" for name, size in result.acres.items() if size
                ),
            )
        for each in sorted(result.findings, key=lambda each: -(each.acres or 0)):
            if each.outcome is Outcome.BROKEN:
                where = (
                    f"On {spoken_acres(each.acres)} acres: "
                    if each.acres and result.acres and each.acres < sum(result.acres.values()) - 0.001
                    else ""
                )
                yield Item(each.citation, where + each.message)
        yield from self._suspicions(
            [each for each in result.findings if each.suspect and each.outcome is Outcome.UNKNOWN]
        )
        if result.needs and not any(each.suspect for each in result.findings):
            yield from _open_rules(result)
        if not any(_RATE_NAMES & remedy.set.keys() for remedy in result.remedies):
            yield from limit_lines(result)
        yield from _ways_out(result)

    def _suspicions(self, findings: list[Finding]) -> Iterator[Item]:
        """Where the same thing is wrong in several bands of soil, the deepest speaks for them."""
        by_topic: dict[str, list[Finding]] = {}
        for finding in findings:
            by_topic.setdefault(getattr(self._provisions[finding.rule], "topic", "") or finding.rule, []).append(
                finding
            )
        for *thinner, deepest in by_topic.values():
            words = deepest.message.replace(f" {self._provisions[deepest.rule].summary}", "")
            likewise = f" Likewise on thinner soil: {', '.join(each.citation for each in thinner)}." if thinner else ""
            yield Item(deepest.citation, words + likewise)

    @property
    def questions(self) -> list[Item]:
        """Each open question once. A short cut stands for the questions that it settles."""
        asked = self._checked.questions
        settled = {fact for question in asked if len(question.settles) > 1 for fact in question.settles}
        return [
            Item(question.fact.name, self._question(question))
            for question in asked
            if (question.fact not in settled or question.ranged) and len(question.settles) != 1
        ]

    def _question(self, question: Question) -> str:
        level = question.fact.level
        names = [name for subject in question.subjects if (name := self._name(level, subject))]
        which = f"{len(names):,} {_PLURALS[level]}" if len(names) > _SUBJECTS_NAMED else "; ".join(names)
        where = f" For {which}." if names and self._checked.size > 1 else ""
        settles = f" It settles {', '.join(fact.name for fact in question.settles)}." if question.settles else ""
        return f"{question.fact.question}{settles}{where}"

    def _name(self, level: Level, subject: Subject) -> str:
        farm_name, *parts = subject
        if level is Level.PASS:
            parts = [f"row {parts[0]}"]
        elif level in (Level.CROP, Level.RECORD):
            parts = [" in ".join(part for part in parts if part != NOT_STATED)]
        elif level is Level.DAY and parts[0] != NOT_STATED:
            parts = [spoken_date(parts[0])]
        return ", ".join(part for part in [farm_name] * self.several_farms + parts if part not in ("", NOT_STATED))


def _as_typed(text: str | None) -> Cell:
    return float(text) if text and _PLAIN_NUMBER.fullmatch(text) else text


def _troubles(title: str, problems: Sequence[Problem]) -> Listing:
    return Listing(title, list(map(Item.of, problems)), _PROBLEMS_SHOWN)


def _how_to_answer(*, has_log: bool) -> Blocks:
    if has_log:
        yield Prose("These can be written as a sheet to fill in.", (GiveOption("questions", "SHEET.xlsx"),))
        yield Prose("Check again with the filled sheet.", (GiveOption("answers", "SHEET.xlsx"),))
    else:
        yield Prose("Answer each as a fact of the job.", (SetFact("FACT", "VALUE"),))


def _what_was_read(table: ParsedTable) -> Listing:
    understood = (
        header if list(facts) == [header] else f"{header} = {' and '.join(facts)}"
        for header, facts in table.understood.items()
    )
    items = [Item("", str(table.tally))] * bool(table.tally.whole.rows)
    items.append(Item("Understood", ", ".join(understood)))
    if table.ignored:
        ignored = f"{', '.join(table.ignored)}. If one holds a fact, say which."
        items.append(Item("Ignored", ignored, (NameColumn("THEIRS", "OURS"),)))
    shown = len(items) + _SHOWN
    items += (Item(f"Row {table.lines[row]}", read) for row, read in table.notes.items())
    return Listing(f"Read from {table.file}{f', sheet {table.sheet}' if table.sheet else ''}", items, shown)


def _every_finding(result: Result) -> Iterator[Item]:
    """Yield every finding but the duties, and then where each fact came from."""
    for each in result.findings:
        if each.outcome is not Outcome.DUTY:
            needs = f" ({', '.join(each.needs)})" * bool(each.needs)
            yield Item(each.citation, f"{each.outcome.capitalize()}. {each.message}{needs}")
    yield from (Item(name, f"{given.value} · {given.origin}") for name, given in result.facts.items())


def _open_rules(result: Result) -> Iterator[Item]:
    open_ = [
        each for each in result.findings if each.outcome is Outcome.UNKNOWN and set(each.needs) & set(result.needs)
    ]
    if len(open_) <= 3:
        for finding in open_:
            yield Item(
                finding.citation,
                f"{finding.message}  ({', '.join(each for each in finding.needs if each in result.needs)})",
            )
    else:
        yield Item(f"{len(open_)} rules are open", f"They need {first_few(result.needs)}.")


def _ways_out(result: Result) -> Iterator[Item]:
    for remedy in result.remedies:
        change = remedy.text[0].lower() + remedy.text[1:]
        if remedy.verdict is Verdict.ALLOWED:
            yield Item("Allowed if you", change)
        else:
            yield Item("No breach if you", f"{change}. Still to find out: {first_few(remedy.needs)}.")
    yield from (Item("Otherwise" if result.remedies else "What helps", advice) for advice in result.advice)
    for other in result.other_fields:
        away = f"{other.miles:g} mi away" if other.miles else "next to it"
        needs = f" Still to find out: {first_few(other.needs)}." if other.needs else ""
        room = f"{'all' if other.takes_all else 'some'} of it, having {spoken_acres(other.acres)} acres open"
        yield Item("Another field", f"{other.field}, {away}, would take {room}.{needs}")


def limit_lines(result: Result) -> Iterator[Item]:
    if result.max_rate.value:
        sure = "Highest rate" if result.verdict is Verdict.ALLOWED else "Sure to be allowed"
        ground = ", on the ground that can take any" if result.acres and result.verdict is not Verdict.ALLOWED else ""
        yield Item(sure, _spoken_limit(result.max_rate) + ground)
    if result.verdict is not Verdict.ALLOWED and result.rate_cap.value and result.rate_cap != result.max_rate:
        yield Item("Highest rate", f"at most {_spoken_limit(result.rate_cap)}")


def _spoken_limit(limit: Limit) -> str:
    """Rounded down: gallons to the gallon, tons to the tenth."""
    tenths = int(round((limit.value or 0) * 10, 6))
    amount = f"{tenths / 10:,g}" if limit.unit == "ton/ac" else f"{tenths // 10:,}"
    return f"{amount} {limit.unit}, by {limit.citation}"


def as_json(checked: CheckedLog) -> dict[str, object]:
    evaluation = checked.evaluation
    return {
        **farm_keys(letterhead(evaluation.farm, evaluation.jobs.settings)),
        **law_keys(evaluation.law),
        "assumed": evaluation.assumed,
        "problems": checked.problems,
        "warnings": checked.warnings,
        "tables": list(map(_table_dict, checked.logs.tables)),
        "results": (each.to_dict() for each in checked.results()),
    }


def _table_dict(table: ParsedTable) -> dict[str, Any]:
    return {
        "file": table.file,
        "sheet": table.sheet,
        "rows": table.facts.size,
        "understood": {column: list(facts) for column, facts in table.understood.items()},
        "ignored": list(table.ignored),
        "tally": table.tally.to_dict(),
        "diary": [{"row": table.lines.item(row), "read": read} for row, read in table.notes.items()],
    }


def as_csv(checked: CheckedLog) -> "Iterator[pl.LazyFrame]":
    from spreadable.reports.check_csv import frames  # Loads Polars.

    return frames(checked)
