"""The rows under a header that are not entries: totals, footnotes, and headers again."""

import re
from collections import defaultdict

import numpy as np
import polars as pl

from spreadable.facts.fact import ChoiceFact, TextFact
from spreadable.facts.soil import field
from spreadable.facts.work import date, method
from spreadable.files.cells.numerals import Decimal, plain_numerals
from spreadable.files.cells.reading import Unreadable
from spreadable.files.cells.values import read_cell, reader_for
from spreadable.files.cells.words import is_blank, key
from spreadable.files.tables.account import Account
from spreadable.files.tables.headers import Headers, Heading, Role
from spreadable.files.tables.layout import Row, Table, filled_cells, meanings
from spreadable.logic.columns import Ints, Mask

_TOTAL = (
    r"(?i)^\W*(?:(?:.*[ -])?(?:sub)?totals?|sum|average|avg|mean"
    r"|(?:grand |sub ?-?)?totals?(?: ?[-:(\d]"
    r"| (?:for|of|all|to|acres|gal|ton|load|appl|spread|manure|liquid|solid)).*)\W*$"
)
_REMARK = re.compile(r"^\s*(?:[*†`]|#\D|//|--|==|(?:notes?|page|end of)\b)|:(?:\s|$)|(?:\S+\s+){4}\S", re.IGNORECASE)
_TOTALS, _HEADERS, _NOTES = "Left out as a total", "Left out as the header again", "Left out as a note"


def without_asides(table: Table, headers: Headers, account: Account) -> Table:
    """The table's entries. A row that may be one is always kept."""
    keep = np.ones(table.cells.height, bool)
    left_out: defaultdict[str, list[int]] = defaultdict(list)
    lines, suspects = table.lines, _suspects(table)
    for position, row in zip(suspects.tolist(), table.cells[suspects].iter_rows(), strict=True):
        if not any(cell and cell.strip() for cell in row):
            keep[position] = False
        elif why := _why_no_entry(table, row):
            keep[position] = False
            left_out[why].append(lines[position])
        elif table.grid.first_line and _is_another_header(row, headers):
            keep[position:] = False
            trouble = Unreadable(
                "A table with other headers starts here, and was not read.", "Give it a sheet or a file of its own."
            )
            account.complain(None, 1, [(lines[position], None, trouble)])
            break
    table = table.keep(keep)
    if _ends_in_sums(table):
        left_out[_TOTALS].append(table.lines[-1])
        table = table.keep(table.positions < table.positions[-1])
    for why, rows in left_out.items():
        account.warn_of_rows(rows, why)
    return table


def _suspects(table: Table) -> Ints:
    """The few rows worth a closer look: those with no figures, with one cell, or with the word "total"."""
    cells = table.cells
    wordy = np.arange(cells.height)
    for name, text in zip(cells.columns, table.header, strict=True):
        if len(wordy) and name in table.headings and table.headings[name].numbers:
            column = cells[name] if len(wordy) == cells.height else cells[name].gather(wordy)
            wordy = wordy[~_true(column.str.contains(r"\d") & (column != (text or "")))]
    suspect = filled_cells(cells[list(table.headings)]) <= min(1, len(table.headings) - 1)
    suspect[wordy] = True
    labelled = {*cells.columns[:2], *table.columns_of(field), *table.columns_of(date)}
    for flags in cells[list(labelled)].select(pl.all().str.contains(r"(?i)total|\b(?:sum|average|avg|mean)\b")):
        suspect |= _true(flags)
    return np.flatnonzero(suspect)


def _true(flags: pl.Series) -> Mask:
    return flags.fill_null(False).to_numpy()


def _why_no_entry(table: Table, row: Row) -> str | None:
    filled = {name: cell for name, cell in zip(table.cells.columns, row, strict=True) if cell and cell.strip()}
    stated = [(table.headings[name], cell) for name, cell in filled.items() if name in table.headings]
    if all(key(cell or "") == key(name or "") for cell, name in zip(row, table.header, strict=True)):
        return _HEADERS
    if any(heading.facts in ((date,), (method,)) and _is_readable(heading, cell) for heading, cell in stated):
        return None
    if any(re.match(_TOTAL, cell[:100]) for cell in list(filled.values())[:2]):
        return _TOTALS
    if not table.grid.first_line:
        return None
    if not stated or all(re.fullmatch(r"\s*[-=_*]+\s*", cell) for cell in filled.values()):
        return _NOTES
    if len(filled) == 1 < len(table.headings):
        heading, cell = stated[0]
        is_name = not heading.facts or isinstance(heading.facts[0], TextFact)
        if heading.role is not Role.ACTIVITY and (_REMARK.search(cell) if is_name else not _is_readable(heading, cell)):
            return _NOTES
    return None


def _is_readable(heading: Heading, cell: str) -> bool:
    for fact in heading.facts:
        try:
            return bool(read_cell(reader_for(fact), cell).values)
        except Unreadable:
            if not isinstance(fact, ChoiceFact) and re.search(r"\d", cell) and not re.search("[a-zA-Z]", cell):
                return True  # A mistyped figure is still an entry's.
    return False


def _is_another_header(row: Row, headers: Headers) -> bool:
    texts = [cell for cell in row if not is_blank(cell)]
    named = [heading for heading in meanings(texts, headers) if heading.facts]
    return len(named) >= 2 and len(named) * 2 > len(texts) and any(heading.numbers for heading in named)


def _ends_in_sums(table: Table) -> bool:
    """Whether the last row is a total that nobody labelled: no field, no date, and a figure that sums its column."""
    names = table.columns_of(field) + table.columns_of(date)
    if table.cells.height < 3 or not names or any(table.cells[name][-1] for name in names):
        return False
    columns = (
        plain_numerals(table.cells[name], Decimal.POINT) for name, each in table.headings.items() if each.numbers
    )
    return any(each[-1] and each[:-1].count() > 1 and abs(each[:-1].sum() - each[-1]) < 0.01 for each in columns)
