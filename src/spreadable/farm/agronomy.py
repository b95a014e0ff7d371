"""A farm's crops, soil tests, fertilizer and manure analyses, as the inputs of nutrient budgets."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from spreadable.facts import crop, fertility, records, soil, work
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.row import Row, each_row
from spreadable.farm.crop_calendar import Calendar, calendar_of
from spreadable.farm.field_pieces import FIRST_PIECE, row_mark
from spreadable.farm.names import NOWHERE, Names, grouped, stands_for_any
from spreadable.farm.rotations import crops_by_year, usual_goals, with_rotation
from spreadable.farm.several_fields import pieces
from spreadable.farm.similar_sources import namesakes
from spreadable.judging.known import Value
from spreadable.judging.timeline import crop_year_of
from spreadable.logic.columns import Floats
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import date_of, day_number
from spreadable.nutrients.budget_inputs import Crops, Dressing, Extent, Planting, Practice, StrayPlanting
from spreadable.nutrients.samples import ANY_DAY, Analyses, Sample, SourceRow
from spreadable.nutrients.tables import CROPS

if TYPE_CHECKING:
    from spreadable.farm.snapshot import FarmSnapshot

_TABLES = ("sources", "crops", "soil-tests", "fertilizer")
_FITS, _MOST_OF_A_FIELD, _AS_MUCH = 1.1, 0.75, 0.95
"""Crops lie side by side if their acres add up to at most `_FITS` of the field.

