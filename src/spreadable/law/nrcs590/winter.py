"""Frozen or snowy ground, and February and March."""

from collections.abc import Iterator

from spreadable.facts.crop import winter_practices
from spreadable.facts.soil import bedrock_ft, silurian, slope_pct
from spreadable.facts.surroundings import lake_ft, stream_ft, well_compensation_area
from spreadable.facts.work import rate_gal_ac
from spreadable.law.allowances import BUDGET_READING
from spreadable.law.approved_plan import as_planned, budget_binds, by_budget, plan_allows_rate, recalled_limit
from spreadable.law.budget_terms import budgeted, p2o5_dose, p2o5_removal
from spreadable.law.causes import KEEP_AWAY, Cause, Saying
from spreadable.law.common import THE_WHOLE, day_of_year, frozen_or_snowy, kept_from, month_day
from spreadable.law.nr151.definitions import liquid
from spreadable.law.nrcs590.definitions import (
    SWQMA_LAKE,
    SWQMA_STREAM,
    clear_of_conduits,
    in_scope,
    in_winter,
    worked_in,
)
from spreadable.law.rule import CHECKED, CORROBORATED, RECALLED, Caution, Duty, Figure, Provision, Rule
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.units import FEET, GAL_PER_ACRE, LB_PER_ACRE, MONTH_DAY, PERCENT

CITE, PRACTICES = "NRCS 590 winter", "NRCS 590 IV.A.2.d"
CONDUIT = Figure(300, FEET, "winter setback from a direct conduit", CITE, CHECKED)
THIN_SOIL = Figure(5, FEET, "soil over Silurian dolomite that is closed to liquid", CITE, CHECKED)
CLOSED_FROM = Figure(month_day(2, 1).value, MONTH_DAY, "first day closed to liquid", CITE, CHECKED)
CLOSED_TO = Figure(month_day(3, 31).value, MONTH_DAY, "last day closed to liquid", CITE, CHECKED)
LIQUID = Figure(7_000, GAL_PER_ACRE, "liquid in a winter", CITE, CORROBORATED)
P2O5 = Figure(60, LB_PER_ACRE, "P2O5 in a winter", CITE, RECALLED)
STEEP = Figure(6, PERCENT, "slope over which two practices are needed", PRACTICES, CHECKED)

wintry = in_scope & in_winter
p2o5 = earlier("P2O5 left on frost or snow", p2o5_dose, Period.WINTER, counts=wintry & budgeted.yes).with_this
within_removal = (
    p2o5.percent_of(p2o5_removal).called("the winter's P2O5, as a share of what the next crop removes,") <= THE_WHOLE
)
_TOTAL_READING = "The limit is on the winter's total, not on each pass."


def provisions() -> Iterator[Provision]:
    yield from _places()
    yield from _closed_months()
    yield from _rates()


def _places() -> Iterator[Provision]:
    off_conduits = clear_of_conduits(CONDUIT)
    off_water = (kept_from(stream_ft) > SWQMA_STREAM) & (kept_from(lake_ft) > SWQMA_LAKE)
    yield Rule(
        name="590-winter-conduit",
        cite=CITE,
        summary=f"On frozen or snowy ground, no manure within {CONDUIT} of a well or any other direct conduit.",
        evidence=CHECKED,
        applies=wintry,
        requires=off_conduits,
        says=(KEEP_AWAY,),
    )
    yield Rule(
        name="590-winter-swqma",
        cite=CITE,
        summary=f"On frozen or snowy ground, no manure within {SWQMA_STREAM} of a stream or {SWQMA_LAKE} of a lake.",
        evidence=CORROBORATED,
        applies=wintry,
        requires=off_water,
        says=(KEEP_AWAY,),
    )
    yield Caution(
        name="590-worked-into-frost",
        cite=CITE,
        summary="This ground is closed whenever frost or snow keeps manure from being worked in well.",
        evidence=CHECKED,
        applies=in_scope & frozen_or_snowy & worked_in & ~(off_conduits & off_water),
    )
    yield Rule(
        name="590-winter-slope",
        cite=PRACTICES,
        summary=f"On frozen or snowy ground, a slope over {STEEP} needs two of the standard's practices.",
        evidence=CHECKED,
        applies=wintry & (slope_pct > STEEP),
        requires=winter_practices.yes,
        says=(Saying(Cause.SLOPE, f"On frost or snow, slopes over {STEEP} need two runoff practices."),),
        reading="The list of practices is not confirmed, so the farm's word is taken that it follows two.",
    )
    yield Duty(
        name="590-winter-plan",
        cite=PRACTICES,
        summary="Winter spreading must follow a winter plan. A field with concentrated flow needs two of the "
        f"standard's practices, and a slope over {STEEP} a record that no flatter field could be reached.",
        evidence=CHECKED,
        applies=wintry,
    )


