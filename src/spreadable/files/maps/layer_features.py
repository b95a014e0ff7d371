"""Turns loaded layers into named features with their facts, and field boundaries into one field for each name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, cast

import numpy as np
import shapely

from spreadable.actions import GiveOption, NameColumn, SetFact
from spreadable.errors import Problem
from spreadable.facts import soil
from spreadable.facts.fact import AnyFact, ChoiceFact, TextFact
from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft, field, field_acres, silurian
from spreadable.files.cells.words import listed
from spreadable.files.maps import layer_columns, projections, soil_survey, state_wells
from spreadable.files.maps.layer_request import LayerRequest, ParsedLayer, RawLayer, quoted, shape_array
from spreadable.files.maps.projections import POINTS, SORTS, PlacedShapes, box_around, placed, sorts_of
from spreadable.files.maps.soil_classes import with_soil_classes
from spreadable.files.tables.table_columns import column_of
from spreadable.judging.known import Value
from spreadable.land.counties import OWN_WATERS, in_wisconsin
from spreadable.land.site import ACRE, BACKDROP, FAR_APART, MILE, Features, Layer, joined_features, smallest_piece_share
from spreadable.logic.columns import Column, Mask, Texts, name_key
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows

_ANY_GAP_SHOWS = (Layer.FIELDS, Layer.SOILS, *BACKDROP)
"""Kinds of which a feature that is left out hides no hazard: its ground is unknown, or no verdict reads it."""
_PROBES = re.compile(r"prob(?:e|ing)|boring|refusal", re.IGNORECASE)


@dataclass(frozen=True)
class _LayerPart:
    drawn: RawLayer
    places: PlacedShapes
    features: Features
    """All of them, even those that are left out."""
    labels: Sequence[str]
    """What a message calls each."""

    def labels_of(self, rows: Mask) -> list[str]:
        return [self.labels[row] for row in np.flatnonzero(rows).tolist()]


def read_features(request: LayerRequest, layers: Sequence[RawLayer]) -> ParsedLayer:
    parts = [_part(request, drawn, several=len(layers) > 1) for drawn in layers]
    features = joined_features([part.features.take(np.flatnonzero(part.places.kept)) for part in parts])
    clipped = any(part.places.far.any() or _is_cut(request, part.drawn) for part in parts)
    placeless = [label for part in parts for label in part.labels_of(part.places.placeless)]
    _account_for_the_rest(request, parts, placeless, found=bool(len(features)) or clipped)
    other_names: dict[str, list[str]] = {}
    if request.kind is Layer.FIELDS:
        other_names, features = _fsa_names(features), as_fields(request, features)
    elif request.kind not in _ANY_GAP_SHOWS:
        placeless += [label for part in parts for label in part.labels_of(part.places.unsuited)]
    if request.kind is Layer.WELLS:
        features = state_wells.still_open(request, features)
    facts = {
        fact: features.facts.columns[fact]
        for fact in layer_columns.facts_of(request.kind)
        if features.facts.stated(fact).any()
    }
    understood = {
        header: [fact for name in names for fact in soil_survey.survey_facts(name) or [name]]
        for drawn in layers
        for header, names in drawn.records.understood.items()
    }
    return ParsedLayer(
        features=replace(features, facts=Rows(len(features), dict(facts.items()))),
        other_names=other_names,
        raster=None,
        extent=box_around(shape_array(part.places.extent for part in parts)),
        clipped=clipped,
        layers=[drawn.name for drawn in layers],
        crs=listed(dict.fromkeys(projections.label(drawn.crs) for drawn in layers if drawn.crs)) or None,
        understood=understood,
        ignored=list(dict.fromkeys(name for each in layers for name in each.records.ignored if name not in understood)),
        placeless=placeless,
        problems=request.problems,
        warnings=request.warnings,
    )


def _is_cut(request: LayerRequest, drawn: RawLayer) -> bool:
    return drawn.whole is not None and not shapely.covers(request.near, drawn.whole)


def _part(request: LayerRequest, drawn: RawLayer, *, several: bool) -> _LayerPart:
    records = drawn.records
    names = [_name(request.kind, records.facts, row) for row in range(records.facts.size)]
    noun, where = "row" if drawn.typed else "feature", f" of {drawn.name}" * several
    labels = [name or f"{noun} {line}{where}" for name, line in zip(names, records.lines, strict=True)]
    if drawn.crs:
        places = placed(
            request, drawn, drawn.crs, labels, probes=_are_probes(request, drawn) or _has_probes(request, drawn)
        )
    else:
        named = np.array([bool(name) for name in names], bool)
        places = PlacedShapes(drawn.shapes, named, ~named, named & False, named & False, None)
    surveyed, feedback = soil_survey.with_survey(records)
    request.problems.extend(_of_those_kept([*records.problems, *feedback.problems], drawn, names, places.kept))
    request.warnings.extend(each for each in (*records.warnings, *feedback.warnings) if not _is_about_a_name(each))
    return _LayerPart(drawn, places, Features(places.shapes, names, _facts(request, drawn, places, surveyed)), labels)


def _are_probes(request: LayerRequest, drawn: RawLayer) -> bool:
    """Return whether a layer of bedrock is said to be probes: by its name, its column of depths or the settings."""
    if request.kind is not Layer.BEDROCK:
        return False
    depths = (header for header, facts in drawn.records.understood.items() if bedrock_ft.name in facts)
    is_verified = request.settings.get(soil.bedrock_source) == soil.bedrock_source.bits("infield")
    return is_verified or any(map(_PROBES.search, (drawn.name, *depths)))


def _has_probes(request: LayerRequest, drawn: RawLayer) -> bool:
    return request.kind is Layer.BEDROCK and POINTS in shapely.get_dimensions(drawn.shapes)


def _of_those_kept(problems: list[Problem], drawn: RawLayer, names: list[str], kept: Mask) -> Iterator[Problem]:
    """Yield the problems of the features that are kept, each with its feature's name."""
    rows = {line: row for row, line in enumerate(drawn.records.lines.tolist())}
    for problem in problems:
        row = rows.get(problem.row)
        if row is None or drawn.typed:
            yield problem
        elif kept[row]:
            yield replace(problem, message=f'In "{names[row]}": {problem.message}') if names[row] else problem


