"""The day of each planned pass: one crew for liquid and one for solid work through each window's fields."""

import datetime as dt
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

_DAY = dt.timedelta(days=1)


class Haul(NamedTuple):
    crew: Hashable
    """Hauls with the same crew are done one after another."""
    days: float
    """How long it takes."""
    best: dt.date
    first: dt.date
    """The earliest day on which it may start, as `last` is the latest."""
    last: dt.date


def starting_days(hauls: Sequence[Haul]) -> list[dt.date]:
    """Return the day on which each haul starts. A crew takes its hauls in order, centred on their best days.

    A crew with more work than days is taken to hire help, and spreads its work evenly.
    """
    places, days = defaultdict[Hashable, list[int]](list), dict[int, dt.date]()
    for place, each in enumerate(hauls):
        places[each.crew].append(place)
    for own in places.values():
        days |= dict(zip(own, _of_one_crew([hauls[place] for place in own]), strict=True))
    return [days[place] for place in range(len(hauls))]


def _of_one_crew(hauls: Sequence[Haul]) -> list[dt.date]:
    work = sum(each.days for each in hauls)
    season = (max(each.last for each in hauls) - min(each.first for each in hauls)).days + 1
    pace, early = max(1, work / season), int(min(work, season) / 2) * _DAY
    booked, starts = defaultdict[dt.date, float](float), []
    for haul in hauls:
        open_ = [haul.first + number * _DAY for number in range((haul.last - haul.first).days + 1)]
        aim = haul.best - early
        day = min(open_, key=lambda day: (max(booked[day] - pace, -1e-9), day < aim, abs(day - aim)))
        starts.append(day)
        left = haul.days
        while left > (free := max(pace - booked[day], 0)) and day < haul.last:
            booked[day], left, day = booked[day] + free, left - free, day + _DAY
        booked[day] += left
    return starts
