"""Opens any table file. Its content tells its format, whatever its name ends in."""

import io
import os
import sys
from pathlib import Path

import polars as pl

from spreadable.errors import InputError
from spreadable.files.sheets import limits
from spreadable.files.sheets.delimited import read_delimited
from spreadable.files.sheets.frames import frame_grid
from spreadable.files.sheets.grid import Grid

__all__ = ["Grid", "read_bytes", "read_grids"]

_ZIP, _OLE, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"


def read_grids(path: str | os.PathLike[str]) -> list[Grid]:
    """The visible sheets of a workbook, or the one table of another file. "-" is standard input."""
    name, data = read_bytes(path)
    if data.startswith((_ZIP, _OLE)):
        from spreadable.files.sheets.workbooks import read_workbook  # Its imports would slow every check of a CSV file.

        return read_workbook(name, data)
    if data.startswith(_PARQUET):
        return [_read_parquet(name, data)]
    return [read_delimited(name, data)]


def read_bytes(path: str | os.PathLike[str]) -> tuple[str, bytes]:
    if path == "-":
        name, data = "standard input", sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    else:
        file = Path(path).expanduser()
        try:
            limits.check_bytes(file.name, file.stat().st_size)
            name, data = file.name, file.read_bytes()
        except FileNotFoundError:
            raise InputError(f"There is no file {file}. Check its name and folder.") from None
        except OSError as error:
            cure = "Name a file in it." if file.is_dir() else "Close it if another program has it open."
            raise InputError(f"{file} cannot be opened: {error.strerror}. {cure}") from None
    limits.check_bytes(name, len(data))
    return name, data


def _read_parquet(name: str, data: bytes) -> Grid:
    try:
        table = pl.scan_parquet(io.BytesIO(data))
        limits.check_shape(name, table.select(pl.len()).collect().item(), len(table.collect_schema()))
        return frame_grid(table.collect(), name)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}). Export it again.") from None
