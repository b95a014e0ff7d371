"""Progress of long work, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SHOWN_FROM = 200


@contextmanager
def zoning() -> Iterator[Callable[[int, int], None]]:
    done, line = 0, ""

    def advance(more: int, fields: int) -> None:
        nonlocal done, line
        done += more
        if fields >= SHOWN_FROM and sys.stderr.isatty():
            line = f"Cutting fields into zones: {done:,} of {fields:,}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
