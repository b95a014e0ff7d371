"""A farm as it stood at one moment. Loading it changes nothing, and needs neither GDAL nor PROJ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from spreadable.facts.fact import Fact
from spreadable.facts.farm import farm
from spreadable.facts.soil import field
from spreadable.farm import database, forecasts, settings
from spreadable.farm.completeness import CONFIRMABLE, complete
from spreadable.farm.fields import merged, with_boundaries
from spreadable.farm.forecasts import Kept
from spreadable.farm.gaps import gaps
from spreadable.farm.holdings import Holding
from spreadable.farm.kinds import TableKind
from spreadable.farm.tables import TableHolding
from spreadable.judging.known import Value
from spreadable.land.site import Layer, Site
from spreadable.logic.columns import Texts
from spreadable.logic.terms import Rows


@dataclass(frozen=True)
class Contents:
    path: Path
    settings: dict[Fact[Any], Value]
    """The farm's own facts, which yield to those from anywhere else."""
    site: Site
    fields: Rows
    """Every field's name and facts: first the site's, in its order, and then those with no boundary."""
    held: Mapping[Layer, Holding]
    held_tables: Mapping[TableKind, TableHolding]
    forecasts: Sequence[Kept]
    """In the order issued."""

    @cached_property
    def tables(self) -> Mapping[str, Rows]:
        """Each plain table by its kind, with the rows of all its imports in order."""
        return {kind: holding.rows for kind, holding in self.held_tables.items()}

    @property
    def log_digests(self) -> Texts:
        """For each row of the log, the SHA-256 of the file that it came from."""
        return self.held_tables[TableKind.LOG].of_origins(lambda origin: origin.digest or "")

    @property
    def log_paths(self) -> Texts:
        """For each row of the log, the resolved path of the file that it came from."""
        return self.held_tables[TableKind.LOG].of_origins(lambda origin: str(origin.resolved(self.path)))

    @property
    def name(self) -> str:
        return str(self.settings.get(farm, self.path.stem))

    @property
    def unbounded(self) -> list[str]:
        """The names of the fields that have no boundary."""
        return [self.fields[field].at(row) for row in range(len(self.site.fields), self.fields.size)]

    @cached_property
    def missing(self) -> list[str]:
        return list(gaps(self))

    @property
    def origins(self) -> list[str]:
        return [
            f"{layer}: {origin} ({origin.time[:10]})"
            for layer, holding in self.held.items()
            for origin in holding.imports.values()
        ]


def load(path: str | PathLike[str]) -> Contents:
    with database.reading(Path(path)) as db:
        own, held = settings.read(db), {layer: Holding.read(db, layer) for layer in Layer}
        tables = {kind: TableHolding.read(db, kind) for kind in TableKind}
        kept = forecasts.read(db)
    every_field = merged(held[Layer.FIELDS].table, held[Layer.FIELDS].imports)
    fields = with_boundaries(every_field)
    others = {layer: holding for layer, holding in held.items() if layer is not Layer.FIELDS}
    site = Site(
        fields,
        features={layer: each.table.placed for layer, each in others.items() if each.table.has_place.any()},
        rasters={layer: list(each.rasters.values()) for layer, each in others.items() if each.rasters},
        complete={
            layer: complete(layer, each.table, each.imports, each.confirmation, fields.shapes)
            for layer, each in others.items()
            if layer in CONFIRMABLE
        },
    )
    return Contents(Path(path), own, site, every_field.facts, held, tables, kept)
