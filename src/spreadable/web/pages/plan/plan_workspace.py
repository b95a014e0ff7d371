"""The plan's editor: its fields by years, the selected line, and the manure that is left to place."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace
from nicegui import app, ui
from nicegui.events import GenericEventArguments

from spreadable.api.base_report import BaseReport
from spreadable.api.rule_books import read_law
from spreadable.api.screens.farm_summary import FarmSummary, summary
from spreadable.api.screens.plan_draft import PlanDraft, draft_report, draft_sheets, keep, last_draft, set_aside, solved
from spreadable.api.screens.plan_needs import first_open_year, plan_needs, plan_questions
from spreadable.api.screens.plan_views import LineStanding, LineView, PlanView, PlanViewer
from spreadable.errors import InputError
from spreadable.phrases import some
from spreadable.web.pages.plan.plan_board import LineForm, PlanGrid, show_totals, show_verdict
from spreadable.web.pages.plan.plan_setup import PlanNeedsCard, TermsForm
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.long_work import with_progress
from spreadable.web.parts.panes import Pane, busy, download, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import SteadyBox, box, button, choice, confirmed, text
from spreadable.web.workers import report_bytes

_SPANS = {1: "1 year", **{each: f"{each} years" for each in range(2, 11)}}
_FILES = {"PDF": ".pdf", "Excel": ".xlsx", "CSV": ".csv"}
_OVER = (LineStanding.HAULED, LineStanding.MISSED)


class _Picked(NamedTuple):
    field: str
    line_id: str
    """Blank for a year in which the field has no line."""


class PlanWorkspace:
    """The editor of a plan. It shows the tab's draft, or the farm's kept plan if there is no draft."""

    def __init__(self, session: FarmSession, farm: FarmSummary, kept: PlanDraft | None) -> None:
        self._session, self._farm, self._kept = session, farm, kept
        self._key = f"plan of {session.farm.path}"
        self._viewer: PlanViewer | None = None
        self._view: PlanView | None = None
        self._on_screen: PlanDraft | None = None
        self._picked: _Picked | None = None
        draft, first = self.draft, first_open_year()
        start = max(draft.years[0], min(first, draft.years[-1])) if draft else first
        self.year = int(asked) if (asked := session.query.get("year", "")).isdecimal() else start
        """The crop year whose totals are shown."""

        with box("card stack"):
            with box("heading apart"):
                with box("actions span"):
                    years = {each: str(each) for each in sorted({start, *range(first, first + 6)})}
                    self._first = choice(years, "From crop year", start, on_change=self.refresh)
                    self._span = choice(_SPANS, "For", min(draft.years[-1] - start + 1, max(_SPANS)) if draft else 1)
                    self._solve = button("Make the plan", partial(self.solve, (), {}), "route")
                with box("actions") as self._keeping:
                    self._status = ui.label().props("role=status")
                    self._discard = button("Discard", self._drop_draft).props("flat", remove="outline")
                    self._keep = button("Keep this plan", self._store, "check", main=True)
            self._terms_place = box("")
        self._controls: dict[str, ui.element] = {}
        self._draw_terms()
        cures = Cures(session, self._controls)
        self._working, self._errors = box("pane"), Pane(cures)
        self._wants = PlanNeedsCard(session, cures, lambda: self._terms.book_values.set_value(True))
        with box("workspace") as self._board:
            with box("card stack"):
                self._grid = (
                    PlanGrid(session.query.get("field", "")).on("pick", self._pick).on("year", self._choose_year)
                )
                self._files = SteadyBox("actions")
            with box("card stack", "aside") as self._side:
                self._form, self._verdict, self._totals = box("pane"), Pane(cures), Pane(cures)
        self._show_state()
        session.follow(self.refresh)

    @property
    def draft(self) -> PlanDraft | None:
        return self._unkept or self._kept

    @property
    def _unkept(self) -> PlanDraft | None:
        """The draft that is not yet kept. Each tab has its own, and starts with the one that was last changed."""
        if self._key not in app.storage.tab:
            app.storage.tab[self._key] = last_draft(self._session.farm)
        found: PlanDraft | None = app.storage.tab[self._key]
        return found

    @_unkept.setter
    def _unkept(self, draft: PlanDraft | None) -> None:
        app.storage.tab[self._key] = draft
        set_aside(self._session.farm, draft)

    async def refresh(self) -> None:
        """Show the plan beside the farm as it now stands."""
        session, before = self._session, self.draft
        self._farm, self._kept = await session.in_thread(
            lambda: (summary(session.farm), PlanDraft.kept_by(session.farm))
        )
        if self.draft != before:
            self._draw_terms()
            self._unpick()
        terms = {"book_values": "yes"} if self._terms.book_values.value else {}
        needs = await session.in_thread(plan_needs, session.farm, self._first.value, terms)
        self._solve.set_enabled(not any(each.stops for each in needs))
        self._terms.bars.set_options(self._farm.fields)
        self._wants.show_needs(needs, self.draft)
        await self._review()

    async def solve(self, pins: Sequence[str] = (), answers: Mapping[str, str] | None = None) -> None:
        """Plan the chosen years, from the plan on the screen. The fields in `pins` must get manure."""
        if is_second_click(self._solve):
            return
        session, years = self._session, range(self._first.value, self._first.value + self._span.value)
        with self._board, busy(self._solve, self._errors):
            self._terms.add(answers or {})
            start = replace(self.draft or PlanDraft(years, {}), terms=self._terms.terms).with_bars(
                self._terms.bars.value
            )
            work = partial(solved, session.farm, session.law, start, years, pins)
            self._board.props("inert")
            try:
                self._unkept = await with_progress(
                    session, self._working, "Placing the manure, and checking every pass…", work
                )
            finally:
                self._board.props(remove="inert")
            self._unpick()
            await self.refresh()
            await self.ask()

    async def ask(self) -> None:
        """Show the questions and the warnings of the last solving."""
        session, draft = self._session, self._unkept
        questions = await session.in_thread(plan_questions, session.farm, draft.questions) if draft else []
        self._wants.show_questions(self._farm, draft.warnings if draft else (), questions, partial(self.solve, ()))

    def _draw_terms(self) -> None:
        draft = self.draft
        with self._terms_place.clear():
            self._terms = TermsForm(self._farm.fields, draft.terms if draft else {}, draft.bars if draft else ())
        self._terms.book_values.on_value_change(self.refresh)
        self._controls.update(bars=self._terms.bars, book_values=self._terms.book_values, years=self._span)

    def _show_state(self) -> None:
        draft, is_changed = self.draft, self._unkept is not None
        self._solve.set_text("Plan again" if draft else "Make the plan")
        self._solve.props("outline", remove="unelevated") if draft else self._solve.props(
            "unelevated", remove="outline"
        )
        self._keeping.set_visibility(bool(draft and draft.lines))
        self._board.set_visibility(bool(draft and draft.lines))
        self._keep.set_visibility(is_changed)
        self._discard.set_visibility(is_changed)
        self._status.set_text("Not kept yet" if is_changed or not draft else f"Kept as version {draft.version}")
        self._status.classes(replace=f"badge {'cannot-tell' if is_changed else 'allowed'}")

    async def _review(self) -> None:
        def look(draft: PlanDraft, year: int) -> PlanView:
            snapshot = self._session.farm.snapshot
            if not self._viewer or self._viewer.farm is not snapshot:
                self._viewer = PlanViewer(read_law(**self._session.law), snapshot)
            return self._viewer.view(draft, year)

        self._show_state()
        if draft := self.draft:
            self.year = min(max(self.year, draft.years[0]), draft.years[-1])
            doing = "Checking every pass…" * (not self._view)
            await self._totals.show(self._session.in_thread(look, draft, self.year), partial(self._show, draft), doing)

    def _show(self, draft: PlanDraft, view: PlanView) -> None:
        self._view = view
        found = self._picked_line()
        self._grid.show(view, draft.years, self.year, draft.bars, found.line.id if found else "")
        if failing := list(dict.fromkeys(each.line.field for each in view.lines if each.fails)):
            words = f"A pass on {some(failing)} is not allowed as planned. Change it, or plan again."
            text(words, "error small").set_visibility(not self._picked)
        if len(draft.years) > 1:
            choice({each: str(each) for each in draft.years}, "Crop year", self.year).classes(
                "phone-year"
            ).on_value_change(lambda event: self._set_year(event.value))
        show_totals(view, self.year, found.line.source if found else "")
        with self._verdict.reset():
            if found:
                show_verdict(found)
        self._on_screen = draft
        self._files.show(self._offer_files, self._farm.name, draft.version, self.year)

    def _offer_files(self, farm: str, version: int | None, year: int) -> None:
        """Add the downloads. Each is of whichever draft is on the screen when it is pressed."""

        def made(report: Callable[..., BaseReport[Any]], ending: str, *more: int) -> Awaitable[bytes]:
            make = partial(report, session.farm, session.law, self._on_screen, *more)
            return session.in_process(report_bytes, make, ending)

        session, stem = self._session, f"{farm}, plan" + f" version {version}" * bool(version)
        sheets = partial(made, draft_sheets, ".pdf", year)
        download(f"Job sheets for {year}", f"{farm}, job sheets {year}.pdf", sheets, session.cures)
        for label, ending in _FILES.items():
            download(label, stem + ending, partial(made, draft_report, ending), session.cures)

    def _picked_line(self) -> LineView | None:
        lines = self._view.lines if self._view and self._picked else ()
        return next((each for each in lines if self._picked and each.line.id == self._picked.line_id), None)

    async def _choose_year(self, event: GenericEventArguments) -> None:
        self._unpick()
        await self._set_year(event.args)

    async def _set_year(self, year: int) -> None:
        self.year = year
        self._session.remember(year=year)
        await self._review()

    async def _pick(self, event: GenericEventArguments) -> None:
        field, year, line_id = event.args
        self._picked, found = _Picked(field, line_id), None
        self._side.classes("in-hand")
        with self._form.clear():
            with box("heading apart"):
                text(f"{field}, {year}", tag="h2")
                self._put_back = button("Put back", partial(self._restore, self._unkept, event)).set_visibility(False)
                self._put_back.props("flat dense", remove="outline").classes("put-back")
                ui.button(icon="close", on_click=self._close, color=None).props("flat round dense aria-label=Close")
            if not (found := self._picked_line()):
                self._offer_manure(field, year)
            elif found.standing not in _OVER:
                form = str(found.line.facts["form"])
                sources = [name for name, forms in self._farm.sources.items() if form in forms]
                LineForm(found, sources, partial(self._change, line_id))
        await self._set_year(year)

    def _offer_manure(self, field: str, year: int) -> None:
        async def bar(is_barred: bool) -> None:
            others = [each for each in self._terms.bars.value if each != field]
            self._terms.bars.set_value([*others, *[field] * is_barred])
            await self.solve()

        is_barred = field in self._terms.bars.value
        text("It is barred in every year." if is_barred else "The plan gives it no manure in this year.", "soft")
        with box("actions"):
            if year == self._first.value and not is_barred:
                button("Give it manure", partial(self.solve, [field]), main=True)
            button("Lift the bar" if is_barred else "Bar it in every year", partial(bar, not is_barred))

    async def _close(self) -> None:
        with self._board:
            self._unpick()
            await self._review()

    def _unpick(self) -> None:
        self._picked = None
        self._side.classes(remove="in-hand")
        self._form.clear()

    async def _change(self, line_id: str, facts: Mapping[str, str], state: str) -> None:
        if not (draft := self.draft):
            return
        with self._board:
            try:
                self._unkept = await self._session.in_thread(draft.with_line, self._session.farm, line_id, facts, state)
            except InputError as error:
                with self._verdict.reset():
                    self._verdict.cures.show(error)
            else:
                self._errors.reset()
                self._put_back.set_visibility(True)
                await self._review()

    async def _restore(self, before: PlanDraft | None, picking: GenericEventArguments) -> None:
        """Take back what was done to the line since it was picked."""
        with self._board:
            self._unkept = before
            await self._review()
            await self._pick(picking)

    async def _store(self) -> None:
        session = self._session
        if (draft := self._unkept) and not is_second_click(self._keep):
            with busy(self._keep, self._errors):
                await session.change(lambda: keep(session.farm, read_law(**session.law), draft), then=self._forget)
                await self.ask()

    async def _drop_draft(self) -> None:
        back = f"The plan goes back to version {self._kept.version}." if self._kept else "The farm has no kept plan."
        if await confirmed("Discard this draft?", back, "Discard"):
            self._forget()
            self._draw_terms()
            await self.refresh()
            await self.ask()

    def _forget(self) -> None:
        self._unkept = None
        self._unpick()
