"""The outcome of a check."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.checking.answers import Answers
from spreadable.checking.log import Log
from spreadable.checking.questions import Question, questions
from spreadable.errors import Problem
from spreadable.files.tables.records import Records
from spreadable.judging.findings import results
from spreadable.judging.judgement import Judgement
from spreadable.judging.page import Page, pages
from spreadable.judging.results import Finding, Result, Verdict
from spreadable.judging.verdicts import Coded
from spreadable.logic.columns import Ints
from spreadable.logic.terms import Rows

_WORDED_AT_ONCE = 4_096


@dataclass(frozen=True)
class Workings:
    """What the views of a report draw on. Not public."""

    log: Log
    tables: list[Records]
    """Every table read, the fields table too."""
    answers: Answers
    stated: Rows
    judgement: Judgement
    _verdicts: dict[int, Ints] = field(default_factory=dict)

    def pages(self) -> Iterator[Page]:
        """A short log keeps its one page, and a long one its verdicts, so that several views share the work."""
        for page in [self._only_page] if self.judgement.size <= _WORDED_AT_ONCE else pages(self.judgement):
            self._verdicts[page.index.item(0)] = page.verdicts.verdict.codes
            yield page

    @cached_property
    def verdicts(self) -> Coded[Verdict]:
        if sum(map(len, self._verdicts.values())) < self.judgement.size:
            deque(self.pages(), maxlen=0)
        return Coded(np.concatenate(list(self._verdicts.values())), list(Verdict))

    def results(self) -> Iterator[Result]:
        short = self.judgement.size <= _WORDED_AT_ONCE
        for page in self.pages() if short else pages(self.judgement, _WORDED_AT_ONCE):
            yield from results(page)

    @cached_property
    def _only_page(self) -> Page:
        return Page(self.judgement, np.arange(self.judgement.size))

    @cached_property
    def questions(self) -> list[Question]:
        return questions(self.stated, self.pages())


@dataclass(frozen=True)
class Report:
    problems: list[Problem]
    """Cells that could not be read, and so count as unknown."""
    warnings: list[Problem]
    _workings: Workings

    @property
    def edition(self) -> str:
        return self._workings.judgement.law.edition.value

    @property
    def rules(self) -> list[str]:
        return [book.name for book in self._workings.judgement.law.books]

    @cached_property
    def results(self) -> list[Result]:
        """One for each application, in the log's order."""
        return list(self._workings.results())

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """The verdicts alone, which is much quicker for a very long log."""
        coded = self._workings.verdicts
        return [coded.values[code] for code in coded.codes.tolist()]

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return {**heading(self), "results": [result_dict(result) for result in self.results]}


def workings(report: Report) -> Workings:
    return report._workings


def heading(report: Report) -> dict[str, Any]:
    return {
        "edition": report.edition,
        "rules": report.rules,
        "problems": [vars(problem) for problem in report.problems],
        "warnings": [vars(warning) for warning in report.warnings],
        "tables": [_table_dict(table) for table in report._workings.tables],
    }


def _table_dict(table: Records) -> dict[str, Any]:
    return {
        "file": table.file,
        "sheet": table.sheet,
        "rows": table.facts.size,
        "understood": {column: list(facts) for column, facts in table.understood.items()},
        "ignored": list(table.ignored),
        "diary": [{"row": table.lines.item(row), "read": read} for row, read in table.notes.items()],
    }


def result_dict(result: Result) -> dict[str, Any]:
    return vars(result) | {
        "findings": [_finding_dict(finding) for finding in result.findings],
        "needs": list(result.needs),
        "max_rate": dict(vars(result.max_rate)),
        "rate_cap": dict(vars(result.rate_cap)),
        "remedies": [{"text": remedy.text, "set": dict(remedy.set)} for remedy in result.remedies],
        "notes": list(result.notes),
        "facts": {name: dict(vars(given)) for name, given in result.facts.items()},
    }


def _finding_dict(finding: Finding) -> dict[str, Any]:
    """Keys that say nothing are left out."""
    return {key: list(value) if isinstance(value, tuple) else value for key, value in vars(finding).items() if value}
