"""The plan's page: its workspace, its progress, what a change to the farm would do, and the turn of the year."""

from functools import partial

from nicegui import ui

from spreadable.api.screens.farm_summary import FarmSummary, summary
from spreadable.api.screens.form_values import present_crop_year
from spreadable.api.screens.plan_draft import FarmWithDraft, PlanDraft
from spreadable.api.screens.table_views import table_rows
from spreadable.farm.kinds import TableKind
from spreadable.web.pages.plan.plan_workspace import PlanWorkspace
from spreadable.web.pages.report_pages import FILES, show_report
from spreadable.web.parts.page_tabs import PageTabs, year_choice
from spreadable.web.parts.panes import Pane, ReportPane, busy, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import LOOK, box, button, choice, confirmed, text

_TABS = {"passes": "Passes", "progress": "Progress", "what-if": "What if", "new-year": "New year"}


async def show_plan(session: FarmSession) -> None:
    """Build the Plan page. The URL may give the `view`, the `year` of the totals, and a `field` to look for."""

    async def show() -> None:
        passes.set_visibility(tabs.chosen == "passes")
        with other.clear():
            if tabs.chosen == "progress":
                await _show_progress(session, workspace.year)
            elif tabs.chosen == "what-if":
                await _show_what_if(session, workspace)
            elif tabs.chosen == "new-year":
                _show_new_year(session)

    def read() -> tuple[FarmSummary, PlanDraft | None]:
        return summary(session.farm), PlanDraft.kept_by(session.farm)

    farm, kept = await session.in_thread(read)
    await ui.context.client.connected()  # The draft is stored with the tab.
    text("Plan", tag="h1")
    tabs = PageTabs(session, "view", _TABS, show)
    with box("stack") as passes:
        workspace = PlanWorkspace(session, farm, kept)
    other = box("pane")
    await show()
    await workspace.refresh()
    await workspace.ask()


async def _show_progress(session: FarmSession, usual: int) -> None:
    with box("actions"):
        year = year_choice(session, usual)
    pane = ReportPane(session.state, session.cures)
    year.on_value_change(lambda: show_report(session, pane, "progress", year.value))
    await show_report(session, pane, "progress", year.value)


async def _show_what_if(session: FarmSession, workspace: PlanWorkspace) -> None:
    async def compare() -> None:
        draft = workspace.draft
        make = partial(
            (FarmWithDraft(session.farm, draft) if draft else session.farm).what_if,
            year.value,
            head={group.value: head.value} if group.value and head.value else {},
            without=list(lost.value),
            capacity={source.value: capacity.value} if source.value and capacity.value else {},
            **session.law,
        )
        assumes = "Both plans are solved from the one under Passes. Nothing is stored."
        await pane.run(make, f"{farm.name}, what if {year.value}", FILES, "Planning the farm both ways…", assumes)

    farm = await session.summary()
    herd = await session.in_thread(table_rows, session.farm, TableKind.HERD)
    groups = list(dict.fromkeys(each.cells["group"] for each in herd if "group" in each.cells))
    with box("card stack"):
        text("See what a change would do to the plan, the storage and the acres, without making it.", "soft")
        with box(""):
            with box("fact"):
                text("The herd grows or shrinks")
                with box("form"):
                    group = choice(groups, "Group", next(iter(groups), None))
                    head = ui.input("Head", placeholder="+200").props(LOOK)
            with box("fact"):
                text("Fields are lost")
                lost = choice(farm.fields, "Fields", [], multiple=True, with_input=True)
            with box("fact"):
                text("A pit or pack is built, or made larger")
                with box("form"):
                    source = choice(farm.sources.keys(), "Source", next(iter(farm.sources), None))
                    capacity = ui.input("Capacity", placeholder="+2,000,000").props(LOOK)
        with box("actions"):
            year = year_choice(session, workspace.year)
            button("Compare", compare, "compare_arrows", main=True)
    pane = ReportPane(session.state, session.cures)


def _show_new_year(session: FarmSession) -> None:
    async def roll() -> None:
        if is_second_click(control):
            return
        if await confirmed(
            f"Go into crop year {year.value}?", "This adds crops and changes stocks. Undo takes it back.", "Go"
        ):
            with busy(control, outcome):
                receipt = await session.in_thread(session.farm.roll, year.value)
                with outcome, box("card stack"):
                    for note in receipt.notes:
                        text(note)
                    for due in receipt.warnings:
                        session.cures.show(due)

    with box("card stack"):
        text("Go into a new crop year", tag="h2")
        text(
            "This lists the year's crops from each field's rotation, carries what is in each pit forward, "
            "and says which soil tests and analyses fall due. Then plan again under Passes.",
            "soft",
        )
        with box("actions"):
            now = present_crop_year()
            year = choice({each: str(each) for each in (now, now + 1)}, "Crop year", now + 1).classes("year")
            control = button("Roll the farm forward", roll, "update", main=True)
    outcome = Pane(session.cures)
