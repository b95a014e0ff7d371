"""Every report of a crop year, on one page."""

from functools import partial
from typing import NamedTuple

from nicegui import ui

from spreadable.api.screens.farm_summary import FarmSummary, summary
from spreadable.api.screens.plan_draft import PlanDraft
from spreadable.farm.kinds import TableKind
from spreadable.law.rule import Edition
from spreadable.web.parts.page_tabs import PageTabs, year_choice
from spreadable.web.parts.panes import ReportPane
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box, empty, text
from spreadable.web.workers import MakeReport, package_bytes

FILES = {"PDF": ".pdf", "Excel": ".xlsx", "CSV": ".csv", "Web page": ".html"}
_OWN_FILES = {"audit": FILES | {"JSON": ".json"}, "package": {"PDF": ".pdf"}}
_WHOLE_LOG = "Assumes that the log holds every pass, and nothing else. A blank counts as unknown."
_AS_KEPT = "Assumes the farm's tables, its log and its kept plan as they stand."


class _ReportKind(NamedTuple):
    label: str
    doing: str
    assumes: str


_REPORTS = {
    "budget": _ReportKind(
        "Budget", "Adding up the nutrients…", "Assumes that the log and the fertilizer table hold all that was applied."
    ),
    "audit": _ReportKind("Audit", "Judging every application…", _WHOLE_LOG),
    "daily-log": _ReportKind("Daily log", "Listing every application…", _WHOLE_LOG),
    "annual": _ReportKind("Annual report", "Adding up the year…", _WHOLE_LOG),
    "storage": _ReportKind("Storage", "Following each pit through the year…", _AS_KEPT),
    "winter-plan": _ReportKind("Winter plan", "Trying every field on frozen ground…", _AS_KEPT),
    "progress": _ReportKind("Progress", "Setting the log beside the plan…", _AS_KEPT),
    "checklist": _ReportKind("Checklist", "Answering each item from the farm…", _AS_KEPT),
    "package": _ReportKind("Package", "Putting all the papers together. This is the longest…", _AS_KEPT),
}
_BY_FIELD = ("budget", "daily-log", "annual", "progress")
_OF_THE_LOG = ("audit", "daily-log", "annual")


async def show_reports(session: FarmSession, first: str | None = None) -> None:
    """Build the Reports page. The URL may give the `report` (or else it is `first`), its `year` and a `field`."""

    async def show() -> None:
        kind, field = tabs.chosen, session.query.get("field")
        of_audits.set_visibility(kind == "audit")
        narrowed.set_visibility(bool(field) and kind in _BY_FIELD)
        wanted = None if kind == "audit" and every_year.value else year.value
        await show_report(session, pane, kind, wanted, field, other if compare.value else None)

    async def show_one_year() -> None:
        if every_year.value:
            every_year.set_value(False)
        else:
            await show()

    async def widen() -> None:
        session.remember(field=None)
        await show()

    if first and "report" not in session.query:
        session.remember(report=first)
    (other,) = (each.value for each in Edition if each != session.law["edition"])
    with box("heading apart"):
        text("Reports", tag="h1")
        year = year_choice(session).on_value_change(show_one_year)
    tabs = PageTabs(session, "report", {kind: each.label for kind, each in _REPORTS.items()}, show)
    with box("actions") as of_audits:
        every_year = ui.checkbox("Every year", value="year" not in session.query and first == "audit", on_change=show)
        rules = "the rules in force" if other == Edition.IN_FORCE else "the 2017 proposal"
        compare = ui.checkbox(f"Compare with {rules}", on_change=show)
    with box("chips") as narrowed:
        ui.chip(f"Only {session.query.get('field')}", color=None, removable=True, on_value_change=widen).props(
            "outline"
        )
    pane = ReportPane(session.state, session.cures)
    session.follow(show)
    await show()


async def show_report(
    session: FarmSession,
    pane: ReportPane,
    kind: str,
    year: int | None,
    field: str | None = None,
    compare: str | None = None,
) -> None:
    """Show one report in `pane`, or what the farm lacks for it. Only an audit may have `compare`, or no `year`."""
    farm, law = session.farm, session.law
    held, kept = await session.in_thread(lambda: (summary(farm), PlanDraft.kept_by(farm)))
    if lack := _lack(kind, held, kept is not None):
        with pane.reset():
            empty(*lack)
        return
    fields = [field] if field and kind in _BY_FIELD else []
    make: MakeReport = partial(farm.report, kind, year=year, fields=fields, **law)
    if kind == "audit":
        make = partial(farm.audit, year, compare=compare, **law)
    elif kind == "budget" and year:
        make = partial(farm.budget, year, fields=fields)
    label, doing, assumes = _REPORTS[kind]
    stem = ", ".join([held.name, *fields, f"{label.lower()} {year or ''}".strip()])
    whole = {"With its tables and shapefiles": package_bytes} if kind == "package" else {}
    await pane.run(make, stem, _OWN_FILES.get(kind, FILES), doing, assumes, whole)


def _lack(kind: str, farm: FarmSummary, has_plan: bool) -> tuple[str, str, tuple[str, str]] | None:
    """Return the arguments of `empty` for a report that has nothing to rest on."""
    if kind in _OF_THE_LOG:
        is_logged = not farm.holdings.keys().isdisjoint((TableKind.LOG, TableKind.TRACK))
        return None if is_logged else ("Nothing is logged yet", "This report is of the log.", ("Record a pass", "/log"))
    if kind == "storage" and not farm.sources:
        return "No manure yet", "It needs your pits and packs, and the herd.", ("Add them", "/tables?table=sources")
    if kind != "storage" and not farm.fields:
        return "No fields yet", "This report is about your fields.", ("Draw them", "/")
    if kind == "budget" and TableKind.CROPS not in farm.holdings:
        return (
            "No crops yet",
            "The budget needs each field's crops and soil test.",
            ("Add crops", "/tables?table=crops"),
        )
    if kind == "progress" and not has_plan:
        return "No plan is kept yet", "Progress sets the log beside the kept plan.", ("Make a plan", "/plan")
    return None
