"""`spreadable demo`."""

from pathlib import Path
from typing import Annotated

import typer

from spreadable.cli.options import Books, EditionName, Format, Printed


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write its files.")] = Path("demo"),
    rules: Books = None,
    edition: EditionName = "in-force",
    printed: Printed = None,
) -> None:
    """Write a made-up dairy's files and its farm file, and check its log."""
    from spreadable.checking.check import check
    from spreadable.cli import output
    from spreadable.demo import write_demo

    log, farm = write_demo(folder)
    typer.echo(f"The dairy in {folder} is made up. Running: spreadable check {log} --farm {farm}\n", err=True)
    output.show(check(log, farm=farm, rules=rules, edition=edition), printed or Format.TEXT)
    typer.echo(f"\nTo draw its map: spreadable map {farm} -o {folder / 'map.pdf'}", err=True)
