"""What the DNR's inventory says of a well: whether it is still there, and how far it may be from where it is shown."""

import re

import numpy as np
import shapely
from msgspec.structs import replace
from shapely import Geometry

from spreadable.errors import InputError
from spreadable.facts.features import location_error_ft, well_type
from spreadable.files.cells.words import key
from spreadable.files.maps import layer_columns
from spreadable.files.maps.layer_request import LayerRequest, ParsedLayer, quoted
from spreadable.land.distances import location_errors
from spreadable.land.site import FOOT, Features, Layer
from spreadable.logic.columns import Numbers
from spreadable.logic.terms import Rows

SECTION_CENTRE = "section centroid"
_SECTION_FT = location_error_ft.plausible.high
_ERRORS_FT = {
    r"\b(?:q ?q|quarter quarter|1 4 1 4|40 acre|forty|parcel)\b": _SECTION_FT / 4,
    r"\b(?:q|quarter|1 4|160 acre)\b": _SECTION_FT / 2,
    r"\b(?:section|plss)\b": _SECTION_FT,
}
"""The location error in feet, by the words for how a well was placed. A parcel is taken to be forty acres."""
_ROUNDED = re.compile(r"-?\d\d(?:[.,](\d{1,3}))?[,; ]+-?\d\d(?:[.,](\d{1,3}))?")
_HALF_DEGREE_FT = 227_000
"""From the middle to a corner of a box of one degree, at Wisconsin's southern border."""
_FILLED = re.compile(r"(?:permanently )?filled(?: (?:and )?sealed)?")
"""A well that is only called abandoned, inactive or sealed may still be open."""


def widened(near: Geometry) -> Geometry:
    """Return `near` widened by the greatest location error, to take in every well that may really lie on it."""
    return shapely.buffer(near, _SECTION_FT * FOOT, join_style="mitre")


def kind_of(use: object) -> str | None:
    """Return the one kind of well that the words for its use mean, or None if they do not tell."""
    try:
        bits = layer_columns.layer_settings(Layer.WELLS, {well_type.name: str(use or "")}).get(well_type)
    except InputError:
        return None
    return next((kind for kind in well_type.options if bits == well_type.bits(kind)), None)


def with_rounding_errors(wells: Rows) -> Rows:
    """Return `wells` with a location error for each whose coordinates have under four decimals."""
    columns = [wells.given(each) for each in (layer_columns.latitude, layer_columns.longitude, layer_columns.position)]
    errors = np.full(wells.size, np.nan)
    for row in range(wells.size):
        if place := _ROUNDED.fullmatch(" ".join(each.at(row) for each in columns).strip()):
            errors[row] = min(_HALF_DEGREE_FT / 10 ** max(map(len, place.groups(""))), _SECTION_FT)
    own = wells.given(location_error_ft)
    return wells.changed({location_error_ft: own.where(own.stated, Numbers.exactly(np.ceil(errors)))})


def still_open(request: LayerRequest, wells: Features) -> Features:
    """Return the wells that are not filled and sealed, each with the error of its place where that is known."""
    status, method, number = map(
        wells.facts.given, (layer_columns.well_status, layer_columns.location_method, layer_columns.state_number)
    )
    errors = np.array([_error_ft(method.at(row)) for row in range(len(wells))], float)
    errors[number.stated & (wells.facts.given(well_type).bits == well_type.bits("community"))] = _SECTION_FT
    own = wells.facts.given(location_error_ft)
    wells = replace(
        wells, facts=wells.facts.changed({location_error_ft: own.where(own.stated, Numbers.exactly(errors))})
    )
    is_filled = np.array([bool(_FILLED.fullmatch(key(status.at(row)))) for row in range(len(wells))], bool)
    if is_filled.any():
        names = quoted(name or "(no name)" for name in wells.take(np.flatnonzero(is_filled)).names)
        request.warn(f"Left out, as they are filled and sealed: {names}.", "Add any that is still open.")
    return wells.take(np.flatnonzero(~is_filled))


def _error_ft(method: str) -> float:
    return next((feet for words, feet in _ERRORS_FT.items() if re.search(words, key(method))), np.nan)


def reaching(near: Geometry, read: ParsedLayer) -> ParsedLayer:
    """Return wells that were read on the `widened` ground, less those that cannot lie on `near`."""
    kept = np.flatnonzero(shapely.distance(near, read.features.shapes) <= location_errors(read.features) * FOOT)
    return replace(read, features=read.features.take(kept), clipped=read.clipped or len(kept) < len(read.features))
