"""What changes in a farm as it goes into a new crop year, and the samples that then fall due."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from spreadable.actions import Import
from spreadable.errors import Problem
from spreadable.facts import crop, records, soil, work
from spreadable.facts.fact import AnyFact
from spreadable.facts.forecast import today
from spreadable.farm.herd import listed_sources
from spreadable.farm.kinds import TableKind
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.timeline import crop_year_of
from spreadable.law.books import Law
from spreadable.law.nr243.general import SAMPLE_LIFE, SOIL_TEST_LIFE
from spreadable.logic.ranges import Range
from spreadable.logic.units import YEARS, day_number
from spreadable.phrases import counted
from spreadable.planning.kept_lines import HauledAmount, as_hauls, logged_amounts, open_lines
from spreadable.planning.year.plan_terms import DAY, PlanTerms, first_day
from spreadable.planning.year.supplies import Supply, first_year, less_hauled, stocks


def rotation_rows(farm: FarmSnapshot, year: int) -> Iterator[dict[AnyFact, Any]]:
    """Yield a row of the crops table for each crop that only a field's rotation gives to `year`."""
    for place in range(farm.fields.size):
        for each in farm.agronomy.crops(place).grown(year):
            if each.by_rotation and each.crop:
                key: dict[AnyFact, Any] = {soil.field: farm.field_names[place], crop.crop_year: Range.exactly(year)}
                yield key | {records.crop: each.crop, records.yield_goal: each.yield_goal}


class OpeningStock(NamedTuple):
    """What a source holds on a crop year's first day."""

    source: str
    unit: str
    amount: float
    doubts: list[Problem]


def opening_stocks(law: Law, farm: FarmSnapshot, year: int) -> Iterator[OpeningStock]:
    """Yield each stated stock as `year` opens: last year's, with all that came in since, less what the log hauled.

    Planned passes that are still to come are taken off too.
    A pit holds no more than its capacity. A source that has been measured in `year` is left out.
    """
    sources, opening = stocks(farm, PlanTerms.of(year - 1, farm.plan.terms if farm.plan else {}), year), first_day(year)
    logged = logged_amounts(law, farm, range(first_year(sources, year - 1), year + 1))
    lines = [each for each in open_lines(law, farm) if each.year < year] if farm.plan else []
    to_come = as_hauls(farm, (each for each in lines if each.day >= today()))
    unlogged = as_hauls(farm, (each for each in lines if each.day < today()))
    for each in less_hauled(sources, [*logged, *to_come]):
        if not each.stock.is_stated or any(crop_year_of(stock.day) == year for stock in each.stocks):
            continue
        amount = round(max(each.levels()[opening - DAY], 0) + each.inflow[opening])
        doubts = list(_unlogged(each, unlogged))
        if amount > each.capacity:
            message = f"By the log, {each.name} would hold {amount:,} {each.unit}, "
            message += f"and it has room for {each.capacity:,.0f}."
            if each.unit == "gal":
                amount, message = round(each.capacity), f"{message} It is taken to be full."
            doubts.append(Problem(message, "Measure it, and give its level.", actions=(each.to_measure,)))
        yield OpeningStock(each.name, each.unit, amount, doubts)


def _unlogged(source: Supply, planned: Sequence[HauledAmount]) -> Iterator[Problem]:
    """Yield a warning of the planned passes since a source's stock that the log does not show."""
    if own := [each.amount for each in planned if each.source == source.name and source.stock.precedes(each)]:
        yield Problem(
            f"The log lacks {counted(len(own), 'planned pass')} from {source.name}, "
            f"so that {sum(own):,.0f} {source.unit} is not taken off its stock.",
            "If any was hauled, undo this, record it, and roll again.",
        )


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
