"""The three kinds of local rule, as plain values that can be hashed, and the `Rule` that each one makes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace

from spreadable.errors import InputError
from spreadable.facts.fact import NumberFact
from spreadable.facts.work import rate_gal_ac, rate_ton_ac
from spreadable.law.common import kept_from
from spreadable.law.local.scope import Scope, Season
from spreadable.law.rule import CHECKED, Evidence, Figure, Rule
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.conditions import Condition, all_of
from spreadable.logic.units import GAL_PER_ACRE, TON_PER_ACRE, Quantity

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
    """The file and the line that name it."""

    @abstractmethod
    def rule(self) -> Rule: ...

    def _rule(self, scope: Scope, requires: Condition, summary: str) -> Rule:
        return Rule(
            name=self.name,
            cite=self.cite,
            summary=summary,
            evidence=self.evidence,
            applies=scope.in_force & scope.covers,
            requires=requires,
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
        return self._rule(self.scope, clear, self.scope.sentence(f"no {{}} within {setback} of {features}"))


@dataclass(frozen=True, kw_only=True)
class Closure(Entry):
    season: Season

    def rule(self) -> Rule:
        """It applies only in its season, so that it is not listed as met for the rest of the year."""
        first, last = self.season.first, self.season.last
        closed = Season(self._figure(first, "first closed day"), self._figure(last, "last closed day"))
        scope = replace(self.scope, season=closed)
        return self._rule(scope, ~closed.holds, scope.sentence("no {}"))


@dataclass(frozen=True, kw_only=True)
class RateCap(Entry):
    limit: Quantity
    per: str

    def rule(self) -> Rule:
        """Earlier passes count if they are of the kind that is capped, even from before the rule was in force."""
        (form, rate), period = RATES[self.limit.unit], PERIODS[self.per]
        scope, limit = replace(self.scope, form=form), self._figure(self.limit, f"{form} in a {self.per}")
        total = earlier(form, rate, period, counts=scope.covers).with_this if period else rate
        return self._rule(scope, total <= limit, scope.sentence(f"at most {limit} a {self.per} of {{}}"))


LocalRules = tuple[Entry, ...]
"""What one file holds."""


def refuse_namesakes(entries: Iterable[Entry], built_in: Iterable[str] = ()) -> None:
    """A finding is known by its rule's name, so no two rules may share one."""
    taken = dict.fromkeys(built_in, "by a built-in rule")
    for entry in entries:
        if entry.name in taken:
            raise InputError(f'{entry.origin}: The name "{entry.name}" is taken {taken[entry.name]}. Choose another.')
        taken[entry.name] = f"in {entry.origin}"
