"""The day of each planned pass: one crew for liquid and one for solid work through each window's fields."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from spreadable.farm.kept_plan import PlanLine
from spreadable.planning.year.plan_results import ChosenLine
from spreadable.planning.year.plan_terms import DAY, days_from
from spreadable.planning.year.supplies import ROUNDING, Supply
from spreadable.planning.year.trial_passes import OpenDays


class _Task(NamedTuple):
    """A pass to schedule: its length, and the days on which it may start."""

    days: float
    """How long it takes."""
    first: dt.date
    """The earliest day on which it may start, as `last` is the latest."""
    best: dt.date
    last: dt.date


def dated(lines: Sequence[ChosenLine], sources: Sequence[Supply], kept: Sequence[PlanLine]) -> list[ChosenLine]:
    """Return `lines` on the days that their crews get to them, once their manure is there and before it overflows.

    A `kept` line keeps its day if it can. Each source's first pass goes early, and high-risk fields come last.
    """
    kept_days = {(each.field, each.window): each.day for each in kept}
    first_of = {(each.window, each.source): n for n, each in reversed(list(enumerate(lines))) if not each.is_risky}
    openers = set(first_of.values())

    def task(line: ChosenLine, days: OpenDays) -> _Task:
        if (day := kept_days.get((line.field, line.window))) and days.first <= day <= days.last:
            days = OpenDays(day, day, day)
        return _Task(line.amount / sources[line.of.supply].terms.spreader(line.unit).day, *days)

    def starts(open_days: Mapping[int, OpenDays]) -> dict[int, dt.date]:
        tasks, crews = {n: task(lines[n], each) for n, each in open_days.items()}, defaultdict(list)
        order = sorted(tasks, key=lambda n: (tasks[n].last, lines[n].is_risky, n not in openers, lines[n].of.supply))
        for n in order:
            crews[lines[n].window, lines[n].unit].append(n)
        days = {n: day for own in crews.values() for n, day in zip(own, _starts([tasks[n] for n in own]), strict=True)}
        return {n: days[n] for n in order}

    usual = starts({n: each.of.days for n, each in enumerate(lines)})
    taken, in_store = defaultdict[int, float](float), {}
    for n in sorted(usual, key=usual.__getitem__):
        own = lines[n].of
        in_store[n] = _days_in_store(sources[own.supply], taken[own.supply], lines[n].amount, own.days)
        taken[own.supply] += lines[n].amount
    found = starts(in_store)
    return [replace(each, facts={**each.facts, "date": str(found[n])}) for n, each in enumerate(lines)]


def overdrawing(source: Supply, lines: Sequence[PlanLine]) -> list[PlanLine]:
    """Return those of a source's `lines` that take more than it holds on their day."""
    in_order = sorted(lines, key=attrgetter("day"))
    by_day = dict(zip((each.day for each in in_order), accumulate(each.amount for each in in_order), strict=True))
    return [each for each in in_order if by_day[each.day] > source.held(each.day) + ROUNDING]


def _days_in_store(source: Supply, taken: float, amount: float, days: OpenDays) -> OpenDays:
    """Narrow a pass's `days` to those on which its manure is there and the source has not yet overflowed.

    `taken` is what earlier passes drew. If the source would overflow before the best day, the first day is best.
    """
    levels = {day: source.held(day) - taken for day in days_from(days.first, days.last)}
    first = next((day for day, level in levels.items() if level + ROUNDING >= amount), days.last)
    last = max(first, next((day for day, level in levels.items() if level > source.capacity), days.last))
    return OpenDays(first, first if last < days.best else max(first, days.best), last)


def _starts(tasks: Sequence[_Task]) -> list[dt.date]:
    """Return the day on which one crew starts each of its `tasks`. It takes them in order, centred on their best days.

    A crew with more work than days is taken to hire help, and spreads its work evenly.
    """
    work = sum(each.days for each in tasks)
    season = (max(each.last for each in tasks) - min(each.first for each in tasks)).days + 1
    pace, early = max(1, work / season), int(min(work, season) / 2) * DAY
    booked, starts = defaultdict[dt.date, float](float), []
    for task in tasks:
        open_, aim = days_from(task.first, task.last), task.best - early
        day = min(open_, key=lambda day: (max(booked[day] - pace, -1e-9), day < aim, abs(day - aim)))
        starts.append(day)
        left = task.days
        while left > (free := max(pace - booked[day], 0)) and day < task.last:
            booked[day], left, day = booked[day] + free, left - free, day + DAY
        booked[day] += left
    return starts
