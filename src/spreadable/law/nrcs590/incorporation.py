"""Ground near surface water or draining to a conduit, and so where the standard requires incorporation."""

from collections.abc import Iterator

from spreadable.facts.crop import incorporation_required, residue_pct
from spreadable.facts.soil import tiled
from spreadable.facts.surroundings import buffer_ft, drains_to_conduit, filter_strip_ft
from spreadable.facts.work import rate_gal_ac
from spreadable.law.approved_plan import as_planned, plan_allows_rate, recalled_limit
from spreadable.law.causes import Cause, Saying
from spreadable.law.common import planted_within, worked_in_within
from spreadable.law.nr151.definitions import crop_growing, liquid
from spreadable.law.nrcs590.definitions import in_scope, in_swqma, in_winter
from spreadable.law.rule import CHECKED, RECALLED, Duty, Figure, Presumption, Provision, Rule
from spreadable.logic.units import DAYS, FEET, GAL_PER_ACRE, HOURS, PERCENT, Quantity

CITE, MAPPED = "NRCS 590 SWQMA", "NRCS 590 conduit areas"
BURY_IN = Figure(24, HOURS, "time to bury manure that drains to a conduit", MAPPED, CHECKED)
INCORPORATE_IN = Figure(72, HOURS, "time to incorporate in the SWQMA", CITE, CHECKED)
COVER = Figure(30, PERCENT, "residue to exceed in the SWQMA", CITE, CHECKED)
NEAR_PLANTING = Figure(7, DAYS, "time between spreading and planting", CITE, CHECKED)
LIQUID = Figure(12_000, GAL_PER_ACRE, "unincorporated liquid in one pass", CITE, RECALLED)
NO_WIDTH = Quantity(0, FEET)

in_mapped_area = drains_to_conduit.yes & ~as_planned(drains_to_conduit)
incorporated_in_time = worked_in_within(INCORPORATE_IN)

_buffered = ((buffer_ft > NO_WIDTH) | (filter_strip_ft > NO_WIDTH)).called(
    "a vegetated buffer lines the water", "no vegetated buffer is stated"
)
another_practice = _buffered | (residue_pct > COVER) | crop_growing | planted_within(NEAR_PLANTING)
required = in_mapped_area | (in_swqma & ~another_practice)

PRESUMPTIONS = (
    Presumption("NRCS 590 leaves no other practice here", required, {incorporation_required: "yes"}),
    Presumption("nothing in NRCS 590 calls for it here", ~required, {incorporation_required: "no"}),
)


def provisions() -> Iterator[Provision]:
    yield Rule(
        name="590-mapped-conduit-area",
        cite=MAPPED,
        summary=f"Where the county has mapped ground as draining to a conduit, manure must be buried within {BURY_IN}.",
        evidence=CHECKED,
        applies=in_scope & drains_to_conduit.yes,
        requires=worked_in_within(BURY_IN),
        unless=as_planned(drains_to_conduit),
        says=(
            Saying(Cause.ON_THE_SURFACE, f"On ground that drains to a conduit, it must be worked in within {BURY_IN}."),
        ),
    )
    yield Duty(
        name="590-look-for-mapped-area",
        cite=MAPPED,
        summary=f"If the county has mapped this ground as draining to a conduit, bury the manure within {BURY_IN}.",
        evidence=CHECKED,
        applies=in_scope & as_planned(drains_to_conduit) & ~worked_in_within(BURY_IN),
    )
    yield Rule(
        name="590-swqma-practice",
        cite=CITE,
        summary=f"Near surface water, manure needs one of: a permanent buffer, over {COVER} residue, a crop, planting "
        f"within {NEAR_PLANTING}, or incorporation within {INCORPORATE_IN}.",
        evidence=CHECKED,
        applies=in_scope & in_swqma & ~in_winter,
        requires=incorporated_in_time | another_practice,
        says=(
            Saying(
                Cause.NEAR_WATER, f"On bare ground near surface water, it must be worked in within {INCORPORATE_IN}."
            ),
        ),
        reading=f"A buffer or filter strip of any width counts. Planting within {NEAR_PLANTING} either side counts "
        "with or without no-till, as a crop established promptly. From April to June a blank `planting_date` is "
        "unknown. Where no other practice holds, the standard requires incorporation.",
    )
    yield Rule(
        name="590-stated-incorporation",
        cite="NRCS 590 plan",
        summary=f"Where the plan requires incorporation, it must follow within {INCORPORATE_IN}.",
        evidence=CHECKED,
        applies=in_scope & incorporation_required.stated & incorporation_required.yes & ~required,
        requires=incorporated_in_time,
        says=(Saying(Cause.ON_THE_SURFACE, f"Here it must be injected or tilled in within {INCORPORATE_IN}."),),
        reading="A stated `incorporation_required` is believed, and gets the standard's longest time. A blank one is "
        "yes in a mapped conduit area, and in the SWQMA with no other practice; elsewhere it is no.",
    )
    yield recalled_limit(
        name="590-unincorporated-liquid",
        cite=CITE,
        summary=f"Near surface water or over tile, a pass of unincorporated liquid is thought to be held to {LIQUID}.",
        applies=in_scope & liquid & (in_swqma | tiled.yes) & ~incorporated_in_time,
        requires=rate_gal_ac <= LIQUID,
        unless=plan_allows_rate,
        says=(Saying(Cause.SURFACE_RATE, f"Near water or over tile, a surface pass is limited to {LIQUID}."),),
    )
