"""Cuts fields into zones at the law's thresholds, and caches the zones for the next job."""

from collections.abc import Sequence
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from spreadable.facts import soil
from spreadable.facts.fact import NumberFact
from spreadable.facts.glossary import OF_THE_GROUND
from spreadable.judging.completion import completed
from spreadable.judging.known import Known, constant
from spreadable.judging.runs import (
    spread_out,
)
from spreadable.land.site import Cuts, Site, Zones
from spreadable.law.books import REACHES, Law
from spreadable.law.rule import Definition, Kind, Provision
from spreadable.logic.columns import Ints
from spreadable.logic.derived import Vouched
from spreadable.logic.terms import AtMost, Rows, Term, joined
from spreadable.progress import Progress

Figures = frozenset[tuple[NumberFact, float]]
"""Each fact of the ground, with each figure that it is compared with."""

_already_cut: WeakKeyDictionary[Site, dict[Figures, list[Zones]]] = WeakKeyDictionary()


def figures_for(law: Law, passes: Rows, *, any_job: bool) -> Figures:
    """Return the thresholds for ground facts in the provisions that may apply to `passes`, or all if `any_job`."""
    anywhere = Rows(passes.size, {fact: each for fact, each in passes.columns.items() if fact not in OF_THE_GROUND})
    anywhere = anywhere.changed({soil.partly_silurian: constant(soil.partly_silurian.anything, passes.size)})
    batch = None if any_job else law.batch(completed(law, Known(anywhere, {}))[0].rows)
    found: set[tuple[NumberFact, float]] = set()
    for provision, (figures, widths) in _comparisons(law).items():
        if batch is None or batch.possibly(provision.applies):
            ends = ((fact, np.unique(passes[width].high).tolist()) for fact, width in widths)
            found.update(figures, ((fact, each) for fact, stated in ends for each in stated if 0 < each < np.inf))
    return frozenset(found)


@cache
def _comparisons(law: Law) -> dict[Provision, tuple[Figures, set[tuple[NumberFact, Term[Any]]]]]:
    """Return what each provision compares the facts of the ground with: figures, and widths that a farm states."""
    found = {}
    for provision in law.provisions:
        figures, widths = set(), set()
        for test in (test for each in provision.conditions for test in each.tests if isinstance(test, AtMost)):
            if fact := _ground_fact(test.term):
                figures.add((fact, test.limit.to(fact.unit)))
            elif len(test.term.operands) == 2 and (fact := _ground_fact(test.term.operands[0])):
                widths.add((fact, test.term.operands[1]))
        if (figures or widths) and not isinstance(provision, Definition) and provision.kind is not Kind.NOTE:
            found[provision] = frozenset(figures), widths
    return found


def _ground_fact(term: Term[Any]) -> NumberFact | None:
    fact = term.of if isinstance(term, Vouched) else term
    return fact if isinstance(fact, NumberFact) and fact in OF_THE_GROUND else None


def zones_of(site: Site, cuts: Figures, fields: Ints, progress: Progress | None) -> Zones:
    """Return the zones of `fields`, and perhaps of others. They are cached for the life of `site`."""
    from spreadable.land.complete_layers import as_known
    from spreadable.land.zones import zone_as_if_complete  # Loads Shapely.

    if site not in _already_cut:
        _already_cut[site] = _carried_over(site)
        site.lineage.last_cut = site
    kept = _already_cut[site]
    enough = (each for each in kept if each > cuts and not len(_uncut(fields, kept[each])))
    batches = kept.setdefault(cuts if cuts in kept else next(enough, cuts), [])
    if len(uncut := _uncut(fields, batches)):
        report = (lambda done: progress(done, len(uncut))) if progress else None
        batches.append(zone_as_if_complete(site, _cuts(cuts), uncut, report))
    return as_known(site, _together([each for each in batches if np.isin(each.field, fields).any()]))


def _carried_over(site: Site) -> dict[Figures, list[Zones]]:
    """Return the zones already drawn for the previous version of `site`, in the fields that the edit did not affect."""
    if not (before := site.lineage.last_cut):
        return {}
    from spreadable.land.site_changes import untouched  # Loads Shapely.

    carried = {}
    for cuts, batches in _already_cut.get(before, {}).items():
        if drawn := [each for each in batches if each.is_drawn]:
            old, new = untouched(before, site, _cuts(cuts))
            zones = _together(drawn)
            owner, rows = spread_out(*(np.searchsorted(zones.field, old, side) for side in ("left", "right")))
            if len(rows):
                carried[cuts] = [Zones(new[owner], zones.shapes[rows].copy, zones.acres[rows], zones.facts.take(rows))]
    return carried


def _together(batches: Sequence[Zones]) -> Zones:
    if len(batches) == 1:
        return batches[0]
    owners = np.concatenate([each.field for each in batches])
    order = np.argsort(owners, kind="stable")
    return Zones(
        owners[order],
        lambda: np.concatenate([each.shapes for each in batches])[order],
        np.concatenate([each.acres for each in batches])[order],
        joined([each.facts for each in batches]).take(order),
    )


def _uncut(fields: Ints, batches: Sequence[Zones]) -> Ints:
    return np.setdiff1d(fields, np.concatenate([fields[:0], *(each.field for each in batches)]))


def _cuts(figures: Figures) -> Cuts:
    facts = sorted({fact for fact, _ in figures}, key=lambda fact: fact.name)
    return {**{fact: sorted(figure for each, figure in figures if each is fact) for fact in facts}, **REACHES}