def _closed_months() -> Iterator[Provision]:
    closed = in_scope & liquid & day_of_year.between(CLOSED_FROM, CLOSED_TO)
    ban = f"From {CLOSED_FROM} to {CLOSED_TO}, no liquid manure"
    reading = (
        "The state's summary of the rule makes no exception for injection or for thawed ground, so none is made, "
        "though the standard itself may."
    )
    yield Rule(
        name="590-liquid-over-silurian",
        cite=CITE,
        summary=f"{ban} where Silurian dolomite lies within {THIN_SOIL} of the surface.",
        evidence=CHECKED,
        applies=closed & silurian.yes,
        requires=bedrock_ft > THIN_SOIL,
        says=(
            Saying(
                Cause.SEASON, f"Where rock is {THIN_SOIL} down or less, no liquid from {CLOSED_FROM} to {CLOSED_TO}."
            ),
        ),
        reading=reading,
    )
    yield Rule(
        name="590-liquid-in-compensation-area",
        cite=CITE,
        summary=f"{ban} in a DNR Well Compensation Area.",
        evidence=CHECKED,
        applies=closed,
        requires=well_compensation_area.no,
        unless=as_planned(well_compensation_area),
        says=(
            Saying(Cause.SEASON, f"A Well Compensation Area is closed to liquid from {CLOSED_FROM} to {CLOSED_TO}."),
        ),
        reading=reading,
    )
    yield Duty(
        name="590-look-for-compensation-area",
        cite=CITE,
        summary=f"{ban} if the field is in a DNR Well Compensation Area.",
        evidence=CHECKED,
        applies=closed & as_planned(well_compensation_area),
    )


def _rates() -> Iterator[Provision]:
    gallons = earlier("liquid left on frost or snow", rate_gal_ac, Period.WINTER, counts=wintry & liquid)
    yield Rule(
        name="590-winter-liquid",
        cite=CITE,
        summary=f"Frozen or snowy ground may get at most {LIQUID} of liquid manure.",
        evidence=CORROBORATED,
        applies=wintry & liquid,
        requires=gallons.with_this <= LIQUID,
        says=(Saying(Cause.RATE, f"Frozen or snowy ground may take only {LIQUID} a winter."),),
        reading=_TOTAL_READING,
    )
    removal = "Liquid manure on frozen or snowy ground may supply no more P2O5 than the next crop removes."
    yield Rule(
        name="590-winter-phosphorus",
        cite=CITE,
        summary=removal,
        evidence=CORROBORATED,
        applies=wintry & liquid,
        requires=by_budget(within_removal),
        says=(Saying(Cause.P2O5, "Winter manure may supply only the phosphorus that the next crop removes."),),
        reading=f"{_TOTAL_READING} {BUDGET_READING}",
    )
    yield Duty(
        name="590-keep-winter-phosphorus",
        cite=CITE,
        summary=removal,
        evidence=CORROBORATED,
        applies=wintry & liquid & budget_binds.no,
    )
    yield recalled_limit(
        name="590-winter-phosphorus-cap",
        cite=CITE,
        summary=f"Any manure in winter is thought to be held to {P2O5} of P2O5, and to what the next crop removes.",
        applies=wintry,
        requires=by_budget((p2o5 <= P2O5) & (liquid | budget_binds.no | within_removal), budgeted),
        unless=plan_allows_rate,
        says=(Saying(Cause.P2O5, f"Winter manure may supply only {P2O5} of P2O5, and no more than the crop removes."),),
    )
