"""Which of the log's entries a machine's track records, and what a track shows beyond them."""

from collections import defaultdict
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from spreadable.facts import soil, work
from spreadable.facts.fact import NumberFact
from spreadable.farm.names import NOWHERE, Names
from spreadable.logic.columns import Floats, Numbers
from spreadable.logic.terms import Rows, joined

if TYPE_CHECKING:
    from spreadable.judging.amounts import Measure

MISMATCH = 1.1
"""A track and its entries disagree if one's amount is over this many times the other's."""
_AMOUNTS = {
    "gal": (work.rate_gal_ac, work.total_gal, work.load_gal),
    "ton": (work.rate_ton_ac, work.total_ton, work.load_ton),
}


class TrackedWork(NamedTuple):
    """The tracks and the rows of the log that are one pass: of one manure, on one field and day."""

    field: int
    day: float
    tracks: list[int]
    entries: list[int]


class _Manure(NamedTuple):
    source: str
    units: tuple[str, ...]

    def may_be(self, other: "_Manure") -> bool:
        """Return False if one is in gallons and the other in tons, or if they name unlike sources."""
        if {self.units, other.units} == {("gal",), ("ton",)}:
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


def with_tracks(log: Rows, tracks: Rows, fields: Names) -> Rows:
    """Return `log`, and after it the `tracks` that have no entry.

    Where a track shows much more manure than its entries, their amounts become ranges that reach up to the track's.
    """
    if not tracks.size:
        return log
    from spreadable.judging.amounts import GALLONS, TONS  # Loads the law.

    found = tracked_work(tracks, log, fields)
    highs = {fact: log.given(fact).high.copy() for fact in (*_AMOUNTS["gal"], *_AMOUNTS["ton"], work.acres)}
    for each, measure in product(found, (GALLONS, TONS)):
        if each.entries and tracks.stated(measure.rate)[each.tracks].any():
            own, entries = tracks.take(np.array(each.tracks)), log.take(np.array(each.entries))
            for fact, high in _raised(own, entries, measure).items():
                highs[fact][each.entries] = high
    log = log.changed({fact: Numbers(log.given(fact).low, high) for fact, high in highs.items() if fact in log.columns})
    alone = sorted(row for each in found if not each.entries for row in each.tracks)
    return joined([log, tracks.take(np.array(alone))]) if alone else log


def _raised(tracks: Rows, entries: Rows, measure: "Measure") -> dict[NumberFact, Floats]:
    """Return the most that each amount of `entries` may be, if `tracks` show much more than they can mean."""
    from spreadable.judging.amounts import hauled

    acres = tracks[work.acres].low
    tracked, covered = np.nansum(tracks.given(measure.rate).low * acres), acres.sum()
    whole = Numbers.exactly(np.full(entries.size, covered))
    logged = hauled(entries.changed({soil.field_acres: whole}), whole, measure).high.sum()
    if not 0 < MISMATCH * logged < tracked:
        return {}
    sizes = entries.given(work.acres).high
    return {
        measure.rate: np.maximum(entries.given(measure.rate).high, round(tracked / covered, 1)),
        work.acres: sizes * max(covered / (np.nansum(sizes) or covered), 1),
        **{fact: entries.given(fact).high * tracked / logged for fact in (measure.total, measure.load)},
    }


def _occasions(rows: Rows, fields: Names) -> list[tuple[int, float]]:
    return list(zip(fields.places(rows[soil.field]).tolist(), np.floor(rows[work.date].low).tolist(), strict=True))


def _manure(rows: Rows, row: int) -> _Manure:
    units = (unit for unit, facts in _AMOUNTS.items() if any(rows.given(fact).high[row] > 0 for fact in facts))
    return _Manure(rows[work.source].at(row), tuple(units))
