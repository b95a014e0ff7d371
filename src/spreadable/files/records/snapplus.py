"""SnapPlus's soil test CSV, whose first six columns are known by position and whose header is optional."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from spreadable.errors import InputError
from spreadable.files.cells.words import squeezed
from spreadable.files.sheets.grid import Grid
from spreadable.files.tables.headers import Headers
from spreadable.files.tables.layout import Row, filled_cells, meanings

_LEADING = ("ignore", "ignore", "date", "ignore", "ignore", "field")
_DATE = re.compile(r"\s*(?:\d\d?/\d\d?/\d{4}|\d{4}-\d\d-\d\d)\b")
_MISSING = r"^\s*-99(?:\.0*)?\s*$"


def without_marks(grid: Grid) -> Grid:
    """Comments and the -99 of a missing number become blanks. The rows keep their places."""
    if not grid.cells.width:
        return grid
    comment = pl.first().str.contains(r"^\s*//").fill_null(False)
    return replace(grid, cells=grid.cells.select(pl.when(~comment & ~pl.all().str.contains(_MISSING)).then(pl.all())))


def by_position(grid: Grid, headers: Headers, columns: Mapping[str, str]) -> tuple[Grid, Mapping[str, str]]:
    """A grid with a header, and what its columns mean. One in another format comes back as it is."""
    used = np.flatnonzero(filled_cells(grid.cells))
    if not len(used) or grid.cells.width <= len(_LEADING):
        return grid, columns
    at = int(used[0])
    first = grid.cells.row(at)
    header = [f"column {place}" for place in range(1, len(first) + 1)]
    if _is_header(first, headers):
        header = [cell if cell and first.count(cell) == 1 else name for cell, name in zip(first, header, strict=True)]
        grid = replace(grid, cells=pl.concat([grid.cells[:at], _row(grid, header), grid.cells[at + 1 :]]))
    elif _DATE.match(first[2] or "") and first[5] and len(meanings(first, headers)) < 2:
        if not columns:
            raise InputError(
                f"{grid.file} looks like SnapPlus's soil tests with no header, so it does not show which column is P. "
                "Give the positions, counting from 1, as in --column 13=p_ppm --column 14=k_ppm --column 12=om_pct."
            )
        grid = _headed(grid, header)
    else:
        return grid, columns
    places = {str(place): name for place, name in enumerate(header, 1)}
    chosen = {places.get(theirs.strip(), theirs): ours for theirs, ours in columns.items()}
    leading = {
        name: ours for name, ours in zip(header, _LEADING, strict=False) if ours not in {*chosen.values()} - {"ignore"}
    }
    return grid, leading | chosen


def _is_header(row: Row, headers: Headers) -> bool:
    """A laboratory's own layout may start with LabID too, but its headers then contradict the positions."""
    headings = map(headers.read, row)
    return squeezed(row[0] or "") == "labid" and all(
        not heading or heading.facts[0].name == ours for heading, ours in zip(headings, _LEADING, strict=False)
    )


def _row(grid: Grid, cells: list[str]) -> pl.DataFrame:
    return pl.DataFrame([cells], grid.cells.schema, orient="row")


def _headed(grid: Grid, header: list[str]) -> Grid:
    return replace(
        grid,
        cells=pl.concat([_row(grid, header), grid.cells]),
        first_line=grid.first_line - 1,
        widths=None if grid.widths is None else np.insert(grid.widths, 0, len(header)),
        unclosed=[position + 1 for position in grid.unclosed],
    )
