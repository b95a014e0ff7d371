"""The zoning beside the obvious GeoPandas script, on the same made-up county. Reading files is not timed.

The baseline tells 120 soils apart. So that ours must too, each soil gets a slope of its own, with a cut between every
two. Ours also measures each buffer for faults and finds each field's county, which the baseline does not.
"""

import importlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from timing import Timing

from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft, slope_pct
from spreadable.facts.surroundings import community_well_ft, conduit_ft, lake_ft, private_well_ft, stream_ft
from spreadable.land.site import ACRE, Cuts, Features, Layer, Site, Zones
from spreadable.land.zones import zone
from spreadable.logic.columns import Choices, Column, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows

GOAL_SPEEDUP = 20
GOAL_ACRES = 0.005
DISTANCES = {
    "private": private_well_ft,
    "community": community_well_ft,
    "sinkholes": conduit_ft,
    "streams": stream_ft,
    "lakes": lake_ft,
}
DEPTHS = [Range.inside(0, 2), Range.inside(2, 3), Range.inside(3, 5), Range.inside(5, 20), Range.over(20)]
SLOPES = np.arange(120) / 4

Setbacks = list[tuple[str, str, float]]


def site_of(county: dict[str, Any]) -> Site:
    def features(name: str, facts: dict[Input[Any], Column] | None = None) -> Features:
        size = len(county[name])
        return Features(county[name].geometry.to_numpy(), [""] * size, Rows(size, facts or {}))

    kinds = Choices.of(well_type.bits("community" if each else "private") for each in county["wells"].community)
    slopes = SLOPES[county["soils"].soil]
    layers = {
        Layer.WELLS: features("wells", {well_type: kinds}),
        Layer.CONDUITS: features("sinkholes"),
        Layer.STREAMS: features("streams"),
        Layer.LAKES: features("lakes"),
        Layer.BEDROCK: features("bedrock", {bedrock_ft: Numbers.of([DEPTHS[n] for n in county["bedrock"].depth])}),
        Layer.SOILS: features("soils", {slope_pct: Numbers(slopes, slopes)}),
    }
    return Site(features("fields"), layers, complete=dict.fromkeys(layers, np.ones(len(county["fields"]), bool)))


def cuts_of(setbacks: Setbacks) -> Cuts:
    distances = {fact: [feet for _, layer, feet in setbacks if layer == name] for name, fact in DISTANCES.items()}
    return distances | {bedrock_ft: [2, 3, 5, 20], slope_pct: list((SLOPES[1:] + SLOPES[:-1]) / 2)}


def classes(theirs: Any, ours: Zones, setbacks: Setbacks) -> Iterator[tuple[Mask, Mask]]:
    """Each class of ground, with the zones of either side that belong to it."""
    flags = [(theirs[flag], ours.facts[DISTANCES[layer]].high <= feet) for flag, layer, feet in setbacks]
    yield from flags
    yield ~np.any([each[0] for each in flags], axis=0), ~np.any([each[1] for each in flags], axis=0)
    for code, depth in enumerate(DEPTHS):
        yield theirs.depth == code, ours.facts[bedrock_ft].low == depth.low
    for code, slope in enumerate(SLOPES):
        yield theirs.soil == code, ours.facts[slope_pct].high == slope


def worst_difference(theirs: Any, ours: Zones, setbacks: Setbacks) -> float:
    """In the acres of any class, as a share."""
    their_acres = theirs.area.to_numpy() / ACRE
    pairs = ((their_acres[a].sum(), ours.acres[b].sum()) for a, b in classes(theirs, ours, setbacks))
    return max(abs(found - expected) / max(expected, 1) for expected, found in pairs)


def measure(folder: Path) -> Iterator[Timing]:
    importlib.import_module("make_county").main(folder)
    baseline = importlib.import_module("baseline_geopandas")
    county = baseline.load(folder)
    site, cuts = site_of(county), cuts_of(baseline.SETBACKS)

    start = time.perf_counter()
    ours = zone(site, cuts)
    count = len(ours.shapes)  # The baseline dissolves its zones, so ours are drawn too.
    middle = time.perf_counter()
    theirs = baseline.zone(county, explode=True)
    our_seconds, their_seconds = middle - start, time.perf_counter() - middle

    worst, speedup = worst_difference(theirs, ours, baseline.SETBACKS), their_seconds / our_seconds
    yield Timing("Zoning the county with GeoPandas", their_seconds)
    work = f"Its {count:,} zones with Spreadable: {speedup:.1f} times as fast, with acres within {worst:.2%}"
    goal = f"{GOAL_SPEEDUP} times, {GOAL_ACRES:.1%}"
    yield Timing(work, our_seconds, 0, goal, speedup >= GOAL_SPEEDUP and worst <= GOAL_ACRES)
