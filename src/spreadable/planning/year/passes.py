"""Every pass that might be planned: a source on a field, in a window, by a method."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spreadable.actions import GiveOption
from spreadable.errors import InputError
from spreadable.evaluate.assumptions import GOOD_DAY, USUAL_WAYS
from spreadable.evaluate.layering import for_every_row, layer, over
from spreadable.facts import crop, soil, work
from spreadable.facts.fact import Fact
from spreadable.facts.row import Row, each_row
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.settings import read_settings
from spreadable.judging.known import Settings, Value, column_of, words
from spreadable.judging.timeline import WEEK
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import date_of
from spreadable.nutrients.budget_inputs import Planting
from spreadable.nutrients.tables import CROPS, PERENNIALS
from spreadable.planning.year.supplies import Supply
from spreadable.planning.year.terms import METHODS, Terms, Window

_OF_THE_WEATHER = {"soil_condition": ("frozen", "snow_in", "saturated"), "rain_24h_in": ("runoff_forecast",)}


@dataclass(frozen=True)
class Pass:
    field: int
    supply: int
    window: int
    method: str
    facts: dict[str, object]
    """Its line in a log, but for the amounts."""
    day: dt.date


def possible(farm: FarmSnapshot, terms: Terms, sources: Sequence[Supply]) -> Iterator[Pass]:
    """By every method, even one that the farm lacks, so that the plan can say what that would gain."""
    given = read_settings(terms.facts)
    if fixed := [
        fact.name
        for fact in (work.date, soil.field, work.source, work.acres, work.rate_gal_ac, work.rate_ton_ac)
        if fact in given
    ]:
        raise InputError(
            f"The plan chooses the {fixed[0]}, so it cannot be set. It can be pinned for one field.",
            GiveOption("pins", "FIELD=..."),
        )
    weather = {
        name: value
        for name, value in _as_cells(GOOD_DAY).items()
        if not any(each in terms.facts for each in _OF_THE_WEATHER[name])
    }
    standing, chosen = (for_every_row(each, farm.fields.size, "") for each in (farm.settings, given))
    fields = over(chosen, over(layer(farm.fields, "the field")[0], standing)).rows
    logged = _logged_days(farm)
    for place, row in enumerate(each_row(fields)):
        name, plantings = row.text(soil.field), farm.agronomy.crops(place).plantings
        is_tilled = _is_tilled(row, plantings, terms.year)
        for number, window in enumerate(terms.windows):
            if not (day := _day(window, terms.year, plantings, logged[place])):
                continue
            for supply, source in enumerate(sources):
                for method in METHODS:
                    if (method != "injected" or source.unit == "gal") and (method != "incorporated" or is_tilled):
                        line = {"field": name, "date": day.isoformat(), "crop_year": terms.year, "source": source.name}
                        way = {"form": source.form, **_way(method, is_tilled), **weather}
                        yield Pass(place, supply, number, method, line | way | _applying(terms, method), day)


def _way(method: str, is_tilled: bool) -> dict[str, object]:
    if method == "surface":
        return {"method": method, "pre_tillage_in": 0}
    return _as_cells(USUAL_WAYS[method]) | {"method": method} | ({} if is_tilled else {"pre_tillage_in": 0})


def _as_cells(facts: Settings) -> dict[str, object]:
    """Return exact facts as a log holds them."""
    return {fact.name: int(each.low) if isinstance(each, Range) else words(fact, each) for fact, each in facts.items()}


def _applying(terms: Terms, method: str) -> dict[str, object]:
    """A delay or a depth would say that a pass left on the surface was tilled in."""
    foreign = {"surface": ("incorporation_hours", "depth_in"), "injected": ("incorporation_hours",)}.get(method, ())
    return {name: value for name, value in terms.facts.items() if name not in foreign}


def _is_tilled(field: Row, plantings: Sequence[Planting], year: int) -> bool:
    """A plan never tills a standing crop, a stand of hay, or a field that is kept in no-till."""
    before, now = (
        {CROPS[each.crop].family for each in plantings if each.crop and each.year == at} for at in (year - 1, year)
    )
    no_till = field.range(soil.no_till_years)
    return (
        "none" in field.options(crop.crop_cover)
        and not before & now & set(PERENNIALS)
        and not (no_till and no_till.low)
    )


def _logged_days(farm: FarmSnapshot) -> dict[int, list[dt.date]]:
    days = defaultdict(list)
    for place, row in zip(farm.log_fields.tolist(), each_row(farm.log), strict=True):
        if day := row.day(work.date):
            days[place].append(day)
    return days


def _day(window: Window, year: int, plantings: Sequence[Planting], logged: Sequence[dt.date]) -> dt.date | None:
    """Nearest the window's middle, after the last harvest and before an annual crop is planted.

    It also comes a week after whatever the crop year's log holds, since a pass is judged only against earlier ones.
    """
    one_day = dt.timedelta(days=1)
    annuals = [each for each in plantings if not each.crop or CROPS[each.crop].family not in PERENNIALS]
    dates = [each.harvested.high for each in annuals if each.year == year - 1 and each.harvested]
    harvests = [date_of(day) + one_day if math.isfinite(day) else dt.date(year, 1, 1) for day in dates]
    passes = [day + WEEK * one_day for day in logged if day < dt.date(year, 8, 1)]
    first = max([window.first, *harvests, *passes])
    last = min(
        [
            window.last,
            *[date_of(each.planted.low) - one_day for each in annuals if each.year == year and each.planted][-1:],
        ]
    )
    return min(max(window.middle, first), last) if first <= last else None


def as_rows(cells: Iterable[Mapping[str, object]]) -> Rows:
    """Return the lines of a log as facts. Each distinct value is read once."""
    values: dict[tuple[str, object], dict[Fact[Any], Value]] = {}
    lines: list[dict[Fact[Any], Value]] = []
    for each in cells:
        for pair in each.items():
            if pair not in values:
                values[pair] = read_settings(dict([pair]))
        lines.append({fact: value for pair in each.items() for fact, value in values[pair].items()})
    facts = dict.fromkeys(fact for read in values.values() for fact in read)
    return Rows(len(lines), {fact: column_of(fact, [line.get(fact) for line in lines]) for fact in facts})
