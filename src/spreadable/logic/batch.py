"""Evaluates conditions on many rows at once. A set of rows is a bitset in a Python integer."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import count, permutations
from math import isnan
from operator import or_
from typing import Any

import numpy as np

from spreadable.logic.columns import Choices, Column, Index, Mask, Numbers, is_constant
from spreadable.logic.conditions import Condition
from spreadable.logic.diagrams import DEAD, FALSE, TRUE, Group, Groups, Node, Nodes, Variable, node_set
from spreadable.logic.terms import Input, Rows

RowSet = int

_FEW = 12
"""Up to this many rows, plain Python sorts them into cells faster than NumPy does."""
_MANY = 16_384
"""From this many rows on, bitsets are slow, so each group is evaluated only once, and like rows are merged."""
_PIECEMEAL_VISITS = 2
"""A group that is reached more often than this, by different rows, is settled for every row at once."""


class Batch:
    """Answers questions about every value that the unknowns of some rows could take."""

    def __init__(self, groups: Groups, rows: Rows) -> None:
        self.rows = rows
        self.everyone: RowSet = (1 << rows.size) - 1
        self._groups = groups
        self.diagrams = groups.diagrams
        self._before: Batch | None = None
        self._changes = 0
        """A bitmask, by level, of the variables that may differ from those of `_before`."""
        self.forget()

    def forget(self) -> None:
        """Drop all that has been worked out, to save room."""
        self._takers: dict[tuple[int, int], RowSet] = {}
        self._cells: dict[int, dict[int, RowSet]] = {}
        self._reachable = {FALSE: {FALSE: self.everyone, TRUE: 0}, TRUE: {FALSE: 0, TRUE: self.everyone}}
        """A cache: for each terminal (TRUE or FALSE), the rows that can reach it from each node."""
        self._settled: dict[Group, tuple[RowSet, RowSet, int]] = {}

    def changed(self, columns: Mapping[Input[Any], Column]) -> "Batch":
        """Return the same rows with other values for some inputs. Work that those do not touch is shared."""
        batch = Batch(self._groups, self.rows.changed(columns))
        batch._changes = reduce(or_, map(self.diagrams.readers.__getitem__, columns), 0)
        batch._before = self
        while batch._before._before and not batch._before._changes & ~batch._changes:
            batch._before = batch._before._before
        return batch

    def only(self, among: RowSet) -> "Batch":
        """Return a batch of the rows `among` alone. That pays when they are few and the work on them is long."""
        return Batch(self._groups, self.rows.take(np.flatnonzero(self.mask(among))))

    def possibly(self, condition: Condition) -> RowSet:
        return self._reach(self.diagrams[condition])

    def surely(self, condition: Condition) -> RowSet:
        return self.everyone ^ self._reach(self.diagrams[condition], FALSE)

    def together(self, conditions: Iterable[Condition], among: RowSet) -> RowSet:
        """Return the rows in which the conditions can all hold at once."""
        return self._satisfy(self._nodes(conditions), among)

    def needs(self, conditions: Iterable[Condition], among: RowSet) -> dict[Input[Any], RowSet]:
        """Return each input that could decide whether the conditions all hold, with the rows in which it could."""
        needs: dict[Input[Any], RowSet] = {}
        nodes = node_set(self._pruned(conditions, among))
        batch, asked, example = self._examples(nodes, among)
        for level, rows in sorted(batch._deciders(nodes, asked).items()):
            for each, blamed in self.diagrams.variables[level].term.blame(self.rows, batch.mask(rows)[example]):
                if blamed.any():
                    needs[each] = needs.get(each, 0) | row_set(blamed)
        return needs

    def conflicts(self, conditions: Sequence[Condition], among: RowSet) -> Iterator[tuple[tuple[int, ...], RowSet]]:
        """Yield, for rows in which the conditions cannot all hold, the indices of a minimal set that cannot.

        The set's last member ends the shortest prefix of `conditions` that cannot hold. The others are found likewise
        among those before it. So a row's answer does not depend on the other rows.
        """
        nodes = self._pruned(conditions, among)
        pending: list[tuple[tuple[int, ...], int, int, RowSet]] = [((), -1, len(conditions), among)] if among else []
        while pending:
            found, holds, fails, rows = pending.pop()
            if fails == 0:
                yield found, rows
            elif fails - holds == 1:
                pending.append(((holds, *found), -1, holds, rows))
            else:
                middle = (holds + fails) // 2
                able = self._satisfy(node_set([*nodes[:middle], *(nodes[place] for place in found)]), rows)
                halves = (found, middle, fails, able), (found, holds, middle, rows ^ able)
                pending += (half for half in halves if half[-1])

    def mask(self, rows: RowSet) -> Mask:
        packed = np.frombuffer(rows.to_bytes((self.rows.size + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, count=self.rows.size, bitorder="little").view(np.bool_)

    def _nodes(self, conditions: Iterable[Condition]) -> Nodes:
        return node_set(self.diagrams[condition] for condition in conditions)

    def _pruned(self, conditions: Iterable[Condition], among: RowSet) -> list[Node]:
        """Return the conditions' diagrams without the edges that no row in `among` can take.

        They test fewer variables, and so fall sooner into independent groups.
        """
        done = {FALSE: FALSE, TRUE: TRUE}
        return [self._prune(self.diagrams[each], among, done) for each in conditions] if among else []

    def _prune(self, node: Node, among: RowSet, done: dict[Node, Node]) -> Node:
        if node not in done:
            taken = (child for key, child in self.diagrams.edges(node) if self._taking(*key) & among)
            done[node] = self.diagrams.rewired(node, {child: self._prune(child, among, done) for child in taken})
        return done[node]

    def _examples(self, nodes: Nodes, among: RowSet) -> tuple["Batch", RowSet, Index]:
        """Return a batch of one row of each kind that `nodes` distinguish, its `among`, and each row's index in it.

        If the rows are few, or need more than 64 bits to tell apart, return this batch as it is.
        """
        if self.rows.size < _MANY or len(nodes) == 1:
            return self, among, slice(None)
        support, ways = union(map(self.diagrams.support.__getitem__, nodes)), {among, 0, self.everyone}
        for level, variable in enumerate(self.diagrams.variables):
            if support >> level & 1 and len(self._by_cells(level)) > 1:
                ways.update(self._taking(level, 1 << cell) for cell in range(variable.cells))
            if len(ways) > np.iinfo(np.int64).bits:
                return self, among, slice(None)
        kinds = np.zeros(self.rows.size, np.int64)
        for rows in ways:
            kinds <<= 1
            kinds |= self.mask(rows)
        _, chosen, example = np.unique(kinds, return_index=True, return_inverse=True)
        return Batch(self._groups, self.rows.take(chosen)), row_set(self.mask(among)[chosen]), example

    def _taking(self, level: int, cells: int) -> RowSet:
        """Return the rows whose value of a variable may lie in any of these cells."""
        key = level, cells
        if (rows := self._takers.get(key)) is None:
            if self._before and not self._changes >> level & 1:
                rows = self._before._taking(level, cells)
            else:
                rows = union(rows for own, rows in self._by_cells(level).items() if own & cells)
            self._takers[key] = rows
        return rows

    def _by_cells(self, level: int) -> dict[int, RowSet]:
        """Return, by bitmask of a variable's cells, the rows that may lie in them. A large batch caches no values."""
        if level not in self._cells:
            variable, size = self.diagrams.variables[level], self.rows.size
            values = self.rows[variable.term] if size < _MANY else self.rows.peek(variable.term)
            found = self._cells[level] = {}
            if is_constant(values):
                found.update(dict.fromkeys(_cells_of_each(variable, values.take(slice(1))), self.everyone))
            elif size <= _FEW:
                for row, cells in enumerate(_cells_of_each(variable, values)):
                    found[cells] = found.get(cells, 0) | 1 << row
            else:
                found.update((1 << cell, row_set(rows)) for cell, rows in enumerate(_rows_in_each(variable, values)))
        return self._cells[level]

    def _reach(self, node: Node, end: Node = TRUE) -> RowSet:
        """Return the rows that can reach the terminal `end` from `node`."""
        reachable = self._reachable[end]
        if (rows := reachable.get(node)) is None:
            if self._before and not self._changes & self.diagrams.support[node]:
                reachable[node] = rows = self._before._reach(node, end)
                return rows
            rows = 0
            for key, child in self.diagrams.edges(node):
                if (onward := reachable.get(child)) == 0:
                    continue
                if (takers := self._takers.get(key)) is None:
                    takers = self._taking(*key)
                if takers:
                    rows |= takers if child == end else takers & (onward or self._reach(child, end))
                    if rows == self.everyone:
                        break
            reachable[node] = rows
        return rows

    def _satisfy(self, nodes: Nodes, among: RowSet) -> RowSet:
        if not among or nodes is DEAD:
            return 0
        for group in self._groups.split(nodes):
            if not among:
                break
            among = self._settle(group, among)
        return among

    def _settle(self, group: Group, among: RowSet) -> RowSet:
        if len(group.nodes) == 1:
            return among & self._reach(*group.nodes)
        if self.rows.size >= _MANY:
            return among & self._able(group)
        if self._before and not self._changes & group.support:
            return self._before._settle(group, among)
        unasked, able, visits = self._settled.get(group, (self.everyone, 0, 0))
        if pending := among & unasked:
            if visits >= _PIECEMEAL_VISITS:
                pending = unasked
            unasked ^= pending
            for cells, left in group.branches:
                if left is not DEAD and (takers := pending & self._taking(group.level, cells)):
                    found = self._satisfy(left, takers)
                    able |= found
                    pending ^= found
            self._settled[group] = unasked, able, visits + 1
        return among & able

    def _able(self, group: Group) -> RowSet:
        """Return every row in which the nodes of a group can all hold."""
        if len(group.nodes) == 1:
            return self._reach(*group.nodes)
        if self._before and not self._changes & group.support:
            return self._before._able(group)
        if group not in self._settled:
            able = 0
            for cells, left in group.branches:
                rows = 0 if left is DEAD else self._taking(group.level, cells)
                for part in self._groups.split(left) if rows else ():
                    rows = rows and rows & self._able(part)
                if rows and (able := able | rows) == self.everyone:
                    break
            self._settled[group] = 0, able, 0
        return self._settled[group][1]

    def _deciders(self, nodes: Nodes, among: RowSet) -> dict[int, RowSet]:
        """Return, by level, the rows in which changing that variable alone can take the nodes from all true to not."""
        deciders: dict[int, RowSet] = {}
        live: dict[Group, RowSet] = {}
        queue: list[tuple[int, int, Group]] = []
        ticket = count()

        def enter(left: Nodes, rows: RowSet) -> RowSet:
            """Return the `rows` in which every node of `left` can hold, and queue its groups for those rows."""
            if rows := self._satisfy(left, rows):
                for part in self._groups.split(left):
                    if part not in live:
                        heapq.heappush(queue, (part.level, next(ticket), part))
                    live[part] = live.get(part, 0) | rows
            return rows

        enter(nodes, among)
        while queue:
            level, _, group = heapq.heappop(queue)
            here, found = live.pop(group), deciders.get(level, 0)
            taken = [(left, rows) for cells, left in group.branches if (rows := here & self._taking(level, cells))]
            ways = [(left, rows, enter(left, rows)) for left, rows in taken]
            for (left, _, able), (other, rows, other_able) in permutations(ways, 2):
                found |= (torn := able & rows) ^ (torn & other_able)
                if undecided := torn ^ (torn & found):
                    found |= self._escape(left, other, undecided)
            if found:
                deciders[level] = found
        return deciders

    def _escape(self, hold: Nodes, others: Nodes, among: RowSet) -> RowSet:
        """Return the rows in which all of `hold` can be true while one of `others` is false."""
        pending, unshared, supports = among, {*hold}.difference(others), self.diagrams.support
        for node in sorted({*others}.difference(hold), key=lambda node: supports[node].bit_count()):
            if not pending:
                break
            if able := pending & self._reach(node, FALSE):
                failing = self.diagrams.negation(node)
                if not any(self.diagrams.excludes(failing, each) for each in unshared):
                    pending ^= self._satisfy(node_set((*hold, failing)), able)
        return among ^ pending


def _cells_of_each(variable: Variable, values: Numbers | Choices) -> list[int]:
    """Return, for each row, a bitmask of the cells in which its value may lie. A NaN bound is no bound."""
    if isinstance(values, Choices):
        return list(values.bits.tolist())
    edges, ends = variable.edges, zip(values.low.tolist(), values.high.tolist(), strict=True)
    return [
        (2 << (len(edges) if isnan(high) else bisect_left(edges, high))) - 1 & -1 << bisect_left(edges, low)
        for low, high in ends
    ]


def _rows_in_each(variable: Variable, values: Numbers | Choices) -> Iterable[Mask]:
    """Return, for each of a variable's cells, a mask of the rows whose value may lie in it."""
    if isinstance(values, Choices):
        return (values.may_be(1 << cell) for cell in range(variable.cells))
    edges = np.array([np.nan, *variable.edges, np.nan])[:, None]
    return np.logical_not((values.high <= edges[:-1]) | (values.low > edges[1:]))


def row_set(mask: Mask) -> RowSet:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def union(sets: Iterable[RowSet]) -> RowSet:
    rows = 0
    for each in sets:
        rows = rows | each if rows else each
    return rows
