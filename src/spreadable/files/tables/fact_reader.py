"""Reads all the columns of a table into facts, with the units, times and decimal mark that they share."""

from collections.abc import Callable, Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
import polars as pl
from msgspec.structs import replace

from spreadable.actions import NameColumn
from spreadable.facts import work
from spreadable.facts.fact import AnyFact, NumberFact
from spreadable.files.cells.date_cells import DateReader, date_order, time_of_day
from spreadable.files.cells.method_cells import incorporation_delay
from spreadable.files.cells.number_cells import (
    TWO_WAYS,
    AmountReader,
    Decimal,
    decimal_mark,
    facts_in,
    unit_named,
)
from spreadable.files.cells.values import reader_for
from spreadable.files.cells.words import Reading, Unreadable, is_blank, yes_or_no
from spreadable.files.tables.headers import AMOUNTS, ColumnMeaning, Role
from spreadable.files.tables.parsed import Feedback
from spreadable.files.tables.table_columns import ColumnReader, Columns, column_of, distinct, merged, overlaid
from spreadable.files.tables.table_layout import HeadedTable
from spreadable.logic.columns import Choices, Ints, Mask, Numbers
from spreadable.logic.terms import Rows
from spreadable.logic.units import DATE, Unit

_SAMPLE_ROWS = 5_000
_THREADS = 4
_MEASURES = {"liquid": "volume", "solid": "mass"}


