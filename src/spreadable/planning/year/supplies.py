"""The manure that there is to place."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely

from spreadable.actions import Import, SetFact
from spreadable.errors import InputError, Problem
from spreadable.facts import records
from spreadable.farm.herd import FORMS, listed_sources, manure_made, source_figure
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.timeline import crop_year_of
from spreadable.land.site import MILE
from spreadable.logic.columns import Floats
from spreadable.nutrients.livestock import DAYS_A_YEAR
from spreadable.planning.kept_lines import LoggedAmount
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.planning.year.source_levels import (
    DAY,
    Stock,
    daily_inflow,
    days_from,
    first_day,
    mid_fall,
    stated_stocks,
)

_AMOUNTS = {
    "gal": (records.stored_gal, records.expected_gal, records.capacity_gal),
    "ton": (records.stored_ton, records.expected_ton, records.capacity_ton),
}


@dataclass(frozen=True)
class Supply:
    """One source in one crop year, in gallons or in tons."""

    name: str
    unit: str
    stored: float
    """On `day`: in the fall before the harvest year, or when it was measured if that is later."""
    expected: float
    """From then to `until`, the middle of the last window."""
    day: dt.date
    until: dt.date
    capacity: float
    place: shapely.Point | None
    yearly: float = 0
    """What comes in over a whole year."""
    hauled: float = 0
    """What the log has already taken from it in the crop year."""
    is_from_herd: bool = False
    """Whether what it expects is worked out from the herd, and so comes in day by day."""
    stock: Stock | None = None
    """What the farm stated, if `stored` is worked out from that."""
    needed_by: tuple[tuple[int, dt.date], ...] = ()
    """The places of windows whose passes cannot wait for the middle, each with the day that counts instead."""

    @property
    def form(self) -> str:
        return FORMS[self.unit]

    @property
    def total(self) -> float:
        """What is still to be placed."""
        return max(self.stored + self.expected - self.hauled, 0)

    def held(self, day: dt.date) -> float:
        """Return its level on `day`, after the log and before any planned pass."""
        if self.is_from_herd:
            inflow = self.yearly * (day - self.day).days / DAYS_A_YEAR
        else:
            span = (self.until - self.day).days
            inflow = self.expected * (min(max((day - self.day).days / span, 0), 1) if span else 1)
        return max(self.stored + inflow - self.hauled, 0)

    def carried_into(self, terms: PlanTerms, left: float, made: Mapping[str, tuple[float, str]]) -> "Supply":
        """Return the source in the next crop year: what was `left`, and a year's inflow: the herd's, if it has one."""
        by_herd, unit = made.get(self.name, (0, ""))
        day, until, opening = _fall_hauling(terms), terms.windows[-1].middle, first_day(terms.year) - DAY
        yearly = by_herd if unit == self.unit else self.yearly
        expected = yearly * _hauling_season(terms)
        stored = left + yearly - expected
        if self.is_from_herd:
            stored = left + (self.yearly * (opening - self.until).days + yearly * (day - opening).days) / DAYS_A_YEAR
        return Supply(
            *(self.name, self.unit, stored, expected, day, until, self.capacity, self.place, yearly),
            is_from_herd=unit == self.unit,
        )

    def by_each_window(self, terms: PlanTerms) -> list[float]:
        """Return all that can have been placed by each window's middle; or by its end, if it fills before the next."""
        earliest = self.stock.day if self.stock and self.stock.is_dated else dt.date.min
        days, daily = [each.middle for each in terms.windows], self.yearly / DAYS_A_YEAR
        for place, (window, following) in enumerate(pairwise(terms.windows)):
            if self.is_from_herd and daily * (following.middle - window.middle).days > self.capacity:
                days[place] = min(window.last, following.middle)
        return [self.held(dict(self.needed_by).get(place, max(day, earliest))) for place, day in enumerate(days)]

    def after(self, passes: Sequence[LoggedAmount], year: int) -> "Supply":
        """Return it less its `passes` that follow its stock. A pit that they run dry fills again from empty."""
        since = self.stock.day if self.stock and self.stock.is_dated else dt.date.min
        found, first = replace(self, hauled=0), first_year([self], year)
        for each in sorted(passes, key=lambda each: each.day or self.until):
            if first <= each.year <= year and (day := each.day or self.until) >= since:
                most = found.held(max(day, self.stock.day)) if self.stock and self.is_from_herd else math.inf
                found = replace(found, hauled=found.hauled + min(each.amount, most))
        return found

    def miles(self, farm: FarmSnapshot, terms: PlanTerms) -> Floats:
        """Return the miles to each field by road, one way. A source with no place is taken to stand amid the fields."""
        miles, centres = (
            np.full(farm.fields.size, float(terms.figures.unmapped_miles)),
            shapely.centroid(farm.site.fields.shapes),
        )
        if len(centres):
            place = self.place or shapely.centroid(shapely.multipoints(centres))
            miles[: len(centres)] = shapely.distance(place, centres) / MILE * terms.figures.road_factor
        return miles


