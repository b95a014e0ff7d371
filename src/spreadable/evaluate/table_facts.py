"""What the farm's crops table and soil map say of each pass, before any budget is made."""

import numpy as np

from spreadable.evaluate.amount_columns import distinct
from spreadable.evaluate.assumptions import ASSUMED
from spreadable.facts import crop, fertility, soil, work
from spreadable.farm.agronomy import Agronomy
from spreadable.farm.crop_calendar import Calendar
from spreadable.judging.known import Known
from spreadable.judging.runs import Runs, zone_acres
from spreadable.judging.timeline import AFTER_HARVEST, ON_BARE_GROUND
from spreadable.logic.columns import Choices, Floats, Ints, Mask, Numbers
from spreadable.logic.derived import calendar
from spreadable.logic.terms import Rows
from spreadable.nutrients.budget_inputs import GROUPS_BY_TEXTURE

CROPS_TABLE = "the crops table"
_SLIVER = 0.01
"""Acres."""


def with_crops_table(known: Known, runs: Runs, agronomy: Agronomy, fields: Ints) -> Known:
    """Return `known` with each pass's cover, crop year and planting date, where the crops table settles them."""
    dates = known.rows[work.date].take(runs.first)
    dated = np.isfinite(dates.low) & np.isfinite(dates.high)
    first, last = (np.floor(np.where(dated, end, 0)) for end in (dates.low, dates.high))
    (first_year, first_day), (last_year, last_day) = calendar(first), calendar(last)
    at_first = _calendars(agronomy, fields, first_year, dated)
    at_last = at_first if (first_year == last_year).all() else _calendars(agronomy, fields, last_year, dated)

    covered = (first >= at_first.cover_from) & (last < at_first.cover_until)
    cover = Choices((covered * crop.crop_cover.bits("perennial")).astype(np.uint32)).take(runs.owner)
    unsaid = ~known.rows.stated(crop.crop_cover) | known.came_from(crop.crop_cover, ASSUMED)
    known = known.replaced(crop.crop_cover, cover, CROPS_TABLE, cover.stated & unsaid)

    no_earlier, no_later = np.isnan(at_first.harvest_by), np.isnan(at_last.harvest_from)
    years = Numbers(
        first_year + np.where(no_earlier, first_day >= AFTER_HARVEST, first >= at_first.harvest_by),
        last_year + np.where(no_later, last_day >= ON_BARE_GROUND, last >= at_last.harvest_from),
    )
    known = known.filled(crop.crop_year, years.take(runs.owner), CROPS_TABLE, ~(no_earlier & no_later)[runs.owner])
    return known.filled(crop.planting_date, _nearest_planting(at_first, first).take(runs.owner), CROPS_TABLE)


def _calendars(agronomy: Agronomy, fields: Ints, years: Floats, dated: Mask) -> Calendar:
    found = distinct(agronomy.calendar, fields, years.astype(np.int64))
    table = np.array(found.values).reshape(-1, len(Calendar._fields))
    return Calendar(*np.where(dated, table[found.codes].T, np.nan))


def _nearest_planting(year: Calendar, days: Floats) -> Numbers:
    first = Numbers(year.first_planting_from, year.first_planting_by)
    last = Numbers(year.last_planting_from, year.last_planting_by)
    to_first, to_last = (np.maximum(each.low - days, days - each.high) for each in (first, last))
    return first.where(to_first <= to_last, last)


def main_soil(rows: Rows, runs: Runs) -> tuple[Choices, Choices]:
    """Return the soil group and the yield potential of each pass's field. A2809 takes both from its predominant soil.

    Where soils tie, or unmapped ground could make either the greater, it may be either's.
    """
    textures, potentials = rows[soil.texture].bits, rows[fertility.yield_potential].bits
    found = distinct(_groups, textures, rows[fertility.soil_group].bits)
    groups = np.array(found.values, np.uint32)[found.codes]
    if runs.single:
        return Choices(groups), Choices(potentials)
    soils = distinct(lambda *_: None, textures, groups, potentials)
    kind = np.unique(runs.owner * len(soils.values) + soils.codes, return_inverse=True)[1]
    acres = np.nan_to_num(rows.given(zone_acres).low)
    mapped = rows.stated(soil.texture) | rows.stated(fertility.soil_group)
    size, unmapped = np.bincount(kind, acres)[kind], runs.reduce(np.add, acres * ~mapped)[runs.owner]
    may_lead = (
        np.where(mapped, size + unmapped, unmapped) >= runs.reduce(np.maximum, size * mapped)[runs.owner] - _SLIVER
    )
    return Choices(runs.reduce(np.bitwise_or, groups * may_lead)), Choices(
        runs.reduce(np.bitwise_or, potentials * may_lead)
    )


def _groups(textures: int, stated: int) -> int:
    """Return the `stated` soil groups that fit `textures`, or all of `stated` if none does."""
    by_texture = fertility.soil_group.bits(
        *{GROUPS_BY_TEXTURE.get(each, "loamy") for each in soil.texture.named(textures)}
    )
    return stated & by_texture or stated
