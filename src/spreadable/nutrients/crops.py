"""The crops that the tables cover."""

from dataclasses import dataclass

from spreadable.nutrients.tables import table

FORAGE_LEGUMES = ("alfalfa", "clover", "vetch", "mixed")
PERENNIALS = (*FORAGE_LEGUMES, "grass")


@dataclass(frozen=True)
class Crop:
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
