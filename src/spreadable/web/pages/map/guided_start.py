"""The steps from an empty farm to a job sheet, beside the map. One is open at a time, with the controls that do it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from nicegui import ui

from spreadable.api.screens.farm_summary import FarmSummary
from spreadable.api.screens.map_screen import JudgedJob
from spreadable.api.screens.next_steps import NextSteps, ShortQuestion, Stage, short_questions
from spreadable.api.screens.plan_needs import USUAL_TERMS
from spreadable.api.screens.sketches import FIELD, Drawable, drawables
from spreadable.facts.records import species
from spreadable.facts.surroundings import NONE_NEAR
from spreadable.farm.kinds import spoken_kind
from spreadable.land.site import Layer
from spreadable.phrases import counted, listed
from spreadable.web.pages.map.crop_boundaries import BoundaryPicker
from spreadable.web.pages.map.job_bar import offer_sheets
from spreadable.web.pages.map.map_canvas import MapCanvas
from spreadable.web.pages.map.place_finder import place_finder
from spreadable.web.pages.map.quick_answers import QuickAnswers, answer_button, quietly
from spreadable.web.parts.fetch_button import gather_button
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import SteadyBox, box, button, folded, link_button, text

_LASTING = (Stage.PLACE, Stage.FIELDS, Stage.GATHER)
"""The stages that stay open until the user goes on, since their controls hold unfinished work."""
_ASKED_AT_ONCE = 4
_STATE_AREAS = (Layer.WELL_COMPENSATION_AREAS, Layer.CONDUIT_DRAINAGE)
_USUAL_MANURES = (("dairy", "liquid"), ("dairy", "solid"), ("beef", "solid"), ("swine", "liquid"), ("chicken", "solid"))


class StartState(NamedTuple):
    """All that the steps are drawn from."""

    farm: FarmSummary
    judged: JudgedJob | None
    steps: NextSteps


def _show_head(stage: Stage, stake: str) -> None:
    text(stage, tag="span")
    text(stake, "soft small", "span")


class GuidedStart:
    def __init__(
        self,
        session: FarmSession,
        canvas: MapCanvas,
        draw: Callable[[Drawable], Any],
        put: Callable[[Mapping[str, str]], Any],
    ) -> None:
        """`draw` starts a sketch, and `put` changes facts of the job."""
        self._session, self._canvas, self._draw, self._put = session, canvas, draw, put
        self._answers = QuickAnswers(session, put, draw)
        self._open: Stage | None = None
        self._state: StartState | None = None
        self._found_place = False
        self._heads, self._bodies = dict[Stage, SteadyBox](), dict[Stage, SteadyBox]()
        with box("steps", "ol") as self.element:
            for stage in Stage:
                with box("", "li"):
                    self._heads[stage] = SteadyBox("step", "button").on("click", partial(self._go_to, stage))
                    self._bodies[stage] = SteadyBox("step-body pane", "section").props(f"aria-label='{stage}'")

    async def show(self, state: StartState) -> None:
        """Show the steps for `state`. If a change to the farm has just finished the open step, open the next."""
        if state is self._state:
            return
        last, self._state, stage = self._state, state, self._open
        if stage is None or not state.judged:
            stage = stage if stage in _LASTING[:2] else state.steps.next.stage
        elif stage not in _LASTING and last and last.steps.next_from(stage).stage is stage:
            is_same_farm = last.judged and last.judged.stamp == state.judged.stamp
            stage = stage if is_same_farm else state.steps.next_from(stage).stage
        await self._go_to(stage)

    async def _go_to(self, stage: Stage) -> None:
        if not (state := self._state):
            return
        self._open, questions = stage, list[ShortQuestion]()
        if stage is Stage.QUESTIONS and state.judged:
            questions = await self._session.in_thread(short_questions, state.judged.job)
        if self._open is not stage or self._state is not state:
            return
        for step in state.steps.steps:
            is_done = step.is_done or (step.stage is Stage.PLACE and self._found_place)
            is_beside = step.stage is Stage.PLACE and stage is Stage.FIELDS and not state.judged
            head = self._heads[step.stage].classes(replace="step" + " done" * is_done)
            head.props(f"aria-expanded={str(step.stage is stage).lower()}").show(_show_head, step.stage, step.stake)
            self._bodies[step.stage].set_visibility(step.stage is stage or is_beside)
        self.element.classes(replace="steps" + " has-fields" * bool(state.judged))
        body = self._bodies[stage]
        match stage:
            case Stage.PLACE:
                body.show(place_finder, self._session, self._found)
            case Stage.FIELDS:
                body.show(self._offer_fields)
            case Stage.MANURE:
                body.show(self._offer_manure, list(state.farm.sources))
            case _ if not state.judged:
                body.show(text, "This comes once there is a field on the map.", "soft")
            case Stage.GATHER:
                body.show(self._offer_gathering)
            case Stage.CONFIRM:
                body.show(self._offer_confirmations, state.farm.unconfirmed)
            case Stage.QUESTIONS:
                body.show(self._ask, questions, is_done=state.steps.next_from(stage).stage is not stage)
            case Stage.JOB_SHEET:
                body.show(self._offer_sheets, state.judged)

    def _offer_gathering(self) -> None:
        gather_button(self._session)
        self._offer_next("Go on", Stage.CONFIRM)

    def _ask(self, questions: list[ShortQuestion], *, is_done: bool) -> None:
        self._answers.show(questions, is_done=is_done, most=_ASKED_AT_ONCE)
        ui.link("See every question, and the answers so far", "/questions").classes("small")

    async def _found(self, latitude: float, longitude: float, bounds: object) -> None:
        self._canvas.call("goTo", latitude, longitude, bounds)
        self._found_place = True
        await self._go_to(Stage.FIELDS)

    def _offer_next(self, label: str, stage: Stage) -> None:
        def go() -> Any:
            return self._state and self._go_to(self._state.steps.next_from(stage).stage)

        with box("actions onward"):
            button(label, go).props("flat dense icon-right=arrow_forward", remove="outline")

    def _offer_fields(self) -> None:
        with box("actions"):
            button("Draw a field", partial(self._draw, FIELD), "draw", main=True)
            link_button("I have a file", "/files?kind=fields", "upload_file")
        with folded("Pick them from USDA's crop boundaries"):
            BoundaryPicker(self._session)
        self._offer_next("These are all my fields", Stage.GATHER)

    def _offer_confirmations(self, unconfirmed: Mapping[Layer, int]) -> None:
        if not unconfirmed:
            text("Every kind is confirmed near every field.", "soft")
            return
        text(f"Draw any within {NONE_NEAR.low:,.0f} ft of a field that the map lacks. Then confirm.", "soft small")
        empty = [layer for layer, count in unconfirmed.items() if not count]
        self._offer_kinds("On the map", {layer: count for layer, count in unconfirmed.items() if count})
        self._offer_kinds("None on the map", {layer: 0 for layer in empty if layer not in _STATE_AREAS})
        self._offer_kinds("Look these up in SnapMaps", {layer: 0 for layer in empty if layer in _STATE_AREAS})

    def _offer_kinds(self, heading: str, counts: Mapping[Layer, int]) -> None:
        """Add a line for each kind, and one button for them all."""
        if not counts:
            return
        with box("kinds").props(f"role=group aria-label='{heading}'"):
            text(heading, tag="h3")
            for layer, count in counts.items():
                with box("line"):
                    text(spoken_kind(layer).capitalize() + f": {count:,}" * bool(count), tag="span")
                    for what in drawables(layer):
                        self._offer_drawing(what, is_alone=len(drawables(layer)) == 1)
                    if len(counts) > 1:
                        self._offer_confirm("That is all" if count else "None", [layer]).props("flat", remove="outline")
            label = (
                "The map has every one" if any(counts.values()) else "There are none" + " of these" * (len(counts) > 1)
            )
            self._offer_confirm(label, list(counts)).classes("all")

    def _offer_drawing(self, what: Drawable, *, is_alone: bool) -> None:
        control = button("Draw" if is_alone else what.name.split(" or ")[0], partial(self._draw, what), "add")
        control.props(f"flat dense aria-label='Draw: {what.name}'", remove="outline")

    def _offer_confirm(self, label: str, layers: list[Layer]) -> ui.button:
        work, names = quietly(partial(self._session.farm.confirm, *layers)), listed(list(map(spoken_kind, layers)))
        control = answer_button(label, partial(self._session.change, work), self._session.cures)
        return control.props(f"aria-label='{label}: {names}'")

    def _offer_manure(self, sources: list[str]) -> None:
        session = self._session
        if sources:
            text(f"The farm has {listed(sources)}. An analysis of each makes its rates exact.", "soft")
        else:
            text("What do you spread? Book values serve until you add an analysis.", "soft")
            with box("actions tight"):
                for animal, form in _USUAL_MANURES:
                    name = f"{animal.capitalize()} {form}"
                    answer_button(name, partial(self._add_manure, name, animal, form), session.cures)
        ui.link("Open the table of manure sources", "/tables?table=sources")
        self._offer_next("Go on", Stage.JOB_SHEET)

    async def _add_manure(self, name: str, animal: str, form: str) -> None:
        """Add a source. The usual job takes up a liquid by itself, but for a solid it is given a rate in tons."""
        facts = {"source": name, species.name: animal, "form": form}
        await self._session.change(partial(self._session.farm.set_row, "sources", facts), f'Added "{name}".')
        if form == "solid":
            tons = USUAL_TERMS["least_ton_ac"]
            await self._put({"source": name, "form": "", "method": "incorporated", "rate_ton_ac": tons})

    def _offer_sheets(self, judged: JudgedJob | None) -> None:
        if judged and (fields := [each.name for each in judged.fields if each.allowed_acres]):
            text(f"{judged.title}. It may go on {counted(len(fields), 'field')}, where the map is blue.")
            offer_sheets(self._session, judged, fields, "all fields")
        else:
            text("No ground can take this job yet. Click a field to see why, or change the job.", "soft")
