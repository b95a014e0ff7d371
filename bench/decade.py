"""A made-up farm of 600 fields, ten years and 30,000 passes: one change, one check, one record and a whole audit."""

import resource
import sys
from collections.abc import Iterator
from pathlib import Path

from farm import LOGGED, decade
from timing import Timing, apart, command, seconds

RUNS = 5


def in_one_process(path: Path) -> list[Timing]:
    """Each check is the first after a change, so it pays for reading the farm again."""
    from spreadable import Farm

    farm = Farm(path)
    field = farm.fields[0]
    job = {**LOGGED, "field": field, "date": "2026-10-26", "source": "Main pit", "rate_gal_ac": 3_000}

    def change(run: int) -> None:
        farm.set_row("crops", {"field": field, "crop_year": 2026, "actual_yield": 20 + run})

    def check_after(run: int) -> float:
        change(run)
        return seconds(lambda _: farm.check(set=job).verdicts, 1)

    farm.check(set=job)
    changing = seconds(change, RUNS)
    checking = sorted(map(check_after, range(RUNS)))[RUNS // 2]
    recording = seconds(lambda _: farm.audit_added(farm.record(job)).headline, RUNS)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return [
        Timing("Ten years: set a row, in a running process", changing, peak).within(0.3, 1),
        Timing("Ten years: then check one job", checking, peak).within(0.2, 1),
        Timing("Ten years: record a pass, with its verdict", recording, peak).within(3),
    ]


def measure(folder: Path) -> Iterator[Timing]:
    path = apart(decade, folder)
    yield from apart(in_one_process, path)
    yield command("Ten years: audit", folder, "audit", path.name).within(30, 1.5)
