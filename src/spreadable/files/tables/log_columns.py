"""Reads the columns of a log that qualify the others: a status, a last day, a count of passes."""

import re
from collections.abc import Callable

import numpy as np

from spreadable.facts import work
from spreadable.facts.fact import NumberFact
from spreadable.files.cells.number_cells import AmountReader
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
from spreadable.files.tables.log_amounts import vet_amounts
from spreadable.files.tables.log_notes import read_notes
from spreadable.files.tables.log_years import vet_years
from spreadable.files.tables.table_columns import distinct
from spreadable.judging.amounts import RATES
from spreadable.logic.columns import Choices, Mask, Numbers
from spreadable.logic.ranges import Range
from spreadable.logic.terms import Rows
from spreadable.logic.units import COUNT

_PASSES = NumberFact(
    name="passes", label="the number of passes", unit=COUNT, plausible=Range(1, 20), level=work.loads.level, question=""
)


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
    vet_amounts(reader, is_diary=is_diary)
    read_notes(reader, is_diary=is_diary)
    vet_years(reader)


def _spread(bits: int) -> Reading:
    return Reading({work.was_spread: bits} if bits else {})


def _status(text: str) -> Reading:
    return _spread(read_status(text))


def _injection(text: str) -> Reading:
    """Read a cell under a header such as "Injected?"."""
    methods = {"yes": ["injected"], "no": ["surface", "incorporated"]}.get(yes_or_no(text) or "")
    return Reading({work.method: work.method.bits(*methods)} if methods else {})


def _completion(text: str) -> Reading:
    """Read a cell under a header such as "Complete". "No" means possibly spread, since the work may have begun."""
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
    """Return `rows` with those in the mask `where` marked as possibly spread, unless they were called off."""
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
