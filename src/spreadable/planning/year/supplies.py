"""The manure that there is to place."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from spreadable.actions import Import, SetFact
from spreadable.errors import InputError, Problem
from spreadable.facts import records, work
from spreadable.farm.herd import FORMS, listed_sources, manure_made, source_figure, source_rows
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import MILE
from spreadable.logic.columns import Floats
from spreadable.planning.kept_lines import LoggedAmount
from spreadable.planning.year.plan_terms import PlanTerms

_MID_FALL = (10, 23)
"""The month and day in the middle of the usual fall window."""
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
    """In the fall before the harvest year."""
    expected: float
    """From then until the last window."""
    capacity: float
    place: shapely.Point | None
    yearly: float = 0
    """What comes in over a whole year."""
    hauled: float = 0
    """What the log has already taken from it in the crop year."""
    is_from_herd: bool = False
    """Whether what it expects is worked out from the herd, and so comes in day by day."""

    @property
    def form(self) -> str:
        return FORMS[self.unit]

    @property
    def total(self) -> float:
        """What is still to be placed."""
        return max(self.stored + self.expected - self.hauled, 0)

    def carried_into(self, terms: PlanTerms, left: float, made: Mapping[str, tuple[float, str]]) -> "Supply":
        """Return the source in the next crop year: what was `left`, and a year's inflow: the herd's, if it has one."""
        by_herd, unit = made.get(self.name, (0, ""))
        yearly = by_herd if unit == self.unit else self.yearly
        expected = yearly * _hauling_season(terms)
        return replace(self, stored=left + yearly - expected, expected=expected, yearly=yearly, hauled=0)

    def inflow_since(self, day: dt.date, terms: PlanTerms) -> float:
        """Return what the herd adds until the fall's hauling, from a `day` earlier in that year."""
        days = (_fall_hauling(terms) - day).days
        return self.yearly * days / 365 if self.is_from_herd and days > 0 and day.year == terms.year - 1 else 0

    def by_each_window(self, terms: PlanTerms) -> list[float]:
        """Return all that can have been placed by each window. What is expected comes in evenly."""
        days = [each.middle.toordinal() for each in terms.windows]
        span = days[-1] - days[0]
        shares = ((day - days[0]) / span if span else 1 for day in days)
        return [max(self.stored + self.expected * share - self.hauled, 0) for share in shares]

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
    return min(terms.windows[0].middle, dt.date(terms.year - 1, *_MID_FALL))


def _hauling_season(terms: PlanTerms) -> float:
    """Return the share of a year from the fall's hauling to the last window."""
    return (terms.windows[-1].middle - _fall_hauling(terms)).days / 365


def yearly_manure(farm: FarmSnapshot, year: int) -> dict[str, tuple[float, str]]:
    """Return what the herd makes for each source in a year, with its unit."""
    made = manure_made(farm, year) if farm.tables[TableKind.HERD].size else {}
    return {name: (each.amount, each.unit) for name, each in made.items()}


def less_hauled(sources: Sequence[Supply], logged: Sequence[LoggedAmount], year: int) -> list[Supply]:
    """Return `sources` with what the log took from each in a crop year. A pass with no source draws on the largest."""
    largest = {each.unit: each.name for each in sorted(sources, key=lambda each: each.total)}
    taken = defaultdict[tuple[str | None, str], float](float)
    for each in logged:
        if each.year == year:
            taken[each.source or largest.get(each.unit), each.unit] += each.amount
    return [replace(each, hauled=taken[each.name, each.unit]) for each in sources]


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
    if is_from_herd := expected is None:
        expected = yearly * _hauling_season(terms)
        stored = yearly - expected if stored is None else stored
    most = math.inf if capacity is None else capacity
    supply = Supply(name, units[0], stored or 0, expected or 0, most, place, yearly, is_from_herd=is_from_herd)
    if measured := measured_on(farm, name, units[0]):
        return replace(supply, stored=supply.stored + supply.inflow_since(measured, terms))
    return supply


def measured_on(farm: FarmSnapshot, source: str, unit: str) -> dt.date | None:
    """Return the date of a source's latest stock, if it has one."""
    rows = source_rows(farm, source, _AMOUNTS[unit][0])
    return rows[-1].day(work.date) if rows else None


def _placed(longitude: float, latitude: float) -> shapely.Point:
    from spreadable.files.maps.projections import DEGREES, STATE, moved_points  # Loads PROJ.

    return shapely.Point(moved_points(np.array([[longitude, latitude]]), DEGREES, STATE)[0])
