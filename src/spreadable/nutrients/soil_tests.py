"""A field's soil test for a crop year (chapter 2)."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from spreadable.nutrients.budget_inputs import Sample

ONE_SAMPLING = dt.timedelta(days=30)
"""Samples this close to the latest belong to the same test."""


@dataclass(frozen=True)
class SoilTest:
    date: dt.date | None = None
    p_ppm: float | None = None
    k_ppm: float | None = None
    om_pct: float | None = None
    samples: int = 0


def latest(samples: Sequence[Sample], until: dt.date) -> SoilTest:
    """The average of the last sampling up to a date. With none so early, the first one after it; else the undated."""
    dates = [sample.date for sample in samples if sample.date]
    day = max((each for each in dates if each <= until), default=min(dates, default=None))
    chosen = [
        each for each in samples if each.date == day or (day and each.date and day - ONE_SAMPLING <= each.date <= day)
    ]
    return SoilTest(
        day,
        average([each.p_ppm for each in chosen], up_to=35, above=5),
        average([each.k_ppm for each in chosen], up_to=175, above=20),
        average([each.om_pct for each in chosen]),
        len(chosen),
    )


def average(results: Sequence[float | None], up_to: float = 0, above: float = 0) -> float | None:
    """Where the mean is `up_to` a level, the highest samples that lie more than `above` over it are left out.

    That is one at most of three or four samples, and two of five or more.
    """
    values = sorted(value for value in results if value is not None)
    if not values or any(map(math.isnan, values)):
        return None
    mean, droppable = fmean(values), (len(values) >= 3) + (len(values) >= 5)
    high = sum(value > mean + above for value in values) if mean <= up_to else 0
    return fmean(values[: len(values) - min(high, droppable)])
