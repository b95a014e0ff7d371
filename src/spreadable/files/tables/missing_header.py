"""Gives a header to a table that starts with its first entry, so that the entry is not taken for one."""

import re

import numpy as np
import polars as pl
from msgspec.structs import replace

from spreadable.files.tables.cell_grid import CellGrid
from spreadable.files.tables.headers import Headers, TableSchema
from spreadable.files.tables.table_layout import meanings

WHOLE_DATE = re.compile(r"\s*(?:\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d{4}-\d\d-\d\d)\b")
_ROWS_SEARCHED = 100


def numbered_columns(grid: CellGrid) -> list[str]:
    return [f"column {place}" for place in range(1, grid.cells.width + 1)]


def under_header(grid: CellGrid, header: list[str]) -> CellGrid:
    """Return `grid` below one more row. Its own rows keep their numbers."""
    return replace(
        grid,
        cells=pl.concat([pl.DataFrame([header], grid.cells.schema, orient="row"), grid.cells]),
        first_line=grid.first_line - 1,
        widths=None if grid.widths is None else np.insert(grid.widths, 0, len(header)),
        unclosed=[position + 1 for position in grid.unclosed],
        merged=[(range(rows.start + 1, rows.stop + 1), columns) for rows, columns in grid.merged],
    )


def with_a_header(grid: CellGrid, kind: TableSchema) -> CellGrid:
    """Return `grid` under "column 1", "column 2" and so on if its first row is a dated entry, and else as it is."""
    top = grid.cells.head(_ROWS_SEARCHED)
    rows = [row for row in top.rows() if any(row)] if top.width > 2 and grid.first_line == 1 else []
    is_dated = any(all(WHOLE_DATE.match(cell or "") for cell in column) for column in zip(*rows[:2], strict=True))
    if not is_dated or any(len(meanings(row, Headers(kind, {}))) > 1 for row in rows):
        return grid
    return under_header(grid, numbered_columns(grid))
