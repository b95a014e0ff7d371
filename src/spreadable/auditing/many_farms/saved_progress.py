"""The audits done so far, kept in the user's cache so that the same command can go on after an interruption."""

import hashlib
import pickle
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress

from platformdirs import user_cache_path

from spreadable import __version__
from spreadable.auditing.many_farms.file_summary import FileSummary
from spreadable.auditing.many_farms.packed_files import PackedFile
from spreadable.files.safe_writing import saving

_KEPT_S = 30 * 24 * 3_600


class SavedProgress:
    """The summaries of one command's files. It only saves time, so its failures never stop an audit."""

    def __init__(self, *choices: object) -> None:
        home = user_cache_path("spreadable", appauthor=False) / "audits"
        self._folder = home / hashlib.sha256(ascii((__version__, choices)).encode()).hexdigest()[:16]
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            for other in home.iterdir():
                if other != self._folder and other.stat().st_mtime < time.time() - _KEPT_S:
                    shutil.rmtree(other)

    def recall(self, files: Sequence[PackedFile]) -> list[FileSummary] | None:
        """Return what was kept for `files`, unless one has changed by a byte."""
        with suppress(Exception):
            kept: list[FileSummary] = pickle.loads((self._folder / _key(files)).read_bytes())
            return kept
        return None

    def keep(self, files: Sequence[PackedFile], summaries: list[FileSummary]) -> None:
        with suppress(ValueError), saving(self._folder / _key(files)) as out:
            pickle.dump(summaries, out)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def _key(files: Sequence[PackedFile]) -> str:
    parts = [(each.file, each.name, hashlib.sha256(each.data).digest()) for each in files]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
