"""The week sorted for reading: fields by days, the best windows, and why the rest are shut."""

import datetime as dt
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from spreadable.actions import SetFact
from spreadable.errors import Problem
from spreadable.evaluate.results import Result
from spreadable.facts.fact import Fact
from spreadable.facts.forecast import local
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.weather import rain_24h_in, runoff_forecast, soil_condition
from spreadable.judging.known import Value, words
from spreadable.judging.outcomes import Verdict
from spreadable.law.rule import Rule
from spreadable.planning.week import FieldWeek, Spell, Week
from spreadable.questions.prompts import question_ahead
from spreadable.reports.digest import Line, assumed_notes, checked_against
from spreadable.reports.maps.atlas import rounded_down, says, spoken_rate

RUNOFF_RISK = "http://www.manureadvisorysystem.wi.gov/runoffrisk/index"
KEY = (
    "A cell gives the day's best start hours, and what the field can then take at its highest rate. * means only at a "
    'lower rate than the job\'s, "no" that the job is prohibited all day, and "?" that a fact is missing.'
)
_OF_THE_GROUND = {fact.name for fact in soil_condition.implies["dry"]}
_OF_THE_SKY = {rain_24h_in.name, runoff_forecast.name}
_FIELDS_NAMED = 5


class Cell(NamedTuple):
    verdict: Verdict
    hours: str
    amount: str
    why: str


class Window(NamedTuple):
    field: str
    when: str
    rate: str
    acres: str
    amount: str


WINDOW_HEADER = Window("Field", "Start between", "Highest rate", "Acres", "Can take")


