"""The command line. It only translates, and each command imports what it needs when it runs."""

import atexit
import gc
import io
import os
import sys

import click

from spreadable import __version__
from spreadable.cli import audit, budget, check, demo, farm, log, plan, reference, report, serve, week
from spreadable.cli.fetch import fetch
from spreadable.cli.flags import with_flags
from spreadable.cli.map import map_
from spreadable.errors import InputError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, message="spreadable %(version)s")
def app() -> None:
    """May this manure go on this field: where, how much, and which Wisconsin rule says so? Not legal advice."""


for command in (
    check.check,
    demo.demo,
    reference.list_rules,
    reference.template,
    *farm.COMMANDS,
    fetch,
    map_,
    budget.budget,
    week.week,
    report.report,
    log.record,
    log.history,
    audit.audit,
    plan.plan,
    serve.serve,
):
    app.add_command(command)


def _save_needless_work() -> None:
    """A third of a short run would go on looking for garbage, at exit most of all, and on idle threads for matrices."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    _save_needless_work()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="spreadable")
    except InputError as error:
        from spreadable.reports.layout import plain

        click.echo(plain(f"Error: {with_flags(str(error), error.actions)}"), err=True)
        sys.exit(2)
