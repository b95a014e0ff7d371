"""Options that several commands share."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import click

from spreadable.cli.flags import remember_farm
from spreadable.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])
Pairs = dict[str, str]


class LawOptions(TypedDict):
    """What `law` hands to a command, as keywords to pass on."""

    rules: str | None
    edition: str
    local: tuple[str, ...]


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


def settings(meaning: str = "A fact for every row that lacks its own.") -> Callable[[F], F]:
    return click.option("--set", "settings", metavar="FACT=VALUE", multiple=True, callback=_pairs, help=meaning)


def output(endings: Iterable[str], *, required: bool = False) -> Callable[[F], F]:
    kinds = endings if isinstance(endings, str) else ", ".join(endings)
    return click.option("-o", "--output", type=Path, metavar="FILE", required=required, help=f"Write {kinds}.")


def law(command: F) -> F:
    books = click.option("--rules", metavar="BOOKS", help="Rule books, with commas. Default: all.")
    edition = click.option("--edition", metavar="in-force|proposal-2017", default="in-force", help="Which NR 151.075.")
    local = click.option("--local", metavar="FILE.toml", multiple=True, help="A county's or a permit's own rules.")
    return books(edition(local(command)))


def _pairs(_context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """A header may hold an equals sign and a value may begin with one, so each option splits from its own side."""
    option, found = parameter.opts[0], dict[str, str]()
    for pair in given:
        name, equals, value = pair.rpartition("=") if option == "--column" else pair.partition("=")
        if not equals or not name.strip():
            example = '"Gal Applied=total_gal"' if option == "--column" else "cafo=yes"
            raise InputError(f'{option} "{pair}" needs a name, an equals sign and a value, as in {option} {example}.')
        if found.setdefault(name.strip(), value.strip()) != value.strip():
            raise InputError(f"{option} gives {name.strip()} twice. Keep one.")
    return found


columns = click.option(
    "--column", "columns", metavar="THEIRS=OURS", multiple=True, callback=_pairs, help="Say which fact a column holds."
)
printed = click.option("--format", "printed", type=click.Choice(Format, case_sensitive=False), help="Default: text.")
services = click.option(
    "--services", type=Path, metavar="FILE.toml", help="Other addresses or column names for the public services."
)
farm = click.argument("farm", type=Path, callback=remember_farm)
