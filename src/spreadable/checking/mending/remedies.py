"""For each application that is not allowed, the smallest changes that mend it.

Methods and dates are tried one by one, since they change the totals and the budget. `judging.repair` then moves the
other levers. Whatever it finds is judged afresh before it is offered.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from spreadable.checking.case import Case
from spreadable.checking.mending.proposals import Proposal
from spreadable.checking.mending.retrials import Attempt, Changes, Retrials
from spreadable.facts.fact import Level
from spreadable.facts.glossary import FACTS
from spreadable.facts.work import before_rain, date, depth_in, form, id_, incorporation_hours, method
from spreadable.judging.amounts import weighed
from spreadable.judging.answers import results
from spreadable.judging.applications import Applications
from spreadable.judging.dates import later_days
from spreadable.judging.levers import DELAY
from spreadable.judging.repair import Goal, repairs
from spreadable.judging.results import OtherField, Remedy, Result, Verdict
from spreadable.judging.runs import Runs
from spreadable.judging.verdicts import union
from spreadable.law.rule import Rule
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.ranges import Range

OFFERED = 3
"""Also the most changes that are worth making only to avoid a question."""
_VERIFIED = OFFERED + 2
_ZONES_AT_ONCE = 4_096
NOTHING_HELPS = "No change of rate, method, tillage, distance or date makes this legal."

_ANOTHER_DAY: Changes = {fact: None for fact in FACTS.values() if fact.level is Level.DAY and fact is not before_rain}


@dataclass
class _WaysOut:
    remedies: list[Remedy] = field(default_factory=list)
    partial: list[Remedy] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    other_fields: tuple[OtherField, ...] = ()
    is_stuck: bool = True
    """Whether no change was found that lets any of the field take manure in that weather."""


def remedied(case: Case, applications: Applications, only: Mask | None = None) -> Iterator[Result]:
    """The results of some applications, each with its remedies."""
    only = np.ones(len(applications.index), np.bool_) if only is None else only
    zones = applications.page.verdicts
    wanted = np.flatnonzero(only & applications.any(zones.prohibited | zones.cannot_tell))
    retrials, found = Retrials(case), dict[int, _WaysOut]()
    batches = np.cumsum(applications.runs.lengths[wanted]) // _ZONES_AT_ONCE
    for places in np.split(wanted, np.flatnonzero(np.diff(batches)) + 1) if len(wanted) else ():
        found |= _Search(case, retrials, applications, places).ways_out()

    prohibited = only & ~applications.any(applications.page.batch.everyone ^ zones.prohibited)
    stuck = [place for place in applications.index[prohibited].tolist() if found[place].is_stuck]
    for place in stuck:
        found[place].advice = found[place].advice or [NOTHING_HELPS]
    if stuck and case.farm:
        from spreadable.checking.mending.elsewhere import other_fields  # Loads the geometry.

        for place, fields in other_fields(case, case.farm, stuck).items():
            found[place].other_fields = fields
    for place, result in zip(applications.index[only].tolist(), results(applications, only), strict=True):
        if ways := found.get(place):
            yield replace(
                result,
                remedies=tuple(ways.remedies),
                partial_remedies=tuple(ways.partial),
                advice=tuple(ways.advice),
                other_fields=ways.other_fields,
            )
        else:
            yield result


class _Search:
    def __init__(self, case: Case, retrials: Retrials, applications: Applications, places: Ints) -> None:
        self._case, self._retrials, self._all = case, retrials, applications
        self._places = dict(zip(applications.index[places].tolist(), places.tolist(), strict=True))
        """By each application's place in the log, its place among `applications`."""
        self._breaks = applications.any(applications.page.verdicts.prohibited)
        self._weighed = weighed(applications.page.rows)

    def ways_out(self) -> dict[int, _WaysOut]:
        found = {original: _WaysOut() for original in self._places}
        proposals = self._proposals()
        for each, verdict, needs in self._verified([each for at in self._places for each in _shortlist(proposals[at])]):
            ways, place = found[each.original], self._places[each.original]
            if each.is_advice:
                if each.waits or not ways.remedies:
                    ways.advice.append(f"{each.text}.")
                    ways.partial += [] if each.waits else [Remedy(each.text, each.set, verdict, needs)]
                    ways.is_stuck &= each.waits
            elif len(ways.remedies) < OFFERED and (self._breaks[place] or verdict is Verdict.ALLOWED):
                moot = () if self._breaks[place] else self._all.needs[place]
                ways.remedies.append(Remedy(each.text + each.mooting(moot), each.set, verdict, needs))
                ways.is_stuck = False
        return found

    def _verified(self, proposals: list[Proposal]) -> Iterator[tuple[Proposal, Verdict, tuple[str, ...]]]:
        """Those that break no rule, with what is then unknown. A new date is also judged with its weather blank."""
        attempts = [
            [Attempt(each.original, each.changes), Attempt(each.original, {**_ANOTHER_DAY, **each.changes})]
            if date in each.changes
            else [Attempt(each.original, each.changes)]
            for each in proposals
        ]
        if not attempts:
            return
        tried, runs = self._retrials.judge(list(chain(*attempts))), Runs(np.array(list(map(len, attempts))))
        prohibited, ids = tried.page.verdicts.prohibited, tried.page.judgement.rows[id_]
        broken, closed = runs.any(tried.any(prohibited)), runs.reduce(np.maximum, tried.acres(prohibited))
        for place, (each, last) in enumerate(zip(proposals, (runs.first + runs.lengths - 1).tolist(), strict=True)):
            if not broken[place] or (each.closed_acres and round(closed[place] - each.closed_acres, 6) <= 0):
                needs = (*(fact.name for fact in tried.needs[last]), *tried.earlier_needs.names(last, ids))
                yield each, tried.verdict[last], needs

    def _proposals(self) -> dict[int, list[Proposal]]:
        dates = self._better_dates()
        attempts = [
            Attempt(original, {**when, **way})
            for original in self._places
            for when in [{}, *([dates[original]] if original in dates else [])]
            for way in self._ways(original)
        ]
        goal, found = self._goal(attempts), defaultdict(list)
        for repair in repairs(self._retrials.judge(attempts), goal):
            if goal.may_delay[repair.application] and DELAY not in repair.moves:
                continue
            attempt = attempts[repair.application]
            proposal = Proposal.of(self._case, attempt, repair)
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
            if methods != ["surface"]:
                never: Changes = {incorporation_hours: incorporation_hours.words["never"]}
                yield {method: method.bits("surface"), **(never if rows.stated(incorporation_hours)[row] else {})}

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
        """Where rules prohibit only jointly, it is not known which applies, so all that would fail are mended."""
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
        tried, better = self._retrials.judge(attempts), {}
        fewest = {original: len(self._all.broken_rules[place]) for original, place in self._places.items()}
        for place, attempt in enumerate(attempts):
            if len(tried.broken_rules[place]) < fewest[attempt.original]:
                better[attempt.original], fewest[attempt.original] = attempt.changes, len(tried.broken_rules[place])
        return better


def _shortlist(proposals: list[Proposal]) -> list[Proposal]:
    """The smallest few with none that a smaller one makes pointless; then the best of each kind of advice."""
    kept: list[Proposal] = []
    for each in sorted(proposals, key=lambda each: each.size):
        if not any(other.is_within(each) for other in kept):
            kept.append(each)
    whole = [each for each in kept if not each.is_advice]
    on_part = [each for each in kept if each.is_advice and not each.waits]
    return [*whole[:_VERIFIED], *on_part[:1], *[each for each in kept if each.waits][:1]]