def _fall_hauling(terms: PlanTerms) -> dt.date:
    """Return the day for which a stock is counted."""
    return min(terms.windows[0].middle, mid_fall(terms.year))


def _hauling_season(terms: PlanTerms) -> float:
    """Return the share of a year from the fall's hauling to the last window."""
    return (terms.windows[-1].middle - _fall_hauling(terms)).days / DAYS_A_YEAR


def yearly_manure(farm: FarmSnapshot, year: int) -> dict[str, tuple[float, str]]:
    """Return what the herd makes for each source in a year, with its unit."""
    made = manure_made(farm, year) if farm.tables[TableKind.HERD].size else {}
    return {name: (each.amount, each.unit) for name, each in made.items()}


def first_year(sources: Sequence[Supply], year: int) -> int:
    """Return the first crop year whose passes come off `sources` in `year`."""
    return min([year, *(crop_year_of(each.stock.day) for each in sources if each.stock and each.is_from_herd)])


def less_hauled(sources: Sequence[Supply], logged: Sequence[LoggedAmount], year: int) -> list[Supply]:
    """Return `sources` in a crop year, with what the log took from each. A pass with no source draws on the largest."""
    largest = {each.unit: each.name for each in sorted(sources, key=lambda each: each.total)}
    return [
        own.after([each for each in logged if (each.source or largest.get(each.unit), each.unit) == key], year)
        for own in sources
        for key in [(own.name, own.unit)]
    ]


def stocks(farm: FarmSnapshot, terms: PlanTerms) -> list[Supply]:
    """Return each source that holds or expects any manure, before any is hauled."""
    made = yearly_manure(farm, terms.year)
    return list(filter(None, (_supply(farm, name, terms, made) for name in sorted(listed_sources(farm)))))


def supplies(farm: FarmSnapshot, terms: PlanTerms) -> list[Supply]:
    """Return the `stocks` that can be planned. One with no analysis is an error, unless only the herd gives it any."""
    found, practice = [], farm.agronomy.practice(farm.settings)
    for each in stocks(farm, terms):
        analysis = practice.analysis(each.name, terms.windows[0].middle)
        if terms.book_values or all(own and math.isfinite(own.high) for own in (analysis.n, analysis.p2o5)):
            found.append(each)
        elif any(source_figure(farm, each.name, fact) for fact in _AMOUNTS[each.unit][:2]):
            raise no_analysis(each.name).error()
    if not found:
        message = "There is no manure to place. Give each source an analysis, and the amount in store."
        raise InputError(message, Import("sources"))
    return found


def no_analysis(source: str) -> Problem:
    cure = "Add its N and P2O5 to the sources table; or plan on the values in A2809."
    return Problem(
        f'"{source}" has no analysis, so it cannot be planned.', cure, actions=(SetFact("book_values", "yes"),)
    )


def _supply(farm: FarmSnapshot, name: str, terms: PlanTerms, made: Mapping[str, tuple[float, str]]) -> Supply | None:
    """Return a source by the latest figures that its rows state. The herd's manure fills a blank `expected`."""
    given = {unit: [source_figure(farm, name, fact) for fact in facts] for unit, facts in _AMOUNTS.items()}
    by_herd, herd_unit = made.get(name, (0, ""))
    units = [unit for unit, (stored, expected, _) in given.items() if stored or expected] or [herd_unit] * bool(by_herd)
    if not units:
        return None
    stored, expected, capacity = given[units[0]]
    analysis = farm.agronomy.practice(farm.settings).analysis(name, terms.windows[0].middle)
    if len(units) > 1 or FORMS[units[0]] not in analysis.form:
        raise InputError(
            f'"{name}" must be given in gallons if it is liquid, or else in tons. Correct the sources table.'
        )
    north, east = (source_figure(farm, name, fact) for fact in (records.latitude, records.longitude))
    place = _placed(east, north) if east and north else None
    yearly = by_herd * (herd_unit == units[0]) if expected is None else expected
    stock = next(reversed(stated_stocks(farm, name, units[0], terms.year)), None)
    day = max(_fall_hauling(terms), stock.day if stock and stock.is_dated else dt.date.min)
    until, stored = max(terms.windows[-1].middle, day), stock.amount if stock else stored
    if is_from_herd := expected is None and yearly > 0:
        expected = yearly * (until - day).days / DAYS_A_YEAR
        if stock:
            inflow = daily_inflow(farm, name, terms.year, yearly)
            gained, unmade = days_from(stock.day + DAY, day), days_from(day + DAY, stock.day)
            stored = stock.amount + sum(map(inflow, gained)) - sum(map(inflow, unmade))
        else:
            stored = yearly - expected
    most = math.inf if capacity is None else capacity
    return Supply(name, units[0], stored or 0, expected or 0, day, until, most, place, yearly, 0, is_from_herd, stock)


def _placed(longitude: float, latitude: float) -> shapely.Point:
    from spreadable.files.maps.projections import DEGREES, STATE, moved_points  # Loads PROJ.

    return shapely.Point(moved_points(np.array([[longitude, latitude]]), DEGREES, STATE)[0])
