"""The assumptions that could change a job's answer, as the conditions of its headline."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from spreadable.evaluate.assumptions import ASSUMED, GROUND_STATE
from spreadable.facts import crop, fertility, weather, work
from spreadable.facts.fact import ChoiceFact, Fact
from spreadable.judging.amounts import RATES
from spreadable.judging.applications import Applications
from spreadable.judging.known import Settings, words
from spreadable.logic.columns import Column, Mask
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Input
from spreadable.phrases import listed


class Proviso(NamedTuple):
    """Words that follow "if". `{}` is the assumed value."""

    full: str
    terse: str
    """A shorter form, for a headline that would otherwise be too long."""


_KNOWN: dict[tuple[Fact[Any], ...], Proviso] = {
    (work.date,): Proviso("you spread today", "today"),
    GROUND_STATE: Proviso("the ground is dry and thawed", "dry, thawed"),
    (weather.rain_24h_in,): Proviso("no rain is forecast", "no rain forecast"),
    (work.pre_tillage_in,): Proviso("you pre-till {}", "pre-tilled {}"),
    (work.depth_in,): Proviso("manure goes at most {} deep", "{} deep"),
    (work.method,): Proviso("the method is {}", "{}"),
    (work.incorporation_hours,): Proviso("you till it in at once", "tilled at once"),
    (fertility.plan_followed, crop.a2809_gal_ac, crop.a2809_ton_ac): Proviso("the plan allows it", "within plan"),
}
_OF_THE_GROUND = {
    weather.frozen: "frost",
    weather.snow_in: "snow",
    weather.saturated: "saturated soil",
    weather.snowmelt_running: "snowmelt",
}
_NONE = Range.exactly(0)
_FAIR: Settings = {fact: fact.bits("no") if isinstance(fact, ChoiceFact) else _NONE for fact in GROUND_STATE}


def assumed_rows(jobs: Applications) -> dict[Fact[Any], Mask]:
    """Return each assumed fact, with a mask of the rows in which it is assumed."""
    page, known = jobs.page, jobs.page.judgement.known
    assumed = (fact for fact, origins in known.origins.items() if any(name == ASSUMED for name, _ in origins))
    sources = {fact: known.sources(fact, page.index) for fact in assumed}
    return {fact: np.array([name == ASSUMED for name in each.labels])[each.codes] for fact, each in sources.items()}


def provisos(jobs: Applications, assumed: dict[Fact[Any], Mask]) -> Iterator[tuple[int, Proviso]]:
    """Yield a job's place and a proviso, wherever some zone's verdict would differ without what was `assumed`."""
    page, named = jobs.page, {*RATES, *(fact for facts in _KNOWN for fact in facts)}
    others = {(fact,): Proviso(f"{fact.label} is {{}}", "{}") for fact in assumed if fact not in named}
    for facts, proviso in (_KNOWN | others).items():
        blanked: dict[Input[Any], Column] = {
            fact: fact.blanks(page.rows.size).where(assumed[fact], page.rows.given(fact))
            for fact in facts
            if fact in assumed
        }
        if not blanked:
            continue
        before, after, fact = page.verdicts, page.changed(blanked).verdicts, facts[0]
        differs = jobs.any((before.allowed ^ after.allowed) | (before.prohibited ^ after.prohibited))
        for place in np.flatnonzero(differs).tolist():
            value = page.rows[fact].at(jobs.runs.first.item(place))
            if fact is work.method and work.incorporation_hours in assumed:
                continue
            if facts is GROUND_STATE:
                yield place, _of_the_ground(jobs, place, assumed)
            elif fact in (weather.rain_24h_in, work.incorporation_hours) and value != _NONE:
                yield place, Proviso(f"{fact.label} is {words(fact, value)}", words(fact, value))
            else:
                yield place, Proviso(*(each.format(words(fact, value)) for each in proviso))


def _of_the_ground(jobs: Applications, place: int, assumed: dict[Fact[Any], Mask]) -> Proviso:
    """Return the proviso for a job's ground. If some of its state was given, only the rest is a condition."""
    row = jobs.runs.first.item(place)
    absent = [name for fact, name in _OF_THE_GROUND.items() if fact in assumed and assumed[fact][row]]
    if all(jobs.page.rows[fact].at(row) == fair for fact, fair in _FAIR.items()):
        return _KNOWN[GROUND_STATE]
    return Proviso(f"there is no {listed(absent, ' or ')}", f"no {listed(absent, ' or ')}")
