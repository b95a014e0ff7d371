"""`spreadable audit`."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.options import Format, Pairs
from spreadable.cli.views import Views
from spreadable.errors import InputError

_VIEWS = Views("audit", ".html", ".xlsx", ".json", ".csv", ".txt")


@click.command()
@options.farm
@click.option("--year", type=int, metavar="YEAR", help="Only this crop year: the year of the harvest.")
@click.option("--compare", metavar="EDITION", help="List the verdicts that differ under another edition.")
@options.settings()
@options.law
@options.printed
@options.output(_VIEWS.endings)
def audit(
    farm: Path,
    year: int | None,
    compare: str | None,
    settings: Pairs,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    printed: Format | None,
    output: Path | None,
) -> None:
    """Judge every application that the farm has stored, with its tracks, its weather and its records."""
    from spreadable.auditing.audit import audit
    from spreadable.checking.options import read_law
    from spreadable.cli.progress import zoning
    from spreadable.farm.contents import load

    if compare == edition:
        raise InputError(f"--compare must name another edition than {edition}, which is the one audited.")
    _VIEWS.vet(output, [farm])
    law, other = read_law(rules, edition, local), read_law(rules, compare, local) if compare else None
    with zoning() as progress:
        found = audit(load(farm), law, settings, year, other, progress)
    _VIEWS.deliver(found, printed, output)
