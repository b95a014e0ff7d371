"""Printing a report, and saving it."""

import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import click

from spreadable.checking.report import Report
from spreadable.cli.options import Format, by_ending
from spreadable.files.saving import saving
from spreadable.judging.results import Verdict
from spreadable.reports.check import data, text

_WRITERS = {
    ".xlsx": ("workbook", "write_workbook"),
    ".html": ("html", "write_html"),
    ".csv": ("data", "write_csv"),
    ".json": ("data", "write_json"),
    ".txt": ("text", "write_text"),
    ".geojson": ("zones", "write_zones"),
    ".gpkg": ("zones", "write_zones"),
}
_INKS = {
    Verdict.PROHIBITED: "red",
    Verdict.CANNOT_TELL: "yellow",
    Verdict.ALLOWED: "cyan",
    Verdict.PARTLY_ALLOWED: "magenta",
}


def saver_for(path: Path) -> Callable[[Report], None]:
    module, name = by_ending(path, _WRITERS)

    def save(report: Report) -> None:
        write = getattr(import_module(f"spreadable.reports.check.{module}"), name)
        with nullcontext(path) if module == "zones" else saving(path) as out:
            write(report, out)

    return save


def show(report: Report, printed: Format) -> None:
    if printed is Format.TEXT:
        echo(text.lines(report, lambda words, verdict: click.style(words, verdict and _INKS.get(verdict), bold=True)))
    else:
        (data.write_json if printed is Format.JSON else data.write_csv)(report, sys.stdout.buffer)
        sys.stdout.flush()


def show_troubles(report: Report) -> None:
    """For output that has no place for them."""
    echo(text.troubles(report.problems + report.warnings), err=True)


def echo(lines: Iterable[str], *, err: bool = False) -> None:
    if words := "\n".join(lines):
        click.echo(words, err=err)
