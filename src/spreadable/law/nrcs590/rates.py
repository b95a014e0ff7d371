"""How much N and phosphorus a field may get."""

from collections.abc import Iterator

from spreadable.facts.fertility import p_ppm, rotation_p_index
from spreadable.facts.work import solids_pct
from spreadable.law.allowances import (
    PLAN_RATE_READING,
    STRATEGY_READING,
    Allowance,
    by_budget,
    by_p_index,
    over_the_rotation,
    p_counts,
    plan_rate,
    use,
    within_p2o5_need,
)
from spreadable.law.budget_terms import budgeted, n_dose
from spreadable.law.common import THE_WHOLE, day_of_year, month_day
from spreadable.law.nr151.definitions import crop_growing, solid, year
from spreadable.law.nrcs590.definitions import in_scope, may_be_restricted, restricted_soil
from spreadable.law.rule import CHECKED, CORROBORATED, RECALLED, Caution, Duty, Figure, Provision, Rule
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.units import COUNT, LB_PER_ACRE, MONTH_DAY, PERCENT, PPM

RATES, FALL, PHOSPHORUS = "NRCS 590 rates", "NRCS 590 fall N", "NRCS 590 phosphorus"
HIGHER_CAP = Figure(120, LB_PER_ACRE, "the higher cap on fall N", FALL, CHECKED)
LOWER_CAP = Figure(90, LB_PER_ACRE, "the lower cap on fall N", FALL, CHECKED)
THIN = Figure(4, PERCENT, "solids up to which manure is very thin", FALL, CHECKED)
COOL_FROM = Figure(month_day(10, 1).value, MONTH_DAY, "day from which the soil counts as cool", FALL, CHECKED)
BALANCED_FROM = Figure(50, PPM, "soil test P from which P is held to removal", PHOSPHORUS, RECALLED)
HIGH = Figure(100, PPM, "soil test P over which it must be drawn down", PHOSPHORUS, CORROBORATED)
HIGH_SHARE = Figure(75, PERCENT, "share of removal that such soil may get", PHOSPHORUS, CORROBORATED)
MEAN_INDEX = Figure(6, COUNT, "the highest mean P Index of a rotation", PHOSPHORUS, CORROBORATED)
FALL_FROM, ON_BARE_GROUND_FROM = month_day(9, 1), month_day(7, 1)

in_fall = (day_of_year >= FALL_FROM) | ((day_of_year >= ON_BARE_GROUND_FROM) & ~crop_growing)
_fall_n = earlier("fall N", n_dose, Period.WINTER, counts=in_scope & budgeted.yes & in_fall)
fall_n = use(_fall_n.with_this, "the manure N of late summer and fall")


def provisions() -> Iterator[Provision]:
    known = plan_rate.yes | budgeted.yes
    summary = "The crop year's manure must be within the A2809 rate, after credits for legumes and other N."
    yield Rule(
        name="590-nitrogen",
        cite=RATES,
        summary=summary,
        evidence=CORROBORATED,
        applies=in_scope & known,
        requires=year.within_plan(solid),
        reading="With neither the plan's rate nor a nutrient budget, this is a duty. A recalled allowance for crops "
        "fed wholly on manure and legumes is not added to A2809's own.",
    )
    yield Duty(name="590-keep-nitrogen", cite=RATES, summary=summary, evidence=CORROBORATED, applies=in_scope & ~known)
    yield from _fall()
    yield from _phosphorus()


def _fall() -> Iterator[Provision]:
    restricted = in_scope & in_fall & restricted_soil
    cap = Allowance(fall_n <= HIGHER_CAP)
    lead = "On a P, R or W soil, manure in late summer and fall"
    yield Rule(
        name="590-fall-n",
        cite=FALL,
        summary=f"{lead} may supply at most {HIGHER_CAP} of available N.",
        evidence=CHECKED,
        applies=restricted & cap.tested,
        requires=cap.kept,
        reading=f"The season is taken to run from {FALL_FROM}, or {ON_BARE_GROUND_FROM} with no crop growing, to the "
        "year's end. Which crops and manures get the lower cap is only recalled, so that is a caution. A soil is "
        f"presumed not P, R or W where its texture, bedrock and water table rule that out. {PLAN_RATE_READING}",
    )
    yield Caution(
        name="590-fall-n-lower-cap",
        cite=FALL,
        summary=f"{lead} is often held to {LOWER_CAP} of N: on P or R soil before a spring crop, or for thin manure.",
        evidence=RECALLED,
        applies=restricted & budgeted.yes & (fall_n > LOWER_CAP) & cap.kept,
    )
    yield Caution(
        name="590-fall-n-on-warm-soil",
        cite=FALL,
        summary=f"{lead} may have to wait for {COOL_FROM} or for cool soil, if no crop is growing or it has {THIN} "
        "solids or less.",
        evidence=RECALLED,
        applies=restricted & (day_of_year < COOL_FROM) & (~crop_growing | (solids_pct <= THIN)),
    )
    yield Duty(
        name="590-keep-fall-n",
        cite=FALL,
        summary=f"{lead} is held to {LOWER_CAP} or {HIGHER_CAP} of available N, by crop, solids and soil temperature.",
        evidence=CHECKED,
        applies=in_scope & in_fall & ~by_budget & (restricted_soil | may_be_restricted),
    )


def _phosphorus() -> Iterator[Provision]:
    by_soil_test = in_scope & ~by_p_index & p_counts
    drawdown, need = Allowance(over_the_rotation <= HIGH_SHARE), Allowance(within_p2o5_need)
    yield Rule(
        name="590-high-soil-test",
        cite=PHOSPHORUS,
        summary=f"Over {HIGH} of soil test P, a rotation may get only {HIGH_SHARE} of the P2O5 that its crops remove.",
        evidence=CORROBORATED,
        applies=by_soil_test & (p_ppm > HIGH) & drawdown.tested,
        requires=drawdown.kept,
        reading=f"{STRATEGY_READING} {PLAN_RATE_READING}",
    )
    yield Caution(
        name="590-middling-soil-test",
        cite=PHOSPHORUS,
        summary=f"From {BALANCED_FROM} to {HIGH} of soil test P, a rotation is thought to be held to the P2O5 that "
        "its crops remove.",
        evidence=RECALLED,
        applies=by_soil_test & budgeted.yes & p_ppm.between(BALANCED_FROM, HIGH) & (over_the_rotation > THE_WHOLE),
    )
    yield Rule(
        name="590-p-index",
        cite=PHOSPHORUS,
        summary=f"Where the mean P Index is over {MEAN_INDEX}, a crop may get only the P2O5 that A2809 recommends.",
        evidence=CORROBORATED,
        applies=in_scope & by_p_index & (rotation_p_index > MEAN_INDEX) & need.tested,
        requires=need.kept,
        reading=PLAN_RATE_READING,
    )
    yield Duty(
        name="590-keep-phosphorus",
        cite=PHOSPHORUS,
        summary=f"The rotation must keep to one phosphorus strategy: a mean P Index of {MEAN_INDEX} or less, or the "
        "limits set by soil test P.",
        evidence=CORROBORATED,
        applies=in_scope & ~by_budget,
    )
