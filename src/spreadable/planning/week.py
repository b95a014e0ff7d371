"""The week ahead: for each field and start hour, the rain to come, the verdict on a job, and the highest rate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import GiveOption
from spreadable.errors import InputError, Problem
from spreadable.evaluate.assumptions import Assumptions
from spreadable.evaluate.evaluation import Evaluation, evaluate
from spreadable.evaluate.jobs import Jobs
from spreadable.evaluate.results import Result
from spreadable.evaluate.weather_facts import Weather, rain_figures
from spreadable.facts.forecast import SOAKING_IN, today
from spreadable.facts.row import each_row
from spreadable.facts.soil import field
from spreadable.facts.work import date
from spreadable.farm.kept_plan import PlanLine
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.files.settings import read_rows
from spreadable.judging.known import Settings
from spreadable.judging.outcomes import Verdict
from spreadable.law.books import Law
from spreadable.logic.columns import Ints, Numbers
from spreadable.logic.units import day_number
from spreadable.planning.kept_lines import describes_a_job, kept_terms, lines_due, on_day
from spreadable.planning.usual_job import chosen_fields, usual_job
from spreadable.planning.week_forecast import HOURS, Outlook, WeekClock, fetched, forecast_warnings, hourly, points_of
from spreadable.progress import Progress

_STORM = 4
"""The `_wetness` rank of an hour with an inch of rain ahead."""


class Spell(NamedTuple):
    """A run of consecutive start hours with the same answer."""

    hours: range
    result: Result

    @property
    def merit(self) -> tuple[float, ...]:
        """A sort key: whether the job may be done, then how much the field can take, then the number of hours."""
        result = self.result
        return (
            result.is_open,
            result.max_rate.value != 0,
            result.max_rate.value is None,
            result.capacity or result.open_acres or result.max_rate.value or 0,
            result.verdict is not Verdict.PROHIBITED,
            len(self.hours),
        )


class FieldWeek(Struct, frozen=True, dict=True):
    name: str
    outlook: Outlook
    results: Sequence[Result]
    """For each start hour."""
    line: PlanLine | None = None
    """The line of the kept plan that is judged, if the user described no job."""

    def spells(self, hours: range = range(HOURS)) -> Iterator[Spell]:
        for _, alike in groupby(hours, self._answers.__getitem__):
            run = list(alike)
            yield Spell(range(run[0], run[-1] + 1), self.results[run[0]])

    def best(self, hours: range = range(HOURS)) -> Spell:
        """Return the safest start hours on which the job may be done: the driest first, and then by merit."""
        wetness = self._wetness
        runs = (list(run) for spell in self.spells(hours) for _, run in groupby(spell.hours, wetness.__getitem__))
        spells = (Spell(range(run[0], run[-1] + 1), self.results[run[0]]) for run in runs)
        return max(spells, key=lambda each: (*each.merit[:2], -wetness[each.hours.start], *each.merit[2:]))

    @property
    def best_window(self) -> Spell | None:
        """The week's best start hours, unless the field is closed all week or open only on the eve of a storm."""
        spell = self.best()
        is_open = spell.result.is_open or spell.result.max_rate.value != 0
        return spell if is_open and self._wetness[spell.hours.start] < _STORM else None

    @cached_property
    def _wetness(self) -> list[int]:
        """For each start hour, a rank of the rain in the two days after it. Unknown rain ranks above light rain."""
        rain = self.outlook.ahead
        most = np.where(np.isfinite(rain.high), rain.high, rain.low)
        ranks = {_STORM: most >= SOAKING_IN, 3: most >= SOAKING_IN / 4, 2: np.isinf(rain.high), 1: most > 0}
        return list(np.select(list(ranks.values()), list(ranks)).tolist())

    @cached_property
    def _answers(self) -> list[object]:
        distinct = {id(each): each for each in self.results}  # To compare results is slow.
        answers = {key: _answer(each) for key, each in distinct.items()}
        return [answers[id(each)] for each in self.results]


