"""Plain text in two columns, for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator

WIDTH = 118
LEAD = 24
_CONTROL = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], " ")


def plain(text: str) -> str:
    """A user's text, with nothing in it that a terminal would obey."""
    return text.translate(_CONTROL)


def paragraph(text: str, indent: int = 0) -> Iterator[str]:
    yield from _wrap(text, " " * indent, " " * (indent + 2 * bool(indent)))


def columns(lines: Iterable[tuple[str, str]]) -> Iterator[str]:
    for lead, words in lines:
        yield from _wrap(words, f"  {plain(lead):<{LEAD - 1}} ", " " * (LEAD + 2))


def _wrap(text: str, first: str, rest: str) -> list[str]:
    text = plain(text)
    if len(first) + len(text) <= WIDTH:
        return [(first + text).rstrip()]
    return textwrap.wrap(
        text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False, break_long_words=False
    )
