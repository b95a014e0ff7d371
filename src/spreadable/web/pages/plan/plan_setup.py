"""What comes before a plan: the tables that it needs, the questions that keep ground closed, and its terms."""

from collections.abc import Awaitable, Callable, Mapping, Sequence, Sized
from functools import partial
from itertools import groupby
from operator import attrgetter

from nicegui import ui
from nicegui.elements.mixins.text_element import TextElement

from spreadable.api.screens.farm_summary import FarmSummary
from spreadable.api.screens.form_values import unreadable
from spreadable.api.screens.plan_draft import PlanDraft
from spreadable.api.screens.plan_needs import (
    FIGURE_WORDS,
    USUAL_TERMS,
    PlanNeed,
    PlanQuestion,
    vet_terms,
    why_not_a_term,
)
from spreadable.api.screens.table_views import table_view
from spreadable.errors import InputError, Problem
from spreadable.facts.fact import Level
from spreadable.farm.kinds import Kind, spoken_kind
from spreadable.land.site import Layer
from spreadable.phrases import counted, listed
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import Control, fact_chips, fact_control, label_of
from spreadable.web.parts.panes import Pane, busy, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.table_editor import TABLE_HINTS, TABLE_NAMES, TableEditor
from spreadable.web.parts.widgets import LOOK, SteadyBox, box, button, choice, folded, link_button, open_dialog, text

_SEASONS = ("fall", "spring", "summer")
_ASKED_AT_ONCE = 12


async def edit_table(
    session: FarmSession, kind: Kind, wanted: Sequence[Mapping[str, str]] = (), also: str = ""
) -> None:
    """Open a table over the page, with the column `also`. New rows start as each of `wanted`."""
    client = ui.context.client
    view = await session.in_thread(table_view, session.farm, kind, also)
    with client.content, open_dialog("table-dialog", "no-backdrop-dismiss") as dialog:
        with box("heading apart"):
            text(TABLE_NAMES[kind], tag="h2")
            with box("actions"):
                link_button("Import a file", f"/files?kind={kind}", "upload_file")
                button("Done", lambda: editor.run_method("finish"), main=True)
        text(TABLE_HINTS[kind], "soft small")
        editor = TableEditor(session, view, wanted=wanted).on("finished", dialog.close)
    session.follow(editor.refresh)
    dialog.on("hide", dialog.delete)


def _show_needs(session: FarmSession, needs: Sequence[PlanNeed], use_the_book: Callable[[], object]) -> None:
    """Add a line for each need, with the buttons that supply it."""
    for need in needs:
        with box(f"need {'met' * need.is_met}"):
            ui.icon("check_circle" if need.is_met else "radio_button_unchecked")
            with box(""):
                text(TABLE_NAMES[need.kind], tag="h3")
                text(need.words, "soft small")
            with box("actions"):
                if need.kind is Layer.FIELDS and not need.is_met:
                    link_button("Draw them", "/", main=True)
                if need.book_would_do:
                    button("Use book values", use_the_book)
                label = f"{'Edit' if need.is_met else 'Add'} {TABLE_NAMES[need.kind].lower()}"
                control = button(label, partial(edit_table, session, need.kind, need.rows))
                if need.is_met:
                    control.props("flat", remove="outline")


