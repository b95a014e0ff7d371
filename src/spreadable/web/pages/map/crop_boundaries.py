"""Gets fields without drawing: shows USDA's crop boundaries on the map, and stores those that are clicked and named."""

import json
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nicegui import ui

from spreadable.api.public_data import CROP_BOUNDARIES
from spreadable.errors import InputError
from spreadable.web.parts.large_files import large_file_chooser
from spreadable.web.parts.panes import Pane, busy, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import LOOK, box, button, text

if TYPE_CHECKING:
    from spreadable.api.usda_boundaries import BoundariesReport

_NEAREST_MILES, _FARTHEST_MILES = 1, 3
_WHOLE_COUNTY_MILES = 25
"""A map view of a greater radius than this is zoomed out too far to read boundaries for."""


class BoundaryPicker:
    """The controls for picking fields from USDA's boundaries, which are read around the middle of the map."""

    def __init__(self, session: FarmSession) -> None:
        self._session = session
        self._rows: dict[int, tuple[ui.element, ui.input]] = {}
        self._labels: dict[int, dict[str, Any]] = {}
        self._taken: set[str] = set()
        with box("stack") as self._start:
            text("Move the map to your farm. Then choose the file.", "small")
            ui.link("Download USDA's crop boundaries", CROP_BOUNDARIES, new_tab=True)
            large_file_chooser(session, self._read)
        self._pane = Pane(session.cures, "stack")
        self._event = f"crop_boundary_{self._pane.id}"
        ui.on(self._event, lambda event: self._toggle(event.args))

    def _call(self, function: str, *arguments: object) -> Any:
        return self._pane.client.run_javascript(f"cropBoundaries.{function}(...{json.dumps(arguments)})", timeout=10)

    async def _read(self, file: Path) -> None:
        async def work() -> tuple["BoundariesReport", dict[str, Any], list[str]]:
            view = await self._call("view")
            if view["miles"] > _WHOLE_COUNTY_MILES:
                raise InputError("The map shows too much of the state. Find your farm on it first.")
            near = f"{view['latitude']:.6f}, {view['longitude']:.6f}"
            miles = min(max(view["miles"] / 1.4, _NEAREST_MILES), _FARTHEST_MILES)
            found = await session.in_process(session.farm.crop_boundaries, file, near, miles=miles)
            return found, *await session.in_thread(lambda: (found.__geo_interface__, session.farm.fields))

        session = self._session
        self._stop()
        wait = " The national zip takes minutes; unzipped, it takes seconds." * (file.suffix.lower() == ".zip")
        await self._pane.show(work(), lambda found: self._offer(*found), f"Reading {file.name}.{wait}")

    def _offer(self, found: "BoundariesReport", features: dict[str, Any], fields: list[str]) -> None:
        async def store() -> None:
            if not is_second_click(save):
                with busy(save, errors):
                    names = {number: name.value or "" for number, (_, name) in self._rows.items()}
                    await self._session.change(
                        partial(self._session.farm.take_boundaries, found, names), then=self._stop
                    )

        self._labels = {int(each["properties"]["name"]): each["properties"] for each in features["features"]}
        self._taken = set(fields)
        self._start.set_visibility(False)
        self._call("show", features, self._event)
        text("Click your fields on the map, and name them. Pieces with one name become one field.", "small")
        self._list, errors = box("stack"), Pane(self._session.cures)
        with box("actions"):
            save = button("Add these fields", store, main=True)
            button("Cancel", self._stop)

    def _toggle(self, number: int) -> None:
        if self._start.visible or number not in self._labels:
            return
        if number in self._rows:
            self._rows.pop(number)[0].delete()
            self._call("mark", number, "")
            return
        used, about = self._taken | {name.value for _, name in self._rows.values()}, self._labels[number]
        first = next(f"Field {each}" for each in count(1) if f"Field {each}" not in used)
        with self._list, box("") as row:
            name = ui.input(f"Name for these {about['acres']:,.1f} acres", value=first).props(LOOK)
            text(about["crops"], "soft small").style("margin-top: 4px")
        name.on("focus", js_handler="(event) => event.target.select()")
        name.on_value_change(lambda event: self._call("mark", number, event.value or "?"))
        self._rows[number] = row, name
        self._call("mark", number, first)

    def _stop(self) -> None:
        self._rows = {}
        self._call("hide")
        if not self._pane.is_deleted:
            self._pane.reset()
            self._start.set_visibility(True)
