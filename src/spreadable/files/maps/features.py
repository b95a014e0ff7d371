"""Turns the layers that were loaded into one set of named features with their facts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from spreadable.errors import Problem
from spreadable.facts import soil
from spreadable.facts.features import well_type
from spreadable.files.cells.words import listed
from spreadable.files.maps import depths, ground, systems
from spreadable.files.maps import vocabulary as clue
from spreadable.files.maps.drawn import Drawn, shape_array
from spreadable.files.maps.fields import as_fields, field_name
from spreadable.files.maps.read import Read
from spreadable.files.maps.request import Request, quoted
from spreadable.files.maps.shapes import SORTS, Placed, box_around, placed, sorts_of
from spreadable.land.site import Features, Layer
from spreadable.logic.columns import Choices, Column, Mask, Numbers, Texts
from spreadable.logic.terms import Input, Rows


@dataclass(frozen=True)
class _Part:
    drawn: Drawn
    places: Placed
    features: Features
    """All of them, even those that are left out."""
    labels: Sequence[str]
    """What a message calls each."""

    def labels_of(self, rows: Mask) -> list[str]:
        return [self.labels[row] for row in np.flatnonzero(rows).tolist()]


def read_features(request: Request, layers: Sequence[Drawn]) -> Read:
    parts = [_part(request, drawn, several=len(layers) > 1) for drawn in layers]
    features = _stacked([part.features.take(np.flatnonzero(part.places.kept)) for part in parts])
    clipped = any(part.places.far.any() or _is_cut(request, part.drawn) for part in parts)
    placeless = [label for part in parts for label in part.labels_of(part.places.placeless)]
    _account_for_the_rest(request, parts, placeless, found=bool(len(features)) or clipped)
    if request.kind is Layer.FIELDS:
        features = as_fields(request, features)
    facts = {
        fact: features.facts.columns[fact] for fact in clue.facts_of(request.kind) if features.facts.stated(fact).any()
    }
    understood = {
        header: [fact for name in names for fact in ground.survey_facts(name) or [name]]
        for drawn in layers
        for header, names in drawn.records.understood.items()
    }
    return Read(
        features=replace(features, facts=Rows(len(features), dict(facts.items()))),
        raster=None,
        extent=box_around(shape_array(part.places.extent for part in parts)),
        clipped=clipped,
        layers=[drawn.name for drawn in layers],
        crs=listed(dict.fromkeys(systems.label(drawn.crs) for drawn in layers if drawn.crs)) or None,
        understood=understood,
        ignored=list(dict.fromkeys(name for each in layers for name in each.records.ignored if name not in understood)),
        placeless=placeless,
        problems=request.problems,
        warnings=request.warnings,
    )


def _is_cut(request: Request, drawn: Drawn) -> bool:
    return drawn.whole is not None and not shapely.covers(request.near, drawn.whole)


def _part(request: Request, drawn: Drawn, *, several: bool) -> _Part:
    records = drawn.records
    names = [_name(request.kind, records.facts, row) for row in range(records.facts.size)]
    noun, where = "row" if drawn.typed else "feature", f" of {drawn.name}" * several
    labels = [name or f"{noun} {line}{where}" for name, line in zip(names, records.lines, strict=True)]
    if drawn.crs:
        places = placed(request, drawn, drawn.crs, labels)
    else:
        named = np.array([bool(name) for name in names], bool)
        places = Placed(drawn.shapes, named, ~named, named & False, named & False, None)
    surveyed, problems = ground.with_survey(records)
    request.problems.extend(_of_those_kept([*records.problems, *problems], drawn, names, places.kept))
    request.warnings.extend(each for each in records.warnings if not _is_about_a_name(each))
    return _Part(drawn, places, Features(places.shapes, names, _facts(request, drawn, places, surveyed)), labels)


def _of_those_kept(problems: list[Problem], drawn: Drawn, names: list[str], kept: Mask) -> Iterator[Problem]:
    """A bad cell far from the farm is no problem of the farm's."""
    rows = {line: row for row, line in enumerate(drawn.records.lines.tolist())}
    for problem in problems:
        row = rows.get(problem.row)
        if row is None or drawn.typed:
            yield problem
        elif kept[row]:
            yield replace(problem, message=f'In "{names[row]}": {problem.message}') if names[row] else problem


