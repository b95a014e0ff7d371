"""A table as it lies in a file, before any of it is interpreted."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from spreadable.logic.columns import Ints


@dataclass(frozen=True)
class Grid:
    file: str
    """The file's name, without its folder."""
    cells: pl.DataFrame
    """Every cell as text, headers included. An empty cell is null, and a date is in ISO 8601."""
    sheet: str | None = None
    first_line: int = 1
    """The number of the first row. It is 0 where that row holds a data frame's column names."""
    separator: str = ""
    """What parts the cells of a text file. Elsewhere numbers are stored as numbers, and this is empty."""
    widths: Ints | None = None
    """How many cells each row of a text file has."""
    unclosed: Sequence[int] = ()
    """The positions of the rows in which a quote opens and never closes."""
    hides_percent: bool = False
    """Whether a cell shown as 8% arrives as 0.08."""
