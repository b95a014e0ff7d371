"""The restrictions sorted for reading, and put into words. Every view draws on this."""

import datetime as dt
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product, zip_longest
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.facts.glossary import FACTS
from spreadable.judging.outcomes import Verdict
from spreadable.land.site import Zones
from spreadable.law.rule import NOT_YET_CHECKED, Rule, marked
from spreadable.planning.farm_maps import FieldAnswer, Job, Restriction, Restrictions, ZoneAnswer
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


@dataclass(frozen=True)
class Patch:
    """All the ground of one field that has one answer."""

    shape: BaseGeometry
    acres: float
    answer: ZoneAnswer


@dataclass(frozen=True)
class Chapter:
    """Jobs that have the same answer everywhere."""

    jobs: Sequence[Job]
    answers: Restriction
    zones: Zones

    @property
    def title(self) -> str:
        """Such as "Liquid, injected or incorporated, thawed ground"."""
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
        """Its jobs' assumptions. A clause in which they differ lists the alternatives."""
        clauses = zip_longest(*(job.assumes.removeprefix("Assumes ").split("; ") for job in self.jobs), fillvalue="")
        return "Assumes " + "; ".join(", or ".join(dict.fromkeys(filter(None, each))) for each in clauses)

    @property
    def unit(self) -> str:
        return self.answers.fields[0].max_rate.unit

    def acres(self, verdict: Verdict) -> float:
        return sum(field.acres.get(verdict, 0) for field in self.answers.fields)

    @cached_property
    def lost(self) -> dict[Rule, float]:
        """The acres that each rule closes on the whole farm, most first."""
        total: dict[Rule, float] = defaultdict(float)
        for field in self.answers.fields:
            for rule, acres in field.lost.items():
                total[rule] += acres
        return dict(sorted(total.items(), key=lambda item: -item[1]))

    @cached_property
    def patches(self) -> list[list[Patch]]:
        """For each field."""
        alike: list[dict[ZoneAnswer, list[int]]] = [defaultdict(list) for _ in self.answers.fields]
        for zone, (field, answer) in enumerate(zip(self.zones.field, self.answers.zones, strict=True)):
            alike[field][answer].append(zone)
        return [
            [
                Patch(shapely.union_all(self.zones.shapes[zones]), float(self.zones.acres[zones].sum()), answer)
                for answer, zones in field.items()
            ]
            for field in alike
        ]


class Atlas:
    def __init__(self, restrictions: Restrictions, today: dt.date) -> None:
        self.restrictions, self.today = restrictions, today
        self.farm, self.law, self.site = restrictions.farm, restrictions.law, restrictions.site
        self.chapters = list(_chapters(restrictions))
        cited = {rule for job in restrictions.jobs for field in job.fields for rule in field.lost}
        cited |= {rule for job in restrictions.jobs for zone in job.zones for rule in zone.broken}
        self.letters = dict(zip((rule for rule in self.law.rules if rule in cited), _letters(), strict=False))
        """What stands for each rule that closes ground, on the maps and in the tables."""

    @property
    def checked(self) -> str:
        return f"{checked_against(self.law)}, on {spoken_date(self.today.isoformat())}."

    def totals(self, chapter: Chapter, name: str = "All fields") -> Row:
        allowed, prohibited, unknown = map(chapter.acres, (Verdict.ALLOWED, Verdict.PROHIBITED, Verdict.CANNOT_TELL))
        return Row(name, *_acreages(allowed, prohibited, unknown), "", self._losses(chapter.lost))

    def row(self, field: FieldAnswer) -> Row:
        allowed, prohibited, unknown = (
            field.acres.get(verdict, 0) for verdict in (Verdict.ALLOWED, Verdict.PROHIBITED, Verdict.CANNOT_TELL)
        )
        rate = spoken_rate(field.max_rate.value, field.max_rate.unit) if allowed else "-"
        more = f" and {len(field.needs) - _NEEDS_NAMED} more" * (len(field.needs) > _NEEDS_NAMED)
        needs = f"needs {', '.join(field.needs[:_NEEDS_NAMED])}{more}" if field.needs else ""
        why = "; ".join(filter(None, (self._losses(dict(field.lost)), needs)))
        return Row(field.field, *_acreages(allowed, prohibited, unknown), rate, why)

    def _losses(self, lost: dict[Rule, float]) -> str:
        return ", ".join(f"{self.letters[rule]}\N{NO-BREAK SPACE}{tenths(acres)}" for rule, acres in lost.items())

    @property
    def notes(self) -> dict[str, list[Line]]:
        """What follows the maps and tables, under its headings."""
        fields = [field for chapter in self.chapters for field in chapter.answers.fields]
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
            "What the farm file lacks": [Line("", words) for words in self.restrictions.missing],
            "Where the layers came from": [Line("", words) for words in self.restrictions.origins],
        }
        return {heading: lines for heading, lines in notes.items() if lines}


def _chapters(restrictions: Restrictions) -> Iterator[Chapter]:
    alike: dict[object, list[Restriction]] = defaultdict(list)
    for each in restrictions.jobs:
        alike[each.job.form, tuple(each.zones), tuple((f.max_rate, f.needs) for f in each.fields)].append(each)
    for same in alike.values():
        yield Chapter([each.job for each in same], same[0], restrictions.zones)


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
