"""Finds every table on a sheet, one under another or side by side, and fills in their merged cells."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np
import polars as pl
from msgspec.structs import replace

from spreadable.facts import soil, work
from spreadable.files.cells.words import is_blank, key
from spreadable.files.tables.cell_grid import CellGrid
from spreadable.files.tables.headers import AMOUNTS, ColumnMeaning, Headers
from spreadable.files.tables.table_layout import (
    PLAN_TITLE,
    SUMMARY_TITLE,
    HeadedTable,
    Row,
    filled_cells,
    find_table,
    holds_dates,
    is_readable,
    meanings,
    wordy_rows,
)


def find_tables(grid: CellGrid, headers: Headers) -> list[HeadedTable]:
    """Return a sheet's tables in reading order. The lines above a header are a table too, so that none goes unseen."""
    if grid.first_line == 0:
        return [table] if (table := find_table(grid, headers)) else []
    return [_unmerged(table) for block in _side_by_side(grid, headers) for table in _stacked(block, headers)]


def _side_by_side(grid: CellGrid, headers: Headers) -> list[CellGrid]:
    """Cut a sheet where its headers start over, and at each empty column that has a table of its own beyond it."""
    top = replace(grid, cells=grid.cells.head(200))
    runs = groupby(range(grid.cells.width), lambda place: grid.cells.to_series(place).count() > 0)
    starts = [next(places) for filled, places in runs if filled]
    cuts = {0}
    for start, stop in pairwise([*starts[1:], grid.cells.width]):
        left, right = (find_table(_columns(top, *span), headers) for span in ((0, start), (start, stop)))
        if left and right and _stands_alone(right, left):
            cuts.add(start)
    if table := find_table(top, headers):
        pairs = list(pairwise(key(name or "") for name in table.header))
        first = next((pair for pair in pairs if all(pair)), ("", ""))
        if any(headers.read(name) for name in first) and first[0] != first[1]:
            cuts.update([place for place, pair in enumerate(pairs) if pair == first][1:])
    if len(cuts) == 1:
        return [grid]
    return [_columns(grid, *span) for span in pairwise([*sorted(cuts), grid.cells.width])]


def _stands_alone(right: HeadedTable, left: HeadedTable) -> bool:
    """Return whether the columns beyond a gap are another table, and not more about the same rows."""
    if right.facts:
        return right.facts <= left.facts or bool(right.facts & left.facts & {soil.field, work.date})
    return len(right.shown) >= 3 and any(map(holds_dates, right.cells))


def _columns(grid: CellGrid, start: int, stop: int) -> CellGrid:
    merged = [(rows, range(columns.start - start, columns.stop - start)) for rows, columns in grid.merged]
    return replace(grid, cells=grid.cells[:, start:stop], widths=None, merged=merged, first_column=start)


def _stacked(grid: CellGrid, headers: Headers, stop: int | None = None) -> Iterator[HeadedTable]:
    table = find_table(grid, headers, stop=stop)
    if table and (above := find_table(grid, headers, stop=table.header_at)):
        if _is_header(above.header, headers) and above.cells.height:
            yield from _stacked(grid, headers, table.header_at)
        else:
            yield replace(above, headings={}, is_preamble=True)
    while table:
        at, title = _next_header(table, headers), _title(grid, table.header_at)
        end = grid.cells.height if at is None else _title(grid, at)[0]
        yield replace(table.keep(table.positions < end), title=title[1])
        table = None if at is None else find_table(grid, headers, at, stop)


def _title(grid: CellGrid, header_at: int) -> tuple[int, str]:
    """Return where a table starts, and its title: a lone cell above its header, with nothing right above that."""
    first = max(header_at - 3, 0)
    filled = [0, *filled_cells(grid.cells[first:header_at]).tolist()][bool(first) :]
    at = header_at - 1
    if len(filled) > 1 and not filled[-1]:
        filled, at = filled[:-1], at - 1
    if filled[-2:] == [0, 1]:
        return at, next(filter(None, grid.cells.row(at)), "")
    return header_at, ""


def _next_header(table: HeadedTable, headers: Headers) -> int | None:
    """Return the position of the first row that heads another table."""
    wordy = wordy_rows(table)
    own = [key(name or "") for name in table.header]
    after_gap = np.diff(table.positions, prepend=table.header_at) > 1
    for place, row in zip(wordy.tolist(), table.cells[wordy].iter_rows(), strict=True):
        at = int(table.positions[place])
        if _is_header(row, headers):
            is_repeat = [key(cell or "") for cell in row] == own
            is_new = not is_repeat or re.search(f"{PLAN_TITLE}|{SUMMARY_TITLE}", _title(table.grid, at)[1])
            if is_new and (after_gap[place] or any(heading.numbers for heading in meanings(row, headers))):
                return at
        elif headers.kind.is_log and after_gap[max(place - 1, 0) : place + 1].any() and _is_strange_header(table, row):
            return at
    return None


def _is_header(row: Row, headers: Headers) -> bool:
    texts = [cell.strip() for cell in row if cell and not is_blank(cell)]
    named = [heading for heading in meanings(texts, headers) if heading.facts]
    return len(named) >= 2 and len(named) * 2 > len(texts) and not any(text.endswith(":") for text in texts)


def _is_strange_header(table: HeadedTable, row: Row) -> bool:
    """Return whether a row is all labels, with words where an entry would have its date or its figures."""
    cells = {
        name: cell.strip() for name, cell in zip(table.cells.columns, row, strict=True) if not is_blank(cell) and cell
    }
    figures = [(table.headings[name], cell) for name, cell in cells.items() if name in table.headings]
    figures = [(heading, cell) for heading, cell in figures if heading.numbers or work.method in heading.facts]
    return (
        len(cells) >= 2
        and bool(figures)
        and not any(re.search(r"\d", cell) for cell in cells.values())
        and not any(is_readable(heading, cell) for heading, cell in figures)
    )


def _unmerged(table: HeadedTable) -> HeadedTable:
    """Return the table with each merged cell's text in every entry that it spans, and in every column of its meaning.

    A row with nothing of its own is the lower half of the entry above. Entries that share a total have up to all of it.
    """
    grid, names = table.grid, table.cells.columns
    if not grid.merged or not table.headings:
        return table
    telling = [name for name, heading in table.headings.items() if heading.facts or not table.facts & AMOUNTS]
    is_entry = filled_cells(table.cells[telling]) > 0
    texts: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for rows, columns in grid.merged:
        if not (table.header_at < rows.start < grid.cells.height and 0 <= columns.start < len(names)):
            continue
        text, heading = grid.cells[rows.start, columns.start], table.headings.get(names[columns.start])
        spanned = [row for row in range(*np.searchsorted(table.positions, [rows.start, rows.stop])) if is_entry[row]]
        if text and heading:
            shared = len(spanned) > 1 and _is_total(heading) and text[0].isdigit() and not re.search("/|per|gpa", text)
            for name in names[columns.start : columns.stop]:
                if name in table.headings and replace(table.headings[name], rank=heading.rank) == heading:
                    texts[name] |= dict.fromkeys(spanned, f"up to {text}" if shared else text)
    filled = (
        table.cells[name].clone().scatter(list(cells), pl.Series(list(cells.values()), dtype=pl.String))
        for name, cells in texts.items()
        if cells
    )
    return replace(table, cells=table.cells.with_columns(filled))


def _is_total(heading: ColumnMeaning) -> bool:
    is_rate = heading.unit and "per area" in heading.unit.dimension
    return not is_rate and not {work.total_gal, work.total_ton, work.loads}.isdisjoint(heading.facts)
