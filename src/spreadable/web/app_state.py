"""What the server has open, which every tab shares; and the naming of its files."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

from spreadable.api.farm import Farm
from spreadable.api.screens.farm_summary import summary
from spreadable.api.screens.form_values import starting_job
from spreadable.api.screens.map_screen import MapContents
from spreadable.api.screens.next_steps import next_steps
from spreadable.errors import InputError
from spreadable.facts.forecast import today
from spreadable.web.guard import Access
from spreadable.web.workers import LawOptions, Workers, next_step

_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
"""File names that Windows reserves."""


class AppState(Struct):
    folder: Path
    """Where new farms are made, and others are looked for."""
    law: LawOptions
    access: Access
    farm: Farm | None
    """The last farm opened, used when a URL names none. Reading it takes a lock, so do that only in `workers`."""
    workers: Workers = field(default_factory=Workers)
    quit: Callable[[], None] = lambda: None
    _known: dict[str, Farm] = {}
    _next_steps: dict[Path, tuple[object, str]] = {}

    def __post_init__(self) -> None:
        if self.farm:
            self._known[farm_key(self.farm.path)] = self.farm

    async def warm_up(self) -> None:
        """Compute the map while the browser starts, then start a worker process. Errors are left for a page to show."""

        def draw(farm: Farm) -> None:
            job = farm.job_map(set=starting_job(summary(farm).sources), **self.law)
            MapContents().next(farm, job)
            next_steps(farm.stored, job if len(job.shapes) else None)

        if farm := self.farm:
            with suppress(InputError):
                await self.workers.in_thread(draw, farm)
                await self.workers.in_process(getattr, farm, "fields")

    def farms(self) -> list[Farm]:
        """Return the farms in the folder, its demo, and any other that was opened."""
        for path in (*self.folder.glob("*.gpkg"), *self.folder.glob("demo/farm.gpkg")):
            if (key := farm_key(path)) not in self._known:
                with suppress(InputError):
                    self._known[key] = Farm(path)
        return [each for each in self._known.values() if each.path.exists()]

    async def next_step(self, farm: Farm) -> str:
        """Return what `farm` needs next. It is worked out again only once the farm or the day has changed."""
        now = await self.workers.in_thread(lambda: farm.stamp), today()
        if self._next_steps.get(farm.path, [None])[0] != now:
            self._next_steps[farm.path] = now, await self.workers.in_process(next_step, farm, self.law)
        return self._next_steps[farm.path][1]

    def farm_with(self, key: str) -> Farm | None:
        """Return the farm that an address names by its `farm_key`."""
        if key not in self._known:
            self.farms()
        return farm if (farm := self._known.get(key)) and farm.path.exists() else None


def farm_key(path: Path) -> str:
    """Return a text that tells one farm file from another, without telling where it is."""
    return hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]


def file_name(text: str) -> str:
    """Return a user's text as the name of one file, on any system."""
    name = re.sub(r"[^\w .()+,-]+", "_", text).strip(" ._-")[-100:].lstrip(" .") or "unnamed"
    return f"_{name}" if _RESERVED.match(name) else name