class Week(Struct, frozen=True):
    evaluation: Evaluation
    calendar: WeekClock
    fields: Sequence[FieldWeek]
    warnings: Sequence[Problem]

    @property
    def outlooks(self) -> list[Outlook]:
        return list(dict.fromkeys(each.outlook for each in self.fields))

    @property
    def served(self) -> dict[ForecastReply, list[str]]:
        """The names of the fields that each reply served, for the farm to keep."""
        served = defaultdict(list)
        for each in self.fields:
            if each.outlook.reply:
                served[each.outlook.reply].append(each.name)
        return served


def week(
    law: Law,
    farm: FarmSnapshot,
    settings: Settings,
    *,
    forecast: Path | None = None,
    now: str | None = None,
    services: Path | None = None,
    progress: Progress | None = None,
) -> Week:
    """Judge a job on each field at each hour. With no saved `forecast`, the Weather Service is asked.

    If `settings` describes no job and the kept plan has lines that are due, those are judged, on their fields.
    """
    calendar, places = WeekClock.starting(now), chosen_fields(farm, settings)
    if date in settings:
        raise InputError(
            "The week has its own dates, so leave the date out. It can start later.", GiveOption("now", "TIME")
        )
    due = lines_due(law, farm, calendar.times[0].date()) if farm.plan and not describes_a_job(settings) else []
    lines = {place: each for each in due if (place := farm.field_names.place(each.field)) in places}
    places = list(lines) or places
    points = points_of(farm, places)
    replies = dict.fromkeys(places, ForecastReply.saved_in(forecast)) if forecast else fetched(points, services)
    shared = {reply: Outlook.of(reply, calendar, settings) for reply in dict.fromkeys(map(replies.get, places))}
    outlooks = [shared[replies.get(place)] for place in places]

    jobs, job_of = _hourly_jobs(law, farm, settings, places, calendar, hourly(outlooks, calendar))
    if lines:
        rows = (
            on_day(lines[farm.field_names.place(row.text(field))], row.day(date) or today())
            for row in each_row(jobs.rows)
        )
        jobs = kept_terms(farm).govern(law, replace(jobs, rows=read_rows(rows)))
    assumptions = Assumptions(proposed=True) if lines else Assumptions(usual_job(farm, settings), any_rate=True)
    evaluation = evaluate(law, farm, jobs, assumptions, progress)
    results = _settled(evaluation)
    fields = [
        FieldWeek(farm.field_names[place], outlook, [results[job] for job in hours], lines.get(place))
        for place, outlook, hours in zip(places, outlooks, job_of.reshape(-1, HOURS).tolist(), strict=True)
    ]
    warnings = [*forecast_warnings(replies, points, calendar.now, settings, len(places)), *evaluation.stated.warnings]
    return Week(evaluation, calendar, fields, list(dict.fromkeys(warnings)))


def _answer(result: Result) -> object:
    """Return the parts of a result that the week shows, for comparing one hour with another."""
    return result.verdict, result.broken.keys(), result.needs, result.acres, result.max_rate, result.open_acres


def _settled(evaluation: Evaluation) -> list[Result]:
    """Return every result. Each page's answers are worked out at once, so that its workings need not be kept."""
    results = []
    for page, jobs in evaluation.pages_with(None):
        for result in page.some(jobs):
            _answer(result)
            results.append(result)
        page.drop_workings()
    return results


def _hourly_jobs(
    law: Law, farm: FarmSnapshot, settings: Settings, places: Sequence[int], calendar: WeekClock, weather: Weather
) -> tuple[Jobs, Ints]:
    """Return the jobs to judge, and the index of the job for each hour of each field in turn.

    The hours of one field and day share a job where no rule could tell their weather apart.
    """
    fields = np.repeat(places, HOURS)
    days = np.tile(np.array(list(map(day_number, calendar.days)))[calendar.day_of], len(places))
    figures, rain = rain_figures(law, farm, settings), (weather.rain.low, weather.rain.high)
    cells = (figures.searchsorted(end, "left") + figures.searchsorted(end, "right") for end in rain)
    kinds = np.column_stack([fields, days, weather.frost, weather.snow, weather.soaked, *cells])
    _, example, job_of = np.unique(kinds, axis=0, return_index=True, return_inverse=True)
    jobs = Jobs.on_fields(farm, fields[example], settings)
    rows = jobs.rows.changed({date: Numbers.exactly(days[example])})
    return replace(jobs, rows=rows, weather=weather.take(example), as_of=day_number(today())), job_of
