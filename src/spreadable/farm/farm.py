"""A farm: its facts and its map, in one file."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Self

from spreadable.errors import InputError
from spreadable.farm import changes, completeness, database, fields, layers, origins, settings
from spreadable.farm.changes import Receipt
from spreadable.farm.holdings import layer_named
from spreadable.farm.origins import Origin
from spreadable.land.site import Layer
from spreadable.logic.columns import name_key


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
        values = settings.understand(set or {})
        with database.creating(Path(path)) as db:
            for layer in layers.VECTOR_LAYERS:
                layers.provide(db, layer)
            settings.write(db, values)
        return cls(path)

    def set(self, facts: Mapping[str, object]) -> None:
        """Change facts that hold for the whole farm. None or "" clears one."""
        values = settings.understand(facts)
        with database.writing(self.path) as db:
            settings.write(db, values)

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
        """Add a file to the map, in place of whatever that file brought before.

        Args:
            kind: What the file holds, such as "fields", "wells" or "bedrock".
            file: A GIS file, a raster or a table. Unless it holds fields, it is read only near the farm's fields.
            set: Facts for every feature that does not state its own.
            columns: The fact that each of your headers means, where its name does not say.
            crs: The coordinate system of a file that names none, such as "EPSG:3071".
            layer: Which of the file's layers to read.

        Returns:
            What was done. A bad cell raises nothing: it is stored as unknown, and listed in `problems`.
        """
        from spreadable.files.maps.reader import read_layer  # Loads GDAL.

        ours, source = layer_named(kind), Path(file)
        if source.exists() and source.samefile(self.path):
            raise InputError(f"{source} is the farm itself. Name the file to import.")
        with database.reading(self.path) as db:
            near = None if ours is Layer.FIELDS else completeness.window(fields.read(db).shapes)
        read = read_layer(ours, source, near=near, crs=crs, layer=layer, columns=columns or {}, settings=set or {})
        origin = Origin(
            kind=ours,
            file=source.resolve().name,
            folder=origins.folder_of(source, self.path),
            layer=layer,
            layers=tuple(read.layers),
            digest=origins.digest_of(source),
            crs=read.crs,
            extent=read.extent,
            near=near,
            clipped=read.clipped,
        )
        have_rows = {name_key(name) for name in read.features.names if ours is Layer.FIELDS}
        placeless = [name for name in read.placeless if name_key(name) not in have_rows]
        with database.writing(self.path) as db:
            stored = changes.store(db, self.path, origin, read.features, read.raster, placeless)
        unused = [f"Columns that were not used: {', '.join(read.ignored)}."] if read.ignored else []
        return Receipt([*stored.notes, *unused], [*read.warnings, *stored.warnings], list(read.problems))

    def confirm(self, *kinds: str) -> Receipt:
        """State that the map holds every one of these near the present fields, even if that is none."""
        wanted = list(map(layer_named, kinds))
        with database.writing(self.path) as db:
            return changes.confirm(db, self.path, wanted)

    def remove(self, kind: str, *, file: str | None = None, names: str | Iterable[str] = ()) -> Receipt:
        """Remove all of a kind, or only what one file brought, or only the features of some names."""
        layer, listed = layer_named(kind), [names] if isinstance(names, str) else list(names)
        with database.writing(self.path) as db:
            return changes.remove(db, self.path, layer, file, listed)

    def __repr__(self) -> str:
        return f"Farm({str(self.path)!r})"
