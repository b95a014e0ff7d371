"""Reads a table's columns into facts: plain cells all at once, and each distinct one of the rest once."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from spreadable.actions import NameColumn
from spreadable.facts import work
from spreadable.facts.crop import rotation
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.soil import field
from spreadable.facts.whole_farm import farm
from spreadable.facts.work import part
from spreadable.files.cells.date_cells import DateReader, date_order, time_of_day
from spreadable.files.cells.method_cells import incorporation_delay
from spreadable.files.cells.number_cells import (
    BY_SIZE,
    TWO_WAYS,
    AmountReader,
    Decimal,
    decimal_mark,
    facts_in,
    unit_named,
)
from spreadable.files.cells.values import Reader, WordReader, read_cell, reader_for, unknown
from spreadable.files.cells.words import BLANK, DITTO, WHOLE_FIELD, Reading, Unreadable, is_blank, yes_or_no
from spreadable.files.tables.headers import ColumnMeaning, Role
from spreadable.files.tables.parsed import Feedback
from spreadable.files.tables.table_layout import HeadedTable
from spreadable.judging import known
from spreadable.judging.known import Value
from spreadable.logic.columns import Choices, Column, Floats, Ints, Mask, Numbers, Texts, name_key
from spreadable.logic.units import DATE, Unit

Columns = dict[AnyFact, Column]
_FEW_ROWS = 2_000
"""Below this, Python is done before polars has started."""
_UNSEEN = r"\x1b\[[\d;]*m|[\x00-\x08\u00ad\u200b\u200e\u200f\u2060\ufeff]"
"""What pasting and exports leave in a name. No one sees it, yet it would make two fields of one."""
_DITTO = Unreadable("This points to another row, and is not a name.", "Write the name out.")


def distinct(cells: pl.Series) -> tuple[Ints, pl.Series]:
    """Return each cell's index among the column's distinct texts, and those texts. The first is "", for no text."""
    if len(cells) < _FEW_ROWS:
        texts = Texts.of(cell or "" for cell in cells.to_list())
        return texts.codes, pl.Series(texts.labels)
    categories = pl.Categories.random()
    coded = cells.cast(pl.Categorical(categories))
    codes = (coded.to_physical() + 1).fill_null(0).to_numpy().astype(np.int64)
    return codes, pl.Series([""]).append(categories.to_series().fill_null(""))


def column_of(fact: AnyFact, values: Sequence[Value | None]) -> Column:
    """Return a column in which None is a blank. Exact numbers share one array for both ends, to save memory."""
    column = known.column_of(fact, values)
    if isinstance(column, Numbers) and np.array_equal(column.low, column.high, equal_nan=True):
        return Numbers(column.low, column.low)
    return column


def _coded(cells: pl.Series) -> tuple[Ints, pl.Series]:
    """Return codes and texts as `distinct` does, but seek no repeats where most texts differ."""
    if len(cells) >= _FEW_ROWS and cast(int, cells.approx_n_unique()) > len(cells) / 2:
        return np.arange(1, len(cells) + 1), pl.Series([""]).append(cells.fill_null(""))
    return distinct(cells)


def read_names(cells: pl.Series) -> Texts:
    return _names(*_coded(cells))


def _names(codes: Ints, texts: pl.Series, *unnamed: str) -> Texts:
    """Return a column of free text, with blanks for the texts that match a pattern of `unnamed`."""
    if texts.str.contains(r"[^ -~]").any():
        texts = texts.str.replace_all(_UNSEEN, "").str.replace_all(r"\p{Zs}", " ")
    blank = np.any([texts.str.contains(pattern).to_numpy() for pattern in (BLANK, *unnamed)], axis=0)
    return Texts(np.where(blank[codes], 0, codes) if blank[1:].any() else codes, texts.str.strip_chars().to_list())


@dataclass(frozen=True)
class ColumnReader:
    """Reads single columns of one table, and reports unreadable cells to `feedback`."""

    lines: Ints
    feedback: Feedback

    def read(self, cells: pl.Series, reader: Reader) -> Columns:
        if isinstance(reader, WordReader):
            if isinstance(reader.fact, TextFact) and not reader.fact.allowed and reader.fact is not rotation:
                return {reader.fact: self._read_names(cells, reader.fact)}
            return self.read_each(cells, lambda text: read_cell(reader, text), [reader.fact])
        plain = reader.read_plain(cells)
        left = cells.is_not_null().to_numpy()
        for values in plain.values():
            left = left & np.isnan(values)
        if len(plain) > 1 and left.sum() < cells.count():
            self.feedback.warn(BY_SIZE, column=cells.name)
        facts = list(plain) or (reader.facts if isinstance(reader, AmountReader) else [])
        rows = np.flatnonzero(left)
        rest = ColumnReader(self.lines[rows], self.feedback)
        others = rest.read_each(cells.gather(rows), lambda text: read_cell(reader, text), facts) if len(rows) else {}
        found: list[AnyFact] = [*plain, *(fact for fact in others if fact not in plain)]
        return {fact: _joined(plain, fact, rows, others, len(cells)) for fact in found}

    def _read_names(self, cells: pl.Series, fact: TextFact) -> Texts:
        """Return a column of names. A ditto mark for a farm, field or part is a problem: it would split the totals."""
        if fact not in (farm, field, part):
            return read_names(cells)
        codes, texts = _coded(cells)
        rows = np.flatnonzero((texts.str.contains(DITTO) & ~texts.str.contains(BLANK)).to_numpy()[codes])
        self.feedback.complain(cells.name, len(rows), ((self.lines[row], cells[int(row)], _DITTO) for row in rows))
        return _names(codes, texts, DITTO, WHOLE_FIELD) if fact is part else _names(codes, texts, DITTO)

    def read_each(self, cells: pl.Series, read: Callable[[str], Reading], facts: Sequence[AnyFact]) -> Columns:
        """Apply `read` to each distinct cell. An unreadable one leaves `facts` unknown."""
        codes, texts = distinct(cells)
        readings = [Reading({}), *(_attempt(read, text, facts) for text in texts.to_list()[1:])]
        troubled = np.flatnonzero(np.array([bool(each.trouble) for each in readings])[codes])
        self.feedback.complain(
            cells.name,
            len(troubled),
            ((self.lines[row], cells[int(row)], why) for row in troubled if (why := readings[codes[row]].trouble)),
        )
        for remark in dict.fromkeys(each.remark for each in readings if each.remark):
            self.feedback.warn(remark, column=cells.name)
        found = dict.fromkeys(fact for each in readings for fact in each.values)
        return {fact: column_of(fact, [each.values.get(fact) for each in readings]).take(codes) for fact in found}


def _attempt(read: Callable[[str], Reading], text: str, facts: Sequence[AnyFact]) -> Reading:
    try:
        return read(text)
    except Unreadable as error:
        return Reading(unknown(facts), trouble=error.with_traceback(None))


def _joined(plain: Mapping[Any, Floats], fact: AnyFact, rows: Ints, others: Columns, size: int) -> Numbers:
    """Return the plain cells' values of `fact`, with those of `others` put in at `rows`."""
    low = high = plain[fact] if fact in plain else np.full(size, np.nan)
    if isinstance(other := others.get(fact), Numbers):
        low[rows] = other.low
        if other.high is not other.low:
            high = low.copy()
            high[rows] = other.high
    return Numbers(low, high)


