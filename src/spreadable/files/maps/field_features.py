"""Turns field boundaries into one field for each name, and reports those that look wrong."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Any, cast

import numpy as np
import shapely

from spreadable.actions import GiveOption, NameColumn
from spreadable.facts.fact import AnyFact, ChoiceFact, TextFact
from spreadable.facts.soil import field, field_acres
from spreadable.files.cells.words import listed
from spreadable.files.maps import layer_columns
from spreadable.files.maps.layer_request import LayerRequest, quoted, shape_array
from spreadable.files.tables.table_columns import column_of
from spreadable.judging.known import Value
from spreadable.land.counties import OWN_WATERS, in_wisconsin
from spreadable.land.site import ACRE, FAR_APART, MILE, Features, smallest_piece_share
from spreadable.logic.columns import Column, Texts, name_key
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows

_CROPLAND = ("", "2", "cropland")
_FSA_NUMBERS = (layer_columns.tract, layer_columns.land_unit)
_ACRES_SLACK = 0.10
_SLIVER_ACRES = 0.01
"""Overlaps smaller than this are not reported, since neighbours drawn by hand overlap that much."""


def field_name(rows: Rows, row: int) -> str:
    """Return the farmer's name for a field, or else FSA's tract and field number."""
    name, title, tract, unit = (rows.given(fact).at(row) for fact in (field, layer_columns.title, *_FSA_NUMBERS))
    if tract and _whole(name).isdigit():
        name, unit = "", name
    return name or title or _fsa_name(tract, unit) or _whole(unit)


def fsa_names(pieces: Features) -> dict[str, list[str]]:
    """Return the tract and field numbers of each field, as `field_name` spells them."""
    found: dict[str, list[str]] = {}
    for row, name in enumerate(pieces.names):
        if numbers := _fsa_name(*(pieces.facts.given(fact).at(row) for fact in _FSA_NUMBERS)):
            found.setdefault(name, []).append(numbers)
    return found


def _fsa_name(tract: str, unit: str) -> str:
    return f"T{_whole(tract).removeprefix('T')}-{_whole(unit)}" if tract and unit else ""


def _whole(text: str) -> str:
    """Return a number such as "1234.0" or "0012" as plain digits."""
    return match[1] if (match := re.fullmatch(r"0*(\d+)(?:\.0*)?", text)) else text


def as_fields(request: LayerRequest, pieces: Features) -> Features:
    pieces = _cropland(request, _numbered(request, pieces))
    _refuse_outsiders(request, pieces)
    groups: dict[str, list[int]] = {}
    for row, name in enumerate(pieces.names):
        groups.setdefault(name_key(name), []).append(row)
    _compare_acres(request, pieces, list(groups.values()))
    fields = _joined(request, pieces, list(groups.values()))
    _report_overlaps(request, fields)
    _report_far_pieces(request, fields)
    acres = fields.facts.given(field_acres).where(shapely.is_missing(fields.shapes), field_acres.blanks(len(fields)))
    return Features(
        fields.shapes, fields.names, fields.facts.changed({field: Texts.of(fields.names), field_acres: acres})
    )


def _numbered(request: LayerRequest, pieces: Features) -> Features:
    taken = set(map(name_key, pieces.names))
    numbers = (str(number) for number in count(1) if str(number) not in taken)
    names = [name or next(numbers) for name in pieces.names]
    if given := [new for new, old in zip(names, pieces.names, strict=True) if not old]:
        cure = "If a column holds their names, say which.", NameColumn("Parcel", field.name)
        request.warn(f"Fields without a name were given the numbers {listed(given)}.", *cure)
    return Features(pieces.shapes, names, pieces.facts)


def _cropland(request: LayerRequest, pieces: Features) -> Features:
    classes = pieces.facts.given(layer_columns.land_class)
    is_cropland = np.array([_whole(classes.at(row)).lower() in _CROPLAND for row in range(len(pieces))], bool)
    if not is_cropland.all():
        cure = "To keep them, ignore the column of land classes.", NameColumn("CLUCLSCD", "ignore")
        if not is_cropland.any():
            raise request.refusal("FSA classes none of these fields as cropland.", *cure)
        others = pieces.take(np.flatnonzero(~is_cropland)).names
        request.warn(f"Left out, as FSA does not class them as cropland: {quoted(others)}.", *cure)
    return pieces.take(np.flatnonzero(is_cropland))


def _refuse_outsiders(request: LayerRequest, pieces: Features) -> None:
    drawn = pieces.take(np.flatnonzero(~shapely.is_missing(pieces.shapes)))
    astray = drawn.take(np.flatnonzero(~in_wisconsin(drawn.shapes))) if len(drawn) else drawn
    if outsiders := astray.take(np.flatnonzero(~shapely.intersects(OWN_WATERS, astray.shapes))).names:
        cure = "Wisconsin's rules do not reach them: correct their boundaries, or take them out of the file."
        raise request.refusal(f"These fields lie outside Wisconsin: {quoted(outsiders)}.", cure)
    if len(astray):
        request.warn(
            f"These fields lie in the waters of Lake Michigan: {quoted(astray.names)}.",
            "Check the coordinate system.",
            GiveOption("crs"),
        )


def _compare_acres(request: LayerRequest, pieces: Features, groups: list[list[int]]) -> None:
    """Warn where stated acres fit neither the piece's boundary nor the whole field's."""
    typed, exported = pieces.facts.given(field_acres), pieces.facts.given(layer_columns.stated_acres)
    stated, measured = typed.where(typed.stated, exported), shapely.area(pieces.shapes) / ACRE

    def differs(row: int, acres: float) -> bool:
        low, high = acres * (1 - _ACRES_SLACK), acres * (1 + _ACRES_SLACK)
        return bool(0 < stated.high[row] < low or stated.low[row] > high)

    wrong = [
        f'"{pieces.names[row]}" ({stated.at(row).words(field_acres.unit)} stated, {measured[row]:,.1f} drawn)'
        for group in groups
        for row in group
        if differs(row, measured[row]) and differs(row, measured[group].sum())
    ]
    if wrong:
        message = f"Stated acres differ from the boundary's by over {_ACRES_SLACK:.0%}: {listed(wrong)}."
        request.warn(message, "The boundary's acres are used, so check it.")


def _joined(request: LayerRequest, pieces: Features, groups: list[list[int]]) -> Features:
    if len(groups) == len(pieces):
        return pieces
    names = [pieces.names[group[0]] for group in groups]
    repeated = [name for name, group in zip(names, groups, strict=True) if len(group) > 1]
    request.warn(
        f"Pieces that share a name became one field: {quoted(repeated)}. Where their facts differ, any may be true.",
        "If they are separate fields, give each its own name.",
    )
    shapes = shape_array(
        pieces.shapes[group[0]] if len(group) == 1 else shapely.union_all(pieces.shapes[group]) or None
        for group in groups
    )
    facts = cast(dict[AnyFact, Column], pieces.facts.columns)
    columns = {fact: column_of(fact, [_span(fact, _values(facts[fact], group)) for group in groups]) for fact in facts}
    return Features(shapes, names, Rows(len(groups), dict(columns.items())))


def _values(column: Column, rows: list[int]) -> list[Value | None]:
    return [
        column.at(row) if stated else None for row, stated in zip(rows, column.take(np.array(rows)).stated, strict=True)
    ]


def _span(fact: AnyFact, values: Sequence[Any]) -> Value | None:
    """Return the value that covers all of a field's pieces. If one piece is blank, the field may be anything."""
    if len(set(values)) == 1:
        return cast(Value | None, values[0])
    if isinstance(fact, TextFact) or (fact.claim and None in values):
        return None
    if None in values or (isinstance(fact, ChoiceFact) and fact.several):
        return fact.anything
    if isinstance(fact, ChoiceFact):
        return int(np.bitwise_or.reduce(values))
    return Range(min(each.low for each in values), max(each.high for each in values))


def _report_far_pieces(request: LayerRequest, fields: Features) -> None:
    if names := fields.take(np.flatnonzero(smallest_piece_share(fields.shapes) < 1)).names:
        request.warn(
            f"These fields have pieces over {FAR_APART / MILE:g} miles apart, and may each be two: {quoted(names)}.",
            "If so, give each its own name. Until then, passes on one are not taken to lie side by side.",
        )


def _report_overlaps(request: LayerRequest, fields: Features) -> None:
    pairs = shapely.STRtree(fields.shapes).query(fields.shapes, "intersects")
    first, second = pairs[:, pairs[0] < pairs[1]]
    acres = shapely.area(shapely.intersection(fields.shapes[first], fields.shapes[second])) / ACRE
    overlaps = [
        f'"{fields.names[one]}" with "{fields.names[other]}" ({shared:,.2f} acres)'
        for one, other, shared in zip(first, second, acres, strict=True)
        if shared >= _SLIVER_ACRES
    ]
    if overlaps:
        request.warn(f"Fields overlap: {listed(overlaps)}.", "Their passes add up there. Correct any that is wrong.")
