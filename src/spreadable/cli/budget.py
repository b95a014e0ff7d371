"""`spreadable budget`."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.echoing import echo
from spreadable.cli.options import Format, Pairs
from spreadable.cli.views import Views

_VIEWS = Views("budget", ".xlsx", ".html", ".csv", ".json", ".txt")


@click.command()
@options.farm
@click.option("--year", type=int, metavar="YEAR", required=True, help="The crop year: the year of the harvest.")
@click.option("--field", "fields", metavar="NAME", multiple=True, help="Only this field, with its arithmetic.")
@options.settings("A fact of the farm, of every field, or of each logged application that lacks its own.")
@options.printed
@options.output(_VIEWS.endings)
def budget(
    farm: Path, year: int, fields: tuple[str, ...], settings: Pairs, printed: Format | None, output: Path | None
) -> None:
    """Show each field's N, P2O5 and K2O: what its crop needs, and what it has been given."""
    from spreadable.planning.field_budgets import budgets
    from spreadable.reports.budget import text
    from spreadable.reports.budget.summary import Summary
    from spreadable.store.loading import load

    _VIEWS.vet(output, [farm])
    summary = Summary(budgets(load(farm).snapshot, year, set=settings), only=fields)
    _VIEWS.deliver(summary, printed, output, text=lambda: text.lines(summary), brief=lambda: [summary.headline])
    if printed is Format.CSV or (output and not printed):
        echo((f"Warning: {each}" for each in summary.warnings), err=True)
