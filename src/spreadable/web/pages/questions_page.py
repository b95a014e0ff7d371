"""Asks what is still unknown about the job, by the acres that wait on it, and lists the answers given."""

from functools import partial
from typing import NamedTuple

from nicegui import ui

from spreadable.api import job_views
from spreadable.api.farm_summary import FarmSummary, summary
from spreadable.api.job_views import JobQuestion
from spreadable.errors import InputError
from spreadable.facts.fact import Level
from spreadable.facts.soil import bedrock_ft
from spreadable.phrases import counted, some
from spreadable.web.parts.forms import Control, fact_control, label_of
from spreadable.web.parts.panes import Pane, busy
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.verdict_card import spoken_needs
from spreadable.web.parts.widgets import box, button, choice, empty, folded, kind_name, text

_BY_FIELD = (Level.FIELD, Level.CROP)


class _Unknowns(NamedTuple):
    farm: FarmSummary
    assumes: str
    questions: list[JobQuestion]
    log_gaps: list[str]


async def show_questions(session: FarmSession) -> None:
    farm = await session.summary()
    text("Questions", tag="h1")
    if farm.fields:
        await _QuestionsPage(session, farm).refresh("Looking for what is unknown…")
    else:
        words = "The questions are about your fields, so add those first."
        empty("No fields yet", words, ("Add files", "/files?kind=fields"))


class _QuestionsPage:
    def __init__(self, session: FarmSession, farm: FarmSummary) -> None:
        self._session = session
        self._unsaved: dict[str, tuple[Control, ui.select | None]] = {}
        """Each question's boxes as last drawn, by fact, so that what they hold outlasts a refresh."""
        text("Only what could change a verdict on this job is asked. What holds up most ground comes first.", "soft")
        with box("card spread"), folded("The job"):
            self._form = session.job_form(farm, self.refresh)
        self._pane = Pane(session.cures)
        session.follow(self.refresh)

    async def refresh(self, doing: str = "") -> None:
        def look(facts: dict[str, str]) -> _Unknowns:
            job = session.farm.job_map(set=facts, **session.law)
            questions, gaps = job_views.map_questions(job), job_views.log_gaps(job)
            return _Unknowns(summary(session.farm), job_views.job_conditions(job), questions, gaps)

        session = self._session
        if (facts := self._form.facts) is None:
            with self._pane.reset():
                empty("The job cannot be read", "Open the job above, and correct what is marked.")
        else:
            await self._pane.show(session.in_thread(look, facts), self._show, doing)

    def _show(self, found: _Unknowns) -> None:
        text(found.assumes, "assumes")
        if not found.questions and not found.log_gaps:
            words = "For this job, every acre is either allowed or prohibited."
            empty("Nothing is unknown", words, ("See the map", "/"))
        for question in found.questions:
            with box("card stack", "section") as card:
                card.props["aria-label"] = question.fact.name
                self._ask(found.farm, question)
        if found.log_gaps:
            with box("card stack"):
                text("The log leaves earlier manure in doubt", tag="h2")
                text(f"It lacks {spoken_needs(found.log_gaps)}.")
                ui.link("Correct those entries in the log", "/log")
        if found.farm.answers:
            with box("card"), folded("Answers so far"):
                self._show_answers(found.farm)

    def _ask(self, farm: FarmSummary, question: JobQuestion) -> None:
        fact, layer, fields = question.fact, question.layer, list(dict.fromkeys([*question.blank, *question.loose]))
        with box("heading apart"):
            text(
                f"Does the map hold all the {kind_name(layer)} near your fields?" if layer else question.words, tag="h2"
            )
            text(f"{question.acres:,.0f} acres · {counted(len(fields), 'field')}", "badge cannot-tell", "span")
        if layer:
            with box("actions"):
                self._session.confirm_button(layer, farm.unconfirmed[layer])
                ui.link("Draw the others", f"/?draw={layer}")
                ui.link("Add a file of them", f"/files?kind={layer}")
        elif question.wells:
            ui.link("Pick each well on the map, and give its kind or its place", "/")
        elif fact.level is Level.RECORD:
            text(f"This belongs in the farm's sources, crops or soil tests. It is wanted for {some(fields)}.", "soft")
            ui.link("Add that table", "/files")
        else:
            if question.blank or fact.level not in _BY_FIELD:
                self._offer_answer(question)
            if question.loose and fact.level in _BY_FIELD:
                is_depth = fact is bedrock_ft
                cure = "Probe there, and draw each point on the map." if is_depth else "Add a finer map, or a table."
                text(f"On {some(question.loose)} it is known, but too loosely to decide. {cure}", "soft")

    def _offer_answer(self, question: JobQuestion) -> None:
        """An answer is stored for its fields or for the farm, or else becomes a part of the job."""

        async def save() -> None:
            with busy(control, errors):
                if not value.value or (fields and not fields.value):
                    raise InputError("Give an answer" + ", and choose its fields" * bool(fields) + ".")
                answer = {fact.name: value.value}
                self._unsaved.pop(fact.name, None)
                if fields:
                    await session.change(partial(session.farm.answer, fields.value, answer))
                elif fact.level is Level.FARM:
                    await session.change(partial(session.farm.set, answer), f"Changed {fact.label}.")
                else:
                    await self._form.put(answer)

        session, fact = self._session, question.fact
        typed, chosen = self._unsaved.get(fact.name, (None, None))
        draft = (typed.value or "") if typed else ""
        with box("actions"):
            value, fields = fact_control(fact, draft, label="Answer", offers=question.choices), None
            if fact.level in _BY_FIELD:
                wanted = (chosen.value or ()) if chosen and draft else question.blank
                names = [name for name in question.blank if name in wanted]
                fields = choice(question.blank, "For these fields", names, multiple=True, clearable=True)
            self._unsaved[fact.name] = value, fields
            control = button("Save", save, main=True)
        if fact.level is Level.CROP:
            text("It holds in every crop year, until you take it back.", "soft small")
        errors = Pane(session.cures)

    def _show_answers(self, farm: FarmSummary) -> None:
        session = self._session
        for name, value, fields in farm.answers:
            blank = {name: ""}
            clear = partial(session.farm.answer, fields, blank) if fields else partial(session.farm.set, blank)
            with box("line"):
                text(f"{label_of(name)}: {value}, for {some(fields) or 'the farm'}", tag="span")
                button("Take back", partial(session.attempt, clear, f"Took back: {label_of(name)}.")).props(
                    "dense flat"
                )
