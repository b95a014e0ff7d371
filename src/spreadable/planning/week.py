"""The week ahead: for each field and start hour, the rain to come, the verdict on a job, and the highest rate."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from spreadable.errors import InputError, Problem
from spreadable.facts.soil import field
from spreadable.facts.work import date
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.gridded_forecast import ForecastReply
from spreadable.judging.results import Verdict
from spreadable.law.books import Law
from spreadable.planning.calendar import HOURS, Calendar
from spreadable.planning.hours import Answer, judge
from spreadable.planning.job import Job
from spreadable.planning.outlook import Outlook, fetched, hourly, misgivings, points_of
from spreadable.progress import Progress
from spreadable.store.kept_forecasts import keep
from spreadable.store.loading import load


class Spell(NamedTuple):
    """Start hours on end that have one answer."""

    hours: range
    answer: Answer

    @property
    def merit(self) -> tuple[float, ...]:
        """First whether the job may be done, then how much the field can take, and then for how long."""
        answer = self.answer
        return (
            answer.is_open,
            answer.takes_some,
            answer.max_rate.value is None,
            answer.capacity or answer.open_acres or answer.max_rate.value or 0,
            answer.verdict is not Verdict.PROHIBITED,
            len(self.hours),
        )


@dataclass(frozen=True)
class FieldWeek:
    name: str
    outlook: Outlook
    answers: Sequence[Answer]
    """For each start hour."""

    def spells(self, hours: range = range(HOURS)) -> Iterator[Spell]:
        for answer, alike in groupby(hours, self.answers.__getitem__):
            run = list(alike)
            yield Spell(range(run[0], run[-1] + 1), answer)

    def best(self, hours: range = range(HOURS)) -> Spell:
        """The earliest of those with most merit."""
        return max(self.spells(hours), key=lambda spell: spell.merit)


@dataclass(frozen=True)
class Week:
    farm: FarmSnapshot
    law: Law
    job: Job
    calendar: Calendar
    fields: Sequence[FieldWeek]
    warnings: Sequence[Problem]

    @property
    def outlooks(self) -> list[Outlook]:
        return list(dict.fromkeys(each.outlook for each in self.fields))


def week(
    farm_path: Path,
    law: Law,
    settings: Mapping[str, object],
    *,
    forecast: Path | None = None,
    now: str | None = None,
    services: Path | None = None,
    progress: Progress | None = None,
) -> Week:
    """With no saved `forecast`, the Weather Service is asked for each field's. The farm keeps every reply used."""
    farm, calendar = load(farm_path).snapshot, Calendar.starting(now)
    job = Job.on(farm, settings)
    if date in job.stated:
        raise InputError("The week has its own dates, so leave out --set date. To start it later, use --now.")
    names = {place: farm.fields[field].at(place) for place in job.fields}
    points = points_of(farm, job.fields)
    replies = dict.fromkeys(names, ForecastReply.saved_in(forecast)) if forecast else fetched(points, services)

    shared = {reply: Outlook.of(reply, calendar, job) for reply in dict.fromkeys(map(replies.get, names))}
    outlooks = [shared[replies.get(place)] for place in names]
    answers, warnings = judge(law, farm, job, calendar, hourly(outlooks, calendar), progress)
    warnings = [*misgivings(replies, points, calendar.now, job), *warnings, *_keep(Path(farm_path), replies, names)]
    return Week(farm, law, job, calendar, list(map(FieldWeek, names.values(), outlooks, answers)), warnings)


def _keep(farm: Path, replies: Mapping[int, ForecastReply], names: Mapping[int, str]) -> list[Problem]:
    """A farm that cannot be written to still gets its answer."""
    served = defaultdict(list)
    for place, reply in replies.items():
        served[reply].append(names[place])
    try:
        keep(farm, served)
    except InputError as error:
        return [Problem("The forecast was not kept, so a later check cannot use it.", str(error))]
    return []
