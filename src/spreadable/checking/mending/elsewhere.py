"""The nearest other fields that would take a load which its own field cannot."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from spreadable.checking.case import Case
from spreadable.checking.gathering import Gatherer
from spreadable.checking.log import Log
from spreadable.facts import work
from spreadable.facts.fact import Fact, Level
from spreadable.facts.farm import farm as farm_name
from spreadable.facts.glossary import FACTS
from spreadable.facts.soil import field, field_acres
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import weighed
from spreadable.judging.applications import Applications
from spreadable.judging.known import constant
from spreadable.judging.results import OtherField
from spreadable.judging.timeline import on_trial
from spreadable.judging.verdicts import union
from spreadable.land.site import MILE
from spreadable.logic.columns import Ints, Texts, name_key
from spreadable.logic.terms import Rows, joined

TRIED, NAMED = 12, 3
"""How many of the nearest fields are judged, and how many are named unless the load needs more."""

_OF_THE_JOB: list[Fact[Any]] = [
    *(farm_name, work.date, work.source, work.material, work.form, work.method),
    *(fact for fact in FACTS.values() if fact.level in (Level.FARM, Level.METHOD, Level.DAY)),
]


def other_fields(case: Case, farm: FarmSnapshot, stuck: Sequence[int]) -> dict[int, tuple[OtherField, ...]]:
    """By each application's place in the log: nearest first, those sure to be allowed before those still open."""
    names, shapes = [farm.fields[field].at(row) for row in range(len(farm.site.fields))], farm.site.fields.shapes
    places = {name_key(name): place for place, name in enumerate(names)}
    rows, first = case.judgement.rows, case.runs.first
    near = []
    for application in stuck:
        if (own := places.get(name_key(rows[field].at(first.item(application))))) is not None:
            miles = shapely.distance(shapes[own], shapes) / MILE
            nearest = [other for other in np.argsort(miles, kind="stable").tolist() if other != own]
            near += [(application, other, round(miles.item(other), 1)) for other in nearest[:TRIED]]
    if not near:
        return {}

    originals, others, _ = zip(*near, strict=True)
    tried = _tried(case, np.array(originals), [names[other] for other in others])
    zones = tried.page.verdicts
    sure, open_ = tried.acres(zones.allowed), tried.acres(zones.cannot_tell & ~union(tried.page.suspected.values()))
    fields: dict[int, list[OtherField]] = {application: [] for application in stuck}
    load = {application: round(_acres(rows, first.item(application)), 1) for application in stuck}
    for place, (application, other, distance) in enumerate(near):
        if (acres := round(sure.item(place) or open_.item(place), 1)) >= 1:
            needs = () if sure[place] else tuple(fact.name for fact in tried.needs[place])
            fields[application].append(OtherField(names[other], distance, acres, acres >= load[application], needs))
    return {each: _enough(found, load[each]) for each, found in fields.items()}


def _tried(case: Case, originals: Ints, fields: list[str]) -> Applications:
    """Each original's job on another field, after what the log being checked has put there."""
    log, settings = case.gathered.log, case.gathered.settings
    named = case.stated.rows.take(case.runs.first[: log.size])
    jobs = _jobs(case, case.runs.first[originals], fields)
    if log.tables:
        keys, wanted = named[field].names(), {"", *map(name_key, fields)}
        there = np.flatnonzero(np.array([key in wanted for key in keys.labels])[keys.codes])
        rows = joined([log.rows.changed({fact: named[fact] for fact in (work.id_, farm_name)}).take(there), jobs])
    else:
        rows, settings = jobs, {fact: value for fact, value in settings.items() if fact.level is Level.FARM}
    judgement = case.regather(Gatherer(Log([], log.farms, rows), settings)).judgement
    return Applications(judgement, np.arange(rows.size - jobs.size, rows.size))


def _jobs(case: Case, rows: Ints, fields: list[str]) -> Rows:
    stated, worked_out = case.stated.rows.take(rows), case.judgement.rows.take(rows)
    job = Rows(len(rows), {fact: stated.given(fact) for fact in _OF_THE_JOB if fact in stated.columns})
    tons = weighed(worked_out)
    return job.changed(
        {
            field: Texts.of(fields),
            work.rate_gal_ac: worked_out.only_in(~tons).given(work.rate_gal_ac),
            work.rate_ton_ac: worked_out.only_in(tons).given(work.rate_ton_ac),
            on_trial: constant(on_trial.bits("yes"), len(rows)),
        }
    )


def _acres(rows: Rows, row: int) -> float:
    return rows[work.acres if rows.stated(work.acres)[row] else field_acres].at(row).high


def _enough(fields: list[OtherField], acres: float) -> tuple[OtherField, ...]:
    """Those that take the whole load come first. If none does, as many are named as it takes between them."""
    fields = sorted(fields, key=lambda each: (bool(each.needs), not each.takes_all))
    short = int(np.count_nonzero(np.cumsum([each.acres for each in fields]) < acres))
    return tuple(fields[: max(NAMED, short + 1)])
