"""Where on each field manure may go: for one dated job, or for the usual ways and seasons of spreading."""

import datetime as dt
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import Import
from spreadable.errors import InputError, Problem
from spreadable.evaluate.assumptions import GOOD_DAY, USUAL_WAYS, Assumptions
from spreadable.evaluate.evaluation import Evaluation, evaluate
from spreadable.evaluate.jobs import Jobs
from spreadable.evaluate.layering import SETTINGS, for_every_row
from spreadable.evaluate.result_parts import Remedy
from spreadable.evaluate.results import Result, Results
from spreadable.facts import crop, weather, work
from spreadable.facts.fact import ChoiceFact, Fact
from spreadable.facts.forecast import today
from spreadable.facts.glossary import FACTS, OF_THE_GROUND
from spreadable.farm.names import Names
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Settings, Value, words
from spreadable.judging.outcomes import Verdict
from spreadable.judging.runs import zone_number
from spreadable.judging.timeline import crop_year_of
from spreadable.land.site import Shapes
from spreadable.law.books import Law
from spreadable.logic.columns import Ints, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number
from spreadable.nutrients import manure
from spreadable.nutrients.budget_inputs import Spreading
from spreadable.phrases import counted
from spreadable.planning.usual_job import chosen_fields, require_one_day
from spreadable.progress import Progress
from spreadable.remedies.search import with_remedies

WAYS = {"liquid": ("injected", "incorporated", "surface"), "solid": ("incorporated", "surface")}
"""The methods that the standing map draws for each form."""


class MapSeason(Struct, frozen=True):
    name: str
    month: int
    day: int
    is_frozen: bool

    def next_date(self, farm: FarmSnapshot) -> dt.date:
        """Return the day to judge it on: its next start, or else today or the last logged day, if within it."""
        starts = (dt.date(today().year + years, self.month, self.day) for years in (-1, 0, 1))
        start = next(each for each in starts if today() < _end_of_next_month(each))
        return max(today(), farm.after_its_passes(start, _end_of_next_month(start)))


def _end_of_next_month(day: dt.date) -> dt.date:
    """Return the first day after the month that follows `day`'s. A season ends then."""
    return (day.replace(day=1) + dt.timedelta(63)).replace(day=1)


_FROST_FREE_FROM = 5
"""From this month on, the ground will not be frozen again in the same crop year."""
SEASONS = (
    MapSeason("thawed ground", 10, 15, is_frozen=False),
    MapSeason("frozen ground", 12, 15, is_frozen=True),
    MapSeason("February and March", 2, 15, is_frozen=True),
)
_IN_THE_TITLE = (work.form, work.method, work.date, weather.frozen)
_FROST = {"yes": "frozen ground", "no": "thawed ground"}
_ASSUMED_WORDS: dict[Fact[Any], str] = {
    work.source: "manure from {}",
    weather.soil_condition: "no snow or saturated soil",
    weather.rain_24h_in: "no rain forecast",
    weather.snow_in: "{} of snow",
    weather.saturated: "no saturated soil",
    weather.snowmelt_running: "no snowmelt",
    crop.fall_tillage: "fall tillage by {}, unless the field states its own",
    work.pre_tillage_in: "pre-tillage to {}",
    work.depth_in: "manure worked in to {}",
    work.incorporation_hours: "no delay in working it in",
    crop.crop_cover: "no growing crop, unless the field has one",
}


