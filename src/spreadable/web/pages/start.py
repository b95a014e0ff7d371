"""With no farm open: the demo, a new farm, or a quick check."""

from functools import partial
from pathlib import Path

from nicegui import ui

from spreadable.api.farm import Farm
from spreadable.demo import write_demo
from spreadable.errors import InputError
from spreadable.facts.farm import cafo
from spreadable.reports.digest import DISCLAIMER
from spreadable.web.desk import Desk, OpenFarm, file_name
from spreadable.web.parts.forms import LOOK, fact_control
from spreadable.web.parts.frame import offer_shortcut
from spreadable.web.parts.notices import box, busy, button, error_line, text


async def show(desk: Desk) -> None:
    with box("hero stack"):
        text("May this manure go on this field?", tag="h1")
        text("Where, at what rate, and which Wisconsin rule says so. Your farm stays on this computer.", "soft")
    if farms := await desk.workers.quick(desk.farms):
        with box("card stack"):
            text("Your farms", tag="h2")
            with box("actions"):
                for path in farms:
                    button(
                        path.relative_to(desk.folder).with_suffix("").as_posix(),
                        partial(_open, desk, path),
                        "folder_open",
                    )
    with box("columns"):
        _demo(desk)
        _new_farm(desk)
        with box("card stack"):
            text("Make a quick check", tag="h2")
            text("One application, or a spreadsheet of them. It needs no map, and keeps nothing.", "soft")
            button("Quick check", icon="fact_check").props("href=/check")
    with box("empty"):
        button("Put a shortcut on the desktop", offer_shortcut, "add_to_home_screen").props("flat", remove="outline")
        text(DISCLAIMER, "soft small")


def _open(desk: Desk, path: Path, page: str = "/") -> None:
    desk.farm = OpenFarm(path, desk.law)
    ui.navigate.to(page)


def _demo(desk: Desk) -> None:
    async def start() -> None:
        with busy(control, errors):
            if not (farm := desk.folder / "demo" / "farm.gpkg").exists():
                await desk.workers.apart(write_demo, farm.parent)
            _open(desk, farm)

    with box("card stack"):
        text("Look around", tag="h2")
        text("A made-up dairy on thin soil, with its wells, crops and log. Change whatever you like.", "soft")
        control, errors = button("Open the demo", start, "map", main=True), error_line()


def _new_farm(desk: Desk) -> None:
    async def create() -> None:
        with busy(control, errors):
            if not name.validate():
                return
            if (path := desk.folder / f"{file_name(name.value)}.gpkg").exists():
                raise InputError("There is already a farm of that name. Choose another, or open that one.")
            await desk.workers.quick(Farm.create, path, {"farm": name.value, "cafo": permitted.value})
            _open(desk, path, "/files")

    with box("card stack"):
        text("Start your farm", tag="h2")
        name = ui.input("Farm name", validation={"Give the farm a name.": lambda typed: bool(typed.strip())}).props(
            LOOK
        )
        name.on("keydown.enter", create)
        permitted = fact_control(cafo)
        control, errors = button("Make the farm", create, "add", main=True), error_line()
