"""`spreadable map`."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.options import Format, Pairs
from spreadable.cli.progress import zoning
from spreadable.cli.views import Views

_VIEWS = Views("maps", ".pdf", ".html", ".xlsx", ".csv", ".json", ".txt", ".geojson", ".gpkg")


@click.command("map")
@options.farm
@options.settings("A fact of every job.")
@options.law
@options.printed
@options.output(_VIEWS.endings)
def map_(
    farm: Path,
    settings: Pairs,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    printed: Format | None,
    output: Path | None,
) -> None:
    """Show where on each field manure may go, and how much. --set form= and --set method= choose the jobs."""
    from spreadable.checking.options import today
    from spreadable.planning.farm_maps import restrictions
    from spreadable.reports.maps import text
    from spreadable.reports.maps.atlas import Atlas

    _VIEWS.vet(output, [farm])
    with zoning() as progress:
        found = restrictions(farm, set=settings, rules=rules, edition=edition, local=local, progress=progress)
    atlas = Atlas(found, today())
    _VIEWS.deliver(atlas, printed, output, text=lambda: text.lines(atlas), brief=lambda: text.summary(atlas))
