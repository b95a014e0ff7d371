"""NR 151.075(11): how manure may go on 3 to 5 ft of soil."""

from collections.abc import Iterator

from spreadable.facts.soil import bedrock_ft, erosion_waiver
from spreadable.facts.work import depth_in
from spreadable.law.causes import Cause, Saying
from spreadable.law.common import TREATED_UNDER, planted_within, worked_in_within
from spreadable.law.nr151 import bands
from spreadable.law.nr151.definitions import (
    cover,
    crop_growing,
    in_scope,
    liquid,
    pre_tilled,
    solid,
    week,
    year,
)
from spreadable.law.nr151.soil_2_to_3_ft import THREE_FEET, on_top_that_day
from spreadable.law.rule import CHECKED, CORROBORATED, RECALLED, Clause, Figure, Provision, Rule
from spreadable.logic.units import COUNT, DAYS, FEET, GAL_PER_ACRE, HOURS, INCHES, TON_PER_ACRE

FIVE_FEET = Figure(5, FEET, "the top of the second band", "NR 151.075(11)", CHECKED)
SPAN = f"{THREE_FEET.value} to {FIVE_FEET}"
SOLID_DELAY = Figure(72, HOURS, "time to incorporate solid", "NR 151.075(11)(a)1", CORROBORATED)
DEEPEST_SOLID = Figure(6, INCHES, "the deepest placement of solid", "NR 151.075(11)(a)1", CORROBORATED)
MOST_SOLID = Figure(15, TON_PER_ACRE, "the most solid in a year", "NR 151.075(11)(a)2.a", CORROBORATED)
LIQUID_DELAY = Figure(24, HOURS, "time to incorporate liquid", "NR 151.075(11)(b)2", CORROBORATED)
DEEPEST_LIQUID = Figure(6, INCHES, "the deepest placement of liquid", "NR 151.075(11)(b)2", CORROBORATED)
SURFACE_CAP = Figure(6_750, GAL_PER_ACRE, "the most liquid in one surface pass", "NR 151.075(11)(c)", CHECKED)

in_band = in_scope & bands.band(SPAN, (bedrock_ft > THREE_FEET) & (bedrock_ft <= FIVE_FEET))
under_cover = Clause(cover, "NR 151.075(11)(c)", CHECKED)
waived = Clause(erosion_waiver.yes, "NR 151.075(11)(d)", CHECKED)


def provisions() -> Iterator[Provision]:
    yield from _solid()
    yield from _liquid()
    yield Rule(
        name="surface-pass-3-to-5-ft",
        topic="surface pass",
        cite="NR 151.075(11)(c)",
        summary=f"On {SPAN} of soil under cover, liquid that stays on the surface is limited to {SURFACE_CAP} a pass.",
        evidence=CHECKED,
        applies=in_band & cover & on_top_that_day.counts,
        requires=on_top_that_day.with_this <= SURFACE_CAP,
        says=(Saying(Cause.SURFACE_RATE, f"On {SPAN} of soil, a surface pass is limited to {SURFACE_CAP}."),),
        reading=bands.SURFACE_READING,
    )


