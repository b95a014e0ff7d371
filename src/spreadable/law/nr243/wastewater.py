"""NR 214.17(2) to (6): process wastewater on frozen or snowy ground, by way of NR 243.14(2)(c)."""

from collections.abc import Iterator

from spreadable.facts.soil import bedrock_ft, floodway, nr214_approval, slope_pct, water_table_in
from spreadable.facts.surroundings import (
    buffer_ft,
    community_well_ft,
    dwelling_consent,
    dwelling_ft,
    lake_ft,
    private_well_ft,
    stream_ft,
    water_conduit_ft,
    wetland_ft,
)
from spreadable.facts.whole_farm import wastewater_winter_rule
from spreadable.facts.work import rate_gal_ac
from spreadable.law.causes import KEEP_AWAY, Cause, Saying
from spreadable.law.common import frozen_or_snowy, kept_from, spread, wastewater
from spreadable.law.nr151.bands import table_row
from spreadable.law.nr243.definitions import covered_at_once, in_scope
from spreadable.law.rule import CHECKED, RECALLED, Duty, Evidence, Figure, Provision, Rule
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.conditions import NEVER, Condition, all_of, when
from spreadable.logic.terms import within_table
from spreadable.logic.units import FEET, GAL_PER_ACRE, INCHES, PERCENT, Quantity

DWELLING = Figure(500, FEET, "distance from a dwelling", "NR 214.17(2)(b)", CHECKED)
DWELLING_BY_CONSENT = Figure(200, FEET, "the same, if incorporated and with consent", "NR 214.17(2)(b)", CHECKED)
COMMUNITY_WELL = Figure(1_000, FEET, "distance from a community well", "NR 214.17(2)(c)", CHECKED)
OTHER_WELL = Figure(250, FEET, "distance from any other potable well", "NR 214.17(2)(c)", CHECKED)
SLOPE = Figure(2, PERCENT, "the steepest frozen or snowy slope", "NR 214.17(2)(f)", RECALLED)
SLOPE_BY_APPROVAL = Figure(6, PERCENT, "the same, with approval", "NR 214.17(2)(f)", RECALLED)
WATER = Figure(200, FEET, "distance from surface water", "NR 214.17(2)(g)", CHECKED)
WATER_WITH_BUFFER = Figure(100, FEET, "the same, with a vegetative buffer", "NR 214.17(2)(g)", CHECKED)
WATER_IF_INCORPORATED = Figure(50, FEET, "the same, if incorporated", "NR 214.17(2)(g)", CHECKED)
SOIL = Figure(36, INCHES, "the least depth to bedrock or groundwater", "NR 214.17(2)(h)", CHECKED)
SOIL_BY_APPROVAL = Figure(18, INCHES, "the same, with approval", "NR 214.17(2)(h)", CHECKED)
DAILY = Figure(6_800, GAL_PER_ACRE, "the most in a day on frozen or snowy ground", "NR 214.17(4)(d)5", CHECKED)
WEEKLY = {
    # on shallow soil, on deeper soil
    "sand": (6_750, 13_500),
    "sandy loam": (13_500, 27_000),
    "loam": (13_500, 27_000),
    "silt loam": (13_500, 27_000),
    "clay loam": (13_500, 20_000),
    "clay": (6_750, 13_500),
}

_DUTIES = (
    ("site-approved", "NR 214.17(2)(a)", CHECKED, "DNR must first approve the site for wastewater."),
    (
        "land-use",
        "NR 214.17(2)(e)",
        CHECKED,
        "The site must be cropland, hayland, pasture or a plantation, and not flooded.",
    ),
    (
        "equipment",
        "NR 214.17(3)",
        CHECKED,
        "Equipment must spread wastewater evenly, and its storage must be approved.",
    ),
    (
        "loads",
        "NR 214.17(4)",
        CHECKED,
        "Wastewater must keep within the limits on nitrogen, chloride and the permit's loads.",
    ),
    (
        "monitoring",
        "NR 214.17(5)",
        RECALLED,
        "Each day's wastewater must be recorded, and analysed as the permit says.",
    ),
    (
        "operation",
        "NR 214.17(6)",
        RECALLED,
        "Vehicles must not leak, must keep moving, and must follow the management plan.",
    ),
)

_WHEN = "It binds unless the plan names NR 243 for winter wastewater. If the plan names neither, both bind."
_AT_ONCE = "Only injection or immediate incorporation earns the shorter distance."

applies = in_scope & wastewater & frozen_or_snowy & ~wastewater_winter_rule.is_("nr243")
that_day = earlier("wastewater", rate_gal_ac, Period.DAY, counts=spread & wastewater)
that_week = earlier("wastewater", rate_gal_ac, Period.WEEK, counts=that_day.counts)


