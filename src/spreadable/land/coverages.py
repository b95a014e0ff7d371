"""What the map says of the ground itself: layers of polygons with facts, and what they say of each face."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import shapely
from msgspec.structs import replace

from spreadable.facts.fact import AnyFact, ChoiceFact
from spreadable.facts.soil import bedrock_ft, bedrock_source, depth_class, slope_pct, water_table_in
from spreadable.facts.surroundings import (
    conduit_ft,
    drains_to_conduit,
    private_well_ft,
    upslope_of_conduit,
    upslope_of_well,
    well_compensation_area,
)
from spreadable.land.distances import LAYERS, measured_to, whereabouts
from spreadable.land.faces import Faces
from spreadable.land.rasters import CellBlock, between_cuts, meeting
from spreadable.land.site import (
    FOOT,
    NO_FEATURES,
    Cuts,
    Features,
    Layer,
    Raster,
    Shapes,
    Site,
    joined_features,
    probed_ft,
)
from spreadable.land.terrain import slopes, upslope
from spreadable.land.threads import in_batches
from spreadable.logic.columns import Choices, Column, Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows

AREAS = {Layer.WELL_COMPENSATION_AREAS: well_compensation_area, Layer.CONDUIT_DRAINAGE: drains_to_conduit}
"""The layers whose polygons say yes to a fact. Where such a layer is complete, the ground outside them says no."""
SETTLING_LAYERS: dict[AnyFact, Layer] = dict([*LAYERS.items(), *((fact, layer) for layer, fact in AREAS.items())])
"""For each distance, and each fact of `AREAS`, the layer that settles it once it is known to be complete."""

UPSLOPE = {upslope_of_well: private_well_ft, upslope_of_conduit: conduit_ft}
"""For each upslope fact, the fact that gives the distance to the same features."""
_POLYGONS = 2
"""The dimension of a polygon, as `shapely.get_dimensions` gives it."""


def ground(site: Site, cuts: Cuts, fields: Ints) -> list[Features]:
    """Return the layers of polygons that describe these fields. Where two state a fact, the earlier one wins."""
    coverages = (*_bedrock(site, cuts, fields), *_terrain(site, cuts, fields), _soils(site), *_areas(site))
    return [coverage for coverage in coverages if len(coverage)]


def _bedrock(site: Site, cuts: Cuts, fields: Ints) -> Iterator[Features]:
    """Yield the probes, and then all the bedrock maps as one layer, so that no map overrules another."""
    layer, shapes = site.features.get(Layer.BEDROCK, NO_FEATURES), site.fields.shapes[fields]
    is_probe = _are_probes(layer)
    maps = [_only(layer, ~is_probe)]
    if bedrock_ft in cuts:
        if is_probe.any():
            discs = probed(_only(layer, is_probe), shapes)
            facts = discs.facts.changed({probed_ft: discs.facts.given(bedrock_ft)})
            yield _sourced(replace(discs, facts=facts), "infield")
        maps += _depths(site.rasters.get(Layer.BEDROCK, ()), shapes, cuts[bedrock_ft])
    mapped = _joined(maps)
    yield _sourced(replace(mapped, facts=spelled_out(mapped.facts)), "map")


def _are_probes(bedrock: Features) -> Mask:
    """Return the points, the lines, and the polygons that were verified in the field and are no larger than a disc."""
    is_probe = shapely.get_dimensions(bedrock.shapes) < _POLYGONS
    verified = np.flatnonzero(bedrock.facts.given(bedrock_source).bits == bedrock_source.bits("infield"))
    is_probe[verified] |= shapely.area(bedrock.shapes[verified]) <= np.pi * (REACH_FT * FOOT) ** 2
    return np.asarray(is_probe)


def _depths(rasters: Sequence[Raster], fields: Shapes, cuts: Sequence[float]) -> Iterator[Features]:
    for raster, row in meeting(rasters, fields):
        window = CellBlock.on(raster, fields[row])
        shapes, depth = between_cuts(replace(window, values=window.values.clip(0)), fields[row], cuts)
        facts = raster.facts.take(np.zeros(len(shapes), np.int64))
        yield Features(shapes, [""] * len(shapes), facts.changed({bedrock_ft: depth}))


def _terrain(site: Site, cuts: Cuts, fields: Ints) -> Iterator[Features]:
    rasters, shapes = site.rasters.get(Layer.ELEVATION), site.fields.shapes[fields]
    if not rasters:
        return
    if slope_pct in cuts:
        batches = in_batches(lambda rows: list(slopes(rasters, shapes[rows], cuts[slope_pct])), len(shapes))
        yield _joined(part for _, parts in batches for part in parts)
    for fact, distance in UPSLOPE.items():
        farthest = max(cuts.get(fact, ()), default=0)
        if reach := max((cut for cut in cuts.get(distance, ()) if cut <= farthest), default=0):
            yield _joined(upslope(fact, rasters, shapes, whereabouts(measured_to(site, distance)[0]), reach))


def _soils(site: Site) -> Features:
    """Return the soil map. Its water table is the seasonal high, so it is read as that depth or more."""
    soils = _polygons(site, Layer.SOILS)
    highest = soils.facts.given(water_table_in)
    if highest.stated.any():
        on_the_day = Numbers(highest.low, np.where(highest.stated, np.inf, np.nan))
        soils = replace(soils, facts=soils.facts.changed({water_table_in: on_the_day}))
    return _sourced(soils, "map")


def _areas(site: Site) -> Iterator[Features]:
    for layer, fact in AREAS.items():
        areas = _polygons(site, layer)
        yield replace(areas, facts=Rows(len(areas), {fact: Choices.constant(fact.bits("yes"), len(areas))}))


def _polygons(site: Site, layer: Layer) -> Features:
    features = site.features.get(layer, NO_FEATURES)
    return _only(features, shapely.get_dimensions(features.shapes) == _POLYGONS)


def _only(features: Features, wanted: Mask) -> Features:
    return features if wanted.all() else features.take(np.flatnonzero(wanted))


def _sourced(features: Features, source: str) -> Features:
    """Return the features with `source` as their `bedrock_source`, where that is blank."""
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
        return parts[0] if parts else NO_FEATURES
    return joined_features(parts)


Facts = dict[Input[Any], Numbers | Choices]


def read(coverages: Sequence[Features], faces: Faces) -> Facts:
    """Return each fact from the first coverage that states it at the face. It is blank where none does.

    Probes come first. One that met no rock keeps whatever part of the map's depth it has not ruled out.
    A sliver takes its neighbour's facts, so that a hairline gap between polygons is not taken for unmapped ground.
    """
    facts = _first_stated(coverages, faces)
    depth, probe = facts.get(bedrock_ft), facts.get(probed_ft)
    if isinstance(depth, Numbers) and isinstance(probe, Numbers):
        no_rock = np.isinf(probe.high) & (probe.low > 0)  # One that could not be read leaves its ground unknown.
        if no_rock.any() and isinstance(mapped := _first_stated(coverages[1:], faces).get(bedrock_ft), Numbers):
            agreed = Numbers(np.fmax(depth.low, mapped.low), mapped.high)
            facts[bedrock_ft] = agreed.where(no_rock & (agreed.low <= agreed.high), depth)
    return {fact: column.take(faces.hosts) for fact, column in facts.items()}


def _first_stated(coverages: Sequence[Features], faces: Faces) -> Facts:
    facts: Facts = {}
    for coverage in coverages:
        face, polygon = faces.inside(coverage.shapes)
        for fact, column in coverage.facts.columns.items():
            if isinstance(column, Numbers):
                fill(facts, fact, _agreed_range(column.take(polygon), face, len(faces)))
            elif isinstance(column, Choices):
                fill(facts, fact, _agreed_options(column.take(polygon), face, len(faces)))
    return facts


def fill(facts: Facts, fact: Input[Any], values: Numbers | Choices) -> None:
    """Put these values in the fact's blanks."""
    known: Any = facts.get(fact, values)
    facts[fact] = known.where(known.stated, values)


