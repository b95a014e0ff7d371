"""Reads a whole column: plain cells at once, and each distinct one of the rest once."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import polars as pl

from spreadable.facts.fact import AnyFact, ChoiceFact, NumberFact, TextFact
from spreadable.facts.soil import field
from spreadable.facts.work import part
from spreadable.files.cells.amounts import BY_SIZE, AmountReader
from spreadable.files.cells.reading import Reading, Unreadable, Value
from spreadable.files.cells.values import Reader, WordReader, read_cell, unknown
from spreadable.files.cells.words import BLANK, DITTO, WHOLE_FIELD, listed
from spreadable.files.tables.account import Account
from spreadable.logic.columns import Choices, Column, Floats, Ints, Numbers, Texts, name_key

Columns = dict[AnyFact, Column]
_FEW_ROWS = 2_000
"""Below this, Python is done before polars has started."""
_NAMES_COMPARED = 20_000
_NAME_PARTS = re.compile(r"[^\W\d_]+|[1-9]\d*|0\b")
_DITTO = Unreadable("This points to another row, and is not a name.", "Write the name out.")


def distinct(cells: pl.Series) -> tuple[Ints, pl.Series]:
    """Each cell's place among the column's distinct texts, and those texts. The first is "", for an empty cell."""
    if len(cells) < _FEW_ROWS:
        texts = Texts.of(cell or "" for cell in cells.to_list())
        return texts.codes, pl.Series(texts.labels)
    categories = pl.Categories.random()
    coded = cells.cast(pl.Categorical(categories))
    codes = (coded.to_physical() + 1).fill_null(0).to_numpy().astype(np.int64)
    return codes, pl.Series([""]).append(categories.to_series().fill_null(""))


def column_of(fact: AnyFact, values: Sequence[Value | None]) -> Column:
    each = cast(Sequence[Any], values)
    if isinstance(fact, NumberFact):
        numbers = Numbers.of(each)
        return Numbers(numbers.low, numbers.low) if np.array_equal(numbers.low, numbers.high, True) else numbers
    if isinstance(fact, ChoiceFact):
        return Choices.of(bits or 0 for bits in each)
    return Texts.of(text or "" for text in each)


def _coded(cells: pl.Series) -> tuple[Ints, pl.Series]:
    """Where most texts differ, as entries' numbers do, finding the repeats would cost more than it saves."""
    if len(cells) >= _FEW_ROWS and cast(int, cells.approx_n_unique()) > len(cells) / 2:
        return np.arange(1, len(cells) + 1), pl.Series([""]).append(cells.fill_null(""))
    return distinct(cells)


def read_names(cells: pl.Series) -> Texts:
    return _names(*_coded(cells))


def _names(codes: Ints, texts: pl.Series, *unnamed: str) -> Texts:
    """Free texts. Those that match a pattern of `unnamed` are blank."""
    blank = np.any([texts.str.contains(pattern).to_numpy() for pattern in (BLANK, *unnamed)], axis=0)
    return Texts(np.where(blank[codes], 0, codes) if blank[1:].any() else codes, texts.str.strip_chars().to_list())


def _look_alike(names: Sequence[str]) -> list[str]:
    """Distinct names that differ only in punctuation or idle zeros: "N-1" and "N1", "07" and "7"."""
    alike: dict[tuple[str, ...], dict[str, str]] = {}
    for name in names:
        if parts := tuple(_NAME_PARTS.findall(name.casefold().removesuffix(".0"))):
            alike.setdefault(parts, {}).setdefault(name_key(name), f'"{name}"')
    return [listed(each.values()) for each in alike.values() if len(each) > 1]


@dataclass(frozen=True)
class ColumnReader:
    """Reads the columns of one table, and enters what goes wrong in its account."""

    lines: Ints
    account: Account

    def read(self, cells: pl.Series, reader: Reader) -> Columns:
        if isinstance(reader, WordReader):
            if isinstance(reader.fact, TextFact) and not reader.fact.allowed:
                return {reader.fact: self._read_names(cells, reader.fact)}
            return self.read_each(cells, lambda text: read_cell(reader, text), [reader.fact])
        plain = reader.read_plain(cells)
        left = cells.is_not_null().to_numpy()
        for values in plain.values():
            left = left & np.isnan(values)
        if len(plain) > 1 and left.sum() < cells.count():
            self.account.warn(BY_SIZE, column=cells.name)
        facts = list(plain) or (reader.facts if isinstance(reader, AmountReader) else [])
        rows = np.flatnonzero(left)
        rest = ColumnReader(self.lines[rows], self.account)
        others = rest.read_each(cells.gather(rows), lambda text: read_cell(reader, text), facts) if len(rows) else {}
        found: list[AnyFact] = [*plain, *(fact for fact in others if fact not in plain)]
        return {fact: _joined(plain, fact, rows, others, len(cells)) for fact in found}

    def _read_names(self, cells: pl.Series, fact: TextFact) -> Texts:
        """Totals are kept by field and part, so a name that is none would split them."""
        if fact not in (field, part):
            return read_names(cells)
        codes, texts = _coded(cells)
        rows = np.flatnonzero((texts.str.contains(DITTO) & ~texts.str.contains(BLANK)).to_numpy()[codes])
        self.account.complain(cells.name, len(rows), ((self.lines[row], cells[int(row)], _DITTO) for row in rows))
        if fact is part:
            return _names(codes, texts, DITTO, WHOLE_FIELD)
        names = _names(codes, texts, DITTO)
        if alike := _look_alike(names.labels[:_NAMES_COMPARED]):
            message = f"These count as different fields, whose totals are kept apart: {'; '.join(alike[:5])}."
            self.account.warn(message, "Give one field one spelling.", column=cells.name)
        return names

    def read_each(self, cells: pl.Series, read: Callable[[str], Reading], facts: Sequence[AnyFact]) -> Columns:
        """`facts` are those that an unreadable cell leaves unknown."""
        codes, texts = distinct(cells)
        readings = [Reading({}), *(_attempt(read, text, facts) for text in texts.to_list()[1:])]
        troubled = np.flatnonzero(np.array([bool(each.trouble) for each in readings])[codes])
        self.account.complain(
            cells.name,
            len(troubled),
            ((self.lines[row], cells[int(row)], why) for row in troubled if (why := readings[codes[row]].trouble)),
        )
        for remark in dict.fromkeys(each.remark for each in readings if each.remark):
            self.account.warn(remark, column=cells.name)
        found = dict.fromkeys(fact for each in readings for fact in each.values)
        return {fact: column_of(fact, [each.values.get(fact) for each in readings]).take(codes) for fact in found}


def _attempt(read: Callable[[str], Reading], text: str, facts: Sequence[AnyFact]) -> Reading:
    try:
        return read(text)
    except Unreadable as error:
        return Reading(unknown(facts), trouble=error.with_traceback(None))


def _joined(plain: Mapping[Any, Floats], fact: AnyFact, rows: Ints, others: Columns, size: int) -> Numbers:
    """The plain cells' values, with the others' put in their rows."""
    low = high = plain[fact] if fact in plain else np.full(size, np.nan)
    if isinstance(other := others.get(fact), Numbers):
        low[rows] = other.low
        if other.high is not other.low:
            high = low.copy()
            high[rows] = other.high
    return Numbers(low, high)
