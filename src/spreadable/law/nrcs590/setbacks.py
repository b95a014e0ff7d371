"""Where nothing may be spread in any season."""

from collections.abc import Iterator

from spreadable.facts.surroundings import (
    community_well_ft,
    farmed_wetland,
    lake_ft,
    noncommunity_well,
    private_well_ft,
    stream_ft,
    wetland_ft,
)
from spreadable.facts.weather import saturated
from spreadable.facts.work import fecal_coliform, ran_off
from spreadable.law.approved_plan import as_planned, open_until, recalled_limit
from spreadable.law.causes import KEEP_AWAY, Cause, Saying
from spreadable.law.common import TREATED_UNDER, kept_from
from spreadable.law.nrcs590.definitions import clear_of_conduits, in_scope
from spreadable.law.rule import CHECKED, CORROBORATED, Duty, Figure, Provision, Rule
from spreadable.logic.units import FEET, Quantity

CITE, SITE = "NRCS 590 setbacks", "NRCS 590 site"
CONDUIT = Figure(50, FEET, "setback from a direct conduit", CITE, CHECKED)
COMMUNITY_WELL = Figure(1_000, FEET, "setback from a community well", CITE, CHECKED)
NONCOMMUNITY_WELL = Figure(100, FEET, "setback from a non-community well", CITE, CHECKED)
INSIDE = Quantity(0, FEET)

treated = fecal_coliform < TREATED_UNDER
_TREATED_READING = f"Manure counts as treated under {TREATED_UNDER} fecal coliform, as in NR 151.075."
_INSIDE_READING = "A distance of 0 is at the edge or inside, and is banned under every SWQMA option."


def provisions() -> Iterator[Provision]:
    yield Rule(
        name="590-conduit",
        cite=CITE,
        summary=f"No manure within {CONDUIT} of a well or any other direct conduit to groundwater.",
        evidence=CHECKED,
        applies=in_scope,
        requires=clear_of_conduits(CONDUIT),
        says=(KEEP_AWAY,),
    )
    yield Rule(
        name="590-community-well",
        cite=CITE,
        summary=f"No manure within {COMMUNITY_WELL} of a community well, unless it was treated to cut pathogens.",
        evidence=CHECKED,
        applies=in_scope,
        requires=kept_from(community_well_ft) > COMMUNITY_WELL,
        unless=treated,
        says=(KEEP_AWAY,),
        reading=_TREATED_READING,
    )
    yield Rule(
        name="590-noncommunity-well",
        cite=CITE,
        summary=f"No manure within {NONCOMMUNITY_WELL} of a non-community well, such as a school's, unless it was "
        "treated to cut pathogens.",
        evidence=CHECKED,
        applies=in_scope & noncommunity_well.yes,
        requires=kept_from(private_well_ft) > NONCOMMUNITY_WELL,
        unless=treated,
        says=(KEEP_AWAY,),
        reading=f"`private_well_ft` covers these wells, so the kind is asked only that near. {_TREATED_READING}",
    )
    yield Rule(
        name="590-in-water",
        cite=SITE,
        summary="No manure in a lake, pond or stream.",
        evidence=CORROBORATED,
        applies=in_scope,
        requires=(kept_from(stream_ft) > INSIDE) & (kept_from(lake_ft) > INSIDE),
        says=(KEEP_AWAY,),
        reading=_INSIDE_READING,
    )
    yield Rule(
        name="590-in-wetland",
        cite=SITE,
        summary="No manure in a wetland, unless it is farmed.",
        evidence=CORROBORATED,
        applies=in_scope,
        requires=kept_from(wetland_ft) > INSIDE,
        unless=farmed_wetland.yes,
        says=(KEEP_AWAY,),
        reading=_INSIDE_READING,
    )
    yield Duty(
        name="590-closed-ground",
        cite=SITE,
        summary="No manure on grassed channels, unharvested land, or a field that erodes faster than is tolerable. "
        "If it ponds, runs off or reaches tile, stop and put that right.",
        evidence=CORROBORATED,
        applies=in_scope,
    )
    yield Rule(
        name="590-ran-off",
        cite=SITE,
        summary="Manure may not run off the field during spreading or just after it.",
        evidence=CORROBORATED,
        applies=in_scope & ran_off.stated,
        requires=ran_off.no,
        says=(Saying(Cause.RUNOFF, "Manure must not run off the field."),),
        reading="Runoff that the log records against an application is taken to have followed it closely.",
    )
    yield recalled_limit(
        name="590-saturated-soil",
        cite=SITE,
        summary="The standard is thought to forbid manure on saturated soil.",
        applies=in_scope,
        requires=saturated.no,
        unless=as_planned(saturated)
        | open_until(saturated, "the standard allows it after all", "the standard does forbid it"),
        says=(Saying(Cause.WET_SOIL, "No manure on saturated soil."),),
        reading="`plan_followed` settles a blank, but not soil that is stated to be saturated.",
    )
