"""The applications of one or more tables, end to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.errors import Problem
from spreadable.facts.farm import farm
from spreadable.facts.work import id_
from spreadable.files.tables.records import Records
from spreadable.judging.known import Known
from spreadable.logic.columns import Choices, Column, Mask, Numbers, Texts
from spreadable.logic.terms import Input, Rows

LISTED = 20
"""How many rows one kind of warning names."""


@dataclass(frozen=True)
class Log:
    tables: Sequence[Records]
    """None at all stands for one application, known only from settings."""
    farms: Sequence[str] = ()
    """For each table, the farm of the rows that name none."""

    @cached_property
    def size(self) -> int:
        return sum(table.facts.size for table in self.tables) if self.tables else 1

    @cached_property
    def rows(self) -> Rows:
        return joined([table.facts for table in self.tables]) if self.tables else Rows(1, {})

    def named(self, known: Known) -> Known:
        """With the row's number for each blank `id`, and the log's name for each blank `farm`."""
        if not self.tables:
            return known.assuming(
                {id_: "1", farm: next(iter(self.farms), "the farm")}, "the default", np.ones(1, np.bool_)
            )
        files = Texts.of(self.farms)
        table_of = np.repeat(np.arange(len(self.tables)), [table.facts.size for table in self.tables])
        known = known.filled(farm, files.take(table_of), "the log's name")
        if known.rows[id_].stated.all():
            return known
        numbers = [""]
        for table in self.tables:
            lines = map(str, table.lines.tolist())
            numbers += (f"{table.sheet}!{line}" for line in lines) if table.sheet else lines
        return known.filled(id_, Texts(np.arange(1, self.size + 1), numbers), "the row's number")

    def place(self, row: int) -> tuple[Records, int] | None:
        for table in self.tables:
            if row < table.facts.size:
                return table, row
            row -= table.facts.size
        return None

    def warning(self, row: int, message: str, cure: str) -> Problem:
        if place := self.place(row):
            table, position = place
            return Problem(message, cure, table.file, table.sheet, table.lines.item(position))
        return Problem(message, cure)

    def warnings(self, rows: Mask, message: str, cure: str) -> Iterator[Problem]:
        places = np.flatnonzero(rows[: self.size])
        for row in places[:LISTED].tolist():
            yield self.warning(row, message, cure)
        if len(places) > LISTED:
            yield Problem(f"In {len(places) - LISTED:,} more rows too: {message}")


def joined(tables: list[Rows]) -> Rows:
    facts = dict.fromkeys(fact for table in tables for fact in table.columns)
    return Rows(sum(table.size for table in tables), {fact: _joined(fact, tables) for fact in facts})


def _joined(fact: Input[Any], tables: list[Rows]) -> Column:
    columns = [table.given(fact) for table in tables]
    first: Column = columns[0]
    if len(columns) == 1:
        return first
    if isinstance(first, Numbers):
        return Numbers(np.concatenate([each.low for each in columns]), np.concatenate([each.high for each in columns]))
    if isinstance(first, Choices):
        return Choices(np.concatenate([each.bits for each in columns]))
    offsets = np.cumsum([0, *(len(each.labels) for each in columns)])
    codes = [np.where(each.stated, each.codes + offset, 0) for each, offset in zip(columns, offsets, strict=False)]
    return Texts(np.concatenate(codes), [label for each in columns for label in each.labels])