def _is_about_a_name(warning: Problem) -> bool:
    """Return whether a warning is only about which column gave the names, which changes no verdict."""
    return warning.message.endswith((f"gives {layer_columns.title.label}.", f"gives {layer_columns.serial.label}."))


def _name(kind: Layer, rows: Rows, row: int) -> str:
    if kind is Layer.FIELDS:
        return field_name(rows, row)
    clues = (layer_columns.title, layer_columns.map_unit, layer_columns.state_number, layer_columns.serial)
    names = (rows.given(fact).at(row) for fact in clues)
    return next((name for name in names if name and name.lower() != "unnamed"), "")


def _facts(request: LayerRequest, drawn: RawLayer, places: PlacedShapes, rows: Rows) -> Rows:
    """Return each feature's facts: its own, then those in its layer's name, and then the settings."""
    if request.kind is Layer.BEDROCK:
        rows, named = layer_columns.with_classes_spelled_out(rows), layer_columns.depth_in_name(drawn.name)
        if named.is_class:  # A figure in such a layer is the class's code or one of its ends, not a measurement.
            rows = rows.changed({soil.bedrock_ft: soil.bedrock_ft.blanks(rows.size)})
        rows = layer_columns.assuming(rows, named.facts)
    rows = layer_columns.assuming(rows, request.settings)
    match request.kind:
        case Layer.SOILS:
            if places.kept.any() and not any(rows.stated(fact).any() for fact in layer_columns.facts_of(Layer.SOILS)):
                cure = "Join SSURGO's muaggatt table to it by mukey, or say what its columns mean."
                request.warn("It gives no texture, slope or water table.", cure, NameColumn("TEX", "texture"))
            return soil_survey.as_seasonal_high(with_soil_classes(rows, layer_columns.map_unit))
        case Layer.BEDROCK:
            rows = layer_columns.with_classes_spelled_out(rows)
            _require_depths(request, drawn, rows)
            if _are_probes(request, drawn):
                outlined = shapely.area(places.shapes) > 0
                return layer_columns.assuming(
                    rows, {soil.bedrock_source: soil.bedrock_source.bits("infield")}, outlined
                )
        case Layer.WELLS:
            types = rows.given(well_type)
            if (unread := types.bits == well_type.anything).any():
                return rows.changed({well_type: types.where(~unread, well_type.blanks(rows.size))})
    return rows


