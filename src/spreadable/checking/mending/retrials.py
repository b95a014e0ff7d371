"""Applications of a case judged again with some facts changed, each as if it stood in its original's place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from spreadable.checking.case import Case
from spreadable.facts.fact import Fact
from spreadable.facts.farm import farm
from spreadable.facts.soil import field
from spreadable.facts.work import date
from spreadable.judging.applications import Applications
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import Known, Value, column_of, constant
from spreadable.judging.runs import Runs
from spreadable.judging.timeline import on_trial
from spreadable.logic.columns import Ints, Texts
from spreadable.logic.terms import joined

Changes = Mapping[Fact[Any], Value | None]
"""None makes a fact blank."""

LONGEST_COPY = 500
"""A field with more applications than this is not copied for one of them. The original then counts against a trial
of a later date, which can lose a remedy but never offers a false one."""


@dataclass(frozen=True)
class Attempt:
    original: int
    """An application's place in the log."""
    changes: Changes


class Retrials:
    """A trial goes just before its original, so it sees the same past. One whose date is new or unknown would see the
    original too, and so gets a copy of its field's log without it."""

    def __init__(self, case: Case) -> None:
        self._case = case

    def judge(self, attempts: Sequence[Attempt]) -> Applications:
        """The attempts come in the order of their originals."""
        case = self._case
        originals = np.array([attempt.original for attempt in attempts])
        logs: dict[tuple[int, int], Ints] = {}
        keys = [self._log_for(attempt, logs) for attempt in attempts]
        number = {key: place for place, key in enumerate(logs, 1)}
        past = np.concatenate(list(logs.values()))

        places = np.concatenate([originals, past])
        log = np.concatenate(
            [[number[key] for key in keys], np.repeat(list(number.values()), list(map(len, logs.values())))]
        )
        order = np.argsort(places, kind="stable")
        rows = joined([self._changed(attempts, originals).rows, case.known.rows.take(case.runs.rows(past))])
        runs = Runs(case.runs.lengths[places])
        rows = rows.changed({farm: Texts(log[runs.owner], ["", *map(str, number.values())])}).take(runs.rows(order))
        judgement = Judgement(case.law, Known(rows, {}), Runs(runs.lengths[order]))
        return Applications(judgement, np.flatnonzero(order < len(attempts)))

    def _changed(self, attempts: Sequence[Attempt], originals: Ints) -> Known:
        case = self._case
        runs, known = Runs(case.runs.lengths[originals]), case.stated.take(case.runs.rows(originals))
        for fact in dict.fromkeys(fact for attempt in attempts for fact in attempt.changes):
            column = column_of(fact, [attempt.changes.get(fact) for attempt in attempts])
            changed = np.array([fact in attempt.changes for attempt in attempts])
            known = known.replaced(fact, column.take(runs.owner), "the remedy", changed[runs.owner])
        rows = known.rows.changed({on_trial: constant(on_trial.bits("yes"), known.rows.size)})
        return case.with_records(Known(rows, known.origins), runs)

    def _log_for(self, attempt: Attempt, logs: dict[tuple[int, int], Ints]) -> tuple[int, int]:
        """Adds the applications that an attempt is to be judged among, and returns their key."""
        original = attempt.original
        shared = self._fields.item(original), -1
        sharing = logs[shared] if shared in logs else self._sharing(original)
        if (date in attempt.changes or self._undated[original]) and len(sharing) <= LONGEST_COPY:
            logs[shared[0], original] = sharing[sharing != original]
            return shared[0], original
        logs[shared] = sharing
        return shared

    def _sharing(self, application: int) -> Ints:
        """The applications that may lie on one's field. Those that name no field come first among a farm's."""
        order, fields = self._by_field
        own = self._fields.item(application)
        unnamed = own >> 32 << 32
        spans = [(unnamed, unnamed + (1 << 32))] if own == unnamed else [(unnamed, unnamed + 1), (own, own + 1)]
        return np.concatenate([order[slice(*np.searchsorted(fields, span))] for span in spans])

    @cached_property
    def _fields(self) -> Ints:
        rows = self._case.stated.rows.take(self._case.runs.first)
        return rows[farm].names().codes << 32 | rows[field].names().codes

    @cached_property
    def _by_field(self) -> tuple[Ints, Ints]:
        order = np.argsort(self._fields, kind="stable")
        return order, self._fields[order]

    @cached_property
    def _undated(self) -> list[bool]:
        dates = self._case.stated.rows[date].take(self._case.runs.first)
        return list(np.floor(dates.low) != np.floor(dates.high))
