"""The publication's tables. Each file's first line names its source."""

import csv
from functools import cache
from importlib.resources import files

Row = dict[str, str]


@cache
def table(name: str) -> list[Row]:
    return list(csv.DictReader(files(__package__).joinpath(f"{name}.csv").read_text("utf-8").splitlines()[1:]))


@cache
def rows(name: str, **wanted: str) -> list[Row]:
    return [row for row in table(name) if all(row[key] == value for key, value in wanted.items())]
