"""Tables that are already in memory, turned to text so that one reader serves them and files alike."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from spreadable.errors import InputError
from spreadable.files.sheets import limits
from spreadable.files.sheets.grid import Grid


def as_text(value: object) -> str | None:
    """A Python value as a person would have typed it."""
    match value:
        case None | str():
            return value
        case bool() | np.bool_():
            return "yes" if value else "no"
        case float() | np.floating():
            return None if np.isnan(value) else str(value).removesuffix(".0")
        case dt.timedelta():
            return f"{value / dt.timedelta(hours=1)} h"
        case list() | tuple() | set() | frozenset() | np.ndarray() | pl.Series():
            return ", ".join(filter(None, map(as_text, value)))
        case _:
            return str(value)


def memory_grid(table: Any) -> Grid:
    """From a polars frame, a pandas frame, or an iterable of dicts."""
    if isinstance(table, pl.LazyFrame | pl.DataFrame):
        return frame_grid(table.lazy().collect(), "data frame")
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _pandas_grid(table)
    rows = list(islice(table, limits.ROWS + 1)) if isinstance(table, Iterable) else [table]
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError("A table must be a path, a data frame, or a list of dicts with one dict for each row.")
    names = list(dict.fromkeys(name for row in rows for name in row))
    limits.check_shape("rows", len(rows), len(names))
    return _headed("rows", names, [_texts(row.get(name) for row in rows) for name in names])


def frame_grid(frame: pl.DataFrame, name: str) -> Grid:
    limits.check_shape(name, *frame.shape)
    return _headed(name, frame.columns, _each(_column_text, frame.get_columns()))


def _each(convert: Callable[[pl.Series], pl.Series], columns: list[pl.Series]) -> list[pl.Series]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(convert, columns))


def _pandas_grid(frame: Any) -> Grid:
    limits.check_shape("data frame", *frame.shape)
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


def _headed(file: str, names: Sequence[object], columns: Sequence[pl.Series]) -> Grid:
    cells = {
        str(place): pl.Series([str(name)]).append(column)
        for place, (name, column) in enumerate(zip(names, columns, strict=True))
    }
    return Grid(file, pl.DataFrame(cells), first_line=0)
