"""Totals for loose passes: those whose day, field or farm is in doubt, and so may overlap many others.

A pool is a group of passes that may share ground. A guest is a member that is in the pool only because of its doubt: it
may overlap any other member. Each sum is the difference of two cumulative sums over a pool, so passes are never
compared pair by pair.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.facts.fact import Fact
from spreadable.facts.soil import field, field_meant
from spreadable.facts.whole_farm import farm
from spreadable.facts.work import date, part
from spreadable.judging.runs import (
    Runs,
    farm_unnamed,
    fields_meant,
    ground_numbers,
    meant_fields,
    spread_out,
    strangely_named,
    whole_numbers,
)
from spreadable.judging.runs import copy_number as copy
from spreadable.judging.timeline import AFTER_HARVEST, Timeline, crop_years
from spreadable.law.running_totals import NEW_WINTER, WEEK, Period
from spreadable.logic.columns import Floats, Ints, Mask, Numbers
from spreadable.logic.derived import calendar

NAMED = 5
"""How many doubtful passes are named behind one total, from each end of its period."""
_LAST_DAY = 100_000
"""After every date."""
_SCALE, _VAST = 10_000, 1e9
"""Amounts are summed as integers, times `_SCALE`, which is exact. Each is first capped at `_VAST`."""


class _Pools(Struct, frozen=True):
    """Parallel arrays with an entry for each pass in each of its pools: the pass, the pool, and if it is a guest."""

    fact: Fact[Any]
    """The fact whose doubt makes a pass a guest in these pools."""
    member: Ints
    pool: Ints
    is_guest: Mask


class LoosePasses:
    """Adds up what loose passes contribute. Its arrays are by pass or piece; its public methods work by row."""

    def __init__(self, timeline: Timeline, runs: Runs) -> None:
        runs = runs.by_piece(timeline.rows)
        self._line, self._runs, self._rows = timeline, runs, timeline.rows.take(runs.first)
        self._windows: dict[Period, tuple[Ints, Ints]] = {}

    def __bool__(self) -> bool:
        return bool(self._pools)

    def earlier(self, period: Period, amount: Numbers, surely: Mask, possibly: Mask) -> Numbers:
        """Return what the loose passes add to each row's total, and what the rest add to a loose one's."""
        most = self._runs.reduce(np.maximum, np.where(possibly, amount.high, 0))
        covers_all = surely & ~self._line.ground.partial & ~self._line.rows.stated(part)
        least = self._runs.reduce(np.minimum, np.where(covers_all, amount.low, 0))
        high = sum((self._most(pools, period, most) for pools in self._pools), np.zeros(len(most)))
        return Numbers(self._least(period, least), high).take(self._runs.owner)

    def in_doubt(self, period: Period, possibly: Mask) -> Iterator[tuple[Fact[Any], Mask]]:
        """Yield each fact, with the rows in which doubt about it means that a counted pass may lie under them."""
        counted = self._runs.any(possibly).astype(float)
        for pools in self._pools:
            is_guest = np.isin(np.arange(len(counted)), pools.member[pools.is_guest])
            yield pools.fact, (is_guest & (self._most(pools, period, counted) > 0))[self._runs.owner]

    def behind(self, period: Period, possibly: Mask, asked: Mask) -> Iterator[tuple[Fact[Any], Ints, Ints]]:
        """Yield (fact, rows, guests): pairs of an `asked` row and a counted guest that may lie under it."""
        for pools in self._pools:
            (first, last), (opens, expires) = self._times, self._window(period)
            guests = np.flatnonzero(pools.is_guest & self._runs.any(possibly)[pools.member])
            hosts = np.flatnonzero(self._runs.any(asked)[pools.member])
            for some in (guests[first[pools.member[guests]] == 0], guests[first[pools.member[guests]] > 0]):
                for keys, bounds, back in ((first, last, NAMED), (expires, opens, 0)):
                    index = _Index(pools.pool[some], keys[pools.member[some]])
                    start, at, end = index.around(pools.pool[hosts], bounds[pools.member[hosts]])
                    host, place = spread_out(np.maximum(at - back, start), np.minimum(at - back + NAMED, end))
                    later, earlier = pools.member[hosts[host]], pools.member[some[index.order[place]]]
                    meet = (first[earlier] < last[later]) & (expires[earlier] >= opens[later]) & (earlier != later)
                    meet &= (self._lane[earlier] != self._lane[later]) | (pools.fact is date)
                    pair, rows = spread_out(
                        *(self._runs.first[later[meet]] + each for each in (0, self._runs.lengths[later[meet]]))
                    )
                    yield pools.fact, rows[asked[rows]], self._runs.first[earlier[meet]][pair][asked[rows]]

    @cached_property
    def _lane(self) -> Ints:
        grounds = self._line.farm[self._runs.first] << 32 | ground_numbers(self._rows) + 1
        return np.unique(grounds, return_inverse=True)[1]

    @cached_property
    def _pools(self) -> list[_Pools]:
        line, first = self._line, self._runs.first
        if not line.strays.any() and line.rows.columns.keys().isdisjoint((fields_meant, strangely_named, farm_unnamed)):
            return []
        everyone, fields, no_field = np.arange(len(first)), ground_numbers(self._rows), line.no_field[first]
        unnamed = self._rows.stated(farm_unnamed)
        farms = self._numbers(copy) + 1 if unnamed.any() else line.farm[first]
        on_field = farms << 32 | fields + 1
        guests, pools = meant_fields(self._rows)
        found = (
            _Pools(date, everyone, self._lane, line.no_date[first] & ~no_field),
            _Pools(field, everyone, farms, no_field),
            _Pools(farm, everyone, on_field, unnamed & ~no_field),
            _Pools(field_meant, everyone, farms, self._rows.stated(strangely_named)),
            _Pools(
                field_meant,
                np.concatenate([everyone, guests]),
                np.concatenate([on_field, farms[guests] << 32 | pools + 1]),
                np.arange(len(first) + len(guests)) >= len(first),
            ),
        )
        return [
            _Pools(each.fact, each.member, np.unique(each.pool, return_inverse=True)[1], each.is_guest)
            for each in found
            if each.is_guest.any()
        ]

    def _most(self, pools: _Pools, period: Period, amounts: Floats) -> Floats:
        """Return the most that `pools` can put under each pass, beyond what is already counted on its own ground."""
        member, guest = pools.member, pools.is_guest[:, None]
        steps = np.ceil((np.minimum(amounts, _VAST) * _SCALE).round(3)).astype(np.int64)
        values = np.column_stack([steps, np.isinf(amounts)])[member]
        sums = np.where(
            guest,
            self._before(period, member, pools.pool, values),
            self._before(period, member, pools.pool, values * guest),
        )
        if pools.fact in (farm, field_meant):
            lanes = np.unique(pools.pool << 32 | self._lane[member], return_inverse=True)[1]
            sums -= self._before(period, member, lanes, values) * guest
        most = np.zeros(len(amounts))
        np.maximum.at(most, member, np.where(sums[:, 1] > 0, np.inf, sums[:, 0] / _SCALE))
        return most

    def _before(self, period: Period, member: Ints, pool: Ints, values: Ints) -> Ints:
        """Return the sum of `values` over the others in each member's pool that may come before it in its period."""
        first, last, opens, expires = (each[member] for each in (*self._times, *self._window(period)))
        begun, expired = _Index(pool, first).below(pool, last, values), _Index(pool, expires).below(pool, opens, values)
        return begun - expired - values * (first < last)[:, None]

    def _least(self, period: Period, amounts: Floats) -> Floats:
        """Return the least that lies under each pass, from pairs of passes in which either has a range of dates."""
        spans, pool = self._line.no_date[self._runs.first], self._lane
        amounts = amounts * ~self._line.no_field[self._runs.first]
        if not (amounts.any() and (spans & (self._days[0] > 0)).any()):
            return np.zeros(len(amounts))
        (first, last), opens = self._times, self._at(self._start(period, self._days[1]))
        if period is Period.CROP_YEAR:
            years = crop_years(self._rows)
            own = np.where(years.uncertain, -1 - np.arange(len(pool)), years.low).astype(np.int64)
            pool, opens = np.unique(pool << 32 | own & 0xFFFF_FFFF, return_inverse=True)[1], np.zeros_like(opens)
        steps = np.floor((np.minimum(amounts, _VAST) * _SCALE).round(3)).astype(np.int64)
        values = np.column_stack([steps, steps * spans])
        sums = _Index(pool, last).below(pool, first, values) - _Index(pool, first).below(pool, opens, values)
        return np.asarray(np.maximum(np.where(spans, sums[:, 0], sums[:, 1]), 0) / _SCALE)

    @cached_property
    def _days(self) -> tuple[Ints, Ints]:
        """Each pass's earliest and latest day."""
        dates = self._rows[date]
        low, high = (np.floor(np.clip(end, 0, _LAST_DAY)).astype(np.int64) for end in (dates.low, dates.high))
        return low, high

    @cached_property
    def _times(self) -> tuple[Ints, Ints]:
        """Each pass's earliest and latest time, as sort keys. Passes on one known day keep the timeline's order."""
        turn = np.argsort(np.argsort(self._line.turn[self._runs.first])) + 1
        (low, high), is_loose = self._days, self._line.no_date[self._runs.first]
        return self._at(low) + turn * ~is_loose, np.where(is_loose, self._at(high + 1) - 1, self._at(high) + turn)

    def _window(self, period: Period) -> tuple[Ints, Ints]:
        """Return the earliest start of each pass's period, and the latest period start that may still include it."""
        if period not in self._windows:
            low, high = self._days
            if period is Period.CROP_YEAR:
                years = crop_years(self._rows)
                low = np.fmin(low, _day(years.low - 1, AFTER_HARVEST)).astype(np.int64)
                high = np.fmax(high, _day(years.high, AFTER_HARVEST) - 1).astype(np.int64)
            self._windows[period] = self._at(self._start(period, low)), self._at(high + 1) - 1
        return self._windows[period]

    @staticmethod
    def _start(period: Period, days: Ints) -> Ints:
        if period is Period.WINTER:
            year, month_day = calendar(days.astype(float))
            days = _day(year - (month_day < NEW_WINTER), NEW_WINTER).astype(np.int64)
        return np.maximum(days - (WEEK - 1) * (period is Period.WEEK), 0)

    def _at(self, days: Ints) -> Ints:
        return days * (len(self._runs) + 2)

    def _numbers(self, term: Any) -> Ints:
        return whole_numbers(self._rows, term)


