"""NR 243.14(6) and (7), with Tables 4 and 5: frozen or snowy ground, and February and March."""

from collections.abc import Iterator

from spreadable.facts.crop import fall_tillage
from spreadable.facts.soil import slope_pct
from spreadable.facts.surroundings import (
    channel_ft,
    community_well_ft,
    conduit_ft,
    drainageway_ft,
    lake_ft,
    private_well_ft,
    stream_ft,
    water_conduit_ft,
    wetland_ft,
)
from spreadable.facts.weather import frozen, snow_in
from spreadable.facts.whole_farm import wastewater_winter_rule
from spreadable.facts.work import emergency_approved, rate_gal_ac, solids_pct
from spreadable.law.allowances import BUDGET_READING, within_p2o5_need
from spreadable.law.approved_plan import budget_binds, by_budget
from spreadable.law.budget_terms import budgeted, p2o5_dose
from spreadable.law.causes import KEEP_AWAY, Cause, Saying
from spreadable.law.common import day_of_year, frozen_or_snowy, injected, kept_from, manure, month_day, spread
from spreadable.law.nr243.definitions import (
    SWQMA_CONDUIT,
    SWQMA_LAKE,
    SWQMA_STREAM,
    covered_at_once,
    in_scope,
    liquid,
    long_term_no_till,
    solid,
    surface_applied,
)
from spreadable.law.rule import CHECKED, CORROBORATED, RECALLED, Clause, Duty, Figure, Provision, Rule
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.conditions import Condition, all_of
from spreadable.logic.units import DAYS, FEET, GAL_PER_ACRE, INCHES, LB_PER_ACRE, MONTH_DAY, PERCENT

TABLE_4, TABLE_5 = "NR 243.14(6) Table 4", "NR 243.14(7) Table 5"
EMERGENCY_REPORT_IN = Figure(5, DAYS, "time to report an emergency in writing", "NR 243.14(7)(d)", RECALLED)
SOLID_SOME_SNOW = Figure(1, INCHES, "snow from which the limits on solid begin", "NR 243.14(6)(b)2", CORROBORATED)
SOLID_DEEP_SNOW = Figure(4, INCHES, "snow over which solid may not be tilled in", "NR 243.14(6)(b)3", RECALLED)
SOME_SNOW = Figure(1, INCHES, "snow from which the limits on liquid begin", "NR 243.14(7)(b)2", CHECKED)
DEEP_SNOW = Figure(4, INCHES, "snow over which liquid may not be tilled in", "NR 243.14(7)(b)3", CHECKED)
CLOSED_FROM = Figure(month_day(2, 1).value, MONTH_DAY, "first day of the high-risk season", "NR 243.14(7)(c)", CHECKED)
CLOSED_TO = Figure(month_day(3, 31).value, MONTH_DAY, "last day of the high-risk season", "NR 243.14(7)(c)", CHECKED)

SEASON = f"from {CLOSED_FROM} to {CLOSED_TO}"
closed_season = day_of_year.between(CLOSED_FROM, CLOSED_TO).called(f"the date is {SEASON}", f"the date is not {SEASON}")
wintry_for_solid = frozen.yes | (snow_in >= SOLID_SOME_SNOW)
deep_snow = snow_in > DEEP_SNOW
tilled_into_deep_snow = deep_snow & ~injected

