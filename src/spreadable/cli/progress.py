"""Progress of long work, shown only on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from spreadable.progress import Progress


def zoning() -> AbstractContextManager[Progress]:
    return counting("Cutting fields into zones", shown_from=200)


@contextmanager
def counting(work: str, *, shown_from: int) -> Iterator[Progress]:
    done, line = 0, ""

    def clear() -> None:
        nonlocal line
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
        line = ""

    def advance(more: int, total: int) -> None:
        nonlocal done, line
        done += more
        if done >= total:
            clear()
        elif total >= shown_from and sys.stderr.isatty():
            line = f"{work}: {done:,} of {total:,}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        clear()
