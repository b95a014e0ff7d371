"""Tracked applications, judged by the ground that they covered and the rate that each spot got.

A piece of ground takes the place of a zone, so the same rules and totals judge it. What a GPS error could explain is
then set aside.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from shapely.geometry.base import BaseGeometry

from spreadable.auditing.coverage import Coverage, Pieces
from spreadable.checking.case import Case
from spreadable.facts import work
from spreadable.facts.farm import farm
from spreadable.facts.soil import field
from spreadable.judging.amounts import GALLONS, RATES, TONS
from spreadable.judging.answers import results
from spreadable.judging.applications import Applications
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import Known
from spreadable.judging.results import Doubt, Result, Verdict
from spreadable.judging.runs import Runs, zone_acres, zone_number
from spreadable.land.grids import Grid, grown, shrunk
from spreadable.land.site import ACRE
from spreadable.law.rule import Rule
from spreadable.logic.columns import Column, Floats, Ints, Mask, Numbers, Texts, name_key
from spreadable.logic.terms import Input, joined

_REMEMBERED_DAYS = 550
"""An older pass is in no total, and is taken as the log has it."""
_SIZES = (work.acres, work.part, work.loads, GALLONS.total, TONS.total, *RATES)
_CELL = 1
"""In metres. An edge is known only to a cell, and the driver gets the benefit of that too."""


class Fault(StrEnum):
    CLOSED = "on prohibited ground"
    TOO_MUCH = "over a limit"
    OUTSIDE = "outside the field"


@dataclass(frozen=True)
class Spot:
    fault: Fault
    rules: tuple[Rule, ...]
    cells: Mask
    grid: Grid

    @property
    def acres(self) -> float:
        return int(np.count_nonzero(self.cells)) / ACRE

    @property
    def shape(self) -> BaseGeometry:
        return self.grid.outline(self.cells)

    @property
    def place(self) -> Floats:
        """The middle of one of its cells."""
        rows, columns = np.nonzero(self.cells)
        return np.array(
            [[self.grid.west + columns[len(rows) // 2] + 0.5, self.grid.north - rows[len(rows) // 2] - 0.5]]
        )


@dataclass(frozen=True)
class Tracked:
    coverage: Coverage
    result: Result | None
    """None if none of it lies on a mapped field."""
    spots: list[Spot]


def judge_tracks(case: Case, coverages: Sequence[Coverage], wanted: Sequence[Coverage]) -> Iterator[Tracked]:
    """All in one judgement, in which each of the `wanted` has a copy of its field's log."""
    assert case.zones is not None
    numbers, by_field = case.judgement.rows.given(zone_number).low, _by_field(case)
    placed: list[tuple[Coverage, Pieces]] = []
    logs: list[Known] = []
    lengths: list[int] = []
    index = []
    for each in wanted:
        zones = numbers[case.runs.rows(np.array(each.entries[:1]))]
        earlier = [
            o for o in coverages if o.field == each.field and o.is_whole and 0 < each.day - o.day < _REMEMBERED_DAYS
        ]
        pieces = Pieces(each, case.zones.shapes[zones[~np.isnan(zones)].astype(np.int64)], earlier)
        if not (pieces.covered & pieces.in_field).any():
            yield Tracked(each, None, [Spot(Fault.OUTSIDE, (), pieces.covered, pieces.grid)])
            continue
        shown = {entry: other for other in (each, *earlier) for entry in other.entries}
        for entry in sorted([*by_field[each.field], *by_field[""]]):
            if entry == each.entries[0]:
                index.append(len(lengths))
            if entry not in shown or entry == shown[entry].entries[0]:
                logs.append(_on_pieces(case, entry, pieces, shown.get(entry), len(placed)))
                lengths.append(logs[-1].rows.size)
        placed.append((each, pieces))
    if placed:
        judgement = Judgement(case.law, _end_to_end(logs), Runs(np.array(lengths)))
        yield from _allowing_for_error(judgement, np.array(index), placed)


def _by_field(case: Case) -> dict[str, list[int]]:
    names, found = case.stated.rows[field], defaultdict(list)
    for entry, row in enumerate(case.runs.first.tolist()):
        found[name_key(names.at(row))].append(entry)
    return found


def _on_pieces(case: Case, entry: int, pieces: Pieces, coverage: Coverage | None, copy: int) -> Known:
    known, first = case.judgement.known, case.runs.first.item(entry)
    known = known.take(first + pieces.zone if known.rows.stated(field)[first] else np.array([first]))
    size = known.rows.size
    columns: dict[Input[Any], Column] = {farm: Texts.constant(str(copy), size)}
    if known.rows.stated(zone_number).all():
        numbers, areas = np.arange(size, dtype=float), pieces.cells / ACRE
        columns |= {zone_number: Numbers(numbers, numbers), zone_acres: Numbers(areas, areas)}
    if coverage is None:
        return Known(known.rows.changed(columns), known.origins)
    rates = pieces.rates(coverage)
    columns |= {fact: fact.blanks(size) for fact in _SIZES}
    columns |= {fact: rates.where(rates.high == 0, fact.blanks(size)) for fact in RATES}
    known = Known(known.rows.changed(columns), known.origins)
    return known.replaced(coverage.measure.rate, rates, "the track", np.ones(size, np.bool_))