class PlanNeedsCard:
    """One card for all that would make a plan, or a better one. It is folded away once there is a plan to see."""

    def __init__(self, session: FarmSession, cures: Cures, use_the_book: Callable[[], object]) -> None:
        self._session, self._use_the_book = session, use_the_book
        self._counts = {"table": 0, "warning": 0, "question": 0}
        self._draft: PlanDraft | None = None
        with box("card wants", "details") as self._card:
            self._title = TextElement(tag="summary", text="")
            self._needs, self._asked = SteadyBox(""), Pane(cures)
        self._card.set_visibility(False)

    def show_needs(self, needs: Sequence[PlanNeed], draft: PlanDraft | None) -> None:
        self._draft, self._counts["table"] = draft, sum(not each.is_met for each in needs)
        self._needs.show(
            _show_needs, self._session, [each for each in needs if not (each.is_met and draft)], self._use_the_book
        )
        self._show_title(is_urgent=any(each.stops for each in needs))

    def show_questions(
        self,
        farm: FarmSummary,
        warnings: Sequence[Problem],
        questions: Sequence[PlanQuestion],
        then: Callable[[Mapping[str, str]], Awaitable[object]],
    ) -> None:
        """Show a draft's warnings and questions. `then` is given the answers that belong to the plan's terms."""
        self._counts |= {"warning": len(warnings), "question": len(questions)}
        with self._asked.reset():
            self._asked.cures.show_all(warnings)
            if questions:
                _QuestionsForm(self._session, farm, questions, then)
            elif self._draft and not self._draft.lines:
                text("The rules and the crops' needs leave no room. Try other seasons, methods or years.", "warning")
        self._card.props(remove="open")
        self._show_title(is_urgent=False)

    def _show_title(self, *, is_urgent: bool) -> None:
        draft, parts = self._draft, [counted(count, thing) for thing, count in self._counts.items() if count]
        has_plan = bool(draft and draft.lines)
        lack = "No ground can take manure yet" if draft else "What a plan is made from"
        self._title.set_text(f"To improve the plan, see to {listed(parts)}" if has_plan and parts else lack)
        self._card.set_visibility(bool(parts) or not has_plan)
        if is_urgent or not has_plan:
            self._card.props("open")


class _QuestionsForm:
    """The questions that keep ground closed, whose answers are stored together as one change."""

    def __init__(
        self,
        session: FarmSession,
        farm: FarmSummary,
        questions: Sequence[PlanQuestion],
        then: Callable[[Mapping[str, str]], Awaitable[object]],
    ) -> None:
        """`then` is given the answers that are facts of every pass, and so belong to the plan's terms."""
        self._session, self._then = session, then
        self._layers: dict[Layer, ui.checkbox] = {}
        self._answers: list[tuple[PlanQuestion, Control, ui.select | None]] = []
        self._ask_all(farm, questions[:_ASKED_AT_ONCE])
        if rest := questions[_ASKED_AT_ONCE:]:
            with folded(f"{len(rest):,} more, which the answers above may settle"):
                self._ask_all(farm, rest)
        with box("actions"):
            self._save = button("Save the answers and plan again", self._store, main=True)
            text("Leave blank what you do not know.", "soft small")
        self._errors = Pane(session.cures)

    def _ask_all(self, farm: FarmSummary, questions: Sequence[PlanQuestion]) -> None:
        with box(""):
            for frees, alike in groupby(questions, attrgetter("frees")):
                text(f"Waiting on an answer: {frees}", "soft small waiting")
                for each in alike:
                    with box("fact", "section") as row:
                        row.props["aria-label"] = spoken_kind(each.layer) if each.layer else label_of(each.fact.name)
                        self._ask(farm, each)

    def _ask(self, farm: FarmSummary, question: PlanQuestion) -> None:
        layer, table, fields = question.layer, question.table, question.fields
        text(f"Does the map show all the {spoken_kind(layer)} near your fields?" if layer else question.words)
        with box("replies"):
            if layer:
                count = farm.unconfirmed.get(layer, 0)
                self._layers[layer] = ui.checkbox(f"Yes: it shows {count:,}" if count else "Yes: there are none").props(
                    "dense"
                )
                ui.link("Draw them", "/").classes("small")
            elif table or fields == []:
                text("What is known is too loose to decide. Give a closer figure." * (not table), "soft small")
                kind = table or Layer.FIELDS
                button(
                    f"Open {TABLE_NAMES[kind].lower()}",
                    partial(edit_table, self._session, kind, (), question.fact.name),
                )
            else:
                control, chosen = fact_control(question.fact, label="Answer"), None
                if fields and len(fields) > 1:
                    chosen = choice(fields, _every_one(fields), [], multiple=True, clearable=True)
                    chosen.on_value_change(partial(_name_the_fields, chosen)).bind_visibility_from(
                        control, "value", bool
                    )
                self._answers.append((question, control, chosen))

    async def _store(self) -> None:
        if is_second_click(self._save):
            return
        farm, layers = self._session.farm, [layer for layer, control in self._layers.items() if control.value]
        given = [
            (question.fact, control.value, (chosen and chosen.value) or question.fields)
            for question, control, chosen in self._answers
            if control.value
        ]
        stored = [(fact, value, fields) for fact, value, fields in given if fields or fact.level is Level.FARM]

        def store() -> None:
            with farm.one_change("Answered the plan's questions"):
                for fact, value, fields in stored:
                    farm.answer(fields, {fact.name: value}) if fields else farm.set({fact.name: value})
                if layers and (problems := farm.confirm(*layers).problems):
                    raise problems[0].error()

        with busy(self._save, self._errors):
            for fact, value, _ in given:
                if why := unreadable(fact, value):
                    raise InputError(f"{label_of(fact.name)}: {why}")
            if stored or layers:
                await self._session.change(store, "Saved the answers.")
            await self._then({each[0].name: each[1] for each in given if each not in stored})


