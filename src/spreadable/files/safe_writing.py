"""Writing files safely: never half of one, never over an input, and no text that would run as a formula."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from spreadable.errors import InputError

FORMULA = r"^(\s*[=+\-@]|[\t\r])"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path beside `path`. The draft replaces `path` only if the block ends without an error."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    except BrokenPipeError:
        raise
    except OSError as error:
        cure = "Check that its folder exists and has room, and that no other program has the file open."
        raise InputError(f"{path} could not be written: {error.strerror or error}. {cure}") from None
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def saving(path: Path) -> Iterator[BinaryIO]:
    with replacing(path) as draft, draft.open("wb") as out:
        yield out


def refuse_to_overwrite(path: Path, inputs: Iterable[Path | None]) -> None:
    if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is one of the files being read. Choose another name to write to.")
    if path.suffix.lower() == ".gpkg" and path.exists():
        raise InputError(f"{path} exists, and may hold a farm or other layers. Choose another name.")


def inert(text: str) -> str:
    """Return text for a CSV cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if re.match(FORMULA, text) else text


def write_rows(out: BinaryIO, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a header and rows as CSV."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows((inert(cell) if isinstance(cell, str) else cell for cell in row) for row in rows)
    out.write(text.getvalue().encode())
