"""One field's own page: its map, what it can take, its crops, budget, history and plan."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlencode

from nicegui import ui

from spreadable.api.screens import job_views
from spreadable.api.screens.farm_summary import FarmSummary
from spreadable.api.screens.field_profile import DatedLine, FieldProfile, WayToSpread, field_profile, ways_to_spread
from spreadable.api.screens.job_views import PickedGround
from spreadable.api.screens.map_screen import JudgedJob, MapContents, judge
from spreadable.errors import InputError
from spreadable.judging.outcomes import Verdict
from spreadable.phrases import listed, spoken_acres
from spreadable.web.pages.map.job_bar import JobBar, offer_sheets
from spreadable.web.pages.map.map_canvas import MapCanvas
from spreadable.web.parts.panes import Pane
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.verdict_card import show_result
from spreadable.web.parts.widgets import box, empty, folded, link_button, text

_UNFOLDED = 6


class _Answer(NamedTuple):
    judged: JudgedJob
    contents: MapContents
    picked: PickedGround | None
    ways: list[WayToSpread]


async def show_field(session: FarmSession) -> None:
    try:
        profile = await session.in_thread(field_profile, session.farm, session.query.get("field", ""))
    except InputError as error:
        empty("Choose a field", str(error) if session.query.get("field") else "", ("See the map", "/"))
        return
    page = _FieldPage(session, await session.summary(), profile)
    await page.refresh("Cutting the field into zones…")


class _FieldPage:
    def __init__(self, session: FarmSession, farm: FarmSummary, profile: FieldProfile) -> None:
        self._session, self._name = session, profile.name
        self._boundary: object = None
        """The boundary that the map was last moved to."""
        self._heading = box("field-heading")
        with box("field-top card") as self._top:
            self._bar = JobBar(session, farm, self.refresh)
            self._canvas = MapCanvas(session)
            self._answer = Pane(self._bar.cures, "side")
        self._records = Pane(session.cures, "field-records")
        with self._records:
            self._show_records(profile)
        session.follow(self._follow_farm)

    async def refresh(self, doing: str = "") -> None:
        def work_out(facts: dict[str, str]) -> _Answer:
            judged = judge(farm, facts, law)
            contents, picked = canvas.contents.next(farm, judged.job), job_views.pick_field(judged.job, self._name)
            return _Answer(judged, contents, picked, ways_to_spread(farm, judged.job, facts, law))

        async def look() -> _Answer:
            try:
                if (facts := self._bar.facts) is None:
                    raise InputError("The job cannot be read. Correct what is marked in its form.")
                return await self._session.in_thread(work_out, facts | {"field": self._name})
            except InputError:
                canvas.clear()
                raise

        farm, law, canvas = self._session.farm, self._session.law, self._canvas
        if self._top.visible:
            await self._answer.show(look(), self._show_answer, doing)

    async def _follow_farm(self) -> None:
        session = self._session
        await self._records.show(session.in_thread(field_profile, session.farm, self._name), self._show_records)
        with suppress(InputError):  # The refresh says why.
            self._bar.follow(await session.summary())
        await self.refresh()

    def _link(self, page: str, **more: str) -> str:
        return f"{page}?{urlencode({'field': self._name, **more})}"

    def _show_answer(self, answer: _Answer) -> None:
        def offer_uses() -> None:
            with box("actions tight"):
                link_button("Record it", self._link("/log"), "edit_note", main=bool(judged.acres[Verdict.ALLOWED]))
                if picked and picked.result.needs:
                    link_button("Answer the questions", "/questions", "help")
            offer_sheets(self._session, judged, [self._name], self._name)

        judged, contents, picked, ways = answer
        self._canvas.show(contents, judged)
        self._canvas.show_legend()
        self._bar.show(judged)
        if not picked:
            return
        if picked.boundary:
            outline = {"type": "Feature", "geometry": picked.boundary, "properties": {}}
            self._canvas.outline([outline], move_there=picked.boundary != self._boundary)
        self._boundary = picked.boundary
        self._bar.cures.show_all(judged.warnings)
        if ways:
            with box("ways", "section").props("aria-label='What it can take'"):
                text("What it can take", tag="h2")
                for method, verdict, room in ways:
                    with box("line"):
                        text(method.capitalize(), tag="span")
                        text(room, f"room {verdict}", "span")
        show_result(picked.result, judged.assumes, "", self._bar.put, offer_uses)

    def _show_records(self, field: FieldProfile) -> None:
        self._name = field.name
        self._top.set_visibility(not field.is_former)
        with self._heading.clear():
            with box(""):
                text(field.name, tag="h1")
                size = "No boundary" if field.acres is None else f"{spoken_acres(field.acres)} acres"
                size = "Retired, split or merged, and its records stay" if field.is_former else size
                text(f"{size}. Also called {listed(field.other_names)}." if field.other_names else size, "soft")
            link_button("Edit it on the map", self._link("/"), "map").set_visibility(not field.is_former)
        if budget := field.budget:
            with self._card(f"Budget for {field.crop_year}", "See the arithmetic", self._link("/budget")):
                with box("heading apart"):
                    text(budget.about, "soft")
                    if budget.standing:
                        text(budget.standing[0], f"badge {budget.standing[1]}", "span")
                _show_lines([DatedLine(*each) for each in budget.figures.items()], "")
                if budget.lacks:
                    text(f"It lacks {listed(budget.lacks)}.", "soft small")
        with self._card("Crops", "Edit the crops", self._link("/tables", table="crops")):
            _show_lines(field.crops, "No crop is listed.")
        with self._card("Manure so far", "Open the log", self._link("/log")):
            _show_lines(field.history, "The log has no pass on this ground.")
        with self._card("Plan", "Open the plan", self._link("/plan")).set_visibility(not field.is_former):
            _show_lines(field.plan or [], "No plan is kept." if field.plan is None else "The plan gives it no manure.")

    @staticmethod
    def _card(title: str, label: str, address: str) -> ui.element:
        with box("card stack", "section").props(f"aria-label='{title}'") as card, box("heading apart"):
            text(title, tag="h2")
            ui.link(label, address).classes("small")
        return card


def _show_lines(lines: Sequence[DatedLine], if_none: str) -> None:
    def show(some: Sequence[DatedLine]) -> None:
        with box("happenings", "dl"):
            for when, what in some:
                with box("", "dt"):
                    text(when, tag="span")
                with box("", "dd"):
                    text(what, tag="span")

    if not lines:
        text(if_none, "soft")
    show(lines[:_UNFOLDED])
    if rest := lines[_UNFOLDED:]:
        with folded(f"And {len(rest):,} more"):
            show(rest)
