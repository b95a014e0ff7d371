"""The check of a log, or of one job: what was read, its evaluation, the remedies and the open questions."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from spreadable.errors import Problem
from spreadable.evaluate.answers import Answers
from spreadable.evaluate.assumptions import Assumptions
from spreadable.evaluate.evaluation import Evaluation, evaluate
from spreadable.evaluate.results import Result, detached
from spreadable.facts.forecast import today
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.job_logs import JobLogs
from spreadable.judging.known import Settings
from spreadable.law.books import Law
from spreadable.logic.columns import Ints
from spreadable.progress import Progress
from spreadable.questions.open_questions import Question, open_questions
from spreadable.remedies.search import with_remedies

if TYPE_CHECKING:
    from spreadable.store.loading import StoredFarm


class LogChecker(Struct, frozen=True):
    """Logs that were read once, and can be evaluated under any settings and answers."""

    law: Law
    logs: JobLogs
    farm: FarmSnapshot
    progress: Progress | None = None

    @classmethod
    def of(cls, law: Law, logs: JobLogs, farm: "StoredFarm | None", progress: Progress | None = None) -> "LogChecker":
        """Return a checker. A row that the farm has already imported takes its entry's place, and counts once."""
        if farm is None:
            return cls(law, logs, FarmSnapshot(), progress)
        snapshot, repeated = farm.beside(logs.sources, logs.jobs.rows)
        return cls(law, replace(logs, jobs=replace(logs.jobs, in_place_of=repeated)), snapshot, progress)

    def evaluate(self, settings: Settings, answers: Answers) -> Evaluation:
        """Evaluate the logs. With none, the job that `settings` describes is for today unless it has a date."""
        jobs = replace(self.logs.jobs, settings=settings, answers=answers, today=today())
        return evaluate(self.law, self.farm, jobs, Assumptions(today=None if jobs.tables else today()), self.progress)


class CheckedLog(Struct, frozen=True, eq=False, dict=True):
    logs: JobLogs
    evaluation: Evaluation

    @property
    def problems(self) -> list[Problem]:
        """Cells that could not be read, and so count as unknown."""
        return [*self.logs.problems, *self.evaluation.problems]

    @property
    def warnings(self) -> list[Problem]:
        return [*self.logs.warnings, *self.evaluation.warnings]

    @property
    def size(self) -> int:
        return self.evaluation.jobs.size

    def results(self, places: Ints | None = None, mended: Callable[[Result], bool] | None = None) -> Iterator[Result]:
        """Yield the results of all rows, or of those at `places`. `mended` picks which of them get remedies."""
        return with_remedies(self.evaluation, places, mended)

    @cached_property
    def all_results(self) -> list[Result]:
        """Every result. Those of a long log are worked out at once, so that its pages need not be kept."""
        return list(self.results()) if self.evaluation.is_short else detached(self.results())

    @cached_property
    def questions(self) -> list[Question]:
        return open_questions(self.evaluation)
