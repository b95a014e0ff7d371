"""Which fields an edit of the map cannot have touched, so that their zones need not be cut again."""

from itertools import takewhile
from operator import is_
from typing import Any

import numpy as np
import shapely

from spreadable.facts.fact import Fact
from spreadable.facts.features import well_type
from spreadable.facts.surroundings import community_well_ft, conduit_ft, noncommunity_well
from spreadable.land.coverages import REACH_FT
from spreadable.land.distances import LAYERS, whereabouts
from spreadable.land.site import FOOT, NO_FEATURES, Cuts, Features, Layer, Site
from spreadable.logic.columns import Ints

_MARGIN = 1.1
"""A safety factor on distances, far more than any buffer or raster cell adds."""


def untouched(before: Site, after: Site, cuts: Cuts) -> tuple[Ints, Ints]:
    """Return the indices, in `before` and in `after`, of the fields whose boundary and surroundings are unchanged."""
    places = {wkb: place for place, wkb in enumerate(shapely.to_wkb(before.fields.shapes))}
    old = np.array([places.get(wkb, -1) for wkb in shapely.to_wkb(after.fields.shapes)], np.int64)
    new = np.flatnonzero(old >= 0)
    old = old[new]
    same, fields = np.ones(len(new), np.bool_), shapely.STRtree(after.fields.shapes[new])
    for layer in Layer:
        ours, theirs = (each.rasters.get(layer, ()) for each in (before, after))
        same &= len(ours) == len(theirs) and all(map(is_, ours, theirs))
        if same.any():
            changed = _changed(*(each.features.get(layer, NO_FEATURES) for each in (before, after)))
            for features in changed:
                feet = _reach(features, layer, cuts)
                same[fields.query(whereabouts(features), "dwithin", feet * FOOT * _MARGIN)[1]] = False
    return old[same], new[same]


def _reach(features: Features, layer: Layer, cuts: Cuts) -> float:
    """Return the farthest, in feet, that any of some features of a layer bears on a field."""
    facts: list[Fact[Any]] = [distance for distance, own in LAYERS.items() if own is layer]
    if layer is Layer.WELLS:
        facts += [conduit_ft, noncommunity_well]  # A monitoring well is a conduit.
        if not features.facts[well_type].may_be(well_type.bits("community")).any():
            facts.remove(community_well_ft)
    return max([REACH_FT, *(feet for fact in facts for feet in cuts.get(fact, ()))])


def _changed(before: Features, after: Features) -> list[Features]:
    """Return the features of each layer that remain once the common prefix and suffix are dropped."""
    if before is after:
        return []
    ours, theirs = _contents(before), _contents(after)
    head = _agreeing(ours, theirs)
    tail = _agreeing(ours[head:][::-1], theirs[head:][::-1])
    return [each.take(np.arange(head, len(each) - tail)) for each in (before, after)]


def _contents(features: Features) -> list[object]:
    columns = [(term, column, column.stated.tolist()) for term, column in features.facts.columns.items()]
    return [
        (wkb, name, {term: column.at(row) for term, column, stated in columns if stated[row]})
        for row, (wkb, name) in enumerate(zip(shapely.to_wkb(features.shapes), features.names, strict=True))
    ]


def _agreeing(ours: list[object], theirs: list[object]) -> int:
    """Return how many items two lists start with in common."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))
