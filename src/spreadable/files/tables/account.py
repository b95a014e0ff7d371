"""What to tell the user about the reading of one table."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from spreadable.errors import Problem
from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.words import listed
from spreadable.files.sheets import limits
from spreadable.logic.columns import Ints

_SHOWN_CHARACTERS = 200


class Account:
    """Columns may report from different threads. What comes out is sorted, so it does not depend on their timing."""

    def __init__(self, file: str, sheet: str | None) -> None:
        self.file, self.sheet = file, sheet
        self._problems: list[Problem] = []
        self._warnings: dict[tuple[str, str | None], Problem] = {}
        self._counts: Counter[str | None] = Counter()

    def complain(self, column: str | None, count: int, cells: Iterable[tuple[int, str | None, Unreadable]]) -> None:
        """Adds `count` problems, each as its row, value and cause. `cells` is drawn on only for those listed."""
        room = range(limits.LISTED_PROBLEMS - self._counts[column])
        self._counts[column] += count
        problems = [
            Problem(why.message, why.cure, self.file, self.sheet, int(row), column, value and value[:_SHOWN_CHARACTERS])
            for _, (row, value, why) in zip(room, cells, strict=False)
        ]
        self._problems.extend(problems)

    def warn(self, message: str, cure: str = "", *, row: int | None = None, column: str | None = None) -> None:
        """Each warning is given once for a column."""
        self._warnings.setdefault((message, column), Problem(message, cure, self.file, self.sheet, row, column))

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
            if (more := count - limits.LISTED_PROBLEMS) > 0
        ]
        return sorted(self._problems + unlisted, key=lambda problem: (problem.row or math.inf, problem.column or ""))
