"""The manure that there is to place."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from spreadable.actions import Import, SetFact
from spreadable.errors import InputError
from spreadable.facts import records, work
from spreadable.facts.fact import NumberFact
from spreadable.facts.row import Row, each_row
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.site import MILE
from spreadable.logic.columns import Floats
from spreadable.nutrients.budget_inputs import Practice
from spreadable.planning.year.terms import Terms

_AMOUNTS = {
    "gal": (records.stored_gal, records.expected_gal, records.capacity_gal),
    "ton": (records.stored_ton, records.expected_ton, records.capacity_ton),
}
_FORMS = {"gal": "liquid", "ton": "solid"}


@dataclass(frozen=True)
class Supply:
    name: str
    unit: str
    stored: float
    expected: float
    capacity: float
    place: shapely.Point | None

    @property
    def form(self) -> str:
        return _FORMS[self.unit]

    @property
    def total(self) -> float:
        return self.stored + self.expected

    def by_each_window(self, terms: Terms) -> list[float]:
        """What is expected comes in evenly, from the first window to the last."""
        days = [each.middle.toordinal() for each in terms.windows]
        span = days[-1] - days[0]
        return [self.stored + self.expected * ((day - days[0]) / span if span else 1) for day in days]

    def miles(self, farm: FarmSnapshot, terms: Terms) -> Floats:
        """To each field by road, one way. A source with no place is taken to stand amid the fields."""
        miles, centres = (
            np.full(farm.fields.size, float(terms.figures.unmapped_miles)),
            shapely.centroid(farm.site.fields.shapes),
        )
        if len(centres):
            place = self.place or shapely.centroid(shapely.multipoints(centres))
            miles[: len(centres)] = shapely.distance(place, centres) / MILE * terms.figures.road_factor
        return miles


def supplies(farm: FarmSnapshot, terms: Terms, practice: Practice) -> list[Supply]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(each_row(farm.tables["sources"]), key=lambda row: row.day(work.date) or dt.date.min):
        rows[farm.source_names.spelling(row.text(work.source))].append(row)
    found = sorted(filter(None, (_supply(*each, terms, practice) for each in rows.items())), key=lambda each: each.name)
    if not found:
        raise InputError(
            "There is no manure to place. Give each source the gallons or tons in store.", Import("sources")
        )
    return found


def _supply(name: str, rows: Sequence[Row], terms: Terms, practice: Practice) -> Supply | None:
    """Each figure is the latest that is stated."""

    def latest(fact: NumberFact) -> float | None:
        value = next(filter(None, (row.range(fact) for row in reversed(rows))), None)
        if value and value.low != value.high:
            raise InputError(
                f'For "{name}", {fact.label} is not one figure: it was a range, negative, or could not be read. '
                "Correct the sources table, and import it again."
            )
        return value.low if value else None

    given = {unit: list(map(latest, facts)) for unit, facts in _AMOUNTS.items()}
    units = [unit for unit, (stored, expected, _) in given.items() if stored or expected]
    if not units:
        return None
    analysis, (stored, expected, capacity) = practice.analysis(name, terms.windows[0].middle), given[units[0]]
    if len(units) > 1 or _FORMS[units[0]] not in analysis.form:
        raise InputError(
            f'"{name}" must be given in gallons if it is liquid, or else in tons. Correct the sources table.'
        )
    if not terms.book_values and not all(each and math.isfinite(each.high) for each in (analysis.n, analysis.p2o5)):
        raise InputError(
            f'"{name}" has no analysis. Add its N and P2O5 to the sources table; or plan on the values in A2809.',
            SetFact("book_values", "yes"),
        )
    north, east = latest(records.latitude), latest(records.longitude)
    place = _placed(east, north) if east and north else None
    return Supply(name, units[0], stored or 0, expected or 0, math.inf if capacity is None else capacity, place)


def _placed(longitude: float, latitude: float) -> shapely.Point:
    from spreadable.files.maps.projections import DEGREES, STATE, moved_points  # Loads PROJ.

    return shapely.Point(moved_points(np.array([[longitude, latitude]]), DEGREES, STATE)[0])
