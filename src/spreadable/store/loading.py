"""Reads a farm file. That changes nothing, and needs neither GDAL nor PROJ."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numpy as np

from spreadable.actions import Import, SetRow
from spreadable.errors import Problem
from spreadable.facts import soil
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.facts.work import was_spread
from spreadable.farm.backdrop import Backdrop
from spreadable.farm.kinds import Kind, TableKind, spoken_kind
from spreadable.farm.row_keys import Listed, doubled, in_doubt, key_facts
from spreadable.farm.several_fields import on_each_field
from spreadable.farm.snapshot import FarmSnapshot, unlogged
from spreadable.land.distances import less_superseded
from spreadable.land.site import BACKDROP, Features, Layer, Lineage, Site
from spreadable.logic.columns import Choices
from spreadable.logic.terms import Rows, joined
from spreadable.phrases import some
from spreadable.store import (
    change_journal,
    database,
    field_changes,
    field_records,
    geopackage,
    kept_forecasts,
    map_layers,
    plan_versions,
    provenance,
)
from spreadable.store.completeness import CONFIRMABLE, StoredLayer, complete
from spreadable.store.fact_text import spelled
from spreadable.store.field_ground import FieldGround
from spreadable.store.geopackage import LazyList, StoredTable
from spreadable.store.log_entries import History, doubt_about
from spreadable.store.log_matching import match
from spreadable.store.missing import what_is_missing
from spreadable.store.provenance import Origin
from spreadable.store.repeated_tracks import without_repeats
from spreadable.store.typed_facts import answer_rows, read_answers, read_settings

T = TypeVar("T")
_Parts = dict[object, tuple[object, Any]]
"""Each part of a farm, with what it was made from."""
_JUDGED = [layer for layer in Layer if layer not in BACKDROP]
_OF_FIELDS = (TableKind.LOG, TableKind.CROPS, TableKind.SOIL_TESTS, TableKind.FERTILIZER)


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
    parts: _Parts = field(default_factory=dict, repr=False)
    """What the next load may use again."""

    def named(self, name: str | None) -> Self:
        """Return the farm under `name`, unless it has a name of its own."""
        farm = self.snapshot
        if not name or name == self.path.stem or farm_name in farm.settings:
            return self
        return replace(self, snapshot=replace(farm, name=name, settings={farm_name: name, **farm.settings}))

    def beside(self, sources: Iterable[object], rows: Rows) -> tuple[FarmSnapshot, dict[int, int]]:
        """Return the farm to check `rows` against, and the place in its log of the entry that each surely repeats.

        An entry that a row only may repeat counts possibly. Only rows with a file among their `sources` repeat any.
        """
        files = [Path(each) for each in sources if isinstance(each, str | PathLike) and Path(each).is_file()]
        log = self.tables[TableKind.LOG]
        if not files or not log.rows.size:
            return self.snapshot, {}
        origins = [Origin.of(TableKind.LOG, each, self.path) for each in files]
        farm = self.snapshot
        matches = match(self.history, log.imports, origins, spelled(rows), farm.field_names)
        if matches.doubtful:
            is_sure = ~np.isin(farm.entries, [each.entry or -1 for each in matches.doubtful.values()])
            own = farm.log.given(was_spread)
            spread = own.where(is_sure | own.stated, Choices.constant(was_spread.anything, farm.log.size))
            farm = replace(farm, tables={**farm.tables, TableKind.LOG: farm.log.changed({was_spread: spread})})
        places = {entry: place for place, entry in reversed(list(enumerate(self.snapshot.entries.tolist())))}
        return farm, {row: places[each.entry] for row, each in matches.pairs.items() if each.entry in places}


class _Layers(Mapping[Layer, StoredLayer]):
    """Every layer of a farm. One of the backdrop that holds anything is read when it is first asked for."""

    def __init__(self, path: Path, db: sqlite3.Connection, read: Mapping[Layer, StoredLayer], kept: _Parts) -> None:
        self._path, self._read, self._kept = path, dict(read), kept
        for layer in BACKDROP:
            if not _holds_any(db, layer):
                self._load(db, layer)

    def __getitem__(self, layer: Layer) -> StoredLayer:
        if layer in BACKDROP and layer not in self._read:
            with database.reading(self._path) as db:
                self._load(db, Layer(layer))
        return self._read[layer]

    def _load(self, db: sqlite3.Connection, layer: Layer) -> None:
        source = _source(db, layer)
        if layer not in self._kept or self._kept[layer][0] != source:
            self._kept[layer] = source, StoredLayer.read(db, layer)
        self._read[layer] = self._kept[layer][1]

    def __iter__(self) -> Iterator[Layer]:
        return iter(Layer)

    def __len__(self) -> int:
        return len(Layer)


def _holds_any(db: sqlite3.Connection, layer: Layer) -> bool:
    if db.execute("SELECT 1 FROM spreadable_imports WHERE kind = ?", [layer]).fetchone():
        return True
    table = geopackage.table_name(layer)
    return bool(geopackage.columns_of(db, table) and db.execute(f"SELECT 1 FROM {table}").fetchone())


def load(file: str | PathLike[str], last: StoredFarm | None = None) -> StoredFarm:
    """Read a farm. Each part that is as it was in the `last` reading is that same object, with all that it caches."""
    path, parts = Path(file), _Parts()

    def part(name: object, source: object, make: Callable[[], T]) -> T:
        kept = last.parts.get(name) if last else None
        parts[name] = kept if kept and kept[0] == source else (source, make())
        return cast(T, parts[name][1])

    with database.reading(path) as db:
        settings, answers = read_settings(db), read_answers(db)
        layers = {layer: part(layer, _source(db, layer), partial(StoredLayer.read, db, layer)) for layer in _JUDGED}
        every_layer = _Layers(path, db, layers, part("backdrop", None, _Parts))
        history = part("history", log_source := _source(db, TableKind.LOG), partial(History.read, db))
        tracks = part(
            "tracks", _source(db, TableKind.TRACK), lambda: without_repeats(geopackage.read(db, TableKind.TRACK))
        )

        def table(kind: TableKind) -> StoredTable:
            cells = (
                history.current
                if kind is TableKind.LOG
                else tracks
                if kind is TableKind.TRACK
                else geopackage.read(db, kind)
            )
            return StoredTable.of(cells, provenance.read(db, kind))

        sources = {kind: log_source if kind is TableKind.LOG else _source(db, kind) for kind in TableKind}
        tables = {kind: part(kind, source, partial(table, kind)) for kind, source in sources.items()}
        forecasts, changes = kept_forecasts.read(db), change_journal.latest(db, 5)
        plan = plan_versions.latest(db)
        own = layers[Layer.FIELDS]
        merged = part("merged", parts[Layer.FIELDS][0], partial(map_layers.merge_fields, own.table, own.imports))
        ground = part("ground", _ground_source(db, parts), partial(FieldGround.read, db, merged))
    fields, of_site = ground.fields, [ground, *(parts[layer][0] for layer in _JUDGED)]
    site_of = partial(_site, layers=layers, lineage=part("lineage", None, Lineage))
    site = part("site", of_site, lambda: site_of(map_layers.with_boundaries(fields)))
    with_pieces = part("pieces", of_site, lambda: ground.site(site_of, site.fields))
    entries, listed = tables[TableKind.LOG].ids, ground.names(answers)
    keyed_by: Listed = {soil.field: ground.names()}
    doubles = {kind: doubled(kind, keyed_by, each.rows, each.brought_by) for kind, each in tables.items()}
    rows: dict[str, Rows] = {kind: each.rows for kind, each in tables.items()}
    for kind in field_changes.OF_THE_GROUND if with_pieces else ():
        rows[kind] = part(
            (kind, "marks"), sources[kind], partial(field_changes.with_marks, rows[kind], tables[kind].ids)
        )
    rows = {kind: in_doubt(kind, rows[kind], doubles[kind]) for kind in tables}
    for kind in _OF_FIELDS:
        rows[kind], origin = on_each_field(rows[kind], listed)
        entries = entries[origin] if kind is TableKind.LOG and origin is not None else entries
    if len(only_tracked := unlogged(rows["track"], rows["log"], listed)):
        rows["log"] = joined([rows["log"], rows["track"].take(only_tracked)])
    packed = tracks.column("coverage")
    farm = FarmSnapshot(
        name=str(settings.get(farm_name, path.stem)),
        settings=settings,
        site=site,
        fields=fields.facts,
        listed=listed,
        pieces=ground.pieces(with_pieces, answers),
        tables=rows,
        entries=np.pad(entries, (0, len(only_tracked))),
        answers=answer_rows(answers, listed),
        forecasts=forecasts,
        plan=plan,
        backdrop=Backdrop(lambda layer: every_layer[layer].table.placed, lambda: every_layer[Layer.PHOTO].photo),
        coverages=[partial(map_layers.unpack_coverage, each) for each in packed],
        origins=[
            f"{layer}: {origin} ({origin.time[:10]})"
            for layer, stored in layers.items()
            for origin in stored.imports.values()
        ],
    )
    missing = LazyList(lambda: [*what_is_missing(farm, layers), *_doubts(tables, doubles, history)])
    return StoredFarm(path, replace(farm, missing=missing), every_layer, tables, history, packed, changes, parts)


def _source(db: sqlite3.Connection, kind: Kind) -> object:
    """Return a value that differs whenever anything stored of a kind does, and is much quicker to read than parse.

    While the log's triggers keep it append-only, its length and its last row stand for the whole.
    """
    table, where = geopackage.table_name(kind), "1"
    schema = db.execute("SELECT type, sql FROM sqlite_master WHERE tbl_name = ?", [table]).fetchall()
    if kind is TableKind.LOG and sum("RAISE(ABORT" in (sql or "") for _, sql in schema) == 2:
        schema += db.execute(f"SELECT count(*) FROM {table}")
        where = f"rowid = (SELECT max(rowid) FROM {table})"
    queries = (
        "SELECT * FROM spreadable_imports WHERE kind = ?1",
        "SELECT * FROM spreadable_confirmations WHERE kind = ?1",
        "SELECT id, west, north, cell, width, facts, length(cells) FROM spreadable_rasters WHERE kind = ?1",
        "SELECT * FROM gpkg_geometry_columns WHERE lower(table_name) = replace(?1, '-', '_')",
    )
    rows = db.execute(f"SELECT rowid, * FROM {table} WHERE {where}").fetchall() if schema else []
    return schema, rows, [db.execute(query, [kind]).fetchall() for query in queries]


def _ground_source(db: sqlite3.Connection, parts: _Parts) -> object:
    """Return what the fields' history is made from. An edit that is yet to be stored also rests on the tables."""
    stored = [geopackage.rows_of(db, table) for table in (field_records.FIELDS, field_records.BOUNDARIES)]
    return parts[Layer.FIELDS][0], stored, field_changes.is_kept(db) or object()