class JobMap(Struct, frozen=True, eq=False, dict=True):
    """One job on some fields, each tried alone after all that the farm has logged."""

    evaluation: Evaluation
    season: str
    """The season's name, or for a job with a date, that date."""
    spans_two_years: bool = False
    """Whether each field is held to the limits of today's crop year as well as of the job's."""

    @property
    def results(self) -> Results:
        return self.evaluation.whole

    @property
    def form(self) -> str:
        return self._named(work.form)

    @property
    def method(self) -> str:
        return self._named(work.method)

    @property
    def is_emergency(self) -> bool:
        return self.results[0].row.options(work.emergency_approved) == ("yes",)

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.form.capitalize() or "Manure", self.method, self.season)))

    @cached_property
    def assumes(self) -> str:
        """The conditions under which its answers hold, in words."""
        assumed, settings = self.evaluation.assumed, self.evaluation.jobs.settings
        day = self.results[0].row.day(work.date)
        clauses = [
            *([f"spreading on {day.day} {day:%B %Y}, after all that is logged by then"] if day else []),
            *(["the tighter limits of that crop year and this one"] if self.spans_two_years else []),
            *(_FROST[each] for each in _FROST if settings.get(weather.frozen) == weather.frozen.bits(each)),
            *(_ASSUMED_WORDS[fact].format(words(fact, value)) for fact, value in assumed.facts.items()),
            *(f"{fact.label}: {words(fact, value)}" for fact, value in settings.items() if fact not in _IN_THE_TITLE),
        ]
        if assumed.within_plan:
            clauses.append("spreading as the approved plan says, where the farm's tables and maps are silent")
        return f"Assumes {'; '.join(clauses)}."

    @cached_property
    def shapes(self) -> Shapes:
        """The outline of every zone of every field, in order."""
        numbers = self.results.page.rows.given(zone_number).low[self._zone_rows]
        return self.results.zones.shapes[numbers.astype(np.int64)]

    @cached_property
    def verdicts(self) -> Ints:
        """The verdict on each of `shapes`, as its place in `Verdict`."""
        return self.results.page.verdicts.verdict.codes[self._zone_rows]

    def zone_at(self, point: shapely.Point) -> int | None:
        """Return the place among `shapes` of the zone at `point`. Where several meet, that is the strictest."""
        under = np.flatnonzero(shapely.intersects(self.shapes, point)).tolist()
        return min(under, key=self.verdicts.item, default=None)

    def on_field(self, place: int) -> Result:
        """Return the result at `place` with its remedies, less any distances to keep, which the map shows."""
        (result,) = with_remedies(self.evaluation, np.array([place]))
        ways = result.ways_out
        if result.acres:
            ways = replace(ways, remedies=_of_job(ways.remedies), partial_remedies=_of_job(ways.partial_remedies))
        return result.with_ways_out(lambda: ways)

    def on_zone(self, zone: int) -> Result:
        """Return the result on one of `shapes`, with the remedies of its whole field."""
        row, runs = self._zone_rows.item(zone), self.results.runs
        place = runs.owner[[row]]
        (result,) = self.evaluation.columns(place, only=runs.rows(place) == row)
        if result.verdict is Verdict.ALLOWED:
            return result
        ways = self.on_field(place.item()).ways_out
        return result.with_ways_out(lambda: ways)

    def __repr__(self) -> str:
        return f"<JobMap: {self.title}, on {counted(len(self.results), 'field')}>"

    @cached_property
    def _zone_rows(self) -> Ints:
        return np.flatnonzero(self.results.page.rows.stated(zone_number))

    def _named(self, fact: ChoiceFact) -> str:
        return " or ".join(self.results[0].row.stated(fact))


class FarmMap:
    """Some jobs that share their fields and zones. Each is judged when it is first asked for."""

    def __init__(self, farm: FarmSnapshot, law: Law, jobs: Sequence[JobMap | Callable[[], JobMap]]) -> None:
        self.farm, self.law, self._jobs = farm, law, list(jobs)
        self._warnings: dict[int, Sequence[Problem]] = {}

    @property
    def jobs(self) -> list[JobMap]:
        return list(map(self.job, range(len(self._jobs))))

    def job(self, place: int, *, keep: bool = True) -> JobMap:
        job = each if isinstance(each := self._jobs[place], JobMap) else each()
        self._jobs[place], self._warnings[place] = job if keep else each, job.evaluation.stated.warnings
        return job

    def one_at_a_time(self) -> Iterator[JobMap]:
        """Yield every job, and keep none. On a large farm they would take gigabytes together."""
        for place in range(len(self._jobs)):
            yield (job := self.job(place, keep=False))
            if job is not self._jobs[place]:
                job.results.drop_words()

    @property
    def warnings(self) -> list[Problem]:
        if len(self._warnings) < len(self._jobs):
            deque(self.one_at_a_time(), maxlen=0)
        return list(dict.fromkeys(each for _, said in sorted(self._warnings.items()) for each in said))


def farm_map(law: Law, farm: FarmSnapshot, settings: Settings, progress: Progress | None = None) -> FarmMap:
    """Return the map of the job that `settings` describes if it has a date, or else the standing restriction map."""
    mapped = [place for place in chosen_fields(farm, settings) if place < len(farm.site.fields)]
    if not mapped:
        raise InputError("A map needs field boundaries. Import them first.", Import("fields"))
    if work.date in settings:
        return FarmMap(farm, law, [job_map(law, farm, settings, mapped, progress)])
    first, *rest = (partial(_standing_job, law, farm, mapped, *each) for each in _standing_jobs(farm, settings))
    return FarmMap(farm, law, [first(progress), *rest])


