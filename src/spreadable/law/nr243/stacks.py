"""NR 243.141: a CAFO's stacks in the field."""

from collections.abc import Iterator

from spreadable.facts.soil import bedrock_ft, water_table_in
from spreadable.facts.surroundings import channel_ft, community_well_ft, lake_ft, private_well_ft, stream_ft
from spreadable.facts.whole_farm import cafo
from spreadable.law.causes import KEEP_AWAY, Cause, Saying
from spreadable.law.common import stacked
from spreadable.law.nr151.setbacks import clear_of_conduits
from spreadable.law.rule import CHECKED, CORROBORATED, RECALLED, Duty, Figure, Provision, Rule
from spreadable.logic.units import FEET, Quantity

LAKE = Figure(1_000, FEET, "reach of the management area from a lake", "NR 151.015(24)", CHECKED)
STREAM = Figure(300, FEET, "reach of the management area from a stream", "NR 151.015(24)", CHECKED)
PRIVATE_WELL = Figure(250, FEET, "susceptible ground around a private well", "NR 151.015(18)", CHECKED)
MUNICIPAL_WELL = Figure(1_000, FEET, "susceptible ground around a municipal well", "NR 151.015(18)", CHECKED)
UPSLOPE = Figure(300, FEET, "susceptible ground upslope of a conduit", "NR 151.015(18)", CHECKED)
DOWNSLOPE = Figure(100, FEET, "susceptible ground downslope of a conduit", "NR 151.015(18)", CHECKED)
SOIL = Figure(2, FEET, "soil under which ground is susceptible", "NR 151.015(18)", CHECKED)


def provisions() -> Iterator[Provision]:
    applies = cafo.yes & stacked
    yield Rule(
        name="stack-near-water",
        cite="NR 243.141(3)(e)",
        summary=f"No stack in a water quality management area: within {LAKE} of a lake, {STREAM} of a stream, or on "
        "ground that is susceptible to groundwater contamination.",
        evidence=CORROBORATED,
        applies=applies,
        requires=(lake_ft > LAKE)
        & (stream_ft > STREAM)
        & (private_well_ft > PRIVATE_WELL)
        & (community_well_ft > MUNICIPAL_WELL)
        & clear_of_conduits(UPSLOPE, DOWNSLOPE, lambda measured: measured)
        & (channel_ft > Quantity(0, FEET))
        & (bedrock_ft >= SOIL)
        & (water_table_in >= SOIL),
        says=(
            KEEP_AWAY,
            Saying(Cause.THIN_SOIL, f"No stack on less than {SOIL} of soil over rock.", bedrock_ft < SOIL),
            Saying(
                Cause.WATER_TABLE,
                f"No stack where the water table is under {SOIL} down.",
                water_table_in < SOIL,
            ),
        ),
        reading="The area is taken from NR 151.015. Every community well counts as municipal. `setbacks_kept` "
        "settles none of these distances, since a stack must keep farther off than spreading must.",
    )
    yield Duty(
        name="stack-site",
        cite="NR 243.141",
        summary="A stack needs enough solids, an approved site that meets NRCS 313, soil with enough fines to filter, "
        "and no leachate leaving it.",
        evidence=RECALLED,
        applies=applies,
    )