class Grid:
    def __init__(self, week: Week) -> None:
        self.week, self._calendar = week, week.calendar
        self.title = f"{week.evaluation.farm.name}: the week ahead"
        self.days = [_day(day) for day in week.calendar.days]
        self._needs = Counter(need for field in week.fields for each in field.spells() for need in each.result.needs)

    @property
    def about(self) -> Iterator[str | Problem]:
        evaluation = self.week.evaluation
        yield f"{checked_against(evaluation.law)}. Times are local."
        if evaluation.jobs.settings:
            yield f"The job: {_facts(evaluation.jobs.settings)}."
        yield from assumed_notes(evaluation.assumed)
        if forecasts := [each.reply.forecast for each in self.week.outlooks if each.reply]:
            yield f"From {forecasts[0]}" + f", and {len(forecasts) - 1} more" * (len(forecasts) > 1) + "."
        if _OF_THE_GROUND & self._needs.keys():
            yield Problem(" ".join(self._about_the_ground()), actions=(SetFact("soil_condition", "dry"),))

    @property
    def rain(self) -> list[str]:
        """For each day, the most that may fall in the 24 hours after a start, on any field."""

        def on(hours: range) -> str:
            highs = [each.rain.high[hour] for each in self.week.outlooks for hour in hours]
            known = [high for high in highs if math.isfinite(high)]
            return f"{math.ceil(round(max(known) * 100, 6)) / 100:.2f}" + " or ?" * (known != highs) if known else "?"

        return list(map(on, self._calendar.days.values()))

    def cells(self, field: FieldWeek) -> list[Cell]:
        return [self._cell(field.best(hours)) for hours in self._calendar.days.values()]

    def _cell(self, spell: Spell) -> Cell:
        result = spell.result
        why = "; ".join([*(rule.cite for rule in result.broken), *(f"needs {need}" for need in result.needs)])
        if not _takes_some(result):
            return Cell(result.verdict, "no" if result.verdict is Verdict.PROHIBITED else "?", "", why)
        start, end = (self._calendar.times[hour].hour for hour in (spell.hours.start, spell.hours.stop))
        hours = "all" if start == end else f"{start}-{end or 24}"
        verdict = result.verdict if result.is_open else Verdict.PARTLY_ALLOWED
        return Cell(verdict, hours + "*" * (not result.is_open), _brief(result), why)

    @property
    def windows(self) -> list[Window]:
        """Each field's best, soonest first."""
        best = [(field.name, field.best()) for field in self.week.fields]
        open_ = [(name, spell) for name, spell in best if _takes_some(spell.result)]
        open_.sort(key=lambda each: (each[1].hours.start, -(each[1].result.capacity or 0)))
        return [self._window(name, spell) for name, spell in open_]

    def _window(self, name: str, spell: Spell) -> Window:
        result, limit = spell.result, spell.result.max_rate
        when = " and ".join(_hour(self._calendar.times[hour]) for hour in (spell.hours[0], spell.hours[-1]))
        acres = f"{rounded_down(result.open_acres, 1):,.1f}" if result.open_acres else "?"
        amount = f"{math.floor(result.capacity):,} {limit.unit.removesuffix('/ac')}" if result.capacity else ""
        return Window(name, when, spoken_rate(limit.value, limit.unit) + " *" * (not result.is_open), acres, amount)

    @property
    def notes(self) -> dict[str, list[Line]]:
        notes = {"What closes whole fields": list(self._closures()), "To find out": list(self._questions())}
        return {heading: lines for heading, lines in notes.items() if lines}

    def _closures(self) -> Iterator[Line]:
        """A rule that closes only part of a field is named if no other closes all of it."""
        fields: dict[Rule, dict[str, None]] = defaultdict(dict)
        hours: dict[Rule, set[int]] = defaultdict(set)
        for field in self.week.fields:
            for spell in (each for each in field.spells() if each.result.verdict is Verdict.PROHIBITED):
                for rule in spell.result.closing or spell.result.broken:
                    fields[rule][field.name] = None
                    hours[rule].update(spell.hours)
        for rule in sorted(fields, key=self.week.evaluation.law.rules.index):
            first, last = (self._calendar.times[end(hours[rule])] for end in (min, max))
            when = "all week" if len(hours[rule]) == len(self._calendar.starts) else f"{_hour(first)} to {_hour(last)}"
            names = list(fields[rule])
            which = ", ".join(names) if len(names) <= _FIELDS_NAMED else f"{len(names):,} fields"
            yield Line(rule.cite, f"{which}; {when}. {says(rule)}")

    def _questions(self) -> Iterator[Line]:
        if _OF_THE_SKY & self._needs.keys():
            yield Line(
                "the forecast",
                "Its amounts end after about three days, and a block of rain that straddles the 24 hours may fall "
                "inside them or not. Look again nearer the day.",
            )
        for need, _ in self._needs.most_common():
            if need not in _OF_THE_GROUND | _OF_THE_SKY:
                fact = EVERY_FACT[need.partition(" (")[0]]
                yield Line(need, "The farm's log does not say." if " (row " in need else question_ahead(fact))

    def _about_the_ground(self) -> Iterator[str]:
        onsets = {
            "Frost": min(each.frost for each in self.week.outlooks),
            "Snow": min(each.snow for each in self.week.outlooks),
        }
        for what, onset in onsets.items():
            if onset <= self._calendar.starts[-1]:
                yield f"{what} is forecast from {_hour(local(max(onset, self._calendar.now)))}."
        yield "The ground's state is unknown. Look at it on the day, and say what you see."


def _takes_some(result: Result) -> bool:
    return result.is_open or result.max_rate.value != 0


def _facts(values: Mapping[Fact[Any], Value]) -> str:
    return ", ".join(f"{fact.name} {words(fact, value)}" for fact, value in values.items())


def _day(day: dt.date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def _hour(time: dt.datetime) -> str:
    return f"{time:%a} {time.day} {time:%H:%M}"


def _brief(result: Result) -> str:
    """Rounded down."""
    if not (amount := result.capacity):
        return ""
    if result.max_rate.unit == "ton/ac":
        return f"{math.floor(amount)}t"
    return f"{rounded_down(amount / 1e6, 2):.2f}M" if amount >= 1e6 else f"{math.floor(amount / 1e3)}k"
