"""Conditions compiled to reduced, ordered, many-valued decision diagrams.

Each term is cut into cells: a number at the limits that it is compared with, a choice into its options. A node tests
one term and has a child for each cell.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import starmap
from math import inf, nextafter, sqrt
from operator import or_
from typing import Any, NewType

from msgspec import Struct

from spreadable.logic.conditions import All, Condition, Junction, Not, Wrapper
from spreadable.logic.terms import Among, AtMost, Choice, Stated, Term

Node = NewType("Node", int)
FALSE, TRUE = Node(0), Node(1)
Nodes = tuple[Node, ...]
"""A set of nodes as a tuple, in descending order and without TRUE. Python sets would take six times the memory."""
DEAD: Nodes = (FALSE,)


def node_set(nodes: Iterable[Node]) -> Nodes:
    """Return the conjunction of `nodes` as `Nodes`: TRUE is dropped, and any FALSE gives `DEAD`."""
    (left := set(nodes)).discard(TRUE)
    return DEAD if FALSE in left else tuple(sorted(left, reverse=True))


class Variable(Struct, frozen=True, dict=True):
    term: Term[Any]
    edges: tuple[float, ...]
    """For a number, the greatest value in each cell but the last."""

    @cached_property
    def cells(self) -> int:
        return len(self.term.options) if isinstance(self.term, Choice) else len(self.edges) + 1


class Diagrams:
    """The diagrams of some conditions and of their parts. Equal functions are the same node."""

    def __init__(self, conditions: Sequence[Condition], also: Sequence[Condition] = ()) -> None:
        """Order the variables to suit `conditions`, which must hold together. Those in `also` are tested singly."""
        self.variables = _variables(conditions, also)
        self._levels = {variable.term: level for level, variable in enumerate(self.variables)}
        self.readers: Counter[Term[Any]] = Counter()
        """For each input, a bit for the level of every variable that reads it."""
        for term, level in self._levels.items():
            self.readers.update(dict.fromkeys(term.inputs, 1 << level))
        bottom = len(self.variables)
        self.level = [bottom, bottom]
        """For each node, the index in `variables` of the variable that it tests."""
        self.children: list[tuple[Node, ...]] = [(), ()]
        self.support = [0, 0]
        """A bit for the level of every variable that each node depends on."""
        self._nodes: dict[tuple[int, tuple[Node, ...]], Node] = {}
        self._compiled: dict[Condition, Node] = {}
        self._edges: dict[Node, list[tuple[tuple[int, int], Node]]] = {}
        self._negations = {FALSE: TRUE, TRUE: FALSE}
        self._joins: dict[tuple[Node, Node, Node], Node] = {}
        self._exclusive: dict[tuple[Node, Node], bool] = {}

    def __getitem__(self, condition: Condition) -> Node:
        if (node := self._compiled.get(condition)) is None:
            self._compiled[condition] = node = self._compile(condition)
        return node

    def edges(self, node: Node) -> list[tuple[tuple[int, int], Node]]:
        """Return each child of a node, paired with the node's level and the cells that lead to that child."""
        if node not in self._edges:
            cells: dict[Node, int] = {}
            for cell, child in enumerate(self.children[node]):
                cells[child] = cells.get(child, 0) | 1 << cell
            self._edges[node] = [((self.level[node], bits), child) for child, bits in cells.items()]
        return self._edges[node]

    def variables_of(self, conditions: Iterable[Condition]) -> list[Variable]:
        """Return the variables that any of `conditions` turns on."""
        levels = reduce(or_, (self.support[self[condition]] for condition in conditions), 0)
        return [variable for level, variable in enumerate(self.variables) if levels >> level & 1]

    def negation(self, node: Node) -> Node:
        if node not in self._negations:
            opposite = self._node(self.level[node], tuple(map(self.negation, self.children[node])))
            self._negations[node], self._negations[opposite] = opposite, node
        return self._negations[node]

    def rewired(self, node: Node, children: Mapping[Node, Node]) -> Node:
        """Return `node` with its children mapped by `children`. Any unmapped child becomes the first new one."""
        first = next(iter(children.values()), FALSE)
        return self._node(self.level[node], tuple([children.get(child, first) for child in self.children[node]]))

    def implies(self, a: Condition, b: Condition) -> bool:
        return self.excludes(self[a], self.negation(self[b]))

    def excludes(self, a: Node, b: Node) -> bool:
        """Return whether no values make both true."""
        if a > b:
            a, b = b, a
        if a <= TRUE or not self.support[a] & self.support[b]:
            return a == FALSE
        if (a, b) not in self._exclusive:
            level = min(self.level[a], self.level[b])
            pairs = set(zip(self._branches(a, level), self._branches(b, level), strict=True))
            self._exclusive[a, b] = all(self.excludes(*pair) for pair in pairs)
        return self._exclusive[a, b]

    def _compile(self, condition: Condition) -> Node:
        match condition:
            case AtMost(term):
                level, edge = self._levels[term], condition.edge
                passing = sum(each <= edge for each in self.variables[level].edges)
                return self._test(level, (1 << passing) - 1)
            case Among(term, bits):
                return self._test(self._levels[term], bits)
            case Not(inner):
                return self.negation(self[inner])
            case Wrapper(inner):
                return self[inner]
            case Junction(parts):
                decisive, joined = (FALSE, TRUE) if isinstance(condition, All) else (TRUE, FALSE)
                for node in sorted((self[part] for part in parts), key=self.level.__getitem__, reverse=True):
                    joined = self._join(decisive, joined, node)
                return joined
        raise TypeError(condition)

    def _test(self, level: int, passing: int) -> Node:
        return self._node(level, tuple(Node(passing >> cell & 1) for cell in range(self.variables[level].cells)))

    def _join(self, decisive: Node, a: Node, b: Node) -> Node:
        """Return `a and b` if `decisive` is FALSE, and `a or b` if it is TRUE."""
        if a > b:
            a, b = b, a
        if a == decisive:
            return a
        if a <= TRUE or a == b:
            return b
        key = decisive, a, b
        if (node := self._joins.get(key)) is None:
            if self.level[b] < self.level[a]:
                a, b = b, a
            level, children = self.level[a], self.children[a]
            if level < self.level[b]:
                joined = {child: self._join(decisive, child, b) for child in set(children)}
                children = tuple(map(joined.__getitem__, children))
            else:
                pairs = zip(children, self.children[b], strict=True)
                children = tuple([one if one == other else self._join(decisive, one, other) for one, other in pairs])
            self._joins[key] = node = self._node(level, children)
        return node

    def _branches(self, node: Node, level: int) -> Sequence[Node]:
        return self.children[node] if self.level[node] == level else (node,) * self.variables[level].cells

    def _node(self, level: int, children: tuple[Node, ...]) -> Node:
        if children.count(children[0]) == len(children):
            return children[0]
        node = self._nodes.setdefault((level, children), Node(len(self.level)))
        if node == len(self.level):
            self.level.append(level)
            self.children.append(children)
            self.support.append(reduce(or_, map(self.support.__getitem__, children), 1 << level))
        return node


