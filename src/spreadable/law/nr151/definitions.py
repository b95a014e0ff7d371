"""NR 151.015 and NR 151.075(1): the section's terms, and the ground that it reaches."""

import datetime as dt
from collections.abc import Iterator

from spreadable.facts.crop import crop_cover
from spreadable.facts.soil import bedrock_ft, no_till_years, silurian
from spreadable.facts.whole_farm import cafo
from spreadable.facts.work import date, depth_in, method, pre_tillage_in, rate_gal_ac, rate_ton_ac, solids_pct
from spreadable.law.common import A2809_LIQUID, CAFO_SOLID, CropYear, injected, is_solid, manure, spread, wastewater
from spreadable.law.rule import CHECKED, CORROBORATED, RECALLED, Caution, Definition, Figure, Note, Provision
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.conditions import when
from spreadable.logic.units import DATE, FEET, INCHES, YEARS, date_of, day_number

START = Figure(day_number(dt.date(2018, 7, 1)), DATE, "the day the section took effect", "NR 151.075", CHECKED)
DEEPEST = Figure(20, FEET, "the most soil that counts as Silurian bedrock", "NR 151.015(17)", CHECKED)
PRE_TILLAGE_BELOW = Figure(2, INCHES, "how far below the manure pre-tillage reaches", "NR 151.015(15w)", CHECKED)
LONG_TERM = Figure(3, YEARS, "no-till that is long term", "NR 151.015(11m)", CORROBORATED)

COUNTIES = (
    *("Brown", "Calumet", "Dodge", "Door", "Fond du Lac", "Kenosha", "Kewaunee", "Manitowoc", "Milwaukee"),
    *("Outagamie", "Ozaukee", "Racine", "Sheboygan", "Walworth", "Washington", "Waukesha"),
)

crop_growing = (~crop_cover.is_("none")).called("a crop was growing", "no crop was growing")
tilled_below_manure = (pre_tillage_in - depth_in).called("the reach of pre-tillage below the manure")
pre_tilled = when(
    method.is_("surface").called("it was left on the surface", "it was worked in"),
    pre_tillage_in >= PRE_TILLAGE_BELOW,
    tilled_below_manure >= PRE_TILLAGE_BELOW,
)
"""Manure left on the surface lies at depth 0."""

in_effect = date >= START
rock = silurian.is_("yes")
manure_over_rock = in_effect & manure & rock
in_scope = manure_over_rock & (bedrock_ft <= DEEPEST) & spread

solid_by_analysis = when(cafo.yes, solids_pct >= CAFO_SOLID, solids_pct > A2809_LIQUID)
solid = is_solid(solid_by_analysis)
liquid = ~solid

cover = ((no_till_years >= LONG_TERM) | crop_growing).called(
    "the field has a growing crop or long-term no-till", "the field has neither a growing crop nor long-term no-till"
)

spread_liquid = manure & spread & liquid
year = CropYear(
    gallons=earlier("liquid manure", rate_gal_ac, Period.CROP_YEAR, counts=spread_liquid),
    tons=earlier("solid manure", rate_ton_ac, Period.CROP_YEAR, counts=manure & spread & solid),
)
week = earlier("liquid manure", rate_gal_ac, Period.WEEK, counts=spread_liquid)


def provisions() -> Iterator[Provision]:
    yield Definition(
        name="injection",
        cite="NR 151.015(8p)",
        summary="Injection is placing liquid under the surface with equipment built for it, as in NR 243.03(29).",
        evidence=CORROBORATED,
        means=injected,
        reading="The log's word is taken, whatever the depth.",
    )
    yield Definition(
        name="liquid-manure",
        cite="NR 151.015(8t)",
        summary=f"Manure is liquid under {CAFO_SOLID} solids on a CAFO, and up to {A2809_LIQUID} elsewhere.",
        evidence=CHECKED,
        means=liquid,
        reading="A known `solids_pct` decides; else `form`; else the unit of the rate.",
    )
    yield Definition(
        name="long-term-no-till",
        cite=LONG_TERM.cite,
        summary=f"No-till is long term once it has run for {LONG_TERM} without a break.",
        evidence=CORROBORATED,
        means=no_till_years >= LONG_TERM,
    )
    yield Definition(
        name="mechanical-application",
        cite="NR 151.015(13j)",
        summary="Mechanical application is spreading, injecting or incorporating manure with hauling equipment.",
        evidence=CORROBORATED,
        means=spread,
        reading="Grazing is outside it, but spreading on a pasture is not. A stack is bound by sub. (7) only.",
    )
    yield Definition(
        name="pathogens",
        cite="NR 151.015(15n)",
        summary="Pathogens are the organisms that cause disease, as in NR 204.03(38).",
        evidence=CHECKED,
    )
    yield Definition(
        name="pre-tillage",
        cite=PRE_TILLAGE_BELOW.cite,
        summary=f"Pre-tillage mixes the soil before spreading, to at least {PRE_TILLAGE_BELOW} below the manure.",
        evidence=CHECKED,
        means=pre_tilled,
        defines=((pre_tilled, "the ground was pre-tilled", "the ground was not pre-tilled"),),
        reading="A pass that is left on the surface has depth 0.",
    )
    yield Definition(
        name="silurian-bedrock",
        cite=DEEPEST.cite,
        summary=f"Silurian bedrock is Silurian dolomite "
        f"under {DEEPEST} of soil or less. It lies in parts of these counties: {', '.join(COUNTIES)}.",
        evidence=CHECKED,
        means=rock & (bedrock_ft <= DEEPEST),
        reading="In any other county a blank `silurian` is no.",
    )
    yield Definition(
        name="solid-manure",
        cite="NR 151.015(18r)",
        summary="Manure that is not liquid is solid.",
        evidence=CHECKED,
        means=solid,
    )
    yield Caution(
        name="solids-near-the-line",
        cite="NR 151.015(18r)",
        summary=f"Over {A2809_LIQUID} but under {CAFO_SOLID} solids is taken as solid on a farm with no permit. "
        "A CAFO's manure would be liquid.",
        evidence=RECALLED,
        applies=in_scope & cafo.no & (solids_pct > A2809_LIQUID) & (solids_pct < CAFO_SOLID),
    )
    yield from _scope()


def _scope() -> Iterator[Provision]:
    yield Definition(
        name="silurian-scope",
        cite="NR 151.075(1)",
        summary="The section binds every producer who spreads manure over Silurian bedrock, or has it spread.",
        evidence=CHECKED,
        means=in_scope,
        defines=((in_scope, "NR 151.075 applies", "NR 151.075 does not apply"),),
        reading="Process wastewater alone is not manure.",
    )
    yield Note(
        name="not-yet-in-force",
        cite="NR 151.075(1)",
        summary=f"NR 151.075 was not yet in force: it does not apply before {START} ({date_of(START.value)}).",
        evidence=CHECKED,
        applies=~in_effect,
    )
    for name, why, outside in (
        ("not-silurian", "the bedrock is not Silurian dolomite", ~rock),
        ("deep-soil", f"the soil is over {DEEPEST} deep", bedrock_ft > DEEPEST),
        ("not-manure", "process wastewater is not manure", wastewater),
        ("grazing", "grazing is not spreading by machine", method.is_("grazed")),
    ):
        yield Note(
            name=name,
            cite="NR 151.075(1)",
            summary=f"NR 151.075 does not apply: {why}.",
            evidence=CHECKED,
            applies=outside,
        )
