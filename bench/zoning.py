"""Time the zoning beside the obvious GeoPandas script, on the same made-up county, and compare their acres.

    python bench/zoning.py FOLDER               all 10,000 fields
    python bench/zoning.py FOLDER --fields 150  a block of them

FOLDER holds `make_county.py` and `baseline_geopandas.py`. Reading files is not timed.

The baseline tells 120 soils apart. So that ours must too, each soil gets a slope of its own, with a cut between every
two. Ours also measures each buffer for faults and finds each field's county, which the baseline does not.
"""

import argparse
import importlib
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft, slope_pct
from spreadable.facts.surroundings import community_well_ft, conduit_ft, lake_ft, private_well_ft, stream_ft
from spreadable.land.faces import DUST_AREA
from spreadable.land.ground import Cuts
from spreadable.land.site import ACRE, Features, Layer, Site, Zones
from spreadable.land.zones import zone
from spreadable.logic.columns import Choices, Column, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows

T = TypeVar("T")

GOAL_SPEEDUP = 15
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


def classes(theirs: Any, ours: Zones, setbacks: Setbacks) -> Iterator[tuple[str, Mask, Mask]]:
    """Each class of ground, with the zones of either side that belong to it."""
    flags = [(flag, theirs[flag], ours.facts[DISTANCES[layer]].high <= feet) for flag, layer, feet in setbacks]
    yield from flags
    yield "no setback", ~np.any([each[1] for each in flags], axis=0), ~np.any([each[2] for each in flags], axis=0)
    for code, depth in enumerate(DEPTHS):
        yield depth.words(bedrock_ft.unit), theirs.depth == code, ours.facts[bedrock_ft].low == depth.low
    for code, slope in enumerate(SLOPES):
        yield f"soil {code}", theirs.soil == code, ours.facts[slope_pct].high == slope


def timed(name: str, work: Callable[[], T]) -> tuple[T, float]:
    start, cpu_start = time.perf_counter(), time.process_time()
    result = work()
    seconds = time.perf_counter() - start
    print(f"{name:12}{seconds:8.2f} s{time.process_time() - cpu_start:8.2f} CPU s")
    return result, seconds


def compare_acres(theirs: Any, ours: Zones, setbacks: Setbacks) -> float:
    """Prints the acres of each class but the soils, and returns the greatest difference in any, as a share."""
    their_acres, worst = theirs.area.to_numpy() / ACRE, 0.0
    print(f"\n{'acres':20}{'GeoPandas':>12}{'Spreadable':>12}")
    for name, in_theirs, in_ours in classes(theirs, ours, setbacks):
        expected, found = their_acres[in_theirs].sum(), ours.acres[in_ours].sum()
        difference = (found - expected) / max(expected, 1)
        worst = max(worst, abs(difference))
        if not name.startswith("soil"):
            print(f"{name:20}{expected:12,.1f}{found:12,.1f}{difference:+9.2%}")
    return worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fields", type=int, help="how many fields to zone")
    parser.add_argument("--county", type=Path, help="where to keep the made-up county between runs")
    options = parser.parse_args()
    sys.path.insert(0, str(options.folder))
    baseline = importlib.import_module("baseline_geopandas")

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.county or Path(scratch)
        if not (folder / "soils.parquet").exists():
            importlib.import_module("make_county").main(folder)
        county = baseline.load(folder, options.fields)

    site, cuts = site_of(county), cuts_of(baseline.SETBACKS)
    ours, our_seconds = timed("Spreadable", lambda: zone(site, cuts))
    theirs, their_seconds = timed("GeoPandas", lambda: baseline.zone(county, explode=True))
    worst, speedup = compare_acres(theirs, ours, baseline.SETBACKS), their_seconds / our_seconds
    specks = (theirs.area < DUST_AREA).sum()
    print(
        f"\n{len(site.fields):,} fields, {len(ours.field):,} zones; baseline {len(theirs):,}, {specks:,} of them dust"
    )
    print(f"{speedup:.1f} times as fast (goal {GOAL_SPEEDUP}); acres within {worst:.2%} (goal {GOAL_ACRES:.1%})")
    return int(speedup < GOAL_SPEEDUP or worst > GOAL_ACRES)


if __name__ == "__main__":
    sys.exit(main())
