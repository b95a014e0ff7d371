"""An `Allocation` as a HiGHS model, solved as a linear relaxation or as an integer program."""

from typing import NamedTuple

import highspy
import numpy as np

from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.allocation import OVERDRAWN, OVERFLOW, Allocation, PinsClashError, Programs

_ENDLESS = highspy.kHighsInf
_PROOF = {"mip_max_nodes": 1_000}
_SHORT_SEARCH = {
    "mip_max_nodes": 100,
    **{f"mip_heuristic_run_{each}": False for each in ("rins", "rens", "root_reduced_cost")},
}
"""HiGHS options. They limit nodes and never time, so that a slow computer finds the same plan as a fast one."""


class Aim(NamedTuple):
    scores: Floats
    """Each program's coefficient in the objective."""
    overflow_price: float


class Fractions(NamedTuple):
    """The solution of the linear relaxation, in which a field may take fractions of several programs."""

    bound: float
    losses: Floats
    """Each program's reduced cost."""
    used: Ints
    shares: Floats
    """The fraction taken of each program in `used`."""
    risk_price: float
    """The dual price of the cap on risk."""
    placing_price: float
    """The dual price of the lower bound on manure placed."""

    def total(self, programs: Programs, of_columns: Floats) -> float:
        return float(programs.summed(of_columns, self.used) @ self.shares)


class HighsModel:
    """The constraints are one for each field, then each source's supply and capacity in each window, then a cap on
    risk and a lower bound on manure placed."""

    def __init__(self, problem: Allocation, programs: Programs) -> None:
        self._programs, self._fields, p = programs, len(problem.needs), problem
        source, window = (each.ravel() for each in np.indices(p.arrived.shape))
        before = p.taken * (p.window[:, None] < window)
        self._uses = np.column_stack([p.taken, -before, p.risk, -p.merit])
        spare = np.where(window, p.capacity[source] - p.arrived.ravel(), _ENDLESS)
        self._most = np.concatenate([np.ones(self._fields), p.arrived.ravel(), spare, [_ENDLESS] * 2])
        self._least = np.full(len(self._most), -_ENDLESS)
        self._least[p.pinned_fields] = 1

    def hold(self, least_placing: float, most_risk: float = _ENDLESS) -> None:
        self._most[-2:] = most_risk + 1e-7, 1e-7 - least_placing

    def relaxed(self, aim: Aim, start: Ints, *, may_overdraw: bool = False) -> Fractions:
        """Solve the linear relaxation by column generation, from the feasible programs in `start`."""
        (highs, own), fields = self._started(aim, may_overdraw=may_overdraw), self._programs.field
        firsts = np.flatnonzero(np.diff(fields, prepend=-1))
        present = joining = start
        while len(joining):
            self._add(highs, aim, joining)
            _run(highs)
            prices = np.array(highs.getSolution().row_dual)
            losses = prices[fields] + self._programs.summed(self._uses @ prices[self._fields :]) - aim.scores
            least = np.repeat(np.minimum.reduceat(losses, firsts), np.diff(firsts, append=len(fields)))
            paying = np.setdiff1d(np.flatnonzero((losses == least) & (losses < -1e-6)), present)
            joining = paying[np.unique(fields[paying], return_index=True)[1]]
            present = np.concatenate([present, joining])
        shares = np.array(highs.getSolution().col_value)[own:]
        return Fractions(highs.getObjectiveValue(), losses, present[shares > 1e-9], shares[shares > 1e-9], *prices[-2:])

    def whole(self, aim: Aim, among: Ints, known: Ints | None = None, near: float = 0) -> tuple[Ints, float]:
        """Solve the integer program. Return the programs chosen from `among`, and an upper bound on the score.

        `known` is a warm start. With `near`, the search is short, and stops once the absolute gap is within `near`.
        """
        highs, own = self._started(aim, may_overdraw=False)
        self._add(highs, aim, among)
        places = np.arange(own, own + len(among), dtype=np.int32)
        highs.changeColsIntegrality(len(places), places, np.ones(len(places), np.uint8))
        if known is not None:
            highs.setSolution(len(places), places, np.isin(among, known).astype(float))
        highs.setOptionValue("mip_rel_gap", 0.0)
        highs.setOptionValue("mip_abs_gap", max(near, 1e-6))
        highs.setOptionValue("mip_allow_restart", False)
        highs.setOptionValue("mip_pscost_minreliable", 0)  # Strong branching costs more than it gains here.
        for name, value in (_SHORT_SEARCH if near else _PROOF).items():
            highs.setOptionValue(name, value)
        _run(highs)
        return among[np.array(highs.getSolution().col_value)[own:] > 0.5], highs.getInfo().mip_dual_bound

    def _started(self, aim: Aim, *, may_overdraw: bool) -> tuple[highspy.Highs, int]:
        """Return a solver with the constraints and the overflow and overdraft variables, and the count of those."""
        highs, rows = highspy.Highs(), len(self._most)  # type: ignore[no-untyped-call]
        highs.setOptionValue("output_flag", False)
        highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
        highs.addRows(rows, self._least, self._most, 0, np.zeros(rows, np.int32), np.zeros(0, np.int32), np.zeros(0))
        stores = self._uses.shape[1] // 2 - 1
        for store in range(self._fields, self._fields + stores):
            overflow = np.array([store + stores, rows - 1], np.int32), np.array([-1.0, OVERFLOW])
            highs.addCol(-aim.overflow_price, 0, _ENDLESS, 2, *overflow)
            highs.addCol(-OVERDRAWN, 0, _ENDLESS if may_overdraw else 0, 1, np.array([store], np.int32), -np.ones(1))
        return highs, 2 * stores

    def _add(self, highs: highspy.Highs, aim: Aim, among: Ints) -> None:
        count, shared = len(among), self._fields + np.arange(self._uses.shape[1])
        rows = np.column_stack([self._programs.field[among], np.tile(shared, (count, 1))]).astype(np.int32)
        values = np.column_stack([np.ones(count), self._programs.summed(self._uses, among)])
        filled = values != 0
        starts = (np.cumsum(filled.sum(axis=1)) - filled.sum(axis=1)).astype(np.int32)
        bounds = np.zeros(count), np.full(count, _ENDLESS)
        highs.addCols(count, aim.scores[among], *bounds, filled.sum(), starts, rows[filled], values[filled])


def _run(highs: highspy.Highs) -> None:
    highs.run()
    if highs.getInfo().primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
        raise PinsClashError
