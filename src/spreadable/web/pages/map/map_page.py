"""The home page: a job, and every field coloured by zone; the tools that draw; and a new farm's next steps."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

from nicegui import ui

from spreadable.api.screens import job_views
from spreadable.api.screens.farm_summary import FarmSummary, summary
from spreadable.api.screens.job_views import FieldVerdict, PickedGround
from spreadable.api.screens.map_screen import JudgedJob, MapContents, judge
from spreadable.api.screens.next_steps import next_steps
from spreadable.api.screens.sketches import DRAWABLES, FIELD, Drawable, drawable_for, drawables
from spreadable.errors import InputError
from spreadable.evaluate.results import Result
from spreadable.judging.outcomes import Verdict
from spreadable.land.site import Layer
from spreadable.phrases import spoken, spoken_acres
from spreadable.web.pages.map.feature_form import FeatureForm
from spreadable.web.pages.map.field_menu import FieldMenu
from spreadable.web.pages.map.guided_start import GuidedStart, StartState
from spreadable.web.pages.map.job_bar import JobBar, offer_sheets
from spreadable.web.pages.map.map_canvas import MapCanvas
from spreadable.web.pages.map.map_editor import Geometry, MapEditor
from spreadable.web.parts.panes import Pane, download
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.verdict_card import show_result
from spreadable.web.parts.widgets import SteadyBox, box, button, empty, folded, link_button, text
from spreadable.web.workers import report_bytes

Target = str | Geometry | None
"""The chosen field's name, or the point that was clicked."""
_FIELDS, _STEPS = "Fields", "Next steps"
_COVERS = {Layer.BEDROCK: "Depth to bedrock", Layer.SOILS: "Soils"}


class _Screen(NamedTuple):
    start: StartState
    judged: JudgedJob | None
    """None if the farm has no fields."""
    contents: MapContents


async def show_map(session: FarmSession) -> None:
    page = _MapPage(session, await session.summary())
    await page.refresh("Cutting the fields into zones…")
    if wanted := drawables(session.query.get("draw", "")):
        session.remember(draw=None)
        page.draw(wanted[0])


