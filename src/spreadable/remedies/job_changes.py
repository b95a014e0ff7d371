"""A change to one application: how large it is, and how it is said."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np
from msgspec import Struct

from spreadable.evaluate.evaluation import Evaluation
from spreadable.evaluate.substitutes import Attempt
from spreadable.facts import weather, work
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.soil import field_acres
from spreadable.facts.surroundings import DISTANCES
from spreadable.facts.whole_farm import swqma_option
from spreadable.judging.amounts import GALLONS, RATES, TONS
from spreadable.judging.changeable_facts import LEVERS, Effort
from spreadable.judging.known import Value, words
from spreadable.judging.runs import zone_acres
from spreadable.judging.smallest_changes import Repair
from spreadable.law.books import Law
from spreadable.law.causes import Cause, distance_of
from spreadable.logic.ranges import Range
from spreadable.logic.terms import AtMost, Rows
from spreadable.logic.units import Quantity, date_of
from spreadable.phrases import listed

_EFFORTS: dict[Fact[Any], Effort] = {
    work.date: Effort.DATE,
    work.method: Effort.METHOD,
    **{lever.fact: lever.effort for lever in LEVERS},
}
_WAITING_FOR: dict[Fact[Any], str] = {
    weather.frozen: "the ground is not frozen",
    weather.saturated: "the soil is not saturated",
    weather.snowmelt_running: "no snowmelt is running",
    weather.runoff_forecast: "the forecast rain cannot cause runoff",
    weather.snow_in: "{} snow lies on the field",
    weather.rain_24h_in: "{} rain is forecast for 24 hours",
}
_CURES = {
    **dict.fromkeys((Cause.RATE, Cause.SURFACE_RATE, Cause.YEARS_N, Cause.FALL_N, Cause.P2O5), Effort.RATE),
    **dict.fromkeys((Cause.DEPTH, Cause.ON_THE_SURFACE, Cause.NEAR_WATER), Effort.METHOD),
    Cause.TILLAGE: Effort.PRE_TILLAGE,
    Cause.FEATURE: Effort.DISTANCE,
}
"""For each main cause of a refusal, the kind of change to mention first."""
_NAMED_AS_MOOT = 3

FeatureNamer = Callable[[NumberFact, float], str]
"""Given a distance fact and a number of feet, names the features of that kind that near to the job's field."""


class JobChange(Struct, frozen=True, dict=True):
    original: int
    moves: Mapping[Fact[Any], Value]
    """What the farmer would do differently."""
    amounts: Mapping[Fact[Any], Value]
    """The totals that go with a new rate, where the record has them."""
    closed_acres: float
    rate_was_stated: bool
    law: Law

    @classmethod
    def of(cls, evaluation: Evaluation, attempt: Attempt, repair: Repair) -> Self:
        rows, row, stated = evaluation.facts, attempt.original, evaluation.stated
        moves = {fact: value for fact, value in attempt.changes.items() if value is not None}
        moves |= {lever.fact: value for lever, value in repair.moves.items()}
        if (
            moves.get(work.method)
            == rows[work.method].at(row)
            == stated.known.rows[work.method].at(stated.runs.first.item(row))
        ):
            del moves[work.method]
        has_rate = math.isfinite(rows[work.rate_gal_ac].at(row).high)
        covered = _acres_left(evaluation, row, moves)
        amounts = dict(_amounts(moves, rows, row, covered))
        return cls(attempt.original, moves, amounts, repair.closed_acres, has_rate, evaluation.law)

    @cached_property
    def changes(self) -> dict[Fact[Any], Value]:
        return {**self.moves, **self.amounts}

    @property
    def set(self) -> dict[str, float | str]:
        return {fact.name: _as_written(fact, value) for fact, value in self.changes.items()}

    @cached_property
    def efforts(self) -> frozenset[Effort]:
        """The kinds of change involved. A depth that comes with a new method is not counted separately."""
        efforts = frozenset(_EFFORTS[fact] for fact in self.moves)
        return efforts - {Effort.DEPTH} if work.method in self.moves else efforts

    @property
    def waits(self) -> bool:
        return Effort.WEATHER in self.efforts

    @property
    def is_advice(self) -> bool:
        """Whether it means waiting for other weather, or keeping off part of the field."""
        return self.waits or self.closed_acres > 0

    @property
    def size(self) -> tuple[float, ...]:
        return self.closed_acres, len(self.efforts), sum(self.efforts), -self._rate, len(self.moves)

    @property
    def _rate(self) -> float:
        return min((value.low for fact in RATES if isinstance(value := self.moves.get(fact), Range)), default=math.inf)

    def is_within(self, other: "JobChange") -> bool:
        """Whether `other` makes every change that this one does, with a rate as low and as many acres closed."""
        same = all(other.moves.get(fact) == value for fact, value in self.moves.items() if fact not in RATES)
        return same and self._rate >= other._rate and self.closed_acres <= other.closed_acres

    def text(self, cause: Cause | None, named: FeatureNamer) -> str:
        """Return the change as an instruction: any wait first, then the step that addresses `cause`, then the rest."""
        cure = cause and _CURES.get(cause)
        steps = sorted([*self._how(), *self._where(named)], key=lambda step: step[0] is not cure)
        said = listed([*self._when(), *(words for _, words in steps)], ", and ")
        return said[0].upper() + said[1:]

    @property
    def wait(self) -> str:
        """The wait that it asks for, if any."""
        return next(self._when(), "")

    def settled_questions(self, needs: Sequence[Fact[Any]]) -> str:
        """Return a clause to append to `text`, saying that the unknown facts in `needs` then no longer matter."""
        labels = [fact.label for fact in needs if fact not in self.changes and fact.behind not in needs]
        if len(labels) > _NAMED_AS_MOOT:
            return "; then the open questions do not matter"
        return f"; then {listed(labels)} {'does' if len(labels) == 1 else 'do'} not matter" if labels else ""

    def _words(self, fact: Fact[Any]) -> str:
        return words(fact, self.moves[fact])

    def _when(self) -> Iterator[str]:
        fair = [
            phrase.format("no" if self.moves[fact] == Range.exactly(0) else f"at most {self._words(fact)} of")
            for fact, phrase in _WAITING_FOR.items()
            if fact in self.moves
        ]
        day = self._words(work.date) if work.date in self.moves else ""
        if fair:
            yield f"wait {f'for a day from {day} when' if day else 'until'} {listed(fair)}"
        elif day:
            yield f"wait until {day}"

    def _where(self, named: FeatureNamer) -> Iterator[tuple[Effort, str]]:
        if swqma_option in self.moves:
            yield Effort.PLAN, f"have the plan name SWQMA option {self._words(swqma_option)}"
        feet = {fact: value.low for fact in DISTANCES if isinstance(value := self.moves.get(fact), Range)}
        setbacks = [
            f"{distance} from {listed([named(fact, feet[fact] - 1) for fact in facts])}"
            for distance, facts in groupby(sorted(feet, key=feet.__getitem__, reverse=True), self._distance)
        ]
        if setbacks:
            yield Effort.DISTANCE, f"stay {listed(setbacks)}"
        if self.closed_acres:
            yield Effort.PLAN, f"keep off the {max(self.closed_acres, 0.1):,.1f} closed acres"

    def _distance(self, fact: Fact[Any]) -> str:
        """Return a distance to keep, in words. One that is 1 ft past a legal setback reads "more than" that setback."""
        value = self.moves[fact]
        figure = _setbacks(self.law).get((fact, value.low - 1)) if isinstance(value, Range) else None
        return f"more than {figure}" if figure else f"at least {self._words(fact)}"

    def _how(self) -> Iterator[tuple[Effort, str]]:
        moves = self.moves
        if work.pre_tillage_in in moves:
            yield Effort.PRE_TILLAGE, f"pre-till to {self._words(work.pre_tillage_in)}"
        depth = f" no deeper than {self._words(work.depth_in)}" if work.depth_in in moves else ""
        method, delay = self._words(work.method) if work.method in moves else "", moves.get(work.incorporation_hours)
        if method == "surface":
            yield Effort.METHOD, "leave it on the surface"
        elif method == "injected":
            yield Effort.METHOD, f"inject it{depth}"
        elif delay is not None:
            soon = (
                "in the same pass" if delay == Range.exactly(0) else f"within {self._words(work.incorporation_hours)}"
            )
            yield Effort.METHOD, f"incorporate it {soon}{depth and f',{depth}'}"
        elif depth:
            yield Effort.METHOD, f"go{depth}"
        if work.before_rain in moves:
            yield Effort.METHOD, "finish the tillage before it rains"
        for rate in RATES:
            if rate in moves:
                yield Effort.RATE, f"{'lower' if self.rate_was_stated else 'keep'} the rate to {self._words(rate)}"


