"""A job made ready for the machine: on each field, the rate for every piece of ground, and when that holds."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.actions import Import
from spreadable.checking.asking.answers import Answers
from spreadable.checking.case import Case
from spreadable.checking.inputs import Inputs
from spreadable.checking.options import SETTING, today
from spreadable.checking.plain import Row, each_row
from spreadable.checking.report import workings
from spreadable.checking.trials import Trials
from spreadable.errors import InputError, Problem
from spreadable.facts.fact import Fact
from spreadable.facts.soil import field
from spreadable.facts.weather import frozen, rain_24h_in, saturated, snow_in, snowmelt_running
from spreadable.facts.work import date, rate_gal_ac, rate_ton_ac
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_settings
from spreadable.judging.amounts import at_rate
from spreadable.judging.applications import Applications
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import Known, Value, constant
from spreadable.judging.limits import STEP
from spreadable.judging.runs import zone_number
from spreadable.judging.verdicts import Verdicts
from spreadable.land.site import ACRE, Shapes
from spreadable.law.books import Law
from spreadable.law.rule import Rule
from spreadable.logic.columns import Choices, Floats, Ints, Numbers, name_key
from spreadable.logic.ranges import Range
from spreadable.phrases import some
from spreadable.planning.job import Job
from spreadable.progress import Progress

SETTABLE_GAL, SETTABLE_TON = 50, 0.1
"""A rate that the law caps is rounded down to these."""
_LEAST_GAL, _LEAST_TON = 500, 1
"""Ground that can take less than this is left out, as no spreader goes so low."""


@dataclass(frozen=True)
class Order:
    """One field's part of a job."""

    place: int
    """Among the farm's fields."""
    facts: Row
    unit: str
    shapes: Shapes
    """Its zones."""
    rates: Floats
    """For each zone. It is 0 where the job is prohibited, or may be."""
    closed_by: tuple[Rule, ...]
    needs: tuple[str, ...]
    most_rain_in: float
    """The greatest forecast for 24 hours under which those rates hold. It may be infinite."""

    @property
    def field(self) -> str:
        return self.facts.text(field)

    @property
    def day(self) -> dt.date:
        return self.facts.day(date) or today()

    @cached_property
    def ground(self) -> dict[float, BaseGeometry]:
        """By rate, lowest first."""
        return {rate: shapely.union_all(self.shapes[self.rates == rate]) for rate in np.unique(self.rates).tolist()}

    @cached_property
    def acres(self) -> dict[float, float]:
        """By rate, of the ground that takes any."""
        return {rate: shapely.area(shape) / ACRE for rate, shape in self.ground.items() if rate}

    @property
    def rate(self) -> float:
        """That of most of the open ground."""
        return max(self.acres, key=self.acres.__getitem__, default=0)

    @property
    def amount(self) -> float:
        """Gallons or tons."""
        return sum(rate * acres for rate, acres in self.acres.items())


@dataclass(frozen=True)
class Orders:
    farm: FarmSnapshot
    law: Law
    assumed: Mapping[Fact[Any], Value]
    each: Sequence[Order]
    warnings: Sequence[Problem]


def orders(farm: FarmSnapshot, law: Law, job: Job, progress: Progress | None = None) -> Orders:
    """The job on each of its fields that has a boundary, today unless it has a date."""
    mapped = [place for place in job.fields if place < len(farm.site.fields)]
    if not mapped:
        raise InputError("That needs field boundaries. Import them first.", Import("fields"))
    trials = Trials(law, farm, job.rows(farm, mapped), {**job.assumed, **job.stated}, progress)
    unmapped = [farm.fields[field].at(place) for place in job.fields if place not in mapped]
    left_out = [Problem(f"Left out, having no boundary: {some(unmapped)}.")] if unmapped else []
    return Orders(
        farm,
        law,
        job.assumed,
        _on_zones(trials.case, np.arange(len(mapped)), job.has_rate),
        [*left_out, *trials.warnings],
    )


