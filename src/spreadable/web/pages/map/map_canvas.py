"""The Leaflet map, with its legend and its choice of base map. How it all looks is in static/map.js."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nicegui import ui
from nicegui.elements import leaflet  # noqa: F401 - it serves the module that `LEAFLET` imports.

from spreadable.api.screens.base_maps import PHOTO_ZOOMS, TileSource, online_tiles
from spreadable.api.screens.map_screen import JudgedJob, MapContents
from spreadable.judging.outcomes import Verdict
from spreadable.phrases import spoken
from spreadable.web.app_state import farm_key
from spreadable.web.map_routes import PHOTO, WISCONSIN
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box, button, text

LEAFLET = """<script type="module">
  import { leaflet } from "nicegui-leaflet";
  window.L = leaflet;
  const href = import.meta.resolve("nicegui-leaflet/leaflet/leaflet.css");
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));
</script>"""
"""HTML that loads NiceGUI's copy of Leaflet. `ui.leaflet` is not used, since it loads late and reports every move."""
_VIEWS = {"photo": "Aerial photo", "roads": "Road map"}
_CONSENT, _VIEW = "spreadable-online-map", "spreadable-map-view"
"""Cookie names. The choices are cookies since the browser fetches the tiles, and a cookie outlasts a change of port."""
_REMEMBERED_S = 400 * 24 * 3_600
"""The cookies' lifetime, which is the longest that a browser allows. Each visit renews it."""
_DRAWN_S = 0.25
"""How long the rest of the page waits for the map."""
_KEYS = {
    "wells": "Well",
    "conduits": "Sinkhole",
    "bedrock": "Probe",
    "streams": "Stream",
    "lakes": "Lake",
    "wetlands": "Wetland",
    "water-conduits": "Ditch or inlet",
    "channels": "Flow channel",
    "depressions": "Depression",
    "well-compensation-areas": "Well compensation area",
    "conduit-drainage": "Drains to a sinkhole",
    "entrances": "Entrance",
}


class MapCanvas:
    def __init__(self, session: FarmSession) -> None:
        cookies = ui.context.client.request.cookies
        self._farm, self._consent = farm_key(session.farm.path), cookies.get(_CONSENT)
        self._view = view if (view := cookies.get(_VIEW, "")) in _VIEWS else "photo"
        self._keyed = set[str]()
        self._colours: str | None = ""
        """The verdicts that the browser shows, or None if its zones are yet to be coloured."""
        self._acres: Mapping[Verdict, float] = {}
        self.contents = MapContents()
        """The layers and zones that the browser's map now holds."""
        with box("sheet"):
            with box("viewport"):
                self._map = box("map").props("role=application aria-label=Map")
                with (
                    box("map-tools") as self.tools,
                    button("View", icon="layers", main=True).props("color=white text-color=primary"),
                    ui.menu(),
                ):
                    self.view_menu = self._view_menu()
                self._question = self._ask_consent()
            self._legend = box("legend")
        self.call("start", self._map.id, WISCONSIN)
        self._show_backdrop()

    def on(self, **handlers: Callable[[Any], Any]) -> None:
        """Handle the map's events. Each keyword is one of `pick`, `edit` and `sketched`."""
        for name, handler in handlers.items():
            ui.on(name, lambda event, handler=handler: handler(event.args))

    def call(self, function: str, *arguments: object, of: str = "farmMap") -> None:
        """Call a function of static/map.js, or with "farmSketch", of static/sketch.js."""
        self._map.client.run_javascript(f"void {of}.{function}(...{json.dumps(arguments)})")

    def show(self, contents: MapContents, judged: JudgedJob | None) -> None:
        """Send the changes in `contents`, made by `self.contents.next`, and colour the zones. It draws no legend."""
        has_new_photo, self.contents = contents.photo_credit != self.contents.photo_credit, contents
        if has_new_photo:
            self._show_backdrop()
        if contents.new_layers:
            self.call("show", contents.new_layers)
        if contents.new_zones is not None:
            self._colours = None
            self.call("cut", contents.new_zones)
        for layer, drawn in contents.new_layers.items():
            (self._keyed.add if drawn["features"] else self._keyed.discard)(layer)
        self._paint(judged)

    async def drawn(self) -> None:
        """Wait until the browser has drawn the map. Any change to the rest of the page would hold that up."""
        if self._map.client.has_socket_connection:
            with suppress(TimeoutError):
                await self._map.client.run_javascript("farmMap.shown()", timeout=_DRAWN_S)

    def clear(self) -> None:
        """Remove the zones' colours and their legend, so that no earlier job's verdicts stay on the map."""
        self._paint(None)
        self.show_legend()

    def _paint(self, judged: JudgedJob | None) -> None:
        self._acres = judged.acres if judged else {}
        colours = "".join(verdict[0] for verdict in self.contents.verdicts) if judged else ""
        if colours != self._colours:
            self._colours = colours
            self.call("paint", colours)

    def show_legend(self) -> None:
        with self._legend.clear():
            for verdict, size in self._acres.items():
                with box("", "span"):
                    box(f"swatch {verdict}", "span")
                    text(f"{spoken(verdict).capitalize()}, {size:,.1f} ac", "limit", "span")
            for layer in (each for each in _KEYS if each in self._keyed):
                text(_KEYS[layer], f"key {layer}", "span")

    def outline(self, features: Sequence[Mapping[str, Any]], *, move_there: bool = False) -> None:
        """Mark some GeoJSON features, in place of those that were marked."""
        self.call("outline", features, move_there)

    def _view_menu(self) -> ui.element:
        with box("view-menu stack") as menu:
            ui.radio(_VIEWS, value=self._view, on_change=lambda event: self._choose(view=event.value)).props("dense")
            self._switch = ui.switch("Use the internet for it", value=self._consent == "yes").props("dense")
            self._switch.on_value_change(lambda event: self._choose(consent="yes" if event.value else "no"))
            button("Show the whole farm", lambda: self.call("showAll"), "zoom_out_map").props("dense")
        return menu

    def _ask_consent(self) -> ui.element:
        with box("consent card stack", "section").props("aria-label='Base map'") as card:
            text("Show roads and the aerial photo? Their server will see which area you look at, and no more.", "small")
            with box("actions"):
                button("Show them", lambda: self._switch.set_value(True), main=True).props("dense padding='2px 10px'")
                button("Stay offline", lambda: self._choose(consent="no")).props("dense padding='2px 10px'")
        return card.set_visibility(self._consent is None)

    def _choose(self, *, view: str = "", consent: str = "") -> None:
        self._view, self._consent = view or self._view, consent or self._consent
        self._question.set_visibility(self._consent is None)
        self._show_backdrop()

    def _show_backdrop(self) -> None:
        """Show the chosen base map, with the farm's own photo over it, and save the choice in cookies."""
        sources = [online_tiles()[self._view]] if self._consent == "yes" else []
        if self._view == "photo" and (credit := self.contents.photo_credit) is not None:
            sources.append(TileSource(PHOTO.replace("{farm}", self._farm), credit, PHOTO_ZOOMS))
        layers = [
            (address, {"attribution": credit, "minZoom": zooms[0], "maxNativeZoom": zooms[-1]})
            for address, credit, zooms in sources
        ]
        self.call("backdrop", layers, bool(sources))
        for name, value in ((_CONSENT, self._consent), (_VIEW, self._view)):
            if value:
                cookie = json.dumps(f"{name}={value}; path=/; max-age={_REMEMBERED_S}; samesite=lax")
                self._map.client.run_javascript(f"document.cookie = {cookie}")