def _variables(conditions: Sequence[Condition], also: Sequence[Condition]) -> list[Variable]:
    """Return the variables, most shared first: once those are decided, the rest fall apart into groups.

    A variable with many cells comes later, since each cell is another branch to try. Whether an input is stated comes
    no later than the input, since a blank one is then often not read at all.
    """
    edges: dict[Term[Any], set[float]] = {}
    for condition in (*conditions, *also):
        for test in condition.tests:
            edges.setdefault(test.term, set()).update([test.edge] if isinstance(test, AtMost) else [])
    variables = [Variable(term, tuple(sorted(cuts))) for term, cuts in edges.items()]
    uses = Counter(term for condition in conditions for term in {test.term for test in condition.tests})
    weight = {each.term: uses[each.term] / sqrt(each.cells) for each in variables}
    for term in uses:
        if isinstance(term, Stated):
            weight[term] = max(weight[term], nextafter(weight.get(term.of, 0), inf))
    return sorted(variables, key=lambda each: -weight[each.term])


class Groups:
    def __init__(self, diagrams: Diagrams) -> None:
        self.diagrams = diagrams
        self._groups: dict[Nodes, Group] = {}
        self._splits: dict[Nodes, tuple[Group, ...]] = {}

    def __len__(self) -> int:
        return len(self._groups)

    def split(self, nodes: Nodes) -> tuple["Group", ...]:
        """Return the independent groups among some nodes that are not `DEAD`, smallest first."""
        if (split := self._splits.get(nodes)) is None:
            groups = starmap(self._group, self._linked(nodes))
            self._splits[nodes] = split = tuple(sorted(groups, key=lambda group: group.support.bit_count()))
        return split

    def _linked(self, nodes: Nodes) -> Iterator[tuple[Nodes, int]]:
        """Yield each set of nodes that share variables, directly or through one another, and its support."""
        supports = self.diagrams.support
        while nodes:
            linked, apart, before = supports[nodes[0]], list(nodes), 0
            while len(apart) not in (0, before):
                before, asked, apart = len(apart), apart, []
                for node in asked:
                    if (support := supports[node]) & linked:
                        linked |= support
                    else:
                        apart.append(node)
            yield tuple([node for node in nodes if supports[node] & linked]) if apart else nodes, linked
            nodes = tuple(apart)

    def _group(self, nodes: Nodes, support: int) -> "Group":
        if (group := self._groups.get(nodes)) is None:
            self._groups[nodes] = group = Group(self, nodes, support)
        return group


class Group:
    """Diagrams that are linked by shared variables."""

    def __init__(self, groups: Groups, nodes: Nodes, support: int) -> None:
        self._groups = groups
        self.nodes = nodes
        self.support = support
        self.level = (support & -support).bit_length() - 1
        """The level of the first variable that any of the nodes tests."""

    @cached_property
    def branches(self) -> list[tuple[int, Nodes]]:
        """Pairs of a bitmask of the first variable's cells, and the diagrams that must still hold in those cells."""
        diagrams, level = self._groups.diagrams, self.level
        levels = diagrams.level
        moving = [diagrams.children[node] for node in self.nodes if levels[node] == level]
        waiting = [node for node in self.nodes if levels[node] != level]
        cells: dict[tuple[Node, ...], int] = {}
        for cell, children in enumerate(zip(*moving, strict=True)):
            cells[children] = cells.get(children, 0) | 1 << cell
        ways: dict[Nodes, int] = {}
        for children, bits in cells.items():
            left = DEAD if FALSE in children else node_set((*waiting, *children))
            ways[left] = ways.get(left, 0) | bits
        return [(ways[left], left) for left in sorted(ways, key=len)]
