"""The best allocation: first the most manure in the right places, and then the most dollars.

HiGHS proves the best answer to a small problem. A larger one it solves in fractions, which gives a bound and a price
for everything, but rates that no spreader has. Whole passes are then found by exchanges among the programs that those
prices favour most. A short search by branching helps only if they fall short, since it is slow to empty a pit exactly.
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
"""With no more than these, the best answer is sought by branching alone."""
_LEEWAY, _MORE_RISK = 0.005, 1.25
"""For the dollars' sake, a larger problem may give up this share of the first step's score, and take so many times the
risk, or that of the kept lines. A new plan that needs no thin soil thus gets none."""
_PREMIUM = 1
"""In whole passes, a hundredth of the placing counts for so many hundredths of the dollars, beyond its price."""
_CANDIDATES, _POOL = 400, 4_000
"""Each round draws so many programs, from so many."""
_FIELDS_A_ROUND = 50
"""The search has two rounds, and one more for so many fields. Few fields often cannot come near the bound at all."""
_GOOD_GAP, _NEAR = 0.0095, 0.006
"""The gap that ends the rounds, and that which ends one search by branching."""


class Solution(Struct, frozen=True):
    chosen: Ints
    placing_gap: float
    """By what share the bound on the first step's score lies above this answer's."""
    dollars_gap: float
    """Likewise for the dollars, among answers that place as much with no more risk.

    It is a share of the cost, if that is the greater.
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