A crop covers the whole field if it has `_MOST_OF_A_FIELD` of the field and `_AS_MUCH` of the largest crop's acres.
"""


class Agronomy:
    """Each field's crops, soil samples, fertilizer dressings and calendar, read when they are first asked for.

    A `field` is an index into the farm's names, or the number of a piece. A row that names no field may belong to any
    field, one with a doubtful name to any that the name may mean, and one with no clear year to any year.
    """

    def __init__(self, farm: "FarmSnapshot") -> None:
        self._farm, self._tables, self._fields, self._pieces = farm, farm.tables, farm.field_names, farm.pieces
        self._rows = cache(self._rows_by_field)
        self._practice = cache(lambda ratio, third: Practice(self._analyses, ratio, third))
        self.crops = cache(self._crops)
        self.samples = cache(self._samples)
        self.dressings = cache(self._dressings)
        self.calendar = cache(self._calendar)

    def __bool__(self) -> bool:
        """Whether the farm has any of the tables that a budget is made from."""
        return any(self._tables[kind].size for kind in _TABLES) or bool(self.rotations or self._piece_rotations)

    def practice(self, settings: Mapping[Fact[Any], Value]) -> Practice:
        """Return the `Practice` for every field's budget from the farm's `settings`. A range takes its stricter end."""
        ratio = settings.get(fertility.n_price_ratio)
        credit = settings.get(fertility.third_year_credit)
        third_year = isinstance(credit, int) and bool(credit & fertility.third_year_credit.bits("yes"))
        stated = ratio if isinstance(ratio, Range) else fertility.n_price_ratio.blank
        return self._practice(min(stated.high, fertility.n_price_ratio.plausible.high), third_year)

    def _rows_by_field(self, kind: str) -> dict[int, list[Row]]:
        rows = list(each_row(self._tables[kind]))
        places = grouped(self._fields.places(self._tables[kind][soil.field]))
        return {field: [rows[row] for row in own] for field, own in places.items()}

    def _possible_rows(self, kind: str, field: int) -> list[tuple[Row, bool]]:
        """Return (row, is_stray) for each row of a table that may belong to `field`. A stray may belong elsewhere."""
        if field == NOWHERE:
            return []
        if field >= FIRST_PIECE:
            return self._rows_on(kind, field - FIRST_PIECE)
        rows = self._rows(kind)
        names = {field: False, NOWHERE: True, **self._other_names.get(field, {})}
        return [(row, is_stray) for name, is_stray in names.items() for row in rows.get(name, ())]

    def _rows_on(self, kind: str, piece: int) -> list[tuple[Row, bool]]:
        """Return `_possible_rows` for a piece. For each date or crop year, only its latest boundary's rows count."""
        strays: dict[int, tuple[Row, bool]] = {}
        by_key: dict[Range | None, dict[int, list[Row]]] = {}
        for place in self._pieces.places_on(piece):
            for row, is_stray in self._possible_rows(kind, place):
                days, years = _days(row, work.date) if kind != "crops" else None, row.range(crop.crop_year)
                if is_stray:
                    strays[id(row)] = row, True
                elif (
                    at := self._pieces.holds_on(piece, place, _last_day(days, years), row.number(row_mark))
                ) is not None:
                    by_key.setdefault(days or years, {}).setdefault(at, []).append(row)
        return [*((row, False) for own in by_key.values() for row in own[max(own)]), *strays.values()]

    @cached_property
    def _other_names(self) -> dict[int, dict[int, bool]]:
        """For each listed field, the unlisted names that may mean it, each with whether that is still in doubt."""
        listed, answers = self._farm.known_fields, each_row(self._farm.answers)
        said = {self._fields.place(row.text(soil.field)): row.text(soil.field_meant) for row in answers}
        strange, lost = self._farm.strange_among(self._fields), set(map(self._fields.place, self._farm.lost))
        found: dict[int, dict[int, bool]] = {}
        for name in range(len(listed), len(self._fields)):
            meant = [listed.place(said[name])] if said.get(name) else _may_mean(self._fields[name], listed)
            is_lost = name in lost and not said.get(name)
            for field in range(len(listed)) if is_lost or (name in strange and not meant) else meant:
                found.setdefault(field, {})[name] = not said.get(name)
        return found

    @cached_property
    def _analyses(self) -> Analyses:
        table, sources = self._tables["sources"], self._farm.source_names
        return Analyses([_source_row(row, sources) for row in each_row(table)], namesakes(table, sources))

    def _crops(self, field: int) -> Crops:
        """Return a field's crops. Those of one year are in order of date where all have one, and else as listed."""
        years: dict[int, list[Row]] = {}
        strays = []
        for row, is_stray in self._possible_rows("crops", field):
            if (year := row.number(crop.crop_year)) and not is_stray:
                years.setdefault(int(year), []).append(row)
            else:
                strays.append(StrayPlanting(row.range(crop.crop_year) or Range(), _planting(row, 0)))
        listed = [
            _planting(row, year, extent)
            for year, rows in years.items()
            for row, extent in zip(rows, self._extents(field, rows), strict=True)
        ]
        undated = {each.year for each in listed if math.isinf(_start(each))}
        crops = Crops(sorted(listed, key=lambda each: (each.year, each.year not in undated and _start(each))), strays)
        rotation, start = (self._piece_rotations if field >= FIRST_PIECE else self.rotations).get(field, ([], None))
        return with_rotation(crops, rotation, start, self._usual_goals) if start else crops

    def _extents(self, field: int, rows: Sequence[Row]) -> list[Extent]:
        """Return how much of its field each of a year's crops has. One with no acres has the whole."""
        if len(rows) == 1 or not any(acres := [row.range(work.acres) for row in rows]):
            return [Extent.WHOLE] * len(rows)
        size, given = self._size(field, rows[0]) or math.inf, [each for each in acres if each]
        if all(acres) and sum(each.high for each in given) <= _FITS * size < math.inf:
            return [Extent.APART] * len(rows)
        enough = max(_MOST_OF_A_FIELD * size, _AS_MUCH * max(each.low for each in given))
        return [Extent.SOME if each and each.low < enough else Extent.WHOLE for each in acres]

    def _size(self, field: int, row: Row) -> float | None:
        """Return the acres of the field that a row of crops was written for."""
        if field < FIRST_PIECE:
            return self._farm.acres_of(field)
        piece, day = field - FIRST_PIECE, _last_day(None, row.range(crop.crop_year))
        place = self._fields.place(row.text(soil.field))
        if place not in self._pieces.places_on(piece):
            return None
        at = self._pieces.holds_on(piece, place, day, row.number(row_mark))
        return None if at is None else self._pieces.boundaries[at].acres

    @cached_property
    def rotations(self) -> dict[int, tuple[list[list[str]], int | None]]:
        """Each field's rotation, as its crops by year and its first year. The farm's settings fill any blanks."""
        return self._rotations_in(self._farm.fields, 0)

    @cached_property
    def _piece_rotations(self) -> dict[int, tuple[list[list[str]], int | None]]:
        return self._rotations_in(self._pieces.facts, FIRST_PIECE)

    def _rotations_in(self, facts: Rows, first_number: int) -> dict[int, tuple[list[list[str]], int | None]]:
        usual, first = self._farm.settings.get(crop.rotation), self._farm.settings.get(crop.rotation_start)
        found = {}
        for field, row in enumerate(each_row(facts) if usual or crop.rotation in facts.columns else (), first_number):
            if text := row.text(crop.rotation) or usual:
                start = row.range(crop.rotation_start) or first
                year = int(start.low) if isinstance(start, Range) and start.low == start.high else None
                found[field] = crops_by_year(str(text)), year
        return found

    @cached_property
    def _usual_goals(self) -> dict[str | None, Range]:
        return usual_goals(_planting(row, 0) for rows in self._rows("crops").values() for row in rows)

    def _calendar(self, field: int, year: int) -> Floats:
        return calendar_of(self.crops(field), year)

    def _samples(self, field: int) -> list[Sample]:
        """Return a field's soil tests, with the crops table's P values as tests that may or may not hold.

        If the field has no soil test of its own, the crops table's latest P value counts as one.
        """
        rows = self._possible_rows("soil-tests", field)
        listed = [each for each in self._possible_rows("crops", field) if each[0].range(fertility.p_ppm)]
        if all(is_stray for _, is_stray in rows):
            latest = max((row.number(crop.crop_year) or 0 for row, is_stray in listed if not is_stray), default=0)
            older = [each for each in listed if not each[1] and 0 < (each[0].number(crop.crop_year) or 0) < latest]
            rows, listed = rows + [each for each in listed if each not in older], older
        quoted = [
            Sample(_before(row.range(crop.crop_year)), row.range(fertility.p_ppm), stray=True, quoted=True)
            for row, _ in listed
        ]
        return quoted + [
            Sample(
                _days(row, work.date),
                row.range(fertility.p_ppm),
                row.range(records.k_ppm),
                row.range(records.om_pct),
                is_stray,
            )
            for row, is_stray in rows
        ]

    def _dressings(self, field: int) -> list[Dressing]:
        found = []
        for row, is_stray in self._possible_rows("fertilizer", field):
            years, pounds = self._years_fed(field, row), self._pounds(row)
            found.append(Dressing(years, *pounds, row.day(work.date), is_stray or years.low != years.high))
        return found + self._listed_with_crops(field, found)

    def _listed_with_crops(self, field: int, dressings: Sequence[Dressing]) -> list[Dressing]:
        """Return the crops table's fertilizer. Any in a year that has other `dressings` is marked a possible repeat."""
        found: list[Dressing] = []
        for row, is_stray in self._possible_rows("crops", field):
            if any(pounds := [row.range(fact) for fact in (records.n_lb_ac, records.p2o5_lb_ac, records.k2o_lb_ac)]):
                years = row.range(crop.crop_year) or Range()
                may_repeat = any(each.years == years for each in (*dressings, *found))
                n, p2o5, k2o = (each or Range.exactly(0) for each in pounds)
                found.append(Dressing(years, n, p2o5, k2o, None, is_stray or may_repeat or years.low != years.high))
        return found

    def _pounds(self, row: Row) -> tuple[Range, Range, Range]:
        """Return a dressing's N, P2O5 and K2O. A blank is unknown, unless the whole table gives nothing but N."""
        minerals = (records.p2o5_lb_ac, records.k2o_lb_ac)
        n = row.range(records.n_lb_ac)
        blank = Range.exactly(0) if n and self._gives_only_n else Range()
        p2o5, k2o = (row.range(fact) or blank for fact in minerals)
        return n or Range(), p2o5, k2o

    @cached_property
    def _gives_only_n(self) -> bool:
        table = self._tables["fertilizer"]
        return not (table.stated(records.p2o5_lb_ac) | table.stated(records.k2o_lb_ac)).any()

    def _years_fed(self, field: int, row: Row) -> Range:
        """Return the crop years that a dressing may feed."""
        stated, days = row.range(crop.crop_year), _days(row, work.date)
        if not days or math.isinf(days.high - days.low) or (stated and math.isfinite(stated.high)):
            return stated or Range()
        first, last = date_of(days.low), date_of(days.high)
        if stated:
            return Range(first.year, last.year + 1)
        starts = self._harvest(field, first).harvest_by, self._harvest(field, last).harvest_from
        low, high = (
            crop_year_of(day) if math.isnan(start) else day.year + (number >= start)
            for day, number, start in zip((first, last), (days.low, days.high), map(float, starts), strict=True)
        )
        return Range(low, high)

    def _harvest(self, field: int, day: dt.date) -> Calendar:
        return Calendar(*self.calendar(field, day.year))


