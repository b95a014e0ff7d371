"""Time the whole `spreadable check` process on made-up logs, from start-up to the last byte written.

    python bench/check.py            every case
    python bench/check.py --small    only the logs of 300 rows

Each figure is the median of several runs. Peak memory comes from `wait4`, so this needs Linux or macOS.
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

COMMAND = Path(sysconfig.get_path("scripts"), "spreadable")
SHAPES = ("narrow", "wide")
GB = 1e9


@dataclass(frozen=True)
class Case:
    rows: int
    formats: tuple[str, ...]
    runs: int
    goal_s: float
    goal_gb: float = 2


SMALL = Case(300, ("text", "csv", "json"), runs=5, goal_s=1)
LARGE = Case(1_000_000, ("csv",), runs=3, goal_s=10)


def write_log(shape: str, rows: int, path: Path) -> None:
    import logs

    logs.SHAPES[shape](rows).write_csv(path)


def make_log(shape: str, rows: int, folder: Path) -> Path:
    """In a process of its own, because a child's peak memory starts from its parent's."""
    path = folder / f"made-up-{shape}-{rows}.csv"
    maker = multiprocessing.Process(target=write_log, args=(shape, rows, path))
    maker.start()
    maker.join()
    return path


def run(log: Path, format_: str, *options: str | Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and the peak memory in GB. Bytecode is cached, as it is once installed."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(log.parent / "bytecode")}
    with (log.parent / "output").open("wb") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [COMMAND, "check", log, "--format", format_, *options], stdout=output, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return elapsed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / GB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--small", action="store_true", help="skip the logs of a million rows")
    cases = [SMALL] if parser.parse_args().small else [SMALL, LARGE]

    print("| Made-up log | Rows | Format | Seconds | CPU seconds | Peak GB | Goal |")
    print("|---|--:|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        run(make_log(SHAPES[0], SMALL.rows, Path(folder)), "text")
        for case in cases:
            for shape in SHAPES:
                log = make_log(shape, case.rows, Path(folder))
                for format_ in case.formats:
                    runs = [run(log, format_) for _ in range(case.runs)]
                    elapsed, cpu, peak = map(statistics.median, zip(*runs, strict=True))
                    met = "met" if elapsed < case.goal_s and peak < case.goal_gb else "missed"
                    figures = f"{elapsed:.2f} | {cpu:.2f} | {peak:.2f}"
                    goal = f"{case.goal_s} s, {case.goal_gb} GB: {met}"
                    print(f"| {shape} | {case.rows:,} | {format_} | {figures} | {goal} |", flush=True)


if __name__ == "__main__":
    main()