left_to_nr214 = ~manure & frozen_or_snowy & wastewater_winter_rule.is_("nr214")
_winter_liquid = liquid & ((surface_applied & (frozen_or_snowy | closed_season)) | tilled_into_deep_snow)
_winter_solid = solid & surface_applied & wintry_for_solid
this_winter = earlier("surface liquid", rate_gal_ac, Period.WINTER, counts=spread & _winter_liquid)
_p2o5 = earlier("P2O5", p2o5_dose, Period.WINTER, counts=spread & budgeted.yes & (_winter_liquid | _winter_solid))
winter_p2o5 = _p2o5.with_this
_within_need = budget_binds.no | within_p2o5_need
_P2O5_READING = (
    "Winter passes of liquid and of solid add up. What the crop needs is A2809's rate, less the crop year's fertilizer "
    f"and manure. {BUDGET_READING}"
)
_SWQMA = {stream_ft: SWQMA_STREAM, lake_ft: SWQMA_LAKE, water_conduit_ft: SWQMA_CONDUIT}
clear_of_swqma = all_of(*(kept_from(distance) > reach for distance, reach in _SWQMA.items()))
_SETBACK_READING = (
    "Wetlands and mapped channels count whether or not they are known to lie downslope. Wells are conduits."
)


def provisions() -> Iterator[Provision]:
    yield from _solid()
    yield from _table_4(in_scope & _winter_solid)
    yield from _liquid()
    closed = frozen.yes | (snow_in >= SOME_SNOW) | closed_season
    needs_emergency = (surface_applied & closed) | tilled_into_deep_snow
    yield from _table_5(in_scope & liquid & ~left_to_nr214 & emergency_approved.yes & needs_emergency)


def _solid() -> Iterator[Provision]:
    yield Rule(
        name="solid-into-deep-snow",
        cite=SOLID_DEEP_SNOW.cite,
        summary=f"Solid manure may not be incorporated through over {SOLID_DEEP_SNOW} of snow.",
        evidence=RECALLED,
        applies=in_scope & solid & (snow_in > SOLID_DEEP_SNOW),
        requires=surface_applied,
        says=(Saying(Cause.WINTER, f"Solid may not be tilled in through over {SOLID_DEEP_SNOW} of snow."),),
    )
    yield Rule(
        name="solid-in-february-and-march",
        cite="NR 243.14(6)(c)",
        summary=f"No solid manure on the surface {SEASON} on frozen ground, or on {SOLID_SOME_SNOW} of snow or more.",
        evidence=CORROBORATED,
        applies=in_scope & solid & closed_season & wintry_for_solid,
        requires=covered_at_once,
        says=(Saying(Cause.WINTER, f"Solid may not lie on frost or snow {SEASON}."),),
    )


def _liquid() -> Iterator[Provision]:
    bans = (
        ("frozen-ground", "NR 243.14(7)(a)", frozen.yes, covered_at_once, "No liquid on the surface of frozen ground"),
        (
            "snow",
            "NR 243.14(7)(b)2",
            snow_in.between(SOME_SNOW, DEEP_SNOW),
            covered_at_once,
            f"No liquid on the surface of {SOME_SNOW} to {DEEP_SNOW} of snow",
        ),
        (
            "deep-snow",
            "NR 243.14(7)(b)3",
            deep_snow,
            injected,
            f"Through over {DEEP_SNOW} of snow, liquid may only be injected",
        ),
        (
            "february-and-march",
            "NR 243.14(7)(c)",
            closed_season,
            covered_at_once,
            f"No liquid on the surface of any ground {SEASON}",
        ),
    )
    for name, cite, ground, placed, ban in bans:
        yield Rule(
            name=f"liquid-{name}",
            cite=cite,
            summary=f"{ban}, except in an emergency that DNR approves.",
            evidence=CHECKED,
            applies=in_scope & liquid & ~left_to_nr214 & ground,
            requires=placed,
            unless=Clause(emergency_approved.yes, "NR 243.14(7)(d)", CHECKED),
            says=(Saying(Cause.SEASON if ground is closed_season else Cause.WINTER, f"{ban}."),),
            reading="An emergency lifts only pars. (a) to (c), and brings in Table 5. The exception for frozen liquid "
            "manure, par. (f), is not offered: ask DNR.",
        )


def _clear_of(flow: Figure, conduits: Figure) -> Condition:
    return all_of(
        *(kept_from(distance) > flow for distance in (drainageway_ft, channel_ft, wetland_ft)),
        *(kept_from(distance) > conduits for distance in (conduit_ft, private_well_ft, community_well_ft)),
    )


