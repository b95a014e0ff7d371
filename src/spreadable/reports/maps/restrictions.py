"""A farm's restriction map, ready to draw: jobs with the same answers are merged, and so are zones."""

import datetime as dt
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from msgspec import Struct
from shapely.geometry.base import BaseGeometry

from spreadable.evaluate.result_parts import Zone
from spreadable.evaluate.results import Result, Results
from spreadable.facts.fact import NumberFact
from spreadable.facts.soil import bedrock_ft
from spreadable.judging.outcomes import Limit, Reason, Verdict
from spreadable.land.distances import LAYERS
from spreadable.land.faces import unions
from spreadable.land.site import Shapes
from spreadable.law.causes import Cause, distance_of
from spreadable.law.rule import Rule
from spreadable.logic.batch import row_set
from spreadable.logic.columns import Floats, Ints
from spreadable.logic.ranges import Range
from spreadable.logic.terms import AtMost
from spreadable.planning.farm_maps import FarmMap, JobMap
from spreadable.reports.sentences import letterhead

_CLOSED_SHARE = 0.2


class GroundAnswer(NamedTuple):
    """What a map shows of a zone."""

    verdict: Verdict
    broken: tuple[Rule, ...]
    needs: tuple[str, ...]
    max_rate: float | None

    @classmethod
    def of(cls, zone: Zone) -> "GroundAnswer":
        return cls(zone.verdict, zone.broken, zone.needs, zone.max_rate.value)


class Patch(Struct, frozen=True):
    """All the ground of one field that has one answer."""

    shape: BaseGeometry
    acres: float
    answer: GroundAnswer


class FieldAnswer(NamedTuple):
    """What a map book says of one job on one field."""

    name: str
    acres: dict[Verdict, float]
    """Allowed, prohibited and cannot tell, in that order."""
    max_rate: Limit
    needs: tuple[str, ...]
    cause: Cause | None
    """What closes the most of it."""
    setbacks: dict[NumberFact, float]
    """For each distance to a feature, the most feet within which ground is closed."""
    verdicts: Ints
    """For each of its zones, the place of its verdict among `Verdict`."""


class JobWords(NamedTuple):
    form: str
    method: str
    season: str
    assumes: str

    @classmethod
    def of(cls, job: JobMap) -> "JobWords":
        form = (job.form.capitalize() or "Manure") + " in an emergency" * job.is_emergency
        return cls(form, job.method, job.season, job.assumes)


class Chapter(Struct, frozen=True, eq=False, dict=True):
    """A group of jobs that have the same answer on every zone. Fields are keyed by their index on the farm."""

    drawn: FarmMap
    jobs: dict[int, JobWords]
    """Keyed by index among the jobs of `drawn`."""
    fields: dict[int, FieldAnswer]
    closing: set[Rule]
    """The rules that close any ground."""

    @property
    def title(self) -> str:
        """Such as "Liquid, injected or incorporated, thawed ground"."""
        seasons: dict[str, list[JobWords]] = defaultdict(list)
        for job in self.jobs.values():
            seasons[job.method].append(job)
        alike: dict[str, list[JobWords]] = defaultdict(list)
        for jobs in seasons.values():
            alike[" or ".join(job.season for job in jobs)].append(jobs[0])
        return "; ".join(f"{_way(jobs)}, {when}" for when, jobs in alike.items())

    @cached_property
    def assumptions(self) -> str:
        """What its jobs assume: first what they all do, and then what only some do."""
        each = [job.assumes.removeprefix("Assumes ").removesuffix(".").split("; ") for job in self.jobs.values()]
        counts = Counter(clause for clauses in each for clause in clauses)
        shared, own = (
            [clause for clause in counts if (counts[clause] == len(each)) is by_all] for by_all in (True, False)
        )
        return f"Assumes {'; '.join(shared)}." + f" As fits the job: {'; '.join(own)}." * bool(own)

    @property
    def unit(self) -> str:
        return next(iter(self.fields.values())).max_rate.unit

    def acres(self, verdict: Verdict) -> float:
        return sum(field.acres[verdict] for field in self.fields.values())

    @cached_property
    def results(self) -> dict[int, Result]:
        """Each field's whole answer."""
        return dict(zip(self.fields, self.drawn.job(min(self.jobs)).results, strict=True))

    @cached_property
    def patches(self) -> dict[int, list[Patch]]:
        """Each field's patches."""
        return {place: list(patches_of(field)) for place, field in self.results.items()}

    def reasons(self, field: int) -> list[Reason]:
        """Return why any of a field is prohibited. What is only suspected is left out."""
        results, place = self.drawn.job(min(self.jobs)).results, list(self.fields).index(field)
        return results.reasons.of(place, results.broken_rules[place], results.page.verdicts.broken)

    def depths(self, field: int) -> dict[Range | None, BaseGeometry]:
        """Return a field's ground by its depth to rock, which is None where it is not known."""
        job, alike = self.drawn.job(min(self.jobs)), defaultdict(list)
        column, first = job.results.page.rows.given(bedrock_ft), job.results.runs.first[list(self.fields).index(field)]
        for row in range(first, first + len(self.fields[field].verdicts)):
            alike[column.at(row)].append(row)
        return {depth: joined(job.shapes[zones]) for depth, zones in alike.items()}


