"""The nearest other fields that would take a load which its own field cannot."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from msgspec.structs import replace

from spreadable.evaluate.evaluation import Evaluation, evaluate
from spreadable.evaluate.jobs import Jobs, Relation
from spreadable.evaluate.result_parts import OtherField
from spreadable.evaluate.results import Results
from spreadable.facts import work
from spreadable.facts.crop import crop_year
from spreadable.facts.fact import Fact, Level
from spreadable.facts.glossary import FACTS
from spreadable.facts.soil import field, field_acres
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.judging.amounts import weighed
from spreadable.judging.runs import field_number
from spreadable.land.site import MILE
from spreadable.logic.batch import union
from spreadable.logic.columns import Ints
from spreadable.logic.terms import Rows, joined

TRIED, NAMED = 12, 3
"""How many of the nearest fields are judged, and how many are named unless the load needs more."""

_OF_THE_JOB: list[Fact[Any]] = [
    *(farm_name, work.date, crop_year, work.source, work.material, work.form, work.method),
    *(fact for fact in FACTS.values() if fact.level in (Level.FARM, Level.METHOD, Level.DAY)),
]


def other_fields(evaluation: Evaluation, stuck: Sequence[int]) -> dict[int, tuple[OtherField, ...]]:
    """Return other fields for each `stuck` job: nearest first, and those surely allowed before the undecided."""
    names, shapes, rows = evaluation.farm.field_names, evaluation.farm.site.fields.shapes, evaluation.facts
    near = []
    for application in stuck:
        if (number := rows.given(field_number).low[application]) < len(shapes):
            own = int(number)
            miles = shapely.distance(shapes[own], shapes) / MILE
            nearest = [other for other in np.argsort(miles, kind="stable").tolist() if other != own]
            near += [(application, other, round(miles.item(other), 1)) for other in nearest[:TRIED]]
    if not near:
        return {}

    originals, others, _ = zip(*near, strict=True)
    tried = _tried(evaluation, np.array(originals), np.array(others))
    zones = tried.page.verdicts
    sure, open_ = tried.acres(zones.allowed), tried.acres(zones.cannot_tell & ~union(tried.page.suspected.values()))
    fields: dict[int, list[OtherField]] = {application: [] for application in stuck}
    load = {application: round(_acres(rows, application), 1) for application in stuck}
    for place, (application, other, distance) in enumerate(near):
        if (acres := round(sure.item(place) or open_.item(place), 1)) >= 1:
            needs = () if sure[place] else tuple(fact.name for fact in tried.needs[place])
            fields[application].append(OtherField(names[other], distance, acres, acres >= load[application], needs))
    return {each: _enough(found, load[each]) for each, found in fields.items()}


def _tried(evaluation: Evaluation, originals: Ints, fields: Ints) -> Results:
    """Return the results of each job in `originals` moved to its field in `fields`, after the jobs already there."""
    jobs, tried = evaluation.jobs, _moved(evaluation, originals, fields)
    if jobs.tables and jobs.relation is not Relation.ALONE:
        numbers = evaluation.facts.given(field_number).low
        there = np.flatnonzero(np.isin(numbers, fields) | np.isnan(numbers))
        before = jobs.rows.changed({fact: evaluation.facts[fact] for fact in (work.id_, farm_name)}).take(there)
        entries = {at: jobs.in_place_of[place] for at, place in enumerate(there.tolist()) if place in jobs.in_place_of}
        rows = joined([before, tried])
        moved = replace(jobs, rows=rows, tables=(), relation=Relation.ALONE, counted=len(there), in_place_of=entries)
    else:
        settings = {fact: value for fact, value in jobs.settings.items() if fact.level is Level.FARM}
        moved = Jobs(tried, relation=Relation.ALONE, settings=settings, fields=jobs.fields, answers=jobs.answers)
    found = evaluate(evaluation.law, evaluation.farm, moved, evaluation.assumptions)
    return found.columns(np.arange(moved.size - tried.size, moved.size))


def _moved(evaluation: Evaluation, originals: Ints, fields: Ints) -> Rows:
    stated = evaluation.stated.known.rows.take(evaluation.stated.runs.first[originals])
    job = Rows(len(originals), {fact: stated.given(fact) for fact in _OF_THE_JOB if fact in stated.columns})
    worked_out = evaluation.facts.take(originals)
    tons = weighed(worked_out)
    return job.changed(
        {
            field: evaluation.farm.field_names.column(fields),
            work.rate_gal_ac: worked_out.only_in(~tons).given(work.rate_gal_ac),
            work.rate_ton_ac: worked_out.only_in(tons).given(work.rate_ton_ac),
        }
    )


def _acres(rows: Rows, row: int) -> float:
    return rows[work.acres if rows.stated(work.acres)[row] else field_acres].at(row).high


def _enough(fields: list[OtherField], acres: float) -> tuple[OtherField, ...]:
    """Return the best `NAMED` of `fields`, or more if it takes more to add up to `acres`."""
    fields = sorted(fields, key=lambda each: (bool(each.needs), not each.takes_all))
    short = int(np.count_nonzero(np.cumsum([each.acres for each in fields]) < acres))
    return tuple(fields[: max(NAMED, short + 1)])
