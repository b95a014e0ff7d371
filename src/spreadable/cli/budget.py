"""`spreadable budget`."""

import sys
from importlib import import_module
from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.options import Format, Pairs, by_ending

_DOCUMENTS = {
    ".xlsx": ("workbook", "write_workbook"),
    ".html": ("html", "write_html"),
    ".csv": ("data", "write_csv"),
    ".json": ("data", "write_json"),
    ".txt": ("text", "write_text"),
}


@click.command()
@options.farm
@click.option("--year", type=int, metavar="YEAR", required=True, help="The crop year: the year of the harvest.")
@click.option("--field", "fields", metavar="NAME", multiple=True, help="Only this field, with its arithmetic.")
@options.settings("A fact of the farm, of every field, or of each logged application that lacks its own.")
@options.printed
@options.output(", ".join(_DOCUMENTS))
def budget(
    farm: Path, year: int, fields: tuple[str, ...], settings: Pairs, printed: Format | None, output: Path | None
) -> None:
    """Show each field's N, P2O5 and K2O: what its crop needs, and what it has been given."""
    from spreadable.checking.budgets import budgets
    from spreadable.farm.contents import load
    from spreadable.files.saving import refuse_to_overwrite, saving
    from spreadable.reports.budget import data, text
    from spreadable.reports.budget.review import Review

    document = None
    if output:
        refuse_to_overwrite(output, [farm])
        document = by_ending(output, _DOCUMENTS)
    review = Review(budgets(load(farm), year, set=settings), only=fields)

    if output and document:
        module, name = document
        with saving(output) as file:
            getattr(import_module(f"spreadable.reports.budget.{module}"), name)(review, file)

    if printed in (Format.JSON, Format.CSV):
        (data.write_json if printed is Format.JSON else data.write_csv)(review, sys.stdout.buffer)
        sys.stdout.flush()
    else:
        click.echo("\n".join(text.lines(review)) if printed or not output else review.headline)
    if printed is Format.CSV or (output and not printed):
        for warning in review.warnings:
            click.echo(f"Warning: {warning}", err=True)
    if output:
        click.echo(f"Wrote {output}", err=True)
