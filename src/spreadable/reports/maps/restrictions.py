"""A farm's restriction map, sorted for drawing: jobs with one answer are joined, and so is ground with one answer."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.evaluate.result_parts import Zone
from spreadable.evaluate.results import Result
from spreadable.facts.soil import bedrock_ft
from spreadable.judging.outcomes import Verdict
from spreadable.land.site import Shapes
from spreadable.law.causes import Cause
from spreadable.law.rule import Rule
from spreadable.logic.columns import Ints
from spreadable.logic.ranges import Range
from spreadable.planning.farm_maps import FarmMap, JobMap
from spreadable.reports.sentences import first_few, letterhead

_SOURCES_NAMED = 20


class GroundAnswer(NamedTuple):
    """What a map shows of a zone."""

    verdict: Verdict
    broken: tuple[Rule, ...]
    needs: tuple[str, ...]
    max_rate: float | None

    @classmethod
    def of(cls, zone: Zone) -> "GroundAnswer":
        return cls(zone.verdict, zone.broken, zone.needs, zone.max_rate.value)


@dataclass(frozen=True)
class Patch:
    """All the ground of one field that has one answer."""

    shape: BaseGeometry
    acres: float
    answer: GroundAnswer


@dataclass(frozen=True, eq=False)
class Chapter:
    """Jobs that have the same answer everywhere. A field is known by its place on the farm."""

    jobs: Sequence[JobMap]
    fields: dict[int, Result]

    @property
    def title(self) -> str:
        """Such as "Liquid, injected or incorporated, thawed ground"."""
        seasons: dict[str, list[JobMap]] = defaultdict(list)
        for job in self.jobs:
            seasons[job.method].append(job)
        alike: dict[str, list[JobMap]] = defaultdict(list)
        for jobs in seasons.values():
            alike[" or ".join(job.season for job in jobs)].append(jobs[0])
        return "; ".join(f"{way_of(jobs)}, {when}" for when, jobs in alike.items())

    @cached_property
    def assumptions(self) -> str:
        """What its jobs assume: first what they all do, and then what only some do."""
        each = [job.assumes.removeprefix("Assumes ").removesuffix(".").split("; ") for job in self.jobs]
        counts = Counter(clause for clauses in each for clause in clauses)
        shared, own = (
            [clause for clause in counts if (counts[clause] == len(each)) is by_all] for by_all in (True, False)
        )
        return f"Assumes {'; '.join(shared)}." + f" As fits the job: {'; '.join(own)}." * bool(own)

    @cached_property
    def unit(self) -> str:
        return self.jobs[0].results[0].max_rate.unit

    def acres(self, verdict: Verdict) -> float:
        return sum(acres_of(field)[verdict] for field in self.fields.values())

    @cached_property
    def patches(self) -> dict[int, list[Patch]]:
        """For each field."""
        return {place: list(_patches(field)) for place, field in self.fields.items()}

    def verdicts(self, field: int) -> Ints:
        """Return the place among `Verdict` of the verdict on each of a field's zones."""
        return self.jobs[0].results.page.verdicts.verdict.codes[self._zone_rows[field]]

    def ground(self, field: int, verdict: Verdict) -> BaseGeometry:
        """Return all of a field that has one verdict."""
        shapes = self.jobs[0].shapes[self._zone_rows[field]]
        return joined(shapes[self.verdicts(field) == list(Verdict).index(verdict)])

    def depths(self, field: int) -> dict[Range | None, BaseGeometry]:
        """Return a field's ground by its depth to rock, which is None where it is not known."""
        job, alike = self.jobs[0], defaultdict(list)
        column, rows = job.results.page.rows.given(bedrock_ft), self._zone_rows[field]
        for row in range(rows.start, rows.stop):
            alike[column.at(row)].append(row)
        return {depth: joined(job.shapes[zones]) for depth, zones in alike.items()}

    @cached_property
    def _zone_rows(self) -> dict[int, slice]:
        runs = self.jobs[0].results.runs
        return dict(
            zip(self.fields, map(slice, runs.first.tolist(), (runs.first + runs.lengths).tolist()), strict=True)
        )


