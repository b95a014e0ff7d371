"""One box that finds a town, coordinates or a section, and moves the map there."""

import asyncio
from collections.abc import Callable
from functools import partial

from nicegui import ui

from spreadable.api.places import place
from spreadable.land.towns import Bounds, Place
from spreadable.web.parts.panes import Pane, busy, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import LOOK, box, button, text


def place_finder(session: FarmSession, go: Callable[[float, float, Bounds | None], object]) -> None:
    """Add the box. `go` is given the latitude, longitude and any bounds of the best place, or of the one chosen."""

    def visit(found: Place) -> object:
        return go(found.latitude, found.longitude, found.bounds)

    async def find(typed: str) -> None:
        if is_second_click(control):
            return
        with busy(control, answer):
            # A section may keep the service's thread waiting, so it is not the farm's.
            best, *others = (await asyncio.to_thread(place, typed)).places
            with answer.reset():
                text(f"Showing {best}." + " Or choose:" * bool(others), "soft small").props("role=status")
                with box("actions"):
                    for each in others:
                        button(str(each), partial(choose, each)).props("dense padding='2px 8px'")
            await _done(visit(best))

    async def choose(found: Place) -> None:
        await _done(visit(found))
        with answer.reset():
            text(f"Showing {found}.", "soft small").props("role=status")

    with ui.row(wrap=False, align_items="center").classes("w-full gap-2"):
        words = ui.input("Town, coordinates or section", placeholder="Lincoln, Kewaunee").props(LOOK).classes("grow")
        control = button("Find", lambda: find(words.value or ""), "search").props("no-wrap").classes("shrink-0")
    words.on("keydown.enter", lambda event: find(event.args), js_handler="(event) => emit(event.target.value)")
    answer = Pane(session.cures)


async def _done(outcome: object) -> None:
    if asyncio.iscoroutine(outcome):
        await outcome
