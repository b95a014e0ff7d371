"""The lines of a plan beside the farm as it now stands: which have been hauled, and which still hold."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from spreadable.errors import InputError
from spreadable.evaluate.assumptions import USUAL_WAYS, Assumptions
from spreadable.evaluate.evaluation import evaluate
from spreadable.evaluate.jobs import Jobs
from spreadable.evaluate.layering import for_every_row, narrows
from spreadable.evaluate.results import Result, Results
from spreadable.facts import soil, work
from spreadable.facts.fact import Level
from spreadable.facts.forecast import today
from spreadable.facts.glossary import FACTS
from spreadable.facts.question_wording import spoken_need
from spreadable.facts.row import each_row
from spreadable.farm.kept_plan import Cells, KeptPlan, PlanLine, amount_cells
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_rows, read_settings
from spreadable.judging.amounts import GALLONS, TONS
from spreadable.judging.known import Settings, words
from spreadable.judging.outcomes import Verdict
from spreadable.judging.timeline import crop_year_of
from spreadable.law.books import Law
from spreadable.law.causes import Cause
from spreadable.law.rule import Kind, Provision
from spreadable.logic.batch import row_set, union
from spreadable.logic.columns import Mask
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number
from spreadable.phrases import listed
from spreadable.planning.year.plan_terms import PlanTerms

_NOT_WARNINGS = (
    *("solids-near-the-line", "high-risk-field", "high-p-index-on-the-line", "swqma-option-2-worked-in"),
    *("silurian-passes-side-by-side", "cafo-passes-side-by-side", "rate-from-book-values", "rate-from-old-soil-test"),
    "sample-before-spreading",
)
"""Cautions about the records or the order of work. A plan heeds every other caution as if it were a rule."""
_NEAR = dt.timedelta(days=75)
"""A logged pass within this long of a line's date can count as that line."""
_REASONS = 3
_DONE = 0.75
"""The share of a line's amount from which it counts as hauled."""


class HauledAmount(NamedTuple):
    """What one pass surely took from a source, or is planned to take."""

    field: str
    source: str
    year: int
    day: dt.date | None
    unit: str
    amount: float
    entry: int
    """Its number in the log, or 0 if it is planned or only a track shows it."""


class JudgedLine(NamedTuple):
    line: PlanLine
    holds: bool
    """Whether it is allowed on as many acres as it covers."""
    is_warned: bool
    """Whether it would not hold if every warning were a rule."""
    results: Results
    place: int
    has_lost_its_field: bool
    """Whether its field has since been split, merged or retired."""
    terms: Cells
    """The plan's standing terms that hold all over its field, since neither the farm nor the map says otherwise."""

    @property
    def result(self) -> Result:
        return self.results[self.place]

    @property
    def is_in_doubt(self) -> bool:
        """Whether it fails only because a fact is missing."""
        result = self.result
        if self.has_lost_its_field:
            return False
        if self.holds or not result.acres:
            return not self.holds and result.verdict is Verdict.CANNOT_TELL
        return result.acres[Verdict.ALLOWED] + result.acres[Verdict.CANNOT_TELL] >= self.line.acres - 1e-6


def is_warning(provision: Provision) -> bool:
    return provision.kind is Kind.CAUTION and provision.name not in _NOT_WARNINGS


def warned(results: Results) -> Mask:
    """Return the zones on which a job draws a warning."""
    batch = results.page.batch
    return batch.mask(union(batch.surely(each.applies) for each in results.page.law.provisions if is_warning(each)))


def require_plan(farm: FarmSnapshot) -> KeptPlan:
    if not farm.plan:
        raise InputError("The farm has no kept plan. Make a plan, and keep it.")
    return farm.plan


def logged_amounts(law: Law, farm: FarmSnapshot, years: range) -> list[HauledAmount]:
    """Return the passes of the log that may feed some crop years. One whose year is in doubt feeds the later."""
    dates = farm.log[work.date]
    since = day_number(dt.date(years[0] - 1, 1, 1))
    if not len(places := np.flatnonzero(dates.high >= since)):
        return []
    evaluation = evaluate(law, farm, Jobs.logged(farm, places, {}))
    amounts = {"gal": evaluation.hauled(GALLONS).low, "ton": evaluation.hauled(TONS).low}
    found = []
    for place, row in enumerate(each_row(evaluation.facts)):
        if (year := evaluation.crop_years.high.item(place)) in years:
            unit = "ton" if row.options(work.form) == ("solid",) else "gal"
            names = farm.field_names.spelling(row.text(soil.field)), farm.source_names.spelling(row.text(work.source))
            amount = float(np.nan_to_num(amounts[unit][place]))
            found.append(
                HauledAmount(*names, int(year), row.day(work.date), unit, amount, farm.entries.item(places[place]))
            )
    return found


