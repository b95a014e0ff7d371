"""The later days on which a broken rule might come out otherwise."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from spreadable.facts.work import date
from spreadable.judging.timeline import AFTER_HARVEST, ON_BARE_GROUND
from spreadable.law.rule import Rule
from spreadable.law.running_totals import NEW_WINTER, WEEK, Earlier, Period
from spreadable.logic.derived import DaysAfter, MonthDay, calendar
from spreadable.logic.terms import AtMost, Rows

LONGEST_WAIT = 200
"""The most days to look ahead. From late fall, that reaches spring planting."""

_FRESH_STARTS = {Period.CROP_YEAR: (ON_BARE_GROUND, AFTER_HARVEST), Period.WINTER: (NEW_WINTER,)}


def later_days(rule: Rule, rows: Rows, row: int) -> Iterator[int]:
    """Yield the later days when a season of `rule` turns, a planting window opens, or a pass drops out of a total."""
    when = rows[date].at(row)
    if not math.isfinite(when.high) or math.floor(when.low) != math.floor(when.high):
        return
    today = math.floor(when.low)
    yield from (day for day in _turning_points(rule, rows, row, today) if today < day <= today + LONGEST_WAIT)


def _turning_points(rule: Rule, rows: Rows, row: int, today: int) -> Iterator[int]:
    for test in rule.lawful.tests:
        if not isinstance(test, AtMost):
            continue
        # A season within an exemption only makes a blank claim an open one, and that is no way out.
        if isinstance(test.term, MonthDay) and test not in rule.unless.tests:
            yield from _turns(today, test.edge)
        elif isinstance(test.term, DaysAfter) and math.isfinite(start := rows[test.term.start].at(row).high):
            yield math.floor(start) + math.floor(test.edge) + 1
    for total in rule.inputs:
        if isinstance(total, Earlier) and rows[total].at(row).high > 0:
            if total.period in _FRESH_STARTS:
                yield from (day for start in _FRESH_STARTS[total.period] for day in _turns(today, start - 1))
            else:
                yield from range(today + 1, today + (WEEK if total.period is Period.WEEK else 1) + 1)


@cache
def _turns(today: int, month_day: float) -> list[int]:
    """Return the coming days on which the test `date <= month_day` changes its result."""
    before = calendar(today + np.arange(LONGEST_WAIT + 1.0))[1] <= month_day
    return [today + 1 + day for day in np.flatnonzero(np.diff(before)).tolist()]
