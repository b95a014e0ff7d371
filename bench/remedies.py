"""What remedies add to a check of 300 made-up applications, every one of them prohibited."""

import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import logs
import numpy as np
import polars as pl
from timing import Timing

import spreadable
from spreadable.auditing.checked_log import Workings, workings
from spreadable.judging.answers import results
from spreadable.remedies.search import remedied

ROWS, RUNS, GOAL_S = 300, 5, 2


def prohibited(shape: str) -> pl.DataFrame:
    """The narrow log gets thin soil, so that its rates and methods break something."""
    log = logs.SHAPES[shape](20 * ROWS)
    if shape == "narrow":
        log = log.with_columns(silurian=pl.lit("yes"), bedrock_ft=4, crop_cover=pl.lit("none"), texture=pl.lit("sand"))
    for _ in range(2):  # Thinning the log lowers its totals, so the second round drops what that has mended.
        log = log.filter(np.array(spreadable.check(log).verdicts) == "prohibited").head(ROWS + 100)
    return log.head(ROWS)


def seconds(log: pl.DataFrame, work: Callable[[Workings], Iterable[spreadable.Result]]) -> float:
    def once() -> float:
        checked, start = workings(spreadable.check(log)), time.perf_counter()
        list(work(checked))
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(RUNS))


def measure(_folder: Path) -> Iterator[Timing]:
    for shape in logs.SHAPES:
        log = prohibited(shape)
        bare = seconds(log, lambda checked: results(next(checked.pages())))
        more = seconds(log, lambda checked: remedied(checked.case, next(checked.pages()))) - bare
        yield Timing(f"What remedies add to {log.height} prohibited {shape} rows", more).within(GOAL_S)
