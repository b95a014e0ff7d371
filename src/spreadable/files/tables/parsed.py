"""A table as it was read: facts in columns, with the problems and warnings that arose."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import Action
from spreadable.errors import Problem
from spreadable.files import opening
from spreadable.files.cells.words import Unreadable, listed
from spreadable.files.tables.tally import TableTally, Tally, tally_of
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import Rows

if TYPE_CHECKING:
    import polars as pl


class ParsedTable(Struct, frozen=True, dict=True):
    """The usable rows of one table: a text file, one sheet of a workbook, or a data frame."""

    file: str
    """The file's name, without its folder."""
    sheet: str | None
    """The sheet's name, where the workbook has more than one table."""
    lines: Ints
    """Each row's number, as a spreadsheet shows it."""
    facts: Rows
    """A blank cell is a blank. An unreadable one is the fact's `anything`, so that nothing else fills it in."""
    cells: "pl.DataFrame"
    """The same rows as the user wrote them, under the user's headers."""
    understood: Mapping[str, Sequence[str]]
    """The names of the facts read from each of the user's columns."""
    ignored: Sequence[str]
    problems: Sequence[Problem] = ()
    """Cells that could not be read."""
    warnings: Sequence[Problem] = ()
    """Choices made in reading, and rows left out."""
    notes: Mapping[int, str] = {}
    """What was read from a diary's free text, by position among these rows."""
    left_out: Sequence[Rows] = ()
    """The facts of the rows that are totals or copies of others."""
    is_guessed: bool = False
    """Whether its headers were not understood, so that its facts were told from the cells."""

    @property
    def ignored_in_silence(self) -> list[str]:
        """The ignored columns of which no warning tells."""
        told = {each.column for each in self.warnings}
        return [name for name in self.ignored if name not in told]

    @cached_property
    def tally(self) -> Tally:
        return tally_of(self.facts, self.left_out, understood=not self.is_guessed)

    @property
    def tallied(self) -> TableTally:
        return TableTally(self.file, self.sheet, self.tally)

    def without(self, repeats: Mask, why: str) -> "ParsedTable":
        """Return the table with some rows left out, and a warning that says `why`."""
        kept, feedback = np.flatnonzero(~repeats), Feedback(self.file, self.sheet)
        feedback.warn_of_rows(gone := self.lines[repeats], why)
        lines = set(gone.tolist())
        return replace(
            self,
            lines=self.lines[kept],
            facts=self.facts.take(kept),
            cells=self.cells[kept],
            problems=[each for each in self.problems if len(kept) and each.row not in lines],
            warnings=[*(self.warnings if len(kept) else ()), *feedback.warnings],
            notes={new: self.notes[old] for new, old in enumerate(kept.tolist()) if old in self.notes},
            left_out=[*self.left_out, self.facts.take(np.flatnonzero(repeats))],
        )


_SHOWN_CHARACTERS = 200


class Feedback:
    """Collects one table's problems and warnings. They come out sorted, as columns may report from several threads."""

    def __init__(self, file: str, sheet: str | None) -> None:
        self.file, self.sheet = file, sheet
        self._problems: list[Problem] = []
        self._warnings: dict[tuple[str, str | None], Problem] = {}
        self._counts: Counter[str | None] = Counter()

    def complain(self, column: str | None, count: int, cells: Iterable[tuple[int, str | None, Unreadable]]) -> None:
        """Add `count` problems, each as its row, value and cause. Only the first few of `cells` are listed."""
        room = range(opening.LISTED_PROBLEMS - self._counts[column])
        self._counts[column] += count
        for _, (row, value, why) in zip(room, cells, strict=False):
            place = self.file, self.sheet, int(row), column, value and value[:_SHOWN_CHARACTERS]
            self._problems.append(Problem(why.message, why.cure, *place, actions=why.actions))

    def warn(
        self, message: str, cure: str = "", *actions: Action, row: int | None = None, column: str | None = None
    ) -> None:
        """Add a warning, unless the column has it already."""
        warning = Problem(message, cure, self.file, self.sheet, row, column, actions=actions)
        self._warnings.setdefault((message, column), warning)

    def warn_of_rows(self, rows: Sequence[int] | Ints, message: str, cure: str = "") -> None:
        if len(rows) == 1:
            self.warn(f"{message}.", cure, row=int(rows[0]))
        elif len(rows):
            self.warn(f"{message}: rows {listed(rows)}.", cure)

    @property
    def warnings(self) -> list[Problem]:
        return sorted(self._warnings.values(), key=lambda warning: warning.column or "")

    @property
    def problems(self) -> list[Problem]:
        unlisted = [
            Problem(
                f"{more:,} more rows have problems.", "Mend those listed first.", self.file, self.sheet, None, column
            )
            for column, count in self._counts.items()
            if (more := count - opening.LISTED_PROBLEMS) > 0
        ]
        return sorted(self._problems + unlisted, key=lambda problem: (problem.row or math.inf, problem.column or ""))
