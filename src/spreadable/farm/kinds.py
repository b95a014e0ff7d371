"""The kinds of thing that a farm imports: the layers of its map, and its plain tables."""

from enum import StrEnum

from spreadable.errors import InputError
from spreadable.land.site import Layer


class TableKind(StrEnum):
    SOURCES = "sources"
    CROPS = "crops"
    SOIL_TESTS = "soil-tests"
    FERTILIZER = "fertilizer"
    HERD = "herd"
    LOG = "log"
    STORAGE = "storage"
    WEATHER = "weather"
    TRACK = "track"


Kind = Layer | TableKind

KINDS: dict[str, Kind] = {kind.value: kind for kinds in (Layer, TableKind) for kind in kinds}
_FARMERS_NAMES: dict[str, str] = {
    Layer.CONDUITS: "sinkholes",
    Layer.CHANNELS: "flow channels",
    Layer.DEPRESSIONS: "closed depressions",
    Layer.WATER_CONDUITS: "ditches and tile inlets",
    Layer.CONDUIT_DRAINAGE: "areas that drain to a sinkhole",
}
"""Farmers' words for the kinds whose own names they would not know."""


def kind_named(name: str) -> Kind:
    try:
        return KINDS["-".join(name.lower().replace("_", " ").split())]
    except KeyError:
        raise InputError(f'A farm holds no "{name}". The kinds are: {", ".join(KINDS)}.') from None


def entry(kind: Kind) -> str:
    """Return what one item of a kind is called: "feature" or "row"."""
    return "feature" if isinstance(kind, Layer) else "row"


def spoken_kind(kind: str) -> str:
    """Return a farmer's name for a layer or a table."""
    return _FARMERS_NAMES.get(kind, kind.replace("-", " "))
