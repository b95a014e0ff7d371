"""What a budget is made from. A tuple holds everything that a fact may be, and a number is a range.

None is a blank. A cell that could not be read is a range that holds every value.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

from spreadable.logic.ranges import Range
from spreadable.nutrients.samples import FORMS, Analyses, Analysis, Sample

SOIL_GROUPS = ("loamy", "sandy", "organic")
GROUPS_BY_TEXTURE = {"sand": "sandy", "loamy sand": "sandy", "muck": "organic", "peat": "organic"}
"""Every other texture is loamy."""
YIELD_POTENTIALS = ("high", "medium")
STANDS = ("good", "fair", "poor")
MOST_STRAYS = 3
"""Where more rows than this may belong to a year, its crop is taken to be unknown."""
_ANY = Range()
_WHOLE = Range.exactly(1)


@dataclass(frozen=True)
class Planting:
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


@dataclass(frozen=True)
class StrayPlanting:
    """A row of the crops table whose field or year is in doubt."""

    years: Range
    planting: Planting


Grown = tuple[Planting, ...]
"""A year's crops, in the order grown."""


@dataclass(frozen=True)
class Dressing:
    """Fertilizer, applied or planned, in lb/ac."""

    years: Range
    """The crop years that it may feed."""
    n: Range
    p2o5: Range
    k2o: Range
    date: dt.date | None = None
    stray: bool = False
    """Whether its field or its year is in doubt."""


@dataclass(frozen=True)
class Spreading:
    """Manure, applied or planned."""

    years: tuple[int, ...]
    """The crop years that it may feed. None at all if it may feed any."""
    date: dt.date | None
    source: str
    form: tuple[str, ...] = FORMS
    gal_ac: Range = _ANY
    ton_ac: Range = _ANY
    hours: Range = _ANY
    """Until it was covered: 0 if injected, and endless if never."""
    solids_pct: Range | None = None
    share: Range = _WHOLE
    """How much of the field it covered."""
    share_lacks: tuple[str, ...] = ()
    """The facts that would settle an open share."""
    last_date: dt.date | None = None
    """The last day on which it may have been spread, if that is after `date`."""


@dataclass(frozen=True)
class Crops:
    """A field's rows of the crops table, and the crops of its rotation."""

    plantings: Sequence[Planting] = ()
    """In the order grown."""
    strays: Sequence[StrayPlanting] = ()
    first_cycle: range | None = None
    """The years of the first turn of the field's rotation, if it has one."""

    def grown(self, year: int) -> Grown:
        """Return the crops that are surely listed for a year."""
        return self._by_year.get(year, ())

    def versions(self, year: int) -> list[Grown]:
        """Return all that a year's crops may be: first as listed, and then with each stray row before or after them."""
        listed = self.grown(year)
        if not self.strays:
            return [listed]
        rows = {replace(each.planting, year=year): None for each in self.strays if year in each.years}
        if len(rows) > MOST_STRAYS:
            rows = {Planting(year, None, harvested=_ANY, p_index=_ANY): None}
        orders = (((row, *listed), (*listed, row))[last] for row, last in product(rows, (False, True)))
        return list(dict.fromkeys([listed, *orders]))

    @cached_property
    def _by_year(self) -> dict[int, Grown]:
        years: dict[int, Grown] = {}
        for each in self.plantings:
            years[each.year] = (*years.get(each.year, ()), each)
        return years


@dataclass(frozen=True)
class Field:
    name: str
    soil_group: tuple[str, ...] = SOIL_GROUPS
    yield_potential: tuple[str, ...] = YIELD_POTENTIALS
    irrigated: tuple[bool, ...] = (False, True)
    crops: Crops = field(default_factory=Crops)
    samples: Sequence[Sample] = ()
    dressings: Sequence[Dressing] = ()
    spreadings: Sequence[Spreading] = ()


@dataclass(frozen=True, eq=False)
class Practice:
    """What holds for the whole farm."""

    analyses: Analyses = field(default_factory=Analyses)
    price_ratio: float = 0.05
    third_year_credit: bool = False

    @property
    def credited_years(self) -> tuple[int, ...]:
        """How many years after a pass its manure still gives N."""
        return (1, 2) if self.third_year_credit else (1,)

    def analysis(self, source: str, day: dt.date | None) -> Analysis:
        """Return a source's analysis on a day; or, given none, all that it may be on any day."""
        return self.analyses.of(source, day, day)
