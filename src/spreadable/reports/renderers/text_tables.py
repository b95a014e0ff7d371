"""A table as lines of text that fit a terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from spreadable.phrases import plain
from spreadable.reports.document import Table

_GAP = "  "
_SHORT_HEADER, _NAMING = 10, 2
_OVERHANG = 14
"""A table that is too wide by no more letters than this is left whole."""
_NARROWEST, _ROOMY = 24, 40
"""The least width of a wrapped column, and of one with long sentences."""


class _Column(NamedTuple):
    header: str
    cells: Sequence[str]
    is_right: bool

    @property
    def longest_cell(self) -> int:
        return max(len(line) for cell in self.cells for line in cell.split("\n"))

    @property
    def widest(self) -> int:
        """The width at which nothing is wrapped."""
        return max(len(self.header), self.longest_cell)

    @property
    def narrowest(self) -> int:
        cells = min(self.longest_cell, _ROOMY if self.longest_cell > 2 * _ROOMY else _NARROWEST)
        header = max(min(len(self.header), _SHORT_HEADER), len(self.header) // 2, *map(len, self.header.split()))
        return max(cells, header, 1)


def table_lines(table: Table, width: int) -> Iterator[str]:
    """Yield `table` in columns. One that is too wide loses its empty columns, is wrapped, and then is cut in parts."""
    right, cells = table.right, zip(*table.texts, strict=True)
    columns = [_Column(*each, place in right) for place, each in enumerate(zip(table.columns, cells, strict=True))]
    if _span([each.widest for each in columns]) > width:
        columns = [each for each in columns if any(each.cells)]
    for number, part in enumerate(_parts(columns, width)):
        yield from [""] * bool(number)
        widths = _widths(part, width)
        for row in zip(*((each.header, *each.cells) for each in part), strict=True):
            if number and not any(row[_NAMING:]):
                continue
            wrapped = (_wrapped(text, size) for text, size in zip(row, widths, strict=True))
            for line in zip_longest(*wrapped, fillvalue=""):
                fitted = zip(line, widths, part, strict=True)
                padded = (text.rjust(size) if each.is_right else text.ljust(size) for text, size, each in fitted)
                yield _GAP.join(("", *padded)).rstrip()


def wrapped_words(text: str, width: int, first: str = "", rest: str = "", *, break_long: bool = False) -> list[str]:
    """Return `text` in lines, led by `first` and then by `rest`. A citation is not parted from its "NR"."""
    whole = text.replace("NR ", "NR\N{NO-BREAK SPACE}")
    lines = textwrap.wrap(
        whole, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False, break_long_words=break_long
    )
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in lines]


def _wrapped(text: str, width: int) -> list[str]:
    lines = map(plain, text.split("\n"))
    return [
        each
        for line in lines
        for each in ([line] if len(line) <= width else wrapped_words(line, width, break_long=True))
    ]


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + len(_GAP) * len(widths)


def _parts(columns: list[_Column], width: int) -> list[list[_Column]]:
    """Return runs of columns that each fit. Each begins with the two that name a row."""
    if _span([each.narrowest for each in columns]) <= width + _OVERHANG:
        return [columns]
    naming, parts = columns[:_NAMING], [columns[:_NAMING]]
    for column in columns[_NAMING:]:
        if len(parts[-1]) > len(naming) and _span([each.narrowest for each in (*parts[-1], column)]) > width:
            parts.append([*naming])
        parts[-1].append(column)
    return parts


def _widths(columns: Sequence[_Column], width: int) -> list[int]:
    """Return the columns' widths. Spare room goes first to those that need least of it."""
    widths, widest = [each.narrowest for each in columns], [each.widest for each in columns]
    wanting = sorted(range(len(columns)), key=lambda place: widest[place] - widths[place])
    for served, place in enumerate(wanting):
        share = max(width - _span(widths), 0) // (len(wanting) - served)
        widths[place] = min(widest[place], widths[place] + share)
    return widths
