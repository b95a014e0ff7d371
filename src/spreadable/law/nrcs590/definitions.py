"""The standard's terms, and why it binds."""

import datetime as dt
from collections.abc import Iterator

from spreadable.facts.fertility import n_restricted_soil, plan_followed
from spreadable.facts.soil import bedrock_ft, in_plan, texture, water_table_in
from spreadable.facts.surroundings import community_well_ft, conduit_ft, lake_ft, private_well_ft, stream_ft
from spreadable.facts.work import date
from spreadable.law.common import frozen_or_snowy, kept_from, manure, spread, worked_in_within
from spreadable.law.rule import CHECKED, CORROBORATED, Definition, Figure, Note, Provision
from spreadable.logic.conditions import Condition, all_of
from spreadable.logic.units import DATE, FEET, HOURS, INCHES, Quantity, day_number

CITE = "NRCS 590 terms"
SWQMA_STREAM = Figure(300, FEET, "reach of the SWQMA from a stream", CITE, CORROBORATED)
SWQMA_LAKE = Figure(1_000, FEET, "reach of the SWQMA from a lake or pond", CITE, CORROBORATED)
R_SOIL = Figure(20, INCHES, "depth to bedrock under which a soil is R", CITE, CHECKED)
W_SOIL = Figure(12, INCHES, "depth to the water table under which a soil is W", CITE, CHECKED)
ISSUED = Figure(day_number(dt.date(2015, 12, 1)), DATE, "the month of this edition", "NRCS 590", CHECKED)
SAME_DAY = Quantity(24, HOURS)

in_scope = (date >= ISSUED) & manure & spread
in_swqma = (stream_ft <= SWQMA_STREAM) | (lake_ft <= SWQMA_LAKE)
worked_in = worked_in_within(SAME_DAY)
in_winter = frozen_or_snowy & ~worked_in

may_be_restricted = ~n_restricted_soil.stated & (
    texture.is_("sand", "loamy sand", "muck", "peat") | (plan_followed.no & (texture.is_("sandy loam") | in_plan.no))
)
restricted_soil = (n_restricted_soil.yes & (n_restricted_soil.stated | may_be_restricted)) | (
    ~n_restricted_soil.stated & ((bedrock_ft < R_SOIL) | (water_table_in < W_SOIL))
)


def clear_of_conduits(setback: Figure) -> Condition:
    return all_of(*(kept_from(distance) > setback for distance in (conduit_ft, private_well_ft, community_well_ft)))


def provisions() -> Iterator[Provision]:
    yield Definition(
        name="590-scope",
        cite="NRCS 590",
        summary="The standard binds farms with a permit or without: ATCP 50.04(3) requires a nutrient management plan "
        "that meets it, and NR 151.075(4) requires it again over Silurian bedrock.",
        evidence=CHECKED,
        means=in_scope,
        defines=((in_scope, "NRCS 590 applies", "NRCS 590 does not apply"),),
        reading=f"It is applied from {ISSUED}, to manure spread by machine, which is liquid or solid as under NR 151. "
        "Its criteria are cited by subject where their numbers are not known. Rules known only from the 2005 edition "
        "are taken to stand. Fertilizer, wastewater and soil loss are not tested.",
    )
    yield Note(
        name="590-not-yet-issued",
        cite="NRCS 590",
        summary=f"NRCS 590 is not checked before {ISSUED}, when an earlier edition held.",
        evidence=CHECKED,
        applies=date < ISSUED,
    )
    yield Definition(
        name="590-swqma",
        cite=CITE,
        summary=f"The SWQMA lies within {SWQMA_STREAM} of a stream, or {SWQMA_LAKE} of a lake or pond.",
        evidence=CORROBORATED,
        means=in_swqma,
        defines=((in_swqma, "the ground is in the SWQMA", "the ground is outside the SWQMA"),),
        reading="Every navigable stream counts. A ditch does not, as it does under NR 243.",
    )
    yield Definition(
        name="590-winter",
        cite=CITE,
        summary="It is winter whenever frost or snow keeps manure from being worked in well, whatever the date.",
        evidence=CHECKED,
        means=in_winter,
        defines=((in_winter, "it is a winter application", "it is not a winter application"),),
        reading=f"Any frost and any snow count, unless the manure was injected, or incorporated within {SAME_DAY}.",
    )
    yield Definition(
        name="590-restricted-soil",
        cite=CITE,
        summary=f"A P soil is highly permeable. An R soil has rock less than {R_SOIL} down, and a W soil water less "
        f"than {W_SOIL} down.",
        evidence=CHECKED,
        means=restricted_soil,
        defines=((restricted_soil, "the soil is N-restricted", "the soil is not N-restricted"),),
        reading="`n_restricted_soil` decides if it is given. Else shallow rock or water makes it one. P soils are "
        "listed by map unit, so no texture rules one out, and it is asked. The farm's word settles it: `plan_followed` "
        "on sandy loam or a finer soil, and `in_plan` on loam or a finer one.",
    )