def _is_about_a_name(warning: Problem) -> bool:
    """Public layers have several columns of names and numbers, and which one is used changes no verdict."""
    return warning.message.endswith((f"gives {clue.title.label}.", f"gives {clue.serial.label}."))


def _name(kind: Layer, rows: Rows, row: int) -> str:
    if kind is Layer.FIELDS:
        return field_name(rows, row)
    names = (rows.given(fact).at(row) for fact in (clue.title, clue.map_unit, clue.serial))
    return next((name for name in names if name and name.lower() != "unnamed"), "")


def _facts(request: Request, drawn: Drawn, places: Placed, rows: Rows) -> Rows:
    """A feature's own facts come first, then what its layer's name says, and then the settings."""
    if request.kind is Layer.BEDROCK:
        rows, named = ground.with_classes_spelled_out(rows), ground.depth_in_name(drawn.name)
        if named.is_class:  # A figure in such a layer is the class's code or one of its ends, not a measurement.
            rows = rows.changed({soil.bedrock_ft: soil.bedrock_ft.blanks(rows.size)})
        else:
            depths.check_unit(request, drawn, places.shapes)
        rows = ground.assuming(rows, named.facts)
    rows = ground.assuming(rows, request.settings)
    match request.kind:
        case Layer.SOILS:
            if places.kept.any() and not any(rows.stated(fact).any() for fact in clue.facts_of(Layer.SOILS)):
                cure = "Join SSURGO's muaggatt table to it by mukey, or say what its columns mean with --column."
                request.warn("It gives no texture, slope or water table.", cure)
            return ground.as_seasonal_high(rows)
        case Layer.BEDROCK:
            rows = ground.with_classes_spelled_out(rows)
            depths.require(request, drawn, rows)
        case Layer.WELLS:
            types = rows.given(well_type)
            if (unread := types.bits == well_type.anything).any():
                return rows.changed({well_type: types.where(~unread, well_type.blanks(rows.size))})
    return rows


def _account_for_the_rest(request: Request, parts: list[_Part], placeless: list[str], *, found: bool) -> None:
    unsuited = [label for part in parts for label in part.labels_of(part.places.unsuited)]
    wanted = sorts_of(request.kind)
    if unsuited and not found and not (placeless and request.kind is not Layer.FIELDS):
        dimensions = {
            each for part in parts for each in shapely.get_dimensions(part.drawn.shapes[part.places.unsuited])
        }
        cure = f"Draw them as {wanted}, or import the file as another kind."
        if request.kind is Layer.FIELDS and parts[0].drawn.typed:
            cure = 'For a table with no boundaries, leave out its places, as in --column "latitude=ignore".'
        held = listed(SORTS[each] for each in sorted(dimensions))
        raise request.refusal(f"It holds {held} ({quoted(unsuited, 5)}), but {request.kind} must be {wanted}.", cure)
    if not found and request.kind is Layer.FIELDS:
        lacking = f" These have no place: {quoted(placeless)}." if placeless else ""
        raise request.refusal(f"It holds no field.{lacking}", "Export it again, with the boundaries.")
    if unsuited:
        request.warn(f"Left out, as they are not {wanted}: {quoted(unsuited)}.", "Import them as what they are.")
    if placeless:
        cure = "Give each its place in Wisconsin, and import the file again. Until then, no distance to it is known."
        request.warn(f"These have no place, and are not on the map: {quoted(placeless)}.", cure)
    elif not found:
        request.warn("It holds no features. That means not mapped, rather than none.")


def _stacked(parts: list[Features]) -> Features:
    facts = dict.fromkeys(fact for part in parts for fact in part.facts.columns)
    columns: dict[Input[Any], Column] = {
        fact: _end_to_end([part.facts.given(fact) for part in parts]) for fact in facts
    }
    names = [name for part in parts for name in part.names]
    return Features(np.concatenate([part.shapes for part in parts]), names, Rows(len(names), columns))


def _end_to_end(columns: list[Any]) -> Column:
    if isinstance(columns[0], Numbers):
        return Numbers(np.concatenate([each.low for each in columns]), np.concatenate([each.high for each in columns]))
    if isinstance(columns[0], Choices):
        return Choices(np.concatenate([each.bits for each in columns]))
    return Texts.of(each.labels[code] for each in columns for code in each.codes)
