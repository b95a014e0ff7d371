"""A job made ready for the machine: on each field, the rate for every piece of ground, and when that holds."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from spreadable.actions import Import, SetFact
from spreadable.errors import InputError, Problem
from spreadable.evaluate.assumptions import ASSUMED, GOOD_DAY, GROUND_STATE, Assumptions
from spreadable.evaluate.evaluation import Evaluation, evaluate
from spreadable.evaluate.field_zones import figures_for
from spreadable.evaluate.jobs import Jobs
from spreadable.evaluate.result_parts import Zone
from spreadable.evaluate.results import Result, Results
from spreadable.evaluate.substitutes import Attempt
from spreadable.evaluate.weather_facts import rain_figures
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.forecast import today
from spreadable.facts.soil import field, field_acres
from spreadable.facts.surroundings import DISTANCES
from spreadable.facts.weather import rain_24h_in, soil_condition
from spreadable.facts.work import acres, date, emergency_approved, job, part, rate_gal_ac, rate_ton_ac
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Settings
from spreadable.judging.limits import STEP
from spreadable.judging.runs import field_number, zone_acres
from spreadable.law.books import Law
from spreadable.law.rule import Rule
from spreadable.logic.columns import Floats, Ints, Mask
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import date_of, day_number
from spreadable.phrases import some
from spreadable.planning.kept_lines import kept_terms, next_jobs, warned
from spreadable.planning.usual_job import chosen_fields, require_one_day, usual_job
from spreadable.progress import Progress

SETTABLE_GAL, SETTABLE_TON = 50, 0.1
"""A rate that the law caps is rounded down to these."""
_LEAST_GAL, _LEAST_TON = 500, 1
"""Ground that can take less than this is left out, as no spreader goes so low."""
_ON_A_GOOD_DAY = Assumptions(GOOD_DAY)
_PLACING = (acres, part, job)
"""The facts by which a pass may lie beside earlier ones, and not on them."""


class JobSheet(Struct, frozen=True, dict=True):
    """What to tell the driver of one field: its result, and the rate to set on each of its `zones`."""

    result: Result
    rates: Floats
    """0 where the job is prohibited, or may be."""
    most_rain_in: float
    """The greatest forecast for 24 hours under which those rates hold. It may be infinite."""
    asked: float | None
    """The job's own rate, if it has one."""
    setbacks: Mapping[NumberFact, float]
    """For a field with no map, the feet to keep from each kind of feature, on the farm's word that it does."""
    is_beside_others: bool
    """Whether its rates hold only off the ground that earlier passes covered, which no map shows."""

    @property
    def field(self) -> str:
        return self.result.field or ""

    @property
    def day(self) -> dt.date:
        return self.result.row.day(date) or today()

    @property
    def unit(self) -> str:
        return self.result.max_rate.unit

    @property
    def part(self) -> str:
        """The named part of the field that the job is for, if any."""
        return self.result.row.text(part)

    @property
    def is_emergency(self) -> bool:
        return self.result.row.options(emergency_approved) == ("yes",)

    @property
    def assumed(self) -> set[str]:
        """The names of the job's facts that nobody stated."""
        return {name for name, given in self.result.facts.items() if given.origin == ASSUMED}

    @property
    def is_mapped(self) -> bool:
        return bool(self.result.acres)

    @cached_property
    def zones(self) -> Sequence[Zone]:
        """The result's zones. An unmapped field is one zone, of 0 acres if neither it nor the job gives any."""
        found = self.result
        if self.is_mapped:
            return found.zones
        size = found.row.range(field_acres) or found.row.range(acres)
        return [Zone(0, size.low if size else 0, found.verdict, tuple(found.broken), found.needs, found.max_rate)]

    @property
    def closed(self) -> list[Zone]:
        """The zones that get nothing."""
        return [zone for zone, rate in zip(self.zones, self.rates, strict=True) if not rate]

    @property
    def closed_by(self) -> tuple[Rule, ...]:
        """The rules that are broken on the `closed` zones."""
        return tuple(dict.fromkeys(rule for zone in self.closed for rule in zone.broken))

    @property
    def needs(self) -> tuple[str, ...]:
        """The missing facts that could open any of the `closed` zones."""
        return self.result.needs if any(zone.needs for zone in self.closed) else ()

    @cached_property
    def ground(self) -> dict[float, BaseGeometry]:
        """The outline of the ground at each rate, lowest first. Only a mapped field has any."""
        shapes = self.result.shapes
        return {rate: shapely.union_all(shapes[self.rates == rate]) for rate in np.unique(self.rates).tolist()}

    @cached_property
    def acres(self) -> dict[float, float]:
        """The acres at each rate above 0."""
        sizes = np.array([zone.acres for zone in self.zones])
        return {rate: float(sizes[self.rates == rate].sum()) for rate in np.unique(self.rates).tolist() if rate}

    @property
    def rate(self) -> float:
        """The rate that covers the most acres."""
        return max(self.acres, key=self.acres.__getitem__, default=0)

    @property
    def open_acres(self) -> float:
        return sum(self.acres.values())

    @property
    def is_sized(self) -> bool:
        """Whether the acres to spread are known. Those of a named part are only if the job gives them."""
        return bool(self.open_acres) and not (self.part and not self.result.row.number(acres))

    @property
    def job_acres(self) -> float:
        """The acres that the job states; or `open_acres`, if it states none or nearly the same."""
        wanted = self.result.row.number(acres)
        return wanted if wanted and abs(wanted - self.open_acres) > max(0.02 * wanted, 0.1) else self.open_acres

    @property
    def covered_acres(self) -> float:
        """The acres to spread: the job's own, as far as they fit on the open ground."""
        return min(self.job_acres, self.open_acres)

    @property
    def amount(self) -> float:
        """The gallons or tons that go on those acres."""
        whole, covered = sum(rate * acres for rate, acres in self.acres.items()), self.covered_acres
        return whole if covered == self.open_acres else round(whole * covered / self.open_acres, 6)