def as_hauls(farm: FarmSnapshot, lines: Iterable[PlanLine]) -> list[HauledAmount]:
    spelling = farm.source_names.spelling
    return [
        HauledAmount(each.field, spelling(each.source), each.year, each.day, each.unit, each.amount, 0)
        for each in lines
    ]


def still_to_haul(farm: FarmSnapshot, lines: Sequence[PlanLine], logged: Sequence[HauledAmount]) -> list[PlanLine]:
    """Return the lines that the log has not carried out. One that is partly done has only its remaining acres."""
    alike, applied = defaultdict(list), defaultdict[str, float](float)
    for line in lines:
        alike[farm.field_names.spelling(line.field), line.year, line.unit].append(line)
    for each in logged:
        gaps = {
            line.id: abs(line.day - (each.day or line.day))
            for line in alike[each.field, each.year, each.unit]
            if each.source in ("", farm.source_names.spelling(line.source)) and not 0 < each.entry <= line.after_entry
        }
        if gaps and min(gaps.values()) <= _NEAR:
            applied[min(gaps, key=gaps.__getitem__)] += each.amount
    unfinished = [line for line in lines if applied[line.id] < _DONE * line.amount]
    left = ((line, round(line.acres - applied[line.id] / line.rate, 1)) for line in unfinished)
    return [replace(line, facts={**line.facts, **amount_cells(line.unit, line.rate, acres)}) for line, acres in left]


def open_lines(law: Law, farm: FarmSnapshot) -> list[PlanLine]:
    """Return the kept plan's lines that are neither barred nor hauled."""
    plan = require_plan(farm)
    return still_to_haul(farm, plan.passes, logged_amounts(law, farm, plan.years))


def barred_windows(farm: FarmSnapshot, year: int) -> set[tuple[int, str]]:
    """Return the field's place and the window of each of a crop year's barred lines."""
    lines = farm.plan.all_lines if farm.plan else ()
    return {(farm.field_names.place(each.field), each.window) for each in lines if each.is_barred and each.year == year}


def is_missed(line: PlanLine, now: dt.date) -> bool:
    """Return whether a line's season is over."""
    return line.day + _NEAR < now


def kept_terms(farm: FarmSnapshot) -> PlanTerms:
    plan = require_plan(farm)
    return PlanTerms.of(plan.years[0], plan.terms)


def kept_log(law: Law, farm: FarmSnapshot) -> list[Cells]:
    """Return the kept plan's passes as rows that a check can judge, each with the terms that hold on its field."""
    passes, terms = require_plan(farm).passes, kept_terms(farm)
    if not terms.standing:
        return [each.facts for each in passes]
    return [{**each.line.facts, **each.terms} for each in judged(law, farm, passes, terms)]


def from_today(line: PlanLine) -> Cells:
    """Return a line's facts. One that is overdue is dated today, since it can only follow all that is logged."""
    return _dated(line, today()) if line.day < today() and not is_missed(line, today()) else line.facts


def judged(
    law: Law, farm: FarmSnapshot, lines: Sequence[PlanLine], terms: PlanTerms, settings: Settings | None = None
) -> list[JudgedLine]:
    """Judge each line after the log and the lines before it."""
    if not lines:
        return []
    jobs = terms.govern(law, Jobs(read_rows(map(from_today, lines)), settings=settings or {}))
    results = evaluate(law, farm, jobs, Assumptions(proposed=True)).whole
    acres, allowed = np.array([each.acres for each in lines]) - 1e-6, results.page.verdicts.allowed
    holds, unwarned = (
        (results.any(zones) & ~(results.acres(zones) < acres)).tolist()
        for zones in (allowed, allowed & ~row_set(warned(results)))
    )
    is_lost = [not 0 <= farm.field_names.place(each.field) < farm.fields.size for each in lines]
    return [
        JudgedLine(line, holds[at] and not is_lost[at], not unwarned[at], results, at, is_lost[at], in_force)
        for at, (line, in_force) in enumerate(zip(lines, _terms_in_force(terms, results), strict=True))
    ]


