"""A job on every field at every start hour.

The totals and the budget are worked out once for each field and day. Only the weather changes within a day, and hours
whose weather the rules cannot tell apart are judged once.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from spreadable.checking.forecasts import Weather, with_weather
from spreadable.checking.trials import Trials
from spreadable.errors import Problem
from spreadable.facts.fact import Fact, Level
from spreadable.facts.soil import field, field_acres
from spreadable.facts.weather import rain_24h_in
from spreadable.facts.work import acres, date, id_, part
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import at_rate
from spreadable.judging.applications import Applications
from spreadable.judging.judgement import completed
from spreadable.judging.known import constant
from spreadable.judging.limits import STEP
from spreadable.judging.results import Limit, Verdict
from spreadable.judging.runs import zone_acres
from spreadable.law.books import Law
from spreadable.law.rule import Rule
from spreadable.logic.batch import row_set
from spreadable.logic.columns import Column, Floats, Ints, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input, Rows
from spreadable.logic.units import day_number
from spreadable.planning.calendar import HOURS, Calendar
from spreadable.planning.job import LAST_MINUTE, Job
from spreadable.progress import Progress


@dataclass(frozen=True)
class Answer:
    """For one field, from one start hour."""

    verdict: Verdict
    broken: tuple[Rule, ...]
    closing: tuple[Rule, ...]
    """Those of them that are broken all over the field."""
    needs: tuple[str, ...]
    acres: tuple[float, float, float] | None
    """Of a mapped field: allowed, prohibited and cannot-tell."""
    max_rate: Limit
    open_acres: float | None
    """The ground that can take the highest rate. None if its size is not known."""

    @property
    def is_open(self) -> bool:
        """Whether the job may be done as it is, on some of the field."""
        return self.verdict in (Verdict.ALLOWED, Verdict.PARTLY_ALLOWED)

    @property
    def takes_some(self) -> bool:
        return self.max_rate.value != 0

    @property
    def capacity(self) -> float | None:
        """In gallons or tons. None if no rule caps it, or the acres are not known."""
        if not self.takes_some:
            return 0
        return None if self.max_rate.value is None or self.open_acres is None else self.max_rate.value * self.open_acres


def judge(
    law: Law, farm: FarmSnapshot, job: Job, calendar: Calendar, weather: Weather, progress: Progress | None
) -> tuple[list[list[Answer]], list[Problem]]:
    """Each field's answers by hour, and the warnings. `weather` has a row for each hour of each field in turn."""
    trials = Trials(law, farm, _daily(farm, job, calendar), {**job.assumed, **job.stated}, progress)
    trial_of = (np.arange(len(job.fields))[:, None] * len(calendar.days) + calendar.day_of).ravel()
    _, example, kind = np.unique(
        np.column_stack([trial_of, weather.frost, weather.snow, *_rain_cells(trials, trial_of, weather.rain)]),
        axis=0,
        return_index=True,
        return_inverse=True,
    )
    trial = trial_of[example]
    turn = np.arange(len(trial)) - np.searchsorted(trial, trial)
    answers = np.empty(len(trial), object)
    for each in range(turn.max() + 1):  # In each turn, every trial that has another kind of weather meets it.
        due = turn == each
        answers[due] = list(_answers(_in_weather(trials, farm, job, trial[due], weather.take(example[due]))))
    return answers[kind].reshape(-1, HOURS).tolist(), list(dict.fromkeys(trials.warnings))


def _daily(farm: FarmSnapshot, job: Job, calendar: Calendar) -> Rows:
    """A trial for each day of each field in turn. The ground that passes can share is that of a dry day."""
    days = np.tile([day_number(day) + LAST_MINUTE for day in calendar.days], len(job.fields))
    names = farm.fields[field].take(np.repeat(job.fields, len(calendar.days)))
    return Rows(len(days), {field: names, date: Numbers(days, days), rain_24h_in: constant(Range(0, 0), len(days))})


def _rain_cells(trials: Trials, trial_of: Ints, rain: Numbers) -> Iterator[Ints]:
    """Where each hour's rain falls among the figures that it is compared with. Those are the same all over a field."""
    judgement = trials.case.judgement
    rows = judgement.rows.take(judgement.runs.first[trial_of]).changed({rain_24h_in: rain})
    for variable in judgement.law.diagrams.variables:
        if variable.term.reads([rain_24h_in]):
            values = rows[variable.term]
            yield from (np.searchsorted(variable.edges, end) for end in (values.low, values.high))


def _in_weather(trials: Trials, farm: FarmSnapshot, job: Job, chosen: Ints, weather: Weather) -> Applications:
    """The weather goes over what was stated, and the presumptions then fill only what is still blank."""
    case = trials.case
    place = np.minimum(np.searchsorted(chosen, case.runs.owner), len(chosen) - 1)
    rows = completed(case.law, with_weather(case.stated, weather.take(place), "the forecast", farm))[0].rows
    of_the_day = (fact for fact in (*rows.columns, *case.judgement.rows.columns) if _is_of_the_day(fact))
    columns: dict[Input[Any], Column] = {fact: rows.given(fact) for fact in of_the_day}
    if not job.has_rate:
        columns |= at_rate(case.judgement.rows, np.full(rows.size, STEP))
    return trials.varied(chosen, columns)


def _is_of_the_day(term: Input[Any]) -> bool:
    return isinstance(term, Fact) and term.level is Level.DAY


def _answers(jobs: Applications) -> Iterator[Answer]:
    page, zones = jobs.page, jobs.page.verdicts
    by_verdict = np.column_stack([jobs.acres(rows) for rows in (zones.allowed, zones.prohibited, zones.cannot_tell)])
    ids, everyone = page.judgement.rows[id_], page.batch.everyone
    all_over = {rule: ~jobs.any(everyone ^ rows) for rule, rows in zones.broken.items() if rows}
    for place, (row, sizes, room) in enumerate(
        zip(jobs.tightest(page.max_rate).tolist(), by_verdict.tolist(), _open_acres(jobs).tolist(), strict=True)
    ):
        yield Answer(
            jobs.verdict[place],
            jobs.broken_rules[place],
            tuple(rule for rule in jobs.broken_rules[place] if all_over[rule][place]),
            (*(fact.name for fact in jobs.needs[place]), *jobs.earlier_needs.names(place, ids)),
            None if math.isnan(sizes[0]) else tuple(sizes),
            page.max_rate[row],
            None if math.isnan(room) else room,
        )


def _open_acres(jobs: Applications) -> Floats:
    """NaN where they are not known. A job on some acres, or on one part, has a rate that holds only for those."""
    rows, first = jobs.page.rows, jobs.runs.first
    takes = jobs.page.max_rate.value > 0
    unmapped = np.where(takes, rows.given(field_acres).low, 0)[first]
    room = np.where(rows.stated(zone_acres)[first], jobs.acres(row_set(takes)), unmapped)
    whole = np.where(rows.stated(part)[first], np.nan, room)
    return np.where(rows.stated(acres)[first], np.fmin(room, rows.given(acres).low[first]), whole)
