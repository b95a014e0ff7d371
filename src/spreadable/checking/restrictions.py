"""Where on each field manure may go, for the usual ways and seasons of spreading."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from typing import Any

import numpy as np

from spreadable.checking.budgeting.facts import Budgeting
from spreadable.checking.budgeting.ledger import Ledger
from spreadable.checking.layers import layer, over
from spreadable.checking.mapping import cuts, on_the_map
from spreadable.checking.options import read_law, today
from spreadable.errors import InputError
from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac, crop_cover
from spreadable.facts.fact import ChoiceFact, Fact
from spreadable.facts.farm import farm as farm_name
from spreadable.facts.glossary import FACTS
from spreadable.facts.soil import field, in_plan
from spreadable.facts.work import form, id_, method, rate_gal_ac, rate_ton_ac
from spreadable.files.settings import read_settings
from spreadable.judging.applications import Applications
from spreadable.judging.judgement import Judgement
from spreadable.judging.known import Value, column_of
from spreadable.judging.known import words as value_words
from spreadable.judging.limits import ENDLESS, STEP
from spreadable.judging.results import Limit, Verdict
from spreadable.land.site import Site, Zones
from spreadable.law.books import Law
from spreadable.law.rule import Rule
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.progress import Progress
from spreadable.store.loading import load


@dataclass(frozen=True)
class Job:
    form: str
    method: str
    season: str
    assumes: str
    """The conditions under which its answers hold, in words."""

    @property
    def title(self) -> str:
        return f"{self.form.capitalize()}, {self.method}, {self.season}"


@dataclass(frozen=True)
class ZoneAnswer:
    verdict: Verdict
    """Whether any manure at all may go there. Never partly allowed."""
    broken: tuple[Rule, ...]
    needs: tuple[str, ...]
    max_rate: float | None
    """0 if no rate is sure to be allowed. None if only the plan's rate caps it."""


@dataclass(frozen=True)
class FieldAnswer:
    field: str
    acres: Mapping[Verdict, float]
    """Allowed, prohibited and cannot-tell."""
    lost: Mapping[Rule, float]
    """The acres that each rule closes, most first. Two rules may close the same ground."""
    max_rate: Limit
    """The highest rate that all of its spreadable ground can take."""
    needs: tuple[str, ...]


@dataclass(frozen=True)
class Restriction:
    job: Job
    zones: Sequence[ZoneAnswer]
    fields: Sequence[FieldAnswer]


@dataclass(frozen=True)
class Restrictions:
    farm: str
    law: Law
    site: Site
    zones: Zones
    jobs: Sequence[Restriction]
    missing: Sequence[str]
    """What the farm file lacks, each with its cure."""
    origins: Sequence[str]
    """Where each layer came from, and when."""


_FROZEN: dict[str, object] = {"frozen": "yes", "snow_in": 0, "saturated": "no"}
JOBS = {"liquid": ("injected", "incorporated", "surface"), "solid": ("incorporated", "surface")}
SEASONS: dict[str, tuple[str, dict[str, object], str]] = {
    "thawed ground": ("10-15", {"soil_condition": "dry"}, "dry, thawed ground in October"),
    "frozen ground": ("12-15", _FROZEN, "frozen, bare ground in December"),
    "February and March": ("02-15", _FROZEN, "frozen, bare ground in February or March"),
}
_WORKED_IN = {"depth_in": 4, "incorporation_hours": 0}
_ALWAYS = {"pre_tillage_in": 6, "rain_24h_in": 0}
_USUAL_WORDS = {
    "pre_tillage_in": f"pre-tillage to {_ALWAYS['pre_tillage_in']} in",
    "depth_in": f"manure worked in to {_WORKED_IN['depth_in']} in",
    "incorporation_hours": "no delay in working it in",
    "rain_24h_in": "no rain forecast",
}
_UNLESS_STATED: dict[Fact[Any], Range | str] = {
    in_plan: "yes",
    crop_cover: "none",
    a2809_gal_ac: Range.exactly(ENDLESS**2),
    a2809_ton_ac: Range.exactly(ENDLESS**2),
}


