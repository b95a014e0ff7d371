"""For each application that is not allowed, the smallest changes that mend it.

Methods and dates are tried one by one, since they change the totals and the budget. `judging.smallest_changes`
then changes the other facts. Whatever it finds is judged afresh before it is offered.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain

import numpy as np
from msgspec import Struct

from spreadable.evaluate.evaluation import Evaluation
from spreadable.evaluate.result_parts import Remedy, WaysOut
from spreadable.evaluate.results import Result, Results
from spreadable.evaluate.substitutes import Attempt, Changes
from spreadable.facts.fact import Level
from spreadable.facts.glossary import FACTS
from spreadable.facts.soil import field
from spreadable.facts.work import before_rain, date, depth_in, form, incorporation_hours, job, method
from spreadable.judging.amounts import weighed
from spreadable.judging.changeable_facts import DELAY
from spreadable.judging.outcomes import Verdict
from spreadable.judging.runs import Runs
from spreadable.judging.smallest_changes import Goal, repairs
from spreadable.law.budget_terms import budgeted, n_dose
from spreadable.law.rule import Rule
from spreadable.logic.batch import row_set, union
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.ranges import Range
from spreadable.remedies.job_changes import JobChange
from spreadable.remedies.later_days import later_days

OFFERED = 3
"""The most remedies shown, and the most changes in a remedy for a job that breaks no rule."""
_VERIFIED = OFFERED + 2
_ZONES_AT_ONCE = 1_400
"""The zones in one batch. Larger batches are little faster, and 1,000 zones take about 60 MB if many rules are open."""
NOTHING_HELPS = "No change of rate, method, tillage, distance or date makes this legal."

_ANOTHER_DAY: Changes = {fact: None for fact in FACTS.values() if fact.level is Level.DAY and fact is not before_rain}


class _Found(Struct):
    remedies: list[Remedy] = []
    partial: list[Remedy] = []
    advice: list[str] = []
    wait: str = ""
    is_stuck: bool = True
    """Whether no change was found that lets any of the field take manure in that weather."""


def with_remedies(
    evaluation: Evaluation, places: Ints | None = None, only: Callable[[Result], bool] | None = None
) -> Iterator[Result]:
    """Yield the result of every job, or of those at some `places`, with remedies for all or `only` some.

    The search is lazy: it runs for a whole page when the remedies of one of its results are first read.
    """
    for page, wanted in evaluation.pages_with(places):
        results = page.some(wanted)
        mended = wanted[list(map(only, results))] if only else wanted
        search = cache(partial(_ways_out, evaluation, page, np.isin(np.arange(len(page)), mended)))
        for place, result in zip(page.index[wanted].tolist(), results, strict=True):
            yield result.with_ways_out(partial(_of_job, search, place))


def _of_job(search: Callable[[], dict[int, WaysOut]], place: int) -> WaysOut:
    return search().get(place, WaysOut())


def _ways_out(evaluation: Evaluation, page: Results, only: Mask) -> dict[int, WaysOut]:
    """Return remedies and advice for each job in the mask `only` that is not allowed, by index in the evaluation."""
    zones, found = page.page.verdicts, dict[int, _Found]()
    wanted = np.flatnonzero(only & page.any(zones.prohibited | zones.cannot_tell))
    batches = np.cumsum(page.runs.lengths[wanted]) // _ZONES_AT_ONCE
    for places in np.split(wanted, np.flatnonzero(np.diff(batches)) + 1) if len(wanted) else ():
        found |= _Search(evaluation, page, places).ways_out()
    prohibited = only & ~page.any(zones.allowed | zones.cannot_tell)
    stuck = [place for place in page.index[prohibited].tolist() if found[place].is_stuck]
    for place in stuck:
        found[place].advice = found[place].advice or [NOTHING_HELPS]
    elsewhere = {}
    if stuck and len(evaluation.farm.site.fields):
        from spreadable.remedies.other_fields import other_fields  # Loads Shapely.

        elsewhere = other_fields(evaluation, stuck)
    return {
        place: WaysOut(
            tuple(each.remedies), tuple(each.partial), tuple(each.advice), elsewhere.get(place, ()), each.wait
        )
        for place, each in found.items()
    }


class _Search:
    def __init__(self, evaluation: Evaluation, applications: Results, places: Ints) -> None:
        self._evaluation, self._all = evaluation, applications
        self._places = dict(zip(applications.index[places].tolist(), places.tolist(), strict=True))
        """Maps each job's index in the evaluation to its index in `applications`."""
        self._breaks = applications.any(applications.page.verdicts.prohibited)
        self._weighed = weighed(applications.page.rows)

    def ways_out(self) -> dict[int, _Found]:
        found = {original: _Found() for original in self._places}
        proposals = self._proposals()
        for each, verdict, needs in self._verified([each for at in self._places for each in _shortlist(proposals[at])]):
            ways, place = found[each.original], self._places[each.original]
            text = each.text(self._all.reasons.main_causes[place], partial(self._all.reasons.feature, place))
            text += ", for every row of its job" * bool(self._is_of_a_job[place] and not each.waits)
            if not ways.remedies and not ways.partial:
                ways.wait = each.wait
            if each.is_advice:
                if each.waits or not ways.remedies:
                    ways.advice.append(f"{text}.")
                    ways.partial += [] if each.waits else [Remedy(text, each.set, verdict, needs)]
                    ways.is_stuck &= each.waits
            elif len(ways.remedies) < OFFERED and (self._breaks[place] or verdict is Verdict.ALLOWED):
                moot = () if self._breaks[place] else self._all.needs[place]
                ways.remedies.append(Remedy(text + each.settled_questions(moot), each.set, verdict, needs))
                ways.is_stuck = False
        return found

    def _verified(self, proposals: list[JobChange]) -> Iterator[tuple[JobChange, Verdict, tuple[str, ...]]]:
        """Yield proposals that pass a recheck, with verdict and needs. A new date is also tried with weather blank."""
        attempts = [
            [Attempt(each.original, each.changes), Attempt(each.original, {**_ANOTHER_DAY, **each.changes})]
            if date in each.changes
            else [Attempt(each.original, each.changes)]
            for each in proposals
        ]
        if not attempts:
            return
        tried, runs = self._evaluation.instead(list(chain(*attempts))), Runs(np.array(list(map(len, attempts))))
        prohibited = tried.page.verdicts.prohibited
        broken = runs.any(tried.any(prohibited))
        closed = runs.reduce(np.maximum, tried.acres(prohibited & row_set(tried.covered)))
        for place, (each, last) in enumerate(zip(proposals, (runs.first + runs.lengths - 1).tolist(), strict=True)):
            if not broken[place] or (each.closed_acres and round(closed[place] - each.closed_acres, 6) <= 0):
                yield each, tried[last].verdict, tried[last].needs

    def _proposals(self) -> dict[int, list[JobChange]]:
        dates = self._better_dates()
        attempts = [
            Attempt(original, {**when, **way})
            for original in self._places
            for when in [{}, *([dates[original]] if original in dates else [])]
            for way in self._ways(original)
        ]
        goal, found = self._goal(attempts), defaultdict(list)
        for repair in repairs(self._evaluation.instead(attempts), goal):
            if goal.may_delay[repair.application] and DELAY not in repair.moves:
                continue
            attempt = attempts[repair.application]
            proposal = JobChange.of(self._evaluation, attempt, repair)
            if self._breaks[self._places[attempt.original]] or len(proposal.changes) <= OFFERED:
                found[attempt.original].append(proposal)
        return found

    def _ways(self, original: int) -> Iterator[Changes]:
        """The method as it is, and each other way to spread. A stack stays a stack, and a solid cannot be injected."""
        rows, row = self._all.page.rows, self._all.runs.first.item(self._places[original])
        methods = method.named(rows[method].at(row))
        yield {}
        if set(methods) <= set(method.blank):
            depth: Changes = {depth_in: None} if methods == ["surface"] else {}
            if methods != ["injected"] and rows[form].at(row) != form.bits("solid") and not self._weighed[row]:
                yield {method: method.bits("injected"), **depth}
            yield {method: method.bits("incorporated"), incorporation_hours: Range.exactly(0), **depth}
            if methods != ["surface"] and not self._presses_on_budget[self._places[original]]:
                never: Changes = {incorporation_hours: incorporation_hours.words["never"]}
                yield {method: method.bits("surface"), **(never if rows.stated(incorporation_hours)[row] else {})}

    @cached_property
    def _is_of_a_job(self) -> Mask:
        """The rows that share a job with another. A change is tried as if the job still covered its field once."""
        if job not in self._all.page.rows.columns:
            return np.zeros(len(self._all), np.bool_)
        rows = self._evaluation.facts
        _, kind, counts = np.unique(rows[field].codes << 32 | rows[job].codes, return_inverse=True, return_counts=True)
        return np.asarray(((counts[kind] > 1) & rows.stated(job))[self._all.index])

    @cached_property
    def _presses_on_budget(self) -> Mask:
        """The jobs that may exceed a nutrient budget. Surface spreading would fit it only by losing N to the air."""
        zones = self._all.page.verdicts
        over = union(rows for rule, rows in zones.in_doubt.items() if n_dose.content in rule.inputs)
        return self._all.any(over & zones.batch.surely(budgeted.yes))

    def _goal(self, attempts: Sequence[Attempt]) -> Goal:
        places = np.array([self._places[attempt.original] for attempt in attempts])
        zones = self._all.runs.rows(places)
        return Goal(
            allowed=~self._breaks[places],
            may_stay_open={rule: rows[zones] for rule, rows in self._merely_open.items()},
            may_wait=self._breaks[places] & np.array([method not in each.changes for each in attempts]),
            may_delay=np.array([each.changes.get(method) == method.bits("incorporated") for each in attempts]),
        )

    @cached_property
    def _merely_open(self) -> dict[Rule, Mask]:
        """For each rule, the zones where it is only undecided and needs no fix. A rule that fails jointly needs one."""
        zones = self._all.page.verdicts
        jointly = union(zones.jointly_broken.values())
        return {
            rule: zones.batch.mask(
                rows and rows & ~zones.broken[rule] & (~jointly | zones.batch.possibly(rule.requires))
            )
            for rule, rows in zones.in_doubt.items()
        }

    def _better_dates(self) -> dict[int, Changes]:
        """For each application, the first later day on which it breaks the fewest rules, if that is fewer."""
        page, attempts = self._all.page, []
        for original, place in self._places.items():
            rows = self._all.runs.rows(np.array([place])).tolist() if self._breaks[place] else []
            broken = {rule: row for row in rows for rule in page.verdicts.broken_rules[row]}
            days = {day for rule, row in broken.items() for day in later_days(rule, page.rows, row)}
            attempts += [Attempt(original, {date: Range.exactly(day)}) for day in sorted(days)]
        if not attempts:
            return {}
        tried, better = self._evaluation.instead(attempts), {}
        fewest = {original: len(self._all.broken_rules[place]) for original, place in self._places.items()}
        for place, attempt in enumerate(attempts):
            if len(tried.broken_rules[place]) < fewest[attempt.original]:
                better[attempt.original], fewest[attempt.original] = attempt.changes, len(tried.broken_rules[place])
        return better


def _shortlist(proposals: list[JobChange]) -> list[JobChange]:
    """Return the few smallest proposals that contain no smaller one, then the best part-field one and the best wait."""
    kept: list[JobChange] = []
    for each in sorted(proposals, key=lambda each: each.size):
        if not any(other.is_within(each) for other in kept):
            kept.append(each)
    whole = [each for each in kept if not each.is_advice]
    on_part = [each for each in kept if each.is_advice and not each.waits]
    return [*whole[:_VERIFIED], *on_part[:1], *[each for each in kept if each.waits][:1]]
