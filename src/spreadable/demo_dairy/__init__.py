"""A made-up dairy to try things on."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from spreadable.errors import InputError

_RECORD = ".demo-digests"
"""What the demo last wrote. GIS files hold the time of writing, so a fresh copy cannot vouch for an old one."""


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Yield a folder to write the demo in, and then move its files to `folder`, over none but the demo's own."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".demo-", dir=folder) as draft:
            yield Path(draft)
            _move_in(sorted(Path(draft).iterdir()), folder)
    except OSError as error:
        raise InputError(f"The demo could not be written in {folder}: {error.strerror}. Name another folder.") from None


def _move_in(drafts: list[Path], folder: Path) -> None:
    record = folder / _RECORD
    ours = set(map(_digest, drafts)) | set(record.read_text("ascii", "replace").split() if record.exists() else ())
    for path in (folder / draft.name for draft in drafts):
        if path.exists() and _digest(path) not in ours:
            raise InputError(f"{path} exists, and is not as the demo left it. Name another folder.")
    with record.open("a", encoding="ascii") as out:
        out.writelines(f"{_digest(draft)}\n" for draft in drafts)
    for draft in drafts:
        draft.replace(folder / draft.name)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
