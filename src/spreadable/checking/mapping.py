"""Applications laid on the farm's map: a row for each zone of the field."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spreadable.checking.layers import for_every_row, layer, over
from spreadable.facts import soil, surroundings
from spreadable.facts.fact import NumberFact
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.judgement import completed
from spreadable.judging.known import Known, constant
from spreadable.judging.runs import Runs, spread_out, zone_acres, zone_number
from spreadable.land.site import Zones
from spreadable.land.zones import zone
from spreadable.law.books import REACHES, Law
from spreadable.law.nr151.definitions import DEEPEST
from spreadable.law.rule import Definition, Kind
from spreadable.logic.columns import Column, Ints, Numbers, name_key
from spreadable.logic.derived import Vouched
from spreadable.logic.terms import AtMost, Input, Rows, Term
from spreadable.progress import Progress

Cuts = dict[Any, list[float]]

ANSWERED = "the farm's answers"
OF_THE_GROUND = {
    *(soil.bedrock_ft, soil.bedrock_source, soil.silurian, soil.depth_class),
    *(soil.texture, soil.slope_pct, soil.water_table_in),
    *(fact for fact in vars(surroundings).values() if isinstance(fact, NumberFact) and not fact.claim),
}
"""Facts in which one zone of a field may differ from the next."""


@dataclass(frozen=True)
class Placed:
    known: Known
    runs: Runs
    zones: Zones
    of_the_map: Known
    """The map's facts alone."""


def on_the_map(known: Known, farm: FarmSnapshot, fields: Ints, cut_at: Cuts, progress: Progress | None) -> Placed:
    """`fields` is each application's place among the farm's fields, or -1."""
    placed = _in_zones(known, farm, fields, cut_at, progress)
    known = over(_with_answers(placed.known, farm), farm_facts(farm, placed.known.rows.size))
    return replace(placed, known=_with_thin_parts(known, placed.runs))


def zoned(law: Law, farm: FarmSnapshot) -> FarmSnapshot:
    """The farm, cut once at every figure that any job could be compared with."""
    size = max(farm.fields.size, 1)
    known = layer(farm.fields, "the field")[0] if farm.fields.size else Known.nothing(size)
    cut_at = cuts(law, known, farm, any_job=True)
    return replace(farm, zoned=(cut_at, zone(farm.site, cut_at)))


def _with_answers(known: Known, farm: FarmSnapshot) -> Known:
    if not farm.answers.size:
        return known
    rows, names = (
        {name_key(farm.answers[soil.field].at(row)): row for row in range(farm.answers.size)},
        known.rows[soil.field],
    )
    places = np.array([rows.get(name_key(name), -1) for name in names.labels])[names.codes]
    return over(known, layer(farm.answers.take(places).only_in(places >= 0), ANSWERED)[0])


def _in_zones(known: Known, farm: FarmSnapshot, fields: Ints, cut_at: Cuts, progress: Progress | None) -> Placed:
    mapped = np.unique(fields[(fields >= 0) & (fields < len(farm.site.fields))])

    def report(done: int) -> None:
        if progress:
            progress(done, len(mapped))

    if farm.zoned and all(set(figures) <= set(farm.zoned[0].get(fact, ())) for fact, figures in cut_at.items()):
        zones = farm.zoned[1]
    else:
        zones = zone(farm.site, cut_at, fields=mapped, progress=report)

    first, last = (np.searchsorted(zones.field, fields, side) for side in ("left", "right"))
    runs = Runs(np.maximum(last - first, 1))
    if not len(zones.field):
        return Placed(known, runs, zones, Known.nothing(known.rows.size))
    owner, number = spread_out(first, first + runs.lengths)
    on_map = (last > first)[owner]
    number = np.where(on_map, number, 0)

    acres, numbers = zones.acres, np.arange(len(zones.field), dtype=float)
    whole = np.bincount(zones.field, acres).astype(float)[zones.field]
    of_zones = zones.facts.changed(
        {
            soil.field_acres: Numbers(whole, whole),
            zone_acres: Numbers(acres, acres),
            zone_number: Numbers(numbers, numbers),
        }
    )
    rows = of_zones.take(number).only_in(on_map)
    of_the_map = layer(rows, "the map")[0]
    placed = over(known.take(owner), of_the_map)
    hidden: dict[Input[Any], Column] = {term: rows.given(term) for term in (zone_acres, zone_number)}
    return Placed(Known(placed.rows.changed(hidden), placed.origins), runs, zones, of_the_map)


def farm_facts(farm: FarmSnapshot, size: int) -> Known:
    return for_every_row(farm.settings, size, "the farm file")


def _with_thin_parts(known: Known, runs: Runs) -> Known:
    """Tell each zone whether NR 151.075 reaches some zone of its field."""
    rows = known.rows
    thin = (rows[soil.silurian].bits == soil.silurian.bits("yes")) & (rows[soil.bedrock_ft].high <= DEEPEST.value)
    return known.assuming({soil.partly_silurian: "yes"}, "the map", runs.any(thin)[runs.owner] & ~thin)


def cuts(law: Law, known: Known, farm: FarmSnapshot, *, any_job: bool = False) -> Cuts:
    """The figures that the ground is compared with, by the provisions that may reach these applications."""
    rows = over(known, farm_facts(farm, known.rows.size)).rows
    anywhere = Rows(rows.size, {fact: column for fact, column in rows.columns.items() if fact not in OF_THE_GROUND})
    anywhere = anywhere.changed({soil.partly_silurian: constant(soil.partly_silurian.anything, rows.size)})
    batch = law.batch(completed(law, Known(anywhere, {}))[0].rows)
    found: dict[NumberFact, set[float]] = defaultdict(set)
    for provision in law.provisions:
        if (
            not isinstance(provision, Definition)
            and provision.kind is not Kind.NOTE
            and (any_job or batch.possibly(provision.applies))
        ):
            for test in (test for condition in provision.conditions for test in condition.tests):
                if isinstance(test, AtMost):
                    _add_cuts(found, test, rows)
    return {fact: sorted(figures) for fact, figures in found.items() if figures} | REACHES


def _add_cuts(found: dict[NumberFact, set[float]], test: AtMost, rows: Rows) -> None:
    """A distance is compared with a figure, or with a width that the farm states."""
    if fact := _ground_fact(test.term):
        found[fact].add(test.limit.to(fact.unit))
    elif len(test.term.operands) == 2 and (fact := _ground_fact(test.term.operands[0])):
        widths = rows[test.term.operands[1]].high
        found[fact].update(np.unique(widths[np.isfinite(widths) & (widths > 0)]).tolist())


def _ground_fact(term: Term[Any]) -> NumberFact | None:
    fact = term.of if isinstance(term, Vouched) else term
    return fact if isinstance(fact, NumberFact) and fact in OF_THE_GROUND else None
