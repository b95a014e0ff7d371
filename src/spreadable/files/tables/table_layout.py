"""Lays out one table of a sheet: its header, what each column means, and which rows are entries."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from spreadable.actions import NameColumn
from spreadable.facts.fact import AnyFact, ChoiceFact, TextFact
from spreadable.facts.soil import field
from spreadable.facts.work import date, method
from spreadable.files.cells.number_cells import Decimal, plain_numerals, unit_named
from spreadable.files.cells.values import read_cell, reader_for
from spreadable.files.cells.words import BLANK, Unreadable, is_blank, key, squeezed
from spreadable.files.tables.cell_grid import CellGrid, matching
from spreadable.files.tables.headers import ColumnMeaning, Headers, Role
from spreadable.files.tables.parsed import Feedback
from spreadable.logic.columns import Ints, Mask

_ROWS_SEARCHED = 100
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE_LIKE = rf"(?i)^\D{{0,11}}(?:\d+[-/.]\d\d?[-/.]\d+|\d\d?/\d\d?\b|{_MONTH}[ -]\d\d?\b|\d\d?[ -]{_MONTH})"
_POUNDS_PER = re.compile(r"(?i)\W*lbs?\.? ?(?:/|per )")

SUMMARY_TITLE = r"(?i:summar|total|pivot|recap|roll.?up)"
PLAN_TITLE = r"(?i:\b(?:plan(?:s|ned)?|proposed|schedule[ds]?|draft|to.?do|what.?if|cancell?ed|examples?)\b)"

Row = Sequence[str | None]


class HeadedTable(Struct, frozen=True, eq=False):
    grid: CellGrid
    header: Row
    """The header row as the user wrote it, with a cell for each column."""
    header_at: int
    headings: dict[str, ColumnMeaning]
    """The meaning of each column that has one."""
    cells: pl.DataFrame
    """The rows below the header, under distinct names."""
    positions: Ints
    """Where each of those rows is in the grid."""
    title: str = ""
    """The line above the header."""
    is_preamble: bool = False
    """Whether these are only the lines above another table's header."""

    @property
    def caption(self) -> str:
        return f"{self.grid.sheet or ''} {self.title}".strip()

    @property
    def lines(self) -> Ints:
        return self.positions + self.grid.first_line

    @property
    def facts(self) -> set[AnyFact]:
        return {fact for heading in self.headings.values() for fact in heading.facts}

    @property
    def shown(self) -> list[str]:
        """The columns that have a header or a value."""
        return [each.name for each, header in zip(self.cells, self.header, strict=True) if header or each.count()]

    @property
    def is_summary(self) -> bool:
        """Whether its caption says that it adds up other tables, and it has no dates to say otherwise."""
        return date not in self.facts and bool(re.search(SUMMARY_TITLE, self.caption))

    @property
    def is_plan(self) -> bool:
        return bool(re.search(PLAN_TITLE, self.caption))

    @property
    def strange(self) -> list[str]:
        """The columns whose headers are not understood."""
        return [name for name in self.cells.columns if name not in self.headings]

    def columns_of(self, fact: AnyFact) -> list[str]:
        return [name for name, heading in self.headings.items() if fact in heading.facts]

    def keep(self, rows: Mask) -> "HeadedTable":
        if rows.all():
            return self
        return replace(self, cells=self.cells.filter(rows), positions=self.positions[rows])


def find_table(grid: CellGrid, headers: Headers, at: int | None = None, stop: int | None = None) -> HeadedTable | None:
    """Return the table whose header is `at`, or else is the row that names the most facts. None if all is empty.

    It runs to the end of the sheet, or up to `stop`.
    """
    filled = filled_cells(grid.cells[:stop]) > 0
    used = np.flatnonzero(filled[at:])[:_ROWS_SEARCHED] + (at or 0)
    if not len(used):
        return None
    rows: dict[int, Row] = dict(zip(used.tolist(), grid.cells[used].rows(), strict=True))
    if at is None:
        at = 0 if grid.first_line == 0 else _header_position(rows, headers)
    header, start = rows[at], at + 1
    names = header
    if grid.first_line and _holds_units(below := rows.get(start, ())):
        names = [
            f"{name or ''} ({unit.strip('()[] ')})" if _adds_to(name, unit) and unit else name
            for name, unit in zip(header, below, strict=True)
        ]
        start += 1
    distinct = _distinct(names)
    headings = {name: heading for name, text in zip(distinct, names, strict=True) if (heading := headers.read(text))}
    cells = grid.cells.rename(dict(zip(grid.cells.columns, distinct, strict=True)))[start:stop]
    table = HeadedTable(grid, header, at, headings, cells, np.arange(start, len(filled)))
    return table.keep(filled[start:])