class Restrictions:
    """Where each of some jobs may be done on a farm."""

    def __init__(self, drawn: FarmMap, today: dt.date) -> None:
        self.jobs, self.today, self.law, self.farm = drawn.jobs, today, drawn.law, drawn.farm
        self.letterhead = letterhead(drawn.farm)
        self.chapters = list(_chapters(drawn))
        self.places = list(self.chapters[0].fields)
        """Of the fields that are drawn."""

    @cached_property
    def main(self) -> Chapter:
        """The job that the large maps show: the first of those with the most spreadable ground."""
        return max(self.chapters, key=lambda chapter: round(chapter.acres(Verdict.ALLOWED)))

    @cached_property
    def ways(self) -> dict[str, dict[str, Chapter]]:
        """The chapter of each way of spreading in each season. Ways that never differ are joined."""
        chapter_of = {job: chapter for chapter in self.chapters for job in chapter.jobs}
        by_way: dict[str, list[JobMap]] = defaultdict(list)
        for job in self.jobs:
            by_way[way_of([job])].append(job)
        alike: dict[tuple[tuple[str, Chapter], ...], list[JobMap]] = defaultdict(list)
        for jobs in by_way.values():
            alike[tuple((job.season, chapter_of[job]) for job in jobs)].append(jobs[0])
        return {way_of(jobs): dict(seasons) for seasons, jobs in alike.items()}

    def is_ever_open(self, field: int) -> bool:
        """Return whether any of a field is spreadable for any of the jobs."""
        return any(acres_of(each.fields[field])[Verdict.ALLOWED] for each in self.chapters)

    @cached_property
    def sources(self) -> str:
        """The files and services that the layers came from, in short."""
        files = (each.partition(": ")[2].rpartition(" (")[0] for each in self.farm.origins)
        return first_few(files, _SOURCES_NAMED) or "the farm file"

    @cached_property
    def cited(self) -> list[Rule]:
        """The rules that close any ground, in the law's order."""
        broken = [chapter.jobs[0].results.page.verdicts.broken for chapter in self.chapters]
        return [rule for rule in self.law.rules if any(each[rule] for each in broken)]


def way_of(jobs: Sequence[JobMap]) -> str:
    """Return how some jobs of one form are spread, such as "Liquid, injected or incorporated"."""
    form = (jobs[0].form.capitalize() or "Manure") + " in an emergency" * jobs[0].is_emergency
    return ", ".join(filter(None, (form, " or ".join(job.method for job in jobs))))


def acres_of(field: Result) -> dict[Verdict, float]:
    """Return a field's allowed, prohibited and cannot-tell acres, in that order."""
    acres = field.acres or {}
    return {each: acres.get(each, 0) for each in (Verdict.ALLOWED, Verdict.PROHIBITED, Verdict.CANNOT_TELL)}


def chief_cause(field: Result) -> Cause | None:
    """Return what closes the most of a field. Its reasons are worded only if the rule alone does not say."""
    if not field.broken:
        return None
    first, *others = {each.cause for each in next(iter(field.broken)).says}
    return field.reasons[0].cause if others else first


def joined(zones: Shapes) -> BaseGeometry:
    """Return some zones of one field as one shape."""
    return zones[0] if len(zones) == 1 else shapely.union_all(zones)


def _chapters(drawn: FarmMap) -> Iterator[Chapter]:
    """Answers are compared in columns, since a large farm has too many zones to ask each."""
    alike: dict[object, list[JobMap]] = defaultdict(list)
    for job in drawn.jobs:
        page = job.results.page
        needs = {fact: rows.tobytes() for fact, rows in page.needs.by_fact.items() if rows.any()}
        answers = page.verdicts.allowed, *page.verdicts.broken.values(), page.max_rate.value.tobytes()
        alike[job.form, answers, frozenset(needs.items())].append(job)
    for jobs in alike.values():
        yield Chapter(jobs, {drawn.farm.field_names.place(each.field or ""): each for each in jobs[0].results})


def _patches(field: Result) -> Iterator[Patch]:
    alike: dict[GroundAnswer, list[int]] = defaultdict(list)
    for place, zone in enumerate(field.zones):
        alike[GroundAnswer.of(zone)].append(place)
    shapes = field.shapes
    for answer, places in alike.items():
        yield Patch(joined(shapes[places]), sum(field.zones[each].acres for each in places), answer)
