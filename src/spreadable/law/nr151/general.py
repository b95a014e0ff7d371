"""NR 151.075(2) to (9): what holds at every depth, and the bans on the thinnest soil."""

from collections.abc import Iterator
from dataclasses import replace

from spreadable.facts.soil import bedrock_ft, bedrock_source, in_plan, partly_silurian, risk_rank, water_table_in
from spreadable.facts.weather import rain_24h_in, rain_fell_in
from spreadable.law.allowances import nitrogen_limits
from spreadable.law.approved_plan import RATE_READING
from spreadable.law.causes import Cause, Saying
from spreadable.law.common import frozen_or_snowy, spread, stacked
from spreadable.law.nr151.definitions import DEEPEST, in_scope, manure_over_rock, solid, year
from spreadable.law.rule import CHECKED, CORROBORATED, Caution, Duty, Figure, Provision, Rule
from spreadable.law.running_totals import SIDE_BY_SIDE, side_by_side
from spreadable.logic.units import FEET, HOURS, INCHES

WATER_TABLE = Figure(24, INCHES, "a water table that is too shallow", "NR 151.075(3)", CHECKED)
LOCATED_WITHIN = Figure(5, FEET, "soil under which the rock must be located", "NR 151.075(5)", CHECKED)
BACKFILL = Figure(72, HOURS, "time to refill a probe hole", "NR 151.075(5)", CHECKED)
RANKED_WITHIN = Figure(5, FEET, "soil under which fields must be ranked", "NR 151.075(6)", CHECKED)
LEAST_SOIL = Figure(2, FEET, "the least soil that may take manure", "NR 151.075(9)", CORROBORATED)

located = bedrock_source.is_("map", "infield")

_PLAN_DUTIES = {
    "NR 151.075(4)(a)": ("plan-meets-nr-151-07", "The plan must meet the state's nutrient standard, NR 151.07."),
    "NR 151.075(4)(b)": ("plan-meets-nrcs-590", "The plan must meet the December 2015 edition of NRCS 590."),
    "NR 151.075(4)(c)": (
        "plan-guards-groundwater",
        "The plan must be made and followed so as to keep pathogens from groundwater.",
    ),
    "NR 151.075(4)(d)": ("plan-marks-bedrock", "The plan must mark the Silurian bedrock in and beside each field."),
}


def provisions() -> Iterator[Provision]:
    yield Duty(
        name="no-well-contamination",
        cite="NR 151.075(2)",
        summary="Manure must not put fecal contamination into a well.",
        evidence=CHECKED,
        applies=in_scope,
    )
    water_table = Rule(
        name="silurian-water-table",
        cite=WATER_TABLE.cite,
        summary=f"No spreading where the water table is {WATER_TABLE} down or less.",
        evidence=CHECKED,
        requires=water_table_in > WATER_TABLE,
        says=(Saying(Cause.WATER_TABLE, f"No manure where the water table is {WATER_TABLE} down or less."),),
        reading="A soil map gives the seasonal high, so give it as that depth or more: the map alone never bans.",
    )
    yield from on_thin_ground_only(water_table)
    yield from _planning()
    yield from _thin_soil()


def on_thin_ground_only(rule: Rule) -> Iterator[Provision]:
    """Yield the rule within the section's scope, and a caution for breaking it on a deeper part of the field."""
    yield replace(rule, applies=in_scope & rule.applies)
    yield Caution(
        name=f"{rule.name}-on-deeper-ground",
        cite=rule.cite,
        summary=f"This ground is too deep for the section, but on the field's thinner part it says: {rule.summary}",
        evidence=rule.evidence,
        applies=manure_over_rock & spread & partly_silurian.yes & (bedrock_ft > DEEPEST) & ~rule.lawful,
    )


