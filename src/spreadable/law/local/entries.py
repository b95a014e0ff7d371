"""The three kinds of local rule and where they apply, as plain values, and the `Rule` that each one makes."""

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from spreadable.errors import InputError
from spreadable.facts.fact import NumberFact
from spreadable.facts.soil import bedrock_ft, silurian
from spreadable.facts.weather import frozen, saturated
from spreadable.facts.work import date, method, rate_gal_ac, rate_ton_ac
from spreadable.law.causes import KEEP_AWAY, Cause, Saying
from spreadable.law.common import day_of_year, in_counties, kept_from, snowy, spread
from spreadable.law.nr243.definitions import liquid, solid
from spreadable.law.rule import CHECKED, Evidence, Figure, Rule
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.conditions import Condition, all_of, any_of
from spreadable.logic.units import DATE, GAL_PER_ACRE, TON_PER_ACRE, Quantity, day_number

FORMS = {"liquid": liquid, "solid": solid}
GROUNDS = {"frozen": frozen.yes, "snow-covered": snowy, "saturated": saturated.yes}


@dataclass(frozen=True)
class Season:
    """The same days of every year, both ends included. It may span the new year."""

    first: Quantity
    last: Quantity

    @property
    def holds(self) -> Condition:
        ends = day_of_year >= self.first, day_of_year <= self.last
        within = all_of(*ends) if self.first.value <= self.last.value else any_of(*ends)
        return within.called(f"the date is {self}", f"the date is not {self}")

    def __str__(self) -> str:
        return f"from {self.first} to {self.last}"


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Where and when a local rule applies. Every limit given must hold; within a list, any one will do."""

    counties: tuple[str, ...] = ()
    silurian: bool = False
    bedrock_within: Quantity | None = None
    starts: dt.date | None = None
    form: str | None = None
    methods: tuple[str, ...] = ()
    """If empty, every method of spreading by machine."""
    grounds: tuple[str, ...] = ()
    season: Season | None = None

    @property
    def in_force(self) -> Condition:
        """Whether the rule binds this ground on this day."""
        return all_of(*self._in_force())

    def _in_force(self) -> Iterator[Condition]:
        if self.counties:
            yield in_counties(*self.counties)
        if self.silurian:
            yield silurian.yes
        if self.bedrock_within:
            yield bedrock_ft <= self.bedrock_within
        if self.starts:
            yield date >= Quantity(day_number(self.starts), DATE)

    @property
    def covers(self) -> Condition:
        """Whether an application is of the kind that the rule is about."""
        return all_of(*self._covers())

    def _covers(self) -> Iterator[Condition]:
        yield method.is_(*self.methods) if self.methods else spread
        if self.form:
            yield FORMS[self.form]
        if self.grounds:
            yield any_of(*(GROUNDS[ground] for ground in self.grounds))
        if self.season:
            yield self.season.holds

    def sentence(self, demand: str) -> str:
        """Return `demand`, such as "no {} within 300 ft of a lake", with its subject and its limits put in."""
        subject = " ".join(filter(None, (_either(self.methods), self.form, "application")))
        bedrock = "Silurian bedrock" if self.silurian else "bedrock"
        words = (
            self.counties and f"in {_either(self.counties)} County,",
            demand.format(subject),
            self.grounds and f"on {_either(self.grounds)} ground",
            self.bedrock_within and f"on {self.bedrock_within} of soil or less",
            (self.bedrock_within or self.silurian) and f"over {bedrock}",
            self.season,
        )
        text = " ".join(str(each) for each in words if each)
        since = f" In force from {Quantity(day_number(self.starts), DATE)}." if self.starts else ""
        return f"{text[0].upper()}{text[1:]}.{since}"


def _either(names: tuple[str, ...]) -> str:
    return " or ".join(names)


RATES = {GAL_PER_ACRE: ("liquid", rate_gal_ac), TON_PER_ACRE: ("solid", rate_ton_ac)}
"""The form that a cap in each unit is about, and the rate that it caps."""
PERIODS = {
    "pass": None,
    "day": Period.DAY,
    "week": Period.WEEK,
    "winter": Period.WINTER,
    "crop year": Period.CROP_YEAR,
}


@dataclass(frozen=True, kw_only=True)
class Entry(ABC):
    name: str
    cite: str
    scope: Scope
    evidence: Evidence = CHECKED
    origin: str = ""
    """The file and the line where it is defined."""

    @abstractmethod
    def rule(self) -> Rule: ...

    def _rule(self, scope: Scope, requires: Condition, summary: str, says: Saying) -> Rule:
        return Rule(
            name=self.name,
            cite=self.cite,
            summary=summary,
            evidence=self.evidence,
            applies=scope.in_force & scope.covers,
            requires=requires,
            says=(says,),
            reading=self.origin and f"As given in {self.origin}.",
        )

    def _figure(self, quantity: Quantity, about: str) -> Figure:
        return Figure(quantity.value, quantity.unit, about, self.cite, self.evidence)


@dataclass(frozen=True, kw_only=True)
class Setback(Entry):
    distances: tuple[NumberFact, ...]
    within: Quantity

    def rule(self) -> Rule:
        setback = self._figure(self.within, "setback")
        features = " or ".join(each.label.removeprefix("the distance to ") for each in self.distances)
        clear = all_of(*(kept_from(each) > setback for each in self.distances))
        return self._rule(self.scope, clear, self.scope.sentence(f"no {{}} within {setback} of {features}"), KEEP_AWAY)


@dataclass(frozen=True, kw_only=True)
class Closure(Entry):
    season: Season

    def rule(self) -> Rule:
        """Return the rule. It applies only in its season, so that it is not listed as met for the rest of the year."""
        first, last = self.season.first, self.season.last
        closed = Season(self._figure(first, "first closed day"), self._figure(last, "last closed day"))
        scope = replace(self.scope, season=closed)
        ground = f"Ground with rock {scope.bedrock_within} down or less" if scope.bedrock_within else "This ground"
        while_ = f" while {_either(scope.grounds)}" * bool(scope.grounds)
        says = Saying(Cause.SEASON, f"{ground} is closed {closed}{while_}.")
        return self._rule(scope, ~closed.holds, scope.sentence("no {}"), says)


@dataclass(frozen=True, kw_only=True)
class LocalRateCap(Entry):
    limit: Quantity
    per: str

    def rule(self) -> Rule:
        """Return the rule. Earlier passes of the capped kind count, even from before it was in force."""
        (form, rate), period = RATES[self.limit.unit], PERIODS[self.per]
        scope, limit = replace(self.scope, form=form), self._figure(self.limit, f"{form} in a {self.per}")
        total = earlier(form, rate, period, counts=scope.covers).with_this if period else rate
        says = Saying(Cause.RATE, f"The local limit is {{limit}} a {self.per}.", total > limit)
        return self._rule(scope, total <= limit, scope.sentence(f"at most {limit} a {self.per} of {{}}"), says)


LocalRules = tuple[Entry, ...]
"""What one file holds."""


def refuse_namesakes(entries: Iterable[Entry], built_in: Iterable[str] = ()) -> None:
    """Raise `InputError` if two rules share a name, since a finding is known by its rule's name."""
    taken = dict.fromkeys(built_in, "by a built-in rule")
    for entry in entries:
        if entry.name in taken:
            raise InputError(f'{entry.origin}: The name "{entry.name}" is taken {taken[entry.name]}. Choose another.')
        taken[entry.name] = f"in {entry.origin}"
