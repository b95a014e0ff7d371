"""NR 243.03: the chapter's terms."""

from collections.abc import Iterator

from spreadable.facts.soil import no_till_years
from spreadable.facts.surroundings import lake_ft, stream_ft, water_conduit_ft
from spreadable.facts.whole_farm import cafo, immediate_hours
from spreadable.facts.work import incorporation_hours, solids_pct
from spreadable.law.common import CAFO_SOLID, incorporated, injected, is_solid, manure, spread
from spreadable.law.rule import CHECKED, CORROBORATED, RECALLED, Definition, Figure, Note, Provision
from spreadable.logic.units import FEET, HOURS, YEARS, Quantity

SWQMA_STREAM = Figure(300, FEET, "reach of the SWQMA from a stream", "NR 243.03(66)(c)", CHECKED)
SWQMA_LAKE = Figure(1_000, FEET, "reach of the SWQMA from a lake", "NR 243.03(66)(a)", CORROBORATED)
SWQMA_CONDUIT = Figure(300, FEET, "reach of the SWQMA from a conduit to water", "NR 243.03(66)(d)", RECALLED)
LONG_TERM = Figure(3, YEARS, "no-till that is long term", "NR 243.03", RECALLED)
SURELY_IMMEDIATE = Quantity(1, HOURS)
NEVER_IMMEDIATE = Quantity(24, HOURS)

in_scope = cafo.yes & spread
solid = (manure & is_solid(solids_pct >= CAFO_SOLID)).called("it is solid", "it is liquid")
liquid = ~solid
long_term_no_till = no_till_years >= LONG_TERM

_in_the_plans_time = (incorporation_hours - immediate_hours) <= Quantity(0, HOURS)
immediately_incorporated = incorporated & (
    (incorporation_hours <= SURELY_IMMEDIATE) | ((incorporation_hours <= NEVER_IMMEDIATE) & _in_the_plans_time)
)
covered_at_once = (injected | immediately_incorporated).called(
    "it was injected or incorporated immediately", "it was neither injected nor incorporated immediately"
)
surface_applied = ~covered_at_once

in_swqma = (stream_ft <= SWQMA_STREAM) | (lake_ft <= SWQMA_LAKE) | (water_conduit_ft <= SWQMA_CONDUIT)


def provisions() -> Iterator[Provision]:
    yield Note(
        name="no-permit",
        cite="NR 243.14",
        summary="NR 243 does not apply: the farm has no WPDES permit.",
        evidence=CHECKED,
        applies=cafo.no,
    )
    yield Definition(
        name="cafo-solid-manure",
        cite=CAFO_SOLID.cite,
        summary=f"Manure is solid from {CAFO_SOLID} solids. Other manure, and process wastewater, is liquid.",
        evidence=CHECKED,
        means=solid,
    )
    yield Definition(
        name="swqma",
        cite="NR 243.03(66)",
        summary=f"The surface water quality management area (SWQMA) lies within {SWQMA_STREAM} of a navigable stream, "
        f"{SWQMA_LAKE} of a lake or pond, or {SWQMA_CONDUIT} of a conduit to navigable water.",
        evidence=CHECKED,
        means=in_swqma,
        defines=((in_swqma, "the ground is in the SWQMA", "the ground is outside the SWQMA"),),
    )
    yield Definition(
        name="immediate-incorporation",
        cite="NR 243.03",
        summary="The chapter asks for immediate incorporation, but is not known to set a time for it.",
        evidence=RECALLED,
        means=immediately_incorporated,
        reading=f"Within {SURELY_IMMEDIATE} is immediate and after {NEVER_IMMEDIATE} is not. Between them, the farm's "
        "`immediate_hours` decides. Anything slower is a surface application throughout NR 243.14.",
    )
