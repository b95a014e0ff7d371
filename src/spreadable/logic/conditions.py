"""Statements that are true or false of a row, built with `&`, `|` and `~`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NoReturn, TypeVar

T = TypeVar("T")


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
        """Return the same condition, explained by one of two phrases instead of by its parts."""
        return Named(self, holds, fails)

    @cached_property
    def tests(self) -> tuple["Comparison[Any]", ...]:
        """The comparisons within this condition, in the order written."""
        if isinstance(self, Comparison):
            return (self,)
        return tuple(dict.fromkeys(test for child in self.children for test in child.tests))

    def walk(self) -> Iterator["Condition"]:
        """Yield this condition and every one within it, in the order written, each once."""
        seen, stack = set(), [self]
        while stack:
            condition = stack.pop()
            if condition not in seen:
                seen.add(condition)
                stack.extend(reversed(condition.children))
                yield condition


@dataclass(frozen=True, eq=False)
class Comparison(Condition, Generic[T]):
    """A test of one term. Its subclasses are `terms.AtMost` and `terms.Among`."""

    term: T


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
