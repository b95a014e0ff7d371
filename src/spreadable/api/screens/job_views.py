"""A job's answer in the parts that a screen shows. All of it is worked out before it is returned."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from spreadable.api.report_types import Report
from spreadable.api.screens.geojson import state_shape
from spreadable.errors import Problem
from spreadable.evaluate.results import Result, detached
from spreadable.facts.fact import AnyFact, Level
from spreadable.facts.question_wording import question_ahead
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import words
from spreadable.judging.outcomes import Verdict
from spreadable.judging.runs import Runs, field_number, zone_number
from spreadable.land.coverages import SETTLING_LAYERS
from spreadable.land.site import ACRE, Layer
from spreadable.phrases import some, spoken_date
from spreadable.planning.farm_maps import JobMap
from spreadable.questions.open_questions import OpenFact, open_facts
from spreadable.reports.checks.answer_cards import limit_lines
from spreadable.reports.geojson_shapes import Json, geometries


class FieldVerdict(NamedTuple):
    name: str
    verdict: Verdict
    allowed_acres: float | None
    """None if it has no boundary."""
    other_names: list[str]


class PickedGround(NamedTuple):
    """The answer on one field, or on one of its zones."""

    result: Result
    boundary: Json | None
    """The field's, as GeoJSON."""
    zone: Json | None = None


class JobQuestion(NamedTuple):
    """A fact to find out before a job is done."""

    fact: AnyFact
    words: str
    choices: list[str]
    acres: float = 0
    """On a farm, the ground that waits on it."""
    blank: Sequence[str] = ()
    """The fields on which some of that ground has no value for it at all."""
    loose: Sequence[str] = ()
    """The fields on which it has a value, but one too wide to decide."""
    layer: Layer | None = None
    """The layer that would settle it, once confirmed."""
    wells: Sequence[str] = ()
    """The wells whose kind would settle it."""


def field_verdicts(job: JobMap) -> list[FieldVerdict]:
    others: defaultdict[str | None, list[str]] = defaultdict(list)
    for alias, name in job.evaluation.farm.known_fields.aliases.items():
        others[name].append(alias)
    return [
        FieldVerdict(
            each.field or "", each.verdict, each.acres[Verdict.ALLOWED] if each.acres else None, others[each.field]
        )
        for each in job.results
    ]


def acres_by_verdict(job: JobMap) -> dict[Verdict, float]:
    """Return the mapped acres that are allowed, prohibited and in doubt, on all the fields together."""
    return {verdict: float(np.nansum(acres)) for verdict, acres in job.results.acres_by_verdict.items()}


def coloured_ground(job: JobMap) -> tuple[list[BaseGeometry], list[Verdict]]:
    """Return the shapes that tile the job's ground, and their verdicts. A field whose zones agree is one shape."""
    results, boundaries = job.results, job.evaluation.farm.site.fields.shapes
    is_zone = results.page.rows.stated(zone_number)
    zones = Runs(np.unique(results.runs.owner[is_zone], return_counts=True)[1])
    places = results.page.rows.given(field_number).low[is_zone][zones.first]
    own = np.append(boundaries, np.array([None]))[np.fmin(places, len(boundaries)).astype(np.int64)]
    acres = zones.reduce(np.add, results.row_acres[is_zone])  # A past job may lie on an earlier boundary.
    agree = zones.reduce(np.minimum, job.verdicts) == zones.reduce(np.maximum, job.verdicts)
    is_whole = agree & np.isclose(shapely.area(own) / ACRE, acres, rtol=1e-4)
    shapes, shown = job.shapes.copy(), ~is_whole[zones.owner]
    shapes[zones.first[is_whole]], shown[zones.first] = own[is_whole], True
    return shapes[shown].tolist(), list(map(list(Verdict).__getitem__, job.verdicts[shown].tolist()))


def job_conditions(job: JobMap) -> str:
    """Return the job's form and method, and then all else under which its answers hold, in words."""
    return f"{', '.join(filter(None, (job.form.capitalize() or 'Manure', job.method)))}. {job.assumes}"


def job_title(job: JobMap) -> str:
    """Return which job it is: "Main pit, 3,000 gal/ac, injected, 14 Oct 2026"."""
    said = {fact.name: words(fact, value) for fact, value in job.evaluation.jobs.settings.items()}
    return _title(said, job.results[0].date)


