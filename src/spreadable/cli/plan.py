"""`spreadable plan`."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.options import Format, Pairs
from spreadable.cli.views import Views

_VIEWS = Views("plan", ".csv", ".html", ".pdf", ".xlsx", ".json", ".txt")


@click.command()
@options.farm
@click.option("--year", type=int, metavar="YEAR", required=True, help="The crop year: the year of the harvest.")
@click.option("--pin", "pins", metavar="FIELD[=SOURCE,WINDOW,METHOD,RATE]", multiple=True, help="It must have a pass.")
@click.option("--bar", "bars", metavar="FIELD", multiple=True, help="It gets nothing.")
@options.settings("A term of the plan, such as methods=injected; or a fact of every pass.")
@options.law
@options.printed
@options.output(_VIEWS.endings)
def plan(
    farm: Path,
    year: int,
    pins: tuple[str, ...],
    bars: tuple[str, ...],
    settings: Pairs,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    printed: Format | None,
    output: Path | None,
) -> None:
    """Put all the manure somewhere legal, at the least cost. The CSV is a log that check reads back."""
    from spreadable.checking.options import read_law
    from spreadable.cli.progress import zoning
    from spreadable.planning.year.plan import plan
    from spreadable.store.loading import load

    _VIEWS.vet(output, [farm])
    law = read_law(rules, edition, local)
    with zoning() as progress:
        found = plan(load(farm).snapshot, law, year, settings, pins, bars, progress)
    _VIEWS.deliver(found, printed, output)
