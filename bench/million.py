"""A check of a very long log, with its running totals."""

from collections.abc import Iterator
from pathlib import Path

from check import write_log
from timing import Timing, apart, command, python, seconds

VERDICTS = "spreadable.check('log.parquet').verdicts"


def once_started(log: Path) -> float:
    import spreadable

    spreadable.check([{"rate_gal_ac": 1}]).to_dict()
    return seconds(lambda _: spreadable.check(log).verdicts, 3)


def measure(folder: Path, scale: float) -> Iterator[Timing]:
    for shape in ("narrow", "wide"):
        for name in ("log.parquet", "log.csv"):
            apart(write_log, shape, rows := round(1_000_000 * scale), folder / name)
        work = f"{rows:,} {shape} rows"
        yield Timing(f"{work}, Parquet to verdicts, once started", apart(once_started, folder / "log.parquet")).within(
            2
        )
        yield python(f"{work}, Parquet to verdicts", folder, VERDICTS)
        yield command(f"{work}, CSV to CSV", folder, "check", "log.csv", "--format=csv").within(10, 2)
