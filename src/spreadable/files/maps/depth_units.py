"""The unit of a map's depths. It is never guessed: inches or centimetres read as feet turn thin soil into deep."""

import re
from collections.abc import Iterable, Iterator, Sequence

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.facts.fact import NumberFact
from spreadable.facts.soil import bedrock_ft, water_table_in
from spreadable.files.cells.number_cells import unit_named
from spreadable.files.cells.words import key, listed, squeezed
from spreadable.files.maps.layer_columns import DBASE_NAME, attribute_kind, depth_in_name
from spreadable.files.maps.layer_request import LayerRequest, RawLayer
from spreadable.files.tables.headers import Headers, header_key
from spreadable.land.site import FOOT, MEASURED, Layer

METRES_IN = {"ft": FOOT, "in": FOOT / 12, "cm": 0.01, "m": 1.0}
GIVE_UNIT = GiveOption("unit", "|".join(METRES_IN))
SAY_UNIT = "Say whether they are in feet, inches, centimetres or metres."

_FIGURE_WITH_NO_UNIT = r"""^[^a-zA-Z'"\u2032\u2033\u2019\u201d]*\d[^a-zA-Z'"\u2032\u2033\u2019\u201d]*$"""
_YEAR = re.compile(r"(?:19|20)\d\d")


def given_unit(kind: str, text: str | None) -> str | None:
    """Return the unit that the user gave, as "ft", "in", "cm" or "m". Raises `InputError` if it cannot apply."""
    if text is None:
        return None
    if kind not in MEASURED:
        raise InputError(f"A unit is for {listed(MEASURED)}, and not for {kind}. Leave it out.")
    if not (unit := length_named(text)):
        raise InputError(f'"{text}" is not a unit of depth. Give {listed(METRES_IN, "or")}.', GIVE_UNIT)
    return unit


def length_named(text: str | None) -> str | None:
    unit = unit_named(text or "")
    return unit.symbol if unit and unit.symbol in METRES_IN else None


def unit_in_name(name: str) -> str | None:
    """Return the unit in a raster's name, such as "bedrock_depth_ft".

    One after a number is the size of the cells, as in "depth_30m". "In" and "m" count only at the end.
    """
    words = [word for word in key(name).split() if not _YEAR.fullmatch(word)]
    found = {
        unit
        for place, word in enumerate(words)
        if (unit := length_named(word)) and place and not words[place - 1][0].isdigit()
        if word not in ("in", "m") or place == len(words) - 1
    }
    return found.pop() if len(found) == 1 else None


def agreed_unit(request: LayerRequest, stated: Iterable[str | None]) -> str | None:
    """Return the one unit that the file and the user state, if any. The user may choose among the file's own."""
    own = sorted(set(filter(None, stated)))
    if request.unit and own and request.unit not in own:
        message = f"It gives its unit as {listed(own)}, and you gave {request.unit}."
        raise request.refusal(message, "Give no unit, or correct the file.")
    if len(own) > 1 and not request.unit:
        raise request.refusal(f"It gives its unit both as {listed(own, 'and as')}.", "Say which is right.", GIVE_UNIT)
    return request.unit or next(iter(own), None)


def unitless_columns(request: LayerRequest, layers: Sequence[RawLayer]) -> dict[str, str]:
    """Return a meaning with the user's unit for each column of bare depths. Raises `InputError` if none was given."""
    if request.kind not in MEASURED:
        return {}
    meanings, units = {}, []
    for drawn in layers:
        for header, fact, unit in _depth_columns(request, drawn):
            units.append(unit)
            if not unit and drawn.records.cells[header].str.contains(_FIGURE_WITH_NO_UNIT).any():
                if not request.unit:
                    raise request.refusal(f'The depths under "{header}" have no unit.', SAY_UNIT, GIVE_UNIT)
                meanings[header] = f"{fact.name} ({request.unit})"
    if request.unit and not meanings:
        agreed_unit(request, units)
    return meanings


def _depth_columns(request: LayerRequest, drawn: RawLayer) -> Iterator[tuple[str, NumberFact, str | None]]:
    """Yield each column of depths, with its fact and the unit that its name gives."""
    if request.kind is Layer.BEDROCK and depth_in_name(drawn.name).facts:  # The state's layers are all in feet.
        return
    headers = Headers(attribute_kind(request.kind), request.columns)
    told = {header_key(theirs): ours for theirs, ours in request.columns.items()}
    for header in drawn.records.understood:
        for fact in (bedrock_ft, water_table_in):
            if (meaning := headers.read(header)) and fact in meaning.facts:
                name = squeezed(told.get(header_key(header), header))
                is_our_name = name in (squeezed(fact.name), squeezed(fact.name[:DBASE_NAME]))
                unit = meaning.unit or (fact.unit if is_our_name else None)
                yield header, fact, unit.symbol if unit else None
