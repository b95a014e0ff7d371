"""The report of a check: the summary first, then the worst applications."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spreadable.actions import GiveOption, NameColumn, Save
from spreadable.auditing.checked_log import CheckedLog
from spreadable.errors import Problem
from spreadable.evaluate.result_json import result_json
from spreadable.evaluate.results import Result, Results
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.whole_farm import farm
from spreadable.files.tables.parsed import ParsedTable
from spreadable.files.tables.tally import doubtful_tally_lines
from spreadable.judging.outcomes import Doubt, Verdict
from spreadable.law.rule import RECALLED, Kind, Provision, marked
from spreadable.logic.columns import Ints, Mask
from spreadable.phrases import counted, listed
from spreadable.reports.checks.answer_cards import (
    Titles,
    closing,
    fix_first,
    needs_a_fix,
    short_card,
)
from spreadable.reports.checks.check_details import detailed_card, own_rows
from spreadable.reports.checks.question_lines import question_lines
from spreadable.reports.document import (
    Blocks,
    Card,
    Document,
    Heading,
    Item,
    Listing,
    Medium,
    Part,
    Prose,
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
    tally_of,
)

if TYPE_CHECKING:
    import polars as pl

_SHOWN_OF_MANY = 10
_COUNTED = 2_000
"""How many prohibited applications are read to find the commonest causes."""
_SHOWN, _SHOWN_IF_ROUTINE, _SHOWN_IN_A_FILE, _PROBLEMS_SHOWN, _QUESTIONS_SHOWN = 25, 6, 500, 30, 3


class _Group(NamedTuple):
    """Applications that are listed together."""

    verdict: Verdict
    title: str
    advice: str = ""
    is_routine: bool = False
    """Whether nothing in them looks wrong."""

    def shown(self, size: int) -> int:
        """How many of `size` the short answer shows: all of a few, and fewer if they are routine."""
        return _SHOWN_IF_ROUTINE if self.is_routine else size if size <= _SHOWN else _SHOWN_OF_MANY


_PROHIBITED = _Group(Verdict.PROHIBITED, "Prohibited")
_PARTLY_ALLOWED = _Group(Verdict.PARTLY_ALLOWED, "Partly allowed", "These are lawful only on the open ground.")
_SUSPECT = _Group(Verdict.CANNOT_TELL, "Suspect", "These break a rule if it reaches them. Look here first.")
_OPEN = _Group(
    Verdict.CANNOT_TELL,
    "Only the farm's or field's facts are missing",
    "Nothing in these looks wrong. Some answers will raise questions about the day.",
    is_routine=True,
)
_UNRECORDED = _Group(
    Verdict.CANNOT_TELL,
    "The records cannot show",
    "These turn on the day or the pass itself, such as a forecast that nobody kept.",
    is_routine=True,
)
_ALLOWED = _Group(Verdict.ALLOWED, "Allowed", is_routine=True)
_Groups = dict[_Group, Ints]
"""The places in the log of each group's applications."""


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
        self.several_farms = len(np.unique(evaluation.stated.known.rows[farm].names().codes)) > 1
        self._titles = Titles(with_farm=self.several_farms, numbered="row" * bool(checked.logs.logs))
        self._remarks: Counter[Provision] = Counter()
        suspect = np.concatenate([self._read(page) for page in evaluation.pages()])
        having = evaluation.verdicts.equals
        self._members: _Groups = {
            _PROHIBITED: np.flatnonzero(having(Verdict.PROHIBITED)),
            _PARTLY_ALLOWED: np.flatnonzero(having(Verdict.PARTLY_ALLOWED)),
            _SUSPECT: np.flatnonzero(having(Verdict.CANNOT_TELL) & suspect),
            _OPEN: np.flatnonzero(having(Verdict.CANNOT_TELL) & ~suspect),
            _UNRECORDED: np.zeros(0, np.int64),
            _ALLOWED: np.flatnonzero(having(Verdict.ALLOWED)),
        }

    def _read(self, page: Results) -> Mask:
        """Add the page's remarks to the counts, and return the mask of its suspect applications."""
        self._remarks.update({provision: int(rows.sum()) for provision, rows in page.remarks.items()})
        return page.suspect

    @cached_property
    def _members_by_doubt(self) -> _Groups:
        """`_members`, with `_UNRECORDED` split from `_OPEN`. That is slow, so the short answer does without it."""
        places = self._members[_OPEN]
        pages = self._checked.evaluation.pages_with(places)
        unrecorded = [page.index[wanted][page.doubt.equals(Doubt.RECORDS)[wanted]] for page, wanted in pages]
        apart = np.concatenate([places[:0], *unrecorded])
        return self._members | {_OPEN: np.setdiff1d(places, apart), _UNRECORDED: apart}

    def blocks(self) -> Blocks:
        checked = self._checked
        yield brief(self._first_things)
        yield only(Medium.DRAWN, self._fix_first)
        yield brief(self._notes_on_all)
        yield brief(lambda: map(Prose, doubtful_tally_lines(each.tallied for each in checked.logs.logs)))
        yield detail(self._scope)
        yield from assumed_notes(checked.evaluation.assumed)
        yield _troubles("Could not be read, and counted as unknown", checked.problems)
        yield brief(lambda: [Prose(""), *self._cards])
        yield Part(lambda: self._groups(_SHOWN_IN_A_FILE, short=True), Medium.DRAWN, Medium.NONE)
        yield Part(lambda: self._groups(_SHOWN_IN_A_FILE, short=False), Medium.NONE, Medium.READ)
        yield Part(lambda: own_rows(checked, details=False), Medium.WORKBOOK, Medium.NONE)
        yield Part(lambda: own_rows(checked, details=True), Medium.NONE, Medium.WORKBOOK)
        yield detail(self._open_matters)
        yield _troubles("Warnings", checked.warnings)
        yield brief(
            lambda: [
                Listing("", [each for table in checked.logs.tables for each in _ignored(table.ignored_in_silence)])
            ]
        )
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
        """Yield the notes that apply to every application, which say why a body of law does not apply."""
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

    def _fix_first(self) -> Blocks:
        yield from fix_first(list(self._checked.evaluation.results(self._members[_PROHIBITED][:_COUNTED])))

    def _first_things(self) -> Blocks:
        """Yield what to fix first; or, if nothing is prohibited, the three questions that settle most."""
        if len(self._members[_PROHIBITED]):
            yield from self._fix_first()
        elif questions := self.questions:
            yield Listing("Find out first", questions[:_QUESTIONS_SHOWN])
            yield from _how_to_answer() if self._checked.logs.logs else ()

    def _results(self, chosen: list[Ints], *, every_remedy: bool = False) -> list[list[Result]]:
        """Return the results for each array in `chosen`. Remedies are slow, so by default only closed jobs get them."""
        index = np.sort(np.concatenate(chosen))
        results = self._checked.results(index, None if every_remedy else needs_a_fix)
        found = dict(zip(index.tolist(), results, strict=True))
        return [[found[place] for place in rows.tolist()] for rows in chosen]

    @cached_property
    def _cards(self) -> list[Card | Prose]:
        first = self._results([rows[: group.shown(len(rows))] for group, rows in self._members.items()])
        shown = list(chain(*first))
        more, banned = self._checked.size - len(shown), len(self._members[_PROHIBITED]) - len(first[0])
        titles = self._titles if more else self._titles.shortened(shown)
        cards = [short_card(each, titles.of(each), with_fix=True) for each in shown]
        rest = f"And {more:,} more" + f", {banned:,} of them prohibited" * bool(banned)
        return [*cards, *[Prose(f"{rest}. A workbook lists them.", (Save(".xlsx"),))] * bool(more)]

    def _groups(self, shown: int, *, short: bool) -> Blocks:
        """Yield the first applications of each group, under its heading."""
        members = self._members_by_doubt
        first = self._results([rows[:shown] for rows in members.values()], every_remedy=not short)
        for (group, rows), results in zip(members.items(), first, strict=True):
            if not len(rows):
                continue
            yield Heading(f"{group.title} ({len(rows):,})", group.verdict)
            if group.advice and len(rows) > 1:
                yield Prose(group.advice, soft=True)
            for result in results:
                title = self._titles.of(result)
                yield short_card(result, title, with_fix=True) if short else detailed_card(result, title, self.law)
            if (more := len(rows) - shown) > 0:
                yield Prose(f"And {more:,} more. A workbook lists them.", (Save(".xlsx"),))

    @property
    def questions(self) -> list[Item]:
        return question_lines(self._checked, several_farms=self.several_farms)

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


