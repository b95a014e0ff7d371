"""Jobs with some facts changed, each judged in the place of its original."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.evaluate.hazards import with_mapped_hazards
from spreadable.facts.fact import Fact
from spreadable.facts.work import date, job
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import Known, Value, column_of, constant
from spreadable.judging.runs import (
    Runs,
    copy_number,
    farm_number,
    farm_unnamed,
    field_number,
    fields_meant,
    job_number,
    on_trial,
    piece_number,
    strangely_named,
    whole_numbers,
)
from spreadable.law.books import Law
from spreadable.logic.columns import Column, Ints, Numbers
from spreadable.logic.terms import Input, Rows, joined

Changes = Mapping[Fact[Any], Value | None]
"""New values for facts. None makes a fact blank."""

LONGEST_COPY = 500
"""A field with more passes than this is not copied for one of them. The original then counts against an attempt
at a later date, which can lose a remedy but never offers a false one."""


class Attempt(Struct, frozen=True):
    original: int
    """The index of the job that it replaces."""
    changes: Changes


class Substitutes:
    """Judges attempts in the place of their original jobs. Attempts must come in the order of those jobs.

    An attempt is inserted just before its original, so that it has the same history. One whose date is new or unknown
    could count the original too, so it is judged on a copy of the field's passes that leaves the original out.
    """

    def __init__(self, law: Law, stated: Known, mapped: Rows, runs: Runs) -> None:
        self._law, self._stated, self._mapped, self._runs = law, stated, mapped, runs

    def changed(self, attempts: Sequence[Attempt]) -> tuple[Known, Runs]:
        """Return the stated facts of `attempts`, a run of rows for each."""
        originals = np.array([attempt.original for attempt in attempts])
        runs, known = Runs(self._runs.lengths[originals]), self._stated.take(self._runs.rows(originals))
        typed: dict[Input[Any], Column] = {}
        for fact in dict.fromkeys(fact for attempt in attempts for fact in attempt.changes):
            column = column_of(fact, [attempt.changes.get(fact) for attempt in attempts])
            changed = np.array([fact in attempt.changes for attempt in attempts])
            typed[fact] = column.take(runs.owner)
            known = known.replaced(fact, typed[fact], "the remedy", changed[runs.owner])
        if job in typed and job_number in known.rows.columns:
            numbers = known.rows.only_in(known.rows.stated(job)).given(job_number)
            known = known.with_columns({job_number: numbers})
        if self._mapped.columns:
            known = with_mapped_hazards(
                known, self._mapped.take(self._runs.rows(originals)), Rows(known.rows.size, typed)
            )
        return known.with_columns({on_trial: constant(on_trial.bits("yes"), known.rows.size)}), runs

    def judged(self, attempts: Sequence[Attempt], tried: Known, passes: Known) -> tuple[Judgement, Ints]:
        """Return a judgement of the `tried` rows among the `passes` on their fields, and the attempts' places in it."""
        copies: dict[tuple[int, int], Ints] = {}
        keys = [self._copy_for(attempt, copies) for attempt in attempts]
        number = {key: place for place, key in enumerate(copies)}
        past = np.concatenate(list(copies.values()))
        places = np.concatenate([[attempt.original for attempt in attempts], past])
        copy = np.concatenate(
            [[number[key] for key in keys], np.repeat(np.arange(len(copies)), list(map(len, copies.values())))]
        )
        order, runs = np.argsort(places, kind="stable"), Runs(self._runs.lengths[places])
        rows = joined([tried.rows, passes.rows.take(self._runs.rows(past))])
        rows = rows.changed({copy_number: Numbers.exactly(copy[runs.owner])}).take(runs.rows(order))
        return Judgement(self._law, Known(rows, {}), Runs(runs.lengths[order])), np.flatnonzero(order < len(attempts))

    def _copy_for(self, attempt: Attempt, copies: dict[tuple[int, int], Ints]) -> tuple[int, int]:
        """Add to `copies` the passes that an attempt is to be judged among, and return their key."""
        original = attempt.original
        shared = self._fields.item(original), -1
        sharing = copies[shared] if shared in copies else self._sharing(original)
        if (date in attempt.changes or self._undated[original]) and len(sharing) <= LONGEST_COPY:
            copies[shared[0], original] = sharing[sharing != original]
            return shared[0], original
        copies[shared] = sharing
        return shared

    def _sharing(self, place: int) -> Ints:
        """Return the passes that may share a field with the pass at `place`."""
        order, fields = self._by_field
        own = self._fields.item(place)
        unnamed = own >> 32 << 32
        spans = [(unnamed, unnamed + (1 << 32))] if own == unnamed else [(unnamed, unnamed + 1), (own, own + 1)]
        return np.concatenate([order[slice(*np.searchsorted(fields, span))] for span in spans])

    @cached_property
    def _fields(self) -> Ints:
        rows = self._stated.rows.take(self._runs.first)
        farms = whole_numbers(rows, farm_number) * (farm_unnamed not in rows.columns)
        may_share = rows.stated(fields_meant) | rows.stated(strangely_named) | rows.stated(piece_number)
        return farms << 32 | (whole_numbers(rows, field_number) + 1) * ~may_share

    @cached_property
    def _by_field(self) -> tuple[Ints, Ints]:
        order = np.argsort(self._fields, kind="stable")
        return order, self._fields[order]

    @cached_property
    def _undated(self) -> list[bool]:
        dates = self._stated.rows[date].take(self._runs.first)
        return list(np.floor(dates.low) != np.floor(dates.high))