class JobSheets(Struct, frozen=True):
    evaluation: Evaluation
    sheets: Sequence[JobSheet]
    warnings: Sequence[Problem]

    @property
    def mapped(self) -> list[JobSheet]:
        """The sheets that have a map. It is an error if there are none."""
        if found := [each for each in self.sheets if each.is_mapped]:
            return found
        raise InputError("That needs field boundaries. Import them first.", Import("fields"))

    @property
    def for_machines(self) -> list[JobSheet]:
        """The sheets whose rates hold wherever a machine may go. It is an error if there are none."""
        if found := [each for each in self.mapped if not each.is_beside_others]:
            return found
        raise _no_prescription(self.mapped).error()


def job_sheets(
    law: Law, farm: FarmSnapshot, settings: Settings, names: Sequence[str] = (), progress: Progress | None = None
) -> JobSheets:
    """Return the job on each of the named fields, or on all, at the highest rate up to its own that is allowed."""
    require_one_day(settings)
    places = chosen_fields(farm, settings, names)
    assumptions = Assumptions({**usual_job(farm, settings), **GOOD_DAY}, today(), any_rate=True)
    jobs = replace(Jobs.on_fields(farm, places, settings), for_a_driver=True)
    evaluation = evaluate(law, farm, jobs, assumptions, progress)
    results = evaluation.whole
    rates, own = _lowered_rates(results), _own_rates(results)
    # Closed ground is explained at the least rate, or a rate that is too high would hide what else closes it.
    tried = np.where(rates > 0, own, np.minimum(own, _least_rates(results)))
    shown = results if np.array_equal(tried, own) else results.at_rates(tried)
    return _sheets(evaluation, shown, rates, _whole_rates(results), evaluation.stated.warnings)


def planned_sheets(
    law: Law,
    farm: FarmSnapshot,
    lines: Jobs,
    names: Sequence[str] = (),
    assumptions: Assumptions = _ON_A_GOOD_DAY,
) -> JobSheets:
    """Return each line of a plan, after the lines before it. Ground that cannot take a line's whole rate gets none.

    Nor does ground that draws a warning, if the line's acres fit on the rest.
    """
    rows = _less_good_weather(lines, assumptions.any_season_from)
    evaluation = evaluate(law, farm, replace(lines, rows=rows, for_a_driver=True), assumptions)
    facts = evaluation.facts
    fields = facts.given(field_number).low
    if not len(places := np.flatnonzero(np.isin(fields, farm.places_of(names)))):
        raise InputError("The plan has no line for those fields at that time. Check the names, or describe the job.")
    results = evaluation.columns(places)
    wanted = _own_rates(results)
    takes = results.page.max_rate.value >= wanted
    unwarned = takes & ~warned(results)
    fits = results.runs.reduce(np.add, results.row_acres * unwarned) >= facts.given(acres).low[places] - 1e-6
    rates = np.where(np.where(fits[results.runs.owner], unwarned, takes), wanted, 0)
    strangers = [facts[field].at(row) for row in np.flatnonzero(~np.isin(fields, farm.places_of(()))).tolist()]
    left_out = [Problem(f"Left out, being no field of the farm: {some(strangers)}.")] if strangers else []
    return _sheets(evaluation, results, rates, _whole_rates(results), [*left_out, *evaluation.warnings])


