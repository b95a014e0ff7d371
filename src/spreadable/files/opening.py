"""Opens users' files: their bytes, their text, and the limits on their size, which lie well above real use."""

import os
import re
import sys
from pathlib import Path

from spreadable.errors import InputError

FILE_BYTES = 2_000_000_000
UNPACKED_BYTES = 4_000_000_000
ROWS = 5_000_000
COLUMNS = 1_000
CELLS = 100_000_000
CELL_CHARACTERS = 2_000
"""The longest cell that is read for facts."""
LISTED_PROBLEMS = 200
"""The most problems listed for one column. The rest are only counted."""

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SMALL_BYTES, _SWELLING = 50_000_000, 200
_SMALL_AREA, _EMPTINESS = 5_000_000, 50


def check_bytes(name: str, size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(f"{name} is over the limit of {FILE_BYTES // 10**9} GB. Split it into smaller files.")


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    """Refuse a workbook that would swell too far. Real ones unpack to some 10 to 30 times their size."""
    if unpacked > min(UNPACKED_BYTES, max(_SMALL_BYTES, packed * _SWELLING)):
        raise InputError(
            f"{name} would swell from {packed:,} to {unpacked:,} bytes when unpacked, which is over the limit. "
            "Copy the table into a new workbook, or save it as CSV."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if rows > ROWS or columns > COLUMNS or rows * columns > CELLS:
        raise InputError(
            f"{name} spans {rows:,} rows by {columns:,} columns. The limits are {ROWS:,} rows, {COLUMNS:,} columns "
            f"and {CELLS:,} cells. Delete any stray cells far from the table, or split it."
        )


def check_sheet(name: str, rows: int, columns: int, filled: int) -> None:
    """Refuse a sheet that is too large or nearly empty. It loads as a rectangle, so a stray cell can cost gigabytes."""
    check_shape(name, rows, columns)
    if rows * columns > max(_SMALL_AREA, filled * _EMPTINESS):
        raise InputError(
            f"{name} spans {rows:,} rows by {columns:,} columns, but only {filled:,} cells are filled. "
            "Delete the stray cells far from the table."
        )


def read_bytes(path: str | os.PathLike[str]) -> tuple[str, bytes]:
    if path == "-":
        name, data = "standard input", sys.stdin.buffer.read(FILE_BYTES + 1)
    else:
        file = Path(path).expanduser()
        try:
            check_bytes(file.name, file.stat().st_size)
            name, data = file.name, file.read_bytes()
        except FileNotFoundError:
            raise InputError(f"There is no file {file}. Check its name and folder.") from None
        except OSError as error:
            cure = "Name a file in it." if file.is_dir() else "Close it if another program has it open."
            raise InputError(f"{file} cannot be opened: {error.strerror}. {cure}") from None
    check_bytes(name, len(data))
    return name, data


def decode(data: bytes) -> str:
    """Return the text of a file that was saved as Unicode or as Windows-1252."""
    import chardet

    found = chardet.detect(data, max_bytes=FILE_BYTES, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"] or "utf-8", "replace")


def first_characters(path: Path) -> str:
    """Return the printable ASCII at the start of a file, which is enough to tell XML and JSON from a table."""
    with path.open("rb") as file:
        return re.sub(rb"[^ -~\s]", b"", file.read(4096)).decode("ascii").lstrip()
