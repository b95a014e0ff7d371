"""Asks all that is still unknown about the job, by the acres that wait on it, and lists the answers given."""

from functools import partial
from typing import NamedTuple

from nicegui import ui

from spreadable.api.screens import job_views
from spreadable.api.screens.farm_summary import FarmSummary, summary
from spreadable.api.screens.form_values import option_words
from spreadable.api.screens.next_steps import ShortQuestion, short_questions
from spreadable.facts.fact import NumberFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import spoken_needs
from spreadable.farm.kinds import spoken_kind
from spreadable.phrases import listed, some
from spreadable.web.pages.map.quick_answers import QuickAnswers
from spreadable.web.parts.forms import label_of
from spreadable.web.parts.panes import Pane
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box, button, empty, folded, text


class _Unknowns(NamedTuple):
    farm: FarmSummary
    assumes: str
    questions: list[ShortQuestion]
    log_gaps: list[str]


async def show_questions(session: FarmSession) -> None:
    farm = await session.summary()
    text("Questions", tag="h1")
    if farm.fields:
        await _QuestionsPage(session, farm).refresh("Looking for what is unknown…")
    else:
        empty("No fields yet", "The questions are about your fields, so add those first.", ("Add fields", "/"))


class _QuestionsPage:
    def __init__(self, session: FarmSession, farm: FarmSummary) -> None:
        self._session = session
        text("Only what could change a verdict on this job is asked. What holds up most ground comes first.", "soft")
        with box("card spread"), folded("The job"):
            self._form = session.job_form(farm, self.refresh)
        self._answers = QuickAnswers(
            session, self._form.put, lambda what: ui.navigate.to(session.address("/", draw=what.kind))
        )
        self._pane = Pane(session.cures)
        session.follow(self.refresh)

    async def refresh(self, doing: str = "") -> None:
        def look(facts: dict[str, str]) -> _Unknowns:
            job = session.farm.job_map(set=facts, **session.law)
            assumes, gaps = job_views.job_conditions(job), job_views.log_gaps(job)
            return _Unknowns(summary(session.farm), assumes, short_questions(job), gaps)

        session = self._session
        if (facts := self._form.facts) is None:
            with self._pane.reset():
                empty("The job cannot be read", "Open the job above, and correct what is marked.")
        else:
            await self._pane.show(session.in_thread(look, facts), self._show, doing)

    def _show(self, found: _Unknowns) -> None:
        text(found.assumes, "assumes")
        if found.farm.has_boundaries and (unconfirmed := found.farm.unconfirmed):
            with box("card stack"):
                text(f"The map may lack some {listed(list(map(spoken_kind, unconfirmed)))}.", "limit")
                ui.link("Draw them, or confirm that it has them all", "/")
        with box("card stack"):
            self._answers.show(found.questions, is_done=not found.log_gaps)
            if found.log_gaps:
                text(f"The log lacks {spoken_needs(found.log_gaps)}.")
                self._session.cures.offer_entries(job_views.entries_named(found.log_gaps))
        if found.farm.answers:
            with box("card stack"):
                text("Answers so far", tag="h2")
                self._show_answers(found.farm)

    def _show_answers(self, farm: FarmSummary) -> None:
        session = self._session
        for name, value, fields in farm.answers:
            blank, label = {name: ""}, label_of(name)
            clear = partial(session.farm.answer, fields, blank) if fields else partial(session.farm.set, blank)
            fact = EVERY_FACT[name]
            unit = f" {fact.unit.symbol}" if isinstance(fact, NumberFact) and value[-1].isdigit() else ""
            with box("line"):
                text(
                    f"{label}: {option_words(fact).get(value, value)}{unit.rstrip()}, for {some(fields) or 'the farm'}",
                    tag="span",
                )
                control = button("Take back", partial(session.attempt, clear, f"Took back: {label}."))
                control.props("dense flat").props["aria-label"] = f"Take back: {label}"
