"""The start hours of the coming week, and the local days that they fall on."""

import datetime as dt
import math
import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spreadable.errors import InputError
from spreadable.facts.forecast import HOUR, WISCONSIN, local
from spreadable.logic.columns import Floats, Ints

HOURS = 7 * 24


@dataclass(frozen=True)
class Calendar:
    now: float

    @classmethod
    def starting(cls, now: str | None) -> "Calendar":
        """From a time in ISO 8601, which is local unless it has an offset; or else from the present."""
        if now is None:
            return cls(time.time())
        try:
            given = dt.datetime.fromisoformat(now.strip().upper())
        except ValueError:
            given = None
        if not given or not 2000 <= given.year < 3000:
            raise InputError(f'--now "{now}" is not a time. Write it as 2026-10-14T06:00, or with Z after it for UTC.')
        return cls(given.replace(tzinfo=given.tzinfo or WISCONSIN).timestamp())

    @cached_property
    def starts(self) -> Floats:
        return (math.ceil(self.now / HOUR) + np.arange(HOURS, dtype=float)) * HOUR

    @cached_property
    def times(self) -> list[dt.datetime]:
        """Each start on the local clock, and then the end of the last hour."""
        return [local(each) for each in (*self.starts.tolist(), self.starts[-1] + HOUR)]

    @cached_property
    def days(self) -> dict[dt.date, range]:
        """The hours of each day. A whole day has 23 or 25 when the clocks change."""
        dates = [each.date() for each in self.times[:HOURS]]
        return {day: range(dates.index(day), dates.index(day) + dates.count(day)) for day in dict.fromkeys(dates)}

    @cached_property
    def day_of(self) -> Ints:
        """Each hour's place among the days."""
        return np.repeat(np.arange(len(self.days)), [len(hours) for hours in self.days.values()])

    @property
    def midnight(self) -> float:
        """The end of today."""
        return dt.datetime.combine(local(self.now).date() + dt.timedelta(days=1), dt.time(), WISCONSIN).timestamp()
