"""How much N and phosphorus a field may get."""

from collections.abc import Iterator

from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac
from spreadable.facts.fertility import p_ppm, rotation_p_index
from spreadable.facts.work import rate_gal_ac, rate_ton_ac, solids_pct
from spreadable.law.allowances import (
    BALANCE_READING,
    BUDGET_READING,
    STRATEGY_READING,
    by_p_index,
    legume_cap,
    within_p2o5_need,
    within_removal,
)
from spreadable.law.approved_plan import (
    MEAN_INDEX_READING,
    RATE_READING,
    as_planned,
    budget_binds,
    by_budget,
    mean_p_index_within,
    plan_allows,
    plan_allows_rate,
    recalled_limit,
)
from spreadable.law.budget_terms import budgeted, n_dose, rotation
from spreadable.law.causes import Cause, Saying
from spreadable.law.common import THE_WHOLE, day_of_year, month_day
from spreadable.law.nr151.definitions import crop_growing, solid, year
from spreadable.law.nrcs590.definitions import in_scope, may_be_restricted, restricted_soil
from spreadable.law.rule import CHECKED, CORROBORATED, RECALLED, Duty, Figure, Provision, Rule
from spreadable.law.running_totals import Period, earlier
from spreadable.logic.conditions import Condition, when
from spreadable.logic.units import COUNT, LB_PER_ACRE, MONTH_DAY, PERCENT, PPM, Quantity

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
fall_n = _fall_n.with_this.called("the manure N of late summer and fall")
MOST_N = Quantity(300, LB_PER_ACRE)
"""Our own figure: more than A2809 gives any crop, and so more than a plan's whole rate can supply."""
_unbudgeted = in_scope & budgeted.no & in_fall
_fall_gallons = earlier("fall liquid", rate_gal_ac, Period.WINTER, counts=_unbudgeted & ~solid)
_fall_tons = earlier("fall solid", rate_ton_ac, Period.WINTER, counts=_unbudgeted & solid)
_SHARE = "the share of the plan's A2809 rate used in late summer and fall"
_liquid_share = (_fall_gallons.with_this.percent_of(a2809_gal_ac) + _fall_tons.percent_of(a2809_ton_ac)).called(_SHARE)
_solid_share = (_fall_gallons.percent_of(a2809_gal_ac) + _fall_tons.with_this.percent_of(a2809_ton_ac)).called(_SHARE)


def _fall_n_within(cap: Figure) -> Condition:
    """Return the test that fall N is within `cap`.

    With no budget, it passes if the share of the plan's rate is too small to reach the cap, or else by `plan_allows`.
    """
    share = Quantity(THE_WHOLE.value * cap.value / MOST_N.value, PERCENT)
    is_little = when(solid, _solid_share <= share, _liquid_share <= share)
    return when(budgeted.yes, fall_n <= cap, is_little | plan_allows)


def provisions() -> Iterator[Provision]:
    summary = "The crop year's manure must be within the A2809 rate, after credits for legumes and other N."
    yield Rule(
        name="590-nitrogen",
        cite=RATES,
        summary=summary,
        evidence=CORROBORATED,
        applies=in_scope,
        requires=year.within_plan(solid),
        says=year.sayings(solid),
        reading=f"{RATE_READING} A recalled allowance for crops fed wholly on manure and legumes is not added to "
        "A2809's own.",
    )
    on_its_word = budget_binds.no & when(solid, as_planned(a2809_ton_ac), as_planned(a2809_gal_ac))
    yield Duty(
        name="590-keep-nitrogen", cite=RATES, summary=summary, evidence=CORROBORATED, applies=in_scope & on_its_word
    )
    yield legume_cap("590", RATES, in_scope, solid)
    yield from _fall()
    yield from _phosphorus()