def _may_mean(name: str, listed: Names) -> list[int]:
    """Return the `listed` fields that a row with an unlisted name may be of. "All" or "All corn" may be any."""
    if any(map(stands_for_any, [name, *name.split()[:1]])):
        return list(range(len(listed)))
    return sorted({place for each in (name, *pieces(name, listed)) for place in listed.could_mean(each)})


def _days(row: Row, fact: NumberFact) -> Range | None:
    """Return the first and the last whole day that a date may be."""
    if not (date := row.range(fact)):
        return None
    low, high = (end if math.isinf(end) else math.floor(end) for end in (date.low, date.high))
    return Range(low, high)


def _last_day(days: Range | None, years: Range | None) -> float:
    """Return the last of `days`, or else 30 June of the last of `years`, or else infinity."""
    if days or not years or math.isinf(years.high):
        return days.high if days else math.inf
    return day_number(dt.date(int(years.high), 6, 30))


def _before(years: Range | None) -> Range:
    """Return the days on which a crop year's soil test may have been taken: the twelve months to its 30 June."""
    return Range(_last_day(None, years) - 364, _last_day(None, years)) if years and years.low == years.high else ANY_DAY


def _start(planting: Planting) -> float:
    return (planting.planted or planting.harvested or ANY_DAY).low


