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
from spreadable.law.causes import KEEP_AWAY, Cause, Saying
from spreadable.law.common import NO_INCHES, incorporated, incorporated_within, injected, kept_from, worked_in_within
from spreadable.law.nr151.definitions import cover, in_scope
from spreadable.law.nr151.general import on_thin_ground_only
from spreadable.law.rule import CORROBORATED, RECALLED, Caution, Clause, Duty, Evidence, Figure, Provision, Rule
from spreadable.logic.conditions import Condition
from spreadable.logic.terms import Number
from spreadable.logic.units import FEET, HOURS, PERCENT, Quantity

UPSLOPE = Figure(300, FEET, "setback upslope of a conduit", "NR 151.075(13)(c)", CORROBORATED)

same_pass = incorporation_hours <= Quantity(0, HOURS)
dry_forecast = rain_24h_in <= NO_INCHES
ahead_of_rain = same_pass | dry_forecast | before_rain.yes
before_rain_on_a_slope = injected | Clause(ahead_of_rain, "NR 151.075(15)", RECALLED)

RAIN_READING = "`before_rain` matters only when rain is forecast and incorporation is not in the same pass."


def provisions() -> Iterator[Provision]:
    for rule in _distances():
        yield from on_thin_ground_only(rule)
    for rule in _depressions():
        yield from on_thin_ground_only(rule)
        if before_rain in rule.inputs:
            yield _caught_by_rain(rule)
    yield Duty(
        name="manure-stays-put",
        cite="NR 151.075(16)",
        summary="Manure must stay where it was put, so that the setbacks still hold afterwards.",
        evidence=CORROBORATED,
        applies=in_scope,
    )


def _distances() -> Iterator[Rule]:
    def setback(name: str, figure: Figure, summary: str, requires: Condition, reading: str = "") -> Rule:
        return Rule(
            name=name,
            cite=figure.cite,
            summary=summary,
            evidence=CORROBORATED,
            requires=requires,
            says=(KEEP_AWAY,),
            reading=reading,
        )

    community = Figure(1_000, FEET, "setback from a community well", "NR 151.075(13)(a)", CORROBORATED)
    yield setback(
        "silurian-community-well",
        community,
        f"No spreading within {community} of a community well.",
        kept_from(community_well_ft) > community,
        reading='"Within" a distance includes that distance, here and in every setback.',
    )
    private = Figure(250, FEET, "setback from a private well", "NR 151.075(13)(b)", CORROBORATED)
    yield setback(
        "silurian-private-well",
        private,
        f"No spreading within {private} of a private or non-community well.",
        kept_from(private_well_ft) > private,
    )
    downslope = Figure(100, FEET, "setback downslope of a conduit", "NR 151.075(13)(c)", CORROBORATED)
    yield setback(
        "silurian-conduit",
        UPSLOPE,
        f"No spreading within {UPSLOPE} upslope, or {downslope} downslope, of a direct conduit to groundwater.",
        clear_of_conduits(UPSLOPE, downslope, kept_from),
        reading="A well is a direct conduit too. Flat ground counts as upslope.",
    )
    channel = Figure(100, FEET, "setback from a flow channel", "NR 151.075(13)(d)", CORROBORATED)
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


def _depressions() -> Iterator[Rule]:
    near = Figure(100, FEET, "reach of a closed depression", "NR 151.075(14)", CORROBORATED)
    delay = Figure(24, HOURS, "time to incorporate near a closed depression", "NR 151.075(14)", CORROBORATED)
    yield Rule(
        name="near-closed-depression",
        cite=near.cite,
        summary=f"Within {near} of a closed depression, manure must be injected, or incorporated within {delay} and "
        "before rain, unless the field has cover.",
        evidence=CORROBORATED,
        applies=depression_ft <= near,
        requires=injected | (incorporated_within(delay) & ahead_of_rain),
        unless=cover,
        says=(
            Saying(
                Cause.ON_THE_SURFACE,
                f"Within {near} of a closed depression, it must be worked in within {delay}, before rain.",
            ),
        ),
        reading=f"{RAIN_READING} `setbacks_kept` does not settle this distance, since manure may go there.",
    )

    steep = Figure(6, PERCENT, "slope that drains to a closed depression", "NR 151.075(15)", CORROBORATED)
    delay = Figure(24, HOURS, "time to incorporate on such a slope", "NR 151.075(15)", CORROBORATED)
    yield Rule(
        name="slope-to-closed-depression",
        cite=steep.cite,
        summary=f"On slopes of {steep} or more whose channels drain to a closed depression, manure must be worked in "
        f"within {delay} and before rain, unless the field has cover.",
        evidence=CORROBORATED,
        applies=(slope_pct >= steep) & drains_to_depression.yes,
        requires=worked_in_within(delay) & before_rain_on_a_slope,
        unless=cover,
        says=(
            Saying(
                Cause.ON_THE_SURFACE,
                f"On slopes that drain to a closed depression, it must be worked in within {delay}, before rain.",
            ),
        ),
        reading=RAIN_READING,
    )


def _caught_by_rain(rule: Rule) -> Caution:
    rained_on = incorporated & ~same_pass & dry_forecast & before_rain.no
    return Caution(
        name=f"{rule.name}-caught-by-rain",
        cite=rule.cite,
        summary="No rain was forecast, but the log says that rain came before the tillage. The paragraph speaks of "
        "rain, not of its forecast.",
        evidence=Evidence.weakest(rule.evidence, *(each.evidence for each in rule.walk() if isinstance(each, Clause))),
        applies=in_scope & rule.applies & rule.requires & ~rule.unless & rained_on,
    )
