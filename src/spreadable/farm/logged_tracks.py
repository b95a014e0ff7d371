"""Which of the log's entries a machine's track records, and what a track shows beyond them."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from spreadable.facts import soil, work
from spreadable.farm.names import NOWHERE, Names
from spreadable.judging.amounts import GALLONS, MISMATCH, TONS, Measure, hauled
from spreadable.logic.columns import Floats, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import NumberInput, Rows, joined

_NEXT_DAYS = (-2, -1, 1, 2)
"""The days around an entry on which the rest of its job may have been tracked."""


class TrackedWork(NamedTuple):
    """The tracks and the rows of the log that are one pass: of one manure, on one field and day."""

    field: int
    day: float
    tracks: list[int]
    entries: list[int]


class _Manure(NamedTuple):
    source: str
    measures: tuple[Measure, ...]

    def may_be(self, other: "_Manure") -> bool:
        """Return False if one is in gallons and the other in tons, or if they name unlike sources."""
        if {self.measures, other.measures} == {(GALLONS,), (TONS,)}:
            return False
        if not (self.source and other.source):
            return True
        own = Names([self.source])
        return own.place(other.source) != NOWHERE or bool(own.could_mean(other.source))


def tracked_work(tracks: Rows, log: Rows, fields: Names) -> list[TrackedWork]:
    """Return the `tracks` in groups, each with the rows of `log` that it records. Called-off work has no track."""
    names, groups = fields.adding(tracks[soil.field]), defaultdict[tuple[int, float], list[TrackedWork]](list)
    manures = [_manure(tracks, row) for row in range(tracks.size)]

    def group_of(occasion: tuple[int, float], manure: _Manure) -> TrackedWork | None:
        return next((each for each in groups[occasion] if all(manures[at].may_be(manure) for at in each.tracks)), None)

    for row, occasion in enumerate(_occasions(tracks, names)):
        if not (group := group_of(occasion, manures[row])):
            groups[occasion].append(group := TrackedWork(*occasion, [], []))
        group.tracks.append(row)
    is_off = log.given(work.was_spread).bits == work.was_spread.bits("no")
    for row, occasion in enumerate(_occasions(log, names) if groups else ()):
        if occasion in groups and not is_off[row] and (group := group_of(occasion, _manure(log, row))):
            group.entries.append(row)
    return [each for own in groups.values() for each in own]


def with_tracks(log: Rows, tracks: Rows, fields: Names, size_of: Callable[[int], float | None]) -> Rows:
    """Return `log` with what its `tracks` add to each entry, and after it the tracks that have no entry.

    `size_of` gives the acres of the field at a place among `fields`, if they are known.
    """
    found, changes = tracked_work(tracks, log, fields), defaultdict[NumberInput, dict[int, Range]](dict)
    alone = defaultdict[tuple[int, float], list[int]](list)
    for each in (each for each in found if not each.entries):
        alone[each.field, each.day] += each.tracks
    for each, measure in product((each for each in found if each.entries), (GALLONS, TONS)):
        if not (rated := [row for row in each.tracks if tracks.stated(measure.rate)[row]]):
            continue
        near = (row for step in _NEXT_DAYS for row in alone.get((each.field, each.day + step), ()))
        others = [row for row in near if _manure(tracks, row) == _manure(tracks, rated[0])]
        size = size_of(each.field) or np.inf
        pass_ = _Comparison(log.take(np.array(each.entries)), tracks.take(np.array(rated)), measure, size)
        of_the_day = pass_.share_of(tracks.take(np.array([*rated, *others]))) if others else {}
        for fact, values in (pass_.doubts | of_the_day).items():
            changes[fact] |= {row: values.at(at) for at, row in enumerate(each.entries) if values.stated[at]}
    for fact, values_at in changes.items():
        new = Numbers.of([values_at.get(row) for row in range(log.size)])
        log = log.changed({fact: new.where(new.stated, log.given(fact))})
    unlogged = sorted(row for rows in alone.values() for row in rows)
    return joined([log, tracks.take(np.array(unlogged))]) if unlogged else log


class _Comparison(NamedTuple):
    """One day's entries beside their tracks, on a field of `size` acres."""

    entries: Rows
    tracks: Rows
    measure: Measure
    size: float

    @property
    def doubts(self) -> dict[NumberInput, Numbers]:
        """The tracks' rate, unless an entry states about as much; and acres up to the tracks', if those are more."""
        acres, rates = self.entries.given(work.acres), self.entries.given(self.measure.rate)
        covered, found = self.tracks[work.acres].low.sum(), {}
        logged = np.nansum(np.where(rates.stated & ~acres.stated, self.size, acres.high))
        rate = self.tracks[self.measure.rate].high.max() * max(self._layers(covered) / self._layers(logged), 1)
        if rate > MISMATCH * np.nan_to_num(rates.high).max():
            found[self.measure.tracked] = Numbers.exactly(np.full(self.entries.size, rate))
        if (more := min(covered, self.size) / acres.high.sum()) > MISMATCH:
            found[work.acres] = Numbers(acres.low, acres.high * more)
        return found

    def share_of(self, every_day: Rows) -> dict[NumberInput, Numbers]:
        """Return the entries' amounts cut to this day's, if they are those of the tracks of `every_day`."""
        covered, tracked = every_day[work.acres].low.sum(), self._hauled(every_day, 0).sum()
        logged, own = self._hauled(self.entries, covered), self._hauled(self.tracks, 0).sum()
        if self._layers(covered) > 1 or not max(MISMATCH * own, tracked / MISMATCH) < logged.sum() < MISMATCH * tracked:
            return {}
        share = own / tracked
        amounts = {fact: self.entries.given(fact).scaled(share, share) for fact in (self.measure.total, work.loads)}
        acres = logged / logged.sum() * self.tracks[work.acres].low.sum()
        return amounts | {work.acres: Numbers.exactly(acres.round(2))}

    def _hauled(self, rows: Rows, acres: float) -> Floats:
        """Return the most that each of `rows` hauled, if one with no acres of its own covered `acres`."""
        whole = Numbers.exactly(np.full(rows.size, acres))
        return hauled(rows.changed({soil.field_acres: whole}), whole, self.measure).high

    def _layers(self, acres: float) -> int:
        """Return how many times `acres` must have covered some of the field."""
        return max(math.ceil(acres / (MISMATCH * self.size)), 1) if self.size < np.inf else 1


def _occasions(rows: Rows, fields: Names) -> list[tuple[int, float]]:
    return list(zip(fields.places(rows[soil.field]).tolist(), np.floor(rows[work.date].low).tolist(), strict=True))


def _manure(rows: Rows, row: int) -> _Manure:
    own = rows.take(np.array([row]))
    return _Manure(own[work.source].at(0), tuple(each for each in (GALLONS, TONS) if each.given(own)[0]))