class FactReader:
    """Reads all the columns of one table into `facts`, and records in `understood` which facts each gave."""

    def __init__(self, table: HeadedTable, feedback: Feedback) -> None:
        self.table, self.feedback = table, feedback
        self._column_reader = ColumnReader(table.lines, feedback)
        self.facts: Columns = {}
        self.understood: dict[str, list[str]] = {}
        self._first_column: dict[AnyFact, str] = {}

    @property
    def rows(self) -> Rows:
        """The facts that have been read so far."""
        return Rows(self.table.cells.height, dict(self.facts.items()))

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
            if heading.role in (Role.TIME, Role.START) and isinstance(dates := self.facts.get(work.date), Numbers):
                self._add_times(self.table.cells[name], dates)
            elif heading.role is Role.INCORPORATED:
                self._add_incorporation(self.table.cells[name])

    def add(self, name: str, columns: Columns) -> None:
        """Add the facts read from the column `name`. Disagreement with an earlier column is a problem."""
        stated = {fact: column for fact, column in columns.items() if column.stated.any()}
        self.understood[name] = [fact.name for fact in stated or columns or self.table.headings[name].facts]
        for fact, column in stated.items():
            first = self._first_column.setdefault(fact, name)
            if first == name:
                self.facts[fact] = column
                continue
            self.facts[fact], clash = merged(fact, self.facts[fact], column)
            message = f'This and column "{first}" disagree on {fact.label}.'
            why = Unreadable(message, "Correct one of them, or ignore this one.", NameColumn(name, "ignore"))
            self.complain(name, clash, why)

    def read_each(self, cells: pl.Series, read: Callable[[str], Reading], *facts: AnyFact) -> Columns:
        return self._column_reader.read_each(cells, read, facts)

    def complain(self, name: str, rows: Mask, why: Unreadable) -> None:
        cells, at = self.table.cells[name], np.flatnonzero(rows)
        self.feedback.complain(name, len(at), ((self.table.lines[row], cells[int(row)], why) for row in at))

    @cached_property
    def decimal(self) -> Decimal:
        names = [name for name, each in self.table.headings.items() if each.numbers and not _is_date(each)]
        if not names:
            return Decimal.POINT
        sample = pl.concat([self.table.cells[name].head(_SAMPLE_ROWS) for name in names])
        return decimal_mark(sample.unique(), self.table.grid.separator)

    def read(self, name: str, heading: ColumnMeaning | None = None) -> Columns:
        """Return the facts in one column, read by `heading` or else by its own."""
        cells, heading = self.table.cells[name], heading or self.table.headings[name]
        if not heading.numbers:
            return self._column_reader.read(cells, reader_for(heading.facts[0]))
        if _is_date(heading):
            day_first = heading.day_first
            if day_first is None:
                foreign = self.decimal is Decimal.COMMA or self.decimal is Decimal.EITHER
                of_passes = work.date in heading.facts and not AMOUNTS.isdisjoint(self.table.facts)
                day_first, remark = date_order(self._with_other_dates(cells), foreign=foreign, of_passes=of_passes)
                if remark:
                    self.feedback.warn(remark, "Dates such as 2026-10-14 leave no doubt.", column=cells.name)
            return self._column_reader.read(cells, DateReader(heading.numbers[0], day_first, self.table.grid.from_1904))
        return self._read_amounts(cells, heading)

    def _with_other_dates(self, cells: pl.Series) -> pl.Series:
        """Return a column of dates with the table's others after it, as they all put the day in the same place."""
        dated = (name for name, each in self.table.headings.items() if each.role is Role.END or work.date in each.facts)
        return pl.concat([cells, *(self.table.cells[name] for name in dated if name != cells.name)])

    def _read_amounts(self, cells: pl.Series, heading: ColumnMeaning) -> Columns:
        reader = AmountReader(heading.numbers, heading.unit, self.decimal, self.table.grid.hides_percent)
        if self.decimal is Decimal.LIKELY_POINT:
            self._warn_of_points(cells.head(_SAMPLE_ROWS), reader)
            if len(reader.candidates()) > 1 and cells.head(_SAMPLE_ROWS).str.contains(r"^\s*\d+\.\d00\s*$").any():
                reader = replace(reader, decimal=Decimal.EITHER)  # 16.000 may be tons, or thousands of gallons.
        columns: Columns = {}
        for rows, each in self._readers(cells.name, reader):
            part = cells if rows.all() else cells.set(pl.Series(~rows), None)
            for fact, column in self._column_reader.read(part, each).items():
                columns[fact] = overlaid(columns[fact], column) if fact in columns else column
        totals = [columns[fact].stated.any() for fact in (work.total_gal, work.total_ton) if fact in columns]
        if any(totals) and work.rate_gal_ac in heading.facts and not heading.unit:
            message = "Gallons and tons were read as totals for the field."
            cure = "If they are for each acre, name the column a rate."
            self.feedback.warn(message, cure, NameColumn(cells.name, "rate"), column=cells.name)
        return columns

    def _warn_of_points(self, cells: pl.Series, reader: AmountReader) -> None:
        doubtful = cells.filter(cells.str.contains(TWO_WAYS) & cells.str.contains(".", literal=True))
        if len(doubtful) and any(
            np.isfinite(each).any() for each in replace(reader, decimal=Decimal.COMMA).read_plain(doubtful).values()
        ):
            message = f'The point in "{doubtful[0]}" was read as a decimal point, though no other number shows that.'
            self.feedback.warn(message, "If it sets off thousands, take it out.", column=cells.name)

    def _readers(self, name: str, reader: AmountReader) -> Iterator[tuple[Mask, AmountReader]]:
        """Yield groups of rows, each with the reader for its unit: from a column of units, or else from the form."""
        left = np.ones(self.table.cells.height, bool)
        if units_name := self._units_column(name):
            self.understood[units_name] = [fact.name for fact in reader.facts]
            codes, units = _units(self.table.cells[units_name])
            for unit in dict.fromkeys(filter(None, units)):
                rows = np.array([each == unit for each in units])[codes]
                left &= ~rows
                yield rows, replace(reader, unit=unit)
        forms = self.facts.get(work.form)
        if isinstance(methods := self.facts.get(work.method), Choices):  # Only liquid is injected.
            injected = Choices((methods.bits == work.method.bits("injected")) * np.uint32(work.form.bits("liquid")))
            forms = overlaid(forms, injected) if forms and forms.stated.any() else injected
        if isinstance(forms, Choices) and forms.stated.any() and len(reader.candidates()) > 1:
            for form, measure in _MEASURES.items():
                rows = left & (forms.bits == work.form.bits(form))
                left &= ~rows
                yield rows, replace(reader, likely=measure)
        if left.any():
            yield left, reader

    def _units_column(self, name: str) -> str | None:
        """Return the column of units for the column `name`. It serves the nearest column that it can measure."""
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
        self.feedback.warn_of_rows(self.table.lines[unread], "The time was not understood, so only the date counts")
        times = np.where(~dates.uncertain & (dates.low == np.floor(dates.low)), np.nan_to_num(times), 0)
        self.facts[work.date] = Numbers(dates.low + times, dates.high + times)

    def _add_incorporation(self, cells: pl.Series) -> None:
        """Narrow the method by a column such as "Incorporated", whose cells say yes, no, or how soon."""
        codes, texts = distinct(cells)
        delays = [incorporation_delay(text) for text in texts]
        answers = [
            "yes" if delay else yes_or_no(text) or ("" if is_blank(text) else "?")
            for text, delay in zip(texts, delays, strict=True)
        ]
        yes, no, unread = (np.equal(answers, each)[codes] for each in ("yes", "no", "?"))
        bits = work.method.bits
        methods = self.facts.get(work.method)
        old = methods.bits if isinstance(methods, Choices) else np.zeros(len(cells), np.uint32)
        unclear = (unread & (old != bits("injected"))) | (no & (old == bits("incorporated")))
        new = np.select(
            [unclear, yes & (old == bits("surface")), yes & (old == 0), no & (old == 0)],
            [work.method.anything, bits("incorporated"), bits("incorporated", "injected"), bits("surface", "injected")],
            old.astype(np.int64),
        )
        why = Unreadable("It is unclear whether the manure was incorporated.", "Write yes or no, to suit the method.")
        self.complain(cells.name, unclear, why)
        self.facts[work.method] = Choices(new.astype(np.uint32))
        hours: Columns = {work.incorporation_hours: column_of(work.incorporation_hours, delays).take(codes)}
        self.add(cells.name, hours)
        self.understood[cells.name] = [work.method.name, *(fact.name for fact in hours if any(delays))]


def _is_date(heading: ColumnMeaning) -> bool:
    return isinstance(fact := heading.facts[0], NumberFact) and fact.unit is DATE


def _units(cells: pl.Series) -> tuple[Ints, list[Unit | None]]:
    codes, texts = distinct(cells)
    return codes, [None if is_blank(text) else unit_named(text) or Unit(text.strip(), "unknown") for text in texts]
