"""Drawing on the map, and changing what is there."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from nicegui import ui

from spreadable.errors import InputError
from spreadable.facts.fact import AnyFact
from spreadable.facts.features import well_type
from spreadable.facts.records import latitude, longitude
from spreadable.facts.soil import bedrock_ft
from spreadable.land.site import Layer
from spreadable.reports.features import on_the_state_map
from spreadable.store import editing
from spreadable.store.editing import Sketch
from spreadable.web.parts.farm_map import FarmMap
from spreadable.web.parts.forms import LOOK, Control, fact_control
from spreadable.web.parts.notices import box, busy, button, error_line, text
from spreadable.web.parts.tab import Tab

DRAWN = {Layer.FIELDS: "Field", Layer.WELLS: "Well", Layer.CONDUITS: "Sinkhole", Layer.BEDROCK: "Probe point"}
_ASKED: dict[Layer, AnyFact] = {Layer.WELLS: well_type, Layer.BEDROCK: bedrock_ft}


class Drawing:
    """A form for one thing at a time, beside the map."""

    def __init__(self, tab: Tab, farm_map: FarmMap) -> None:
        self._tab, self._map, self._box = tab, farm_map, box("pane card")
        self._thing: dict[str, Any] = {}
        self._degrees: list[ui.input] = []

    async def begin(self, layer: Layer) -> None:
        await self._map.ready()
        self._map.call("draw", layer is Layer.FIELDS)
        if layer is Layer.FIELDS:
            self._ask({"layer": layer}, "Click each corner on the map, and then the first again.")
        else:
            self._ask({"layer": layer}, "Click its place on the map, or type it.")

    def edit(self, thing: Mapping[str, Any]) -> None:
        self._map.call("reshape", thing["geometry"])
        is_point, is_field = thing["geometry"]["type"] == "Point", thing["layer"] == Layer.FIELDS
        self._ask(
            {**thing, "is_stored": True}, "Drag it, or type its place." if is_point else "Drag its corners." * is_field
        )

    def placed(self, geometry: dict[str, Any]) -> None:
        self._thing["geometry"] = geometry
        for control, value in zip(self._degrees, reversed(geometry["coordinates"]), strict=False):
            control.set_value(f"{value:.7f}")

    def offer_to_go(self) -> None:
        def go() -> None:
            with busy(control, errors):
                self._map.call("goTo", *reversed(_point(degrees)["coordinates"]))

        degrees = _degrees()
        control, errors = button("Go there", go, "my_location"), error_line()

    def _ask(self, thing: dict[str, Any], how: str) -> None:
        self._thing, layer, is_stored = thing, Layer(thing["layer"]), thing.get("is_stored", False)
        is_field, geometry = layer is Layer.FIELDS, thing.get("geometry")
        with self._box.clear():
            text(f"{'Edit' if is_stored else 'New'} {DRAWN.get(layer, layer).lower()}", tag="h2")
            text(how, "soft small")
            name = ui.input("Name", value=thing.get("name", "")).props(LOOK + " readonly" * (is_field and is_stored))
            asked = _ASKED.get(layer)
            facts = {asked.name: fact_control(asked, thing.get("facts", {}).get(asked.name, ""))} if asked else {}
            self._degrees = _degrees() if (geometry["type"] == "Point" if geometry else not is_field) else []
            if geometry:
                self.placed(geometry)
            errors = error_line()
            with box("actions"):
                save = button(
                    "Save",
                    lambda: self._store(editing.redraw if is_stored else editing.draw, name, facts, save, errors),
                    main=True,
                )
                button("Cancel", self._close)
                if is_stored:
                    erase = button("Remove", lambda: self._store(editing.erase, name, facts, erase, errors), "delete")
        self._box.client.run_javascript(f"getHtmlElement({self._box.id}).scrollIntoView({{block: 'nearest'}})")

    async def _store(
        self, change: Any, name: ui.input, facts: Mapping[str, Control], control: ui.button, errors: ui.label
    ) -> None:
        thing, layer = self._thing, Layer(self._thing["layer"])
        with busy(control, errors):
            geometry = _point(self._degrees) if self._degrees else thing.get("geometry")
            if not geometry:
                raise InputError("Draw it on the map first, and end on its first corner.")
            if geometry["type"].endswith("Polygon"):
                geometry = await self._map.call("reshaped")
            typed = {**thing.get("facts", {}), **{fact: each.value or "" for fact, each in facts.items()}}
            sketch = Sketch(layer, on_the_state_map(geometry), name.value, typed, thing.get("id"))
            await self._tab.change(partial(change, self._tab.farm.path, sketch))
            if self._thing is thing:
                self._close()

    def _close(self) -> None:
        self._map.call("stop")
        self._box.clear()


def _degrees() -> list[ui.input]:
    with box("form"):
        return [ui.input(fact.name.capitalize()).props(LOOK) for fact in (latitude, longitude)]


def _point(degrees: list[ui.input]) -> dict[str, Any]:
    try:
        north, east = (float(each.value) for each in degrees)
    except ValueError:
        north = east = 1e3
    if not (abs(north) < 90 and abs(east) <= 180):
        raise InputError("Give its place in degrees, such as 44.53 and -87.62.")
    return {"type": "Point", "coordinates": [east, north]}
