"""Which layers are confirmed, and confirming the others."""

from functools import partial

from nicegui import ui

from spreadable.api.farm import Farm
from spreadable.land.site import Layer
from spreadable.store.completeness import CONFIRMABLE
from spreadable.store.loading import StoredFarm
from spreadable.web.parts.notices import box, button, text
from spreadable.web.parts.tab import Tab

_NAMES = {
    Layer.CONDUITS: "sinkholes",
    Layer.CHANNELS: "flow channels",
    Layer.DEPRESSIONS: "closed depressions",
    Layer.WATER_CONDUITS: "ditches and tile inlets",
}


def name_of(kind: str) -> str:
    return next((name for layer, name in _NAMES.items() if layer == kind), kind.replace("-", " "))


def confirmation(farm: StoredFarm, layer: Layer) -> str:
    """What the user would be stating."""
    return f"These {count:,} are all" if (count := int(farm.layers[layer].table.has_place.sum())) else "There are none"


def confirm_button(tab: Tab, farm: StoredFarm, layer: Layer) -> ui.button:
    words = confirmation(farm, layer).replace("These 1 are all", "This is the only one")
    control = button(words, partial(tab.attempt, lambda: Farm(tab.farm.path).confirm(layer)))
    control.props["aria-label"] = f"Confirm the {name_of(layer)}: {words}"
    return control


def show_confirmations(tab: Tab, farm: StoredFarm) -> None:
    if not len(farm.snapshot.site.fields):
        return
    text("Is everything on the map?", tag="h2")
    lacking = [layer for layer in CONFIRMABLE if not farm.snapshot.site.complete[layer].all()]
    if not lacking:
        text("Yes: every layer is confirmed near every field.", "soft small")
        return
    text("No ground is allowed until you confirm that the map has every one of these within 2,000 ft.", "soft small")
    with box(""):
        for layer in lacking:
            with box("line"):
                text(name_of(layer).capitalize(), tag="span")
                confirm_button(tab, farm, layer).props("dense padding='0 8px'")
