"""The audit of many farms: copies of the made-up dairy, and as many plain logs of 100 rows."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from timing import Timing, apart, command


def write_state(folder: Path, each: int) -> None:
    import logs

    from spreadable import demo

    (state := folder / "state").mkdir()
    farm, log = demo(folder / "demo").farm.path, logs.wide(100 * each)
    for number in range(each):
        shutil.copy(farm, state / f"farm {number}.gpkg")
        log[number::each].write_csv(state / f"log {number}.csv")


def measure(folder: Path, scale: int) -> Iterator[Timing]:
    apart(write_state, folder, each := 15 * scale)
    yield command(f"Audit of {each} farm files and {each} logs", folder, "audit", "state", "-o", "state.html")