def filled_cells(cells: pl.DataFrame) -> NDArray[np.int16]:
    """Return how many cells of each row are not empty."""
    if not any(column.null_count() for column in cells):
        return np.full(cells.height, cells.width, np.int16)
    return cells.select(pl.sum_horizontal(pl.all().is_not_null().cast(pl.Int16))).to_series().to_numpy()


def meanings(row: Row, headers: Headers) -> set[ColumnMeaning]:
    """Return the distinct things that a row would name if it were the header."""
    return {heading for cell in row if (heading := headers.read(cell))}


def _header_position(rows: dict[int, Row], headers: Headers) -> int:
    """Return the first row that names the most facts. The search stops at the figures under a likely header."""
    best, most, width = next(iter(rows)), 0, 0
    for position, row in rows.items():
        texts = [cell.strip() for cell in row if cell and cell.strip()]
        labels = [text for text in texts if not text[0].isdigit()]
        if most >= 3 and len(labels) < len(texts) >= most:
            break
        is_form = sum(text.endswith(":") for text in texts) * 2 == len(texts)  # "Farm:", "Ash", "County:", "Door"
        named = 0 if is_form else len(meanings(labels, headers))
        if named > most or (named == most and width < 2 <= len(labels) == len(texts)):
            best, most, width = position, named, len(labels)
    return best


def _holds_units(row: Row) -> bool:
    """Return whether a row gives the columns' units, and so belongs to the header above it."""
    texts = [cell.strip() for cell in row if cell and not is_blank(cell)]
    units = [text for text in texts if unit_named(text) or _POUNDS_PER.match(text)]
    units = [text for text in units if not re.fullmatch(r"\d.*|[a-zA-Z]", text)]
    return len(units) * 2 > len(texts) and not any(text[0].isdigit() for text in texts)


def _adds_to(header: str | None, unit: str | None) -> bool:
    """Return whether a cell of the row of units says what its header does not."""
    return bool(unit and not is_blank(unit) and not (header or "").rstrip(")] ").endswith(f"({unit.strip('()[] ')}"))


def _distinct(names: Row) -> list[str]:
    """Return a unique name for each column: "column 3" for one with no header, and "Rate (2)" for a repeat."""
    seen: Counter[str] = Counter()
    distinct = []
    for place, header in enumerate(names, 1):
        name = " ".join((header or "").split()) or f"column {place}"
        while (numbered := f"{name} ({seen[name] + 1})" if seen[name] else name) in distinct:
            seen[name] += 1
        distinct.append(numbered)
    return distinct


_SAMPLE_ROWS = 200
_DOLLARS, _CLOCK_TIME = r"^\W*\$", r"^\s*\d\d?:\d\d"
_MAY_BE_DATES = (Role.TIME, Role.START, Role.END, Role.STATUS)


def with_sure_headings(table: HeadedTable, feedback: Feedback) -> HeadedTable:
    """Return the table without the column meanings that its cells, or a better column, speak against."""
    headings: dict[str, ColumnMeaning] = {}
    for name, heading in table.headings.items():
        dated = date in table.facts or ColumnMeaning((date,)) in headings.values()
        if heading.role in _MAY_BE_DATES and _bears_out(table.cells[name], date):
            is_end = heading.role in (Role.END, Role.STATUS)
            headings[name] = (ColumnMeaning(role=Role.END) if is_end else heading) if dated else ColumnMeaning((date,))
        elif _is_belied(heading, table.cells[name]):
            continue
        elif better := _better_column(table, name):
            message = f'This column was ignored, as "{better}" gives {heading.facts[0].label}.'
            use = NameColumn(name, heading.facts[0].name)
            feedback.warn(message, "To use it instead, say what it holds.", use, column=name)
        else:
            headings[name] = heading
    return replace(table, headings=headings)


def _is_belied(heading: ColumnMeaning, cells: pl.Series) -> bool:
    """Return whether the cells show that a header means something else here, as dollars do under "Amount"."""
    if heading.role is Role.END:
        return not holds_dates(cells)
    if heading.role in (Role.STATUS, Role.PASSES):
        return _all_match(cells, _CLOCK_TIME)
    if heading.numbers and not heading.chosen and _all_match(cells, _DOLLARS):
        return True
    return heading.loose and not _bears_out(cells, heading.facts[0])


def _all_match(cells: pl.Series, pattern: str) -> bool:
    """Return whether `cells` are all blank or like `pattern`, and some of the first are like it."""
    if not any(re.search(pattern, cell) for cell in cells.head(_SAMPLE_ROWS).to_list() if cell):
        return False  # Nearly always so, and Python can tell before Polars has read the pattern.
    for sample in (cells.head(_SAMPLE_ROWS), cells):
        filled = sample.filter(~sample.str.contains(BLANK) & (sample != cells.name))
        if not len(filled) or not filled.str.contains(pattern).all():
            return False
    return True


