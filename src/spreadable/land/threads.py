"""Runs Shapely over a long array in threads. Shapely releases the GIL, so the threads use several cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from spreadable.logic.columns import Ints

T = TypeVar("T")

_THREADS = 4
"""Some steps hold the GIL, so even two cores gain from this many threads."""
_MOST_ROWS = 250
_FEWEST_ROWS = 32


def in_batches(work: Callable[[Ints], T], size: int) -> Iterator[tuple[Ints, T]]:
    """Yield each run of rows from 0 to `size`, in order, with what `work` returns for it. There is at least one.

    The runs are the same on any machine. A prepared geometry builds its index on first use, so two runs must
    never share one.
    """
    count = max(1, size // _MOST_ROWS, min(_THREADS, size // _FEWEST_ROWS))
    batches = np.array_split(np.arange(size), count)
    if count == 1:
        yield batches[0], work(batches[0])
        return
    pool = ThreadPoolExecutor(_THREADS)
    try:
        yield from zip(batches, pool.map(work, batches), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
