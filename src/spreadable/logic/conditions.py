"""Statements that are true or false of a row, built with `&`, `|` and `~`."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

from spreadable.logic.units import Quantity

if TYPE_CHECKING:
    from spreadable.logic.terms import Choice, Number


@dataclass(frozen=True, eq=False)
class Condition:
    @property
    def children(self) -> tuple["Condition", ...]:
        return ()

    def __and__(self, other: "Condition") -> "Condition":
        return all_of(self, other)

    def __or__(self, other: "Condition") -> "Condition":
        return any_of(self, other)

    def __invert__(self) -> "Condition":
        return self.inner if isinstance(self, Not) else Not(self)

    def __bool__(self) -> NoReturn:
        raise TypeError("Join conditions with &, | and ~. A chained comparison needs an & too.")

    def called(self, holds: str, fails: str) -> "Named":
        """The same condition, explained by one of two phrases instead of by its parts."""
        return Named(self, holds, fails)

    @cached_property
    def tests(self) -> tuple["AtMost | Among", ...]:
        """The comparisons within this condition, in the order written."""
        if isinstance(self, AtMost | Among):
            return (self,)
        return tuple(dict.fromkeys(test for child in self.children for test in child.tests))

    def walk(self) -> Iterator["Condition"]:
        """This condition and every one within it, in the order written, each once."""
        seen, stack = set(), [self]
        while stack:
            condition = stack.pop()
            if condition not in seen:
                seen.add(condition)
                stack.extend(reversed(condition.children))
                yield condition


@dataclass(frozen=True, eq=False)
class AtMost(Condition):
    """Every comparison is this one or its negation."""

    term: "Number"
    limit: Quantity
    strict: bool = False

    def __post_init__(self) -> None:
        self.limit.to(self.term.unit)

    @property
    def edge(self) -> float:
        """The greatest value that passes."""
        value = self.limit.to(self.term.unit)
        return math.nextafter(value, -math.inf) if self.strict else value


@dataclass(frozen=True, eq=False)
class Among(Condition):
    term: "Choice"
    bits: int


@dataclass(frozen=True, eq=False)
class Junction(Condition):
    parts: tuple[Condition, ...]

    @property
    def children(self) -> tuple[Condition, ...]:
        return self.parts


class All(Junction):
    pass


class AnyOf(Junction):
    pass


@dataclass(frozen=True, eq=False)
class Wrapper(Condition):
    """Means what `inner` means, unless a subclass says otherwise."""

    inner: Condition

    @property
    def children(self) -> tuple[Condition, ...]:
        return (self.inner,)


class Not(Wrapper):
    pass


@dataclass(frozen=True, eq=False)
class Named(Wrapper):
    holds: str
    fails: str


@dataclass(frozen=True, eq=False)
class WithinTable(Wrapper):
    """A number is at most the limit in the row of a table that `by` picks."""

    term: "Number"
    by: "Choice"
    limits: Mapping[str, Quantity]
    title: str


@dataclass(frozen=True, eq=False)
class When(Wrapper):
    test: Condition
    then: Condition
    otherwise: Condition


ALWAYS: Condition = All(())
NEVER: Condition = AnyOf(())


def all_of(*conditions: Condition) -> Condition:
    return All(tuple(part for each in conditions for part in (each.parts if isinstance(each, All) else (each,))))


def any_of(*conditions: Condition) -> Condition:
    return AnyOf(tuple(part for each in conditions for part in (each.parts if isinstance(each, AnyOf) else (each,))))


def when(test: Condition, then: Condition, otherwise: Condition) -> Condition:
    return When((test & then) | (~test & otherwise), test, then, otherwise)


def within_table(term: "Number", by: "Choice", limits: Mapping[str, Quantity], title: str) -> WithinTable:
    if set(limits) != set(by.options):
        raise ValueError(f"{title} needs one limit for each {by.label}")
    rows = (by.is_(option) & (term <= limit) for option, limit in limits.items())
    return WithinTable(any_of(*rows), term, by, limits, title)
