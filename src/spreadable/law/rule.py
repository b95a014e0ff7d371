"""What rules are made of."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum
from functools import cached_property
from typing import Any, ClassVar

from spreadable.facts.fact import Fact
from spreadable.law.causes import Saying
from spreadable.logic.conditions import ALWAYS, NEVER, Condition, Named, Wrapper
from spreadable.logic.ranges import Range
from spreadable.logic.terms import AtMost, Input
from spreadable.logic.units import Quantity


class Evidence(StrEnum):
    """How well a figure or a rule's wording is known, best first."""

    CHECKED = "checked"
    CORROBORATED = "corroborated"
    RECALLED = "recalled"

    @classmethod
    def weakest(cls, *levels: "Evidence") -> "Evidence":
        return max(levels, key=list(cls).index)


CHECKED, CORROBORATED, RECALLED = Evidence
NOT_YET_CHECKED = "figure not yet checked against the official code"


def marked(words: str, *, recalled: bool) -> str:
    return f"{words} ({NOT_YET_CHECKED})" if recalled else words


class Edition(StrEnum):
    IN_FORCE = "in-force"
    PROPOSAL = "proposal-2017"

    @property
    def phrase(self) -> str:
        """The words that follow a list of rule books."""
        return "as in force" if self is Edition.IN_FORCE else "with NR 151.075 as proposed in 2017"


@dataclass(frozen=True)
class Figure(Quantity):
    """A number that the law states."""

    about: str
    cite: str
    evidence: Evidence


@dataclass(frozen=True, eq=False)
class Clause(Wrapper):
    """A part of a rule that has a paragraph, or evidence, of its own."""

    cite: str
    evidence: Evidence


class Kind(Enum):
    LIMIT = "limit"
    """Decides the verdict."""
    CAUTION = "caution"
    """Legal, but worth a look."""
    DUTY = "duty"
    """Binds, but no program can test it."""
    NOTE = "note"
    """Says why a body of law does not reach an application."""
    DEFINITION = "definition"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Provision:
    kind: ClassVar[Kind]
    name: str
    cite: str
    summary: str
    evidence: Evidence
    applies: Condition = ALWAYS
    reading: str = ""
    """The choice made where the text is ambiguous."""
    defines: tuple[tuple[Condition, str, str], ...] = ()
    """Conditions that other rules' pages name rather than spell out, each with its words for true and for false."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {self.cite}>"

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (self.applies,)

    def walk(self) -> Iterator[Condition]:
        return (part for condition in self.conditions for part in condition.walk())

    @cached_property
    def inputs(self) -> frozenset[Input[Any]]:
        return frozenset(each for condition in self.conditions for test in condition.tests for each in test.term.inputs)

    @cached_property
    def figures(self) -> tuple[Figure, ...]:
        limits = (each.limit for each in self.walk() if isinstance(each, AtMost))
        return tuple(dict.fromkeys(limit for limit in limits if isinstance(limit, Figure)))

    @cached_property
    def has_recalled(self) -> bool:
        """Whether its wording, or a figure of its own, is only recalled."""
        return self.evidence is RECALLED or any(source.evidence is RECALLED for source in self._sources())

    def _sources(self) -> Iterable[Figure | Clause]:
        return self.figures if self.kind is Kind.DEFINITION else ()

    @cached_property
    def paragraphs(self) -> tuple[str, ...]:
        """The citations of this provision and of its clauses."""
        return tuple(dict.fromkeys((self.cite, *(each.cite for each in self.walk() if isinstance(each, Clause)))))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rule(Provision):
    """Where it `applies`, an application must meet what it `requires`, `unless` an exemption holds."""

    kind = Kind.LIMIT
    requires: Condition
    unless: Condition = NEVER
    says: tuple[Saying, ...]
    """What a farmer is told when it is broken."""
    bans: bool = True
    """If False, it is too doubtful to be surely broken, and a pass that fails it is "probably not allowed"."""
    topic: str = ""
    """A label shared by rules that make the same demand for different depths of soil."""

    @cached_property
    def satisfied(self) -> Condition:
        return self.requires | self.unless

    @cached_property
    def lawful(self) -> Condition:
        return ~self.applies | self.satisfied

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (self.lawful,)

    def _sources(self) -> Iterator[Figure | Clause]:
        """Yield the figures and clauses of the requirement and the exemption, but not those inside named terms."""
        stack = [self.satisfied]
        while stack:
            condition = stack.pop()
            source = condition.limit if isinstance(condition, AtMost) else condition
            if isinstance(source, Figure | Clause):
                yield source
            if not isinstance(condition, Named):
                stack += condition.children


class Caution(Provision):
    kind = Kind.CAUTION


class Duty(Provision):
    kind = Kind.DUTY


class Note(Provision):
    kind = Kind.NOTE


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Definition(Provision):
    kind = Kind.DEFINITION
    means: Condition = ALWAYS

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (self.means,)


@dataclass(frozen=True)
class Presumption:
    """What blank facts are taken to be in the rows where a condition surely holds."""

    because: str
    when: Condition
    then: Mapping[Fact[Any], Range | str]


@dataclass(frozen=True)
class Book:
    name: str
    title: str
    provisions: tuple[Provision, ...]
    presumptions: tuple[Presumption, ...] = ()
    """Presumptions that apply only when this book is chosen."""
