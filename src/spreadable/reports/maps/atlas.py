"""The restrictions sorted for reading, and put into words. Every view draws on this."""

import datetime as dt
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.evaluate.results import Result, Zone
from spreadable.facts.glossary import FACTS
from spreadable.judging.outcomes import Verdict
from spreadable.law.rule import NOT_YET_CHECKED, Rule, marked
from spreadable.phrases import PLAIN, Wording
from spreadable.planning.farm_maps import FarmMap, JobMap
from spreadable.reports.digest import Line, checked_against, spoken_date

OVERLAP = "Two rules may close the same ground, so the acres lost can add up to more than the acres prohibited."
STAR = f"* {NOT_YET_CHECKED.capitalize()}."
_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"
_NEEDS_NAMED = 3


class Row(NamedTuple):
    """A field's line in a table."""

    field: str
    acres: str
    spreadable: str
    prohibited: str
    unknown: str
    rate: str
    why: str


HEADER = Row("Field", "Acres", "Spreadable", "Prohibited", "Cannot tell", "Highest rate", "Acres lost to each rule")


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


class Atlas:
    def __init__(self, drawn: FarmMap, today: dt.date) -> None:
        self.jobs, self.today, self.law = drawn.jobs, today, drawn.law
        farm = drawn.farm
        self.farm, self.site, self.missing, self.origins = farm.name, farm.site, farm.missing, farm.origins
        self.chapters = list(_chapters(drawn))
        self.places = list(self.chapters[0].fields)
        """Of the fields that are drawn."""
        fields = [field for chapter in self.chapters for field in chapter.fields.values()]
        cited = {rule for field in fields for rule in field.broken}
        cited |= {rule for field in fields for zone in field.zones for rule in zone.broken}
        self.letters = dict(zip((rule for rule in self.law.rules if rule in cited), _letters(), strict=False))
        """What stands for each rule that closes ground, on the maps and in the tables."""

    @property
    def checked(self) -> str:
        return f"{checked_against(self.law)}, on {spoken_date(self.today.isoformat())}."

    def totals(self, chapter: Chapter, name: str = "All fields") -> Row:
        allowed, prohibited, unknown = map(chapter.acres, (Verdict.ALLOWED, Verdict.PROHIBITED, Verdict.CANNOT_TELL))
        return Row(name, *_acreages(allowed, prohibited, unknown), "", self._losses(chapter.lost))

    def row(self, field: Result) -> Row:
        allowed, prohibited, unknown = acres_of(field).values()
        rate = spoken_rate(field.max_rate.value, field.max_rate.unit) if allowed or field.max_rate.value else "-"
        more = f" and {len(field.needs) - _NEEDS_NAMED} more" * (len(field.needs) > _NEEDS_NAMED)
        needs = f"needs {', '.join(field.needs[:_NEEDS_NAMED])}{more}" if field.needs else ""
        why = "; ".join(filter(None, (self._losses(dict(field.broken)), needs)))
        return Row(field.field or "", *_acreages(allowed, prohibited, unknown), rate, why)

    def _losses(self, lost: dict[Rule, float]) -> str:
        return ", ".join(f"{self.letters[rule]}\N{NO-BREAK SPACE}{tenths(acres)}" for rule, acres in lost.items())

    def notes(self, wording: Wording = PLAIN) -> dict[str, list[Line]]:
        """What follows the maps and tables, under its headings."""
        fields = [field for chapter in self.chapters for field in chapter.fields.values()]
        capping = {field.max_rate.citation for field in fields if field.max_rate.value}
        needs = Counter(need for field in fields for need in field.needs)
        notes = {
            "The rules that close ground": [
                Line(f"{letter}: {rule.cite}", says(rule)) for rule, letter in self.letters.items()
            ],
            "The rules that set the highest rates": [
                Line(rule.cite, says(rule)) for rule in self.law.rules if capping.intersection(rule.paragraphs)
            ],
            "To find out": [Line(need, FACTS[need].question) for need, _ in needs.most_common() if need in FACTS],
            "What the farm file lacks": [Line("", wording.said(each)) for each in self.missing],
            "Where the layers came from": [Line("", words) for words in self.origins],
        }
        return {heading: lines for heading, lines in notes.items() if lines}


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


def _acreages(allowed: float, prohibited: float, unknown: float) -> tuple[str, str, str, str]:
    spreadable = f"{rounded_down(allowed, 1):,.1f}" if allowed else "-"
    whole = f"{rounded_down(allowed + prohibited + unknown, 1):,.1f}"
    return whole, spreadable, tenths(prohibited), tenths(unknown)


def starred(rule: Rule) -> str:
    """Its citation, where there is no room to say that a figure is only recalled."""
    return rule.cite + " *" * rule.has_recalled


def says(rule: Rule) -> str:
    return marked(rule.summary, recalled=rule.has_recalled)


def rounded_down(value: float, places: int) -> float:
    scale = 10.0**places
    return math.floor(round(value * scale, 6)) / scale


def tenths(acres: float) -> str:
    return "-" if not acres else "<0.1" if acres < 0.05 else f"{acres:,.1f}"


def printed_rate(value: float | None, unit: str) -> float | None:
    """Rounded down: gallons to the gallon, tons to the tenth."""
    return None if value is None else rounded_down(value, int(unit == "ton/ac"))


def spoken_rate(value: float | None, unit: str, *, bare: bool = False) -> str:
    """The highest rate on spreadable ground."""
    if not value:
        return "plan's rate" if value is None else "rate unknown"
    return f"{printed_rate(value, unit):,.10g}" + f" {unit}" * (not bare)