def span(ranges: Numbers, group: Ints, size: int) -> Numbers:
    """Return, for each group, the range that holds all of its ranges."""
    return Numbers(_fold(np.fmin, ranges.low, group, size), _fold(np.fmax, ranges.high, group, size))


def _agreed_range(said: Numbers, face: Ints, size: int) -> Numbers:
    """Return, for each face, the intersection of its polygons' ranges, or their span if they conflict."""
    common = Numbers(_fold(np.fmax, said.low, face, size), _fold(np.fmin, said.high, face, size))
    return common.where(common.low <= common.high, span(said, face, size))


def _agreed_options(said: Choices, face: Ints, size: int) -> Choices:
    """Return, for each face, the intersection of its polygons' options, or their union if they conflict."""
    face, bits = face[said.stated], said.bits[said.stated]
    either = np.zeros(size, np.uint32)
    np.bitwise_or.at(either, face, bits)
    common = either.copy()
    np.bitwise_and.at(common, face, bits)
    return Choices(np.where(common, common, either))


def _fold(pick: np.ufunc, values: Floats, group: Ints, size: int) -> Floats:
    picked = np.full(size, np.nan)
    pick.at(picked, group, values)
    return picked


REACH_FT = 75
"""The radius that a bedrock probe covers. Probes on a 100 ft grid, one to the quarter acre, then leave no gap."""


def probed(probes: Features, fields: Shapes) -> Features:
    """Return a disc around each probe near the fields. Where discs overlap, the shallowest probe keeps the ground.

    A probe that met no rock ranks after all that did, since its figure is only the length of the rod.
    """
    _, near = shapely.STRtree(probes.shapes).query(fields, predicate="dwithin", distance=REACH_FT * FOOT)
    near = np.unique(near[probes.facts.stated(bedrock_ft)[near]])
    depth = probes.facts.given(bedrock_ft).take(near)
    probes = probes.take(near[np.lexsort((depth.high, depth.low, np.isinf(depth.high)))])

    discs = shapely.buffer(probes.shapes, REACH_FT * FOOT)
    tree, kept = shapely.STRtree(discs), discs.copy()
    for row, disc in enumerate(discs):
        rivals = tree.query(disc, predicate="intersects")
        if len(shallower := rivals[rivals < row]):
            kept[row] = disc.difference(shapely.union_all(discs[shallower]))
    return Features(kept, probes.names, probes.facts).take(np.flatnonzero(shapely.area(kept) > 0))
