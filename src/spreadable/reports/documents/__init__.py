"""A titled set of tables, which every format can hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Cell = str | float | None


@dataclass(frozen=True)
class Table:
    name: str
    widths: Mapping[str, int]
    """Each header, with the width of its column in letters."""
    rows: Sequence[Sequence[Cell]]
    about: str = ""

    @property
    def texts(self) -> list[list[str]]:
        return [[spoken(cell) for cell in row] for row in self.rows]

    @property
    def figures(self) -> set[int]:
        """The columns that hold numbers."""
        return {place for row in self.rows for place, cell in enumerate(row) if isinstance(cell, int | float)}


@dataclass(frozen=True)
class Document:
    title: str
    notes: Sequence[str]
    tables: Sequence[Table]
    """The main one first."""


def spoken(cell: Cell) -> str:
    return f"{round(cell, 2):,.10g}" if isinstance(cell, int | float) else cell or ""