def _less_good_weather(lines: Jobs, unseen_from: dt.date) -> Rows:
    """Return a plan's rows without the good weather that they assume, so that what is set or forecast counts.

    A row keeps its dry ground only if no state of the ground is set, and its day is before `unseen_from`.
    """
    rows, is_set = lines.rows, not lines.settings.keys().isdisjoint((soil_condition, *GROUND_STATE))
    is_dry = rows.given(soil_condition).bits == GOOD_DAY[soil_condition]
    is_assumed: dict[Fact[Any], Mask] = {
        rain_24h_in: rows.given(rain_24h_in).high == 0,
        soil_condition: is_dry & (is_set | (rows[date].low >= day_number(unseen_from))),
    }
    return rows.changed({fact: rows.only_in(~each).given(fact) for fact, each in is_assumed.items()})


def judged_sheets(evaluation: Evaluation, places: Ints) -> JobSheets:
    """Return some jobs of an evaluation, with no rate lowered: at their own rate where allowed, and else at none."""
    jobs = replace(evaluation.jobs, for_a_driver=True)
    evaluation = evaluate(evaluation.law, evaluation.farm, jobs, evaluation.assumptions)
    results = evaluation.columns(places)
    rates = np.where(results.page.batch.mask(results.page.verdicts.allowed), _whole_rates(results), 0)
    return _sheets(evaluation, results, rates, _whole_rates(results), evaluation.stated.warnings)


def kept_sheets(law: Law, farm: FarmSnapshot, settings: Settings, names: Sequence[str] = ()) -> JobSheets:
    """Return the kept plan's lines that are left of the crop year; or, if `settings` has a date, those due then."""
    require_one_day(settings)
    day = date_of(when.low) if isinstance(when := settings.get(date), Range) else None
    chosen = [farm.field_names[place] for place in chosen_fields(farm, settings, names)]
    rest = {fact: value for fact, value in settings.items() if fact not in (date, field)}
    jobs = kept_terms(farm).govern(law, replace(next_jobs(law, farm, rest, day, today()), settings=rest))
    # Nobody can look at the ground for the rest of the year's lines, so their sheets say what is assumed of it.
    assumptions = _ON_A_GOOD_DAY if day else Assumptions(GOOD_DAY, any_season_from=today() + dt.timedelta(1))
    return planned_sheets(law, farm, jobs, chosen, assumptions)


def _own_rates(results: Results) -> Floats:
    rows = results.page.rows
    return np.where(results.page.max_rate.tons, rows[rate_ton_ac].low, rows[rate_gal_ac].low)


def _whole_rates(results: Results) -> Floats:
    """Return the job's own rate on each zone, rounded down to a gallon or a tenth of a ton."""
    finest = np.where(results.page.max_rate.tons, 10, 1)
    rates: Floats = np.floor((_own_rates(results) * finest).round(6)) / finest
    return rates


def _least_rates(results: Results) -> Floats:
    return np.where(results.page.max_rate.tons, _LEAST_TON, _LEAST_GAL)


def _lowered_rates(results: Results) -> Floats:
    """Return each zone's rate: the job's own, or else the highest allowed that a spreader can be set to."""
    limits, own = results.page.max_rate, _own_rates(results)
    step = np.where(limits.tons, SETTABLE_TON, SETTABLE_GAL)
    caps = (np.floor((limits.value / step).round(6)) * step).round(1)
    caps[caps < _least_rates(results)] = 0
    rates = np.where(own == STEP, caps, np.minimum(_whole_rates(results), caps))
    if np.isinf(rates).any():
        name = results.page.rows[field].at(int(np.isinf(rates).argmax()))
        raise InputError(f'No rule caps the rate on "{name}". Give the plan\'s.', SetFact("rate_gal_ac", "12000"))
    return rates


