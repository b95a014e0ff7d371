"""The command line. It only translates: each command calls the public interface, and prints what that returns."""

import atexit
import gc
import io
import os
import sys
from typing import NoReturn

import click

from spreadable import __version__
from spreadable.cli import (
    check_commands,
    farm_commands,
    field_commands,
    planning_commands,
    public_commands,
    record_commands,
    serve,
)
from spreadable.cli.flags import with_flags
from spreadable.cli.printing import discard_output
from spreadable.errors import InputError
from spreadable.phrases import plain


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError as error:  # Click would end without a word.
            raise OSError(None, error.strerror) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, message="spreadable %(version)s")
def app() -> None:
    """May this manure go on this field: where, how much, and which Wisconsin rule says so? Not legal advice."""


for module in (check_commands, farm_commands, planning_commands, public_commands, record_commands):
    for command in module.COMMANDS:
        app.add_command(command)
app.add_command(field_commands.field)
app.add_command(serve.serve)


def _save_needless_work() -> None:
    """Put off garbage collection, and start no threads for matrices. Those take a third of a short run."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    _save_needless_work()
    if sys.stdout is sys.__stdout__ and isinstance(raw := getattr(sys.stdout, "buffer", None), io.FileIO):
        # Unbuffered, a write that is cut short raises nothing.
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="spreadable")
    except InputError as error:
        _fail(with_flags(str(error), error.actions))
    except OSError as error:
        if error.filename:
            _fail(f"{error.filename} could not be used: {error.strerror}.")
        discard_output()
        _fail(f"The output could not be written in full: {error.strerror or error}. Check where it goes.")
    except MemoryError:
        _fail("The computer ran out of memory, so nothing was stored. Close other programs, or take less at a time.")


def _fail(message: str) -> NoReturn:
    click.echo(plain(f"Error: {message}"), err=True)
    sys.exit(2)
