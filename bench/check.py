"""Time the whole `spreadable check` process on made-up logs, from start-up to the last byte written.

python bench/check.py            every case
python bench/check.py --small    only the logs of 300 rows
"""

import argparse
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from timing import HEADER, apart, timed

SHAPES = ("narrow", "wide")


@dataclass(frozen=True)
class Case:
    rows: int
    formats: tuple[str, ...]
    runs: int
    goal_s: float


SMALL = Case(300, ("text", "csv", "json"), runs=5, goal_s=1)
LARGE = Case(1_000_000, ("csv",), runs=3, goal_s=10)


def write_log(shape: str, rows: int, path: Path) -> None:
    import logs

    logs.SHAPES[shape](rows).write_csv(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--small", action="store_true", help="skip the logs of a million rows")
    cases = [SMALL] if parser.parse_args().small else [SMALL, LARGE]

    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        for case, shape in product(cases, SHAPES):
            apart(write_log, shape, case.rows, Path(folder, "log.csv"))
            for format_ in case.formats:
                timing = timed(Path(folder), "check", "log.csv", "--format", format_, runs=case.runs)
                print(timing.row(f"{case.rows:,} {shape} rows to {format_}", case.goal_s), flush=True)


if __name__ == "__main__":
    main()
