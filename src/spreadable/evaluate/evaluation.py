"""`evaluate`, and the one immutable value that it returns."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.errors import Problem
from spreadable.evaluate.assumptions import NOTHING_ASSUMED, Assumptions
from spreadable.evaluate.hauling_jobs import OF_THE_JOB, bare_loads, job_offers, with_jobs
from spreadable.evaluate.inconsistencies import impossible_acres, inconsistencies
from spreadable.evaluate.jobs import LISTED, Jobs, Relation
from spreadable.evaluate.reasons import Context
from spreadable.evaluate.resolving import as_passes
from spreadable.evaluate.results import Result, Results
from spreadable.evaluate.stated_facts import StatedFacts, stated_facts
from spreadable.evaluate.substitutes import Attempt, Substitutes
from spreadable.evaluate.weather_facts import with_forecasts, with_observations, with_weather
from spreadable.facts import work
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import Measure, hauled
from spreadable.judging.coded import Coded
from spreadable.judging.completion import presumed
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import Known
from spreadable.judging.outcomes import Verdict
from spreadable.judging.runs import Runs, farm_number, field_number, whole_numbers
from spreadable.judging.timeline import crop_years
from spreadable.law.books import Law
from spreadable.logic.columns import Ints, Mask, Numbers
from spreadable.logic.terms import Rows
from spreadable.logic.units import day_number
from spreadable.progress import Progress

if TYPE_CHECKING:
    from spreadable.evaluate.budget_facts import BudgetedPasses
    from spreadable.evaluate.tracks import JudgedTrack
    from spreadable.nutrients.budget import Budget

PAGE = 131_072
"""How many rows are judged at once."""
WORDED_PAGE = 65_536
"""How many rows are judged at once when their findings are also put into words."""


def evaluate(
    law: Law,
    farm: FarmSnapshot,
    jobs: Jobs,
    assumptions: Assumptions = NOTHING_ASSUMED,
    progress: Progress | None = None,
) -> "Evaluation":
    """Judge `jobs` on `farm` by `law`. For a plain log, the farm is `FarmSnapshot()`.

    Facts are gathered and zones cut at once, with `progress` told of each field. The rest waits until it is read.
    """
    jobs = as_passes(jobs, farm)
    if today := jobs.today or assumptions.today:
        jobs = replace(jobs, as_of=day_number(today))
    evaluation = Evaluation(law, farm, jobs, assumptions, stated_facts(law, farm, jobs, assumptions, progress))
    return evaluation.by_job if evaluation.stated.known.rows.stated(work.job).any() else evaluation


class Evaluation(Struct, frozen=True, eq=False, dict=True):
    """The answers for some jobs. A job's `place` is its index among them."""

    law: Law
    farm: FarmSnapshot
    jobs: Jobs
    assumptions: Assumptions
    stated: StatedFacts

    def results(self, places: Ints | None = None) -> Iterator[Result]:
        """Yield the result of every job, or of those at some `places`, in order."""
        for page, wanted in self.pages_with(places):
            for place, result in zip(page.index[wanted].tolist(), page.some(wanted), strict=True):
                yield self._by_tracks.get(place, result)

    def pages(self, rows: int = PAGE) -> Iterator[Results]:
        """Yield the jobs' answers in columns, about so many `rows` at a time. They take no account of tracks."""
        pages = [self.whole] if self.is_short else map(self.columns, self._split(np.arange(self.jobs.size), rows))
        for page in pages:
            self._verdicts[page.index] = page.verdict.codes
            yield page

    def pages_with(self, places: Ints | None) -> Iterator[tuple[Results, Ints]]:
        """Yield pages of results for the jobs at `places` (None for all), each with those jobs' indices in it.

        A few jobs out of many get a page of their own, so that the needs of the rest are not computed.
        """
        if places is None:
            yield from ((page, np.arange(len(page))) for page in self.pages(WORDED_PAGE))
        elif self.is_short and len(places) > (1 if self._has_all_needs else max(1, self.jobs.size // 10)):
            yield self.whole, places
        else:
            yield from ((self.columns(each), np.arange(len(each))) for each in self._split(places, WORDED_PAGE))

    def columns(self, places: Ints, only: Mask | None = None) -> Results:
        """Return the answers for the jobs at `places`, which are in order, on all their zones or `only` some."""
        done = self.jobs.relation is Relation.LOGGED
        results = Results(self._judgement, places, self.stated.zones, done=done, only=only)
        ahead = not done and not self.jobs.tables
        results.context = Context(self.farm.site, self.stated.names.names, self.jobs.today, ahead)
        return results

    @cached_property
    def whole(self) -> Results:
        """The answers for all the jobs, as one page."""
        return self.columns(np.arange(self.jobs.size))

    @cached_property
    def verdicts(self) -> Coded[Verdict]:
        """Each job's verdict alone, which is much quicker for a long log."""
        if (self._verdicts < 0).any():
            deque(self.pages(), maxlen=0)
        codes, verdicts = self._verdicts.copy(), list(Verdict)
        for place, result in self._by_tracks.items():
            codes[place] = verdicts.index(result.verdict)
        return Coded(codes, verdicts)

    def instead(self, attempts: Sequence[Attempt]) -> Results:
        """Return the answers for jobs changed as `attempts` say, each judged in the place of its original."""
        changed, runs = self._substitutes.changed(attempts)
        known = self._completed(changed, runs, len(attempts))
        if self.farm.agronomy:
            known = self._budgeted(known, runs, self._budgets).with_figures(
                len(attempts), self._is_past(known, runs, np.array([each.original for each in attempts]))
            )
        judgement, index = self._substitutes.judged(attempts, known, self._known)
        return Results(judgement, index, self.stated.zones)

    def budget(self, place: int, year: int) -> "Budget":
        """Return the budget for `year` of the job at `place`. On several pieces, it is the one with least N left."""
        first, *others = self.budgets(place, year).values()
        return min(first, *others, key=lambda each: (not each.n_limit_binds, each.n_remaining.low)) if others else first

    def budgets(self, place: int, year: int) -> "dict[int, Budget]":
        """Return the budget for `year` of each piece of ground under the job at `place`, keyed by ground number."""
        return self._budgets.budgets(place, year)

    @property
    def by_job(self) -> "Evaluation":
        """This evaluation, with each field's open acres divided among the rows that name the same `job`."""
        known, runs = self.stated.known, self.stated.runs
        open_acres = Judgement(self.law, self._before_budgets, runs).room
        return replace(self, stated=replace(self.stated, known=with_jobs(known, runs, open_acres)))

    @cached_property
    def assumed(self) -> Assumptions:
        """The assumptions that were actually used."""
        return self.assumptions.in_effect(self._known)

    @cached_property
    def facts(self) -> Rows:
        """A row for each job, with all that is known of it. A fact that differs between zones is the first zone's."""
        return self._judgement.known.rows.take(self.stated.runs.first[: self.jobs.size])

    @cached_property
    def recorded(self) -> Rows:
        """Like `facts`, but without presumed or derived values."""
        rows = self._known.rows
        if work.job in rows.columns:
            rows = rows.changed(
                {work.acres: rows.only_in(~self._known.came_from(work.acres, OF_THE_JOB)).given(work.acres)}
            )
        return rows.take(self.stated.runs.first[: self.jobs.size])

    @cached_property
    def crop_years(self) -> Numbers:
        """Each job's crop year. It is blank for one with neither that nor a date."""
        return crop_years(self.facts)

    def hauled(self, measure: Measure) -> Numbers:
        """Return how much each job takes in all, in gallons or in tons."""
        return hauled(self.facts, self._judgement.room.take(self.stated.runs.first[: self.jobs.size]), measure)

    @property
    def problems(self) -> list[Problem]:
        """The inputs that could not be used."""
        return [
            *self.stated.problems,
            *impossible_acres(self.jobs, self.stated.known.rows, self.stated.runs),
            *self.jobs.answers.problems,
        ]

    @cached_property
    def warnings(self) -> list[Problem]:
        of_tracks = (each.warning for each in self.tracks if each.warning)
        return [*self.stated.warnings, *inconsistencies(self.jobs, self._judgement), *of_tracks, *self._likely_jobs]

    @property
    def _likely_jobs(self) -> list[Problem]:
        """Warnings for the first few groups of loads that may have been one job."""
        rows, first = self.stated.known.rows, self.stated.runs.first[: self.jobs.size]
        if self.jobs.relation is Relation.ALONE or not bare_loads(rows).any():
            return []
        rows, is_logged = rows.take(first), self.jobs.relation is Relation.LOGGED
        fields = whole_numbers(rows, field_number)
        fields = np.where(fields < 0, fields, whole_numbers(rows, farm_number) << 32 | fields)
        entries = (
            [f"entry {self.farm.entries[place]}" for place in self.jobs.in_place_of.values()] if is_logged else None
        )
        return list(islice(job_offers(rows, fields, entries), LISTED))

    @cached_property
    def tracks(self) -> "list[JudgedTrack]":
        """The tracks of the jobs, if they are entries of the farm's log."""
        if self.jobs.relation is not Relation.LOGGED or not self.farm.tables["track"].size:
            return []
        from spreadable.evaluate.tracks import judge_tracks  # Loads Shapely.

        entries = np.concatenate([list(self.jobs.in_place_of.values()), self.stated.history]).astype(np.int64)
        return judge_tracks(self.farm, self._judgement, self.stated.zones, entries, self.jobs.size)

    @cached_property
    def _by_tracks(self) -> dict[int, Result]:
        return {place: result for each in self.tracks for place, result in each.results.items()}

    @cached_property
    def _judgement(self) -> Judgement:
        return Judgement(self.law, self._known, self.stated.runs)

    @cached_property
    def _known(self) -> Known:
        """Everything that is known before any total is added up."""
        known = self._before_budgets
        if self.farm.agronomy:
            is_past = self._is_past(known, self.stated.runs, np.arange(self.jobs.size))
            known = self._budgets.with_figures(self.jobs.size, is_past)
        return self.assumptions.laid_under_budget(known, self.stated.runs.owner < self.jobs.size)

    def _is_past(self, known: Known, runs: Runs, jobs: Ints) -> Mask:
        """Return which of `jobs` are entries of the log or may be dated before today. They are the first of `runs`."""
        today = self.jobs.today or self.assumptions.today
        dates = known.rows.given(work.date).low[runs.first[: len(jobs)]]
        return np.isin(jobs, list(self.jobs.in_place_of)) | (dates < (day_number(today) if today else -np.inf))

    @cached_property
    def _before_budgets(self) -> Known:
        return self._completed(self.stated.known, self.stated.runs, self.jobs.size)

    def _completed(self, stated: Known, runs: Runs, jobs: int) -> Known:
        """Return `stated` with the weather and the assumptions. The first `jobs` of its passes are jobs."""
        known = with_observations(stated, self.farm)
        if self.jobs.weather is None:
            known = with_forecasts(known, self.farm)
        else:
            is_job = runs.owner < jobs
            known = with_forecasts(known, self.farm, ~is_job)
            known = with_weather(known, self.jobs.weather.take(runs.owner * is_job).only_in(is_job), "the forecast")
        if not self.assumptions.facts and not self.assumptions.any_rate:
            return known
        said = known if self.jobs.for_a_driver else stated  # No machine is sent out against the forecast.
        return self.assumptions.laid_under(presumed(self.law, known), said.rows, runs.owner < jobs)

    @cached_property
    def _budgets(self) -> "BudgetedPasses":
        return self._budgeted(self._before_budgets, self.stated.runs, None)

    def _budgeted(self, known: Known, runs: Runs, among: "BudgetedPasses | None") -> "BudgetedPasses":
        from spreadable.evaluate.budget_facts import BudgetedPasses  # Reads the A2809 tables.

        return BudgetedPasses(self.law, self.farm, self.jobs.settings, known, runs, among)

    @cached_property
    def _substitutes(self) -> Substitutes:
        return Substitutes(self.law, self.stated.known, self.stated.mapped, self.stated.runs)

    @cached_property
    def _verdicts(self) -> Ints:
        """Each job's verdict code, or -1 until its page is judged. Views of a long log share it."""
        return np.full(self.jobs.size, -1)

    @property
    def _has_all_needs(self) -> bool:
        return "whole" in vars(self) and "needs" in vars(self.whole.page)

    def _split(self, places: Ints, rows: int) -> list[Ints]:
        pages = np.cumsum(self.stated.runs.lengths[places]) // rows
        return np.split(places, np.flatnonzero(np.diff(pages)) + 1) if len(places) else []

    @property
    def is_short(self) -> bool:
        """Whether all the jobs fit on one page, which every view then shares."""
        return bool(0 < self.stated.runs.lengths[: self.jobs.size].sum() <= WORDED_PAGE)
