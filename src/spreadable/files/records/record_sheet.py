"""What the headers of a plain table mean."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from spreadable.errors import InputError
from spreadable.facts import crop, soil, work
from spreadable.facts.fact import AnyFact, Level, NumberFact, TextFact
from spreadable.files import opening
from spreadable.files.cells.number_cells import AmountReader, Decimal
from spreadable.files.cells.values import read_cell, unknown
from spreadable.files.cells.words import (
    LONGEST_HEADER,
    Unreadable,
    is_blank,
    key,
    listed,
    squeezed,
    suggestion,
    tidy,
)
from spreadable.files.tables.headers import ColumnMeaning, Headers, Role, TableSchema, header_key
from spreadable.files.tables.parsed import Feedback, ParsedTable
from spreadable.files.tables.table_columns import Columns, FactReader, column_of, overlaid, unknown_in
from spreadable.files.tables.table_layout import HeadedTable, misaligned, only_entries
from spreadable.judging.known import Value
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows


@dataclass(frozen=True)
class HeaderPattern:
    """Headers that speak of one fact. Where two columns give a name or a date, the earlier term wins."""

    fact: AnyFact
    pattern: str
    """What the header's `key` must match in full. There "P2O5 (lb/ac)" is "p 2 o 5 lb ac"."""


def part(name: str) -> TextFact:
    """A column that is no fact, but from which facts are worked out."""
    return TextFact(name=name, label=f"the {name}", level=Level.RECORD, question="")


FIELD = (
    HeaderPattern(soil.field, r"field(?: ?name)?|fld|field name (?:or number|#)"),
    HeaderPattern(soil.field, r"field ?(?:id|no|number|#)"),
)
CROP_YEAR = r"(?:crop(?:ping)? ?|harvest )?(?:year|yr)|season"
NOTE = part("note")
NOTES = HeaderPattern(NOTE, "|".join(f"{Role.ACTIVITY.value}, {Role.NOTE.value}".split(", ")))
N, P, K = r"(?:n|nitrogen)", r"(?:p|phosphor(?:o?us)|phos)", r"(?:k|potassium)"
P2O5, K2O = r"(?:p 2 o 5|p 205|phosphate)", r"(?:k 2 o|k 20|potash)"


class Vocabulary(Headers):
    """Reads headers by a kind's own terms, rather than by the glossary of applications."""

    def __init__(
        self,
        kind: TableSchema,
        terms: Sequence[HeaderPattern],
        columns: Mapping[str, str],
        plain: Callable[[str], str] = key,
    ) -> None:
        super().__init__(kind, {})
        self._terms, self._plain = terms, plain
        self._chosen = {header_key(theirs): self._choice(ours) for theirs, ours in columns.items()}

    def read(self, header: str | None) -> ColumnMeaning | None:
        if not header or len(header) > LONGEST_HEADER:
            return None
        if chosen := self._chosen.get(header_key(header)):
            return chosen
        rank = self.rank(header)
        return ColumnMeaning((self._terms[rank].fact,)) if rank < len(self._terms) else None

    def rank(self, header: str) -> int:
        """The place of the first term that the header matches."""
        words = self._plain(header)
        matches = (place for place, term in enumerate(self._terms) if re.fullmatch(term.pattern, words))
        return next(matches, len(self._terms))

    def fact(self, name: str) -> AnyFact:
        """The fact that `--set` or `--column` names."""
        facts = {term.fact.name: term.fact for term in self._terms}
        for fact in facts.values():
            if squeezed(name) == squeezed(fact.name):
                return fact
        cure = suggestion(name, facts) or f"Name {listed(facts, 'or')}."
        raise InputError(f'A {self.kind.name} has no fact called "{name}". {cure}')

    def _choice(self, ours: str) -> ColumnMeaning:
        if squeezed(ours) == "ignore":
            return ColumnMeaning(role=Role.NOTHING, chosen=True)
        return ColumnMeaning((self.fact(ours),), chosen=True)


Values = dict[AnyFact, Value]
_ONE_COLUMN = (soil.field, work.source, work.date, crop.crop_year)
_FIGURE_AND_UNIT = re.compile(r"(.*?\d) ?((?:lb|#|pound|unit|bu|t(?!o )|cwt|%).*)")


@dataclass
class RecordRow:
    """One row of the result. Its values overrule those of the plain columns in the row that it came from."""

    row: int
    values: Values


class RecordSheet:
    def __init__(
        self, table: HeadedTable, words: Vocabulary, name: str | None, settings: Mapping[AnyFact, Value]
    ) -> None:
        self.feedback = Feedback(table.grid.file, name)
        self.settings = settings
        filled = np.array([not all(map(is_blank, row)) for row in table.cells.iter_rows()], bool)
        self.table = only_entries(_one_column_each(table.keep(filled), words), words, self.feedback)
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
        self.fact_reader.read_columns(but=special | self._unused)

    def value(self, row: int, fact: AnyFact) -> Value | None:
        """What the plain columns or the settings say."""
        column = self.fact_reader.facts.get(fact)
        return column.at(row) if column and _is_stated(column.at(row)) else self.settings.get(fact)

    def text(self, row: int, *columns: str) -> str:
        cells = (self._texts[name][row] for name in columns)
        return "; ".join(cell.strip()[: opening.CELL_CHARACTERS] for cell in cells if not is_blank(cell))

    def measure(self, text: str, fact: NumberFact) -> tuple[Range, str]:
        """A cell's figure, and whatever it gives as its unit."""
        return _measure(text, fact, self.fact_reader.decimal)

    def complain(self, row: int, column: str, why: Unreadable) -> None:
        self.feedback.complain(column, 1, [(self.table.lines[row], self._texts[column][row], why)])

    @contextmanager
    def reading(self, entry: RecordRow, column: str, *facts: AnyFact) -> Iterator[None]:
        """If what is read within is unreadable, that is a problem, and the facts are unknown."""
        try:
            yield
        except Unreadable as why:
            self.complain(entry.row, column, why)
            entry.values |= unknown(facts)

    def records(self, entries: Sequence[RecordRow], facts: Sequence[AnyFact], needed: Sequence[AnyFact]) -> ParsedTable:
        """`needed` are the facts that say whose entry it is."""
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
                why = Unreadable(f"The row does not give {fact.label}.", f"Fill it in, or add --set {fact.name}=...")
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


def _one_column_each(table: HeadedTable, words: Vocabulary) -> HeadedTable:
    """A field's name and its number rightly differ, as do the dates of sampling and of testing. One of each is kept."""
    headings = {name: heading for name, heading in table.headings.items() if heading.facts}

    def rank(name: str) -> tuple[bool, bool, int]:
        return not table.headings[name].chosen, all(map(is_blank, table.cells[name])), words.rank(name)

    for fact in _ONE_COLUMN:
        for name in sorted(table.columns_of(fact), key=rank)[1:]:
            del headings[name]
    return replace(table, headings=headings)
