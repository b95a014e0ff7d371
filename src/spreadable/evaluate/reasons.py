"""Why a job may not go ahead as it is: one reason for each cause on the ground, with all its paragraphs."""

import datetime as dt
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from spreadable.evaluate.field_sides import FieldSides
from spreadable.evaluate.map_facts import THE_MAP
from spreadable.facts import surroundings
from spreadable.facts.fact import NumberFact
from spreadable.judging.applications import Applications
from spreadable.judging.coded import Coded
from spreadable.judging.findings import arrays, evidence_of_breach, outcome_table, row_keys
from spreadable.judging.outcomes import Reason
from spreadable.judging.runs import field_number, zone_acres
from spreadable.land.site import Site
from spreadable.law.causes import KEEP_AWAY, Cause, Saying, distance_of
from spreadable.law.rule import RECALLED, Rule
from spreadable.logic.batch import RowSet
from spreadable.logic.columns import Ints, Mask
from spreadable.logic.conditions import All, AnyOf, Condition, Not, Wrapper
from spreadable.logic.ranges import Range
from spreadable.logic.terms import AtMost, Number, WithinTable
from spreadable.logic.units import COUNT, FEET
from spreadable.logic.wording import Narrator
from spreadable.phrases import listed

_FEATURES = {
    surroundings.community_well_ft: ("any community well", "well"),
    surroundings.private_well_ft: ("any private well", "well"),
    surroundings.conduit_ft: ("any sinkhole or quarry", "sinkhole"),
    surroundings.channel_ft: ("any channel to a well or sinkhole", "channel"),
    surroundings.depression_ft: ("any closed depression", "depression"),
    surroundings.stream_ft: ("any stream", "stream"),
    surroundings.lake_ft: ("any lake or pond", "lake"),
    surroundings.water_conduit_ft: ("any ditch or tile inlet", "ditch"),
    surroundings.wetland_ft: ("any wetland", "wetland"),
    surroundings.drainageway_ft: ("any drainageway downslope", "drainageway"),
    surroundings.dwelling_ft: ("any dwelling", "dwelling"),
}
"""What a driver calls each feature when it has no name, and the word that follows a name."""
_KINDS = {noun for _, noun in _FEATURES.values()} | {"quarry", "creek", "river", "pond", "marsh", "inlet", "waterway"}
_MOST_NAMED, _LONG_NAME = 2, 2


class Context(Struct, frozen=True):
    """What answers are worded with, beyond their facts."""

    site: Site | None = None
    field_names: Sequence[str] = ()
    today: dt.date | None = None
    ahead: bool = False
    """Whether the jobs are yet to be done, whatever their dates."""


class _Said(NamedTuple):
    """One rule's explanation of why it fails on one row."""

    about: Cause | NumberFact
    """A cause, or the distance to a feature."""
    words: str
    """A sentence, or for a feature the distance to keep."""
    limit: float
    """The lower, the stricter. A distance is in feet, and negative."""
    is_unchecked: bool = False


class _Breach(NamedTuple):
    rule: Rule
    said: _Said
    rows: list[int]


