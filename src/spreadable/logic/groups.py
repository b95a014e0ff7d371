"""Diagrams that must all hold, taken together without multiplying them out.

One diagram for a whole body of law grows as the product of its rules. Here, deciding a variable leaves a set of
diagrams, and that set is split into groups that share no variable. The groups can be settled one at a time, so the
whole grows as a sum. A group is opened only when some row reaches it.
"""

from collections.abc import Iterable
from functools import cached_property

from spreadable.logic.diagrams import FALSE, TRUE, Diagrams, Node


class Groups:
    def __init__(self, diagrams: Diagrams) -> None:
        self.diagrams = diagrams
        self._groups: dict[frozenset[Node], Group] = {}
        self._splits: dict[frozenset[Node], tuple[Group, ...]] = {}

    def __len__(self) -> int:
        return len(self._groups)

    def split(self, nodes: frozenset[Node]) -> tuple["Group", ...]:
        """The independent groups among nodes that hold no FALSE, smallest first."""
        if nodes not in self._splits:
            clusters: dict[int, list[Node]] = {}
            for node in nodes - {TRUE}:
                support, members = self.diagrams.support[node], [node]
                for other in [other for other in clusters if other & support]:
                    support |= other
                    members += clusters.pop(other)
                clusters[support] = members
            ordered = sorted(clusters, key=int.bit_count)
            self._splits[nodes] = tuple(self._group(clusters[support], support) for support in ordered)
        return self._splits[nodes]

    def _group(self, members: Iterable[Node], support: int) -> "Group":
        nodes = frozenset(members)
        if nodes not in self._groups:
            self._groups[nodes] = Group(self, nodes, support)
        return self._groups[nodes]


class Group:
    """Diagrams that are linked by shared variables."""

    def __init__(self, groups: Groups, nodes: frozenset[Node], support: int) -> None:
        self._groups = groups
        self.nodes = nodes
        self.support = support
        self.level = (support & -support).bit_length() - 1
        """The first variable that any of them tests."""

    @cached_property
    def branches(self) -> list[tuple[int, frozenset[Node]]]:
        """For each set of the variable's cells, the diagrams that are left to hold. FALSE stands alone."""
        diagrams = self._groups.diagrams
        moving = [node for node in self.nodes if diagrams.level[node] == self.level]
        waiting = self.nodes.difference(moving)
        cells: dict[frozenset[Node], int] = {}
        for cell, children in enumerate(zip(*(diagrams.children[node] for node in moving), strict=True)):
            left = DEAD if FALSE in children else waiting.union(children) - {TRUE}
            cells[left] = cells.get(left, 0) | 1 << cell
        return [(bits, left) for left, bits in sorted(cells.items(), key=lambda item: len(item[0]))]


DEAD = frozenset({FALSE})
