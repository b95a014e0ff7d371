"""Gathers the facts from a table's columns, some of which only make sense together."""

from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from spreadable.facts import work
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.files.cells.amounts import AmountReader, facts_in
from spreadable.files.cells.choices import yes_or_no
from spreadable.files.cells.dates import DateReader, date_order, time_of_day
from spreadable.files.cells.measures import unit_named
from spreadable.files.cells.numerals import TWO_WAYS, Decimal, decimal_mark
from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.values import reader_for
from spreadable.files.cells.words import is_blank
from spreadable.files.tables.account import Account
from spreadable.files.tables.columns import ColumnReader, Columns, distinct
from spreadable.files.tables.headers import Heading, Role
from spreadable.files.tables.layout import Table
from spreadable.files.tables.merging import merged, overlaid
from spreadable.logic.columns import Choices, Ints, Mask, Numbers
from spreadable.logic.units import DATE, Unit

_SAMPLE_ROWS = 5_000
_THREADS = 4
_MEASURES = {"liquid": "volume", "solid": "mass"}


class Gatherer:
    """Builds up one table's `facts`, and which of them each column gave."""

    def __init__(self, table: Table, account: Account) -> None:
        self.table, self.account = table, account
        self.reader = ColumnReader(table.lines, account)
        self.facts: Columns = {}
        self.understood: dict[str, list[str]] = {}
        self._first_column: dict[AnyFact, str] = {}

    def read_columns(self, but: Container[str] = ()) -> None:
        headings = {name: heading for name, heading in self.table.headings.items() if name not in but}
        # Words come first, as the form of the manure may be needed to read an amount.
        words = [name for name, heading in headings.items() if heading.facts and not heading.numbers]
        numbers = [name for name, heading in headings.items() if heading.numbers]
        with ThreadPoolExecutor(_THREADS) as pool:
            each = pool.map if self.table.cells.height > _SAMPLE_ROWS else map
            for names in (words, numbers):
                for name, columns in zip(names, list(each(self.read, names)), strict=True):
                    self.add(name, columns)
        for name, heading in headings.items():
            if heading.role is Role.TIME and isinstance(dates := self.facts.get(work.date), Numbers):
                self._add_times(self.table.cells[name], dates)
            elif heading.role is Role.INCORPORATED:
                self._add_incorporation(self.table.cells[name])

    def add(self, name: str, columns: Columns) -> None:
        """Takes in what one of the user's columns states."""
        stated = {fact: column for fact, column in columns.items() if column.stated.any()}
        self.understood[name] = [fact.name for fact in stated or columns or self.table.headings[name].facts]
        for fact, column in stated.items():
            first = self._first_column.setdefault(fact, name)
            if first == name:
                self.facts[fact] = column
                continue
            self.facts[fact], clash = merged(fact, self.facts[fact], column)
            cure = f'Correct one of them, or leave one out with --column "{name}=ignore".'
            self._complain(name, clash, Unreadable(f'This and column "{first}" disagree on {fact.label}.', cure))

    def _complain(self, name: str, rows: Mask, why: Unreadable) -> None:
        cells, at = self.table.cells[name], np.flatnonzero(rows)
        self.account.complain(name, len(at), ((self.reader.lines[row], cells[int(row)], why) for row in at))

    @cached_property
    def decimal(self) -> Decimal:
        names = [name for name, each in self.table.headings.items() if each.numbers and not _is_date(each)]
        if not self.table.grid.separator or not names:
            return Decimal.POINT
        sample = pl.concat([self.table.cells[name].head(_SAMPLE_ROWS) for name in names])
        return decimal_mark(sample.unique(), self.table.grid.separator)

    def read(self, name: str) -> Columns:
        cells, heading = self.table.cells[name], self.table.headings[name]
        if not heading.numbers:
            return self.reader.read(cells, reader_for(heading.facts[0]))
        if _is_date(heading):
            day_first = heading.day_first
            if day_first is None:
                foreign = self.decimal is Decimal.COMMA or self.decimal is Decimal.EITHER
                day_first, remark = date_order(cells, foreign=foreign)
                if remark:
                    self.account.warn(remark, "Dates such as 2026-10-14 leave no doubt.", column=cells.name)
            return self.reader.read(cells, DateReader(heading.numbers[0], day_first))
        return self._read_amounts(cells, heading)

    def _read_amounts(self, cells: pl.Series, heading: Heading) -> Columns:
        reader = AmountReader(heading.numbers, heading.unit, self.decimal, self.table.grid.hides_percent)
        if self.decimal is Decimal.LIKELY_POINT:
            self._warn_of_points(cells.head(_SAMPLE_ROWS), reader)
        columns: Columns = {}
        for rows, each in self._readers(cells.name, reader):
            part = cells if rows.all() else cells.set(pl.Series(~rows), None)
            for fact, column in self.reader.read(part, each).items():
                columns[fact] = overlaid(columns[fact], column) if fact in columns else column
        totals = [columns[fact].stated.any() for fact in (work.total_gal, work.total_ton) if fact in columns]
        if any(totals) and work.rate_gal_ac in heading.facts and not heading.unit:
            cure = f'If they are for each acre, add --column "{cells.name}=rate".'
            self.account.warn("Gallons and tons were read as totals for the field.", cure, column=cells.name)
        return columns

    def _warn_of_points(self, cells: pl.Series, reader: AmountReader) -> None:
        doubtful = cells.filter(cells.str.contains(TWO_WAYS) & cells.str.contains(".", literal=True))
        if len(doubtful) and any(
            np.isfinite(each).any() for each in replace(reader, decimal=Decimal.COMMA).read_plain(doubtful).values()
        ):
            message = f'The point in "{doubtful[0]}" was read as a decimal point, though no other number shows that.'
            self.account.warn(message, "If it sets off thousands, take it out.", column=cells.name)

    def _readers(self, name: str, reader: AmountReader) -> Iterator[tuple[Mask, AmountReader]]:
        """The rows that are read alike. A column of units tells a bare number's unit; failing that, the form does."""
        left = np.ones(self.table.cells.height, bool)
        if units_name := self._units_column(name):
            self.understood[units_name] = [fact.name for fact in reader.facts]
            codes, units = _units(self.table.cells[units_name])
            for unit in dict.fromkeys(filter(None, units)):
                rows = np.array([each == unit for each in units])[codes]
                left &= ~rows
                yield rows, replace(reader, unit=unit)
        forms = self.facts.get(work.form)
        if isinstance(forms, Choices) and len(reader.candidates()) > 1:
            for form, measure in _MEASURES.items():
                rows = left & (forms.bits == work.form.bits(form))
                left &= ~rows
                yield rows, replace(reader, likely=measure)
        if left.any():
            yield left, reader

    def _units_column(self, name: str) -> str | None:
        """The column of units that belongs to a column of numbers: the nearest that its units can measure."""
        headings, place = self.table.headings, self.table.cells.columns.index
        for units_name in (each for each, heading in headings.items() if heading.role is Role.UNITS):
            units = set(filter(None, _units(self.table.cells[units_name])[1]))
            fitting = [each for each in headings if any(facts_in(unit, headings[each].numbers) for unit in units)]
            distance = {each: abs(place(each) - place(units_name) + 0.1) for each in fitting}
            if name == min(fitting, key=lambda each: (bool(headings[each].unit), distance[each]), default=None):
                return units_name
        return None

    def _add_times(self, cells: pl.Series, dates: Numbers) -> None:
        codes, texts = distinct(cells)
        times = np.array([time_of_day(text) for text in texts], float)[codes]
        if np.isnan(times).all():
            return
        self.understood[cells.name] = [work.date.name]
        unread = np.isnan(times) & ~np.array([is_blank(text) for text in texts])[codes]
        self.account.warn_of_rows(self.reader.lines[unread], "The time was not understood, so only the date counts")
        times = np.where(~dates.uncertain & (dates.low == np.floor(dates.low)), np.nan_to_num(times), 0)
        self.facts[work.date] = Numbers(dates.low + times, dates.high + times)

    def _add_incorporation(self, cells: pl.Series) -> None:
        """A column of yes and no, which tells what became of manure that was not injected."""
        codes, texts = distinct(cells)
        answers = np.array([yes_or_no(text) or ("" if is_blank(text) else "?") for text in texts])[codes]
        bits = work.method.bits
        known = self.facts.get(work.method)
        old = known.bits if isinstance(known, Choices) else np.zeros(len(cells), np.uint32)
        yes, no = answers == "yes", answers == "no"
        unclear = (answers == "?") | (no & (old == bits("incorporated")))
        new = np.select(
            [unclear, yes & (old == bits("surface")), yes & (old == 0), no & (old == 0)],
            [work.method.anything, bits("incorporated"), bits("incorporated", "injected"), bits("surface", "injected")],
            old.astype(np.int64),
        )
        why = Unreadable("It is unclear whether the manure was incorporated.", "Write yes or no, to suit the method.")
        self._complain(cells.name, unclear, why)
        self.understood[cells.name] = [work.method.name]
        self.facts[work.method] = Choices(new.astype(np.uint32))


def _is_date(heading: Heading) -> bool:
    return isinstance(fact := heading.facts[0], NumberFact) and fact.unit is DATE


def _units(cells: pl.Series) -> tuple[Ints, list[Unit | None]]:
    codes, texts = distinct(cells)
    return codes, [None if is_blank(text) else unit_named(text) or Unit(text.strip(), "unknown") for text in texts]
