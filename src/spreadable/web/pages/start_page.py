"""Lists the farms, with what each needs next; and offers the demo, a new farm, or a quick check."""

from functools import partial
from pathlib import Path

from nicegui import ui

from spreadable.api.farm import Farm
from spreadable.api.new_files import demo
from spreadable.api.screens.farm_folder import copy_in, farm_name, free_path, put_aside
from spreadable.errors import InputError
from spreadable.facts.whole_farm import cafo
from spreadable.phrases import DISCLAIMER
from spreadable.web.app_state import AppState, farm_key, file_name
from spreadable.web.parts.cures import Cures
from spreadable.web.parts.forms import fact_control
from spreadable.web.parts.panes import Pane, busy, is_second_click
from spreadable.web.parts.uploads import drop_zone
from spreadable.web.parts.widgets import LOOK, box, button, folded, link_button, open_dialog, text
from spreadable.web.shortcut import add_shortcut

_NAMED = {"Give the farm a name.": lambda typed: bool(typed.strip())}
_SEARCHED_FROM = 8


async def show_start(state: AppState) -> None:
    with box("hero stack"):
        text("May this manure go on this field?", tag="h1")
        text("Where, at what rate, and which Wisconsin rule says so. Your farm stays on this computer.", "soft")
    farms = _FarmList(state)
    with box("columns"):
        _offer_new_farm(state)
        _offer_demo(state)
        with box("card stack"):
            text("Make a quick check", tag="h2")
            text("One application, or a spreadsheet of them. It needs no map, and keeps nothing.", "soft")
            link_button("Quick check", "/check", "fact_check")
    with box("empty"):
        button("Put a shortcut on the desktop", offer_shortcut, "add_to_home_screen").props("flat", remove="outline")
        text(DISCLAIMER, "soft small")
    await farms.refresh()


def offer_shortcut() -> None:
    """Put a shortcut on the desktop, and say how that went."""
    try:
        ui.notify(f"{add_shortcut()} is now on the desktop.")
    except InputError as error:
        Cures().pin([error])


def _open(state: AppState, farm: Farm) -> None:
    """Open `farm` in this tab, and make it the default for URLs that name no farm. Other tabs keep theirs."""
    state.farm = farm
    ui.navigate.to(f"/?farm={farm_key(farm.path)}")


class _FarmList:
    def __init__(self, state: AppState) -> None:
        self._state, self._card = state, box("card stack").set_visibility(False)

    async def refresh(self) -> None:
        def named() -> list[tuple[str, Farm]]:
            return sorted(((farm_name(each), each) for each in state.farms()), key=lambda each: each[0].casefold())

        def narrow(words: str | None) -> None:
            for (name, _), row in zip(farms, rows, strict=True):
                row.set_visibility((words or "").casefold() in name.casefold())

        state = self._state
        farms = await state.workers.in_thread(named)
        with self._card.clear().set_visibility(bool(farms)):
            with box("heading apart"):
                text("Your farms", tag="h2")
                if len(farms) >= _SEARCHED_FROM:
                    ui.input("Find a farm", on_change=lambda event: narrow(event.value)).props(f"{LOOK} clearable")
            with box(""):
                rows, labels = zip(*(self._row(*each) for each in farms), strict=True) if farms else ((), ())
        for (_, farm), label in zip(farms, labels, strict=True):
            if not label.is_deleted:
                words = await state.next_step(farm)
                if not label.is_deleted:
                    label.set_text(words)

    def _row(self, name: str, farm: Farm) -> tuple[ui.element, ui.label]:
        """Add a farm's line. Return it, and the label for its next step."""
        with box("line farm") as row:
            with box("", "button").on("click", partial(_open, self._state, farm)):
                text(name, "limit")
                label = ui.label("…").classes("soft")
            is_here = farm.path.resolve().is_relative_to(folder := self._state.folder.resolve())
            where = farm.path.resolve().relative_to(folder) if is_here else Path("…", *farm.path.resolve().parts[-2:])
            text(str(where), "soft small", "span")
            with ui.button(icon="more_vert", color=None).props("flat round") as more, ui.menu():
                ui.menu_item("Rename", partial(self._rename, name, farm))
                ui.menu_item("Remove", partial(self._remove, name, farm))
            more.props["aria-label"] = f"Rename or remove {name}"
        return row, label

    def _rename(self, old: str, farm: Farm) -> None:
        async def rename() -> None:
            with busy(control, errors):
                if name.validate():
                    await self._state.workers.in_thread(farm.set, {"farm": name.value})
                    ui.navigate.reload()

        with open_dialog() as dialog:
            name = ui.input("New name", value=old, validation=_NAMED).props(f"{LOOK} autofocus")
            errors = Pane(Cures())
            with box("actions"):
                control = button("Rename", rename, main=True)
                button("Cancel", dialog.close)

    def _remove(self, name: str, farm: Farm) -> None:
        async def remove() -> None:
            if is_second_click(control):
                return
            with busy(control, errors):
                await self._state.workers.in_thread(put_aside, farm)
                self._state.farm = None if self._state.farm is farm else self._state.farm
                ui.navigate.to("/start")

        with open_dialog() as dialog:
            text(f"Remove {name}?", tag="h2")
            text('Its file moves to the folder "Removed farms", beside where it is now. Nothing is erased.')
            errors = Pane(Cures())
            with box("actions"):
                control = button("Remove the farm", remove, main=True)
                button("Cancel", dialog.close)


def _offer_demo(state: AppState) -> None:
    async def start() -> None:
        if is_second_click(control):
            return
        with busy(control, errors):
            if not (path := state.folder / "demo" / "farm.gpkg").exists():
                await state.workers.in_process(demo, path.parent)
            _open(state, await state.workers.in_thread(Farm, path))

    with box("card stack"):
        text("Look around", tag="h2")
        text("A made-up dairy on thin soil, with its wells, crops and log. Change whatever you like.", "soft")
        control, errors = button("Open the demo", start, "map"), Pane(Cures())


def _offer_new_farm(state: AppState) -> None:
    def make(typed: str, facts: dict[str, object]) -> Farm:
        if typed.casefold() in (farm_name(each).casefold() for each in state.farms()):
            raise InputError("There is already a farm of that name. Choose another, or open that one.")
        return Farm.create(free_path(state.folder / f"{file_name(typed)}.gpkg"), {"farm": typed, **facts})

    async def create() -> None:
        if is_second_click(control):
            return
        with busy(control, errors):
            if name.validate():
                _open(state, await state.workers.in_thread(make, name.value.strip(), {"cafo": permitted.value}))

    async def receive(file: Path) -> None:
        with busy(control, errors):
            _open(state, await state.workers.in_process(copy_in, file, state.folder))

    with box("card stack"):
        text("Start your farm", tag="h2")
        name = ui.input("Farm name", validation=_NAMED).props(LOOK).on("keydown.enter", create)
        permitted = fact_control(cafo)
        control, errors = button("Make the farm", create, "add", main=True), Pane(Cures())
        with folded("Open a farm's file"), box("stack"):
            text("A copy is kept with your other farms, and the app works on that copy.", "soft small")
            drop_zone("Drop in a farm: a .gpkg file", receive)
