"""How long each storage takes to fill, and its level through a crop year."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from spreadable.evaluate.evaluation import Evaluation
from spreadable.facts import work
from spreadable.facts.row import each_row
from spreadable.farm.herd import CAPACITY, ManureMade, listed_sources, manure_made, source_figure, unit_of
from spreadable.farm.kept_plan import PlanLine
from spreadable.judging.amounts import GALLONS, TONS
from spreadable.law.nr243.plan_figures import LIQUID_STORAGE, SOLID_STORAGE
from spreadable.law.rule import Figure
from spreadable.nutrients.livestock import DAYS_A_YEAR
from spreadable.planning.year.source_levels import DAY, Stock, daily_inflow, days_from, first_day, stated_stocks


@dataclass(frozen=True)
class Storage:
    """One source in one crop year. Amounts are in its `unit`, and None where they are not known."""

    source: str
    unit: str
    made: ManureMade | None
    capacity: float | None
    levels: Mapping[dt.date, float]
    """At the end of each day. Nothing is taken to spill, so a level may be over the capacity."""
    measured: dt.date | None
    """The day of the reading that the levels start from. With none, they start from empty."""
    overdrawn: float = 0
    """How much more is hauled than it can have held."""
    is_dated: bool = True
    """Whether the farm gave the day of its reading."""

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
        full = (day for day, level in self.levels.items() if self.capacity is not None and level > self.capacity)
        return next(full, None)

    @property
    def monthly_peaks(self) -> dict[dt.date, float]:
        """The highest level in each month, by the month's first day."""
        months = groupby(self.levels, lambda day: day.replace(day=1))
        return {month: max(map(self.levels.__getitem__, days)) for month, days in months}


def storages(log: Evaluation, year: int, planned: Sequence[PlanLine]) -> Iterator[Storage]:
    """Yield each source's storage, as the farm's `log` and the `planned` passes empty it."""
    farm, first, last = log.farm, first_day(year), first_day(year + 1) - DAY
    made, hauls = manure_made(farm, year), _hauls(log, planned)
    for source in listed_sources(farm):
        if not (unit := unit_of(farm, source)):
            yield Storage(source, "", None, None, {}, None)
            continue
        stocks = stated_stocks(farm, source, unit, year, {each.year for each in planned})
        start = next((each for each in reversed(stocks) if each.day <= first), stocks[0] if stocks else Stock(first, 0))
        readings, levels, level, overdrawn = {each.day: each.amount for each in stocks}, {}, 0.0, 0.0
        if not start.is_dated:
            before = days_from(first_day(start.day.year + 1), start.day - DAY)
            readings[start.day] -= sum(hauls[source, unit, day] for day in before)
        if own := made.get(source):
            inflow = daily_inflow(farm, source, year, own.amount)
            for day in days_from(start.day, last):
                level = readings.get(day, level + inflow(day)) - hauls[source, unit, day]
                if day >= first:
                    levels[day], overdrawn = max(level, 0), overdrawn - min(level, 0)
                level = max(level, 0)
        capacity, measured = source_figure(farm, source, CAPACITY[unit]), start.day if stocks else None
        yield Storage(source, unit, own, capacity, levels, measured, overdrawn if measured else 0, start.is_dated)


def _hauls(log: Evaluation, planned: Sequence[PlanLine]) -> Mapping[tuple[str, str, dt.date], float]:
    """Return what leaves each source on each day, in each unit. Of a logged range, the least counts."""
    hauls, spelling = defaultdict[tuple[str, str, dt.date], float](float), log.farm.source_names.spelling
    for unit, measure in (("gal", GALLONS), ("ton", TONS)):
        for row, amount in zip(each_row(log.facts), log.hauled(measure).low.tolist(), strict=True):
            if amount > 0 and (day := row.day(work.date)):
                hauls[spelling(row.text(work.source)), unit, day] += amount
    for line in planned:
        hauls[spelling(line.source), line.unit, line.day] += line.amount
    return hauls