class Reasons:
    """Puts the reasons for some jobs' answers into words. Rows that are alike to a rule share its wording."""

    def __init__(self, jobs: Applications, context: Context, sides: FieldSides, *, done: bool) -> None:
        self.sides = sides
        self._jobs, self._page, self._site, self._done = jobs, jobs.page, context.site, done
        self._masks: dict[int, Mask] = {}
        """A cache of row sets as masks, keyed by `id`, since hashing a long set is slow."""
        self._outcomes: dict[Rule, NDArray[np.uint8]] = {}
        self._kinds: dict[Rule, NDArray[np.void]] = {}
        self._said: dict[tuple[Rule, bytes], list[_Said]] = {}
        self._names: dict[tuple[NumberFact, int, float], list[str]] = {}
        self._mapped: dict[NumberFact, Mask] = {}
        self._unchecked: dict[tuple[Rule, bytes], bool] = {}
        self._acres = self._page.rows.given(zone_acres).low

    def of(self, place: int, rules: Sequence[Rule], among: Mapping[Rule, RowSet]) -> list[Reason]:
        """Return the reasons that `rules` give for the job at `place`, most acres first. `among` has their rows."""
        first = self._jobs.runs.first.item(place)
        rows = slice(first, first + self._jobs.runs.lengths.item(place))
        by_cause: dict[Cause | NumberFact, list[_Breach]] = {}
        for rule in rules:
            found: dict[_Said, list[int]] = {}
            for kind, alike in self._by_kind(rule, first + self._mask(among[rule])[rows].nonzero()[0]).items():
                for said in self._says(rule, kind, alike[0]):
                    found.setdefault(said, []).extend(alike)
            for said, where in found.items():
                by_cause.setdefault(said.about, []).append(_Breach(rule, said, where))
        reasons = (self._reason(place, each) for each in by_cause.values())
        return sorted(reasons, key=lambda each: (-(each.acres or 0), each.cause.is_of_the_job))

    @cached_property
    def main_causes(self) -> Coded[Cause | None]:
        """Each job's cause that closes most ground, if it breaks a rule. This puts nothing into words."""
        closed: dict[Cause, RowSet] = {}
        for rule, rows in self._page.verdicts.broken.items():
            unsaid = rows
            for saying in (each for each in rule.says if rows and each is not KEEP_AWAY):
                sure = rows & self._page.batch.surely(saying.when)
                closed[saying.cause], unsaid = closed.get(saying.cause, 0) | sure, unsaid & ~sure
            if unsaid:
                closed[rule.says[0].cause] = closed.get(rule.says[0].cause, 0) | unsaid
        causes = sorted(closed, key=lambda cause: cause.is_of_the_job)
        sizes = [
            self._jobs.any(rows) * (1 + np.nan_to_num(self._jobs.acres(rows)).round(4))
            for rows in map(closed.__getitem__, causes)
        ]
        return Coded(np.argmax([np.zeros(len(self._jobs.index)), *sizes], axis=0), [None, *causes])

    def feature(self, place: int, distance: NumberFact, feet: float) -> str:
        """Return what to call the features of one kind that lie within `feet` of a job's field."""
        return self._feature(distance, feet, self._jobs.runs.first.item(place))

    def _mask(self, rows: RowSet) -> Mask:
        if id(rows) not in self._masks:
            self._masks[id(rows)] = self._page.batch.mask(rows) & self._jobs.covered
        return self._masks[id(rows)]

    def _by_kind(self, rule: Rule, rows: Ints) -> dict[bytes, list[int]]:
        """Group `rows` by the outcomes of the rule's tests and by the numbers that its message shows."""
        if rule not in self._kinds:
            self._outcomes[rule] = outcome_table(self._page, (rule.lawful, *(each.when for each in rule.says)))
            shown = (end for each in rule.says for term in each.shows for end in arrays(self._page.rows[term]))
            self._kinds[rule] = row_keys([self._outcomes[rule], *shown])
        found: dict[bytes, list[int]] = {}
        for row, kind in zip(rows.tolist(), self._kinds[rule][rows].tolist(), strict=True):
            found.setdefault(kind, []).append(row)
        return found

    def _says(self, rule: Rule, kind: bytes, row: int) -> list[_Said]:
        if (key := (rule, kind)) not in self._said:
            narrator, alike = Narrator(self._page.batch, row), (rule, self._outcomes[rule][row].tobytes())
            if alike not in self._unchecked:
                self._unchecked[alike] = evidence_of_breach(narrator, rule) is RECALLED
            self._said[key] = [each._replace(is_unchecked=self._unchecked[alike]) for each in _sayings(narrator, rule)]
        return self._said[key]

    def _reason(self, place: int, breaches: list[_Breach]) -> Reason:
        """Merge breaches with one cause into a `Reason`, worded as the strictest, or on a tie the largest."""
        breaches.sort(key=lambda each: (each.said.limit, -(self._size(each.rows) or 0), each.said.is_unchecked))
        _, said, rows = breaches[0]
        ground = {row for each in breaches for row in each.rows}
        reason = Reason(
            said.words,
            tuple(dict.fromkeys(each.rule.cite for each in breaches)),
            self._size(ground),
            said.about if isinstance(said.about, Cause) else Cause.FEATURE,
            tuple(dict.fromkeys(each.rule.cite for each in breaches if each.said.is_unchecked)),
        )
        if isinstance(said.about, Cause):
            return replace(reason, where=self.sides.of(place, ground))
        setback = said.about.name, -said.limit
        feature = self._feature(said.about, -said.limit, rows[0])
        text = (
            KEEP_AWAY.sentence.format(distance=said.words, feature=feature) if said.limit else f"Stay out of {feature}."
        )
        return replace(reason, text=f"Manure must s{text[1:]}" if self._done else text, setback=setback)

    def _size(self, rows: Sequence[int] | set[int]) -> float | None:
        acres = sum(map(self._acres.item, rows))
        return None if math.isnan(acres) else round(acres, 4)

    def _from_the_map(self, distance: NumberFact) -> Mask:
        if distance not in self._mapped:
            sources = self._page.judgement.known.sources(distance, self._page.index)
            self._mapped[distance] = np.array([each == THE_MAP for each in sources.labels])[sources.codes]
        return self._mapped[distance]

    def _feature(self, distance: NumberFact, feet: float, row: int) -> str:
        """Return the names of the mapped features within `feet` of a row's field, or else what kind they are."""
        unnamed, noun = _FEATURES[distance]
        number = self._page.rows.given(field_number).low.item(row)
        if not self._site or math.isnan(number) or not self._from_the_map(distance)[row]:
            return unnamed
        if (key := (distance, int(number), feet)) not in self._names:
            from spreadable.land.distances import names_near  # Loads Shapely.

            self._names[key] = names_near(self._site, *key)
        names = self._names[key]
        if not 0 < len(names) <= _MOST_NAMED or not all(names):
            return unnamed
        said = [_named(name, noun) for name in names]
        if len(said) > 1 and said == [f"the {name} {noun}" for name in names] and noun == "well":
            return f"the {listed(names)} wells"
        return listed(said)