def restrictions(
    farm_path: str | PathLike[str],
    *,
    set: Mapping[str, object] | None = None,
    rules: str | Iterable[str] | None = None,
    edition: str = "in-force",
    local: Iterable[str | PathLike[str]] = (),
    progress: Progress | None = None,
) -> Restrictions:
    """Judge the least manure there can be, in each job, on every zone of every mapped field."""
    law, farm, settings = read_law(rules, edition, local), load(farm_path).snapshot, read_settings(set or {})
    count = len(farm.site.fields)
    if not count:
        raise InputError(
            f"{farm_path} has no field boundaries. Add them with: spreadable import {farm_path} fields FILE"
        )
    jobs = dict(_jobs(settings))
    rows = Rows(
        len(jobs) * count,
        {
            fact: column_of(fact, [facts.get(fact) for facts in jobs.values()]).take(
                np.repeat(np.arange(len(jobs)), count)
            )
            for fact in dict.fromkeys(fact for facts in jobs.values() for fact in facts)
        },
    )
    fields = np.tile(np.arange(count), len(jobs))
    known = over(layer(rows, "the job")[0], layer(farm.fields.take(fields), "the field")[0])
    placed = on_the_map(known, farm, fields, cuts(law, known, farm), progress)
    known = placed.known.assuming(_UNLESS_STATED, "the job", np.ones(placed.known.rows.size, np.bool_))
    judgement = Judgement(law, Budgeting(law, known, placed.runs, Ledger(farm, settings)).known, placed.runs)
    found = [
        _restriction(job, Applications(judgement, np.arange(place * count, (place + 1) * count)))
        for place, job in enumerate(jobs)
    ]
    return Restrictions(
        farm.name, law, farm.site, placed.zones, found, list(map(str, farm.missing)), list(farm.origins)
    )


def _jobs(settings: dict[Fact[Any], Value]) -> Iterator[tuple[Job, dict[Fact[Any], Value]]]:
    """Each job is a farm of its own, so that no two add up."""
    forms, methods = (_chosen(fact, settings) for fact in (form, method))
    ways = [(each, way) for each in forms for way in JOBS[each] if way in methods]
    if not ways:
        drawn = "; ".join(f"{each} {', '.join(ways)}" for each, ways in JOBS.items())
        raise InputError(f"No map is drawn for that form and method. The maps are: {drawn}.")
    chosen = {fact: value for fact, value in settings.items() if fact not in (form, method)}
    for (each, way), (season, (day, ground, weather)) in product(ways, SEASONS.items()):
        rate = rate_gal_ac if each == "liquid" else rate_ton_ac
        usual = _ALWAYS | (_WORKED_IN if way != "surface" else {})
        facts = read_settings({"form": each, "method": way, "date": f"{today().year + 1}-{day}", **ground, **usual})
        facts |= {rate: Range.exactly(STEP), **chosen}
        usual_words = [words for name, words in _USUAL_WORDS.items() if name in usual and FACTS[name] not in chosen]
        chosen_words = [f"{fact.name} {value_words(fact, value)}" for fact, value in chosen.items()]
        clauses = "; ".join([weather, *usual_words, *chosen_words, "no earlier manure"])
        assumes = (
            f"Assumes {clauses}; and, unless the field says otherwise, a field in the plan with no growing crop. "
            "The A2809 rate also binds, and is shown only where the plan's is typed."
        )
        job = Job(each, way, season, assumes)
        yield job, {**facts, farm_name: job.title, id_: job.title}


def _chosen(fact: ChoiceFact, settings: dict[Fact[Any], Value]) -> list[str]:
    bits = settings.get(fact)
    return fact.named(bits) if isinstance(bits, int) else list(fact.options)


def _restriction(job: Job, fields: Applications) -> Restriction:
    page, verdicts = fields.page, fields.page.verdicts
    zones = [
        ZoneAnswer(
            verdicts.verdict[row],
            verdicts.broken_rules[row],
            page.need_names(page.needs, row),
            None if math.isinf(rate) else rate,
        )
        for row, rate in enumerate(page.max_rate.value.tolist())
    ]
    acres = {
        Verdict.ALLOWED: fields.acres(verdicts.allowed),
        Verdict.PROHIBITED: fields.acres(verdicts.prohibited),
        Verdict.CANNOT_TELL: fields.acres(verdicts.cannot_tell),
    }
    lost = {rule: fields.acres(rows) for rule, rows in verdicts.broken.items() if rows}
    answers = [
        FieldAnswer(
            page.rows[field].at(row),
            {verdict: sizes.item(place) for verdict, sizes in acres.items()},
            {
                rule: lost[rule].item(place)
                for rule in sorted(fields.broken_rules[place], key=lambda rule: -lost[rule][place])
            },
            page.max_rate[row],
            tuple(fact.name for fact in fields.needs[place]),
        )
        for place, row in enumerate(fields.tightest(page.max_rate).tolist())
    ]
    return Restriction(job, zones, answers)
