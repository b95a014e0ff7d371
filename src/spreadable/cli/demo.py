"""`spreadable demo`."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.echoing import in_colour
from spreadable.cli.options import Format
from spreadable.cli.views import Views


@click.command()
@click.argument("folder", metavar="[DIR]", type=Path, default="demo")
@options.law
@options.printed
def demo(folder: Path, rules: str | None, edition: str, local: tuple[str, ...], printed: Format | None) -> None:
    """Write a made-up dairy's files and its farm file, and check its log."""
    from spreadable.checking.check import check
    from spreadable.demo import write_demo

    log, farm = write_demo(folder)
    click.echo(f"The dairy in {folder} is made up. Running: spreadable check {log} --farm {farm}\n", err=True)
    report = check(log, farm=farm, rules=rules, edition=edition, local=local)
    Views("check").deliver(report, printed, text=lambda: in_colour(report))
    click.echo(f"\nTo draw its map: spreadable map {farm} -o {folder / 'map.pdf'}", err=True)
