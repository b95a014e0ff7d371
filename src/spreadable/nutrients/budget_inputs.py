"""The inputs of a budget. A choice is a tuple of its possible values, and a number is a range.

None is a blank. A cell that could not be read is a range that holds every value.
"""

import datetime as dt
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import combinations, pairwise, product, starmap

from msgspec import Struct, field
from msgspec.structs import replace

from spreadable.logic.ranges import Range
from spreadable.nutrients.samples import FORMS, Analyses, Analysis, Sample
from spreadable.nutrients.tables import CROPS, FORAGE_LEGUMES, Crop

SOIL_GROUPS = ("loamy", "sandy", "organic")
GROUPS_BY_TEXTURE = {"sand": "sandy", "loamy sand": "sandy", "muck": "organic", "peat": "organic"}
"""Every other texture is loamy."""
YIELD_POTENTIALS = ("high", "medium")
STANDS = ("good", "fair", "poor")
MOST_STRAYS = 3
"""If more `StrayPlanting` rows than this may belong to a year, its crop is taken to be unknown."""
_ANY = Range()
_WHOLE = Range.exactly(1)
_MOST_HARVESTS = 3
_SOWN_IN_JULY = ("soybean", "snap bean", "sorghum-sudan", "millet", "forage brassica", "small grain silage")


class Extent(Enum):
    """How much of its field a crop has, by the acres of the year's crops."""

    WHOLE = auto()
    SOME = auto()
    """It may have less than the whole, before or after another crop."""
    APART = auto()
    """The year's crops lie side by side."""


class Planting(Struct, frozen=True):
    year: int
    crop: str | None
    """One of `tables.CROPS`."""
    yield_goal: Range | None = None
    actual_yield: Range | None = None
    planted: Range | None = None
    """In days since 1970, as is `harvested`."""
    harvested: Range | None = None
    stand: tuple[str, ...] = STANDS
    regrowth_in: Range = _ANY
    p_index: Range | None = None
    psnt_ppm: float | None = None
    """The pre-sidedress nitrate test."""
    by_rotation: bool = False
    """Whether it comes from the field's rotation, and not from the crops table."""
    extent: Extent = Extent.WHOLE
    rotation_p_index: Range | None = None


class StrayPlanting(Struct, frozen=True):
    """A row of the crops table whose field or year is in doubt."""

    years: Range
    planting: Planting


Grown = tuple[Planting, ...]
"""A year's crops, in the order grown."""


def _is_off_by_june(crop: Crop) -> bool:
    is_silage = crop.family == "small grain" and "silage" in crop.name
    return crop.name == "pea" or (is_silage and "alfalfa" not in crop.name)


def _is_off_by_august(crop: Crop) -> bool:
    is_grain = crop.family == "small grain" and "alfalfa" not in crop.name and crop.name != "millet"
    return is_grain or crop.name in ("pea", "snap bean")


def _can_follow(earlier: Planting, later: Planting) -> bool:
    """Return whether two crops of one year can have the same ground in turn: by their dates, or else their seasons."""
    if Extent.APART in (earlier.extent, later.extent):
        return False
    if earlier.harvested and later.planted:
        if earlier.harvested.high <= later.planted.low:
            return True
        if later.planted.high < earlier.harvested.low:
            return False
    if not (earlier.crop and later.crop):
        return True
    first, second = CROPS[earlier.crop], CROPS[later.crop]
    if first is second:
        return False
    if first.family in FORAGE_LEGUMES and "seeding" not in first.name:
        return second.family in ("corn", "other", "soybean")
    if "seeding" in second.name or second.name in _SOWN_IN_JULY:
        return _is_off_by_august(first)
    return _is_off_by_june(first) and (second.family in ("corn", "other") or second.name == "dry bean")


@lru_cache(maxsize=4_096)
def _parts(grown: Grown) -> list[Grown]:
    """Return each longest run of a year's crops that can follow one another. A double crop is one run."""
    if len(grown := tuple(dict.fromkeys(grown))) <= 1:
        return [grown]
    by_season = sorted(grown, key=lambda each: not (each.crop and _is_off_by_august(CROPS[each.crop])))
    runs: list[Grown] = []
    for length, order in product(range(_MOST_HARVESTS, 0, -1), (grown, by_season)):
        for run in combinations(order, length):
            if all(starmap(_can_follow, pairwise(run))) and not any(set(run) <= set(each) for each in runs):
                runs.append(run)
    return runs


