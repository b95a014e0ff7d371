"""Finds the table within a sheet: its header, and what each column is."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from spreadable.facts.fact import AnyFact
from spreadable.facts.work import date
from spreadable.files.cells.measures import unit_named
from spreadable.files.cells.words import is_blank
from spreadable.files.sheets.grid import Grid
from spreadable.files.tables.headers import Headers, Heading
from spreadable.logic.columns import Ints, Mask

_ROWS_SEARCHED = 100
_POUNDS_PER = re.compile(r"(?i)\W*lbs?\.? ?(?:/|per )")

Row = Sequence[str | None]


@dataclass(frozen=True, eq=False)
class Table:
    grid: Grid
    header: Row
    """As the user wrote it, a cell for each column."""
    header_at: int
    headings: dict[str, Heading]
    """The meaning of each column that has one."""
    cells: pl.DataFrame
    """The rows below the header, under distinct names."""
    positions: Ints
    """Where each of those rows is in the grid."""

    @property
    def lines(self) -> Ints:
        return self.positions + self.grid.first_line

    @property
    def facts(self) -> set[AnyFact]:
        return {fact for heading in self.headings.values() for fact in heading.facts}

    @property
    def shown(self) -> list[str]:
        """The columns that have a header or a value."""
        return [each.name for each, header in zip(self.cells, self.header, strict=True) if header or each.count()]

    @property
    def is_summary(self) -> bool:
        """Whether the sheet's name says that it adds up the others, and it has no dates to say otherwise."""
        return date not in self.facts and bool(re.search("(?i)summar|total|pivot", self.grid.sheet or ""))

    def columns_of(self, fact: AnyFact) -> list[str]:
        return [name for name, heading in self.headings.items() if fact in heading.facts]

    def keep(self, rows: Mask) -> "Table":
        if rows.all():
            return self
        return replace(self, cells=self.cells.filter(rows), positions=self.positions[rows])


def find_table(grid: Grid, headers: Headers) -> Table | None:
    """The table under the row that names the most facts. None if the sheet is empty."""
    filled = filled_cells(grid.cells) > 0
    used = np.flatnonzero(filled)[:_ROWS_SEARCHED]
    if not len(used):
        return None
    rows: dict[int, Row] = dict(zip(used.tolist(), grid.cells[used].rows(), strict=True))
    at = 0 if grid.first_line == 0 else _header_position(rows, headers)
    header, start = rows[at], at + 1
    names = header
    if grid.first_line and _holds_units(below := rows.get(start, ())):
        names = [
            f"{name or ''} ({unit.strip('()[] ')})" if unit and not is_blank(unit) else name
            for name, unit in zip(header, below, strict=True)
        ]
        start += 1
    distinct = _distinct(names)
    headings = {name: heading for name, text in zip(distinct, names, strict=True) if (heading := headers.read(text))}
    cells = grid.cells.rename(dict(zip(grid.cells.columns, distinct, strict=True)))[start:]
    table = Table(grid, header, at, headings, cells, np.arange(start, grid.cells.height))
    return table.keep(filled[start:])


def filled_cells(cells: pl.DataFrame) -> NDArray[np.int16]:
    """How many cells of each row are not empty."""
    counts = np.full(cells.height, cells.width, np.int16)
    for column in cells:
        if column.null_count():
            counts -= column.is_null().to_numpy()
    return counts


def meanings(row: Row, headers: Headers) -> set[Heading]:
    """The distinct things that a row would name, were it the header."""
    return {heading for cell in row if (heading := headers.read(cell))}


def _header_position(rows: dict[int, Row], headers: Headers) -> int:
    """The first row that names the most facts, among those above the first row of figures that follows a header."""
    best, most, width = next(iter(rows)), 0, 0
    for position, row in rows.items():
        texts = [cell.strip() for cell in row if cell and cell.strip()]
        labels = [text for text in texts if not text[0].isdigit()]
        if most >= 3 and len(labels) < len(texts) >= most:
            break
        is_form = sum(text.endswith(":") for text in texts) * 2 == len(texts)  # "Farm:", "Ash", "County:", "Door"
        named = 0 if is_form else len(meanings(labels, headers))
        if named > most or (named == most and width < 2 <= len(labels) == len(texts)):
            best, most, width = position, named, len(labels)
    return best


def _holds_units(row: Row) -> bool:
    """Whether the row under the header gives the columns' units, and so belongs to it."""
    texts = [cell.strip() for cell in row if cell and not is_blank(cell)]
    units = [text for text in texts if unit_named(text) or _POUNDS_PER.match(text)]
    units = [text for text in units if not re.fullmatch(r"\d.*|[a-zA-Z]", text)]
    return len(units) * 2 > len(texts) and not any(text[0].isdigit() for text in texts)


def _distinct(names: Row) -> list[str]:
    """A name for each column. One with no header is called by its number, and a repeated header is numbered."""
    seen: Counter[str] = Counter()
    distinct = []
    for place, header in enumerate(names, 1):
        name = " ".join((header or "").split()) or f"column {place}"
        while (numbered := f"{name} ({seen[name] + 1})" if seen[name] else name) in distinct:
            seen[name] += 1
        distinct.append(numbered)
    return distinct
