"""Printing lines that hold users' text: verdicts, troubles, and what a change to a farm did."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from spreadable.cli.flags import with_flags

if TYPE_CHECKING:
    from spreadable.auditing.checked_log import Report
    from spreadable.errors import Problem
    from spreadable.store.changes import Receipt

_TROUBLES_SHOWN = 20
_INKS = {"prohibited": "red", "cannot-tell": "yellow", "allowed": "cyan", "partly-allowed": "magenta"}


def echo(lines: Iterable[str], *, err: bool = False) -> None:
    from spreadable.reports.layout import plain

    for line in lines:
        click.echo(plain(line), err=err)


def in_colour(report: "Report") -> Iterable[str]:
    from spreadable.reports.check.text import lines

    return lines(report, lambda words, verdict: click.style(words, verdict and _INKS[verdict], bold=True), with_flags)


def echo_troubles(found: "list[Problem]") -> None:
    """For output that has no place for them."""
    from spreadable.reports.check.text import troubles

    echo(troubles(found, with_flags), err=True)


def echo_receipt(receipt: "Receipt") -> None:
    echo(receipt.notes)
    echo(with_flags(str(each), each.actions) for each in receipt.next_steps)
    for label, troubles in (("Problem", receipt.problems), ("Warning", receipt.warnings)):
        echo((f"{label}: {with_flags(str(each), each.actions)}" for each in troubles[:_TROUBLES_SHOWN]), err=True)
        if len(troubles) > _TROUBLES_SHOWN:
            echo([f"And {len(troubles) - _TROUBLES_SHOWN:,} more."], err=True)
    if receipt.problems:
        echo(["What could not be read is stored as unknown. Correct the file, and import it again."], err=True)
        raise SystemExit(2)
