"""Finds the files to audit, and packs each so that any machine can audit it."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec import Struct

from spreadable.errors import InputError, Problem
from spreadable.files.opening import read_bytes
from spreadable.files.safe_writing import RECORD_ENDINGS
from spreadable.store import database
from spreadable.store.provenance import digest_of


class PackedFile(Struct, frozen=True):
    file: str
    """The file's path as the user gave it."""
    name: str
    """The name to give the farm if it has none of its own."""
    data: bytes

    def unpack(self, folder: Path) -> Path:
        folder.mkdir()
        (copy := folder / PurePosixPath(self.file).name).write_bytes(self.data)
        return copy


def find(paths: Sequence[Path], outputs: Collection[Path]) -> tuple[dict[Path, str], list[Problem]]:
    """Return each file once, with a name for its farm; and a warning for each file of a folder that is left out."""
    named = {each.resolve(): each for each in paths if not each.is_dir()}
    written = {each.resolve() for each in outputs}
    inside = {each.resolve(): each for folder in paths if folder.is_dir() for each in _walk(folder)}
    files = {real: path for real, path in (inside | named).items() if real in named or real not in written}
    if not files:
        raise InputError(f"{paths[0]} holds no farm file or log. Their names end in {', '.join(RECORD_ENDINGS)}.")

    imported = {digest: farm for farm in filter(database.is_database, files.values()) for digest in _imported(farm)}
    kept, warnings = [], []
    for real, path in sorted(files.items(), key=lambda item: item[1].as_posix()):
        if imported and real not in named and (farm := imported.get(_digest(path))):
            warnings.append(Problem(f"This was skipped, as {farm.as_posix()} has imported it.", file=path.as_posix()))
        else:
            kept.append(path)
    stems = Counter(each.stem for each in kept)
    return {each: each.stem if stems[each.stem] == 1 else _with_folder(each) for each in kept}, warnings


def pack(path: Path, name: str) -> PackedFile:
    """Read a file's bytes. A farm is read in one transaction, whoever else has it open."""
    if not database.is_database(path):
        return PackedFile(path.as_posix(), name, read_bytes(path)[1])
    with database.reading(path) as db:
        return PackedFile(path.as_posix(), name, db.serialize())


def _walk(folder: Path) -> Iterator[Path]:
    """Yield a folder's farms and logs, less hidden files, lock files and the app's copies of uploads."""
    for path in folder.rglob("*"):
        *folders, _ = parts = path.relative_to(folder).parts
        litter = any(part.startswith((".", "~$", "__MACOSX")) for part in parts)
        upload = any(part.endswith("-uploads") for part in folders) and _is_upload(path)
        if path.suffix.lower() in RECORD_ENDINGS and not path.is_dir() and not litter and not upload:
            yield path


def _is_upload(path: Path) -> bool:
    folders = (each for each in path.parents if each.name.endswith("-uploads"))
    return any(each.with_name(f"{each.name.removesuffix('-uploads')}.gpkg").exists() for each in folders)


def _imported(farm: Path) -> list[str]:
    with suppress(InputError, sqlite3.Error), database.reading(farm) as db:
        return [digest for (digest,) in db.execute("SELECT digest FROM spreadable_imports WHERE digest NOT NULL")]
    return []


def _digest(path: Path) -> str:
    with suppress(OSError):
        return digest_of(path)
    return ""


def _with_folder(path: Path) -> str:
    return f"{path.resolve().parent.name}/{path.stem}"
