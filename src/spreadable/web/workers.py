"""Runs work off the event loop, so that none of it holds up another tab.

The functions here are what the other processes run, so this module imports nothing of the web stack.
"""

import asyncio
import filecmp
import shutil
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, ParamSpec, TypedDict, TypeVar

from spreadable import processes
from spreadable.actions import Action
from spreadable.api.base_report import BaseReport
from spreadable.api.checking import check_rows
from spreadable.api.farm import Farm
from spreadable.api.rule_books import Books
from spreadable.errors import InputError, Problem

if TYPE_CHECKING:
    from spreadable.store.changes import Receipt

P = ParamSpec("P")
T = TypeVar("T")
MakeReport = Callable[[], BaseReport[Any]]
"""A call of the interface with all its arguments, which can be sent to another process."""

_PROCESSES = 4


class LawOptions(TypedDict):
    """The keywords by which every call that judges chooses its law."""

    rules: Books
    edition: str
    local: tuple[str, ...]


class Workers:
    def __init__(self) -> None:
        self._thread, self._processes = ThreadPoolExecutor(1), processes.pool(_PROCESSES)

    async def in_thread(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run short work on the one thread that touches the open farm and the compiled law."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, partial(work, *args, **kwargs))

    async def in_process(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run work that is long, or reads a user's file, in another process."""
        pool = self._processes
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, partial(work, *args, **kwargs))
        except BrokenProcessPool:
            if self._processes is pool:
                self._processes = processes.pool(_PROCESSES)
            raise InputError(
                "The work stopped short, perhaps for want of memory. Nothing was lost; try again."
            ) from None

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        processes.abandon(self._processes)


def saved_bytes(save: Callable[[Path], object], name: str) -> bytes:
    """Return what `save` writes, given the path of a scratch file called `name`."""
    with TemporaryDirectory() as folder:
        save(path := Path(folder, name))
        return path.read_bytes()


def report_bytes(make: MakeReport, ending: str, stem: str = "report") -> bytes:
    """Return a report as a file with `ending`. `stem` names the files inside a zip."""
    return saved_bytes(make().save, stem + ending)


def report_page(make: MakeReport) -> tuple[str, list[Action]]:
    """Return a report's HTML, and the actions that would cure its problems and warnings."""
    report = make()
    actions = (action for each in (*report.problems, *report.warnings) for action in each.actions)
    return saved_bytes(report.save, "report.html").decode(), list(dict.fromkeys(actions))


def plan_sheets(farm: Farm, law: LawOptions, make_plan: MakeReport) -> BaseReport[Any]:
    """Return a job sheet for each line of a plan."""
    return farm.report("job-sheet", plan=make_plan(), **law)


def check_json(applications: Any, farm: Farm | None, law: LawOptions) -> tuple[dict[str, Any], list[Problem]]:
    """Return the JSON of a check, and its problems."""
    report, is_on_farm = check_rows(applications, farm, **law)
    found = report.to_dict()
    if farm and not is_on_farm:
        unused = Problem("No field of the open farm is named, so its map and log were not used.")
        found["warnings"].append(unused.to_dict())
    return found, report.problems


def import_copy(farm: Farm, kind: str, file: Path, options: Mapping[str, Any]) -> "Receipt":
    """Copy `file` to a folder beside the farm, and import the copy. An earlier copy of that name is put aside."""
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
    return farm.import_(kind, folder / file.name, **options)
