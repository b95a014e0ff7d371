"""Lays passes on the farm's map: a row for each zone of a pass's field, with what the map says of that zone."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.evaluate.field_zones import Figures, zones_of
from spreadable.evaluate.layering import layer
from spreadable.evaluate.pass_pieces import PassPieces
from spreadable.facts import soil, surroundings
from spreadable.facts.fact import Fact
from spreadable.farm.field_pieces import FIRST_PIECE
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known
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
from spreadable.land.site import Zones, misplaced_well, probed_ft, untyped_well
from spreadable.law.nr151.definitions import DEEPEST
from spreadable.logic.columns import Column, Ints, Mask, Numbers
from spreadable.logic.terms import Input, Rows, TextInput
from spreadable.progress import Progress

THE_MAP = "the map"
OF_A_WELLS_KIND = (surroundings.community_well_ft, surroundings.noncommunity_well)
OF_A_WELLS_PLACE = (*OF_A_WELLS_KIND, surroundings.private_well_ft, surroundings.upslope_of_well)
"""The facts that a well of uncertain location leaves open."""

_NO_FACTS = (
    zone_acres,
    zone_number,
    smallest_share,
    piece_number,
    boundary_acres,
    probed_ft,
    untyped_well,
    misplaced_well,
)
_NO_ZONES = Zones(np.zeros(0, np.int64), lambda: np.zeros(0, object), np.zeros(0), Rows(0, {}))


class MapFacts(Struct, frozen=True):
    known: Known
    runs: Runs
    zones: Zones
    zone_columns: Mapping[Input[Any], Column]
    """Columns that are not facts, such as each row's zone number, acres and probe depth. Blank off the map."""
    on_piece: Ints
    """For each row, the index of its piece in the `PassPieces`."""


def on_the_map(
    farm: FarmSnapshot, lying: PassPieces, by_zone: Mask, figures: Figures, progress: Progress | None
) -> MapFacts:
    """Return the map's facts for each zone under the passes in `lying`, with fields cut at least at `figures`.

    A pass for which `by_zone` is false gets only one zone of each piece.
    """
    site, places = farm.pieces.site or farm.site, lying.shapes
    is_mapped = places >= 0
    if not is_mapped.any():
        return MapFacts(Known.nothing(len(places)), lying.runs, _NO_ZONES, {}, np.arange(len(places)))
    zones = zones_of(site, figures, np.unique(places[is_mapped]), progress)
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
    carried: dict[Input[Any], Column] = {each: rows.columns[each] for each in rows.columns if each in _NO_FACTS}
    return MapFacts(layer(rows, THE_MAP)[0], Runs(lying.runs.reduce(np.add, lengths)), zones, carried, owner)


def _with_boundaries(rows: Rows, farm: FarmSnapshot, pieces: Ints, boundaries: Ints) -> Rows:
    """Return `rows` with, for those on a piece, the piece's number and its boundary's acres as `field_acres`."""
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
    """Return the names of the wells whose unknown type leaves some of `rows` undecided."""
    return _wells_waited_on(page, rows, untyped_well, OF_A_WELLS_KIND)


def misplaced_wells(page: Page, rows: slice = slice(None)) -> list[str]:
    """Return the names of the wells whose uncertain location leaves some of `rows` undecided."""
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
