"""The open questions of a job, each answered with one click."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from msgspec.structs import replace
from nicegui import ui

from spreadable.api.screens.form_values import option_words
from spreadable.api.screens.job_views import JobQuestion
from spreadable.api.screens.next_steps import ShortQuestion
from spreadable.api.screens.sketches import DRAWABLES, Drawable
from spreadable.api.screens.table_views import table_of
from spreadable.errors import InputError
from spreadable.facts.fact import Level
from spreadable.farm.kinds import spoken_kind
from spreadable.phrases import counted, some, spoken_acres
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import fact_control
from spreadable.web.parts.panes import busy, is_second_click, on_single_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box, button, choice, folded, text

if TYPE_CHECKING:
    from spreadable.store.receipts import Receipt

_BY_FIELD = (Level.FIELD, Level.CROP)


def answer_button(label: str, work: Callable[[], Awaitable[object]], cures: Cures) -> ui.button:
    """Add a small button that awaits `work` once, however it is clicked."""

    async def answer() -> None:
        if not is_second_click(control):
            with busy(control, cures):
                await work()

    control = button(label).props("dense").classes("answer")
    return on_single_click(control, answer)


def quietly(work: Callable[[], "Receipt"]) -> Callable[[], "Receipt"]:
    """Wrap `work` to drop its receipt's notes, whose toast would cover the next question."""
    return lambda: replace(work(), notes=[])


class QuickAnswers:
    def __init__(
        self, session: FarmSession, put: Callable[[Mapping[str, str]], Any], draw: Callable[[Drawable], Any]
    ) -> None:
        """`put` changes facts of the job, and `draw` starts a sketch."""
        self._session, self._put, self._draw = session, put, draw
        self._only: list[str] = []
        """The fields that the answers are for. With none, each is for all that wait on it."""
        self._typed: dict[str, str] = {}
        """By fact, what is typed and not yet saved."""

    def show(self, questions: Sequence[ShortQuestion], *, is_done: bool, most: int | None = None) -> None:
        """Add the questions, or the first `most`. With none, a job that is not done waits on the log."""
        if not questions:
            text(
                "Nothing is left to ask for this job." if is_done else "The log leaves earlier manure in doubt.", "soft"
            )
        fields = list(
            dict.fromkeys(name for each, _ in questions if each.fact.level in _BY_FIELD for name in each.blank)
        )
        self._only = [name for name in self._only if name in fields]
        if len(fields) > 1:
            only = choice(fields, "Answer for", self._only, multiple=True, on_change=self._restrict)
            only.props("use-chips").classes("for-fields")
        for question, instead_of in questions[:most]:
            with self._ask(question):
                if instead_of:
                    with folded("Or give the details"):
                        for each in instead_of:
                            self._ask(each)
        if more := len(questions[most:]) if most else 0:
            text(f"Up to {more} more after these.", "soft small")

    def _restrict(self, event: Any) -> None:
        self._only = list(event.value or ())

    def _ask(self, question: JobQuestion) -> ui.element:
        fact, by_field = question.fact, question.fact.level in _BY_FIELD
        with box("question", "section") as card:
            card.props["aria-label"] = question.words
            text(question.words, "limit")
            fields = list(dict.fromkeys([*question.blank, *question.loose]))
            where = some(fields) if len(fields) < 3 else counted(len(fields), "field")
            text(f"{spoken_acres(question.acres)} acres, on {where}", "soft small")
            if question.wells:
                text("Click each well that has a question mark. Give its kind, and drag it to its true place.")
            elif fact.level is Level.RECORD and (table := table_of(fact)):
                query = urlencode({"table": table} | ({"field": fields[0]} if len(fields) == 1 else {}))
                ui.link(f"Give it in the table of {spoken_kind(table)}", f"/tables?{query}")
            elif question.blank or not by_field:
                self._offer_answers(question)
            else:
                text("What is known there is too loose to decide.")
                ways = (each for group in DRAWABLES.values() for each in group if fact in each.facts)
                with box("actions tight"):
                    for what in ways:
                        button(f"Add a {what.name.lower()}", partial(self._draw, what), "add")
        return card

    def _offer_answers(self, question: JobQuestion) -> None:
        fact, cures = question.fact, self._session.cures
        with box("actions tight"):
            if question.choices:
                labels = option_words(fact)
                for each in question.choices:
                    answer_button(labels.get(each, each), partial(self._store, question, each), cures)
            else:
                typed = fact_control(fact, self._typed.get(fact.name, ""))
                typed.on_value_change(lambda: self._typed.update({fact.name: typed.value or ""}))
                answer_button("Save", lambda: self._store(question, typed.value or ""), cures)

    async def _store(self, question: JobQuestion, value: str) -> None:
        """Store an answer for its fields or for the farm, or else add it to the job, by the fact's level."""
        session, fact = self._session, question.fact
        answer, fields = {fact.name: value}, [name for name in question.blank if name in (self._only or question.blank)]
        if not value.strip():
            raise InputError(f"Give {fact.label} first.")
        if fact.level in _BY_FIELD:
            if not fields:
                raise InputError(f"That is open only on {some(question.blank)}. Answer for those.")
            await session.change(quietly(partial(session.farm.answer, fields, answer)))
        elif fact.level is Level.FARM:
            await session.change(partial(session.farm.set, answer))
        else:
            await self._put(answer)
        self._typed.pop(fact.name, None)
