"""A check with no farm: of one application, or of a spreadsheet."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from spreadable.api.checking import check
from spreadable.api.form_values import preview_log
from spreadable.api.job_views import JobQuestion, check_questions
from spreadable.evaluate.results import Result
from spreadable.facts.forecast import today
from spreadable.facts.glossary import FACTS
from spreadable.web.app_state import AppState
from spreadable.web.parts.cures import Cures, DroppedFile
from spreadable.web.parts.forms import JobForm, fact_control, label_of, on_answer
from spreadable.web.parts.panes import Pane, ReportPane
from spreadable.web.parts.uploads import drop_zone, show_preview
from spreadable.web.parts.verdict_card import show_result
from spreadable.web.parts.widgets import box, empty, folded, text

if TYPE_CHECKING:
    from spreadable.store.import_preview import Preview

_OF_THE_PLACE = ("cafo", "county", "depth_class", "texture")
_ASKED_AT_ONCE = 4
_FILES = {"Excel": ".xlsx", "Web page": ".html", "CSV": ".csv"}


class _Checked(NamedTuple):
    result: Result
    assumed: dict[str, str]
    questions: list[JobQuestion]


async def show_check(state: AppState) -> None:
    await _CheckPage(state).refresh()


class _CheckPage:
    def __init__(self, state: AppState) -> None:
        self._state, self._place = state, dict[str, str]()
        self._log: DroppedFile | None = None
        text("Quick check", tag="h1")
        text("It uses no farm file, and keeps nothing. Leave blank what you do not know.", "soft")
        with box("columns"):
            with box("card stack"):
                text("The field", tag="h2")
                with box("form"):
                    for name in _OF_THE_PLACE:
                        fact_control(FACTS[name]).on_value_change(partial(self._set_place, name))
                with box("stack") as self._single:
                    text("The application", tag="h2")
                    self._form = JobForm({"date": str(today())}, {}, self.refresh)
                drop_zone("Or drop in a whole log: CSV or Excel", self._receive)
            self._result = Pane(Cures(controls=self._form.controls), "card")
        self._report = ReportPane(state, Cures())

    async def refresh(self) -> None:
        def judge(facts: dict[str, str]) -> _Checked:
            report = check(set=facts, **self._state.law)
            return _Checked(report.results[0], report.assumed, check_questions(report))

        if self._log:
            await self._judge_log(self._log)
        elif (facts := self._form.facts) is None:
            with self._result.reset():
                empty("The application cannot be read", "Correct what is marked in the form.")
        else:
            await self._result.show(self._state.workers.in_thread(judge, self._place | facts), self._show)

    async def _set_place(self, name: str, event: Any) -> None:
        self._place[name] = event.value or ""
        await self.refresh()

    async def _receive(self, log: Path) -> None:
        self._log = DroppedFile(log, self.refresh)
        self._result.cures = self._report.cures = replace(self._report.cures, file=self._log)
        self._single.set_visibility(False)
        await self.refresh()

    def _show(self, checked: _Checked) -> None:
        assumed = "".join(f"; {label_of(name).lower()}: {value}" for name, value in checked.assumed.items())
        assumes = f"Assumes what the form says{assumed}; and no earlier manure on this field."
        show_result(checked.result, assumes, try_=self._form.put)
        questions = [each for each in checked.questions if each.fact.name not in _OF_THE_PLACE]
        for question in questions[:_ASKED_AT_ONCE]:
            self._ask(question)
        if rest := questions[_ASKED_AT_ONCE:]:
            with folded("More questions"), box("stack"):
                for question in rest:
                    self._ask(question)

    def _ask(self, question: JobQuestion) -> None:
        text(question.words, "limit")
        control = fact_control(question.fact, offers=question.choices)
        on_answer(control, lambda value: self._form.put({question.fact.name: value}))

    async def _judge_log(self, log: DroppedFile) -> None:
        is_readable, facts, columns = False, self._place | log.facts, dict(log.columns)

        def draw(found: "Preview") -> None:
            nonlocal is_readable
            is_readable = not found.refusal
            text(log.path.name, tag="h2")
            show_preview(found, log, self._result.cures)

        self._report.reset()
        reading = self._state.workers.in_process(preview_log, log.path, facts, columns)
        await self._result.show(reading, draw, "Reading it…")
        if is_readable:
            make = partial(check, log.path, set=facts, columns=columns, **self._state.law)
            assumes = "Assumes only what the log and the form say, and no manure but the log's."
            await self._report.run(make, f"{log.path.stem}, checked", _FILES, "Judging every row…", assumes)
