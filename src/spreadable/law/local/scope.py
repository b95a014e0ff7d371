"""Where, when and to what a local rule applies."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

from spreadable.facts.soil import bedrock_ft, silurian
from spreadable.facts.weather import frozen, saturated
from spreadable.facts.work import date, method
from spreadable.law.common import day_of_year, snowy, spread
from spreadable.law.counties import in_counties
from spreadable.law.nr243.definitions import liquid, solid
from spreadable.logic.conditions import Condition, all_of, any_of
from spreadable.logic.units import DATE, Quantity, day_number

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
    """Every limit that is given must hold. Within a limit that lists several things, any one will do."""

    counties: tuple[str, ...] = ()
    silurian: bool = False
    bedrock_within: Quantity | None = None
    starts: dt.date | None = None
    form: str | None = None
    methods: tuple[str, ...] = ()
    """With none, every way of spreading by machine."""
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
        """A demand such as "no {} within 300 ft of a lake", with its subject and its limits put in."""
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
