"""A count of days as ISO 8601, to as many places as it takes to get the same count back."""

import datetime as dt
from decimal import Decimal

from spreadable.facts.forecast import DAY
from spreadable.logic.units import date_of, day_number

PATTERN = r"\d{4}-\d\d-\d\d(?: \d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"

_PLACES = (0, 3, 9)
"""Of a second. A float that counts the days since 1970 is coarser than the last."""


def spell(days: float) -> str:
    """For example "2026-10-14", "2026-10-14 06:30" or "2026-10-14 06:30:15.250"."""
    exact = Decimal(days) * DAY
    rounded = [round(exact, places) for places in _PLACES]
    whole_days, seconds = divmod(next((each for each in rounded if float(each / DAY) == days), rounded[-1]), DAY)
    minutes, second = divmod(seconds, 60)
    clock = " {:02}:{:02}".format(*divmod(int(minutes), 60)) if seconds else ""
    return f"{date_of(int(whole_days))}{clock}" + (f":{'0' * (second < 10)}{second:f}" if second else "")


def parse(text: str) -> float:
    """Text that matches `PATTERN`. Raises `ValueError` if there is no such day or time."""
    day = day_number(dt.date.fromisoformat(text[:10]))
    if not (clock := text[11:]):
        return float(day)
    time = dt.time.fromisoformat(clock)
    return float((day * DAY + 3_600 * time.hour + 60 * time.minute + Decimal(clock[6:] or 0)) / DAY)