def _rule(
    name: str,
    cite: str,
    evidence: Evidence,
    summary: str,
    requires: Condition,
    says: tuple[Saying, ...],
    unless: Condition = NEVER,
    reading: str = "",
) -> Rule:
    return Rule(
        name=f"wastewater-{name}",
        cite=cite,
        summary=f"Wastewater on frozen or snowy ground {summary}.",
        evidence=evidence,
        applies=applies,
        requires=requires,
        unless=unless,
        says=says,
        reading=f"{_WHEN} {reading}".strip(),
    )


def _from_water(least: Figure) -> Condition:
    return all_of(*(kept_from(distance) >= least for distance in (stream_ft, lake_ft, water_conduit_ft, wetland_ft)))


def _soil_of(least: Figure) -> Condition:
    return (bedrock_ft >= least) & (water_table_in >= least)


def _within_week(column: int, ground: str) -> Condition:
    limits = {
        row: Figure(rates[column], GAL_PER_ACRE, f"{row}, {ground}", "NR 214.17(4)(d)6 Table 3", RECALLED)
        for row, rates in WEEKLY.items()
    }
    return within_table(that_week.with_this, table_row, limits, "NR 214's weekly table")


def provisions() -> Iterator[Provision]:
    dwelling = kept_from(dwelling_ft)
    yield _rule(
        "dwellings",
        DWELLING.cite,
        CHECKED,
        f"must stay {DWELLING} from a dwelling, or {DWELLING_BY_CONSENT} if worked in at once with written consent",
        dwelling >= DWELLING,
        (KEEP_AWAY,),
        unless=(dwelling >= DWELLING_BY_CONSENT) & covered_at_once & dwelling_consent.yes,
        reading=_AT_ONCE,
    )
    yield _rule(
        "wells",
        OTHER_WELL.cite,
        CHECKED,
        f"must stay {COMMUNITY_WELL} from a community well and {OTHER_WELL} from any other",
        (kept_from(community_well_ft) >= COMMUNITY_WELL) & (kept_from(private_well_ft) >= OTHER_WELL),
        (KEEP_AWAY,),
    )
    yield _rule(
        "floodway",
        "NR 214.17(2)(d)",
        CHECKED,
        "must stay out of the floodway",
        floodway.no,
        (Saying(Cause.FLOODWAY, "On frost or snow, the floodway is closed to wastewater."),),
    )
    yield _rule(
        "slope",
        SLOPE.cite,
        RECALLED,
        f"needs a slope of {SLOPE} or less, or {SLOPE_BY_APPROVAL} with DNR's approval",
        slope_pct <= SLOPE,
        (
            Saying(
                Cause.SLOPE,
                f"On frost or snow, wastewater needs a slope of {SLOPE} or less, or {SLOPE_BY_APPROVAL} if approved.",
            ),
        ),
        unless=nr214_approval.yes & (slope_pct <= SLOPE_BY_APPROVAL),
    )
    yield _rule(
        "surface-water",
        WATER.cite,
        CHECKED,
        f"must stay {WATER} from surface water, ditches and wetlands; {WATER_WITH_BUFFER} with a vegetative buffer; "
        f"or {WATER_IF_INCORPORATED} if worked in at once",
        _from_water(WATER),
        (KEEP_AWAY,),
        unless=((buffer_ft > Quantity(0, FEET)) & _from_water(WATER_WITH_BUFFER))
        | (covered_at_once & _from_water(WATER_IF_INCORPORATED)),
        reading=f"Ditches and wetlands count as surface water, and a buffer of any width counts. {_AT_ONCE}",
    )
    yield _rule(
        "soil-depth",
        SOIL.cite,
        CHECKED,
        f"needs {SOIL} to bedrock and groundwater, or {SOIL_BY_APPROVAL} with DNR's approval",
        _soil_of(SOIL),
        (
            Saying(
                Cause.THIN_SOIL,
                f"Winter wastewater needs {SOIL} of soil over rock and water, or {SOIL_BY_APPROVAL} if approved.",
            ),
        ),
        unless=nr214_approval.yes & _soil_of(SOIL_BY_APPROVAL),
    )
    yield _rule(
        "daily-rate",
        DAILY.cite,
        CHECKED,
        f"is limited to {DAILY} a day",
        that_day.with_this <= DAILY,
        (Saying(Cause.RATE, f"On frost or snow, wastewater is limited to {DAILY} a day."),),
    )
    yield _rule(
        "weekly-rate",
        "NR 214.17(4)(d)6",
        RECALLED,
        f"is limited each week by the soil's texture, and more tightly on {SOIL} of soil or less",
        when(
            (bedrock_ft > SOIL) & (water_table_in > SOIL),
            _within_week(1, f"over {SOIL} of soil"),
            _within_week(0, f"{SOIL} of soil or less"),
        ),
        (Saying(Cause.RATE, "On frost or snow, wastewater must keep within this soil's weekly limit."),),
    )
    for name, cite, evidence, summary in _DUTIES:
        yield Duty(name=f"wastewater-{name}", cite=cite, summary=summary, evidence=evidence, applies=applies)