def _planning() -> Iterator[Provision]:
    yield Rule(
        name="follow-the-plan",
        cite="NR 151.075(4)",
        summary="Manure must go on under a nutrient management plan, and within its A2809 rate for the crop year.",
        evidence=CHECKED,
        applies=in_scope,
        requires=in_plan.yes & year.within_plan(solid),
        says=(Saying(Cause.PLAN, "The field must be in a nutrient management plan.", in_plan.no), *year.sayings(solid)),
        reading=f"Liquid and solid add up as shares of their two rates. {RATE_READING}",
        defines=tuple(
            (each, "the crop year's total is within the A2809 rate", "the crop year's total is over the A2809 rate")
            for each in (year.liquid_within_plan, year.solid_within_plan)
        ),
    )
    yield Caution(
        name="silurian-passes-side-by-side",
        cite="NR 151.075(4)",
        summary=SIDE_BY_SIDE,
        evidence=CHECKED,
        applies=in_scope & side_by_side.yes,
    )
    yield from nitrogen_limits("silurian", "NR 151.075(4)", in_scope, solid)
    for cite, (name, summary) in _PLAN_DUTIES.items():
        yield Duty(name=name, cite=cite, summary=summary, evidence=CHECKED, applies=in_scope)

    yield Rule(
        name="locate-shallow-rock",
        cite=LOCATED_WITHIN.cite,
        summary=f"Before spreading, rock under less than {LOCATED_WITHIN} of soil must be located from a map or in "
        "the field.",
        evidence=CHECKED,
        applies=in_scope,
        requires=located,
        says=(Saying(Cause.SURVEY, "The depth to bedrock must first be looked up or probed."),),
        reading="It binds on all of the section's ground, since only looking shows which part is shallow.",
    )
    yield Duty(
        name="refill-probe-holes",
        cite=BACKFILL.cite,
        summary=f"Holes made to find the rock must be refilled with soil within {BACKFILL}.",
        evidence=CHECKED,
        applies=in_scope & bedrock_source.is_("infield"),
    )

    to_rank = in_scope & (bedrock_ft < RANKED_WITHIN)
    yield Rule(
        name="rank-the-field",
        cite=RANKED_WITHIN.cite,
        summary=f"On less than {RANKED_WITHIN} of soil, fields must first be ranked for their risk to groundwater.",
        evidence=CHECKED,
        applies=to_rank,
        requires=~risk_rank.is_("none"),
        says=(Saying(Cause.SURVEY, "The field must first be ranked for its risk to groundwater."),),
    )
    yield Caution(
        name="high-risk-field",
        cite=RANKED_WITHIN.cite,
        summary="A field that is ranked high risk must be avoided, or come last.",
        evidence=CHECKED,
        applies=to_rank & risk_rank.is_("high"),
    )


def _thin_soil() -> Iterator[Provision]:
    winter_soil = Figure(5, FEET, "soil up to which winter spreading is banned", "NR 151.075(7)", CORROBORATED)
    yield Rule(
        name="winter-on-thin-soil",
        cite=winter_soil.cite,
        summary=f"No spreading or stacking on {winter_soil} of soil or less while it is frozen or under snow.",
        evidence=CORROBORATED,
        applies=manure_over_rock & (bedrock_ft <= winter_soil) & (spread | stacked),
        requires=~frozen_or_snowy,
        says=(Saying(Cause.WINTER, f"No manure on frost or snow where rock is {winter_soil} down or less."),),
        reading="Any frost and any snow count.",
    )

    rain_soil = Figure(5, FEET, "soil under which a wet forecast bans spreading", "NR 151.075(8)", CORROBORATED)
    rain = Figure(1, INCHES, "the most rain that may be forecast", "NR 151.075(8)", CORROBORATED)
    ahead = Figure(24, HOURS, "how far ahead the forecast looks", "NR 151.075(8)", CORROBORATED)
    yield Rule(
        name="rain-on-thin-soil",
        cite=rain.cite,
        summary=f"No spreading on less than {rain_soil} of soil when over {rain} of rain is forecast within {ahead}.",
        evidence=CORROBORATED,
        applies=in_scope & (bedrock_ft < rain_soil),
        requires=rain_24h_in <= rain,
        says=(Saying(Cause.RAIN, f"Over {rain} of forecast rain closes ground with under {rain_soil} of soil."),),
        reading="It turns on the forecast. Rain that has fallen does not count.",
    )
    yield Caution(
        name="rain-fell-on-thin-soil",
        cite=rain.cite,
        summary=f"Over {rain} of rain fell that day and the next. Only the forecast could have made it a breach.",
        evidence=CORROBORATED,
        applies=in_scope & (bedrock_ft < rain_soil) & (rain_fell_in > rain),
    )
    yield Caution(
        name="rain-on-deeper-soil",
        cite=rain.cite,
        summary=f"Over {rain} of rain is forecast. The ban stops at {rain_soil} of soil; the risk of runoff does not.",
        evidence=CORROBORATED,
        applies=in_scope & (bedrock_ft >= rain_soil) & (rain_24h_in > rain),
    )

    yield Rule(
        name="too-little-soil",
        cite=LEAST_SOIL.cite,
        summary=f"No spreading on less than {LEAST_SOIL} of soil.",
        evidence=CORROBORATED,
        applies=in_scope,
        requires=bedrock_ft >= LEAST_SOIL,
        says=(Saying(Cause.THIN_SOIL, f"No manure where rock is under {LEAST_SOIL} down."),),
    )
    yield Caution(
        name="barely-enough-soil",
        cite=LEAST_SOIL.cite,
        summary=f"Exactly {LEAST_SOIL} of soil is legal, but any less is not.",
        evidence=CORROBORATED,
        applies=in_scope & bedrock_ft.exactly(LEAST_SOIL),
    )