def _terms_in_force(terms: PlanTerms, results: Results) -> list[Cells]:
    rows, overruled = results.page.rows, {}
    for name, text in terms.standing.items():
        said = for_every_row(read_settings({name: text}), rows.size, "")
        holds = np.logical_and.reduce([narrows(rows.given(fact), said.rows.given(fact)) for fact in said.origins])
        overruled[name] = results.runs.any(~holds)
    return [{name: terms.standing[name] for name in overruled if not overruled[name][at]} for at in range(len(results))]


def why_broken(found: JudgedLine) -> str:
    """Return why a line does not hold: how many acres can take it, and the rules broken or the facts needed."""
    if found.has_lost_its_field:
        return f'"{found.line.field}" is no longer one of the farm\'s fields.'
    result = found.result
    allowed = result.acres["allowed"] if result.acres else 0
    lead = f"Only {allowed:,.1f} of its {found.line.acres:,g} acres can take it. " if allowed else ""
    causes = [] if found.is_in_doubt else [each for each in result.reasons if each.cause is not Cause.UNKNOWN]
    rules = [f"{each.text} ({', '.join(each.marked_citations[:2])})" for each in causes[:_REASONS]]
    needs = [f"It cannot be told without {listed(list(map(spoken_need, result.needs)))}."] if result.needs else []
    return lead + " ".join([*rules, *needs])


def describes_a_job(settings: Settings) -> bool:
    """Return whether `settings` say what is to be spread or how, and not only where, when and in what weather."""
    return any(fact.level in (Level.PASS, Level.METHOD) and fact not in (work.date, soil.field) for fact in settings)


def lines_due(law: Law, farm: FarmSnapshot, day: dt.date) -> list[PlanLine]:
    """Return each field's first open line, of those planned for the season of `day`."""
    first: dict[str, PlanLine] = {}
    for line in open_lines(law, farm):
        if abs(line.day - day) <= _NEAR:
            first.setdefault(line.field, line)
    return list(first.values())


def on_day(line: PlanLine, day: dt.date) -> Cells:
    """Return a line's facts dated `day`, without its assumed weather."""
    facts = _dated(line, day)
    return {name: value for name, value in facts.items() if name not in FACTS or FACTS[name].level is not Level.DAY}


def _dated(line: PlanLine, day: dt.date) -> Cells:
    """Return a line's facts dated `day`, and without its crop year if `day` is past that."""
    facts = {**line.facts, "date": day.isoformat()}
    if crop_year_of(day) > line.year:
        del facts["crop_year"]
    return facts


def next_jobs(law: Law, farm: FarmSnapshot, settings: Settings, day: dt.date | None, now: dt.date) -> Jobs:
    """Return the kept lines to get ready: those due on `day`, or with no day, all that are left of the crop year."""
    if day:
        cells = [on_day(each, day) for each in lines_due(law, farm, day)]
    else:
        lines = [each for each in open_lines(law, farm) if not is_missed(each, now)]
        knows_the_day = any(fact.level is Level.DAY for fact in settings)
        cells = [
            on_day(each, max(each.day, now)) if knows_the_day or each.day <= now else each.facts
            for each in lines
            if each.year == lines[0].year
        ]
    if not cells:
        raise InputError("The kept plan has no pass left for that time. Plan again, or describe the job.")
    return Jobs(read_rows({**each, "field": farm.field_names.spelling(str(each["field"]))} for each in cells))


def usual_cells(method: str) -> dict[str, object]:
    """Return how a method is usually carried out, as cells of a log. Nothing is tilled before a surface pass."""
    return {"method": method, **({"pre_tillage_in": 0} if method == "surface" else as_cells(USUAL_WAYS[method]))}


def as_cells(facts: Settings) -> dict[str, object]:
    """Return exact facts as a log holds them."""
    return {fact.name: int(each.low) if isinstance(each, Range) else words(fact, each) for fact, each in facts.items()}
