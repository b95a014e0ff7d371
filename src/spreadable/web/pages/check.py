"""A check with no farm: of one application, or of a spreadsheet."""

from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from spreadable.auditing.checked_log import workings
from spreadable.checking.asking.foreseen import foreseen
from spreadable.checking.check import check
from spreadable.facts.fact import Level
from spreadable.facts.glossary import FACTS
from spreadable.farm.kinds import TableKind
from spreadable.judging.outcomes import Result
from spreadable.questions.open_questions import Question
from spreadable.store.importing import Preview, meanings, preview
from spreadable.web import tasks
from spreadable.web.desk import Desk
from spreadable.web.parts.columns import show_preview
from spreadable.web.parts.forms import JobForm, fact_control, fault, usual_job
from spreadable.web.parts.notices import Pane, box, downloads, text
from spreadable.web.parts.report import Report
from spreadable.web.parts.uploads import drop_zone
from spreadable.web.parts.verdicts import folded, show_result

_OF_THE_PLACE = ("cafo", "county", "depth_class", "texture")
_ASKED_AT_ONCE = 4


async def show(desk: Desk) -> None:
    await _CheckPage(desk).build()


class _CheckPage:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._place = desk, dict[str, str]()
        self._log: Path | None = None
        self._columns: dict[str, str] = {}

    async def build(self) -> None:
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
                    self._form = JobForm(usual_job(None), {}, self._judge)
                drop_zone("Or drop in a whole log: CSV or Excel", self._receive)
            self._result = Pane("card")
        self._report = Pane()
        await self._judge()

    async def _set_place(self, name: str, event: Any) -> None:
        self._place[name] = event.value or ""
        await self._judge()

    async def _receive(self, log: Path) -> None:
        self._log, self._columns = log, {}
        self._single.set_visibility(False)
        await self._judge()

    async def _judge(self) -> None:
        def judge(facts: dict[str, str]) -> tuple[Result, list[Question]]:
            report = check(set=facts, **self._desk.law._asdict())
            return report.results[0], workings(report).questions

        if self._log:
            await self._judge_log(self._log)
        else:
            await self._result.show(
                self._desk.workers.quick(judge, self._place | self._form.typed), lambda found: self._show(*found)
            )

    def _show(self, result: Result, questions: list[Question]) -> None:
        settled = {fact for each in questions if len(each.settles) > 1 for fact in each.settles}
        asked = [
            each
            for each in questions
            if each.fact.level is not Level.RECORD
            and len(each.settles) != 1
            and (each.fact not in settled or each.ranged)
        ]
        show_result(result, try_=self._form.put)
        for question in (asked := [each for each in asked if each.fact.name not in _OF_THE_PLACE])[:_ASKED_AT_ONCE]:
            self._ask(question)
        if asked[_ASKED_AT_ONCE:]:
            with folded("More questions"), box("stack"):
                for question in asked[_ASKED_AT_ONCE:]:
                    self._ask(question)

    def _ask(self, question: Question) -> None:
        def answer() -> Any:
            return (
                self._form.put({fact.name: control.value}) if control.value and not fault(fact, control.value) else None
            )

        fact = question.fact
        text(foreseen(fact), "limit")
        control = fact_control(fact, offers=question.choices)
        if isinstance(control, ui.select):
            control.on_value_change(answer)
        else:
            control.props(remove="debounce").on("blur", answer).on("keydown.enter", answer)

    async def _judge_log(self, log: Path) -> None:
        def draw_columns(found: Preview) -> None:
            text(log.name, tag="h2")
            show_preview(found, meanings(TableKind.LOG), self._columns, self._judge)

        def draw_report(page: bytes) -> None:
            downloads(
                f"{log.stem}, checked", {"Excel": ".xlsx", "Web page": ".html", "CSV": ".csv"}, partial(apart, task)
            )
            Report(self._desk.law.load(), page)

        apart, columns = self._desk.workers.apart, dict(self._columns)
        task = partial(tasks.check, self._desk.law, log, dict(self._place), columns)
        await self._result.show(
            apart(preview, None, TableKind.LOG, log, columns, None, None), draw_columns, "Reading it…"
        )
        await self._report.show(apart(task, ".html"), draw_report, "Judging every row…")
