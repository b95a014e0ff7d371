"""A group of animals: its animal units, and the manure that it makes by the book."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from spreadable.logic.units import POUNDS_A_TON
from spreadable.nutrients import tables

DAYS_A_YEAR = 365
COUNTED_BY_WEIGHT = ("heifer", "pig", "beef calf")
"""The animals that cannot be counted without their weight."""


class AnimalGroup(Struct, frozen=True):
    name: str
    animal: str
    head: float
    weight_lb: float | None
    """The weight of one animal. None stands for the heaviest in the table of book values."""
    source: str
    form: str
    """The form of its source's manure: "liquid", "solid", or blank if that is not known."""
    collected_pct: float = 100

    @property
    def factors(self) -> tables.Row:
        """Its row of the table of animal units. A form that is not known counts as liquid, which gives the most."""
        return [
            row
            for row in tables.rows("animal_units", animal=self.animal)
            if float(row["from_lb"]) <= (self.weight_lb or 0) and row["form"] in ("", self.form or "liquid")
        ][-1]

    @property
    def mixed_units(self) -> float:
        return self.head * float(self.factors["mixed"])

    def manure(self, unit: str, *, diluted: bool) -> float | None:
        """Return the "gal" or "ton" collected in a year, or None if the book lacks the animal.

        Between the book's weights it is interpolated, and beyond them it is in proportion to the nearest.
        """
        if not (book := tables.rows("daily_manure", animal=self.animal)):
            return None
        column = "lb" if unit == "ton" else "diluted_gal" if diluted and book[0]["diluted_gal"] else "gal"
        weights, amounts = ([float(row[name]) for row in book] for name in ("weight_lb", column))
        weight = self.weight_lb or weights[-1]
        daily = float(np.interp(weight, weights, amounts)) * weight / min(max(weight, weights[0]), weights[-1])
        return daily * DAYS_A_YEAR * self.head * self.collected_pct / 100 / (POUNDS_A_TON if unit == "ton" else 1)


def animal_units(groups: Iterable[AnimalGroup]) -> float:
    """Return the higher of the mixed count and that of the largest single type, as NR 243.05 asks."""
    mixed, by_type = 0.0, defaultdict[str, float](float)
    for group in groups:
        mixed += group.mixed_units
        by_type[group.factors["type"]] += group.head * float(group.factors["individual"])
    return round(max([mixed, *by_type.values()]), 6)
