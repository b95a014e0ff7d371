"""Reads the columns of a log that qualify the others: a status, a last day, a count of passes, a tanker's size."""

import math
import re
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from spreadable.actions import NameColumn
from spreadable.facts import soil, weather, work
from spreadable.facts.crop import crop_year
from spreadable.facts.fact import NumberFact
from spreadable.facts.whole_farm import farm
from spreadable.files.cells.date_cells import year_slips
from spreadable.files.cells.note_cells import HAZARD_WORDS, HAZARDS, hazards_in, states_of
from spreadable.files.cells.number_cells import AmountReader, plain_numerals
from spreadable.files.cells.values import read_cell
from spreadable.files.cells.words import Reading, Unreadable, is_blank, key, yes_or_no
from spreadable.files.cells.work_cells import (
    CALLED_OFF,
    PASS_WORDS,
    POSSIBLY,
    SPREAD,
    STATUS_WORDS,
    passes_in_note,
    read_status,
    status_in_note,
)
from spreadable.files.tables.cell_grid import matching
from spreadable.files.tables.fact_reader import FactReader
from spreadable.files.tables.headers import ColumnMeaning, Role
from spreadable.files.tables.table_columns import distinct, read_names, unknown_in
from spreadable.files.tables.table_layout import HeadedTable
from spreadable.judging.amounts import AGREEMENT, GALLONS, RATES, TONS, Measure, has_amount
from spreadable.logic.columns import Choices, Mask, Numbers, Texts
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import COUNT