def _fall() -> Iterator[Provision]:
    restricted = in_scope & in_fall & restricted_soil
    lead = "On a P, R or W soil, manure in late summer and fall"
    yield Rule(
        name="590-fall-n",
        cite=FALL,
        summary=f"{lead} may supply at most {HIGHER_CAP} of available N.",
        evidence=CHECKED,
        applies=restricted,
        requires=_fall_n_within(HIGHER_CAP),
        says=(Saying(Cause.FALL_N, f"This soil may take only {HIGHER_CAP} of N in the fall."),),
        reading=f"The season is taken to run from {FALL_FROM}, or {ON_BARE_GROUND_FROM} with no crop growing, to the "
        "year's end. Which crops and manures get the lower cap is only recalled. With no nutrient tables, "
        f"the plan's whole rate is taken to supply at most {MOST_N}, a figure of ours, and `plan_followed` settles "
        "what that leaves open.",
    )
    stricter = restricted & (~crop_growing | (solids_pct <= THIN))
    which = f"if no crop is growing or it has {THIN} solids or less"
    yield recalled_limit(
        name="590-fall-n-lower-cap",
        cite=FALL,
        summary=f"{lead} is often held to {LOWER_CAP} of N, {which}.",
        applies=stricter,
        requires=_fall_n_within(LOWER_CAP),
        unless=plan_allows_rate,
        says=(Saying(Cause.FALL_N, f"This soil is often held to {LOWER_CAP} of N in the fall."),),
    )
    yield recalled_limit(
        name="590-fall-n-on-warm-soil",
        cite=FALL,
        summary=f"{lead} may have to wait for {COOL_FROM} or for cool soil, {which}.",
        applies=stricter,
        requires=day_of_year >= COOL_FROM,
        unless=plan_allows,
        says=(Saying(Cause.SEASON, f"This soil may have to wait for {COOL_FROM}, or until it cools."),),
    )
    yield Duty(
        name="590-keep-fall-n",
        cite=FALL,
        summary=f"{lead} is held to {LOWER_CAP} or {HIGHER_CAP} of available N, by crop, solids and soil temperature.",
        evidence=CHECKED,
        applies=in_scope & in_fall & budgeted.no & (restricted_soil | may_be_restricted),
    )


def _phosphorus() -> Iterator[Provision]:
    by_soil_test = in_scope & ~by_p_index
    yield Rule(
        name="590-high-soil-test",
        cite=PHOSPHORUS,
        summary=f"Over {HIGH} of soil test P, a rotation may get only {HIGH_SHARE} of the P2O5 that its crops remove.",
        evidence=CORROBORATED,
        applies=by_soil_test & (p_ppm > HIGH),
        requires=within_removal(rotation, HIGH_SHARE),
        unless=as_planned(p_ppm),
        says=(Saying(Cause.P2O5, f"This soil may get only {HIGH_SHARE} of the phosphorus that its crops remove."),),
        reading=f"{STRATEGY_READING} {BALANCE_READING} {BUDGET_READING}",
    )
    yield recalled_limit(
        name="590-middling-soil-test",
        cite=PHOSPHORUS,
        summary=f"From {BALANCED_FROM} to {HIGH} of soil test P, a rotation is thought to be held to the P2O5 that "
        "its crops remove.",
        applies=by_soil_test & p_ppm.between(BALANCED_FROM, HIGH),
        requires=within_removal(rotation, THE_WHOLE),
        unless=as_planned(p_ppm) | plan_allows_rate,
        says=(Saying(Cause.P2O5, "This soil may get no more phosphorus than the rotation removes."),),
    )
    yield Rule(
        name="590-p-index",
        cite=PHOSPHORUS,
        summary=f"Where the mean P Index is over {MEAN_INDEX}, a crop may get only the P2O5 that A2809 recommends.",
        evidence=CORROBORATED,
        applies=in_scope & ~mean_p_index_within(MEAN_INDEX),
        requires=by_budget(within_p2o5_need),
        unless=as_planned(rotation_p_index),
        says=(
            Saying(
                Cause.P2O5, f"With a P Index over {MEAN_INDEX}, the crop may get only the phosphorus that it needs."
            ),
        ),
        reading=f"{MEAN_INDEX_READING} {BUDGET_READING}",
    )
    yield Duty(
        name="590-keep-phosphorus",
        cite=PHOSPHORUS,
        summary=f"The rotation must keep to one phosphorus strategy: a mean P Index of {MEAN_INDEX} or less, or the "
        "limits set by soil test P.",
        evidence=CORROBORATED,
        applies=in_scope & budget_binds.no,
    )
