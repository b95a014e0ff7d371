"""A table's cells as text, from a CSV file or a data frame, before any of it is interpreted."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from spreadable.errors import InputError
from spreadable.files import opening
from spreadable.files.cells.words import as_text
from spreadable.logic.columns import Ints, Mask


class CellGrid(Struct, frozen=True):
    file: str
    """The file's name, without its folder."""
    cells: pl.DataFrame
    """Every cell as text, headers included. An empty cell is null, and a date is in ISO 8601."""
    sheet: str | None = None
    first_line: int = 1
    """The number of the first row. It is 0 where that row holds a data frame's column names."""
    separator: str = ""
    """The delimiter of a text file. It is empty for other formats, which store numbers as numbers."""
    widths: Ints | None = None
    """How many cells each row of a text file has."""
    unclosed: Sequence[int] = ()
    """The positions of the rows in which a quote opens and never closes."""
    hides_percent: bool = False
    """Whether a cell shown as 8% arrives as 0.08."""
    hidden: bool = False
    merged: Sequence[tuple[range, range]] = ()
    """The rows and columns of each merged cell. Only its first cell holds the text."""
    from_1904: bool = False
    """Whether the workbook counts its days from 1904, as Excel for the Mac once did."""
    first_column: int = 0
    """Where these cells start, if they are one of several tables side by side."""


def matching(cells: pl.Series, pattern: str) -> Mask:
    """Return the cells in which `pattern` is found. An empty cell has no match."""
    return cells.str.contains(pattern).fill_null(False).to_numpy()


def memory_grid(table: Any) -> CellGrid:
    """Return the grid of a polars frame, a pandas frame, or an iterable of dicts."""
    if isinstance(table, pl.LazyFrame | pl.DataFrame):
        return frame_grid(table.lazy().collect(), "data frame")
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _pandas_grid(table)
    rows = list(islice(table, opening.ROWS + 1)) if isinstance(table, Iterable) else [table]
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError("A table must be a path, a data frame, or a list of dicts with one dict for each row.")
    names = list(dict.fromkeys(name for row in rows for name in row))
    opening.check_shape("rows", len(rows), len(names))
    return _headed("rows", names, [_texts(row.get(name) for row in rows) for name in names])


def frame_grid(frame: pl.DataFrame, name: str) -> CellGrid:
    opening.check_shape(name, *frame.shape)
    with ThreadPoolExecutor(2) as pool:
        return _headed(name, frame.columns, list(pool.map(_column_text, frame.get_columns())))


def _pandas_grid(frame: Any) -> CellGrid:
    opening.check_shape("data frame", *frame.shape)
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for place in range(frame.shape[1]):
        column = frame.iloc[:, place]
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            columns.append(_column_text(pl.Series(column.to_numpy())))
        else:
            columns.append(_texts(column.tolist()).set(pl.Series(column.isna().to_numpy()), None))
    return _headed("data frame", list(frame.columns), columns)


def _texts(values: Iterable[object]) -> pl.Series:
    return pl.Series([as_text(value) or None for value in values], dtype=pl.String)


