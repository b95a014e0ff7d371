"""What left each storage, beside what the log says went on fields."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from spreadable.evaluate.evaluation import Evaluation
from spreadable.facts import records, work
from spreadable.facts.row import each_row
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import AGREEMENT, GALLONS, TONS, Measure
from spreadable.judging.timeline import AFTER_HARVEST, crop_year_of
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number

_MEASURES = {GALLONS: (records.removed_gal, records.stored_gal), TONS: (records.removed_ton, records.stored_ton)}

_Period = tuple[str, Measure, dt.date, dt.date]


class Balance(Struct, frozen=True):
    source: str
    start: dt.date
    end: dt.date
    unit: str
    removed: Range
    logged: Range

    @property
    def gap(self) -> float:
        """How much surely left storage and is not in the log; or, if negative, is in the log and never left."""
        return max(self.removed.low - self.logged.high, 0) - max(self.logged.low - self.removed.high, 0)

    @property
    def disagrees(self) -> bool:
        return abs(self.gap) > (AGREEMENT - 1) * self.removed.low


def balances(log: Evaluation, year: int | None) -> list[Balance]:
    """Return a balance for each source and period, from the whole `log`.

    A pass that names no source, or no day, may belong to any period.
    """
    removed: dict[_Period, Range] = defaultdict(lambda: Range.exactly(0))
    farm = log.farm
    for (source, measure, start, end), amount in (*_removals(farm), *_falls(farm)):
        period = (farm.source_names.spelling(source), measure, start, end)
        removed[period] = Range(removed[period].low + amount.low, removed[period].high + amount.high)
    return [
        Balance(source, start, end, measure.total.unit.symbol, amount, _logged(log, source, measure, start, end))
        for (source, measure, start, end), amount in removed.items()
        if year is None or crop_year_of(start) <= year <= crop_year_of(end)
    ]


def _removals(farm: FarmSnapshot) -> Iterator[tuple[_Period, Range]]:
    """Yield what the storage table says was removed. A row with no last day has its crop year as its period."""
    for row in each_row(farm.tables["storage"]):
        if start := row.day(work.date):
            if not (end := row.day(records.end_date)):
                start = dt.date(crop_year_of(start) - 1, *divmod(AFTER_HARVEST, 100))
                end = start.replace(year=start.year + 1) - dt.timedelta(days=1)
            for measure, (fact, _) in _MEASURES.items():
                if amount := row.range(fact):
                    yield (row.text(work.source), measure, min(start, end), max(start, end)), amount


def _falls(farm: FarmSnapshot) -> Iterator[tuple[_Period, Range]]:
    """Yield each drop between two readings of a stock. A pit keeps filling, so it is a lower bound on removal."""
    for measure, (_, fact) in _MEASURES.items():
        levels = sorted(
            (farm.source_names.place(row.text(work.source)), day, level.low, level.high, row.text(work.source))
            for row in each_row(farm.tables["sources"])
            if (day := row.day(work.date)) and (level := row.range(fact))
        )
        for (key, start, before, _, source), (other, end, _, after, _) in pairwise(levels):
            if key == other and before > after:
                yield (source, measure, start, end), Range(before - after, math.inf)


def _logged(log: Evaluation, source: str, measure: Measure, start: dt.date, end: dt.date) -> Range:
    rows, amounts, sources = log.facts, log.hauled(measure), log.farm.source_names
    names, dates, first, last = rows[work.source], rows[work.date], day_number(start), day_number(end) + 1
    named = sources.places(names) == sources.place(source)
    other_form = rows[work.form].bits == work.form.bits("solid" if measure is GALLONS else "liquid")
    surely = named & (dates.low >= first) & (dates.high < last)
    possibly = (named | (~names.stated & ~other_form)) & (dates.high >= first) & (dates.low < last)
    return Range(amounts.low[surely].sum().item(), amounts.high[possibly].sum().item())
