"""Where each import came from."""

import datetime as dt
import hashlib
import json
import os
import sqlite3
from pathlib import Path, PurePosixPath

import shapely
from msgspec import Struct, field
from msgspec.structs import asdict
from shapely import Geometry

from spreadable import __version__
from spreadable.actions import Action, Fetch, Import
from spreadable.errors import InputError

_SHAPEFILE = (".shp", ".dbf", ".prj")


def now() -> str:
    return dt.datetime.now(dt.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Origin(Struct, frozen=True, kw_only=True):
    """A row of `spreadable_imports`."""

    kind: str
    file: str
    folder: str | None = None
    """Relative to the farm file's folder, so that the two can move together. None if it was never a file."""
    layer: str | None = None
    """The layer that was asked for, if one was."""
    layers: tuple[str, ...] = ()
    """The layers that were read, or the addresses that were asked."""
    digest: str | None = None
    crs: str | None = None
    time: str = field(default_factory=now)
    version: str = __version__
    extent: Geometry | None = None
    near: Geometry | None = None
    """The window within which the file was read."""
    clipped: bool = False
    """Whether the window left anything out."""
    placeless: int = 0
    fingerprint: str = ""
    """A hash of the shapes as they were stored."""

    @classmethod
    def of(cls, kind: str, file: Path, farm: Path) -> "Origin":
        return cls(kind=kind, file=file.resolve().name, folder=folder_of(file, farm), digest=digest_of(file))

    @property
    def is_proposal(self) -> bool:
        return self.folder is None and not self.layers

    @property
    def is_fetched(self) -> bool:
        return self.folder is None and bool(self.layers)

    @property
    def path(self) -> str:
        return str(PurePosixPath(self.folder or "", self.file))

    @property
    def renewal(self) -> Action:
        """The action that fetches or imports it again."""
        return Fetch(self.kind) if self.is_fetched else Import(self.kind)

    def is_same_file(self, other: "Origin") -> bool:
        return (self.folder, self.file) == (other.folder, other.file) or bool(
            self.digest and self.digest == other.digest
        )

    def supersedes(self, old: "Origin") -> bool:
        """Return whether this import replaces `old`: it is the same file, and covers the same layers."""
        return self.is_same_file(old) and (self.layer == old.layer or set(old.layers) <= set(self.layers))

    def __str__(self) -> str:
        return f"{self.path}, layer {self.layer}" if self.layer else self.path


_COLUMNS = Origin.__struct_fields__


def record(db: sqlite3.Connection, origin: Origin, in_place_of: int | None = None) -> int:
    """Store an import, and return its id."""
    row = asdict(origin) | {
        "id": in_place_of,
        "layers": json.dumps(origin.layers),
        "extent": shapely.to_wkb(origin.extent),
        "near": shapely.to_wkb(origin.near),
    }
    marks = ", ".join(f":{name}" for name in _COLUMNS)
    statement = f"REPLACE INTO spreadable_imports (id, {', '.join(_COLUMNS)}) VALUES (:id, {marks})"
    return db.execute(statement, row).lastrowid or 0


def forget(db: sqlite3.Connection, import_id: int) -> None:
    """Delete an import and its raster."""
    db.execute("DELETE FROM spreadable_rasters WHERE import_id = ?", [import_id])
    db.execute("DELETE FROM spreadable_imports WHERE id = ?", [import_id])


def read(db: sqlite3.Connection, kind: str) -> dict[int, Origin]:
    """Return a kind's imports by id, earliest first."""
    found = {}
    query = f"SELECT id, {', '.join(_COLUMNS)} FROM spreadable_imports WHERE kind = ? ORDER BY id"
    for import_id, *cells in db.execute(query, [kind]):
        row = dict(zip(_COLUMNS, cells, strict=True))
        row["layers"], row["clipped"] = tuple(json.loads(row["layers"])), bool(row["clipped"])
        row["extent"], row["near"] = shapely.from_wkb(row["extent"]), shapely.from_wkb(row["near"])
        found[import_id] = Origin(**row)
    return found


def folder_of(file: Path, farm: Path) -> str:
    """Return the folder of `file`, relative to the farm's if it can be."""
    folder = file.resolve().parent
    try:
        return Path(os.path.relpath(folder, farm.resolve().parent)).as_posix()
    except ValueError:  # On another Windows drive.
        return folder.as_posix()


def digest_of(file: Path) -> str:
    """Return a file's SHA-256. For a shapefile or a folder, that of its parts' SHA-256s."""
    if file.is_dir():
        parts = [part for part in file.rglob("*") if part.is_file()]
    elif file.suffix.lower() in _SHAPEFILE:
        parts = [part for part in file.parent.iterdir() if part.stem == file.stem and part.suffix.lower() in _SHAPEFILE]
    else:
        return _sha256(file)
    return hashlib.sha256("".join(map(_sha256, sorted(parts))).encode()).hexdigest()


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def of_file(imports: dict[int, Origin], kind: str, file: str) -> dict[int, Origin]:
    """Return the imports of the one file that `file` names, by its path or its name."""
    path = Path(file).as_posix()
    chosen = {id_: origin for id_, origin in imports.items() if origin.path == path}
    chosen = chosen or {id_: origin for id_, origin in imports.items() if origin.file == file}
    if len({origin.path for origin in chosen.values()}) != 1:
        held = ", ".join(dict.fromkeys(origin.path for origin in imports.values())) or "none"
        raise InputError(f'"{file}" does not name one of the files of {kind}. They are: {held}.')
    return chosen
