"""The part of `Farm` that reads and changes its file."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from shapely import Point
from shapely.geometry.base import BaseGeometry

from spreadable.actions import Correct, Import, SetFact
from spreadable.errors import InputError
from spreadable.facts.fact import AnyFact
from spreadable.farm.kinds import Kind, TableKind, kind_named, spoken_kind
from spreadable.files.settings import read_changes
from spreadable.land.site import Layer
from spreadable.phrases import some
from spreadable.store import (
    change_journal,
    completeness,
    database,
    editing,
    field_editing,
    keyed_rows,
    map_layers,
    source_editing,
    typed_facts,
    undo,
)
from spreadable.store.change_journal import Change
from spreadable.store.editing import Sketch
from spreadable.store.receipts import Receipt

if TYPE_CHECKING:
    import polars as pl

    from spreadable.farm.snapshot import FarmSnapshot
    from spreadable.store.import_preview import Preview
    from spreadable.store.loading import Parts, StoredFarm
    from spreadable.store.proposals import Proposal


class FarmFile:
    """A farm's facts, its map and its tables, in one file. It stores, and does not judge.

    The larger parts of `store` are imported by the methods that need them, so that a small change is quick.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._loaded: tuple[database.Stamp, StoredFarm, Parts] | None = None
        with database.reading(self.path):
            pass

    @classmethod
    def create(cls, path: str | PathLike[str], set: Mapping[str, object] | None = None) -> Self:
        """Make a new farm file, never over an existing one. `set` gives facts that hold for the whole farm."""
        values = read_changes(set or {})
        with database.creating(Path(path)) as db:
            for layer in map_layers.VECTOR_LAYERS:
                map_layers.provide(db, layer)
            typed_facts.write_settings(db, values)
        return cls(path)

    @property
    def stamp(self) -> object:
        """A value that changes whenever the file does, whichever program wrote to it."""
        return database.stamp(self.path)

    @property
    def stored(self) -> "StoredFarm":
        """All that the file holds, and where each part came from. It is the same object until the file changes."""
        from spreadable.store.loading import Parts, load

        stamp, loaded = database.stamp(self.path), self._loaded
        if loaded is None or loaded[0] != stamp:
            parts = Parts(loaded[2] if loaded else ())
            self._loaded = loaded = stamp, load(self.path, parts), parts
        return loaded[1]

    @property
    def snapshot(self) -> "FarmSnapshot":
        """The farm as it stands, as an immutable value. It is the same object until the file changes."""
        return self.stored.snapshot

    @property
    def fields(self) -> list[str]:
        """The name of every field, those with a boundary first."""
        return [*self.snapshot.site.fields.names, *self.snapshot.unbounded]

    def table(self, kind: str) -> "pl.DataFrame":
        """Return a table, or a layer's attributes, with a column for each fact that any row states.

        A column of exact numbers or dates has that type. One that holds a range is text, such as ">20".
        `row` is the number that `set_row` and `remove` take. The log has its standing entries, by `entry` number.
        """
        return self.stored.frame(kind_named(kind))

    def set(self, facts: Mapping[str, object]) -> None:
        """Change facts that hold for the whole farm. None or "" clears one."""
        values = read_changes(facts)
        with database.writing(self.path, f"Stated {', '.join(fact.label for fact in values)}") as db:
            typed_facts.write_settings(db, values)

    def import_(
        self,
        kind: str,
        file: str | PathLike[str],
        *,
        set: Mapping[str, object] | None = None,
        columns: Mapping[str, str] | None = None,
        crs: str | None = None,
        layer: str | None = None,
        unit: str | None = None,
        dry_run: bool = False,
        replace: bool = False,
    ) -> Receipt:
        """Add a file to the farm. Its rows take the place of those with the same keys. A log is only ever added to.

        Args:
            kind: What the file holds, such as "fields", "wells", "crops", "log" or "track".
            file: A GIS file, a raster or a table. A map of anything but fields is read only near the farm's fields.
            set: Facts for every feature or row that does not state its own.
            columns: The fact that each of your headers means, where its name does not say. The farm remembers.
            crs: The coordinate system of a map that names none, such as "EPSG:3071".
            layer: Which of a map's layers to read.
            unit: "ft", "in", "cm" or "m", for a map whose depths name no unit.
            dry_run: Say what would be done, and store nothing.
            replace: Drop all else of this kind.

        Returns:
            What was done. A bad cell raises nothing: it is stored as unknown, and listed in `problems`.
        """
        from spreadable.store.import_request import ImportRequest
        from spreadable.store.importing import import_file

        request = ImportRequest(self.path, kind_named(kind), _path(file), set or {}, columns or {}, crs, layer, unit)
        with database.rehearsing(self.path) if dry_run else nullcontext():
            receipt = import_file(self.path, request, only=replace)
        return receipt.rehearsed if dry_run else receipt

    def preview(
        self,
        kind: str,
        file: str | PathLike[str],
        *,
        set: Mapping[str, object] | None = None,
        columns: Mapping[str, str] | None = None,
        crs: str | None = None,
        layer: str | None = None,
        unit: str | None = None,
    ) -> "Preview":
        """Say what `import_` would make of a file, or why it would refuse it. Nothing is stored."""
        from spreadable.store.import_preview import preview
        from spreadable.store.import_request import ImportRequest

        return preview(
            ImportRequest(self.path, kind_named(kind), _path(file), set or {}, columns or {}, crs, layer, unit)
        )

    def set_row(self, kind: str, facts: Mapping[str, object], *, row: int | None = None, add: bool = False) -> Receipt:
        """Add a row to a table, or change the one whose key is among `facts`. None or "" clears a cell.

        Args:
            kind: Any table but the log, or a layer, whose features are known by `name`.
            facts: The key, and the cells to change.
            row: The row to change, by its number in `table`. A key that has several rows needs it.
            add: Add a row to its key's others: a second crop, or another sample.
        """
        ours, given = kind_named(kind), dict(facts)
        if ours is TableKind.LOG:
            raise InputError(
                "The log is only added to. Record or correct an entry.", Correct(["ID"], {"FACT": "VALUE"})
            )
        if ours in (TableKind.TRACK, Layer.ELEVATION, Layer.PHOTO):
            raise InputError(f"The {ours} has no rows to set. Import a file.", Import(ours))
        row, values = _row_number(given, row), _read_cells(ours, given)
        if not values:
            raise InputError("There is nothing to set. Give the row's key and its facts.", SetFact("FACT", "VALUE"))
        with database.writing(self.path, f"Set {', '.join(map(str, given.values()))} in {spoken_kind(ours)}") as db:
            return keyed_rows.set_row(db, ours, values, row, add=add)

    def record(
        self,
        facts: Mapping[str, object],
        *,
        correct: str | Iterable[str] | None = None,
        reason: str = "",
        restore: bool = False,
    ) -> Receipt:
        """Add an application to the log, lawful or not. It needs its `field` and `date`, and any `id` must be new.

        With `correct`, which is one or several entries' ids, and a `reason`, add a new version of each instead.
        A withdrawn entry is corrected only with `restore`, which brings it back.
        """
        from spreadable.store.recording import record

        values, corrects = read_changes(facts), as_names(() if correct is None else correct)
        said = ", ".join(str(facts[name]) for name in ("field", "date") if name in facts)
        what = f"Corrected {some(corrects)}" if corrects else f"Recorded {said or 'an entry'}"
        with database.writing(self.path, what) as db:
            return record(db, values, corrects, reason, restore=restore)

    def confirm(self, *kinds: str) -> Receipt:
        """State that the map has every feature of these `kinds` near the present fields, even if there are none."""
        wanted = list(map(kind_named, kinds))
        with database.writing(self.path, f"Confirmed {', '.join(map(spoken_kind, wanted))}") as db:
            return completeness.confirm_kinds(db, wanted)

    def remove(
        self,
        kind: str,
        *,
        file: str | None = None,
        names: str | Iterable[str] = (),
        set: Mapping[str, object] | None = None,
        row: int | None = None,
        all: bool = False,
        reason: str = "",
    ) -> Receipt:
        """Remove one row or feature: by its name, by the key in `set`, or by its `row` number. Or all of a `file`.

        A source is named by its `source`, an application by its `id`, and any other row of a table by its `field`.
        It takes `all` to remove the several rows of one name or key, or the whole kind.
        An application is only withdrawn: the log's history keeps it, with the `reason`.
        """
        ours, listed, key = kind_named(kind), as_names(names), dict(set or {})
        row = _row_number(key, row)
        chosen = keyed_rows.Selection(file, listed, _read_cells(ours, key), row, all)
        what = some([*listed, *map(str, key.values())]) or file or ("everything" if row is None else f"row {row}")
        with database.writing(self.path, f"Removed {what} from {spoken_kind(ours)}") as db:
            if ours is TableKind.LOG:
                from spreadable.store.recording import withdraw

                return withdraw(db, chosen, reason)
            return keyed_rows.remove(db, ours, chosen)

    def export(self, kind: str, file: str | PathLike[str], *, force: bool = False) -> Receipt:
        """Write one kind to a file that `import_` reads back, in the format that its ending names. See `save`."""
        from spreadable.store.exporting import export  # Loads GDAL.

        return export(self.stored, kind_named(kind), _path(file), force=force)

    def answer(self, fields: str | Iterable[str], facts: Mapping[str, object]) -> Receipt:
        """State facts of some fields, used only where their own facts and the map are blank. None or "" clears one."""
        names, values = as_names(fields), read_changes(facts)
        what = f"Changed {', '.join(fact.label for fact in values)} for {some(names)}"
        with database.writing(self.path, what) as db:
            typed_facts.write_answers(db, names, values)
        return Receipt([f"{what}."])

    def draw(
        self, kind: str, shape: BaseGeometry, *, name: str = "", facts: Mapping[str, str] | None = None
    ) -> Receipt:
        """Add one Shapely shape, in EPSG:3071, to a layer. If the layer was confirmed, it stays confirmed."""
        return editing.draw(self.path, Sketch(_layer_named(kind), shape, name, facts or {}))

    def redraw(
        self,
        kind: str,
        shape: BaseGeometry,
        *,
        name: str = "",
        facts: Mapping[str, str] | None = None,
        id: int | None = None,
    ) -> Receipt:
        """Give the field called `name` a new boundary; or replace the feature of another layer whose fid is `id`."""
        return editing.redraw(self.path, Sketch(_layer_named(kind), shape, name, facts or {}, id))

    def erase(self, kind: str, *, name: str = "", id: int | None = None) -> Receipt:
        """Remove the field called `name`, or the feature of another layer whose fid is `id`."""
        return editing.erase(self.path, Sketch(_layer_named(kind), Point(), name, id=id))

    def rename_field(self, old: str, new: str, *, from_: dt.date | str | None = None) -> Receipt:
        """Give a field a new name. Its records follow it, and the old name still means it.

        A name that has meant other ground needs the date `from_` which it means this field.
        """
        with database.writing(self.path, f'Renamed "{old}" to "{new}"') as db:
            return field_editing.rename(db, old, new, _day(from_))

    def rename_source(self, old: str, new: str) -> Receipt:
        """Give a source a new name: in its analyses, the herd, the log, the tracks and the kept plan."""
        names = self.snapshot.source_names
        with database.writing(self.path, f'Renamed the source "{old}" to "{new}"') as db:
            return source_editing.rename(db, names, old, new)

    def alias_field(self, name: str, other: str, *, move: bool = False) -> Receipt:
        """Give a field one more name, such as the hauler's. `move` takes it, and its records, from another field."""
        with database.writing(self.path, f'Gave "{name}" the other name "{other}"') as db:
            return field_editing.alias(db, name, other, move=move)

    def split_field(
        self,
        name: str,
        pieces: str | PathLike[str] | Mapping[str, BaseGeometry],
        *,
        from_: dt.date | str | None = None,
        crs: str | None = None,
    ) -> Receipt:
        """Split a field into `pieces` that cover it: a file of named boundaries, or shapes in EPSG:3071 by name.

        The split holds from today, or `from_` a date. Each piece keeps the history of its ground.
        """
        drawn, day = editing.read_pieces(pieces, crs), _day(from_)
        with database.writing(self.path, f'Split "{name}"') as db:
            return field_editing.split(db, name, drawn, day)

    def merge_fields(self, names: Iterable[str], into: str, *, from_: dt.date | str | None = None) -> Receipt:
        """Make several fields one, from today or `from_` a date. Each part keeps its own history."""
        listed, day = as_names(names), _day(from_)
        with database.writing(self.path, f'Merged {some(listed)} into "{into}"') as db:
            return field_editing.merge(db, listed, into, day)

    def retire_field(self, name: str, *, from_: dt.date | str | None = None) -> Receipt:
        """Take a field off the map, from today or `from_` a date. Its records stay with its ground."""
        day = _day(from_)
        with database.writing(self.path, f'Retired "{name}"') as db:
            return field_editing.retire(db, name, day)

    def propose(self, subject: str) -> "Proposal":
        """Suggest "depressions", "channels" or "risk-rank" from the map. The proposal can `save` or `accept` itself."""
        from spreadable.store.proposals import propose  # Loads GDAL.

        return propose(self.stored, subject)

    def undo(self) -> Receipt:
        """Take back the last change that is not yet undone, whoever made it. The log only gains versions.

        It is refused if there is none, or if another program has since changed the same rows.
        """
        change = undo.undo(self.path)
        return Receipt([f"Undid: {change.what} ({change.who}, {change.local_time})."])

    def last_changes(self, limit: int = 10, *, to_undo: bool = False) -> list[Change]:
        """Return the last changes, newest first; or only those that `undo` can still take back."""
        with database.reading(self.path) as db:
            return change_journal.latest(db, limit, to_undo=to_undo)

    @contextmanager
    def one_change(self, what: str = "") -> Iterator[None]:
        """Make all that a `with` block does to the farm one change, of which nothing is stored if the block fails.

        `what` is its line among the last changes, in place of those of its parts.
        """
        with database.one_change(self.path) as change:
            earlier = len(change.said)
            yield
            if what:
                change.said[earlier:] = [what]

    def __fspath__(self) -> str:
        return str(self.path)

    def __getstate__(self) -> dict[str, object]:
        """Only the path goes to another process."""
        return {"path": self.path, "_loaded": None}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"


