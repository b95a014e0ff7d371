"""Widens a log's amounts where they may mean more: a load's size or a rate as a total, a meter, or an extra pass."""

import math
import re

import numpy as np
import polars as pl

from spreadable.actions import NameColumn
from spreadable.facts import work
from spreadable.files.cells.number_cells import plain_numerals
from spreadable.files.cells.words import Unreadable, key
from spreadable.files.tables.cell_grid import matching
from spreadable.files.tables.fact_reader import FactReader
from spreadable.files.tables.headers import Role
from spreadable.files.tables.table_columns import unknown_in
from spreadable.files.tables.table_layout import HeadedTable
from spreadable.judging.amounts import AGREEMENT, GALLONS, RATES, TONS, Measure, has_amount
from spreadable.logic.columns import Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows

_LOAD_SIZES = {GALLONS: Range(500, 12_000), TONS: Range(1, 35)}
"""What a spreader or a tanker holds. They are our figures, and only tell a load from a total."""
_THINNEST = {GALLONS: 1_000, TONS: 1}
"""The least likely amount on an acre. A total that gives less is more likely a rate or a meter's reading."""
_MORE = r"(?:extra|additional|another|second|2 ?nd|third|3 ?rd)"
_AMOUNT = r"(?:rate|gal\w*|gpa|tons?|loads?)"
_MORE_IN_HEADER = (
    rf"(?:{_MORE}|night|evening|afternoon|pm|more|other)(?: pass| shift)? {_AMOUNT}.*|{_MORE} pass|"
    rf"{_AMOUNT}(?: ac\w*)? (?:[2-9]|pass [2-9]|{_MORE}(?: pass)?)"
)
_MORE_IN_NOTE = (
    rf"(?i)\b(?:{_MORE}(?: pass(?: of| at)?)?|plus) (?:[\d,.]{{3,}}k? ?(?:gal|gpa)|\d+ ?(?:tons?(?:/| per )a|loads?\b))"
    r"|\bdoubled? (?:the )?(?:rate|up)\b|\b\d+ (?:extra|more|additional) (?:loads?|gal|tons?)"
    r"|\balso (?:\w+ )?[\d,.]+k? ?(?:gal|gpa|tons?\b|loads?\b)|\boverlapped\b"
)
_RATE_IN_NOTE = (
    r"(?i)(?:\b(?:actual\w*|closer to|more like|really|probably|ran|put on|went on)\D{0,10}|^\W*)"
    r"([\d,]+k?) ?(?:gpa|gal\w* ?(?:/|per )a|$)"
)
_NO_MORE = r"(?i)\b(?:not|never|nothing) overlapped|\b(?:gpa|gal\w* ?(?:/|per )a\w*) (?:plan|max|limit|target|allow)"
_METER = r"\b(?:flow|(?:flow)?meter|readings?|totalizer|gal|gallons|at)\b"


def vet_amounts(reader: FactReader, *, is_diary: bool) -> None:
    """Widen the amounts in `reader` to all that they may mean."""
    for measure in _LOAD_SIZES:
        _tell_loads_from_totals(reader, measure)
        _vet_thin_totals(reader, measure)
    _add_metered_gallons(reader)
    for cells in reader.table.cells:
        heading = reader.table.headings.get(cells.name)
        if not heading and re.fullmatch(_MORE_IN_HEADER, key(cells.name)):
            cure = "Give it a row of its own, or say that the column is to be ignored."
            _take_as_least(reader, cells.name, matching(cells, "[1-9]"), cure)
        elif heading and heading.role is Role.NOTE and not is_diary:
            cure = "Correct the amount, give the rest a row of its own, or reword the note."
            _take_as_least(reader, cells.name, _tell_of_more(cells, reader.rows), cure)


def _tell_loads_from_totals(reader: FactReader, measure: Measure) -> None:
    """Read gallons or tons beside a count of loads as a load's size, where they are too few to be the total.

    The other rows settle a figure that could be either. Failing that, the total is a range that holds both readings.
    """
    if work.loads not in reader.facts or measure.total not in reader.facts:
        return
    rows, size = reader.rows, _LOAD_SIZES[measure]
    total, loads = rows.given(measure.total), rows.given(work.loads)
    paired = (total.low > 0) & (loads.high > 1) & ~rows.stated(measure.load)
    if not (small := paired & (total.low <= size.high)).any():
        return
    name = reader.table.columns_of(measure.total)[0]
    by_rate = (rows.given(measure.rate) * rows.given(work.acres)).low
    are_totals = (total.low > size.high) | ((by_rate <= total.high * AGREEMENT) & (total.low <= by_rate * AGREEMENT))
    are_loads = small & ~are_totals & (total.high < size.low * loads.low)
    says_total = reader.table.headings[name].chosen or bool(re.search("(?i)total", name))
    counts_vary = len(np.unique(loads.low[paired])) > 1
    grows_with_loads = counts_vary and np.ptp(total.low[paired] / np.fmax(loads.low[paired], 1)) < 0.01 * size.low
    never_varies = counts_vary and not np.ptp(total.low[paired])
    no_rows = np.zeros_like(small)
    if grows_with_loads:
        are_loads = unclear = no_rows
    elif says_total:
        are_loads, unclear = no_rows, are_loads
    elif are_totals.any():
        unclear = small & ~are_totals & ~are_loads & (are_loads.any() | (loads.high == math.inf))
    elif are_loads.any() or never_varies:
        are_loads, unclear = total.stated & loads.stated & ~rows.stated(measure.load), no_rows
    else:
        unclear = small
    blank = measure.total.blanks(rows.size)
    reader.facts[measure.total] = blank.where(are_loads, Numbers(total.low, (total * loads).high).where(unclear, total))
    if are_loads.any():
        reader.facts[measure.load] = total.where(are_loads, rows.given(measure.load))
        reader.understood[name] = [measure.load.name, *[measure.total.name] * bool((total.stated & ~are_loads).any())]
        message = "These figures are too small to be the total of their loads, so they were read as a load's size."
        reader.feedback.warn(message, column=name)
    if unclear.any():
        message = "Some figures may be a load's size or the total of the loads, so the range between the two is judged."
        reader.feedback.warn(message, "Say which they are.", NameColumn(name, measure.load.name), column=name)


