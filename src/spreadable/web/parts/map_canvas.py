"""The Leaflet map, and the form for what is drawn on it. How it all looks is in static/map.js."""

import base64
import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from nicegui import ui

from spreadable.api import geojson
from spreadable.errors import InputError
from spreadable.facts.fact import AnyFact
from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft
from spreadable.land.site import Layer
from spreadable.web.guard import IMAGERY
from spreadable.web.parts.forms import Control, fact_control
from spreadable.web.parts.panes import Pane, busy, is_second_click
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import LOOK, box, button, text

if TYPE_CHECKING:
    from spreadable.store.changes import Receipt

DRAWN = {Layer.FIELDS: "Field", Layer.WELLS: "Well", Layer.CONDUITS: "Sinkhole", Layer.BEDROCK: "Probe point"}
"""What can be drawn, and what one of each is called."""

_ASKED: dict[Layer, AnyFact] = {Layer.WELLS: well_type, Layer.BEDROCK: bedrock_ft}
_TILES = f"{IMAGERY}/arcgis/rest/services/USGSImageryOnly/MapServer/tile/{{z}}/{{y}}/{{x}}"
_NO_TOOLBAR = {
    "draw": dict.fromkeys(("polyline", "polygon", "rectangle", "circle", "marker", "circlemarker"), False),
    "edit": {"edit": False, "remove": False},
}


def packed(rings: geojson.CompactPolygons) -> dict[str, object]:
    """Return zones' outlines as the browser takes them, with the corners as whole numbers."""
    corners = base64.b64encode((rings.corners * 1e7).round().astype("<i4").tobytes()).decode()
    return {"corners": corners, "sizes": rings.sizes, "zones": rings.zones}


class MapCanvas:
    def __init__(self) -> None:
        options = {"zoomSnap": 0.25, "maxZoom": 19, "minZoom": 6, "doubleClickZoom": False}
        self._map = ui.leaflet((44.7, -89.8), 7, options=options, draw_control=_NO_TOOLBAR, hide_drawn_items=True)
        self._map.props("role=application aria-label=Map").clear_layers()
        self._is_started = False

    def on(self, **handlers: Callable[[Any], Any]) -> None:
        """Handle the map's events. Each keyword is one of `pick`, `edit` and `drawn`."""
        for name, handler in handlers.items():
            ui.on(name, lambda event, handler=handler: handler(event.args))

    async def ready(self) -> None:
        """Wait until `call` may be used."""
        await self._map.initialized()
        if not self._is_started:
            self._is_started = True
            self.call("start", self._map.id, _TILES, geojson.counties())

    def call(self, function: str, *arguments: object) -> Any:
        """Call a function of static/map.js. What is returned may be awaited for its result."""
        return self._map.client.run_javascript(f"farmMap.{function}(...{json.dumps(arguments)})", timeout=5)


