"""Reads one column of a table into facts: plain cells all at once, and each distinct one of the rest once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np
import polars as pl
from msgspec import Struct
from numpy.typing import NDArray

from spreadable.facts.crop import rotation
from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.soil import field
from spreadable.facts.whole_farm import farm
from spreadable.facts.work import part
from spreadable.files.cells.number_cells import (
    BY_SIZE,
    AmountReader,
)
from spreadable.files.cells.values import Reader, WordReader, read_cell, unknown
from spreadable.files.cells.words import BLANK, DITTO, WHOLE_FIELD, Reading, Unreadable
from spreadable.files.tables.parsed import Feedback
from spreadable.judging import known
from spreadable.judging.known import Value
from spreadable.logic.columns import Choices, Column, Floats, Ints, Mask, Numbers, Texts, name_key

Columns = dict[AnyFact, Column]
_FEW_ROWS = 2_000
"""Below this many rows, plain Python is faster than polars."""
_UNSEEN = r"\x1b\[[\d;]*m|[\x00-\x08\u00ad\u200b\u200e\u200f\u2060\ufeff]"
"""Invisible characters that pasting and exports leave in a name. They would make two fields of one."""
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


class ColumnReader(Struct, frozen=True):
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