def _vet_thin_totals(reader: FactReader, measure: Measure) -> None:
    """Widen a total that is too small for its acres to cover its being a rate, unless it is likely one load."""
    rows, names = reader.rows, reader.table.columns_of(measure.total)
    if not names or measure.total not in rows.columns or work.acres not in rows.columns:
        return
    total, acres, heading = rows.given(measure.total), rows.given(work.acres), reader.table.headings[names[0]]
    thin = (total.high > 0) & (total.high < _THINNEST[measure] * acres.low)
    thin &= ~rows.stated(measure.rate) & ~rows.stated(work.loads) & (total.high <= measure.rate.plausible.high / 4)
    is_tiny = total.high < _THINNEST[measure]
    if measure.rate not in heading.facts:
        says_total = heading.chosen or "total" in key(names[0])
        thin &= is_tiny | ((total.low > _LOAD_SIZES[measure].high) & (not says_total))
    absurd = thin & is_tiny & (total.high < _THINNEST[measure] / 10 * acres.low)  # It may count thousands.
    reader.complain(names[0], absurd, Unreadable("This is too little to cover its acres.", "Correct it or the acres."))
    if (thin & ~absurd).any():
        message = "Some totals are so thin for their acres that they may be rates, so both readings are judged."
        reader.feedback.warn(message, "Say which they are.", NameColumn(names[0], "rate"), column=names[0])
    if thin.any():
        most = np.select([absurd, thin], [math.inf, total.high * np.fmax(acres.high, 1)], total.high)
        reader.facts[measure.total] = Numbers(total.low, most)


def _add_metered_gallons(reader: FactReader) -> None:
    """Take the gallons between a flow meter's two readings. Beside another total, either may be true."""
    start = _meter_column(reader.table, "start|starting|begin|beginning|initial|before")
    end = _meter_column(reader.table, "end|ending|stop|finish|final|after")
    if not start or not end:
        return
    rows, cells = reader.rows, reader.table.cells
    gallons = (plain_numerals(cells[end], reader.decimal) - plain_numerals(cells[start], reader.decimal)).to_numpy()
    is_likely = gallons >= _THINNEST[GALLONS] * np.nan_to_num(rows.given(work.acres).low, nan=1)
    unclear = matching(cells[end], r"\d") & ~is_likely & ~has_amount(rows)
    why = Unreadable("The meter's readings give no likely total in gallons.", "Correct them, or give the gallons.")
    reader.complain(end, unclear, why)
    metered, given = np.where(is_likely, gallons, np.nan), rows.given(work.total_gal)
    total = Numbers(np.fmin(metered, given.low), np.fmax(metered, given.high))
    reader.facts[work.total_gal] = unknown_in(unclear, work.total_gal, total)
    reader.understood |= {name: [work.total_gal.name] for name in (start, end)}


def _meter_column(table: HeadedTable, when: str) -> str | None:
    """Return the one column of a meter's readings whose header has a word of the pattern `when`."""
    meters = (name for name in table.strange if re.search("meter|reading|totalizer", key(name)))
    found = [name for name in meters if re.fullmatch(when, re.sub(_METER, "", key(name)).strip())]
    return found[0] if len(found) == 1 else None


def _tell_of_more(notes: pl.Series, rows: Rows) -> Mask:
    """Return the notes that tell of a further amount, or of a higher rate than their row's."""
    if not (more := matching(notes, f"{_MORE_IN_NOTE}|{_RATE_IN_NOTE}")).any():
        return more
    notes = notes.set(~notes.str.contains("[a-zA-Z]"), None).str.replace_all(_NO_MORE, ";")
    figures = notes.str.extract(_RATE_IN_NOTE).str.replace_all(",", "").str.replace("(?i)k", "000")
    told = figures.cast(float, strict=False).to_numpy()
    own = np.fmax(rows.given(GALLONS.rate).high, (rows.given(GALLONS.total) / rows.given(work.acres)).high)
    is_a_rate = told < own * 5  # A far greater figure is a total, or a ticket's number.
    return np.asarray(matching(notes, _MORE_IN_NOTE) | (is_a_rate & (told > own * AGREEMENT)))


def _take_as_least(reader: FactReader, name: str, more: Mask, cure: str) -> None:
    """Turn the amounts in the rows `more` into lower bounds, and report a problem in the column `name`."""
    if not more.any():
        return
    why = Unreadable("This seems to tell of more manure, so the row's amount is the least that went on.", cure)
    reader.complain(name, more, why)
    for fact in (*RATES, GALLONS.total, TONS.total, work.loads):
        if isinstance(given := reader.facts.get(fact), Numbers):
            reader.facts[fact] = Numbers(given.low, np.where(more & (given.high > 0), math.inf, given.high))
