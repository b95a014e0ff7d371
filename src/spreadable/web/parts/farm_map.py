"""The Leaflet map. What it draws, and how, is in static/map.js."""

import json
from collections.abc import Callable
from typing import Any

from nicegui import ui

from spreadable.farm.contents import Contents
from spreadable.land.site import Layer
from spreadable.reports import features
from spreadable.reports.maps.symbols import SYMBOLS
from spreadable.web.guard import IMAGERY

_TILES = f"{IMAGERY}/arcgis/rest/services/USGSImageryOnly/MapServer/tile/{{z}}/{{y}}/{{x}}"
_NO_TOOLBAR = {
    "draw": dict.fromkeys(("polyline", "polygon", "rectangle", "circle", "marker", "circlemarker"), False),
    "edit": {"edit": False, "remove": False},
}


def layers_of(farm: Contents) -> dict[str, features.Json]:
    return {Layer.FIELDS: features.fields(farm)} | {
        layer: features.things(farm, layer) for layer in (*SYMBOLS, Layer.BEDROCK)
    }


class FarmMap:
    def __init__(self) -> None:
        options = {"zoomSnap": 0.25, "maxZoom": 19, "minZoom": 6, "doubleClickZoom": False}
        self._map = ui.leaflet((44.7, -89.8), 7, options=options, draw_control=_NO_TOOLBAR, hide_drawn_items=True)
        self._map.props("role=application aria-label=Map").clear_layers()
        self._is_started = False

    def on(self, **handlers: Callable[[Any], Any]) -> None:
        """A handler is named for its event: `pick`, `edit` or `drawn`."""
        for name, handler in handlers.items():
            ui.on(name, lambda event, handler=handler: handler(event.args))

    async def ready(self) -> None:
        await self._map.initialized()
        if not self._is_started:
            self._is_started = True
            self.call("start", self._map.id, _TILES, features.counties())

    def call(self, function: str, *arguments: object) -> Any:
        """Await it for the function's result."""
        return self._map.client.run_javascript(f"farmMap.{function}(...{json.dumps(arguments)})", timeout=5)
