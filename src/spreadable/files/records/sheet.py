"""One plain table while it is read: plain columns at once, and the rest row by row."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from spreadable.facts import crop, soil, work
from spreadable.facts.fact import AnyFact, NumberFact, TextFact
from spreadable.files.cells.amounts import AmountReader
from spreadable.files.cells.numerals import Decimal
from spreadable.files.cells.reading import Unreadable, Value
from spreadable.files.cells.values import read_cell, unknown
from spreadable.files.cells.words import is_blank, tidy
from spreadable.files.records.vocabulary import Vocabulary
from spreadable.files.sheets import limits
from spreadable.files.tables.account import Account
from spreadable.files.tables.asides import without_asides
from spreadable.files.tables.columns import Columns, column_of
from spreadable.files.tables.gathering import Gatherer
from spreadable.files.tables.layout import Table
from spreadable.files.tables.merging import overlaid, unknown_in
from spreadable.files.tables.ragged import misaligned
from spreadable.files.tables.records import Records
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows

Values = dict[AnyFact, Value]
_ONE_COLUMN = (soil.field, work.source, work.date, crop.crop_year)
_FIGURE_AND_UNIT = re.compile(r"(.*?\d) ?((?:lb|#|pound|unit|bu|t(?!o )|cwt|%).*)")


@dataclass
class Entry:
    """One row of the result. Its values overrule those of the plain columns in the row that it came from."""

    row: int
    values: Values


class Sheet:
    def __init__(self, table: Table, words: Vocabulary, name: str | None, settings: Mapping[AnyFact, Value]) -> None:
        self.account = Account(table.grid.file, name)
        self.settings = settings
        filled = np.array([not all(map(is_blank, row)) for row in table.cells.iter_rows()], bool)
        self.table = without_asides(_without_rivals(table.keep(filled), words), words, self.account)
        self.rows = range(self.table.cells.height)
        self.gatherer = Gatherer(self.table, self.account)
        self._texts = {name: self.table.cells[name].to_list() for name in self.table.headings}
        self._unused: set[str] = set()
        self._doubted: list[tuple[AnyFact, str]] = []

    def columns(self, *facts: AnyFact) -> list[str]:
        return [name for fact in facts for name in self.table.columns_of(fact) if name not in self._unused]

    def is_chosen(self, column: str) -> bool:
        return self.table.headings[column].chosen

    def is_empty(self, column: str) -> bool:
        return all(map(is_blank, self._texts[column]))

    def ignore(self, column: str) -> None:
        self._unused.add(column)

    def question(self, fact: AnyFact, doubt: Callable[[str], Unreadable | None]) -> None:
        """Sets aside the columns that may not be the fact. Where no sound one stands in, the fact is unknown."""
        names = self.columns(fact)
        chosen = [name for name in names if self.is_chosen(name)]
        doubts = {} if chosen else {name: why for name in names if (why := doubt(name))}
        sound = chosen or [name for name in names if name not in doubts]
        self._unused |= set(names) - set(sound)
        for name, why in doubts.items():
            unmet = (row for row in self.rows if self.text(row, name) and not self.text(row, *sound))
            if (row := next(unmet, None)) is not None:
                self.complain(row, name, why)
                self._doubted.append((fact, name))

    def gather(self, but: Container[AnyFact] = ()) -> None:
        """Reads the plain columns."""
        special = {name for name, heading in self.table.headings.items() if heading.facts[0] in but}
        self.gatherer.read_columns(but=special | self._unused)

    def value(self, row: int, fact: AnyFact) -> Value | None:
        """What the plain columns or the settings say."""
        column = self.gatherer.facts.get(fact)
        return column.at(row) if column and _is_stated(column.at(row)) else self.settings.get(fact)

    def text(self, row: int, *columns: str) -> str:
        cells = (self._texts[name][row] for name in columns)
        return "; ".join(cell.strip()[: limits.CELL_CHARACTERS] for cell in cells if not is_blank(cell))

    def measure(self, text: str, fact: NumberFact) -> tuple[Range, str]:
        """A cell's figure, and whatever it gives as its unit."""
        return _measure(text, fact, self.gatherer.decimal)

    def complain(self, row: int, column: str, why: Unreadable) -> None:
        self.account.complain(column, 1, [(self.table.lines[row], self._texts[column][row], why)])

    @contextmanager
    def reading(self, entry: Entry, column: str, *facts: AnyFact) -> Iterator[None]:
        """If what is read within is unreadable, that is a problem, and the facts are unknown."""
        try:
            yield
        except Unreadable as why:
            self.complain(entry.row, column, why)
            entry.values |= unknown(facts)

    def records(self, entries: Sequence[Entry], facts: Sequence[AnyFact], needed: Sequence[AnyFact]) -> Records:
        """`needed` are the facts that say whose entry it is."""
        table, rows = self.table, np.array([entry.row for entry in entries], np.int64)
        shifted = misaligned(table, self.account)[rows]
        found: Columns = {}
        for fact in facts:
            column = column_of(fact, [entry.values.get(fact) for entry in entries])
            if fact in self.gatherer.facts:
                column = overlaid(column, self.gatherer.facts[fact].take(rows))
            doubted = [name for each, name in self._doubted if each is fact]
            if doubted:
                filled = np.array([bool(self.text(row, *doubted)) for row in rows], bool)
                column = unknown_in(filled & ~column.stated, fact, column)
            if fact in self.settings:
                column = overlaid(
                    column, column_of(fact, [None if fact in each.values else self.settings[fact] for each in entries])
                )
            if fact in needed:
                why = Unreadable(f"The row does not give {fact.label}.", f"Fill it in, or add --set {fact.name}=...")
                lines = np.unique(table.lines[rows[~column.stated]])
                self.account.complain(None, len(lines), ((line, None, why) for line in lines))
            if column.stated.any():
                found[fact] = column if isinstance(fact, TextFact) else unknown_in(shifted, fact, column)
        used = {name: [heading.facts[0].name] for name, heading in table.headings.items() if name not in self._unused}
        return Records(
            file=self.account.file,
            sheet=self.account.sheet,
            lines=table.lines[rows],
            facts=Rows(len(rows), dict(found.items())),
            cells=table.cells[table.shown][rows],
            understood=used,
            ignored=[name for name in table.shown if name not in used],
            problems=self.account.problems,
            warnings=self.account.warnings,
        )


def _is_stated(value: Value) -> bool:
    return not np.isnan(value.low) if isinstance(value, Range) else bool(value)


@lru_cache(maxsize=4096)
def _measure(text: str, fact: NumberFact, decimal: Decimal) -> tuple[Range, str]:
    figure, unit = match.groups() if (match := _FIGURE_AND_UNIT.fullmatch(tidy(text))) else (text, "")
    value = read_cell(AmountReader([fact], decimal=decimal), figure).values[fact]
    assert isinstance(value, Range)
    return value, unit


def _without_rivals(table: Table, words: Vocabulary) -> Table:
    """A field's name and its number rightly differ, as do the dates of sampling and of testing. One of each is kept."""
    headings = {name: heading for name, heading in table.headings.items() if heading.facts}

    def rank(name: str) -> tuple[bool, bool, int]:
        return not table.headings[name].chosen, all(map(is_blank, table.cells[name])), words.rank(name)

    for fact in _ONE_COLUMN:
        for name in sorted(table.columns_of(fact), key=rank)[1:]:
            del headings[name]
    return replace(table, headings=headings)
