"""What was spread, judged by the log and by the tracks."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from spreadable.auditing.coverage import coverages
from spreadable.auditing.tracks import Tracked, judge_tracks
from spreadable.checking.case import Case
from spreadable.checking.mapping import OF_THE_GROUND
from spreadable.checking.warnings import oddities
from spreadable.errors import Problem
from spreadable.facts import surroundings
from spreadable.facts.crop import crop_year
from spreadable.facts.fact import NumberFact
from spreadable.facts.farm import cafo
from spreadable.farm.snapshot import FarmSnapshot, occasions
from spreadable.files.settings import read_settings
from spreadable.judging.answers import results
from spreadable.judging.applications import Applications
from spreadable.judging.results import Doubt, Outcome, Result, Verdict
from spreadable.judging.timeline import Timeline
from spreadable.law.books import Law
from spreadable.law.nr243.record_keeping import ITEMS, RequiredEntry
from spreadable.law.rule import Rule
from spreadable.logic.columns import Ints, Mask, Numbers
from spreadable.logic.terms import Rows
from spreadable.progress import Progress

_AT_ONCE = 16_384
_DISTANCES = OF_THE_GROUND & {each for each in vars(surroundings).values() if isinstance(each, NumberFact)}


class JudgedLog:
    """Applications under one law. All count toward the totals, and some are reported."""

    def __init__(self, case: Case | None, year: int | None = None, among: Mask | bool = True) -> None:
        """Those are reported that are `among` some, and may have fed the crop `year`. With no case there are none."""
        self.case, self._year, self._among = case, year, among

    @classmethod
    def of(
        cls,
        farm: FarmSnapshot,
        law: Law,
        settings: Mapping[str, object],
        year: int | None = None,
        progress: Progress | None = None,
        among: Mask | bool = True,
    ) -> Self:
        """Those that a farm has stored."""
        stated = read_settings(settings)
        return cls(Case.of_the_log(law, farm, stated, progress) if farm.tables["log"].size else None, year, among)

    @cached_property
    def _crop_years(self) -> Numbers:
        """Blank for an application that has no date."""
        rows = self.case.judgement.known.rows.take(self.case.runs.first) if self.case else Rows(0, {})
        line = Timeline(rows)
        return line.crop_year.where(~line.no_date | rows.stated(crop_year), crop_year.blanks(rows.size))

    @property
    def latest_year(self) -> int:
        return int(np.nanmax(self._crop_years.high, initial=0))

    @cached_property
    def index(self) -> Ints:
        """Their places in the log."""
        years, year = self._crop_years, self._year or np.nan
        return np.flatnonzero(self._among & ~(years.low > year) & ~(years.high < year))

    @cached_property
    def tracked(self) -> list[Tracked]:
        if not self.case or not (farm := self.case.farm) or not farm.tables["track"].size:
            return []
        found, reported = list(coverages(farm, self.case.judgement)), set(self.index.tolist())
        wanted = [each for each in found if reported.intersection(each.entries)]
        return sorted(judge_tracks(self.case, found, wanted), key=lambda each: each.coverage.entries)

    @cached_property
    def results(self) -> dict[int, Result]:
        """By place in the log. A track speaks for its entries, unless it shows only a part of them, and no fault."""
        if not self.case or not len(self.index):
            return {}
        of_places = {rule.name for rule in self.case.law.rules if _is_of_places(rule)}
        pages = (self.index[start : start + _AT_ONCE] for start in range(0, len(self.index), _AT_ONCE))
        judged = (each for page in pages for each in results(Applications(self.case.judgement, page)))
        by_the_log = (_excused(each, of_places) for each in judged)
        found = dict(zip(self.index.tolist(), by_the_log, strict=True))
        for each in self.tracked:
            for entry in filter(found.__contains__, each.coverage.entries):
                logged = found[entry]
                if each.result and (each.coverage.is_whole or each.result.verdict is Verdict.PROHIBITED):
                    found[entry] = replace(each.result, id=logged.id, farm=logged.farm)
                elif each.spots and logged.verdict is not Verdict.PROHIBITED:
                    found[entry] = replace(logged, verdict=Verdict.CANNOT_TELL, doubt=Doubt.SUSPECT)
        return found

    @property
    def warnings(self) -> Iterator[Problem]:
        if self.case:
            yield from self.case.gathered.warnings
            yield from oddities(self.case.gathered.log, self.case.judgement)
        for each in self.tracked:
            if not each.coverage.is_whole:
                name = each.coverage.ids[0]
                message = f'The track of "{name}" shows less manure than the log, so it cannot clear that application.'
                yield Problem(message, "Import the rest of the track, or correct the log.")

    @property
    def lacking(self) -> dict[RequiredEntry, list[int]]:
        """The places of the applications that lack each record. A farm that has no permit needs none."""
        if not self.case:
            return {}
        rows = self.case.known.rows.take(self.case.runs.first[self.index])
        bound = rows[cafo].may_be(cafo.bits("yes"))
        return {item: places for item in ITEMS if (places := self.index[item.lacking(rows) & bound].tolist())}


def _is_of_places(rule: Rule) -> bool:
    """Whether it is met by keeping away from something, or asks only about the ground."""
    asked = {each for test in rule.requires.tests for each in test.term.inputs}
    return asked <= OF_THE_GROUND or not rule.inputs.isdisjoint(_DISTANCES)


def _excused(result: Result, of_places: Collection[str]) -> Result:
    """A setback is not held against an application unless nothing else explains why it is prohibited."""
    whole, broken = (
        sum((result.acres or {}).values()),
        [each for each in result.findings if each.outcome is Outcome.BROKEN],
    )
    partial = [each for each in broken if each.acres is not None and each.acres < whole - 0.001]
    if result.verdict is Verdict.PROHIBITED and len(partial) == len(broken):
        partial = [each for each in partial if each.rule in of_places]
        partial = partial if len(partial) < len(broken) else []
    return replace(
        result, findings=tuple(replace(each, avoidable=True) if each in partial else each for each in result.findings)
    )


def just_added(farm: FarmSnapshot, law: Law, entries: Collection[int]) -> JudgedLog:
    """Some of the log's entries; or, given none, the applications that have tracks."""
    tracked = set(occasions(farm.tables["track"]))
    among = (
        np.isin(farm.entries, list(entries)) if entries else [each in tracked for each in occasions(farm.tables["log"])]
    )
    return JudgedLog.of(farm, law, {}, among=np.asarray(among))
