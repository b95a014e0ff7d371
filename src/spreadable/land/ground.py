"""What the map says of the ground itself, as coverages: polygons with facts, in falling precedence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft, bedrock_source, depth_class, slope_pct, water_table_in
from spreadable.facts.surroundings import conduit_ft, private_well_ft, upslope_of_conduit, upslope_of_well
from spreadable.land.probes import probed
from spreadable.land.rasters import Window, between_cuts, meeting
from spreadable.land.site import Features, Layer, Raster, Shapes, Site
from spreadable.land.terrain import slopes, upslope
from spreadable.land.threads import in_batches
from spreadable.logic.columns import Choices, Column, Ints, Mask, Numbers, Texts
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows

Cuts = Mapping[NumberFact, Sequence[float]]

_UPSLOPE = ((upslope_of_well, private_well_ft, Layer.WELLS), (upslope_of_conduit, conduit_ft, Layer.CONDUITS))
_NOTHING = Features(np.empty(0, object), [], Rows(0, {}))
_POINTS, _POLYGONS = 0, 2
"""Their dimensions."""


def ground(site: Site, cuts: Cuts, fields: Ints, *, upslope_ft: float = 300) -> list[Features]:
    """Coverages for these fields. For each fact, the first that states it at a place is to be believed there.

    Being upslope of a well or conduit matters out to the largest cut that is not over `upslope_ft`.
    """
    coverages = (*_bedrock(site, cuts, fields), *_terrain(site, cuts, fields, upslope_ft), _soils(site))
    return [coverage for coverage in coverages if len(coverage)]


def _bedrock(site: Site, cuts: Cuts, fields: Ints) -> Iterator[Features]:
    """The probes; then all the maps as one, so that none of them overrules another."""
    layer, shapes = site.features.get(Layer.BEDROCK, _NOTHING), site.fields.shapes[fields]
    maps = [_of_dimension(layer, _POLYGONS)]
    if bedrock_ft in cuts:
        if len(probes := _of_dimension(layer, _POINTS)):
            yield _sourced(probed(probes, shapes), "infield")
        maps += _depths(site.rasters.get(Layer.BEDROCK, ()), shapes, cuts[bedrock_ft])
    mapped = _joined(maps)
    yield _sourced(replace(mapped, facts=spelled_out(mapped.facts)), "map")


def _depths(rasters: Sequence[Raster], fields: Shapes, cuts: Sequence[float]) -> Iterator[Features]:
    for raster, row in meeting(rasters, fields):
        window = Window.on(raster, fields[row])
        shapes, depth = between_cuts(replace(window, values=window.values.clip(0)), fields[row], cuts)
        facts = raster.facts.take(np.zeros(len(shapes), np.int64))
        yield Features(shapes, [""] * len(shapes), facts.changed({bedrock_ft: depth}))


def _terrain(site: Site, cuts: Cuts, fields: Ints, upslope_ft: float) -> Iterator[Features]:
    rasters, shapes = site.rasters.get(Layer.ELEVATION), site.fields.shapes[fields]
    if not rasters:
        return
    if slope_pct in cuts:
        batches = in_batches(lambda rows: list(slopes(rasters, shapes[rows], cuts[slope_pct])), len(shapes))
        yield _joined(part for _, parts in batches for part in parts)
    for fact, distance, layer in _UPSLOPE:
        if reach := max((cut for cut in cuts.get(distance, ()) if cut <= upslope_ft), default=0):
            complete = site.complete.get(layer, np.zeros(len(site.fields), np.bool_))[fields]
            yield _joined(upslope(fact, rasters, shapes, complete, _measured_to(site, layer), reach))


def _measured_to(site: Site, layer: Layer) -> Shapes:
    """A layer's features, less the community wells, which have a distance of their own."""
    features = site.features.get(layer, _NOTHING)
    return features.shapes[np.not_equal(features.facts[well_type].bits, well_type.bits("community"))]


def _soils(site: Site) -> Features:
    """A soil map gives the water table at its seasonal high, so on any one day it is that far down or further."""
    soils = _of_dimension(site.features.get(Layer.SOILS, _NOTHING), _POLYGONS)
    highest = soils.facts.given(water_table_in)
    if highest.stated.any():
        on_the_day = Numbers(highest.low, np.where(highest.stated, np.inf, np.nan))
        soils = replace(soils, facts=soils.facts.changed({water_table_in: on_the_day}))
    return _sourced(soils, "map")


def _of_dimension(features: Features, dimension: int) -> Features:
    wanted = shapely.get_dimensions(features.shapes) == dimension
    return features if wanted.all() else features.take(np.flatnonzero(wanted))


def _sourced(features: Features, source: str) -> Features:
    """Say where each depth came from, unless that is stated."""
    return replace(features, facts=_filled(features.facts, features.facts.stated(bedrock_ft), bedrock_source, source))


def spelled_out(facts: Rows) -> Rows:
    """Replace each depth class with the facts that it implies, so that a probe can overrule its depth alone."""
    classes = facts.given(depth_class)
    if not classes.stated.any():
        return facts
    for option, implied in depth_class.implies.items():
        for fact, value in implied.items():
            facts = _filled(facts, classes.bits == depth_class.bits(option), fact, value)
    return Rows(facts.size, {fact: column for fact, column in facts.columns.items() if fact is not depth_class})


def _filled(facts: Rows, rows: Mask, fact: Input[Any], value: Range | str) -> Rows:
    """Give a fact this value in those of the rows where it is blank."""
    blank = rows & ~facts.stated(fact)
    if not blank.any():
        return facts
    column: Column
    if isinstance(value, Range):
        column = Numbers.constant(value, facts.size)
    else:
        assert isinstance(fact, ChoiceFact)
        column = Choices.constant(fact.bits(value), facts.size)
    return facts.changed({fact: facts.given(fact).where(~blank, column)})


def _joined(parts: Iterable[Features]) -> Features:
    parts = [part for part in parts if len(part)]
    if len(parts) <= 1:
        return parts[0] if parts else _NOTHING
    facts = dict.fromkeys(fact for part in parts for fact in part.facts.columns)
    columns = {fact: _end_to_end([part.facts.given(fact) for part in parts]) for fact in facts}
    shapes = np.concatenate([part.shapes for part in parts])
    return Features(shapes, [name for part in parts for name in part.names], Rows(len(shapes), columns))


def _end_to_end(columns: Sequence[Any]) -> Column:
    match columns[0]:
        case Numbers():
            return Numbers(np.hstack([each.low for each in columns]), np.hstack([each.high for each in columns]))
        case Choices():
            return Choices(np.hstack([each.bits for each in columns]))
        case _:
            return Texts.of(each.labels[code] for each in columns for code in each.codes)