def _bears_out(cells: pl.Series, fact: AnyFact) -> bool:
    """Return whether at least half of a column's distinct cells read as `fact`, of those that say anything."""
    readable = unreadable = 0
    for text in cells.drop_nulls().head(_SAMPLE_ROWS).unique():
        try:
            readable += bool(read_cell(reader_for(fact), text).values)
        except Unreadable:
            unreadable += 1
    return readable >= max(unreadable, 1)


def holds_dates(cells: pl.Series) -> bool:
    """Return whether a column is mostly dates, with or without their year. Bare numbers are not taken for dates."""
    sample = cells.drop_nulls().head(_SAMPLE_ROWS)
    return int(sample.str.contains(_DATE_LIKE).sum()) * 2 >= len(sample) > 0


def _better_column(table: HeadedTable, name: str) -> str | None:
    """Return another column that gives the same fact better: as chosen, as measured, or by an earlier alias."""
    facts = table.headings[name].facts
    if not facts:
        return None
    if table.headings[name].is_estimate and not table.headings[name].chosen:
        measured = (each for fact in facts for each in table.columns_of(fact) if not table.headings[each].is_estimate)
        return next(measured, None)

    def rank(column: str) -> tuple[bool, int]:
        fact = facts[0]
        names = [squeezed(each) for each in (fact.name, *fact.aliases)] if isinstance(fact, TextFact) else []
        return not table.headings[column].chosen, names.index(squeezed(column)) if squeezed(column) in names else 0

    best = min((each for each, heading in table.headings.items() if heading.facts == facts), key=rank)
    return best if rank(best) < rank(name) else None


_TOTAL_LABEL = (
    r"(?i)^\W*(?:(?:.*[ -])?(?:sub)?totals?|sum|average|avg|mean"
    r"|(?:grand |sub ?-?)?totals?(?: ?[-:(\d]"
    r"| (?:for|of|all|to|acres|gal|ton|load|appl|spread|manure|liquid|solid)).*)\W*$"
)
_SUM_WORDS = ["total", "sum", "average", "avg", "mean"]
_ONLY_TOTAL = r"(?i)^\W*(?:grand |sub ?-?|da(?:y|ily) |week(?:ly)? )?totals?\W*$"
_PLACES = ("wkt", "wkt_wgs84", "coordinates")
"""Columns whose one cell is a whole feature."""
_FOOTNOTE = r"(?i)^\s*(?:[*†`]|#\D|//|--|==|(?:notes?|page|end of)\b)|:(?:\s|$)|(?:\S+\s+){4}\S"
_TOTALS, _HEADERS, _NOTES = "Left out as a total", "Left out as the header again", "Left out as a note"


class SortedRows(NamedTuple):
    entries: HeadedTable
    totals: HeadedTable
    notes: HeadedTable


def sort_rows(table: HeadedTable, feedback: Feedback) -> SortedRows:
    """Separate a table's entries from its totals, footnotes and repeated headers. A doubtful row counts as an entry."""
    keep = np.ones(table.cells.height, bool)
    left_out: defaultdict[str, list[int]] = defaultdict(list)
    suspects = _suspects(table)
    for position, row in zip(suspects.tolist(), table.cells[suspects].iter_rows(), strict=True):
        if not any(cell and cell.strip() for cell in row):
            keep[position] = False
        elif why := _why_no_entry(table, row):
            keep[position] = False
            left_out[why].append(position)
    entries = table.keep(keep)
    if _ends_in_sums(entries):
        left_out[_TOTALS].append(int(np.flatnonzero(keep)[-1]))
        entries = entries.keep(entries.positions < entries.positions[-1])
    for why, rows in left_out.items():
        feedback.warn_of_rows(table.lines[rows], why)
    totals, notes = (np.array(left_out[why], np.int64) for why in (_TOTALS, _NOTES))
    return SortedRows(
        entries, *(replace(table, cells=table.cells[at], positions=table.positions[at]) for at in (totals, notes))
    )


def wordy_rows(table: HeadedTable) -> Ints:
    """Return the rows that have no figure in any column of numbers or dates."""
    cells = table.cells
    wordy = np.arange(cells.height)
    for name, text in zip(cells.columns, table.header, strict=True):
        if len(wordy) and name in table.headings and table.headings[name].numbers:
            column = cells[name] if len(wordy) == cells.height else cells[name].gather(wordy)
            wordy = wordy[~(matching(column, r"\d") & column.ne_missing(text or "").to_numpy())]
    return wordy


