"""One field's budget for one crop year."""

import datetime as dt
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self, cast

from msgspec import Struct
from msgspec.structs import replace

from spreadable.logic.ranges import Range
from spreadable.nutrients import manure, minerals
from spreadable.nutrients.budget_inputs import Dressing, Field, Grown, Planting, Practice, Spreading
from spreadable.nutrients.nitrogen import Nitrogen, nitrogen, sidedress_credit
from spreadable.nutrients.pounds import NOTHING, Amount, either, total
from spreadable.nutrients.samples import SoilTest, hull, soil_test
from spreadable.phrases import spoken_date

ROTATION_YEARS = 8
LONGEST_GAP = 2
"""A rotation runs on over this many years that are not listed, and their crops are unknown."""
_STRAY = "field_and_year"


class CropNeeds(Struct, frozen=True, eq=False, dict=True):
    """The part of a budget that no manure changes, in lb/ac over the field. A double crop adds up."""

    field: Field
    year: int
    practice: Practice
    _years: dict[int, Any] = {}
    """A cache of this field's other years, shared by all of them."""

    def in_year(self, year: int) -> Self:
        if year not in self._years:
            self._years[year] = type(self)(self.field, year, self.practice, self._years)
        return cast(Self, self._years[year])

    def rotation_years(self, most: int) -> range:
        """Return the run of listed crop years around this one: the latest, up to `most`.

        Under a stated rotation, phosphorus is balanced over whole cycles: as many as fit in `ROTATION_YEARS`.
        A shorter span starts with this year.
        """
        if (cycle := self.field.crops.first_cycle) and self.year >= cycle.start:
            span = most - most % len(cycle) or most
            first = self.year - (self.year - cycle.start) % span
            return range(first, first + span) if most == ROTATION_YEARS else range(self.year, self.year + most)
        first, last = self._listed_run
        last = min(last, self.year + most - 1)
        return range(max(first, last - most + 1), last + 1)

    def earliest_years(self, most: int) -> range:
        """Return the crop years of a balance that began as early as it can have. The first may not be listed."""
        first = self.year - most + 1
        listed = (year for year in range(first, self.year) if self.field.crops.grown(year))
        return range(first, min(next(listed, self.year) + most, self.rotation_years(most).stop))

    def rotation(self, most: int = ROTATION_YEARS) -> list[Self]:
        return [self.in_year(year) for year in self.rotation_years(most)]

    @cached_property
    def _listed_run(self) -> tuple[int, int]:
        first = last = self.year
        listed = [each.year for each in self.field.crops.plantings if not each.by_rotation]
        for later, earlier in zip(listed, reversed(listed), strict=True):
            last = later if 0 < later - last <= LONGEST_GAP + 1 else last
            first = earlier if 0 < first - earlier <= LONGEST_GAP + 1 else first
        return first, last

    @cached_property
    def _versions(self) -> list[Grown]:
        return [each or (Planting(self.year, None),) for each in self.field.crops.versions(self.year)]

    @property
    def plantings(self) -> Grown:
        return self.field.crops.grown(self.year) or self._versions[0]

    @cached_property
    def parts(self) -> list["CropNeeds"]:
        """The needs of each part of the field, where the year's crops cannot all follow one another; else its own."""
        crops = self.field.crops
        if len(parts := crops.parts(self.year)) == 1:
            return [self]
        fields = (replace(self.field, crops=crops.only(each)) for each in parts)
        return [CropNeeds(each, self.year, self.practice) for each in fields]

    @property
    def crop(self) -> str | None:
        names = (" + ".join(each.crop for each in part if each.crop) for part in self.field.crops.parts(self.year))
        return " or ".join(dict.fromkeys(filter(None, names))) or None

    @cached_property
    def p_index(self) -> Range | None:
        """The plan's P Index for the year. With two crops, it is the higher one."""
        given = [[each.p_index for each in version if each.p_index] for version in self._versions]
        if not all(given):
            return Range() if any(given) else None
        return hull(Range(max(each.low for each in own), max(each.high for each in own)) for own in given)

    @cached_property
    def rotation_p_index(self) -> Range | None:
        """The plan's mean P Index, as the crops table states it for this year, or else for others of the rotation."""
        for years in ([self], self.rotation()):
            rows = (each for year in years for version in year._versions for each in version)
            if stated := [each.rotation_p_index for each in rows if each.rotation_p_index]:
                return hull(stated)
        return None

    @cached_property
    def soil_test(self) -> SoilTest:
        return soil_test(self.field.samples, dt.date(self.year, 6, 30))

    @cached_property
    def nitrogen(self) -> Nitrogen:
        return nitrogen(self.field, self.year, self.soil_test.om_pct, self.practice.price_ratio)

    @property
    def n_limit_binds(self) -> bool:
        """Whether the year may have a crop other than a legume. A2809 sets no cap on a legume's manure N."""
        return any(self.nitrogen.binds)

    @property
    def n_recommended(self) -> Amount:
        return self.nitrogen.recommended

    @property
    def n_limit(self) -> Amount:
        return self.nitrogen.limit

    @property
    def legume_n(self) -> Amount:
        return self.nitrogen.legume

    def recommended(self, nutrient: str) -> Amount:
        ppm = getattr(self.soil_test, minerals.TESTS[nutrient])
        needs = [total(minerals.need(nutrient, self.field, each, ppm) for each in own) for own in self._versions]
        return either(needs, _STRAY)

    def removal(self, nutrient: str) -> Amount:
        return either([total(minerals.removal(nutrient, each) for each in own) for own in self._versions], _STRAY)

    @cached_property
    def p2o5_removal(self) -> Amount:
        return self.removal("p2o5")

    def dressed(self, nutrient: str) -> Amount:
        """Return the pounds of a nutrient in the year's fertilizer, with no explanatory `steps`."""
        return total(_dressed(each, nutrient) for each in self._dressings) if self._dressings else NOTHING

    @cached_property
    def _dressings(self) -> list[Dressing]:
        return [each for each in self.field.dressings if self.year in each.years]