def _solid() -> Iterator[Provision]:
    applies = in_band & solid
    worked_in = worked_in_within(SOLID_DELAY)
    yield Rule(
        name="solid-placement-3-to-5-ft",
        topic="solid placement",
        cite="NR 151.075(11)(a)1",
        summary=f"On {SPAN} of soil, solid must be injected or incorporated within {SOLID_DELAY}, and no deeper "
        f"than {DEEPEST_SOLID}. Under cover it may stay on the surface.",
        evidence=CORROBORATED,
        applies=applies,
        requires=worked_in & (depth_in <= DEEPEST_SOLID),
        unless=under_cover & ~worked_in,
        says=bands.placement_sayings(SPAN, SOLID_DELAY, worked_in, depth_in <= DEEPEST_SOLID),
        reading=bands.PLACEMENT_READING,
    )

    window = Figure(10, DAYS, "the time either side of planting", "NR 151.075(11)(a)2.b", CORROBORATED)
    coliform = Figure(
        TREATED_UNDER.value, COUNT, "fecal coliform that treated manure is under", "NR 151.075(11)(a)2.c", CORROBORATED
    )
    within_limit = year.tons.with_this <= MOST_SOLID
    for_a_crop = crop_growing | planted_within(window)
    a = Clause(within_limit & year.solid_within_plan, "NR 151.075(11)(a)2.a", CORROBORATED)
    b = Clause(for_a_crop & bands.solid_at_the_a2809_rate, "NR 151.075(11)(a)2.b", RECALLED)
    c = Clause(bands.treated_to_under(coliform), "NR 151.075(11)(a)2.c", CORROBORATED)
    rate = Rule(
        name="solid-rate-3-to-5-ft",
        topic="solid rate",
        cite="NR 151.075(11)(a)2",
        summary=f"On {SPAN} of soil, solid must stay within {MOST_SOLID} a year and the A2809 rate; or go on a "
        f"growing crop or within {window} of planting at that rate; or be treated.",
        evidence=CORROBORATED,
        applies=applies,
        requires=a,
        unless=b | c,
        says=(bands.too_much(SPAN, "a year", within_limit), *year.sayings(solid)),
        reading=bands.OPTIONS_READING,
    )
    yield from bands.with_cautions(rate, f"{MOST_SOLID} a year", within_limit, window, b, c)


def _liquid() -> Iterator[Provision]:
    applies = in_band & liquid
    yield Rule(
        name="liquid-pre-tillage-3-to-5-ft",
        topic="liquid pre-tillage",
        cite="NR 151.075(11)(b)1",
        summary=f"On {SPAN} of soil, liquid needs pre-tillage, unless the field has cover or an erosion waiver.",
        evidence=CORROBORATED,
        applies=applies,
        requires=pre_tilled,
        unless=under_cover | waived,
        says=(bands.NEEDS_PRE_TILLAGE,),
        reading=bands.COVER_READING,
    )

    worked_in = worked_in_within(LIQUID_DELAY)
    yield Rule(
        name="liquid-placement-3-to-5-ft",
        topic="liquid placement",
        cite="NR 151.075(11)(b)2",
        summary=f"On {SPAN} of soil, liquid must be injected or incorporated within {LIQUID_DELAY}, and no deeper "
        f"than {DEEPEST_LIQUID}. Under cover it may stay on the surface.",
        evidence=CORROBORATED,
        applies=applies,
        requires=worked_in & (depth_in <= DEEPEST_LIQUID),
        unless=under_cover & ~worked_in,
        says=bands.placement_sayings(SPAN, LIQUID_DELAY, worked_in, depth_in <= DEEPEST_LIQUID),
        reading=bands.PLACEMENT_READING,
    )

    window = Figure(10, DAYS, "the time either side of planting", "NR 151.075(11)(b)3.b", CHECKED)
    coliform = Figure(
        TREATED_UNDER.value, COUNT, "fecal coliform that treated manure is under", "NR 151.075(11)(b)3.c", CHECKED
    )
    within_limit = bands.within_table_1(week, 1, SPAN)
    for_a_crop = crop_growing | planted_within(window)
    a = Clause(within_limit & year.liquid_within_plan, "NR 151.075(11)(b)3.a", CHECKED)
    b = Clause(for_a_crop & bands.liquid_at_the_a2809_rate, "NR 151.075(11)(b)3.b", CHECKED)
    c = Clause(bands.treated_to_under(coliform), "NR 151.075(11)(b)3.c", CHECKED)
    rate = Rule(
        name="liquid-rate-3-to-5-ft",
        topic="liquid rate",
        cite="NR 151.075(11)(b)3",
        summary=f"On {SPAN} of soil, liquid must stay within Table 1 in 7 days and the A2809 rate; or go on a "
        f"growing crop or within {window} of planting at that rate; or be treated.",
        evidence=CHECKED,
        applies=applies,
        requires=a,
        unless=b | c,
        says=(bands.too_much(SPAN, "a week", within_limit), *year.sayings(solid)),
        reading=f"{bands.OPTIONS_READING} {bands.TABLE_1_READING}",
    )
    yield from bands.with_cautions(rate, "Table 1 in 7 days", within_limit, window, b, c)
