"""Which earlier applications may share ground, and a period, with each later one."""

import datetime as dt
from functools import cached_property

import numpy as np

from spreadable.facts.crop import crop_cover, crop_year
from spreadable.facts.soil import field_acres
from spreadable.facts.work import acres, date, part
from spreadable.judging.overlap import SLACK, Ground
from spreadable.judging.parts import part_key
from spreadable.judging.runs import (
    boundary_acres,
    copy_number,
    crosses_a_part,
    farm_number,
    farm_unnamed,
    ground_numbers,
    job_number,
    on_trial,
    sequence,
    whole_numbers,
    zone_number,
)
from spreadable.logic.columns import Floats, Ints, Mask, Numbers, Texts
from spreadable.logic.derived import calendar
from spreadable.logic.terms import Rows

AFTER_HARVEST, ON_BARE_GROUND = 901, 701
"""When the next crop year starts, as month * 100 + day, if the record does not say."""


class Timeline:
    """The rows in order of time, and the field that each surely lies on."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.farm, fields = whole_numbers(rows, farm_number), ground_numbers(rows) + 1
        if copy_number in rows.columns:
            self.farm = np.unique(whole_numbers(rows, copy_number) << 32 | self.farm, return_inverse=True)[1]
        self.field = self.farm * (fields.max(initial=0) + 1) + fields
        """A number for each row's ground. Each zone of a mapped field counts as a field of its own."""
        if zone_number in rows.columns:
            zones = np.nan_to_num(rows.given(zone_number).low).astype(np.int64)
            self.field = np.unique(self.field * (zones.max() + 1) + zones, return_inverse=True)[1]
        names_fields = (np.bincount(self.farm, fields > 0) > 0) | (farm_unnamed in rows.columns and fields.any())
        self.no_field: Mask = (fields == 0) & names_fields[self.farm]
        """The rows that name no field. If none of a farm's rows names one, they count as all on one field."""

        dates = rows[date]
        self.no_date: Mask = np.floor(dates.low) != np.floor(dates.high)
        self.strays = self.no_date | self.no_field
        time = np.where(self.no_date, 0, dates.low)
        self.day = np.floor(time).astype(np.int64)
        entered = np.argsort(rows[sequence].low, kind="stable") if sequence in rows.columns else None
        if (time != self.day).any():
            time = self._after_the_days_others(time, np.arange(rows.size) if entered is None else entered)
        self._by_time = (
            np.argsort(time, kind="stable") if entered is None else entered[np.argsort(time[entered], kind="stable")]
        )
        self.order = self._by_time[stable_order(self.field[self._by_time])]
        """The rows sorted by field, and then by time. Sums are several times faster in this order."""

    def _after_the_days_others(self, time: Floats, entered: Ints) -> Floats:
        """Return `time`, with each pass that has no hour put after those entered before it on its ground and day."""
        counted = np.where(self.rows.stated(on_trial), 0, time - self.day)

        def latest(group: Ints, hours: Floats) -> Floats:
            order = entered[np.lexsort((self.day[entered], group[entered]))]
            starts = run_numbers(group[order]) + run_numbers(self.day[order])
            distinct, rank = np.unique(hours, return_inverse=True)
            found = np.empty(len(order))
            found[order] = distinct[np.maximum.accumulate(starts * len(distinct) + rank[order]) % len(distinct)]
            return found

        hours = np.maximum(latest(self.field, counted), latest(self.farm, counted * self.no_field))
        if self.no_field.any():
            hours = np.where(self.no_field, latest(self.farm, counted), hours)
        return np.where(time == self.day, self.day + hours, time)

    def in_order(self, rows: Mask) -> Mask:
        return rows[self.order] if 0 < np.count_nonzero(rows) < len(rows) else rows

    @cached_property
    def turn(self) -> Ints:
        """Each row's place in the order of time."""
        turn = np.empty_like(self._by_time)
        turn[self._by_time] = np.arange(len(turn))
        return turn

    @cached_property
    def crop_year(self) -> Numbers:
        """Each row's crop year. It is meaningless for a row with no date."""
        return _crop_years(self.rows, days := calendar(self.day), days)

    @cached_property
    def year_open(self) -> Mask:
        return self.crop_year.uncertain

    @cached_property
    def crowded_parts(self) -> Mask:
        """The rows of named parts whose acres, in a crop year, do not fit in their field. Such parts overlap."""
        sized = np.flatnonzero(self.rows.stated(part) & self.rows.stated(acres) & ~self.strays)
        crowded = np.zeros(self.rows.size, np.bool_)
        if len(sized):
            years = np.unique(
                self.field[sized] << 16 | self.crop_year.high[sized].astype(np.int64), return_inverse=True
            )[1]
            _, example, parts = np.unique(years << 32 | self.parts.codes[sized], return_index=True, return_inverse=True)
            sizes = np.zeros(len(example))
            np.maximum.at(sizes, parts, self.rows[acres].high[sized])
            room = self.rows[field_acres].low[sized]
            crowded[sized] = (np.bincount(years[example], sizes)[years] > room * SLACK + 1e-7) & (room > 0)
        return crowded

    @cached_property
    def parts(self) -> Texts:
        return self.rows[part].names(part_key)

    @cached_property
    def ground(self) -> Ground:
        covered, whole = self.rows[acres], self.rows[field_acres]
        is_placed = self.rows.stated(part) | self.rows.stated(job_number)
        partial = self.rows.stated(acres) & ~is_placed & (covered.low < whole.high)
        if crosses_a_part in self.rows.columns:  # However small, it does not lie side by side with the others.
            covered = Numbers(covered.low, np.where(self.rows.stated(crosses_a_part), np.inf, covered.high))
        if boundary_acres not in self.rows.columns:
            return Ground(covered, whole, partial)
        sizes = np.nan_to_num(self.rows.given(boundary_acres).low, nan=1)
        return Ground(covered / Numbers.exactly(sizes), whole / Numbers.exactly(sizes), partial, sizes)


