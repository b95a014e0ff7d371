"""Units, and numbers that carry one."""

import datetime as dt
import math
from dataclasses import dataclass
from functools import cached_property

EPOCH = dt.date(1970, 1, 1)


@dataclass(frozen=True)
class Unit:
    """Units of one dimension convert by `size`; mixing dimensions is an error."""

    symbol: str
    dimension: str
    size: float = 1

    def digits(self, value: float) -> str:
        """Return the value as people write it, without the symbol."""
        if math.isinf(value):
            return "endless"
        if self is DATE:
            day = date_of(value)
            return f"{day.day} {day:%b %Y}"
        if self is MONTH_DAY:
            month, day_of_month = divmod(int(value), 100)
            return f"{day_of_month} {dt.date(2000, month, 1):%B}"
        if self is YEAR:
            return f"{value:.0f}"
        return f"{round(value, 2) + 0:,.2f}".rstrip("0").rstrip(".")

    def after(self, digits: str) -> str:
        symbol = self.symbol.removesuffix("s") if digits == "1" else self.symbol
        return f"{digits}{symbol}" if symbol in ("", "%") else f"{digits} {symbol}"


FEET = Unit("ft", "length", 12)
INCHES = Unit("in", "length")
HOURS = Unit("h", "duration")
DAYS = Unit("days", "duration", 24)
YEARS = Unit("years", "seasons")
ACRES = Unit("acres", "area")
GALLONS = Unit("gal", "volume")
TONS = Unit("ton", "mass")
GAL_PER_ACRE = Unit("gal/ac", "volume per area")
TON_PER_ACRE = Unit("ton/ac", "mass per area")
LB_PER_ACRE = Unit("lb/ac", "nutrient per area")
PPM = Unit("ppm", "concentration")
PERCENT = Unit("%", "share")
COUNT = Unit("", "count")
YEAR = Unit("", "calendar year")
DATE = Unit("", "date")
"""Local days since 1 January 1970. The fraction is the time of day."""
MONTH_DAY = Unit("", "day of the year")
"""100 times the month, plus the day: 331 is 31 March."""


POUNDS_A_TON = 2_000
PLACES = 9
"""The decimals that a conversion keeps."""


@dataclass(frozen=True)
class Quantity:
    value: float
    unit: Unit

    def to(self, unit: Unit) -> float:
        """Return the value in `unit`, rounded so that two amounts that are equal in one unit are equal in another."""
        if unit.dimension != self.unit.dimension:
            raise TypeError(f"{self} is a {self.unit.dimension}, not a {unit.dimension}")
        return self.value if unit.size == self.unit.size else round(self.value * self.unit.size / unit.size, PLACES)

    def __str__(self) -> str:
        return self._words

    @cached_property
    def _words(self) -> str:
        return self.unit.after(self.unit.digits(self.value))


def day_number(day: dt.date) -> int:
    return day.toordinal() - EPOCH.toordinal()


def date_of(number: float) -> dt.date:
    return EPOCH + dt.timedelta(days=math.floor(number))


def iso_day(first: float, last: float) -> str | None:
    """Return the day on which two counts of days both fall, as in "2026-10-14", or None if there is no one day."""
    known = math.isfinite(first) and math.isfinite(last) and math.floor(first) == math.floor(last)
    return date_of(first).isoformat() if known else None
