"""The report of a check: the summary first, then the worst applications."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from spreadable.actions import GiveOption, NameColumn, Save, SetFact
from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import InputError, Problem
from spreadable.evaluate.results import Result, Results
from spreadable.evaluate.subjects import NOT_STATED, Subject
from spreadable.facts.fact import Level
from spreadable.facts.farm import farm
from spreadable.facts.glossary import EVERY_FACT
from spreadable.files.job_logs import ROWS_KEPT
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.tally import doubtful_tally_lines
from spreadable.judging.amounts import RATES
from spreadable.judging.outcomes import Doubt, Finding, Outcome, Verdict
from spreadable.law.rule import RECALLED, Kind, Provision, marked
from spreadable.logic.columns import Ints
from spreadable.phrases import counted, listed, part_of, spoken, spoken_acres
from spreadable.questions.open_questions import Question
from spreadable.reports.answer_cards import (
    Titles,
    closing,
    fix_first,
    limit_lines,
    reason_lines,
    short_card,
    spoken_needs,
)
from spreadable.reports.document import (
    Blocks,
    Card,
    Cell,
    Document,
    Heading,
    Item,
    Listing,
    Medium,
    Part,
    Prose,
    RichCell,
    Table,
    brief,
    detail,
    only,
)
from spreadable.reports.sentences import (
    STAR,
    assumed_notes,
    checked_against,
    farm_keys,
    law_keys,
    letterhead,
    spoken_date,
    tally_of,
)

if TYPE_CHECKING:
    import polars as pl

_SHOWN, _SHOWN_IF_ROUTINE, _SHOWN_IN_A_FILE, _PROBLEMS_SHOWN, _QUESTIONS_SHOWN = 25, 6, 500, 30, 3

_MOST_FIXED = 12
"""With more bans than these, the short text leaves their remedies, which are slow to find, to the details."""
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
    def shown(self) -> int:
        """How many the short answer shows: fewer if nothing in them looks wrong."""
        is_routine = self.verdict in (Verdict.ALLOWED, Verdict.CANNOT_TELL) and self.doubt is not Doubt.SUSPECT
        return _SHOWN_IF_ROUTINE if is_routine else _SHOWN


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
        self._titles = Titles(with_farm=self.several_farms, numbered="row" * bool(checked.logs.logs))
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
        yield brief(self._first_things)
        yield brief(self._notes_on_all)
        yield brief(lambda: map(Prose, doubtful_tally_lines(each.tallied for each in checked.logs.logs)))
        yield detail(self._scope)
        yield from assumed_notes(checked.evaluation.assumed)
        yield _troubles("Could not be read, and counted as unknown", checked.problems)
        yield brief(lambda: [Prose(""), *self._cards])
        yield Part(lambda: self._groups(_SHOWN_IN_A_FILE, short=True), Medium.DRAWN, Medium.NONE)
        yield Part(lambda: self._groups(_SHOWN_IN_A_FILE, short=False), Medium.NONE, Medium.READ)
        yield only(Medium.WORKBOOK, self._own_rows)
        yield detail(self._open_matters)
        yield _troubles("Warnings", checked.warnings)
        yield brief(lambda: [Listing("", [each for table in checked.logs.tables for each in _ignored(table)])])
        yield detail(lambda: map(_what_was_read, checked.logs.tables))
        duties = "Duties that remain, which no program can test"
        yield detail(lambda: [Listing(duties, self.remarks(Kind.DUTY))], Medium.WORKBOOK)
        yield brief(lambda: [Prose(""), *self._closing(self._cards), self._checked_against])
        yield Part(lambda: self._closing([]), Medium.DRAWN, Medium.NONE)
        yield Part(lambda: [Prose(STAR, soft=True)], Medium.FILES, Medium.ANY)

    @property
    def _checked_against(self) -> Prose:
        return Prose(f"{checked_against(self.law)}.", soft=True)

    def _scope(self) -> Blocks:
        yield self._checked_against
        yield from (Prose(line.words) for line in self.remarks(Kind.NOTE))

    def _notes_on_all(self) -> Blocks:
        """Yield why a body of law reaches none of the applications."""
        notes = (
            each for each, count in self._remarks.items() if each.kind is Kind.NOTE and count == self._checked.size
        )
        yield from (Prose(each.summary, soft=True) for each in notes)

    def _open_matters(self) -> Blocks:
        yield Listing("Legal, but worth a look", self.remarks(Kind.CAUTION))
        if questions := self.questions:
            yield Listing("To find out, most decisive first", questions)
            yield only(Medium.TEXT, lambda: _how_to_answer() if self._checked.logs.logs else ())
            yield Listing("The farm file lacks", list(map(Item.of, self._checked.evaluation.farm.missing)))

    def _closing(self, cards: list[Card | Prose]) -> Iterator[Prose]:
        duties, cautions = (len(self.remarks(kind)) for kind in (Kind.DUTY, Kind.CAUTION))
        return closing((each for each in cards if isinstance(each, Card)), duties, cautions)

    def _first_things(self) -> Blocks:
        """Yield what to fix first; or, if nothing is prohibited, the three questions that settle most."""
        if prohibited := self._shown[0]:
            yield from fix_first(prohibited)
        elif questions := self.questions:
            yield Listing("Find out first", questions[:_QUESTIONS_SHOWN])
            yield from _how_to_answer() if self._checked.logs.logs else ()

    @cached_property
    def _members(self) -> list[Ints]:
        return [np.flatnonzero(self._group_of == place) for place in range(len(_GROUPS))]

    @cached_property
    def _shown(self) -> list[list[Result]]:
        """The first few of each group. Remedies are sought only for the prohibited."""
        first, *rest = (rows[: group.shown] for group, rows in zip(_GROUPS, self._members, strict=True))
        index = np.sort(np.concatenate(rest))
        found = dict(zip(index.tolist(), self._checked.evaluation.results(index), strict=True))
        return [list(self._checked.results(first)), *([found[place] for place in rows.tolist()] for rows in rest)]

    @cached_property
    def _cards(self) -> list[Card | Prose]:
        shown = list(chain(*self._shown))
        more = self._checked.size - len(shown)
        titles = self._titles if more else self._titles.shortened(shown)
        fixed = self._shown[0] if len(self._members[0]) <= _MOST_FIXED else []
        cards = [short_card(each, titles.of(each), with_fix=place < len(fixed)) for place, each in enumerate(shown)]
        return [*cards, *[Prose(f"And {more:,} more. A workbook lists them.", (Save(".xlsx"),))] * bool(more)]

    def _groups(self, shown: int, *, short: bool) -> Blocks:
        """Yield the first applications of each group, under its heading."""
        index = np.sort(np.concatenate([rows[:shown] for rows in self._members]))
        found = dict(zip(index.tolist(), self._checked.results(index), strict=True))
        for group, rows in zip(_GROUPS, self._members, strict=True):
            if not len(rows):
                continue
            yield Heading(f"{group.title} ({len(rows):,})", group.verdict)
            if group.advice and len(rows) > 1:
                yield Prose(group.advice, soft=True)
            for result in map(found.__getitem__, rows[:shown].tolist()):
                card = short_card(
                    result, self._titles.of(result), with_fix=short and result.verdict is Verdict.PROHIBITED
                )
                yield card if short else replace(card, lines=[Item("", result.headline), *self._lines(result)])
            if (more := len(rows) - shown) > 0:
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
        why = [result.headline, *(f"{line.lead}: {line.words}" for line in self._lines(result))]
        why += [STAR] * any(each.unchecked for each in result.reasons)
        why += (
            f"Caution, {each.citation}: {each.message}" for each in result.findings if each.outcome is Outcome.CAUTION
        )
        return [
            RichCell(spoken(result.verdict) + ": suspect" * (result.doubt is Doubt.SUSPECT), result.verdict),
            "\n".join(why),
            spoken_needs(result.needs, len(result.needs)),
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

    def _lines(self, result: Result) -> Iterator[Item]:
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
        yield from self._suspicions(
            [each for each in result.findings if each.suspect and each.outcome is Outcome.UNKNOWN]
        )
        if result.needs and not any(each.suspect for each in result.findings):
            yield from _open_rules(result)
        if not any(_RATE_NAMES & remedy.set.keys() for remedy in result.remedies[:1]):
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
            Item("", self._question(question), self._answering(question))
            for question in asked
            if (question.fact not in settled or question.ranged) and len(question.settles) != 1
        ]

    def _answering(self, question: Question) -> tuple[SetFact, ...]:
        """A log's questions go on a sheet, and a table's are answered in it."""
        is_typed = not self._checked.logs.logs and question.fact.level is not Level.RECORD
        return (SetFact(question.fact.name, "VALUE"),) * is_typed

    def _question(self, question: Question) -> str:
        level = question.fact.level
        names = [name for subject in question.subjects if (name := self._name(level, subject))]
        which = f"{len(names):,} {_PLURALS[level]}" if len(names) > _SUBJECTS_NAMED else "; ".join(names)
        where = f" For {which}." if names and self._checked.size > 1 else ""
        settles = f" It settles {counted(len(question.settles), 'question')}." if question.settles else ""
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


def _how_to_answer() -> Blocks:
    yield Prose("These can be written as a sheet to fill in.", (GiveOption("questions", "SHEET.xlsx"),))
    yield Prose("Check again with the filled sheet.", (GiveOption("answers", "SHEET.xlsx"),))


def _ignored(table: ParsedTable) -> list[Item]:
    ignored = f"{', '.join(table.ignored)}. If one holds a fact, say which."
    return [Item("Ignored", ignored, (NameColumn("THEIRS", "OURS"),))] * bool(table.ignored)


def _what_was_read(table: ParsedTable) -> Listing:
    understood = (
        f"{header} = {listed([EVERY_FACT[name].label for name in facts])}" for header, facts in table.understood.items()
    )
    items = [Item("", str(table.tally))] * bool(table.tally.whole.rows)
    items.append(Item("Understood", ", ".join(understood)))
    items += _ignored(table)
    shown = len(items) + _SHOWN
    items += (Item(f"Row {table.lines[row]}", read) for row, read in table.notes.items())
    return Listing(f"Read from {table.file}{f', sheet {table.sheet}' if table.sheet else ''}", items, shown)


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
