"""What the server has open. Every tab shares it."""

import hashlib
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from spreadable.api.farm import Farm
from spreadable.checking.mapping import zoned
from spreadable.errors import InputError
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.planning.prospect import Prospect
from spreadable.store.loading import StoredFarm, load
from spreadable.web.guard import Access
from spreadable.web.tasks import LawChoice
from spreadable.web.workers import Workers

_JOBS_KEPT = 6
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


class OpenFarm:
    """A farm file, read again whenever anything has changed it. Its methods are for `Workers.quick`."""

    def __init__(self, path: Path, law: LawChoice) -> None:
        self.path, self.law = Farm(path).path.absolute(), law
        self._read: tuple[object, StoredFarm] | None = None
        self._prospects: dict[object, Prospect] = {}

    @property
    def stamp(self) -> object:
        """Changes with every write. QGIS writes to a log beside the file."""
        found: list[object] = []
        for path in (self.path, self.path.with_name(f"{self.path.name}-wal")):
            with suppress(OSError):
                found += [path.stat().st_mtime_ns, path.stat().st_size]
        return found

    @property
    def uploads(self) -> Path:
        return self.path.with_name(f"{self.path.stem}-uploads")

    def contents(self) -> FarmSnapshot:
        return self.stored().snapshot

    def stored(self) -> StoredFarm:
        stamp = self.stamp
        if not self._read or self._read[0] != stamp:
            self._read, self._prospects = (stamp, load(self.path)), {}
        return self._read[1]

    def zoned(self) -> FarmSnapshot:
        if not (contents := self.contents()).zoned:
            assert self._read
            contents = zoned(self.law.load(), contents)
            self._read = self._read[0], replace(self._read[1], snapshot=contents)
        return contents

    def prospect(self, job: Mapping[str, str]) -> Prospect:
        farm, key = self.zoned(), frozenset(job.items())
        if key not in self._prospects:
            self._prospects = dict(list(self._prospects.items())[1 - _JOBS_KEPT :])
            self._prospects[key] = Prospect(self.law.load(), farm, job)
        return self._prospects[key]


@dataclass
class Desk:
    folder: Path
    """Where new farms are made, and others are looked for."""
    law: LawChoice
    access: Access
    farm: OpenFarm | None
    workers: Workers = field(default_factory=Workers)
    quit: Callable[[], None] = lambda: None

    async def prepare(self) -> None:
        """Cut the zones while the browser starts. Any error will be met again by a page, which can show it."""
        if self.farm:
            with suppress(InputError):
                await self.workers.quick(self.farm.zoned)

    def farms(self) -> list[Path]:
        def is_farm(path: Path) -> bool:
            with suppress(InputError):
                return bool(Farm(path))
            return False

        return list(filter(is_farm, sorted([*self.folder.glob("*.gpkg"), *self.folder.glob("demo/farm.gpkg")])))


def key_of(farm: Path) -> str:
    """Tells one farm file from another, without telling where it is."""
    return hashlib.sha256(bytes(farm.resolve())).hexdigest()[:16]


def file_name(text: str) -> str:
    """A user's text as one file's name, on any system."""
    name = re.sub(r"[^\w .()+,-]+", "_", text).strip(" ._-")[-100:].lstrip(" .") or "unnamed"
    return f"_{name}" if _RESERVED.match(name) else name
