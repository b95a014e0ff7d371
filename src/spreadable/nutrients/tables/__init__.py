"""The publication's tables, and the crops that they cover. Each file's first line names its source."""

import csv
from functools import cache
from importlib.resources import files

from msgspec import Struct

Row = dict[str, str]


@cache
def table(name: str) -> list[Row]:
    return list(csv.DictReader(files(__package__).joinpath(f"{name}.csv").read_text("utf-8").splitlines()[1:]))


@cache
def rows(name: str, **wanted: str) -> list[Row]:
    return [row for row in table(name) if all(row[key] == value for key, value in wanted.items())]


FORAGE_LEGUMES = ("alfalfa", "clover", "vetch", "mixed")
PERENNIALS = (*FORAGE_LEGUMES, "grass")


class Crop(Struct, frozen=True):
    name: str
    family: str
    level: str
    """Its demand for P and K, from 1 to 4."""
    n_row: str
    rates_row: str
    removal_row: str
    straw_row: str
    straw_tons: str

    @property
    def fixes_nitrogen(self) -> bool:
        return self.family in (*FORAGE_LEGUMES, "soybean")


CROPS = {row["name"]: Crop(**row) for row in table("crops")}
