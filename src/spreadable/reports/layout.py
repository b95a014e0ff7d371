"""Plain text in paragraphs and columns, for a terminal."""

import textwrap
from collections.abc import Container, Iterable, Iterator, Sequence

from spreadable.phrases import plain

WIDTH = 118
LEAD = 24


def paragraph(text: str, indent: int = 0) -> Iterator[str]:
    yield from _wrap(text, " " * indent, " " * (indent + 2 * bool(indent)))


def columns(lines: Iterable[tuple[str, str]]) -> Iterator[str]:
    for lead, words in lines:
        yield from _wrap(words, f"  {plain(lead):<{LEAD - 1}} ", " " * (LEAD + 2))


def table(rows: Sequence[Sequence[str]], figures: Container[int] = ()) -> Iterator[str]:
    """The columns of `figures` are set to the right. A long name in the first gets a line of its own."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    widths[0] = min(widths[0], LEAD)
    for name, *rest in rows:
        if len(name) > LEAD:
            yield f"  {plain(name)}"
        cells = enumerate(zip([name * (len(name) <= LEAD), *rest], widths, strict=True))
        padded = (cell.rjust(width) if place in figures else cell.ljust(width) for place, (cell, width) in cells)
        yield plain(f"  {'  '.join(padded)}").rstrip()


def _wrap(text: str, first: str, rest: str) -> list[str]:
    text = plain(text)
    if len(first) + len(text) <= WIDTH:
        return [(first + text).rstrip()]
    return textwrap.wrap(
        text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False, break_long_words=False
    )