def _standing_job(
    law: Law,
    farm: FarmSnapshot,
    fields: Sequence[int],
    season: MapSeason,
    job: Settings,
    assumptions: Assumptions,
    progress: Progress | None = None,
) -> JobMap:
    """Return one way of spreading in one season.

    If such ground may come again before the next crop year, each field is also held to this year's limits.
    """
    jobs, year = _on_fields(farm, fields, job), crop_year_of(today())
    found = evaluate(law, farm, jobs, assumptions, progress)
    years_differ = (farm.agronomy or farm.log.size) and found.crop_years.high.max() > year
    if not years_differ or crop.crop_year in job or (season.is_frozen and today().month >= _FROST_FREE_FROM):
        return JobMap(found, season.name)

    def in_years(years: Numbers) -> Evaluation:
        return evaluate(law, farm, replace(jobs, rows=jobs.rows.changed({crop.crop_year: years})), assumptions)

    sooner = in_years(Numbers.constant(Range.exactly(year), jobs.size))
    now, then = (each.whole.page.max_rate.value for each in (sooner, found))
    binds_now, binds_then = map(found.whole.runs.any, (now < then, then < now))
    if binds_now.any():
        first, last = (np.where(each, year, year + 1.0) for each in (binds_now, binds_now & ~binds_then))
        found = in_years(Numbers(first, last))
    return JobMap(found, season.name, spans_two_years=True)


def job_map(
    law: Law, farm: FarmSnapshot, settings: Settings, fields: Sequence[int], progress: Progress | None = None
) -> JobMap:
    """Return the job that a check would judge, on each of `fields`. Only its day is assumed, if it has none."""
    require_one_day(settings)
    evaluation = evaluate(law, farm, _on_fields(farm, fields, settings), Assumptions(today=today()), progress)
    return JobMap(evaluation, words(work.date, settings.get(work.date, Range.exactly(day_number(today())))))


def _on_fields(farm: FarmSnapshot, fields: Sequence[int], settings: Settings) -> Jobs:
    return replace(Jobs.on_fields(farm, fields, settings), to_vary=True)


def _standing_jobs(farm: FarmSnapshot, settings: Settings) -> Iterator[tuple[MapSeason, Settings, Assumptions]]:
    """Yield (season, job, assumptions) for each form, method and season that `settings` allows, on its next date."""
    said = for_every_row(settings, 1, SETTINGS).rows
    forms, methods = work.form.named(said[work.form].at(0)), work.method.named(said[work.method].at(0))
    if work.source in settings:
        forms = [each for each in forms if each in _analysis_forms(farm, str(settings[work.source]))] or forms
    ways = [(form, method) for form in forms for method in WAYS[form] if method in methods]
    if not ways:
        drawn = "; ".join(f"{form} {', '.join(each)}" for form, each in WAYS.items())
        raise InputError(f"No map is drawn for that form and method. The maps are: {drawn}.")
    frost = weather.frozen.named(said[weather.frozen].at(0))
    for (form, method), season in product(ways, SEASONS):
        if (state := "yes" if season.is_frozen else "no") not in frost:
            continue
        day = season.next_date(farm)
        job: dict[Fact[Any], Value] = {
            **settings,
            work.form: work.form.bits(form),
            work.method: work.method.bits(method),
            work.date: Range.exactly(day_number(day)),
            weather.frozen: weather.frozen.bits(state),
        }
        facts = {
            **richest_source(farm, form, day, "n", "p2o5"),
            **GOOD_DAY,
            **USUAL_WAYS[method],
            crop.crop_cover: crop.crop_cover.bits("none"),
        }
        yield season, job, Assumptions(facts, any_rate=True, within_plan=True, any_season_from=day)


def _analysis_forms(farm: FarmSnapshot, source: str) -> tuple[str, ...]:
    return farm.agronomy.practice(farm.settings).analysis(farm.source_names.spelling(source), None).form


def richest_source(farm: FarmSnapshot, form: str, day: dt.date, *nutrients: str) -> Settings:
    """Return settings that name the source of `form` that is richest in all `nutrients`, whose rate suits the rest.

    If there is no such source they are empty, and a job with no source is held to the limits of every one.
    """
    practice = farm.agronomy.practice(farm.settings)

    def content(nutrient: str, source: str) -> float:
        spreading = Spreading((), day, source, (form,), Range(), Range(), Range.exactly(0))
        return manure.content(nutrient, spreading, practice).per_unit.high

    sources = Names().adding(farm.tables["sources"][work.source])
    of_form = [each for each in sources if _analysis_forms(farm, each) == (form,)]
    most = {nutrient: max((content(nutrient, each) for each in of_form), default=0) for nutrient in nutrients}
    richest = [each for each in of_form if all(content(nutrient, each) == most[nutrient] for nutrient in nutrients)]
    return {work.source: richest[0]} if richest else {}


def _of_job(remedies: tuple[Remedy, ...]) -> tuple[Remedy, ...]:
    of_the_ground = {name for name, fact in FACTS.items() if fact in OF_THE_GROUND}
    return tuple(
        replace(each, set={name: value for name, value in each.set.items() if name not in of_the_ground})
        for each in remedies
    )
