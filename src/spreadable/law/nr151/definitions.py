"""NR 151.015 and NR 151.075(1): the section's terms, and the ground that it reaches."""

import datetime as dt
from collections.abc import Iterator
from functools import cache

from spreadable.facts.crop import crop_cover
from spreadable.facts.farm import cafo
from spreadable.facts.soil import bedrock_ft, maquoketa, no_till_years, silurian
from spreadable.facts.work import date, depth_in, method, pre_tillage_in, rate_gal_ac, rate_ton_ac, solids_pct
from spreadable.law.common import A2809_LIQUID, CAFO_SOLID, CropYear, injected, is_solid, manure, spread, wastewater
from spreadable.law.rule import CHECKED, RECALLED, Caution, Definition, Edition, Figure, Note, Provision
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.conditions import ALWAYS, when
from spreadable.logic.units import DATE, FEET, INCHES, PERCENT, YEARS, date_of, day_number

START = Figure(day_number(dt.date(2018, 7, 1)), DATE, "the day the section took effect", "NR 151.075", CHECKED)
DEEPEST = Figure(20, FEET, "the most soil that counts as Silurian bedrock", "NR 151.015(17)", CHECKED)
PRE_TILLAGE_BELOW = Figure(2, INCHES, "how far below the manure pre-tillage reaches", "NR 151.015(15w)", CHECKED)
PROPOSED_SOLID = Figure(12, PERCENT, "solids from which manure is solid", "NR 151.015(18r)", CHECKED)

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


class Terms:
    """The section's vocabulary in one edition."""

    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        pick = edition.pick

        self.in_effect = pick(in_force=date >= START, proposal=ALWAYS)
        self.rock = pick(in_force=silurian.yes, proposal=silurian.yes | maquoketa.yes)
        self.manure_over_rock = self.in_effect & manure & self.rock
        self.in_scope = self.manure_over_rock & (bedrock_ft <= DEEPEST) & spread

        by_regime = when(cafo.yes, solids_pct >= CAFO_SOLID, solids_pct > A2809_LIQUID)
        self.solid = is_solid(pick(in_force=by_regime, proposal=solids_pct >= PROPOSED_SOLID))
        self.liquid = ~self.solid

        no_till = pick(in_force="NR 151.015(11m)", proposal="NR 151.015(8t)")
        self.no_till = Figure(3, YEARS, "no-till that is long term", no_till, edition.as_proposed)
        self.cover = ((no_till_years >= self.no_till) | crop_growing).called(
            "the field has a growing crop or long-term no-till",
            "the field has neither a growing crop nor long-term no-till",
        )

        self.spread_liquid = manure & spread & self.liquid
        self.year = CropYear(
            gallons=earlier("liquid manure", rate_gal_ac, Period.CROP_YEAR, counts=self.spread_liquid),
            tons=earlier("solid manure", rate_ton_ac, Period.CROP_YEAR, counts=manure & spread & self.solid),
        )
        self.week = earlier("liquid manure", rate_gal_ac, Period.WEEK, counts=self.spread_liquid)


@cache
def terms_of(edition: Edition) -> Terms:
    """Books that share these terms share their totals."""
    return Terms(edition)


def provisions(terms: Terms) -> Iterator[Provision]:
    pick, as_proposed = terms.edition.pick, terms.edition.as_proposed
    yield Definition(
        name="injection",
        cite=pick(in_force="NR 151.015(8p)", proposal="NR 151.015(8l)"),
        summary="Injection is placing liquid under the surface with equipment built for it, as in NR 243.03(29).",
        evidence=as_proposed,
        means=injected,
        reading="The log's word is taken, whatever the depth.",
    )
    yield Definition(
        name="liquid-manure",
        cite=pick(in_force="NR 151.015(8t)", proposal="NR 151.015(8p)"),
        summary=pick(
            in_force=f"Manure is liquid under {CAFO_SOLID} solids on a CAFO, and up to {A2809_LIQUID} elsewhere.",
            proposal=f"Manure is liquid under {PROPOSED_SOLID} solids.",
        ),
        evidence=CHECKED,
        means=terms.liquid,
        reading="A known `solids_pct` decides; else `form`; else the unit of the rate.",
    )
    yield Definition(
        name="long-term-no-till",
        cite=terms.no_till.cite,
        summary=f"No-till is long term once it has run for {terms.no_till} without a break.",
        evidence=as_proposed,
        means=no_till_years >= terms.no_till,
    )
    yield Definition(
        name="mechanical-application",
        cite=pick(in_force="NR 151.015(13j)", proposal="NR 151.015(8x)"),
        summary="Mechanical application is spreading, injecting or incorporating manure with hauling equipment.",
        evidence=as_proposed,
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
        reading="A pass that is left on the surface has depth 0.",
    )
    yield Definition(
        name="silurian-bedrock",
        cite=DEEPEST.cite,
        summary=f"Silurian bedrock is Silurian dolomite{pick(in_force='', proposal=' or the Maquoketa Formation')} "
        f"under {DEEPEST} of soil or less. It lies in parts of these counties: {', '.join(COUNTIES)}.",
        evidence=CHECKED,
        means=terms.rock & (bedrock_ft <= DEEPEST),
        reading="In any other county a blank `silurian` is no."
        + pick(in_force="", proposal=" The Maquoketa Formation counts only where `maquoketa` says so."),
    )
    yield Definition(
        name="solid-manure",
        cite="NR 151.015(18r)",
        summary="Manure that is not liquid is solid.",
        evidence=CHECKED,
        means=terms.solid,
    )
    if terms.edition is Edition.IN_FORCE:
        yield Caution(
            name="solids-near-the-line",
            cite="NR 151.015(18r)",
            summary=f"Over {A2809_LIQUID} but under {CAFO_SOLID} solids is taken as solid on a farm with no permit. "
            "A CAFO's manure would be liquid.",
            evidence=RECALLED,
            applies=terms.in_scope & cafo.no & (solids_pct > A2809_LIQUID) & (solids_pct < CAFO_SOLID),
        )
    yield from _scope(terms)


def _scope(terms: Terms) -> Iterator[Provision]:
    cite = "NR 151.075(1)"
    yield Definition(
        name="silurian-scope",
        cite=cite,
        summary="The section binds every producer who spreads manure over Silurian bedrock, or has it spread.",
        evidence=CHECKED,
        means=terms.in_scope,
        reading="Process wastewater alone is not manure.",
    )
    if terms.edition is Edition.IN_FORCE:
        yield Note(
            name="not-yet-in-force",
            cite=cite,
            summary=f"NR 151.075 was not yet in force: it does not apply before {START} ({date_of(START.value)}).",
            evidence=CHECKED,
            applies=~terms.in_effect,
        )
    for name, why, outside in (
        ("not-silurian", "the bedrock is not Silurian dolomite", ~terms.rock),
        ("deep-soil", f"the soil is over {DEEPEST} deep", bedrock_ft > DEEPEST),
        ("not-manure", "process wastewater is not manure", wastewater),
        ("grazing", "grazing is not spreading by machine", method.is_("grazed")),
    ):
        yield Note(
            name=name, cite=cite, summary=f"NR 151.075 does not apply: {why}.", evidence=CHECKED, applies=outside
        )
