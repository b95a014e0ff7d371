"""Accounts for a table's amounts: how much it holds, and what became of each row."""

from collections.abc import Iterable, Sequence
from operator import add
from typing import Any

import numpy as np
from msgspec import Struct, to_builtins
from msgspec.structs import asdict, astuple

from spreadable.facts import records, work
from spreadable.files.cells.work_cells import CALLED_OFF, POSSIBLY
from spreadable.judging.amounts import GALLONS, RATES, TONS, Measure
from spreadable.logic.columns import Floats, Mask
from spreadable.logic.terms import Rows
from spreadable.phrases import counted

_REMOVED = {GALLONS: records.removed_gal, TONS: records.removed_ton}
_AMOUNTS = (
    *(*RATES, work.total_gal, work.total_ton, work.loads),
    *(*_REMOVED.values(), records.n_lb_ac, records.p2o5_lb_ac, records.k2o_lb_ac),
)


class Subtotal(Struct, frozen=True):
    """Some of a table's rows that hold an amount, and the least that they come to."""

    rows: int = 0
    gallons: float = 0
    tons: float = 0
    rows_with_no_total: int = 0
    """The number of rows that add nothing to the gallons or tons, such as a rate with no acres."""

    def __add__(self, other: "Subtotal") -> "Subtotal":
        return Subtotal(*map(add, astuple(self), astuple(other)))


class Tally(Struct, frozen=True):
    """Each row that holds an amount is in just one of these shares."""

    counted: Subtotal
    possibly_counted: Subtotal
    called_off: Subtotal
    left_out: Subtotal
    """The rows that were left out as totals or copies of other rows."""
    problems: Subtotal
    """The rows whose amount, or its header, could not be read. Their amounts count as unknown."""

    @property
    def whole(self) -> Subtotal:
        return self.counted + self.possibly_counted + self.called_off + self.left_out + self.problems

    def to_dict(self) -> dict[str, Any]:
        return {"in": asdict(self.whole), **to_builtins(self)}

    def __str__(self) -> str:
        """Return one line, such as "3 rows with an amount (27,000 gal): 2 counted (18,000 gal), 1 called off (...)"."""
        shares = {
            "counted": self.counted,
            "possibly counted": self.possibly_counted,
            "called off": self.called_off,
            "left out as totals or copies": self.left_out,
            "not understood": self.problems,
        }
        filled = {name: share for name, share in shares.items() if share.rows}
        parts = [f"{share.rows:,} {name}{_size(share)}" for name, share in filled.items()]
        fate = f"all {next(iter(filled))}" if len(filled) == 1 else ", ".join(parts)
        kept = self.counted + self.possibly_counted + self.called_off + self.problems
        size = _size(kept, " without totals or copies" * bool(self.left_out.rows)) if kept.rows else _size(self.whole)
        return f"{counted(self.whole.rows, 'row')} with an amount{size}" + f": {fate}" * bool(fate) + "."


class TableTally(Struct, frozen=True):
    """A tally, and the table that it is of."""

    file: str
    sheet: str | None
    tally: Tally

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.file, "sheet": self.sheet, "tally": self.tally.to_dict()}

    def __str__(self) -> str:
        return f"{self.file}{f', sheet {self.sheet}' if self.sheet else ''}: {self.tally}"


def tally_lines(tables: Iterable[TableTally]) -> list[str]:
    """Return a line for each table that holds an amount."""
    return [str(each) for each in tables if each.tally.whole.rows]


def doubtful_tally_lines(tables: Iterable[TableTally]) -> list[str]:
    """Return a line for each table in which some amount was not simply counted."""
    return tally_lines(each for each in tables if each.tally.counted.rows < each.tally.whole.rows)


def _size(share: Subtotal, note: str = "") -> str:
    sizes = [f"{size:,.0f} {unit}" for size, unit in ((share.gallons, "gal"), (share.tons, "tons")) if size]
    return f" ({'at least ' * bool(share.rows_with_no_total)}{' and '.join(sizes)}{note})" if sizes else ""


def least_hauled(rows: Rows, measure: Measure) -> Floats:
    """Return the least gallons or tons that each row states: by its total, its loads, or its rate on its acres."""
    least = np.zeros(rows.size)
    for factors in ((measure.rate, work.acres), (work.loads, measure.load), (measure.total,), (_REMOVED[measure],)):
        if all(fact in rows.columns for fact in factors):
            amount = np.prod([rows.given(fact).low for fact in factors], axis=0)
            least = np.where(amount > 0, amount, least)
    return least


def tally_of(rows: Rows, left_out: Sequence[Rows], *, understood: bool) -> Tally:
    """Return the tally of the `rows` read and those `left_out`. `understood` is whether the headers were recognized."""
    status = rows.given(work.was_spread).bits
    called_off = status == CALLED_OFF
    problems = ~called_off & (_is_unreadable(rows) | (not understood))
    possibly = ~problems & (status == POSSIBLY)
    sure, unsure, off, unread = _shares(rows, ~(called_off | problems | possibly), possibly, called_off, problems)
    dropped = sum((_shares(each, np.ones(each.size, bool))[0] for each in left_out), Subtotal())
    return Tally(sure, unsure, off, dropped, unread)


def _is_unreadable(rows: Rows) -> Mask:
    """Return the rows in which every amount that is given may be anything."""
    readable = np.zeros(rows.size, bool)
    for fact in filter(rows.columns.__contains__, _AMOUNTS):
        amount = rows.given(fact)
        readable |= (amount.low > fact.anything.low) | (amount.high < fact.anything.high)
    return ~readable


def _shares(rows: Rows, *groups: Mask) -> list[Subtotal]:
    held = np.any([rows.stated(fact) for fact in _AMOUNTS], axis=0)
    gallons, tons = least_hauled(rows, GALLONS), least_hauled(rows, TONS)
    unmeasured = held & (gallons == 0) & (tons == 0)
    return [
        Subtotal(
            int(np.count_nonzero(held & group)),
            round(float(gallons[group].sum()), 3),
            round(float(tons[group].sum()), 3),
            int(np.count_nonzero(unmeasured & group)),
        )
        for group in groups
    ]