def _account_for_the_rest(request: LayerRequest, parts: list[_LayerPart], placeless: list[str], *, found: bool) -> None:
    unsuited = [label for part in parts for label in part.labels_of(part.places.unsuited)]
    wanted = sorts_of(request.kind)
    if unsuited and not found and not (placeless and request.kind is not Layer.FIELDS):
        dimensions = {
            each for part in parts for each in shapely.get_dimensions(part.drawn.shapes[part.places.unsuited])
        }
        held = listed(SORTS[each] for each in sorted(dimensions))
        message = f"It holds {held} ({quoted(unsuited, 5)}), but {request.kind} must be {wanted}."
        if request.kind is Layer.FIELDS and parts[0].drawn.typed:
            cure = "For a table with no boundaries, ignore its places."
            raise request.refusal(message, cure, NameColumn("latitude", "ignore"))
        raise request.refusal(message, f"Draw them as {wanted}, or import the file as another kind.")
    if not found and request.kind is Layer.FIELDS:
        lacking = f" These have no place: {quoted(placeless)}." if placeless else ""
        raise request.refusal(f"It holds no field.{lacking}", "Export it again, with the boundaries.")
    report = request.warn if request.kind in _ANY_GAP_SHOWS else request.complain
    if unsuited:
        report(f"Left out, as they are not {wanted}: {quoted(unsuited)}.", f"Draw them as {wanted}, or delete them.")
    if placeless:
        cure = "Give each its place in Wisconsin, and import the file again. Until then, no distance to it is known."
        report(f"These have no place, and are not on the map: {quoted(placeless)}.", cure)
    elif not found:
        request.warn("It holds no features. That means not mapped, rather than none.")


def _require_depths(request: LayerRequest, drawn: RawLayer, rows: Rows) -> None:
    not_silurian = rows.given(silurian).bits == silurian.bits("no")
    if rows.size and not (rows.stated(bedrock_ft) | not_silurian).any():
        headers = quoted(drawn.records.cells.columns, 20) or "none"
        raise request.refusal(
            f'The layer "{drawn.name}" gives no depth to bedrock. Its columns are {headers}.',
            "Say which column holds it, or give one depth for all.",
            SetFact(bedrock_ft.name, "2-5"),
        )


_CROPLAND = ("", "2", "cropland")
_ACRES_SLACK = 0.10
_SLIVER_ACRES = 0.01
"""Neighbours drawn by hand overlap by less than this."""


def field_name(rows: Rows, row: int) -> str:
    """Return the farmer's name for a field, or else FSA's tract and field number."""
    name, title = (rows.given(fact).at(row) for fact in (field, layer_columns.title))
    tract, unit, number = (
        _whole(text)
        for text in (rows.given(layer_columns.tract).at(row), rows.given(layer_columns.land_unit).at(row), name)
    )
    if tract and number.isdigit():
        name, unit = "", number
    return name or title or (f"T{tract.removeprefix('T')}-{unit}" if tract and unit else unit)


def _fsa_names(pieces: Features) -> dict[str, list[str]]:
    """Return the tract and field numbers of each field, as `field_name` spells them."""
    found: dict[str, list[str]] = {}
    for row, name in enumerate(pieces.names):
        tract, unit = (
            _whole(pieces.facts.given(each).at(row)) for each in (layer_columns.tract, layer_columns.land_unit)
        )
        if tract and unit:
            found.setdefault(name, []).append(f"T{tract.removeprefix('T')}-{unit}")
    return found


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