def _table_4(applies: Condition) -> Iterator[Provision]:
    gentle = Figure(6, PERCENT, "slope of the first column", TABLE_4, RECALLED)
    steepest = Figure(9, PERCENT, "slope of the second column", TABLE_4, RECALLED)
    flow = Figure(200, FEET, "setback from channelized flow and wetlands", TABLE_4, RECALLED)
    conduits = Figure(300, FEET, "setback from direct conduits", TABLE_4, RECALLED)
    drier = Figure(20, PERCENT, "solids to exceed in the second column", TABLE_4, RECALLED)
    most_p2o5 = Figure(60, LB_PER_ACRE, "P2O5 in a winter", TABLE_4, RECALLED)
    lead = "Solid manure on the surface of frozen or snowy ground"

    def doubled(figure: Figure) -> Figure:
        return Figure(2 * figure.value, figure.unit, f"{figure.about}, in the second column", TABLE_4, RECALLED)

    tilled = fall_tillage.is_("chisel", "moldboard", "approved") | (fall_tillage.is_("no-till") & long_term_no_till)
    yield Rule(
        name="winter-solid-slope",
        cite=TABLE_4,
        summary=f"{lead} needs a slope of {steepest} or less.",
        evidence=RECALLED,
        applies=applies,
        requires=slope_pct <= steepest,
        says=(Saying(Cause.SLOPE, f"On frost or snow, slopes over {steepest} are closed to this method."),),
    )
    yield Rule(
        name="winter-solid-tillage",
        cite=TABLE_4,
        summary=f"{lead} needs fall chisel or moldboard tillage, long-term no-till, or an approved equivalent.",
        evidence=RECALLED,
        applies=applies,
        requires=tilled,
        says=(Saying(Cause.TILLAGE, "On frost or snow, solid needs fall tillage or long-term no-till."),),
    )
    yield Rule(
        name="winter-solid-setbacks",
        cite=TABLE_4,
        summary=f"{lead} must stay out of the SWQMA, {flow} from channelized flow and wetlands, "
        f"and {conduits} from conduits.",
        evidence=RECALLED,
        applies=applies,
        requires=clear_of_swqma & _clear_of(flow, conduits),
        says=(KEEP_AWAY,),
        reading=_SETBACK_READING,
    )
    far_from_water = all_of(*(kept_from(distance) > doubled(reach) for distance, reach in _SWQMA.items()))
    yield Rule(
        name="winter-solid-on-slopes",
        cite=TABLE_4,
        summary=f"{lead}, on a slope over {gentle}, needs over {drier} solids and twice each setback.",
        evidence=RECALLED,
        applies=applies & (slope_pct > gentle) & (slope_pct <= steepest),
        requires=(solids_pct > drier) & far_from_water & _clear_of(doubled(flow), doubled(conduits)),
        says=(
            KEEP_AWAY,
            Saying(
                Cause.SLOPE,
                f"On frost or snow, slopes over {gentle} take only manure of over {drier} solids.",
                solids_pct <= drier,
            ),
        ),
    )
    yield Rule(
        name="winter-solid-p2o5",
        cite=TABLE_4,
        summary=f"{lead} may supply {most_p2o5} of P2O5 in a winter, and no more than the next crop still needs.",
        evidence=RECALLED,
        applies=applies,
        requires=by_budget((winter_p2o5 <= most_p2o5) & _within_need, budgeted),
        says=(
            Saying(Cause.P2O5, f"Winter manure may supply only {most_p2o5} of P2O5, and no more than the crop needs."),
        ),
        reading=_P2O5_READING,
    )
    yield Duty(
        name="winter-solid-phosphorus",
        cite=TABLE_4,
        summary=f"{lead} must keep within Table 4's cap on P2O5, follow the contour, and be on an approved site.",
        evidence=RECALLED,
        applies=applies,
    )


