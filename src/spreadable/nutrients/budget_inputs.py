"""What a budget is made from. None is unknown, and a tuple holds everything that a fact may be."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean

from spreadable.logic.ranges import Range

SOIL_GROUPS = ("loamy", "sandy", "organic")
YIELD_POTENTIALS = ("high", "medium")
STANDS = ("good", "fair", "poor")
ANIMALS = ("dairy", "beef", "veal", "swine", "chicken", "duck", "turkey", "goat", "horse", "sheep")
FORMS = ("liquid", "solid")


@dataclass(frozen=True)
class Planting:
    year: int
    crop: str | None
    """One of `crops.CROPS`."""
    yield_goal: float | None = None
    actual_yield: float | None = None
    planted: dt.date | None = None
    harvested: dt.date | None = None
    stand: tuple[str, ...] = STANDS
    regrowth_in: Range = field(default_factory=Range)
    p_index: float | None = None
    psnt_ppm: float | None = None
    """The pre-sidedress nitrate test."""


@dataclass(frozen=True)
class Sample:
    """One soil sample: Bray 1, in ppm. None was not measured, and NaN was but is not known."""

    date: dt.date | None
    p_ppm: float | None = None
    k_ppm: float | None = None
    om_pct: float | None = None


@dataclass(frozen=True, eq=False)
class Analysis:
    """A source, as of a date. Contents are totals, in lb a ton of solid or in 1,000 gal of liquid."""

    source: str
    date: dt.date | None = None
    species: tuple[str, ...] = ANIMALS
    form: tuple[str, ...] = FORMS
    solids_pct: Range | None = None
    n: Range | None = None
    p2o5: Range | None = None
    k2o: Range | None = None
    nh4_n: Range | None = None


@dataclass(frozen=True)
class Dressing:
    """Fertilizer, applied or planned, in lb/ac."""

    year: int
    n: Range
    p2o5: Range
    k2o: Range
    date: dt.date | None = None


@dataclass(frozen=True)
class Spreading:
    """Manure, applied or planned."""

    years: tuple[int, ...]
    """The crop years that it may feed. None at all if it has no date."""
    date: dt.date | None
    source: str
    form: tuple[str, ...]
    gal_ac: Range
    ton_ac: Range
    hours: Range
    """Until it was covered: 0 if injected, and endless if never."""
    solids_pct: Range | None = None
    share: Range = field(default_factory=lambda: Range.exactly(1))
    """How much of the field it covered."""
    share_lacks: str = "field_acres"
    """The fact that would settle an open share."""


@dataclass(frozen=True)
class Field:
    name: str
    soil_group: tuple[str, ...] = SOIL_GROUPS
    yield_potential: tuple[str, ...] = YIELD_POTENTIALS
    irrigated: tuple[bool, ...] = (False, True)
    plantings: Sequence[Planting] = ()
    """In the order grown."""
    samples: Sequence[Sample] = ()
    dressings: Sequence[Dressing] = ()
    spreadings: Sequence[Spreading] = ()

    def grown(self, year: int) -> list[Planting]:
        return [planting for planting in self.plantings if planting.year == year]


@dataclass(frozen=True)
class Practice:
    """What holds for the whole farm."""

    analyses: Sequence[Analysis] = ()
    price_ratio: float = 0.05
    third_year_credit: bool = False
    _found: dict[tuple[str, dt.date | None], Analysis] = field(default_factory=dict, init=False)

    def analysis(self, source: str, day: dt.date | None) -> Analysis:
        """Return the source's latest analysis on or before `day`. A later one says only what kind of manure it is."""
        if (source, day) not in self._found:
            named = [each for each in self.analyses if each.source == source]
            earlier = [each for each in named if each.date is None or (day and each.date <= day)]
            untested = _untested(source, *named[:1])
            latest = max(
                reversed(earlier), key=lambda each: (each.n is not None, each.date or dt.date.min), default=untested
            )
            self._found[source, day] = latest
        return self._found[source, day]


@cache
def _untested(source: str, like: Analysis | None = None) -> Analysis:
    return Analysis(source, None, like.species, like.form, like.solids_pct) if like else Analysis(source)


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
    """Return the average of the last sampling up to `until`; else of the first after it; else of the undated."""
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
    """Return the mean result. If it is at most `up_to`, leave out the highest that lie more than `above` over it.

    That is one at most of three or four samples, and two of five or more.
    """
    values = sorted(value for value in results if value is not None)
    if not values or any(map(math.isnan, values)):
        return None
    mean, droppable = fmean(values), (len(values) >= 3) + (len(values) >= 5)
    high = sum(value > mean + above for value in values) if mean <= up_to else 0
    return fmean(values[: len(values) - min(high, droppable)])
