"""Lays passes on the farm's map: a row for each zone of a pass's field, with what the map says of that zone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from spreadable.evaluate.layering import layer
from spreadable.evaluate.pass_pieces import PassPieces
from spreadable.facts import soil, surroundings
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.glossary import OF_THE_GROUND
from spreadable.farm.field_pieces import FIRST_PIECE
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.completion import completed
from spreadable.judging.known import Known, constant
from spreadable.judging.page import Page
from spreadable.judging.runs import (
    Runs,
    boundary_acres,
    piece_number,
    smallest_share,
    spread_out,
    zone_acres,
    zone_number,
)
from spreadable.land.site import Site, Zones, misplaced_well, probed_ft, untyped_well
from spreadable.law.books import REACHES, Law
from spreadable.law.nr151.definitions import DEEPEST
from spreadable.law.rule import Definition, Kind, Provision
from spreadable.logic.columns import Column, Ints, Mask, Numbers
from spreadable.logic.derived import Vouched
from spreadable.logic.terms import AtMost, Input, Rows, Term, TextInput, joined
from spreadable.progress import Progress

Figures = frozenset[tuple[NumberFact, float]]
"""Each fact of the ground, with each figure that it is compared with."""

THE_MAP = "the map"
OF_A_WELLS_KIND = (surroundings.community_well_ft, surroundings.noncommunity_well)
OF_A_WELLS_PLACE = (*OF_A_WELLS_KIND, surroundings.private_well_ft, surroundings.upslope_of_well)
"""The facts that a well of unknown kind leaves open."""

_NO_ZONES = Zones(np.zeros(0, np.int64), lambda: np.zeros(0, object), np.zeros(0), Rows(0, {}))
_already_cut: WeakKeyDictionary[Site, dict[Figures, list[Zones]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class MapFacts:
    known: Known
    runs: Runs
    zones: Zones
    zone_columns: Mapping[Input[Any], Column]
    """What is no fact: each row's zone, its acres, its probe and its well of unknown kind. Blank off the map."""
    on_piece: Ints
    """For each row, the place of its piece among those of the passes."""


def on_the_map(
    farm: FarmSnapshot, lying: PassPieces, by_zone: Mask, figures: Figures, progress: Progress | None
) -> MapFacts:
    """Return the map's facts for the ground on which some passes are `lying`, cut at least at `figures`.

    A pass that is not wanted `by_zone` gets only one zone of each piece.
    """
    site, places = farm.pieces.site or farm.site, lying.shapes
    is_mapped = places >= 0
    if not is_mapped.any():
        return MapFacts(Known.nothing(len(places)), lying.runs, _NO_ZONES, {}, np.arange(len(places)))
    zones = _zones(site, figures, np.unique(places[is_mapped]), progress)
    first, last = (np.searchsorted(zones.field, places, side) for side in ("left", "right"))
    lengths = np.where(is_mapped & by_zone[lying.runs.owner], last - first, 1)
    owner, number = spread_out(first, first + lengths)
    columns: dict[Input[Any], Column] = {
        soil.field_acres: Numbers.exactly(np.bincount(zones.field, zones.acres)[zones.field]),
        zone_acres: Numbers.exactly(zones.acres),
        zone_number: Numbers.exactly(np.arange(len(zones.field))),
    }
    if (shares := site.smallest_piece_share).min() < 1:
        columns[smallest_share] = Numbers.exactly(shares[zones.field])
    rows = zones.facts.changed(columns).take(np.where(is_mapped[owner], number, 0)).only_in(is_mapped[owner])
    if lying.is_cut.any():
        rows = _with_boundaries(rows, farm, lying.pieces[owner], lying.boundaries[owner])
    no_facts = {
        zone_acres,
        zone_number,
        smallest_share,
        probed_ft,
        untyped_well,
        misplaced_well,
        piece_number,
        boundary_acres,
    }
    carried = {each: rows.columns[each] for each in rows.columns if each in no_facts}
    return MapFacts(layer(rows, THE_MAP)[0], Runs(lying.runs.reduce(np.add, lengths)), zones, carried, owner)