def crop_year_of(day: dt.date) -> int:
    """Return the crop year that `day` feeds, where nothing else is known."""
    return day.year + (100 * day.month + day.day >= AFTER_HARVEST)


def crop_years(rows: Rows) -> Numbers:
    """Return each row's crop year, or the years that it may be. It is blank where nothing bounds it."""
    dates = rows[date]
    is_bounded = np.isfinite(dates.low) & np.isfinite(dates.high)
    years = _crop_years(rows, *(calendar(np.where(is_bounded, end, 0)) for end in (dates.low, dates.high)))
    return years.where(is_bounded | ~rows.given(crop_year).uncertain, crop_year.blanks(rows.size))


def _crop_years(rows: Rows, first: tuple[Floats, Floats], last: tuple[Floats, Floats]) -> Numbers:
    """Return each row's crop years. `first` and `last` are (year, month * 100 + day) of its range of dates."""
    cover, bare = rows[crop_cover], crop_cover.bits("none")
    ends = (*first, ~cover.may_be(crop_cover.anything & ~bare)), (*last, cover.may_be(bare))
    by_date = Numbers(
        *(year + ((day >= AFTER_HARVEST) | is_bare & (day >= ON_BARE_GROUND)) for year, day, is_bare in ends)
    )
    if crop_year not in rows.columns:
        return by_date
    stated = rows.given(crop_year)
    near = Numbers(*(np.clip(end, first[0] - 1, last[0] + 1) for end in (stated.low, stated.high)))
    return stated.where(~stated.uncertain, near.where(stated.stated, by_date))


def stable_order(keys: Ints) -> Ints:
    """Return a stable argsort of `keys`. Sorting keys made distinct is several times faster than NumPy's own."""
    size = max(len(keys), 1)
    if int(keys.max(initial=0)) >= 2**63 // size - 1:
        return np.argsort(keys, kind="stable")
    return np.sort(keys * size + np.arange(len(keys))) % size


def run_numbers(ordered: Ints) -> Ints:
    """Return a number for each run of equal values, from 0 up."""
    return np.cumsum(np.diff(ordered, prepend=ordered[:1]) != 0)
