"""The pages that show one of the reports, under the choices that it takes."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

from nicegui import ui

from spreadable.checking.asking.job import names
from spreadable.checking.options import today
from spreadable.facts.soil import field
from spreadable.facts.weather import soil_condition
from spreadable.judging.timeline import AFTER_HARVEST
from spreadable.law.rule import Edition
from spreadable.planning.year.terms import METHODS, SEASONS, Figures
from spreadable.web import tasks
from spreadable.web.parts.forms import (
    LOOK,
    OF_THE_DAY,
    OF_THE_WAY,
    Control,
    JobForm,
    choice,
    fact_control,
    sources_of,
    usual_job,
)
from spreadable.web.parts.notices import Pane, box, button, downloads, empty, text
from spreadable.web.parts.report import Report
from spreadable.web.parts.tab import Tab
from spreadable.web.parts.uploads import drop_zone
from spreadable.web.parts.verdicts import folded

_FILES = {"Excel": ".xlsx", "Web page": ".html", "CSV": ".csv"}
_ADD_FILES = ("Add files", "/files")
_TERMS = {
    "gal_ac": "gal/ac",
    "ton_ac": "ton/ac",
    "p2o5": "P2O5",
    "k2o": "K2O",
    "n_price": "N price",
    "_price": " price",
    "_": " ",
}


async def week(tab: Tab) -> None:
    farm = await tab.quick(tab.farm.contents)
    text("The week ahead", tag="h1")
    if not farm.fields.size:
        empty("No fields yet", "The forecast is fetched for your fields, so add those first.", _ADD_FILES)
        return
    tab.memory.job = tab.memory.job or await tab.quick(usual_job, farm)
    choices, pane = box("card stack spread"), Pane()

    async def show(forecast: Path | None = None) -> None:
        job = {name: value for name, value in form.typed.items() if name not in OF_THE_DAY}
        task = partial(tasks.week, tab.farm.path, tab.desk.law, job | {"soil_condition": ground.value or ""}, forecast)
        await _show(tab, pane, task, "week", {"Web page": ".html", "CSV": ".csv"}, "Judging every hour of the week…")

    def start_over() -> None:
        with pane.reset():
            empty("When can it go out?", "Say how the ground is, and get the forecast.")

    with choices:
        form = JobForm(tab.memory.job, await tab.quick(sources_of, farm), start_over, OF_THE_WAY, apart=OF_THE_DAY)
        with box("actions"):
            ground: Control = fact_control(soil_condition, label="The ground, as you see it today")
            ground.on_value_change(start_over)
            button("Get the forecast", partial(show, None), "cloud_download", main=True)
            text("This sends each field's place to the National Weather Service.", "soft small")
        with folded("With no internet"):
            drop_zone("Drop in a saved reply of the Weather Service", show)
    start_over()


async def budget(tab: Tab) -> None:
    async def show() -> None:
        task = partial(tasks.budget, tab.farm.path, year.value)
        await _show(tab, pane, task, f"budget {year.value}", _FILES, "Adding up the nutrients…")

    with box("heading apart"):
        text("Budget", tag="h1")
        year = _years().on_value_change(show)
    if not (await tab.quick(tab.farm.contents)).tables["crops"].size:
        empty(
            "No crops yet",
            "The budget needs each field's crops and soil tests, and your manure's analysis.",
            _ADD_FILES,
        )
        return
    pane = Pane()
    tab.follow(show)
    await show()


async def plan(tab: Tab) -> None:
    async def show() -> None:
        terms = {name: str(each.value) for name, each in typed.items() if name not in SEASONS or name in windows.value}
        terms |= {
            "windows": ",".join(windows.value),
            "methods": ",".join(methods.value) or "none",
            "book_values": str(book.value),
        }
        task = partial(
            tasks.plan,
            tab.farm.path,
            tab.desk.law,
            year.value,
            terms,
            [f"{name}=" for name in pins.value],
            list(bars.value),
        )
        files = {"PDF": ".pdf", **_FILES, "Job sheets": "-job-sheets.pdf"}
        await _show(tab, pane, task, f"plan {year.value}", files, "Placing the manure, and checking every line…")

    farm = await tab.quick(tab.farm.contents)
    text("Plan", tag="h1")
    if not farm.tables["sources"].size:
        empty(
            "No manure to place yet",
            "The plan needs a table of sources, each with its analysis and its amount.",
            _ADD_FILES,
        )
        return
    with box("card stack"):
        with box("actions"):
            year = _years()
            windows = choice(SEASONS.keys(), "Windows", ["fall", "spring"], multiple=True)
            methods = choice(METHODS, "Methods", list(METHODS), multiple=True)
            pins, bars = (
                choice(names(field, [farm.fields]), label, [], multiple=True)
                for label in ("Must get manure", "Must get none")
            )
        with folded("Equipment, prices and dates"):
            with box("form spread"):
                usual = {name: f"{value:g}" for name, value in asdict(Figures()).items()} | SEASONS
                typed = {name: ui.input(_term(name), value=value).props(LOOK) for name, value in usual.items()}
            book = ui.checkbox("Use book values for a source that has no analysis")
        with box("actions"):
            button("Make the plan", show, "route", main=True)
    with Pane() as pane:
        empty(
            "Where should it all go?",
            "The plan places as much as the law allows, at the least cost, and checks every line.",
        )


async def audit(tab: Tab) -> None:
    async def show() -> None:
        task = partial(tasks.audit, tab.farm.path, tab.desk.law, year.value, other if compare.value else None)
        await _show(tab, pane, task, "audit", _FILES | {"JSON": ".json"}, "Judging every application…")

    (other,) = (each.value for each in Edition if each != tab.desk.law.edition)
    with box("heading apart"):
        text("Audit", tag="h1")
        with box("heading"):
            compare = ui.checkbox(f"Compare with {other}", on_change=show)
            year = _years(or_all=True).on_value_change(show)
    if not (await tab.quick(tab.farm.contents)).tables["log"].size:
        empty("Nothing is logged yet", "The audit judges every application in the log.", ("Record one", "/log"))
        return
    pane = Pane()
    tab.follow(show)
    await show()


def _show(
    tab: Tab, pane: Pane, task: Callable[[str], bytes], stem: str, files: Mapping[str, str], doing: str
) -> Awaitable[None]:
    def draw(page: bytes) -> None:
        downloads(stem, files, lambda ending: tab.apart(task, ending))
        Report(tab.desk.law.load(), page)

    return pane.show(tab.apart(task, ".html"), draw, doing)


def _years(*, or_all: bool = False) -> ui.select:
    """The crop that today's manure feeds comes up first."""
    now = today().year + (today().month * 100 + today().day >= AFTER_HARVEST)
    years = {0: "All"} if or_all else {}
    return choice(
        years | {year: str(year) for year in range(now + 2, now - 12, -1)}, "Crop year", 0 if or_all else now
    ).classes("year")


def _term(name: str) -> str:
    for code, words in _TERMS.items():
        name = name.replace(code, words)
    return name[0].upper() + name[1:]
