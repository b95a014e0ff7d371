"""A farm's restriction map, sorted for drawing: jobs with one answer are joined, and each rule has a letter."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.evaluate.result_parts import Zone
from spreadable.evaluate.results import Result
from spreadable.judging.outcomes import Verdict
from spreadable.law.rule import Rule
from spreadable.planning.farm_maps import FarmMap, JobMap
from spreadable.reports.sentences import letterhead

_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"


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


@dataclass(frozen=True)
class Chapter:
    """Jobs that have the same answer everywhere."""

    jobs: Sequence[JobMap]
    fields: dict[int, Result]
    """By their places on the farm."""

    @property
    def title(self) -> str:
        """Such as "Liquid, injected or incorporated, thawed ground"."""
        if len(self.jobs) == 1:
            return self.jobs[0].title
        seasons: dict[str, list[str]] = defaultdict(list)
        for job in self.jobs:
            seasons[job.method].append(job.season)
        methods: dict[str, list[str]] = defaultdict(list)
        for method, when in seasons.items():
            methods[" or ".join(when)].append(method)
        ways = "; ".join(f"{' or '.join(how)}, {when}" for when, how in methods.items())
        return f"{self.jobs[0].form.capitalize()}, {ways}"

    @property
    def assumptions(self) -> str:
        """What its jobs assume: first what they all do, and then what only some do."""
        each = [job.assumes.removeprefix("Assumes ").removesuffix(".").split("; ") for job in self.jobs]
        counts = Counter(clause for clauses in each for clause in clauses)
        shared, own = (
            [clause for clause in counts if (counts[clause] == len(each)) is by_all] for by_all in (True, False)
        )
        return f"Assumes {'; '.join(shared)}." + f" As fits the job: {'; '.join(own)}." * bool(own)

    @property
    def unit(self) -> str:
        return self.jobs[0].results[0].max_rate.unit

    def acres(self, verdict: Verdict) -> float:
        return sum(acres_of(field)[verdict] for field in self.fields.values())

    @cached_property
    def lost(self) -> dict[Rule, float]:
        """The acres that each rule closes on the whole farm, most first."""
        total: dict[Rule, float] = defaultdict(float)
        for field in self.fields.values():
            for rule, acres in field.broken.items():
                total[rule] += acres
        return dict(sorted(total.items(), key=lambda item: -item[1]))

    @cached_property
    def patches(self) -> dict[int, list[Patch]]:
        """For each field."""
        return {place: list(_patches(field)) for place, field in self.fields.items()}


class Restrictions:
    """Where each of some jobs may be done on a farm."""

    def __init__(self, drawn: FarmMap, today: dt.date) -> None:
        self.jobs, self.today, self.law = drawn.jobs, today, drawn.law
        farm = drawn.farm
        self.letterhead, self.site, self.missing, self.origins = letterhead(farm), farm.site, farm.missing, farm.origins
        self.chapters = list(_chapters(drawn))
        self.places = list(self.chapters[0].fields)
        """Of the fields that are drawn."""
        fields = [field for chapter in self.chapters for field in chapter.fields.values()]
        cited = {rule for field in fields for rule in field.broken}
        cited |= {rule for field in fields for zone in field.zones for rule in zone.broken}
        self.letters = dict(zip((rule for rule in self.law.rules if rule in cited), _letters(), strict=False))
        """What stands for each rule that closes ground, on the maps and in the tables."""


def acres_of(field: Result) -> dict[Verdict, float]:
    """Return a field's allowed, prohibited and cannot-tell acres, in that order."""
    acres = field.acres or {}
    return {each: acres.get(each, 0) for each in (Verdict.ALLOWED, Verdict.PROHIBITED, Verdict.CANNOT_TELL)}


def _chapters(drawn: FarmMap) -> Iterator[Chapter]:
    alike: dict[object, list[JobMap]] = defaultdict(list)
    fields: dict[object, dict[int, Result]] = {}
    for job in drawn.jobs:
        results = {drawn.farm.field_names.place(each.field or ""): each for each in job.results}
        answers = ((each.max_rate, each.needs, *map(GroundAnswer.of, each.zones)) for each in results.values())
        key = job.form, *answers
        alike[key].append(job)
        fields.setdefault(key, results)
    return (Chapter(jobs, fields[key]) for key, jobs in alike.items())


def _patches(field: Result) -> Iterator[Patch]:
    alike: dict[GroundAnswer, list[int]] = defaultdict(list)
    for place, zone in enumerate(field.zones):
        alike[GroundAnswer.of(zone)].append(place)
    shapes = field.shapes
    for answer, places in alike.items():
        yield Patch(shapely.union_all(shapes[places]), sum(field.zones[each].acres for each in places), answer)


def _letters() -> Iterator[str]:
    return ("".join(letters) for length in count(1) for letters in product(_LETTERS, repeat=length))
