"""All that a farm file holds of one layer."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from spreadable.farm import completeness, layers, origins
from spreadable.farm.completeness import Confirmation
from spreadable.farm.layers import Table
from spreadable.farm.origins import Origin
from spreadable.land.site import Layer, Raster

_NAMED = 5


@dataclass(frozen=True)
class Holding:
    table: Table
    imports: dict[int, Origin]
    rasters: dict[int, Raster]
    """By import."""
    confirmation: Confirmation | None

    @classmethod
    def read(cls, db: sqlite3.Connection, layer: Layer) -> "Holding":
        table = layers.read(db, layer)
        rasters = dict(layers.read_rasters(db, layer))
        return cls(table, origins.read(db, layer), rasters, completeness.confirmation(db, layer, table))

    @property
    def is_empty(self) -> bool:
        return not (len(self.table.rows) or self.rasters)


def some(names: Sequence[str]) -> str:
    """The first few of what may be thousands."""
    shown = ", ".join(f'"{name}"' for name in names[:_NAMED])
    return f"{shown} and {len(names) - _NAMED:,} more" if len(names) > _NAMED else shown


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def command(verb: str, farm: object, rest: str) -> str:
    """A command that can be pasted into a shell, on Windows too."""
    name = f'"{farm}"' if " " in str(farm) else farm
    return f"spreadable {verb} {name} {rest}"
