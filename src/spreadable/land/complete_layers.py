"""Facts inferred from a layer having no feature near a field. They hold only where the layer is known complete."""

from typing import Any

import numpy as np
import shapely

from spreadable.facts.surroundings import NONE_NEAR, drains_to_conduit, drains_to_depression, noncommunity_well
from spreadable.land.coverages import AREAS, UPSLOPE
from spreadable.land.distances import LAYERS, MAP_SCALE
from spreadable.land.site import FOOT, NO_FEATURES, Layer, Site, Zones, misplaced_well, untyped_well
from spreadable.logic.columns import Choices, Column, Ints, Mask, Numbers
from spreadable.logic.terms import Input

_OF_NONE = {noncommunity_well: Layer.WELLS} | {fact: LAYERS[distance] for fact, distance in UPSLOPE.items()}
"""The facts that can be "no" only if no feature of a layer makes them "yes", each with that layer."""
_DRAINS_TO = {Layer.DEPRESSIONS: drains_to_depression, Layer.CONDUITS: drains_to_conduit}


def as_known(site: Site, zones: Zones) -> Zones:
    """Return `zones` with the facts that assumed a complete layer widened or blanked where it is not complete."""
    rows, known = zones.facts, dict[Input[Any], Column]()
    complete = {layer: complete_near(site, layer, zones.field) for layer in Layer}
    for distance, layer in LAYERS.items():
        if distance in rows.columns and not complete[layer].all():
            feet = rows.given(distance)
            at_most = Numbers(np.zeros(rows.size), feet.high).where(np.isfinite(feet.high), distance.blanks(rows.size))
            known[distance] = feet.where(complete[layer], at_most)
    for fact, layer in _OF_NONE.items():
        if fact in rows.columns:
            stands = complete[layer] | (rows.given(fact).bits == fact.bits("yes"))
            known[fact] = rows.given(fact).where(stands, fact.blanks(rows.size))
    for name in {untyped_well, misplaced_well} & rows.columns.keys():
        known[name] = rows.given(name).where(complete[Layer.WELLS], name.blanks(rows.size))
    rows = rows.changed(known)

    fields, owner = np.unique(zones.field, return_inverse=True)
    denials = [(fact, none_near(site, layer, fields)[owner]) for layer, fact in _DRAINS_TO.items()]
    for fact, denied in [*denials, *((fact, complete[layer]) for layer, fact in AREAS.items())]:
        if denied.any():
            no = Choices.flags(denied, np.zeros_like(denied))
            rows = rows.changed({fact: rows.given(fact).where(rows.stated(fact), no)})
    return Zones(zones.field, lambda: zones.shapes, zones.acres, rows)


def complete_near(site: Site, layer: Layer, fields: Ints) -> Mask:
    """Return a mask of the `fields` near which the layer is known to hold every feature."""
    return site.complete[layer][fields] if layer in site.complete else np.zeros(len(fields), np.bool_)


def none_near(site: Site, layer: Layer, fields: Ints) -> Mask:
    """Return which of these fields surely have nothing of the layer within 2,000 ft."""
    clear = complete_near(site, layer, fields)
    if clear.any():
        features = shapely.STRtree(site.features.get(layer, NO_FEATURES).shapes)
        clear[features.query(site.fields.shapes[fields], "dwithin", NONE_NEAR.low * FOOT * MAP_SCALE)[0]] = False
    return clear