_ROUNDING = 0.005
"""Figures this close are one figure, rounded twice: the same rate in gal/ac and in L/ha."""


def merged(fact: AnyFact, one: Column, other: Column) -> tuple[Column, Mask]:
    """Return two columns of one fact as one, and the rows in which they disagree. Those become unknown."""
    both = one.stated & other.stated
    together: Column
    match fact, one, other:
        case NumberFact(), Numbers(), Numbers():
            low, high = np.fmax(one.low, other.low), np.fmin(one.high, other.high)
            slack = 1 + _ROUNDING if fact.unit.symbol else 1
            together, agree = Numbers(np.fmin(low, high), np.fmax(low, high)), low <= high * slack
        case ChoiceFact(), Choices(), Choices():
            together = Choices(np.where(both, one.bits & other.bits, one.bits | other.bits))
            agree = one.bits == other.bits if fact.several else together.stated
        case _:
            together, agree = overlaid(one, other), _name_keys(cast(Texts, one)) == _name_keys(cast(Texts, other))
    clash = both & ~agree
    return unknown_in(clash, fact, together), clash


def overlaid(one: Column, other: Column) -> Column:
    """Return the first column, with its blanks filled from the second."""
    return one.where(one.stated, cast(Any, other))


def unknown_in(rows: Mask, fact: AnyFact, column: Column) -> Column:
    if not rows.any():
        return column
    anything = column_of(fact, [unknown([fact])[fact]]).take(np.zeros(len(rows), np.int64))
    return column.where(~rows, cast(Any, anything))


def _name_keys(texts: Texts) -> NDArray[np.object_]:
    return np.array([name_key(label) for label in texts.labels], object)[texts.codes]


_SAMPLE_ROWS = 5_000
_THREADS = 4
_MEASURES = {"liquid": "volume", "solid": "mass"}


class FactReader:
    """Reads all the columns of one table into `facts`, and records in `understood` which facts each gave."""

    def __init__(self, table: HeadedTable, feedback: Feedback) -> None:
        self.table, self.feedback = table, feedback
        self.reader = ColumnReader(table.lines, feedback)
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

    def complain(self, name: str, rows: Mask, why: Unreadable) -> None:
        cells, at = self.table.cells[name], np.flatnonzero(rows)
        self.feedback.complain(name, len(at), ((self.reader.lines[row], cells[int(row)], why) for row in at))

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
            return self.reader.read(cells, reader_for(heading.facts[0]))
        if _is_date(heading):
            day_first = heading.day_first
            if day_first is None:
                foreign = self.decimal is Decimal.COMMA or self.decimal is Decimal.EITHER
                day_first, remark = date_order(self._with_other_dates(cells), foreign=foreign)
                if remark:
                    self.feedback.warn(remark, "Dates such as 2026-10-14 leave no doubt.", column=cells.name)
            return self.reader.read(cells, DateReader(heading.numbers[0], day_first, self.table.grid.from_1904))
        return self._read_amounts(cells, heading)

    def _with_other_dates(self, cells: pl.Series) -> pl.Series:
        """Return a column of dates with the table's others after it, as they all put the day in the same place."""
        dated = (name for name, each in self.table.headings.items() if each.role is Role.END or work.date in each.facts)
        return pl.concat([cells, *(self.table.cells[name] for name in dated if name != cells.name)])

    def _read_amounts(self, cells: pl.Series, heading: ColumnMeaning) -> Columns:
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
        if isinstance(forms, Choices) and len(reader.candidates()) > 1:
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
        self.feedback.warn_of_rows(self.reader.lines[unread], "The time was not understood, so only the date counts")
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
