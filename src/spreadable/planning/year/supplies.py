"""The manure in each source, day by day. Plans, the storage report and a new crop year all read these levels."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import count, pairwise
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import Import, SetFact, SetRow
from spreadable.errors import InputError, Problem
from spreadable.facts import records, work
from spreadable.facts.forecast import today
from spreadable.farm.herd import (
    CAPACITY,
    FORMS,
    STORED,
    ManureMade,
    listed_sources,
    manure_made,
    source_figure,
    source_rows,
    unit_of,
)
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.timeline import crop_year_of
from spreadable.nutrients.livestock import DAYS_A_YEAR
from spreadable.phrases import spoken_date
from spreadable.planning.kept_lines import HauledAmount
from spreadable.planning.year.plan_terms import DAY, PlanTerms, days_from, first_day, last_day

EXPECTED = {"gal": records.expected_gal, "ton": records.expected_ton}
ROUNDING = 0.5
"""The gallons or tons by which a level may exceed its capacity, or fall short of a pass, without counting."""


class Stock(NamedTuple):
    """What a source holds on a day, before that day's passes."""

    day: dt.date
    amount: float
    is_dated: bool = True
    """False if the farm gave no date. `day` is then the fall's hauling, and all its crop year's passes are deducted."""
    is_stated: bool = True
    """False if the farm gave no stock, so that the source is taken to be empty."""

    def precedes(self, haul: HauledAmount) -> bool:
        return _day_of(haul) >= self.day if self.is_dated else haul.year >= crop_year_of(self.day)


class Overflow(NamedTuple):
    day: dt.date
    """The first day on which the source is over its capacity."""
    amount: float
    """The greatest amount by which the source exceeds its capacity."""


class Supply(Struct, frozen=True, eq=False, dict=True):
    """One source in the crop year of its `terms`. Amounts are in its `unit`: gallons or tons."""

    name: str
    unit: str
    capacity: float
    """Infinite if it is not known."""
    terms: PlanTerms
    stocks: Sequence[Stock]
    """Oldest first. There is at least one."""
    inflow: Mapping[dt.date, float]
    is_from_herd: bool
    """Whether its inflow is the manure made, and not an amount that the farm says it expects."""
    hauls: Sequence[HauledAmount] = ()
    needed_by: Mapping[int, dt.date] = {}
    """By window index, the day on which the manure must be there, where that is not the window's middle."""

    @property
    def form(self) -> str:
        return FORMS[self.unit]

    @cached_property
    def stock(self) -> Stock:
        """The latest of `stocks` on or before the crop year's last day."""
        return [each for each in self.stocks if each.day <= last_day(self.terms.year)][-1]

    @property
    def stored(self) -> float:
        """What it holds for the fall's hauling, or when it was measured if that is later."""
        earlier = [each for each in self.hauls if each.year < self.terms.year]
        return replace(self, hauls=earlier).held(self._season[0])

    @property
    def expected(self) -> float:
        """The inflow from the day of `stored` to the middle of the last window."""
        return sum(self.inflow[day] for day in self._season[1:])

    @property
    def hauled(self) -> float:
        """What the crop year's passes have already taken from its `stock`."""
        return sum(each.amount for each in self.hauls if each.year == self.terms.year and self.stock.precedes(each))

    @property
    def total(self) -> float:
        """What is still to be placed."""
        return self.held(max(self.terms.last_hauling, self.stock.day))

    @property
    def to_measure(self) -> SetRow:
        """The action that gives it a dated stock."""
        return SetRow(TableKind.SOURCES, {"source": self.name, "date": "DATE", STORED[self.unit].name: "AMOUNT"})

    def in_year(self, terms: PlanTerms) -> Self:
        return replace(self, terms=terms)

    def levels(self) -> dict[dt.date, float]:
        """Return its level at the end of each day, from its first stock to the end of the crop year.

        Levels are not capped at the capacity. One below 0 is an overdraft, after which a herd refills it from empty.
        """
        start, readings = self.stocks[0], {each.day: each.amount for each in self.stocks}
        taken, levels, level = defaultdict[dt.date, float](float), {}, 0.0
        for each in filter(start.precedes, self.hauls):
            taken[max(_day_of(each), start.day)] += each.amount
        for day in days_from(start.day, last_day(self.terms.year)):
            level = max(level, 0) if self.is_from_herd else level
            levels[day] = level = readings.get(day, level + self.inflow[day]) - taken[day]
        return levels

    def held(self, day: dt.date) -> float:
        """Return the most that can be hauled by `day`, and still leave enough for every one of its `hauls`."""
        first, last = next(reversed(self._held)), last_day(self.terms.year)
        return self._held[min(max(day, first), last)]

    def by_each_window(self) -> list[float]:
        """Return the total available by each window's middle, or by its end if the source fills before the next."""
        days = [each.middle for each in self.terms.windows]
        for place, (window, following) in enumerate(pairwise(self.terms.windows)):
            between = self.inflow[window.middle] * (following.middle - window.middle).days
            if self.is_from_herd and between > self.capacity:
                days[place] = min(window.last, following.middle)
        earliest = self.stock.day if self.stock.is_dated else dt.date.min
        return [self.held(self.needed_by.get(place, max(day, earliest))) for place, day in enumerate(days)]

    def overflow(self, since: dt.date) -> Overflow | None:
        """Return the source's overflow from `since` to the end of its crop year, or None if there is none."""
        since = max(since, first_day(self.terms.year), self.stock.day)
        over = {day: level for day, level in self.levels().items() if day >= since and level > self.capacity + ROUNDING}
        return Overflow(min(over), round(max(over.values()) - self.capacity, 1)) if over else None

    @property
    def _season(self) -> list[dt.date]:
        first = max(self.terms.fall_hauling, self.stock.day)
        return days_from(first, max(first, self.terms.last_hauling))

    @cached_property
    def _held(self) -> dict[dt.date, float]:
        """The value of `held` for each day, latest first, worked back from the level at the year's end."""
        year, last, held = self.terms.year, last_day(self.terms.year), {}
        hauls = [each._replace(day=min(_day_of(each), last)) for each in self.hauls if each.year <= year]
        level = replace(self, hauls=hauls).levels()[last]
        for day in reversed(days_from(_earliest_pass(year), last)):
            held[day], level = max(round(level, 4), 0), level - self.inflow[day]
        return held


