"""Writes files atomically, without overwriting the user's own files, and escapes text that would run as a formula."""

import csv
import hashlib
import io
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from spreadable.actions import GiveOption
from spreadable.errors import InputError

FORMULA = r"^(\s*[=+\-@]|[\t\r])"
RECORD_ENDINGS = (".gpkg", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
"""The extensions of the files that count as farms or logs when a folder is read."""


class WriteError(InputError):
    """A file could not be written."""


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    """Yield a hidden folder beside `path`. Any failure to write in the block is reported as one to write `path`."""
    try:
        with TemporaryDirectory(prefix=".spreadable-", dir=path.parent, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except (OSError, WriteError) as error:
        cause = error.__cause__ if isinstance(error, WriteError) else error
        cure = "Check that its folder exists and has room, and that no other program has the file open."
        why = getattr(cause, "strerror", None) or cause
        raise WriteError(f"{path} could not be written: {why}. {cure}") from cause


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path. The draft replaces `path`, whatever that holds, if the block ends without an error."""
    with _drafting(path) as folder:
        yield (draft := folder / path.name)
        _flush(draft)
        draft.replace(path)


@contextmanager
def saving(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream whose bytes replace `path`, as `replacing` does."""
    with replacing(path) as draft, draft.open("wb") as out:
        if path.suffix.lower() in (".json", ".csv"):  # These may be larger than memory.
            yield out
        else:  # The libraries that write the others each fail in a way of their own on a full disk.
            yield (memory := io.BytesIO())
            out.write(memory.getbuffer())


@contextmanager
def output(path: Path, inputs: Sequence[Path] = (), *, force: bool = False) -> Iterator[Path]:
    """Yield a draft path for a file that the user asked for. Any files that go with it are written beside the draft.

    All of them then take their places, or none does. Each must pass `refuse_to_overwrite`.
    """
    refuse_to_overwrite(path, inputs, force=force)
    with _drafting(path) as folder:
        (new := folder / "new").mkdir()
        yield new / path.name
        drafts = sorted(new.iterdir(), key=lambda draft: draft.name == path.name)
        places = {draft: path.with_name(draft.name) for draft in drafts}
        for draft, place in places.items():
            refuse_to_overwrite(place, inputs, force=force)
            _flush(draft)
        digests = {place: _digest(draft) for draft, place in places.items()}
        _move_together(places, folder)
    for place, digest in digests.items():
        with suppress(OSError):
            _note_of(place).parent.mkdir(parents=True, exist_ok=True)
            _note_of(place).write_text(f"{digest} {_lies_among_records(place, inputs)}", "ascii")


def _move_together(places: dict[Path, Path], aside: Path) -> None:
    """Move each draft to its place. The old files leave first, so that not even a crash mixes old with new."""
    leaving = [place for place in reversed(places.values()) if len(places) > 1 and os.path.lexists(place)]
    with ExitStack() as on_failure:
        for source, target in (*((old, aside / f"old-{old.name}") for old in leaving), *places.items()):
            source.replace(target)
            on_failure.callback(target.replace, source)
        on_failure.pop_all()


def refuse_to_overwrite(path: Path, inputs: Sequence[Path], *, force: bool = False) -> None:
    """Raise `InputError` unless `path` is free, or holds just what Spreadable last wrote there.

    With `force` any file may go, but for a farm, one of the `inputs`, or a log in a folder among them.
    """
    if not path.exists():
        return
    if any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is one of the files being read. Choose another name to write to.")
    if not path.is_file():
        raise InputError(f"{path} could not be written: it is a folder or a device. Choose another name.")
    if _may_be_farm(path):
        raise InputError(f"{path} exists, and may hold a farm, which is never replaced. Choose another name.")
    is_ours = is_report_of_folder = False
    with suppress(OSError, ValueError):
        digest, among_records = _note_of(path).read_text("ascii").split()
        is_ours = digest == _digest(path)
        is_report_of_folder = is_ours and among_records == str(True)
    if _lies_among_records(path, inputs) and not is_report_of_folder:
        raise InputError(f"{path} is one of the files being read, in its folder. Choose another name to write to.")
    if not (is_ours or force) and path.stat().st_size:
        message = f"{path} exists, and is not as Spreadable wrote it. Choose another name, or say to replace it."
        raise InputError(message, GiveOption("force"))


def _lies_among_records(path: Path, inputs: Sequence[Path]) -> bool:
    folders = {*path.resolve().parents, *(each.resolve() for each in path.absolute().parents)}
    return path.suffix.lower() in RECORD_ENDINGS and any(each.resolve() in folders for each in inputs)


def _may_be_farm(path: Path) -> bool:
    """Return whether the file is a farm, or a database too damaged to tell."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as db:
            return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'spreadable_format'").fetchone())
    except sqlite3.Error as error:
        return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB


def _note_of(path: Path) -> Path:
    """Return the cache file with the digest of what was last written to `path`. Without it, `path` is not ours."""
    return in_cache("written", path)


def in_cache(folder: str, path: Path) -> Path:
    """Return the place, in a `folder` of the user's cache, for something that is kept about the file at `path`."""
    from platformdirs import user_cache_path

    name = hashlib.sha256(os.fsencode(path.parent.resolve() / path.name)).hexdigest()
    return user_cache_path("spreadable", appauthor=False) / folder / name


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def inert(text: str) -> str:
    """Return text for a CSV cell, with an apostrophe first if it would run as a formula. "-234" is left as it is."""
    return f"'{text}" if re.match(FORMULA, text) and not re.fullmatch(r"-\d[\d,]*(?:\.\d+)?", text) else text


def write_rows(out: BinaryIO, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a header and rows as CSV."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows((inert(cell) if isinstance(cell, str) else cell for cell in row) for row in rows)
    out.write(text.getvalue().encode())