def as_names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _path(file: str | PathLike[str]) -> Path:
    return Path(file).expanduser()


def _row_number(facts: dict[str, object], row: int | None) -> int | None:
    """Return `row`, or else the number in `facts["row"]`. That key is removed from `facts` either way."""
    given = facts.pop("row", None)
    if given is None or row is not None:
        return row
    if not str(given).isdecimal():
        raise InputError(f'"{given}" is not the number of a row.')
    return int(str(given))


def _read_cells(kind: Kind, facts: Mapping[str, object]) -> typed_facts.Changes:
    """Return the values of `facts`, which must be those of a table or a layer of this kind."""
    if not facts or kind in (TableKind.LOG, TableKind.TRACK):
        return read_changes(facts)
    if kind is Layer.FIELDS:
        return read_changes(facts, find=_fact_of_fields)
    if isinstance(kind, Layer):
        from spreadable.files.maps.layer_columns import layer_fact  # Loads GDAL.

        return read_changes(facts, also=[keyed_rows.NAME], find=partial(layer_fact, kind))
    from spreadable.files.records.record_reader import read_cells  # Loads Polars.

    return read_cells(kind, facts)


def _fact_of_fields(name: str) -> AnyFact:
    from spreadable.files.tables.headers import FIELDS, find_fact  # Slow to import.

    return FIELDS.meanings.get(name) or find_fact(name)


def _day(day: dt.date | str | None) -> dt.date | None:
    try:
        return None if day is None else dt.datetime.fromisoformat(str(day)).date()
    except ValueError:
        raise InputError(f'"{day}" is not a date. Write it as 2026-10-14.') from None


def _layer_named(name: str) -> Layer:
    if not isinstance(kind := kind_named(name), Layer) or kind not in map_layers.VECTOR_LAYERS:
        raise InputError(f"The {kind} cannot be drawn. Choose from: {', '.join(map_layers.VECTOR_LAYERS)}.")
    return kind
