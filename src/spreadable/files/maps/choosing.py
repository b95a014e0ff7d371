"""Which of a file's layers to read."""

import re
from collections.abc import Sequence
from typing import Protocol, TypeVar

from spreadable.files.cells.words import key, squeezed
from spreadable.files.maps.ground import depth_in_name
from spreadable.files.maps.request import Request, quoted
from spreadable.files.maps.shapes import DIMENSIONS
from spreadable.land.site import Layer

_WORDS = {
    Layer.FIELDS: r"fields?|boundar(?:y|ies)|clu|cropland",
    Layer.WELLS: r"wells?",
    Layer.BEDROCK: r"bedrock|silurian|probes?",
    Layer.SOILS: r"soils?(?! depth)|ssurgo|mupolygon|soilmu a",
    Layer.CONDUITS: r"(?<!water )conduits?|groundwater conduits?|sinkholes?|karst|swallets?|fractures?",
    Layer.CHANNELS: r"channels?|concentrated flow|waterways?",
    Layer.DEPRESSIONS: r"depressions?",
    Layer.STREAMS: r"streams?|rivers?|creeks?|(?:nhd)?flowlines?|hydro (?:intermit\w*|perennial)",
    Layer.LAKES: r"lakes?|ponds?|(?:nhd)?water ?bod(?:y|ies)|^water$",
    Layer.WATER_CONDUITS: r"water conduits?|ditch(?:es)?|inlets?",
    Layer.WETLANDS: r"wetlands?|nwi|wwi",
    Layer.ELEVATION: r"elevation|dem|dtm",
}
_DERIVED = re.compile(r"\b(?:buffers?|setbacks?|swqma)\b")


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def dimension(self) -> int | None: ...
    @property
    def is_folder(self) -> bool: ...


L = TypeVar("L", bound=Named)


def chosen(request: Request, layers: Sequence[L], name: str | None) -> Sequence[L]:
    if not layers:
        raise request.refusal("It holds no layer of shapes.", "Export the layer again, with its geometry.")
    names = quoted((layer.name for layer in layers), most=40)
    if name is not None:
        exact = [layer for layer in layers if layer.name == name or layer.name.startswith(f"{name}/")]
        if found := exact or [each for each in layers if squeezed(name) in map(squeezed, each.name.split("/"))]:
            return found
        raise request.refusal(f'It has no layer "{name}".', f"Its layers are {names}: name one with --layer.")
    if len(layers) == 1:
        return layers
    found = _plainly_of(request.kind, layers)
    if not found:
        raise request.refusal(f"It has the layers {names}.", f"Say which holds the {request.kind} with --layer.")
    if skipped := [layer.name for layer in layers if layer not in found]:
        cure = f"If one holds {request.kind} too, import it with --layer."
        request.warn(f"These layers were not read: {quoted(skipped)}.", cure)
    return found


def _plainly_of(kind: Layer, layers: Sequence[L]) -> list[L]:
    if kind is Layer.BEDROCK and (classes := [each for each in layers if depth_in_name(each.name).is_class]):
        return classes
    fitting = [each for each in layers if each.dimension is None or each.dimension in DIMENSIONS[kind]]
    named = [each for each in fitting if kind in _kinds(each.name)]
    unclaimed = [each for each in fitting if not _kinds(each.name)]
    if all(each.is_folder for each in layers):
        # A polygon in a folder of any name is not surely a sinkhole, but a point is as likely a well as in any other.
        takes_rest = not named or kind in (Layer.FIELDS, Layer.WELLS)
        return [each for each in fitting if each in named or (takes_rest and each in unclaimed)]
    return named or (unclaimed if len(fitting) == 1 else [])


def _kinds(name: str) -> set[Layer]:
    """What a layer's name says that it holds. A folder says more than the one around it."""
    for part in reversed(name.split("/")):
        words = key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", part))
        kinds = {kind for kind, pattern in _WORDS.items() if re.search(rf"\b(?:{pattern})\b", words)}
        if kinds and not _DERIVED.search(words):
            return kinds - {Layer.FIELDS} or kinds  # "Wetland boundaries" are not fields.
    return set()
