"""The farm's tables and its applications, as the records from which budgets are made."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from spreadable.checking.plain import Row, each_row
from spreadable.facts import crop, fertility, records, soil, work
from spreadable.facts.fact import Fact
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.judging.known import Value
from spreadable.judging.timeline import AFTER_HARVEST, Timeline, on_trial
from spreadable.logic.columns import name_key
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.nutrients.budget import Budget
from spreadable.nutrients.budget_inputs import Analysis, Dressing, Field, Planting, Practice, Sample, Spreading
from spreadable.nutrients.tables import CROPS, PERENNIALS

_GROUPS = {"sand": "sandy", "loamy sand": "sandy", "muck": "organic", "peat": "organic"}
"""Every other texture is loamy."""
_NEVER = Range.exactly(math.inf)


class Ledger:
    def __init__(self, farm: FarmSnapshot, settings: Mapping[Fact[Any], Value]) -> None:
        self._tables = farm.tables
        ratio, third = (
            {**farm.settings, **settings}.get(fact) for fact in (fertility.n_price_ratio, fertility.third_year_credit)
        )
        self.practice = Practice(
            [_analysis(row) for row in each_row(farm.tables["sources"])],
            (ratio if isinstance(ratio, Range) else fertility.n_price_ratio.blank).low,
            third == fertility.third_year_credit.bits("yes"),
        )
        self._fields: dict[str, Field] = {}
        self._budgets: dict[tuple[str, int], Budget] = {}

    def _by_field(self, table: str) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for row in each_row(self._tables[table]):
            found[name_key(row.text(soil.field))].append(row)
        return found

    @cached_property
    def plantings(self) -> dict[str, list[Planting]]:
        """Each field's crops in the order grown: by their dates where all of a year's have one, else as listed."""
        found: dict[str, list[Planting]] = defaultdict(list)
        for key, rows in self._by_field("crops").items():
            listed = [_planting(row, int(year)) for row in rows if (year := row.number(crop.crop_year))]
            for year in sorted({each.year for each in listed}):
                grown = [each for each in listed if each.year == year]
                dated = all(each.planted or each.harvested for each in grown)
                found[key] += (
                    sorted(grown, key=lambda each: each.planted or each.harvested or dt.date.min) if dated else grown
                )
        return found

    def year_by_harvest(self, field: str, day: dt.date) -> int | None:
        """The crop year that a day feeds, if that year's final harvest is known. A cutting of hay is none."""
        plantings = self.plantings[name_key(field)]
        grown = [each for each in plantings if each.year == day.year]
        if not grown or not grown[-1].harvested:
            return None
        family = CROPS[grown[-1].crop].family if grown[-1].crop else None
        following = [each.crop for each in plantings if each.year == day.year + 1][:1]
        if family in PERENNIALS and all(name is None or CROPS[name].family == family for name in following):
            return None
        return day.year + (day >= grown[-1].harvested)

    def nearest_planting(self, field: str, day: dt.date) -> dt.date | None:
        """Of those in that calendar year."""
        dates = (
            each.planted for each in self.plantings[name_key(field)] if each.planted and each.planted.year == day.year
        )
        return min(dates, key=lambda planted: abs(planted - day), default=None)

    def enter(self, fields: Rows, applications: Rows) -> list[Spreading | None]:
        """Take in the fields' facts and the applications, and give each one's record. A stack or grazing has none.

        An application on trial is left out of its field's records, and a field is taken in only once.
        """
        years, rows = Timeline(applications), list(each_row(applications))
        spreadings = [
            _spreading(
                row,
                () if years.no_date[place] and not row.number(crop.crop_year) else _years(years.crop_year.at(place)),
            )
            for place, row in enumerate(rows)
        ]
        on_field = defaultdict(list)
        for row, spreading, tried in zip(rows, spreadings, applications.stated(on_trial).tolist(), strict=True):
            if spreading and not tried:
                on_field[name_key(row.text(soil.field))].append(spreading)
        anywhere = [replace(each, share=Range(0, 1), share_lacks=soil.field.name) for each in on_field[""]]
        samples, dressings = self._by_field("soil-tests"), self._by_field("fertilizer")
        last = {name_key(row.text(soil.field)): row for row in each_row(fields)}
        for key, row in last.items():
            if key in self._fields:
                continue
            name = row.text(soil.field)
            by_texture = {_GROUPS.get(each, "loamy") for each in row.options(soil.texture)}
            stated = row.options(fertility.soil_group)
            self._fields[key] = Field(
                name,
                stated if len(stated) == 1 else tuple(each for each in stated if each in by_texture) or stated,
                row.options(fertility.yield_potential),
                tuple(each == "yes" for each in row.options(fertility.irrigated)),
                self.plantings[key],
                [_sample(each) for each in samples[key]],
                [dressing for each in dressings[key] for dressing in self._dressings(name, each)],
                on_field[key] + anywhere * bool(key),
            )
        return spreadings

    def _dressings(self, field: str, row: Row) -> Iterator[Dressing]:
        """A blank nutrient is none, as on a fertilizer's label. One with no year may fall in any."""
        n, p2o5, k2o = [
            row.range(fact) or Range.exactly(0) for fact in (records.n_lb_ac, records.p2o5_lb_ac, records.k2o_lb_ac)
        ]
        day, year = row.day(work.date), row.number(crop.crop_year)
        if day and not year:
            year = self.year_by_harvest(field, day) or day.year + (100 * day.month + day.day >= AFTER_HARVEST)
        if year:
            yield Dressing(int(year), n, p2o5, k2o, day)
        else:
            for any_year in {each.year for each in self.plantings[name_key(field)]}:
                yield Dressing(any_year, Range(0, n.high), Range(0, p2o5.high), Range(0, k2o.high))

    def budget(self, field: str, year: int) -> Budget:
        key = name_key(field), year
        if key not in self._budgets:
            self._budgets[key] = Budget(self._fields.get(key[0]) or Field(field), year, self.practice)
        return self._budgets[key]


def _years(span: Range) -> tuple[int, ...]:
    return tuple(range(int(span.low), int(span.high) + 1))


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


def _analysis(row: Row) -> Analysis:
    species = row.options(records.species)
    return Analysis(
        row.text(work.source),
        row.day(work.date),
        species if len(species) == 1 else tuple(each for each in species if each != "biosolids"),
        row.options(work.form),
        *map(row.range, (work.solids_pct, records.n, records.p2o5, records.k2o, records.nh4_n)),
    )


def _spreading(row: Row, years: tuple[int, ...]) -> Spreading | None:
    delays = {
        "injected": Range.exactly(0),
        "incorporated": row.range(work.incorporation_hours) or Range(),
        "surface": _NEVER,
    }
    methods = row.options(work.method)
    hours = [delays[each] for each in methods if each in delays]
    if not hours:
        return None
    covered, whole = row.range(work.acres), row.range(soil.field_acres) or Range()
    share = Range.exactly(1)
    if covered:
        share = Range(min(covered.low / whole.high, 1), min(covered.high / whole.low, 1) if whole.low else 1)
    return Spreading(
        years,
        row.day(work.date),
        row.text(work.source),
        row.options(work.form),
        row.range(work.rate_gal_ac) or Range(),
        row.range(work.rate_ton_ac) or Range(),
        Range(min(each.low for each in hours), max(each.high for each in hours)),
        row.range(work.solids_pct),
        share if len(hours) == len(methods) else Range(0, share.high),
    )
