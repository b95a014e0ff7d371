"""Cuts fields into zones, within each of which no rule can tell one spot from another.

The outlines of all setbacks and of all the polygons in the ground's maps cut each field into faces. Then the
facts are read at one point of each face, and the faces whose facts fall between the same cuts are joined.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft, county
from spreadable.facts.surroundings import (
    community_well_ft,
    noncommunity_well,
    private_well_ft,
)
from spreadable.land import coverages, distances
from spreadable.land.complete_layers import as_known
from spreadable.land.counties import county_of
from spreadable.land.coverages import ground
from spreadable.land.faces import cut
from spreadable.land.site import ACRE, Cuts, Layer, Shapes, Site, Zones, misplaced_well, probed_ft, untyped_well
from spreadable.logic.columns import Choices, Column, Floats, Ints, Numbers, Texts
from spreadable.logic.terms import Input, Rows, TextInput


def zone(site: Site, cuts: Cuts, *, fields: Ints | None = None) -> Zones:
    """Return the zones of the site's fields, or of some of them. A fact that has no `cuts` stays blank."""
    return as_known(site, zone_as_if_complete(site, cuts, fields))


def zone_as_if_complete(
    site: Site, cuts: Cuts, fields: Ints | None, progress: Callable[[int], None] | None = None
) -> Zones:
    """Return zones cut as if every layer were complete. `as_known` then corrects them for the layers that are not.

    `progress` is told how many more fields have been cut.
    """
    chosen = np.arange(len(site.fields)) if fields is None else np.unique(fields)
    shapes = site.fields.shapes[chosen]
    if not len(chosen):
        return Zones(chosen, lambda: shapes, np.zeros(0), Rows(0, {}))

    maps = ground(site, cuts, chosen)
    rings = list(distances.rings(site, cuts, chosen))
    polygons = np.concatenate([shapes[:0], *(each.shapes for each in maps), *(each.polygons for each in rings)])
    faces = cut(shapes, polygons, progress or (lambda _: None))

    facts = coverages.read(maps, faces) | {each.fact: each.read(faces) for each in rings}
    reach = max(cuts.get(noncommunity_well, ()), default=None)
    for each in rings:
        if each.fact is private_well_ft and reach and reach in each.cuts and Layer.WELLS in site.features:
            facts[noncommunity_well] = distances.beside_noncommunity_well(site, each, reach, faces, chosen)
    cuts = {**cuts, probed_ft: cuts.get(bedrock_ft, ())}
    facts = {fact: column for fact, column in facts.items() if isinstance(column, Choices) or fact in cuts}

    first, group = _alike(faces.field, *_distinctions(facts, cuts))
    field = faces.field[first]
    columns: dict[Input[Any], Column] = {
        fact: coverages.span(column, group, len(first)) if isinstance(column, Numbers) else column.take(first)
        for fact, column in facts.items()
    }
    columns[county] = Texts.of(county_of(shapes)).take(field)
    farthest = max((*cuts.get(community_well_ft, ()), reach or 0))
    if Layer.WELLS in site.features:
        columns |= _wells_in_doubt(site, cuts, faces.points[first], farthest)
    acres = np.bincount(group, faces.areas) / ACRE
    return Zones(chosen[field], partial(faces.joined, group), acres, Rows(len(first), columns))


def _wells_in_doubt(site: Site, cuts: Cuts, points: Shapes, farthest: float) -> Iterator[tuple[TextInput, Texts]]:
    """Yield two columns: for each point, the name of a nearby well of unknown kind, and of one of doubtful location."""
    wells = site.features[Layer.WELLS]
    if farthest and len(untyped := distances.untyped(wells)):
        yield untyped_well, distances.nearest_named(untyped, points, farthest)
    if len(loose := distances.misplaced(wells)):
        public = loose.take(np.flatnonzero(loose.facts[well_type].may_be(well_type.bits("community"))))
        names = distances.nearest_named(public, points, farthest)
        nearest = distances.nearest_named(loose, points, max(cuts.get(private_well_ft, ()), default=0))
        yield misplaced_well, Texts.of(names.at(row) or nearest.at(row) for row in range(len(points)))


def _distinctions(facts: coverages.Facts, cuts: Cuts) -> Iterator[Ints]:
    """Yield the keys that group faces into zones: each choice's options, and the bins of each range's two ends."""
    for fact, column in facts.items():
        if isinstance(column, Numbers):
            figures = np.unique(cuts[fact])
            yield _cells(column.low, figures)
            yield _cells(column.high, figures)
        else:
            yield column.bits.astype(np.int64)


def _cells(values: Floats, figures: Floats) -> Ints:
    """Return each value's bin. Each of `figures` is a bin, and so is each interval between them. A blank is -1."""
    return np.where(np.isnan(values), -1, figures.searchsorted(values, "left") + figures.searchsorted(values, "right"))


def _alike(*keys: Ints) -> tuple[Ints, Ints]:
    """Group the rows that agree in every key, in key order. Return one row of each group, and each row's group."""
    order = np.lexsort(keys[::-1])
    starts = np.append(True, np.diff(np.array(keys)[:, order]).any(axis=0))
    group = np.empty_like(order)
    group[order] = np.cumsum(starts) - 1
    return order[starts], group
