"""Options that several commands share."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import click
from msgspec import Struct

from spreadable.api.base_report import BaseReport
from spreadable.cli.flags import remember_farm
from spreadable.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])
Pairs = dict[str, str]

_EXAMPLES = {"--column": '"Gal Applied=total_gal"', "--set": "cafo=yes", "--take": "3=Home"}


class LawFlags(TypedDict):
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


def pairs(flag: str, metavar: str, meaning: str) -> Callable[[F], F]:
    return click.option(flag, metavar=metavar, multiple=True, callback=_pairs, help=meaning)


class Outputs(Struct, frozen=True):
    """The files that `-o` names. It is false if there are none."""

    paths: tuple[Path, ...] = ()
    force: bool = False

    def __bool__(self) -> bool:
        return bool(self.paths)

    def vet(self, kind: type[BaseReport[Any]], inputs: Sequence[object]) -> None:
        """Raise the error that saving a report of this `kind` to any of the paths would raise."""
        for path in self.paths:
            kind.vet(path, inputs, force=self.force)


def output(endings: Iterable[str], *, required: bool = False) -> Callable[[F], F]:
    """Return the options `-o` and `--force`, which reach a command together, as `Outputs`."""
    kinds = endings if isinstance(endings, str) else ", ".join(endings)
    files = click.option(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        multiple=True,
        required=required,
        callback=lambda context, _, paths: Outputs(paths, context.meta["force"]),
        help=f"Write {kinds}. May be repeated.",
    )
    forced = force(is_eager=True, expose_value=False, callback=lambda context, _, on: context.meta.update(force=on))
    return lambda command: files(forced(command))


def force(**how: Any) -> Callable[[F], F]:
    return click.option("--force", is_flag=True, help="Replace a file that is not as Spreadable wrote it.", **how)


def details(command: F) -> F:
    return click.option("--details", is_flag=True, help="Show everything, in place of the short answer.")(command)


def law(command: F) -> F:
    books = click.option("--rules", metavar="BOOKS", help="Rule books, with commas. Default: all.")
    edition = click.option("--edition", metavar="in-force|proposal-2017", default="in-force", help="Which NR 151.075.")
    local = click.option("--local", metavar="FILE.toml", multiple=True, help="A county's or a permit's own rules.")
    return books(edition(local(command)))


def _pairs(_context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """Read NAME=VALUE pairs. A header may hold an equals sign, so --column splits at the last one."""
    option, found = parameter.opts[0], dict[str, str]()
    for pair in given:
        name, equals, value = pair.rpartition("=") if option == "--column" else pair.partition("=")
        if not equals or not name.strip():
            example = _EXAMPLES.get(option, "NAME=+200")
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
