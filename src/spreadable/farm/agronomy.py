"""A farm's crops, soil tests, fertilizer and manure analyses, as the inputs of nutrient budgets."""

import datetime as dt
import math
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Any

from spreadable.facts import crop, fertility, records, soil, work
from spreadable.facts.fact import Fact
from spreadable.facts.row import Row, each_row
from spreadable.farm.names import Names, grouped
from spreadable.judging.known import Value
from spreadable.judging.timeline import crop_year_of
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.nutrients.budget_inputs import Analysis, Dressing, Planting, Practice, Sample
from spreadable.nutrients.tables import CROPS, PERENNIALS

_TABLES = ("sources", "crops", "soil-tests", "fertilizer")


class Agronomy:
    """A field is known by its place among the farm's names. Its rows are read when they are first asked for."""

    def __init__(self, tables: Mapping[str, Rows], fields: Names, sources: Names) -> None:
        self._tables, self._fields, self._sources = tables, fields, sources
        self._rows = cache(self._rows_by_field)
        self._practice = cache(lambda ratio, third: Practice(self._analyses, ratio, third))
        self.plantings = cache(self._plantings)
        self.samples = cache(self._samples)
        self.dressings = cache(self._dressings)

    def __bool__(self) -> bool:
        """Whether the farm has any of the tables that a budget is made from."""
        return any(self._tables[kind].size for kind in _TABLES)

    def practice(self, settings: Mapping[Fact[Any], Value]) -> Practice:
        """Return what holds for every field's budget, given the farm's own facts."""
        ratio = settings.get(fertility.n_price_ratio)
        third_year = settings.get(fertility.third_year_credit) == fertility.third_year_credit.bits("yes")
        return self._practice((ratio if isinstance(ratio, Range) else fertility.n_price_ratio.blank).low, third_year)

    def year_by_harvest(self, field: int, day: dt.date) -> int | None:
        """Return the crop year that `day` feeds, if that year's final harvest is known. A cutting of hay is none."""
        plantings = self.plantings(field)
        grown = [each for each in plantings if each.year == day.year]
        if not grown or not grown[-1].harvested:
            return None
        family = CROPS[grown[-1].crop].family if grown[-1].crop else None
        following = [each.crop for each in plantings if each.year == day.year + 1][:1]
        if family in PERENNIALS and all(name is None or CROPS[name].family == family for name in following):
            return None
        return day.year + (day >= grown[-1].harvested)

    def nearest_planting(self, field: int, day: dt.date) -> dt.date | None:
        """Return the planting date nearest to `day` in its calendar year."""
        dates = (each.planted for each in self.plantings(field) if each.planted and each.planted.year == day.year)
        return min(dates, key=lambda planted: abs(planted - day), default=None)

    def _rows_by_field(self, kind: str) -> dict[int, list[Row]]:
        rows = list(each_row(self._tables[kind]))
        places = grouped(self._fields.places(self._tables[kind][soil.field]))
        return {field: [rows[row] for row in own] for field, own in places.items()}

    @cached_property
    def _analyses(self) -> list[Analysis]:
        return [_analysis(row, self._sources) for row in each_row(self._tables["sources"])]

    def _plantings(self, field: int) -> list[Planting]:
        """In the order grown: by their dates where all of a year's have one, else as listed."""
        rows = self._rows("crops").get(field, ())
        listed = [_planting(row, int(year)) for row in rows if (year := row.number(crop.crop_year))]
        undated = {each.year for each in listed if not (each.planted or each.harvested)}
        return sorted(
            listed, key=lambda each: (each.year, each.year not in undated and (each.planted or each.harvested))
        )

    def _samples(self, field: int) -> list[Sample]:
        return list(map(_sample, self._rows("soil-tests").get(field, ())))

    def _dressings(self, field: int) -> list[Dressing]:
        return [each for row in self._rows("fertilizer").get(field, ()) for each in self._dressings_of(field, row)]

    def _dressings_of(self, field: int, row: Row) -> Iterator[Dressing]:
        """A blank nutrient is none, as on a fertilizer's label. A row with no year may fall in any."""
        n, p2o5, k2o = [
            row.range(fact) or Range.exactly(0) for fact in (records.n_lb_ac, records.p2o5_lb_ac, records.k2o_lb_ac)
        ]
        day, year = row.day(work.date), row.number(crop.crop_year)
        if day and not year:
            year = self.year_by_harvest(field, day) or crop_year_of(day)
        if year:
            yield Dressing(int(year), n, p2o5, k2o, day)
        else:
            for any_year in {each.year for each in self.plantings(field)}:
                yield Dressing(any_year, Range(0, n.high), Range(0, p2o5.high), Range(0, k2o.high))


def _planting(row: Row, year: int) -> Planting:
    name = row.text(records.crop)
    return Planting(
        year,
        name if name in CROPS else None,
        row.number(records.yield_goal),
        row.number(records.actual_yield),
        row.day(crop.planting_date),
        row.day(records.harvest_date),
        row.options(records.stand),
        row.range(records.regrowth_in) or Range(),
        row.number(fertility.p_index),
        row.number(records.psnt_ppm),
    )


def _sample(row: Row) -> Sample:
    """A result such as ">200" must not drop out of the average, so it leaves the whole test unknown."""
    results = map(row.range, (fertility.p_ppm, records.k_ppm, records.om_pct))
    p, k, om = (None if each is None else each.low if each.low == each.high else math.nan for each in results)
    return Sample(row.day(work.date), p, k, om)


def _analysis(row: Row, sources: Names) -> Analysis:
    species = row.options(records.species)
    return Analysis(
        sources.spelling(row.text(work.source)),
        row.day(work.date),
        species if len(species) == 1 else tuple(each for each in species if each != "biosolids"),
        row.options(work.form),
        *map(row.range, (work.solids_pct, records.n, records.p2o5, records.k2o, records.nh4_n)),
    )