def _name_the_fields(chosen: ui.select) -> None:
    chosen.set_label("Only for" if chosen.value else _every_one(chosen.options))


def _every_one(fields: Sized) -> str:
    return f"For all {len(fields):,} fields, or choose some"


class TermsForm:
    """A plan's seasons, methods, equipment and prices. They take effect when it is next solved."""

    def __init__(self, fields: Sequence[str], terms: Mapping[str, str], bars: Sequence[str]) -> None:
        now = {
            **USUAL_TERMS,
            "windows": ",".join(each for each in _SEASONS if each != "summer" or each in terms),
            **terms,
        }
        self._of_passes = {name: value for name, value in terms.items() if name not in USUAL_TERMS}
        with folded("Seasons, equipment and prices").classes("terms"):
            with box("actions"):
                self._lists = {
                    name: choice(options, label, [each for each in options if each in now[name]], multiple=True)
                    for name, label, options in (
                        ("windows", "Seasons", _SEASONS),
                        ("methods", "Methods", USUAL_TERMS["methods"].split(",")),
                    )
                }
                barred = [each for each in bars if each in fields]
                self.bars = choice(fields, "Fields that get none", barred, multiple=True, with_input=True)
            with box("form spread"):
                seasons = {name: (f"{name.capitalize()}, month-day", "") for name in _SEASONS}
                self._boxes = {
                    name: _term_box(name, now[name], *words) for name, words in (seasons | FIGURE_WORDS).items()
                }
            is_on = now["book_values"].lower() in ("yes", "y", "true")
            self.book_values = ui.checkbox("Use book values for a source that has no analysis", value=is_on)
            self._chips = box("")
        self.add({})

    def add(self, facts: Mapping[str, str]) -> None:
        """State some more facts of every pass. A blank takes one back."""
        self._of_passes = {name: value for name, value in {**self._of_passes, **facts}.items() if value}
        with self._chips.clear():
            fact_chips(self._of_passes, lambda name: self.add({name: ""}))

    @property
    def terms(self) -> dict[str, str]:
        """The terms that differ from the usual ones. It raises `InputError` for a box that cannot be read."""
        for name, control in self._boxes.items():
            if control.value and (why := why_not_a_term(name, control.value)):
                raise InputError(f"{control.label}: {why}")
        if empty := [each.label for each in self._lists.values() if not each.value]:
            raise InputError(f"{empty[0]}: choose at least one.")
        unused = set(_SEASONS) - set(self._lists["windows"].value)
        typed = {name: each.value for name, each in self._boxes.items() if each.value and name not in unused}
        typed |= {
            name: ",".join(own for own in each.options if own in each.value) for name, each in self._lists.items()
        }
        typed["book_values"] = "yes" if self.book_values.value else "no"
        vet_terms(typed)
        return {name: value for name, value in typed.items() if value != USUAL_TERMS[name]} | self._of_passes


def _term_box(name: str, value: str, label: str, unit: str) -> ui.input:
    control = ui.input(label, value=value, validation=lambda typed: why_not_a_term(name, typed) if typed else None)
    control.props(LOOK).props["suffix"] = unit
    return control
