"""A made-up dairy to try things on."""

from importlib.resources import files
from pathlib import Path

from spreadable.errors import InputError
from spreadable.files.saving import saving


def write_demo(folder: Path) -> tuple[Path, Path]:
    """Its log and its fields table. A file of the same name with other contents is never replaced."""
    contents = {folder / name: files(__package__).joinpath(name).read_bytes() for name in ("log.csv", "fields.csv")}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists, and is not the demo's. Name another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} could not be made: {error.strerror}. Name another.") from None
    for path, content in contents.items():
        with saving(path) as out:
            out.write(content)
    log, fields = contents
    return log, fields
