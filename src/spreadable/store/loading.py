"""Reads a farm file. That changes nothing, and needs neither GDAL nor PROJ."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from spreadable.facts.farm import farm as farm_name
from spreadable.farm.kinds import TableKind
from spreadable.farm.names import Names
from spreadable.farm.several_fields import on_each_field
from spreadable.farm.snapshot import FarmSnapshot, unlogged
from spreadable.land.site import Features, Layer, Site
from spreadable.logic.terms import Rows, joined
from spreadable.store import change_journal, database, editing, geopackage, kept_forecasts, map_layers, provenance
from spreadable.store.completeness import CONFIRMABLE, StoredLayer, complete
from spreadable.store.geopackage import LazyList, StoredTable
from spreadable.store.log_entries import History, match, spelled
from spreadable.store.missing import what_is_missing
from spreadable.store.provenance import Origin
from spreadable.store.repeated_tracks import without_repeats


@dataclass(frozen=True, eq=False)
class StoredFarm:
    """A farm's snapshot, with the record of where its parts came from."""

    path: Path
    snapshot: FarmSnapshot
    layers: Mapping[Layer, StoredLayer]
    tables: Mapping[TableKind, StoredTable]
    history: History
    packed_coverages: Sequence[object]
    """For each row of the track table, its coverage as it is stored."""
    changes: Sequence[change_journal.Change] = ()
    """The last few, newest first."""

    def named(self, name: str | None) -> Self:
        """Return the farm under `name`, unless it has a name of its own."""
        farm = self.snapshot
        if not name or name == self.path.stem or farm_name in farm.settings:
            return self
        return replace(self, snapshot=replace(farm, name=name, settings={farm_name: name, **farm.settings}))

    def entries_repeated_by(self, sources: Iterable[object], rows: Rows) -> dict[int, int]:
        """Return the place in the log of the entry that each of `rows` repeats, if any of their `sources` is a file."""
        files = [Path(each) for each in sources if isinstance(each, str | PathLike) and Path(each).is_file()]
        log = self.tables[TableKind.LOG]
        if not files or not log.rows.size:
            return {}
        origins = [Origin.of(TableKind.LOG, each, self.path) for each in files]
        pairs = match(self.history, log.imports, origins, spelled(rows)).pairs
        places = {entry: place for place, entry in reversed(list(enumerate(self.snapshot.entries.tolist())))}
        return {row: places[each.entry] for row, each in pairs.items() if each.entry in places}


def load(file: str | PathLike[str]) -> StoredFarm:
    path = Path(file)
    with database.reading(path) as db:
        settings, answers = editing.read_settings(db), editing.read_answers(db)
        layers, history = {layer: StoredLayer.read(db, layer) for layer in Layer}, History.read(db)
        cells = {kind: history.current if kind is TableKind.LOG else geopackage.read(db, kind) for kind in TableKind}
        cells[TableKind.TRACK] = without_repeats(cells[TableKind.TRACK])
        tables = {kind: StoredTable.of(each, provenance.read(db, kind)) for kind, each in cells.items()}
        forecasts, changes = kept_forecasts.read(db), change_journal.latest(db, 5)
    fields = map_layers.merge_fields(layers[Layer.FIELDS].table, layers[Layer.FIELDS].imports)
    rows: dict[str, Rows] = {kind: table.rows for kind, table in tables.items()}
    entries, listed = tables[TableKind.LOG].ids, Names(fields.names)
    for kind in (TableKind.LOG, TableKind.CROPS, TableKind.SOIL_TESTS, TableKind.FERTILIZER):
        rows[kind], origin = on_each_field(rows[kind], listed)
        entries = entries[origin] if kind is TableKind.LOG and origin is not None else entries
    if len(only_tracked := unlogged(rows["track"], rows["log"], fields.names)):
        rows["log"] = joined([rows["log"], rows["track"].take(only_tracked)])
    packed = cells[TableKind.TRACK].column("coverage")
    farm = FarmSnapshot(
        name=str(settings.get(farm_name, path.stem)),
        settings=settings,
        site=_site(map_layers.with_boundaries(fields), layers),
        fields=fields.facts,
        tables=rows,
        entries=np.pad(entries, (0, len(only_tracked))),
        answers=answers,
        forecasts=forecasts,
        coverages=[partial(map_layers.unpack_coverage, each) for each in packed],
        origins=[
            f"{layer}: {origin} ({origin.time[:10]})"
            for layer, stored in layers.items()
            for origin in stored.imports.values()
        ],
    )
    missing = LazyList(partial(what_is_missing, farm, layers))
    return StoredFarm(path, replace(farm, missing=missing), layers, tables, history, packed, changes)


def _site(fields: Features, layers: Mapping[Layer, StoredLayer]) -> Site:
    others = {layer: each for layer, each in layers.items() if layer is not Layer.FIELDS}
    return Site(
        fields,
        features={layer: each.table.placed for layer, each in others.items() if each.table.has_place.any()},
        rasters={layer: list(each.rasters.values()) for layer, each in others.items() if each.rasters},
        complete={
            layer: complete(layer, each.table, each.imports, each.confirmation, fields.shapes)
            for layer, each in others.items()
            if layer in CONFIRMABLE
        },
    )