def _end_to_end(logs: Sequence[Known]) -> Known:
    """With where each fact came from."""
    rows, starts = joined([each.rows for each in logs]), np.cumsum([0, *(each.rows.size for each in logs)])
    origins: dict[Any, dict[str, Mask]] = defaultdict(lambda: defaultdict(lambda: np.zeros(rows.size, np.bool_)))
    for start, each in zip(starts.tolist(), logs, strict=False):
        for fact, sources in each.origins.items():
            for origin, supplied in sources:
                origins[fact][origin][start : start + len(supplied)] |= supplied
    return Known(rows, {fact: tuple(sources.items()) for fact, sources in origins.items()})


def _allowing_for_error(
    judgement: Judgement, index: Ints, placed: Sequence[tuple[Coverage, Pieces]]
) -> Iterator[Tracked]:
    everywhere = Applications(judgement, index)
    verdicts, mask = everywhere.page.verdicts, everywhere.page.batch.mask
    failing = {
        (rule, is_sure): mask(rows)
        for is_sure, of_rules in ((True, verdicts.broken), (False, verdicts.in_doubt))
        for rule, rows in of_rules.items()
        if rows
    }
    kept, spots = [], []
    for first, (coverage, pieces) in zip(everywhere.runs.first.tolist(), placed, strict=True):
        own = {key: rows[first : first + len(pieces)] for key, rows in failing.items()}
        standing, found = _standing(coverage, pieces, own)
        kept.append(standing)
        spots.append(found)
    for result, (coverage, _), found in zip(
        results(Applications(judgement, index, np.concatenate(kept))), placed, spots, strict=True
    ):
        yield Tracked(coverage, _as_done(result, found), found)


def _standing(coverage: Coverage, pieces: Pieces, failing: dict[tuple[Rule, bool], Mask]) -> tuple[Mask, list[Spot]]:
    """The pieces that count, and the faults. `failing` has those that surely break each rule, and those that may."""
    covered = pieces.touching(pieces.covered)
    failing = {key: rows for key, rows in failing.items() if (rows & covered).any()}
    sure = {(rule, is_sure): _beyond_error(coverage, pieces, rule, rows) for (rule, is_sure), rows in failing.items()}
    sure = {key: cells for key, cells in sure.items() if cells.any()}

    def any_of(keys: Any) -> Mask:
        return np.asarray(np.logical_or.reduce([np.zeros_like(covered), *(failing[key] for key in keys)]))

    faulty = pieces.touching(np.logical_or.reduce([np.zeros_like(pieces.covered), *sure.values()]))
    only_faulty = faulty & ~any_of(key for key in failing if key[1] and key not in sure)
    shows_all = all((failing[key] & only_faulty).any() for key in sure)
    kept = covered & (~any_of(failing) | (only_faulty if shows_all else faulty))

    spots = []
    for fault in (Fault.CLOSED, Fault.TOO_MUCH):
        rules = tuple(rule for rule, is_sure in sure if is_sure and _is_of_amounts(rule) == (fault is Fault.TOO_MUCH))
        if rules:
            spots.append(Spot(fault, rules, np.logical_or.reduce([sure[rule, True] for rule in rules]), pieces.grid))
    reach = coverage.error_m + _CELL
    if (astray := pieces.covered & shrunk(~pieces.in_field, reach)).any():
        spots.append(Spot(Fault.OUTSIDE, (), grown(astray, reach) & pieces.covered & ~pieces.in_field, pieces.grid))
    return (kept if kept.any() else covered), spots


def _beyond_error(coverage: Coverage, pieces: Pieces, rule: Rule, failing: Mask) -> Mask:
    """The covered ground that would still fail a rule if the track were off by its error; or all that fails, if that is
    most of the pass. Where two swaths overlap, each may be off."""
    ground, of_amounts = pieces.ground(failing), _is_of_amounts(rule)
    failed = ground & pieces.covered
    if 2 * np.count_nonzero(failed) > np.count_nonzero(pieces.covered):
        return failed
    reach = coverage.error_m + _CELL * (not of_amounts)
    return grown(shrunk(ground if of_amounts else ground | ~pieces.in_field, reach) & failed, reach) & failed


def _is_of_amounts(rule: Rule) -> bool:
    return not rule.inputs.isdisjoint(RATES)


def _as_done(result: Result, spots: Sequence[Spot]) -> Result:
    """Every piece was spread, so the worst decides. Of the ground outside the field nothing is known."""
    acres, result = result.acres or {}, replace(result, tracked=True)
    if acres.get(Verdict.PROHIBITED):
        return replace(result, verdict=Verdict.PROHIBITED, doubt=None)
    if spots:
        note = "The track shows manure outside the field, on ground of which nothing is known."
        return replace(result, verdict=Verdict.CANNOT_TELL, doubt=Doubt.SUSPECT, notes=(*result.notes, note))
    if result.verdict is Verdict.PARTLY_ALLOWED:
        return replace(result, verdict=Verdict.CANNOT_TELL, doubt=Doubt.FARM_OR_FIELD)
    return result
