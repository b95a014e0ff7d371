"""Widens the dates in a log whose year seems mistyped. A wrong year would take its pass out of the totals."""

import math
from itertools import pairwise

import numpy as np

from spreadable.facts import soil, work
from spreadable.facts.crop import crop_year
from spreadable.facts.forecast import today
from spreadable.facts.whole_farm import farm
from spreadable.files.cells.words import Unreadable
from spreadable.files.tables.fact_reader import FactReader
from spreadable.files.tables.table_columns import unknown_in
from spreadable.logic.columns import Floats, Ints, Numbers
from spreadable.logic.units import day_number

_YEAR, _SEASON, _MONTH, _WEEK = 365.25, 120, 30, 7
_SHORT_LOG = 20
_LEAST_ORDERED = 10
"""The fewest dated rows whose order is evidence against a plausible year."""
_FEW = 5
"""The most consecutive rows that may share one typo. Also the years beyond which a date is too far off to believe."""


def vet_years(reader: FactReader) -> None:
    """Stretch each date whose year seems mistyped to the year that the rows around it suggest."""
    _vet_crop_years(reader)
    rows = reader.rows
    dates = rows.given(work.date)
    dated = np.flatnonzero((dates.low > 0) & np.isfinite(dates.high))
    days = dates.low[dated]
    if not len(days) or np.ptp(days) < _SEASON:
        return
    if (days[1:] < days[:-1]).sum() > max((days[1:] > days[:-1]).sum(), 1):
        dated, days = dated[::-1], days[::-1]  # The newest row is first.
    shifts = np.zeros(rows.size)
    if len(breaks := np.flatnonzero(((steps := np.diff(days)) < -_WEEK) | (steps > _SEASON)) + 1):
        shifts[dated] = _slips(days, breaks, rows[soil.field].names().codes[dated])
    is_far = np.isfinite(dates.high) & (dates.low > day_number(today()) + _FEW * _YEAR)  # In a log of any order.
    if not is_far[dated].all():
        is_far &= shifts == 0
        shifts[is_far] = days.min() - dates.low[is_far]
    if shifts.any():
        farms = rows[farm].names().codes
        shifts *= np.isin(farms, farms[shifts == 0])  # One farm's year says little of another's.
        reader.facts[work.date] = Numbers(dates.low + np.minimum(shifts, 0), dates.high + np.maximum(shifts, 0))
        reader.feedback.warn_of_rows(
            reader.table.lines[shifts != 0],
            "Check the year. It does not fit the rows around it, so the pass may count in either year",
            "Correct it, or answer its date.",
        )


def _slips(days: Floats, breaks: Ints, fields: Ints) -> Floats:
    """Return the days by which each date may be off: 0, except in short runs that whole years would put in order."""
    shifts, steps = np.zeros(len(days)), np.diff(days)
    is_by_field = np.count_nonzero(np.diff(fields)) < np.count_nonzero(np.bincount(fields))
    most_steps_back = (1 if len(days) < _SHORT_LOG else 2) if is_by_field else max(len(days) // 10, 2)
    if (steps < -_WEEK).sum() > most_steps_back:
        return shifts  # It is not kept in the order of its dates.
    edges = [0, *breaks.tolist(), len(days)]
    runs = [slice(start, end) for start, end in pairwise(edges)]
    for at, run in enumerate(runs):
        longest_beside = max(each.stop - each.start for each in runs[max(at - 1, 0) : at + 2])
        is_between = 0 < at < len(runs) - 1
        if run.stop - run.start <= (_FEW if is_between else min(_FEW, longest_beside - 1)):
            years = _years_off(days, fields, run)
            if len(days) >= _LEAST_ORDERED or abs(years) > _FEW:
                shifts[run] = np.sign(years) * math.ceil(abs(years) * _YEAR + 0.5)
    return shifts


def _years_off(days: Floats, fields: Ints, run: slice) -> int:
    """Return the years that would put a short run of rows between its neighbours, or 0 if it seems right as it is."""
    own, is_first, is_last = days[run], run.start == 0, run.stop == len(days)
    before = days[run.stop] - _SEASON if is_first else days[run.start - 1]
    after = before + _SEASON if is_last else days[run.stop]
    years = math.ceil((before - _WEEK - own[0]) / _YEAR)
    if not years or own[-1] + years * _YEAR > after + _WEEK:
        return 0
    has_company = (np.abs(days - own[0]) < _MONTH).sum() > len(own)
    if not ((is_first or before <= own[0]) and (is_last or own[-1] <= after)):
        return 0 if has_company and len(days) < 10 * len(own) else years  # A short log may go field by field.
    # It is in order as it is. A lone first row, or a last one yet to come, may still belong to a week of its field.
    is_lone = len(own) == 1 and len(days) > 3 and not has_company
    is_at_an_end = is_first or (is_last and own[0] > day_number(today()))
    shares_week = (np.abs(days - own[0] - years * _YEAR) < _WEEK) & (fields == fields[run.start])
    return years if is_lone and is_at_an_end and (shares_week.any() or abs(years) > _FEW) else 0


def _vet_crop_years(reader: FactReader) -> None:
    """Make a crop year that is far from its row's date a problem. It would take the pass out of its year's total."""
    years, dates = reader.facts.get(crop_year), reader.facts.get(work.date)
    if isinstance(years, Numbers) and isinstance(dates, Numbers) and (names := reader.table.columns_of(crop_year)):
        first, last = (1970 + np.floor(end / _YEAR) for end in (dates.low, dates.high))
        far = (years.high < first - 1) | (years.low > last + 2)
        reader.complain(names[0], far, Unreadable("This crop year is far from the date.", "Correct one of them."))
        reader.facts[crop_year] = unknown_in(far, crop_year, years)