def _day_of(haul: HauledAmount) -> dt.date:
    """Return a pass's day, or the last day of its crop year if it has no exact date."""
    return haul.day or last_day(haul.year)


def _earliest_pass(year: int) -> dt.date:
    return dt.date(year - 1, 7, 1)


def less_hauled(sources: Sequence[Supply], hauls: Iterable[HauledAmount]) -> list[Supply]:
    """Return `sources` with some more passes taken from them. A pass with no source draws on the largest."""
    by_size = sorted(sources, key=lambda each: each.stock.amount + each.expected)
    largest, own = {each.unit: each.name for each in by_size}, defaultdict(list)
    for each in hauls:
        own[each.source or largest.get(each.unit), each.unit].append(each)
    return [replace(each, hauls=[*each.hauls, *own[each.name, each.unit]]) for each in sources]


def less_placed(sources: Sequence[Supply], hauls: Iterable[HauledAmount]) -> list[Supply]:
    """Return `sources` less the passes just planned from them. Each counts even if its stock bears a later date."""
    since = {each.name: each.stock.day for each in sources}
    return less_hauled(sources, (each._replace(day=max(_day_of(each), since[each.source])) for each in hauls))


def first_year(sources: Sequence[Supply], year: int) -> int:
    """Return the first crop year whose passes affect the levels of `sources` in `year`."""
    return min([year, *(crop_year_of(each.stocks[0].day) for each in sources)])


def stocks(farm: FarmSnapshot, terms: PlanTerms, last_year: int = 0) -> list[Supply]:
    """Return each source that holds or gains any manure, with no hauls deducted and with inflow through `last_year`.

    Their levels start in the kept plan's first year, if that is before the year of `terms`.
    """
    years = range(min(terms.year, farm.plan.years[0] if farm.plan else terms.year), max(terms.year, last_year) + 1)
    made = cache(partial(manure_made, farm, today=today()))
    found = filter(None, (_supply(farm, name, terms, years, made) for name in sorted(listed_sources(farm))))
    return [each for each in found if any(stock.amount for stock in each.stocks) or any(each.inflow.values())]


def supplies(farm: FarmSnapshot, terms: PlanTerms, last_year: int = 0) -> list[Supply]:
    """Return the `stocks` that can be planned. One with no analysis is an error, unless only the herd gives it any."""
    analysis = partial(farm.agronomy.practice(farm.settings).analysis, day=terms.windows[0].middle)

    def is_analysed(name: str) -> bool:
        return all(own and math.isfinite(own.high) for own in (analysis(name).n, analysis(name).p2o5))

    for name in listed_sources(farm):
        units = _stated_units(farm, name)
        if units and (units != [_unit(farm, name)] or FORMS[units[0]] not in analysis(name).form):
            message = f'"{name}" must be given in gallons if it is liquid, or else in tons. Correct the sources table.'
            raise InputError(message)
        if units and not (terms.book_values or is_analysed(name)):
            raise no_analysis(name).error()
    if found := [each for each in stocks(farm, terms, last_year) if terms.book_values or is_analysed(each.name)]:
        return found
    message = "There is no manure to place. Give each source an analysis, and the amount in store."
    raise InputError(message, Import("sources"))


