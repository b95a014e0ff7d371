"""NR 243.14(5): phosphorus, by the soil test or by the P Index."""

from collections.abc import Iterator

from spreadable.facts.fertility import four_year_p_index, high_p_approval, p_ppm, rotation_p_index
from spreadable.law.allowances import (
    BALANCE_READING,
    BUDGET_READING,
    STRATEGY_READING,
    by_p_index,
    within_removal,
)
from spreadable.law.approved_plan import MEAN_INDEX_READING, as_planned, budget_binds, mean_p_index_within
from spreadable.law.budget_terms import four_years, rotation
from spreadable.law.causes import Cause, Saying
from spreadable.law.common import THE_WHOLE
from spreadable.law.nr243.definitions import in_scope
from spreadable.law.rule import CORROBORATED, RECALLED, Caution, Duty, Figure, Provision, Rule
from spreadable.logic.units import COUNT, PERCENT, PPM

BALANCED_FROM = Figure(50, PPM, "soil test P from which P is held to removal", "NR 243.14(5)(a)1", RECALLED)
MEAN_INDEX = Figure(6, COUNT, "the highest mean P Index of a rotation", "NR 243.14(5)(a)2", CORROBORATED)
HIGH = Figure(100, PPM, "soil test P from which it must be drawn down", "NR 243.14(5)(b)1", CORROBORATED)
HIGH_INDEX = Figure(6, COUNT, "the highest mean P Index on such soil", HIGH.cite, CORROBORATED)
HIGH_SHARE = Figure(50, PERCENT, "share of removal that such soil may get", HIGH.cite, CORROBORATED)
VERY_HIGH = Figure(200, PPM, "soil test P from which DNR must approve", "NR 243.14(5)(b)2", CORROBORATED)

_YEARS = f"{four_years.years} years"


def provisions() -> Iterator[Provision]:
    yield from _methods()
    yield from _high_soil()
    yield Duty(
        name="cafo-phosphorus-limits",
        cite="NR 243.14(5)",
        summary=f"The rate must keep to the plan's phosphorus limits. From {HIGH} of soil test P that means a P Index "
        f"of {HIGH_INDEX} or less and {HIGH_SHARE} of removal, and from {VERY_HIGH} DNR's approval too.",
        evidence=CORROBORATED,
        applies=in_scope & budget_binds.no,
    )


def _methods() -> Iterator[Provision]:
    yield Duty(
        name="cafo-phosphorus-method",
        cite="NR 243.14(5)(a)",
        summary="The plan must name its phosphorus method. Under the soil test method, soil test P may not rise beside "
        "impaired, outstanding or exceptional waters.",
        evidence=RECALLED,
        applies=in_scope,
    )
    yield Rule(
        name="cafo-soil-test-method",
        cite=BALANCED_FROM.cite,
        summary=f"From {BALANCED_FROM} of soil test P, a rotation may get no more P2O5 than its crops remove.",
        evidence=RECALLED,
        applies=in_scope & ~by_p_index & (p_ppm >= BALANCED_FROM),
        requires=within_removal(rotation, THE_WHOLE),
        unless=as_planned(p_ppm),
        says=(Saying(Cause.P2O5, "This soil may get no more phosphorus than the rotation removes."),),
        reading=f"{STRATEGY_READING} The book `nrcs590` tests the lower share on richer soil. "
        f"{BALANCE_READING} {BUDGET_READING}",
    )
    yield Rule(
        name="cafo-p-index-method",
        cite=MEAN_INDEX.cite,
        summary=f"No spreading where the rotation's mean P Index is over {MEAN_INDEX}.",
        evidence=CORROBORATED,
        applies=in_scope,
        requires=mean_p_index_within(MEAN_INDEX),
        unless=as_planned(rotation_p_index),
        says=(Saying(Cause.SOIL_P, f"A field whose P Index averages over {MEAN_INDEX} is closed."),),
        reading=MEAN_INDEX_READING,
    )


def _high_soil() -> Iterator[Provision]:
    high = in_scope & (p_ppm >= HIGH)
    reach = f"Exactly {HIGH} is included, and so is a field that DNR has approved at {VERY_HIGH} or more."
    yield Rule(
        name="high-p-index",
        cite=HIGH.cite,
        summary=f"From {HIGH} of soil test P, the P Index must average {HIGH_INDEX} or less over {_YEARS}.",
        evidence=CORROBORATED,
        applies=high,
        requires=four_year_p_index <= HIGH_INDEX,
        unless=as_planned(p_ppm) | as_planned(four_year_p_index),
        says=(Saying(Cause.SOIL_P, f"From {HIGH} of soil P, a P Index averaging over {HIGH_INDEX} closes the field."),),
        reading=reach,
    )
    yield Caution(
        name="high-p-index-on-the-line",
        cite=HIGH.cite,
        summary=f"A mean P Index of exactly {HIGH_INDEX} is read as lawful, but SnapPlus asks for less.",
        evidence=CORROBORATED,
        applies=high & four_year_p_index.exactly(HIGH_INDEX),
    )
    yield Rule(
        name="high-p-drawdown",
        cite=HIGH.cite,
        summary=f"From {HIGH} of soil test P, {_YEARS} may get only {HIGH_SHARE} of the P2O5 that their crops remove.",
        evidence=CORROBORATED,
        applies=high,
        requires=within_removal(four_years, HIGH_SHARE),
        unless=as_planned(p_ppm),
        says=(Saying(Cause.P2O5, f"This soil may get only {HIGH_SHARE} of the phosphorus that its crops remove."),),
        reading=f"{reach} Fertilizer counts with the manure. {BALANCE_READING} {BUDGET_READING}",
    )
    yield Rule(
        name="very-high-p",
        cite=VERY_HIGH.cite,
        summary=f"From {VERY_HIGH} of soil test P, nothing may be spread without DNR's approval.",
        evidence=CORROBORATED,
        applies=in_scope,
        requires=p_ppm < VERY_HIGH,
        unless=high_p_approval.yes | as_planned(p_ppm),
        says=(Saying(Cause.SOIL_P, f"Soil with {VERY_HIGH} of P or more needs DNR's approval."),),
    )