class _Index:
    """Some keys, sorted within their pools."""

    def __init__(self, pool: Ints, keys: Ints) -> None:
        self._distinct, rank = np.unique(keys, return_inverse=True)
        self.order = np.lexsort((rank, pool))
        self._sorted = (pool << 32 | rank)[self.order]

    def around(self, pool: Ints, bounds: Ints) -> tuple[Ints, Ints, Ints]:
        """Return three positions in `order` for each pool: its start, its first key at or over the bound, its end."""
        start, at, end = (
            self._sorted.searchsorted(each)
            for each in (pool << 32, pool << 32 | self._distinct.searchsorted(bounds), pool + 1 << 32)
        )
        return start, at, end

    def below(self, pool: Ints, bounds: Ints, values: Ints) -> Ints:
        """Return the sum of `values` over the keys of each pool that are under the bound."""
        sums = np.pad(np.cumsum(values[self.order], axis=0), ((1, 0), (0, 0)))
        start, at, _ = self.around(pool, bounds)
        return np.asarray(sums[at] - sums[start])


def _day(years: Floats, month_day: int) -> Floats:
    """Return the day number of `month_day` (month * 100 + day) in each of `years`. NaN where the year is NaN."""
    month, day = divmod(month_day, 100)
    months = ((np.nan_to_num(years, nan=1970) - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    return np.where(np.isnan(years), np.nan, months.astype("datetime64[D]").astype(np.int64) + day - 1)
