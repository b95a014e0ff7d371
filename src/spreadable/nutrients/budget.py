"""One field's budget for one crop year."""

import datetime as dt
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from spreadable.nutrients import manure, minerals, nitrogen
from spreadable.nutrients.budget_inputs import Dressing, Field, Planting, Practice, SoilTest, Spreading, latest
from spreadable.nutrients.pounds import NOTHING, Amount, total
from spreadable.nutrients.tables import CROPS

ROTATION_YEARS = 8


@dataclass(frozen=True)
class Budget:
    """One field's needs and credits for one crop year, in lb/ac over the field. Two crops in one year add up."""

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
        """Whether the year has a crop other than a legume. A2809 sets no cap on a legume's manure N."""
        return not all(each.crop and CROPS[each.crop].fixes_nitrogen for each in self.plantings)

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
        needs = self._n_needs[-1:] if nitrogen.follows_a_cutting(self.plantings) else self._n_needs
        return total(limit for _, limit in needs)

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
        supplies = {
            "legume": self.legume_n,
            "earlier manure": self.earlier_manure_n,
            "manure": self.manure_n,
            "fertilizer": self.fertilizer_n,
        }
        if tested := self._beyond_the_credits():
            supplies["more by the soil nitrate test"] = tested
        remaining = self.n_limit - total(supplies.values())
        taken = "".join(f" - {_term(amount)} {name}" for name, amount in supplies.items())
        return remaining.because(f"{_term(self.n_limit)} limit{taken} = {remaining}", *(tested.steps if tested else ()))

    def _beyond_the_credits(self) -> Amount | None:
        """Return the N that a pre-sidedress test finds beyond the manure and legume credits, which it includes."""
        found = nitrogen.sidedress_credit(self.field, self.plantings[-1], self.n_limit)
        if found is None:
            return None
        beyond = found - (self.legume_n + self.earlier_manure_n + self.manure_n)
        return Amount(max(beyond.low, 0), max(beyond.high, 0), found.steps, beyond.lacks)

    def recommended(self, nutrient: str) -> Amount:
        ppm = getattr(self.soil_test, minerals.TESTS[nutrient])
        return total(minerals.need(nutrient, self.field, planting, ppm) for planting in self.plantings)

    def manure(self, nutrient: str) -> Amount:
        return self._manure(nutrient)

    def fertilizer(self, nutrient: str) -> Amount:
        amounts = [(Amount.of(getattr(each, nutrient), f"{nutrient}_lb_ac"), each.date) for each in self._dressings]
        return total(
            amount.because(f"{amount} in fertilizer{f' on {day.day} {day:%b %Y}' if day else ''}")
            for amount, day in amounts
            if amount.high
        )

    def removal(self, nutrient: str) -> Amount:
        return total(minerals.removal(nutrient, planting) for planting in self.plantings)

    def balance(self, nutrient: str) -> Amount:
        """Return what was applied less what was removed, over the listed years up to this one."""
        years = [each for each in self.rotation() if each.year <= self.year]
        nets = [(each.year, each.applied(nutrient), each.removal(nutrient)) for each in years]
        return total(
            (put - taken).because(f"{year}: {_term(put)} applied - {_term(taken)} removed") for year, put, taken in nets
        )

    def applied(self, nutrient: str) -> Amount:
        """Return the pounds of a nutrient from manure and fertilizer together, without the arithmetic."""
        amounts = [
            self._on_the_field(each, manure.supplied(nutrient, each, self.practice)) for each in self.spreadings()
        ]
        amounts += [Amount.of(getattr(each, nutrient), f"{nutrient}_lb_ac") for each in self._dressings]
        return total(amounts)

    def rotation(self, most: int = ROTATION_YEARS) -> list["Budget"]:
        """Return the budgets of the unbroken run of listed crop years around this one: the latest, up to `most`."""
        listed = {planting.year for planting in self.field.plantings}
        years = [self.year]
        for step in (1, -1):
            edge = self.year + step
            while edge in listed and len(years) < most:
                years.append(edge)
                edge += step
        return [self._other_years.setdefault(year, replace(self, year=year)) for year in sorted(years)]

    @cached_property
    def _other_years(self) -> dict[int, "Budget"]:
        return {self.year: self}

    def spreadings(self, years_since: int = 0) -> Iterable[Spreading]:
        return (each for each in self.field.spreadings if self.year - years_since in each.years or not each.years)

    def _manure(self, nutrient: str, years_since: int = 0) -> Amount:
        amounts = NOTHING
        for spreading in self.spreadings(years_since):
            supplied = manure.explained(nutrient, spreading, self.practice, years_since)
            amount, share = (
                self._on_the_field(spreading, supplied),
                Amount.of(spreading.share, spreading.share_lacks) * 100,
            )
            where = f"; on {share}% of the field" * (share.low != 100)
            when = "; if it fed that crop year" * (len(spreading.years) != 1)
            amounts += amount.because(supplied.steps[0] + where + when)
        return amounts

    @staticmethod
    def _on_the_field(spreading: Spreading, supplied: Amount) -> Amount:
        """Return what a pass `supplied`, averaged over the field.

        It starts at 0 if the pass's crop year is in doubt.
        """
        if spreading.share.low != 1:
            supplied *= Amount.of(spreading.share, spreading.share_lacks)
        if len(spreading.years) != 1:
            supplied *= Amount(0, 1, (), ("crop_year" if spreading.years else "date",))
        return supplied

    @cached_property
    def _dressings(self) -> list[Dressing]:
        return [each for each in self.field.dressings if each.year == self.year]


def _term(amount: Amount) -> str:
    return str(amount) if amount.low == amount.high else f"({amount})"


def is_known(amount: Amount) -> bool:
    return math.isfinite(amount.low) and math.isfinite(amount.high)
