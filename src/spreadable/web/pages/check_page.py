"""A check with no farm: of one application, or of a spreadsheet."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace
from nicegui import ui

from spreadable.api.checking import check, interview
from spreadable.api.screens.form_values import option_words, preview_log
from spreadable.api.screens.job_views import JobQuestion, check_questions
from spreadable.api.screens.log_questions import LogQuestion, answer_question, next_question
from spreadable.errors import InputError
from spreadable.evaluate.results import Result
from spreadable.facts.fact import NumberFact
from spreadable.facts.forecast import today
from spreadable.facts.glossary import EVERY_FACT
from spreadable.web.app_state import AppState
from spreadable.web.parts.cures import Cures, DroppedFile
from spreadable.web.parts.forms import label_of
from spreadable.web.parts.job_form import RATES, JobForm
from spreadable.web.parts.panes import Pane, ReportPane, busy, download, is_second_click
from spreadable.web.parts.uploads import drop_zone, show_preview
from spreadable.web.parts.verdict_card import show_result
from spreadable.web.parts.widgets import LOOK, box, button, empty, folded, text
from spreadable.web.workers import answer_sheet_bytes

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
        self._state, self._asked = state, dict[str, ui.element]()
        self._log: _LogCheck | None = None
        text("Quick check", tag="h1")
        text("It uses no farm file, and keeps nothing. Leave blank what you do not know.", "soft")
        with box("columns"):
            with box("card stack"):
                text("The field", tag="h2")
                place = box("form")
                with box("stack") as self._single:
                    text("The application", tag="h2")
                    self._form = JobForm({"date": str(today())}, {}, self.refresh)
                with place:
                    for name in _OF_THE_PLACE:
                        self._form.add_control(name)
                drop_zone("Or drop in a whole log: CSV or Excel", self._receive)
            with box("card stack") as self._side:
                self._result = Pane(Cures(controls=self._form.controls))
                self._questions = box("stack")
        self._below = box("stack")

    async def refresh(self) -> None:
        def judge(facts: dict[str, str]) -> _Checked:
            report = check(set=facts, **self._state.law)
            return _Checked(report.results[0], report.assumed, check_questions(report))

        if self._log:
            await self._log.refresh()
        elif (facts := self._form.facts) is None:
            with self._result.reset():
                empty("The application cannot be read", "Correct what is marked in the form.")
        else:
            await self._result.show(self._state.workers.in_thread(judge, facts), self._show)

    async def _receive(self, log: Path) -> None:
        self._single.set_visibility(False)
        self._result.reset()
        self._log = _LogCheck(self._state, log, self._form, self._side.clear(), self._below.clear())
        await self.refresh()

    def _show(self, checked: _Checked) -> None:
        assumed = "".join(f"; {label_of(name).lower()}: {value}" for name, value in checked.assumed.items())
        assumes = f"Assumes what the form says{assumed}; and no earlier manure on this field."
        show_result(checked.result, assumes, try_=self._form.put)
        self._ask(checked.questions)

    def _ask(self, questions: Sequence[JobQuestion]) -> None:
        """Keep the question inputs that are answered or still needed, and add the next few after them."""
        job, wanted = self._form.job, {each.fact.name: each for each in questions}
        for name in [each for each in self._asked if each not in wanted and not job.get(each)]:
            self._asked.pop(name).delete()
            self._form.controls.pop(name, None)
        room = _ASKED_AT_ONCE - sum(not job.get(name) for name in self._asked)
        new = [each for name, each in wanted.items() if name not in {*self._form.controls, *RATES, "form"}]
        for question in new[: max(room, 0)]:
            with self._questions, box("stack") as self._asked[question.fact.name]:
                text(question.words, "limit")
                self._form.add_control(question.fact.name, question.choices)


class _LogCheck:
    """A dropped log: what its columns mean, its questions one at a time, and its report."""

    def __init__(self, state: AppState, log: Path, form: JobForm, side: ui.element, below: ui.element) -> None:
        self._state, self._form, self._log = state, form, DroppedFile(log, self.refresh)
        self._sheets: list[Path | None] = [None]
        """The answer sheet after each answer."""
        self._new_sheets = (log.with_name(f"{log.name} answers {number}.xlsx") for number in count(1))
        cures = replace(Cures(), file=self._log)
        with side:
            self._columns = Pane(cures)
            ui.link("Check one application instead", "/check").classes("small")
        with below:
            self._question = Pane(cures, "card")
            with folded("Answer in a spreadsheet instead"), box("stack"):
                with box("actions"):
                    download("Answer sheet", f"{log.stem}, answers.xlsx", self._sheet_bytes, cures)
                drop_zone("Drop in the answer sheet, filled in", self._take_sheet)
            self._report = ReportPane(state, cures)

    async def refresh(self) -> None:
        is_readable = False

        def draw(found: "Preview") -> None:
            nonlocal is_readable
            is_readable = not found.refusal
            text(self._log.path.name, tag="h2")
            show_preview(found, self._log, self._columns.cures)

        self._report.reset()
        self._question.reset()
        reading = self._state.workers.in_process(preview_log, self._log.path, self._facts, dict(self._log.columns))
        await self._columns.show(reading, draw, "Reading it…")
        if is_readable:
            await self._judge()

    @property
    def _facts(self) -> dict[str, str]:
        return {name: value for name, value in self._form.typed.items() if name in _OF_THE_PLACE} | self._log.facts

    def _call(self, job: Any) -> "partial[Any]":
        """Return `check` or `interview`, with every argument but the answers."""
        return partial(job, self._log.path, set=self._facts, columns=dict(self._log.columns), **self._state.law)

    async def _judge(self) -> None:
        sheet = self._sheets[-1]
        await self._question.show(
            self._state.workers.in_process(next_question, self._call(interview), sheet), self._ask
        )
        assumes = "Assumes only what the log, the form and your answers say, and no manure but the log's."
        make = partial(self._call(check), answers=sheet)
        await self._report.run(make, f"{self._log.path.stem}, checked", _FILES, "Judging every row…", assumes)

    async def _sheet_bytes(self) -> bytes:
        make = partial(self._call(check), answers=self._sheets[-1])
        return await self._state.workers.in_process(answer_sheet_bytes, make)

    async def _take_sheet(self, sheet: Path) -> None:
        self._sheets.append(sheet)
        await self._judge()

    async def _go_back(self) -> None:
        self._sheets = self._sheets[:-1] or self._sheets
        await self._judge()

    def _ask(self, question: LogQuestion | None) -> None:
        if question:
            self._offer(question)
        else:
            text("No question is left that could change a verdict.", "limit")
        if len(self._sheets) > 1:
            with box("actions"):
                button("Take back the last answer", self._go_back, "undo").props("flat dense", remove="outline")

    def _offer(self, question: LogQuestion) -> None:
        async def answer(control: ui.button, reply: str) -> None:
            if is_second_click(control) or "aria-busy" in self._question.props:
                return
            sheet = next(self._new_sheets)
            self._question.props("aria-busy=true")
            with busy(control, errors):
                try:
                    if not reply.strip():
                        raise InputError("Type an answer, or choose one.")
                    work = partial(answer_question, self._call(interview), self._sheets[-1], reply, sheet)
                    await self._state.workers.in_process(work, for_all=for_all.value)
                finally:
                    self._question.props(remove="aria-busy")
                self._sheets.append(sheet)
                await self._judge()

        def offer(label: str, reply: str) -> None:
            control = button(label, lambda: answer(control, reply))

        fact = EVERY_FACT[question.fact]
        text(question.about, "soft")
        text(question.words, tag="h2")
        text(question.note, "soft small")
        for_all = ui.checkbox(f"The same for the other {question.others:,}", value=False)
        for_all.set_visibility(bool(question.others))
        with box("actions"):
            for each in question.choices[:12]:
                offer(option_words(fact).get(each, each), each)
            if isinstance(fact, NumberFact) or not 0 < len(question.choices) <= 12:
                typed = ui.input("Your answer", autocomplete=list(question.choices)).props(LOOK)
                go_on = button("Answer", lambda: answer(go_on, typed.value), main=True)
                typed.on("keydown.enter", lambda: answer(go_on, typed.value))
            offer("I don't know", "?")
        errors = Pane(Cures())
