"""Local search for an integer solution: change the program of one field, or of two, while the score improves."""

import numpy as np
from msgspec import Struct

from spreadable.logic.columns import Floats, Ints
from spreadable.planning.year.allocation import OVERDRAWN, OVERFLOW, Allocation, Programs

SLACK = 1e-9
SPILLED = 20 * OVERFLOW
"""The penalty for a unit of overflow in the integer search. It must outweigh what rounding leaves unplaced."""
_MOST_EXCHANGES = 40
"""The most two-field exchanges in one search."""


def exchanged(
    problem: Allocation, programs: Programs, among: Ints, start: Ints, worth: Floats, price: float, least_gain: float
) -> Ints:
    """Return programs from `among`, at most one a field, with a high `worth` net of overflow and overdraft.

    `start` is the first choice, and must cover each pinned field. `price` is the dollars for a unit of manure placed.
    """
    choice = _Choice.of(problem, programs, among, start, worth, price)
    for _ in range(_MOST_EXCHANGES):
        while choice.change_one():
            pass
        if not choice.change_two(least_gain):
            break
    return among[choice.held[choice.held < len(among)]]


class _Choice(Struct):
    """The state of the search. Each field holds one option: a program, or no pass if the field is not pinned."""

    problem: Allocation
    price: float
    field: Ints
    worth: Floats
    hauled: Floats
    """By source, window and option: what is taken by the window's end."""
    held: Ints
    """The index of each field's current option."""

    @classmethod
    def of(cls, p: Allocation, programs: Programs, among: Ints, start: Ints, worth: Floats, price: float) -> "_Choice":
        free = np.setdiff1d(np.arange(len(p.needs)), p.pinned_fields)
        field = np.concatenate([programs.field[among], free])
        worth = np.pad(worth, (0, len(free)))
        hauled = np.pad(programs.summed(p.taken, among), ((0, len(free)), (0, 0))).T.reshape(*p.arrived.shape, -1)
        held = np.zeros(len(p.needs), np.int64)
        held[free], held[programs.field[start]] = np.arange(len(among), len(field)), np.searchsorted(among, start)
        return cls(p, price, field, worth, hauled, held)

    def change_one(self) -> bool:
        gains, moves, now = self._moves()
        gains -= sum(self._penalty(source, now[source] + moves[source]) for source in range(len(now)))
        best = int(gains.argmax())
        return self._take([best], gains[best] - gains[self.held[0]], 1e-6)

    def change_two(self, least_gain: float) -> bool:
        single, moves, now = self._moves()
        gains = np.where(self.field[:, None] == self.field, -np.inf, single[:, None] + single)
        for source, own in enumerate(moves):
            # Few options touch any one source, and the rest share the move of taking nothing from it.
            kinds, kind = np.unique(own, axis=1, return_inverse=True)
            penalties = self._penalty(source, now[source, :, :, None] + kinds[:, :, None] + kinds[:, None, :])
            gains -= penalties[kind.ravel()][:, kind.ravel()]
        best = np.unravel_index(gains.argmax(), gains.shape)
        standing = sum(self._penalty(source, own).item() for source, own in enumerate(now))
        return self._take(list(map(int, best)), gains[best] + standing, least_gain)

    def _moves(self) -> tuple[Floats, Floats, Floats]:
        """Return what taking each option would add to the worth and to what is hauled; and what is hauled now."""
        own = self.held[self.field]
        now = self.hauled[:, :, self.held].sum(axis=2, keepdims=True)
        return self.worth - self.worth[own], self.hauled - self.hauled[:, :, own], now

    def _penalty(self, source: int, hauled: Floats) -> Floats:
        """Return the dollars lost to a source's overflow and overdraft. The first axis of `hauled` is the window."""
        arrived = self.problem.arrived[source].reshape(-1, *[1] * (hauled.ndim - 1))
        overflow = np.maximum(arrived[1:] - self.problem.capacity[source] - hauled[:-1], 0).sum(axis=0)
        overdraft = np.maximum(hauled - arrived - SLACK, 0).sum(axis=0)
        return np.asarray(self.price * (SPILLED * overflow + OVERDRAWN * (overdraft + (overdraft > 0))))

    def _take(self, options: list[int], gain: float, least_gain: float) -> bool:
        if gain > least_gain:
            self.held[self.field[options]] = options
        return bool(gain > least_gain)
