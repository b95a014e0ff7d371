"""NR 151.075(13) to (16): distances from wells, conduits, channels and closed depressions."""

from collections.abc import Callable, Iterator

from spreadable.facts.fact import NumberFact
from spreadable.facts.soil import slope_pct
from spreadable.facts.surroundings import (
    channel_ft,
    community_well_ft,
    conduit_ft,
    depression_ft,
    drains_to_depression,
    private_well_ft,
    upslope_of_conduit,
    upslope_of_well,
)
from spreadable.facts.weather import rain_24h_in
from spreadable.facts.work import before_rain, incorporation_hours
from spreadable.law.common import NO_INCHES, incorporated, incorporated_within, injected, kept_from, worked_in_within
from spreadable.law.nr151.definitions import Terms
from spreadable.law.nr151.general import on_thin_ground_only
from spreadable.law.rule import RECALLED, Caution, Clause, Duty, Evidence, Figure, Provision, Rule
from spreadable.logic.conditions import Condition
from spreadable.logic.terms import Number
from spreadable.logic.units import FEET, HOURS, PERCENT, Quantity

same_pass = incorporation_hours <= Quantity(0, HOURS)
dry_forecast = rain_24h_in <= NO_INCHES
ahead_of_rain = same_pass | dry_forecast | before_rain.yes


def provisions(terms: Terms) -> Iterator[Provision]:
    for rule in _distances(terms):
        yield from on_thin_ground_only(terms, rule)
    for rule in _depressions(terms):
        yield from on_thin_ground_only(terms, rule)
        if before_rain in rule.inputs:
            yield _caught_by_rain(terms, rule)
    yield Duty(
        name="manure-stays-put",
        cite="NR 151.075(16)",
        summary="Manure must stay where it was put, so that the setbacks still hold afterwards.",
        evidence=terms.edition.as_proposed,
        applies=terms.in_scope,
    )


def _distances(terms: Terms) -> Iterator[Rule]:
    evidence = terms.edition.as_proposed

    def setback(name: str, figure: Figure, summary: str, requires: Condition, reading: str = "") -> Rule:
        return Rule(name=name, cite=figure.cite, summary=summary, evidence=evidence, requires=requires, reading=reading)

    community = Figure(1_000, FEET, "setback from a community well", "NR 151.075(13)(a)", evidence)
    yield setback(
        "silurian-community-well",
        community,
        f"No spreading within {community} of a community well.",
        kept_from(community_well_ft) > community,
        reading='"Within" a distance includes that distance, here and in every setback.',
    )
    private = Figure(250, FEET, "setback from a private well", "NR 151.075(13)(b)", evidence)
    yield setback(
        "silurian-private-well",
        private,
        f"No spreading within {private} of a private or non-community well.",
        kept_from(private_well_ft) > private,
    )
    upslope = Figure(300, FEET, "setback upslope of a conduit", "NR 151.075(13)(c)", evidence)
    downslope = Figure(100, FEET, "setback downslope of a conduit", "NR 151.075(13)(c)", evidence)
    yield setback(
        "silurian-conduit",
        upslope,
        f"No spreading within {upslope} upslope, or {downslope} downslope, of a direct conduit to groundwater.",
        clear_of_conduits(upslope, downslope, kept_from),
        reading="A well is a direct conduit too. Flat ground counts as upslope.",
    )
    channel = Figure(100, FEET, "setback from a flow channel", "NR 151.075(13)(d)", evidence)
    yield setback(
        "silurian-channel",
        channel,
        f"No spreading within {channel} of a flow channel that leads to a well or other conduit.",
        kept_from(channel_ft) > channel,
    )


def clear_of_conduits(upslope: Figure, downslope: Figure, distance: Callable[[NumberFact], Number]) -> Condition:
    conduit, well = distance(conduit_ft), distance(private_well_ft)
    return ((conduit > upslope) | (upslope_of_conduit.no & (conduit > downslope))) & (
        (well > upslope) | (upslope_of_well.no & (well > downslope))
    )


def _depressions(terms: Terms) -> Iterator[Rule]:
    pick, evidence = terms.edition.pick, terms.edition.as_proposed
    reading = "`before_rain` matters only when rain is forecast and incorporation is not in the same pass."

    near = Figure(100, FEET, "reach of a closed depression", "NR 151.075(14)", evidence)
    delay = Figure(24, HOURS, "time to incorporate near a closed depression", "NR 151.075(14)", evidence)
    yield Rule(
        name="near-closed-depression",
        cite=near.cite,
        summary=f"Within {near} of a closed depression, manure must be injected, or incorporated within {delay} and "
        "before rain, unless the field has cover.",
        evidence=evidence,
        applies=depression_ft <= near,
        requires=injected | (incorporated_within(delay) & ahead_of_rain),
        unless=terms.cover,
        reading=f"{reading} `setbacks_kept` does not settle this distance, since manure may go there.",
    )

    steep = Figure(6, PERCENT, "slope that drains to a closed depression", "NR 151.075(15)", evidence)
    delay = Figure(24, HOURS, "time to incorporate on such a slope", "NR 151.075(15)", evidence)
    in_time = worked_in_within(delay)
    yield Rule(
        name="slope-to-closed-depression",
        cite=steep.cite,
        summary=f"On slopes of {steep} or more whose channels drain to a closed depression, manure must be worked in "
        f"within {delay}{pick(in_force=' and before rain', proposal='')}, unless the field has cover.",
        evidence=evidence,
        applies=(slope_pct >= steep) & drains_to_depression.yes,
        requires=pick(in_force=in_time & (injected | Clause(ahead_of_rain, steep.cite, RECALLED)), proposal=in_time),
        unless=terms.cover,
        reading=pick(in_force=reading, proposal=""),
    )


def _caught_by_rain(terms: Terms, rule: Rule) -> Caution:
    rained_on = incorporated & ~same_pass & dry_forecast & before_rain.no
    return Caution(
        name=f"{rule.name}-caught-by-rain",
        cite=rule.cite,
        summary="No rain was forecast, but the log says that rain came before the tillage. The paragraph speaks of "
        "rain, not of its forecast.",
        evidence=Evidence.weakest(rule.evidence, *(each.evidence for each in rule.walk() if isinstance(each, Clause))),
        applies=terms.in_scope & rule.applies & rule.requires & ~rule.unless & rained_on,
    )