def _dressed(dressing: Dressing, nutrient: str) -> Amount:
    amount = Amount.of(getattr(dressing, nutrient), f"{nutrient}_lb_ac")
    return amount * Amount(0, 1, (), (_STRAY,)) if dressing.stray else amount


class Budget(CropNeeds, frozen=True):
    """A field's needs and all its credits for one crop year, each with its arithmetic."""

    @cached_property
    def earlier_manure_n(self) -> Amount:
        return total(self.manure("n", years_since) for years_since in self.practice.credited_years)

    @cached_property
    def manure_n(self) -> Amount:
        return self.manure("n")

    @cached_property
    def fertilizer_n(self) -> Amount:
        return self.fertilizer("n")

    @cached_property
    def other_n(self) -> Amount:
        """Every credit but this crop year's manure."""
        return self.legume_n + self.earlier_manure_n + self.fertilizer_n

    @cached_property
    def n_remaining(self) -> Amount:
        supplies = {"earlier manure": self.earlier_manure_n, "manure": self.manure_n, "fertilizer": self.fertilizer_n}
        if tested := self._beyond_the_credits():
            supplies["more by the soil nitrate test"] = tested
        remaining = self.nitrogen.limit_less_legume - total(supplies.values())
        taken = "".join(f" - {_term(amount)} {name}" for name, amount in {"legume": self.legume_n, **supplies}.items())
        return remaining.because(f"{_term(self.n_limit)} limit{taken} = {remaining}", *(tested.steps if tested else ()))

    def _beyond_the_credits(self) -> Amount | None:
        """Return the N that a pre-sidedress test finds beyond the manure and legume credits, which it includes."""
        found = sidedress_credit(self.field, self.plantings[-1], self.n_limit)
        if found is None:
            return None
        beyond = found - (self.legume_n + self.earlier_manure_n + self.manure_n)
        return Amount(max(beyond.low, 0), max(beyond.high, 0), found.steps, beyond.lacks)

    def fertilizer(self, nutrient: str) -> Amount:
        amounts = [(_dressed(each, nutrient), each.date) for each in self._dressings]
        return total(
            amount.because(f"{amount} in fertilizer{f' on {spoken_date(day)}' if day else ''}")
            for amount, day in amounts
            if amount.high
        )

    def balance(self, nutrient: str) -> Amount:
        """Return what was applied less what was removed, over the listed years up to this one."""
        years = [each for each in self.rotation() if each.year <= self.year]
        nets = [(each.year, each.applied(nutrient), each.removal(nutrient)) for each in years]
        return total(
            (put - taken).because(f"{year}: {_term(put)} applied - {_term(taken)} removed") for year, put, taken in nets
        )

    def applied(self, nutrient: str) -> Amount:
        """Return the pounds of a nutrient from manure and fertilizer together, with no explanatory `steps`."""
        passes = (_credited(manure.pounds(nutrient, each, self.practice), each) for each in self.spreadings())
        return total(passes) + self.dressed(nutrient)

    def spreadings(self, years_since: int = 0) -> Iterator[Spreading]:
        return (each for each in self.field.spreadings if self.year - years_since in each.years or not each.years)

    def manure(self, nutrient: str, years_since: int = 0) -> Amount:
        """Return what the manure of `years_since` years ago supplies to this year, averaged over the field."""
        return total(self._from_one_pass(nutrient, each, years_since) for each in self.spreadings(years_since))

    def _from_one_pass(self, nutrient: str, spreading: Spreading, years_since: int) -> Amount:
        supplied = manure.supplied(nutrient, spreading, self.practice, years_since)
        words = supplied.steps[0]
        if spreading.share.low != 1:
            words += f"; on {Amount(spreading.share.low, spreading.share.high) * 100}% of the field"
        if len(spreading.years) != 1:
            words += "; if it fed that crop year"
        return _credited(supplied, spreading).because(words)


def _credited(supplied: Amount, spreading: Spreading) -> Amount:
    """Return what a pass supplied, averaged over the field. It may be none, if the pass may have fed another year."""
    amount, share = supplied, spreading.share
    if share.low != 1:
        amount *= Amount(share.low, share.high, (), spreading.share_lacks)
    if len(spreading.years) != 1:
        amount *= Amount(0, 1, (), ("crop_year" if spreading.years else "date",))
    return amount


def _term(amount: Amount) -> str:
    return str(amount) if amount.low == amount.high else f"({amount})"


def is_known(amount: Amount) -> bool:
    return math.isfinite(amount.low) and math.isfinite(amount.high)
