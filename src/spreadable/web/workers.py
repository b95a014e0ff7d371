"""Runs work off the event loop, so that none of it holds up another tab.

The functions here are what the other processes run, so this module imports nothing of the web stack.
"""

import asyncio
import filecmp
import shutil
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import lru_cache, partial
from itertools import count
from multiprocessing.reduction import ForkingPickler
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, ParamSpec, TypedDict, TypeVar

from msgspec import Struct

from spreadable import processes
from spreadable.actions import Action
from spreadable.api.base_report import BaseReport
from spreadable.api.checking import check_rows
from spreadable.api.farm import Farm
from spreadable.api.report_types import Report
from spreadable.api.rule_books import Books
from spreadable.errors import InputError, Problem

if TYPE_CHECKING:
    from spreadable.store.receipts import Receipt

P = ParamSpec("P")
T = TypeVar("T")
MakeReport = Callable[[], BaseReport[Any]]
"""A function of no arguments that makes a report, and can be pickled for another process."""

_PROCESSES = 4
_CUT_SHORT = "The work stopped short, perhaps for want of memory. Nothing was lost; try again."
_keys = count()
_held: dict[int, BaseReport[Any]] = {}


class LawOptions(TypedDict):
    """The keywords by which every call that judges chooses its law."""

    rules: Books
    edition: str
    local: tuple[str, ...]


@lru_cache(maxsize=1)
def _opened(path: Path) -> Farm:
    """Return the farm at `path`. A process keeps the last that it was sent, so as not to read and cut it again."""
    return Farm(path)


ForkingPickler.register(Farm, lambda farm: (_opened, (farm.path,)))


class Workers:
    def __init__(self) -> None:
        self._thread, self._processes = ThreadPoolExecutor(1), [_WorkerProcess() for _ in range(_PROCESSES)]

    async def in_thread(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run short work on the one thread that touches the open farm and the compiled law."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, partial(work, *args, **kwargs))

    async def in_process(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run work that is long, or reads a user's file, in another process."""
        return await self._idlest.run(partial(work, *args, **kwargs))

    async def hold(self, make: MakeReport) -> "HeldReport":
        """Make a report in another process, where it stays until it is released."""
        process, key = self._idlest, next(_keys)
        await process.run(partial(_hold, key, make))
        return HeldReport(process, key)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        for each in self._processes:
            processes.abandon(each.pool)

    @property
    def _idlest(self) -> "_WorkerProcess":
        return min(self._processes, key=attrgetter("waiting"))


class _WorkerProcess:
    """One process, which starts with its first work."""

    def __init__(self) -> None:
        self.pool, self.waiting = processes.pool(1), 0

    async def run(self, work: Callable[[], T]) -> T:
        pool = self.pool
        self.waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, work)
        except BrokenProcessPool:
            if self.pool is pool:
                self.pool = processes.pool(1)
            raise InputError(_CUT_SHORT) from None
        finally:
            self.waiting -= 1


class HeldReport(Struct, frozen=True):
    """A report that stays in the process that made it, so that every file of it is what the screen shows."""

    _process: _WorkerProcess
    _key: int

    async def use(self, work: Callable[..., T], *args: object) -> T:
        """Return `work(report, *args)`, which is run in that process."""
        return await self._process.run(partial(_use, self._key, work, *args))

    def release(self) -> None:
        with suppress(RuntimeError):  # The process has ended.
            self._process.pool.submit(_release, self._key)


def _hold(key: int, make: MakeReport) -> None:
    _held[key] = make()


def _use(key: int, work: Callable[..., T], *args: object) -> T:
    if key not in _held:
        raise InputError(_CUT_SHORT)
    return work(_held[key], *args)


def _release(key: int) -> None:
    _held.pop(key, None)


def saved_bytes(save: Callable[[Path], object], name: str) -> bytes:
    """Return what `save` writes, given the path of a scratch file called `name`."""
    with TemporaryDirectory() as folder:
        save(path := Path(folder, name))
        return path.read_bytes()


def report_bytes(make: MakeReport, ending: str, stem: str = "report") -> bytes:
    """Return a report as a file with `ending`. `stem` names the files inside a zip."""
    return saved_bytes(make().save, stem + ending)


def held_bytes(report: BaseReport[Any], ending: str) -> bytes:
    """Return `report` as a file with `ending`."""
    return saved_bytes(report.save, f"report{ending}")


def package_bytes(package: BaseReport[Any]) -> bytes:
    """Return a zip of a package's PDF, and of the folder of tables and shapefiles that goes with it."""
    with TemporaryDirectory() as folder:
        (files := Path(folder, "files")).mkdir()
        package.save(files / "package.pdf")
        return Path(shutil.make_archive(str(Path(folder, "package")), "zip", files)).read_bytes()


def report_page(report: BaseReport[Any]) -> tuple[str, list[Action]]:
    """Return a report's HTML, and the actions that would cure its problems and warnings."""
    actions = (action for each in (*report.problems, *report.warnings) for action in each.actions)
    return held_bytes(report, ".html").decode(), list(dict.fromkeys(actions))


def answer_sheet_bytes(make: Callable[[], Report]) -> bytes:
    """Return a check's open questions as a workbook."""
    return saved_bytes(make().save_questions, "answers.xlsx")


def next_step(farm: Farm, law: LawOptions) -> str:
    """Return what a farm needs next, or why it cannot be read."""
    try:
        return str(farm.next_steps(**law).next)
    except InputError as error:
        return str(error)


def check_json(applications: Any, farm: Farm | None, law: LawOptions) -> tuple[dict[str, Any], list[Problem]]:
    """Return the JSON of a check, and its problems."""
    report, is_on_farm = check_rows(applications, farm, **law)
    found = report.to_dict()
    if farm and not is_on_farm:
        unused = Problem("No field of the open farm is named, so its map and log were not used.")
        found["warnings"].append(unused.to_dict())
    return found, report.problems


def import_copy(farm: Farm, kind: str, file: Path, options: Mapping[str, Any], names: Mapping[str, str]) -> "Receipt":
    """Copy `file` to a folder beside the farm, and import the copy. An earlier copy of that name is put aside.

    The imported fields are then renamed by `names`, which maps the file's names to the farm's.
    """
    folder = farm.path.with_name(f"{farm.path.stem}-uploads") / kind
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for part in file.parent.iterdir():
            if part == file or (file.suffix.lower() == ".shp" and part.stem == file.stem):
                if (copy := folder / part.name).exists() and not filecmp.cmp(part, copy, shallow=False):
                    earlier = (folder / f"earlier-{number}" / part.name for number in count(1))
                    aside = next(each for each in earlier if not each.exists())
                    aside.parent.mkdir(exist_ok=True)
                    copy.rename(aside)
                shutil.copyfile(part, copy)
    except OSError as error:
        raise InputError(f"{file.name} could not be kept beside the farm: {error.strerror}. Make room.") from None
    with farm.one_change():
        receipt = farm.import_(kind, folder / file.name, **options)
        for theirs, ours in names.items():
            receipt.notes.extend(farm.rename_field(theirs, ours).notes)
    return receipt


def send_progress(send: Callable[[tuple[int, int]], None], more: int, total: int) -> None:
    """Send progress to the waiting page, ignoring the error if it has closed."""
    with suppress(OSError):
        send((more, total))
