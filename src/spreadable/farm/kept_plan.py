"""The plan that a farm has kept: one numbered version, with its terms and its lines."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from operator import attrgetter

from msgspec import Struct

from spreadable.logic.terms import Rows

Cells = Mapping[str, object]
"""A row of a log: each fact's value, by its name."""


class LineState(StrEnum):
    FREE = "free"
    PINNED = "pinned"
    """Planning again keeps it."""
    BARRED = "barred"
    """It is not to be hauled, and planning again gives its field nothing in its window."""


class PlanLine(Struct, frozen=True):
    """One planned pass."""

    facts: Cells
    """As a row of a log, with its `id`, `crop_year`, rate, acres and total."""
    window: str
    state: LineState = LineState.FREE
    after_entry: int = 0
    """The log's last entry when the line was planned. Only a later entry can count as carrying it out."""

    @property
    def is_barred(self) -> bool:
        return self.state is LineState.BARRED

    @property
    def id(self) -> str:
        return str(self.facts["id"])

    @property
    def field(self) -> str:
        return str(self.facts["field"])

    @property
    def source(self) -> str:
        return str(self.facts["source"])

    @property
    def method(self) -> str:
        return str(self.facts["method"])

    @property
    def year(self) -> int:
        return int(str(self.facts["crop_year"]))

    @property
    def day(self) -> dt.date:
        return dt.date.fromisoformat(str(self.facts["date"]))

    @property
    def unit(self) -> str:
        return "ton" if "rate_ton_ac" in self.facts else "gal"

    @property
    def rate(self) -> float:
        return float(str(self.facts[f"rate_{self.unit}_ac"]))

    @property
    def acres(self) -> float:
        return float(str(self.facts["acres"]))

    @property
    def amount(self) -> float:
        """Gallons or tons."""
        return self.rate * self.acres


def amount_cells(unit: str, rate: float, acres: float) -> dict[str, object]:
    """Return a line's rate, acres and total as cells of a log."""
    per_acre, total = (int(each) if float(each).is_integer() else each for each in (rate, round(rate * acres, 1)))
    return {f"rate_{unit}_ac": per_acre, "acres": acres, f"total_{unit}": total}


class KeptPlan(Struct, frozen=True, eq=False, dict=True):
    number: int
    time: str
    """When it was kept, in UTC."""
    years: range
    terms: Mapping[str, str]
    """The settings that it was made with."""
    bars: Sequence[str]
    """The fields that get nothing in any year."""
    all_lines: Sequence[PlanLine]
    read: Callable[[Iterable[Cells]], Rows]
    used_ids: frozenset[str] = frozenset()
    """The ids of the lines of every version. None is reused for a new line."""

    @cached_property
    def passes(self) -> list[PlanLine]:
        """The lines that are not barred, in order of date."""
        return sorted((each for each in self.all_lines if not each.is_barred), key=attrgetter("day"))

    @cached_property
    def lines(self) -> Rows:
        """The `passes` as rows of a log."""
        return self.read(each.facts for each in self.passes)