def _troubles(title: str, problems: Sequence[Problem]) -> Listing:
    return Listing(title, list(map(Item.of, problems)), _PROBLEMS_SHOWN)


def _how_to_answer() -> Blocks:
    yield Prose("These can be written as a sheet to fill in.", (GiveOption("questions", "SHEET.xlsx"),))
    yield Prose("Check again with the filled sheet.", (GiveOption("answers", "SHEET.xlsx"),))


def _ignored(columns: Sequence[str]) -> list[Item]:
    ignored = f"{', '.join(columns)}. If one holds a fact, say which."
    return [Item("Ignored", ignored, (NameColumn("THEIRS", "OURS"),))] * bool(columns)


def _what_was_read(table: ParsedTable) -> Listing:
    understood = (
        f"{header} = {listed([EVERY_FACT[name].label for name in facts])}" for header, facts in table.understood.items()
    )
    items = [Item("", str(table.tally))] * bool(table.tally.whole.rows)
    items.append(Item("Understood", ", ".join(understood)))
    items += _ignored(table.ignored_in_silence)
    shown = len(items) + _SHOWN
    items += (Item(f"Row {table.lines[row]}", read) for row, read in table.notes.items())
    return Listing(f"Read from {table.file}{f', sheet {table.sheet}' if table.sheet else ''}", items, shown)


def as_json(checked: CheckedLog) -> dict[str, object]:
    evaluation = checked.evaluation
    return {
        **farm_keys(letterhead(evaluation.farm, evaluation.jobs.settings)),
        **law_keys(evaluation.law),
        "assumed": evaluation.assumed,
        "problems": checked.problems,
        "warnings": checked.warnings,
        "tables": list(map(_table_dict, checked.logs.tables)),
        "results": map(result_json, checked.results()),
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
    from spreadable.reports.checks.check_csv import frames  # Loads Polars.

    return frames(checked)
