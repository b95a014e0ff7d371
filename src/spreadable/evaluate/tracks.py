"""Tracked applications, judged by the ground that they covered and the rate that each spot got.

A piece of ground takes the place of a zone, so the same rules and totals judge it. What turns on the GPS's error is
neither a breach nor allowed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from shapely.geometry.base import BaseGeometry

from spreadable.errors import Problem
from spreadable.evaluate.results import Result, Results
from spreadable.evaluate.track_coverage import Pieces, TrackCoverage, coverages
from spreadable.facts import work
from spreadable.farm.names import NOWHERE, grouped
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import GALLONS, RATES, TONS
from spreadable.judging.applications import Applications
from spreadable.judging.coded import Coded
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import Known, constant, end_to_end
from spreadable.judging.outcomes import Verdict
from spreadable.judging.runs import Runs, copy_number, field_number, kept_off, piece_number, zone_acres, zone_number
from spreadable.land.grids import Grid, grown, shrunk
from spreadable.land.site import ACRE, Zones
from spreadable.law.rule import Rule
from spreadable.logic.columns import Column, Floats, Ints, Mask, Numbers
from spreadable.logic.terms import Input

_REMEMBERED_DAYS = 550
"""The track of a pass older than this is ignored: the pass is in no total, and is taken as logged."""
_SIZES = (work.acres, work.part, work.loads, GALLONS.total, TONS.total, GALLONS.tracked, TONS.tracked, *RATES)
_CELL = 1
"""In metres. An edge is known only to a cell, so a sure fault must lie that much deeper."""


class Fault(StrEnum):
    CLOSED = "on prohibited ground"
    TOO_MUCH = "over a limit"
    OUTSIDE = "outside the field"
    IN_DOUBT = "too near a limit's edge for the GPS to tell"


class Spot(Struct, frozen=True):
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


class JudgedTrack(Struct, frozen=True):
    coverage: TrackCoverage
    result: Result | None
    """The result for the ground that it covered. None if none of that lies on a mapped field."""
    spots: list[Spot]
    results: Mapping[int, Result]
    """The results that replace those from the log alone, by job index."""

    @property
    def warning(self) -> Problem | None:
        track = f'The track of "{self.coverage.ids[0]}"'
        if self.coverage.has_more:
            message = f"{track} shows more manure or a higher rate than the log, so later totals allow for either."
            return Problem(message, "Correct the log.")
        if self.coverage.is_whole:
            return None
        message = f"{track} shows less manure than the log, so it cannot clear that pass."
        return Problem(message, "Import the rest of the track, or correct the log.")


class _TrackResults(Results):
    """Results for tracked passes. One with any `Spot`, such as ground outside the field, is never allowed."""

    def __init__(
        self, judgement: Judgement, index: Ints, zones: Zones, spots: Sequence[list[Spot]], pieces: Mask | None = None
    ) -> None:
        """`pieces` masks the covered rows to judge. If it is None, the passes are judged as logged."""
        super().__init__(judgement, index, zones, done=True, only=pieces)
        self.tracked, self._spots = pieces is not None, spots
        self._has_spots = np.array(list(map(bool, spots)), np.bool_)

    @cached_property
    def verdict(self) -> Coded[Verdict]:
        zones, verdicts = self.page.verdicts, list(Verdict)
        banned = self.any(zones.prohibited) if self.tracked else ~self.any(zones.allowed | zones.cannot_tell)
        cases = {Verdict.PROHIBITED: banned, Verdict.CANNOT_TELL: self._has_spots | self.any(zones.cannot_tell)}
        codes = np.select(list(cases.values()), list(map(verdicts.index, cases)), verdicts.index(Verdict.ALLOWED))
        return Coded(codes, verdicts)

    @cached_property
    def suspect(self) -> Mask:
        return super().suspect | self._has_spots & self.verdict.equals(Verdict.CANNOT_TELL)

    def notes_of(self, place: int) -> tuple[str, ...]:
        spots = self._spots[place] if self.tracked and self.verdict[place] is Verdict.CANNOT_TELL else []
        return tuple(
            f"The track's GPS error leaves it open whether {spot.rules[0].cite} was kept."
            if spot.rules
            else "The track shows manure outside the field, on ground of which nothing is known."
            for spot in spots
        )


def judge_tracks(
    farm: FarmSnapshot, judgement: Judgement, zones: Zones, log_places: Ints, jobs: int
) -> list[JudgedTrack]:
    """Judge the tracks of the first `jobs` passes of `judgement`. `log_places` has each pass's place in the log."""
    every = list(coverages(farm, judgement, log_places))
    wanted = sorted((each for each in every if min(each.entries) < jobs), key=lambda each: each.entries)
    on_pieces = dict(_on_their_pieces(judgement, zones, every, wanted))
    ids = judgement.rows[work.id_].take(judgement.runs.first)
    found = []
    for each in wanted:
        result, spots = on_pieces[each]
        places = np.array(sorted(place for place in each.entries if place < jobs))
        results: dict[int, Result] = {}
        if result and (each.is_whole or result.verdict is Verdict.PROHIBITED):
            results = {place: replace(result, id=ids.at(place)) for place in places.tolist()}
        elif spots:
            by_the_log = _TrackResults(judgement, places, zones, [spots] * len(places))
            results = dict(zip(places.tolist(), by_the_log, strict=True))
        found.append(JudgedTrack(each, result, spots, results))
    return found


