"""A farm as it stood at one moment. Loading it changes nothing, and needs neither GDAL nor PROJ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from spreadable.errors import InputError
from spreadable.facts.fact import Fact, NumberFact
from spreadable.facts.farm import farm
from spreadable.facts.soil import field
from spreadable.farm import answers, forecasts, settings
from spreadable.farm.completeness import CONFIRMABLE, complete
from spreadable.farm.fields import merged, with_boundaries
from spreadable.farm.forecasts import Kept
from spreadable.farm.gaps import gaps
from spreadable.farm.holdings import Holding
from spreadable.farm.kinds import TableKind
from spreadable.farm.log.history import History
from spreadable.farm.log.tracks import unlogged
from spreadable.farm.store import database, origins, storage
from spreadable.farm.store.tables import TableHolding
from spreadable.farm.wording import command
from spreadable.judging.known import Value
from spreadable.land.site import Layer, Site, Zones
from spreadable.logic.columns import Ints, name_key
from spreadable.logic.terms import Rows, joined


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
    history: History
    coverages: Sequence[object]
    """For each row of the tracks, as it is stored."""
    answers: Rows
    zoned: tuple[Mapping[NumberFact, Sequence[float]], Zones] | None = None
    """Some cuts, and every field's zones at them, where many jobs are to be judged on one map."""

    @cached_property
    def tables(self) -> Mapping[str, Rows]:
        """Each plain table by its kind, with the rows of all its imports in order. The log ends with the passes that
        only a track shows."""
        tables: dict[str, Rows] = {kind: holding.rows for kind, holding in self.held_tables.items()}
        if len(extra := unlogged(tables["track"], tables["log"])):
            tables["log"] = joined([tables["log"], tables["track"].take(extra)])
        return tables

    @property
    def entries(self) -> Ints:
        """For each row of the log, the number of its entry. A track's pass has 0."""
        numbers = self.held_tables[TableKind.LOG].ids
        return np.pad(numbers, (0, self.tables["log"].size - len(numbers)))

    @property
    def name(self) -> str:
        return str(self.settings.get(farm, self.path.stem))

    def named(self, name: str | None) -> Self:
        """Unless it has a name of its own."""
        return replace(self, settings={farm: name, **self.settings}) if name and name != self.path.stem else self

    @property
    def unbounded(self) -> list[str]:
        """The names of the fields that have no boundary."""
        return [self.fields[field].at(row) for row in range(len(self.site.fields), self.fields.size)]

    def places_of(self, chosen: Sequence[str]) -> list[int]:
        """Among the fields, by name. With no names, every one."""
        names = [self.fields[field].at(row) for row in range(self.fields.size)]
        if not names:
            raise InputError(f"{self.path} has no fields. Add them with: {command('import', self.path, 'fields FILE')}")
        places = {name_key(name): place for place, name in enumerate(names)}
        for name in chosen:
            if name_key(name) not in places:
                (nearest,) = get_close_matches(name, names, 1, 0)
                raise InputError(f'{self.path} has no field "{name}". The nearest is "{nearest}".')
        return list(dict.fromkeys(places[name_key(name)] for name in chosen or names))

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
        history = History.read(db)
        stored = {kind: history.current if kind is TableKind.LOG else storage.read(db, kind) for kind in TableKind}
        tables = {kind: TableHolding.of(rows, origins.read(db, kind)) for kind, rows in stored.items()}
        kept, answered = forecasts.read(db), answers.read(db)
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
    return Contents(
        Path(path),
        own,
        site,
        every_field.facts,
        held,
        tables,
        kept,
        history,
        stored[TableKind.TRACK].column("coverage"),
        answered,
    )
