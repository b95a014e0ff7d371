"""One field's budget for one crop year."""

import datetime as dt
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from spreadable.nutrients import manure, minerals, nitrogen
from spreadable.nutrients.amounts import NOTHING, Amount, total
from spreadable.nutrients.crops import CROPS
from spreadable.nutrients.records import Field, Planting, Practice, Spreading
from spreadable.nutrients.soil_tests import SoilTest, latest

ROTATION_YEARS = 8
STARTER = 20
_CORN = ("corn grain", "corn silage")


@dataclass(frozen=True)
class Budget:
    """Every amount is in lb/ac, averaged over the field. Two crops in one year add up."""

    field: Field
    year: int
    practice: Practice

    @cached_property
    def plantings(self) -> list[Planting]:
        return self.field.grown(self.year) or [Planting(self.year, None)]

    @property
    def crop(self) -> str | None:
        return " + ".join(each.crop for each in self.plantings if each.crop) or None

    @property
    def n_limit_binds(self) -> bool:
        """A2809 sets no cap on the manure N that a legume may have."""
        return not any(each.crop and CROPS[each.crop].fixes_nitrogen for each in self.plantings)

    @property
    def p_index(self) -> float | None:
        return max((each.p_index for each in self.plantings if each.p_index is not None), default=None)

    @cached_property
    def soil_test(self) -> SoilTest:
        return latest(self.field.samples, dt.date(self.year, 6, 30))

    @cached_property
    def _n_needs(self) -> list[tuple[Amount, Amount]]:
        before = [None, *self.field.grown(self.year - 1)][-1]
        return [
            nitrogen.need(self.field, planting, previous, self.soil_test.om_pct, self.practice.price_ratio)
            for planting, previous in zip(self.plantings, [before, *self.plantings], strict=False)
        ]

    @cached_property
    def n_recommended(self) -> Amount:
        return total(recommended for recommended, _ in self._n_needs)

    @cached_property
    def n_limit(self) -> Amount:
        return total(limit for _, limit in self._n_needs)

    @cached_property
    def legume_n(self) -> Amount:
        return nitrogen.legume_credit(self.field, self.year)

    @cached_property
    def earlier_manure_n(self) -> Amount:
        years = (1, 2) if self.practice.third_year_credit else (1,)
        return total(self._manure("n", years_since) for years_since in years)

    @cached_property
    def manure_n(self) -> Amount:
        return self._manure("n")

    @cached_property
    def fertilizer_n(self) -> Amount:
        return self.fertilizer("n")

    @cached_property
    def other_n(self) -> Amount:
        """Every credit but this crop year's manure."""
        return self.legume_n + self.earlier_manure_n + self.fertilizer_n

    @cached_property
    def n_remaining(self) -> Amount:
        remaining = self.n_limit - self.other_n - self.manure_n
        return remaining.because(
            f"{self.n_limit} limit - {self.legume_n} legume - {self.earlier_manure_n} earlier manure"
            f" - {self.manure_n} manure - {self.fertilizer_n} fertilizer = {remaining}"
        )

    def recommended(self, nutrient: str) -> Amount:
        ppm = getattr(self.soil_test, minerals.TESTS[nutrient])
        return total(minerals.need(nutrient, self.field, planting, ppm) for planting in self.plantings)

    def starter(self, nutrient: str) -> Amount:
        """What corn may have as starter on top of its rate (chapter 10). No other figure includes it."""
        takers = _CORN if nutrient == "n" else (*_CORN, "sweet corn")
        if self.crop is None:
            return Amount(0, STARTER, (f"Up to {STARTER} as starter, if the crop is corn",), ("crop",))
        if not any(each.crop in takers for each in self.plantings):
            return NOTHING
        if nutrient == "n":
            other, allowed_up_to, when = self.fertilizer_n, STARTER, "all other N is from manure and legumes"
        else:
            other, allowed_up_to, when = self.recommended(nutrient), 0, "the soil tests excessively high"
        if other.low > allowed_up_to:
            return NOTHING
        step = f"{STARTER} as starter where {when} (chapter 10)"
        return (
            Amount.exactly(STARTER, step) if other.high <= allowed_up_to else Amount(0, STARTER, (step,), other.lacks)
        )

    def manure(self, nutrient: str) -> Amount:
        return self._manure(nutrient)

    def fertilizer(self, nutrient: str) -> Amount:
        amounts = [
            (Amount.of(getattr(each, nutrient), f"{nutrient}_lb_ac"), each.date)
            for each in self.field.dressings
            if each.year == self.year
        ]
        return total(
            amount.because(f"{amount} in fertilizer{f' on {day.day} {day:%b %Y}' if day else ''}")
            for amount, day in amounts
            if amount.high
        )

    def removal(self, nutrient: str) -> Amount:
        return total(minerals.removal(nutrient, planting) for planting in self.plantings)

    def balance(self, nutrient: str) -> Amount:
        """What was applied less what was removed, over the listed years up to this one."""
        years = [each for each in self.rotation() if each.year <= self.year]
        nets = [(each, each.manure(nutrient) + each.fertilizer(nutrient), each.removal(nutrient)) for each in years]
        return total(
            (put - taken).because(f"{each.year}: {put} applied - {taken} removed") for each, put, taken in nets
        )

    def rotation(self, most: int = ROTATION_YEARS) -> list["Budget"]:
        """The years with a listed crop that run unbroken through this one: the latest of them, up to `most`."""
        listed = {planting.year for planting in self.field.plantings}
        years = [self.year]
        for step in (1, -1):
            edge = self.year + step
            while edge in listed and len(years) < most:
                years.append(edge)
                edge += step
        return [self if year == self.year else Budget(self.field, year, self.practice) for year in sorted(years)]

    def spreadings(self, years_since: int = 0) -> Iterable[Spreading]:
        return (each for each in self.field.spreadings if self.year - years_since in each.years or not each.years)

    def _manure(self, nutrient: str, years_since: int = 0) -> Amount:
        amounts = NOTHING
        for spreading in self.spreadings(years_since):
            amount = manure.supplied(nutrient, spreading, self.practice.analyses, years_since)
            share = Amount.of(spreading.share, "field_acres")
            if (share.low, share.high) != (1, 1):
                amount = (amount * share).because(f"{amount.steps[0]}; on {share * 100}% of the field")
            if len(spreading.years) != 1 and amount.high:
                amount *= Amount(0, 1, ("if it fed that crop year",), ("crop_year" if spreading.years else "date",))
            amounts += amount
        return amounts


def is_known(amount: Amount) -> bool:
    return math.isfinite(amount.low) and math.isfinite(amount.high)
