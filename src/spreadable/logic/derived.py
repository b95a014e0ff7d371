"""Terms worked out from others by more than arithmetic."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from spreadable.logic.columns import Choices, Floats, Ints, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Blame, C, Choice, ChoiceInput, Input, Number, NumberInput, Rows, Term, term_class


@term_class
class MonthDay(Number):
    """The month and day of a date, as `MONTH_DAY`. It is unknown if the date's range crosses a new year."""

    date: Number

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return (self.date,)

    def evaluate(self, rows: Rows) -> Numbers:
        dates = rows[self.date]
        is_bounded = np.isfinite(dates.low) & np.isfinite(dates.high)
        dates = dates.where(is_bounded, Numbers.constant(Range.exactly(0), rows.size))
        year, first = calendar(dates.low)
        last_year, last = (year, first) if dates.high is dates.low else calendar(dates.high)
        any_day = Numbers.constant(Range(101, 1231), rows.size)
        return Numbers(first, last).where(is_bounded & (year == last_year), any_day)


@term_class
class DaysAfter(Number):
    """Whole days from one date to another, whatever the time of day."""

    date: Number
    start: Number

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return self.date, self.start

    def evaluate(self, rows: Rows) -> Numbers:
        date, start = rows[self.date], rows[self.start]
        return Numbers(np.floor(date.low) - np.floor(start.high), np.floor(date.high) - np.floor(start.low))


@term_class
class Vouching(Term[C]):
    """Base of the terms in which a claim, `by`, stands in for an input, `of`, that is blank."""

    of: Input[Any]
    by: Choice

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return self.of, self.by

    def vouched(self, rows: Rows) -> Mask:
        return ~rows.stated(self.of) & ~rows[self.by].may_be(self.by.bits("no"))


@term_class
class Vouched(Vouching[Numbers], Number):
    """The number `of`, with `value` in its blanks where the claim `by` is yes."""

    of: NumberInput
    value: Range
    note: str
    """What to say in place of a figure."""

    def blame(self, rows: Rows, among: Mask) -> Blame:
        yield self.of, among

    def evaluate(self, rows: Rows) -> Numbers:
        return rows[self.of].where(~self.vouched(rows), Numbers.constant(self.value, rows.size))


@term_class
class Waived(Vouching[Choices], Choice):
    """Whether the input `of` is blank and the claim `by` is yes."""

    def evaluate(self, rows: Rows) -> Choices:
        no, yes = (Choices.constant(self.bits(option), rows.size) for option in self.options)
        return yes.where(self.vouched(rows), no)


@term_class
class Undecided(Choice):
    """A choice that is always unknown. Where it matters, the input `asks` is reported as missing."""

    asks: Input[Any]

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return (self.asks,)

    def evaluate(self, rows: Rows) -> Choices:
        return Choices.constant(self.bits(*self.options), rows.size)

    def blame(self, rows: Rows, among: Mask) -> Blame:
        yield self.asks, among


@term_class
class Lookup(Choice):
    """The option that a table gives for another choice. Where the table is silent, `otherwise` decides."""

    of: ChoiceInput
    table: Mapping[str, str]
    otherwise: ChoiceInput

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return self.of, self.otherwise

    def evaluate(self, rows: Rows) -> Choices:
        bits = np.where(self._unlisted(rows), rows[self.otherwise].bits, np.uint32(0))
        for option, row in self.table.items():
            bits |= rows.given(self.of).may_be(self.of.bits(option)) * np.uint32(self.bits(row))
        return Choices(bits)

    def blame(self, rows: Rows, among: Mask) -> Blame:
        yield self.of, among & rows[self.of].uncertain
        yield self.otherwise, among & self._unlisted(rows) & rows[self.otherwise].uncertain

    def _unlisted(self, rows: Rows) -> Mask:
        return rows[self.of].may_be(self.of.bits(*set(self.of.options) - set(self.table)))


@term_class
class Lists(Choice):
    """Whether the multiple-choice input `of` includes `option`. It is unknown where `of` is blank."""

    of: ChoiceInput
    option: str

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return (self.of,)

    def evaluate(self, rows: Rows) -> Choices:
        given = rows.given(self.of)
        listed = given.may_be(self.of.bits(self.option))
        return Choices.flags(~listed, listed | ~given.stated)


@term_class
class Sole(Choice):
    """The one option chosen in the multiple-choice input `of`, or this term's last option if none or several are."""

    of: ChoiceInput

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return (self.of,)

    def evaluate(self, rows: Rows) -> Choices:
        given = rows.given(self.of)
        return given.where(~given.uncertain, Choices.constant(self.bits(self.options[-1]), rows.size))


def calendar(days: Floats | Ints) -> tuple[Floats, Floats]:
    """Return the year, and the month and day as `MONTH_DAY`, of each date."""
    whole = np.floor(days, out=np.empty(len(days), np.int64), casting="unsafe")
    first, last = (whole.min(), whole.max()) if len(days) else (0, 0)
    if last - first + 1 < len(days):  # Dates are slow to convert, so a long log's days are done once.
        year, month_day = calendar(np.arange(first, last + 1.0))
        whole -= first
        return year[whole], month_day[whole]
    dates = whole.astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    years, month = np.divmod(months.astype(np.int64), 12)
    return years + 1970.0, (month + 1) * 100 + (dates - months).astype(np.int64) + 1.0
