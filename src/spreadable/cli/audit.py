"""`spreadable audit`."""

from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.echoing import echo_troubles
from spreadable.cli.options import Format, Pairs
from spreadable.cli.progress import counting, zoning
from spreadable.cli.views import Views

_ONE = Views("audit", ".html", ".xlsx", ".json", ".csv", ".txt")
_MANY = Views("review", ".html", ".xlsx", ".parquet", ".json", ".csv", ".txt")


@click.command()
@click.argument("paths", metavar="FARM|LOG|FOLDER...", type=Path, nargs=-1, required=True)
@click.option("--year", type=int, metavar="YEAR", help="Only this crop year: the year of the harvest.")
@click.option("--compare", metavar="EDITION", help="List the verdicts that differ under another edition.")
@click.option("--scheduler", metavar="ADDRESS", help="Do the work on a Dask cluster.")
@options.settings()
@options.columns
@options.law
@options.printed
@click.option("-o", "--output", "outputs", type=Path, metavar="FILE", multiple=True, help=f"Write {_MANY.endings}.")
def audit(
    paths: tuple[Path, ...],
    year: int | None,
    compare: str | None,
    scheduler: str | None,
    settings: Pairs,
    columns: Pairs,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    printed: Format | None,
    outputs: tuple[Path, ...],
) -> None:
    """Judge all that a farm has spread, with its tracks, weather and records. Of many farms, rank them."""
    from spreadable.auditing.review.abstract import Abstract
    from spreadable.auditing.review.review import Review, reviewing
    from spreadable.auditing.terms import Terms
    from spreadable.files.local_rules import read_text

    terms = Terms(rules, edition, {name: read_text(name) for name in local}, year, compare, settings, columns)
    terms.vet()
    for output in outputs:
        _MANY.vet(output, paths)
    (first, *others), is_ranking = paths, any(each.suffix.lower() == ".parquet" for each in outputs)

    if others or first.is_dir() or scheduler:
        with (
            counting("Files audited", shown_from=2) as progress,
            reviewing(paths, terms, scheduler=scheduler, outputs=outputs, progress=progress) as review,
        ):
            if review.resumed:
                click.echo(f"An interrupted run had done {review.resumed:,} of the files.", err=True)
            _MANY.deliver(review, printed, *outputs)
        problems = review.problems
    else:
        with zoning() as progress:
            found = terms.audit(first, progress=progress)
        if is_ranking or len({each.farm for each in found.results}) > 1:
            _MANY.deliver(Review(terms, [Abstract.of(found, first.as_posix())]), printed, *outputs)
        else:
            _ONE.deliver(found, printed, *outputs)
        problems = list(found.problems)

    if printed is Format.CSV or (outputs and not printed):
        echo_troubles(problems)
    raise SystemExit(2 if problems else 0)
