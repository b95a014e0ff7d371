"""Terms that more than one rule book uses."""

import datetime as dt
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from spreadable.facts.crop import a2809_gal_ac, a2809_ton_ac, planting_date
from spreadable.facts.fact import NumberFact
from spreadable.facts.soil import county
from spreadable.facts.surroundings import NONE_NEAR, setbacks_kept
from spreadable.facts.weather import frozen, snow_in
from spreadable.facts.work import date, form, incorporation_hours, material, method, solids_pct
from spreadable.law.approved_plan import ON_ITS_WORD, as_planned, budget_binds, planned_gallons, planned_tons
from spreadable.law.budget_terms import budgeted, n_dose, n_room, p2o5_dose
from spreadable.law.causes import Cause, Saying
from spreadable.law.rule import CHECKED, RECALLED, Figure
from spreadable.law.running_totals import Earlier, Period, earlier
from spreadable.logic.columns import Choices, Mask
from spreadable.logic.conditions import Condition, when
from spreadable.logic.derived import DaysAfter, MonthDay, Vouched
from spreadable.logic.terms import Blame, Choice, Number, Rows, Term, term_class
from spreadable.logic.units import COUNT, DAYS, INCHES, MONTH_DAY, PERCENT, Quantity

_A_LEAP_YEAR = 2000
NO_INCHES = Quantity(0, INCHES)
THE_WHOLE = Quantity(100, PERCENT)
TREATED_UNDER = Quantity(500_000, COUNT)
"""The fecal coliform count under which manure counts as treated. Each band of NR 151.075 cites it separately."""
CAFO_SOLID = Figure(12, PERCENT, "solids from which a CAFO's manure is solid", "NR 243.03(58)", CHECKED)
A2809_LIQUID = Figure(11, PERCENT, "solids up to which an unpermitted farm's manure is liquid", "UW A2809", RECALLED)

day_of_year = MonthDay(label="the date", unit=MONTH_DAY, date=date)
days_after_planting = DaysAfter(label="the time since planting", unit=DAYS, date=date, start=planting_date)

manure = material.is_("manure")
wastewater = ~manure
spread = method.is_("surface", "incorporated", "injected").called("it was spread", "it was not spread by machine")
stacked = method.is_("stacked")
injected = method.is_("injected").called("it was injected", "it was not injected")
incorporated = method.is_("incorporated")
snowy = (snow_in > NO_INCHES).called("snow lay on the ground", "no snow lay on the ground")
frozen_or_snowy = frozen.yes | snowy


def month_day(month: int, day: int) -> Quantity:
    """Return a day of the year to compare dates with. Raises `ValueError` for a day that no year has."""
    return Quantity(int(f"{dt.date(_A_LEAP_YEAR, month, day):%m%d}"), MONTH_DAY)


def incorporated_within(hours: Quantity) -> Condition:
    return incorporated & (incorporation_hours <= hours)


def worked_in_within(hours: Quantity) -> Condition:
    return (injected | incorporated_within(hours)).called(
        f"it was injected, or incorporated within {hours}", f"it was neither injected nor incorporated within {hours}"
    )


def planted_within(days: Quantity) -> Condition:
    """Return the test that planting is within `days`, before or after. Outside April to June, a blank date fails."""
    planting_season = day_of_year.between(month_day(4, 1), month_day(6, 30))
    near = days_after_planting.between(Quantity(-days.value, DAYS), days)
    return ((planting_date.stated | planting_season) & near).called(
        f"planting is within {days}", f"no planting is stated within {days}"
    )


def is_solid(by_analysis: Condition) -> Condition:
    """Return the test that manure is solid: `by_analysis` if the solids are stated, and else its stated form."""
    return when(solids_pct.stated, by_analysis, form.is_("solid")).called("the manure is solid", "the manure is liquid")


@cache
def kept_from(distance: NumberFact) -> Number:
    """Return a distance to compare with a no-spread setback. Where it is blank, `setbacks_kept` settles it."""
    return Vouched(
        label=distance.label,
        unit=distance.unit,
        of=distance,
        by=setbacks_kept,
        value=NONE_NEAR,
        note=f"beyond the setback, {ON_ITS_WORD}",
    )


n_in_year = earlier("manure N", n_dose, Period.CROP_YEAR, counts=spread & budgeted.yes).with_this
p2o5_in_year = earlier("manure P2O5", p2o5_dose, Period.CROP_YEAR, counts=spread & budgeted.yes).with_this
within_budget = (
    n_in_year.percent_of(n_room).called("the crop year's manure N, as a share of what the budget leaves for it,")
    <= THE_WHOLE
)


@dataclass(frozen=True)
class CropYear:
    """The crop year's totals of liquid and of solid, which add up as shares of the plan's two rates.

    Where the plan's rate is blank and there is a nutrient budget, the manure's N is compared with that instead.
    """

    gallons: Earlier
    tons: Earlier

    @cached_property
    def liquid_within_plan(self) -> Condition:
        return _within_plan(a2809_gal_ac, self.gallons.with_this, self.tons)

    @cached_property
    def solid_within_plan(self) -> Condition:
        return _within_plan(a2809_ton_ac, self.gallons, self.tons.with_this)

    def within_plan(self, solid: Condition) -> Condition:
        return when(solid, self.solid_within_plan, self.liquid_within_plan)

    def sayings(self, solid: Condition) -> tuple[Saying, ...]:
        """Return what a farmer is told of a pass that is not `within_plan`."""
        by_budget = budget_binds.yes & when(solid, ~a2809_ton_ac.stated, ~a2809_gal_ac.stated)
        too_much_n = "Too much N, {0} where the crop may take {1}."
        over_the_plan = "The year's manure must stay within the plan's rate."
        return (
            Saying(Cause.YEARS_N, too_much_n, by_budget & ~within_budget, (n_in_year, n_room)),
            Saying(Cause.YEARS_N, over_the_plan, ~by_budget & ~self.within_plan(solid)),
        )


def _within_plan(rate: NumberFact, gallons: Number, tons: Number) -> Condition:
    share = gallons.percent_of(planned_gallons) + tons.percent_of(planned_tons)
    within = share.called("the share of the plan's A2809 rate used in the crop year") <= THE_WHOLE
    on_its_word = within.called(
        f"the crop year's total is within the plan's rate, {ON_ITS_WORD}",
        "the crop year's total is over the plan's rate",
    )
    return when(budget_binds.yes & ~rate.stated, within_budget, when(as_planned(rate), on_its_word, within))


@term_class
class _InCounties(Choice):
    """Whether the field lies in one of some counties. It is unknown where the county is blank."""

    names: tuple[str, ...]

    @property
    def operands(self) -> tuple[Term[Any], ...]:
        return (county,)

    def evaluate(self, rows: Rows) -> Choices:
        counties = rows[county]
        inside = np.array([name in self.names for name in counties.labels])[counties.codes]
        return Choices.flags(~inside, inside | ~counties.stated)

    def blame(self, rows: Rows, among: Mask) -> Blame:
        yield county, among


@cache
def in_counties(*names: str) -> Condition:
    place = f"{' or '.join(names)} County"
    phrases = (f"the field is not in {place}", f"the field is in {place}")
    return _InCounties(label=f"whether {phrases[1]}", phrases=phrases, names=names).yes