def _planting(row: Row, year: int, extent: Extent = Extent.WHOLE) -> Planting:
    name = row.text(records.crop)
    planted = _days(row, crop.planting_date)
    if year and planted and math.isinf(planted.high - planted.low):
        earliest, latest = (day_number(dt.date(each, 1, 1)) for each in (year - 1, year + 1))
        planted = Range(min(max(planted.low, earliest), planted.high), max(min(planted.high, latest - 1), planted.low))
    return Planting(
        year,
        name if name in CROPS else None,
        row.range(records.yield_goal),
        row.range(records.actual_yield),
        planted,
        _days(row, records.harvest_date),
        row.options(records.stand),
        row.range(records.regrowth_in) or Range(),
        row.range(fertility.p_index),
        row.number(records.psnt_ppm),
        extent=extent,
        rotation_p_index=row.range(fertility.rotation_p_index),
    )


def _source_row(row: Row, sources: Names) -> SourceRow:
    species = row.options(records.species)
    return SourceRow(
        _days(row, work.date),
        sources.spelling(row.text(work.source)),
        species if len(species) == 1 else tuple(each for each in species if each != "biosolids"),
        row.options(work.form),
        *map(row.range, (work.solids_pct, records.n, records.p2o5, records.k2o, records.nh4_n)),
    )
