"""Reads a farm file. That changes nothing, and needs neither GDAL nor PROJ."""

import hashlib
import marshal
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spreadable.actions import Import, SetRow
from spreadable.errors import Problem
from spreadable.facts import soil
from spreadable.facts.whole_farm import farm as farm_name
from spreadable.facts.work import was_spread
from spreadable.farm.backdrop import Backdrop
from spreadable.farm.kinds import Kind, TableKind, spoken_kind
from spreadable.farm.names import Names, grouped
from spreadable.farm.row_keys import Doubles, Listed, doubled, in_doubt, key_facts
from spreadable.farm.several_fields import on_each_field
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.land.distances import less_superseded
from spreadable.land.site import BACKDROP, Features, Layer, Lineage, Site
from spreadable.logic.columns import Choices, Ints, Texts
from spreadable.logic.terms import Rows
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
from spreadable.store.fact_text import spelled, to_frame
from spreadable.store.field_ground import FieldGround
from spreadable.store.geopackage import LazyList, RawRows, StoredTable
from spreadable.store.log_entries import History, doubt_about
from spreadable.store.log_matching import match
from spreadable.store.missing import what_is_missing
from spreadable.store.provenance import Origin
from spreadable.store.repeated_tracks import without_repeats
from spreadable.store.typed_facts import answer_rows, read_answers, read_settings

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")
_JUDGED = [layer for layer in Layer if layer not in BACKDROP]
_WITHOUT_REFERENCES = 2
"""The last version of `marshal` that writes equal values alike."""


class Parts(dict[object, tuple[object, Any]]):
    """A cache of a farm's parts by name, each with the source that it was made from."""

    def made(self, name: object, source: object, make: Callable[[], T]) -> T:
        """Return a part. It is made anew only if its source has changed."""
        if name not in self or self[name][0] != source:
            self[name] = source, make()
        return cast(T, self[name][1])


