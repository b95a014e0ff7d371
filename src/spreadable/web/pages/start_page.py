"""Offers the folder's farms, the demo, a new farm, or a quick check."""

from functools import partial

from nicegui import ui

from spreadable.api.farm import Farm
from spreadable.api.new_files import demo
from spreadable.errors import InputError
from spreadable.facts.farm import cafo
from spreadable.phrases import DISCLAIMER
from spreadable.web.app_state import AppState, farm_key, file_name
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import fact_control
from spreadable.web.parts.panes import Pane, busy
from spreadable.web.parts.widgets import LOOK, box, button, link_button, text
from spreadable.web.shortcut import add_shortcut


async def show_start(state: AppState) -> None:
    with box("hero stack"):
        text("May this manure go on this field?", tag="h1")
        text("Where, at what rate, and which Wisconsin rule says so. Your farm stays on this computer.", "soft")
    if farms := await state.workers.in_thread(state.farms):
        with box("card stack"):
            text("Your farms", tag="h2")
            with box("actions"):
                for farm in farms:
                    name = farm.path.relative_to(state.folder).with_suffix("").as_posix()
                    button(name, partial(_open, state, farm), "folder_open")
    with box("columns"):
        _offer_demo(state)
        _offer_new_farm(state)
        with box("card stack"):
            text("Make a quick check", tag="h2")
            text("One application, or a spreadsheet of them. It needs no map, and keeps nothing.", "soft")
            link_button("Quick check", "/check", "fact_check")
    with box("empty"):
        button("Put a shortcut on the desktop", offer_shortcut, "add_to_home_screen").props("flat", remove="outline")
        text(DISCLAIMER, "soft small")


def offer_shortcut() -> None:
    """Put a shortcut on the desktop, and say how that went."""
    try:
        ui.notify(f"{add_shortcut()} is now on the desktop.")
    except InputError as error:
        Cures().pin([error])


def _open(state: AppState, farm: Farm, page: str = "/") -> None:
    """Open `farm` in this tab, and in new ones. Every other tab keeps its own."""
    state.farm = farm
    ui.navigate.to(f"{page}?farm={farm_key(farm.path)}")


def _offer_demo(state: AppState) -> None:
    async def start() -> None:
        with busy(control, errors):
            if not (path := state.folder / "demo" / "farm.gpkg").exists():
                await state.workers.in_process(demo, path.parent)
            _open(state, await state.workers.in_thread(Farm, path))

    with box("card stack"):
        text("Look around", tag="h2")
        text("A made-up dairy on thin soil, with its wells, crops and log. Change whatever you like.", "soft")
        control, errors = button("Open the demo", start, "map", main=True), Pane(Cures())


def _offer_new_farm(state: AppState) -> None:
    async def create() -> None:
        with busy(control, errors):
            if not name.validate():
                return
            if (path := state.folder / f"{file_name(name.value)}.gpkg").exists():
                raise InputError("There is already a farm of that name. Choose another, or open that one.")
            farm = await state.workers.in_thread(Farm.create, path, {"farm": name.value, "cafo": permitted.value})
            _open(state, farm, "/files")

    with box("card stack"):
        text("Start your farm", tag="h2")
        name = ui.input("Farm name", validation={"Give the farm a name.": lambda typed: bool(typed.strip())})
        name.props(LOOK).on("keydown.enter", create)
        permitted = fact_control(cafo)
        control, errors = button("Make the farm", create, "add", main=True), Pane(Cures())