def _with_boundaries(rows: Rows, farm: FarmSnapshot, pieces: Ints, boundaries: Ints) -> Rows:
    """Return `rows` with the piece of each that is on one, and the size of its whole boundary for its field's."""
    sizes = np.array([(each.acres, each.smallest_share) for each in farm.pieces.boundaries])[boundaries].T
    values = {
        piece_number: pieces + FIRST_PIECE,
        boundary_acres: sizes[0],
        soil.field_acres: sizes[0],
        smallest_share: sizes[1],
    }
    return rows.changed(
        {term: Numbers.exactly(each).where(pieces >= 0, rows.given(term)) for term, each in values.items()}
    )


def untyped_wells(page: Page, rows: slice = slice(None)) -> list[str]:
    """Return the names of the wells on whose kind some of the `rows` wait."""
    return _wells_waited_on(page, rows, untyped_well, OF_A_WELLS_KIND)


def misplaced_wells(page: Page, rows: slice = slice(None)) -> list[str]:
    """Return the names of the wells on whose true place some of the `rows` wait."""
    return _wells_waited_on(page, rows, misplaced_well, OF_A_WELLS_PLACE)


def _wells_waited_on(page: Page, rows: slice, well: TextInput, facts: Sequence[Fact[Any]]) -> list[str]:
    if well not in page.rows.columns:
        return []
    waiting = (page.needs.by_fact[fact][rows] for fact in facts if fact in page.needs.by_fact)
    names = page.rows.given(well).take(rows)
    return list(dict.fromkeys(names.labels[code] for each in waiting for code in names.codes[each].tolist() if code))


def with_thin_parts(known: Known, runs: Runs) -> Known:
    """Return `known` with `partly_silurian` for the deep zones of a field that NR 151.075 reaches elsewhere."""
    if runs.single:
        return known
    rows = known.rows
    thin = (rows[soil.silurian].bits == soil.silurian.bits("yes")) & (rows[soil.bedrock_ft].high <= DEEPEST.value)
    return known.assuming({soil.partly_silurian: "yes"}, THE_MAP, runs.any(thin)[runs.owner] & ~thin)


def _zones(site: Site, cuts: Figures, fields: Ints, progress: Progress | None) -> Zones:
    """Return the zones of `fields`, and perhaps of others. A field is cut once for as long as its map lives."""
    if site not in _already_cut:
        _already_cut[site] = _carried_over(site)
        site.lineage.last_cut = site
    kept = _already_cut[site]
    enough = (each for each in kept if each > cuts and not len(_uncut(fields, kept[each])))
    batches = kept.setdefault(cuts if cuts in kept else next(enough, cuts), [])
    if len(uncut := _uncut(fields, batches)):
        from spreadable.land.zones import zone  # Loads Shapely.

        figures = {fact: sorted(figure for each, figure in cuts if each is fact) for fact in _in_order(cuts)}
        report = (lambda done: progress(done, len(uncut))) if progress else None
        batches.append(zone(site, {**figures, **REACHES}, fields=uncut, progress=report))
    return _together([each for each in batches if np.isin(each.field, fields).any()])


def _carried_over(site: Site) -> dict[Figures, list[Zones]]:
    """Return the zones that were on a screen before the farm's map was edited, and that the edit did not reach."""
    if not (before := site.lineage.last_cut):
        return {}
    from spreadable.land.distances import LAYERS
    from spreadable.land.site_changes import untouched  # Loads Shapely.

    carried = {}
    for cuts, batches in _already_cut.get(before, {}).items():
        if drawn := [each for each in batches if each.is_drawn]:
            feet = (figure for fact, figure in cuts if fact in LAYERS)
            old, new = untouched(before, site, max([*feet, *chain(*REACHES.values())]))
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


def _in_order(cuts: Figures) -> list[NumberFact]:
    return sorted({fact for fact, _ in cuts}, key=lambda fact: fact.name)


def figures_for(law: Law, passes: Rows, *, any_job: bool) -> Figures:
    """Return the figures that the ground is compared with, by the provisions that may reach `passes` or `any_job`."""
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
