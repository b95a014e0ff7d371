"""Finds the data sets in a file, a folder or a zip. Content tells the format, so GDAL opens only what we name."""

import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, mkdtemp

from msgspec import Struct

from spreadable.errors import InputError
from spreadable.files.cells.words import listed
from spreadable.files.opening import first_characters
from spreadable.phrases import counted

UNPACKED_BYTES, MEMBERS = 20_000_000_000, 20_000
_SMALL_BYTES, _SWELLING = 100_000_000, 200
_MAP_ENDINGS = {".shp", ".gpkg", ".geojson", ".json", ".kml", ".kmz", ".gdb", ".tif", ".tiff", ".zip"}
_TABLE_ENDINGS = {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
_SHAPEFILE_PARTS = {".dbf", ".shx", ".prj", ".cpg"}
_ENDINGS = re.compile(r"(?i)(?:\.(?:tiff?|aux|vat|msk))*\.\w+$")
"""Matches a file's extensions, such as all of ".TIF.aux.xml", a sidecar that may hold a raster's scale."""
_FORMATS = "a shapefile, GeoPackage, GeoJSON, KML, file geodatabase, GeoTIFF or table of coordinates"


class MapFormat(Enum):
    SHAPEFILE = auto()
    GEOPACKAGE = auto()
    GEODATABASE = auto()
    GEOJSON = auto()
    KML = auto()
    ISOXML = auto()
    GEOTIFF = auto()
    TABLE = auto()
    ZIP = auto()


_SIGNATURES = {
    MapFormat.SHAPEFILE: (b"\x00\x00\x27\x0a",),
    MapFormat.GEOPACKAGE: (b"SQLite format 3\x00",),
    MapFormat.GEOTIFF: (b"II*\x00", b"MM\x00*", b"II+\x00", b"MM\x00+"),
}


class Dataset(Struct, frozen=True):
    path: Path
    format: MapFormat
    for_gdal: Path
    """The same data, at a path that GDAL cannot mistake."""


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[list[Dataset]]:
    """Yield the data sets at a path. Those from a zip last until the block ends."""
    if re.match(r"(?i)[a-z][a-z+]+:[/\\]|[/\\]vsi", os.fspath(path)):
        raise InputError(f"{path} is not a file on this computer. Download it, and import the copy.")
    file = Path(path).expanduser().absolute()
    if not file.exists():
        raise InputError(f"There is no file {path}. Check its name and folder.")
    with TemporaryDirectory(prefix="spreadable-", ignore_cleanup_errors=True) as scratch:
        try:
            sources = list(_sources(file, Path(scratch), zips=2))
        except OSError as error:
            cure = "Close it if another program has it open, and check that the disk has room."
            raise InputError(f"{file.name} cannot be opened: {error.strerror or error}. {cure}") from None
        if not sources:
            raise InputError(f"{file.name} holds no map. It needs {_FORMATS}.")
        yield sources


def _sources(path: Path, scratch: Path, zips: int) -> Iterator[Dataset]:
    """Yield the data sets in a file or folder. `zips` is how deep zips may still lie within zips."""
    if _is_geodatabase(path):
        named = path if path.suffix.lower() == ".gdb" else shutil.copytree(path, Path(mkdtemp(dir=scratch), "map.gdb"))
        yield Dataset(named, MapFormat.GEODATABASE, _plainly_named(named, scratch))
    elif path.is_dir():
        for each in _contents(path):
            yield from _sources(each, scratch, zips)
    elif path.suffix.lower() in _SHAPEFILE_PARTS:
        yield from _sources(_parts(path, ".shp")[0], scratch, zips)
    elif (format_ := _format(path)) is not MapFormat.ZIP:
        if format_ is MapFormat.SHAPEFILE:
            _require_matching(path, *_parts(path, ".shx", ".dbf"))
        is_for_gdal = format_ in (MapFormat.SHAPEFILE, MapFormat.GEOPACKAGE)
        yield Dataset(path, format_, _plainly_named(path, scratch) if is_for_gdal else path)
    elif zips:
        yield from _sources(unpacked(path, Path(mkdtemp(dir=scratch))), scratch, zips - 1)
    else:
        raise InputError(f"{path.name} lies too deep among zips within zips. Unzip it yourself, and import the layer.")


def _require_matching(path: Path, index: Path, table: Path) -> None:
    """Refuse a shapefile with more or fewer rows than shapes. GDAL would pair them wrongly, and drop the rest."""
    with table.open("rb") as file:
        rows = int.from_bytes(file.read(8)[4:], "little")
    if rows != (shapes := (index.stat().st_size - 100) // 8):
        raise InputError(
            f"{path.name} has {counted(max(shapes, 0), 'shape')}, but {table.name} has {counted(rows, 'row')}. "
            "Export the layer again, and edit its table only in a GIS."
        )


def _plainly_named(path: Path, scratch: Path) -> Path:
    """Return `path`; or a copy, with its other parts, if pyogrio would take it for a member of an archive."""
    if "!" not in str(path):
        return path
    copy = Path(mkdtemp(dir=scratch), path.name.replace("!", "_"))
    if path.is_dir():
        return shutil.copytree(path, copy)
    for each in path.parent.iterdir():
        if each.is_file() and (each.stem == path.stem or each.name == f"{path.name}-wal"):
            shutil.copyfile(each, copy.with_name(each.name.replace("!", "_")))
    return copy


def _is_geodatabase(path: Path) -> bool:
    return (path / "a00000001.gdbtable").is_file()


def _is_litter(parts: tuple[str, ...]) -> bool:
    return any(part == "__MACOSX" or part.startswith((".", "~$")) for part in parts)


def _contents(folder: Path) -> list[Path]:
    """Return the maps in and below a folder; failing those, the tables, task data, or a stray part of a shapefile."""
    paths = sorted(path for path in folder.rglob("*") if not _is_litter(path.relative_to(folder).parts))
    paths = [path for path in paths if path.is_file() or _is_geodatabase(path)]
    maps = [path for path in paths if (path.suffix.lower() in _MAP_ENDINGS and not _is_metadata(path)) or path.is_dir()]
    for index in (path for path in paths if path.suffix.lower() == ".shx"):
        _parts(index, ".shp")
    tables = [path for path in paths if path.suffix.lower() in _TABLE_ENDINGS]
    tasks = [path for path in paths if path.name.upper() == "TASKDATA.XML"]
    return maps or tables or tasks or [path for path in paths if path.suffix.lower() in _SHAPEFILE_PARTS][:1]


def _is_metadata(path: Path) -> bool:
    """Return whether it is a JSON file with no shapes, such as farm software puts beside a shapefile."""
    return path.suffix.lower() == ".json" and not re.search('"(?:features|coordinates)"', first_characters(path))


def _parts(path: Path, *endings: str) -> list[Path]:
    beside = {each.suffix.lower(): each for each in path.parent.iterdir() if each.stem == path.stem}
    if missing := [path.stem + ending for ending in endings if ending not in beside]:
        raise InputError(
            f"{path.name} lacks {listed(missing)}. A shapefile is several files with one name: "
            "keep the .shp, .shx, .dbf and .prj together, or zip them all."
        )
    return [beside[ending] for ending in endings]


def _format(path: Path) -> MapFormat:
    with path.open("rb") as file:
        head = file.read(16)
    for format_, signatures in _SIGNATURES.items():
        if head.startswith(signatures):
            return format_
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with _archive(path) as archive:
            return MapFormat.TABLE if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()) else MapFormat.ZIP
    text = first_characters(path)
    if text.startswith("{"):
        return MapFormat.GEOJSON
    if text.startswith("<") and re.search(r"<(?:\w+:)?(?:kml|Document|Folder|Placemark)\b", text):
        return MapFormat.KML
    if text.startswith("<") and "<ISO11783_TaskData" in text:
        return MapFormat.ISOXML
    if text.startswith("<") or path.suffix.lower() in _MAP_ENDINGS:
        raise InputError(f"{path.name} is damaged, or is not in a format that can be read. Export it as {_FORMATS}.")
    return MapFormat.TABLE


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path.name} cannot be unzipped ({error}). Unzip it yourself, or get a new copy.") from None


def unpacked(path: Path, folder: Path) -> Path:
    with _archive(path) as archive:
        members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
        size = sum(member.file_size for member in members)
        if len(members) > MEMBERS or size > min(UNPACKED_BYTES, max(_SMALL_BYTES, path.stat().st_size * _SWELLING)):
            raise InputError(
                f"{path.name} would swell to {size:,} bytes in {len(members):,} files, which is over the limit. "
                "If you trust it, unzip it yourself and import the layer."
            )
        for member in members:
            name = PureWindowsPath(member.filename)  # It takes either slash, and knows a drive.
            if name.anchor or ".." in name.parts or ":" in member.filename:
                raise InputError(f'{path.name} holds "{member.filename}", which points outside it. Zip the layer anew.')
            if name.parts and not _is_litter(name.parts):
                target = folder.joinpath(*name.parent.parts, _ENDINGS.sub(lambda each: each[0].lower(), name.name))
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, target.open("wb") as out:
                    shutil.copyfileobj(packed, out)
    return folder