def planned(
    farm: FarmSnapshot,
    law: Law,
    log: Path | Sequence[Mapping[str, object]],
    settings: Mapping[str, object],
    names: Sequence[str],
) -> Orders:
    """Each line of a log, after the lines before it. Ground that cannot take a line's whole rate gets none."""
    report = Inputs.read(law, log, farm=farm).check(read_settings(settings), Answers())
    if report.problems:
        raise InputError(str(report.problems[0]))
    case, chosen = workings(report).case, {name_key(farm.fields[field].at(place)) for place in farm.places_of(names)}
    lines = case.stated.rows.take(case.runs.first[: case.gathered.log.size])
    is_chosen = np.array([name_key(lines[field].at(row)) in chosen for row in range(lines.size)])
    if not len(index := np.flatnonzero(is_chosen & lines.stated(zone_number))):
        raise InputError("The plan has no line for those fields, or they have no boundaries. Check the names.")
    unmapped = [lines[field].at(row) for row in np.flatnonzero(~lines.stated(zone_number)).tolist()]
    left_out = [Problem(f"Left out, having no boundary: {some(unmapped)}.")] if unmapped else []
    return Orders(farm, law, {}, _on_zones(case, index, has_rate=True, may_lower=False), [*left_out, *report.warnings])


def _on_zones(case: Case, index: Ints, has_rate: bool, may_lower: bool = True) -> list[Order]:
    """Without a rate of its own, a job gets the highest that is allowed."""
    assert case.zones is not None
    judgement = Judgement(case.law, _on_a_fit_day(case.known, case.stated), case.runs)
    if not has_rate:
        judgement.rows = judgement.rows.changed(at_rate(judgement.rows, np.full(judgement.size, STEP)))
    jobs = Applications(judgement, index)
    page, tons = jobs.page, jobs.page.max_rate.tons
    wanted = np.where(tons, page.rows[rate_ton_ac].low, page.rows[rate_gal_ac].low) if has_rate else np.inf
    step = np.where(tons, SETTABLE_TON, SETTABLE_GAL)
    caps = (np.floor((page.max_rate.value / step).round(6)) * step).round(1)
    caps[caps < np.where(tons, _LEAST_TON, _LEAST_GAL)] = 0
    rates = np.minimum(np.floor((wanted * np.where(tons, 10, 1)).round(6)) / np.where(tons, 10, 1), caps)
    if not may_lower:
        rates = np.where(page.max_rate.value >= wanted, wanted, 0)
    if np.isinf(rates).any():
        name = page.rows[field].at(int(np.isinf(rates).argmax()))
        raise InputError(f'No rule caps the rate on "{name}". Give the plan\'s, as in {SETTING} rate_gal_ac=12000.')

    rains, zones = _most_rain(jobs, rates), page.rows[zone_number].low.astype(np.int64)
    closing = defaultdict[int, list[Rule]](list)
    for row in np.flatnonzero(rates == 0).tolist():
        closing[jobs.runs.owner[row]] += page.verdicts.broken_rules[row]
    return [
        Order(
            case.zones.field.item(zones[rows[0]]),
            facts,
            page.max_rate[rows[0]].unit,
            case.zones.shapes[zones[rows]],
            rates[rows],
            tuple(dict.fromkeys(closing[place])),
            tuple(fact.name for fact in jobs.needs[place]),
            rains.item(place),
        )
        for place, facts in enumerate(each_row(page.rows.take(jobs.runs.first)))
        for rows in [jobs.runs.rows(np.array([place]))]
    ]


def _on_a_fit_day(known: Known, stated: Known) -> Known:
    """With the best weather that may yet come. Whatever rests on this must state it as a condition."""
    rows, origin = known.rows, "the conditions"
    for number in (rain_24h_in, snow_in):
        least = np.nan_to_num(rows.given(number).low)
        known = known.replaced(number, Numbers(least, least), origin, ~stated.rows.stated(number))
    for flag in (frozen, saturated, snowmelt_running):
        no = flag.bits("no")
        known = known.replaced(flag, Choices.constant(no, rows.size), origin, rows[flag].may_be(no))
    return known


def _most_rain(jobs: Applications, rates: Floats) -> Floats:
    """For each job, by trying each figure that the rules compare the forecast with."""
    page = jobs.page
    variables = (each for each in page.law.diagrams.variables if each.term is rain_24h_in)
    figures = sorted({round(edge, 4) for each in variables for edge in each.edges} | {math.inf})
    most = page.rows[rain_24h_in].high[jobs.runs.first]
    for figure in figures:
        rain = {rain_24h_in: constant(Range(0, figure), page.rows.size)}
        allowed = Verdicts(page.law.rules, page.batch.changed(at_rate(page.rows, rates) | rain)).allowed
        most = np.where(jobs.runs.any(~page.batch.mask(allowed) & (rates > 0)), most, np.maximum(most, figure))
    return most
