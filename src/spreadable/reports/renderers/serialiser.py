"""Results as JSON and CSV, for other programs. Both can be written a piece at a time."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import methodcaller
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Self

from spreadable.files.safe_writing import write_rows

if TYPE_CHECKING:
    import polars as pl

BETWEEN = "; "
"""Between the members of a list, in a cell."""
_ROWS_AT_ONCE = 8_192


class CsvRows(NamedTuple):
    header: Iterable[str]
    rows: Iterable[Iterable[object]]

    @classmethod
    def of(cls, header: Sequence[str], records: Iterable[Mapping[str, object]]) -> Self:
        """Return some keys of each of `records`. A key that one lacks is an empty cell."""
        return cls(header, (map(each.get, header) for each in records))


def write_json(members: Mapping[str, object], out: BinaryIO) -> None:
    """Write a JSON object. Whatever has `to_dict` is written as that.

    A member that is an iterator is written as it is read, an element to a line. Such an element may be JSON in bytes.
    """
    encode = json.JSONEncoder(allow_nan=False, check_circular=False, default=methodcaller("to_dict")).encode
    out.write(b"{")
    for place, (key, value) in enumerate(members.items()):
        out.write(f"{', ' * bool(place)}{encode(key)}: ".encode())
        if not isinstance(value, Iterator):
            out.write(encode(value).encode())
            continue
        out.write(b"[")
        for number, each in enumerate(value):
            out.write((b",\n" if number else b"\n") + (each if isinstance(each, bytes) else encode(each).encode()))
        out.write(b"\n]")
    out.write(b"}\n")


def write_csv(table: "CsvRows | Iterator[pl.LazyFrame]", out: BinaryIO) -> None:
    """Write rows, or frames whose text is already safe in a spreadsheet. One is written while the next is made."""
    if isinstance(table, CsvRows):
        write_rows(out, table.header, (map(_cell, row) for row in table.rows))
        return
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(out.flush)
        for place, frame in enumerate(table):
            written.result()
            written = writer.submit(_write_frame, frame, out, header=not place)
        written.result()


def _write_frame(frame: "pl.LazyFrame", out: BinaryIO, *, header: bool) -> None:
    rows = frame.collect()
    for start in range(0, max(rows.height, 1), _ROWS_AT_ONCE):
        text = io.BytesIO()
        rows.slice(start, _ROWS_AT_ONCE).write_csv(text, include_header=header and not start, float_scientific=False)
        out.write(text.getbuffer())


def _cell(value: object) -> object:
    if isinstance(value, list | tuple):
        return BETWEEN.join(value)
    return ("yes" if value else "no") if isinstance(value, bool) else value
