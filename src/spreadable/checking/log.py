"""The applications of one or more tables, end to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.errors import Problem
from spreadable.facts.farm import farm
from spreadable.facts.work import id_
from spreadable.files.tables.parsed import ParsedTable
from spreadable.judging.known import Known
from spreadable.logic.columns import Mask, Texts
from spreadable.logic.terms import Rows, joined

LISTED = 20
"""How many rows one kind of warning names."""


@dataclass(frozen=True)
class Log:
    tables: Sequence[ParsedTable]
    farms: Sequence[str] = ()
    """For each table, the farm of the rows that name none."""
    described: Rows = field(default_factory=lambda: Rows(1, {}))
    """The applications, where there is no table."""

    @cached_property
    def size(self) -> int:
        return sum(table.facts.size for table in self.tables) if self.tables else self.described.size

    @cached_property
    def rows(self) -> Rows:
        return joined([table.facts for table in self.tables]) if self.tables else self.described

    def named(self, known: Known) -> Known:
        """With the row's number for each blank `id`, and the log's name for each blank `farm`."""
        if not self.tables:
            known = known.filled(id_, Texts.of(map(str, range(1, self.size + 1))), "the default")
            return known.filled(farm, Texts.constant(next(iter(self.farms), "the farm"), self.size), "the default")
        files = Texts.of(self.farms)
        table_of = np.repeat(np.arange(len(self.tables)), [table.facts.size for table in self.tables])
        known = known.filled(farm, files.take(table_of), "the log's name")
        if known.rows[id_].stated.all():
            return known
        return known.filled(id_, Texts(np.arange(1, self.size + 1), _RowNumbers(self)), "the row's number")

    def place(self, row: int) -> tuple[ParsedTable, int] | None:
        for table in self.tables:
            if row < table.facts.size:
                return table, row
            row -= table.facts.size
        return None

    def warning(self, row: int, message: str, cure: str) -> Problem:
        if place := self.place(row):
            table, position = place
            return Problem(message, cure, table.file, table.sheet, table.lines.item(position))
        name = self.described.given(id_).at(row) if row < self.described.size else ""
        return Problem(f'"{name}": {message}' if name else message, cure)

    def warnings(self, rows: Mask, message: str, cure: str) -> Iterator[Problem]:
        places = np.flatnonzero(rows[: self.size])
        for row in places[:LISTED].tolist():
            yield self.warning(row, message, cure)
        if len(places) > LISTED:
            yield Problem(f"In {len(places) - LISTED:,} more rows too: {message}")


class _RowNumbers(Sequence[str]):
    """A blank, and then each row's number, spelt only when it is asked for."""

    def __init__(self, log: Log) -> None:
        self._log = log

    def __len__(self) -> int:
        return self._log.size + 1

    def __getitem__(self, code: Any) -> Any:
        if not (place := self._log.place(code - 1) if code else None):
            return [""][code]
        table, position = place
        return f"{table.sheet}!" * bool(table.sheet) + str(table.lines.item(position))

    def __iter__(self) -> Iterator[str]:
        yield ""
        for table in self._log.tables:
            lines = map(str, table.lines.tolist())
            yield from (f"{table.sheet}!{line}" for line in lines) if table.sheet else lines
