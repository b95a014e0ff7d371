"""The command line. It only translates, and each command imports what it needs when it runs."""

import gc
import io
import sys
from typing import Annotated

import typer

from spreadable import __version__
from spreadable.cli import check, demo, farm, reference
from spreadable.cli.map import map_
from spreadable.errors import InputError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""Imports and results make many objects and little garbage. Looking for it at the usual pace costs a fifth of a run."""

app = typer.Typer(
    help="May this manure go on this field: where, how much, and which Wisconsin rule says so? Not legal advice.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (check.check, demo.demo, reference.rules, reference.template, *farm.COMMANDS, map_):
    app.command(command.__name__.rstrip("_"))(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"spreadable {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="spreadable")
    except InputError as error:
        from spreadable.reports.layout import plain

        typer.echo(f"Error: {plain(str(error))}", err=True)
        sys.exit(2)
