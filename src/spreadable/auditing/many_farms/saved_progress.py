"""The work of a review so far, kept in the user's cache so that the same command can go on after an interruption."""

import hashlib
import pickle
import shutil
import time
from contextlib import suppress

from platformdirs import user_cache_path

from spreadable import __version__
from spreadable.auditing.review.abstract import Abstract
from spreadable.auditing.review.files import Parcel
from spreadable.files.safe_writing import saving

_KEPT_S = 30 * 24 * 3_600


class Journal:
    """It only saves time, so nothing that goes wrong with it stops a review."""

    def __init__(self, *choices: object) -> None:
        home = user_cache_path("spreadable", appauthor=False) / "audits"
        self._folder = home / hashlib.sha256(ascii((__version__, choices)).encode()).hexdigest()[:16]
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            for other in home.iterdir():
                if other != self._folder and other.stat().st_mtime < time.time() - _KEPT_S:
                    shutil.rmtree(other)

    def recall(self, parcel: Parcel) -> Abstract | None:
        """Nothing, if the file has changed by a byte."""
        with suppress(Exception):
            kept: Abstract = pickle.loads((self._folder / _key(parcel)).read_bytes())
            return kept
        return None

    def keep(self, parcel: Parcel, abstract: Abstract) -> None:
        with suppress(ValueError), saving(self._folder / _key(parcel)) as out:
            pickle.dump(abstract, out)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def _key(parcel: Parcel) -> str:
    return hashlib.sha256(ascii((parcel.file, parcel.name)).encode() + parcel.data).hexdigest()[:32]