def _table_5(applies: Condition) -> Iterator[Provision]:
    level = Figure(2, PERCENT, "slope of the first column", TABLE_5, RECALLED)
    steepest = Figure(6, PERCENT, "slope of the second column", TABLE_5, RECALLED)
    on_level = Figure(7_000, GAL_PER_ACRE, "liquid in a winter, first column", TABLE_5, RECALLED)
    on_slope = Figure(3_500, GAL_PER_ACRE, "liquid in a winter, second column", TABLE_5, RECALLED)
    flow = Figure(200, FEET, "setback from channelized flow and wetlands", TABLE_5, RECALLED)
    conduits = Figure(300, FEET, "setback from direct conduits", TABLE_5, RECALLED)
    p2o5_on_level = Figure(60, LB_PER_ACRE, "P2O5 in a winter, first column", TABLE_5, RECALLED)
    p2o5_on_slope = Figure(30, LB_PER_ACRE, "P2O5 in a winter, second column", TABLE_5, RECALLED)
    lead = "Emergency liquid in winter"
    total = this_winter.with_this

    yield Rule(
        name="emergency-slope",
        cite=TABLE_5,
        summary=f"{lead} needs a slope of {steepest} or less.",
        evidence=RECALLED,
        applies=applies,
        requires=slope_pct <= steepest,
        says=(Saying(Cause.SLOPE, f"Even in an emergency, slopes over {steepest} are closed to this method."),),
    )
    yield Rule(
        name="emergency-tillage",
        cite=TABLE_5,
        summary=f"{lead} needs fall chisel or moldboard tillage, or an approved equivalent.",
        evidence=RECALLED,
        applies=applies,
        requires=fall_tillage.is_("chisel", "moldboard", "approved"),
        says=(Saying(Cause.TILLAGE, "Even in an emergency, the field needs fall chisel or moldboard tillage."),),
    )
    yield Rule(
        name="emergency-rate",
        cite=TABLE_5,
        summary=f"{lead} is limited to {on_level} from fall to spring, or {on_slope} on a slope over {level}.",
        evidence=RECALLED,
        applies=applies,
        requires=(total <= on_slope) | ((slope_pct <= level) & (total <= on_level)),
        says=(Saying(Cause.RATE, f"An emergency allows {on_level} a winter, or {on_slope} on slopes over {level}."),),
        reading="Every pass counts, lawful or not, that was left on frozen or snowy ground or in February or March, "
        "or was tilled into deep snow.",
    )
    within_cap = (winter_p2o5 <= p2o5_on_slope) | ((slope_pct <= level) & (winter_p2o5 <= p2o5_on_level))
    yield Rule(
        name="emergency-p2o5",
        cite=TABLE_5,
        summary=f"{lead} may supply {p2o5_on_level} of P2O5, or {p2o5_on_slope} on a slope over {level}, and no "
        "more than the next crop still needs.",
        evidence=RECALLED,
        applies=applies,
        requires=by_budget(within_cap & _within_need, budgeted),
        says=(
            Saying(
                Cause.P2O5,
                f"An emergency allows {p2o5_on_level} of P2O5, or {p2o5_on_slope} on slopes, within the crop's need.",
            ),
        ),
        reading=_P2O5_READING,
    )
    yield Rule(
        name="emergency-setbacks",
        cite=TABLE_5,
        summary=f"{lead} must stay out of the SWQMA, {flow} from channelized flow and wetlands, "
        f"and {conduits} from conduits.",
        evidence=RECALLED,
        applies=applies,
        requires=clear_of_swqma & _clear_of(flow, conduits),
        says=(KEEP_AWAY,),
        reading=_SETBACK_READING,
    )
    yield Duty(
        name="emergency-conditions",
        cite=EMERGENCY_REPORT_IN.cite,
        summary=f"{lead} must go on an approved field, follow the contour, keep within Table 5's cap on P2O5, and "
        f"be reported to DNR in writing within {EMERGENCY_REPORT_IN}.",
        evidence=RECALLED,
        applies=applies,
    )
