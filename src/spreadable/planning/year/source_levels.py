"""The stock that a source's level starts from, and what comes in after it. Plans and the storage report share both."""

import datetime as dt
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from spreadable.actions import SetRow
from spreadable.errors import Problem
from spreadable.facts import work
from spreadable.farm.herd import STORED, manure_made, source_rows
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.timeline import AFTER_HARVEST, crop_year_of
from spreadable.nutrients.livestock import DAYS_A_YEAR
from spreadable.phrases import spoken_date

DAY = dt.timedelta(days=1)
_MID_FALL = (10, 23)
"""The month and day in the middle of the usual fall window."""


class Stock(NamedTuple):
    """What a source holds on a day, before that day's passes."""

    day: dt.date
    amount: float
    is_dated: bool = True
    """If not, it is that of mid-fall, and every pass of its crop year comes off it."""


def first_day(year: int) -> dt.date:
    """Return the day on which a crop year starts."""
    return dt.date(year - 1, *divmod(AFTER_HARVEST, 100))


def mid_fall(year: int) -> dt.date:
    return dt.date(year - 1, *_MID_FALL)


def days_from(first: dt.date, last: dt.date) -> list[dt.date]:
    """Return the days from `first` to `last`, with both."""
    return [first + number * DAY for number in range((last - first).days + 1)]


def stated_stocks(farm: FarmSnapshot, source: str, unit: str, year: int, planned: Iterable[int] = ()) -> list[Stock]:
    """Return a source's dated stocks up to the end of a crop year, oldest first; or else its undated one.

    That is of the fall in which the earliest of these opens: `year`, the `planned` years and the kept plan.
    """
    rows = [(row.day(work.date), row.number(STORED[unit]) or 0.0) for row in source_rows(farm, source, STORED[unit])]
    opening = mid_fall(min([year, *planned, *(farm.plan.years if farm.plan else ())]))
    dated = [Stock(day, amount) for day, amount in rows if day and crop_year_of(day) <= year]
    return dated or [Stock(opening, amount, is_dated=False) for day, amount in rows if not day][-1:]


def daily_inflow(farm: FarmSnapshot, source: str, year: int, yearly: float) -> Callable[[dt.date], float]:
    """Return what comes in on a day. `yearly` is the amount of crop year `year`, and of any that is not known."""

    @cache
    def of_year(other: int) -> float:
        made = None if other == year else manure_made(farm, other).get(source)
        return (made.amount if made else yearly) / DAYS_A_YEAR

    return lambda day: of_year(crop_year_of(day))


def undated(source: str, unit: str, day: dt.date) -> Problem:
    message = f'The stock of "{source}" has no date, so it is taken to be that of {spoken_date(day)}.'
    cure = SetRow(TableKind.SOURCES, {"source": source, "date": "DATE", STORED[unit].name: "AMOUNT"})
    return Problem(message, "Give its level with the day on which it was measured.", actions=(cure,))