class Restrictions:
    """Where each of some jobs may be done on a farm."""

    def __init__(self, drawn: FarmMap, today: dt.date) -> None:
        self.drawn, self.today, self.law, self.farm = drawn, today, drawn.law, drawn.farm
        self.letterhead = letterhead(drawn.farm)
        self._chapters: list[Chapter] = []

    def each_job(self) -> Iterator[tuple[JobMap, Chapter]]:
        """Yield every job with its chapter. The jobs are not cached, so each call judges them again."""
        found: dict[object, Chapter] = {}
        for place, job in enumerate(self.drawn.one_at_a_time()):
            if (key := (job.form, _answers(job.results))) not in found:
                found[key] = Chapter(self.drawn, {}, dict(_field_answers(job)), closing_rules(job))
            found[key].jobs[place] = JobWords.of(job)
            yield job, found[key]
        self._chapters = self._chapters or list(found.values())

    @property
    def chapters(self) -> list[Chapter]:
        if not self._chapters:
            deque(self.each_job(), maxlen=0)
        return self._chapters

    @property
    def has_several_jobs(self) -> bool:
        return sum(len(each.jobs) for each in self.chapters) > 1

    @property
    def places(self) -> list[int]:
        """The indices of the fields that are drawn."""
        return list(self.chapters[0].fields)

    @cached_property
    def main(self) -> Chapter:
        """The job that the large maps show: the first of those with the most spreadable ground."""
        return max(self.chapters, key=lambda chapter: round(chapter.acres(Verdict.ALLOWED)))

    @cached_property
    def ways(self) -> dict[str, dict[str, Chapter]]:
        """The chapter of each way of spreading in each season. Ways that never differ are joined."""
        held = {job: (words, chapter) for chapter in self.chapters for job, words in chapter.jobs.items()}
        by_way: dict[str, list[tuple[JobWords, Chapter]]] = defaultdict(list)
        for words, chapter in map(held.__getitem__, sorted(held)):
            by_way[_way([words])].append((words, chapter))
        alike: dict[tuple[tuple[str, Chapter], ...], list[JobWords]] = defaultdict(list)
        for jobs in by_way.values():
            alike[tuple((words.season, chapter) for words, chapter in jobs)].append(jobs[0][0])
        return {_way(jobs): dict(seasons) for seasons, jobs in alike.items()}

    def ground(self, chapter: Chapter, field: int, verdict: Verdict) -> BaseGeometry:
        """Return all of a field on which a job has one verdict."""
        return joined(self.main.results[field].shapes[chapter.fields[field].verdicts == list(Verdict).index(verdict)])


def acres_of(field: Result) -> dict[Verdict, float]:
    """Return a field's allowed, prohibited and cannot-tell acres, in that order."""
    acres = field.acres or {}
    return {each: acres.get(each, 0) for each in (Verdict.ALLOWED, Verdict.PROHIBITED, Verdict.CANNOT_TELL)}


def closing_rules(job: JobMap) -> set[Rule]:
    """Return the rules that close any ground to a job."""
    return {rule for rule, rows in job.results.page.verdicts.broken.items() if rows}


def joined(zones: Shapes) -> BaseGeometry:
    """Return some zones of one field as one shape."""
    if len(zones) <= 1:
        return zones[0] if len(zones) else shapely.Polygon()
    (quickly,) = unions(np.array([shapely.multipolygons(shapely.get_parts(zones))]))
    return quickly if quickly.is_valid else shapely.union_all(zones)


def _way(jobs: Sequence[JobWords]) -> str:
    """Return how some jobs of one form are spread, such as "Liquid, injected or incorporated"."""
    return ", ".join(filter(None, (jobs[0].form, " or ".join(job.method for job in jobs))))


def _answers(results: Results) -> object:
    """Return a key that two jobs share if every zone has the same answer in both."""
    page = results.page
    needs = frozenset((fact, rows.tobytes()) for fact, rows in page.needs.by_fact.items() if rows.any())
    return page.verdicts.allowed, *page.verdicts.broken.values(), page.max_rate.value.tobytes(), needs


def _field_answers(job: JobMap) -> Iterator[tuple[int, FieldAnswer]]:
    results, reaches = job.results, _setbacks(job.results)
    verdicts = np.split(results.page.verdicts.verdict.codes, results.runs.first[1:])
    for place, each in enumerate(results):
        name, cause = each.field or "", results.reasons.main_causes[place]
        setbacks = {fact: feet.item(place) for fact, feet in reaches.items() if feet[place]}
        answer = FieldAnswer(name, acres_of(each), each.max_rate, each.needs, cause, setbacks, verdicts[place])
        yield job.evaluation.farm.field_names.place(name), answer


def _setbacks(results: Results) -> dict[NumberFact, Floats]:
    """Return, for each kind of distance, the widest setback in feet that closes ground on each field, or 0.

    A rule must close over `_CLOSED_SHARE` of the ground just inside it, since less may be due to another feature.
    """
    page, found = results.page, dict[NumberFact, Floats]()
    for rule, rows in page.verdicts.broken.items():
        for test in rule.lawful.tests if rows else ():
            if isinstance(test, AtMost) and (fact := distance_of(test.term)) and fact in LAYERS:
                just_within = row_set(page.rows.given(fact).high.round() == (feet := round(test.edge)))
                is_edge = results.acres(rows & just_within) > _CLOSED_SHARE * results.acres(just_within)
                found[fact] = np.maximum(is_edge * float(feet), found.get(fact, 0))
    return found


def patches_of(field: Result) -> Iterator[Patch]:
    alike: dict[GroundAnswer, list[int]] = defaultdict(list)
    for place, zone in enumerate(field.zones):
        alike[GroundAnswer.of(zone)].append(place)
    shapes = field.shapes
    for answer, places in alike.items():
        yield Patch(joined(shapes[places]), sum(field.zones[each].acres for each in places), answer)