_PASSES = NumberFact(
    name="passes", label="the number of passes", unit=COUNT, plausible=Range(1, 20), level=work.loads.level, question=""
)
_LOAD_SIZES = {GALLONS: Range(500, 12_000), TONS: Range(1, 35)}
"""What a spreader or a tanker holds. They are our figures, and only tell a load from a total."""
_MORE = r"(?:extra|additional|another|second|2 ?nd|third|3 ?rd)"
_AMOUNT = r"(?:rate|gal\w*|gpa|tons?|loads?)"
_MORE_IN_HEADER = re.compile(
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
_METER = r"\b(?:flow|(?:flow)?meter|readings?|totalizer|gal|gallons|at)\b"
_METER_ENDS = ("start starting begin beginning initial before", "end ending stop finish final after")
_THINNEST = {GALLONS: 1_000, TONS: 1}
"""On an acre. A total that gives less is more likely a rate, or a meter's count of hours or of hundreds."""
_OF_REMARKS = r"\b(?:note|comment|remark|observation|issue|problem|memo|equipment)s?\b|^column \d+$"
_OF_NAMES = re.compile(r"(?:.* )?(?:name|(?:land ?)?owner|landlord|contact|address|road|town(?:ship)?|company|crew)")
"""The header of a column in which Frost and Snow are people or places."""


def read_qualifiers(reader: FactReader, *, is_diary: bool) -> None:
    """Amend the facts in `reader` by the columns that qualify them. A diary's notes have been read already."""
    for name, heading in reader.table.headings.items():
        cells = reader.table.cells[name]
        if heading.role in (Role.STATUS, Role.CANCELLED):
            status = _completion if re.match("complete|finished|done", key(name)) else _status
            _add_status(reader, name, status if heading.role is Role.STATUS else _cancellation)
        elif heading.role is Role.END:
            _add_last_day(reader, name)
        elif heading.role is Role.INJECTED:
            reader.add(name, reader.read_each(cells, _injection, work.method))
        elif heading.role is Role.NOTE and not is_diary and matching(cells, STATUS_WORDS).any():
            _add_status(reader, name, lambda note: _spread(status_in_note(note)))
    _add_passes(reader, is_diary=is_diary)
    for measure in _LOAD_SIZES:
        _tell_loads_from_totals(reader, measure)
        _vet_thin_totals(reader, measure)
    _add_metered_gallons(reader)
    _add_further_amounts(reader, is_diary=is_diary)
    _add_hazards_in_notes(reader)
    _vet_years(reader)
    _vet_crop_years(reader)
    _keep_notes(reader, is_diary=is_diary)


def _vet_thin_totals(reader: FactReader, measure: Measure) -> None:
    """Make a total that is too little for its acres the least that went on, unless it may be one load."""
    rows, names = Rows(reader.table.cells.height, dict(reader.facts.items())), reader.table.columns_of(measure.total)
    if not names or measure.total not in rows.columns or work.acres not in rows.columns:
        return
    total, heading, load = rows.given(measure.total), reader.table.headings[names[0]], _LOAD_SIZES[measure]
    thin = (total.high > 0) & (total.high < _THINNEST[measure] * rows.given(work.acres).low)
    thin &= ~rows.stated(measure.rate) & ~rows.stated(work.loads) & (total.high <= measure.rate.plausible.high / 4)
    if measure.rate not in heading.facts:
        says_total = heading.chosen or "total" in key(names[0])
        thin &= (total.high < _THINNEST[measure]) | ((total.low > load.high) & (not says_total))
    if thin.any():
        why = Unreadable(
            "This is too little to cover its acres, so it is taken as the least that went on.",
            "Correct it or the acres. If it is for each acre, name the column a rate.",
            NameColumn(names[0], "rate"),
        )
        reader.complain(names[0], thin, why)
        reader.facts[measure.total] = Numbers(total.low, np.where(thin, math.inf, total.high))


def _add_metered_gallons(reader: FactReader) -> None:
    """Take the gallons between a flow meter's two readings. Beside another total, either may be true."""
    strange = [name for name in reader.table.cells.columns if name not in reader.table.headings]
    meter = {
        name: re.sub(_METER, "", key(name)).strip()
        for name in strange
        if re.search("meter|reading|totalizer", key(name))
    }
    start, end = ([name for name, rest in meter.items() if rest in words.split()] for words in _METER_ENDS)
    if not len(start) == len(end) == 1:
        return
    first, last = (plain_numerals(reader.table.cells[name], reader.decimal).to_numpy() for name in (*start, *end))
    rows = Rows(len(first), dict(reader.facts.items()))
    is_likely = last - first >= _THINNEST[GALLONS] * np.fmax(rows.given(work.acres).low, 1)
    unclear = matching(reader.table.cells[end[0]], r"\d") & ~is_likely & ~has_amount(rows)
    why = Unreadable("The meter's readings give no likely total in gallons.", "Correct them, or give the gallons.")
    reader.complain(end[0], unclear, why)
    metered, given = np.where(is_likely, last - first, np.nan), rows.given(work.total_gal)
    total = Numbers(np.fmin(metered, given.low), np.fmax(metered, given.high))
    reader.facts[work.total_gal] = unknown_in(unclear, work.total_gal, total)
    reader.understood |= {name: [work.total_gal.name] for name in (*start, *end)}


def _add_further_amounts(reader: FactReader, *, is_diary: bool) -> None:
    """Make a row's amount the least that went on, where a note or a column of its own tells of more."""
    for cells in reader.table.cells:
        heading, more = reader.table.headings.get(cells.name), None
        if not heading and _MORE_IN_HEADER.fullmatch(key(cells.name)):
            more, cure = matching(cells, "[1-9]"), "Give it a row of its own, or say that the column is to be ignored."
        elif heading and heading.role is Role.NOTE and not is_diary:
            more = matching(cells, _MORE_IN_NOTE) | _tells_a_higher_rate(reader, cells)
            cure = "Correct the amount, give the rest a row of its own, or reword the note."
        if more is not None and more.any():
            why = Unreadable("This seems to tell of more manure, so the row's amount is the least that went on.", cure)
            reader.complain(cells.name, more, why)
            for fact in (*RATES, GALLONS.total, TONS.total, work.loads):
                if isinstance(given := reader.facts.get(fact), Numbers):
                    reader.facts[fact] = Numbers(given.low, np.where(more & (given.high > 0), math.inf, given.high))


def _tells_a_higher_rate(reader: FactReader, notes: pl.Series) -> Mask | bool:
    if not matching(notes, _RATE_IN_NOTE).any():
        return False
    figures = notes.str.extract(_RATE_IN_NOTE).str.replace_all(",", "").str.replace("(?i)k", "000")
    told = figures.cast(float, strict=False).set(~notes.str.contains("[a-zA-Z]"), None).to_numpy()
    rows = Rows(len(notes), dict(reader.facts.items()))
    own = np.fmax(rows.given(GALLONS.rate).high, (rows.given(GALLONS.total) / rows.given(work.acres)).high)
    return np.asarray((told > own * AGREEMENT) & (told < own * 5))


def _add_hazards_in_notes(reader: FactReader) -> None:
    """Make each hazard that a note tells of unknown, unless the row states it. No setting then fills it in."""
    for cells in _notes_of_hazards(reader.table):
        codes, notes = distinct(cells)
        told, doubted = list(map(hazards_in, notes)), np.zeros(len(codes), np.bool_)
        for fact in (fact for fact in HAZARDS if any(fact in each for each in told)):
            given = reader.facts.get(fact) or fact.blanks(len(codes))
            noted = np.array([fact in each for each in told])[codes] & ~given.stated
            if isinstance(ground := reader.facts.get(weather.soil_condition), Choices) and states_of(fact):
                noted &= ground.bits != states_of(fact)
            reader.facts[fact] = unknown_in(noted, fact, given)
            doubted |= noted
        reader.feedback.warn_of_rows(
            reader.table.lines[doubted],
            f'"{cells.name}" tells of frost, snow, rain, wet ground or runoff, so that is asked',
            "Answer it for that day, or give it a column of its own.",
        )


def _notes_of_hazards(table: HeadedTable) -> Iterator[pl.Series]:
    """Yield each column's notes that name a hazard. A strange column is notes, unless its header names one."""
    for cells in table.cells:
        heading = table.headings.get(cells.name)
        if not heading and _OF_NAMES.fullmatch(key(cells.name)):
            continue
        if not heading and hazards_in(words := key(cells.name)):
            yield pl.Series(cells.name, np.where(matching(cells, r"(?i)[1-9]|^\W*(?:y|yes|x|true)\b"), words, ""))
        elif _may_hold_remarks(heading) and (telling := matching(cells, HAZARD_WORDS)).any():
            yield cells.set(pl.Series(~telling), None)


def _may_hold_remarks(heading: ColumnMeaning | None) -> bool:
    if not heading or heading.role in (Role.NOTE, Role.ACTIVITY):
        return True
    return weather.weather in heading.facts or work.method in heading.facts


def _vet_years(reader: FactReader) -> None:
    """Stretch each date whose year seems mistyped to the year that the rows around it suggest."""
    dates = reader.facts.get(work.date)
    if not isinstance(dates, Numbers):
        return
    dated = np.flatnonzero((dates.low > 0) & np.isfinite(dates.high))
    fields = reader.facts.get(soil.field)
    by_field = isinstance(fields, Texts) and int(np.count_nonzero(np.diff(fields.codes))) < len(fields.labels)
    shifts = year_slips(dates.low[dated], by_field=by_field)
    if shifts.any() and isinstance(farms := reader.facts.get(farm), Texts):  # One farm's year says little of another's.
        owners = farms.names().codes[dated]
        shifts *= np.isin(owners, owners[shifts == 0])
    if shifts.any():
        low, high = dates.low.copy(), dates.high.copy()
        low[dated] += np.minimum(shifts, 0)
        high[dated] += np.maximum(shifts, 0)
        reader.facts[work.date] = Numbers(low, high)
        reader.feedback.warn_of_rows(
            reader.table.lines[dated[shifts != 0]],
            "Check the year. It does not fit the rows around it, so the pass may count in either year",
            "Correct it, or answer its date.",
        )


def _vet_crop_years(reader: FactReader) -> None:
    """Make a crop year that is far from its row's date a problem. It would take the pass out of its year's total."""
    years, dates = reader.facts.get(crop_year), reader.facts.get(work.date)
    if isinstance(years, Numbers) and isinstance(dates, Numbers) and (names := reader.table.columns_of(crop_year)):
        first, last = (1970 + np.floor(end / 365.25) for end in (dates.low, dates.high))
        far = (years.high < first - 1) | (years.low > last + 2)
        reader.complain(names[0], far, Unreadable("This crop year is far from the date.", "Correct one of them."))
        reader.facts[crop_year] = unknown_in(far, crop_year, years)


def _keep_notes(reader: FactReader, *, is_diary: bool) -> None:
    """Keep the text of the columns of notes, as one fact."""
    table = reader.table
    roles = {name: heading.role for name, heading in table.headings.items()}
    strange = (name for name in table.cells.columns if name not in roles and re.search(_OF_REMARKS, key(name)))
    names = [name for name, role in roles.items() if role is Role.NOTE or (is_diary and role is Role.ACTIVITY)]
    names += [name for name in strange if matching(table.cells[name], "[a-zA-Z]{4}").any()]
    if names and work.notes not in reader.facts:
        notes = read_names(table.cells.select(pl.concat_str(names, separator="; ", ignore_nulls=True)).to_series())
        if notes.stated.any():
            reader.facts[work.notes] = notes
        for name in names:
            reader.understood[name] = [*reader.understood.get(name, ()), work.notes.name]


def _spread(bits: int) -> Reading:
    return Reading({work.was_spread: bits} if bits else {})


def _status(text: str) -> Reading:
    return _spread(read_status(text))


def _injection(text: str) -> Reading:
    """Read a cell under a header such as "Injected?"."""
    methods = {"yes": ["injected"], "no": ["surface", "incorporated"]}.get(yes_or_no(text) or "")
    return Reading({work.method: work.method.bits(*methods)} if methods else {})


def _completion(text: str) -> Reading:
    """Read a cell under a header such as "Complete". Work that is not may have been begun."""
    return _spread(POSSIBLY) if yes_or_no(text) == "no" else _status(text)


def _cancellation(text: str) -> Reading:
    """Read a cell under a header such as "Cancelled"."""
    answer = yes_or_no(text)
    return _spread(CALLED_OFF if answer == "yes" else 0) if answer or is_blank(text) else _status(text)


def _add_status(reader: FactReader, name: str, read: Callable[[str], Reading]) -> None:
    found = reader.read_each(reader.table.cells[name], read, work.was_spread).get(work.was_spread)
    if found or reader.table.headings[name].role is not Role.NOTE:
        reader.understood[name] = [work.was_spread.name]
    if isinstance(found, Choices):
        earlier = reader.facts.get(work.was_spread)
        reader.facts[work.was_spread] = _both_statuses(earlier, found) if isinstance(earlier, Choices) else found


def _both_statuses(one: Choices, other: Choices) -> Choices:
    """Return what two columns of `was_spread` say together: called off if one says so and the other doesn't deny it."""
    off, done = ((one.bits == bits) | (other.bits == bits) for bits in (CALLED_OFF, SPREAD))
    return Choices(np.where(off & ~done, CALLED_OFF, one.bits | other.bits).astype(np.uint32))


def in_doubt(rows: Rows, where: Mask | bool = True) -> Rows:
    """Return the rows with those `where` says only possibly spread, unless they were called off."""
    bits = rows.given(work.was_spread).bits
    return rows.changed({work.was_spread: Choices(np.where(where & (bits != CALLED_OFF), np.uint32(POSSIBLY), bits))})


def _add_last_day(reader: FactReader, name: str) -> None:
    """Stretch each date to the day in the column `name`. With no first day, the work began at any time before."""
    last = reader.read(name, ColumnMeaning((work.date,))).get(work.date)
    reader.understood[name] = [work.date.name]
    if not isinstance(last, Numbers):
        return
    first = reader.facts.get(work.date)
    first = first if isinstance(first, Numbers) else work.date.blanks(len(last.low))
    readable = last.low > work.date.anything.low
    backward = np.floor(last.high) < np.floor(first.low)
    reader.complain(name, backward, Unreadable("The work ends before it starts.", "Correct one of the two dates."))
    low = np.where(first.stated, first.low, np.where(last.stated, work.date.anything.low, np.nan))
    reader.facts[work.date] = Numbers(np.where(backward & readable, last.low, low), np.fmax(first.high, last.high))


def _add_passes(reader: FactReader, *, is_diary: bool) -> None:
    """Multiply each rate by its count of passes, from a column of them, or else from the method or a note."""
    table, counts = reader.table, None
    for name, heading in table.headings.items():
        cells, found = table.cells[name], None
        is_prose = heading.role is Role.NOTE and not is_diary
        if heading.role is Role.PASSES:
            found = reader.read_each(cells, _read_passes, _PASSES).get(_PASSES)
        elif (is_prose or work.method in heading.facts) and matching(cells.unique(), PASS_WORDS).any():
            codes, texts = distinct(cells)
            found = Numbers.of([passes_in_note(text) for text in texts]).take(codes)
        if isinstance(found, Numbers):
            reader.understood[name] = [*reader.understood.get(name, ()), _PASSES.name]
            counts = Numbers(np.fmax(found.low, counts.low), np.fmax(found.high, counts.high)) if counts else found
    if counts is None:
        return
    # A rate that gave its own count, as "9000 x2" does, has been multiplied already.
    rate_cells = [table.cells[name] for rate in RATES for name in table.columns_of(rate)]
    repeated = np.any([matching(cells, PASS_WORDS) for cells in rate_cells], axis=0)
    times = Numbers(*(np.where(repeated, 1, np.fmax(end, 1)) for end in (counts.low, counts.high)))
    for rate in RATES:
        if isinstance(each_pass := reader.facts.get(rate), Numbers):
            reader.facts[rate] = each_pass * times


def _read_passes(text: str) -> Reading:
    figure = re.sub(r"(?i)pass(?:es)?|times?|[x\u00d7]", "", text)
    words = {"once": "1", "one": "1", "single": "1", "twice": "2", "two": "2", "double": "2", "three": "3"}
    return read_cell(AmountReader([_PASSES]), words.get(figure.strip().lower(), figure))


def _tell_loads_from_totals(reader: FactReader, measure: Measure) -> None:
    """Read gallons or tons beside a count of loads as a load's size, where they are too few to be the total.

    The other rows settle a figure that could be either. Failing that, the total is a range that holds both readings.
    """
    if work.loads not in reader.facts or measure.total not in reader.facts:
        return
    rows, size = Rows(reader.table.cells.height, dict(reader.facts.items())), _LOAD_SIZES[measure]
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
