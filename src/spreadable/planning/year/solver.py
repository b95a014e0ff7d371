"""The best allocation, by HiGHS: first the most manure in the right places, and then the most dollars.

With every program as a column either step is slow, and without whole numbers it gives rates that no spreader has. So
each is first solved in fractions, which gives a bound and a price for everything; and then in whole passes, among the
programs that those prices favour most.
"""

from dataclasses import dataclass
from enum import Enum, auto

import highspy
import numpy as np

from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.allocation import NONE, OVERFLOW, Allocation, PinsClashError, Programs


class Aim(Enum):
    PLACING = auto()
    DOLLARS = auto()


_CANDIDATES = 600
_EXACT_UP_TO = 1_000
"""With no more programs than this, the best answer is proved."""
_SCATTER = 2_654_435_761
_CLOSE_ENOUGH = {Aim.PLACING: 1e-3, Aim.DOLLARS: 7e-3}
_LEEWAYS = (3e-3, 7e-3)
"""In a larger problem, the share of the first step's score that the second may give up. Round rates may not hit the
narrower mark, and then the wider is tried."""
_GOOD_GAP = 0.01
_MOST_NODES = 200
"""No limit is one of time, so that a slow computer finds the same plan as a fast one."""
_ENDLESS = highspy.kHighsInf
_OVERDRAWN = 1e4
"""The price of taking more than a source has. It lets the fractions start from any program that meets the pins."""


@dataclass(frozen=True)
class Solution:
    chosen: Ints
    placing_gap: float
    """By what share the bound on the first step's score lies above this answer's."""
    dollars_gap: float
    """Likewise for the dollars, among answers that place as much. It is a share of the cost, if that is the greater."""


class HighsModel:
    """A row for each field; and then the shared rows: what each source has by each window, what it cannot hold, and
    the score for placing."""

    def __init__(self, problem: Allocation, programs: Programs) -> None:
        self._programs, self._fields, p = programs, len(problem.needs), problem
        source, window = (each.ravel() for each in np.indices(p.arrived.shape))
        own = p.amount[:, None] * (p.source[:, None] == source)
        self._uses = np.column_stack(
            [own * (p.window[:, None] <= window), -own * (p.window[:, None] < window), -p.merit]
        )
        spare = np.where(window, p.capacity[source] - p.arrived.ravel(), _ENDLESS)
        self._most = np.concatenate([np.ones(self._fields), p.arrived.ravel(), spare, [_ENDLESS]])
        self._least = np.full(len(self._most), -_ENDLESS)
        self.pinned = np.unique([p.field[each[0]] for each in p.pins]).astype(np.int64)
        self._least[self.pinned] = 1
        self._scores = {Aim.PLACING: programs.summed(p.merit), Aim.DOLLARS: programs.dollars}

    def hold_placing(self, least: float) -> None:
        self._most[-1] = -least

    def relaxed(self, aim: Aim, start: Ints) -> tuple[float, Floats, Ints]:
        """Solve in fractions. Return the bound, each program's reduced cost, and the programs in use."""
        (highs, own), fields = self._started(aim, may_overdraw=aim is Aim.PLACING), self._programs.field
        firsts = np.flatnonzero(np.diff(fields, prepend=-1))
        present = joining = start
        while len(joining):
            self._add(highs, aim, joining)
            _run(highs)
            prices = np.array(highs.getSolution().row_dual)
            losses = prices[fields] + self._programs.summed(self._uses @ prices[self._fields :]) - self._scores[aim]
            least = np.repeat(np.minimum.reduceat(losses, firsts), np.diff(firsts, append=len(fields)))
            paying = np.setdiff1d(np.flatnonzero((losses == least) & (losses < -1e-6)), present)
            joining = paying[np.unique(fields[paying], return_index=True)[1]]
            present = np.concatenate([present, joining])
        return highs.getObjectiveValue(), losses, present[np.array(highs.getSolution().col_value)[own:] > 1e-9]

    def whole(self, aim: Aim, among: Ints, known: Ints | None, gap: float) -> tuple[Ints, float]:
        """Solve in whole programs. Return those chosen from `among`, and the most that any choice could score."""
        highs, own = self._started(aim, may_overdraw=False)
        self._add(highs, aim, among)
        places = np.arange(own, own + len(among), dtype=np.int32)
        highs.changeColsIntegrality(len(places), places, np.ones(len(places), np.uint8))
        if known is not None:
            highs.setSolution(len(places), places, np.isin(among, known).astype(float))
        highs.setOptionValue("mip_rel_gap", gap)
        highs.setOptionValue("mip_allow_restart", False)
        highs.setOptionValue("mip_pscost_minreliable", 0)  # Strong branching costs more than it gains here.
        highs.setOptionValue("mip_max_nodes", _MOST_NODES if gap else 10**5)
        _run(highs)
        return among[np.array(highs.getSolution().col_value)[own:] > 0.5], highs.getInfo().mip_dual_bound

    def _started(self, aim: Aim, *, may_overdraw: bool) -> tuple[highspy.Highs, int]:
        """Return a solver with the rows, and a column for each overflow and each overdraft."""
        highs, rows = highspy.Highs(), len(self._most)  # type: ignore[no-untyped-call]
        highs.setOptionValue("output_flag", False)
        highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
        highs.addRows(rows, self._least, self._most, 0, np.zeros(rows, np.int32), np.zeros(0, np.int32), np.zeros(0))
        stores = self._uses.shape[1] // 2
        for store in range(self._fields, self._fields + stores):
            overflow = np.array([store + stores, rows - 1], np.int32), np.array([-1.0, OVERFLOW])
            highs.addCol(-OVERFLOW * (aim is Aim.PLACING), 0, _ENDLESS, 2, *overflow)
            highs.addCol(-_OVERDRAWN, 0, _ENDLESS if may_overdraw else 0, 1, np.array([store], np.int32), -np.ones(1))
        return highs, 2 * stores

    def _add(self, highs: highspy.Highs, aim: Aim, among: Ints) -> None:
        count, shared = len(among), self._fields + np.arange(self._uses.shape[1])
        rows = np.column_stack([self._programs.field[among], np.tile(shared, (count, 1))]).astype(np.int32)
        values = np.column_stack([np.ones(count), self._programs.summed(self._uses, among)])
        filled = values != 0
        starts = (np.cumsum(filled.sum(axis=1)) - filled.sum(axis=1)).astype(np.int32)
        bounds = np.zeros(count), np.full(count, _ENDLESS)
        highs.addCols(count, self._scores[aim][among], *bounds, filled.sum(), starts, rows[filled], values[filled])


