"""The steps from an empty farm to a job sheet, and the acres that wait on each."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from spreadable.api.screens.job_views import JobQuestion, acres_by_verdict, map_questions
from spreadable.api.screens.table_views import table_of
from spreadable.facts import fertility, soil, surroundings
from spreadable.facts.fact import AnyFact
from spreadable.facts.glossary import EVERY_FACT
from spreadable.facts.question_wording import question_ahead
from spreadable.farm.kinds import TableKind
from spreadable.judging.outcomes import Verdict
from spreadable.judging.runs import zone_number
from spreadable.land.coverages import SETTLING_LAYERS
from spreadable.land.site import Layer
from spreadable.logic.columns import Mask
from spreadable.phrases import spoken_acres
from spreadable.planning.farm_maps import JobMap
from spreadable.questions.open_questions import open_questions
from spreadable.store.completeness import SURVEYED
from spreadable.store.loading import StoredFarm

_MEASURES: dict[Layer, tuple[AnyFact, ...]] = {
    Layer.SOILS: (soil.texture, soil.slope_pct, soil.water_table_in),
    Layer.ELEVATION: (soil.slope_pct, surroundings.upslope_of_well, surroundings.upslope_of_conduit),
}
"""What each public layer of measurements says of the ground."""
_SHORT_CUTS: dict[AnyFact, tuple[AnyFact, ...]] = {soil.depth_class: (soil.bedrock_ft,), fertility.plan_followed: ()}
"""Each fact whose answer settles several questions, with the other facts that it narrows."""
_SLIVER_ACRES = 0.05


class Stage(StrEnum):
    """The stages of setting up a farm, in the best order."""

    PLACE = "Find the farm"
    FIELDS = "Get the fields"
    GATHER = "Gather the public layers"
    CONFIRM = "Confirm what is near the fields"
    QUESTIONS = "Answer the questions"
    MANURE = "Add the manure"
    JOB_SHEET = "Print the job sheet"


class StartStep(NamedTuple):
    stage: Stage
    is_done: bool
    acres: float = 0
    """The ground that waits on it, and perhaps on other steps too. For the job sheet, the ground that is allowed."""

    @property
    def stake(self) -> str:
        """Its acres in words, or "" if it has none."""
        if self.acres < _SLIVER_ACRES:
            return ""
        return f"{spoken_acres(self.acres)} acres {'are allowed' if self.stage is Stage.JOB_SHEET else 'wait on it'}"

    def __str__(self) -> str:
        return f"{self.stage}: {self.stake}" if self.stake else str(self.stage)


class NextSteps(Struct, frozen=True):
    """A step for each stage, for one job. The last is never done."""

    steps: tuple[StartStep, ...]

    @property
    def next(self) -> StartStep:
        """The first step that is not done."""
        return self.next_from(Stage.PLACE)

    def next_from(self, stage: Stage) -> StartStep:
        """Return the first step that is not done, leaving out those before `stage`."""
        return next(each for each in self.steps[list(Stage).index(stage) :] if not each.is_done)

    @property
    def allowed_acres(self) -> float:
        return self.steps[-1].acres


class ShortQuestion(NamedTuple):
    question: JobQuestion
    instead_of: tuple[JobQuestion, ...] = ()
    """The questions that one answer to it may settle."""


def next_steps(farm: StoredFarm, job: JobMap | None) -> NextSteps:
    """Return the steps, given `job` as it was judged on every field. It is None if no field has a boundary."""
    has_manure = bool(farm.snapshot.tables[TableKind.SOURCES].size)
    if job is None:
        return NextSteps(tuple(StartStep(stage, stage is Stage.MANURE and has_manure) for stage in Stage))
    needed = {EVERY_FACT[each.name] for each in job.results.page.needs.weights}
    unconfirmed = _facts_of(layer for layer, complete in farm.snapshot.site.complete.items() if not complete.all())
    of_manure = set(filter(_is_of_the_manure, needed))
    page = job.results.page
    on_the_log = page.batch.mask(page.verdicts.cannot_tell) & ~_waiting(job, needed)
    waiting = {
        Stage.GATHER: _acres(job, _waiting(job, _public_facts(farm))),
        Stage.CONFIRM: _acres(job, _waiting(job, unconfirmed)),
        Stage.QUESTIONS: _acres(job, _waiting(job, needed - unconfirmed - of_manure) | on_the_log),
    }
    on_manure = _acres(job, _waiting(job, of_manure))
    return NextSteps(
        (
            StartStep(Stage.PLACE, True),
            StartStep(Stage.FIELDS, True),
            *(StartStep(stage, acres < _SLIVER_ACRES, acres) for stage, acres in waiting.items()),
            StartStep(Stage.MANURE, has_manure and on_manure < _SLIVER_ACRES, on_manure),
            StartStep(Stage.JOB_SHEET, False, acres_by_verdict(job)[Verdict.ALLOWED]),
        )
    )


def short_questions(job: JobMap) -> list[ShortQuestion]:
    """Return what no layer or analysis would settle, with a short cut in place of the questions that it stands for."""
    left = [_answerable(each) for each in map_questions(job) if not each.layer and not _is_of_the_manure(each.fact)]
    short_cuts = []
    for each in (each for each in open_questions(job.evaluation) if each.fact in _SHORT_CUTS):
        facts = {*each.settles, *_SHORT_CUTS[each.fact]}
        fields = list(dict.fromkeys(name for other in left if other.fact in facts for name in other.blank))
        settled = tuple(other for other in left if other.fact in facts and {*other.loose} <= {*fields})
        if len(settled) > 1:
            acres = max(other.acres for other in settled)
            asked = JobQuestion(each.fact, question_ahead(each.fact), each.choices, acres, fields)
            short_cuts.append(ShortQuestion(asked, settled))
            left = [other for other in left if other not in settled and other.fact is not each.fact]
    return [*short_cuts, *map(ShortQuestion, left)]


def _answerable(question: JobQuestion) -> JobQuestion:
    """Return `question`, extended to the fields with too wide a range if it is about the water table."""
    if question.fact is not soil.water_table_in or not question.loose:
        return question
    words = f"{question.words} The soil map says that it can be high in a wet season, so check before each job."
    return question._replace(words=words, blank=list(dict.fromkeys([*question.blank, *question.loose])), loose=())


def _is_of_the_manure(fact: AnyFact) -> bool:
    return table_of(fact) is TableKind.SOURCES


def _facts_of(layers: Iterable[Layer]) -> set[AnyFact]:
    """Return the facts that some layers settle, once they are known to hold every feature."""
    chosen = set(layers)
    return {fact for fact, layer in SETTLING_LAYERS.items() if layer in chosen}


def _public_facts(farm: StoredFarm) -> set[AnyFact]:
    """Return the facts that the public layers which the farm lacks would give."""
    complete = farm.snapshot.site.complete
    measures = (fact for layer, facts in _MEASURES.items() if not farm.layers[layer].imports for fact in facts)
    return {*_facts_of(layer for layer in SURVEYED if not complete[layer].all()), *measures}


def _waiting(job: JobMap, facts: Collection[AnyFact]) -> Mask:
    """Return the rows of `job` that wait on any of `facts`."""
    page = job.results.page
    waits = np.zeros(page.rows.size, np.bool_)
    for each, weights in page.needs.weights.items():
        if EVERY_FACT[each.name] in facts:
            waits |= weights > 0
    return waits


def _acres(job: JobMap, rows: Mask) -> float:
    """Return the acres of those `rows` that are on the map."""
    return float(job.results.row_acres[rows & job.results.page.rows.stated(zone_number)].sum())