def result_title(result: Result) -> str:
    """Return which job a result is for, as `job_title` does."""
    return _title({name: given.value for name, given in result.facts.items()}, result.date)


def _title(said: Mapping[str, str], date: str | None) -> str:
    is_manure = said.get("material") in (None, "manure")
    material = f"{said.get('form', '')} manure".strip() if is_manure else said["material"]
    rate = said.get("rate_gal_ac") or said.get("rate_ton_ac")
    with suppress(ValueError):  # It may be a span of days.
        date = spoken_date(dt.datetime.fromisoformat(date or ""))
    return ", ".join(filter(None, (said.get("source") or material.capitalize(), rate, said.get("method"), date)))


def job_warnings(job: JobMap) -> list[Problem]:
    """Return the warnings about the job's facts, such as one that a field's own fact overrode."""
    return list(job.evaluation.stated.warnings)


def pick_field(job: JobMap, name: str) -> PickedGround | None:
    """Return the answer on the field called `name`, with its remedies; or None if the job has no such field."""
    farm = job.evaluation.farm
    wanted, places = farm.field_names.place(name), [each.field_place for each in job.results]
    if wanted not in places:
        return None
    (result,) = detached([job.on_field(places.index(wanted))])
    return PickedGround(result, _boundary(farm, wanted))


def pick_zone(job: JobMap, geometry: object) -> PickedGround | None:
    """Return the answer on the zone at the centre of a GeoJSON geometry; or None if no field is there."""
    if (zone := job.zone_at(shapely.centroid(state_shape(geometry)))) is None:
        return None
    result = job.on_zone(zone)
    boundary = _boundary(job.evaluation.farm, result.field_place)
    return PickedGround(detached([result])[0], boundary, geometries(job.shapes[[zone]])[0])


def _boundary(farm: FarmSnapshot, place: int | None) -> Json | None:
    fields = farm.site.fields
    return geometries(fields.shapes[[place]])[0] if place is not None and place < len(fields) else None


def rate_limits(result: Result) -> list[str]:
    """Return a line for the highest rate that is sure to be allowed, and one for the highest that may be."""
    return [f"{line.lead}: {line.words}" for line in limit_lines(result)]


def map_questions(job: JobMap) -> list[JobQuestion]:
    """Return what the job's ground waits on, by the acres that wait, most first. A layer is asked about once."""
    questions: dict[object, JobQuestion] = {}
    for each in open_facts(job.results):
        layer = _settling_layer(job.evaluation.farm, each)
        asked = f"What kind of well is {some(each.wells)}?" if each.wells else question_ahead(each.fact)
        asked = f"Where exactly is the well {some(each.misplaced)}?" if each.misplaced else asked
        wells = each.misplaced or each.wells
        question = JobQuestion(each.fact, asked, each.choices, each.acres, each.blank, each.loose, layer, wells)
        questions.setdefault(layer or tuple(wells) or each.fact, question)
    return list(questions.values())


def _settling_layer(farm: FarmSnapshot, open_fact: OpenFact) -> Layer | None:
    layer = SETTLING_LAYERS.get(open_fact.fact)
    is_mapped = not {*open_fact.blank, *open_fact.loose} <= set(farm.unbounded)
    return layer if layer and is_mapped and not farm.site.complete[layer].all() else None


def log_gaps(job: JobMap) -> list[str]:
    """Return what the job needs to know of earlier entries in the log, as `Result.needs` names it."""
    return list(dict.fromkeys(need for each in job.results for need in each.needs if " (row " in need))


def entries_named(needs: Iterable[str]) -> list[str]:
    """Return the ids of the log entries that `needs`, taken from `Result.needs`, refer to."""
    return list(dict.fromkeys(filter(None, (need.partition(" (row ")[2][:-1] for need in needs))))


def check_questions(report: Report) -> list[JobQuestion]:
    """Return what to ask about one job with no farm. A short cut stands for the questions that it settles."""
    settled = {fact for each in report.questions if len(each.settles) > 1 for fact in each.settles}
    return [
        JobQuestion(each.fact, question_ahead(each.fact), each.choices)
        for each in report.questions
        if each.fact.level is not Level.RECORD and len(each.settles) != 1 and (each.fact not in settled or each.ranged)
    ]