_OnPieces = Iterator[tuple[TrackCoverage, tuple[Result | None, list[Spot]]]]


def _on_their_pieces(
    judgement: Judgement, zones: Zones, every: Sequence[TrackCoverage], wanted: Sequence[TrackCoverage]
) -> _OnPieces:
    """Yield each `wanted` coverage with its result and spots. Each is judged on a copy of its field's passes."""
    numbers, runs = judgement.rows.given(zone_number).low, judgement.runs
    by_field = grouped(np.nan_to_num(judgement.rows.given(field_number).low[runs.first], nan=NOWHERE).astype(np.int64))
    farm_is_cut = piece_number in judgement.rows.columns
    placed: list[tuple[TrackCoverage, Pieces]] = []
    logs: list[Known] = []
    index = []
    for each in wanted:
        own = numbers[runs.rows(np.array([min(each.entries)]))]
        sharing = set(runs.owner[np.isin(numbers, own)].tolist() if farm_is_cut else ())
        near = (other for other in every if other.field == each.field or other.entries[0] in sharing)
        earlier = [other for other in near if other.is_whole and 0 < each.day - other.day < _REMEMBERED_DAYS]
        pieces = Pieces(each, zones.shapes[own[~np.isnan(own)].astype(np.int64)], earlier)
        if not (pieces.covered & pieces.in_field).any():
            yield each, (None, [Spot(Fault.OUTSIDE, (), pieces.covered, pieces.grid)])
            continue
        shown = {entry: other for other in (each, *earlier) for entry in other.entries}
        for entry in sorted({*by_field[each.field], *by_field.get(NOWHERE, ()), *sharing}):
            if entry == each.entries[0]:
                index.append(len(logs))
            if entry not in shown or entry == shown[entry].entries[0]:
                logs.append(_on_pieces(judgement, entry, pieces, own, shown.get(entry), len(placed)))
        placed.append((each, pieces))
    if placed:
        copies = Judgement(judgement.law, end_to_end(logs), Runs(np.array([each.rows.size for each in logs])))
        yield from _allowing_for_error(copies, np.array(index), zones, placed)