class StoredFarm(Struct, frozen=True, eq=False):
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

    def __repr__(self) -> str:
        return f"<StoredFarm: {self.path}>"

    def named(self, name: str | None) -> Self:
        """Return the farm under `name`, unless it has a name of its own."""
        farm = self.snapshot
        if not name or name == self.path.stem or farm_name in farm.settings:
            return self
        return replace(self, snapshot=replace(farm, name=name, settings={farm_name: name, **farm.settings}))

    def frame(self, kind: Kind) -> "pl.DataFrame":
        """Return a table, or a layer's attributes, with row numbers first. A field has its first row's number."""
        if isinstance(kind, TableKind):
            table = self.tables[kind]
            return to_frame(table.rows, {"entry" if kind is TableKind.LOG else "row": table.ids.tolist()})
        held, farm = self.layers[kind].table, self.snapshot
        if kind is not Layer.FIELDS:
            return to_frame(held.rows.facts, {"row": held.ids.tolist(), "name": held.rows.names})
        names = [*farm.site.fields.names, *farm.unbounded]
        rows = grouped(Names(names).places(Texts.of(map_layers.field_labels(held.rows.names, held.ids))))
        return to_frame(farm.fields, {"row": [held.ids.item(rows[at][0]) for at in range(len(names))], "field": names})

    def beside(self, sources: Iterable[object], rows: Rows) -> tuple[FarmSnapshot, dict[int, int]]:
        """Return the snapshot to check `rows` against, and a map from each row that repeats an entry to its log index.

        An entry that a row only may repeat is marked as possibly spread. Nothing is matched unless `sources` has a
        file.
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
    """Every layer of a farm. A backdrop layer that is not empty is read on first use."""

    def __init__(self, path: Path, db: sqlite3.Connection, read: Mapping[Layer, StoredLayer], kept: Parts) -> None:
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
        self._read[layer] = self._kept.made(layer, _source(db, layer), partial(StoredLayer.read, db, layer))

    def __iter__(self) -> Iterator[Layer]:
        return iter(Layer)

    def __len__(self) -> int:
        return len(Layer)


def _holds_any(db: sqlite3.Connection, layer: Layer) -> bool:
    if db.execute("SELECT 1 FROM spreadable_imports WHERE kind = ?", [layer]).fetchone():
        return True
    table = geopackage.table_name(layer)
    return bool(geopackage.columns_of(db, table) and db.execute(f"SELECT 1 FROM {table}").fetchone())


def load(file: str | PathLike[str], kept: Parts | None = None) -> StoredFarm:
    """Read a farm.

    Pass the same `kept` each time to reuse the parts that have not changed, with all that they cache.
    """
    path, parts = Path(file), Parts() if kept is None else kept
    with database.reading(path, with_history=True) as db:
        sources = {kind: kept is not None and _source(db, kind) for kind in (*_JUDGED, *TableKind)}

        def part(name: object, kind: Kind, make: Callable[..., T], *arguments: object) -> T:
            return parts.made(name, sources[kind], partial(make, *arguments))

        layers = {layer: part(layer, layer, StoredLayer.read, db, layer) for layer in _JUDGED}
        every_layer = _Layers(path, db, layers, parts.made("backdrop", None, Parts))
        history = part("history", TableKind.LOG, History.read, db)
        tracks = part("tracks", TableKind.TRACK, lambda: without_repeats(geopackage.read(db, TableKind.TRACK)))
        tables = {kind: part(kind, kind, _read_table, db, kind, history, tracks) for kind in TableKind}
        own = layers[Layer.FIELDS]
        merged = part("merged", Layer.FIELDS, map_layers.merge_fields, own.table, own.imports)
        records = [geopackage.rows_of(db, table) for table in (field_records.FIELDS, field_records.BOUNDARIES)]
        ground = parts.made(
            "ground", (sources[Layer.FIELDS], records), lambda: FieldGround(merged, field_records.read(db))
        )
        settings, answers, plan = read_settings(db), read_answers(db), plan_versions.latest(db)
        forecasts, changes = kept_forecasts.read(db), change_journal.latest(db, 5)

    fields, of_site = ground.fields, [ground, *map(sources.get, _JUDGED)]
    site_of = partial(_site, layers=layers, lineage=parts.made("lineage", None, Lineage))
    site = parts.made("site", of_site, lambda: site_of(map_layers.with_boundaries(fields)))
    with_pieces = parts.made("pieces", of_site, lambda: ground.site(site_of, site.fields))

    rows = {kind: each.rows for kind, each in tables.items()}
    for kind in field_changes.OF_THE_GROUND if with_pieces else ():
        rows[kind] = part((kind, "marks"), kind, field_changes.with_marks, rows[kind], tables[kind].ids)
    keyed_by: Listed = {soil.field: ground.names()}
    doubles = {kind: doubled(kind, keyed_by, each.rows, each.brought_by) for kind, each in tables.items()}
    listed, packed = ground.names(answers), tracks.column("coverage")
    farm = FarmSnapshot(
        name=str(settings.get(farm_name, path.stem)),
        settings=settings,
        site=site,
        fields=fields.facts,
        listed=listed,
        lost=[name for each in ground.history.records if each.is_lost for name in each.other_names],
        pieces=ground.pieces(with_pieces, answers),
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
    counted, entries = _as_counted(rows, doubles, tables[TableKind.LOG].ids, farm)
    farm = replace(farm, tables=counted, entries=entries)
    missing = LazyList(lambda: [*what_is_missing(farm, layers), *_doubts(tables, doubles, history)])
    snapshot = replace(farm, missing=missing)
    but_the_map = [ground, settings, answers, *map(sources.get, TableKind)]
    vars(snapshot)["agronomy"] = parts.made("agronomy", but_the_map, lambda: snapshot.agronomy)
    return StoredFarm(path, snapshot, every_layer, tables, history, packed, changes)


def _read_table(db: sqlite3.Connection, kind: TableKind, history: History, tracks: RawRows) -> StoredTable:
    if kind is TableKind.LOG:
        return StoredTable.of(history.current, provenance.read(db, kind))
    return StoredTable.of(tracks if kind is TableKind.TRACK else geopackage.read(db, kind), provenance.read(db, kind))


def _as_counted(
    stored: Mapping[TableKind, Rows], doubles: Mapping[TableKind, Doubles], entries: Ints, farm: FarmSnapshot
) -> tuple[dict[str, Rows], Ints]:
    """Return the tables as they are judged, and the entry number of each row of the log.

    Rows imported twice are put in doubt, a row that names several fields is split into one for each, and what only a
    track shows is added to the log.
    """
    listed = farm.known_fields
    rows: dict[str, Rows] = {kind: in_doubt(kind, each, doubles[kind]) for kind, each in stored.items()}
    for kind in field_changes.OF_THE_GROUND:
        rows[kind], _ = on_each_field(rows[kind], listed)
    log, origin = on_each_field(rows["log"], listed, farm.lasting_size)
    rows["log"] = log
    if rows["track"].size:
        from spreadable.farm.logged_tracks import with_tracks  # Loads the law.

        rows["log"] = with_tracks(log, rows["track"], listed, farm.acres_of)
    return rows, np.pad(entries if origin is None else entries[origin], (0, rows["log"].size - log.size))


def _source(db: sqlite3.Connection, kind: Kind) -> bytes:
    """Return a digest that changes whenever anything stored for `kind` does. It is much quicker than parsing.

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
    about = schema, [db.execute(query, [kind]).fetchall() for query in queries]
    digest = hashlib.sha256(marshal.dumps(about, _WITHOUT_REFERENCES))
    rows = db.execute(f"SELECT rowid, * FROM {table} WHERE {where}") if schema else None
    while rows and (some := rows.fetchmany(200)):
        digest.update(marshal.dumps(some, _WITHOUT_REFERENCES))
    return digest.digest()


def _doubts(
    tables: Mapping[TableKind, StoredTable], doubles: Mapping[TableKind, Doubles], history: History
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
