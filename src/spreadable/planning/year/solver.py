"""The best allocation: first the most manure in the right places, and then the most dollars.

HiGHS solves a small problem exactly. For a larger one it solves the linear relaxation, which gives a bound and dual
prices. Local search among the programs of least reduced cost then finds an integer solution. A short branch and
bound follows only if the gap is still too wide, since branching is slow to empty a pit exactly.
"""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np
from msgspec import Struct

from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.allocation import NONE, OVERFLOW, Allocation, Programs
from spreadable.planning.year.exchanges import SLACK, SPILLED, exchanged
from spreadable.planning.year.highs_model import Aim, HighsModel

_FEW_FIELDS, _FEW_PROGRAMS = 8, 1_000
"""A problem with no more fields and programs than these is solved by branch and bound alone."""
_LEEWAY, _MORE_RISK = 0.005, 1.25
"""To gain dollars, a large problem may give up this share of the best placing score, and take this many times that
solution's risk (or the kept lines' risk, if more). A new plan that needs no thin soil thus gets none."""
_PREMIUM = 1
"""Extra weight on manure placed in the integer search: 1% more placed is worth this many percent of the dollars."""
_CANDIDATES, _POOL = 400, 4_000
"""The number of programs in each random draw, and in the pool of least reduced cost that it is drawn from."""
_FIELDS_A_ROUND = 50
"""The search runs at most two rounds, plus one for each this many fields. Small farms often cannot near the bound."""
_GOOD_GAP, _NEAR = 0.0095, 0.006
"""The relative optimality gaps at which the whole search stops, and at which one branch and bound stops."""


class Solution(Struct, frozen=True):
    chosen: Ints
    placing_gap: float
    """The relative optimality gap of the primary objective, `Allocation.placing`."""
    dollars_gap: float
    """The relative optimality gap of the dollars, among solutions that place as much with no more risk.

    It is relative to the bound on the dollars, or to the cost if that is greater.
    """

    @property
    def gap(self) -> float:
        return max(self.placing_gap, self.dollars_gap)


def solve(problem: Allocation) -> Solution:
    """Return the best columns. Raises `PinsClashError` if no choice meets the pins."""
    if not len(problem.open_columns):
        return Solution(np.zeros(0, np.int64), 0, 0)
    programs = Programs.of(problem)
    aims = Aim(programs.summed(problem.merit), OVERFLOW), Aim(programs.dollars, 0)
    is_small = len(programs.field) <= _FEW_PROGRAMS and len(np.unique(programs.field)) <= _FEW_FIELDS
    return (_exactly if is_small else _nearly)(problem, programs, *aims)


def _exactly(problem: Allocation, programs: Programs, placing: Aim, dollars: Aim) -> Solution:
    model, every = HighsModel(problem, programs), np.arange(len(programs.field))
    first, most_placed = model.whole(placing, every)
    model.hold(problem.placing(programs.columns(first)))
    return _solution(problem, programs, *model.whole(dollars, every, first), most_placed)


def _nearly(problem: Allocation, programs: Programs, placing: Aim, dollars: Aim) -> Solution:
    model, kept = HighsModel(problem, programs), programs.made_of(problem.kept)
    lightest = np.union1d([0], _lightest(problem, programs, problem.pinned_fields))
    first = model.relaxed(placing, lightest, may_overdraw=True)
    most_risk = max(_MORE_RISK * first.total(programs, problem.risk), programs.summed(problem.risk, kept).sum())
    model.hold(first.bound - _LEEWAY * abs(first.bound), most_risk)
    prices = model.relaxed(dollars, np.union1d(lightest, first.used))
    largest = prices.used[np.argsort(-prices.shares, kind="stable")]
    best, found = programs.one_a_field(np.concatenate([kept, largest])), list[Solution]()
    random = np.random.default_rng(0)  # So that every run gives the same plan.
    for round_ in range(2 + len(problem.needs) // _FIELDS_A_ROUND):
        scale = max(abs(prices.bound), prices.total(programs, problem.cost), 1)
        price = prices.placing_price + _PREMIUM * scale / max(prices.total(programs, problem.amount), 1)
        worth = programs.dollars + programs.summed(price * problem.merit - prices.risk_price * problem.risk)
        draws = (np.unique([*each, *prices.used, *lightest]) for each in _favoured(prices.losses, random))
        if round_:
            model.hold(-np.inf)
            best, _ = model.whole(Aim(worth, price * SPILLED), np.union1d(next(draws), best), best, _NEAR * scale)
        for _ in range(2):
            among = np.union1d(next(draws), best)
            best = exchanged(problem, programs, among, best, worth[among], price, scale / 10_000)
        if (problem.hauled(chosen := programs.columns(best)) <= problem.arrived + SLACK).all():
            model.hold(problem.placing(chosen), problem.risk[chosen].sum())
            prices = model.relaxed(dollars, among)
            found.append(_solution(problem, programs, best, prices.bound, first.bound))
            if found[-1].gap <= _GOOD_GAP:
                break
    return min(found, key=attrgetter("gap"))


def _solution(problem: Allocation, programs: Programs, best: Ints, most_dollars: float, most_placed: float) -> Solution:
    chosen = programs.columns(best)
    return Solution(
        chosen,
        _gap(most_placed - problem.placing(chosen), max(abs(most_placed), problem.amount[chosen].sum())),
        _gap(most_dollars - programs.dollars[best].sum(), max(abs(most_dollars), problem.cost[chosen].sum())),
    )


def _gap(shortfall: float, whole: float) -> float:
    return float(max(0, round(shortfall, 6)) / (whole or 1))


def _favoured(losses: Floats, random: np.random.Generator) -> Iterator[Ints]:
    """Yield draws of programs. Those of least reduced cost are the likeliest."""
    size = min(_POOL, len(losses))
    near = np.flatnonzero(losses <= np.partition(losses, size - 1)[size - 1] + 1e-7)
    near = random.permutation(near)
    near = near[np.argsort(losses[near].round(6), kind="stable")[:size]]
    chances = 1 / (np.arange(size) + _CANDIDATES / 4)
    while True:
        yield random.choice(near, min(_CANDIDATES, size), replace=False, p=chances / chances.sum())


def _lightest(problem: Allocation, programs: Programs, fields: Ints) -> Ints:
    """Return, for each of some fields, the programs that take least from each source in each window."""
    among = np.flatnonzero(np.isin(programs.field, fields))
    among = among[np.argsort(programs.summed(problem.amount, among), kind="stable")]
    ends = (
        each[column[among]] for column in (programs.first, programs.second) for each in (problem.source, problem.window)
    )
    kinds = np.column_stack([programs.field[among], *ends, programs.second[among] == NONE])
    return among[np.unique(kinds, axis=0, return_index=True)[1]]
