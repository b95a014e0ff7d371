"""The best allocation, by HiGHS.

With every rate as a column the whole problem is slow, and without whole numbers it gives rates that no spreader has. So
it is first solved in fractions, which gives a bound and a price for everything; and then in whole passes, among the
columns that those prices favour most.
"""

from dataclasses import dataclass

import highspy
import numpy as np

from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.allocation import HIGH_RISK, OVERFLOW, PLACED, Allocation

_CANDIDATES = 1_200
_ADDED_AT_ONCE = 3_000
_EXACT_UP_TO = 300
"""With no more columns than this, the best answer is proved."""
_CLOSE_ENOUGH, _MOST_NODES = 1e-3, 50
"""Neither is a limit on time, so that a slow computer finds the same plan as a fast one."""


class PinsClashError(Exception):
    """No allocation meets every pin."""


@dataclass(frozen=True)
class Solution:
    chosen: Ints
    gap: float
    """By what share of itself the best that any plan could score may lie above this one's score."""


def solve(problem: Allocation) -> Solution:
    if not len(problem.amount):
        return Solution(np.zeros(0, np.int64), 0)
    model = _Model(problem)
    bound, losses, used = model.relaxed()
    favoured = np.argsort(losses, kind="stable")[: max(_CANDIDATES, 2 * len(used))]
    candidates = np.unique(np.concatenate([favoured, used, *problem.pins]))
    score, chosen, proved = model.whole(candidates)
    bound = proved if len(candidates) == len(losses) else bound
    return Solution(chosen, max(bound - score, 0) / max(abs(bound), 1e-9))


class _Model:
    """Scores are in stakes, to be made as great as can be. Each column has the same number of entries, some of them 0."""

    def __init__(self, problem: Allocation) -> None:
        self._problem = p = problem
        (fields, nutrients), (sources, windows) = p.needs.shape, p.arrived.shape
        sizes = [fields * windows, fields, fields * nutrients, sources * windows, sources * windows, len(p.pins)]
        slots, shares, self._needs, stores, self._spills, pins = np.cumsum([0, *sizes[:-1]])
        spare = (p.capacity[:, None] - p.arrived).clip(max=highspy.kHighsInf)
        spare[:, 0] = highspy.kHighsInf
        limits = (np.ones(sum(sizes[:2])), np.zeros(sizes[2]), p.arrived.ravel(), spare.ravel(), -np.ones(sizes[5]))
        self._limits = np.concatenate(limits)

        every, dollars = np.arange(windows), p.pounds * p.prices / p.stake
        entries = [
            (slots + p.field * windows + p.window, np.ones(len(p.field))),
            (shares + p.field, p.share),
            (self._needs + p.field[:, None] * nutrients + np.arange(nutrients), -dollars),
            (stores + p.source[:, None] * windows + every, p.amount[:, None] * (p.window[:, None] <= every)),
            (self._spills + p.source[:, None] * windows + every, -p.amount[:, None] * (p.window[:, None] < every)),
            *((pins + row, -(row >= 0).astype(float)) for row in _pins_of_columns(p)),
        ]
        self._rows, self._values = (np.column_stack(part) for part in zip(*entries, strict=True))
        self._scores = p.amount * (PLACED - HIGH_RISK * p.is_risky) - p.cost / p.stake

    def relaxed(self) -> tuple[float, Floats, Ints]:
        """The bound, what each column would lose by the prices, and the columns in use. Columns join as they pay."""
        highs, own = self._started()
        present = joining = np.unique(np.concatenate([np.zeros(1, np.int64), *self._problem.pins]))
        while len(joining):
            self._add(highs, joining)
            self._run(highs)
            losses = (np.array(highs.getSolution().row_dual)[self._rows] * self._values).sum(axis=1) - self._scores
            joining = self._most_wanted(np.setdiff1d(np.flatnonzero(losses < -1e-6), present), losses)
            present = np.concatenate([present, joining])
        used = present[np.array(highs.getSolution().col_value)[own:] > 1e-9]
        return highs.getObjectiveValue(), losses / self._problem.amount, used

    def _most_wanted(self, paying: Ints, losses: Floats) -> Ints:
        """The best one of each field, source and window, so that every field is heard."""
        p, paying = self._problem, paying[np.argsort(losses[paying], kind="stable")]
        kinds = np.ravel_multi_index(
            (p.field[paying], p.source[paying], p.window[paying]), (len(p.needs), *p.arrived.shape)
        )
        return paying[np.sort(np.unique(kinds, return_index=True)[1])][:_ADDED_AT_ONCE]

    def whole(self, columns: Ints) -> tuple[float, Ints, float]:
        """The score, the choice, and the most that any choice among these columns can score."""
        highs, own = self._started()
        self._add(highs, columns)
        places = np.arange(own, own + len(columns), dtype=np.int32)
        highs.changeColsIntegrality(len(places), places, np.ones(len(places), np.uint8))
        is_small = len(columns) <= _EXACT_UP_TO
        highs.setOptionValue("mip_rel_gap", 0 if is_small else _CLOSE_ENOUGH)
        highs.setOptionValue("mip_max_nodes", 10**6 if is_small else _MOST_NODES)
        self._run(highs)
        chosen = columns[np.array(highs.getSolution().col_value)[own:] > 0.5]
        return highs.getObjectiveValue(), chosen, highs.getInfo().mip_dual_bound

    def _started(self) -> tuple[highspy.Highs, int]:
        """With its rows, and a column for the worth of each nutrient on each field and for each overflow."""
        p, highs = self._problem, highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
        count, none = len(self._limits), np.zeros(0, np.int32)
        highs.addRows(
            count, np.full(count, -highspy.kHighsInf), self._limits, 0, np.zeros(count, np.int32), none, np.zeros(0)
        )
        worths, spills = (p.needs * p.prices / p.stake).ravel(), p.arrived.size
        rows = np.concatenate([self._needs + np.arange(len(worths)), self._spills + np.arange(spills)])
        signs = np.repeat([1.0, -1.0], [len(worths), spills])
        most = np.append(worths, np.full(spills, highspy.kHighsInf))
        _add_columns(highs, np.where(signs > 0, 1, -OVERFLOW), most, rows[:, None], signs[:, None])
        return highs, len(rows)

    def _add(self, highs: highspy.Highs, columns: Ints) -> None:
        _add_columns(highs, self._scores[columns], np.ones(len(columns)), self._rows[columns], self._values[columns])

    @staticmethod
    def _run(highs: highspy.Highs) -> None:
        highs.run()
        if highs.getInfo().primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
            raise PinsClashError


def _add_columns(highs: highspy.Highs, scores: Floats, most: Floats, rows: Ints, values: Floats) -> None:
    filled = values != 0
    starts = (np.cumsum(filled.sum(axis=1)) - filled.sum(axis=1)).astype(np.int32)
    places = rows[filled].astype(np.int32)
    highs.addCols(
        len(scores), scores.astype(float), np.zeros(len(scores)), most, len(places), starts, places, values[filled]
    )


def _pins_of_columns(problem: Allocation) -> list[Ints]:
    """For each column its first pin, then its second, and so on; or -1."""
    layers: list[Ints] = []
    for number, columns in enumerate(problem.pins):
        free = next((each for each in layers if (each[columns] < 0).all()), None)
        if free is None:
            layers.append(free := np.full(len(problem.field), -1))
        free[columns] = number
    return layers
