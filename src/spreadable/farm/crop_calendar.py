"""What a field's crops table says of the days of one calendar year: harvest, planting and cover."""

import datetime as dt
import math
from itertools import product
from typing import NamedTuple

import numpy as np

from spreadable.judging.timeline import AFTER_HARVEST, ON_BARE_GROUND
from spreadable.logic.columns import Floats
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number
from spreadable.nutrients.budget_inputs import Crops, Grown, Planting
from spreadable.nutrients.samples import hull
from spreadable.nutrients.tables import CROPS, PERENNIALS

FIRST_HARVEST, SEEDED_BY, STANDS_UNTIL = 501, 601, 701
"""As month * 100 + day: the earliest harvest, when new hay is established, and until when hay surely stands."""


class Calendar(NamedTuple):
    """Days since 1970, and NaN where the table does not say. Each may be an array, with a value for each pass."""

    harvest_from: Floats
    harvest_by: Floats
    """The earliest and the latest that the next crop year can start."""
    first_planting_from: Floats
    first_planting_by: Floats
    last_planting_from: Floats
    last_planting_by: Floats
    cover_from: Floats
    cover_until: Floats
    """A perennial surely covers the field from `cover_from` until the day before `cover_until`."""


def calendar_of(crops: Crops, year: int) -> Floats:
    """Return the values of a `Calendar`, in its order."""
    last, now, following = (crops.versions(year + step) for step in (-1, 0, 1))
    harvests = [_harvest(year, *case) for case in product(now, following)]
    unsaid = Range(_day(year, ON_BARE_GROUND), _day(year, AFTER_HARVEST))
    whole_year = Range(_day(year, 101), _day(year + 1, 101) - 1)
    dates = (each.planted for step in (0, 1) for each in crops.grown(year + step) if each.planted)
    planted = [each for each in dates if each.low <= whole_year.high and each.high >= whole_year.low]
    stands = [_stand(year, *case) for case in product(last, now, following)]
    ranges = (
        hull(each or unsaid for each in harvests) if any(harvests) else None,
        planted[0] if planted else None,
        planted[-1] if planted else None,
        Range(max(each.low for each in stands), min(each.high for each in stands)),
    )
    return np.array([end for each in ranges for end in ((each.low, each.high) if each else (math.nan, math.nan))])


def _day(year: int, month_day: int) -> int:
    return day_number(dt.date(year, *divmod(month_day, 100)))


def _family(planting: Planting) -> str:
    return CROPS[planting.crop].family if planting.crop else ""


def _harvest(year: int, now: Grown, following: Grown) -> Range | None:
    """Return the days of the year's final harvest. None if it is unknown, or only a cutting of a lasting stand."""
    if not now or not (harvested := now[-1].harvested):
        return None
    if _family(now[-1]) in PERENNIALS and all(_family(each) in ("", _family(now[-1])) for each in following[:1]):
        return None
    return Range(_day(year, FIRST_HARVEST), harvested.high) if harvested.low < _day(year, 101) else harvested


def _is_established(planting: Planting, year: int) -> bool:
    """Return whether a planting is a stand of hay or pasture that was sown before `year`."""
    is_new = "seeding" in (planting.crop or "") or bool(planting.planted and planting.planted.high >= _day(year, 101))
    return _family(planting) in PERENNIALS and _family(planting) != "vetch" and not is_new


def _stand(year: int, last: Grown, now: Grown, following: Grown) -> Range:
    """Return the day from which a perennial surely covers the field, and the day from which it may not."""
    if not now or not _is_established(now[0], year):
        return Range(math.inf, -math.inf)
    family, harvested = _family(now[0]), now[0].harvested
    overwintered = any(_family(each) == family or f"with {family}" in (each.crop or "") for each in last[-1:])
    start = _day(year, 101 if overwintered else SEEDED_BY)
    if len(now) == 1 and any(_family(each) == family and _is_established(each, year) for each in following[:1]):
        return Range(start, _day(year + 1, 101))
    if harvested:
        return Range(start, max(harvested.low, _day(year, FIRST_HARVEST)))
    return Range(start, _day(year, STANDS_UNTIL if len(now) == 1 else FIRST_HARVEST))
