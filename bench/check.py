"""A check of a short log, from start-up to the last byte written."""

from collections.abc import Iterator
from pathlib import Path

from timing import Timing, apart, command, python


def write_log(shape: str, rows: int, path: Path) -> None:
    import logs

    log = logs.SHAPES[shape](rows)
    (log.write_parquet if path.suffix == ".parquet" else log.write_csv)(path)


def measure(folder: Path, scale: int) -> Iterator[Timing]:
    for shape in ("narrow", "wide"):
        apart(write_log, shape, rows := 300 * scale, folder / "log.csv")
        for format_ in ("csv", "text", "json"):
            work = f"{rows:,} {shape} rows to {format_}"
            taken = command(work, folder, "check", "log.csv", "--format", format_)
            yield taken.within(1) if format_ == "text" else taken
    yield python("Importing NumPy and Polars, and no more", folder, "import numpy, polars")._replace(peak_gb=0)