@cache
def _setbacks(law: Law) -> dict[tuple[Fact[Any], float], Quantity]:
    """Return each setback that a distance must exceed, keyed by the distance fact and the setback in feet."""
    tests = (test for each in law.lawful for test in each.tests if isinstance(test, AtMost) and not test.strict)
    return {(fact, test.limit.to(fact.unit)): test.limit for test in tests if (fact := distance_of(test.term))}


def _acres_left(evaluation: Evaluation, job: int, moves: Mapping[Fact[Any], Value]) -> float | None:
    """Return the acres of a mapped field beyond the distances in `moves`, if the job states more than those."""
    stated = evaluation.stated
    zones = stated.runs.rows(np.array([job]))
    mapped, logged = stated.mapped.take(zones), stated.known.rows.given(work.acres).high[zones[0]]
    is_nearer = [
        mapped.given(fact).high < value.low for fact in DISTANCES if isinstance(value := moves.get(fact), Range)
    ]
    beyond = mapped.given(zone_acres).low[~np.logical_or.reduce([np.zeros(len(zones), np.bool_), *is_nearer])].sum()
    # Ground that is closed on its own day may be open on another.
    left = beyond if work.date in moves else min(beyond, evaluation.facts.given(work.acres).high[job])
    return math.floor(left * 10) / 10 if left < logged - 0.1 else None


def _amounts(
    moves: Mapping[Fact[Any], Value], rows: Rows, row: int, covered: float | None
) -> Iterator[tuple[Fact[Any], Value]]:
    """Yield the acres, total and loads that go with a new rate or with fewer acres `covered`."""
    if covered:
        yield work.acres, Range.exactly(covered)
    for measure in (GALLONS, TONS):
        if isinstance(rate := moves.get(measure.rate, covered and rows[measure.rate].at(row)), Range):
            total = rate.low * (
                covered or rows[work.acres if rows.stated(work.acres)[row] else field_acres].at(row).low
            )
            load = rows[measure.load].at(row).high
            if total and rows.stated(measure.total)[row]:
                yield measure.total, Range.exactly(math.floor(total * 10) / 10)
            if total and rows.stated(work.loads)[row] and 0 < load < math.inf:
                yield work.loads, Range.exactly(math.floor(total / load * 100) / 100)


def _as_written(fact: Fact[Any], value: Value) -> float | str:
    if not isinstance(value, Range) or math.isinf(value.low):
        return words(fact, value)
    if fact is work.date:
        return date_of(value.low).isoformat()
    return int(value.low) if float(value.low).is_integer() else value.low
