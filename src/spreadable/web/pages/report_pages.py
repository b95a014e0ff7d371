"""The budget, the plan and the audit: each is a report, under the choices that it takes."""

from functools import partial

from nicegui import ui

from spreadable.api.form_values import plan_defaults, present_crop_year
from spreadable.farm.kinds import TableKind
from spreadable.law.rule import Edition
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.panes import ReportPane
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import LOOK, box, button, choice, empty, folded, text
from spreadable.web.workers import plan_sheets

_FILES = {"Excel": ".xlsx", "Web page": ".html", "CSV": ".csv"}
_TERM_WORDS = {
    "gal_ac": "gal/ac",
    "ton_ac": "ton/ac",
    "p2o5": "P2O5",
    "k2o": "K2O",
    "n_price": "N price",
    "_price": " price",
    "_": " ",
}


async def show_budget(session: FarmSession) -> None:
    async def show() -> None:
        assumes = "Assumes that the farm's log and its fertilizer table hold all that was applied."
        make = partial(session.farm.budget, year.value)
        await pane.run(make, f"budget {year.value}", _FILES, "Adding up the nutrients…", assumes)

    farm = await session.summary()
    with box("heading apart"):
        text("Budget", tag="h1")
        year = _year_choice()
    if TableKind.CROPS not in farm.holdings:
        words = "The budget needs each field's crops and soil tests, and your manure's analysis."
        empty("No crops yet", words, ("Add files", "/files?kind=crops"))
        return
    pane = ReportPane(session.state, session.cures)
    year.on_value_change(show)
    session.follow(show)
    await show()


async def show_plan(session: FarmSession) -> None:
    async def show() -> None:
        unused = defaults.seasons.keys() - set(windows.value)
        terms = {name: str(each.value) for name, each in typed.items() if name not in unused} | {
            "windows": ",".join(windows.value),
            "methods": ",".join(methods.value) or "none",
            "book_values": str(book.value),
        }
        pinned = [f"{name}=" for name in pins.value]
        make = partial(session.farm.plan, year.value, pins=pinned, bars=list(bars.value), set=terms, **session.law)
        await pane.run(
            make,
            f"plan {year.value}",
            {"PDF": ".pdf", **_FILES},
            "Placing the manure, and checking every line…",
            "Assumes a good day for every pass, under the conditions that are listed beside it.",
            {"Job sheets": partial(plan_sheets, session.farm, session.law)},
        )

    farm, defaults = await session.summary(), plan_defaults()
    text("Plan", tag="h1")
    if not farm.sources:
        words = "The plan needs a table of sources, each with its analysis and its amount."
        empty("No manure to place yet", words, ("Add files", "/files?kind=sources"))
        return
    with box("card stack"):
        with box("actions"):
            year = _year_choice()
            windows = choice(list(defaults.seasons), "Windows", ["fall", "spring"], multiple=True)
            methods = choice(defaults.methods, "Methods", list(defaults.methods), multiple=True)
            pins, bars = (choice(farm.fields, each, [], multiple=True) for each in ("Must get manure", "Must get none"))
        with folded("Equipment, prices and dates"):
            with box("form spread"):
                usual = {**{name: f"{value:g}" for name, value in defaults.figures.items()}, **defaults.seasons}
                typed = {name: ui.input(_term_label(name), value=value).props(LOOK) for name, value in usual.items()}
            book = ui.checkbox("Use book values for a source that has no analysis")
        with box("actions"):
            button("Make the plan", show, "route", main=True)
    with ReportPane(session.state, Cures(session, {"pins": pins, "bars": bars, "book_values": book})) as pane:
        words = "The plan places as much as the law allows, at the least cost, and checks every line."
        empty("Where should it all go?", words)


async def show_audit(session: FarmSession) -> None:
    async def show() -> None:
        make = partial(session.farm.audit, year.value or None, compare=other if compare.value else None, **session.law)
        assumes = "Assumes that the log holds every pass, and nothing else. A blank counts as unknown."
        await pane.run(make, "audit", _FILES | {"JSON": ".json"}, "Judging every application…", assumes)

    farm = await session.summary()
    (other,) = (each.value for each in Edition if each != session.law["edition"])
    with box("heading apart"):
        text("Audit", tag="h1")
        with box("heading"):
            compare, year = ui.checkbox(f"Compare with {other}"), _year_choice(or_all=True)
    if farm.holdings.keys().isdisjoint((TableKind.LOG, TableKind.TRACK)):
        empty("Nothing is logged yet", "The audit judges every application in the log.", ("Record one", "/log"))
        return
    pane = ReportPane(session.state, session.cures)
    compare.on_value_change(show)
    year.on_value_change(show)
    session.follow(show)
    await show()


def _year_choice(*, or_all: bool = False) -> ui.select:
    """Add a choice of crop years. It starts at "All", which is 0, or else at the crop that today's manure feeds."""
    now = present_crop_year()
    years = ({0: "All"} if or_all else {}) | {year: str(year) for year in range(now + 2, now - 12, -1)}
    return choice(years, "Crop year", 0 if or_all else now).classes("year")


def _term_label(name: str) -> str:
    for code, words in _TERM_WORDS.items():
        name = name.replace(code, words)
    return name[0].upper() + name[1:]
