"""Timing the whole `spreadable` process. Peak memory comes from `wait4`, so this needs Linux or macOS."""

import multiprocessing
import os
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

COMMAND = Path(sysconfig.get_path("scripts"), "spreadable")


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float

    def row(self, work: str, goal_s: float, goal_gb: float = 2) -> str:
        met = "met" if self.seconds < goal_s and self.peak_gb < goal_gb else "missed"
        return f"| {work} | {' | '.join(f'{each:.2f}' for each in self)} | {goal_s:g} s, {goal_gb:g} GB: {met} |"


HEADER = "| Work | Seconds | CPU seconds | Peak GB | Goal |\n|---|--:|--:|--:|---|"


def apart(make: Callable[..., object], *arguments: object) -> None:
    """Makes the input in a process of its own, because a child's peak memory starts from its parent's."""
    maker = multiprocessing.Process(target=make, args=arguments)
    maker.start()
    maker.join()


def timed(folder: Path, *arguments: object, runs: int = 5) -> Timing:
    """The median of several runs in a folder. Bytecode is cached, as it is once installed."""
    return Timing(*map(statistics.median, zip(*(_once(folder, arguments) for _ in range(runs)), strict=True)))


def _once(folder: Path, arguments: tuple[object, ...]) -> Timing:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    with (folder / "output").open("wb") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [COMMAND, *map(str, arguments)], stdout=output, stderr=output, env=environment, cwd=folder
        )
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError((folder / "output").read_text()[-2_000:])
    return Timing(
        elapsed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )
