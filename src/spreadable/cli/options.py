"""Options that several commands share."""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from spreadable.errors import InputError

T = TypeVar("T")


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="FACT=VALUE", help="A fact for every row that lacks its own.")
]
Columns = Annotated[
    list[str] | None, typer.Option("--column", metavar="THEIRS=OURS", help="Say which fact one of your columns holds.")
]
Books = Annotated[str | None, typer.Option("--rules", metavar="BOOKS", help="Rule books, with commas. Default: all.")]
EditionName = Annotated[str, typer.Option("--edition", metavar="in-force|proposal-2017", help="Which NR 151.075.")]
Printed = Annotated[Format | None, typer.Option("--format", help="What to print. Default: text.")]


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    """A header may hold an equals sign and a value may begin with one, so each option splits from its own side."""
    found: dict[str, str] = {}
    for pair in given or ():
        name, equals, value = pair.rpartition("=") if option == "--column" else pair.partition("=")
        if not equals or not name.strip():
            example = '"Gal Applied=total_gal"' if option == "--column" else "cafo=yes"
            raise InputError(f'{option} "{pair}" needs a name, an equals sign and a value, as in {option} {example}.')
        if found.setdefault(name.strip(), value.strip()) != value.strip():
            raise InputError(f"{option} gives {name.strip()} twice. Keep one.")
    return found


def by_ending(path: Path, kinds: Mapping[str, T]) -> T:
    if path.suffix.lower() not in kinds:
        raise InputError(f"{path.name} must end in one of {', '.join(kinds)}, which says what kind of file to write.")
    return kinds[path.suffix.lower()]
