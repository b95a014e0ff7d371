"""A titled set of tables, which every format can hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from spreadable.actions import Action, Save
from spreadable.errors import Problem

Cell = str | float | None


@dataclass(frozen=True)
class Table:
    name: str
    widths: Mapping[str, int]
    """Each header, with the width of its column in letters."""
    rows: Sequence[Sequence[Cell]]
    about: str = ""
    actions: tuple[Action, ...] = ()
    """They follow `about`."""

    @property
    def texts(self) -> list[list[str]]:
        return [[spoken(cell) for cell in row] for row in self.rows]

    @property
    def figures(self) -> set[int]:
        """The columns that hold numbers."""
        return {place for row in self.rows for place, cell in enumerate(row) if isinstance(cell, int | float)}

    def only(self, *headers: str) -> Self:
        places = [list(self.widths).index(header) for header in headers]
        rows = [[row[place] for place in places] for row in self.rows]
        return replace(self, widths={header: self.widths[header] for header in headers}, rows=rows)

    def first(self, count: int, rest: str = "A page or a workbook has them all") -> Self:
        if len(self.rows) <= count:
            return self
        about = f"{self.about} The first {count:,} of {len(self.rows):,}. {rest}."
        return replace(self, rows=self.rows[:count], about=about.strip(), actions=(Save(".html"), Save(".xlsx")))


@dataclass(frozen=True)
class Document:
    title: str
    notes: Sequence[str | Problem]
    tables: Sequence[Table]
    """The main one first."""

    @property
    def problems(self) -> list[Problem]:
        """Those of its notes that warn of something."""
        return [each for each in self.notes if isinstance(each, Problem)]


def spoken(cell: Cell) -> str:
    return f"{round(cell, 2):,.10g}" if isinstance(cell, int | float) else cell or ""
