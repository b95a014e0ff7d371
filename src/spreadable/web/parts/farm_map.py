"""The Leaflet map. What it draws, and how, is in static/map.js."""

import base64
import json
from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from nicegui import ui

from spreadable.files.maps.projections import DEGREES, STATE, moved_points
from spreadable.land.site import Layer, Shapes
from spreadable.reports import features
from spreadable.reports.maps.symbols import SYMBOLS
from spreadable.store.loading import StoredFarm
from spreadable.web.guard import IMAGERY

_TILES = f"{IMAGERY}/arcgis/rest/services/USGSImageryOnly/MapServer/tile/{{z}}/{{y}}/{{x}}"
_DRAWN_TO_M = 0.3
"""Only on the screen. A click is looked up in the zones themselves."""
_NO_TOOLBAR = {
    "draw": dict.fromkeys(("polyline", "polygon", "rectangle", "circle", "marker", "circlemarker"), False),
    "edit": {"edit": False, "remove": False},
}


def layers_of(farm: StoredFarm) -> dict[str, features.Json]:
    return {Layer.FIELDS: features.fields(farm.snapshot)} | {
        layer: features.things(farm, layer) for layer in (*SYMBOLS, Layer.BEDROCK)
    }


def packed(zones: Shapes) -> dict[str, object]:
    """Much smaller than GeoJSON: the corners as whole numbers, and the size and the zone of each ring."""
    parts, zone = shapely.get_parts(shapely.orient_polygons(shapely.simplify(zones, _DRAWN_TO_M)), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    corners = moved_points(shapely.get_coordinates(rings), STATE, DEGREES) if len(rings) else np.zeros(0)
    return {
        "corners": base64.b64encode((corners * 1e7).round().astype("<i4").tobytes()).decode(),
        "sizes": shapely.get_num_coordinates(rings).tolist(),
        "zones": zone[part].tolist(),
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
