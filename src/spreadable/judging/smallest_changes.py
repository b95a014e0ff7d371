"""Finds the smallest changes to a job's facts that make it lawful.

Every lever that a failing rule reads is moved all the way to its lenient value. If that makes the job lawful, each
lever is put back if it can be, and the rest are eased back as far as they will go, so that every change is needed. To
find alternatives, the search is repeated with each kind of lever held fixed.
"""

from collections.abc import Iterator, Mapping
from functools import partial, reduce
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Struct

from spreadable.facts.fact import ChoiceFact, NumberFact
from spreadable.facts.work import depth_in
from spreadable.judging.applications import Applications
from spreadable.judging.changeable_facts import DELAY, LEVERS, Columns, Dial, Effort, Lever, Switch
from spreadable.judging.known import Value, constant
from spreadable.judging.limits import crossings
from spreadable.judging.runs import Runs, zone_acres
from spreadable.judging.verdicts import Verdicts
from spreadable.law.books import Law
from spreadable.law.rule import Rule
from spreadable.logic.batch import Batch, row_set, union
from spreadable.logic.columns import Floats, Ints, Mask
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows


class Goal(Struct, frozen=True):
    """What the search must achieve, and may change, for each application."""

    allowed: Mask
    """Whether it must end up allowed. Otherwise it must only break no rule, and meet those that it can."""
    may_stay_open: Mapping[Rule, Mask]
    """For each rule, the zones in which it may stay undecided."""
    may_wait: Mask
    may_delay: Mask
    """Whether the search picks its time to incorporation. It was tried with 0 hours, which keeps the most N."""


class Repair(Struct, frozen=True):
    application: int
    moves: Mapping[Lever, Value]
    closed_acres: float
    """The ground of a mapped field that it leaves prohibited."""


def repairs(tried: Applications, goal: Goal) -> Iterator[Repair]:
    """Yield ways to make each application meet `goal`. `Repair.application` is its index in `tried`."""
    owner, free = _searches(tried, goal)
    zones = tried.runs.rows(owner)
    may_stay_open = {rule: rows[zones] for rule, rows in goal.may_stay_open.items()}
    runs, rows = Runs(tried.runs.lengths[owner]), tried.page.rows.take(zones)
    delays = DELAY.fact.blanks(rows.size).where(goal.may_delay[owner][runs.owner], rows.given(DELAY.fact))
    searches = _Searches(tried.page.law, rows.changed({DELAY.fact: delays}), runs, free, ~tried.covered[zones])
    hopeful = searches.aim(may_stay_open, goal.allowed[owner][runs.owner])
    if not hopeful.any():
        return

    settings = {}
    # The weather is put back last, so that a job that only has to wait stays as it is.
    for lever in sorted(free, key=lambda lever: (lever.effort is Effort.WEATHER, -lever.effort)):
        searches.put_back(lever, hopeful)
        if lever.effort is Effort.DISTANCE:  # At once, so that one wide setback does not stand in for two narrow ones.
            settings[lever] = searches.ease(lever, hopeful)
    settings |= {lever: searches.ease(lever, hopeful) for lever in free if lever not in settings}
    closed = searches.runs.reduce(np.add, np.nan_to_num(searches.own.given(zone_acres).low) * searches.closed)
    for search in np.flatnonzero(hopeful).tolist():
        moves = {lever: values[search] for lever, values in settings.items() if search in values}
        yield Repair(owner.item(search), moves, closed.item(search))


def _searches(tried: Applications, goal: Goal) -> tuple[Ints, dict[Lever, Mask]]:
    """The application of each search, and the searches in which each lever may move."""
    verdicts, mask, rows = tried.page.verdicts, tried.page.batch.mask, tried.page.rows
    strict = row_set(goal.allowed[tried.runs.owner])
    failing = {
        rule: verdicts.broken[rule] | doubted & (strict | ~row_set(goal.may_stay_open[rule]))
        for rule, doubted in verdicts.in_doubt.items()
        if doubted
    }
    useful: dict[Lever, Mask] = {}
    for lever in LEVERS:
        if lever is DELAY:
            useful[lever] = goal.may_delay
        elif read := union(zones for rule, zones in failing.items() if lever.fact in rule.inputs):
            useful[lever] = tried.runs.any(mask(read) & lever.movable(rows) & tried.covered)

    def using(effort: Effort) -> Mask:
        kind = [among for lever, among in useful.items() if lever.effort is effort]
        return reduce(np.logical_or, kind, np.zeros(len(tried.runs), np.bool_))

    still = {Effort.WEATHER: np.ones(len(tried.runs), np.bool_)}
    still |= {effort: using(effort) for effort in Effort if effort not in (Effort.WEATHER, Effort.METHOD)}
    still[Effort.DEPTH] &= tried.runs.any(rows.stated(depth_in))
    chosen = [*still.values(), using(Effort.WEATHER) & goal.may_wait]
    kind, owner = np.nonzero(chosen)
    held, waiting = np.array([*still, 0])[kind], kind == len(still)
    return owner, {
        lever: among[owner] & (waiting if lever.effort is Effort.WEATHER else held != lever.effort)
        for lever, among in useful.items()
    }


