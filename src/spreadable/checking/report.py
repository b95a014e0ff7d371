"""The outcome of a check."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.checking.asking.answers import Answers
from spreadable.checking.asking.questions import Question, questions
from spreadable.checking.case import Case
from spreadable.checking.log import Log
from spreadable.checking.mending.remedies import remedied
from spreadable.errors import Problem
from spreadable.files.tables.parsed import ParsedTable
from spreadable.judging.applications import PAGE, Applications, pages
from spreadable.judging.coded import Coded
from spreadable.judging.judgement import Judgement
from spreadable.judging.results import Finding, Result, Verdict
from spreadable.logic.columns import Ints
from spreadable.logic.terms import Rows

ROWS_KEPT = 100_000
"""A longer table's own cells are let go once its facts are read."""
_WORDED_AT_ONCE = 16_384


@dataclass(frozen=True)
class Workings:
    """What the views of a report draw on. Not public."""

    log: Log
    tables: list[ParsedTable]
    """Every table read, the fields table too."""
    answers: Answers
    case: Case

    @property
    def judgement(self) -> Judgement:
        return self.case.judgement

    @property
    def stated(self) -> Rows:
        return self.case.stated.rows

    @property
    def missing(self) -> Sequence[Problem]:
        """What the farm file lacks."""
        return self.case.farm.missing if self.case.farm else []

    def pages(self, size: int = PAGE) -> Iterator[Applications]:
        """A short log keeps its one page, and a long one its verdicts, so that several views share the work."""
        for page in [self._only_page] if self.is_short else pages(self.judgement, size):
            self._verdicts[page.index] = page.verdict.codes
            yield page

    @property
    def is_short(self) -> bool:
        return self.judgement.size <= _WORDED_AT_ONCE

    @property
    def verdicts(self) -> Coded[Verdict]:
        if (self._verdicts < 0).any():
            deque(self.pages(), maxlen=0)
        return Coded(self._verdicts, list(Verdict))

    def results(self, index: Ints | None = None) -> Iterator[Result]:
        """Of every application, or of those at some places in the log."""
        if index is None:
            for page in self.pages(_WORDED_AT_ONCE):
                yield from remedied(self.case, page)
        elif self.is_short:
            yield from remedied(self.case, self._only_page, np.isin(self._only_page.index, index))
        else:
            yield from remedied(self.case, Applications(self.judgement, index))

    @cached_property
    def _verdicts(self) -> Ints:
        return np.full(self.log.size, -1)

    @cached_property
    def _only_page(self) -> Applications:
        return Applications(self.judgement, np.arange(self.log.size))

    @cached_property
    def questions(self) -> list[Question]:
        return questions(self.stated, (each.page for each in self.pages()))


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
        return list(np.array(coded.values, object)[coded.codes])

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return {**heading(self), "results": [result_dict(result) for result in self.results]}


def workings(report: Report) -> Workings:
    return report._workings


def heading(report: Report) -> dict[str, Any]:
    return {
        "edition": report.edition,
        "rules": report.rules,
        "problems": [problem.to_dict() for problem in report.problems],
        "warnings": [warning.to_dict() for warning in report.warnings],
        "tables": [_table_dict(table) for table in report._workings.tables],
    }


def _table_dict(table: ParsedTable) -> dict[str, Any]:
    return {
        "file": table.file,
        "sheet": table.sheet,
        "rows": table.facts.size,
        "understood": {column: list(facts) for column, facts in table.understood.items()},
        "ignored": list(table.ignored),
        "diary": [{"row": table.lines.item(row), "read": read} for row, read in table.notes.items()],
    }


def result_dict(result: Result) -> dict[str, Any]:
    keys = {key: value for key, value in vars(result).items() if key not in ("acres", "tracked") or value}
    del keys["partial_remedies"]
    return keys | {
        "findings": [_finding_dict(finding) for finding in result.findings],
        "needs": list(result.needs),
        "max_rate": dict(vars(result.max_rate)),
        "rate_cap": dict(vars(result.rate_cap)),
        "remedies": [vars(each) | {"set": dict(each.set), "needs": list(each.needs)} for each in result.remedies],
        "advice": list(result.advice),
        "other_fields": [vars(each) | {"needs": list(each.needs)} for each in result.other_fields],
        "notes": list(result.notes),
        "facts": {name: dict(vars(given)) for name, given in result.facts.items()},
    }


def _finding_dict(finding: Finding) -> dict[str, Any]:
    """Keys that say nothing are left out."""
    return {key: list(value) if isinstance(value, tuple) else value for key, value in vars(finding).items() if value}