def solve(problem: Allocation) -> Solution:
    """Return the best columns. Raises `PinsClashError` if no choice meets the pins."""
    if not len(problem.amount):
        return Solution(np.zeros(0, np.int64), 0, 0)
    programs = Programs.of(problem)
    model = HighsModel(problem, programs)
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
    return float(max(0, round(shortfall, 6)) / (whole or 1))


def _step(model: HighsModel, programs: Programs, aim: Aim, start: Ints, known: Ints | None) -> tuple[Ints, float]:
    """Return the chosen programs, and the bound on its score. `known` is a choice that is known to do."""
    if len(programs.field) <= _EXACT_UP_TO:
        return model.whole(aim, np.arange(len(programs.field)), known, 0)
    bound, losses, used = model.relaxed(aim, start)
    candidates = np.unique(np.concatenate([_favoured(losses), used, start]))
    return model.whole(aim, candidates, known, _CLOSE_ENOUGH[aim])[0], bound


def _favoured(losses: Floats) -> Ints:
    """Return the programs of least reduced cost. Ties are shuffled, always alike, to spread them over fields."""
    near = np.flatnonzero(losses <= np.partition(losses, _CANDIDATES - 1)[_CANDIDATES - 1] + 1e-7)
    near = near[np.argsort(near * _SCATTER % 2**32, kind="stable")]
    return near[np.argsort(losses[near].round(6), kind="stable")[:_CANDIDATES]]


def _lightest(problem: Allocation, programs: Programs, fields: Ints) -> Ints:
    """Return, for each of some fields, the programs that take least from each source in each window."""
    among = np.flatnonzero(np.isin(programs.field, fields))
    among = among[np.argsort(programs.summed(problem.amount, among), kind="stable")]
    ends = (
        each[column[among]] for column in (programs.first, programs.second) for each in (problem.source, problem.window)
    )
    kinds = np.column_stack([programs.field[among], *ends, programs.second[among] == NONE])
    return among[np.unique(kinds, axis=0, return_index=True)[1]]


def _run(highs: highspy.Highs) -> None:
    highs.run()
    if highs.getInfo().primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
        raise PinsClashError
