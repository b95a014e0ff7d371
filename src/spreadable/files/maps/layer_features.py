"""Turns loaded layers into named features with their facts."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import NameColumn, SetFact
from spreadable.errors import Problem
from spreadable.facts import soil
from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft, silurian
from spreadable.files.cells.words import listed
from spreadable.files.maps import layer_columns, projections, soil_survey, state_wells
from spreadable.files.maps.field_features import as_fields, field_name, fsa_names
from spreadable.files.maps.layer_request import LayerRequest, ParsedLayer, RawLayer, quoted, shape_array
from spreadable.files.maps.projections import POINTS, SORTS, PlacedShapes, box_around, placed, sorts_of
from spreadable.files.maps.soil_classes import with_soil_classes
from spreadable.files.records.misfiled_logs import refuse_log
from spreadable.land.site import BACKDROP, Features, Layer, joined_features
from spreadable.logic.columns import Mask
from spreadable.logic.terms import Rows

_ANY_GAP_SHOWS = (Layer.FIELDS, Layer.SOILS, *BACKDROP)
"""The layers in which a dropped feature can hide no hazard: its ground becomes unknown, or no verdict reads it."""
_PROBES = re.compile(r"prob(?:e|ing)|boring|refusal", re.IGNORECASE)


class _LayerPart(Struct, frozen=True):
    drawn: RawLayer
    places: PlacedShapes
    features: Features
    """All of the layer's features, even those that are left out."""
    labels: Sequence[str]
    """The name of each feature in messages."""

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
        other_names, features = fsa_names(features), as_fields(request, features)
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
    if request.kind is Layer.FIELDS and not drawn.typed:
        refuse_log(request.kind, records, request.columns)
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