def _on_pieces(
    judgement: Judgement, entry: int, pieces: Pieces, zone_numbers: Floats, coverage: TrackCoverage | None, copy: int
) -> Known:
    """Return a pass's facts on each of `pieces`, which lie in some zones, at the rates of its `coverage` if any."""
    known, first = judgement.known, judgement.runs.first.item(entry)
    zones = np.minimum(pieces.zone, judgement.runs.lengths[entry] - 1)
    lies_on = np.ones(len(pieces), np.bool_)
    if known.rows.stated(piece_number)[first]:  # Its boundary may not be the track's.
        own = known.rows.given(zone_number).low[judgement.runs.rows(np.array([entry]))]
        same = zone_numbers[pieces.zone, None] == own
        zones, lies_on = same.argmax(axis=1), same.any(axis=1)
    known = known.take(first + zones if known.rows.stated(field_number)[first] else np.array([first]))
    size = known.rows.size
    if not lies_on.all():
        known = known.replaced(work.was_spread, constant(work.was_spread.bits("no"), size), "", ~lies_on)
    columns: dict[Input[Any], Column] = {
        copy_number: Numbers.exactly(np.full(size, copy)),
        kept_off: kept_off.blanks(size),
    }
    if known.rows.stated(zone_number).all():
        numbers, areas = np.arange(size, dtype=float), pieces.cells / ACRE
        columns |= {zone_number: Numbers(numbers, numbers), zone_acres: Numbers(areas, areas)}
    if coverage is None:
        return known.with_columns(columns)
    rates = pieces.rates(coverage)
    columns |= {fact: fact.blanks(size) for fact in _SIZES}
    columns |= {fact: rates.where(rates.high == 0, fact.blanks(size)) for fact in RATES}
    known = known.with_columns(columns)
    return known.replaced(coverage.measure.rate, rates, "the track", np.ones(size, np.bool_))


def _allowing_for_error(
    judgement: Judgement, index: Ints, zones: Zones, placed: Sequence[tuple[TrackCoverage, Pieces]]
) -> _OnPieces:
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
        counted, found = _counted_pieces(coverage, pieces, own)
        kept.append(counted)
        spots.append(found)
    results = _TrackResults(judgement, index, zones, spots, np.concatenate(kept))
    for result, (coverage, _), found in zip(results, placed, spots, strict=True):
        yield coverage, (result, found)


def _counted_pieces(
    coverage: TrackCoverage, pieces: Pieces, failing: dict[tuple[Rule, bool], Mask]
) -> tuple[Mask, list[Spot]]:
    """Return the pieces that count toward the verdict, and the spots at fault.

    `failing[rule, True]` masks the pieces that surely break a rule, and `failing[rule, False]` those that may.
    """
    covered = pieces.touching(pieces.covered)
    every, failing = failing, {key: rows for key, rows in failing.items() if (rows & covered).any()}
    sure = {key: cells for key, cells in _each_beyond_error(coverage, pieces, failing) if cells.any()}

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
    if not spots:
        spots += _within_error(
            coverage, pieces, {key: rows for key, rows in every.items() if (key[0], False) not in sure}
        )
    reach = coverage.error_m + _CELL
    if (astray := pieces.covered & shrunk(~pieces.in_field, reach)).any():
        spots.append(Spot(Fault.OUTSIDE, (), grown(astray, reach) & pieces.covered & ~pieces.in_field, pieces.grid))
    return (kept if kept.any() else covered), spots


def _within_error(coverage: TrackCoverage, pieces: Pieces, failing: dict[tuple[Rule, bool], Mask]) -> list[Spot]:
    """Return a spot for the covered ground where GPS error leaves it open whether a rule is broken, if there is any."""
    doubtful: dict[Rule, Mask] = {}
    for (rule, is_sure), rows in failing.items():
        ground = pieces.ground(rows)
        if _is_of_amounts(rule):
            cells = pieces.less_seams(ground & pieces.covered)
        else:
            cells = (grown(ground, coverage.error_m) if is_sure else ground) & pieces.covered
        if cells.any():
            doubtful[rule] = doubtful.get(rule, cells) | cells
    cells = np.logical_or.reduce(list(doubtful.values()))
    return [Spot(Fault.IN_DOUBT, tuple(doubtful), cells, pieces.grid)] if doubtful else []


def _each_beyond_error(
    coverage: TrackCoverage, pieces: Pieces, failing: dict[tuple[Rule, bool], Mask]
) -> Iterator[tuple[tuple[Rule, bool], Mask]]:
    """Yield each key of `failing` with its `_beyond_error` cells, computed once for rules that fail alike."""
    found: dict[tuple[bool, bytes], Mask] = {}
    for (rule, is_sure), rows in failing.items():
        if (alike := (_is_of_amounts(rule), rows.tobytes())) not in found:
            found[alike] = _beyond_error(coverage, pieces, rule, rows)
        yield (rule, is_sure), found[alike]


def _beyond_error(coverage: TrackCoverage, pieces: Pieces, rule: Rule, failing: Mask) -> Mask:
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
