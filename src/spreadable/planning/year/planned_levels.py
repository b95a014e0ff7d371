"""A source's level under a year's planned passes: the days on which each can go, and what overflows."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from spreadable.farm.kept_plan import PlanLine
from spreadable.planning.year.source_levels import DAY, days_from, first_day
from spreadable.planning.year.supplies import Supply
from spreadable.planning.year.trial_passes import OpenDays

_ROUNDING = 0.5


class Overflow(NamedTuple):
    day: dt.date
    """The first on which the source is over its capacity."""
    amount: float
    """The most by which it is."""


def days_in_store(source: Supply, taken: float, amount: float, days: OpenDays) -> OpenDays:
    """Narrow a pass's `days` to those on which its manure is there and the source has not yet overflowed.

    Earlier passes have `taken` some. If the source would be full before the best day, the pass goes as soon as it can.
    """
    levels = {day: source.held(day) - taken for day in days_from(days.first, days.last)}
    first = next((day for day, level in levels.items() if level + _ROUNDING >= amount), days.last)
    last = max(first, next((day for day, level in levels.items() if level > source.capacity), days.last))
    return OpenDays(first, first if last < days.best else max(first, days.best), last)


def overdrawing(source: Supply, lines: Sequence[PlanLine]) -> list[PlanLine]:
    """Return those of a source's `lines` that take more than it holds on their day."""
    in_order = sorted(lines, key=attrgetter("day"))
    by_day = dict(zip((each.day for each in in_order), accumulate(each.amount for each in in_order), strict=True))
    return [each for each in in_order if by_day[each.day] > source.held(each.day) + _ROUNDING]


def overflow(source: Supply, lines: Sequence[PlanLine], year: int, today: dt.date) -> Overflow | None:
    """Return how a source overflows under its `lines`, from `today` to the end of a crop year."""
    hauls, over = defaultdict[dt.date, float](float), dict[dt.date, float]()
    start = max(today, first_day(year), source.stock.day if source.stock and source.is_from_herd else today)
    for line in lines:
        hauls[max(line.day, start)] += line.amount
    most = source.capacity
    for day in days_from(start, first_day(year + 1) - DAY):
        most += hauls[day]
        if source.held(day) > most + _ROUNDING:
            over[day] = source.held(day) - most
    return Overflow(min(over), round(max(over.values()), 1)) if over else None