class FeatureForm:
    """Adds, changes or removes one field or feature at a time, beside the map."""

    def __init__(self, session: FarmSession, canvas: MapCanvas) -> None:
        self._session, self._canvas, self._box = session, canvas, box("pane card")
        self._feature: dict[str, Any] = {}
        self._degrees: list[ui.input] = []

    async def begin(self, layer: Layer) -> None:
        """Start drawing a new feature."""
        await self._canvas.ready()
        self._canvas.call("draw", layer is Layer.FIELDS)
        if layer is Layer.FIELDS:
            self._ask({"layer": layer}, "Click each corner on the map, and then the first again.")
        else:
            self._ask({"layer": layer}, "Click its place on the map, or type it.")

    def edit(self, feature: Mapping[str, Any]) -> None:
        """Start changing a stored feature, given its `layer`, `geometry`, `name` and any `id` and `facts`."""
        self._canvas.call("reshape", feature["geometry"])
        is_point, is_field = feature["geometry"]["type"] == "Point", feature["layer"] == Layer.FIELDS
        how = "Drag it, or type its place." if is_point else "Drag its corners." * is_field
        self._ask({**feature, "is_stored": True}, how)

    def leave_for(self, chosen: object) -> None:
        """Stop editing a stored field, unless it is the one `chosen`."""
        feature = self._feature
        if feature.get("is_stored") and feature["layer"] == Layer.FIELDS and feature["name"] != chosen:
            self._close()

    def placed(self, geometry: dict[str, Any]) -> None:
        self._feature["geometry"] = geometry
        for control, value in zip(self._degrees, reversed(geometry["coordinates"]), strict=False):
            control.set_value(f"{value:.7f}")

    def _ask(self, feature: dict[str, Any], how: str) -> None:
        async def store(control: ui.button, *, erase: bool) -> None:
            if is_second_click(control):
                return
            with busy(control, errors):
                work = self._erasing() if erase else await self._saving(name.value, facts)
                await self._session.change(work)
                if self._feature is feature:
                    self._close()

        self._feature, layer, is_stored = feature, Layer(feature["layer"]), feature.get("is_stored", False)
        is_field, geometry, asked = layer is Layer.FIELDS, feature.get("geometry"), _ASKED.get(layer)
        with self._box.clear():
            text(f"{'Edit' if is_stored else 'New'} {DRAWN.get(layer, layer).lower()}", tag="h2")
            text(how, "soft small")
            name = ui.input("Name", value=feature.get("name", "")).props(LOOK + " readonly" * (is_field and is_stored))
            facts = {asked.name: fact_control(asked, feature.get("facts", {}).get(asked.name, ""))} if asked else {}
            self._degrees = _degree_inputs() if (geometry["type"] == "Point" if geometry else not is_field) else []
            if geometry:
                self.placed(geometry)
            errors = Pane(self._session.cures)
            with box("actions"):
                save = button("Save", lambda: store(save, erase=False), main=True)
                button("Cancel", self._close)
                if is_stored:
                    remove = button("Remove", lambda: store(remove, erase=True), "delete")
        self._box.client.run_javascript(f"getHtmlElement({self._box.id}).scrollIntoView({{block: 'nearest'}})")

    async def _saving(self, name: str, facts: Mapping[str, Control]) -> Callable[[], "Receipt"]:
        """Return the change that stores the feature as the form and the map now have it."""
        feature, farm = self._feature, self._session.farm
        geometry = _point(self._degrees) if self._degrees else feature.get("geometry")
        if not geometry:
            raise InputError("Draw it on the map first, and end on its first corner.")
        if geometry["type"].endswith("Polygon"):
            geometry = await self._canvas.call("reshaped")
        shape = await self._session.in_thread(geojson.state_shape, geometry)
        typed = {**feature.get("facts", {}), **{fact: each.value or "" for fact, each in facts.items()}}
        if feature.get("is_stored"):
            return partial(farm.redraw, feature["layer"], shape, name=name, facts=typed, id=feature.get("id"))
        return partial(farm.draw, feature["layer"], shape, name=name, facts=typed)

    def _erasing(self) -> Callable[[], "Receipt"]:
        feature = self._feature
        return partial(self._session.farm.erase, feature["layer"], name=feature["name"], id=feature.get("id"))

    def _close(self) -> None:
        self._feature = {}
        self._canvas.call("stop")
        self._box.clear()


def place_finder(session: FarmSession, canvas: MapCanvas) -> None:
    """Add a form that moves the map to a latitude and longitude."""

    def go() -> None:
        with busy(control, errors):
            canvas.call("goTo", *reversed(_point(degrees)["coordinates"]))

    degrees = _degree_inputs()
    control, errors = button("Go there", go, "my_location"), Pane(session.cures)


def _degree_inputs() -> list[ui.input]:
    with box("form"):
        return [ui.input(label).props(LOOK) for label in ("Latitude", "Longitude")]


def _point(degrees: list[ui.input]) -> dict[str, Any]:
    """Return the typed latitude and longitude as GeoJSON."""
    try:
        north, east = (float(each.value) for each in degrees)
    except ValueError:
        north = east = 1e3
    if not (abs(north) < 90 and abs(east) <= 180):
        raise InputError("Give its place in degrees, such as 44.53 and -87.62.")
    return {"type": "Point", "coordinates": [east, north]}
