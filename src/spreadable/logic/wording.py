"""Why a condition holds, fails or is open in one row, in words."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from msgspec import Struct

from spreadable.logic.batch import Batch
from spreadable.logic.conditions import All, Condition, Junction, Named, Not, When, Wrapper
from spreadable.logic.derived import Vouched
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Among, AtMost, Choice, Number, Share, Subtraction, WithinTable
from spreadable.logic.units import DATE, MONTH_DAY, Quantity

_BEYOND_MEASURE = 1e15


class Point(Struct, frozen=True):
    words: str
    rests_on: tuple[Condition | Quantity, ...]
    """The limits that were compared against, and the `Wrapper` conditions that enclose those comparisons."""


class Narrator(Struct, frozen=True):
    batch: Batch
    row: int

    def is_sure(self, condition: Condition, truth: bool = True) -> bool:
        if truth:
            return bool(self.batch.surely(condition) >> self.row & 1)
        return not self.batch.possibly(condition) >> self.row & 1

    def is_open(self, condition: Condition) -> bool:
        return not self.is_sure(condition) and not self.is_sure(condition, False)

    def reasons(self, condition: Condition, truth: bool = True) -> Iterator[Point]:
        """Yield what makes a condition surely true, or surely false. Yield nothing if no one part of it does."""
        match condition:
            case AtMost():
                yield Point(self._comparison(condition, truth), (condition.limit,))
            case Not():
                yield from self.reasons(condition.inner, not truth)
            case Junction():
                sure = (part for part in condition.parts if self.is_sure(part, truth))
                one_is_enough = truth and not isinstance(condition, All)
                for part in islice(sure, 1) if one_is_enough else sure:
                    yield from self.reasons(part, truth)
            case Named(_, holds, fails):
                yield Point(holds if truth else fails, ())
            case WithinTable():
                yield self._table(condition, truth)
            case When(_, test, then, otherwise):
                branch = otherwise if self.is_sure(test, False) else then
                if self.is_sure(branch, truth):
                    yield from self.reasons(branch, truth)
            case Wrapper(inner):
                for reason in self.reasons(inner, truth):
                    yield Point(reason.words, (condition, *reason.rests_on))
            case Among(term):
                yield Point(statement(term, self.batch.rows[term].at(self.row)), ())

    def supposing(self, condition: Condition, truth: bool = True, *, nested: bool = False) -> str:
        """Return what would make an open condition true, or false. The parts that are already so are left out."""
        match condition:
            case Not(inner):
                return self.supposing(inner, not truth, nested=nested)
            case Named(_, holds, fails):
                return holds if truth else fails
            case WithinTable(term=term, title=title):
                return f"{term.label} is {'within' if truth else 'over'} {title}"
            case When(_, test, then, otherwise) if self.is_sure(test) or self.is_sure(test, False):
                return self.supposing(then if self.is_sure(test) else otherwise, truth, nested=nested)
            case Wrapper(inner):
                return self.supposing(inner, truth, nested=nested)
            case Junction(parts):
                undecided = [part for part in parts if self.is_open(part)]
                if isinstance(condition, All):
                    undecided = self._without_repeats(undecided)
                several = len(undecided) > 1
                clauses = dict.fromkeys(self.supposing(part, truth, nested=nested or several) for part in undecided)
                words = (" and " if isinstance(condition, All) == truth else " or ").join(clauses)
                return f"({words})" if nested and len(clauses) > 1 else words
            case AtMost(term):
                return f"{term.label} is {side(condition, truth)}"
            case Among(term, bits):
                return statement(term, self.batch.rows[term].at(self.row) & (bits if truth else ~bits))
        raise TypeError(condition)

    def _without_repeats(self, parts: list[Condition]) -> list[Condition]:
        implies = self.batch.diagrams.implies
        return [part for part in parts if not any(implies(other, part) and not implies(part, other) for other in parts)]

    def _comparison(self, test: AtMost, truth: bool) -> str:
        term = test.term
        if isinstance(term, Vouched) and term.vouched(self.batch.rows)[self.row]:
            return f"{term.label} is {term.note}"
        known = self.batch.rows[term].at(self.row)
        if isinstance(term, Share) or (isinstance(term, Subtraction) and known.high < 0):
            part, whole = (f"{each.label} is {self._value(each)}" for each in term.operands)
            return f"{part}, and {whole}"
        if known.is_between:
            return f"{term.label} is {side(test, truth)}"
        value = self._value(term)
        speaks_for_itself = self.batch.rows[term].uncertain[self.row] or value == str(test.limit)
        return f"{term.label} is {value}" + ("" if speaks_for_itself else f" ({side(test, truth)})")

    def _table(self, table: WithinTable, truth: bool) -> Point:
        rows = table.by.named(self.batch.rows[table.by].at(self.row))
        limit = (min if truth else max)((table.limits[row] for row in rows), key=lambda each: each.value)
        ground = f"on {rows[0]}" if len(rows) == 1 else ("on every soil" if truth else "on the best soil")
        relation = "within" if truth else "over"
        value = self._value(table.term)
        return Point(
            f"{table.term.label} is {value}, {relation} the {limit} that {table.title} allows {ground}", (limit,)
        )

    def _value(self, term: Number) -> str:
        value: Range = self.batch.rows[term].at(self.row)
        return "without limit" if value.low >= _BEYOND_MEASURE else value.words(term.unit)


@cache
def side(test: AtMost, truth: bool) -> str:
    """Return the values that pass a test, or fail it, in words: "5 ft or less", "after 31 March"."""
    forms = (
        (("after {}", "{} or earlier"), ("{} or later", "before {}"))
        if test.term.unit in (DATE, MONTH_DAY)
        else (("over {}", "{} or less"), ("{} or more", "under {}"))
    )
    return forms[test.strict][truth].format(test.limit)


def statement(term: Choice, bits: int) -> str:
    """Return the statement that a choice is one of some options."""
    options = term.named(bits)
    if term.phrases:
        return " or ".join(term.phrases[term.options.index(option)] for option in options)
    return f"{term.label} is {' or '.join(options)}"