def _named(name: str, noun: str) -> str:
    if not _KINDS.isdisjoint(name.casefold().split()):
        return f"the {name[4:]}" if name.startswith("The ") else name
    if len(name.split()) > _LONG_NAME:
        return f'the {noun} "{name}"'
    return f"{noun} {name}" if any(map(str.isdigit, name)) else f"the {name} {noun}"


def _sayings(narrator: Narrator, rule: Rule) -> list[_Said]:
    """Return the rule's words for each way in which a row surely fails it; or else for the first in which it may."""
    sentences = [each for each in rule.says if each is not KEEP_AWAY]
    setbacks = _setbacks(narrator, rule.satisfied)[1] if KEEP_AWAY in rule.says else []
    sure = [
        *(_kept(test) for test in setbacks if narrator.is_sure(test)),
        *(_filled(narrator, each) for each in sentences if narrator.is_sure(each.when)),
    ]
    possible = [
        *map(_kept, setbacks),
        *(_filled(narrator, each) for each in sentences if not narrator.is_sure(each.when, False)),
    ]
    return sure or possible[:1] or [_Said(sentences[0].cause if sentences else Cause.FEATURE, rule.summary, math.inf)]


def _setbacks(narrator: Narrator, condition: Condition) -> tuple[int, list[AtMost]]:
    """Return whether keeping setbacks would satisfy `condition`, and the tests for the shortest such setbacks.

    The first value is 0 if it would, 1 if it might, and 2 if it would not.
    """
    match condition:
        case _ if narrator.is_sure(condition):
            return 0, []
        case Not(AtMost(term) as test) if distance_of(term):
            return 0, [test]
        case All(parts):
            found = [_setbacks(narrator, part) for part in parts]
            return max(lack for lack, _ in found), [test for _, tests in found for test in tests]
        case AnyOf(parts) if parts:
            found = [_setbacks(narrator, part) for part in parts]
            return min(found, key=lambda each: (each[0], max((test.edge for test in each[1]), default=math.inf)))
        case Wrapper(inner) if not isinstance(condition, Not):
            return _setbacks(narrator, inner)
    return 1 + narrator.is_sure(condition, False), []


def _kept(test: AtMost) -> _Said:
    distance = f"{'at least' if test.strict else 'more than'} {test.limit}"
    return _Said(distance_of(test.term) or Cause.FEATURE, distance, -test.limit.to(FEET))


def _filled(narrator: Narrator, saying: Saying) -> _Said:
    limit, words = next(_limits(narrator, saying.when)) if "{limit}" in saying.sentence else (math.inf, "")
    amounts = [_amount(narrator, each, 0) for each in saying.shows]
    if len(set(amounts)) < len(amounts):
        amounts = [_amount(narrator, each, 2) for each in saying.shows]
    return _Said(saying.cause, saying.sentence.format(*amounts, limit=words), limit)


def _limits(narrator: Narrator, condition: Condition) -> Iterator[tuple[float, str]]:
    """Yield each limit in `condition` as (number, words). For a table, it is the strictest of the row's soils."""
    for part in condition.walk():
        if isinstance(part, WithinTable):
            soils = part.by.named(narrator.batch.rows[part.by].at(narrator.row))
            limits = sorted(part.limits[soil].value for soil in soils)
            least, most = (Range.exactly(limits[end]) for end in (0, -1))
            yield least.low, least.words(part.term.unit) + f" ({most.words(COUNT)} on the best soil)" * (least != most)
        elif isinstance(part, AtMost):
            yield part.limit.value, str(part.limit)


def _amount(narrator: Narrator, term: Number, places: int) -> str:
    value = narrator.batch.rows[term].at(narrator.row)
    low, high = (round(max(end, 0), places) if math.isfinite(end) else end for end in (value.low, value.high))
    return Range(low, high).words(term.unit)
