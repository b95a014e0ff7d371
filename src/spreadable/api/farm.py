"""A farm: its facts, its map and its tables, in one file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Protocol, Self

from spreadable.errors import InputError, Problem
from spreadable.farm.kinds import TableKind, kind_named
from spreadable.files.settings import read_changes
from spreadable.land.site import Layer
from spreadable.logic.columns import name_key
from spreadable.store import changes, completeness, database, farm_facts, map_layers, recording
from spreadable.store.changes import Receipt
from spreadable.store.loading import load
from spreadable.store.provenance import Origin


class Farm:
    """A farm file. It is open only during a call, and each call takes effect wholly or not at all.

    Every call raises `InputError`, with the cure, when it cannot be carried out.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        with database.reading(self.path):
            pass

    @classmethod
    def create(cls, path: str | PathLike[str], set: Mapping[str, object] | None = None) -> Self:
        """Make a new farm file, never over an existing one. `set` gives facts that hold for the whole farm."""
        values = read_changes(set or {})
        with database.creating(Path(path)) as db:
            for layer in map_layers.VECTOR_LAYERS:
                map_layers.provide(db, layer)
            farm_facts.write_settings(db, values)
        return cls(path)

    def set(self, facts: Mapping[str, object]) -> None:
        """Change facts that hold for the whole farm. None or "" clears one."""
        values = read_changes(facts)
        with database.writing(self.path) as db:
            farm_facts.write_settings(db, values)

    def import_(
        self,
        kind: str,
        file: str | PathLike[str],
        *,
        set: Mapping[str, object] | None = None,
        columns: Mapping[str, str] | None = None,
        crs: str | None = None,
        layer: str | None = None,
    ) -> Receipt:
        """Add a file to the farm, in place of whatever that file brought before. A log is only ever added to.

        Args:
            kind: What the file holds, such as "fields", "wells", "crops", "log" or "track".
            file: A GIS file, a raster or a table. A map of anything but fields is read only near the farm's fields.
            set: Facts for every feature or row that does not state its own.
            columns: The fact that each of your headers means, where its name does not say.
            crs: The coordinate system of a map that names none, such as "EPSG:3071".
            layer: Which of a map's layers to read.

        Returns:
            What was done. A bad cell raises nothing: it is stored as unknown, and listed in `problems`.
        """
        ours, source = kind_named(kind), Path(file).expanduser()
        if source.exists() and source.samefile(self.path):
            raise InputError(f"{source} is the farm itself. Name the file to import.")
        if isinstance(ours, Layer):
            return self._import_layer(ours, source, set or {}, columns or {}, crs, layer)
        if ours is TableKind.TRACK and layer is None:
            from spreadable.store.track_import import import_track  # Loads GDAL.

            return import_track(self.path, source, set or {}, columns or {}, crs)
        if crs is not None or layer is not None:
            option = "--layer" if crs is None else "--crs"
            raise InputError(f"{option} is for maps, and {ours} is a plain table, with no shapes. Leave it out.")
        return self._import_table(ours, source, set or {}, columns or {})

    def _import_layer(
        self,
        kind: Layer,
        source: Path,
        facts: Mapping[str, object],
        columns: Mapping[str, str],
        crs: str | None,
        layer: str | None,
    ) -> Receipt:
        from spreadable.files.maps.layer_reader import read_layer  # Loads GDAL.

        with database.reading(self.path) as db:
            near = None if kind is Layer.FIELDS else completeness.window(map_layers.read_fields(db).shapes)
        read = read_layer(kind, source, near=near, crs=crs, layer=layer, columns=columns, settings=facts)
        origin = replace(
            Origin.of(kind, source, self.path),
            layer=layer,
            layers=tuple(read.layers),
            crs=read.crs,
            extent=read.extent,
            near=near,
            clipped=read.clipped,
        )
        have_rows = {name_key(name) for name in read.features.names if kind is Layer.FIELDS}
        placeless = [name for name in read.placeless if name_key(name) not in have_rows]
        with database.writing(self.path) as db:
            stored = changes.store(db, self.path, origin, read.features, read.raster, placeless)
        return _with_reading(stored, [read])

    def _import_table(
        self, kind: TableKind, source: Path, facts: Mapping[str, object], columns: Mapping[str, str]
    ) -> Receipt:
        from spreadable.files.records.record_reader import read_table  # Loads polars.

        sheets = read_table(kind.value, source, columns=columns, settings=facts)
        if not any(sheet.facts.size for sheet in sheets):
            raise InputError(f"{source} holds no row of {kind}, so nothing was imported. Check the file and its kind.")
        origin = Origin.of(kind, source, self.path)
        with database.writing(self.path) as db:
            store = recording.import_log if kind is TableKind.LOG else changes.store_table
            stored = store(db, self.path, origin, sheets)
        return _with_reading(stored, sheets)

    def record(self, facts: Mapping[str, object], *, correct: str | None = None, reason: str = "") -> Receipt:
        """Add an application to the log, lawful or not. It needs its `field` and `date`.

        With `correct`, which is an entry's id, and a `reason`, add a new version of that entry instead.
        """
        values = read_changes(facts)
        with database.writing(self.path) as db:
            return recording.record(db, self.path, values, correct, reason)

    def fetch(self, kind: str, *, services: str | PathLike[str] | None = None) -> Receipt:
        """Bring a public layer of the ground around the fields, in place of the one fetched before.

        `services` is a file of other addresses and column names.
        """
        from spreadable.api.fetching import fetch  # Loads GDAL and the web client.
        from spreadable.services.downloads import fetchable

        return fetch(self.path, fetchable([kind])[0], Path(services) if services else None)

    def confirm(self, *kinds: str) -> Receipt:
        """State that the map holds every one of these near the present fields, even if that is none."""
        wanted = list(map(kind_named, kinds))
        with database.writing(self.path) as db:
            return changes.confirm(db, self.path, wanted)

    def remove(
        self, kind: str, *, file: str | None = None, names: str | Iterable[str] = (), reason: str = ""
    ) -> Receipt:
        """Remove all of a kind, or only what one file brought, or only what has one of some names.

        A source is named by its `source`, an application by its `id`, and any other row of a table by its `field`.
        An application is only withdrawn: the log's history keeps it, with the `reason`.
        """
        ours, listed = kind_named(kind), [names] if isinstance(names, str) else list(names)
        with database.writing(self.path) as db:
            if ours is TableKind.LOG:
                return recording.withdraw(db, file, listed, reason)
            return changes.remove(db, self.path, ours, file, listed)

    def export(self, kind: str, file: str | PathLike[str]) -> Receipt:
        """Write one kind to a file that `import_` reads back, in the format that its ending names."""
        from spreadable.store.exporting import export  # Loads GDAL.

        return export(load(self.path), kind_named(kind), Path(file))

    def __repr__(self) -> str:
        return f"Farm({str(self.path)!r})"


class _Reading(Protocol):
    """A reader's account of a layer or a sheet."""

    @property
    def ignored(self) -> Sequence[str]: ...
    @property
    def warnings(self) -> Sequence[Problem]: ...
    @property
    def problems(self) -> Sequence[Problem]: ...


def _with_reading(stored: Receipt, readings: Sequence[_Reading]) -> Receipt:
    ignored = dict.fromkeys(column for each in readings for column in each.ignored)
    unused = [f"Columns that were not used: {', '.join(ignored)}."] if ignored else []
    warnings = [warning for each in readings for warning in each.warnings]
    problems = [problem for each in readings for problem in each.problems]
    return Receipt([*stored.notes, *unused], [*warnings, *stored.warnings], problems, stored.entries)
