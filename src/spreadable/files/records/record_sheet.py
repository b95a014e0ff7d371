"""One sheet of farm records while it is read, and the header patterns that several kinds share."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import SetFact
from spreadable.facts import crop, soil, work
from spreadable.facts.fact import AnyFact, NumberFact, TextFact
from spreadable.files import opening
from spreadable.files.cells.number_cells import AmountReader, Decimal
from spreadable.files.cells.values import read_cell, unknown
from spreadable.files.cells.words import Unreadable, is_blank, tidy
from spreadable.files.tables.fact_reader import FactReader
from spreadable.files.tables.headers import HeaderPattern, Role, stand_in
from spreadable.files.tables.parsed import Feedback, ParsedTable
from spreadable.files.tables.table_columns import Columns, column_of, overlaid, unknown_in
from spreadable.files.tables.table_layout import HeadedTable, misaligned, sort_rows
from spreadable.judging.known import Value
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows

FIELD = (
    HeaderPattern(soil.field, r"field(?: ?name)?|fld|field name (?:or number|#)"),
    HeaderPattern(soil.field, r"field ?(?:id|no|number|#)"),
)
CROP_YEAR = r"(?:crop(?:ping)? ?|harvest )?(?:year|yr)|season"
NOTE = stand_in("note")
NOTES = HeaderPattern(NOTE, "|".join(f"{Role.ACTIVITY.value}, {Role.NOTE.value}".split(", ")))
N, P, K = r"(?:n|nitrogen)", r"(?:p|phosphor(?:o?us)|phos)", r"(?:k|potassium)"
P2O5, K2O = r"(?:p 2 o 5|p 205|phosphate)", r"(?:k 2 o|k 20|potash)"
_NO_AMOUNT = r"cost|price|ratio|value of"


def with_word(word: str, unless: str = _NO_AMOUNT) -> str:
    """Return a pattern for the headers that hold `word`, and none of the words in `unless`."""
    return rf"(?!.*(?<!\S)(?:{unless})(?!\S))(?:.* )?(?:{word})(?: .*)?"


Values = dict[AnyFact, Value]
_ONE_COLUMN = (soil.field, work.source, work.date, crop.crop_year)
_FIGURE_AND_UNIT = re.compile(r"(.*?\d) ?((?:lb|#|pound|unit|bu|t(?!o )|cwt|%).*)")


class RecordRow(Struct):
    """One row of the result. Its values overrule those of the plain columns in the row that it came from."""

    row: int
    values: Values


class RecordSheet:
    """Reads the plain columns of a sheet at once, and lets each kind of table read the rest row by row."""

    def __init__(self, table: HeadedTable, name: str | None, settings: Mapping[AnyFact, Value]) -> None:
        self.feedback = Feedback(table.grid.file, name)
        self.settings = settings
        filled = np.array([not all(map(is_blank, row)) for row in table.cells.iter_rows()], bool)
        self.table = sort_rows(_one_column_each(table.keep(filled)), self.feedback).entries
        self.rows = range(self.table.cells.height)
        self.fact_reader = FactReader(self.table, self.feedback)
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

    def drop_doubtful(self, fact: AnyFact, doubt: Callable[[str], Unreadable | None]) -> None:
        """Ignore the columns of `fact` whose header `doubt` objects to. Rows that only they fill become unknown."""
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

    def read_plain_columns(self, but: Container[AnyFact] = ()) -> None:
        """Read the plain columns, which are all but those of the facts in `but`."""
        special = {name for name, heading in self.table.headings.items() if heading.facts[0] in but}
        self.fact_reader.read_columns(but=special | self._unused)

    def value(self, row: int, fact: AnyFact) -> Value | None:
        """Return a row's value of `fact` from the plain columns, or else from the settings."""
        column = self.fact_reader.facts.get(fact)
        return column.at(row) if column and _is_stated(column.at(row)) else self.settings.get(fact)

    def text(self, row: int, *columns: str) -> str:
        cells = (self._texts[name][row] for name in columns)
        return "; ".join(cell.strip()[: opening.CELL_CHARACTERS] for cell in cells if not is_blank(cell))

    def filled(self, row: int, columns: Iterable[str]) -> list[tuple[str, str]]:
        """Return each of `columns` that is not blank in `row`, with its text."""
        return [(name, text) for name in columns if (text := self.text(row, name))]

    def measure(self, text: str, fact: NumberFact) -> tuple[Range, str]:
        """Return a cell's figure, and the text of its unit."""
        return _measure(text, fact, self.fact_reader.decimal)

    def complain(self, row: int, column: str, why: Unreadable) -> None:
        self.feedback.complain(column, 1, [(self.table.lines[row], self._texts[column][row], why)])

    @contextmanager
    def reading(self, entry: RecordRow, column: str, *facts: AnyFact) -> Iterator[None]:
        """Turn an `Unreadable` in the block into a problem, and make `facts` unknown in `entry`."""
        try:
            yield
        except Unreadable as why:
            self.complain(entry.row, column, why)
            entry.values |= unknown(facts)

    def records(self, entries: Sequence[RecordRow], facts: Sequence[AnyFact], needed: Sequence[AnyFact]) -> ParsedTable:
        """Return the finished table of `facts`. A row that lacks one of `needed` is a problem."""
        table, rows = self.table, np.array([entry.row for entry in entries], np.int64)
        shifted = misaligned(table, self.feedback)[rows]
        found: Columns = {}
        for fact in facts:
            column = column_of(fact, [entry.values.get(fact) for entry in entries])
            if fact in self.fact_reader.facts:
                column = overlaid(column, self.fact_reader.facts[fact].take(rows))
            doubted = [name for each, name in self._doubted if each is fact]
            if doubted:
                filled = np.array([bool(self.text(row, *doubted)) for row in rows], bool)
                column = unknown_in(filled & ~column.stated, fact, column)
            if fact in self.settings:
                column = overlaid(
                    column, column_of(fact, [None if fact in each.values else self.settings[fact] for each in entries])
                )
            if fact in needed:
                why = Unreadable(
                    f"The row does not give {fact.label}.", "Fill it in, or give one for all.", SetFact(fact.name)
                )
                lines = np.unique(table.lines[rows[~column.stated]])
                self.feedback.complain(None, len(lines), ((line, None, why) for line in lines))
            if column.stated.any():
                found[fact] = column if isinstance(fact, TextFact) else unknown_in(shifted, fact, column)
        used = {name: [heading.facts[0].name] for name, heading in table.headings.items() if name not in self._unused}
        return ParsedTable(
            file=self.feedback.file,
            sheet=self.feedback.sheet,
            lines=table.lines[rows],
            facts=Rows(len(rows), dict(found.items())),
            cells=table.cells[table.shown][rows],
            understood=used,
            ignored=[name for name in table.shown if name not in used],
            problems=self.feedback.problems,
            warnings=self.feedback.warnings,
        )


def _is_stated(value: Value) -> bool:
    return not np.isnan(value.low) if isinstance(value, Range) else bool(value)


@lru_cache(maxsize=4096)
def _measure(text: str, fact: NumberFact, decimal: Decimal) -> tuple[Range, str]:
    figure, unit = match.groups() if (match := _FIGURE_AND_UNIT.fullmatch(tidy(text))) else (text, "")
    value = read_cell(AmountReader([fact], decimal=decimal), figure).values[fact]
    assert isinstance(value, Range)
    return value, unit


def _one_column_each(table: HeadedTable) -> HeadedTable:
    """Return the table with only the best column each for the field, the source, the date and the crop year."""
    headings = {name: heading for name, heading in table.headings.items() if heading.facts}

    def rank(name: str) -> tuple[bool, bool, int]:
        return not table.headings[name].chosen, all(map(is_blank, table.cells[name])), headings[name].rank

    for fact in _ONE_COLUMN:
        for name in sorted(table.columns_of(fact), key=rank)[1:]:
            del headings[name]
    return replace(table, headings=headings)
