"""Kewaunee County's chapter 30: no waste on thin soil in winter. It is known from news reports, not from its text."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace

from spreadable.facts.soil import county, county_exemption
from spreadable.law.common import month_day
from spreadable.law.local.entries import Closure, Scope, Season
from spreadable.law.rule import CORROBORATED, RECALLED, Duty, Evidence, Figure, Provision
from spreadable.logic.units import FEET

CITE = "Kewaunee County ch. 30"
THIN_SOIL = Figure(20, FEET, "soil over carbonate bedrock up to which the ban holds", CITE, CORROBORATED)
WINTER = Season(month_day(1, 1), month_day(4, 15))
COUNTY = Scope(counties=("Kewaunee",), starts=dt.date(2014, 9, 23))
THIN_GROUND = replace(COUNTY, silurian=True, bedrock_within=THIN_SOIL)


def provisions() -> Iterator[Provision]:
    yield _ban(
        "kewaunee-winter-spreading",
        THIN_GROUND,
        CORROBORATED,
        f"Carbonate bedrock is Silurian dolomite here. Exactly {THIN_SOIL} counts, and so does every town.",
    )
    yield _ban(
        "kewaunee-winter-stacking",
        replace(THIN_GROUND, methods=("stacked",)),
        RECALLED,
        "A draft banned stacks on under 5 ft of soil. The depth that was passed is not known, so that for spreading "
        "is used. Ask the county.",
    )
    yield Duty(
        name="kewaunee-winter-drainage",
        cite=CITE,
        summary=f"In Kewaunee County, {WINTER}, nothing may be spread on land that drains directly to ground with "
        f"{THIN_SOIL} of soil or less over Silurian bedrock.",
        evidence=CORROBORATED,
        applies=county.stated
        & COUNTY.in_force
        & COUNTY.covers
        & WINTER.holds
        & ~THIN_GROUND.in_force
        & county_exemption.no,
    )


def _ban(name: str, scope: Scope, evidence: Evidence, reading: str) -> Provision:
    ban = Closure(name=name, cite=CITE, scope=scope, season=WINTER, evidence=evidence).rule()
    summary = f"{ban.summary} The county may exempt in writing."
    return replace(ban, summary=summary, unless=county_exemption.yes, reading=reading)