def _column_text(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if kind.is_numeric() or kind in (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Date, pl.Datetime, pl.Null):
        return column.cast(pl.String)
    return _texts(column.to_list())


def _headed(file: str, names: Sequence[object], columns: Sequence[pl.Series]) -> CellGrid:
    cells = {
        str(place): pl.Series([str(name)]).append(column)
        for place, (name, column) in enumerate(zip(names, columns, strict=True))
    }
    return CellGrid(file, pl.DataFrame(cells), first_line=0)


_SEPARATORS = "\t;,|"
_DECLARED_SEPARATOR = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\n', re.IGNORECASE)
_CONTROL_BYTE = re.compile(rb"[\x00-\x08]")
_GUARDED = r"'(\s*[=+\-@])"
"""The apostrophe with which a CSV file keeps a name from running as a formula. It is no part of the name."""
_SAMPLE = 65_536
_LINES_IN_A_CELL = 100
_BATCH = 50_000


def read_delimited(name: str, data: bytes) -> CellGrid:
    data = opening.decode(data).rstrip("\x00\x1a").encode()
    if data.startswith(b"%PDF") or len(_CONTROL_BYTE.findall(data[:_SAMPLE])) > 1 + min(len(data), _SAMPLE) / 500:
        raise InputError(f"{name} is not a table. Save it as CSV, xlsx, xls, ods or Parquet.")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if declared := _DECLARED_SEPARATOR.match(data):
        data = data[declared.end() :]  # A spreadsheet neither shows nor counts this line.
    separator, usual_width = _separator(data[:_SAMPLE], declared[1].decode() if declared else _SEPARATORS)
    grid = _read_regular(name, data, separator) or _read_irregular(name, data, separator, usual_width)
    if re.search(_GUARDED.encode(), data):
        return replace(grid, cells=grid.cells.select(pl.all().str.replace(f"^{_GUARDED}", "$1")))
    return grid


def _separator(sample: bytes, candidates: str) -> tuple[str, int]:
    """Return the separator that splits most lines alike, and the usual number of cells in a line."""
    lines = re.sub(r'"[^"\n]*"', "", sample.decode(errors="ignore")).split("\n")[:200]

    def usual(separator: str) -> tuple[int, int, int]:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        count, times = max(counts.items(), key=lambda item: item[::-1], default=(0, 0))
        return counts.total(), times, count

    best = max(candidates, key=lambda separator: usual(separator)[1:])
    if best == "," and (rival := max(candidates, key=lambda separator: usual(separator)[0])) != best:
        best = rival  # Commas fall inside the cells of other files, but seldom in every line.
    count = usual(best)[2]
    return best if count or len(candidates) == 1 else ",", count + 1


def _read_regular(name: str, data: bytes, separator: str) -> CellGrid | None:
    """Return the grid as polars reads it, or None if a quote is out of place."""
    widths = _widths(data, separator)
    if widths is None:
        return None
    opening.check_shape(name, len(widths), int(widths.max()))
    schema = dict.fromkeys(map(str, range(widths.max())), pl.String)
    try:
        cells = pl.read_csv(
            data, has_header=False, separator=separator, schema=schema, missing_columns="insert", null_values=""
        )
    except (pl.exceptions.PolarsError, OSError):
        return None
    return CellGrid(name, cells, separator=separator, widths=widths) if cells.height == len(widths) else None


def _widths(data: bytes, separator: str) -> Ints | None:
    """Return the number of cells in each line, or None unless each line is plainly one row."""
    skeleton = data.translate(None, bytes(set(range(256)) - set(f'{separator}"\n'.encode())))
    if b'"' in skeleton:
        skeleton = re.sub(rb'"[^"\n]*"', b"", skeleton.replace(b'""', b""))
        if b'"' in skeleton or f'{separator} "'.encode() in data:
            return None
    ends = np.flatnonzero(np.frombuffer(skeleton + b"\n" * (not data.endswith(b"\n")), np.uint8) == ord("\n"))
    return np.diff(ends, prepend=-1)


def _read_irregular(name: str, data: bytes, separator: str, usual_width: int) -> CellGrid:
    opening.check_shape(name, data.count(b"\n"), usual_width)
    unclosed: list[int] = []
    rows = _rows(data.decode().removesuffix("\n").split("\n"), separator, usual_width, unclosed)
    widths: list[int] = []
    batches = []
    while batch := list(islice(rows, _BATCH)):
        widths += map(len, batch)
        width = max(widths)
        opening.check_shape(name, len(widths), width)
        padded = [row + [""] * (width - len(row)) for row in batch]
        batches.append(pl.DataFrame(padded, dict.fromkeys(map(str, range(width)), pl.String), orient="row"))
    cells = pl.concat(batches, how="diagonal").select(pl.all().replace("", None))
    return CellGrid(name, cells, separator=separator, widths=np.array(widths), unclosed=unclosed)


def _rows(lines: list[str], separator: str, usual_width: int, unclosed: list[int]) -> Iterator[list[str]]:
    """Yield each row's cells. A row whose quote never closes ends with its line, and is added to `unclosed`."""
    at = position = 0
    while at < len(lines):
        found = _quoted_row(lines, at, separator, usual_width) if '"' in lines[at] else None
        if not found and '"' in lines[at]:
            unclosed.append(position)
        row, taken = found or (lines[at].split(separator), 1)
        yield row
        at, position = at + taken, position + 1


def _quoted_row(lines: list[str], at: int, separator: str, usual_width: int) -> tuple[list[str], int] | None:
    """Return the row that starts at line `at` and how many lines it takes, or None if its quote never closes."""

    def parse(most: int, *, strict: bool) -> tuple[list[str], int]:
        window = (lines[each] + "\n" for each in range(at, min(at + most, len(lines))))
        reader = csv.reader(window, delimiter=separator, skipinitialspace=True, strict=strict)
        return next(reader), reader.line_num

    try:
        row, taken = parse(1, strict=False)
        if row[-1].endswith("\n"):
            row, taken = parse(_LINES_IN_A_CELL, strict=True)
    except csv.Error:
        return None
    whole_rows = sum(line.count(separator) >= max(usual_width - 1, 2) for line in lines[at : at + taken])
    return None if taken > 1 and whole_rows == taken else (row, taken)