def _setbacks(results: Results) -> list[dict[NumberFact, float]]:
    """Return, for each allowed job on an unmapped field, the feet to keep from each feature with no stated distance.

    That is the greatest of the law's distances within which the job might not be allowed.
    """
    page, found = results.page, [dict[NumberFact, float]() for _ in results.index]
    if not (unmapped := ~page.rows.stated(zone_acres) & page.batch.mask(page.verdicts.allowed)).any():
        return found
    figures = figures_for(page.law, page.rows, any_job=False)
    for fact in DISTANCES:
        for near, far in pairwise(sorted({0, *(feet for each, feet in figures if each is fact)})):
            trial = results.with_fact(fact, Range.inside(near, far)).page
            spoilt = unmapped & ~page.rows.stated(fact) & ~trial.batch.mask(trial.verdicts.allowed)
            for place in results.runs.owner[spoilt].tolist():
                found[place][fact] = far
    return found


def _beside_others(evaluation: Evaluation, results: Results, rates: Floats) -> Mask:
    """Return the jobs, on some acres or a part, whose `rates` would not be allowed on top of the earlier passes."""
    rows, first = results.page.rows, results.runs.first
    found = np.logical_or.reduce([rows.stated(fact)[first] for fact in _PLACING]) & results.runs.any(rates > 0)
    if found.any():
        attempts = [Attempt(place, dict.fromkeys(_PLACING)) for place in results.index[found].tolist()]
        tried = evaluation.instead(attempts).at_rates(own := rates[found[results.runs.owner]])
        found[found] = tried.runs.any((own > 0) & ~tried.page.batch.mask(tried.page.verdicts.allowed))
    return np.asarray(found)


def _was_looked_at(result: Result) -> bool:
    """Return whether the ground's condition is stated. What that leaves open closes ground, as any unknown does."""
    said = result.given(soil_condition)
    return bool(said and said.origin != ASSUMED)


def _no_prescription(sheets: Sequence[JobSheet]) -> Problem:
    fields = some(list(dict.fromkeys(each.field for each in sheets)))
    return Problem(
        f"There is no prescription for {fields}: its rate holds only off the ground already spread.",
        "Use the job sheet, or split the field.",
    )


def _sheets(
    evaluation: Evaluation, results: Results, rates: Floats, asked: Floats, warnings: Sequence[Problem]
) -> JobSheets:
    """Return a sheet for each of `results`. `rates` and `asked` have a value for each zone.

    The most rain is found by trying each amount at which an answer may change.
    """
    for result in results:
        if not ({fact.name for fact in GROUND_STATE}.isdisjoint(result.needs) or _was_looked_at(result)):
            raise InputError(
                f'Look at the ground on "{result.field}" first, and say whether it is dry, wet, saturated, frozen or '
                "snow covered. That is not assumed against the forecast, or from 1 November to 15 April.",
                SetFact("soil_condition", "dry"),
            )
    most, at_rates = results.page.rows[rain_24h_in].high[results.runs.first], results.at_rates(rates)
    for figure in (*rain_figures(evaluation.law, evaluation.farm, evaluation.jobs.settings).tolist(), math.inf):
        page = at_rates.with_fact(rain_24h_in, Range(0, figure)).page
        spoilt = results.runs.any(~page.batch.mask(page.verdicts.allowed) & (rates > 0))
        most = np.where(spoilt, most, np.maximum(most, figure))
    own = [rate or None for rate in asked[results.runs.first].tolist()]
    by_job, beside = np.split(rates, results.runs.first[1:]), _beside_others(evaluation, results, rates).tolist()
    sheets = list(map(JobSheet, results, by_job, most.tolist(), own, _setbacks(at_rates), beside))
    if partial := [each for each in sheets if each.is_beside_others and each.is_mapped]:
        warnings = [_no_prescription(partial), *warnings]
    if unmapped := [each.field for each in sheets if not each.is_mapped]:
        message = f"With no boundary, there is no map or machine file for {some(unmapped)}."
        warnings = [Problem(message, actions=(Import("fields"),)), *warnings]
    return JobSheets(evaluation, sheets, list(warnings))
