"""Files to start from: a blank log, and a made-up dairy."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spreadable.api.base_report import AnyPath
from spreadable.errors import InputError
from spreadable.files.safe_writing import output, saving

if TYPE_CHECKING:
    from spreadable.api.farm import Farm

_APRIL = 4


class Demo(NamedTuple):
    """The made-up dairy."""

    log: Path
    farm: "Farm"


def template(file: AnyPath, *, force: bool = False) -> None:
    """Write a blank log as `save` writes a report: an .xlsx with drop-down lists, or a .csv."""
    from spreadable.reports.blank_log import write_headers, write_template

    path = Path(file)
    if not (write := {".xlsx": write_template, ".csv": write_headers}.get(path.suffix.lower())):
        raise InputError(f"{path.name} must end in one of .xlsx, .csv, which says what kind of file to write.")
    with output(path, force=force) as draft, saving(draft) as stream:
        write(stream)


def year_to_plan() -> int:
    """Return the first crop year whose spring hauling has not begun."""
    from spreadable.facts.forecast import today  # Loads NumPy.

    day = today()
    return day.year + (day.month >= _APRIL)


def demo(folder: AnyPath = "demo") -> Demo:
    """Write a made-up dairy's files and its farm file. A file that is not as the demo left it is never replaced."""
    from spreadable.api.farm import Farm  # Loads Shapely.
    from spreadable.demo_dairy import drafting
    from spreadable.demo_dairy.dairy import FARM, FARM_FACTS, LOG, write_dairy
    from spreadable.store.completeness import CONFIRMABLE

    with drafting(Path(folder)) as draft:
        farm = Farm.create(draft / FARM, set=FARM_FACTS)
        for kind, file in write_dairy(draft):
            farm.import_(kind, file)
        farm.confirm(*CONFIRMABLE)
    return Demo(Path(folder, LOG), Farm(Path(folder, FARM)))
