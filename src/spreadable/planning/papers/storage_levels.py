"""How long each storage takes to fill, and its level through a crop year."""

import datetime as dt
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from spreadable.facts.forecast import today
from spreadable.farm.herd import CAPACITY, ManureMade, listed_sources, manure_made, source_figure, unit_of
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.law.nr243.plan_figures import LIQUID_STORAGE, SOLID_STORAGE
from spreadable.law.rule import Figure
from spreadable.nutrients.livestock import DAYS_A_YEAR
from spreadable.planning.year.plan_terms import first_day
from spreadable.planning.year.supplies import ROUNDING, Stock, Supply


class Storage(Struct, frozen=True):
    """One source in one crop year. Amounts are in its `unit`, and None where they are not known."""

    source: str
    unit: str
    made: ManureMade | None
    capacity: float | None
    levels: Mapping[dt.date, float]
    """The level at the end of each day. It is not capped, so it may be over the capacity."""
    start: Stock | None = None
    """What its levels start from."""
    overdrawn: float = 0
    """How much more is hauled than it can have held."""

    @property
    def measured(self) -> dt.date | None:
        """The day of the reading that the levels start from. With none, they start from empty."""
        return self.start.day if self.start and self.start.is_stated else None

    @property
    def days(self) -> float | None:
        """How long it takes to fill from empty."""
        if self.capacity is None or not (self.made and self.made.amount):
            return None
        return self.capacity * DAYS_A_YEAR / self.made.amount

    @property
    def required(self) -> Figure:
        return SOLID_STORAGE if self.unit == "ton" else LIQUID_STORAGE

    @property
    def is_enough(self) -> bool | None:
        if self.made and not self.made.amount:
            return True
        return None if self.days is None else self.days >= self.required.value

    @property
    def overflows(self) -> dt.date | None:
        """The first day on which it is over its capacity."""
        most = math.inf if self.capacity is None else self.capacity + ROUNDING
        return next((day for day, level in self.levels.items() if level > most), None)

    @property
    def monthly_peaks(self) -> dict[dt.date, float]:
        """The highest level in each month, by the month's first day."""
        months = groupby(self.levels, lambda day: day.replace(day=1))
        return {month: max(map(self.levels.__getitem__, days)) for month, days in months}


def storages(farm: FarmSnapshot, year: int, sources: Sequence[Supply]) -> Iterator[Storage]:
    """Yield the storage of each of the farm's sources. Those among `sources` whose inflow is known have levels."""
    made, by_name = manure_made(farm, year, today()), {each.name: each for each in sources}
    for name in listed_sources(farm):
        source = by_name.get(name)
        unit = source.unit if source else unit_of(farm, name)
        found = Storage(name, unit, made.get(name), source_figure(farm, name, CAPACITY[unit]) if unit else None, {})
        yield _with_levels(found, source) if source else found


def _with_levels(storage: Storage, source: Supply) -> Storage:
    first = first_day(source.terms.year)
    stocks = [each for each in source.stocks if each.is_stated and each.day <= source.stock.day] or source.stocks
    start = next((each for each in reversed(stocks) if each.day <= first), stocks[0])
    if not (storage.made or any(source.inflow.values())):
        return replace(storage, start=start)
    levels = {day: round(level, 4) for day, level in source.levels().items() if day >= max(first, start.day)}
    short = [-level for level in levels.values() if level < 0 and start.is_stated]
    overdrawn = sum(short) if source.is_from_herd else max(short, default=0)
    shown = {day: max(level, 0) for day, level in levels.items()}
    return replace(storage, levels=shown, start=start, overdrawn=overdrawn)