def _doubts(
    tables: Mapping[TableKind, StoredTable], doubles: Mapping[TableKind, list[list[list[int]]]], history: History
) -> Iterator[Problem]:
    """Yield the rows and entries that count as doubtful until they are settled."""
    for kind, copies in doubles.items():
        if keys := [key_facts(kind, tables[kind].rows, each[-1][0]) for each in copies]:
            yield Problem(
                f"Which {spoken_kind(kind)} are right for {some([' '.join(key.values()) for key in keys])}? "
                "Several imports brought each, so they count as doubtful.",
                "Import a file that has the right rows, or set each one to keep its latest.",
                actions=(Import(kind), SetRow(kind, keys[0])),
            )
    yield from map(doubt_about, history.in_doubt)


def _site(fields: Features, layers: Mapping[Layer, StoredLayer], lineage: Lineage) -> Site:
    others = {layer: each for layer, each in layers.items() if layer is not Layer.FIELDS}
    features = {layer: each.table.placed for layer, each in others.items() if each.table.has_place.any()}
    return Site(
        fields,
        features={layer: less_superseded(each) if layer is Layer.WELLS else each for layer, each in features.items()},
        rasters={layer: list(each.rasters.values()) for layer, each in others.items() if each.rasters},
        complete={
            layer: complete(layer, each.table, each.imports, each.confirmation, fields.shapes)
            for layer, each in others.items()
            if layer in CONFIRMABLE
        },
        lineage=lineage,
    )
