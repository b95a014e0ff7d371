"""A year's plan, solved and then checked like any other log."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.evaluate.assumptions import GOOD_DAY, Assumptions
from spreadable.evaluate.evaluation import evaluate
from spreadable.evaluate.jobs import Jobs
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.runs import zone_number
from spreadable.land.site import Shapes
from spreadable.law.books import Law
from spreadable.law.rule import Kind, Provision
from spreadable.logic.columns import Ints, Mask
from spreadable.phrases import some
from spreadable.planning.year.choices import SIZES, Choices
from spreadable.planning.year.nearest import nearest_first
from spreadable.planning.year.obstacles import Obstacle, Obstacles
from spreadable.planning.year.passes import Pass, as_rows, possible
from spreadable.planning.year.pins import read_pin
from spreadable.planning.year.programs import PinsClashError
from spreadable.planning.year.room import Room
from spreadable.planning.year.solver import Solution, solve
from spreadable.planning.year.supplies import Supply, supplies
from spreadable.planning.year.terms import Terms
from spreadable.progress import Progress

_TRIES = 4
_FITS = 0.01
"""A source fits if no more than this share of it is left, since round rates seldom come out even."""


@dataclass(frozen=True)
class Line:
    of: Pass
    unit: str
    rate: float
    acres: float
    miles: float
    is_risky: bool
    ground: Shapes
    """The zones that it covers, if its field is mapped."""
    cautions: tuple[Provision, ...] = ()

    @property
    def facts(self) -> dict[str, object]:
        """As a row of a log."""
        rate, total = (
            int(each) if each.is_integer() else each for each in (self.rate, round(self.rate * self.acres, 1))
        )
        return self.of.facts | {f"rate_{self.unit}_ac": rate, "acres": self.acres, f"total_{self.unit}": total}


@dataclass(frozen=True)
class Outcome:
    """Of a way to haul."""

    placed: Sequence[float]
    """Of each source."""
    overflow: Sequence[float]
    value: float
    miles: float
    cost: float


@dataclass(frozen=True)
class Plan:
    farm: FarmSnapshot
    law: Law
    terms: Terms
    sources: Sequence[Supply]
    lines: Sequence[Line]
    outcome: Outcome
    nearest_first: Outcome
    solution: Solution
    questions: Sequence[Obstacle]
    rules: Sequence[Obstacle]
    """Like `methods`, only for manure that does not fit."""
    methods: Sequence[Obstacle]

    @property
    def assumed(self) -> Assumptions:
        """The weather that its lines take for granted."""
        filled = {name for line in self.lines for name in line.of.facts} - set(self.terms.facts)
        return Assumptions({fact: value for fact, value in GOOD_DAY.items() if fact.name in filled})

    @property
    def left(self) -> dict[Supply, float]:
        return {
            each: max(each.total - placed, 0) for each, placed in zip(self.sources, self.outcome.placed, strict=True)
        }

    @property
    def unplaced(self) -> dict[Supply, float]:
        """Of the sources that do not fit."""
        return {each: left for each, left in self.left.items() if left > _FITS * each.total}


def choices_for(
    farm: FarmSnapshot,
    law: Law,
    terms: Terms,
    pins: Iterable[str],
    barred: Sequence[int],
    progress: Progress | None = None,
) -> Choices:
    sources = supplies(farm, terms, farm.agronomy.practice(farm.settings))
    pinned = [read_pin(text, farm, terms, sources) for text in pins]
    if both := [pin.text for pin in pinned if pin.field in barred]:
        raise InputError(f'The pin "{both[0]}" names a field that is also barred. Drop one or the other.')
    if not (passes := list(possible(farm, terms, sources))):
        raise InputError(
            f"No field is free in any window of crop year {terms.year}. Check the year, the crops and the log."
        )
    room = Room(law, farm, passes, [terms.spreader(each.unit) for each in sources], progress)
    return Choices.within(room, farm, terms, sources, pinned, barred)


def plan(
    farm: FarmSnapshot,
    law: Law,
    year: int,
    settings: Mapping[str, object],
    pins: Iterable[str] = (),
    bars: Sequence[str] = (),
    progress: Progress | None = None,
) -> Plan:
    terms, barred = Terms.of(year, settings), farm.places_of(bars)[: len(bars)]
    choices = choices_for(farm, law, terms, pins, barred, progress)
    solution, lines = _lawful(choices, law)
    baseline = nearest_first(choices.allocation, choices.distance)
    outcomes = _outcome(choices, solution.chosen), _outcome(choices, baseline)
    found = Plan(farm, law, terms, choices.sources, lines, *outcomes, solution, [], [], [])
    obstacles = {each.unit: Obstacles(choices, each.unit, barred) for each in choices.sources}
    stuck = [obstacles[unit] for unit in dict.fromkeys(each.unit for each in found.unplaced)]
    return replace(
        found,
        questions=[question for each in obstacles.values() for question in each.questions()],
        rules=[rule for each in stuck for rule in each.rules()],
        methods=[method for each in stuck for method in each.methods()],
    )


def _lawful(choices: Choices, law: Law) -> tuple[Solution, list[Line]]:
    """Two passes can meet under a limit that binds only one of them alone. Such a field then gets a single pass."""
    problem = choices.allocation
    for _ in range(_TRIES):
        try:
            solution = solve(problem)
        except PinsClashError:
            raise InputError(
                f"The pins {some([pin.text for pin in choices.pins])} cannot all be met. They take more than a source "
                "has by then, or than a field may have in a window or a year. Change or drop one."
            ) from None
        lines = sorted(
            (_line(choices, each) for each in solution.chosen.tolist()), key=lambda each: (each.of.day, each.of.field)
        )
        lawful = _checked(choices.farm, law, lines)
        if all(lawful):
            return solution, _without_needless_tillage(choices, law, list(filter(None, lawful)))
        failing = [line.of for line, passed in zip(lines, lawful, strict=True) if not passed]
        problem = replace(
            problem, share=np.where(np.isin(problem.field, [each.field for each in failing]), 1, problem.share)
        )
    names = some([str(each.facts["field"]) for each in failing])
    raise InputError(
        f"No plan is given, since its lines for {names} fail their check. Bar those fields.", GiveOption("bars")
    )


def _line(choices: Choices, column: int) -> Line:
    room, place, rate = choices.room, choices.place.item(column), choices.rate.item(column)
    each, rows, zones = room.passes[place], room.zones(place), room.evaluation.stated.zones
    numbers = room.page.rows.given(zone_number).low[rows][room.highest[rows] >= rate]
    ground = zones.shapes[numbers[~np.isnan(numbers)].astype(np.int64)]
    sizes = choices.acres.item(column), choices.miles.item(column)
    return Line(each, choices.sources[each.supply].unit, rate, *sizes, room.is_risky.item(place), ground)


def _checked(farm: FarmSnapshot, law: Law, lines: Sequence[Line]) -> list[Line | None]:
    """Each line with its cautions, or None unless it is allowed on all of its acres."""
    if not lines:
        return []
    checked = evaluate(law, farm, Jobs(as_rows(each.facts for each in lines))).whole
    allowed = checked.page.verdicts.allowed
    too_few: Mask = checked.acres(allowed) < np.array([each.acres for each in lines]) - 1e-6
    cautions = {each: rows for each, rows in checked.remarks.items() if each.kind is Kind.CAUTION}
    return [
        replace(line, cautions=tuple(each for each, rows in cautions.items() if rows[place])) if passed else None
        for place, (line, passed) in enumerate(zip(lines, checked.any(allowed) & ~too_few, strict=True))
    ]


def _without_needless_tillage(choices: Choices, law: Law, lines: list[Line]) -> list[Line]:
    if "pre_tillage_in" in choices.terms.facts:
        return lines
    untilled = [replace(each, of=replace(each.of, facts=each.of.facts | {"pre_tillage_in": 0})) for each in lines]
    mixed = [bare or line for line, bare in zip(lines, _checked(choices.farm, law, untilled), strict=True)]
    return mixed if all(_checked(choices.farm, law, mixed)) else lines


def _outcome(choices: Choices, chosen: Ints) -> Outcome:
    problem, sizes = choices.allocation, np.array([SIZES[each.unit] for each in choices.sources])
    return Outcome(
        (problem.hauled(chosen)[:, -1] / sizes).round(1).tolist(),
        (problem.overflow(chosen).max(axis=1, initial=0) / sizes).round(1).tolist(),
        problem.value(chosen),
        float(choices.miles[chosen].sum()),
        float(problem.cost[chosen].sum()),
    )