def no_analysis(source: str) -> Problem:
    cure = "Add its N and P2O5 to the sources table; or plan on the values in A2809."
    message = f'"{source}" has no analysis, so it cannot be planned.'
    return Problem(message, cure, actions=(SetFact("book_values", "yes"),))


def undated(sources: Iterable[Supply]) -> list[Problem]:
    """Return a warning of each stock with no date, where the day that it is given changes what there is to haul."""
    return [
        Problem(
            f'The stock of "{each.name}" has no date, so it is taken to be that of {spoken_date(each.stock.day)}.',
            "Give its level with the day on which it was measured.",
            actions=(each.to_measure,),
        )
        for each in sources
        if each.stock.is_stated and not each.stock.is_dated
        if each.is_from_herd or each.stock.day < _earliest_pass(each.terms.year)
    ]


def _stated_units(farm: FarmSnapshot, name: str) -> list[str]:
    return [unit for unit in FORMS if any(source_figure(farm, name, facts[unit]) for facts in (STORED, EXPECTED))]


def _unit(farm: FarmSnapshot, name: str) -> str:
    return unit_of(farm, name) or next(iter(_stated_units(farm, name)), "")


def _supply(
    farm: FarmSnapshot, name: str, terms: PlanTerms, years: range, made: Callable[[int], Mapping[str, ManureMade]]
) -> Supply | None:
    """Return a source by the latest figures that its rows state, or None if its form is not known."""
    if not (unit := _unit(farm, name)):
        return None
    expected, opening = source_figure(farm, name, EXPECTED[unit]), years[0]
    if expected is not None and (stated_on := source_rows(farm, name, EXPECTED[unit])[-1].day(work.date)):
        opening = min(max(opening, crop_year_of(stated_on)), terms.year)
    is_from_herd = expected is None and any(name in made(year) for year in years)
    first, last_window = terms.in_year(opening), cache(lambda year: terms.in_year(year).last_hauling)
    found = _stocks(farm, name, unit, first, is_from_herd=is_from_herd)
    since = max(first.fall_hauling, *(each.day for each in found if each.day <= last_day(opening)))
    until = first.last_hauling
    if expected and until <= since:
        found = [each._replace(amount=each.amount + expected) if each.day == since else each for each in found]

    def inflow(day: dt.date) -> float:
        """Return a day's inflow. `expected` is spread up to the first year's last window, and recurs if no herd."""
        if expected is not None and day <= max(since, until):
            return expected / (until - since).days if day > since else 0
        if own := made(crop_year_of(day)).get(name) or made(opening).get(name):
            return own.amount / DAYS_A_YEAR
        if not expected:
            return 0
        year = next(each for each in count(day.year) if day <= last_window(each))
        return expected / (last_window(year) - last_window(year - 1)).days

    days = days_from(min(found[0].day, _earliest_pass(years[0])), last_day(years[-1]) + DAY)
    capacity = source_figure(farm, name, CAPACITY[unit])
    most = math.inf if capacity is None else capacity
    return Supply(name, unit, most, terms, found, {day: inflow(day) for day in days}, is_from_herd)


def _stocks(farm: FarmSnapshot, name: str, unit: str, opening: PlanTerms, *, is_from_herd: bool) -> list[Stock]:
    """Return the stocks that a source's levels rest on, from the crop year of `opening` on.

    Only a herd carries a stock forward from an earlier year. With none, that stock counts as if it had no date.
    """
    rows = [(row.day(work.date), row.number(STORED[unit]) or 0.0) for row in source_rows(farm, name, STORED[unit])]
    dated = [Stock(day, amount) for day, amount in rows if day]
    earlier = [each for each in dated if each.day < first_day(opening.year)]
    later = dated[len(earlier) :]
    if earlier and is_from_herd:
        return [earlier[-1], *later]
    if later and later[0].day <= last_day(opening.year):
        return later
    if loose := rows[: len(rows) - len(later)]:
        return [Stock(opening.fall_hauling, loose[-1][1], is_dated=False), *later]
    if is_from_herd:
        return [Stock(opening.last_hauling - DAYS_A_YEAR * DAY, 0, is_stated=False), *later]
    return [Stock(opening.fall_hauling, 0, is_dated=False, is_stated=False), *later]
