"""What is to be judged: some applications, how they relate, and all that the user says about them."""

import datetime as dt
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, Self

import numpy as np
from msgspec import Struct, field

from spreadable.errors import Problem
from spreadable.evaluate.answers import Answers
from spreadable.evaluate.layering import layer
from spreadable.evaluate.weather_facts import Weather
from spreadable.facts import soil
from spreadable.facts.fact import Fact
from spreadable.facts.work import id_
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Known, Settings
from spreadable.logic.columns import Ints, Mask, Texts
from spreadable.logic.terms import Rows

LISTED = 20
"""How many rows one kind of warning names."""


class Relation(Enum):
    """How jobs stand to each other. The farm's log always counts toward their totals."""

    IN_TURN = auto()
    """Each counts toward the later ones, as in a log or a plan."""
    ALONE = auto()
    """Each is only tried, and counts toward no other, as on a map or in a week."""
    LOGGED = auto()
    """They are entries of the farm's own log, and are judged on their tracks where they have any."""


class TablePlace(Struct, frozen=True):
    """Where some rows stand in a user's file."""

    file: str
    sheet: str | None
    lines: Ints
    farm: str = ""
    """For the rows that name none."""


class PlacedRows(Struct, frozen=True):
    """Rows of facts, with the tables that they were read from, end to end. Rows made by a program have no tables."""

    rows: Rows
    tables: Sequence[TablePlace] = ()

    @property
    def size(self) -> int:
        return self.rows.size

    def place(self, row: int) -> tuple[TablePlace, int] | None:
        """Return a row's table, and its line there."""
        for table in self.tables:
            if row < len(table.lines):
                return table, table.lines.item(row)
            row -= len(table.lines)
        return None

    def problem(self, row: int, message: str, cure: str) -> Problem:
        if place := self.place(row):
            return Problem(message, cure, place[0].file, place[0].sheet, place[1])
        name = self.rows.given(id_).at(row) if row < self.size else ""
        return Problem(f'"{name}": {message}' if name else message, cure)

    def as_layer(self, origin: str, warnings: list[Problem]) -> Known:
        """Return the rows as facts from `origin`, and add a warning for each that contradicts another."""
        known, contradictions = layer(self.rows, origin)
        for each in contradictions:
            message = f"What is stated of {each.fact.label} contradicts {each.by.label}, so either may be true."
            warnings += self.problems(each.rows, message, "Correct one of them.")
        return known

    def problems(self, rows: Mask, message: str, cure: str) -> Iterator[Problem]:
        """Yield the same problem for each of the first few `rows`, and then a count of the rest."""
        places = np.flatnonzero(rows[: self.size])
        for row in places[:LISTED].tolist():
            yield self.problem(row, message, cure)
        if len(places) > LISTED:
            yield Problem(f"In {len(places) - LISTED:,} more rows too: {message}")

    @property
    def numbers(self) -> Texts:
        """Each row's number, as its file shows it."""
        return Texts(np.arange(1, self.size + 1), RowNumbers(self))


class Jobs(PlacedRows, frozen=True, kw_only=True):
    relation: Relation = Relation.IN_TURN
    counted: int = 0
    """With `Relation.ALONE`, how many of the first jobs still count toward the totals of the rest."""
    settings: Settings = {}
    """Facts for every job that does not state its own. Those of the farm or a field hold for the log too."""
    old_settings: Collection[Fact[Any]] = ()
    """The facts in `settings` that were set on an earlier day. If the farm says otherwise, either may be true."""
    settings_fill_log: bool = False
    """Whether all of the settings hold for the farm's log."""
    fields: PlacedRows | None = None
    """A table of facts about each field."""
    answers: Answers = field(default_factory=Answers)
    in_place_of: Mapping[int, int] = {}
    """Maps a job's index to that of the log entry that it replaces. The entry then does not count."""
    weather: Weather | None = None
    """A forecast for each job, in place of those that the farm keeps."""
    read_from: Ints | None = None
    """Where rows were split among their fields or left out as called off, the row that each job came from."""
    to_vary: bool = False
    """Whether other jobs will follow on the same fields. Those are then cut once, at every figure of the law."""
    for_a_driver: bool = False
    """Whether each job keeps its own rate, though its acres do not fit on the open ground."""
    today: dt.date | None = None
    """A job that is dated before this has been done."""
    as_of: float = math.inf
    """A job from no file or log uses the field boundaries of this day (since 1970), or of its own date if later."""

    @classmethod
    def on_fields(cls, farm: FarmSnapshot, places: Sequence[int] | Ints, settings: Settings) -> Self:
        """Return the job that `settings` describes, tried alone on each of some of the farm's fields."""
        names = farm.field_names.column(np.array(places, np.int64))
        own = {fact: value for fact, value in settings.items() if fact is not soil.field}
        return cls(Rows(len(places), {soil.field: names}), relation=Relation.ALONE, settings=own)

    @classmethod
    def logged(cls, farm: FarmSnapshot, places: Ints, settings: Settings) -> Self:
        """Return some entries of the farm's log, given by their places in it, in order."""
        return cls(
            farm.log.take(places),
            relation=Relation.LOGGED,
            settings=settings,
            settings_fill_log=True,
            in_place_of=dict(enumerate(places.tolist())),
        )


class RowNumbers(Sequence[str]):
    """Labels for a `Texts` column: "", and then each row's number. Each is formatted only when it is read."""

    def __init__(self, rows: PlacedRows) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return self._rows.size + 1

    def __getitem__(self, code: Any) -> Any:
        if not 0 < code <= self._rows.size:
            return [""][code]
        table, line = self._rows.place(code - 1) or (None, code)
        return f"{table.sheet}!{line}" if table and table.sheet else str(line)

    def __iter__(self) -> Iterator[str]:
        yield ""
        for sheet, lines in self.by_table():
            yield from (f"{sheet}{line}" for line in lines.tolist())

    def by_table(self) -> list[tuple[str, Ints]]:
        """Return each table's prefix ("Sheet1!" or "") and its rows' line numbers."""
        tables = [(f"{table.sheet}!" if table.sheet else "", table.lines) for table in self._rows.tables]
        return tables or [("", np.arange(1, len(self)))]