class _MapPage:
    def __init__(self, session: FarmSession, farm: FarmSummary) -> None:
        self._session = session
        self._target: Target = session.query.get("field")
        self._screen: _Screen | None = None
        self._picked: PickedGround | None = None
        self._is_new_target, self._fields_drawn, self._turn = True, 0, 0
        self._bar = JobBar(session, farm, self.refresh)
        self._bar.element.set_visibility(bool(farm.fields))
        self._canvas = canvas = MapCanvas(session)
        with canvas.tools:
            self._offer_drawing()
        with canvas.view_menu:
            self._covers = {
                layer: ui.checkbox(label, on_change=partial(self.refresh, "")).props("dense")
                for layer, label in _COVERS.items()
            }
        with box("side stack", "aside"):
            self._editor = MapEditor(session, canvas, self._mark)
            with box("actions tight apart") as self._picked_bar:
                button("All fields", partial(self._choose, None), "arrow_back").props("flat", remove="outline")
                self._whole = button("Whole field", self._choose_whole).props("flat", remove="outline")
                self._menu = FieldMenu(self._editor, self._aim)
            self._picked_bar.set_visibility(False)
            self._answer = Pane(self._bar.cures, "answer-pane")
            with box("stack") as self._overview:
                with ui.tabs(on_change=self._show_tab).props("dense no-caps align=justify") as self._tabs:
                    ui.tab(_FIELDS)
                    ui.tab(_STEPS)
                with box("stack") as self._fields:
                    self._above, self._list, self._below = SteadyBox(), _FieldList(self._choose), box("pane")
                self._guide = GuidedStart(session, canvas, self.draw, self._bar.put)
        self._overview.set_visibility(False)
        canvas.on(pick=self._pick, edit=self._edit)
        session.follow(self._follow_farm)

    async def refresh(self, doing: str = "") -> None:
        self._turn += 1
        if (facts := self._bar.facts) is None:
            with self._answer.reset():
                empty("The job cannot be read", "Correct what is marked in its form.")
            self._show_no_answer()
        else:
            await self._answer.show(self._colour_and_pick(facts, self._turn), self._show_answer, doing)
            await self._show_tab()

    async def _colour_and_pick(self, facts: dict[str, str], turn: int) -> PickedGround | None:
        """Colour the map, and then return the answer on the chosen ground, whose remedies take longer."""

        def is_latest() -> bool:
            return turn == self._turn and not self._answer.is_deleted

        in_thread, target = self._session.in_thread, self._target
        covers = [layer for layer, control in self._covers.items() if control.value]
        try:
            screen = await in_thread(self._work_out, facts, covers)
        except InputError:
            if is_latest():
                self._show_no_answer()
            raise
        if is_latest():
            self._canvas.show(screen.contents, screen.judged)
            if self._screen and screen.judged is not self._screen.judged:
                await self._canvas.drawn()
        if not is_latest():
            return None
        self._show(screen)
        if not (screen.judged and target):
            return None
        if isinstance(target, str):
            return await in_thread(job_views.pick_field, screen.judged.job, target)
        return await in_thread(job_views.pick_zone, screen.judged.job, target)

    async def _follow_farm(self) -> None:
        with suppress(InputError):  # The refresh says why.
            self._bar.follow(await self._session.summary())
        await self.refresh()

    def _work_out(self, facts: dict[str, str], covers: list[Layer]) -> _Screen:
        """Return all that the page shows of the whole farm. The job is judged again only if it or the farm changed."""
        farm, last = self._session.farm, self._screen
        judged = judge(farm, facts, self._session.law, last and last.judged) if farm.fields else None
        job = judged.job if judged else None
        if last and judged and judged is last.judged:
            start = last.start
        else:
            held = summary(farm)
            mapped = judged if held.has_boundaries else None
            start = StartState(held, mapped, next_steps(farm.stored, job if mapped else None))
        return _Screen(start, judged, self._canvas.contents.next(farm, job, covers))

    def _show_no_answer(self) -> None:
        self._screen = self._picked = None
        self._canvas.clear()
        self._bar.show(None)
        self._picked_bar.set_visibility(False)
        self._overview.set_visibility(False)

    def _show(self, screen: _Screen) -> None:
        last, self._screen = self._screen, screen
        start, judged, _ = screen
        self._canvas.show_legend()
        self._bar.show(judged)
        self._tabs.set_visibility(bool(judged))
        if not judged or not self._tabs.value:
            is_waiting = not judged or (judged.acres[Verdict.CANNOT_TELL] and not judged.acres[Verdict.ALLOWED])
            self._tabs.set_value(_STEPS if is_waiting else _FIELDS)
        if judged and (not last or judged is not last.judged):
            self._show_fields(judged, start)

    def _show_answer(self, picked: PickedGround | None) -> None:
        self._picked = picked
        self._overview.set_visibility(not picked)
        self._picked_bar.set_visibility(bool(picked))
        if not self._editor.is_open:
            self._mark()
        if judged := self._screen and self._screen.judged:
            self._bar.cures.show_all(judged.warnings)
            if picked:
                self._show_picked(picked, judged)
        else:
            text("From a place name to a lawful map", "title", "h1")

    async def _show_tab(self) -> None:
        self._fields.set_visibility(self._tabs.value == _FIELDS)
        self._guide.element.set_visibility(self._tabs.value == _STEPS)
        if self._screen and self._tabs.value == _STEPS:
            await self._guide.show(self._screen.start)

    def _mark(self) -> None:
        """Outline the chosen ground. A field that was just chosen by name is brought into view."""
        if self._screen:  # The bar moves the map, so it comes only between drawings.
            self._bar.element.set_visibility(bool(self._screen.judged))
        picked = self._picked
        shape = picked and (picked.zone or picked.boundary)
        features = [{"type": "Feature", "geometry": shape, "properties": {}}] if shape else []
        self._canvas.outline(features, move_there=self._is_new_target and isinstance(self._target, str))
        if picked and self._is_new_target:
            self._answer.client.run_javascript("setTimeout(farmMap.showAnswer, 50)")
        self._is_new_target = False

    def _aim(self, target: Target) -> None:
        self._target, self._is_new_target = target, True
        self._session.remember(field=target if isinstance(target, str) else None)

    async def _choose(self, target: Target) -> None:
        self._aim(target)
        await self.refresh()

    async def _choose_whole(self) -> None:
        await self._choose(self._picked.result.field if self._picked else None)

    def _pick(self, point: Geometry) -> Any:
        return self._editor.on_pick(point) if self._editor.is_open else self._choose(point)

    def _edit(self, feature: Mapping[str, Any]) -> None:
        if not self._editor.is_open:
            FeatureForm(self._editor, drawable_for(feature["kind"], feature["dimension"]), feature)

    def draw(self, what: Drawable) -> None:
        """Start drawing a new feature. A field is offered a number for its name."""
        name = ""
        if what is FIELD:
            self._fields_drawn = max(self._fields_drawn, len(self._screen.start.farm.fields) if self._screen else 0)
            name = f"Field {self._fields_drawn + 1}"
        FeatureForm(self._editor, what, name=name, another=partial(self._draw_another, what))

    def _draw_another(self, what: Drawable) -> None:
        """Start the next feature. The page has not yet learnt of the last, so a field's number is counted here."""
        self._fields_drawn += what is FIELD
        self.draw(what)

    def _offer_drawing(self) -> None:
        with button("Draw", icon="draw", main=True), ui.menu().classes("draw-menu"):
            for heading, group in DRAWABLES.items():
                with box(""):
                    text(heading, "soft small")
                    for what in group:
                        ui.menu_item(what.name, partial(self.draw, what)).props("dense role=menuitem")

    def _show_fields(self, judged: JudgedJob, start: StartState) -> None:
        session = self._session
        step = start.steps.next
        self._above.show(self._offer_step, str(step) * bool(judged.acres[Verdict.CANNOT_TELL] and step.stake))
        self._list.show(judged.fields)
        with self._below.clear():
            if former := start.farm.former_fields:
                with folded(f"Former fields ({len(former):,})"), box("actions"):
                    for name in former:
                        ui.link(name, f"/field?{urlencode({'field': name})}")
            text(f"The acres are those allowed. {judged.assumes}", "assumes")
            offer_sheets(session, judged, [each.name for each in judged.fields], "all fields")
            if start.farm.has_boundaries:
                maps = partial(session.in_process, report_bytes, partial(session.farm.map, **session.law), ".pdf")
                with box("actions tight"):
                    download("Restriction maps, for every season", "restriction maps.pdf", maps, session.cures)

    def _offer_step(self, words: str) -> None:
        if words:
            text(words, "next-step", "button").on("click", lambda: self._tabs.set_value(_STEPS))

    def _show_picked(self, picked: PickedGround, judged: JudgedJob) -> None:
        result, name = picked.result, picked.result.field or ""
        self._whole.set_visibility(bool(picked.zone))
        self._menu.point_at(
            name, picked.boundary, [each.name for each in judged.fields if each.allowed_acres is not None]
        )
        title = f"{name}: these {spoken_acres(sum((result.acres or {}).values()))} acres" if picked.zone else name
        show_result(result, judged.assumes, title, self._bar.put, partial(self._offer_uses, name, judged, result))

    def _offer_uses(self, name: str, judged: JudgedJob, result: Result) -> None:
        with box("actions tight"):
            if result.needs:
                button("Settle it", self._settle, "help", main=result.verdict is Verdict.CANNOT_TELL)
            link_button(
                "Record it",
                f"/log?{urlencode({'field': name})}",
                "edit_note",
                main=bool(result.acres and result.acres[Verdict.ALLOWED]),
            )
            link_button("Field's page", f"/field?{urlencode({'field': name})}", "article")
        offer_sheets(self._session, judged, [name], name)

    async def _settle(self) -> None:
        self._tabs.set_value(_STEPS)
        await self._choose(None)


class _FieldList(ui.element, component="field_list.js"):
    """Every field with its verdict, as buttons, under a box that finds one by any of its names."""

    def __init__(self, choose: Callable[[str], Any]) -> None:
        super().__init__()
        self.classes("fields").on("choose", lambda event: choose(event.args))
        self.show([])

    def show(self, fields: Iterable[FieldVerdict]) -> None:
        self.props["fields"] = [
            {
                "name": name,
                "others": others,
                "acres": acres or 0,
                "size": "no boundary" if acres is None else f"{acres:,.1f} ac" * bool(acres),
                "verdict": verdict,
                "words": spoken(verdict),
            }
            for name, verdict, acres, others in fields
        ]
