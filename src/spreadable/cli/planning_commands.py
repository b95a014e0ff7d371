"""`spreadable week`."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.echoing import echo
from spreadable.cli.options import Format, Pairs
from spreadable.cli.views import Views

_VIEWS = Views("week", ".html", ".csv", ".json", ".txt")


@click.command()
@options.farm
@click.option("--forecast", type=Path, metavar="FILE", help="A saved reply of the Weather Service's gridpoints.")
@click.option("--now", metavar="TIME", help="Start from this time, as in 2026-10-14T06:00. It is local.")
@options.settings("A fact of the job, or of the ground today.")
@options.law
@options.services
@options.printed
@options.output(_VIEWS.endings)
def week(
    farm: Path,
    forecast: Path | None,
    now: str | None,
    settings: Pairs,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    services: Path | None,
    printed: Format | None,
    output: Path | None,
) -> None:
    """Show when in the next seven days a job may be done on each field, and how much each can take."""
    from spreadable.checking.options import read_law
    from spreadable.cli.progress import zoning
    from spreadable.planning.week import week

    _VIEWS.vet(output, [farm, forecast])
    law = read_law(rules, edition, local)
    with zoning() as progress:
        found = week(farm, law, settings, forecast=forecast, now=now, services=services, progress=progress)
    _VIEWS.deliver(found, printed, output)
    echo((f"Warning: {each}" for each in found.warnings), err=True)
