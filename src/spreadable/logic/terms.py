"""The things that conditions test: inputs, and numbers and choices worked out from them.

A derived term is treated as a variable independent of the inputs behind it. That admits more possibilities than
there are, so it can add a question but never make a verdict false. Terms compare by identity: build each one once.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar, cast, dataclass_transform

import numpy as np

from spreadable.logic.columns import Choices, Column, Index, Mask, Numbers, Texts
from spreadable.logic.conditions import Comparison, Condition, Wrapper, any_of
from spreadable.logic.ranges import HAIR, Range
from spreadable.logic.units import PERCENT, Quantity, Unit

C = TypeVar("C", bound=Column)
_Class = TypeVar("_Class", bound=type)
NO_YES = ("no", "yes")

Blame = Iterator[tuple["Input[Any]", Mask]]


@dataclass_transform(eq_default=False, kw_only_default=True, frozen_default=True, field_specifiers=(field,))
def term_class(cls: _Class) -> _Class:
    """Make a dataclass for a kind of term. It is frozen only for the type checker, which saves time at import."""
    return cast(_Class, dataclass(eq=False, kw_only=True, repr=False)(cls))


class Rows:
    """The inputs of many rows. `rows[term]` is every value that the term may have in each."""

    def __init__(self, size: int, given: Mapping["Input[Any]", Column]) -> None:
        self.size = size
        self.columns = given if isinstance(given, _Taken) else dict(given)
        self._values: dict[Term[Any], Column] = {}

    def __getitem__(self, term: "Term[C]") -> C:
        if term not in self._values:
            self._values[term] = term.evaluate(self)
        return cast(C, self._values[term])

    def peek(self, term: "Term[C]") -> C:
        """Return the same as `rows[term]`, but keep nothing that was worked out for it."""
        scratch = copy(self)
        scratch._values = dict(self._values)
        return scratch[term]

    def given(self, term: "Input[C]") -> C:
        """Return the column as it was stated, with its blanks."""
        return cast(C, self.columns[term]) if term in self.columns else term.blanks(self.size)

    def stated(self, term: "Input[Any]") -> Mask:
        return self.columns[term].stated if term in self.columns else np.zeros(self.size, np.bool_)

    def take(self, rows: Index) -> "Rows":
        size = len(range(self.size)[rows] if isinstance(rows, slice) else rows)
        return Rows(size, _Taken(self.columns, rows))

    def only_in(self, rows: Mask) -> "Rows":
        """Return a copy in which every row but `rows` is blank."""
        if rows.all():
            return self
        columns: Mapping[Input[Any], Any] = self.columns
        return Rows(self.size, {term: each.where(rows, term.blanks(self.size)) for term, each in columns.items()})

    def changed(self, columns: Mapping["Input[Any]", Column]) -> "Rows":
        rows = Rows(self.size, self.columns | dict(columns))
        rows._values = {term: values for term, values in self._values.items() if not term.reads(columns)}
        return rows


def joined(tables: list[Rows]) -> Rows:
    facts = dict.fromkeys(fact for table in tables for fact in table.columns)
    return Rows(sum(table.size for table in tables), {fact: _joined(fact, tables) for fact in facts})


def _joined(fact: "Input[Any]", tables: list[Rows]) -> Column:
    columns = [table.given(fact) for table in tables]
    first: Column = columns[0]
    if len(columns) == 1:
        return first
    if isinstance(first, Numbers):
        return Numbers(np.concatenate([each.low for each in columns]), np.concatenate([each.high for each in columns]))
    if isinstance(first, Choices):
        return Choices(np.concatenate([each.bits for each in columns]))
    offsets = np.cumsum([0, *(len(each.labels) for each in columns)])
    codes = [np.where(each.stated, each.codes + offset, 0) for each, offset in zip(columns, offsets, strict=False)]
    return Texts(np.concatenate(codes), [label for each in columns for label in each.labels])


class _Taken(Mapping["Input[Any]", Column]):
    """A lazy selection of rows. Most work reads few columns, so each is copied only when it is read."""

    def __init__(self, columns: Mapping["Input[Any]", Column], rows: Index) -> None:
        self._columns, self._rows = columns, rows
        self._taken: dict[Input[Any], Column] = {}
        """Shared with every changed copy."""
        self._changes: dict[Input[Any], Column] = {}

    def __getitem__(self, term: "Input[Any]") -> Column:
        if term in self._changes:
            return self._changes[term]
        if term not in self._taken:
            self._taken[term] = self._columns[term].take(self._rows)
        return self._taken[term]

    def __contains__(self, term: object) -> bool:
        return term in self._changes or term in self._columns

    def __iter__(self) -> Iterator["Input[Any]"]:
        return iter(dict.fromkeys((*self._columns, *self._changes)))

    def __len__(self) -> int:
        return len({*self._columns, *self._changes})

    def __or__(self, changes: Mapping["Input[Any]", Column]) -> "_Taken":
        changed = _Taken(self._columns, self._rows)
        changed._taken, changed._changes = self._taken, {**self._changes, **changes}
        return changed


@term_class
class Term(ABC, Generic[C]):
    label: str
    """A noun phrase, as in "{label} is 4 ft"."""

    @abstractmethod
    def evaluate(self, rows: Rows) -> C: ...

    @property
    def operands(self) -> tuple["Term[Any]", ...]:
        return ()

    @cached_property
    def inputs(self) -> tuple["Input[Any]", ...]:
        own = (self,) if isinstance(self, Input) else ()
        return tuple(dict.fromkeys(own + tuple(each for operand in self.operands for each in operand.inputs)))

    def reads(self, inputs: Iterable["Input[Any]"]) -> bool:
        return not self._inputs.isdisjoint(inputs)

    @cached_property
    def _inputs(self) -> frozenset["Input[Any]"]:
        return frozenset(self.inputs)

    def blame(self, rows: Rows, among: Mask) -> Blame:
        """Yield the inputs that leave this term uncertain, each with the rows in which it does."""
        for operand in self.operands:
            yield from operand.blame(rows, among & rows[operand].uncertain)

    def __repr__(self) -> str:
        return f"<{self.label}>"


@term_class
class Input(Term[C]):
    """A term whose values are supplied."""

    @abstractmethod
    def blanks(self, size: int) -> C: ...

    def blame(self, rows: Rows, among: Mask) -> Blame:
        yield self, among

    @cached_property
    def stated(self) -> Condition:
        return Stated(label=f"whether {self.label} is stated", of=self).yes.called(
            f"{self.label} is stated", f"{self.label} is not stated"
        )


@term_class
class Number(Term[Numbers]):
    unit: Unit

    def __le__(self, limit: Quantity) -> Condition:
        return AtMost(self, limit)

    def __lt__(self, limit: Quantity) -> Condition:
        return AtMost(self, limit, strict=True)

    def __gt__(self, limit: Quantity) -> Condition:
        return ~(self <= limit)

    def __ge__(self, limit: Quantity) -> Condition:
        return ~(self < limit)

    def between(self, low: Quantity, high: Quantity) -> Condition:
        """Return the test that this number is from `low` to `high`, both included."""
        return (self >= low) & (self <= high)

    def exactly(self, value: Quantity) -> Condition:
        return self.between(value, value)

    def __add__(self, other: "Number") -> "Number":
        return _Sum(label=f"{self.label} plus {other.label}", unit=self._shared_unit(other), left=self, right=other)

    def __sub__(self, other: "Number") -> "Number":
        label = f"{self.label} less {other.label}"
        return Subtraction(label=label, unit=self._shared_unit(other), left=self, right=other)

    def percent_of(self, whole: "Number") -> "Number":
        self._shared_unit(whole)
        return Share(label=f"{self.label} as a share of {whole.label}", unit=PERCENT, left=self, right=whole)

    def called(self, label: str) -> "Number":
        return replace(self, label=label)

    def _shared_unit(self, other: "Number") -> Unit:
        if other.unit != self.unit:
            raise TypeError(f"{self.label} and {other.label} have different units")
        return self.unit


@term_class
class Choice(Term[Choices]):
    options: tuple[str, ...] = NO_YES
    phrases: tuple[str, ...] = ()
    """A statement for each option, where "{label} is {option}" would read badly."""

    def bits(self, *options: str) -> int:
        return sum(1 << self.options.index(option) for option in set(options))

    def named(self, bits: int) -> list[str]:
        return [option for place, option in enumerate(self.options) if bits >> place & 1]

    def is_(self, *options: str) -> Condition:
        return Among(self, self.bits(*options))

    @cached_property
    def yes(self) -> Condition:
        return self.is_("yes")

    @cached_property
    def no(self) -> Condition:
        return self.is_("no")


@term_class
class NumberInput(Number, Input[Numbers]):
    blank: Range = field(default_factory=Range)
    """What a blank may be."""

    def blanks(self, size: int) -> Numbers:
        return Numbers.constant(None, size)

    def evaluate(self, rows: Rows) -> Numbers:
        blank = Numbers.constant(self.blank, rows.size)
        return (given := rows.given(self)).where(given.stated, blank) if self in rows.columns else blank


@term_class
class ChoiceInput(Choice, Input[Choices]):
    blank: tuple[str, ...] = ()
    """What a blank may be, if not every option."""

    def blanks(self, size: int) -> Choices:
        return Choices.constant(0, size)

    def evaluate(self, rows: Rows) -> Choices:
        blank = Choices.constant(self._blank_bits, rows.size)
        return (given := rows.given(self)).where(given.stated, blank) if self in rows.columns else blank

    @cached_property
    def _blank_bits(self) -> int:
        return self.bits(*self.blank or self.options)


@term_class
class TextInput(Input[Texts]):
    def blanks(self, size: int) -> Texts:
        return Texts.constant("", size)

    def evaluate(self, rows: Rows) -> Texts:
        return rows.given(self)


@term_class
class Stated(Choice):
    of: Input[Any]

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return (self.of,)

    def evaluate(self, rows: Rows) -> Choices:
        stated = rows.stated(self.of)
        return Choices.flags(~stated, stated)


@term_class
class _Arithmetic(Number):
    left: Number
    right: Number

    @property
    def operands(self) -> tuple[Number, ...]:
        return self.left, self.right


class _Sum(_Arithmetic):
    def evaluate(self, rows: Rows) -> Numbers:
        return rows[self.left] + rows[self.right]


class RoundedSum(_Arithmetic):
    """A sum rounded to the nearest `HAIR`, which removes the rounding error of a running total."""

    def evaluate(self, rows: Rows) -> Numbers:
        return rows[self.left].plus(rows[self.right], HAIR)


class Subtraction(_Arithmetic):
    def evaluate(self, rows: Rows) -> Numbers:
        with np.errstate(invalid="ignore"):
            return rows[self.left] - rows[self.right]


class Share(_Arithmetic):
    def evaluate(self, rows: Rows) -> Numbers:
        part, whole = rows[self.left], rows[self.right]
        return whole if whole.swamps(part) else part.scaled(100, 100) / whole

    def blame(self, rows: Rows, among: Mask) -> Blame:
        return super().blame(rows, among & rows[self].uncertain)


@dataclass(frozen=True, eq=False)
class AtMost(Comparison[Number]):
    """A number is within a limit. Every comparison of a number is this one or its negation."""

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
class Among(Comparison[Choice]):
    """A choice is one of the options in `bits`."""

    bits: int


@dataclass(frozen=True, eq=False)
class WithinTable(Wrapper):
    """A number is at most the limit in the row of a table that `by` picks."""

    term: Number
    by: Choice
    limits: Mapping[str, Quantity]
    title: str


def within_table(term: Number, by: Choice, limits: Mapping[str, Quantity], title: str) -> WithinTable:
    if set(limits) != set(by.options):
        raise ValueError(f"{title} needs one limit for each {by.label}")
    rows = (by.is_(option) & (term <= limit) for option, limit in limits.items())
    return WithinTable(any_of(*rows), term, by, limits, title)
