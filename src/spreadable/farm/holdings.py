"""All that a farm file holds of one layer."""

import sqlite3
from dataclasses import dataclass

from spreadable.farm import completeness
from spreadable.farm.completeness import Confirmation
from spreadable.farm.store import layers, origins
from spreadable.farm.store.layers import Table
from spreadable.farm.store.origins import Origin
from spreadable.land.site import Layer, Raster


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
