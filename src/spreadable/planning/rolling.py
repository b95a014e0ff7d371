"""What changes in a farm as it goes into a new crop year, and the samples that then fall due."""

import datetime as dt
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from spreadable.actions import Import
from spreadable.errors import Problem
from spreadable.facts import crop, records, soil, work
from spreadable.facts.fact import AnyFact
from spreadable.farm.herd import listed_sources
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.law.books import Law
from spreadable.law.nr243.general import SAMPLE_LIFE, SOIL_TEST_LIFE
from spreadable.logic.ranges import Range
from spreadable.logic.units import YEARS, day_number
from spreadable.planning.kept_lines import logged_amounts
from spreadable.planning.papers.storage_levels import first_day
from spreadable.planning.year.plan_terms import PlanTerms
from spreadable.planning.year.supplies import less_hauled, measured_on, stocks, yearly_manure


def rotation_rows(farm: FarmSnapshot, year: int) -> Iterator[dict[AnyFact, Any]]:
    """Yield a row of the crops table for each crop that only a field's rotation gives to `year`."""
    for place in range(farm.fields.size):
        for each in farm.agronomy.crops(place).grown(year):
            if each.by_rotation and each.crop:
                key: dict[AnyFact, Any] = {soil.field: farm.field_names[place], crop.crop_year: Range.exactly(year)}
                yield key | {records.crop: each.crop, records.yield_goal: each.yield_goal}


class OpeningStock(NamedTuple):
    source: str
    unit: str
    amount: float
    day: dt.date | None
    """The crop year's first, if the last stock was dated. The new one is then a row of its own."""
    place: int
    """Of the last stock, in the sources table."""


def opening_stocks(law: Law, farm: FarmSnapshot, year: int) -> Iterator[OpeningStock]:
    """Yield each stated stock as `year` opens: last year's, with all that came in since, less what the log hauled."""
    last, terms = (PlanTerms.of(each, farm.plan.terms if farm.plan else {}) for each in (year - 1, year))
    table, made = farm.tables[TableKind.SOURCES], yearly_manure(farm, year)
    for each in less_hauled(stocks(farm, last), logged_amounts(law, farm, range(year - 1, year)), year - 1):
        is_own = farm.source_names.places(table[work.source]) == farm.source_names.place(each.name)
        if len(rows := np.flatnonzero(is_own & table.stated(records.RECORD_FACTS[f"stored_{each.unit}"]))):
            latest = rows[np.argsort(table[work.date].low[rows], kind="stable")[-1]]
            new, day = (
                each.carried_into(terms, each.total, made),
                first_day(year) if measured_on(farm, each.name, each.unit) else None,
            )
            amount = new.stored - (new.inflow_since(day, terms) if day else 0)
            yield OpeningStock(each.name, each.unit, round(max(amount, 0)), day, int(latest))


def samples_due(farm: FarmSnapshot, year: int) -> Iterator[Problem]:
    """Yield the soil tests and the manure analyses that will be too old by the crop year's last pass."""
    end = dt.date(year, 6, 30)
    soil_since, manure_since = (
        day_number(end.replace(year - int(each.to(YEARS)))) for each in (SOIL_TEST_LIFE, SAMPLE_LIFE)
    )
    fields = [
        farm.field_names[place]
        for place in range(farm.fields.size)
        if not any(
            each.days and each.days.low >= soil_since and not each.stray for each in farm.agronomy.samples(place)
        )
    ]
    if fields:
        message = f"Test the soil of {', '.join(fields)}: by {end} no test is under {SOIL_TEST_LIFE} old."
        yield Problem(message, actions=(Import("soil-tests"),))
    table = farm.tables[TableKind.SOURCES]
    is_fresh = table.stated(records.n) & (table[work.date].low >= manure_since)
    fresh = set(farm.source_names.places(table[work.source])[is_fresh].tolist())
    if sources := [each for each in listed_sources(farm) if farm.source_names.place(each) not in fresh]:
        message = f"Have {', '.join(sources)} analysed: by {end} no analysis is current."
        yield Problem(message, actions=(Import("sources"),))
