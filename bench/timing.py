"""Timing whole processes. Peak memory comes from `wait4`, so this needs Linux or macOS."""

import multiprocessing
import os
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

COMMAND = Path(sysconfig.get_path("scripts"), "spreadable")
HEADER = "| Work | Seconds | Peak GB | Goal | |\n|---|--:|--:|---|---|"
_RUNS, _ENOUGH_S = 5, 20
"""The median of so many runs counts, or of fewer once they have taken this long."""


class Timing(NamedTuple):
    work: str
    seconds: float
    peak_gb: float = 0
    goal: str = ""
    met: bool = False

    def within(self, seconds: float, gb: float = 0) -> "Timing":
        goal = f"{seconds:g} s" + f", {gb:g} GB" * bool(gb)
        return self._replace(goal=goal, met=self.seconds < seconds and (not gb or self.peak_gb < gb))

    @property
    def row(self) -> str:
        memory, verdict = f"{self.peak_gb:.2f}" * bool(self.peak_gb), "met" if self.met else "missed" * bool(self.goal)
        return f"| {self.work} | {self.seconds:.3g} | {memory} | {self.goal} | {verdict} |"


def apart(work: Callable[..., T], *arguments: object) -> T:
    """In a process of its own, because a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *arguments).result()


def command(work: str, folder: Path, *arguments: object) -> Timing:
    return _median(work, folder, [COMMAND, *arguments])


def python(work: str, folder: Path, code: str) -> Timing:
    return _median(work, folder, [sys.executable, "-c", f"import spreadable; {code}"])


def seconds(act: Callable[[int], object], runs: int) -> float:
    """The median, within this process."""

    def once(run: int) -> float:
        start = time.perf_counter()
        act(run)
        return time.perf_counter() - start

    return statistics.median(map(once, range(runs)))


def _median(work: str, folder: Path, arguments: list[object]) -> Timing:
    runs: list[tuple[float, float]] = []
    while len(runs) < _RUNS and sum(seconds for seconds, _ in runs) < _ENOUGH_S:
        runs.append(_once(folder, arguments))
    return Timing(work, *map(statistics.median_low, zip(*runs, strict=True)))


def _once(folder: Path, arguments: list[object]) -> tuple[float, float]:
    """Bytecode is cached, as it is once installed. The memory is that of the largest process."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with (folder / "output").open("wb") as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, arguments)), stdout=output, stderr=output, env=environment, cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError((folder / "output").read_text()[-2_000:])
    return elapsed, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
