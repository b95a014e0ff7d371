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
from spreadable.evaluate.evaluation import Evaluation, evaluate
from spreadable.evaluate.results import detached
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.job_logs import read_job_logs
from spreadable.law import books
from spreadable.remedies.search import with_remedies

ROWS, RUNS, GOAL_S = 300, 5, 2


def prohibited(shape: str) -> pl.DataFrame:
    """The narrow log gets thin soil, so that its rates and methods break something."""
    log = logs.SHAPES[shape](20 * ROWS)
    if shape == "narrow":
        log = log.with_columns(silurian=pl.lit("yes"), bedrock_ft=4, crop_cover=pl.lit("none"), texture=pl.lit("sand"))
    for _ in range(2):  # Thinning the log lowers its totals, so the second round drops what that has mended.
        log = log.filter(np.array(spreadable.check(log).verdicts) == "prohibited").head(ROWS + 100)
    return log.head(ROWS)


def seconds(log: pl.DataFrame, work: Callable[[Evaluation], Iterable[spreadable.Result]]) -> float:
    def once() -> float:
        evaluation, start = evaluate(books.load(), FarmSnapshot(), read_job_logs(log).jobs), time.perf_counter()
        detached(work(evaluation))
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(RUNS))


def measure(_folder: Path) -> Iterator[Timing]:
    for shape in logs.SHAPES:
        log = prohibited(shape)
        bare = seconds(log, Evaluation.results)
        more = seconds(log, with_remedies) - bare
        yield Timing(f"What remedies add to {log.height} prohibited {shape} rows", more).within(GOAL_S)