def _suspects(table: HeadedTable) -> Ints:
    """Return the rows that may not be entries: those with no figures, with one cell, or with the word "total"."""
    cells, wordy = table.cells, wordy_rows(table)
    suspect = filled_cells(cells[list(table.headings)]) <= min(1, len(table.headings) - 1)
    suspect[wordy] = True
    labelled = {*cells.columns[:2], *table.columns_of(field), *table.columns_of(date)}
    texts = cells[list(labelled)]
    has_a_word = texts.select(pl.all().str.contains_any(_SUM_WORDS, ascii_case_insensitive=True).any())
    for name in (each.name for each in has_a_word if each.item()):  # That search is twice as quick as this one.
        suspect |= matching(texts[name], rf"(?i)total|\b(?:{'|'.join(_SUM_WORDS)})\b")
    return np.flatnonzero(suspect)


def _why_no_entry(table: HeadedTable, row: Row) -> str | None:
    filled = {name: cell for name, cell in zip(table.cells.columns, row, strict=True) if cell and cell.strip()}
    stated = [(table.headings[name], cell) for name, cell in filled.items() if name in table.headings]
    if all(key(cell or "") == key(name or "") for cell, name in zip(row, table.header, strict=True)):
        return _HEADERS
    if any(heading.facts == (field,) and re.match(_ONLY_TOTAL, cell) for heading, cell in stated):
        return _TOTALS
    if any(heading.facts in ((date,), (method,)) and is_readable(heading, cell) for heading, cell in stated):
        return None
    if any(re.match(_TOTAL_LABEL, cell[:100]) for cell in list(filled.values())[:2]):
        return _TOTALS
    if not table.grid.first_line or any(fact.name in _PLACES for heading, _ in stated for fact in heading.facts):
        return None
    if not stated or all(re.fullmatch(r"\s*[-=_*]+\s*", cell) for cell in filled.values()):
        return _NOTES
    if sum(not re.match(_DOLLARS, cell) for cell in filled.values()) == 1 < len(table.headings):
        heading, cell = stated[0]
        is_name = not heading.facts or isinstance(heading.facts[0], TextFact)
        if heading.role is not Role.ACTIVITY and (
            re.search(_FOOTNOTE, cell) if is_name else not is_readable(heading, cell)
        ):
            return _NOTES
    return None


def is_readable(heading: ColumnMeaning, cell: str) -> bool:
    for fact in heading.facts:
        try:
            return bool(read_cell(reader_for(fact), cell).values)
        except Unreadable:
            if not isinstance(fact, ChoiceFact) and re.search(r"\d", cell) and not re.search("[a-zA-Z]", cell):
                return True  # A mistyped figure is still an entry's.
    return False


def _ends_in_sums(table: HeadedTable) -> bool:
    """Return whether the last row is an unlabelled total: no field, no date, and a figure that sums its column."""
    names = table.columns_of(field) + table.columns_of(date)
    if table.cells.height < 3 or not names or any(table.cells[name][-1] for name in names + table.columns_of(method)):
        return False
    columns = (
        plain_numerals(table.cells[name], Decimal.POINT) for name, each in table.headings.items() if each.numbers
    )
    return any(each[-1] and each[:-1].count() > 1 and abs(each[:-1].sum() - each[-1]) < 0.01 for each in columns)


def misaligned(table: HeadedTable, feedback: Feedback) -> Mask:
    """Report and return the rows of a text file that have too many cells or an unclosed quote."""
    grid = table.grid
    if grid.widths is None or not len(table.positions):
        return np.zeros(len(table.positions), bool)
    widths, named = grid.widths[table.positions], int(grid.widths[table.header_at])
    unclosed = np.isin(table.positions, grid.unclosed)
    long = (widths > named) & ~unclosed
    if long.any() and np.bincount(widths).argmax() > named:  # Every row may end in a separator.
        long &= (filled_cells(table.cells[:, named:]) > 0) | (widths > np.bincount(widths).argmax())
    mark = {",": "comma", ";": "semicolon", "\t": "tab"}.get(grid.separator, grid.separator)
    unsure = "so its values count as unknown."
    for rows, why in (
        (
            long,
            Unreadable(f"The row has more cells than the header, {unsure}", f"Quote any value that holds a {mark}."),
        ),
        (unclosed, Unreadable(f"A quote in this row never closes, {unsure}", "Close it, or take it out.")),
    ):
        feedback.complain(None, int(rows.sum()), ((line, None, why) for line in table.lines[rows]))
    last_named = max(place for place, header in enumerate(table.header, 1) if header)
    feedback.warn_of_rows(
        table.lines[(widths < last_named) & ~unclosed],
        "Fewer cells than the header, so the last columns were taken as blank",
        "Check that no value has slipped into the wrong column.",
    )
    return long | unclosed
