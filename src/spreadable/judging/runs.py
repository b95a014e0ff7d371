"""A pass on a mapped field is judged as a run of rows, one for each zone. Any other is a run of one.

The inputs defined here are not facts. `evaluate` supplies them, to say which rows share ground and which count.
"""

from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from spreadable.judging.known import Known
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.terms import ChoiceInput, NumberInput, Rows, TextInput
from spreadable.logic.units import ACRES, COUNT

A = TypeVar("A", bound=NDArray[Any])

farm_number = NumberInput(label="the farm", unit=COUNT)
field_number = NumberInput(label="the field", unit=COUNT)
"""Blank for a pass that names no field."""
fields_meant = TextInput(label="the numbers of the fields that a doubtful name may mean")
piece_number = NumberInput(label="the piece of ground", unit=COUNT)
"""Where a field has been split, merged or redrawn, the piece of it that a row is on. Blank on other fields."""
grounds_meant = TextInput(label="the same as fields_meant, with the pieces of each field that has any")
boundary_acres = NumberInput(label="the size of the boundary that a pass on pieces had", unit=ACRES)
on_any_field = ChoiceInput(label="a pass with no field's name, where fields are listed")
strangely_named = ChoiceInput(label="a pass whose name is like no field's, and may mean any")
crosses_a_part = ChoiceInput(label="a pass on a part that shares ground with another, as a north half with an east")
farm_unnamed = ChoiceInput(label="a pass that may be of any farm")
copy_number = NumberInput(label="the copy", unit=COUNT)
"""Passes of different copies never share ground, so that one judgement can try many alternatives."""
kept_off = ChoiceInput(label="ground nearer to something than the pass says it came", blank=("no",))
for_a_driver = ChoiceInput(label="a job that is made ready for a driver")
"""It keeps its own rate. What does not fit on the open ground stays in the tank, and is not spread more thickly."""
smallest_share = NumberInput(label="the share of the field in its smallest far-apart piece", unit=COUNT)
field_name = TextInput(label="the field's name, as the farm spells it")
job_number = NumberInput(label="the job", unit=COUNT)
"""Passes with the same number lie side by side, and together cover their field once."""
sequence = NumberInput(label="the order of entry", unit=COUNT)
"""It orders passes of the same time. Without it, they are in the order of their rows."""
on_trial = ChoiceInput(label="a pass that is only tried")
"""A trial is judged against the passes before it, but counts toward no other pass's totals or budget."""
zone_number = NumberInput(label="the zone", unit=COUNT)
zone_acres = NumberInput(label="the zone's size", unit=ACRES)


class Runs(Struct, frozen=True, dict=True):
    lengths: Ints

    @classmethod
    def of_one(cls, count: int) -> "Runs":
        return cls(np.broadcast_to(np.int64(1), count))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def single(self) -> bool:
        return bool((self.lengths == 1).all())

    @cached_property
    def first(self) -> Ints:
        """Each application's first row."""
        return self.owner if self.single else np.cumsum(self.lengths) - self.lengths

    @cached_property
    def owner(self) -> Ints:
        """Each row's application."""
        return np.arange(len(self)) if self.single else np.repeat(np.arange(len(self)), self.lengths)

    def rows(self, applications: Ints) -> Ints:
        return spread_out(self.first[applications], (self.first + self.lengths)[applications])[1]

    def spread(self, known: Known) -> Known:
        """Return each pass's facts for every row of its run."""
        return known if self.single else known.take(self.owner)

    def by_piece(self, rows: Rows) -> "Runs":
        """Return these runs, cut wherever the piece of ground changes."""
        if piece_number not in rows.columns:
            return self
        starts = np.diff(whole_numbers(rows, piece_number), prepend=-2) != 0
        starts[self.first] = True
        return Runs(np.diff(np.flatnonzero(starts), append=rows.size))

    def reduce(self, by: np.ufunc, values: A) -> A:
        return values if self.single else cast(A, by.reduceat(values, self.first))

    def any(self, rows: Mask) -> Mask:
        return self.reduce(np.logical_or, rows)

    def best(self, *scores: NDArray[Any]) -> Ints:
        """Each application's row with the highest scores, the first score counting most."""
        if self.single:
            return self.first
        order = np.lexsort([*(-score.astype(float) for score in reversed(scores)), self.owner])
        return order[self.first]


def spread_out(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """Return (i, n) as two arrays, for every `n` in `range(first[i], last[i])` for each `i`."""
    lengths = last - first
    place = np.repeat(np.arange(len(first)), lengths)
    return place, np.arange(len(place)) - (np.cumsum(lengths) - last)[place]


def whole_numbers(rows: Rows, term: NumberInput) -> Ints:
    """Return the value of `term` in each row as an integer, with -1 for a blank."""
    return np.nan_to_num(rows.given(term).low, nan=-1).astype(np.int64)


def ground_numbers(rows: Rows) -> Ints:
    """Return each row's piece of ground, or else its field, or else -1. Passes that have the same one share ground."""
    fields = whole_numbers(rows, field_number)
    return (
        np.where(rows.stated(piece_number), whole_numbers(rows, piece_number), fields)
        if piece_number in rows.columns
        else fields
    )


def meant_fields(rows: Rows) -> tuple[Ints, Ints]:
    """Return parallel arrays that pair each row with a doubtful name with each field or piece that it may mean."""
    names = rows[grounds_meant if grounds_meant in rows.columns else fields_meant]
    doubtful = np.flatnonzero(rows.stated(fields_meant))
    meant = [list(map(int, names.at(row).split())) for row in doubtful.tolist()]
    return doubtful.repeat(list(map(len, meant))), np.array([each for fields in meant for each in fields], np.int64)
