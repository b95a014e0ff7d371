"""What a reader hands on: facts in columns, and an account of how they were read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from spreadable.errors import Problem
from spreadable.logic.columns import Ints
from spreadable.logic.terms import Rows


@dataclass(frozen=True)
class Records:
    """The usable rows of one table: a text file, one sheet of a workbook, or a data frame."""

    file: str
    """The file's name, without its folder."""
    sheet: str | None
    """The sheet's name, where the workbook has more than one table."""
    lines: Ints
    """Each row's number, as a spreadsheet shows it."""
    facts: Rows
    """A blank cell is a blank. An unreadable one is the fact's `anything`, so that nothing else fills it in."""
    cells: pl.DataFrame
    """The same rows as the user wrote them, under the user's headers."""
    understood: Mapping[str, Sequence[str]]
    """The names of the facts read from each of the user's columns."""
    ignored: Sequence[str]
    problems: Sequence[Problem] = ()
    """Cells that could not be read."""
    warnings: Sequence[Problem] = ()
    """Choices made in reading, and rows left out."""
    notes: Mapping[int, str] = field(default_factory=dict)
    """What was read from a diary's free text, by position among these rows."""
