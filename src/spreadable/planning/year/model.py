"""The choice of a program for each field, as rows and columns for HiGHS."""

from enum import Enum, auto

import highspy
import numpy as np

from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.allocation import OVERFLOW, Allocation
from spreadable.planning.year.programs import PinsClashError, Programs

_MOST_NODES = 200
"""No limit is one of time, so that a slow computer finds the same plan as a fast one."""
_ENDLESS = highspy.kHighsInf
_OVERDRAWN = 1e4
"""The price of taking more than a source has. It lets the fractions start from any program that meets the pins."""


class Aim(Enum):
    PLACING = auto()
    DOLLARS = auto()


class Model:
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
        """The bound, what each program would lose by the prices, and those in use. Programs join as they pay."""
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
        """The choice, and the most that any choice among these can score."""
        highs, own = self._started(aim, may_overdraw=False)
        self._add(highs, aim, among)
        places = np.arange(own, own + len(among), dtype=np.int32)
        highs.changeColsIntegrality(len(places), places, np.ones(len(places), np.uint8))
        if known is not None:
            highs.setSolution(len(places), places, np.isin(among, known).astype(float))
        highs.setOptionValue("mip_rel_gap", gap)
        highs.setOptionValue("mip_max_nodes", _MOST_NODES if gap else 10**5)
        _run(highs)
        return among[np.array(highs.getSolution().col_value)[own:] > 0.5], highs.getInfo().mip_dual_bound

    def _started(self, aim: Aim, *, may_overdraw: bool) -> tuple[highspy.Highs, int]:
        """With its rows, and a column for each overflow and each overdraft."""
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


def _run(highs: highspy.Highs) -> None:
    highs.run()
    if highs.getInfo().primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
        raise PinsClashError
