"""A folder of many farms: their names, and bringing one in or putting one aside."""

import shutil
from itertools import count
from pathlib import Path

from spreadable.api.farm import Farm
from spreadable.errors import InputError
from spreadable.facts.whole_farm import farm as name_fact
from spreadable.files.safe_writing import replacing
from spreadable.store import database, typed_facts

_ASIDE = "Removed farms"


def farm_name(farm: Farm) -> str:
    """Return a farm's name, without reading the rest of it. One that cannot be read goes by its file."""
    try:
        with database.reading(farm.path) as db:
            return str(typed_facts.read_settings(db).get(name_fact, farm.path.stem))
    except InputError:
        return farm.path.stem


def free_path(wanted: Path) -> Path:
    """Return `wanted`, with a number after its name if it is taken."""
    numbered = (wanted.with_stem(wanted.stem + f" ({number})" * (number > 1)) for number in count(1))
    return next(each for each in numbered if not each.exists())


def copy_in(file: Path, folder: Path) -> Farm:
    """Copy a farm's file into `folder`, over no other. Raises `InputError` if it is not a farm."""
    Farm(file)
    with replacing(path := free_path(folder / f"{file.stem}.gpkg")) as draft:
        shutil.copyfile(file, draft)
    return Farm(path)


def put_aside(farm: Farm) -> None:
    """Move a farm's file to a folder beside it, from which it can be brought back."""
    try:
        (folder := farm.path.with_name(_ASIDE)).mkdir(exist_ok=True)
        farm.path.rename(free_path(folder / farm.path.name))
    except OSError as error:
        raise InputError(f"{farm.path.name} could not be moved: {error.strerror}. Close it elsewhere first.") from None
