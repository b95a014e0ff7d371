"""The best allocation, by HiGHS: first the most manure in the right places, and then the most dollars.

With every program as a column either step is slow, and without whole numbers it gives rates that no spreader has. So
each is first solved in fractions, which gives a bound and a price for everything; and then in whole passes, among the
programs that those prices favour most.
"""

from dataclasses import dataclass

import numpy as np

from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.allocation import Allocation
from spreadable.planning.year.model import Aim, Model
from spreadable.planning.year.programs import NONE, Programs

_CANDIDATES = 400
_EXACT_UP_TO = 1_000
"""With no more programs than this, the best answer is proved."""
_SCATTER = 2_654_435_761
_CLOSE_ENOUGH = {Aim.PLACING: 1e-3, Aim.DOLLARS: 3e-3}
_LEEWAYS = (1e-3, 3e-3)
"""In a larger problem, the share of the first step's score that the second may give up. Round rates may not hit the
narrower mark, and then the wider is tried."""
_GOOD_GAP = 0.01


@dataclass(frozen=True)
class Solution:
    chosen: Ints
    placing_gap: float
    """By what share the bound on the first step's score lies above this answer's."""
    dollars_gap: float
    """Likewise for the dollars, among answers that place as much. It is a share of the cost, if that is the greater."""


def solve(problem: Allocation) -> Solution:
    """Raises `PinsClashError`."""
    if not len(problem.amount):
        return Solution(np.zeros(0, np.int64), 0, 0)
    programs = Programs.of(problem)
    model = Model(problem, programs)
    start = np.union1d([0], _lightest(problem, programs, model.pinned))
    first, most_placed = _step(model, programs, Aim.PLACING, start, None)
    placed = problem.placing(programs.columns(first))
    for leeway in _LEEWAYS if len(programs.field) > _EXACT_UP_TO else (0,):
        model.hold_placing(placed - leeway * abs(placed) - 1e-7)
        best, most_dollars = _step(model, programs, Aim.DOLLARS, np.union1d(start, first), first)
        chosen = programs.columns(best)
        placing_gap = _gap(most_placed - problem.placing(chosen), max(abs(most_placed), problem.amount[chosen].sum()))
        dollars_gap = _gap(
            most_dollars - programs.dollars[best].sum(), max(abs(most_dollars), problem.cost[chosen].sum())
        )
        if dollars_gap <= _GOOD_GAP:
            break
    return Solution(chosen, placing_gap, dollars_gap)


def _gap(shortfall: float, whole: float) -> float:
    return float(max(round(shortfall, 6), 0) / (whole or 1))


def _step(model: Model, programs: Programs, aim: Aim, start: Ints, known: Ints | None) -> tuple[Ints, float]:
    """The choice, and the bound on its score. `known` is a choice that is known to do."""
    if len(programs.field) <= _EXACT_UP_TO:
        return model.whole(aim, np.arange(len(programs.field)), known, 0)
    bound, losses, used = model.relaxed(aim, start)
    candidates = np.unique(np.concatenate([_favoured(losses), used, start]))
    return model.whole(aim, candidates, known, _CLOSE_ENOUGH[aim])[0], bound


def _favoured(losses: Floats) -> Ints:
    """Ties are many, and are shuffled, always in the same way, so that they are spread over fields and rates."""
    near = np.flatnonzero(losses <= np.partition(losses, _CANDIDATES - 1)[_CANDIDATES - 1] + 1e-7)
    near = near[np.argsort(near * _SCATTER % 2**32, kind="stable")]
    return near[np.argsort(losses[near].round(6), kind="stable")[:_CANDIDATES]]


def _lightest(problem: Allocation, programs: Programs, fields: Ints) -> Ints:
    """For each of some fields, the programs that take least from each source in each window."""
    among = np.flatnonzero(np.isin(programs.field, fields))
    among = among[np.argsort(programs.summed(problem.amount, among), kind="stable")]
    ends = (
        each[column[among]] for column in (programs.first, programs.second) for each in (problem.source, problem.window)
    )
    kinds = np.column_stack([programs.field[among], *ends, programs.second[among] == NONE])
    return among[np.unique(kinds, axis=0, return_index=True)[1]]
