"""`check`, which is the main job; and `interview`, which is a check that asks what it lacks."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from spreadable.actions import SetFact
from spreadable.api.base_report import AnyPath
from spreadable.api.report_types import Report
from spreadable.api.rule_books import Books, Paths, read_law
from spreadable.auditing.checked_log import CheckedLog, LogChecker
from spreadable.errors import InputError
from spreadable.evaluate.answers import Answers
from spreadable.evaluate.evaluation import Evaluation
from spreadable.evaluate.results import Result, detached
from spreadable.facts.soil import field
from spreadable.farm.names import NOWHERE, stands_for_any, used
from spreadable.farm.several_fields import pieces
from spreadable.files.job_logs import read_job_logs
from spreadable.files.settings import read_settings
from spreadable.judging.known import Settings, words
from spreadable.law.books import Law
from spreadable.progress import Progress
from spreadable.questions.interview import Interview

if TYPE_CHECKING:
    from spreadable.api.farm_file import FarmFile


class _Inputs(NamedTuple):
    """The files of a check, read once."""

    checker: LogChecker
    sources: list[object]
    answers: AnyPath | None

    @classmethod
    def read(
        cls,
        law: Law,
        log: Any,
        fields: Any,
        farm: AnyPath | None,
        columns: Mapping[str, str] | None,
        answers: AnyPath | None,
        progress: Progress | None,
    ) -> "_Inputs":
        stored = None
        if farm is not None:
            from spreadable.api.farm_file import FarmFile  # Loads Shapely.
            from spreadable.store.loading import load

            stored = farm.stored if isinstance(farm, FarmFile) else load(farm)
        logs = read_job_logs(log, fields, columns, stored.snapshot.known_fields if stored else None)
        return cls(LogChecker.of(law, logs, stored, progress), [*logs.sources, fields, farm], answers)

    @property
    def sheet(self) -> Answers:
        if not self.answers:
            return Answers()
        from spreadable.questions.answer_sheet_reader import read_answers  # Loads Polars.

        return read_answers(self.answers)

    def report(self, evaluation: Evaluation) -> Report:
        return Report(CheckedLog(self.checker.logs, evaluation), self.sources, self.answers)


class CheckInterview(Interview):
    """An interactive check. Show `prompt` and pass the answer to `reply`, until `prompt` is None.

    `report` can be read at any point.
    """

    def __init__(self, inputs: _Inputs, settings: Settings) -> None:
        super().__init__(inputs.checker.evaluate, settings, inputs.sheet)
        self._inputs = inputs

    @property
    def report(self) -> Report:
        return self._inputs.report(self.evaluation)

    def reply(self, text: str, *, for_all: bool = False) -> str:
        """Call `answer`, and return in words what the reply was taken to mean. "Don't know" gives ""."""
        taken = self.answer(text, for_all=for_all)
        return ", ".join(words(fact, each.value) for fact, each in taken.items() if each.value is not None)


def check(
    log: Any = None,
    *,
    fields: Any = None,
    farm: AnyPath | None = None,
    set: Mapping[str, object] | None = None,
    columns: Mapping[str, str] | None = None,
    answers: AnyPath | None = None,
    rules: Books = None,
    edition: str = "in-force",
    local: Paths = (),
    progress: Progress | None = None,
    details: bool = False,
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
        details: Whether its text, page and PDF give every finding, in place of the short answer.

    Raises:
        InputError: The input cannot be used at all. A bad cell raises nothing, and is listed in `Report.problems`.
    """
    law, settings = read_law(rules, edition, local), read_settings(set or {})
    if log is None and not settings:
        nothing = "There is nothing to check. Give a log, or describe one application."
        raise InputError(nothing, SetFact("FACT", "VALUE"))
    inputs = _Inputs.read(law, log, fields, farm, columns, answers, progress)
    report = inputs.report(inputs.checker.evaluate(settings, inputs.sheet))
    return report.detailed() if details else report


def check_rows(
    rows: Any, farm: "FarmFile | None", *, rules: Books = None, edition: str = "in-force", local: Paths = ()
) -> tuple[Report, bool]:
    """Return the report on `rows`, and whether `farm` was used. It is if any row may be on one of its fields."""
    law, logs, stored = read_law(rules, edition, local), read_job_logs(rows), farm.stored if farm else None
    if stored:
        names = stored.snapshot.field_names
        named = [each for name in used(logs.jobs.rows[field]) for each in (name, *pieces(name, names))]
        if not any(names.place(name) != NOWHERE or names.could_mean(name) or stands_for_any(name) for name in named):
            stored = None
    inputs = _Inputs(LogChecker.of(law, logs, stored), [farm], None)
    return inputs.report(inputs.checker.evaluate({}, Answers())), stored is not None


def check_entry(
    farm: "FarmFile",
    facts: Mapping[str, object],
    entry: int | None = None,
    *,
    rules: Books = None,
    edition: str = "in-force",
    local: Paths = (),
) -> Result:
    """Judge `facts` as a new entry of the farm's log, or in place of the one numbered `entry`. Nothing is stored."""
    logs, snapshot = read_job_logs([facts]), farm.snapshot
    if logs.problems:
        raise logs.problems[0].error()
    places = [place for place, number in enumerate(snapshot.entries.tolist()) if number == entry]
    logs = replace(logs, jobs=replace(logs.jobs, in_place_of=dict(enumerate(places[:1]))))
    evaluation = LogChecker(read_law(rules, edition, local), logs, snapshot).evaluate({}, Answers())
    if not (results := CheckedLog(logs, evaluation).all_results):
        raise InputError("That entry says that nothing was spread, so there is nothing to judge.")
    return detached(results[:1])[0]


def interview(
    log: Any = None,
    *,
    fields: Any = None,
    farm: AnyPath | None = None,
    set: Mapping[str, object] | None = None,
    columns: Mapping[str, str] | None = None,
    answers: AnyPath | None = None,
    rules: Books = None,
    edition: str = "in-force",
    local: Paths = (),
    progress: Progress | None = None,
) -> CheckInterview:
    """Start a check that asks its open questions one at a time. With no log, it first asks what the job is.

    The arguments are those of `check`.
    """
    law, settings = read_law(rules, edition, local), read_settings(set or {})
    return CheckInterview(_Inputs.read(law, log, fields, farm, columns, answers, progress), settings)
