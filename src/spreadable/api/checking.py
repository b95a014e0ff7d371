"""`check`: the main job."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from spreadable.actions import SetFact
from spreadable.auditing.checked_log import CheckedLog, LogChecker
from spreadable.errors import InputError, Problem
from spreadable.evaluate.answers import Answers
from spreadable.evaluate.results import Result, detached
from spreadable.files.job_logs import read_job_logs
from spreadable.files.settings import read_settings
from spreadable.judging.outcomes import Verdict
from spreadable.law import books
from spreadable.progress import Progress
from spreadable.questions.answer_sheet_reader import read_answers

Paths = Iterable[str | PathLike[str]] | str | PathLike[str]


def read_law(rules: str | Iterable[str] | None = None, edition: str = "in-force", local: Paths = ()) -> books.Law:
    paths = [local] if isinstance(local, str | PathLike) else list(local)
    if not paths:
        return books.load(rules, edition)
    from spreadable.files.local_rules import read_local  # Loads Pydantic.

    return books.load(rules, edition, local=tuple(map(read_local, paths)))


class Report:
    """The outcome of a check."""

    def __init__(self, checked: CheckedLog) -> None:
        self._checked = checked

    @property
    def edition(self) -> str:
        return self._checked.evaluation.law.edition.value

    @property
    def rules(self) -> list[str]:
        return [book.name for book in self._checked.evaluation.law.books]

    @property
    def problems(self) -> list[Problem]:
        """Cells that could not be read, and so count as unknown."""
        return self._checked.problems

    @property
    def warnings(self) -> list[Problem]:
        return self._checked.warnings

    @cached_property
    def results(self) -> list[Result]:
        """One for each application, in the log's order."""
        return detached(self._checked.results())

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """The verdicts alone, which is much quicker for a very long log."""
        coded = self._checked.evaluation.verdicts
        return list(np.array(coded.values, object)[coded.codes])


def check(
    log: Any = None,
    *,
    fields: Any = None,
    farm: str | PathLike[str] | None = None,
    set: Mapping[str, object] | None = None,
    columns: Mapping[str, str] | None = None,
    answers: str | PathLike[str] | None = None,
    rules: str | Iterable[str] | None = None,
    edition: str = "in-force",
    local: Paths = (),
    progress: Progress | None = None,
) -> Report:
    """Judge each application of a log.

    Args:
        log: A path, a list of paths, rows as dicts, or a polars or pandas frame. Without one, the application that
            `set` describes is judged.
        fields: A table of facts about each field, in any of the same forms.
        farm: A `Farm`, or the path of a farm file. Each application on one of its mapped fields is judged zone by zone.
        set: Facts for every row that does not state its own.
        columns: The fact that each of your headers means, where its name does not say.
        answers: An answer sheet, which fills blanks.
        rules: The rule books to check. The default is all.
        edition: "in-force" or "proposal-2017".
        local: Files of a county's or a permit's own rules.
        progress: Is told how many more fields have been cut into zones, and of how many.

    Raises:
        InputError: The input cannot be used at all. A bad cell raises nothing, and is listed in `Report.problems`.
    """
    law, settings = read_law(rules, edition, local), read_settings(set or {})
    if log is None and not settings:
        raise InputError(
            "There is nothing to check. Give a log, or describe one application.", SetFact("FACT", "VALUE")
        )
    logs, stored = read_job_logs(log, fields, columns), None
    if farm is not None:
        from spreadable.api.farm import Farm  # Loads Shapely.

        stored = (farm if isinstance(farm, Farm) else Farm(farm)).stored
    checker = LogChecker.of(law, logs, stored, progress)
    return Report(CheckedLog(logs, checker.evaluate(settings, read_answers(answers) if answers else Answers())))
