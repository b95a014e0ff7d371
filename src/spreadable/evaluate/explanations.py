"""The long form of some jobs' answers: every finding, and every fact with where it came from."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from spreadable.evaluate.result_parts import Given
from spreadable.facts import soil, work
from spreadable.facts.fact import Fact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.judging.applications import Applications
from spreadable.judging.findings import arrays, findings, keys
from spreadable.judging.judgement import is_of_places
from spreadable.judging.known import words
from spreadable.judging.outcomes import Finding, Outcome
from spreadable.logic.columns import Choices, Mask, Numbers

_SLIVER = 0.001
"""Acres."""
_UNSAID = (work.id_, farm_name, soil.field, work.date)


class Explanations:
    """The findings, notes and facts, in words, of the jobs marked in `only`. `place` is an index into `jobs`."""

    def __init__(self, jobs: Applications, only: Mask) -> None:
        self._jobs, self._only = jobs, only
        self._by_fact: dict[Fact[Any], dict[int, Given]] = {}

    def findings(self, place: int) -> tuple[Finding, ...]:
        return tuple(self._findings_and_notes[0][place])

    def notes(self, place: int) -> list[str]:
        return self._findings_and_notes[1][place]

    def facts(self, place: int) -> dict[str, Given]:
        """Return a job's facts by name, except its id, farm, field and date."""
        return {name: given[place] for name, given in self._every_fact.items() if place in given}

    def given(self, place: int, fact: Fact[Any]) -> Given | None:
        """Return one of `facts`, without wording the others."""
        return self._of_fact(fact).get(place) if fact in self._jobs.page.rows.columns else None

    def excusing_setbacks(self, found: Sequence[Finding], acres: float, *, is_banned: bool) -> tuple[Finding, ...]:
        """Return `found`, marking as avoidable each breach that covers only part of the field's `acres`.

        If `is_banned`, at least one breach is left unmarked, to explain the ban.
        """
        broken = [each for each in found if each.outcome is Outcome.BROKEN]
        partial = [each for each in broken if each.acres is not None and each.acres < acres - _SLIVER]
        if is_banned and len(partial) == len(broken):
            partial = [each for each in partial if each.rule in self._rules_of_places]
            partial = partial if len(partial) < len(broken) else []
        excused = {each.rule for each in partial}
        return tuple(replace(each, avoidable=True) if each.rule in excused else each for each in found)

    @cached_property
    def _findings_and_notes(self) -> tuple[list[list[Finding]], list[list[str]]]:
        return findings(self._jobs, self._only)

    @cached_property
    def _rules_of_places(self) -> set[str]:
        return {rule.name for rule in self._jobs.page.law.rules if is_of_places(rule)}

    @cached_property
    def _every_fact(self) -> dict[str, dict[int, Given]]:
        columns = self._jobs.page.rows.columns
        return {
            fact.name: self._of_fact(fact) for fact in EVERY_FACT.values() if fact in columns and fact not in _UNSAID
        }

    def _of_fact(self, fact: Fact[Any]) -> dict[int, Given]:
        if fact not in self._by_fact:
            self._by_fact[fact] = self._given(fact)
        return self._by_fact[fact]

    def _given(self, fact: Fact[Any]) -> dict[int, Given]:
        page, runs = self._jobs.page, self._jobs.runs
        column = page.rows.given(fact)
        if isinstance(column, Numbers):
            column = Numbers(runs.reduce(np.minimum, column.low), runs.reduce(np.maximum, column.high))
        elif isinstance(column, Choices):
            column = Choices(runs.reduce(np.bitwise_or, column.bits))
        else:
            column = column.take(runs.first)
        sources = page.judgement.known.sources(fact, page.index[runs.first])
        alike = keys(len(runs), [*arrays(column), sources.codes])
        made: dict[bytes, Given] = {}
        given = {}
        for place in np.flatnonzero(self._only & ~runs.any(~page.rows.stated(fact))).tolist():
            if alike[place] not in made:
                made[alike[place]] = Given(words(fact, column.at(place)), sources.at(place))
            given[place] = made[alike[place]]
        return given