class _Searches:
    """Many searches at once, each a run of zones. A lever has one setting for the whole of a run."""

    def __init__(self, law: Law, rows: Rows, runs: Runs, free: Mapping[Lever, Mask], left_out: Mask) -> None:
        self._left_out = left_out
        self.own, self.runs, self.moved, self._batch = rows, runs, dict(free), law.batch(rows)
        facts = (fact for lever in free for fact in self._lenient(lever) if isinstance(fact, NumberFact | ChoiceFact))
        anything: Columns = {fact: constant(fact.anything, rows.size) for fact in facts}
        self._rules = Verdicts(law.rules, self._batch).at_stake(anything)
        for lever, among in free.items():
            self._batch = self._with(self._lenient(lever), among)
        self._must_meet: dict[Rule, int] = {}
        self.closed = np.zeros(rows.size, np.bool_)

    def aim(self, may_stay_open: Mapping[Rule, Mask], allowed: Mask) -> Mask:
        """Require each search to meet the rules that its most lenient settings meet. Return those that can pass."""
        best, strict = Verdicts(self._rules, self._batch), row_set(allowed)
        for rule, doubted in best.in_doubt.items():
            self._must_meet[rule] = strict | self._batch.everyone & ~doubted & ~row_set(may_stay_open[rule])
        failed = ~self._passing(self._batch, np.ones(self.own.size, np.bool_))
        self.closed = failed & ~allowed
        return self.runs.any(~failed & ~self._left_out) & ~self.runs.any(failed & allowed)

    def put_back(self, lever: Lever, among: Mask) -> None:
        if (among := among & self.moved[lever]).any():
            own: Columns = {fact: self.own.given(fact) for fact in self._lenient(lever)}
            self.moved[lever] = self.moved[lever] & ~self._keep_if_passing(own, among)

    def ease(self, lever: Lever, among: Mask) -> dict[int, Value]:
        """Move `lever` back as far as still passes, in the searches `among` that moved it. Return each one's value."""
        if not (among := among & self.moved[lever]).any():
            return {}
        if isinstance(lever, Switch):
            return self._pick(lever, among)
        steps = self._furthest(lever, among)
        self._batch = self._with(lever.at(self.own, steps[self.runs.owner]), among)
        values = lever.value(steps).tolist()
        return {search: Range.exactly(values[search]) for search in np.flatnonzero(among).tolist()}

    def _pick(self, switch: Switch, among: Mask) -> dict[int, Value]:
        bits, left = np.full(len(among), switch.fact.bits(*switch.lenient)), among
        for option in switch.lenient if len(switch.lenient) > 1 else ():
            enough = self._keep_if_passing({switch.fact: constant(switch.fact.bits(option), self.own.size)}, left)
            bits[enough], left = switch.fact.bits(option), left & ~enough
        return {search: bits.item(search) for search in np.flatnonzero(among).tolist()}

    def _furthest(self, dial: Dial, among: Mask) -> Floats:
        """Return each search's least lenient passing setting, in steps: the strictest of its zones, by bisection."""
        at, wanted = partial(dial.at, self.own), among[self.runs.owner] & ~self.closed & ~self._left_out
        found = crossings(self._batch, self._rules, at, attrgetter("low"), attrgetter("high"))
        worst = self.runs.reduce(np.maximum, dial.worst(self.own))[self.runs.owner][wanted]
        met = np.floor(np.column_stack([np.zeros(len(worst)), *(each[wanted] for each in found)]).round(4))
        own, count = _distinct(np.column_stack([met, met - 1]), below=worst)
        rows, settings = np.arange(self.own.size), np.zeros((self.own.size, count.max(initial=1)))
        good, bad = np.zeros_like(rows), np.ones_like(rows)
        settings[wanted], bad[wanted] = own[:, : settings.shape[1]], count
        while (bad - good > 1).any():
            middle = (good + bad) // 2
            passed = self._passing(self._with(at(settings[rows, middle]), among), bad - good > 1)
            good, bad = np.where(passed, middle, good), np.where(passed, bad, np.maximum(middle, good + 1))
        return np.where(among, self.runs.reduce(np.minimum, np.where(wanted, settings[rows, good], np.inf)), 0)

    def _keep_if_passing(self, columns: Columns, among: Mask) -> Mask:
        asked = among[self.runs.owner] & ~self.closed
        passed = among & ~self.runs.any(asked & ~self._passing(self._with(columns, among), asked))
        if passed.any():
            self._batch = self._with(columns, passed)
        return passed

    def _passing(self, batch: Batch, asked: Mask) -> Mask:
        """Return which of the `asked` zones pass. Each rule is tried only on those that the earlier ones left."""
        left, doubted, open_ = row_set(asked & ~self._left_out), [], 0
        for rule in self._rules:
            if left and (rows := left & ~batch.surely(rule.lawful)):
                left ^= rows & self._must_meet[rule]
                if rows := rows & left:
                    doubted.append(rule.lawful)
                    open_ |= rows
        open_ &= left
        return self._left_out | batch.mask(left ^ open_ | batch.together(doubted, open_))

    def _lenient(self, lever: Lever) -> Columns:
        if isinstance(lever, Dial):
            return lever.at(self.own, np.zeros(self.own.size))
        return {lever.fact: constant(lever.fact.bits(*lever.lenient), self.own.size)}

    def _with(self, columns: Mapping[Any, Any], among: Mask) -> Batch:
        here, rows = among[self.runs.owner], self._batch.rows
        return self._batch.changed({fact: column.where(here, rows.given(fact)) for fact, column in columns.items()})


def _distinct(settings: Floats, below: Floats) -> tuple[Floats, Ints]:
    """Return each row's distinct settings from 0 up to `below`, sorted and padded with infinity, and their count."""
    inside = np.where((settings > 0) & (settings < below[:, None]), settings, np.inf)
    inside.sort(axis=1)
    inside[:, 1:][inside[:, 1:] == inside[:, :-1]] = np.inf
    inside.sort(axis=1)
    return np.column_stack([np.zeros(len(inside)), inside]), np.isfinite(inside).sum(axis=1) + 1