def _on_any_acre(grown: Grown) -> list[Grown]:
    """Return each crop sequence that an acre may have: a run, or one crop alone if another may not cover the field."""
    runs = _parts(grown)
    alone = (
        (one,)
        for run in runs
        for one, other in product(run, run)
        if one is not other and (other.extent is Extent.SOME or not (one.crop and other.crop))
    )
    return [*runs, *alone]


class Dressing(Struct, frozen=True):
    """Fertilizer, applied or planned, in lb/ac."""

    years: Range
    """The crop years that it may feed."""
    n: Range
    p2o5: Range
    k2o: Range
    date: dt.date | None = None
    stray: bool = False
    """Whether its field or its year is in doubt."""


class Spreading(Struct, frozen=True):
    """Manure, applied or planned."""

    years: tuple[int, ...]
    """The crop years that it may feed. Empty if it may feed any."""
    date: dt.date | None
    source: str
    form: tuple[str, ...] = FORMS
    gal_ac: Range = _ANY
    ton_ac: Range = _ANY
    hours: Range = _ANY
    """The hours until it was covered: 0 if injected, and infinite if never."""
    solids_pct: Range | None = None
    share: Range = _WHOLE
    """How much of the field it covered."""
    share_lacks: tuple[str, ...] = ()
    """The facts that would settle an open share."""
    last_date: dt.date | None = None
    """The last day on which it may have been spread, if that is after `date`."""


class Crops(Struct, frozen=True, dict=True):
    """A field's rows of the crops table, and the crops of its rotation."""

    plantings: Sequence[Planting] = ()
    """In the order grown."""
    strays: Sequence[StrayPlanting] = ()
    first_cycle: range | None = None
    """The years of the first cycle of the field's rotation, if it has one."""

    def grown(self, year: int) -> Grown:
        """Return the crops that are surely listed for a year."""
        return self._by_year.get(year, ())

    def parts(self, year: int) -> list[Grown]:
        """Return the listed crops of each part of the field. It has several if they cannot follow one another."""
        return _parts(self.grown(year))

    def only(self, part: Grown) -> "Crops":
        """Return these crops, with one of a year's `parts` in place of all of them."""
        others = (each for each in self.plantings if each.year != part[0].year)
        return replace(self, plantings=sorted([*others, *part], key=lambda each: each.year))

    def versions(self, year: int) -> list[Grown]:
        """Return each possible crop sequence for `year`: as listed, then with each stray row added before or after."""
        listed = self.grown(year)
        if not self.strays:
            return _on_any_acre(listed) if listed[1:] else [listed]
        rows = {replace(each.planting, year=year): None for each in self.strays if year in each.years}
        if len(rows) > MOST_STRAYS:
            rows = {Planting(year, None, harvested=_ANY, p_index=_ANY): None}
        orders = (((row, *listed), (*listed, row))[last] for row, last in product(rows, (False, True)))
        return list(dict.fromkeys(each for order in (listed, *orders) for each in _on_any_acre(order)))

    @cached_property
    def _by_year(self) -> dict[int, Grown]:
        years: dict[int, Grown] = {}
        for each in self.plantings:
            years[each.year] = (*years.get(each.year, ()), each)
        return years


class Field(Struct, frozen=True):
    name: str
    soil_group: tuple[str, ...] = SOIL_GROUPS
    yield_potential: tuple[str, ...] = YIELD_POTENTIALS
    irrigated: tuple[bool, ...] = (False, True)
    crops: Crops = field(default_factory=Crops)
    samples: Sequence[Sample] = ()
    dressings: Sequence[Dressing] = ()
    spreadings: Sequence[Spreading] = ()


class Practice(Struct, frozen=True, eq=False):
    """What holds for the whole farm."""

    analyses: Analyses = field(default_factory=Analyses)
    price_ratio: float = 0.05
    third_year_credit: bool = False

    @property
    def credited_years(self) -> tuple[int, ...]:
        """How many years after a pass its manure still gives N."""
        return (1, 2) if self.third_year_credit else (1,)

    def analysis(self, source: str, day: dt.date | None) -> Analysis:
        """Return a source's analysis on `day`, or the range over all days if `day` is None."""
        return self.analyses.of(source, day, day)
