"""What left each storage, beside what the log says went on fields."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spreadable.auditing.hauled import hauled
from spreadable.checking.plain import each_row
from spreadable.facts import records, work
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.amounts import AGREEMENT, GALLONS, TONS, Measure
from spreadable.judging.judgement import Judgement
from spreadable.judging.timeline import AFTER_HARVEST
from spreadable.logic.columns import name_key
from spreadable.logic.ranges import Range
from spreadable.logic.units import day_number

_MEASURES = {GALLONS: (records.removed_gal, records.stored_gal), TONS: (records.removed_ton, records.stored_ton)}

_Period = tuple[str, Measure, dt.date, dt.date]


@dataclass(frozen=True)
class Balance:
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


def balances(farm: FarmSnapshot, judgement: Judgement | None, year: int | None) -> list[Balance]:
    """An application that names no source, or no day, may belong to any period."""
    removed: dict[_Period, Range] = defaultdict(lambda: Range.exactly(0))
    spelling: dict[str, str] = {}
    for (source, measure, start, end), amount in (*_removals(farm), *_falls(farm)):
        period = (spelling.setdefault(name_key(source), source), measure, start, end)
        removed[period] = Range(removed[period].low + amount.low, removed[period].high + amount.high)
    return [
        Balance(source, start, end, measure.total.unit.symbol, amount, _logged(judgement, source, measure, start, end))
        for (source, measure, start, end), amount in removed.items()
        if year is None or _crop_year(start) <= year <= _crop_year(end)
    ]


def _removals(farm: FarmSnapshot) -> Iterator[tuple[_Period, Range]]:
    """Rows with no last day are added up over their crop year."""
    for row in each_row(farm.tables["storage"]):
        if start := row.day(work.date):
            if not (end := row.day(records.end_date)):
                start = dt.date(_crop_year(start) - 1, *divmod(AFTER_HARVEST, 100))
                end = start.replace(year=start.year + 1) - dt.timedelta(days=1)
            for measure, (fact, _) in _MEASURES.items():
                if amount := row.range(fact):
                    yield (row.text(work.source), measure, min(start, end), max(start, end)), amount


def _falls(farm: FarmSnapshot) -> Iterator[tuple[_Period, Range]]:
    """A pit fills all the while, so a fall in what it holds is the least that left it."""
    for measure, (_, fact) in _MEASURES.items():
        levels = sorted(
            (name_key(row.text(work.source)), day, level.low, level.high, row.text(work.source))
            for row in each_row(farm.tables["sources"])
            if (day := row.day(work.date)) and (level := row.range(fact))
        )
        for (key, start, before, _, source), (other, end, _, after, _) in pairwise(levels):
            if key == other and before > after:
                yield (source, measure, start, end), Range(before - after, math.inf)


def _logged(judgement: Judgement | None, source: str, measure: Measure, start: dt.date, end: dt.date) -> Range:
    if judgement is None:
        return Range.exactly(0)
    rows, amounts = judgement.known.rows.take(judgement.runs.first), hauled(judgement, measure)
    names, dates, first, last = rows[work.source].names(), rows[work.date], day_number(start), day_number(end) + 1
    named = np.array([label == name_key(source) for label in names.labels])[names.codes]
    other_form = rows[work.form].bits == work.form.bits("solid" if measure is GALLONS else "liquid")
    surely = named & (dates.low >= first) & (dates.high < last)
    possibly = (named | (~names.stated & ~other_form)) & (dates.high >= first) & (dates.low < last)
    return Range(amounts.low[surely].sum().item(), amounts.high[possibly].sum().item())


def _crop_year(day: dt.date) -> int:
    return day.year + (100 * day.month + day.day >= AFTER_HARVEST)
