"""Printing lines that hold users' text, and what a change to a farm did."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from spreadable.farm.changes import Receipt

_TROUBLES_SHOWN = 20


def echo(lines: Iterable[str], *, err: bool = False) -> None:
    from spreadable.reports.layout import plain

    for line in lines:
        click.echo(plain(line), err=err)


def echo_receipt(receipt: "Receipt") -> None:
    echo(receipt.notes)
    for label, troubles in (("Problem", receipt.problems), ("Warning", receipt.warnings)):
        echo((f"{label}: {each}" for each in troubles[:_TROUBLES_SHOWN]), err=True)
        if len(troubles) > _TROUBLES_SHOWN:
            echo([f"And {len(troubles) - _TROUBLES_SHOWN:,} more."], err=True)
    if receipt.problems:
        echo(["What could not be read is stored as unknown. Correct the file, and import it again."], err=True)
        raise SystemExit(2)
